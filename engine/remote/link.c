#include "remote/link.h"

#include "base/arena.h"
#include "base/control.h"
#include "base/version.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

// A link that has been up is tried so often again, with pauses that double.
enum { MOST_TRIES = 6, MOST_NOISE = 1 << 20, LINES_QUOTED = 3 };
static const double FIRST_PAUSE_SECONDS = 0.25;

// For a worker to greet, unless the command waits in a queue or for an answer.
static const double GREETING_SECONDS = 60;

static void set_timer(const Link *link, double seconds) {
    struct itimerspec when = {.it_value = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)}};
    timerfd_settime(link->timer, 0, &when, NULL);
}

static void enter(Link *link, LinkState state, double seconds) {
    link->since = state == link->state ? link->since : clock_seconds();
    link->state = state;
    set_timer(link, seconds);
    if (link->tell)
        link->tell(link);
}

static void watch(const Link *link, int descriptor, uint32_t events) {
    epoll_ctl(link->events, events ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, descriptor,
              &(struct epoll_event){.events = events});
}

static Label end_command(Link *link, bool gently) {
    RemoteCommand *command = &link->command;
    if (!command->process)
        return (Label){""};
    watch(link, command->input, 0);
    watch(link, command->output.descriptor, 0);
    watch(link, command->terminal, 0);
    return remote_command_end(command, gently);
}

// `trouble` is filled in. With `for_good` there is no point in trying again.
static void give_up(Link *link, bool for_good) {
    bool was_up = link->state == LINK_UP;
    end_command(link, false);
    if (!was_up && !for_good && link->was_up && !link->was_asked && ++link->tries < MOST_TRIES) {
        enter(link, LINK_PAUSING, FIRST_PAUSE_SECONDS * (1 << (link->tries - 1)));
        return;
    }
    link->tries = 0;
    link->losses++;
    link->refused = !was_up || for_good;
    channels_end(link, link->refused ? CHANNEL_REFUSED : CHANNEL_LOST);
    enter(link, LINK_DOWN, 0);
}

static void start_command(Link *link) {
    RemoteCommand *command = &link->command;
    link->greeted = link->released = link->was_asked = link->writes = false;
    link->noise = 0;
    if (!remote_command_start(command, link->line, &link->trouble)) {
        give_up(link, true);
        return;
    }
    watch(link, command->output.descriptor, EPOLLIN);
    watch(link, command->terminal, EPOLLIN);
    enter(link, LINK_CONNECTING, strstr(link->line, "srun") ? 0 : GREETING_SECONDS); // with --quiet it waits unheard
}

void link_connect(Link *link) {
    if (!link->prepared) {
        link->events = epoll_create1(EPOLL_CLOEXEC);
        link->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
        link->prepared = true;
        watch(link, link->timer, EPOLLIN);
    }
    if (link->refused && !link->tries_anew)
        channels_end(link, CHANNEL_REFUSED);
    else if (link->state == LINK_DOWN)
        start_command(link);
}

void link_close(Link *link) {
    end_command(link, link->greeted);
    text_free(&link->command.said);
    if (link->prepared) {
        close(link->events);
        close(link->timer);
    }
    *link = (Link){0};
}

void link_send(Link *link, json_t *message) {
    remote_command_send(&link->command, message);
    bool writes = link->command.unsent.length > 0;
    if (writes != link->writes)
        watch(link, link->command.input, writes ? EPOLLOUT : 0);
    link->writes = writes;
}

void link_drop(Link *link, const char *format, ...) {
    Text why = {0};
    TEXT_FORMAT_REST(&why, format);
    RemoteWords words = remote_command_words(&link->command, LINES_QUOTED);
    if (text_ends(words.text, "."))
        words.text[strlen(words.text) - 1] = '\0';
    error_fill(&link->trouble, ERROR_UNAVAILABLE, NULL, NULL, 0,
               link->state == LINK_UP ? M_("the link to the worker was lost: %s") "%s%s"
                                      : M_("no worker can be reached: %s") "%s%s",
               why.data, words.text[0] ? ": " : "", words.text);
    text_free(&why);
    give_up(link, false);
}

