#include "lab/simulation.h"

#include "worker/outcome.h"

bool simulation_is_wanted(const Result *measured) {
    bool ran = json_array_size(measured->launches) || measured->findings.count;
    return measured->state == RESULT_DONE && ran && !result_is_refusal(measured);
}

static bool same_at(const json_t *a, const json_t *b, const char *key) {
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

// The n-th launch of a kernel is paired with the simulator's n-th of that kernel, if there is one.
static void lend_counters(const Result *measured, const Result *simulated, bool same_size) {
    json_t *by_kernel = json_object();
    for (size_t i = json_array_size(simulated->launches); i-- > 0;) {
        json_t *launch = json_array_get(simulated->launches, i);
        const char *kernel = json_text_at(launch, "kernel");
        if (!json_object_get(by_kernel, kernel))
            json_object_set_new(by_kernel, kernel, json_array());
        json_array_append(json_object_get(by_kernel, kernel), launch);
    }
    for (size_t i = 0; i < json_array_size(measured->launches); i++) {
        json_t *launch = json_array_get(measured->launches, i),
               *unpaired = json_object_get(by_kernel, json_text_at(launch, "kernel"));
        const json_t *twin = json_array_get(unpaired, json_array_size(unpaired) - 1);
        if (!twin)
            continue;
        json_object_update_new(
            launch, json_pack("{sO? sO? s{ss sO sO? sO? sb}}", "counters", json_object_get(twin, "counters"), "lines",
                              json_object_get(twin, "lines"), "counters_from", "backend", "sim", "params",
                              simulated->params, "grid", json_object_get(twin, "grid"), "block",
                              json_object_get(twin, "block"), "same_size", same_size && same_at(launch, twin, "grid")));
        json_array_remove(unpaired, json_array_size(unpaired) - 1);
    }
    json_decref(by_kernel);
}

// What the GPU has just done in full, the simulator may be too slow for, or refuse for the limits of another card.
static bool is_disproved(const Finding *finding, const Result *measured, const Result *simulated) {
    return result_is_refusal(simulated) || (measured->verdict != VERDICT_ERROR && finding->id == MESSAGE_TIME_OUT);
}

static Findings findings_that_apply(const Result *measured, const Result *simulated) {
    Findings findings = {0};
    // A lesson may declare a variant wrong at the simulator's size alone.
    bool wrong_only_there = simulated->plan.expected == VERDICT_WRONG && measured->plan.expected != VERDICT_WRONG;
    for (int i = 0; !wrong_only_there && i < simulated->findings.count; i++) {
        Finding finding = simulated->findings.items[i];
        finding.backend = "sim";
        finding.params = simulated->params;
        if (!is_disproved(&finding, measured, simulated))
            findings_append(&findings, &finding);
    }
    return findings;
}

void simulation_merge(Result *measured, const Result *simulated) {
    bool same_size = json_equal(measured->params, simulated->params);
    Findings findings = findings_that_apply(measured, simulated);
    bool failed = simulated->verdict == VERDICT_ERROR;
    if (!failed)
        lend_counters(measured, simulated, same_size);
    measured->simulation =
        json_pack("{sO sb so so}", "params", simulated->params, "same_size", same_size, "launches",
                  !failed && simulated->launches ? json_incref(simulated->launches) : json_array(), "failure",
                  failed && !findings.count ? json_of_text(text_string(&simulated->message)) : json_null());
    // A GPU does not notice a race in the lesson's own reference.
    if (simulated->reference_failed && simulated->exit_code == ERROR_INPUT) {
        text_free(&measured->message);
        text_add(&measured->message, text_string(&simulated->message));
        measured->verdict = VERDICT_ERROR;
        measured->exit_code = ERROR_INPUT;
        measured->reference_failed = true;
        measured->time = measured->time_low = measured->time_high = 0;
    }
    if (findings.count && measured->verdict == VERDICT_CORRECT) {
        if (!measured->plan.unchecked)
            findings_overrule(&findings, &measured->message);
        measured->verdict = VERDICT_WRONG;
        measured->exit_code = measured->plan.expected == VERDICT_WRONG ? 0 : ERROR_RUN;
    }
    for (int i = 0; i < findings.count; i++)
        findings_append(&measured->findings, &findings.items[i]);
    findings_free(&findings);
}
