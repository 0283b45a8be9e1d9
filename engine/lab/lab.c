#include "lab/lab.h"

#include "base/file.h"
#include "lab/captured.h"
#include "lab/simulation.h"
#include "lesson/given.h"
#include "lesson/hidden.h"
#include "subject/own_program.h"
#include "subject/scale.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

// A captured launch cannot be made smaller for the simulator beside a GPU.
static const double ANALYSIS_SECONDS = 10;

// It meets every need that a variant can have.
static const char PROFILE_WITH_ALL[] = "h100";

enum { WATCH_MS = 1000, LONGEST_ID = 4096 };

Runner lab_new_runner(const Lab *lab, Backend backend, bool background) {
    Runner runner = {
        .options = lab->options.worker, .quiet = lab->options.quiet, .background = background, .in_flight = -1};
    runner.options.backend = backend;
    return runner;
}

void lab_open(Lab *lab, const LabOptions *options) {
    *lab = (Lab){.options = *options, .settings.target = ON_SIM, .profile_name = options->worker.profile};
    lab->runner = lab_new_runner(lab, options->worker.backend, false);
    lab->simulator = lab_new_runner(lab, BACKEND_SIM, true);
    snprintf(lab->token.text, sizeof lab->token.text, "%d-%p-%.9f", getpid(), (void *)lab, clock_seconds());
    profile_load(options->worker.profile, &lab->profile, &(Error){0}); // a worker that needs it says what is wrong
    lab->asked_architecture = 10 * lab->profile.major + lab->profile.minor;
    runner_start(&lab->runner);
}

static void clear_results(Lab *lab) {
    lab_drop_inquiries(lab, true);
    lab_drop_full_run(lab);
    for (int i = 0; i < MOST_ROWS; i++) {
        result_clear(&lab->results[i]);
        result_clear(&lab->simulations[i]);
    }
}

void lab_pin(Lab *lab, int row) {
    json_decref(lab->pin.params);
    lab->pin = (Pin){0};
    if (row < 0)
        return;
    lab->pin = (Pin){.params = json_incref(lab->results[row].params), .score = result_score(&lab->results[row])};
    snprintf(lab->pin.variant.text, sizeof lab->pin.variant.text, "%s", lab_variant(lab, row)->name);
}

bool lab_meets_pin(const Lab *lab, int row) {
    const Result *result = &lab->results[row];
    return lab->pin.params && result->state == RESULT_DONE && result->verdict == VERDICT_CORRECT && result->time > 0;
}

bool lab_is_pinned(const Lab *lab, int row) {
    const Result *result = &lab->results[row];
    return lab_meets_pin(lab, row) && result->time == lab->pin.score.time &&
           json_equal(result->params, lab->pin.params) && text_is(lab_variant(lab, row)->name, lab->pin.variant.text);
}

void lab_close(Lab *lab) {
    clear_results(lab);
    lab_pin(lab, -1);
    result_clear(&lab->peak);
    runner_close(&lab->runner);
    runner_close(&lab->simulator);
    captured_free(lab);
}

int lab_row_count(const Lab *lab) {
    if (lab->captured)
        return 1 + (int)lab->captured->captures.count;
    return lab->settings.subject->variant_count + (lab->exercise && lab->own.text);
}

const Variant *lab_variant(const Lab *lab, int row) {
    const Subject *subject = lab->settings.subject;
    if (lab->captured && row)
        return &lab->captured->rows[row].variant;
    return row < subject->variant_count ? &subject->variants[row] : &lab->own_variant;
}

bool lab_hides_line(const Lab *lab, int row, int line) {
    const Subject *subject = lab->settings.subject;
    for (int i = 0; row < subject->variant_count && lab->open_exercises >> i; i++)
        if (lab->open_exercises >> i & 1 &&
            source_hides_line(subject->variants[row].source.text, &lab->all_exercises[i], line))
            return true;
    return false;
}

// A kernel with another name or other parameters is the learner's slip, and not the lesson's.
static void blame_own_file(json_t *request, const char *name) {
    const json_t *steps = json_object_get(request, "steps");
    json_object_set_new(request, "lesson", json_string(name));
    for (size_t i = 0; i < json_array_size(steps); i++)
        json_object_del(json_array_get(steps, i), "line");
}

