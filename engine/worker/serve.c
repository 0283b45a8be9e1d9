// The worker's main thread. It reads requests, reports progress and watches the clock, while another thread does the
// job.
#include "base/process.h"
#include "base/version.h"
#include "worker/code_job.h"
#include "worker/debug_pass.h"
#include "worker/exec_job.h"
#include "worker/own_reference.h"
#include "worker/prepare_job.h"
#include "worker/replay_job.h"
#include "worker/worker.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

// compute-sanitizer slows kernels down many times, and shows no progress.
static const double SANITIZER_SECONDS = 60;

// A job that has not stopped this long after it was told to ends the process: a GPU's kernels end no other way.
static const double KERNEL_GRACE_SECONDS = 0.5, HOST_GRACE_SECONDS = 3;

enum { LEAVING_MS = 1000 };

// An idle worker keeps an exclusive GPU no longer than this, since the one that grades may be waiting for it.
enum { KEEPING_MS = 1000 };

typedef struct {
    const WorkerOptions *options;
    int out, finished;
    Inbox inbox;
    json_t *queue;
    Device device;
    Store store;
    ProgramHost programs;
    bool busy, timed_out, relays;
    double idle_seconds;
    pthread_t thread;
    Job job;
    Outcome outcome;
    Control control;
    Timeout timeout;
    double stop_time, report_time, launch_time;
} Server;

static bool is_program(const json_t *request) {
    return text_is(json_text_at(request, "op"), "exec");
}

// A program is given time to end with all that it has started.
static _Noreturn void leave(Server *server, int code) {
    server->control.stop = true;
    if (!server->busy || !is_program(server->job.message) ||
        poll(&(struct pollfd){server->finished, POLLIN, 0}, 1, LEAVING_MS) > 0)
        build_thread_clear(&server->programs.builder);
    _exit(code);
}

static void say(Server *server, json_t *message) {
    if (!message_send(server->out, message))
        leave(server, ERROR_RUN); // nobody listens any more, and a kernel may be spinning
}

static json_t *id_of(const json_t *request) {
    json_t *id = json_object_get(request, "id");
    return id ? id : json_null();
}

// Without a time-out from the user, kernels may run for as long as blocks keep finishing. A GPU does not say when they
// do.
static double patience_of(const Server *server) {
    uint64_t bytes = 0;
    for (int i = 0; server->device.ops->analyser && i < server->job.buffer_count; i++)
        bytes += server->job.buffers[i].on_device.size;
    return stall_seconds(bytes);
}

static bool pass_on_streams(Server *server) {
    json_t *event = attachment_next_event(&server->programs.attachment);
    if (event)
        say(server, event);
    return event != NULL;
}

static void send_result(Server *server, const json_t *request, Outcome *outcome, bool restart) {
    if (outcome->failed && outcome->error.kind == ERROR_STOPPED && server->timed_out)
        timeout_explain(&server->timeout, &outcome->error);
    if (outcome->failed && server->job.in_reference)
        own_reference_blame(&server->job, outcome);
    while (!server->busy && pass_on_streams(server)) {
    }
    if (!server->busy)
        attachment_close(&server->programs.attachment);
    stream_drain(&server->programs.output, &outcome->printed);
    json_t *result = json_pack("{ss sO}", "event", "result", "id", id_of(request));
    json_object_update_new(result, outcome_json(outcome));
    json_object_set_new(result, "restart", json_boolean(restart));
    if (is_program(request) && !replay_job_is_asked(request))
        json_object_set_new(result, "copies", copies_json(&outcome->copies));
    say(server, result);
    if (restart)
        leave(server, 0);
}

static void execute_kernels(Server *server) {
    execute(&server->device, &server->store, &server->job, &server->control, &server->outcome);
    debug_pass_after_job(&server->device, &server->store, &server->job, &server->control, &server->outcome);
}

static void *do_job(void *context) {
    Server *server = context;
    if (server->programs.attachment.is_open)
        exec_job_execute(&server->device, &server->programs, server->options->profile, &server->job, &server->control,
                         &server->outcome);
    else if (prepare_job_is_asked(server->job.message))
        prepare_job_execute(&server->device, &server->programs, &server->job, &server->control, &server->outcome);
    else if (code_job_is_asked(server->job.message))
        code_job_execute(&server->device, &server->programs, &server->job, &server->control, &server->outcome);
    else if (is_program(server->job.message) && replay_job_is_asked(server->job.message))
        replay_job_execute(&server->device, &server->store, &server->programs, &server->job, &server->control,
                           &server->outcome);
    else if (is_program(server->job.message))
        program_job_execute(&server->device, &server->programs, &server->job, &server->control, &server->outcome);
    else
        execute_kernels(server);
    eventfd_write(server->finished, 1);
    return NULL;
}

