#include "sim/route.h"

void observers_begin_grid(Launch *launch) {
    const SimRun *run = launch->run;
    for (int i = 0; i < run->observer_count; i++) {
        Watcher watcher = {run->observers[i], run->observers[i]->grid_begin(run->context, launch)};
        if (watcher.state)
            launch->watchers[launch->watcher_count++] = watcher;
    }
}

void observers_end_grid(Launch *launch, bool completed) {
    for (Watcher *watcher = launch->watchers; watcher < launch->watchers + launch->watcher_count; watcher++)
        if (watcher->observer->grid_end)
            watcher->observer->grid_end(watcher->state, completed);
}

static void choose_listeners(Executor *executor) {
    BlockListener *next = executor->block_listeners;
    for (const Watcher *watcher = executor->watchers; watcher < executor->watchers + executor->watcher_count; watcher++)
        if (watcher->observer->basic_block)
            *next++ = (BlockListener){watcher->observer->basic_block, watcher->state};
    *next = (BlockListener){0};
    for (uint32_t site = 0; site < executor->launch->program->site_count; site++)
        executor->routes[site].knows_listeners = false;
}

void observers_begin_core(Executor *executor) {
    const Launch *launch = executor->launch;
    executor->watcher_count = launch->watcher_count;
    for (int i = 0; i < launch->watcher_count; i++) {
        Watcher *watcher = &executor->watchers[i];
        *watcher = launch->watchers[i];
        if (watcher->observer->core_begin)
            watcher->state = watcher->observer->core_begin(watcher->state);
    }
    choose_listeners(executor);
}

void observers_end_core(Executor *executor) {
    pthread_mutex_lock(&executor->launch->lock);
    for (Watcher *watcher = executor->watchers; watcher < executor->watchers + executor->launch->watcher_count;
         watcher++)
        if (watcher->observer->core_end)
            watcher->observer->core_end(watcher->state);
    pthread_mutex_unlock(&executor->launch->lock);
}

void observers_begin_block(Executor *executor, Block *block) {
    OBSERVE(executor, block_begin, block);
    for (Watcher *watcher = executor->watchers; watcher < executor->watchers + executor->watcher_count; watcher++)
        for (int i = 0; watcher->observer->follows && i < executor->launch->warps_per_block; i++)
            block->warps[i].traced |= watcher->observer->follows(watcher->state, &block->warps[i]);
}

void observers_mute(Executor *executor) {
    int kept = 0;
    for (int i = 0; i < executor->watcher_count; i++) {
        Watcher watcher = executor->watchers[i];
        if (watcher.observer->outlasts_faults) {
            executor->watchers[i] = executor->watchers[kept];
            executor->watchers[kept++] = watcher;
        }
    }
    if (kept == executor->watcher_count)
        return;
    executor->watcher_count = kept;
    choose_listeners(executor);
}

const Insn *op_basic_block(Warp *warp, const Insn *insn, uint32_t mask) {
    for (const BlockListener *listener = warp->executor->block_listeners; listener->hear; listener++)
        listener->hear(listener->state, warp, insn->site, mask);
    return warp->traced ? insn + 1 : insn_after_leap(insn);
}

void observe_scattered(const Warp *warp, const Insn *insn, uint32_t mask, Access access) {
    uint32_t offset[WARP_SIZE] = {0};
    AccessEvent event = {
        .warp = warp, .insn = insn, .access = access, .size = (uint32_t)insn->width * insn->count, .offset = offset};
    while (mask) {
        event.mask = 0;
        EACH_LANE_IN(lane, mask) {
            uint64_t address = lane_address(warp, insn, lane);
            PtxSpace space = insn->space == PTX_GENERIC ? space_of_generic(&address) : insn->space;
            Window window = window_at(warp, insn, lane, space, address, access);
            uint64_t into = address - window.address, start = into >> 31 << 31;
            if (!range_holds(window.address, window.size, address, event.size) || address & (event.size - 1)) {
                mask &= ~(1U << lane);
                continue;
            }
            if (!event.mask) {
                event.space = space;
                event.window = window;
                event.start = start;
            } else if (space != event.space || window.address != event.window.address || start != event.start) {
                continue;
            }
            event.mask |= 1U << lane;
            offset[lane] = (uint32_t)(into - start);
        }
        if (event.mask)
            OBSERVE(warp->executor, access, &event);
        mask &= ~event.mask;
        event.continues = true;
    }
}
