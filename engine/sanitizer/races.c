// The observer that finds races: two accesses to the same bytes by different threads, not both reads and not both
// atomic, that nothing orders. Each grid starts with a clean slate, since a launch's end orders all.
#include "sanitizer/races.h"

#include "observe/observers.h"
#include "sanitizer/in_flight.h"
#include "sanitizer/reach.h"
#include "sim/builtin.h"
#include "sim/exchange.h"
#include "sim/warp.h"
#include "sim/window.h"

#include <stdlib.h>

enum { MOST_BLOCK_BITS = 26, MOST_TIME_BITS = 32, MOST_PUT_OFF = 4096, USUAL_KEPT = 256 };

typedef struct {
    BlockOrder *order;
    ShadowPage *shared;
    bool stored; // to shared memory, since the last barrier
} BlockState;

// An event, kept for all loads of its pattern.
typedef struct {
    AccessEvent event;
    uint64_t in_block; // its window's place in shared memory
    uint32_t offset[WARP_SIZE];
} KeptEvent;

typedef struct {
    KeptEvent *kept;
    const Warp *warp;
    uint64_t start;
    uint32_t time;
} DeferredLoad;

typedef struct {
    uint64_t address;
    ShadowPage *pages;
    uint64_t pattern; // of its last kept event; 0 if there is none
    KeptEvent *kept;
} Remembered;

typedef struct {
    Races *races;
    RaceChecker checker;
    InFlight flights;
    BlockState *slots;
    int slot_count;
    Remembered *remembered;    // by site
    uint64_t asked[WARP_SIZE]; // the words that the last instruction polls
    int asked_count;
    const Site *asker;
    const Block *put_off_block; // whose loads are being put off, or NULL
    BlockOrder *put_off_order;
    DeferredLoad *put_off;
    KeptEvent *kept;
    int put_off_count, kept_count;
} RaceCore;

static unsigned bits_for(uint64_t count) {
    return count > 2 ? 64 - (unsigned)__builtin_clzll(count - 1) : 1;
}

static void *begin_grid(void *context, const Launch *launch) {
    Analysis *analysis = context;
    Races *races = must(calloc(1, sizeof *races));
    unsigned block_bits = bits_for(launch->block_count),
             time_shift = STAMP_THREAD_BITS + bits_for(launch->program->site_count);
    unsigned block_shift = 64 - (block_bits < MOST_BLOCK_BITS ? block_bits : MOST_BLOCK_BITS);
    races->rules = (RaceRules){.launch = launch,
                               .sites = analysis->sites,
                               .time_shift = time_shift,
                               .block_shift = block_shift < time_shift + MOST_TIME_BITS ? block_shift
                                                                                        : time_shift + MOST_TIME_BITS};
    for (const Site *site = analysis->sites; site < analysis->sites + launch->program->site_count; site++)
        races->rules.has_narrow_accesses |= site->insn && site->insn->width < sizeof(uint32_t);
    handovers_open(&races->rules.handovers);
    races->has_fences = analysis->has_fences;
    races->is_async = launch->program->is_async || launch->cluster_size > 1;
    races->written = targets_find(&races->arena, launch, TARGETS_OF_WRITES);
    races->plainly_used = targets_find(&races->arena, launch, TARGETS_OF_PLAIN_ACCESSES);
    races->rules.groups_shared = !races->is_async;
    races->rules.groups_global = !program_calls_runtime(launch->program);
    if (!races->rules.groups_global) // its children may touch anything, and are held against single cells
        races->written.any = races->plainly_used.any = true;
    races->reach = analysis->options->reach;
    races->keeper = &analysis->parents_races;
    pthread_mutex_init(&races->lock, NULL);
    return races;
}

void races_free(Races *races) {
    for (int i = 0; i < races->stock_count; i++)
        shadow_free(&races->stocks[i]);
    for (int i = 0; i < races->page_array_count; i++)
        free(races->page_arrays[i]);
    handovers_free(&races->rules.handovers);
    table_free(&races->shadows);
    table_free(&races->launch_points);
    arena_free(&races->arena);
    free(races);
}

static void end_grid(void *grid, bool completed) {
    (void)completed;
    Races *races = grid;
    races_report(races->rules.launch, races->races, races->race_count);
    if (races->reach) // those that are not reported may be harmless only for the values that were stored
        races->reach->has_judged_values |= races->race_count > 0;
    if (races->launch_points.count)
        *races->keeper = races;
    else
        races_free(races);
}

