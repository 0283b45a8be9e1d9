#include "worker/sparse.h"

#include "base/bulk.h"
#include "base/pages.h"
#include "observe/sites.h"
#include "sim/bulk_copy.h"
#include "sim/product.h"
#include "sim/warp.h"
#include "sim/written.h"
#include "worker/execute.h"

#include <sched.h>
#include <stdlib.h>

enum { PIECE = 256 }; // bytes that are made together
enum { PIECE_EMPTY, PIECE_FILLING, PIECE_FULL };

// Nanoseconds, roughly: for an instruction of a warp, for the line of memory that it goes to, and for a warp's start.
static const double INSTRUCTION_COST = 7, SHARED_COST = 30, LINE_COST = 90, SECTOR_COST = 25, WARP_COST = 150;
// The same for each word of an asynchronous access, and for each multiply-add of the tensor cores.
static const double ASYNC_COST = 300, PRODUCT_COST = 2;

typedef struct SparseBuffer {
    Array array; // its data is the device's
    uint8_t *written;
    _Atomic uint8_t *pieces; // NULL if it starts unwritten
    bool is_zeroed;
} SparseBuffer;

DeviceLaunch *sparse_launch(const Job *job) {
    return &job->steps[job->step_count - 1].launch;
}

static bool joins_blocks(const Insn *insn) {
    bool is_global = insn->space == PTX_GLOBAL || insn->space == PTX_GENERIC;
    return (insn->role == ROLE_ATOMIC && is_global) || (insn->role == ROLE_CALL && insn->call->builtin) ||
           (insn->run == op_poll && insn[-1].space != PTX_SHARED) ||
           (insn->run == op_fence && !strstr(insn->source->opcode, ".cta"));
}

// A variable in global memory would keep what a trial block has written. One that the code never names does no harm:
// NVRTC makes such a variable of each static constant in a class.
static bool names_global_variable(const PtxStatement *statement) {
    for (int i = 0; statement && i < statement->operand_count; i++) {
        const PtxVariable *variable = statement->operands[i].variable;
        if (variable && variable->space == PTX_GLOBAL && (!variable->initial || variable->relocation_count))
            return true;
    }
    return false;
}

// A bulk copy tells of what it reads only afterwards, which is too late to make those inputs.
bool sparse_fits(const Job *job) {
    for (int i = 0; i < job->step_count; i++)
        if (i == job->step_count - 1 ? job->steps[i].kind != STEP_LAUNCH
                                     : job->steps[i].kind != STEP_ZERO && job->steps[i].kind != STEP_COPY)
            return false;
    const SimProgram *program = sparse_launch(job)->kernel.handle;
    for (int i = 0; i < program->insn_count; i++)
        if (joins_blocks(&program->code[i]) || program->code[i].run == op_bulk_copy ||
            names_global_variable(program->code[i].source))
            return false;
    return !program->kernel->ptx->cluster[0];
}

static void make_piece(const SparseBuffer *buffer, uint64_t number) {
    uint8_t empty = PIECE_EMPTY;
    if (atomic_compare_exchange_strong(&buffer->pieces[number], &empty, PIECE_FILLING)) {
        uint64_t size = element_size(buffer->array.type), bytes = array_bytes(&buffer->array);
        uint64_t start = number * PIECE, end = bytes - start < PIECE ? bytes : start + PIECE;
        if (!buffer->is_zeroed)
            array_fill_part(&buffer->array, start / size, end / size);
        written_mark(buffer->written, start, end - start);
        buffer->pieces[number] = PIECE_FULL;
    }
    while (buffer->pieces[number] != PIECE_FULL)
        sched_yield();
}

static uint64_t piece_count(const SparseBuffer *buffer) {
    return (array_bytes(&buffer->array) + PIECE - 1) / PIECE;
}

