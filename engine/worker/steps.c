// Runs a job's steps, once for their result and then repeatedly for their time.
#include "worker/execute.h"
#include "worker/replay.h"
#include "worker/rounds.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_REPEATS = 31, FEWEST_REPEATS = 3, REPEATS_BY_STEP = 5 };

// Repeating ends after the first of these, and after the second even before FEWEST_REPEATS.
static const double TIMING_SECONDS = 0.2, SLOW_TIMING_SECONDS = 1;

// One core that adds in double precision, each sum waiting for the one before.
static const double HOST_SUMS_PER_MICROSECOND = 1000;

// The host has its inputs already. Anything else is copied back first, and that counts towards the time.
static bool sum_on_host(const Device *device, const Job *job, const JobStep *step, Error *error) {
    const JobBuffer *from = &job->buffers[step->from], *to = &job->buffers[step->to];
    if (!device->ops->finish(device->state, error) ||
        (!from->is_input && !device->ops->read(device->state, from->array.data, from->on_device.address,
                                               step->count * from->on_device.element_size, error)))
        return false;
    uint64_t bits = 0;
    double sum = array_sum(&from->array, step->count);
    array_set(&(Array){.type = to->array.type, .data = &bits}, 0, step->takes_root ? sqrt(sum) : sum);
    return device->ops->write(device->state, to->on_device.address, &bits, to->on_device.element_size, error);
}

static bool start_step(const Device *device, const Job *job, const JobStep *step, Error *error) {
    switch (step->kind) {
    case STEP_LAUNCH: return device->ops->launch(device->state, &step->launch, error);
    case STEP_ZERO: return device->ops->fill(device->state, &job->buffers[step->to].on_device, 0, error);
    case STEP_COPY: return variables_copy(device, job, step, error);
    case STEP_HOST_SUM: return sum_on_host(device, job, step, error);
    case STEP_HOST_TEST: return rounds_read_flag(device, job, step, &(bool){0}, error);
    }
    return false;
}

bool steps_run(const Device *device, Job *job, Control *control, Error *error) {
    bool ok = true;
    control_begin(control, PHASE_RUNNING, 0);
    control->launches = 0;
    control->kernels_since = clock_seconds();
    for (int i = 0; ok && i < job->step_count; i++) {
        ok = job->steps[i].kind == STEP_HOST_TEST
                 ? rounds_decide(device, job, i, error)
                 : start_step(device, job, &job->steps[i], error) && device->ops->finish(device->state, error);
        control->launches += ok && job->steps[i].kind == STEP_LAUNCH;
    }
    control->kernels_since = 0;
    return ok;
}

bool steps_watch(const Device *device, Job *job, const struct SimObserver *observer, void *context, Control *control,
                 Error *error) {
    const DeviceAnalyser *analyser = device->ops->analyser;
    DeviceAnalysis analysis = {0};
    Text printed = {0};
    if (analyser) {
        analyser->begin(device->state, (AnalysisWish){.lock_step = job->lock_step});
        analyser->spectate(device->state, observer, context);
    }
    bool ok = steps_run(device, job, control, error);
    if (analyser)
        analyser->end(device->state, &analysis);
    device->ops->take_output(device->state, &printed);
    text_free(&printed);
    launches_free(&analysis.launches);
    findings_free(&analysis.findings);
    return ok;
}

double steps_estimate_host(const Job *job) {
    double microseconds = 0;
    for (const JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        microseconds += step->kind == STEP_HOST_SUM ? (double)step->count / HOST_SUMS_PER_MICROSECOND : 0;
    return microseconds;
}

// Mark 0 stands before the steps, and mark i + 1 after step i. A mark costs time, so the total is taken without those
// between.
static bool run_marked(const Device *device, const Job *job, Control *control, bool each_step, double *total,
                       Error *error) {
    const DeviceClock *clock = device->ops->clock;
    if (control_stopped(control))
        return FAIL(error, ERROR_STOPPED, "stopped");
    if (job->replay && !replay_restore(device, job, error))
        return false;
    control->kernels_since = clock_seconds();
    bool ok = clock->flush_cache(device->state, error) && clock->mark(device->state, 0, error);
    for (int i = 0; ok && i < job->step_count; i++)
        ok = start_step(device, job, &job->steps[i], error) &&
             ((!each_step && i + 1 < job->step_count) || clock->mark(device->state, i + 1, error));
    ok = ok && clock->elapsed(device->state, 0, job->step_count, total, error);
    control->kernels_since = 0;
    control->done++;
    return ok;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static Timing summarise(double *times, int count) {
    qsort(times, (size_t)count, sizeof *times, compare_times);
    return (Timing){(times[(count - 1) / 2] + times[count / 2]) / 2, times[count / 4], times[count - 1 - count / 4],
                    count};
}

static bool time_each_step(const Device *device, Job *job, Control *control, int repeats, Error *error) {
    double *times = ARENA_NEW(&job->arena, double, job->step_count *repeats), total = 0;
    for (int repeat = 0; repeat < repeats; repeat++) {
        if (!run_marked(device, job, control, true, &total, error))
            return false;
        for (int i = 0; i < job->step_count; i++)
            if (!device->ops->clock->elapsed(device->state, i, i + 1, &times[i * repeats + repeat], error))
                return false;
    }
    for (int i = 0; i < job->step_count; i++, times += repeats)
        job->steps[i].microseconds = summarise(times, repeats).median;
    return true;
}

// The run that was checked has been the warm-up.
bool steps_time(const Device *device, Job *job, Control *control, Timing *timing, Error *error) {
    double times[MOST_REPEATS], started = clock_seconds();
    int count = 0;
    control_begin(control, PHASE_TIMING, MOST_REPEATS);
    do {
        if (!run_marked(device, job, control, false, &times[count++], error))
            return false;
    } while (count < MOST_REPEATS &&
             clock_seconds() - started < (count < FEWEST_REPEATS ? SLOW_TIMING_SECONDS : TIMING_SECONDS));
    *timing = summarise(times, count);
    job->steps[0].microseconds = timing->median;
    return job->step_count == 1 ||
           time_each_step(device, job, control, count > 2 * REPEATS_BY_STEP ? REPEATS_BY_STEP : 1, error);
}
