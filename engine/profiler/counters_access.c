// Counts one warp's load or store, and follows it as far as L2.
#include "profiler/request.h"

enum {
    MERGED_LINES = 8,
    ROW_LINES = 32,         // memory serves lines this close from one open row
    LEAST_STORE_CYCLES = 2, // for a line on its way out of an SM, which sends one sector a cycle
    CONSTANT_CYCLES = 3,    // for each further address
};

enum { WIDEST_CELL = 16 };
enum { LONG_AGO_SECTORS = 64 }; // so much for each warp of a full GPU still fits into L2

ALWAYS_INLINE bool lies_far(const Spread *spread, int i) {
    return i &&
           (spread->line[i] >= spread->line[i - 1] + ROW_LINES || spread->line[i - 1] >= spread->line[i] + ROW_LINES);
}

ALWAYS_INLINE bool holds(const CachedLine *cached, uint64_t block, uint64_t line) {
    return cached->line == line &&
           (cached->block_and_sectors ^ (uint32_t)block << SECTORS_PER_LINE) >> SECTORS_PER_LINE == 0;
}

ALWAYS_INLINE CachedLine *set_of(CountingCore *core, uint64_t line) {
    return core->l1[(uint32_t)line * 0x9e3779b1U / (UINT32_MAX / L1_SETS + 1)];
}

ALWAYS_INLINE CachedLine *cached_line(CountingCore *core, uint64_t block, uint64_t line) {
    CachedLine *set = set_of(core, line);
    __builtin_prefetch(set_of(core, line + 1)); // mostly the next warp's
    if (!holds(&set[0], block, line)) {
        CachedLine older = set[1];
        set[1] = set[0];
        set[0] = holds(&older, block, line) ? older : (CachedLine){line, (uint32_t)block << SECTORS_PER_LINE, 0};
    }
    return set;
}

// Yields the sectors of the line that the block has met lately, and adds these.
ALWAYS_INLINE unsigned add_sectors(CachedLine *cached, unsigned sectors) {
    unsigned present = cached->block_and_sectors % (1U << SECTORS_PER_LINE);
    cached->block_and_sectors |= sectors;
    return present;
}

// A block has L1 to itself here. On a GPU, while a warp streams through a long row, all resident warps do the same, and
// its second pass may find nothing left in any cache. Only the footprint of the whole grid can tell.
ALWAYS_INLINE unsigned load_line(const Request *request, uint64_t line, unsigned sectors) {
    const Warp *warp = request->event->warp;
    CachedLine *cached = cached_line(request->core, warp->block->index, line);
    uint32_t *streamed = &request->warp->streamed, stamp = *streamed * WARP_SIZE + (uint32_t)warp->index;
    uint32_t age = stamp - cached->stamp;
    unsigned present = add_sectors(cached, sectors), counted = sectors & ~present;
    if (cached->stamp && sectors & present && age % WARP_SIZE == 0 && age / WARP_SIZE > LONG_AGO_SECTORS) {
        footprint_revisit(&request->core->tally.footprint, line, sectors & present, age / WARP_SIZE);
        counted = sectors;
    }
    *streamed += sectors_in(counted);
    cached->stamp = *streamed * WARP_SIZE + (uint32_t)warp->index;
    return present;
}

// Memory gives L2 the other sector of a pair too.
ALWAYS_INLINE unsigned partners_of(unsigned sectors) {
    return (sectors & 5) << 1 | (sectors & 10) >> 1;
}

ALWAYS_INLINE uint64_t link_bytes(unsigned sectors) {
    unsigned bytes = sectors_in(sectors) * SECTOR_BYTES;
    return bytes < LEAST_LINK_BYTES ? LEAST_LINK_BYTES : bytes;
}

ALWAYS_INLINE void load_global(const Request *request, const Spread *spread) {
    request->warp->stored_line = 0;
    count_global(request->counts, true, request->begins, spread);
    for (int i = 0; i < spread->line_count; i++) {
        unsigned present = request->polls ? 0 : load_line(request, spread->line[i], spread->sectors[i]);
        unsigned missing = spread->sectors[i] & ~present;
        if (!missing)
            continue;
        wait_for_memory(request, !(missing & ~partners_of(present)));
        if (request->pinned) {
            request->traffic->link_bytes_in += link_bytes(missing);
            continue;
        }
        request->traffic->fetched_lines++;
        request->traffic->fetched_sectors += sectors_in(missing);
        request->traffic->far_sectors += lies_far(spread, i) ? sectors_in(missing) : 0;
        footprint_fetch(&request->core->tally.footprint, spread->line[i], missing, fetcher_of(request));
    }
}

