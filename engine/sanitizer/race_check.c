#include "sanitizer/race_check.h"
#include "observe/lanes.h"
#include "sim/atomic.h"
#include "sim/cluster.h"

enum { THREAD_MASK = (1 << STAMP_THREAD_BITS) - 1, WORD = 4, SECTOR = 32, WIDEST_GROUPED = 16 };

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
    // A look at a whole word, of which an atomic is to change one byte, does not concern the other bytes.
    if ((a->use == USE_POLL && a->insn->width > b->insn->width) ||
        (b->use == USE_POLL && b->insn->width > a->insn->width))
        return false;
    bool out_of_scope =
        !same_block && (a->within_block || b->within_block) && (a->use == USE_ATOMIC || b->use == USE_ATOMIC);
    return always[a->use][b->use] || always[b->use][a->use] || out_of_scope;
}

Earlier race_read_stamp(const RaceRules *rules, Stamp stamp) {
    uint64_t block = stamp >> rules->block_shift, below = stamp - (block << rules->block_shift);
    return (Earlier){{&rules->sites[(below & ((1ULL << rules->time_shift) - 1)) >> STAMP_THREAD_BITS], block,
                      (uint32_t)(stamp & THREAD_MASK)},
                     (uint32_t)(below >> rules->time_shift)};
}

// A stamp has room for only the low bits of a block's index.
static Earlier earlier_of(const Check *check, Stamp stamp) {
    const RaceRules *rules = check->checker->rules;
    uint64_t block_bits = stamp >> rules->block_shift;
    Earlier earlier = race_read_stamp(rules, stamp);
    if (block_bits == check->own >> rules->block_shift)
        earlier.who.block = check->order->index;
    return earlier;
}

// Could the reader's L1 hold the sector from before the write? A block's own loads count up to its last fence.
static bool may_be_cached(const Check *check, const ShadowPage *page, uint32_t at, uint64_t writer) {
    for (Plane plane = PLANE_LOAD; plane <= PLANE_OTHER_LOAD; plane++) {
        for (uint32_t i = 0; page->planes[plane] && i < SECTOR; i += 1U << page->cell_shift) {
            uint32_t cell = (at / SECTOR * SECTOR + i) >> page->cell_shift;
            Earlier load = earlier_of(check, page->planes[plane][cell]);
            if (page->planes[plane][cell] && !load.who.site->is_strong &&
                (load.who.block == check->order->index ? load.time < check->order->last_fence[FENCE_DEVICE]
                                                       : load.who.block != writer && cell == at >> page->cell_shift))
                return true;
        }
    }
    return false;
}

static Order order_by_signals(const Check *check, Earlier earlier, Accessor later) {
    Handovers *handovers = &check->checker->rules->handovers;
    const WarpOrder *warp = &check->order->warps[later.thread / WARP_SIZE];
    const Accessor who = earlier.who;
    FenceScope reach = who.block == later.block ? FENCE_BLOCK : FENCE_DEVICE;
    // Signals come after their fences. But whoever has seen them may reset their word, as a last block does its
    // counter.
    uint64_t word = race_word(check->event, later.thread % WARP_SIZE);
    if (who.site->use != USE_READ && who.site->use != USE_WRITE && seen_signals_has_word(&warp->seen, word))
        return ORDER_HOLDS;
    if (who.site->use == USE_READ &&
        handover_follows_load(handovers, &warp->seen, who.block, who.thread, earlier.time, word))
        return ORDER_HOLDS;
    if (handover_orders(handovers, &warp->acquired[reach], who.block, who.thread, earlier.time, reach))
        return ORDER_HOLDS;
    if (!handover_orders(handovers, &warp->seen, who.block, who.thread, earlier.time, reach))
        return ORDER_NONE;
    if (later.site->use != USE_READ || later.site->is_strong || later.site->insn->source->in_library)
        return ORDER_HOLDS;
    return warp->seen.awaited && check->event->space != PTX_SHARED ? ORDER_LACKS_ACQUIRE
                                                                   : ORDER_LACKS_ACQUIRE_HARMLESSLY;
}

