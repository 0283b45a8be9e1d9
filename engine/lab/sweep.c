// Running a sweep, one job at a time on the lab's own workers. Beside a GPU all points are timed first, and then the
// simulator looks at each, as it does at a row.
#include "lab/sweep.h"

#include "lab/captured.h"
#include "lab/simulation.h"

#include <stdlib.h>

// The launches that Thrust and CUB make are not the user's to shape, so they count only if there are no others.
static int choose_rows(const Lab *lab, int *rows) {
    rows[0] = lab->captured ? lab_first_own_row(lab) : lab_first_kernel_row(lab);
    bool has_own = lab->captured && !lab_row_is_librarys(lab, rows[0]);
    int count = 1;
    for (int row = rows[0] + 1; row < lab_row_count(lab); row++)
        if (!has_own || !lab_row_is_librarys(lab, row))
            rows[count++] = row;
    return count;
}

void sweep_prepare(Sweep *sweep, const Lab *lab, int only) {
    int chosen[MOST_ROWS] = {only}, rows = only == ALL_VARIANTS ? choose_rows(lab, chosen) : 1;
    sweep->base.target = lab->settings.target;
    sweep->row_count = rows;
    bool searches = sweep_is_search(sweep);
    sweep->trial_count = searches ? rows : sweep_run_count(sweep);
    sweep->trials = ARENA_NEW(&sweep->arena, Trial, sweep->trial_count + (searches ? sweep->budget : 0));
    for (int i = 0; i < sweep->trial_count; i++)
        sweep->trials[i] = (Trial){.point = searches ? sweep_home(sweep) : i / rows, .row = chosen[i % rows]};
    for (const Trial *trial = sweep->trials; trial < sweep->trials + rows; trial++)
        for (int axis = 0; axis < sweep->axis_count; axis++)
            sweep->uses[trial->row][axis] = sweep_find_use(sweep, lab_variant(lab, trial->row), axis);
}

void sweep_begin_near_base(Sweep *sweep) {
    int home = sweep_home(sweep);
    for (Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++)
        for (int axis = 0; axis < sweep->axis_count; axis++)
            trial->turn += abs(sweep_place(sweep, trial->point, axis) - sweep_place(sweep, home, axis));
}

// The fastest is checked first, since it is the one that will be taken.
static Trial *next_trial(const Sweep *sweep) {
    Trial *untimed = NULL, *unchecked = NULL;
    for (Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        if (trial->result.state != RESULT_DONE && (!untimed || trial->turn < untimed->turn))
            untimed = trial;
        if (trial->awaits_check && (!unchecked || trial->result.time < unchecked->result.time))
            unchecked = trial;
    }
    return untimed ? untimed : unchecked;
}

static Result *job_of(Sweep *sweep) {
    return sweep->current->awaits_check ? &sweep->simulation : &sweep->current->result;
}

// A value of a macro is held against the file's own, with those macros that are not swept as they are set.
static void hold_other_macros(const Sweep *sweep, json_t *request) {
    json_t *replay = json_object_get(request, "replay");
    if (!replay)
        return;
    json_t *held = json_copy(json_object_get(request, "macros"));
    for (int i = 0; i < sweep->axis_count; i++)
        json_object_del(held, sweep->axes[i].name);
    json_object_set_new(replay, "held", held);
}

static void submit(Sweep *sweep, Lab *lab) {
    Trial *trial = sweep->current;
    Settings settings = sweep_settings_for(sweep, trial->point, lab_row_settings(lab, trial->row).subject);
    Result *job = job_of(sweep);
    if (!trial->awaits_check)
        lab_plan(lab, job, &settings, trial->row, lab->options.timeout);
    if (trial->awaits_check || lab_needs_simulator(lab, job)) {
        Settings small = lab_shrink(lab, &settings, trial->row);
        lab_plan(lab, job, &small, trial->row,
                 trial->awaits_check ? lab_check_timeout(lab, &trial->result) : lab->options.timeout);
    }
    hold_other_macros(sweep, job->plan.request);
    if (trial->is_whole)
        json_object_del(job->plan.request, "may_sample");
    lab_submit(lab, job, JOB_OF_SWEEP);
}

// If the full run finds it wrong or slower, the next best has its turn.
static void confirm_best(Sweep *sweep) {
    for (int i = 0; i < sweep->row_count; i++)
        sweep_rank(sweep, sweep->trials[i].row);
    for (Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        if (trial->rank == RANK_BEST && !trial->repeats && sweep_is_unconfirmed(sweep, trial)) {
            result_clear(&trial->result);
            trial->is_whole = true;
        }
    }
}

static void take_in(Sweep *sweep, const Lab *lab) {
    Trial *trial = sweep->current;
    if (trial->awaits_check)
        simulation_merge(&trial->result, &sweep->simulation);
    trial->awaits_check = lab_wants_check(lab, &trial->result);
    // Each request has a copy of the source.
    json_decref(trial->result.plan.request);
    trial->result.plan.request = NULL;
    sweep->current = NULL;
    sweep_search_on(sweep, lab);
    if (lab->captured && sweep_is_complete(sweep))
        confirm_best(sweep);
}

void sweep_advance(Sweep *sweep, Lab *lab) {
    while (sweep->running) {
        ResultState state = sweep->current ? job_of(sweep)->state : RESULT_NOT_ASKED;
        if (state == RESULT_WAITING || state == RESULT_RUNNING)
            return;
        if (state == RESULT_DONE && job_of(sweep)->cut_off)
            state = RESULT_STOPPED;
        if (state == RESULT_DONE)
            take_in(sweep, lab);
        if (state == RESULT_STOPPED || !(sweep->current = next_trial(sweep)))
            sweep_stop(sweep, lab);
        else
            submit(sweep, lab);
    }
}

void sweep_start(Sweep *sweep, Lab *lab) {
    lab_stop(lab);
    sweep->running = true;
}

void sweep_stop(Sweep *sweep, Lab *lab) {
    runner_cancel(&lab->runner, JOB_OF_SWEEP);
    runner_cancel(&lab->simulator, JOB_OF_SWEEP);
    if (sweep->current)
        result_clear(job_of(sweep));
    sweep->current = NULL;
    sweep->running = false;
}

void sweep_forget(Sweep *sweep, Lab *lab) {
    sweep_stop(sweep, lab);
    for (Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        result_clear(&trial->result);
        trial->awaits_check = trial->is_whole = false;
    }
}

void sweep_free(Sweep *sweep) {
    for (int i = 0; i < sweep->trial_count; i++)
        result_clear(&sweep->trials[i].result);
    result_clear(&sweep->simulation);
    arena_free(&sweep->arena);
    *sweep = (Sweep){0};
}

SweepTally sweep_tally(const Sweep *sweep) {
    SweepTally tally = {0};
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        tally.done += trial->result.state == RESULT_DONE;
        tally.unchecked += trial->awaits_check;
    }
    return tally;
}

bool sweep_is_complete(const Sweep *sweep) {
    return !next_trial(sweep);
}
