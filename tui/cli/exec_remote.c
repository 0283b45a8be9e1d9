#include "tui/cli/exec_remote.h"

#include "lab/event.h"
#include "remote/client.h"
#include "subject/own_program.h"
#include "tui/cli/exec_progress.h"
#include "tui/command/say.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static const double SILENCE_SECONDS = 20; // a busy worker reports ten times a second

typedef struct {
    Client client;
    json_t *request;
    ExecOutcome *outcome;
    Error *error;
    ProgressLine progress;
    bool is_sent, wants_input, ended;
} Exchange;

static bool take_hello(Exchange *exchange, const json_t *hello) {
    if (json_object_get(hello, "error"))
        return FAIL(exchange->error, (ErrorKind)json_int_at(hello, "code"), "%s", json_text_at(hello, "error"));
    exchange->outcome->on_gpu = text_is(json_text_at(hello, "backend"), "gpu");
    message_add_clean(&exchange->outcome->why_simulated, json_text_at(hello, "note"));
    if (!exchange->is_sent)
        client_send(&exchange->client, json_incref(exchange->request));
    return exchange->is_sent = true;
}

// The program would have been ended by a stream that nobody reads any more.
static bool take_printed(Exchange *exchange, const json_t *event) {
    FILE *stream = json_int_at(event, "stream") == STDERR_FILENO ? stderr : stdout;
    Text bytes = {0};
    json_add_bytes(json_object_get(event, "bytes"), &bytes);
    progress_line_give_way(&exchange->progress, fileno(stream), text_string(&bytes), bytes.length);
    bool ok = fwrite(text_string(&bytes), 1, bytes.length, stream) == bytes.length && fflush(stream) == 0;
    text_free(&bytes);
    return ok || FAIL(exchange->error, ERROR_RUN, "the program's output cannot be written: %s", strerror(errno));
}

static bool take_result(Exchange *exchange, const json_t *result) {
    ProgramReport *report = &exchange->outcome->report;
    const json_t *ending = json_object_get(result, "ending");
    const char *message = json_text_at(result, "message"), *log = message + strcspn(message, "\n");
    bool failed = json_object_get(result, "code") || !ending;
    exchange->ended = true;
    progress_line_erase(&exchange->progress);
    log = !failed ? message : log[0] ? log + 1 : log; // the error, if there is one, is the first line
    say(stderr, "%s%s", log, log[0] ? "\n" : "");
    if (failed)
        return FAIL(exchange->error, json_int_at(result, "code") ? (ErrorKind)json_int_at(result, "code") : ERROR_RUN,
                    "%.*s", (int)strcspn(message, "\n"), message);
    program_ending_read(ending, report);
    return (facts_from_json(json_object_get(ending, "facts"), &exchange->outcome->facts) ||
            FAIL(exchange->error, ERROR_UNAVAILABLE, "the worker's answer does not describe its device")) &&
           launches_read(json_object_get(result, "launches"), &report->launches, exchange->error) &&
           copies_read(json_object_get(result, "copies"), &report->copies, exchange->error) &&
           findings_read(result, &report->findings, exchange->error);
}

static void take_progress(Exchange *exchange, const json_t *event) {
    const json_t *fraction = json_object_get(event, "fraction");
    if (phase_named(json_text_at(event, "phase")) == PHASE_RUNNING) {
        progress_line_show(&exchange->progress, (uint64_t)json_number_at(event, "launches_so_far"),
                           json_is_number(fraction) ? json_number_value(fraction) : -1);
    } else {
        progress_line_erase(&exchange->progress);
        exchange->progress.started = clock_seconds();
    }
}

static bool take_event(Exchange *exchange, json_t *event) {
    event_vet(event);
    const char *name = json_text_at(event, "event");
    exchange->wants_input |= text_is(name, "wants-input");
    if (text_is(name, "progress"))
        take_progress(exchange, event);
    return text_is(name, "hello")     ? take_hello(exchange, event)
           : text_is(name, "printed") ? take_printed(exchange, event)
                                      : !text_is(name, "result") || take_result(exchange, event);
}

// A job in the background would be stopped for reading its terminal.
static bool may_read_input(const Exchange *exchange) {
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return exchange->wants_input && (foreground < 0 || foreground == getpgrp());
}

// The request must fit into a pipe, or the relay would wait for a worker that is waiting to print.
static void send_input(Exchange *exchange) {
    char bytes[1 << 14];
    ssize_t got = read(STDIN_FILENO, bytes, sizeof bytes);
    if (got < 0 && (errno == EINTR || errno == EAGAIN))
        return;
    exchange->wants_input = false;
    client_send(&exchange->client,
                json_pack("{ss so}", "op", "input", "bytes", json_of_bytes(bytes, got > 0 ? (size_t)got : 0)));
}

static bool is_linked(Exchange *exchange, const Link *link) {
    ChannelState state = client_state(&exchange->client);
    if (state == CHANNEL_ENDED)
        return FAIL(exchange->error, ERROR_UNAVAILABLE, "the worker process ended (%s)",
                    client_end(&exchange->client).text);
    if (state != CHANNEL_OPEN && exchange->is_sent)
        return FAIL(exchange->error, ERROR_UNAVAILABLE,
                    "the link was lost, so the program may have run in part, and is not run again");
    if (state != CHANNEL_OPEN)
        *exchange->error = link->trouble;
    return state == CHANNEL_OPEN;
}

static bool converse(Exchange *exchange, Link *link, const Control *control) {
    double heard_at = clock_seconds();
    bool ok = true;
    while (ok && !exchange->ended) {
        struct pollfd watched[] = {{client_descriptor(&exchange->client), POLLIN, 0},
                                   {may_read_input(exchange) ? STDIN_FILENO : -1, POLLIN, 0}};
        poll(watched, COUNT_OF(watched), HEARTBEAT_MS);
        if (watched[1].revents)
            send_input(exchange);
        for (json_t *event = NULL;
             ok && !exchange->ended && !control_stopped(control) && client_take(&exchange->client, &event);
             json_decref(event)) {
            ok = take_event(exchange, event);
            heard_at = clock_seconds();
        }
        if (exchange->is_sent && clock_seconds() - heard_at > SILENCE_SECONDS)
            link_drop(link, M_("`%.200s` stopped answering"), link->line);
        ok = ok && (!control_stopped(control) || FAIL(exchange->error, ERROR_STOPPED, "stopped")) &&
             (exchange->ended || is_linked(exchange, link));
    }
    return ok;
}

bool exec_remotely(const Options *options, const Control *control, ExecOutcome *outcome, Error *error) {
    OwnTarget target = {
        .sources = options->sources, .arguments = options->passed, .argument_count = options->passed_count};
    OwnProgram program;
    Exchange exchange = {.outcome = outcome, .error = error, .progress = progress_line_new()};
    bool ok = own_program_load(&target, &program, error);
    exchange.request = program.request;
    json_object_update_new(program.request, json_pack("{sb sb sf}", "attached", true, "attended", isatty(STDERR_FILENO),
                                                      "timeout", options->lab.timeout));
    signal(SIGPIPE, SIG_IGN);
    ok = ok && client_start(&exchange.client, &options->lab.worker, true, false, error) &&
         converse(&exchange, options->lab.worker.link, control);
    progress_line_erase(&exchange.progress);
    client_end(&exchange.client);
    own_program_free(&program);
    return ok;
}
