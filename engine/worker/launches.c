// Compiles and loads a job's kernels, and makes its launches ready but for their buffers.
#include "device/occupancy.h"
#include "worker/debug_job.h"
#include "worker/execute.h"
#include "worker/replay.h"

bool launch_check(const DeviceFacts *facts, const DeviceLaunch *launch, Error *error) {
    const KernelNeeds *needs = &launch->kernel.needs;
    if (!limits_check_launch(launch->grid, launch->block, launch->shared, needs, error))
        return false;
    int each = occupancy_of(facts, (int)shape_volume(launch->block), needs->registers,
                            needs->static_shared + launch->shared)
                   .blocks,
        most = each * facts->multiprocessors;
    return !launch->cooperative || shape_volume(launch->grid) <= most ||
           FAIL_FINDING(error, MESSAGE_REFUSED_LAUNCH,
                        "the cooperative launch is refused: its grid has %s blocks, and only %s can be resident at "
                        "once, %d on each SM",
                        label_count((uint64_t)shape_volume(launch->grid)).text, label_count((uint64_t)most).text, each);
}

static bool prepare_launch(const Device *device, const Job *job, void *module, const Program *program, JobStep *step,
                           Error *error) {
    const Source *source = &job->source;
    const char *name = source->kernels[step->kernel], *symbol = program->compiled.symbols[step->kernel];
    const PtxFunction *kernel = ptx_function(&program->declarations, symbol);
    DeviceLaunch *launch = &step->launch;
    if (!kernel || !kernel->is_kernel)
        return FAIL(error, ERROR_INPUT, "%s has no extern \"C\" __global__ function %s", source->name, name);
    if (!arguments_convert(step, name, kernel, error) ||
        !device->ops->find_kernel(device->state, module, symbol, &launch->kernel, error))
        return false;
    if (step->has_large_shared)
        launch->kernel.needs.max_shared = shared_most(&device->facts);
    return launch_check(&device->facts, launch, error);
}

// Of the launch whose kernel the message names in quotes, or else of the first.
static int line_of_kernel(Job *job, const char *message) {
    int line = 0;
    for (const JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        if (step->kind == STEP_LAUNCH &&
            (!line || strstr(message, arena_format(&job->arena, "\"%s\"", job->source.kernels[step->kernel]))))
            line = step->line;
    return line;
}

bool launches_prepare(const Device *device, Store *store, Job *job, Control *control, void **module, Text *log,
                      Error *error) {
    const Program *program = NULL;
    if (debug_job_is_asked(job) && !debug_job_build(device, store, job, control, error))
        return false;
    if (job->replay)
        return replay_load(device, job, module, error);
    if (!job->source.kernel_count)
        return true;
    *(device->ops->clock ? &job->source.architecture : &job->source.simulated) =
        10 * device->facts.major + device->facts.minor;
    if (!store_program(store, &job->source, control, &program, log, error))
        return job_blame(job, line_of_kernel(job, error->message), error);
    // The module is loaded anew for each job, so that no __device__ variable remembers the last one.
    if (!device->ops->load(device->state, &program->compiled.image, module, error))
        return false;
    for (JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        if (step->kind == STEP_LAUNCH && !prepare_launch(device, job, *module, program, step, error))
            return job_blame(job, step->line, error);
    return variables_find(device, *module, &program->declarations, job, error);
}
