#include "sanitizer/race_check.h"
#include "observe/lanes.h"
#include "sim/cluster.h"

enum { THREAD_MASK = (1 << STAMP_THREAD_BITS) - 1, WORD = 4 };

// A race costs many times what an ordered access does, so an instruction that has had so many is no longer watched.
enum { MOST_RACES_AT_SITE = 1 << 15 };

typedef struct {
    RaceChecker *checker;
    const BlockOrder *order;
    const AccessEvent *event;
    const Site *site;
    Plane plane;     // that takes this access
    unsigned rivals; // the planes whose accesses can race with it
    Stamp own;       // of lane 0
    // The block's stamps lie from `first` on. Those from `open` to the block's last came after its last barrier.
    Stamp first, open, open_span, identity;
    Stamp foreign; // all ones if other blocks share this memory. In shared memory their stamps are leftovers,
                   // unless they are of the same cluster.
} Check;

// Most stamps are told from a race by this alone.
ALWAYS_INLINE Stamp suspect(const Check *check, Stamp stamp, Stamp own) {
    Stamp ours = stamp - check->first < check->open - check->first + check->open_span;
    Stamp recent = stamp - check->open < check->open_span, other_thread = ((stamp ^ own) & check->identity) != 0;
    return (recent & other_thread) | (check->foreign & (stamp != 0) & (ours ^ 1));
}

static bool can_race(const Site *a, const Site *b, bool same_block) {
    static const bool always[USE_COUNT][USE_COUNT] = {
        [USE_READ] = {[USE_WRITE] = true, [USE_FLAG] = true, [USE_ATOMIC] = true},
        [USE_WRITE] = {true, true, true, true, true}};
    if ((a->use == USE_READ && b->keeps_value) || (b->use == USE_READ && a->keeps_value))
        return false;
    bool out_of_scope =
        !same_block && (a->within_block || b->within_block) && (a->use == USE_ATOMIC || b->use == USE_ATOMIC);
    return always[a->use][b->use] || always[b->use][a->use] || out_of_scope;
}

static bool is_ordered(const Check *check, Accessor earlier, uint32_t time, Accessor later) {
    RaceRules *rules = check->checker->rules;
    const BlockOrder *order = check->order;
    const SeenSignals *seen = &order->warps[later.thread / WARP_SIZE].seen;
    Use use = earlier.site->use;
    bool same_block = earlier.block == later.block;
    if (time == order->last_time ||
        (same_block && order_holds(order, later.thread, earlier.thread, time, use == USE_READ || use == USE_POLL)))
        return true;
    if (!same_block && rules->launch->cluster_size > 1) {
        int rank = cluster_rank_beside(rules->launch, earlier.block, later.block);
        if (rank < 0 ? check->event->space == PTX_SHARED : time < order->warps[later.thread / WARP_SIZE].ranks[rank])
            return true;
    }
    if (rules->launch->run->lock_step && same_block && earlier.thread / WARP_SIZE == later.thread / WARP_SIZE &&
        earlier.site->is_volatile && later.site->is_volatile)
        return true;
    if (seen_signals_is_empty(seen))
        return false;
    // Signals come after their fences. But whoever has seen them may reset their word, as a last block does its
    // counter.
    uint64_t word = race_word(check->event, later.thread % WARP_SIZE);
    if (use != USE_READ && use != USE_WRITE && seen_signals_has_word(seen, word))
        return true;
    if (use == USE_READ && handover_follows_load(&rules->handovers, seen, earlier.block, earlier.thread, time, word))
        return true;
    return handover_orders(&rules->handovers, seen, earlier.block, earlier.thread, time,
                           same_block ? FENCE_BLOCK : FENCE_DEVICE);
}

