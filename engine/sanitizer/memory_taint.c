#include "sanitizer/memory_taint.h"
#include "sim/exchange.h"

enum { WORD = 4 };

typedef struct BlockTaint {
    RegisterTaint *warps;
    uint32_t *origins; // by word of shared memory: 0, or 1 + the place in the code of the read that its garbage is from
    bool spread;       // some of them are not 0
} BlockTaint;

static RegisterTaint *register_taint_of(const MemoryTaint *memory, const Warp *warp) {
    return &memory->blocks[warp->block->slot].warps[warp->index];
}

static bool *is_used(const MemoryTaint *memory, uint32_t origin) {
    return &memory->used[memory->launch->program->code[origin].site];
}

void memory_taint_begin_block(MemoryTaint *memory, const Block *block) {
    const Launch *launch = memory->launch;
    if (!memory->used)
        memory->used = ARENA_NEW(&memory->arena, bool, launch->program->site_count + 1);
    while (memory->block_count <= block->slot)
        ARENA_PUSH(&memory->arena, memory->blocks, memory->block_count)->warps =
            ARENA_NEW(&memory->arena, RegisterTaint, launch->warps_per_block);
    BlockTaint *own = &memory->blocks[block->slot];
    own->spread = false;
    for (int i = 0; i < launch->warps_per_block; i++)
        own->warps[i].in_use = false;
}

static void load(MemoryTaint *memory, const AccessEvent *event, uint32_t lane, unsigned element, uint32_t origin) {
    if (*is_used(memory, origin))
        return;
    register_taint_loaded(register_taint_of(memory, event->warp), event->warp, event->insn->op[element],
                          (Taint){.lanes = 1U << lane, .origin = origin});
    memory->has_any = true;
    observers_trace_from(event);
}

void memory_taint_read(MemoryTaint *memory, const AccessEvent *event, uint32_t lane, unsigned elements) {
    EACH_LANE_IN(element, elements)
        load(memory, event, lane, element, (uint32_t)(event->insn - memory->launch->program->code));
}

void memory_taint_access_shared(MemoryTaint *memory, const AccessEvent *event, uint64_t start) {
    BlockTaint *own = &memory->blocks[event->warp->block->slot];
    const Taint storing = memory->storing;
    memory->storing.lanes &= ~event->mask;
    if (storing.lanes && !own->spread) {
        size_t words = memory->launch->shared_bytes / WORD + 1;
        own->origins = own->origins ? own->origins : ARENA_NEW(&memory->arena, uint32_t, words);
        memset(own->origins, 0, words * sizeof *own->origins);
        own->spread = true;
    }
    EACH_LANE_IN(lane, own->spread ? event->mask : 0) {
        for (uint32_t within = 0; within < event->size;
             within += event->insn->width < WORD ? event->insn->width : WORD) {
            uint32_t *origin = &own->origins[(start + event_offset(event, lane) + within) / WORD];
            if (event->access == ACCESS_WRITE)
                *origin = storing.lanes >> lane & 1 ? storing.origin + 1 : 0;
            else if (*origin && event->access == ACCESS_ATOMIC)
                *is_used(memory, *origin - 1) = true;
            else if (*origin)
                load(memory, event, lane, within / event->insn->width, *origin - 1);
        }
    }
}

void memory_taint_exchange(MemoryTaint *memory, const Warp *warp, const Insn *insn, uint32_t mask) {
    if (warp->traced && insn->inner != finish_shuffle && register_taint_of(memory, warp)->in_use)
        register_taint_voted(register_taint_of(memory, warp), warp, insn, mask);
}

void memory_taint_shuffled(MemoryTaint *memory, const Warp *warp, const Insn *insn, uint32_t mask,
                           const uint8_t *sources) {
    if (register_taint_of(memory, warp)->in_use)
        register_taint_shuffled(register_taint_of(memory, warp), warp, insn, mask, sources, 0);
}

// Whole words are followed through shared memory. Whatever goes where it cannot be followed counts as used.
static void note_use(void *context, const Warp *warp, const Insn *use, Taint taint, TaintAction how, bool stored) {
    (void)warp;
    (void)how;
    MemoryTaint *memory = context;
    if (stored && use->space == PTX_SHARED && use->width >= WORD && use->count == 1)
        memory->storing = taint;
    else
        *is_used(memory, taint.origin) = true;
}

void memory_taint_step(MemoryTaint *memory, const Warp *warp, const Insn *insn) {
    memory->storing.lanes = 0;
    if (register_taint_of(memory, warp)->in_use)
        register_taint_step(register_taint_of(memory, warp), warp, insn, note_use, memory);
}

void memory_taint_free(MemoryTaint *memory) {
    for (int slot = 0; slot < memory->block_count; slot++)
        for (int i = 0; i < memory->launch->warps_per_block; i++)
            register_taint_free(&memory->blocks[slot].warps[i]);
    arena_free(&memory->arena);
}
