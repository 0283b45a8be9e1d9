#include "base/demangle.h"
#include "base/json.h"
#include "context/context.h"
#include "device/occupancy.h"
#include "sim/program.h"

enum {
    ATTRIBUTE_MAX_DYNAMIC_SHARED = 8,
    ATTRIBUTE_CARVEOUT = 9,
    ATTRIBUTE_LARGE_CLUSTERS = 14,
    ATTRIBUTE_CLUSTER_POLICY = 15
};

static Status refuse_launch(Context *context, const Kernel *kernel, const DeviceLaunch *launch) {
    const KernelNeeds *needs = &launch->kernel.needs;
    KernelNeeds without_registers = *needs;
    without_registers.max_threads = sim_needs(launch->kernel.handle).max_threads;
    bool for_registers =
        launch->shared <= kernel_most_dynamic_shared(kernel) &&
        limits_check_launch(launch->grid, launch->block, launch->shared, &without_registers, &(Error){0});
    return context_refuse_with(
        context, for_registers ? OUT_OF_RESOURCES : INVALID_VALUE,
        json_pack("{s{ss so so sI sI sI sI si}}", "launch", "symbol", kernel->name, "grid", json_of_shape(launch->grid),
                  "block", json_of_shape(launch->block), "shared", (json_int_t)launch->shared, "static_shared",
                  (json_int_t)needs->static_shared, "max_shared", (json_int_t)needs->max_shared, "max_threads",
                  (json_int_t)needs->max_threads, "registers", for_registers ? needs->registers : 0));
}

static Status check_cluster(Context *context, const Kernel *kernel, const DeviceLaunch *launch) {
    const Shape own = launch->kernel.needs.cluster, cluster = shape_volume(launch->cluster) ? launch->cluster : own;
    Error error;
    if (!shape_volume(cluster))
        return SUCCESS;
    if (context->sim.facts.major < 9)
        return context_refuse(context, INVALID_CLUSTER_SIZE, M_("clusters need compute capability 9.0"));
    if (shape_volume(own) && !shape_is(own, cluster))
        return context_refuse(context, INVALID_CLUSTER_SIZE,
                              M_("its cluster is not that of the kernel's __cluster_dims__"));
    if (!limits_check_cluster(launch->grid, cluster,
                              kernel->takes_large_clusters ? MOST_CLUSTER_BLOCKS : PORTABLE_CLUSTER_BLOCKS, &error))
        return context_refuse(context, INVALID_CLUSTER_SIZE, "%s", error.message);
    return SUCCESS;
}

static Status check_launch(Context *context, const QueuedLaunch *queued) {
    const Kernel *kernel = queued->kernel;
    const DeviceLaunch *launch = &queued->launch;
    if (!limits_check_launch(launch->grid, launch->block, launch->shared, &launch->kernel.needs, &(Error){0}) ||
        launch->shared > kernel_most_dynamic_shared(kernel))
        return refuse_launch(context, kernel, launch);
    if (kernel->program->kernel->ptx->parameter_count && !launch->arguments)
        return context_refuse_plainly(context, INVALID_VALUE);
    Status status = check_cluster(context, kernel, launch);
    if (status || !queued->launch.cooperative)
        return status;
    int most = kernel_resident_blocks(kernel, (int)shape_volume(launch->block), launch->shared) *
               context->sim.facts.multiprocessors;
    if (shape_volume(launch->grid) <= most)
        return SUCCESS;
    return context_refuse(context, COOPERATIVE_TOO_LARGE,
                          M_("its grid has %s blocks, and only %d can be resident at once. Launch at most "
                             "cudaOccupancyMaxActiveBlocksPerMultiprocessor times the number of SMs"),
                          label_count((uint64_t)shape_volume(launch->grid)).text, most);
}

static Status renew_launch(Work *work, Context *context, Step *step) {
    (void)step;
    ((QueuedLaunch *)work->details)->counts = context->times;
    return SUCCESS;
}

