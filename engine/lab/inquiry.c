// A picture's own job: a row's request once more, with a question added.
#include "lab/captured.h"

static void cancel(Lab *lab, AnswerSource source) {
    runner_cancel(&lab->runner, MOST_ROWS + (int)source);
    runner_cancel(&lab->simulator, MOST_ROWS + (int)source);
}

static void forget(Lab *lab, AnswerSource source) {
    Inquiry *inquiry = &lab->inquiries[source];
    cancel(lab, source);
    result_clear(&inquiry->job);
    json_decref(inquiry->question);
    json_decref(inquiry->answer);
    warp_trace_free(&inquiry->trace);
    captures_free(&inquiry->captures);
    *inquiry = (Inquiry){0};
}

static bool is_under_way(const Result *job) {
    return job->state == RESULT_WAITING || job->state == RESULT_RUNNING;
}

static bool has_rows_to_run(const Lab *lab) {
    for (int i = 0; i < MOST_ROWS; i++)
        if (is_under_way(&lab->results[i]) || is_under_way(&lab->simulations[i]))
            return true;
    return false;
}

static bool is_beside_gpu(const Lab *lab, int row, AnswerSource source) {
    return lab->settings.target == ON_GPU && (source == ASK_SIMULATOR || lab->results[row].simulated);
}

static Settings settings_for(const Lab *lab, int row, AnswerSource source) {
    return is_beside_gpu(lab, row, source) ? lab_simulator_settings(lab, row) : lab_row_settings(lab, row);
}

void lab_plan_for(Lab *lab, Result *job, int row, AnswerSource source) {
    Settings settings = settings_for(lab, row, source);
    lab_plan(lab, job, &settings, row, lab->options.timeout);
}

static void start(Lab *lab, AnswerSource source) {
    Inquiry *inquiry = &lab->inquiries[source];
    Runner *runner = is_beside_gpu(lab, inquiry->row, source) ? &lab->simulator : &lab->runner;
    Settings settings = settings_for(lab, inquiry->row, source);
    settings.is_small |= text_is(json_text_at(inquiry->question, "name"), "debug"); // each command runs it again
    lab_plan(lab, &inquiry->job, &settings, inquiry->row, lab->options.timeout);
    if (inquiry->job.state != RESULT_WAITING)
        return;
    if (lab_is_whole_program(lab, inquiry->row) &&
        text_word_index("cells warp debug", json_text_at(inquiry->question, "name")) >= 0)
        captured_ask_launch(lab, inquiry->row, &inquiry->job);
    json_object_set(inquiry->job.plan.request, "picture", inquiry->question);
    runner->jobs[MOST_ROWS + source] = &inquiry->job;
    runner_start(runner);
    runner_dispatch(runner);
}

// A job under way is left to finish, since the worker keeps what it learns for the next question of the kind.
const Inquiry *lab_ask(Lab *lab, int row, AnswerSource source, json_t *question) {
    Inquiry *inquiry = &lab->inquiries[source];
    const Result *result = &lab->results[row];
    if (inquiry->row != row || !text_is(json_text_at(inquiry->question, "name"), json_text_at(question, "name")))
        forget(lab, source);
    inquiry->row = row;
    inquiry->wanted = true;
    bool can_ask = result->state == RESULT_DONE && result->plan.request;
    if (inquiry->job.state == RESULT_DONE && inquiry->answer != inquiry->job.picture) {
        json_decref(inquiry->answer);
        inquiry->answer = json_incref(inquiry->job.picture);
        if (json_object_get(inquiry->answer, "trace") ||
            !json_object_get(inquiry->answer, "traced")) { // else it is the same
            warp_trace_free(&inquiry->trace);
            inquiry->trace = inquiry->job.trace;
            inquiry->job.trace = (WarpTrace){0};
        }
        captures_free(&inquiry->captures);
        inquiry->captures = captures_copy(&inquiry->job.captures);
    }
    if (can_ask && !json_equal(inquiry->question, question) && !is_under_way(&inquiry->job) && !has_rows_to_run(lab)) {
        json_decref(inquiry->question);
        inquiry->question = json_incref(question);
        start(lab, source);
    }
    json_decref(question);
    return can_ask ? inquiry : NULL;
}

void lab_drop_inquiries(Lab *lab, bool all) {
    for (AnswerSource source = 0; source < ANSWER_SOURCES; source++) {
        Inquiry *inquiry = &lab->inquiries[source];
        if (all || (!inquiry->wanted && is_under_way(&inquiry->job)))
            forget(lab, source);
        inquiry->wanted = false;
    }
}
