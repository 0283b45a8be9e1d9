#include "remote/relay.h"

#include "base/control.h"
#include "base/file.h"
#include "base/process.h"
#include "remote/client.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

enum { MOST_CHANNELS = 16, STUCK_SECONDS = 60, OWN_TURN_MS = 500 };

// However short the idle time is, work that has been asked for may be silent for so long.
static const double PENDING_SECONDS = 20;

typedef struct {
    json_int_t number;
    Client client;
    bool result_pending; // the result of its first job, or of the present one
    bool spare;          // its last job was one that nobody waits for
} Served;

typedef struct {
    const WorkerOptions *defaults;
    Inbox inbox;
    Served served[MOST_CHANNELS];
    int signals;
    double used_at; // 0 until it has been asked for something
    bool ends;
} Relay;

// A link that takes nothing more would block this for ever, with the allocation held.
static void say(Relay *relay, json_t *message) {
    alarm(STUCK_SECONDS);
    relay->ends |= !message_send(STDOUT_FILENO, message);
    alarm(0);
}

static void say_ended(Relay *relay, json_int_t number, const char *how) {
    say(relay, json_pack("{ss sI so}", "event", "ended", "channel", number, "how", json_of_text(how)));
}

static Served *find(Relay *relay, json_int_t number) {
    for (Served *served = relay->served; served < relay->served + MOST_CHANNELS; served++)
        if (client_is_open(&served->client) ? served->number == number : !number)
            return served;
    return NULL;
}

static void open_channel(Relay *relay, json_int_t number, const json_t *request) {
    WorkerOptions options = *relay->defaults;
    int backend = text_word_index(BACKEND_NAMES, json_text_at(request, "backend"));
    json_int_t device = json_integer_value(json_object_get(request, "device"));
    options.backend = backend > BACKEND_AUTO ? (Backend)backend : options.backend;
    options.profile = json_text_at(request, "profile");
    options.device = device ? (int)device : options.device;
    options.no_analysis = json_is_true(json_object_get(request, "no_analysis"));
    options.lock_step = json_is_true(json_object_get(request, "lock_step"));
    options.sandbox = sandbox_mode_named(json_text_at(request, "sandbox"));
    Served *served = find(relay, 0);
    Error error;
    if (!served)
        say_ended(relay, number, M_("there are too many"));
    else if (client_start(&served->client, &options, true, json_is_true(json_object_get(request, "background")),
                          &error))
        *served = (Served){number, served->client, .result_pending = true};
    else
        say_ended(relay, number, error.message);
}

static void hand_over(Served *served, json_t *message) {
    if (text_word_index("run exec", json_text_at(message, "op")) >= 0) {
        served->spare = json_is_true(json_object_get(json_object_get(message, "prepare"), "spare"));
        served->result_pending = !served->spare;
    }
    client_send(&served->client, json_incref(message));
}

static void take_requests(Relay *relay) {
    inbox_fill(&relay->inbox);
    for (json_t *request = NULL; inbox_take(&relay->inbox, &request); json_decref(request)) {
        const char *op = json_text_at(request, "op");
        json_int_t number = json_integer_value(json_object_get(request, "channel"));
        json_t *message = json_object_get(request, "message");
        Served *served = number ? find(relay, number) : NULL;
        if (text_is(op, "open") && number && !served)
            open_channel(relay, number, request);
        else if (text_is(op, "send") && served && json_is_object(message))
            hand_over(served, message);
        else if (text_is(op, "close") && served)
            client_end(&served->client);
        if (!served || !served->spare)
            relay->used_at = clock_seconds();
    }
    relay->ends |= relay->inbox.closed;
}

// A scheduler that ends a job signals its processes one by one. That is a lost link, and no fault of a kernel.
static bool goes_with_the_job(const Relay *relay, Label how) {
    return text_is(how.text, process_ending(SIGTERM).text) ||
           (text_is(how.text, process_ending(SIGKILL).text) &&
            poll(&(struct pollfd){relay->signals, POLLIN, 0}, 1, OWN_TURN_MS) > 0);
}