static Order order_of(const Check *check, Earlier earlier, Accessor later) {
    const RaceRules *rules = check->checker->rules;
    const BlockOrder *order = check->order;
    const WarpOrder *warp = &order->warps[later.thread / WARP_SIZE];
    const Accessor who = earlier.who;
    bool same_block = who.block == later.block, was_load = site_loads(who.site);
    if (earlier.time == order->last_time ||
        (same_block && order_holds(order, later.thread, who.thread, earlier.time, was_load)))
        return ORDER_HOLDS;
    if (!same_block && rules->launch->cluster_size > 1) {
        int rank = cluster_rank_beside(rules->launch, who.block, later.block);
        if (rank < 0 ? check->event->space == PTX_SHARED : earlier.time < warp->ranks[rank])
            return ORDER_HOLDS;
    }
    if (rules->launch->run->lock_step && same_block && who.thread / WARP_SIZE == later.thread / WARP_SIZE &&
        who.site->is_volatile && later.site->is_volatile)
        return ORDER_HOLDS;
    return seen_signals_is_empty(&warp->seen) ? ORDER_NONE : order_by_signals(check, earlier, later);
}

static Indexing indexing_in_pitched(const AccessEvent *event, uint32_t lane) {
    SimRegion region;
    bool is_pitched = event->space == PTX_GLOBAL &&
                      memory_nearest(&event->warp->executor->launch->sim->memory, event->window.address, &region) &&
                      region.pitch;
    return is_pitched ? indexing_of(event->warp, event->insn, lane, &region) : (Indexing){0};
}

static void note_race(const Check *check, Race found, uint32_t lane, bool harmless) {
    RaceChecker *checker = check->checker;
    const Accessor earlier = found.earlier, later = found.later;
    uint64_t key = ((uint64_t)earlier.site->insn->site << 30 | later.site->insn->site) << 2 | found.order;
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
    found.count = race->count;
    found.cut_short = race->cut_short;
    if (!harmless && (!race->count || wider))
        found.indexing = indexing_in_pitched(check->event, lane);
    if (!race->count || wider)
        *race = found;
    race->count += !harmless;
    race->cut_short |= !harmless && ++checker->races_at[later.site->insn->site] >= MOST_RACES_AT_SITE;
}

// One lane's part of an access, at one cell.
typedef struct {
    const ShadowPage *page;
    uint32_t lane, at, within; // where the lane's bytes begin in the page, and the cell among them
} Spot;

static bool is_unused_fourth(const Insn *insn, uint64_t address) {
    return insn->role == ROLE_LOAD && insn->mode == LOAD_OF_THREE && address / insn->width % 4 == 3;
}

