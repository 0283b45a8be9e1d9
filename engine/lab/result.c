#include "lab/result.h"

#include "base/json.h"
#include "base/typed.h"
#include "device/device.h"

#include <stdlib.h>

const char *verdict_name(const Result *result, Verdict verdict) {
    static const char *const names[] = VERDICT_NAMES;
    return verdict == VERDICT_CORRECT && result->plan.unchecked ? "unchecked" : names[verdict];
}

static void free_records(Result *result) {
    launches_free(&result->launches);
    copies_free(&result->copies);
    captures_free(&result->captures);
    warp_trace_free(&result->trace);
    findings_free(&result->findings);
}

void result_clear(Result *result) {
    json_decref(result->plan.request);

    free_records(result);
    json_decref(result->usage);
    json_decref(result->params);
    if (result->simulation) {
        json_decref(result->simulation->params);
        launches_free(&result->simulation->launches);
        text_free(&result->simulation->failure);
        free(result->simulation);
    }
    json_decref(result->picture);
    text_free(&result->message);
    text_free(&result->printed);
    *result = (Result){0};
}

void result_from_error(Result *result, const Error *error) {
    ErrorLine line = error_line(error);
    result->state = RESULT_DONE;
    result->verdict = VERDICT_ERROR;
    result->exit_code = result->plan.expected == VERDICT_ERROR ? 0 : (int)error->kind;
    result->id = error->id;
    message_add_clean(&result->message, line.text);
    Finding finding = finding_of_error(error);
    if (finding.kind)
        findings_append(&result->findings, &finding);
}

static void add_reasons(Result *result) {
    const Plan *plan = &result->plan;
    Text *message = &result->message;
    if (plan->shortfall[0] &&
        (result->verdict == VERDICT_WRONG || (result->verdict == VERDICT_CORRECT && plan->unchecked)))
        text_format(message, "\n%s", plan->shortfall);
    else if (plan->shortfall[0] && result->verdict == VERDICT_CORRECT)
        text_format(message, "\n%s " M_("What they miss is too small for the check to see."), plan->shortfall);
    if (plan->unused_axes && result->verdict != VERDICT_ERROR)
        text_format(message, "\n%s", plan->unused_axes);
    if (plan->because && result->verdict != VERDICT_CORRECT && result->exit_code == 0 && result->state == RESULT_DONE)
        text_format(message, "\n" M_("As expected: %s"), plan->because);
    else if (plan->because && result->verdict == VERDICT_CORRECT)
        text_format(message, plan->unchecked ? "\n" M_("Expected to be wrong: %s") : "\n" M_("Right only by luck: %s"),
                    plan->because);
}

const Launches *result_counted_launches(const Result *result) {
    return result->simulation ? &result->simulation->launches : &result->launches;
}

bool result_is_sampled(const Result *result) {
    return result->state == RESULT_DONE && result->launches.count && result->launches.items->sampled;
}

bool result_is_refusal(const Result *result) {
    return result->verdict == VERDICT_ERROR && !result->is_program && result->findings.count &&
           text_is(result->findings.items->kind, "invalid-launch");
}

// A variant that its lesson declares wrong may be so by a fault.
static int exit_code_of(const Result *result, int error_code) {
    bool declared = result->plan.expected == VERDICT_WRONG;
    if (result->verdict == VERDICT_WRONG)
        return declared ? 0 : ERROR_RUN;
    bool foretold = declared && error_code == ERROR_RUN && result->findings.count && !result_is_refusal(result);
    return foretold ? 0 : error_code;
}

bool result_is_expected(const Result *result) {
    return result->state == RESULT_DONE && !result->exit_code &&
           (result->plan.may_be_right ||
            (result->verdict == VERDICT_CORRECT) == (result->plan.expected == VERDICT_CORRECT));
}

void result_add_output(Result *result, const char *text) {
    if (result->printed.length < DEVICE_OUTPUT_LIMIT)
        text_add_clean(&result->printed, text, strlen(text));
}

static bool read_records(Result *result, const json_t *reply) {
    const json_t *picture = json_object_get(reply, "picture"),
                 *trace = json_object_get(picture, "steps") ? picture : json_object_get(picture, "trace");
    Error error;
    if ((!trace || warp_trace_read(trace, &result->trace, &error)) &&
        launches_read(json_object_get(reply, "launches"), &result->launches, &error) &&
        copies_read(json_object_get(reply, "copies"), &result->copies, &error) &&
        captures_read(json_object_get(reply, "captures"), &result->captures, &error) &&
        findings_read(reply, &result->findings, &error))
        return true;
    free_records(result);
    error_fill(&error, error.kind, NULL, NULL, 0, "the worker's answer is damaged: %s", error.message);
    result_from_error(result, &error);
    result->exit_code = (int)error.kind;
    return false;
}

