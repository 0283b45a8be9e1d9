#include "sanitizer/memory_taint.h"
#include "sim/exchange.h"

#include <stdlib.h>

typedef struct {
    RegisterTaint registers;
    uint32_t *stacks;      // an origin for each byte of each lane's
    uint64_t stack_in_use; // the bytes beyond hold leftovers
    Taint passed;          // what it has last put into local memory, as it does the arguments of printf
    int passed_on_line;
} WarpTaint;

typedef struct BlockTaint {
    WarpTaint *warps;
    uint32_t *shared;  // an origin for each byte
    bool is_in_shared; // or else those are leftovers
} BlockTaint;

static WarpTaint *warp_of(const MemoryTaint *memory, const Warp *warp) {
    return &memory->blocks[warp->block->slot].warps[warp->index];
}

RegisterTaint *memory_taint_registers(const MemoryTaint *memory, const Warp *warp) {
    return &warp_of(memory, warp)->registers;
}

GarbageRead *memory_taint_read_of(MemoryTaint *memory, uint32_t origin) {
    GarbageRead *read = table_get(&memory->by_origin, origin, sizeof *read);
    if (!read->blamed) {
        read->blamed = memory->launch->program->code + origin;
        *ARENA_PUSH(&memory->arena, memory->reads, memory->read_count) = read;
    }
    return read;
}

void memory_taint_begin_block(MemoryTaint *memory, const Block *block) {
    const Launch *launch = memory->launch;
    while (memory->block_count <= block->slot)
        ARENA_PUSH(&memory->arena, memory->blocks, memory->block_count)->warps =
            ARENA_NEW(&memory->arena, WarpTaint, launch->warps_per_block);
    BlockTaint *own = &memory->blocks[block->slot];
    own->is_in_shared = false;
    for (WarpTaint *warp = own->warps; memory->has_any && warp < own->warps + launch->warps_per_block; warp++) {
        warp->registers.in_use = false;
        warp->stack_in_use = warp->passed.lanes = 0;
    }
}

uint32_t *memory_taint_stack(MemoryTaint *memory, const Warp *warp, uint32_t lane, uint64_t size) {
    WarpTaint *own = warp_of(memory, warp);
    size_t room = memory->launch->stack_bytes;
    own->stacks = own->stacks ? own->stacks : must(malloc((WARP_SIZE * room + 1) * sizeof *own->stacks));
    if (size > own->stack_in_use) {
        EACH_LANE(other)
            memset(own->stacks + other * room + own->stack_in_use, 0, (size - own->stack_in_use) * sizeof *own->stacks);
        own->stack_in_use = size;
    }
    return own->stacks + lane * room;
}

static uint32_t *shared_origins(MemoryTaint *memory, BlockTaint *block) {
    size_t count = memory->launch->shared_bytes + 1;
    block->shared = block->shared ? block->shared : ARENA_NEW(&memory->arena, uint32_t, count);
    if (!block->is_in_shared)
        memset(block->shared, 0, count * sizeof *block->shared);
    block->is_in_shared = true;
    return block->shared;
}

static uint32_t origin_of(Taint taint) {
    return (taint.origin + 1) << 1 | (taint.kind == TAINT_PART);
}

static Taint taint_from(uint32_t origin, uint32_t lanes) {
    return (Taint){.lanes = lanes, .origin = (origin >> 1) - 1, .kind = origin & 1 ? TAINT_PART : TAINT_VALUE};
}

void memory_taint_load(MemoryTaint *memory, const AccessEvent *event, unsigned element, Taint taint) {
    GarbageRead *read = memory_taint_read_of(memory, taint.origin);
    read->is_used |= event->access != ACCESS_READ || event->insn->fragments || event->insn->async;
    if (read->is_used)
        return;
    register_taint_loaded(memory_taint_registers(memory, event->warp), event->warp, event->insn->op[element], taint);
    memory->has_any = true;
    observers_trace_from(event);
}

Taint memory_taint_stored(const MemoryTaint *memory, const AccessEvent *store, unsigned element) {
    const RegisterTaint *registers = memory_taint_registers(memory, store->warp);
    bool is_plain = store->access == ACCESS_WRITE && !store->insn->fragments && !store->insn->async;
    return registers->in_use && is_plain ? register_taint_of(registers, store->insn->op[element], store->mask)
                                         : (Taint){0};
}

// An element is garbage if all its bytes are. A wider load may take in a neighbour that is then dropped.
static uint32_t origin_in(const uint32_t *origins, unsigned width) {
    for (unsigned i = 0; i < width; i++)
        if (!origins[i])
            return 0;
    return origins[0] == ORIGIN_UNREAD ? 0 : origins[0];
}