static void greet(Link *link, const json_t *hello) {
    const char *version = json_text_at(hello, "version");
    // TRANSLATORS: in place of a version's number, as in "starts cudalab %s".
    Label theirs = {M_("of another version")};
    if (*version)
        snprintf(theirs.text, sizeof theirs.text, "%.40s", version);
    if (link->greeted)
        error_fill(&link->trouble, ERROR_INPUT, NULL, NULL, 0,
                   "`%.200s` starts more than one worker. With srun, add --ntasks=1", link->line);
    else if (json_number_at(hello, "protocol") != PROTOCOL_VERSION || !text_is(version, CUDALAB_VERSION))
        error_fill(&link->trouble, ERROR_UNAVAILABLE, NULL, NULL, 0,
                   "the versions do not match: this is cudalab %s (protocol %d), and `%.200s` starts cudalab %s "
                   "(protocol %g). Install the same version on both machines",
                   CUDALAB_VERSION, PROTOCOL_VERSION, link->line, theirs.text, json_number_at(hello, "protocol"));
    else if (json_object_get(hello, "error"))
        error_fill(&link->trouble, ERROR_UNAVAILABLE, NULL, NULL, 0, "at the far end of `%.200s`, %s", link->line,
                   json_text_at(hello, "error"));
    else {
        link->greeted = true;
        text_free(&link->command.said);
        link_send(link, json_pack("{ss sf}", "op", "relay", "idle", link->idle_seconds));
        set_timer(link, GREETING_SECONDS);
        return;
    }
    give_up(link, true);
}

static void receive(Link *link, const json_t *message) {
    const char *event = json_text_at(message, "event");
    if (text_is(event, "hello")) {
        greet(link, message);
    } else if (text_is(event, "relaying") && link->greeted && link->state != LINK_UP) {
        link->was_up = true;
        link->tries = 0;
        for (const Channel *channel = link->channels; channel; channel = channel->next)
            if (channel->state == CHANNEL_OPEN)
                link_send(link, json_incref(channel->opening));
        enter(link, LINK_UP, 0);
    } else if (text_is(event, "idle") && link->state == LINK_UP) {
        end_command(link, true);
        link->released = true;
        channels_end(link, CHANNEL_RELEASED);
        enter(link, LINK_DOWN, 0);
    } else {
        channels_deliver(link, message);
    }
}

// Slurm's words for it, and those of PBS, LSF and Grid Engine.
static bool speaks_of_a_queue(const char *line) {
    return strcasestr(line, "queued") || strcasestr(line, "waiting for") || strcasestr(line, "still disabled");
}

static void hear(Link *link) {
    bool secret = false;
    if (link->greeted)
        return;
    if (speaks_of_a_queue(remote_command_last_lines(&link->command, 1)))
        enter(link, LINK_QUEUED, 0);
    else if (link->tell)
        link->tell(link);
    if (link_question(link, &secret))
        set_timer(link, 0);
}

// A login's banner may come on stdout too, and may end in the middle of the line that the worker then writes.
static void read_lines(Link *link) {
    Inbox *output = &link->command.output;
    inbox_fill(output);
    for (size_t length = 0; link->command.process && (length = inbox_line(output));) {
        const char *line = output->pending.data, *start = memmem(line, length, "{\"event\"", strlen("{\"event\""));
        json_t *message = start ? json_loadb(start, length - (size_t)(start - line), 0, NULL) : NULL;
        if (!message && !link->greeted) {
            remote_command_note(&link->command, line, length);
            link->noise += length;
        }
        inbox_drop(output, length);
        if (message)
            receive(link, message);
        else
            hear(link);
        json_decref(message);
    }
}

static bool is_ready(int descriptor, short *events) {
    struct pollfd watched = {descriptor, POLLIN, 0};
    poll(&watched, 1, 0);
    *events = watched.revents;
    return watched.revents;
}

void link_advance(Link *link) {
    RemoteCommand *command = &link->command;
    short events = 0;
    if (command->process)
        link_send(link, NULL);
    if (command->process && is_ready(command->terminal, &events)) {
        if (remote_command_listen(command))
            hear(link);
        else if (events & POLLHUP)
            watch(link, command->terminal, 0);
    }
    if (command->process && is_ready(command->output.descriptor, &events))
        read_lines(link);
    if (command->process && command->output.closed) {
        link_drop(link, M_("`%.200s` ended (%s)"), link->line, end_command(link, true).text);
    } else if (command->process && !link->greeted && link->noise + command->output.pending.length > MOST_NOISE) {
        text_free(&command->said);
        link_drop(link, M_("`%.200s` prints over 1 MiB that is not from `cudalab worker`"), link->line);
    }
    if (read(link->timer, &(uint64_t){0}, sizeof(uint64_t)) <= 0)
        return;
    if (link->state == LINK_PAUSING)
        start_command(link);
    else
        link_drop(link, M_("`%.200s` has not started `cudalab worker` within a minute"), link->line);
}

const char *link_question(const Link *link, bool *secret) {
    return !link->greeted && remote_command_asks(&link->command, secret) ? text_string(&link->command.said) : NULL;
}

void link_answer(Link *link, const char *answer) {
    link->was_asked = true; // a wrong password is not tried over and over
    if (answer) {
        remote_command_answer(&link->command, answer);
        set_timer(link, strstr(link->line, "srun") ? 0 : GREETING_SECONDS);
    } else {
        link_drop(link, M_("`%.200s` got no answer to its question"), link->line);
    }
}
