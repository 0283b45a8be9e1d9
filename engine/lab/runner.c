#include "lab/runner.h"

#include "base/control.h"
#include "lab/event.h"

#include <stdio.h>

// A busy worker reports ten times a second. A starting one may be waiting for a GPU to wake.
static const double BUSY_SILENCE_SECONDS = 20, STARTING_SILENCE_SECONDS = 120;

// A job that takes the link down every time, as by using up an allocation's memory, must not do so for ever.
enum { MOST_LOSSES = 3 };

void runner_start(Runner *runner) {
    if (client_is_open(&runner->client))
        return;
    runner->greeted = runner->busy = runner->cut_off = false;
    runner->in_flight = -1;
    runner->heard_at = clock_seconds();
    runner->failed =
        !client_start(&runner->client, &runner->options, runner->quiet, runner->background, &runner->failure);
}

void runner_restart(Runner *runner) {
    if (!client_is_open(&runner->client))
        return;
    if (runner->in_flight >= 0)
        runner->jobs[runner->in_flight]->state = RESULT_WAITING;
    client_end(&runner->client);
    runner_start(runner);
}

void runner_close(Runner *runner) {
    client_end(&runner->client);
    json_decref(runner->hello);
    runner->hello = NULL;
}

static int next_waiting(const Runner *runner) {
    for (int turn = -1; turn < MOST_JOBS; turn++) {
        int variant = turn < 0 ? runner->first : turn;
        if (runner->jobs[variant] && runner->jobs[variant]->state == RESULT_WAITING)
            return variant;
    }
    return -1;
}

void runner_dispatch(Runner *runner) {
    for (int i = 0; runner->failed && (i = next_waiting(runner)) >= 0;) {
        result_from_error(runner->jobs[i], &runner->failure);
        runner->jobs[i]->exit_code = (int)runner->failure.kind; // it is not the error that a lesson may declare
        runner->jobs[i]->cut_off = runner->cut_off;
    }
    int next = next_waiting(runner);
    if (next >= 0)
        runner_start(runner);
    if (next < 0 || !runner->greeted || runner->busy)
        return;
    Result *result = runner->jobs[next];
    client_send(&runner->client, json_incref(result->plan.request));
    result->state = RESULT_RUNNING;
    result->fraction = -1;
    runner->in_flight = next;
    runner->busy = true;
    runner->heard_at = clock_seconds();
}

void runner_cancel(Runner *runner, int job) {
    Result *result = runner->jobs[job];
    if (runner->in_flight == job) {
        client_send(&runner->client, json_pack("{ss}", "op", "cancel"));
        runner->in_flight = -1;
    }
    if (result && (result->state == RESULT_WAITING || result->state == RESULT_RUNNING))
        result->state = RESULT_STOPPED;
    runner->jobs[job] = NULL;
}

void runner_stop(Runner *runner) {
    for (int i = 0; i < MOST_JOBS; i++)
        runner_cancel(runner, i);
}

bool runner_is_running(const Runner *runner) {
    return runner->in_flight >= 0 || next_waiting(runner) >= 0;
}

static void greet(Runner *runner, json_t *hello) {
    // The worker's advice is for a command line, and not for a lab that has the simulator running.
    if (runner->is_trial && message_id_named(json_text_at(hello, "message_id")) == MESSAGE_NO_GPU)
        error_fill(&runner->failure, ERROR_UNAVAILABLE, NULL, NULL, 0, "no GPU can be used: %s.",
                   json_text_at(hello, "note"));
    else if (json_object_get(hello, "error"))
        error_fill(&runner->failure, (ErrorKind)json_number_at(hello, "code"), NULL, NULL, 0, "%s",
                   json_text_at(hello, "error"));
    else if (json_number_at(hello, "protocol") != PROTOCOL_VERSION)
        error_fill(&runner->failure, ERROR_UNAVAILABLE, NULL, NULL, 0, "the worker is of another version of cudalab");
    else
        runner->greeted = true;

    runner->failed = !runner->greeted;
    if (runner->failed)
        return;
    json_decref(runner->hello);
    // Later workers stay on this back end: the defaults and the results on the screen are its own.
    runner->options.backend = text_is(json_text_at(hello, "backend"), "gpu") ? BACKEND_GPU : BACKEND_SIM;
    runner->hello = json_incref(hello);
}