// L2 takes the whole sectors of a line together, and partial ones singly. L1 merges a small store into the last.
ALWAYS_INLINE void send_store(const Request *request, const Spread *spread) {
    WarpTally *warp = request->warp;
    Traffic *traffic = request->traffic;
    bool partial = 4 * spread->bytes <= 3 * spread->sector_count * SECTOR_BYTES;
    bool merges = partial && spread->line_count <= MERGED_LINES && warp->stored_line == spread->line[0];
    warp->stored_line = spread->line[0];
    int lines = merges ? (spread->line_count + 3) / 4 : spread->line_count;
    int sectors = merges ? lines : spread->sector_count;
    traffic->store_slots += (uint64_t)(partial ? sectors : lines);
    traffic->store_cycles += (uint64_t)(sectors > LEAST_STORE_CYCLES * lines ? sectors : LEAST_STORE_CYCLES * lines);
    traffic->stored_lines += (uint64_t)spread->line_count;
}

// How many of a request's bytes lie in each of its lines. Most requests fill their sectors alike.
ALWAYS_INLINE void share_bytes(const AccessEvent *event, const Spread *spread, bool overlaps, uint32_t *bytes) {
    uint32_t each = (uint32_t)(spread->bytes / spread->sector_count);
    bool is_even = overlaps || spread->line_count == 1 ||
                   each * (uint32_t)spread->sector_count == (uint32_t)spread->bytes || event->size > SECTOR_BYTES;
    for (int i = 0; i < spread->line_count; i++)
        bytes[i] = is_even ? each * sectors_in(spread->sectors[i]) : 0;
    int at = 0;
    EACH_LANE_IN(lane, is_even ? 0 : event->mask) {
        uint64_t line = event_address(event, lane) / LINE_BYTES;
        for (int tries = 1; tries < spread->line_count && spread->line[at] != line; tries++)
            at = at + 1 == spread->line_count ? 0 : at + 1;
        bytes[at] += event->size;
    }
}

ALWAYS_INLINE void store_global(const Request *request, const Spread *spread) {
    Footprint *footprint = &request->core->tally.footprint;
    bool overlaps = spread->bytes < __builtin_popcount(request->event->mask) * (int)request->event->size;
    bool scatters = spread->sector_count > 1 && (overlaps || spread->bytes < spread->sector_count * SECTOR_BYTES / 2);
    bool same = spread->bytes == (int)request->event->size;
    uint32_t bytes[WARP_SIZE] = {0};
    share_bytes(request->event, spread, overlaps, bytes);
    count_global(request->counts, false, request->begins, spread);
    send_store(request, spread);
    for (int i = 0; i < spread->line_count; i++) {
        if (request->pinned) {
            request->traffic->link_bytes_out += link_bytes(spread->sectors[i]);
            continue;
        }
        // L1 keeps the whole sectors that are written through it.
        if (bytes[i] == SECTOR_BYTES * sectors_in(spread->sectors[i]) && !request->polls)
            add_sectors(cached_line(request->core, request->event->warp->block->index, spread->line[i]),
                        spread->sectors[i]);
        request->traffic->far_stores += lies_far(spread, i);
        footprint_write(footprint, spread->line[i], spread->sectors[i], bytes[i]);
        if (scatters || same)
            EACH_LANE_IN(sector, spread->sectors[i])
                footprint_queue(footprint, same ? QUEUE_SAME_STORES : QUEUE_STORES,
                                spread->line[i] * SECTORS_PER_LINE + sector, 1);
    }
}

// Local memory interleaves the lanes, so each different index is a line of its own. Constants come one at a time.
static void count_private(const Request *request) {
    const AccessEvent *event = request->event;
    DistinctAddresses addresses;
    lanes_distinct(event, &addresses);
    if (event->space != PTX_LOCAL) {
        request->counts->constant_requests += request->begins;
        request->traffic->constant_cycles += (uint64_t)(addresses.count - 1) * CONSTANT_CYCLES;
        request->warp->time.cycles += (uint64_t)(addresses.count - 1) * CONSTANT_CYCLES;
        return;
    }
    int words = (int)(event->size + 3) / 4;
    request->counts->local_requests += request->begins;
    pass_through_l1(request, (addresses.count + 3) / 4 * words);
    if (event->access == ACCESS_WRITE)
        request->traffic->local_lines += (uint64_t)addresses.count * (uint64_t)words;
}