// True if it is a race.
static bool examine(const Check *check, Stamp stamp, Spot spot, bool same_value) {
    Accessor later = {check->site, check->order->index, (uint32_t)((check->own + spot.lane) & THREAD_MASK)};
    Earlier earlier = earlier_of(check, stamp);
    bool both_flags = earlier.who.site->use == USE_FLAG && later.site->use == USE_FLAG,
         harmless = same_value || both_flags;
    if (!both_flags && !can_race(earlier.who.site, later.site, earlier.who.block == later.block))
        return false;
    const uint64_t address = event_address(check->event, spot.lane) + spot.within;
    if (is_unused_fourth(earlier.who.site->insn, address) || is_unused_fourth(later.site->insn, address))
        return false;
    Order order = order_of(check, earlier, later);
    if (order == ORDER_HOLDS)
        return false;
    if (order == ORDER_LACKS_ACQUIRE_HARMLESSLY && check->event->space != PTX_SHARED &&
        may_be_cached(check, spot.page, spot.at + spot.within, earlier.who.block))
        order = ORDER_LACKS_ACQUIRE;
    Element element = element_of(check->event, event_offset(check->event, spot.lane) + spot.within);
    note_race(check, (Race){earlier.who, later, element, .order = order}, spot.lane, harmless);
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
            raced |= examine(check, page->planes[plane][cell], (Spot){page, lane, at, within}, same);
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

// As `suspect`, for four stamps in a row.
ALWAYS_INLINE bool any_suspect(const Check *check, const Stamp *first, const FourStamps *own) {
    FourStamps stamps = *(const FourStamps *)first;
    FourStamps suspects = (FourStamps)(stamps - check->open < check->open_span) & (stamps ^ *own) & check->identity;
    if (check->foreign)
        suspects |= (FourStamps)(stamps - check->first >= check->open - check->first + check->open_span) & stamps;
    return suspects[0] | suspects[1] | suspects[2] | suspects[3];
}

// Eight lanes on eight cells in a row. False, with nothing done, if any of them needs a closer look.
ALWAYS_INLINE bool check_eight(const Check *check, ShadowPage *page, uint32_t lane, uint32_t at) {
    const AccessEvent *event = check->event;
    const uint32_t first = at >> page->cell_shift;
    const FourStamps low = (FourStamps){0, 1, 2, 3} + (check->own + lane), own[2] = {low, low + 4};
    if (event->size != 1U << page->cell_shift || at + EIGHT * event->size > SHADOW_PAGE)
        return false;
    EACH_LANE_IN(plane, (check->rivals | 1U << check->plane) & page->plane_set)
        if (any_suspect(check, &page->planes[plane][first], &own[0]) ||
            any_suspect(check, &page->planes[plane][first + 4], &own[1]))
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

static uint32_t bits_changed(const AccessEvent *event, uint32_t lane) {
    const Insn *insn = event->insn;
    uint32_t value = row32(event->warp, insn->op[1])[lane];
    if (insn->mode == ATOMIC_CAS)
        return value ^ row32(event->warp, insn->op[2])[lane];
    if (insn->mode == ATOMIC_ADD && (int32_t)value < 0)
        return -value;
    return insn->mode == ATOMIC_AND                                                          ? ~value
           : insn->mode == ATOMIC_ADD || insn->mode == ATOMIC_OR || insn->mode == ATOMIC_XOR ? value
                                                                                             : UINT32_MAX;
}

static void check_changed_bytes(RaceChecker *checker, const BlockOrder *order, const AccessEvent *event,
                                ShadowPage *pages, uint64_t start) {
    for (uint32_t byte = 0; byte < event->size; byte++) {
        AccessEvent part = *event;
        part.size = 1;
        part.start += byte;
        part.layout = LANES_SOME;
        EACH_LANE_IN(lane, event->mask)
            part.mask &= ~((uint32_t) !(uint8_t)(bits_changed(event, lane) >> 8 * byte) << lane);
        race_check(checker, order, order->time, &part, pages, start);
    }
}

// Each lane's bytes go in one piece, as in sim/movers.h.
static void store_eight(const AccessEvent *event, uint32_t first, uint8_t *memory) {
    for (uint32_t lane = first; lane < first + EIGHT; lane++, memory += event->size) {
        uint8_t bytes[WIDEST_ACCESS];
        lanes_gather_stored(event, lane, bytes);
        if (event->size == WIDEST_GROUPED)
            memcpy(memory, bytes, WIDEST_GROUPED);
        else
            memcpy(memory, bytes, sizeof(uint64_t));
    }
}

// So many groups in a row, on a page that is in groups. False, with nothing done, if it can be so no longer.
// A store's values go to memory here already, so that no other core finds the stamp without them.
ALWAYS_INLINE bool check_groups(const Check *check, ShadowPage *page, uint32_t lane, uint32_t at, uint32_t count,
                                uint32_t size) {
    const AccessEvent *event = check->event;
    const uint32_t shift = (uint32_t)__builtin_ctz(size), group = at / EIGHT >> shift;
    const Stamp own = check->own + lane;
    const FourStamps four = (FourStamps){0, 1, 2, 3} * EIGHT + own;
    if (page->is_ungrouped || at & (EIGHT * size - 1) || (page->group_set && page->group_shift != shift))
        return false;
    for (Plane plane = PLANE_STORE; plane <= PLANE_LOAD; plane++) {
        if (!(page->group_set >> plane & 1))
            continue;
        const Stamp *stamps = &page->groups[plane][group];
        if (count == 1 ? *stamps && suspect(check, *stamps, own) : any_suspect(check, stamps, &four))
            return false;
    }
    if (!page->groups[check->plane])
        shadow_new_groups(page, check->plane, &check->checker->pool);
    page->group_set |= (uint8_t)(1 << check->plane);
    page->group_shift = (uint8_t)shift;
    memcpy(&page->groups[check->plane][group], count == 1 ? (const void *)&own : &four, count * sizeof own);
    if (check->plane != PLANE_STORE)
        return true;
    uint8_t *memory = event->window.host + event_offset(event, lane);
    const Eight *words = (const Eight *)(row32(event->warp, event->insn->op[0]) + lane);
    for (uint32_t i = 0; i < count; i++) {
        if (size == WORD)
            ((Eight *)(void *)memory)[i] = words[i];
        else
            store_eight(event, lane + i * EIGHT, memory + (size_t)i * EIGHT * size);
    }
    return true;
}

ALWAYS_INLINE void prefetch_groups(const Check *check, const ShadowPage *pages, uint32_t lane, uint32_t size) {
    uint64_t offset = check->event->ahead + check->event->offset[lane];
    const Stamp *groups = __atomic_load_n(&pages[offset >> SHADOW_PAGE_SHIFT].groups[check->plane], __ATOMIC_RELAXED);
    if (groups)
        __builtin_prefetch(&groups[offset % SHADOW_PAGE / EIGHT >> __builtin_ctz(size)]);
}

// Yields the lanes that are left. The last two are as the event has them, but may be known to the compiler.
ALWAYS_INLINE uint32_t check_in_groups(RaceChecker *checker, const BlockOrder *order, uint32_t time,
                                       const AccessEvent *event, ShadowPage *pages, uint64_t start, uint32_t size,
                                       bool is_global) {
    Check check = check_of(checker, order, time, event);
    check.foreign = is_global;
    ShadowPage *held = NULL;
    uint32_t left = ALL_LANES, leaders = 0; // the second: the first lane on each page
    for (uint32_t lane = 0; lane < WARP_SIZE; lane += EIGHT, left <<= EIGHT) {
        uint64_t offset = start + event_offset(event, lane);
        ShadowPage *page = &pages[offset >> SHADOW_PAGE_SHIFT];
        uint32_t at = offset % SHADOW_PAGE;
        if (check.foreign && (!held || page != held)) {
            if (held)
                shadow_unlock(held);
            leaders |= 1U << lane;
            shadow_lock(held = page);
        }
        if (!lane && event->contiguous && at + WARP_SIZE * size <= SHADOW_PAGE) {
            left = check_groups(&check, page, 0, at, WARP_SIZE / EIGHT, size) ? 0 : ALL_LANES;
            break;
        }
        if (!check_groups(&check, page, lane, at, 1, size))
            break;
    }
    if (held)
        shadow_unlock(held);
    EACH_LANE_IN(lane, leaders) // only now, since taking a lock waits for all earlier loads
        prefetch_groups(&check, pages, lane, size);
    return left;
}

static void ungroup(const Check *check, ShadowPage *pages, ShadowPage *page, uint64_t start) {
    const AccessEvent *event = check->event;
    uint64_t from = (uint64_t)(page - pages) * SHADOW_PAGE,
             size = event->space == PTX_SHARED ? check->checker->rules->launch->shared_bytes : event->window.size;
    shadow_ungroup(page, event->window.host - start + from, size - from, &check->checker->pool);
}

VECTORISED static void check_cells(RaceChecker *checker, const BlockOrder *order, uint32_t time,
                                   const AccessEvent *event, ShadowPage *pages, uint64_t start, uint32_t lanes) {
    const Check check = check_of(checker, order, time, event);
    const unsigned shift = (unsigned)__builtin_ctz(event->size);
    ShadowPage *held = NULL;

    for (uint32_t left = lanes; left;) {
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
            if (!page->is_ungrouped)
                ungroup(&check, pages, page, start);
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

VECTORISED void race_check(RaceChecker *checker, const BlockOrder *order, uint32_t time, const AccessEvent *event,
                           ShadowPage *pages, uint64_t start) {
    if (checker->races_at[event->insn->site] >= MOST_RACES_AT_SITE)
        return;
    if (event->size == WORD && checker->rules->has_narrow_accesses &&
        checker->rules->sites[event->insn->site].is_on_part) {
        check_changed_bytes(checker, order, event, pages, start);
        return;
    }
    const RaceRules *rules = checker->rules;
    uint32_t left = event->mask;
    if (event->layout == LANES_IN_EIGHTS && event->size >= WORD && event->size <= WIDEST_GROUPED &&
        event->insn->width >= WORD &&
        (event->access == ACCESS_READ ||
         (event->insn->run == op_store && rules->sites[event->insn->site].use == USE_WRITE)) &&
        !event->issuer && (event->space == PTX_SHARED ? rules->groups_shared : rules->groups_global)) {
        const bool is_global = event->space != PTX_SHARED;
        if (event->size != WORD)
            left = check_in_groups(checker, order, time, event, pages, start, event->size, is_global);
        else if (is_global)
            left = check_in_groups(checker, order, time, event, pages, start, WORD, true);
        else
            left = check_in_groups(checker, order, time, event, pages, start, WORD, false);
    }
    if (left)
        check_cells(checker, order, time, event, pages, start, left);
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
