#include "grade/claim.h"

#include "grade/sentence.h"
#include "grade/source_claim.h"
#include "lesson/figures.h"

#define FALSE_BECAUSE(words, ...) (text_format(words, __VA_ARGS__), false)

// The first opcode that was run and fits one of the patterns, or NULL.
static const char *opcode_run(const Result *result, const char *patterns) {
    Arena arena = {0};
    const char *opcode = NULL;
    for (char *rest = arena_string(&arena, patterns), *pattern; !opcode && (pattern = strsep(&rest, " "));)
        figures_runs_of(result, pattern, &opcode);
    arena_free(&arena);
    return opcode;
}

// A lesson quotes the English, whatever the reader's language.
static bool says(const Result *result, const char *text) {
    Arena arena = {0};
    bool found = strstr(message_english(&arena, text_string(&result->message)), text);
    for (int i = 0; !found && i < result->findings.count; i++)
        found = strstr(message_english(&arena, result->findings.items[i].message), text);
    arena_free(&arena);
    return found;
}

static bool outcome_holds(const Claim *claim, const Result *result, Text *words) {
    const char *message = text_string(&result->message),
               *avoided = claim->avoids ? opcode_run(result, claim->avoids) : NULL;
    if (claim->verdict != ANY_VERDICT && claim->verdict != (int)result->verdict)
        return FALSE_BECAUSE(words, M_("The verdict is %s, not %s: %s"), verdict_name(result, result->verdict),
                             verdict_name(result, (Verdict)claim->verdict), message);
    if (claim->finding && !findings_of_kind(&result->findings, claim->finding))
        return FALSE_BECAUSE(words, M_("There is no finding of the kind %s: %s"), claim->finding, message);
    if (claim->says && !says(result, claim->says))
        return FALSE_BECAUSE(words, M_("No message has \"%s\": %s"), claim->says, message);
    if (claim->prints && !strstr(text_string(&result->printed), claim->prints))
        return FALSE_BECAUSE(words, M_("It does not print \"%s\"."), claim->prints);
    if (claim->runs && !opcode_run(result, claim->runs))
        return FALSE_BECAUSE(words,
                             strchr(claim->runs, ' ') ? M_("It never runs any of these PTX instructions: %s.")
                                                      : M_("It never runs the PTX instruction %s."),
                             claim->runs);
    return !avoided || FALSE_BECAUSE(words, M_("It runs the PTX instruction %s."), avoided);
}

static bool time_holds(const Claim *claim, const Lab *lab, int row, const double *default_times, Text *words) {
    if (claim->relation == RELATION_NONE || claim->other == row)
        return true;
    // A row that the GPU cannot run has another size and another clock.
    if (lab->settings.target == ON_GPU &&
        (!lab_meets(lab, lab_variant(lab, row)->needs) ||
         (claim->other != AT_DEFAULTS && !lab_meets(lab, lab_variant(lab, claim->other)->needs))))
        return true;
    double own = lab->results[row].time, factor = claim->factor,
           other = claim->other == AT_DEFAULTS ? default_times[row] : lab->results[claim->other].time;
    bool holds = claim->relation == RELATION_FASTER   ? own * factor <= other
                 : claim->relation == RELATION_SLOWER ? own >= other * factor
                                                      : own <= other * factor && other <= own * factor;

    return (holds && own > 0 && other > 0) ||
           FALSE_BECAUSE(
               words,
               claim->relation == RELATION_FASTER   ? M_("It takes %s against %s for %s, which is not faster by %gx.")
               : claim->relation == RELATION_SLOWER ? M_("It takes %s against %s for %s, which is not slower by %gx.")
                                                    : M_("It takes %s against %s for %s, which is not within %gx."),
               label_time(own).text, label_time(other).text,
               claim->other == AT_DEFAULTS ? M_("the defaults") : lab_variant(lab, claim->other)->name, factor);
}

static bool twin_holds(const Claim *claim, const Lab *lab, int row, Text *words) {
    if (!claim->has_twin)
        return true;
    const Launches *own = result_counted_launches(&lab->results[row]),
                   *other = result_counted_launches(&lab->results[claim->twin]);
    bool same = own->count && own->count == other->count;
    for (size_t i = 0; same && i < own->count; i++)
        same = amounts_equal(own->items[i].instructions, other->items[i].instructions);
    return same || FALSE_BECAUSE(words, M_("It does not run each PTX instruction as often as %s does."),
                                 lab_variant(lab, claim->twin)->name);
}

