#include "base/json.h"
#include "context/context.h"
#include "device/occupancy.h"
#include "sim/program.h"

enum { ATTRIBUTE_MAX_DYNAMIC_SHARED = 8, ATTRIBUTE_CARVEOUT = 9 };

static Status refuse_launch(Context *context, const Kernel *kernel, const DeviceLaunch *launch) {
    const KernelNeeds *needs = &launch->kernel.needs;
    KernelNeeds without_registers = *needs;
    without_registers.max_threads = sim_needs(launch->kernel.handle).max_threads;
    bool for_registers =
        limits_check_launch(launch->grid, launch->block, launch->shared, &without_registers, &(Error){0});
    return context_refuse_with(
        context, for_registers ? OUT_OF_RESOURCES : INVALID_VALUE,
        json_pack("{s{ss so so sI sI sI sI si}}", "launch", "symbol", kernel->name, "grid", json_of_shape(launch->grid),
                  "block", json_of_shape(launch->block), "shared", (json_int_t)launch->shared, "static_shared",
                  (json_int_t)needs->static_shared, "max_shared", (json_int_t)needs->max_shared, "max_threads",
                  (json_int_t)needs->max_threads, "registers", for_registers ? needs->registers : 0));
}

Status stream_launch(Stream *stream, const Kernel *kernel, Shape grid, Shape block, uint64_t shared, void **arguments) {
    Context *context = stream->context;
    const SimFunction *function = kernel->program->kernel;
    DeviceLaunch launch = {{kernel->program, kernel_needs(kernel)}, grid, block, shared, NULL};
    int count = function->ptx->parameter_count;
    if (!limits_check_launch(grid, block, shared, &launch.kernel.needs, &(Error){0}))
        return refuse_launch(context, kernel, &launch);
    if (count && !arguments)
        return context_refuse_plainly(context, INVALID_VALUE);
    Work *work = work_new(context->options.skips_kernels ? NULL : kernel_run, sizeof(QueuedLaunch));
    launch.arguments = ARENA_NEW(&work->arena, void *, count);
    for (int i = 0; i < count; i++)
        launch.arguments[i] = arena_copy(&work->arena, arguments[i], function->slots[i].size);
    *(QueuedLaunch *)work->details =
        (QueuedLaunch){launch, context->times, kernel, context_count_launch(kernel, &launch)};
    usage_note_launch(context, stream_enqueue(stream, work, &(Step){.kind = STEP_KERNEL}));
    return SUCCESS;
}

uint64_t kernel_most_dynamic_shared(const Kernel *kernel) {
    return (kernel->max_shared ? kernel->max_shared : MOST_SHARED_BYTES) - kernel->program->static_shared;
}

Status kernel_set_attribute(Kernel *kernel, int attribute, int value) {
    Context *context = kernel->module->context;
    if (attribute == ATTRIBUTE_CARVEOUT)
        return value >= -1 && value <= 100 ? SUCCESS : context_refuse_plainly(context, INVALID_VALUE);
    if (attribute != ATTRIBUTE_MAX_DYNAMIC_SHARED)
        context_lacks(context, M_("thread block clusters"));
    uint64_t most = shared_most(&context->sim.facts) - kernel->program->static_shared;
    if (value < 0 || (uint64_t)value > most)
        return context_refuse(
            context, INVALID_VALUE,
            M_("it asks for %d bytes of dynamic shared memory, and this GPU allows this kernel %s. Use smaller tiles"),
            value, label_count(most).text);
    kernel->max_shared = (uint64_t)value + kernel->program->static_shared;
    return SUCCESS;
}

int kernel_resident_blocks(const Kernel *kernel, int threads, uint64_t shared) {
    KernelNeeds needs = kernel_needs(kernel);
    if (threads > needs.max_threads || shared > kernel_most_dynamic_shared(kernel))
        return 0;
    return occupancy_of(&kernel->module->context->sim.facts, threads, needs.registers, needs.static_shared + shared)
        .blocks;
}
