#include "grade/grader.h"

#include "compile/outline.h"
#include "grade/measures.h"
#include "grade/verdict.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

// A grade's seed is a multiple of the first, so any case's seed names it. With 0, every grade has the same inputs.
enum { SEEDS_OF_A_GRADE = 32, FRESH_SEEDS = 1 << 20 };

// A learner's kernel may go on finishing blocks for ever.
static const double CASE_SECONDS = 60;

void grader_open(Grader *grader, const LabOptions *options) {
    LabOptions strict = *options;
    strict.worker.no_analysis = strict.worker.lock_step = false;
    strict.grades = true;
    strict.worker.sandbox = options->worker.sandbox ? options->worker.sandbox : SANDBOX_WANTED;
    strict.timeout = options->timeout > 0 ? options->timeout : CASE_SECONDS;
    strict.is_graders_timeout = options->timeout <= 0;
    *grader = (Grader){.failed_case = -1};
    lab_open(&grader->lab, &strict);
}

bool grader_await_device(Grader *grader, Error *error) {
    Lab *lab = &grader->lab;
    for (int tries = 0; tries < 2 && !lab->has_device && !lab->runner.cut_off; tries++) {
        runner_start(&lab->runner);
        while (!lab->has_device && !lab->runner.failed)
            lab_wait(lab);
    }
    if (!lab->has_device)
        *error = lab->runner.failure;
    return lab->has_device;
}

static void forget_failure(Grader *grader) {
    text_free(&grader->message);
    findings_free(&grader->findings);
    grader->failed_case = -1;
    grader->reason[0] = '\0';
    grader->exit_code = 0;
}

static void forget_cases(Grader *grader) {
    lab_stop(&grader->lab);
    forget_failure(grader);
    text_free(&grader->printed);
    host_made_free(&grader->host_made);
    for (int run = 0; run < RUNS; run++)
        result_clear(&grader->results[run]);
    grader->at = 0;
}

void grader_stop(Grader *grader) {
    forget_cases(grader);
    arena_free(&grader->arena);
    grader->lab.own = (SourceFile){0};
    grader->given = (Completed){0};
    json_decref(grader->measures);
    grader->measures = NULL;
    grader->state = GRADE_NONE;
}

void grader_close(Grader *grader) {
    grader_stop(grader);
    lab_close(&grader->lab);
}

Settings grader_case(const Grader *grader, int number, Target target) {
    const Lesson *lesson = grader->lesson;
    const Experiment *given = &grader->exercise->cases[number];
    Settings settings = {
        .subject = &lesson->subject, .target = ON_SIM, .is_small = true, .seed = grader->seed + number + 1};
    settings_assign_all(&settings, given->assignments, given->assignment_count, &(Error){0}); // checked on loading
    return settings_pinned(&settings, target);
}

static Attempt attempt_of(const Grader *grader) {
    const Lab *lab = &grader->lab;
    int row = lab->settings.subject->variant_count;
    const Result *result = &lab->results[row];
    return (Attempt){&lab->settings, &lab->own_variant, result, result->simulation ? &lab->simulations[row] : result,
                     NULL};
}

void grader_submit(Grader *grader, GradeRun run, const Settings *settings) {
    Lab *lab = &grader->lab;
    Result *job = &grader->results[run];
    const bool is_solution = run != RUN_IDLE_ANSWER;
    lab_plan_answer(lab, job, settings, is_solution ? &grader->solution : &lab->own_variant, lab->options.timeout);
    if (run != RUN_SOLUTION)
        json_object_set_new(job->plan.request, "skips_kernels", json_true());
    if (is_solution && (settings->target == ON_SIM || grader->exercise->measures) && job->plan.request &&
        !measures_recall(grader->measures, grader->at, run, lab->device, job) && grader->exercise->measures)
        result_from_error(job,
                          &(Error){.kind = ERROR_UNAVAILABLE,
                                   .message = M_("This handout lacks the measures of a case. Ask for a new one.")});
    lab_submit(lab, job, JOB_OF_GRADER);
}

// Where the answer is wrong, the solution tries the same device. Where it is right, the simulator measures the
// solution.
static void start_run(Grader *grader, GradeRun run) {
    Lab *lab = &grader->lab;
    int row = lab->settings.subject->variant_count;
    grader->run = run;
    if (run == RUN_ANSWER) {
        lab->settings = grader_case(grader, grader->at, lab->settings.target);
        lab_run(lab, row, row);
        return;
    }
    const Result *answer = &lab->results[row];
    Settings settings =
        settings_pinned(&lab->settings, answer->verdict == VERDICT_CORRECT || answer->simulated ? ON_SIM : ON_GPU);
    grader->solution.source.sandbox = lab->own_variant.source.sandbox;
    grader_submit(grader, run, &settings);
}