static bool read_job(Server *server, json_t *request, Error *error) {
    Job *job = &server->job;
    if (!(is_program(request) ? program_job_read : job_read)(request, job, error))
        return false;
    if (code_job_is_asked(request) && job->timeout <= 0) {
        job->timeout = SANITIZER_SECONDS;
        job->timeout_kind = LIMIT_BY_DEFAULT;
    }
    job->no_analysis = server->options->no_analysis;
    job->lock_step |= server->options->lock_step;
    return !job->lock_step || server->device.ops->analyser ||
           FAIL(error, ERROR_UNAVAILABLE, "only the simulator runs in lock-step");
}

static void start_job(Server *server, json_t *request) {
    Outcome refusal = {.failed = true};
    server->control = (Control){.phase = PHASE_STARTING};
    server->timed_out = false;
    server->timeout = (Timeout){0};
    server->report_time = clock_seconds();
    server->busy = read_job(server, request, &refusal.error) &&
                   (!exec_job_is_asked(request) || attachment_open(&server->programs.attachment, &refusal.error)) &&
                   job_start_thread(&server->thread, do_job, server, &refusal.error);
    if (!server->busy) {
        send_result(server, request, &refusal, false);
        outcome_free(&refusal);
        job_free(&server->job);
    }
}

static void finish_job(Server *server) {
    eventfd_t count = 0;
    eventfd_read(server->finished, &count);
    pthread_join(server->thread, NULL);
    server->busy = false;
    Error sticky;
    const DeviceOps *ops = server->device.ops;
    bool poisoned = (server->outcome.failed || server->store.remake.has_failed) && ops->fault_is_fatal &&
                    !ops->finish(server->device.state, &sticky);
    send_result(server, server->job.message, &server->outcome, poisoned);
    outcome_free(&server->outcome);
    job_free(&server->job);
}

static void stop_job(Server *server, bool timed_out) {
    if (control_stopped(&server->control))
        return;
    server->timed_out = timed_out;
    server->stop_time = clock_seconds();
    server->control.stop = true;
}

static void send_output(Server *server) {
    Text news = {0};
    stream_take(&server->programs.output, &news);
    if (news.length)
        say(server, json_pack("{ss sO so}", "event", "output", "id", id_of(server->job.message), "text",
                              json_clean(news.data, news.length)));
    text_free(&news);
}

// Notes how far the kernels are, which have been running since that time. Only the run that is checked waits for each
// launch: those that are timed and those under compute-sanitizer show nothing.
static bool kernels_are_late(Server *server, double now, double since) {
    const Control *control = &server->control;
    const Job *job = &server->job;
    Timeout *timeout = &server->timeout;
    bool simulated = server->device.ops->analyser;
    KernelProgress progress = {control->launches, 0, control->done, control->total};
    server->launch_time = progress.launches != timeout->latest.launches ? now : fmax(server->launch_time, since);
    progress.seconds = now - server->launch_time;
    timeout_note(timeout, progress);
    timeout->active_seconds = now - since;
    timeout->seen = simulated ? SEEN_BLOCKS : control->phase == PHASE_RUNNING ? SEEN_LAUNCHES : SEEN_NOTHING;
    timeout->kind = job->timeout > 0 ? job->timeout_kind : simulated ? LIMIT_OF_STALL : LIMIT_BY_DEFAULT;
    timeout->limit = job->timeout > 0 ? job->timeout : patience_of(server);
    return now - (timeout->kind == LIMIT_OF_STALL ? fmax(server->launch_time, timeout->block_at) : since) >
           timeout->limit;
}

