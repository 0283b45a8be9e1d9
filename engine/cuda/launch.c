// Launches, and the calls that ask about a kernel. A CUfunction and a CUkernel are both the context's Kernel.
#include "cuda/driver.h"
#include "sim/program.h"

enum { EXTRA_END, EXTRA_BUFFER, EXTRA_BUFFER_SIZE };
enum { LAUNCH_COOPERATIVE = 2, LAUNCH_CLUSTER = 4, LAUNCH_RECORDS_EVENT = 7 };

// CUfunction_attribute
enum {
    OF_MAX_THREADS,
    OF_STATIC_SHARED,
    OF_CONSTANT,
    OF_LOCAL,
    OF_REGISTERS,
    OF_PTX_VERSION,
    OF_BINARY_VERSION,
    OF_CACHE_MODE,
    OF_MAX_DYNAMIC_SHARED,
    OF_CARVEOUT,
    OF_CLUSTER_IS_REQUIRED,
    OF_CLUSTER_X,
    OF_CLUSTER_Y,
    OF_CLUSTER_Z,
    OF_LARGE_CLUSTERS,
    OF_CLUSTER_POLICY,
    ATTRIBUTE_COUNT
};

// CUlaunchConfig
typedef struct {
    unsigned grid[3], block[3], shared;
    void *stream;
    const struct {
        int id, padding;
        unsigned value[16];
    } * attributes;
    unsigned attribute_count;
} LaunchConfig;

// The arguments may also come as one buffer, in which they lie as the kernel has them.
static Status split_buffer(Arena *arena, const Kernel *kernel, void **extra, void ***arguments) {
    const SimFunction *function = kernel->program->kernel;
    char *buffer = NULL;
    const size_t *size = NULL;
    for (; (uintptr_t)extra[0] != EXTRA_END; extra += 2) {
        buffer = (uintptr_t)extra[0] == EXTRA_BUFFER ? extra[1] : buffer;
        size = (uintptr_t)extra[0] == EXTRA_BUFFER_SIZE ? extra[1] : size;
    }
    if (!buffer)
        return SUCCESS;
    if (*arguments || !size)
        return refuse(INVALID_VALUE, M_("its arguments come either in kernelParams, or in extra with their size"));
    *arguments = ARENA_NEW(arena, void *, function->ptx->parameter_count);
    for (int i = 0; i < function->ptx->parameter_count; i++) {
        if (!range_holds(0, *size, function->slots[i].offset, function->slots[i].size))
            return refuse(INVALID_VALUE, M_("its buffer of %zu bytes ends before argument %d does"), *size, i + 1);
        (*arguments)[i] = buffer + function->slots[i].offset;
    }
    return SUCCESS;
}

static Status launch(const void *function, SimulatedLaunch details, void **extra) {
    ENTER_KERNEL(kernel, function);
    Arena arena = {0};
    Status status = extra ? split_buffer(&arena, kernel, extra, &details.arguments) : SUCCESS;
    status = status ? status : (Status)cudalab_launch(function, &details);
    arena_free(&arena);
    return status;
}

static Status launch_configured(const LaunchConfig *config, const void *function, void **arguments, void **extra) {
    if (!config || (config->attribute_count && !config->attributes))
        return refuse_plainly(INVALID_VALUE);
    SimulatedLaunch details = {.shared = config->shared, .stream = config->stream, .arguments = arguments};
    memcpy(details.grid, config->grid, sizeof details.grid);
    memcpy(details.block, config->block, sizeof details.block);
    for (unsigned i = 0; i < config->attribute_count; i++) {
        if (config->attributes[i].id == LAUNCH_CLUSTER)
            memcpy(details.cluster, config->attributes[i].value, sizeof details.cluster);
        if (config->attributes[i].id == LAUNCH_RECORDS_EVENT)
            context_lacks(shim_context(), M_("events that a launch attribute records"));
        details.cooperative |= config->attributes[i].id == LAUNCH_COOPERATIVE && config->attributes[i].value[0];
    }
    return launch(function, details, extra);
}

