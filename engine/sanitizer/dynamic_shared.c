// The observer that remarks on extern __shared__ arrays that are used as if they lay apart: a value that was written
// under one name is overwritten under another, and then read under the first.
#include "observe/observers.h"
#include "sanitizer/violations.h"
#include "sim/fault.h"
#include "sim/window.h"

#include <stdlib.h>

// Of one byte: the last store, and the array of the last store under another name.
typedef struct {
    const Insn *store;
    const SharedVariable *array, *overwritten;
} NamedByte;

typedef struct {
    const Launch *launch;
    Arena arena;
    NamedByte **blocks; // by slot
    int slot_count;
    Violations violations;
} NamesCore;

static void *begin_grid(void *context, const Launch *launch) {
    int count = 0;
    for (int i = 0; i < launch->program->shared_count; i++)
        count += launch->program->shared[i].dynamic;
    return count > 1 && launch->dynamic_shared ? context : NULL;
}

static void *begin_core(void *grid) {
    (void)grid;
    return must(calloc(1, sizeof(NamesCore)));
}

static void end_core(void *state) {
    NamesCore *core = state;
    if (core->launch)
        violations_hand_in(&core->violations, core->launch);
    arena_free(&core->arena);
    free(core);
}

static void begin_block(void *state, const Block *block) {
    NamesCore *core = state;
    core->launch = block->warps->executor->launch;
    if (block->slot == core->slot_count)
        *ARENA_PUSH(&core->arena, core->blocks, core->slot_count) =
            ARENA_NEW(&core->arena, NamedByte, core->launch->dynamic_shared);
    memset(core->blocks[block->slot], 0, core->launch->dynamic_shared * sizeof(NamedByte));
}

static void on_access(void *state, const AccessEvent *event) {
    NamesCore *core = state;
    const SharedVariable *array =
        event->space == PTX_SHARED ? shared_variable_at(core->launch, event->window.address) : NULL;
    const int slot = event->warp->block->slot;
    if (!array || !array->dynamic || event_owner(event) != event->warp->block)
        return;
    EACH_LANE_IN(lane, event->mask) {
        NamedByte *bytes = core->blocks[slot] + event_offset(event, lane);
        if (event->access != ACCESS_WRITE && bytes->overwritten == array)
            FINDING_SAY(violations_add(&core->violations, MESSAGE_DYNAMIC_SHARED_OVERLAP, event->insn, bytes->store,
                                       event->warp, lane, 1),
                        M_("%s reads from %s what line %d has written to %s. All extern __shared__ arrays begin at the "
                           "same address. Declare one, and let a pointer mark where the second part begins."),
                        array->name, bytes->store->source->line, bytes->array->name);
        for (NamedByte *byte = bytes; event->access != ACCESS_READ && byte < bytes + event->size; byte++)
            *byte = (NamedByte){event->insn, array, byte->array == array ? byte->overwritten : byte->array};
    }
}

const SimObserver dynamic_shared_observer = {.grid_begin = begin_grid,
                                             .core_begin = begin_core,
                                             .core_end = end_core,
                                             .block_begin = begin_block,
                                             .access = on_access};