void memory_taint_access(MemoryTaint *memory, const AccessEvent *event, uint64_t start) {
    const Warp *warp = event->warp;
    BlockTaint *block = &memory->blocks[warp->block->slot];
    WarpTaint *own = warp_of(memory, warp);
    const unsigned width = event->insn->width;
    const bool is_local = event->space == PTX_LOCAL;
    for (unsigned element = 0; (element + 1) * width <= event->size; element++) {
        Taint stored = memory_taint_stored(memory, event, element);
        if (!stored.lanes && !(is_local ? own->stack_in_use : block->is_in_shared))
            continue;
        if (is_local && stored.lanes) {
            own->passed = stored;
            own->passed_on_line = event->insn->source->line;
        }
        EACH_LANE_IN(lane, event->mask) {
            uint64_t at = start + event_offset(event, lane) + (uint64_t)element * width;
            uint32_t *origins =
                (is_local ? memory_taint_stack(memory, warp, lane, at + width) : shared_origins(memory, block)) + at;
            for (unsigned i = 0; event->access == ACCESS_WRITE && i < width; i++)
                origins[i] = stored.lanes >> lane & 1 ? origin_of(stored) : 0;
            if (event->access != ACCESS_WRITE && origin_in(origins, width))
                memory_taint_load(memory, event, element, taint_from(origins[0], 1U << lane));
        }
    }
}

static void copy_origins(uint32_t *to_frame, Slot to, const uint32_t *from_frame, Slot from) {
    memcpy(to_frame + to.offset, from_frame + from.offset,
           (to.size < from.size ? to.size : from.size) * sizeof *to_frame);
}

void memory_taint_call(MemoryTaint *memory, const CallEvent *call) {
    WarpTaint *own = warp_of(memory, call->warp);
    const SimCall *slots = call->site->call;
    if (call->restores_registers && own->registers.in_use)
        register_taint_all(&own->registers, call->warp, call->callee, (Taint){0}, 1U << call->lane);
    if (!own->stack_in_use)
        return;
    uint32_t *stack = memory_taint_stack(memory, call->warp, call->lane, call->callee_frame + call->callee->frame_size);
    uint32_t *caller = stack + call->caller_frame, *callee = stack + call->callee_frame;
    for (int i = 0; call->returns && i < slots->result_count; i++)
        copy_origins(caller, slots->slots[i], callee, call->callee->slots[i]);
    if (call->returns)
        return;
    memset(callee, 0, call->callee->frame_size * sizeof *callee);
    for (int i = slots->result_count; i < slots->result_count + slots->argument_count; i++)
        copy_origins(callee, call->callee->slots[i], caller, slots->slots[i]);
}

void memory_taint_exchange(MemoryTaint *memory, const Warp *warp, const Insn *insn, uint32_t mask) {
    if (warp->traced && insn->inner != finish_shuffle && memory_taint_registers(memory, warp)->in_use)
        register_taint_voted(memory_taint_registers(memory, warp), warp, insn, mask);
}

void memory_taint_shuffled(MemoryTaint *memory, const Warp *warp, const Insn *insn, uint32_t mask,
                           const uint8_t *sources) {
    if (memory_taint_registers(memory, warp)->in_use)
        register_taint_shuffled(memory_taint_registers(memory, warp), warp, insn, mask, sources, 0);
}

// A plain store is followed when its access is told. The functions of the maths library branch on their argument, and
// only compute a value.
static void note_use(void *context, const Warp *warp, const Insn *use, Taint taint, TaintAction how, bool stored) {
    (void)warp;
    bool is_followed = (stored && !use->fragments && !use->async) || (how == TAINT_BRANCHES && use->source->in_toolkit);
    if (!is_followed && taint.kind != TAINT_UNSET)
        memory_taint_read_of(context, taint.origin)->is_used = true;
}

void memory_taint_step(MemoryTaint *memory, const Warp *warp, const Insn *insn) {
    WarpTaint *own = warp_of(memory, warp);
    if (!own->registers.in_use)
        return;
    if (insn->role == ROLE_CALL && insn->call->builtin && own->passed.lanes & warp->active &&
        own->passed_on_line == insn->source->line)
        note_use(memory, warp, insn, own->passed, TAINT_ACTS, false);
    register_taint_step(&own->registers, warp, insn, note_use, memory);
}

void memory_taint_free(MemoryTaint *memory) {
    for (int slot = 0; slot < memory->block_count; slot++) {
        for (int i = 0; i < memory->launch->warps_per_block; i++) {
            register_taint_free(&memory->blocks[slot].warps[i].registers);
            free(memory->blocks[slot].warps[i].stacks);
        }
    }
    table_free(&memory->by_origin);
    arena_free(&memory->arena);
}
