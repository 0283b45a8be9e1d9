#include "tui/cli/remote.h"

#include "tui/command/say.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

static const double USUAL_IDLE_SECONDS = 300;
static const char BLANKS[] = " \t\r\n";

// The answer is typed at the user's own terminal, whatever stdin is. Ctrl-C ends the line, so that the echo comes back.
static void ask(Link *link, const char *question, bool secret) {
    FILE *terminal = fopen("/dev/tty", "r+e");
    struct termios before, modes;
    if (!terminal)
        return;
    tcgetattr(fileno(terminal), &before);
    modes = before;
    modes.c_lflag &= ~(tcflag_t)(ISIG | (secret ? ECHO : 0));
    modes.c_cc[VEOL] = before.c_cc[VINTR];
    tcsetattr(fileno(terminal), TCSANOW, &modes);
    say(terminal, "%s", question);
    fflush(terminal);
    struct pollfd watched[] = {{fileno(terminal), POLLIN, 0}, {link->events, POLLIN, 0}};
    char answer[4096] = "";
    poll(watched, COUNT_OF(watched), -1);
    ssize_t got = watched[0].revents ? read(fileno(terminal), answer, sizeof answer) : 0;
    bool whole = got > 0 && answer[got - 1] == '\n';
    tcsetattr(fileno(terminal), TCSANOW, &before);
    fputs(secret || !whole ? "\n" : "", terminal);
    fclose(terminal);
    if (whole)
        answer[got - 1] = '\0';
    if (watched[0].revents)
        link_answer(link, whole ? answer : NULL);
    explicit_bzero(answer, sizeof answer);
}

static void tell(Link *link) {
    static LinkState told;
    bool secret = false;
    const char *question = link_question(link, &secret), *clear = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    LinkState before = told;
    told = link->state;
    if (question || told != before)
        fputs(clear, stderr);
    if (question)
        ask(link, question, secret);
    else if (told == LINK_QUEUED && before != LINK_QUEUED)
        say(stderr, "cudalab: " M_("waiting in the queue (%s)") "\n", remote_command_words(&link->command, 1).text);
    else if (told == LINK_DOWN && before == LINK_UP && !link->released)
        say(stderr, "cudalab: %s\n", link->trouble.message);
    else if (told == LINK_CONNECTING && before == LINK_DOWN && link->was_up && link->losses)
        say(stderr, "cudalab: " M_("reconnecting") "\n");
}

bool remote_set_up(Options *options, Link *link, Error *error) {
    CommandId id = options->command->id;
    const char *line = options->remote ? options->remote + strspn(options->remote, BLANKS) : "";
    size_t length = strlen(line);
    while (length && strchr(BLANKS, line[length - 1]))
        length--;
    line = arena_copy(&options->arena, line, length);
    if (!*line || text_is(line, "none"))
        return true;
    if (id == COMMAND_WORKER)
        return FAIL(error, ERROR_INPUT,
                    "worker works on the machine that it is started on, and does not go with --remote. Start it there, "
                    "as in `ssh gpu-box cudalab worker`");
    *link = (Link){.line = line, .idle_seconds = options->idle > 0 ? options->idle : USUAL_IDLE_SECONDS, .tell = tell};
    options->lab.worker.link = link;
    return true;
}