// Only the worker knows what the program launches with these macros.
static void take_replayed_launch(Result *result) {
    const json_t *asked = json_object_get(result->plan.request, "replay");
    const CaptureSummary *capture = result->captures.items;
    Plan *plan = &result->plan;
    if (!asked || !capture || !json_object_get(result->plan.request, "program") || result->picture)
        return;
    plan->block = json_object_get(asked, "block") ? plan->block : capture->block;
    plan->automatic_grid = shape_covering(capture->grid, capture->block, plan->block);
    plan->grid = json_object_get(asked, "grid") ? plan->grid : plan->automatic_grid;
    json_object_set_new(result->params, "block", json_of_shape(plan->block));
    if (!json_object_get(asked, "shared"))
        json_object_set_new(result->params, "shared", json_integer((json_int_t)capture->shared));
    result->work.problem = hash_string(HASH_START, capture->problem);
    result->work.values = hash_string(result->work.values, capture->problem);
}

void result_from_reply(Result *result, const json_t *reply) {
    if (!read_records(result, reply))
        return;
    const char *verdict = json_text_at(reply, "verdict"), *message = json_text_at(reply, "message"),
               *printed = json_text_at(reply, "output");
    const json_t *time = json_object_get(reply, "time"), *estimate = json_object_get(reply, "estimate");
    result->state = text_is(verdict, "stopped") ? RESULT_STOPPED : RESULT_DONE;
    result->verdict = text_is(verdict, "correct") || text_is(verdict, "unchecked") ? VERDICT_CORRECT
                      : text_is(verdict, "wrong")                                  ? VERDICT_WRONG
                                                                                   : VERDICT_ERROR;
    result->plan.unchecked |= text_is(verdict, "unchecked");
    result->is_doubted = json_is_true(json_object_get(reply, "doubted"));
    result->is_program = json_object_get(reply, "copies") != NULL;
    result->left_out = (uint64_t)json_number_at(reply, "left_out");
    result->usage = json_incref(json_object_get(reply, "usage"));
    result->picture = json_incref(json_object_get(reply, "picture"));
    result->id = message_id_named(json_text_at(reply, "message_id"));
    result->reference_failed = json_is_true(json_object_get(reply, "reference_failed"));
    result->exit_code = exit_code_of(result, (int)json_number_at(reply, "code"));
    const json_t *source = json_object_get(result->plan.request, "source");
    typed_explain_lookalike(json_text_at(source, "name"), json_text_at(source, "text"), message, &result->message);
    message_add_clean(&result->message, message);
    text_free(&result->printed); // the reply repeats what was streamed
    text_add_clean(&result->printed, printed, strlen(printed));
    add_reasons(result);
    take_replayed_launch(result);
    result->time = json_number_at(time, "median");
    result->time_low = json_number_at(time, "low");
    result->time_high = json_number_at(time, "high");
    result->repeats = (int)json_number_at(time, "repeats");
    if (estimate) {
        result->time = result->time_low = result->time_high = json_number_at(estimate, "total");
        result->host_time = json_number_at(estimate, "host");
    }
}

Score result_score(const Result *result) {
    double flops = result->plan.flops > 0 ? result->plan.flops : (double)launches_work(&result->launches).flops;
    return (Score){.time = result->time,
                   .low = result->time_low,
                   .high = result->time_high,
                   .bytes = result->verdict == VERDICT_CORRECT ? result->plan.bytes : 0,
                   .flops = result->verdict == VERDICT_CORRECT ? flops : 0,
                   .estimated = result->simulated,
                   .has_spread = !result->simulated && result->repeats > 1,
                   .work = result->work};
}

double result_bandwidth(const Result *result) {
    return score_bandwidth(result_score(result));
}

bool results_too_close(const Result *a, const Result *b) {
    return score_compare(result_score(a), result_score(b)).pace == PACE_TOO_CLOSE;
}

bool result_is_lucky(const Result *result) {
    return result->verdict == VERDICT_CORRECT &&
           (result->plan.because || result->plan.shortfall[0] || result->is_doubted);
}

static json_t *known(double value) {
    return value > 0 ? json_real(value) : json_null();
}

static json_t *simulation_json(const Simulation *simulation) {
    const Text *failure = &simulation->failure;
    return json_pack("{sO sb so so}", "params", simulation->params, "same_size", simulation->same_size, "launches",
                     launches_json(&simulation->launches), "failure",
                     failure->length ? json_of_text(failure->data) : json_null());
}

json_t *result_json(const Result *result, const char *variant) {
    bool has_spread = result->time > 0 && !result->is_program && !result->simulated;
    return json_pack(
        "{ss ss sb ss so ss sO? so ss so so so so so so so so* so*}", "variant", variant, "verdict",
        verdict_name(result, result->verdict), "sampled", result_is_sampled(result), "expected",
        verdict_name(result, result_is_expected(result) ? result->verdict : result->plan.expected), "message",
        json_of_text(text_string(&result->message)), "backend", result->simulated ? "sim" : "gpu", "params",
        result->params, "time_us", known(result->time), "time_kind", result->simulated ? "estimated" : "measured",
        "time_spread_us", has_spread ? json_pack("[ff]", result->time_low, result->time_high) : json_null(), "gb_per_s",
        known(result_bandwidth(result)), "gflop_per_s", known(score_gflops(result_score(result))), "output",
        json_of_text(text_string(&result->printed)), "launches", launches_json(&result->launches), "findings",
        findings_json(&result->findings), "remarks", remarks_json(&result->findings), "copies",
        result->is_program ? copies_json(&result->copies) : NULL, "simulation",
        result->simulation ? simulation_json(result->simulation) : NULL);
}
