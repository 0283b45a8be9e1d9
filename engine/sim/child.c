#include "sim/child.h"
#include "sim/builtin.h"
#include "sim/launch.h"
#include "sim/observer.h"

#include <stdlib.h>

enum {
    THREADS_STREAM = 2,
    TAIL_STREAM = 3,
    FIRE_AND_FORGET = 4,
    COPY_DEVICE_TO_DEVICE = 3,
    COPY_DEFAULT = 4,
    LARGEST_PARAMETERS = 32764
};

typedef struct {
    uint64_t to, to_pitch, from, from_pitch, width, height;
    bool fills; // `from` is the byte
} Transfer;

struct Child {
    Child *next;
    int depth;
    GridOrigin origin;
    const PtxStatement *source;
    Transfer transfer; // if the grid has no program
    Grid grid;
    uint8_t parameters[];
};

// What the compiler's <<<>>> says when it asks for a buffer. It waits behind the parameters until they are launched.
typedef struct {
    uint64_t kernel;
    uint32_t grid[3], block[3], shared;
} Configuration;

// The default stream is a block's own. The two low bits tell the kinds of stream apart.
static GridOrigin origin_of(const Caller *caller, uint64_t stream, uint64_t number) {
    uint64_t block = caller->warp->block->index,
             thread = block * MOST_BLOCK_THREADS + warp_thread(caller->warp, caller->lane);
    return (GridOrigin){number,
                        stream == FIRE_AND_FORGET  ? number << 2
                        : stream < THREADS_STREAM  ? block << 2 | 1
                        : stream == THREADS_STREAM ? thread << 2 | 2
                                                   : stream << 2 | 3,
                        stream == TAIL_STREAM};
}

static DeviceStatus enqueue(const Caller *caller, Child *child, uint64_t stream) {
    Launch *launch = caller->launch;
    GridTree *tree = launch->tree;
    child->source = caller->insn->source;
    child->depth = tree->depth + 1;
    pthread_mutex_lock(&launch->lock);
    bool fits = tree->pending < launch->sim->most_pending;
    uint64_t number = ++tree->child_count;
    if (fits) {
        child->origin = origin_of(caller, stream, number);
        ChildList *list = stream == TAIL_STREAM ? &tree->tails : &tree->children;
        *(list->last ? &list->last->next : &list->first) = child;
        list->last = child;
        tree->pending++;
    }
    pthread_mutex_unlock(&launch->lock);
    if (!fits) {
        launch->sim->refused_children++;
        free(child);
        return DEVICE_cudaErrorLaunchPendingCountExceeded;
    }
    OBSERVE(caller->warp->executor, launched, caller->warp, caller->lane, number);
    return DEVICE_cudaSuccess;
}

// The kernel is the first argument, and the shapes and the shared bytes follow one another.
static Configuration configuration_of(const Caller *caller, int grid_argument) {
    Configuration configuration = {caller->arguments[0], .shared = (uint32_t)caller->arguments[grid_argument + 2]};
    caller_argument(caller, grid_argument, configuration.grid, sizeof configuration.grid);
    caller_argument(caller, grid_argument + 1, configuration.block, sizeof configuration.block);
    return configuration;
}

static DeviceStatus new_buffer(const Caller *caller, uint64_t size, Configuration configuration, uint64_t *address) {
    HeapBlock buffer;
    if (size > LARGEST_PARAMETERS)
        return DEVICE_cudaErrorInvalidValue;
    if (!heap_allocate(&caller->launch->sim->heap, (HeapRequest){HEAP_PARAMETERS, size, sizeof configuration, 0},
                       &buffer))
        return DEVICE_cudaErrorMemoryAllocation;
    memcpy(buffer.host + size, &configuration, sizeof configuration);
    *address = buffer.address;
    return DEVICE_cudaSuccess;
}

// cudaGetParameterBuffer(alignment, size)
DeviceStatus child_buffer(const Caller *caller, uint64_t *value) {
    return new_buffer(caller, caller->arguments[1], (Configuration){0}, value);
}

// cudaGetParameterBufferV2(kernel, grid, block, shared)
DeviceStatus child_buffer_v2(const Caller *caller, uint64_t *value) {
    SimProgram *program = NULL;
    DeviceStatus status = caller_kernel(caller, caller->arguments[0], &program);
    return status ? status : new_buffer(caller, program->parameter_bytes, configuration_of(caller, 1), value);
}

static Shape shape_of(const uint32_t axis[3]) {
    return (Shape){{axis[0], axis[1], axis[2]}};
}

