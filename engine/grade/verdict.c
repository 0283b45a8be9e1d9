#include "grade/verdict.h"

#include "base/json.h"
#include "compile/outline.h"
#include "grade/claim.h"
#include "grade/spread.h"
#include "lesson/includes.h"

static Fault fault(const char *reason, int exit_code, const char *lead, const char *message) {
    Fault found = {.reason = reason, .exit_code = exit_code};
    text_format(&found.message, "%s%s", lead, message);
    return found;
}

bool fault_is_machines(const Result *result) {
    return result->exit_code == ERROR_UNAVAILABLE || result->state == RESULT_STOPPED;
}

static const char *reason_of(const Result *result) {
    if (result->findings.count)
        return result->findings.items->kind;
    if (result->verdict == VERDICT_WRONG)
        return "wrong";
    bool ran = result->launches.count || result->copies.count || result->printed.length;
    bool compiled = result->id != MESSAGE_COMPILE_ERROR && result->exit_code != ERROR_INPUT;
    return ran || compiled ? "error" : "compile";
}

// The simulator may be too slow for what a GPU has done, or stand for a smaller card.
static bool shows_mistake(const Result *simulated) {
    return simulated->verdict != VERDICT_CORRECT && simulated->exit_code == ERROR_RUN && !simulated->findings.count;
}

Fault fault_of_result(const Attempt *attempt) {
    const Result *result = attempt->result, *simulated = attempt->simulated;
    const char *unsimulated = result->simulation ? text_string(&result->simulation->failure) : "",
               *message = text_string(&result->message);
    if (fault_is_machines(result))
        return fault("error", ERROR_UNAVAILABLE, "", message);
    if (!result->plan.request || result->reference_failed)
        return fault("error", ERROR_INPUT, "", message);
    if (result->verdict != VERDICT_CORRECT)
        return fault(reason_of(result), ERROR_RUN, "", message);
    if (shows_mistake(simulated))
        return fault(reason_of(simulated), ERROR_RUN, M_("It is right on the GPU only by luck. On the simulator:") " ",
                     text_string(&simulated->message));
    if (unsimulated[0])
        return fault("error", ERROR_UNAVAILABLE, M_("It is right on the GPU, but cannot be checked for races:") " ",
                     unsimulated);
    if (simulated->usage && !json_is_object(json_object_get(simulated->usage, "runtime")))
        return fault("error", ERROR_RUN, "",
                     M_("It must be a CUDA program that ends by returning from main, or by exit."));
    return (Fault){0};
}

Fault fault_of_technique(const Lesson *lesson, const Exercise *exercise, const Attempt *attempt) {
    const Claims *requirements = &exercise->requirements;
    Fault found = fault("technique", ERROR_RUN, M_("The result is right, but the technique is not.") " ", "");
    bool is_spread = !exercise->spreads || !attempt->solution || spread_holds(attempt, &found.message);
    ClaimVerdict verdict = CLAIM_HOLDS;
    for (int i = 0; i < requirements->count && verdict == CLAIM_HOLDS; i++) {
        const Claim *requirement = &requirements->items[i];
        Text words = {0};
        verdict = requirement_judge(requirement, attempt, &words);
        if (verdict == CLAIM_FAILS) {
            text_format(&found.message, "%s%s %s", is_spread ? "" : "\n", text_string(&words), requirement->because);
            found.solution_too =
                attempt->solution && requirement_judge(requirement, attempt->solution, &words) == CLAIM_FAILS;
        } else if (verdict == CLAIM_BROKEN) {
            text_free(&found.message);
            found = (Fault){.reason = "error", .exit_code = ERROR_INPUT};
            text_format(&found.message, "%s:%d: %s", lesson->subject.path, requirement->line, text_string(&words));
        } else if (verdict == CLAIM_OTHER_DEVICE && is_spread) {
            text_free(&found.message);
            found = fault("error", ERROR_UNAVAILABLE, "",
                          M_("The result is right, but this handout has the solution's time for another GPU. Check it "
                             "with --backend sim and the --profile that the handout was made with."));
        }
        text_free(&words);
    }
    if (is_spread && verdict == CLAIM_HOLDS) {
        text_free(&found.message);
        return (Fault){0};
    }
    return found;
}

bool answer_is_allowed(const Lesson *lesson, const Exercise *exercise, const SourceFile *answer, Error *error) {
    Arena arena = {0};
    Outline outline = outline_of(&arena, answer->text), starter = outline_of(&arena, exercise->variant.source.text);
    const Item *main = lesson->subject.kind == SUBJECT_KERNEL && !outline_find(&starter, "main")
                           ? outline_find(&outline, "main")
                           : NULL;
    bool ok = includes_check_answer(lesson, answer, error) &&
              (!main || !main->body || main->is_conditional ||
               FAIL_AT(error, ERROR_RUN, answer->name, outline.tokens[main->first].line,
                       "this exercise takes kernels only, and the lab launches them. Take main out"));
    arena_free(&arena);
    return ok;
}