// All rows change their profile together, so that their times still compare.
static void fit_profile(Lab *lab, const Subject *subject) {
    bool fits = !lab->exercise || architecture_meets(lab->asked_architecture, lab->exercise->variant.needs);
    for (int i = 0; i < subject->variant_count; i++)
        fits &= architecture_meets(lab->asked_architecture, subject->variants[i].needs);
    const char *name = fits || !lab->asked_architecture ? lab->options.worker.profile : PROFILE_WITH_ALL;
    Runner *runner = lab->settings.target == ON_GPU ? &lab->simulator : &lab->runner;
    if (runner->options.profile != name) {
        runner->options.profile = name;
        runner_restart(runner);
    }
    if (lab->profile_name != name)
        profile_load(lab->profile_name = name, &lab->profile, &(Error){0});
}

static void plan(Lab *lab, Result *result, const Settings *settings, const Variant *variant, double timeout) {
    Error error;
    fit_profile(lab, settings->subject);
    result_clear(result);
    result->state = RESULT_WAITING;
    result->params = settings_json(settings);
    result->simulated = settings->target == ON_SIM;
    const char *limit = lab->options.is_graders_timeout ? "grader" : timeout != lab->options.timeout ? "default" : NULL;
    if (plan_make(settings, variant, &result->plan, &error))
        json_object_update_new(result->plan.request, json_pack("{sf ss*}", "timeout", timeout, "timeout_by", limit));
    else
        result_from_error(result, &error);
    // What a short grid leaves out lies where no sample would look.
    if (result->plan.request && lab->options.samples && lab->settings.target == ON_SIM && !result->plan.shortfall[0])
        json_object_set_new(result->plan.request, "may_sample", json_true());
    if (settings->subject->own && result->plan.request)
        captured_order(lab, result->plan.request, lab->settings.target, settings->subject->own->target.launch);
    result->work = workload_of(settings, variant, &result->plan);
}

void lab_plan_answer(Lab *lab, Result *result, const Settings *settings, const Variant *variant, double timeout) {
    Arena arena = {0};
    Variant completed = *variant;
    completed.source.text = given_complete(&arena, lab->exercise, variant->source.text).text;
    plan(lab, result, settings, &completed, timeout);
    arena_free(&arena);
    json_t *request = result->plan.request;
    if (!request)
        return;
    json_object_set_new(json_object_get(request, "source"), "private", json_true());
    json_object_update_new(request, json_pack("{sb sb}", "lazy", true, "graded", lab->options.grades));
    if (variant == &lab->own_variant)
        blame_own_file(request, variant->source.name);
}

void lab_plan(Lab *lab, Result *result, const Settings *settings, int row, double timeout) {
    (settings->subject->own || row < settings->subject->variant_count ? plan : lab_plan_answer)(
        lab, result, settings, lab_variant(lab, row), timeout);
}

Settings lab_shrink(const Lab *lab, const Settings *settings, int row) {
    Settings same = *settings;
    same.target = ON_SIM;
    if (settings->subject->own)
        return same;
    return lab->options.grades ? settings_pinned(settings, ON_SIM)
                               : settings_for_simulator(settings, lab_variant(lab, row));
}

Settings lab_simulator_settings(const Lab *lab, int row) {
    Settings settings = lab_row_settings(lab, row);
    return lab_shrink(lab, &settings, row);
}

bool lab_meets(const Lab *lab, const char *needs) {
    return architecture_meets(lab->settings.target == ON_GPU ? json_int_at(lab->runner.hello, "architecture")
                                                             : lab->asked_architecture,
                              needs);
}

bool lab_needs_simulator(const Lab *lab, const Result *job) {
    return lab->settings.target == ON_GPU && (job->plan.lock_step || !lab_meets(lab, job->plan.needs)) &&
           job->state == RESULT_WAITING;
}

static void plan_on_simulator(Lab *lab, Result *result, int variant, double timeout) {
    Settings small = lab_simulator_settings(lab, variant);
    lab_plan(lab, result, &small, variant, timeout);
    lab->simulator.jobs[variant] = result;
    runner_start(&lab->simulator);
}

