// The bandwidth that the device reaches at best: that of a plain copy, far larger than any cache.
#include "lab/lab.h"

enum { FLOATS = 1 << 26, THREADS = 256, FLOATS_A_THREAD = 4 };

static const char copy_source[] = "__global__ void copy(const float *in, float *out) {\n"
                                  "    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;\n"
                                  "    ((float4 *)out)[i] = ((const float4 *)in)[i];\n"
                                  "}\n";

static json_t *copy_request(void) {
    json_t *in = json_pack("{ss ss si s{ss si si}}", "name", "in", "type", "f32", "columns", FLOATS, "fill",
                           "distribution", "uniform", "low", 0, "high", 1),
           *out = json_pack("{ss ss si}", "name", "out", "type", "f32", "columns", FLOATS),
           *launch =
               json_pack("{ss s[iii] s[iii] si s[ss]}", "kernel", "copy", "grid", FLOATS / FLOATS_A_THREAD / THREADS, 1,
                         1, "block", THREADS, 1, 1, "shared", 0, "args", "in", "out");
    return json_pack("{ss sf s{ss ss ss} s[oo] s[o] s{ss s[s] ss sf sf}}", "op", "run", "timeout", 0.0, "source",
                     "name", "peak.cu", "compiler", "nvrtc", "text", copy_source, "buffers", in, out, "steps", launch,
                     "check", "reference", "copy", "inputs", "in", "output", "out", "absolute", 0.0, "relative", 0.0);
}

bool lab_peak_is_due(const Lab *lab) {
    const Result *first = lab->works_in_pauses && lab->settings.subject ? lab_baseline(lab) : NULL;
    return first && first->plan.bytes > 0 && !first->simulated && lab->peak.state == RESULT_NOT_ASKED;
}

void lab_measure_peak(Lab *lab) {
    if (!lab_peak_is_due(lab))
        return;
    lab->peak =
        (Result){.state = RESULT_WAITING, .plan = {.request = copy_request(), .bytes = 2.0 * FLOATS * sizeof(float)}};
    lab->runner.jobs[JOB_OF_PEAK] = &lab->peak;
    runner_start(&lab->runner);
    runner_dispatch(&lab->runner);
}

double lab_peak(const Lab *lab) {
    if (lab->settings.target == ON_SIM)
        return lab->profile.calibrated ? lab->profile.speeds.dram_gbs : 0;
    return lab->peak.state == RESULT_DONE ? result_bandwidth(&lab->peak) : 0;
}

double lab_share_of_peak(const Lab *lab, Score score) {
    bool same_device = score.estimated == (lab->settings.target == ON_SIM);
    return same_device && lab_peak(lab) > 0 ? score_bandwidth(score) / lab_peak(lab) : 0;
}
