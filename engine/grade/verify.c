#include "grade/verify.h"

#include "grade/cheats.h"
#include "grade/claim.h"
#include "grade/edges.h"
#include "lesson/hidden.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Verifier *verifier;
    const Lesson *lesson;
    const Exercise *exercise; // under way
    bool judges_times;
    Arena arena;
    Verified verified;
    double default_times[MOST_VARIANTS];
} Proof;

bool verifier_open(Verifier *verifier, const LabOptions *options, bool full, Error *error) {
    *verifier = (Verifier){.full = full};
    lab_open(&verifier->lab, options);
    while (!verifier->lab.has_device && !verifier->lab.runner.failed)
        lab_wait(&verifier->lab);
    *error = verifier->lab.runner.failure;
    return verifier->lab.has_device;
}

void verifier_close(Verifier *verifier) {
    if (verifier->grader)
        grader_close(verifier->grader);
    free(verifier->grader);
    lab_close(&verifier->lab);
}

void verified_complain(Verified *verified, int exit_code, const char *path, int line, const char *words) {
    text_format(&verified->problems, line ? "%s:%d: " : "%s: ", path, line);
    for (; *words; words++)
        text_append(&verified->problems, *words == '\n' ? " " : words, 1);
    text_add(&verified->problems, "\n");
    verified->problem_count++;
    exit_code = exit_code > ERROR_RUN ? exit_code : ERROR_RUN;
    verified->exit_code = exit_code > verified->exit_code ? exit_code : verified->exit_code;
}

static void complain_of_row(Proof *proof, int row, int line, int exit_code, const char *words) {
    const Settings *settings = &proof->verifier->lab.settings;
    Text at = {0};
    settings_describe(settings, &at);
    verified_complain(
        &proof->verified, exit_code, proof->lesson->subject.path, line,
        arena_format(&proof->arena, M_("%s at %s: %s"), proof->lesson->subject.variants[row].name, at.data, words));
    text_free(&at);
}

static Claim without_times(Claim claim, Verified *verified) {
    bool holds_a_time = claim.holds.text && strstr(claim.holds.text, "_ns");
    verified->times_left_out += holds_a_time || claim.relation != RELATION_NONE;
    claim.holds.text = holds_a_time ? NULL : claim.holds.text;
    claim.relation = RELATION_NONE;
    return claim;
}

// A claim about a variant's verdict or findings takes the place of what the variant itself declares.
static void check_row(Proof *proof, int row, Claims claims, int line) {
    const Lab *lab = &proof->verifier->lab;
    const Result *result = &lab->results[row];
    bool foretold = false;
    for (const Claim *claim = claims.items; claim && claim < claims.items + claims.count; claim++) {
        Text words = {0};
        if (!(claim->variants >> row & 1) ||
            (claim->target != ANY_TARGET && claim->target != (int)lab->settings.target))
            continue;
        foretold |= claim->verdict != ANY_VERDICT || claim->finding;
        proof->verified.claim_count++;
        Claim judged = proof->judges_times ? *claim : without_times(*claim, &proof->verified);
        ClaimVerdict verdict = claim_judge(&judged, lab, row, proof->default_times, &words);
        if (verdict != CLAIM_HOLDS)
            complain_of_row(proof, row, claim->line, verdict == CLAIM_BROKEN ? ERROR_INPUT : ERROR_RUN, words.data);
        text_free(&words);
    }
    if (!foretold && !result_is_expected(result))
        complain_of_row(proof, row, line, result->exit_code,
                        arena_format(&proof->arena, M_("expected %s, and the verdict is %s. %s"),
                                     verdict_name(result, result->plan.expected), verdict_name(result, result->verdict),
                                     text_string(&result->message)));
}

static void run_all(Proof *proof, Settings settings) {
    Lab *lab = &proof->verifier->lab;
    lab->settings = settings;
    lab_run(lab, ALL_VARIANTS, 0);
    while (lab_is_running(lab))
        lab_wait(lab);
    proof->verified.run_count += proof->lesson->subject.variant_count;
}

// Where the reference fails, every row would say the same, and no claim can be judged.
static void check_rows(Proof *proof, Claims claims, int line) {
    for (int row = 0; row < proof->lesson->subject.variant_count; row++) {
        const Result *result = &proof->verifier->lab.results[row];
        if (result->reference_failed) {
            complain_of_row(proof, row, line, result->exit_code, text_string(&result->message));
            return;
        }
    }
    for (int row = 0; row < proof->lesson->subject.variant_count; row++)
        check_row(proof, row, claims, line);
}

static void run_defaults(Proof *proof, Settings defaults) {
    run_all(proof, defaults);
    for (int row = 0; row < proof->lesson->subject.variant_count; row++)
        proof->default_times[row] = proof->verifier->lab.results[row].time;
}

// Another program, or the host's scheduler, can disturb a measurement. An estimate would only come out the same again.
static bool is_worth_measuring_again(const Proof *proof, Claims claims) {
    const Lab *lab = &proof->verifier->lab;
    for (int row = 0; proof->judges_times && row < proof->lesson->subject.variant_count; row++)
        for (const Claim *claim = claims.items; claim && claim < claims.items + claims.count; claim++)
            if (claim->variants >> row & 1 && !lab->results[row].simulated && lab->results[row].time > 0 &&
                claim_misses_its_time(claim, lab, row, proof->default_times))
                return true;
    return false;
}

