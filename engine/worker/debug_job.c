#include "worker/debug_job.h"

#include "debug/debugger.h"
#include "worker/debug_pass.h"
#include "worker/execute.h"

bool debug_job_is_asked(const Job *job) {
    return text_is(json_text_at(json_object_get(job->message, "picture"), "name"), "debug");
}

bool debug_job_build(const Device *device, Store *store, Job *job, Control *control, Error *error) {
    Image *image = ARENA_NEW(&job->arena, Image, 1);
    if (!device->ops->analyser)
        return FAIL(error, ERROR_UNAVAILABLE, "only the simulator has a debugger");
    if (!job->replay && !job->source.kernel_count)
        return FAIL(error, ERROR_INPUT, "this variant launches no kernel");
    job->source.simulated = 10 * device->facts.major + device->facts.minor;
    job->source.is_debug = !job->replay;
    job->source.compiler = COMPILER_NVCC; // NVRTC leaves shared arrays out of its debug information
    job->debug_image = image;
    return debug_build_for_job(device, store, job, control, &job->arena, image, error);
}

bool debug_job_run(const Device *device, Job *job, Control *control, Outcome *outcome) {
    const json_t *question = json_object_get(job->message, "picture");
    const int all = job->step_count,
              number = job->replay || !json_int_at(question, "launch") ? 1 : json_int_at(question, "launch");
    int step = -1, launches = 0;
    while (launches < number && ++step < all && job->steps[step].kind != STEP_HOST_TEST)
        launches += job->steps[step].kind == STEP_LAUNCH;
    if (launches < number || step < 0)
        return FAIL(&outcome->error, ERROR_INPUT, "there is no launch %d to debug: this variant has %d", number,
                    launches);
    job->step_count = step;
    bool ok = steps_watch(device, job, NULL, NULL, control, &outcome->error);
    job->step_count = all;
    control->kernels_since = clock_seconds();
    if (ok)
        outcome->picture =
            debugger_answer(&job->steps[step].launch, (SimRun){control, .lock_step = job->lock_step},
                            job->debug_image->linked, job->debug_image->linked_count, question, &outcome->error);
    control->kernels_since = 0;
    return outcome->correct = outcome->picture != NULL;
}
