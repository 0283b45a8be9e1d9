#include "lab/lab.h"

#include "base/file.h"

#include <poll.h>
#include <stdio.h>

// A busy worker reports ten times a second. A starting one may be waiting for a GPU to wake.
static const double BUSY_SILENCE_SECONDS = 20, STARTING_SILENCE_SECONDS = 120;
enum { WATCH_MS = 1000, LONGEST_ID = 4096 };

static void start_worker(Lab *lab) {
    lab->greeted = lab->worker_busy = false;
    lab->in_flight = -1;
    lab->heard_at = clock_seconds();
    lab->failed = !client_start(&lab->client, &lab->options.worker, lab->options.quiet, &lab->failure);
}

void lab_open(Lab *lab, const LabOptions *options) {
    *lab = (Lab){.options = *options, .settings.target = ON_SIM};
    start_worker(lab);
}

void lab_close(Lab *lab) {
    client_end(&lab->client);
    for (int i = 0; i < MOST_VARIANTS; i++)
        result_clear(&lab->results[i]);
}

static void plan_waiting(Lab *lab) {
    for (int i = 0; i < MOST_VARIANTS; i++) {
        Result *result = &lab->results[i];
        Error error;
        if (result->state == RESULT_WAITING &&
            !plan_make(&lab->settings, &lab->settings.lesson->variants[i], &result->plan, &error))
            result_from_error(result, &error);
    }
}

static int next_waiting(const Lab *lab) {
    for (int turn = -1; turn < MOST_VARIANTS; turn++)
        if (lab->results[turn < 0 ? lab->first : turn].state == RESULT_WAITING)
            return turn < 0 ? lab->first : turn;
    return -1;
}

static void dispatch(Lab *lab) {
    for (int i = 0; lab->failed && (i = next_waiting(lab)) >= 0;)
        result_from_error(&lab->results[i], &lab->failure);
    int next = next_waiting(lab);
    if (next < 0 || !lab->greeted || lab->worker_busy)
        return;
    Result *result = &lab->results[next];
    json_object_set_new(result->plan.request, "timeout", json_real(lab->options.timeout));
    message_send(lab->client.to_worker, json_incref(result->plan.request));
    result->state = RESULT_RUNNING;
    result->fraction = -1;
    lab->in_flight = next;
    lab->worker_busy = true;
    lab->heard_at = clock_seconds();
}

void lab_stop(Lab *lab) {
    if (lab->in_flight >= 0)
        message_send(lab->client.to_worker, json_pack("{ss}", "op", "cancel"));
    lab->in_flight = -1;
    for (Result *result = lab->results; result < lab->results + MOST_VARIANTS; result++)
        if (result->state == RESULT_WAITING || result->state == RESULT_RUNNING)
            result->state = RESULT_STOPPED;
}

void lab_run(Lab *lab, int only, int first) {
    lab_stop(lab);
    lab->first = first;
    for (int i = 0; i < MOST_VARIANTS; i++) {
        result_clear(&lab->results[i]);
        if (i < lab->settings.lesson->variant_count && (only == ALL_VARIANTS || only == i))
            lab->results[i].state = RESULT_WAITING;
    }
    if (lab->has_device)
        plan_waiting(lab);
    if (!lab->client.process)
        start_worker(lab);
    dispatch(lab);
}

bool lab_is_running(const Lab *lab) {
    return lab->in_flight >= 0 || next_waiting(lab) >= 0;
}

static void greet(Lab *lab, const json_t *hello) {
    if (json_object_get(hello, "error"))
        error_fill(&lab->failure, (ErrorKind)json_number_at(hello, "code"), NULL, NULL, 0, "%s",
                   json_text_at(hello, "error"));
    else if (json_number_at(hello, "protocol") != PROTOCOL_VERSION)
        error_fill(&lab->failure, ERROR_UNAVAILABLE, NULL, NULL, 0, "the worker is of another version of cudalab");
    else
        lab->greeted = true;
    lab->failed = !lab->greeted;
    if (lab->failed || lab->has_device)
        return;
    // Later workers stay on this back end: the defaults and the results on the screen are its own.
    bool on_gpu = text_is(json_text_at(hello, "backend"), "gpu");
    lab->options.worker.backend = on_gpu ? BACKEND_GPU : BACKEND_SIM;
    lab->settings.target = on_gpu ? ON_GPU : ON_SIM;
    lab->has_device = true;
    snprintf(lab->device, sizeof lab->device, "%s", json_text_at(hello, "device"));
    snprintf(lab->note, sizeof lab->note, "%s", json_text_at(hello, "note"));
    plan_waiting(lab);
}