static void *begin_core(void *grid) {
    RaceCore *core = must(calloc(1, sizeof *core));
    core->races = grid;
    core->checker.rules = &core->races->rules;
    core->flights.checker = &core->checker;
    core->remembered = ARENA_NEW(&core->checker.arena, Remembered, core->races->rules.launch->program->site_count);
    core->checker.races_at = ARENA_NEW(&core->checker.arena, uint32_t, core->races->rules.launch->program->site_count);
    return core;
}

static void end_core(void *state) {
    RaceCore *core = state;
    Races *races = core->races;
    in_flight_close(&core->flights);
    pthread_mutex_lock(&races->lock);
    *ARENA_PUSH(&races->arena, races->stocks, races->stock_count) = core->checker.pool;
    for (int i = 0; i < core->checker.race_count; i++)
        *ARENA_PUSH(&races->arena, races->races, races->race_count) = core->checker.races[i];
    pthread_mutex_unlock(&races->lock);
    for (int i = 0; i < core->slot_count; i++)
        order_free(core->slots[i].order);
    free(core->put_off);
    free(core->kept);
    table_free(&core->checker.race_numbers);
    arena_free(&core->checker.arena);
    free(core);
}

// With the lock held.
static ShadowPage *new_pages(Races *races, uint64_t size) {
    return *ARENA_PUSH(&races->arena, races->page_arrays, races->page_array_count) =
               must(calloc(size / SHADOW_PAGE + 1, sizeof(ShadowPage)));
}

static void begin_block(void *state, const Block *block) {
    RaceCore *core = state;
    const RaceRules *rules = &core->races->rules;
    if (block->slot == core->slot_count) {
        uint32_t last_time = (uint32_t)((1ULL << (rules->block_shift - rules->time_shift)) - 1);
        pthread_mutex_lock(&core->races->lock);
        *ARENA_PUSH(&core->checker.arena, core->slots, core->slot_count) = (BlockState){
            order_new(rules->launch->warps_per_block, last_time, core->races->has_fences || core->races->is_async),
            new_pages(core->races, rules->launch->shared_bytes), false};
        pthread_mutex_unlock(&core->races->lock);
    }
    const BlockState *own = &core->slots[block->slot];
    order_start(own->order, block->index);
    for (uint32_t page = 0; rules->groups_shared && page <= rules->launch->shared_bytes / SHADOW_PAGE; page++)
        shadow_regroup(&own->shared[page]);
    if (core->races->is_async)
        in_flight_begin_block(&core->flights, block, own->order, own->shared);
}

// NULL for memory that this launch only reads or only updates with atomics, and for the kernels' own heap.
static ShadowPage *global_pages(RaceCore *core, const AccessEvent *event) {
    Remembered *remembered = &core->remembered[event->insn->site];
    uint64_t address = event->window.address;
    Races *races = core->races;
    if (remembered->address == address)
        return remembered->pages;
    remembered->address = address;
    remembered->pages = NULL;
    if (heap_claims(address) || (event->access == ACCESS_READ && !targets_hold(&races->written, address)) ||
        (event->access == ACCESS_ATOMIC && !targets_hold(&races->plainly_used, address)))
        return NULL;
    pthread_mutex_lock(&races->lock);
    ShadowPage **pages = (ShadowPage **)table_get(&races->shadows, address, sizeof(ShadowPage *));
    remembered->pages = *pages = *pages ? *pages : new_pages(races, event->window.size);
    pthread_mutex_unlock(&races->lock);
    return remembered->pages;
}

static void catch_up(RaceCore *core) {
    for (const DeferredLoad *load = core->put_off; load < core->put_off + core->put_off_count; load++) {
        const Block *block = load->warp->block;
        const BlockState *state = &core->slots[block->slot];
        AccessEvent *event = &load->kept->event;
        event->warp = load->warp;
        event->start = load->start;
        event->window.host = block->shared + load->kept->in_block;
        race_check(&core->checker, state->order, load->time, event, state->shared, load->kept->in_block);
    }
    core->put_off_count = 0;
}

static KeptEvent *keep(RaceCore *core, const AccessEvent *event) {
    Remembered *remembered = &core->remembered[event->insn->site];
    if (event->pattern && remembered->pattern == event->pattern)
        return remembered->kept;
    KeptEvent *kept = remembered->kept = &core->kept[core->kept_count++];
    remembered->pattern = event->pattern;
    kept->event = *event;
    kept->event.offset = memcpy(kept->offset, event->offset, sizeof kept->offset);
    kept->in_block = (uint64_t)(event->window.host - event->warp->block->shared);
    return kept;
}

