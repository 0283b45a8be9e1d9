#include "sanitizer/garbage.h"

enum { WORD = 4 };

typedef struct GarbageBlock {
    Undefined *warps;
    uint32_t *origins; // by word of shared memory: 0, or 1 + the place in the code of the read that its garbage is from
    bool spread;       // some of them are not 0
} GarbageBlock;

static Undefined *undefined_of(const Garbage *garbage, const Warp *warp) {
    return &garbage->blocks[warp->block->slot].warps[warp->index];
}

static bool *is_used(const Garbage *garbage, uint32_t origin) {
    return &garbage->used[garbage->launch->program->code[origin].site];
}

void garbage_begin_block(Garbage *garbage, const Block *block) {
    const Launch *launch = garbage->launch;
    if (!garbage->used)
        garbage->used = ARENA_NEW(&garbage->arena, bool, launch->program->site_count + 1);
    while (garbage->block_count <= block->slot)
        ARENA_PUSH(&garbage->arena, garbage->blocks, garbage->block_count)->warps =
            ARENA_NEW(&garbage->arena, Undefined, launch->warps_per_block);
    GarbageBlock *own = &garbage->blocks[block->slot];
    own->spread = false;
    for (int i = 0; i < launch->warps_per_block; i++)
        own->warps[i].in_use = false;
}

static void load(Garbage *garbage, const AccessEvent *event, uint32_t lane, unsigned element, uint32_t origin) {
    if (*is_used(garbage, origin))
        return;
    undefined_loaded(undefined_of(garbage, event->warp), event->warp, event->insn->op[element],
                     (Taint){.lanes = 1U << lane, .origin = origin});
    garbage->has_any = true;
    observers_trace_from(event);
}

void garbage_read(Garbage *garbage, const AccessEvent *event, uint32_t lane, unsigned elements) {
    EACH_LANE_IN(element, elements)
        load(garbage, event, lane, element, (uint32_t)(event->insn - garbage->launch->program->code));
}

void garbage_access_shared(Garbage *garbage, const AccessEvent *event, uint64_t start) {
    GarbageBlock *own = &garbage->blocks[event->warp->block->slot];
    const Taint storing = garbage->storing;
    garbage->storing.lanes &= ~event->mask;
    if (storing.lanes && !own->spread) {
        size_t words = garbage->launch->shared_bytes / WORD + 1;
        own->origins = own->origins ? own->origins : ARENA_NEW(&garbage->arena, uint32_t, words);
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
                *is_used(garbage, *origin - 1) = true;
            else if (*origin)
                load(garbage, event, lane, within / event->insn->width, *origin - 1);
        }
    }
}

void garbage_exchange(Garbage *garbage, const Warp *warp, const Insn *insn, uint32_t mask) {
    if (warp->traced && insn->inner != finish_shuffle && undefined_of(garbage, warp)->in_use)
        undefined_voted(undefined_of(garbage, warp), warp, insn, mask);
}

void garbage_shuffled(Garbage *garbage, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources) {
    if (undefined_of(garbage, warp)->in_use)
        undefined_shuffled(undefined_of(garbage, warp), warp, insn, mask, sources, 0);
}

// Whole words are followed through shared memory. Whatever goes where it cannot be followed counts as used.
static void note_use(void *context, const Warp *warp, const Insn *use, Taint taint, const char *how, bool stored) {
    (void)warp;
    (void)how;
    Garbage *garbage = context;
    if (stored && use->space == PTX_SHARED && use->width >= WORD && use->count == 1)
        garbage->storing = taint;
    else
        *is_used(garbage, taint.origin) = true;
}

void garbage_step(Garbage *garbage, const Warp *warp, const Insn *insn) {
    garbage->storing.lanes = 0;
    if (undefined_of(garbage, warp)->in_use)
        undefined_step(undefined_of(garbage, warp), warp, insn, note_use, garbage);
}

void garbage_free(Garbage *garbage) {
    for (int slot = 0; slot < garbage->block_count; slot++)
        for (int i = 0; i < garbage->launch->warps_per_block; i++)
            undefined_free(&garbage->blocks[slot].warps[i]);
    arena_free(&garbage->arena);
}