#define SHAPE_PARAMETERS unsigned x, unsigned y, unsigned z, unsigned width, unsigned height, unsigned depth
#define DETAILS(is_cooperative)                                                                                        \
    (SimulatedLaunch) {                                                                                                \
        {x, y, z}, {width, height, depth}, {0}, is_cooperative, shared, stream, arguments                              \
    }

static Status give_attribute(int *value, int attribute, const void *function) {
    ENTER_KERNEL(kernel, function);
    const DeviceFacts *facts = &shim_context()->sim.facts;
    KernelNeeds needs = kernel_needs(kernel);
    const int64_t values[ATTRIBUTE_COUNT] = {
        [OF_MAX_THREADS] = needs.max_threads,
        [OF_STATIC_SHARED] = (int64_t)needs.static_shared,
        [OF_CONSTANT] = (int64_t)module_constant_bytes(kernel->module),
        [OF_LOCAL] = kernel->program->kernel->gpu_frame_size,
        [OF_REGISTERS] = needs.registers,
        [OF_PTX_VERSION] = 10 * facts->major + facts->minor,
        [OF_BINARY_VERSION] = 10 * facts->major + facts->minor,
        [OF_MAX_DYNAMIC_SHARED] = (int64_t)kernel_most_dynamic_shared(kernel),
        [OF_CARVEOUT] = kernel->carveout,
        [OF_CLUSTER_X] = needs.cluster.axis[0],
        [OF_CLUSTER_Y] = needs.cluster.axis[1],
        [OF_CLUSTER_Z] = needs.cluster.axis[2],
        [OF_LARGE_CLUSTERS] = kernel->takes_large_clusters,
    };
    return attribute < 0 || attribute >= ATTRIBUTE_COUNT ? refuse_plainly(INVALID_VALUE)
                                                         : GIVE(value, (int)values[attribute]);
}

Status cudaFuncSetAttribute(const void *function, int attribute, int value);

static Status set_attribute(const void *function, int attribute, int value) {
    return attribute < OF_MAX_DYNAMIC_SHARED || attribute >= ATTRIBUTE_COUNT
               ? refuse(INVALID_VALUE, M_("this attribute of a kernel cannot be set"))
               : cudaFuncSetAttribute(function, attribute, value);
}

// Programs count the parameters by asking for one more, so that is no mistake.
static Status give_parameter(const void *function, size_t index, size_t *offset, size_t *size) {
    ENTER_KERNEL(kernel, function);
    const SimFunction *code = kernel->program->kernel;
    if (index >= (size_t)code->ptx->parameter_count)
        return INVALID_VALUE;
    if (size)
        *size = code->slots[index].size;
    return GIVE(offset, code->slots[index].offset);
}

static Status give_module(Module **module, const void *function) {
    ENTER_KERNEL(kernel, function);
    return GIVE(module, kernel->module);
}

static Status give_kernel(Kernel **given, const void *function) {
    ENTER_KERNEL(kernel, function);
    return GIVE(given, kernel);
}

typedef size_t SharedForBlock(int threads);

// The largest block with which an SM holds the most threads, and the grid that then fills the device.
static Status suggest_block(int *grid, int *block, const void *function, SharedForBlock *shared_for, size_t shared,
                            int limit) {
    ENTER_KERNEL(kernel, function);
    if (!grid || !block || limit < 0)
        return refuse_plainly(INVALID_VALUE);
    int most = (int)kernel_needs(kernel).max_threads, best = 0;
    limit = limit && limit < most ? limit : most;
    *grid = *block = 0;
    for (int whole = ROUND_UP(limit, WARP_SIZE); whole > 0; whole -= WARP_SIZE) {
        int threads = whole < limit ? whole : limit,
            blocks = kernel_resident_blocks(kernel, threads, shared_for ? shared_for(threads) : shared);
        if (blocks * threads <= best)
            continue;
        best = blocks * threads;
        *block = threads;
        *grid = blocks * shim_context()->sim.facts.multiprocessors;
    }
    return SUCCESS;
}

// clang-format off
DRIVER_CALL(cuLaunchKernel, NEEDS_CONTEXT,
            (const void *function, SHAPE_PARAMETERS, unsigned shared, void *stream, void **arguments, void **extra),
            launch(function, DETAILS(false), extra))