static void pass_on(Relay *relay, Served *served) {
    for (json_t *message = NULL; client_take(&served->client, &message);) {
        served->result_pending &= !text_is(json_text_at(message, "event"), "result");
        if (message)
            say(relay, json_pack("{ss sI so}", "event", "from", "channel", served->number, "message", message));
    }
    if (!served->spare)
        relay->used_at = clock_seconds();
    if (client_state(&served->client) == CHANNEL_OPEN)
        return;
    Label how = client_end(&served->client);
    if (goes_with_the_job(relay, how))
        relay->ends = true;
    else
        say_ended(relay, served->number, how.text);
}

// The milliseconds until it counts as idle, or -1 for never.
static int patience(const Relay *relay, double idle_seconds) {
    bool pending = relay->used_at == 0;
    for (const Served *served = relay->served; served < relay->served + MOST_CHANNELS; served++)
        pending |= client_is_open(&served->client) && served->result_pending;
    double unused = relay->used_at > 0 ? clock_seconds() - relay->used_at : 0;
    double left = fmax(idle_seconds, pending ? PENDING_SECONDS : 0) - unused;
    return idle_seconds > 0 ? (int)fmin(fmax(left, 0) * 1e3, INT_MAX) : -1;
}

static void serve(Relay *relay, double idle_seconds) {
    while (!relay->ends) {
        struct pollfd watched[2 + MOST_CHANNELS] = {{STDIN_FILENO, POLLIN, 0}, {relay->signals, POLLIN, 0}};
        for (int i = 0; i < MOST_CHANNELS; i++)
            watched[2 + i] = (struct pollfd){client_descriptor(&relay->served[i].client), POLLIN, 0};
        int ready = poll(watched, COUNT_OF(watched), patience(relay, idle_seconds));
        if (ready == 0)
            say(relay, json_pack("{ss}", "event", "idle"));
        relay->ends |= ready == 0 || watched[1].revents;
        for (int i = 0; i < MOST_CHANNELS; i++)
            if (watched[2 + i].revents)
                pass_on(relay, &relay->served[i]);
        if (watched[0].revents)
            take_requests(relay);
    }
}

// For a learner's answers. Those of relays that were killed on this machine are removed.
static const char *make_private_folder(Arena *arena) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    const char *stem = path_cache(arena, arena_format(arena, "private/%s@", host));
    glob_t left = {0};
    glob(arena_format(arena, "%s*", stem), 0, NULL, &left);
    for (size_t i = 0; i < left.gl_pathc; i++)
        if (kill((pid_t)strtol(left.gl_pathv[i] + strlen(stem), NULL, 10), 0) != 0 && errno == ESRCH)
            file_remove_tree(left.gl_pathv[i]);
    globfree(&left);
    file_make_folders(file_parent(arena, stem), &(Error){0});
    return file_make_temporary(arena, arena_format(arena, "%s%d-", stem, getpid()), &(Error){0});
}

int relay_serve(const WorkerOptions *defaults, double idle_seconds) {
    Relay relay = {.defaults = defaults, .inbox.descriptor = STDIN_FILENO};
    Arena arena = {0};
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    sigaddset(&ending, SIGINT);
    sigprocmask(SIG_BLOCK, &ending, NULL);
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) == 0) { // as under `ssh -t`, which would echo lines and cut long ones
        cfmakeraw(&modes);
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    const char *private_folder = make_private_folder(&arena);
    if (private_folder)
        setenv(PRIVATE_FOLDER_VARIABLE, private_folder, 1);
    say(&relay, json_pack("{ss}", "event", "relaying"));
    relay.signals = signalfd(-1, &ending, SFD_CLOEXEC);
    serve(&relay, idle_seconds);
    for (Served *served = relay.served; served < relay.served + MOST_CHANNELS; served++)
        client_end(&served->client);
    if (private_folder)
        file_remove_tree(private_folder);
    text_free(&relay.inbox.pending);
    arena_free(&arena);
    return 0;
}
