// From an address in some state space to the range of host memory that holds it.
#pragma once
#include "sim/observer.h"

// The space that a generic address lies in. The address becomes one of that space.
ALWAYS_INLINE PtxSpace space_of_generic(uint64_t *address) {
    uint64_t window = *address >> 32 << 32;
    PtxSpace space = window == SIM_SHARED_WINDOW  ? PTX_SHARED
                     : window == SIM_LOCAL_WINDOW ? PTX_LOCAL
                     : window == SIM_PARAM_WINDOW ? PTX_PARAM
                                                  : PTX_GLOBAL;
    *address -= space == PTX_GLOBAL ? 0 : window;
    return space;
}

ALWAYS_INLINE uint64_t rank_bits_of(const Launch *launch, uint64_t shared_address) {
    return launch->cluster_size == 1 ? 0 : shared_address >> SHARED_RANK_SHIFT << SHARED_RANK_SHIFT;
}

ALWAYS_INLINE const SharedVariable *shared_variable_at(const Launch *launch, uint64_t address) {
    const SimProgram *program = launch->program;
    uint64_t index = ((address - rank_bits_of(launch, address)) >> SHARED_SLOT_SHIFT) - 1;
    return index < (uint64_t)program->shared_count ? &program->shared[index] : NULL;
}

// NULL if the cluster has no such block.
ALWAYS_INLINE const Block *shared_owner(const Warp *warp, uint64_t address) {
    const Launch *launch = warp->executor->launch;
    if (!rank_bits_of(launch, address))
        return warp->block;
    const Block *owner = address >> SHARED_RANK_SHIFT <= launch->cluster_size ? warp->block->leader : NULL;
    while (owner && owner->rank != shared_rank_of((uint32_t)address))
        owner = owner->next;
    return owner;
}

ALWAYS_INLINE const Block *event_owner(const AccessEvent *event) {
    return shared_owner(event->warp, event->window.address);
}

// A block's memory goes with its last thread.
ALWAYS_INLINE Window shared_window(const Warp *warp, uint64_t address) {
    const Launch *launch = warp->executor->launch;
    const Block *owner = shared_owner(warp, address);
    uint64_t rank_bits = rank_bits_of(launch, address);
    const SharedVariable *variable = shared_variable_at(launch, address);
    if (!variable || !owner || (rank_bits && !owner->live_warps))
        return (Window){0};
    return (Window){.address =
                        rank_bits + shared_slot_start((int)(variable - launch->program->shared)) + variable->offset,
                    .size = variable->dynamic ? launch->dynamic_shared : variable->size,
                    .host = owner->shared + variable->offset};
}

// The window that holds or is nearest to the address; one of size 0 if there is none.
ALWAYS_INLINE Window window_at(const Warp *warp, const Insn *insn, uint32_t lane, PtxSpace space, uint64_t address,
                               Access access) {
    const Launch *launch = warp->executor->launch;
    if (space == PTX_SHARED)
        return shared_window(warp, address);
    if (space == PTX_LOCAL)
        return (Window){.address = 0, .size = warp->stack_top[lane], .host = lane_stack(warp, lane)};
    if (space == PTX_PARAM)
        return (Window){.address = 0,
                        .size = access == ACCESS_READ ? launch->program->parameter_bytes : 0,
                        .host = launch->parameters};
    Window *last = &warp->executor->windows[insn->site];
    if (address - last->address >= last->size) {
        if (heap_claims(address)) { // never remembered, since it can be freed at any time
            HeapBlock block;
            heap_find(&launch->sim->heap, address, &block);
            return (Window){.address = block.address, .size = block.size, .host = block.host};
        }
        SimRegion region;
        bool allowed =
            memory_nearest(&launch->sim->memory, address, &region) && (access == ACCESS_READ || !region.read_only);
        *last =
            allowed ? (Window){region.address, region.size, region.host, region.written, region.pinned} : (Window){0};
    }
    return *last;
}

ALWAYS_INLINE uint64_t lane_address(const Warp *warp, const Insn *insn, uint32_t lane) {
    uint32_t row = insn->op[ADDRESS_OPERAND];
    return insn->narrow ? (uint32_t)(row32(warp, row)[lane] + (uint32_t)insn->offset)
                        : row64(warp, row)[lane] + (uint64_t)insn->offset;
}