static void receive(Lab *lab, const json_t *message) {
    const char *event = json_text_at(message, "event");
    Result *result = lab->in_flight >= 0 ? &lab->results[lab->in_flight] : NULL;
    lab->heard_at = clock_seconds();
    if (text_is(event, "hello")) {
        greet(lab, message);
    } else if (text_is(event, "progress") && result) {
        snprintf(result->phase, sizeof result->phase, "%s", json_text_at(message, "phase"));
        result->fraction =
            json_is_number(json_object_get(message, "fraction")) ? json_number_at(message, "fraction") : -1;
    } else if (text_is(event, "output") && result) {
        result_add_output(result, json_text_at(message, "text"));
    } else if (text_is(event, "result")) {
        if (result)
            result_from_reply(result, message);
        lab->in_flight = -1;
        lab->worker_busy = false;
        if (json_is_true(json_object_get(message, "restart"))) {
            client_end(&lab->client);
            start_worker(lab);
        }
    }
}

// A worker that never came to greet is not started again until the next run asks for one.
static void replace_lost_worker(Lab *lab, bool silent) {
    Label how = client_end(&lab->client);
    Error error;
    error_fill(&error, lab->greeted ? ERROR_RUN : ERROR_UNAVAILABLE, NULL, NULL, 0, "the worker process %s (%s)",
               silent ? "stopped answering" : "ended", how.text);
    if (lab->in_flight >= 0)
        result_from_error(&lab->results[lab->in_flight], &error);
    if (lab->greeted) {
        start_worker(lab);
    } else if (!lab->failed) {
        lab->failed = true;
        lab->failure = error;
    }
}

int lab_descriptor(const Lab *lab) {
    return lab->client.process ? lab->client.inbox.descriptor : -1;
}

int lab_patience(const Lab *lab) {
    return lab->client.process && (lab->worker_busy || !lab->greeted) ? WATCH_MS : -1;
}

void lab_advance(Lab *lab, bool readable) {
    if (readable && lab->client.process)
        inbox_fill(&lab->client.inbox);
    for (json_t *message = NULL; inbox_take(&lab->client.inbox, &message); json_decref(message))
        receive(lab, message);
    // The lab itself may have been suspended meanwhile, so silence counts only with nothing waiting to be read.
    bool silent = lab_patience(lab) >= 0 &&
                  clock_seconds() - lab->heard_at > (lab->greeted ? BUSY_SILENCE_SECONDS : STARTING_SILENCE_SECONDS) &&
                  poll(&(struct pollfd){lab_descriptor(lab), POLLIN, 0}, 1, 0) == 0;
    if (lab->client.inbox.closed || silent)
        replace_lost_worker(lab, silent);
    dispatch(lab);
}

void lab_wait(Lab *lab) {
    lab_advance(lab, poll(&(struct pollfd){lab_descriptor(lab), POLLIN, 0}, 1, lab_patience(lab)) > 0);
}

const Result *lab_baseline(const Lab *lab) {
    for (const Result *result = lab->results; result < lab->results + MOST_VARIANTS; result++)
        if (result->state == RESULT_DONE && result->verdict == VERDICT_CORRECT && result->time > 0)
            return result;
    return NULL;
}

const char *lab_last_lesson(Arena *arena) {
    char *id = NULL;
    return file_read(arena, path_state(arena, "last-lesson"), LONGEST_ID, &id, NULL, &(Error){0}) ? strsep(&id, "\n")
                                                                                                  : NULL;
}

// A bookmark that cannot be written is not worth a message.
void lab_remember_lesson(const char *id) {
    Arena arena = {0};
    const char *line = arena_format(&arena, "%s\n", id);
    file_write(path_state(&arena, "last-lesson"), line, strlen(line), &(Error){0});
    arena_free(&arena);
}