ALWAYS_INLINE const Spread *spread_of(CountingCore *core, const AccessEvent *event) {
    uint64_t address = event->window.address + event->start, line = address / LINE_BYTES;
    uint64_t key = event->pattern * LINE_BYTES + address % LINE_BYTES;
    KnownSpread *known = &core->spreads[((size_t)event->insn->site * 37 + address % LINE_BYTES / 4) % KNOWN_SPREADS];
    if (!event->pattern || known->key != key)
        lanes_spread(event, &known->spread);
    else
        for (int i = 0; i < known->spread.line_count; i++)
            known->spread.line[i] += line - known->line;
    known->key = key;
    known->line = line;
    return &known->spread;
}

ALWAYS_INLINE Request request_of(CountingCore *core, const AccessEvent *event) {
    return (Request){core,
                     event,
                     &core->sketch.sites[event->insn->site],
                     &core->tally.sites[event->insn->site],
                     &core->tally.traffic,
                     warp_tally(core, event->warp),
                     !event->continues,
                     event->window.pinned,
                     core->sketch.sites[event->insn->site].polls};
}

ALWAYS_INLINE void add_wavefronts(const Request *request, Wavefronts wavefronts) {
    request->counts->shared_requests += request->begins && !request->event->insn->async;
    request->counts->shared_wavefronts += (uint64_t)wavefronts.count;
    request->counts->shared_ideal_wavefronts += (uint64_t)wavefronts.ideal;
    pass_through_l1(request, wavefronts.count);
}

// It stays out of line, so that the usual way saves no registers.
__attribute__((noinline)) static void learn_wavefronts(CountingCore *core, const AccessEvent *event, uint32_t size,
                                                       uint64_t key) {
    const Request request = request_of(core, event);
    KnownWavefronts *known = &core->wavefronts[event->insn->site];
    *known = (KnownWavefronts){key, lanes_banks(event, size, request.site->lead)};
    add_wavefronts(&request, known->wavefronts);
}

// Sizes are powers of two.
static void count_shared(void *state, const AccessEvent *event) {
    const Request request = request_of(state, event);
    const uint32_t size = request.site->joined ? request.site->joined : event->size;
    if (request.site->joins_rounds &&
        (event_address(event, (uint32_t)__builtin_ctz(event->mask)) - request.site->lead) & (size - 1))
        return;
    if (request.warp->muted || (request.site->joins_next_round && stage_goes_on(&request.warp->stage, event->mask)))
        return;
    const KnownWavefronts *known = &request.core->wavefronts[event->insn->site];
    uint64_t key =
        event->pattern * WIDEST_CELL + ((event->window.address + event->start) & (size > 4 ? WIDEST_CELL - 1 : 3));
    if (event->pattern && known->key == key)
        add_wavefronts(&request, known->wavefronts);
    else
        learn_wavefronts(state, event, size, key);
}

// A warp looks back if it publishes a word, waits for earlier words, and then publishes its own again.
static void follow_relay(const Request *request) {
    WarpTally *warp = request->warp;
    uint64_t address = event_address(request->event, (uint32_t)__builtin_ctz(request->event->mask));
    uint32_t lanes = (uint32_t)__builtin_popcount(request->event->mask);
    if (!request->site->stores) {
        warp->awaited = warp->waiting ? address : warp->awaited;
        warp->looking = warp->waiting && lanes > warp->looking ? lanes : warp->looking;
        return;
    }
    if (warp->awaited && !warp->signalled)
        relays_add(&request->core->tally.relays, warp->awaited, address);
    if (warp->looking && warp->signalled == address && warp->awaited < address) {
        request->traffic->look_backs += lanes;
        request->traffic->looking_lanes += warp->looking;
    }
    warp->signalled = address;
    warp->looking = 0;
}

// A wavefront gives a lane one word.
ALWAYS_INLINE int global_wavefronts(const AccessEvent *event, const Spread *spread) {
    int least = event->size >= 8 && event->mask == ALL_LANES ? 2 : 1;
    return spread->wavefronts > least ? spread->wavefronts : least;
}

VECTORISED static void count_other(CountingCore *core, const AccessEvent *event) {
    Request request = request_of(core, event);
    if (event->access == ACCESS_ATOMIC) {
        count_atomic(&request);
    } else if (event->space == PTX_GLOBAL) {
        const Spread *spread = spread_of(core, event);
        pass_through_l1(&request, global_wavefronts(event, spread));
        request.counts->host_sectors += event->window.pinned ? (uint64_t)spread->sector_count : 0;
        AccessCounts uncounted;
        if (request.warp->stage.is_ragged) {
            stages_count(core, event);
            request.counts = memset(&uncounted, 0, sizeof uncounted);
        }
        if (request.site->signals)
            follow_relay(&request);
        if (event->access == ACCESS_READ)
            load_global(&request, spread);
        else
            store_global(&request, spread);
    } else {
        count_private(&request);
    }
}

