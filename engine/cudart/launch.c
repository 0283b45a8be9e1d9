// <<<…>>>, cudaLaunchKernel, and the calls that ask about a kernel.
#include "cudart/runtime.h"

enum { DEEPEST_CONFIGURATION = 16 };

typedef struct {
    Dim3 grid, block;
    size_t shared;
    void *stream;
} Configuration;

// A launch's arguments may hold launches themselves.
static _Thread_local Configuration configurations[DEEPEST_CONFIGURATION];
static _Thread_local int configuration_count;

Status cudaLaunchKernel(const void *function, Dim3 grid, Dim3 block, void **arguments, size_t shared, void *handle) {
    ENTER_STREAM(stream, handle);
    ENTER_KERNEL(kernel, function);
    return answer(stream_launch(stream, kernel, (Shape){{grid.x, grid.y, grid.z}}, (Shape){{block.x, block.y, block.z}},
                                shared, arguments));
}

static Shape shape_of(const unsigned *sizes) {
    return (Shape){{sizes[0], sizes[1], sizes[2]}};
}

int cudalab_launch(const void *function, const SimulatedLaunch *launch) {
    ENTER_STREAM(stream, launch->stream);
    ENTER_KERNEL(kernel, function);
    return answer(stream_launch_with(stream, kernel, shape_of(launch->grid), shape_of(launch->block), launch->shared,
                                     launch->arguments,
                                     (LaunchAttributes){launch->cooperative, shape_of(launch->cluster)}));
}

Status cudaLaunchCooperativeKernel(const void *function, Dim3 grid, Dim3 block, void **arguments, size_t shared,
                                   void *handle) {
    return cudalab_launch(function, &(SimulatedLaunch){{grid.x, grid.y, grid.z},
                                                       {block.x, block.y, block.z},
                                                       .cooperative = true,
                                                       .shared = shared,
                                                       .stream = handle,
                                                       .arguments = arguments});
}

// NOLINTBEGIN(bugprone-reserved-identifier): these names are NVIDIA's
unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, void *stream) {
    if (configuration_count == DEEPEST_CONFIGURATION)
        context_lacks(shim_context(), M_("room for launches nested so deeply in each other's arguments"));
    configurations[configuration_count++] = (Configuration){grid, block, shared, stream};
    return 0;
}

Status __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared, void **stream) {
    if (!configuration_count)
        return refuse_plainly(MISSING_CONFIGURATION);
    const Configuration *top = &configurations[--configuration_count];
    *grid = top->grid;
    *block = top->block;
    *shared = top->shared;
    *stream = top->stream;
    return SUCCESS;
}

// A kernel's handle is its host stub.
Status __cudaGetKernel(const void **kernel, const void *function) {
    return GIVE(kernel, function);
}

Status __cudaLaunchKernel(const void *kernel, Dim3 grid, Dim3 block, void **arguments, size_t shared, void *stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}
// NOLINTEND(bugprone-reserved-identifier)

Status cudaGetKernel(const void **kernel, const void *function) {
    return GIVE(kernel, function);
}

int cudalab_kernel(const void *function, SimulatedKernel *described) {
    ENTER_KERNEL(kernel, function);
    KernelNeeds needs = kernel_needs(kernel);
    *described = (SimulatedKernel){needs.registers, (int)needs.max_threads, needs.static_shared,
                                   kernel_most_dynamic_shared(kernel), module_constant_bytes(kernel->module)};
    return SUCCESS;
}

Status cudaFuncSetAttribute(const void *function, int attribute, int value) {
    ENTER_KERNEL(kernel, function);
    return answer(kernel_set_attribute(kernel, attribute, value));
}

// A preference between cache and shared memory changes no result.
Status cudaFuncSetCacheConfig(const void *function, int preference) {
    (void)preference;
    ENTER_KERNEL(kernel, function);
    return SUCCESS;
}

Status cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *function, int threads,
                                                              size_t shared, unsigned flags) {
    (void)flags;
    ENTER_KERNEL(kernel, function);
    return threads < 1 ? refuse_plainly(INVALID_VALUE) : GIVE(blocks, kernel_resident_blocks(kernel, threads, shared));
}

Status cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function, int threads, size_t shared) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, 0);
}

// Like NVIDIA's, this leaves out the shared memory that the system takes for each block.
Status cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *function, int blocks, int threads) {
    ENTER_KERNEL(kernel, function);
    if (blocks < 1 || threads < 1 || blocks > kernel_resident_blocks(kernel, threads, 0))
        return refuse_plainly(INVALID_VALUE);
    uint64_t share = shim_context()->sim.facts.shared_per_multiprocessor / (uint64_t)blocks -
                     kernel_needs(kernel).static_shared,
             most = kernel_most_dynamic_shared(kernel);
    return GIVE(bytes, share < most ? share : most);
}

Status cudaFuncGetName(const char **name, const void *function) {
    ENTER_KERNEL(kernel, function);
    return GIVE(name, kernel->name);
}