void runner_receive(Runner *runner, json_t *message) {
    event_vet(message);
    const char *event = json_text_at(message, "event");
    Result *result = runner->in_flight >= 0 ? runner->jobs[runner->in_flight] : NULL;
    runner->heard_at = clock_seconds();
    if (text_is(event, "hello")) {
        greet(runner, message);
    } else if (text_is(event, "progress") && result) {
        result->phase = phase_named(json_text_at(message, "phase"));
        result->fraction =
            json_is_number(json_object_get(message, "fraction")) ? json_number_at(message, "fraction") : -1;
    } else if (text_is(event, "output") && result) {
        result_add_output(result, json_text_at(message, "text"));
    } else if (text_is(event, "result")) {
        if (result)
            result_from_reply(result, message);
        runner->in_flight = -1;
        runner->busy = false;
        runner->losses = 0;
        if (json_is_true(json_object_get(message, "restart"))) {
            client_end(&runner->client);
            runner_start(runner);
        }
    }
}

// A worker that never came to greet is not started again until the next run asks for one.
static void replace_lost_worker(Runner *runner, bool silent) {
    Label how = client_end(&runner->client);
    Error error;
    error_fill(&error, ERROR_UNAVAILABLE, NULL, NULL, 0,
               silent ? M_("the worker process stopped answering (%s)") : M_("the worker process ended (%s)"),
               how.text);
    if (runner->in_flight >= 0) {
        result_from_error(runner->jobs[runner->in_flight], &error);
        runner->jobs[runner->in_flight]->exit_code = ERROR_UNAVAILABLE; // it is not the error that a lesson may declare
    }
    if (runner->greeted) {
        runner_start(runner);
    } else if (!runner->failed) {
        runner->failed = true;
        runner->failure = error;
    }
}

// The job under way waits for the next link, which is made when there is work for it.
static void lose_link(Runner *runner, ChannelState state) {
    Result *result = runner->in_flight >= 0 ? runner->jobs[runner->in_flight] : NULL;
    client_end(&runner->client);
    runner->losses += state == CHANNEL_LOST && (runner->busy || !runner->greeted);
    if (result) {
        result->state = RESULT_WAITING;
        text_free(&result->printed);
    }
    runner->in_flight = -1;
    runner->greeted = runner->busy = false;
    if (!runner->failed && (state == CHANNEL_REFUSED || runner->losses == MOST_LOSSES)) {
        runner->failed = runner->cut_off = true;
        runner->failure = runner->options.link->trouble;
        runner->losses = 0;
    }
    if (!runner->failed && !runner->hello)
        runner_start(runner);
}

int runner_descriptor(const Runner *runner) {
    return client_descriptor(&runner->client);
}

bool runner_expects_news(const Runner *runner) {
    return client_is_open(&runner->client) && (runner->busy || !runner->greeted);
}

// The lab itself may have been suspended, so silence counts only when all that waited has been read.
void runner_listen(Runner *runner) {
    Link *link = runner->options.link;
    if (link && link->state != LINK_UP)
        runner->heard_at = clock_seconds();
    for (json_t *message = NULL; client_take(&runner->client, &message); json_decref(message))
        runner_receive(runner, message);
    double patience = runner->greeted ? BUSY_SILENCE_SECONDS : STARTING_SILENCE_SECONDS;
    bool silent = runner_expects_news(runner) && clock_seconds() - runner->heard_at > patience;
    if (link && silent && client_state(&runner->client) == CHANNEL_OPEN)
        link_drop(link, M_("`%.200s` stopped answering"), link->line);
    ChannelState state = client_state(&runner->client);
    if (state == CHANNEL_ENDED || (silent && !link))
        replace_lost_worker(runner, state == CHANNEL_OPEN);
    else if (state != CHANNEL_OPEN)
        lose_link(runner, state);
}
