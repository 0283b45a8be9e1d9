// The full runs of sampled rows. They go to the worker that gives way to all others, which is idle without a GPU.
#include "lab/lab.h"

// -1 if there is none.
static int next_row(const Lab *lab) {
    for (int turn = -1; turn < MOST_ROWS; turn++) {
        int row = turn < 0 ? lab->runner.first : turn;
        if (result_is_sampled(&lab->results[row]) && !lab->results[row].stays_sampled)
            return row;
    }
    return -1;
}

bool lab_full_run_is_due(const Lab *lab) {
    return lab->works_in_pauses && !lab->simulator.is_trial && lab->full.state == RESULT_NOT_ASKED &&
           next_row(lab) >= 0;
}

void lab_start_full_run(Lab *lab) {
    if (!lab_full_run_is_due(lab))
        return;
    lab->full_row = next_row(lab);
    lab_plan_for(lab, &lab->full, lab->full_row, ASK_DEVICE);
    json_object_del(lab->full.plan.request, "may_sample");
    // The user's program may have side effects, so it never runs again in the background.
    json_object_set_new(json_object_get(lab->full.plan.request, "replay"), "recorded", json_true());
    lab->simulator.jobs[JOB_OF_FULL_RUN] = &lab->full;
    runner_dispatch(&lab->simulator);
}

// A run that this computer has no memory or no time for says nothing against the sample.
static bool is_verdict(const Result *full) {
    return full->state == RESULT_DONE && full->id != MESSAGE_TIME_OUT &&
           (full->verdict != VERDICT_ERROR || full->findings.count);
}

void lab_take_full_run(Lab *lab) {
    Result *row = &lab->results[lab->full_row];
    if (lab->full.state != RESULT_DONE && lab->full.state != RESULT_STOPPED)
        return;
    if (is_verdict(&lab->full)) {
        Result sampled = *row;
        *row = lab->full;
        // A captured row is kept for as long as its request is the one that its settings give.
        json_t *request = row->plan.request;
        row->plan.request = sampled.plan.request;
        sampled.plan.request = request;
        lab->full = sampled;
    } else {
        row->stays_sampled = true;
        if (lab->full.state == RESULT_DONE)
            text_format(&row->message, "\n" M_("The full run did not finish: %s"), text_string(&lab->full.message));
    }
    lab_drop_full_run(lab);
}

void lab_drop_full_run(Lab *lab) {
    runner_cancel(&lab->simulator, JOB_OF_FULL_RUN);
    result_clear(&lab->full);
}