// Its arguments are still the caller's.
static Status queue_launch(Stream *stream, QueuedLaunch queued) {
    Context *context = stream->context;
    const SimFunction *function = queued.kernel->program->kernel;
    void **arguments = queued.launch.arguments;
    Status status = check_launch(context, &queued);
    if (status) {
        capture_invalidate(stream);
        return status;
    }
    Work *work = work_new(kernel_run, sizeof(QueuedLaunch));
    work->renew = renew_launch;
    queued.launch.arguments = ARENA_NEW(&work->arena, void *, function->ptx->parameter_count);
    for (int i = 0; i < function->ptx->parameter_count; i++)
        queued.launch.arguments[i] = arena_copy(&work->arena, arguments[i], function->slots[i].size);
    queued.counts = context->times;
    bool is_librarys = symbol_is_of_cub_or_thrust(queued.kernel->name);
    queued.site = is_librarys && context->options.analyses ? context_call_site(context, NULL) : 0;
    queued.captured_as = stream_keeps_work(stream) ? 0 : context_count_launch(queued.kernel, &queued.launch);
    *(QueuedLaunch *)work->details = queued;
    Mark end = stream_enqueue_marked(stream, work, &(Step){.kind = STEP_KERNEL});
    if (!end.stream)
        return SUCCESS;
    usage_note_launch(context, end.happened);
    if (!launches_block(context)) {
        mark_free(&end);
        return SUCCESS;
    }
    status = mark_wait(context, end);
    queue_note(context, (Step){.kind = STEP_HOST_WAITS, .stream = stream});
    return status;
}

static QueuedLaunch launch_of(const Kernel *kernel, Shape grid, Shape block, uint64_t shared, void **arguments) {
    return (QueuedLaunch){
        .launch = {{kernel->program, kernel_needs(kernel)}, grid, block, shared, .arguments = arguments},
        .kernel = kernel};
}

Status stream_launch(Stream *stream, const Kernel *kernel, Shape grid, Shape block, uint64_t shared, void **arguments) {
    return queue_launch(stream, launch_of(kernel, grid, block, shared, arguments));
}

Status stream_launch_with(Stream *stream, const Kernel *kernel, Shape grid, Shape block, uint64_t shared,
                          void **arguments, LaunchAttributes attributes) {
    QueuedLaunch queued = launch_of(kernel, grid, block, shared, arguments);
    queued.launch.cooperative = attributes.cooperative;
    queued.launch.cluster = attributes.cluster;
    return queue_launch(stream, queued);
}

uint64_t kernel_most_dynamic_shared(const Kernel *kernel) {
    uint64_t fixed = kernel->program->static_shared;
    return (kernel->has_max_shared ? kernel->max_shared : usual_shared_limit(fixed)) - fixed;
}

Status kernel_set_attribute(Kernel *kernel, int attribute, int value) {
    Context *context = kernel->module->context;
    if (attribute == ATTRIBUTE_CARVEOUT) {
        if (value < -1 || value > 100)
            return context_refuse_plainly(context, INVALID_VALUE);
        kernel->carveout = value;
        return SUCCESS;
    }
    if (attribute == ATTRIBUTE_LARGE_CLUSTERS)
        kernel->takes_large_clusters = value;
    if (attribute == ATTRIBUTE_LARGE_CLUSTERS || attribute == ATTRIBUTE_CLUSTER_POLICY)
        return SUCCESS;
    if (attribute != ATTRIBUTE_MAX_DYNAMIC_SHARED)
        context_lacks(context, M_("a cluster's size as an attribute of a function"));
    uint64_t most = shared_most(&context->sim.facts) - kernel->program->static_shared;
    if (value < 0 || (uint64_t)value > most)
        return context_refuse(
            context, INVALID_VALUE,
            M_("it asks for %d bytes of dynamic shared memory, and this GPU allows this kernel %s. Use smaller tiles"),
            value, label_count(most).text);
    kernel->max_shared = (uint64_t)value + kernel->program->static_shared;
    kernel->has_max_shared = true;
    return SUCCESS;
}

int kernel_resident_blocks(const Kernel *kernel, int threads, uint64_t shared) {
    KernelNeeds needs = kernel_needs(kernel);
    if (threads > needs.max_threads || shared > kernel_most_dynamic_shared(kernel))
        return 0;
    return occupancy_of(&kernel->module->context->sim.facts, threads, needs.registers, needs.static_shared + shared)
        .blocks;
}