static void note_race(const Check *check, Accessor earlier, Accessor later, uint64_t offset, bool harmless) {
    RaceChecker *checker = check->checker;
    uint64_t key = (uint64_t)earlier.site->insn->site << 32 | later.site->insn->site;
    int *number = table_get(&checker->race_numbers, key, sizeof *number);
    if (!*number) {
        *ARENA_PUSH(&checker->arena, checker->races, checker->race_count) = (Race){0};
        *number = checker->race_count;
    }
    Race *race = &checker->races[*number - 1];
    // A race across warps is the better example: __syncwarp would not cure it.
    bool wider = !harmless && race->earlier.block == race->later.block &&
                 (earlier.block != later.block || (race->earlier.thread / WARP_SIZE == race->later.thread / WARP_SIZE &&
                                                   earlier.thread / WARP_SIZE != later.thread / WARP_SIZE));
    if (!race->count || wider)
        *race = (Race){earlier, later, element_of(check->event, offset), race->count, race->cut_short};
    race->count += !harmless;
    race->cut_short |= !harmless && ++checker->races_at[later.site->insn->site] >= MOST_RACES_AT_SITE;
}

// True if it is a race.
static bool examine(const Check *check, Stamp stamp, uint32_t lane, uint64_t within, bool same_value) {
    const RaceRules *rules = check->checker->rules;
    uint64_t block_bits = stamp >> rules->block_shift, below = stamp - (block_bits << rules->block_shift);
    uint32_t time = (uint32_t)(below >> rules->time_shift);
    Accessor later = {check->site, check->order->index, (uint32_t)((check->own + lane) & THREAD_MASK)};
    Accessor earlier = {&rules->sites[(below & ((1ULL << rules->time_shift) - 1)) >> STAMP_THREAD_BITS],
                        block_bits == check->own >> rules->block_shift ? later.block : block_bits,
                        (uint32_t)(stamp & THREAD_MASK)};
    bool both_flags = earlier.site->use == USE_FLAG && later.site->use == USE_FLAG, harmless = same_value || both_flags;
    if (!(both_flags || can_race(earlier.site, later.site, earlier.block == later.block)) ||
        is_ordered(check, earlier, time, later))
        return false;
    note_race(check, earlier, later, event_offset(check->event, lane) + within, harmless);
    return !harmless;
}

// 0 for the same warp, 1 for the same block, 2 for another.
ALWAYS_INLINE int distance(const Check *check, Stamp stamp) {
    Stamp differing = (stamp ^ check->own) & check->identity;
    return (differing >= WARP_SIZE) + (differing > THREAD_MASK);
}

// Of the earlier ones the farthest is kept: whatever orders it most likely orders the nearer ones too.
ALWAYS_INLINE void record_among_others(const Check *check, ShadowPage *page, uint32_t cell, Stamp own) {
    Stamp *last = &page->planes[check->plane][cell];
    if (suspect(check, *last, own)) {
        Stamp *other = &shadow_plane(page, check->plane + 1, &check->checker->pool)[cell];
        if (!suspect(check, *other, own) || distance(check, *last) >= distance(check, *other))
            *other = *last;
    }
    *last = own;
}

ALWAYS_INLINE void check_lane(const Check *check, ShadowPage *page, uint32_t lane, uint32_t at) {
    const AccessEvent *event = check->event;
    const bool stores = check->plane == PLANE_STORE;
    const uint32_t width = 1U << page->cell_shift;
    const Stamp own = check->own + lane;
    uint8_t bytes[WIDEST_ACCESS];
    bool raced = false;
    if (stores && event->issuer)
        memset(bytes, 0, sizeof bytes); // so two bulk copies to one place are never a race
    else if (stores)
        lanes_gather_stored(event, lane, bytes);
    for (uint32_t within = 0; within < event->size; within += width) {
        uint32_t cell = (at + within) >> page->cell_shift;
        EACH_LANE_IN(plane, check->rivals & page->plane_set) {
            if (!suspect(check, page->planes[plane][cell], own) || (raced && within))
                continue;
            bool same = stores && plane == PLANE_STORE && !memcmp(page->stored + at + within, bytes + within, width);
            raced |= examine(check, page->planes[plane][cell], lane, within, same);
        }
        if (stores)
            page->planes[PLANE_STORE][cell] = own;
        else
            record_among_others(check, page, cell, own);
    }
    if (stores && event->size == 4)
        memcpy(page->stored + at, bytes, 4);
    else if (stores)
        memcpy(page->stored + at, bytes, event->size);
}