static DeviceStatus enqueue_grid(const Caller *caller, Configuration configuration, HeapBlock buffer, uint64_t stream) {
    SimProgram *program = NULL;
    DeviceStatus status = caller_kernel(caller, configuration.kernel, &program);
    if (status)
        return status;
    Grid grid = {program, shape_of(configuration.grid), shape_of(configuration.block), configuration.shared,
                 .parameters = NULL};
    KernelNeeds needs = sim_needs(program);
    Error refusal;
    if (!limits_check_launch(grid.grid, grid.block, grid.shared, &needs, &refusal))
        return DEVICE_cudaErrorInvalidConfiguration;
    Child *child = must(calloc(1, sizeof *child + program->parameter_bytes + sizeof(uint64_t)));
    child->grid = grid;
    child->grid.parameters = child->parameters;
    if (buffer.host)
        memcpy(child->parameters, buffer.host,
               buffer.size < program->parameter_bytes ? buffer.size : program->parameter_bytes);
    return enqueue(caller, child, stream);
}

static bool find_buffer(const Caller *caller, uint64_t address, HeapBlock *buffer) {
    return heap_find(&caller->launch->sim->heap, address, buffer) == HEAP_LIVE && buffer->use == HEAP_PARAMETERS &&
           buffer->address == address;
}

// NOLINTBEGIN(readability-non-const-parameter): all are of the type RuntimeCall

// cudaLaunchDevice(kernel, buffer, grid, block, shared, stream). A kernel without parameters needs no buffer.
DeviceStatus child_launch(const Caller *caller, uint64_t *value) {
    (void)value;
    HeapBlock buffer = {0};
    if (caller->arguments[1] && !find_buffer(caller, caller->arguments[1], &buffer))
        return DEVICE_cudaErrorInvalidValue;
    DeviceStatus status = enqueue_grid(caller, configuration_of(caller, 2), buffer, caller->arguments[5]);
    heap_release(&caller->launch->sim->heap, buffer.address, HEAP_PARAMETERS);
    return status;
}

// cudaLaunchDeviceV2(buffer, stream)
DeviceStatus child_launch_v2(const Caller *caller, uint64_t *value) {
    (void)value;
    HeapBlock buffer;
    if (!find_buffer(caller, caller->arguments[0], &buffer))
        return DEVICE_cudaErrorInvalidValue;
    Configuration configuration;
    memcpy(&configuration, buffer.host + buffer.size, sizeof configuration);
    DeviceStatus status = enqueue_grid(caller, configuration, buffer, caller->arguments[1]);
    heap_release(&caller->launch->sim->heap, buffer.address, HEAP_PARAMETERS);
    return status;
}

static DeviceStatus enqueue_transfer(const Caller *caller, Transfer transfer, uint64_t kind, uint64_t stream) {
    if (kind != COPY_DEVICE_TO_DEVICE && kind != COPY_DEFAULT)
        return DEVICE_cudaErrorInvalidMemcpyDirection;
    if (transfer.width > transfer.to_pitch || (!transfer.fills && transfer.width > transfer.from_pitch))
        return DEVICE_cudaErrorInvalidPitchValue;
    if (!transfer.width)
        return DEVICE_cudaSuccess;
    Child *child = must(calloc(1, sizeof *child));
    child->transfer = transfer;
    return enqueue(caller, child, stream);
}

// cudaMemcpyAsync(to, from, size, kind, stream)
DeviceStatus child_copy(const Caller *caller, uint64_t *value) {
    (void)value;
    const uint64_t *a = caller->arguments;
    return enqueue_transfer(caller, (Transfer){a[0], a[2], a[1], a[2], a[2], 1, false}, a[3], a[4]);
}

// cudaMemcpy2DAsync(to, pitch, from, pitch, width, height, kind, stream)
DeviceStatus child_copy_2d(const Caller *caller, uint64_t *value) {
    (void)value;
    const uint64_t *a = caller->arguments;
    return enqueue_transfer(caller, (Transfer){a[0], a[1], a[2], a[3], a[4], a[5], false}, a[6], a[7]);
}

// cudaMemsetAsync(to, byte, size, stream)
DeviceStatus child_fill(const Caller *caller, uint64_t *value) {
    (void)value;
    const uint64_t *a = caller->arguments;
    return enqueue_transfer(caller, (Transfer){a[0], a[2], a[1], 0, a[2], 1, true}, COPY_DEFAULT, a[3]);
}

