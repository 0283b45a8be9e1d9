#include "grade/grader.h"

#include "grade/claim.h"
#include "lesson/includes.h"

#include <stdio.h>

enum { LONGEST_LAST_WORDS = 400 };

// A learner's kernel may go on finishing blocks for ever.
static const double CASE_SECONDS = 60;

void grader_open(Grader *grader, const LabOptions *options) {
    LabOptions strict = *options;
    strict.worker.no_analysis = strict.worker.lock_step = false;
    strict.exact = true;
    strict.worker.sandbox = options->worker.sandbox ? options->worker.sandbox : SANDBOX_WANTED;
    strict.timeout = options->timeout > 0 ? options->timeout : CASE_SECONDS;
    strict.is_graders_timeout = options->timeout <= 0;
    *grader = (Grader){.failed_case = -1};
    lab_open(&grader->lab, &strict);
}

static void forget_failure(Grader *grader) {
    text_free(&grader->message);
    json_decref(grader->findings);
    grader->findings = NULL;
    grader->failed_case = -1;
    grader->reason[0] = '\0';
    grader->exit_code = 0;
}

void grader_stop(Grader *grader) {
    lab_stop(&grader->lab);
    forget_failure(grader);
    arena_free(&grader->arena);
    grader->lab.own = (SourceFile){0};
    grader->state = GRADE_NONE;
}

void grader_close(Grader *grader) {
    grader_stop(grader);
    lab_close(&grader->lab);
}

Settings grader_case(const Lesson *lesson, int number, Target target) {
    const Experiment *given = &lesson->exercise->cases[number];
    Settings settings = {.lesson = lesson, .target = ON_SIM, .seed = number + 1};
    settings_assign_all(&settings, given->assignments, given->assignment_count, &(Error){0}); // checked on loading
    return settings_pinned(&settings, target);
}

static void run_case(Grader *grader) {
    Lab *lab = &grader->lab;
    const Lesson *lesson = lab->settings.lesson;
    lab->settings = grader_case(lesson, grader->at, lab->settings.target);
    lab_run(lab, lesson->variant_count, lesson->variant_count);
}

void grader_start(Grader *grader, const Lesson *lesson, const char *name, const char *source) {
    grader_stop(grader);
    grader->lab.own =
        (SourceFile){.name = arena_string(&grader->arena, name), .text = arena_string(&grader->arena, source)};
    grader->lab.settings.lesson = lesson;
    grader->state = GRADE_RUNNING;
    grader->at = 0;
    run_case(grader);
    grader_advance(grader);
}

static void fail(Grader *grader, const Result *result, const char *reason, int exit_code, const char *message) {
    forget_failure(grader);
    grader->failed_case = grader->at;
    grader->exit_code = exit_code;
    grader->findings = json_incref(result->findings);
    snprintf(grader->reason, sizeof grader->reason, "%s", reason);
    text_add(&grader->message, message);
}

static const char *reason_of(const Result *result) {
    if (json_array_size(result->findings))
        return json_text_at(json_array_get(result->findings, 0), "kind");
    if (result->verdict == VERDICT_WRONG)
        return "wrong";
    bool ran = json_array_size(result->launches) || json_array_size(result->copies) || result->printed.length;
    bool compiled = !strstr(text_string(&result->message), "does not compile") && result->exit_code != ERROR_INPUT;
    return ran || compiled ? "error" : "compile";
}

// A program that gives up says why, and the grade shows no other output.
static void add_last_words(Grader *grader, const Result *result) {
    const char *printed = text_string(&result->printed);
    size_t end = strlen(printed), start;
    while (end && printed[end - 1] == '\n')
        end--;
    for (start = end; start && printed[start - 1] != '\n';)
        start--;
    if (start < end && end - start <= LONGEST_LAST_WORDS)
        text_format(&grader->message, "\nThe last line that it printed: %.*s", (int)(end - start), printed + start);
}