typedef Stamp FourStamps __attribute__((vector_size(4 * sizeof(Stamp)), aligned(8), may_alias));

// Eight lanes on eight cells in a row. False, with nothing done, if any of them needs a closer look.
ALWAYS_INLINE bool check_eight(const Check *check, ShadowPage *page, uint32_t lane, uint32_t at) {
    const AccessEvent *event = check->event;
    const uint32_t first = at >> page->cell_shift;
    const FourStamps low = (FourStamps){0, 1, 2, 3} + (check->own + lane), own[2] = {low, low + 4};
    FourStamps suspects = {0};
    if (event->size != 1U << page->cell_shift || at + EIGHT * event->size > SHADOW_PAGE)
        return false;
    EACH_LANE_IN(plane, (check->rivals | 1U << check->plane) & page->plane_set) {
        for (int half = 0; half < 2; half++) { // as in `suspect`
            FourStamps stamps = ((const FourStamps *)&page->planes[plane][first])[half];
            suspects |= (FourStamps)(stamps - check->open < check->open_span) & (stamps ^ own[half]) & check->identity;
            if (check->foreign)
                suspects |=
                    (FourStamps)(stamps - check->first >= check->open - check->first + check->open_span) & stamps;
        }
    }
    if (suspects[0] | suspects[1] | suspects[2] | suspects[3])
        return false;
    for (int half = 0; half < 2; half++)
        ((FourStamps *)&page->planes[check->plane][first])[half] = own[half];
    if (check->plane == PLANE_STORE && event->insn->count == 1 && event->size == 4)
        *(Eight *)(void *)(page->stored + at) = *(const Eight *)(row32(event->warp, event->insn->op[0]) + lane);
    else if (check->plane == PLANE_STORE)
        for (uint32_t i = 0; i < EIGHT; i++)
            lanes_gather_stored(event, lane + i, page->stored + at + (size_t)i * event->size);
    return true;
}

// Takes lanes for as long as each is on one cell of this page, and needs no closer look. Yields those that are left.
ALWAYS_INLINE uint32_t check_words(const Check *shared_check, ShadowPage *page, uint64_t from, uint32_t left) {
    const Check check = *shared_check; // which the stamps that are written cannot change
    const uint32_t *offset = check.event->offset, *values = row32(check.event->warp, check.event->insn->op[0]);
    const unsigned planes = (check.rivals | 1U << check.plane) & page->plane_set;
    Stamp *stamps = page->planes[check.plane];
    for (; left; left &= left - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(left);
        const uint64_t at = from + offset[lane];
        if (at >= SHADOW_PAGE)
            return left;
        EACH_LANE_IN(plane, planes) {
            const Stamp stamp = page->planes[plane][at / WORD];
            if (stamp - check.open < check.open_span
                    ? (stamp ^ (check.own + lane)) & check.identity
                    : check.foreign && stamp && stamp - check.first >= check.open - check.first)
                return left;
        }
        stamps[at / WORD] = check.own + lane;
        if (check.plane == PLANE_STORE)
            memcpy(page->stored + at, &values[lane], WORD);
    }
    return 0;
}

// Of the lanes from this one on that are at its address, those that would leave no stamp: all but the first and the
// last two.
ALWAYS_INLINE uint32_t middle_lanes(const AccessEvent *event, uint32_t lane) {
    uint32_t end = lane + EIGHT;
    while (end < WARP_SIZE && event->offset[end] == event->offset[lane])
        end += EIGHT;
    return ((1U << (end - 2)) - 1) & ~((2U << lane) - 1);
}