// cudaMemset2DAsync(to, pitch, byte, width, height, stream)
DeviceStatus child_fill_2d(const Caller *caller, uint64_t *value) {
    (void)value;
    const uint64_t *a = caller->arguments;
    return enqueue_transfer(caller, (Transfer){a[0], a[1], a[2], 0, a[3], a[4], true}, COPY_DEFAULT, a[5]);
}

static DeviceStatus note_event_call(const Caller *caller, bool waits, uint64_t event, uint64_t stream) {
    GridTree *tree = caller->launch->tree;
    pthread_mutex_lock(&caller->launch->lock);
    *ARENA_PUSH(&tree->arena, tree->event_calls, tree->event_call_count) =
        (EventCall){waits, event, origin_of(caller, stream, 0).stream, tree->child_count};
    pthread_mutex_unlock(&caller->launch->lock);
    return DEVICE_cudaSuccess;
}

// cudaEventRecord(event, stream)
DeviceStatus child_record_event(const Caller *caller, uint64_t *value) {
    (void)value;
    return note_event_call(caller, false, caller->arguments[0], caller->arguments[1]);
}

// cudaStreamWaitEvent(stream, event, flags)
DeviceStatus child_await_event(const Caller *caller, uint64_t *value) {
    (void)value;
    return note_event_call(caller, true, caller->arguments[1], caller->arguments[0]);
}

// NOLINTEND(readability-non-const-parameter)

static uint8_t *host_of(Sim *sim, uint64_t address, uint64_t size) {
    HeapBlock block;
    if (heap_find(&sim->heap, address, &block) != HEAP_LIVE)
        return memory_host(&sim->memory, address, size);
    return range_holds(block.address, block.size, address, size) ? block.host + (address - block.address) : NULL;
}

static bool run_transfer(Sim *sim, const Child *child, const SimRun *run, Error *error) {
    const Transfer *transfer = &child->transfer;
    for (uint64_t row = 0; row < transfer->height; row++) {
        uint8_t *to = host_of(sim, transfer->to + row * transfer->to_pitch, transfer->width);
        const uint8_t *from =
            transfer->fills ? to : host_of(sim, transfer->from + row * transfer->from_pitch, transfer->width);
        if (!to || !from) {
            error_fill(error, ERROR_RUN, "out-of-bounds", child->source->file, child->source->line,
                       "a kernel's %s of %s does not lie within one allocation of global memory",
                       transfer->fills ? "memset" : "memcpy", label_bytes((double)transfer->width).text);
            error->id = MESSAGE_OUT_OF_BOUNDS_COPY;
            return false;
        }
        if (transfer->fills)
            memset(to, (uint8_t)transfer->from, transfer->width);
        else
            memmove(to, from, transfer->width);
        TransferEvent done = {child->source,
                              child->origin,
                              child->depth,
                              row,
                              transfer->to + row * transfer->to_pitch,
                              transfer->fills ? 0 : transfer->from + row * transfer->from_pitch,
                              transfer->width,
                              to};
        memory_note_copied(&sim->memory, done.to, done.from, done.size);
        for (int i = 0; i < run->observer_count; i++)
            if (run->observers[i]->transferred)
                run->observers[i]->transferred(run->context, &done);
    }
    return true;
}

static bool run_child(Sim *sim, const Child *child, GridTree *tree, const SimRun *run, Error *error) {
    const Grid *grid = &child->grid;
    if (!grid->program)
        return run_transfer(sim, child, run, error);
    tree->depth = child->depth;
    tree->origin = child->origin;
    tree->event_calls = NULL;
    tree->event_call_count = 0;
    arena_free(&tree->arena);
    return grid_run(grid, tree, run, error);
}

static Child *put_before(ChildList *list, Child *rest) {
    if (!list->last)
        return rest;
    list->last->next = rest;
    Child *first = list->first;
    *list = (ChildList){0};
    return first;
}

// A list of work instead of recursion, since grids may nest to any depth.
bool grid_tree_run(const Grid *root, const SimRun *run, Error *error) {
    GridTree tree = {0};
    bool ok = grid_run(root, &tree, run, error);
    for (Child *waiting = NULL;;) {
        Child *child = put_before(&tree.children, put_before(&tree.tails, waiting));
        if (!child) {
            arena_free(&tree.arena);
            return ok;
        }
        waiting = child->next;
        tree.pending--;
        ok = ok && run_child(root->program->module->sim, child, &tree, run, error);
        free(child);
    }
}