int64_t grader_first_seed(const LabOptions *options) {
    uint32_t random = 0;
    if (options->has_seed)
        return options->seed > 0 ? (options->seed - 1) / SEEDS_OF_A_GRADE * SEEDS_OF_A_GRADE : 0;
    getrandom(&random, sizeof random, 0);
    return (int64_t)SEEDS_OF_A_GRADE * (1 + random % FRESH_SEEDS);
}

// It takes the fault's message. One of technique is kept while the other cases run, since a wrong result in one of them
// matters more.
static void fail(Grader *grader, int number, Fault fault, const Result *result) {
    forget_failure(grader);
    grader->failed_case = number;
    grader->exit_code = fault.exit_code;
    grader->findings = findings_copy(&result->findings);
    grader->message = fault.message;
    snprintf(grader->reason, sizeof grader->reason, "%s", fault.reason);
    text_free(&grader->printed);
    text_add(&grader->printed, text_string(&result->printed));
}

static void conclude(Grader *grader) {
    grader->state = !grader->exit_code               ? GRADE_PASSED
                    : grader->exit_code == ERROR_RUN ? GRADE_FAILED
                                                     : GRADE_IMPOSSIBLE;
    if (grader->state == GRADE_FAILED && grader->given.changed)
        text_format(&grader->message,
                    "\n" M_("The starter's own %s took the place of yours: the task gives that part."),
                    grader->given.changed);
    if (grader->state == GRADE_FAILED && grader->given.missing)
        text_format(&grader->message, "\n" M_("Your answer leaves out %s, so the starter's own code was added."),
                    grader->given.missing);
    if (grader->state == GRADE_FAILED && !text_is(grader->reason, "compile"))
        text_format(&grader->message, "\n" M_("To grade with these inputs again, add --seed %" PRId64 "."),
                    grader->seed + grader->failed_case + 1);
}

void grader_take_exercise(Grader *grader, const Lesson *lesson, const Exercise *exercise) {
    grader_stop(grader);
    grader->lesson = lesson;
    grader->exercise = grader->lab.exercise = exercise;
    grader->lab.settings.subject = &lesson->subject;
    grader->solution = exercise->variant;
    grader->solution.source.name = exercise->solution.name;
    grader->solution.source.text = exercise->solution.text;
    grader->seed = grader_first_seed(&grader->lab.options);
    if (grader->shared_measures && !json_object_get(grader->shared_measures, exercise->id))
        json_object_set_new(grader->shared_measures, exercise->id, json_object());
    grader->measures = exercise->measures ? json_loads(exercise->measures, 0, NULL)
                                          : json_incref(json_object_get(grader->shared_measures, exercise->id));
}

void grader_start(Grader *grader, const Lesson *lesson, const Exercise *exercise, const char *name,
                  const char *source) {
    Arena *arena = &grader->arena;
    Lab *lab = &grader->lab;
    grader_take_exercise(grader, lesson, exercise);
    lab->own = (SourceFile){.name = arena_string(arena, name), .text = arena_string(arena, source)};
    grader->is_started = !sources_equal(source, exercise->variant.source.text);
    grader->has_solution = exercise->measures
                               ? json_object_size(grader->measures) > 0
                               : !sources_equal(exercise->solution.text, source) &&
                                     !sources_equal(exercise->solution.text, exercise->variant.source.text);
    grader->given = given_complete(arena, exercise, source);
    grader->is_retried = false;
    grader->state = GRADE_RUNNING;
    Error error;
    if (answer_is_allowed(lesson, exercise, &lab->own, &error)) {
        start_run(grader, RUN_ANSWER);
        grader_advance(grader);
        return;
    }
    Fault fault = {.reason = "compile", .exit_code = ERROR_RUN};
    text_add(&fault.message, error_line(&error).text);
    fail(grader, 0, fault, &(Result){0});
    conclude(grader);
}

static void end_case(Grader *grader) {
    if (grader->at + 1 < grader->exercise->case_count) {
        grader->at++;
        start_run(grader, RUN_ANSWER);
        return;
    }
    Fault fault = {.reason = "technique", .exit_code = ERROR_RUN};
    text_add(&fault.message, M_("The result is right, but the technique is not.") " ");
    int number = grader->failed_case < 0 ? host_made_verdict(&grader->host_made, &fault.message) : -1;
    if (number >= 0)
        fail(grader, number, fault, &(Result){0});
    else
        text_free(&fault.message);
    conclude(grader);
}

// A lesson may have been written for the seeds from 1 alone.
static void start_with_fixed_seeds(Grader *grader) {
    forget_cases(grader);
    grader->seed = 0;
    json_decref(grader->measures); // which are for the other seeds
    grader->measures = NULL;
    start_run(grader, RUN_ANSWER);
}

static void blame_lesson(Fault *fault, const Result *solution) {
    text_free(&fault->message);
    *fault = (Fault){.reason = "error", .exit_code = ERROR_INPUT};
    text_format(&fault->message, M_("The lesson's own solution fails here too, so this says nothing of the answer: %s"),
                text_string(&solution->message));
}