static void watch_job(Server *server) {
    Control *control = &server->control;
    double now = clock_seconds(), since = control->kernels_since;
    if (since > 0 && !control_stopped(control) && kernels_are_late(server, now, since))
        stop_job(server, true);
    if (control_stopped(control) && now - server->stop_time > (since > 0 ? KERNEL_GRACE_SECONDS : HOST_GRACE_SECONDS))
        send_result(server, server->job.message, &(Outcome){.failed = true, .error.kind = ERROR_STOPPED}, true);
    if (now - server->report_time < HEARTBEAT_MS * 0.9e-3)
        return;
    server->report_time = now;
    send_output(server);
    uint64_t total = control->total;
    say(server, json_pack("{ss sO ss sI so}", "event", "progress", "id", id_of(server->job.message), "phase",
                          phase_name(control->phase), "launches_so_far", (json_int_t)control->launches, "fraction",
                          total ? json_real((double)control->done / (double)total) : json_null()));
}

static void become_relay(Server *server, const json_t *request) {
    server->relays = server->inbox.closed = true;
    server->idle_seconds = json_number_at(request, "idle");
}

static void take_requests(Server *server) {
    for (json_t *request = NULL; inbox_take(&server->inbox, &request); json_decref(request)) {
        const char *op = json_text_at(request, "op");
        if (text_is(op, "run") || is_program(request))
            json_array_append(server->queue, request);
        else if (text_is(op, "input"))
            attachment_take_input(&server->programs.attachment, request);
        else if (text_is(op, "relay"))
            become_relay(server, request);
        else if (text_is(op, "hold") || text_is(op, "resume"))
            process_hold(text_is(op, "hold"));
        else if (!text_is(op, "cancel"))
            say(server, json_pack("{ss ss}", "event", "error", "message",
                                  "expected a line of JSON whose \"op\" is \"run\", \"exec\" or \"cancel\""));
        else if (server->busy)
            stop_job(server, false);
    }
}

static void serve(Server *server) {
    while (server->busy || json_array_size(server->queue) || !server->inbox.closed) {
        if (!server->busy && json_array_size(server->queue)) {
            start_job(server, json_array_get(server->queue, 0));
            json_array_remove(server->queue, 0);
            continue;
        }
        struct pollfd watched[2 + STREAM_COUNT] = {{server->inbox.closed ? -1 : STDIN_FILENO, POLLIN, 0},
                                                   {server->finished, POLLIN, 0}};
        attachment_watch(&server->programs.attachment, watched + 2);
        int patience = server->busy ? HEARTBEAT_MS : server->device.is_exclusive ? KEEPING_MS : -1;
        if (poll(watched, COUNT_OF(watched), patience) == 0 && !server->busy)
            store_vacate(&server->store, &server->device);
        pass_on_streams(server);
        if (watched[1].revents)
            finish_job(server);
        if (watched[0].revents) {
            inbox_fill(&server->inbox);
            take_requests(server);
            if (server->inbox.closed)
                process_hold(false);
        }
        if (server->busy)
            watch_job(server);
    }
}

static void greet(Server *server, json_t *facts) {
    json_t *message =
        json_pack("{ss si ss}", "event", "hello", "protocol", PROTOCOL_VERSION, "version", CUDALAB_VERSION);
    json_object_update_new(message, facts);
    say(server, message);
}

int worker_serve(const WorkerOptions *options, double *idle_seconds) {
    signal(SIGPIPE, SIG_IGN);
    Server server = {
        .options = options,
        .out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
        .inbox.descriptor = STDIN_FILENO,
        .programs = {.device = options->device, .store = &server.store, .output.lock = PTHREAD_MUTEX_INITIALIZER}};
    Text note = {0};
    Error error;
    if (!backend_open(options, &server.device, &note, &error)) {
        greet(&server, json_pack("{so si ss so}", "error", json_of_text(error_line(&error).text), "code", error.kind,
                                 "message_id", message_id_name(error.id), "note", json_of_text(text_string(&note))));
        text_free(&note);
        return (int)error.kind;
    }
    greet(&server, json_pack("{ss si so so}", "backend", server.device.ops->backend, "architecture",
                             10 * server.device.facts.major + server.device.facts.minor, "device",
                             json_of_text(server.device.facts.name), "note", json_of_text(text_string(&note))));
    text_free(&note);
    server.finished = eventfd(0, EFD_CLOEXEC);
    server.queue = json_array();
    serve(&server);
    build_thread_clear(&server.programs.builder);
    json_decref(server.queue);
    text_free(&server.inbox.pending);
    json_decref(server.programs.answers);
    store_free(&server.store);
    server.device.ops->close(server.device.state);
    *idle_seconds = server.idle_seconds;
    return server.relays ? WORKER_RELAYS : 0;
}