bool sparse_open(Sparse *sparse, const Device *device, Job *job, Error *error) {
    *sparse = (Sparse){device, job, .written.drops_values = true};
    sparse->buffers = ARENA_NEW(&sparse->arena, SparseBuffer, job->buffer_count);
    if (job->replay)
        return true;
    for (const JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        if (step->kind == STEP_ZERO)
            sparse->buffers[step->to].is_zeroed = true;
    for (int i = 0; i < job->buffer_count; i++) {
        JobBuffer *buffer = &job->buffers[i];
        SparseBuffer *own = &sparse->buffers[i];
        SimRegion region;
        buffer->on_device.is_sparse = true;
        if (!device->ops->allocate(device->state, &buffer->on_device, error))
            return false;
        memory_nearest(&((const SimProgram *)sparse_launch(job)->kernel.handle)->module->sim->memory,
                       buffer->on_device.address, &region);
        own->array = buffer->array;
        own->array.data = region.host;
        own->array.source = array_source(&sparse->arena, &buffer->array, buffer->fill);
        own->written = region.written;
        if (buffer->is_input || own->is_zeroed)
            pages_prefer_small(own->pieces = must(bulk_new(piece_count(own))), piece_count(own));
    }
    for (const JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        for (uint64_t i = 0; step->kind == STEP_COPY && sparse->buffers[step->from].pieces &&
                             i < piece_count(&sparse->buffers[step->from]);
             i++)
            make_piece(&sparse->buffers[step->from], i);
    return arguments_bind_buffers(device, job, 0, error) && variables_copy_ahead(device, job, error);
}

void sparse_close(Sparse *sparse) {
    for (int i = 0; !sparse->job->replay && i < sparse->job->buffer_count; i++) {
        DeviceBuffer *there = &sparse->job->buffers[i].on_device;
        if (sparse->buffers[i].pieces)
            bulk_free((void *)sparse->buffers[i].pieces, piece_count(&sparse->buffers[i]));
        if (there->address)
            sparse->device->ops->release(sparse->device->state, there);
        there->address = 0;
        there->is_sparse = false;
    }
    sparse_launch(sparse->job)->sample = NULL;
    touches_free(&sparse->written);
    arena_free(&sparse->arena);
}

typedef struct {
    Sparse *sparse;
    const SimProgram *program;
    double nanoseconds, *costs; // the second by basic block, once it has run
    Touches of_block, written;
    Arena arena;
    BlockWrites *writes;
    int write_count;
    uint64_t scaled_bytes;
    bool is_in_place;
} SparseCore;

static void *begin_grid(void *context, const Launch *launch) {
    (void)context;
    return launch->sample->context;
}

static void *begin_core(void *sparse) {
    SparseCore *core = must(calloc(1, sizeof *core));
    core->sparse = sparse;
    core->program = sparse_launch(core->sparse->job)->kernel.handle;
    core->costs = ARENA_NEW(&core->arena, double, core->program->basic_block_count);
    return core;
}

static void end_core(void *state) {
    SparseCore *core = state;
    Sparse *sparse = core->sparse;
    sparse->nanoseconds += core->nanoseconds;
    sparse->scaled_bytes += core->scaled_bytes;
    sparse->is_in_place |= core->is_in_place;
    touches_merge(&sparse->written, &core->written);
    for (int i = 0; i < core->write_count; i++)
        *ARENA_PUSH(&sparse->arena, sparse->writes, sparse->write_count) = core->writes[i];
    touches_free(&core->of_block);
    touches_free(&core->written);
    arena_free(&core->arena);
    free(core);
}

static void end_block(void *state, const Block *block) {
    SparseCore *core = state;
    const Job *job = core->sparse->job;
    TouchedRuns runs = touches_runs(&core->of_block, ACCESS_WRITE);
    core->nanoseconds += WARP_COST * block->warps->executor->launch->warps_per_block;
    core->scaled_bytes += runs.bytes * block->weight;
    if (runs.bytes)
        *ARENA_PUSH(&core->arena, core->writes, core->write_count) =
            (BlockWrites){block->index, runs.bytes, runs.first - job->buffers[job->output].on_device.address,
                          runs.second ? runs.second - runs.first : 0};
    touches_merge(&core->written, &core->of_block);
    touches_free(&core->of_block);
}

static double cost_of_basic_block(const SimProgram *program, int number) {
    const BasicBlock *own = &program->basic_blocks[number];
    uint32_t end = number + 1 < program->basic_block_count ? own[1].entry : (uint32_t)program->insn_count;
    double cost = INSTRUCTION_COST * (own->end - own->first);
    for (uint32_t i = own->entry; i < end; i++) {
        const Product *product = insn_product(&program->code[i]);
        cost += product ? PRODUCT_COST * product->m * product->n * product->k : 0;
    }
    return cost;
}

static void on_basic_block(void *state, const Warp *warp, uint32_t number, uint32_t mask) {
    (void)warp, (void)mask;
    SparseCore *core = state;
    if (!core->costs[number])
        core->costs[number] = cost_of_basic_block(core->program, (int)number);
    core->nanoseconds += core->costs[number];
}

static void on_access(void *state, const AccessEvent *event) {
    SparseCore *core = state;
    const Job *job = core->sparse->job;
    int index = 0;
    while (event->space == PTX_GLOBAL && index < job->buffer_count &&
           job->buffers[index].on_device.address != event->window.address)
        index++;
    const uint32_t words = (event->size + 3) / 4;
    core->nanoseconds +=
        event->space == PTX_GLOBAL ? LINE_COST : words * (event->insn->async ? ASYNC_COST : SHARED_COST);
    core->is_in_place |=
        event->space == PTX_GLOBAL && event->access != (index == job->output ? ACCESS_WRITE : ACCESS_READ);
    if (event->space != PTX_GLOBAL || index == job->buffer_count)
        return;
    const SparseBuffer *buffer = &core->sparse->buffers[index];
    uint64_t last = UINT64_MAX;
    EACH_LANE_IN(lane, event->mask) {
        uint64_t number = event_offset(event, lane) / PIECE;
        if (number != last && buffer->pieces && buffer->pieces[number] != PIECE_FULL)
            make_piece(buffer, number);
        core->nanoseconds += number != last ? SECTOR_COST : 0;
        last = number;
    }
    core->of_block.drops_values = true;
    if (index == job->output && event->access != ACCESS_READ)
        touches_add_lanes(&core->of_block, event, ACCESS_WRITE);
}

void sparse_attach(Sparse *sparse, BlockSample *sample) {
    static const SimObserver observer = {.grid_begin = begin_grid,
                                         .core_begin = begin_core,
                                         .core_end = end_core,
                                         .block_end = end_block,
                                         .basic_block = on_basic_block,
                                         .access = on_access,
                                         .outlasts_faults = true};
    sample->observer = &observer;
    sample->context = sparse;
    sparse_launch(sparse->job)->sample = sample;
}

bool sparse_run(Sparse *sparse, BlockSample sample, Error *error) {
    const Device *device = sparse->device;
    DeviceAnalysis analysis;
    sparse_attach(sparse, &sample);
    device->ops->analyser->begin(device->state, (AnalysisWish){.lock_step = sparse->job->lock_step});
    bool ok = device->ops->launch(device->state, sparse_launch(sparse->job), error);
    device->ops->analyser->end(device->state, &analysis);
    sparse_launch(sparse->job)->sample = NULL;
    launches_free(&analysis.launches);
    findings_free(&analysis.findings);
    return ok;
}

Array sparse_output(const Sparse *sparse) {
    return sparse->buffers[sparse->job->output].array;
}

bool sparse_has_written(const Sparse *sparse, uint64_t index) {
    const DeviceBuffer *output = &sparse->job->buffers[sparse->job->output].on_device;
    return touches_hold(&sparse->written, ACCESS_WRITE, output->address + index * output->element_size);
}
