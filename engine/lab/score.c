#include "lab/score.h"

#include "base/json.h"

#include <math.h>
#include <stdlib.h>

// The first is about the time model's median error: see docs/internals/time-model.md. A single run has no spread to go
// by.
static const double ESTIMATE_RESOLUTION = 0.10, SINGLE_RUN_RESOLUTION = 0.10, REPEATED_RESOLUTION = 0.01;

static Hash hash_members(Hash hash, const json_t *object, const char *const *keys) {
    for (; *keys; keys++)
        hash = hash_json(hash, json_object_get(object, *keys));
    return hash;
}

static Hash hash_inputs(Hash hash, const json_t *buffers) {
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const json_t *buffer = json_array_get(buffers, i), *fill = json_object_get(buffer, "fill");
        if (!fill)
            continue;
        hash = hash_members(hash, buffer, (const char *[]){"type", "rows", "columns", NULL});
        hash = hash_members(hash, fill, (const char *[]){"distribution", "data", "low", "high", NULL});
    }
    return hash;
}

Workload workload_of(const Settings *settings, const Variant *variant, const Plan *plan) {
    const Subject *subject = settings->subject;
    Workload work = {HASH_START, hash_number(HASH_START, plan->bytes), variant->does_other_work};
    for (int i = 0; i < subject->parameter_count; i++) {
        const Parameter *parameter = &subject->parameters[i];
        double value = (double)settings_value(settings, i);
        work.values = hash_number(work.values, value);
        if (parameter->defaults[ON_GPU] != parameter->defaults[ON_SIM])
            work.problem = hash_number(work.problem, value);
    }
    work.problem = hash_inputs(work.problem, json_object_get(plan->request, "buffers"));
    work.problem = hash_members(work.problem, json_object_get(plan->request, "check"),
                                (const char *[]){"reference", "inputs", "numbers", "lines", NULL});
    return work;
}

bool workload_is_same(Workload a, Workload b) {
    return a.own == b.own && (a.values == b.values || a.problem == b.problem);
}

double score_bandwidth(Score score) {
    return score.time > 0 ? score.bytes / score.time / 1000 : 0;
}

double score_gflops(Score score) {
    return score.time > 0 ? score.flops / score.time / 1000 : 0;
}

Score score_per_byte(Score score) {
    score.time /= score.bytes;
    score.low /= score.bytes;
    score.high /= score.bytes;
    score.bytes = 1;
    return score;
}

double score_resolution(Score score) {
    return score.estimated ? ESTIMATE_RESOLUTION : score.has_spread ? REPEATED_RESOLUTION : SINGLE_RUN_RESOLUTION;
}

Contrast score_compare(Score score, Score baseline) {
    Contrast contrast = {PACE_INCOMPARABLE, 1, !workload_is_same(score.work, baseline.work)};
    if (score.estimated != baseline.estimated || score.time <= 0 || baseline.time <= 0)
        return contrast;
    contrast.factor = fmax(score.time / baseline.time, baseline.time / score.time);
    bool overlap = score.low <= baseline.high && baseline.low <= score.high;
    if (overlap || contrast.factor <= 1 + fmax(score_resolution(score), score_resolution(baseline)))
        contrast.pace = PACE_TOO_CLOSE;
    else
        contrast.pace = score.time < baseline.time ? PACE_FASTER : PACE_SLOWER;
    return contrast;
}