// Most kernels fill shared memory, pass a barrier, only read it, and pass another. Such loads cannot race, so they are
// put off until a store comes before the next barrier, if one does.
ALWAYS_INLINE void check_shared(RaceCore *core, BlockState *state, const AccessEvent *event) {
    const Block *block = event->warp->block;
    state->stored |= event->access != ACCESS_READ;
    bool is_full = core->put_off_count == MOST_PUT_OFF || core->kept_count == MOST_PUT_OFF;
    if (core->put_off_count && (state->stored || is_full || core->put_off_block != block))
        catch_up(core);
    if (!core->put_off_count && core->kept_count >= USUAL_KEPT)
        while (core->kept_count)
            core->remembered[core->kept[--core->kept_count].event.insn->site].pattern = 0;
    core->put_off_block = state->stored ? NULL : block;
    core->put_off_order = state->order;
    if (state->stored) {
        race_check(&core->checker, state->order, state->order->time, event, state->shared,
                   (uint64_t)(event->window.host - block->shared));
        return;
    }
    if (!core->put_off) {
        core->put_off = must(malloc(MOST_PUT_OFF * sizeof *core->put_off));
        core->kept = must(malloc(MOST_PUT_OFF * sizeof *core->kept));
    }
    core->put_off[core->put_off_count++] =
        (DeferredLoad){keep(core, event), event->warp, event->start, state->order->time};
}

static void check_async_shared(RaceCore *core, BlockOrder *order, const AccessEvent *event) {
    const Block *owner = event_owner(event);
    race_check(&core->checker, order, order->time, event, core->slots[owner->slot].shared,
               (uint64_t)(event->window.host - owner->shared));
    in_flight_access(&core->flights, event);
}

static void settle_shared(RaceCore *core, const Block *block) {
    core->slots[block->slot].stored = false;
    if (core->put_off_block == block)
        core->put_off_count = 0;
}

// A signal is noted before it is written, and received after it is read, so no core can see one that is not noted.
static void handle_signals(RaceCore *core, BlockOrder *order, const Site *site, const AccessEvent *event) {
    core->asker = site;
    bool fenced = order->last_fence[FENCE_BLOCK] && event->access != ACCESS_READ;
    EACH_LANE_IN(lane, event->mask) {
        uint64_t word = race_word(event, lane);
        if (fenced)
            order_signal(order, &core->races->rules.handovers, (uint32_t)event->warp->index * WARP_SIZE + lane, word);
        if (site->insn[1].run == op_poll && (!core->asked_count || core->asked[core->asked_count - 1] != word))
            core->asked[core->asked_count++] = word;
    }
}

static void on_access(void *state, const AccessEvent *event) {
    RaceCore *core = state;
    const Block *block = event->warp->block;
    BlockState *slot = &core->slots[block->slot];
    const Site *site = &core->races->rules.sites[event->insn->site];
    core->asked_count = event->continues ? core->asked_count : 0;
    if (site->releases)
        order_fence(slot->order, event->warp, event->mask, site->within_block ? FENCE_BLOCK : FENCE_DEVICE);
    slot->order->touched = true;
    ShadowPage *pages = event->space == PTX_GLOBAL ? global_pages(core, event) : NULL;
    if (pages)
        race_check(&core->checker, slot->order, slot->order->time, event, pages, 0);
    else if (event->space == PTX_SHARED && core->races->is_async)
        check_async_shared(core, slot->order, event);
    else if (event->space == PTX_SHARED)
        check_shared(core, slot, event);
    if (site->use != USE_READ && site->use != USE_WRITE && core->races->has_fences)
        handle_signals(core, slot->order, site, event);
}

static void on_shared_access(void *state, const AccessEvent *event) {
    RaceCore *core = state;
    BlockState *slot = &core->slots[event->warp->block->slot];
    slot->order->touched = true;
    check_shared(core, slot, event);
}

// Mostly it is put off too, and has the pattern of one that has been.
static void on_shared_load(void *state, const AccessEvent *event) {
    RaceCore *core = state;
    const Remembered *remembered = &core->remembered[event->insn->site];
    if (core->put_off_block != event->warp->block || core->put_off_count == MOST_PUT_OFF ||
        remembered->pattern != event->pattern) {
        on_shared_access(state, event);
        return;
    }
    core->put_off_order->touched = true;
    core->put_off[core->put_off_count++] =
        (DeferredLoad){remembered->kept, event->warp, event->start, core->put_off_order->time};
}