// A copy engine or a tensor core holds up no warp. Nsight Compute counts only the second's accesses. The first's take
// little from the others' turns at shared memory.
static void count_pieces(CountingCore *core, const AccessEvent *event) {
    WarpTally unaffected = *warp_tally(core, event->warp);
    AccessCounts uncounted = {0};
    Request request = request_of(core, event);
    bool multiplies = event->insn->async == ASYNC_PRODUCT;
    uint64_t bytes = (uint64_t)__builtin_popcount(event->mask) * event->size,
             lines = (bytes + LINE_BYTES - 1) / LINE_BYTES;
    request.warp = &unaffected;
    request.counts = multiplies ? request.counts : &uncounted;
    if (event->space == PTX_SHARED) {
        request.counts->shared_requests += request.begins;
        request.counts->shared_wavefronts += lines;
        request.counts->shared_ideal_wavefronts += lines;
        request.traffic->l1_cycles += multiplies ? lines : lines / 4;
    } else if (event->access == ACCESS_READ) {
        load_global(&request, spread_of(core, event));
        request.traffic->bulk_sectors += uncounted.global_load_sectors;
    } else {
        store_global(&request, spread_of(core, event));
    }
}

void counters_access(void *state, const AccessEvent *event) {
    const Request request = request_of(state, event);
    if (request.site->absent || request.warp->muted || event->space == PTX_PARAM)
        return;
    if (event->insn->async && event->access == ACCESS_WRITE)
        request.counts->async_bytes += (uint64_t)__builtin_popcount(event->mask) * event->size;
    if (event->issuer)
        count_pieces(state, event);
    else if (event->space == PTX_SHARED && event->access != ACCESS_ATOMIC)
        count_shared(state, event);
    else
        count_other(state, event);
}

// A load or a store of the device's memory that is no signal. The usual request, for whole sectors of one line, is
// compiled apart.
ALWAYS_INLINE void count_plain_global(CountingCore *core, const AccessEvent *event, Access access) {
    const uint64_t address = event->window.address + event->start;
    Request request = request_of(core, event);
    request.begins = true;
    request.pinned = request.polls = false;
    if (request.warp->muted || request.warp->stage.is_ragged) {
        counters_access(core, event);
    } else if (event->contiguous && (access == ACCESS_READ ? event->size <= 4 : event->size == 4) &&
               !(address & (event->size * WARP_SIZE - 1))) {
        const int sectors = access == ACCESS_READ ? (int)event->size : SECTORS_PER_LINE;
        Spread line;
        line.line[0] = address / LINE_BYTES;
        line.sectors[0] = (uint8_t)(((1 << sectors) - 1) << address % LINE_BYTES / SECTOR_BYTES);
        line.line_count = line.wavefronts = 1;
        line.sector_count = sectors;
        line.bytes = sectors * SECTOR_BYTES;
        pass_through_l1(&request, line.wavefronts);
        (access == ACCESS_READ ? load_global : store_global)(&request, &line);
    } else {
        const Spread *spread = spread_of(core, event);
        pass_through_l1(&request, global_wavefronts(event, spread));
        (access == ACCESS_READ ? load_global : store_global)(&request, spread);
    }
}

VECTORISED static void count_global_load(void *state, const AccessEvent *event) {
    count_plain_global(state, event, ACCESS_READ);
}

VECTORISED static void count_global_store(void *state, const AccessEvent *event) {
    count_plain_global(state, event, ACCESS_WRITE);
}

// Aligned words meet the same bank conflicts wherever their pattern begins.
static void count_shared_words(void *state, const AccessEvent *event) {
    const Request request = request_of(state, event);
    const KnownWavefronts *known = &request.core->wavefronts[event->insn->site];
    if (request.warp->muted || known->key != event->pattern * WIDEST_CELL) {
        count_shared(state, event);
        return;
    }
    add_wavefronts(&request, known->wavefronts);
}

AccessHandler *counters_access_for(void *state, const AccessEvent *event) {
    const SiteSketch *site = &((const CountingCore *)state)->sketch.sites[event->insn->site];
    if (site->absent)
        return NULL;
    if (event->space == PTX_SHARED)
        return event->size == 4 && !site->joined && !site->joins_rounds && !site->joins_next_round ? count_shared_words
                                                                                                   : count_shared;
    if (event->space != PTX_GLOBAL || event->window.pinned || site->polls || site->signals)
        return counters_access;
    return event->access == ACCESS_READ ? count_global_load : count_global_store;
}