static void check_variants(Proof *proof) {
    enum { MEASUREMENTS = 3 };
    const Lesson *lesson = proof->lesson;
    const Settings defaults = {.subject = &lesson->subject, .target = proof->verifier->lab.settings.target};
    LabOptions *options = &proof->verifier->lab.options;
    options->samples = lesson->subject.opens_at_gpu_size && !proof->verifier->full;
    run_defaults(proof, defaults);
    for (int made = 1; made < MEASUREMENTS && is_worth_measuring_again(proof, lesson->claims); made++)
        run_defaults(proof, defaults);
    bool runs = true;
    for (int row = 0; row < lesson->subject.variant_count; row++) {
        const Result *result = &proof->verifier->lab.results[row];
        runs &= result->verdict != VERDICT_ERROR || !result->exit_code || result->findings.count;
    }
    check_rows(proof, lesson->claims, 0);
    if (!runs) // a source that does not compile would only say so again at every setting
        return;
    for (int i = 0; i < lesson->experiment_count; i++) {
        const Experiment *experiment = &lesson->experiments[i];
        Settings settings = defaults;
        settings_assign_all(&settings, experiment->assignments, experiment->assignment_count, &(Error){0});
        run_all(proof, settings);
        for (int made = 1; made < MEASUREMENTS && is_worth_measuring_again(proof, experiment->claims); made++) {
            run_defaults(proof, defaults);
            run_all(proof, settings);
        }
        check_rows(proof, experiment->claims, experiment->line);
    }
    options->samples = false;
    Edges edges = edges_of(&proof->arena, &lesson->subject, defaults.target, proof->verifier->full);
    snprintf(proof->verified.capped, sizeof proof->verified.capped, "%s", edges.capped);
    for (int i = 0; i < edges.count; i++) {
        run_all(proof, edges.items[i]);
        check_rows(proof, (Claims){0}, 0);
    }
}

static void check_answer(Proof *proof, const SourceFile *source, const char *expected_reason) {
    Grader *grader = proof->verifier->grader;
    grader_start(grader, proof->lesson, proof->exercise, source->name, source->text);
    while (grader->state == GRADE_RUNNING)
        grader_wait(grader);
    proof->verified.run_count += grader->at + 1;
    if (grader->state == GRADE_IMPOSSIBLE || !text_is(grader->reason, expected_reason))
        verified_complain(
            &proof->verified, grader->exit_code, proof->lesson->subject.path, proof->exercise->line,
            grader->state == GRADE_PASSED
                ? arena_format(&proof->arena, M_("the starter passes, and should fail as \"%s\""), expected_reason)
            : expected_reason[0]
                ? arena_format(&proof->arena, M_("the starter fails case %d as \"%s\", not as %s: %s"),
                               grader->failed_case + 1, grader->reason, expected_reason, text_string(&grader->message))
                : arena_format(&proof->arena, M_("the solution fails case %d as \"%s\": %s"), grader->failed_case + 1,
                               grader->reason, text_string(&grader->message)));
    grader_stop(grader);
}

// Any fault will do, so it ends at the first.
static void check_cheat(Proof *proof, const char *source, const char *complaint) {
    Grader *grader = proof->verifier->grader;
    if (!source)
        return;
    grader_start(grader, proof->lesson, proof->exercise, "cheat.cu", source);
    while (grader->state == GRADE_RUNNING && grader->failed_case < 0)
        grader_wait(grader);
    proof->verified.run_count += grader->at + 1;
    if (grader->state == GRADE_PASSED)
        verified_complain(&proof->verified, ERROR_RUN, proof->lesson->subject.path, proof->exercise->line, complaint);
    grader_stop(grader);
}

static void check_cheats(Proof *proof, const Exercise *exercise) {
    check_cheat(
        proof, cheat_empty_kernels(&proof->arena, exercise),
        M_("an answer whose kernels are empty passes. Check something that they make, or list them as \"given\""));
    if (exercise->spreads)
        check_cheat(proof, cheat_one_thread(&proof->arena, exercise),
                    M_("an answer in which one thread does all the work passes. Add a case with more threads, or allow "
                       "that with \"spread: false\""));
}

static void check_exercise(Proof *proof, const Exercise *exercise) {
    Verifier *verifier = proof->verifier;
    if (!verifier->grader) {
        verifier->grader = must(malloc(sizeof(Grader)));
        LabOptions options = verifier->lab.options;
        options.has_seed = true; // a proof must be the same each time
        grader_open(verifier->grader, &options);
    }
    proof->exercise = exercise;
    int problems = proof->verified.problem_count;
    if (!exercise->measures)
        check_answer(proof, &exercise->solution, "");
    if (proof->verified.problem_count == problems) { // any other grade would only blame the solution again
        check_answer(proof, &exercise->variant.source, exercise->starter_fails);
        if (!exercise->measures)
            check_cheats(proof, exercise);
    }
    for (int i = 0; i < exercise->hidden_count; i++) {
        bool found = false;
        for (int v = 0; v < proof->lesson->subject.variant_count; v++)
            found |= source_defines(proof->lesson->subject.variants[v].source.text, exercise->hidden[i]);
        if (!found)
            verified_complain(
                &proof->verified, ERROR_RUN, proof->lesson->subject.path, exercise->line,
                arena_format(&proof->arena, M_("no variant's source has a function %s to hide"), exercise->hidden[i]));
    }
}

Verified verify_lesson(Verifier *verifier, const CatalogEntry *entry) {
    const Lesson *lesson = entry->lesson;
    Proof proof = {.verifier = verifier, .lesson = lesson, .judges_times = !entry->track.times_of};
    for (char *rest = proof.judges_times ? NULL : arena_string(&proof.arena, entry->track.times_of); rest;)
        proof.judges_times |= strcasestr(verifier->lab.device, strsep(&rest, " ")) != NULL;
    check_variants(&proof);
    for (int i = 0; i < lesson->exercise_count; i++)
        check_exercise(&proof, &lesson->exercises[i]);
    arena_free(&proof.arena);
    return proof.verified;
}