// A fault of technique is kept while the other cases run, since a wrong result in one of them matters more.
static void check_technique(Grader *grader, int row) {
    const Lab *lab = &grader->lab;
    const Claims *requirements = &lab->settings.lesson->exercise->requirements;
    for (int i = 0; i < requirements->count && grader->failed_case < 0; i++) {
        const Claim *requirement = &requirements->items[i];
        Text words = {0};
        ClaimVerdict verdict = claim_judge(requirement, lab, row, NULL, &words);
        if (verdict == CLAIM_FAILS)
            fail(grader, &lab->results[row], "technique", ERROR_RUN,
                 arena_format(&grader->arena, "The result is right, but the way to it is not. %s\n%s",
                              requirement->because, text_string(&words)));
        else if (verdict == CLAIM_BROKEN)
            fail(grader, &lab->results[row], "error", ERROR_INPUT,
                 arena_format(&grader->arena, "%s:%d: %s", lab->settings.lesson->path, requirement->line,
                              text_string(&words)));
        text_free(&words);
    }
}

// False if there is no use in going on.
static bool judge_case(Grader *grader) {
    const Lab *lab = &grader->lab;
    int row = lab->settings.lesson->variant_count;
    const Result *result = &lab->results[row];
    const char *unsimulated = json_text_at(result->simulation, "failure"), *message = text_string(&result->message);
    Error error;
    if (!includes_check_answer(lab->settings.lesson, &lab->own, &error))
        fail(grader, &(Result){0}, "compile", ERROR_RUN, error_line(&error).text);
    else if (!result->plan.request || result->reference_failed || result->exit_code == ERROR_UNAVAILABLE)
        fail(grader, result, "error",
             result->exit_code == ERROR_UNAVAILABLE || !lab->has_device ? ERROR_UNAVAILABLE : ERROR_INPUT, message);
    else if (result->verdict != VERDICT_CORRECT || result->state != RESULT_DONE)
        fail(grader, result, reason_of(result), ERROR_RUN, message);
    else if (unsimulated[0])
        fail(grader, result, "error", ERROR_UNAVAILABLE,
             arena_format(&grader->arena, "It is right on the GPU, but cannot be checked for races: %s", unsimulated));
    else
        check_technique(grader, row);
    if (text_is(grader->reason, "error") && result->verdict == VERDICT_ERROR)
        add_last_words(grader, result);
    return grader->failed_case < 0 || text_is(grader->reason, "technique");
}

void grader_advance(Grader *grader) {
    Lab *lab = &grader->lab;
    lab_advance(lab);
    while (grader->state == GRADE_RUNNING && !lab_is_running(lab)) {
        if (judge_case(grader) && grader->at + 1 < lab->settings.lesson->exercise->case_count) {
            grader->at++;
            run_case(grader);
        } else {
            grader->state = !grader->exit_code               ? GRADE_PASSED
                            : grader->exit_code == ERROR_RUN ? GRADE_FAILED
                                                             : GRADE_IMPOSSIBLE;
        }
    }
}

void grader_wait(Grader *grader) {
    lab_wait(&grader->lab);
    grader_advance(grader);
}

json_t *grader_json(const Grader *grader) {
    const Lab *lab = &grader->lab;
    const Lesson *lesson = lab->settings.lesson;
    bool failed = grader->failed_case >= 0;
    Settings settings = grader_case(lesson, failed ? grader->failed_case : 0, lab->settings.target);
    return json_pack("{ss ss ss sb ss? so si so so so}", "lesson", lesson->id, "backend",
                     lab->settings.target == ON_GPU ? "gpu" : "sim", "device", lab->device, "passed",
                     grader->state == GRADE_PASSED, "reason", failed ? grader->reason : NULL, "message",
                     json_of_text(text_string(&grader->message)), "cases", lesson->exercise->case_count, "failed_case",
                     failed ? json_integer(grader->failed_case + 1) : json_null(), "params",
                     failed ? settings_json(&settings) : json_null(), "findings",
                     grader->findings ? json_incref(grader->findings) : json_array());
}
