#include "sim/saved_block.h"

#include <stdlib.h>

static bool would_run_first(const Warp *warp, const Insn *insn) {
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && (path->depth != warp->depth ? path->depth > warp->depth : path->at <= insn))
            return false;
    return warp->turn == TURN_GOING && !warp->executor->impatient;
}

static void put(SavedBlock *saved, const void *bytes, size_t size) {
    text_append(&saved->bytes, bytes, size);
}

bool saved_block_make(const Warp *running, const Insn *insn, SavedBlock *saved) {
    const Launch *launch = running->executor->launch;
    Block block = *running->block;
    if (!would_run_first(running, insn))
        return false;
    block.first_warp = running->index;
    put(saved, &block, sizeof block);
    put(saved, block.shared, launch->shared_bytes);
    for (int i = 0; i < launch->warps_per_block; i++) {
        Warp warp = block.warps[i];
        if (i == running->index)
            warp_park(&warp, (Path){.at = insn, .lanes = warp.active, .depth = (uint16_t)warp.depth});
        put(saved, &warp, sizeof warp);
        put(saved, warp.rows, launch->program->row_bytes);
        EACH_LANE(lane) {
            put(saved, lane_stack(&warp, (uint32_t)lane), warp.stack_top[lane]);
            if (warp.calls) {
                put(saved, &warp.calls[lane].length, sizeof warp.calls->length);
                put(saved, text_string(&warp.calls[lane]), warp.calls[lane].length);
            }
        }
    }
    return true;
}

static void take(const char **next, void *bytes, size_t size) {
    memcpy(bytes, *next, size);
    *next += size;
}

static void restore_warp(const char **next, Warp *warp) {
    const Warp own = *warp;
    take(next, warp, sizeof *warp);
    warp->rows = own.rows;
    warp->stacks = own.stacks;
    warp->block = own.block;
    warp->executor = own.executor;
    warp->calls = warp->calls ? must(calloc(WARP_SIZE, sizeof(Text))) : NULL;
    take(next, warp->rows, own.executor->launch->program->row_bytes);
    EACH_LANE(lane) {
        size_t length = 0;
        take(next, lane_stack(warp, (uint32_t)lane), warp->stack_top[lane]);
        if (warp->calls) {
            take(next, &length, sizeof length);
            text_append(&warp->calls[lane], *next, length);
            *next += length;
        }
    }
}

void saved_block_restore(const SavedBlock *saved, Block *started) {
    const Launch *launch = started->warps->executor->launch;
    const char *next = saved->bytes.data;
    const Block own = *started;
    take(&next, started, sizeof *started);
    started->warps = own.warps;
    started->shared = own.shared;
    started->leader = own.leader;
    started->next = own.next;
    take(&next, started->shared, launch->shared_bytes);
    for (int i = 0; i < launch->warps_per_block; i++)
        restore_warp(&next, &started->warps[i]);
}