static void plan_waiting(Lab *lab) {
    for (int i = 0; i < MOST_ROWS; i++) {
        Result *result = &lab->results[i];
        if (result->state != RESULT_WAITING)
            continue;
        Settings settings = lab_row_settings(lab, i);
        lab_plan(lab, result, &settings, i, lab->options.timeout);
        if (lab_needs_simulator(lab, result)) {
            lab->runner.jobs[i] = NULL;
            plan_on_simulator(lab, result, i, lab->options.timeout);
        }
    }
}

bool lab_wants_check(const Lab *lab, const Result *result) {
    return lab->settings.target == ON_GPU && !lab->options.worker.no_analysis && !result->simulated &&
           !result->simulation && !(lab->captured && result == lab->results) &&
           (simulation_is_wanted(result) ||
            (lab->options.grades && result->state == RESULT_DONE && result->verdict == VERDICT_CORRECT));
}

// The user's time-out is meant for the GPU, so it binds the simulator only where the GPU did not finish.
double lab_check_timeout(const Lab *lab, const Result *result) {
    if (lab->captured)
        return fmax(lab->options.timeout, ANALYSIS_SECONDS);
    return result->verdict == VERDICT_ERROR ? lab->options.timeout : 0;
}

static void advance_simulation(Lab *lab, int variant) {
    Result *result = &lab->results[variant], *simulation = &lab->simulations[variant];
    if (!lab_wants_check(lab, result))
        return;
    if (simulation->state == RESULT_NOT_ASKED)
        plan_on_simulator(lab, simulation, variant, lab_check_timeout(lab, result));
    if (simulation->state == RESULT_DONE)
        simulation_merge(result, simulation);
}

static void dispatch(Lab *lab) {
    runner_dispatch(&lab->runner);
    for (int i = 0; i < MOST_ROWS; i++)
        advance_simulation(lab, i);
    // The simulator takes every core, which would slow the GPU's checks and disturb its times.
    if (runner_is_running(&lab->runner))
        return;
    runner_dispatch(&lab->simulator);
    for (int i = 0; lab->simulator.failed && i < MOST_ROWS; i++)
        advance_simulation(lab, i);
}

void lab_submit(Lab *lab, Result *job, int number) {
    Runner *runner = job->simulated && lab->settings.target == ON_GPU ? &lab->simulator : &lab->runner;
    lab->runner.jobs[number] = lab->simulator.jobs[number] = NULL;
    if (job->state != RESULT_WAITING)
        return;
    runner->jobs[number] = job;
    runner_start(runner);
    dispatch(lab);
}

void lab_stop(Lab *lab) {
    runner_stop(&lab->runner);
    runner_stop(&lab->simulator);
}

void lab_take_own(Lab *lab, SourceFile own) {
    const Exercise *exercise = lab->exercise;
    lab->own = own;
    lab->own_variant = (Variant){0};
    if (!exercise || !own.text)
        return;
    lab->own_variant = exercise->variant;
    lab->own_variant.source.name = own.name;
    lab->own_variant.source.text = own.text;
    lab->own_variant.source.sandbox = lab->options.worker.sandbox ? lab->options.worker.sandbox : SANDBOX_WANTED;
}

static void start_rows(Lab *lab, int only, int first) {
    lab->runner.first = lab->simulator.first = first;
    lab_take_own(lab, lab->own);
    for (int i = 0; i < lab_row_count(lab); i++) {
        lab->runner.jobs[i] = &lab->results[i];
        if (only == ALL_VARIANTS || only == i)
            lab->results[i].state = RESULT_WAITING;
    }
    if (lab->has_device)
        plan_waiting(lab);
    runner_start(&lab->runner);
    dispatch(lab);
}

void lab_run(Lab *lab, int only, int first) {
    if (lab->settings.subject->own) {
        captured_run(lab, only, first);
        runner_start(&lab->runner);
        dispatch(lab);
    } else {
        lab_stop(lab);
        clear_results(lab);
        lab->run_count++;
    }
    if (lab->peak.state == RESULT_STOPPED)
        result_clear(&lab->peak);
    if (!lab->captured)
        start_rows(lab, only, first);
}

void lab_run_own(Lab *lab) {
    int own = lab->settings.subject->variant_count;
    if (lab_is_running(lab)) {
        lab_run(lab, ALL_VARIANTS, own);
        return;
    }
    lab_drop_inquiries(lab, true);
    lab_drop_full_run(lab);
    result_clear(&lab->results[own]);
    result_clear(&lab->simulations[own]);
    start_rows(lab, own, own);
}