DRIVER_CALL(cuLaunchCooperativeKernel, NEEDS_CONTEXT,
            (const void *function, SHAPE_PARAMETERS, unsigned shared, void *stream, void **arguments),
            launch(function, DETAILS(true), NULL))
DRIVER_CALL(cuLaunchKernelEx, NEEDS_CONTEXT, (const LaunchConfig *config, const void *function, void **arguments, void **extra),
            launch_configured(config, function, arguments, extra))

DRIVER_CALL(cuFuncGetAttribute, NEEDS_INIT, (int *value, int attribute, const void *function),
            give_attribute(value, attribute, function))
DRIVER_CALL(cuFuncSetAttribute, NEEDS_INIT, (const void *function, int attribute, int value),
            set_attribute(function, attribute, value))
SAME_CALL(cuFuncSetCacheConfig, cudaFuncSetCacheConfig, NEEDS_INIT, (const void *function, int preference),
          function, preference)
SAME_CALL(cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig, NEEDS_INIT, (const void *function, int width), function, width)
SAME_CALL(cuFuncGetName, cudaFuncGetName, NEEDS_INIT, (const char **name, const void *function), name, function)
DRIVER_CALL(cuFuncGetModule, NEEDS_INIT, (Module **module, const void *function), give_module(module, function))
DRIVER_CALL(cuFuncGetParamInfo, NEEDS_INIT, (const void *function, size_t index, size_t *offset, size_t *size),
            give_parameter(function, index, offset, size))

DRIVER_CALL(cuKernelGetAttribute, NEEDS_INIT, (int *value, int attribute, const void *kernel, int device),
            ON_DEVICE(device, give_attribute(value, attribute, kernel)))
DRIVER_CALL(cuKernelSetAttribute, NEEDS_INIT, (int attribute, int value, const void *kernel, int device),
            ON_DEVICE(device, set_attribute(kernel, attribute, value)))
DRIVER_CALL(cuKernelSetCacheConfig, NEEDS_INIT, (const void *kernel, int preference, int device),
            ON_DEVICE(device, cudaFuncSetCacheConfig(kernel, preference)))
DRIVER_CALL(cuKernelGetName, NEEDS_INIT, (const char **name, const void *kernel), cudaFuncGetName(name, kernel))
DRIVER_CALL(cuKernelGetLibrary, NEEDS_INIT, (Module **library, const void *kernel), give_module(library, kernel))
DRIVER_CALL(cuKernelGetFunction, NEEDS_CONTEXT, (Kernel **function, const void *kernel), give_kernel(function, kernel))
DRIVER_CALL(cuKernelGetParamInfo, NEEDS_INIT, (const void *kernel, size_t index, size_t *offset, size_t *size),
            give_parameter(kernel, index, offset, size))

SAME_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessor, NEEDS_CONTEXT,
          (int *blocks, const void *function, int threads, size_t shared), blocks, function, threads, shared)
SAME_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          NEEDS_CONTEXT, (int *blocks, const void *function, int threads, size_t shared, unsigned flags),
          blocks, function, threads, shared, flags)
SAME_CALL(cuOccupancyAvailableDynamicSMemPerBlock, cudaOccupancyAvailableDynamicSMemPerBlock, NEEDS_CONTEXT,
          (size_t *bytes, const void *function, int blocks, int threads), bytes, function, blocks, threads)
DRIVER_CALL(cuOccupancyMaxPotentialBlockSize, NEEDS_CONTEXT,
            (int *grid, int *block, const void *function, SharedForBlock *shared_for, size_t shared, int limit),
            suggest_block(grid, block, function, shared_for, shared, limit))
DRIVER_CALL(cuOccupancyMaxPotentialBlockSizeWithFlags, NEEDS_CONTEXT,
            (int *grid, int *block, const void *function, SharedForBlock *shared_for, size_t shared, int limit),
            suggest_block(grid, block, function, shared_for, shared, limit))
// clang-format on

// It belongs to the Runtime API, and gives one of its kernels to the driver API.
Status cudaGetFuncBySymbol(Kernel **function, const void *symbol) {
    return answer(give_kernel(function, symbol));
}