ALWAYS_INLINE Check check_of(RaceChecker *checker, const BlockOrder *order, uint32_t time, const AccessEvent *event) {
    const unsigned loads = 1U << PLANE_LOAD | 1U << PLANE_OTHER_LOAD, stores = 1U << PLANE_STORE,
                   atomics = 1U << PLANE_ATOMIC | 1U << PLANE_OTHER_ATOMIC;
    const RaceRules *rules = checker->rules;
    const Site *site = &rules->sites[event->insn->site];
    Plane plane = event->access == ACCESS_READ ? PLANE_LOAD : site->use == USE_ATOMIC ? PLANE_ATOMIC : PLANE_STORE;
    bool meets_atomics = plane != PLANE_ATOMIC || (site->within_block && event->space != PTX_SHARED);
    Stamp first = order->index << rules->block_shift, span = 1ULL << rules->block_shift;
    Stamp closed = (Stamp)order->barriers.all << rules->time_shift;
    return (Check){.checker = checker,
                   .order = order,
                   .event = event,
                   .site = site,
                   .plane = plane,
                   .rivals = stores | (plane == PLANE_LOAD ? 0 : loads) | (meets_atomics ? atomics : 0),
                   .own = first | (Stamp)time << rules->time_shift | (Stamp)event->insn->site << STAMP_THREAD_BITS |
                          (Stamp)event->warp->index * WARP_SIZE,
                   .first = first,
                   .open = first + (closed ? closed : 1),
                   .open_span = span - (closed ? closed : 1),
                   .identity = ~(span - 1) | THREAD_MASK,
                   .foreign = event->space != PTX_SHARED || rules->launch->cluster_size > 1};
}

VECTORISED void race_check(RaceChecker *checker, const BlockOrder *order, uint32_t time, const AccessEvent *event,
                           ShadowPage *pages, uint64_t start) {
    if (checker->races_at[event->insn->site] >= MOST_RACES_AT_SITE)
        return;
    const Check check = check_of(checker, order, time, event);
    const unsigned shift = (unsigned)__builtin_ctz(event->size);
    ShadowPage *held = NULL;

    for (uint32_t left = event->mask; left;) {
        const uint32_t lane = (uint32_t)__builtin_ctz(left);
        uint64_t offset = start + event_offset(event, lane);
        ShadowPage *page = &pages[offset >> SHADOW_PAGE_SHIFT];
        uint32_t at = offset % SHADOW_PAGE;
        if (!held || page != held) {
            if (held)
                shadow_unlock(held);
            if (check.foreign)
                shadow_lock(page);
            held = page;
            if (!page->plane_set || page->cell_shift > shift)
                shadow_prepare(page, shift, &checker->pool);
            shadow_plane(page, check.plane, &checker->pool);
        }
        if (event->issuer) {
            Check piece = check;
            piece.own = piece.own + event->issuer - 1 - lane;
            check_lane(&piece, page, lane, at);
            left &= left - 1;
            continue;
        }
        if (event->layout == LANES_SAME_IN_EIGHTS && lane % EIGHT == 0 && !(check.rivals & page->plane_set))
            left &= ~middle_lanes(event, lane);
        const uint32_t before = left;
        if (event->layout == LANES_IN_EIGHTS && lane % EIGHT == 0 && check_eight(&check, page, lane, at))
            left &= ~(0xffU << lane);
        else if (event->size == WORD && event->insn->count == 1 && 1U << page->cell_shift == WORD)
            left = check_words(&check, page, (uint64_t)at - event->offset[lane], left);
        if (left == before) {
            check_lane(&check, page, lane, at);
            left &= left - 1;
        }
    }
    if (held)
        shadow_unlock(held);
}

void race_restamp(RaceChecker *checker, BlockOrder *order, const AccessEvent *event, ShadowPage *pages,
                  uint64_t start) {
    const Stamp own = check_of(checker, order, order->time, event).own;
    order->touched = true;
    EACH_LANE_IN(lane, event->mask) {
        uint64_t offset = start + event_offset(event, lane);
        ShadowPage *page = &pages[offset >> SHADOW_PAGE_SHIFT];
        for (uint32_t within = 0; page->planes[PLANE_STORE] && within < event->size; within += 1U << page->cell_shift)
            page->planes[PLANE_STORE][(offset % SHADOW_PAGE + within) >> page->cell_shift] =
                own + (event->issuer ? event->issuer - 1 : lane);
    }
}
