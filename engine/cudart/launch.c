// <<<…>>>, cudaLaunchKernel, and the calls that ask about a kernel.
#include "base/json.h"
#include "cudart/runtime.h"
#include "device/occupancy.h"
#include "sim/program.h"

enum { DEEPEST_CONFIGURATION = 16, ATTRIBUTE_MAX_DYNAMIC_SHARED = 8, ATTRIBUTE_CARVEOUT = 9 };

enum { THREADS_THAT_ALWAYS_FIT = 256 }; // with the most registers that a thread can have

typedef struct {
    Dim3 grid, block;
    size_t shared;
    void *stream;
} Configuration;

// A launch's arguments may hold launches themselves.
static _Thread_local Configuration configurations[DEEPEST_CONFIGURATION];
static _Thread_local int configuration_count;

static KernelNeeds needs_of(Symbol *symbol, const SimProgram *program, bool with_registers) {
    KernelNeeds needs = sim_needs(program);
    needs.max_shared = symbol->max_shared;
    needs.registers = with_registers ? kernel_registers(symbol) : 0;
    while (needs.max_threads > THREADS_THAT_ALWAYS_FIT &&
           !occupancy_of(&runtime.sim.facts, (int)needs.max_threads, needs.registers, 0).blocks)
        needs.max_threads = ROUND_UP(needs.max_threads, WARP_SIZE) - WARP_SIZE;
    return needs;
}

static Status refuse_launch(const Symbol *symbol, const DeviceLaunch *launch) {
    const KernelNeeds *needs = &launch->kernel.needs;
    KernelNeeds without_registers = *needs;
    without_registers.max_threads = sim_needs(launch->kernel.handle).max_threads;
    bool for_registers =
        limits_check_launch(launch->grid, launch->block, launch->shared, &without_registers, &(Error){0});
    return refuse_with(for_registers ? OUT_OF_RESOURCES : INVALID_VALUE,
                       json_pack("{s{ss so so sI sI sI sI si}}", "launch", "symbol", symbol->name, "grid",
                                 json_of_shape(launch->grid), "block", json_of_shape(launch->block), "shared",
                                 (json_int_t)launch->shared, "static_shared", (json_int_t)needs->static_shared,
                                 "max_shared", (json_int_t)needs->max_shared, "max_threads",
                                 (json_int_t)needs->max_threads, "registers", for_registers ? needs->registers : 0));
}

Status cudaLaunchKernel(const void *function, Dim3 grid, Dim3 block, void **arguments, size_t shared, void *handle) {
    ENTER_STREAM(stream, handle);
    SimProgram *program = NULL;
    Symbol *symbol = kernel_of(function, &program);
    if (!symbol)
        return refuse_plainly(INVALID_FUNCTION);
    DeviceLaunch launch = {{program, {0}}, {{grid.x, grid.y, grid.z}}, {{block.x, block.y, block.z}}, shared, NULL};
    launch.kernel.needs =
        needs_of(symbol, program, runtime.times || (uint64_t)block.x * block.y * block.z > THREADS_THAT_ALWAYS_FIT);
    int count = program->kernel->ptx->parameter_count;
    if (!limits_check_launch(launch.grid, launch.block, shared, &launch.kernel.needs, &(Error){0}))
        return refuse_launch(symbol, &launch);
    if (count && !arguments)
        return refuse_plainly(INVALID_VALUE);
    Work *work = work_new(runtime.skips_kernels ? NULL : kernel_run, sizeof(QueuedLaunch));
    launch.arguments = ARENA_NEW(&work->arena, void *, count);
    for (int i = 0; i < count; i++)
        launch.arguments[i] = arena_copy(&work->arena, arguments[i], program->kernel->slots[i].size);
    *(QueuedLaunch *)work->details = (QueuedLaunch){launch, symbol, runtime.times};
    usage_note_launch(stream_add(stream, work, &(Step){.kind = STEP_KERNEL}));
    return SUCCESS;
}

// NOLINTBEGIN(bugprone-reserved-identifier): these names are NVIDIA's
unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, void *stream) {
    if (configuration_count == DEEPEST_CONFIGURATION)
        runtime_lacks("room for launches nested so deeply in each other's arguments");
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

static uint64_t shared_allowed(const Symbol *symbol) {
    return symbol->max_shared ? symbol->max_shared : MOST_SHARED_BYTES;
}

int cudalab_kernel(const void *function, SimulatedKernel *kernel) {
    ENTER();
    SimProgram *program = NULL;
    Symbol *symbol = kernel_of(function, &program);
    if (!symbol)
        return refuse_plainly(INVALID_FUNCTION);
    KernelNeeds needs = needs_of(symbol, program, true);
    *kernel = (SimulatedKernel){needs.registers, (int)needs.max_threads, program->static_shared,
                                shared_allowed(symbol) - program->static_shared};
    return SUCCESS;
}

Status cudaFuncSetAttribute(const void *function, int attribute, int value) {
    ENTER();
    SimProgram *program = NULL;
    Symbol *symbol = kernel_of(function, &program);
    if (!symbol)
        return refuse_plainly(INVALID_FUNCTION);
    if (attribute == ATTRIBUTE_CARVEOUT)
        return value >= -1 && value <= 100 ? SUCCESS : refuse_plainly(INVALID_VALUE);
    if (attribute != ATTRIBUTE_MAX_DYNAMIC_SHARED)
        runtime_lacks("thread block clusters");
    uint64_t most = shared_most(&runtime.sim.facts) - program->static_shared;
    if (value < 0 || (uint64_t)value > most)
        return refuse(
            INVALID_VALUE,
            "it asks for %d bytes of dynamic shared memory, and this GPU allows this kernel %s. Use smaller tiles",
            value, label_count(most).text);
    symbol->max_shared = (uint64_t)value + program->static_shared;
    return SUCCESS;
}

// A preference between cache and shared memory changes no result.
Status cudaFuncSetCacheConfig(const void *function, int preference) {
    (void)preference;
    ENTER();
    return kernel_of(function, &(SimProgram *){NULL}) ? SUCCESS : refuse_plainly(INVALID_FUNCTION);
}

Status cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *function, int threads,
                                                              size_t shared, unsigned flags) {
    (void)flags;
    SimulatedKernel kernel = {0};
    Status status = (Status)cudalab_kernel(function, &kernel);
    if (status || threads < 1)
        return status ? status : refuse_plainly(INVALID_VALUE);
    if (threads > kernel.max_threads || shared > kernel.max_dynamic_shared)
        return GIVE(blocks, 0);
    return GIVE(blocks,
                occupancy_of(&runtime.sim.facts, threads, kernel.registers, kernel.static_shared + shared).blocks);
}

Status cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function, int threads, size_t shared) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, 0);
}