// The answer has run, and the solution too if there is one.
static void judge_case(Grader *grader) {
    const Result *control = &grader->results[RUN_SOLUTION];
    Attempt attempt = attempt_of(grader), solution = {attempt.settings, &grader->solution, control, control, &solution};
    bool solution_fails = grader->has_solution && control->verdict != VERDICT_CORRECT;
    attempt.solution = !grader->has_solution ? &attempt : solution_fails ? NULL : &solution;
    Fault fault = fault_of_result(&attempt);
    if (fault.exit_code == ERROR_RUN && solution_fails)
        blame_lesson(&fault, control);
    if (!fault.reason && grader->failed_case < 0)
        fault = fault_of_technique(grader->lesson, grader->exercise, &attempt);
    if (grader->seed && grader->has_solution && !grader->exercise->measures && (solution_fails || fault.solution_too)) {
        text_free(&fault.message);
        start_with_fixed_seeds(grader);
        return;
    }
    if (fault.reason)
        fail(grader, grader->at, fault, attempt.result);
    else if (grader->at == 0)
        text_add(&grader->printed, text_string(&attempt.result->printed));
    if (fault.reason && !text_is(fault.reason, "technique"))
        conclude(grader);
    else if (attempt.result->is_program && grader->has_solution && !solution_fails && grader->failed_case < 0 &&
             !grader->host_made.all_need_kernels)
        start_run(grader, RUN_IDLE_ANSWER);
    else
        end_case(grader);
}

// Once more, with new workers. A link that is refused would only ask for a password again.
static void retry_or_give_up(Grader *grader, const Result *result) {
    Lab *lab = &grader->lab;
    if (!grader->is_retried && !result->cut_off) {
        grader->is_retried = true;
        client_end(&lab->runner.client);
        client_end(&lab->simulator.client);
        start_run(grader, grader->run);
        return;
    }
    Fault fault = {.reason = "error", .exit_code = ERROR_UNAVAILABLE};
    text_add(&fault.message, result->message.length ? text_string(&result->message) : M_("the run was stopped"));
    fail(grader, grader->at, fault, &(Result){0});
    conclude(grader);
}

static void take_run(Grader *grader) {
    Attempt answer = attempt_of(grader);
    const Result *results = grader->results, *result = grader->run != RUN_ANSWER ? &results[grader->run]
                                                       : answer.result->verdict == VERDICT_CORRECT ? answer.simulated
                                                                                                   : answer.result;
    if (fault_is_machines(result)) {
        retry_or_give_up(grader, result);
        return;
    }
    grader->is_retried = false;
    if (grader->measures && !grader->exercise->measures &&
        (grader->run == RUN_SOLUTION || grader->run == RUN_IDLE_SOLUTION))
        measures_keep(grader->measures, grader->at, grader->run, result, grader->lab.device);
    if (grader->run == RUN_ANSWER && grader->has_solution && answer.result->plan.request &&
        !answer.result->reference_failed) {
        start_run(grader, RUN_SOLUTION);
    } else if (grader->run <= RUN_SOLUTION) {
        judge_case(grader);
    } else if (grader->run == RUN_IDLE_ANSWER && host_made_take_answer(&grader->host_made, result)) {
        start_run(grader, RUN_IDLE_SOLUTION);
    } else {
        if (grader->run == RUN_IDLE_SOLUTION)
            host_made_take_solution(&grader->host_made, &results[RUN_IDLE_ANSWER], result, grader->at);
        end_case(grader);
    }
}

void grader_advance(Grader *grader) {
    lab_advance(&grader->lab);
    while (grader->state == GRADE_RUNNING && !lab_is_running(&grader->lab))
        take_run(grader);
}

void grader_wait(Grader *grader) {
    lab_wait(&grader->lab);
    grader_advance(grader);
}

json_t *grader_json(const Grader *grader) {
    const Lab *lab = &grader->lab;
    bool failed = grader->failed_case >= 0;
    Settings settings = grader_case(grader, failed ? grader->failed_case : 0, lab->settings.target);
    return json_pack("{ss ss ss sb sb ss? so si so so so so}", "lesson", grader->exercise->id, "backend",
                     lab->settings.target == ON_GPU ? "gpu" : "sim", "device", lab->device, "passed",
                     grader->state == GRADE_PASSED, "started", grader->is_started, "reason",
                     failed ? grader->reason : NULL, "message", json_of_text(text_string(&grader->message)), "cases",
                     grader->exercise->case_count, "failed_case",
                     failed ? json_integer(grader->failed_case + 1) : json_null(), "params",
                     failed ? settings_json(&settings) : json_null(), "findings", findings_json(&grader->findings),
                     "output", json_of_text(text_string(&grader->printed)));
}
