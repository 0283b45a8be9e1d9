#include "lab/simulation.h"

#include "base/table.h"
#include "worker/outcome.h"

#include <stdlib.h>

bool simulation_is_wanted(const Result *measured) {
    bool ran = measured->launches.count || measured->findings.count;
    bool is_lent = !measured->is_program && measured->captures.count && measured->captures.items->is_over_budget;
    return measured->state == RESULT_DONE && ran && !is_lent && !result_is_refusal(measured);
}

// The n-th launch of a kernel is paired with the simulator's n-th of that kernel, if there is one.
static void lend_counters(Launches *measured, Simulation *simulation) {
    Launches *simulated = &simulation->launches;
    Table unpaired = {0}; // where each kernel's next launch is to be looked for
    for (size_t i = 0; i < measured->count; i++) {
        LaunchRecord *launch = &measured->items[i];
        const char *kernel = pool_text(&simulated->pool, launch->kernel);
        size_t *next = table_get(&unpaired, (uintptr_t)kernel, sizeof *next);
        while (*next < simulated->count && simulated->items[*next].kernel != kernel)
            ++*next;
        if (*next == simulated->count)
            continue;
        const LaunchRecord *twin = &simulated->items[(*next)++];
        CountersOrigin origin = {"sim", simulation->params, twin->grid, twin->block,
                                 simulation->same_size && shape_is(launch->grid, twin->grid)};
        launch_borrow_counters(launch, twin, pool_share(&measured->pool, &origin, sizeof origin));
    }
    table_free(&unpaired);
}

// What the GPU has just done in full, the simulator may be too slow for, or refuse for the limits of another card.
static bool is_disproved(const Finding *finding, const Result *measured, const Result *simulated) {
    return result_is_refusal(simulated) || (measured->verdict != VERDICT_ERROR && finding->id == MESSAGE_TIME_OUT);
}

static Findings findings_that_apply(const Result *measured, const Result *simulated) {
    Findings findings = {0};
    // A lesson may declare a variant wrong at the simulator's size alone.
    bool wrong_only_there = simulated->plan.expected == VERDICT_WRONG && measured->plan.expected != VERDICT_WRONG;
    for (int i = 0; !wrong_only_there && i < findings_total(&simulated->findings); i++) {
        Finding finding = simulated->findings.items[i];
        finding.backend = "sim";
        finding.params = simulated->params;
        if (!is_disproved(&finding, measured, simulated))
            findings_append(&findings, &finding);
    }
    return findings;
}

void simulation_merge(Result *measured, const Result *simulated) {
    Findings findings = findings_that_apply(measured, simulated);
    Simulation *simulation = measured->simulation = must(malloc(sizeof *simulation));
    *simulation = (Simulation){.params = json_incref(simulated->params),
                               .same_size = json_equal(measured->params, simulated->params)};
    if (simulated->verdict != VERDICT_ERROR)
        simulation->launches = launches_copy(&simulated->launches);
    else if (!findings.count)
        text_add(&simulation->failure, text_string(&simulated->message));
    lend_counters(&measured->launches, simulation);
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
        if (measured->is_program && !measured->plan.unchecked) // which lines are right now says little
            text_free(&measured->message);
        if (!measured->plan.unchecked)
            findings_overrule(&findings, &measured->message);
        measured->verdict = VERDICT_WRONG;
        measured->exit_code = measured->plan.expected == VERDICT_WRONG ? 0 : ERROR_RUN;
    }
    for (int i = 0; i < findings_total(&findings); i++)
        findings_append(&measured->findings, &findings.items[i]);
    findings_free(&findings);
}