bool lab_is_running(const Lab *lab) {
    return runner_is_running(&lab->runner) || (lab->settings.target == ON_GPU && runner_is_running(&lab->simulator));
}

bool lab_is_simulating(const Lab *lab, int variant) {
    return lab->simulations[variant].state == RESULT_WAITING || lab->simulations[variant].state == RESULT_RUNNING;
}

void lab_descriptors(const Lab *lab, int descriptors[LAB_WORKERS]) {
    descriptors[0] = runner_descriptor(&lab->runner);
    descriptors[1] = runner_descriptor(&lab->simulator);
}

int lab_patience(const Lab *lab) {
    if (lab_peak_is_due(lab) || lab_full_run_is_due(lab))
        return PAUSE_MS;
    return runner_expects_news(&lab->runner) || runner_expects_news(&lab->simulator) ? WATCH_MS : -1;
}

void lab_take_device(Lab *lab) {
    lab->settings.target = lab->runner.options.backend == BACKEND_GPU ? ON_GPU : ON_SIM;
    lab->has_device = true;
    snprintf(lab->device, sizeof lab->device, "%s", json_text_at(lab->runner.hello, "device"));
    snprintf(lab->note, sizeof lab->note, "%s", json_text_at(lab->runner.hello, "note"));
    plan_waiting(lab);
}

// After reconnecting, a cluster may hand out another kind of GPU.
static void change_device(Lab *lab) {
    snprintf(lab->device, sizeof lab->device, "%s", json_text_at(lab->runner.hello, "device"));
    lab_pin(lab, -1);
    runner_cancel(&lab->runner, JOB_OF_PEAK);
    result_clear(&lab->peak);
}

void lab_advance(Lab *lab) {
    bool was_running = lab_is_running(lab);
    lab_drop_inquiries(lab, false);
    runner_listen(&lab->runner);
    runner_listen(&lab->simulator);
    if (lab->runner.hello && !lab->has_device)
        lab_take_device(lab);
    if (lab->runner.hello &&
        strncmp(lab->device, json_text_at(lab->runner.hello, "device"), sizeof lab->device - 1) != 0)
        change_device(lab);
    captured_advance(lab);
    dispatch(lab);
    // Neither a picture nor the next of a run of keys has to wait for what can be done later.
    if (was_running || lab_is_running(lab))
        lab->busy_at = clock_seconds();
    lab_take_full_run(lab);
    if (clock_seconds() - lab->busy_at >= PAUSE_MS / 1000.0) {
        lab_measure_peak(lab);
        lab_start_full_run(lab);
    }
}

void lab_wait(Lab *lab) {
    struct pollfd watched[LAB_WORKERS] = {{runner_descriptor(&lab->runner), POLLIN, 0},
                                          {runner_descriptor(&lab->simulator), POLLIN, 0}};
    poll(watched, LAB_WORKERS, lab_patience(lab));
    lab_advance(lab);
}

bool lab_can_compare(const Lab *lab, const Result *result) {
    const Subject *subject = lab->settings.subject;
    if (lab->captured ? result == lab->results
                      : lab->own_variant.does_other_work && result == &lab->results[subject->variant_count])
        return false;
    return result->state == RESULT_DONE && result->time > 0 && result->simulated == (lab->settings.target == ON_SIM);
}

const Result *lab_baseline(const Lab *lab) {
    for (const Result *result = lab->results; !lab->captured && result < lab->results + MOST_ROWS; result++)
        if (lab_can_compare(lab, result) && result->verdict == VERDICT_CORRECT)
            return result;
    return NULL;
}

static const char *bookmark_path(Arena *arena, const char *scope) {
    return path_state(arena, arena_format(arena, "%slast-lesson", scope));
}

const char *lab_last_lesson(Arena *arena, const char *scope) {
    char *id = NULL;
    return file_read(arena, bookmark_path(arena, scope), LONGEST_ID, &id, NULL, &(Error){0}) ? strsep(&id, "\n") : NULL;
}

// A bookmark that cannot be written is not worth a message.
void lab_remember_lesson(const char *scope, const char *id) {
    Arena arena = {0};
    const char *line = arena_format(&arena, "%s\n", id);
    file_write(bookmark_path(&arena, scope), line, strlen(line), &(Error){0});
    arena_free(&arena);
}