typedef struct {
    Scope settings, all; // the second with the figures
    int64_t applies, holds;
} Computed;

static bool compute(const Claim *claim, const Attempt *attempt, Computed *computed, Text *words) {
    Error error;
    *computed = (Computed){.applies = 1, .holds = 1};
    bool ok = (!claim->when.text && !claim->holds.text) ||
              plan_scope(attempt->settings, attempt->variant, &computed->settings, &error);
    computed->all = computed->settings;
    figures_add(attempt, &computed->all);
    ok = ok && (!claim->when.text || expression_value(claim->when.text, &computed->all, &computed->applies, &error)) &&
         (!computed->applies || !claim->holds.text ||
          expression_value(claim->holds.text, &computed->all, &computed->holds, &error));
    if (!ok)
        text_add(words, error.message);
    return ok;
}

ClaimVerdict claim_judge(const Claim *claim, const Lab *lab, int row, const double *default_times, Text *words) {
    const Attempt attempt = {
        .settings = &lab->settings, .variant = lab_variant(lab, row), .result = &lab->results[row]};
    Computed computed;
    if (claim->target != ANY_TARGET && claim->target != (int)lab->settings.target)
        return CLAIM_HOLDS;
    if (!compute(claim, &attempt, &computed, words))
        return CLAIM_BROKEN;
    if (computed.applies && (!outcome_holds(claim, attempt.result, words) ||
                             !time_holds(claim, lab, row, default_times, words) || !twin_holds(claim, lab, row, words)))
        return CLAIM_FAILS;
    if (!computed.holds)
        sentence_of_claim(claim->holds.text, &computed.all, words);
    return computed.holds ? CLAIM_HOLDS : CLAIM_FAILS;
}

bool claim_misses_its_time(const Claim *claim, const Lab *lab, int row, const double *default_times) {
    Claim untimed = *claim;
    untimed.relation = RELATION_NONE;
    Text words = {0};
    bool misses = claim_judge(claim, lab, row, default_times, &words) == CLAIM_FAILS &&
                  claim_judge(&untimed, lab, row, default_times, &words) == CLAIM_HOLDS;
    text_free(&words);
    return misses;
}

static bool names_solution_time(const char *expression) {
    for (const char *at = expression; at && (at = strstr(at, OF_SOLUTION));) {
        at += strspn(at, "abcdefghijklmnopqrstuvwxyz_.");
        if (text_starts(at - strlen("_ns"), "_ns"))
            return true;
    }
    return false;
}

// A template that calls itself at run time has only one instance.
static bool recursion_is_unfolded(const Attempt *attempt, const Computed *computed, Text *words) {
    static const char *const unfolded = "template_instances >= 2";
    int64_t holds = 0;
    if (!figures_show_recursion(attempt) || (expression_value(unfolded, &computed->all, &holds, &(Error){0}) && holds))
        return true;
    sentence_of_requirement(unfolded, &computed->all, &computed->settings, words);
    return false;
}

ClaimVerdict requirement_judge(const Claim *claim, const Attempt *attempt, Text *words) {
    Attempt simulated = *attempt;
    simulated.result = attempt->simulated;
    if (claim->target == ON_GPU && attempt->result == attempt->simulated)
        return CLAIM_HOLDS;
    attempt = claim->target == ON_SIM ? &simulated : attempt;
    Computed computed;
    if (!compute(claim, attempt, &computed, words))
        return CLAIM_BROKEN;
    const json_t *source = json_object_get(attempt->result->plan.request, "source");
    if (computed.applies && (!outcome_holds(claim, attempt->result, words) ||
                             !source_claim_holds(claim, json_text_at(source, "text"), words) ||
                             (claim->recursive && !recursion_is_unfolded(attempt, &computed, words))))
        return CLAIM_FAILS;
    if (computed.applies && attempt->solution && attempt->solution->result->has_foreign_times &&
        names_solution_time(claim->holds.text))
        return CLAIM_OTHER_DEVICE;
    if (!computed.holds)
        sentence_of_requirement(claim->holds.text, &computed.all, &computed.settings, words);
    return computed.holds ? CLAIM_HOLDS : CLAIM_FAILS;
}