// A plain load or store, where the launch may write.
static void on_global_access(void *state, const AccessEvent *event) {
    RaceCore *core = state;
    BlockOrder *order = core->slots[event->warp->block->slot].order;
    order->touched = true;
    race_check(&core->checker, order, order->time, event, global_pages(core, event), 0);
}

static AccessHandler *access_for(void *state, const AccessEvent *event) {
    const Races *races = ((const RaceCore *)state)->races;
    const Site *site = &races->rules.sites[event->insn->site];
    if ((site->use != USE_READ && site->use != USE_WRITE) || site->releases || races->is_async)
        return on_access;
    if (event->space == PTX_GLOBAL)
        return global_pages(state, event) ? on_global_access : NULL;
    return event->space != PTX_SHARED ? on_access : site->use == USE_READ ? on_shared_load : on_shared_access;
}

static void on_polled(void *state, const Warp *warp) {
    RaceCore *core = state;
    Handovers *handovers = &core->races->rules.handovers;
    BlockOrder *order = core->slots[warp->block->slot].order;
    for (int i = 0; i < core->asked_count && handovers->serial; i++)
        handover_receive(handovers, core->asked[i], !core->asker->only_counts, &order->warps[warp->index].seen);
    if (core->asked_count && core->asker->acquires)
        order_acquire_seen(order, warp, core->asker->within_block ? FENCE_BLOCK : FENCE_DEVICE);
    core->asked_count = 0;
}

static void on_fence(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    BlockOrder *order = ((RaceCore *)state)->slots[warp->block->slot].order;
    FenceScope reach = strstr(insn->source->opcode, ".cta") ? FENCE_BLOCK : FENCE_DEVICE;
    order_fence(order, warp, mask, reach);
    if (!strstr(insn->source->opcode, ".release"))
        order_acquire_seen(order, warp, reach);
}

static void on_launched(void *state, const Warp *warp, uint32_t lane, uint64_t child) {
    RaceCore *core = state;
    BlockOrder *order = core->slots[warp->block->slot].order;
    LaunchPoint point = {warp->block->index, (uint32_t)warp_thread(warp, lane), .seen = order->warps[warp->index].seen};
    order_known_times(order, warp, lane, point.before);
    pthread_mutex_lock(&core->races->lock);
    *(LaunchPoint *)table_get(&core->races->launch_points, child, sizeof point) = point;
    pthread_mutex_unlock(&core->races->lock);
}

static void on_barrier(void *state, const Block *block, uint32_t warps, uint32_t number) {
    order_barrier(((RaceCore *)state)->slots[block->slot].order, block, warps, number);
    if (!block->barrier_warps[number])
        settle_shared(state, block);
}

static void end_block(void *state, const Block *block) {
    settle_shared(state, block);
}

static void on_exchange(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    order_exchange(((RaceCore *)state)->slots[warp->block->slot].order, warp, mask, insn->inner == finish_sync);
}

static void on_committed(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    in_flight_commit(&((RaceCore *)state)->flights, warp, insn, mask);
}

static void on_awaited(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    in_flight_await(&((RaceCore *)state)->flights, warp, insn, mask);
}

static void on_tracked(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    in_flight_track(&((RaceCore *)state)->flights, warp, insn, mask, barrier);
}

static void on_released(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    (void)insn, (void)mask;
    in_flight_release(&((RaceCore *)state)->flights, warp, barrier);
}

static void on_acquired(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    (void)insn, (void)mask;
    in_flight_acquire(&((RaceCore *)state)->flights, warp, barrier);
}

const SimObserver races_observer = {.grid_begin = begin_grid,
                                    .grid_end = end_grid,
                                    .core_begin = begin_core,
                                    .core_end = end_core,
                                    .block_begin = begin_block,
                                    .block_end = end_block,
                                    .access = on_access,
                                    .access_for = access_for,
                                    .polled = on_polled,
                                    .fence = on_fence,
                                    .launched = on_launched,
                                    .barrier = on_barrier,
                                    .exchange = on_exchange,
                                    .committed = on_committed,
                                    .awaited = on_awaited,
                                    .tracked = on_tracked,
                                    .released = on_released,
                                    .acquired = on_acquired};
