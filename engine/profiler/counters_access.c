// Counts one warp's load, store or atomic, and follows it as far as L2.
#include "profiler/counters.h"
#include "sim/atomic.h"

enum {
    MERGED_LINES = 8,
    ROW_LINES = 32,           // memory serves lines this close from one open row
    LEAST_STORE_CYCLES = 2,   // for a line on its way out of an SM, which sends one sector a cycle
    LEAST_LINK_BYTES = 72,    // what a request for one sector costs on the link
    CONSTANT_CYCLES = 3,      // for each further address
    SWAP_CYCLES = 5,          // a round of the loop that stands for a shared atomic that the hardware lacks
    SWAP_CONFLICT_CYCLES = 8, // more, where lanes make each other retry
    SWAP_WAVEFRONTS = 2,      // through the banks, for each word
    SWAP_LATENCY = 70,
    SHARED_TURN_LATENCY = 150, // to take a lock in shared memory and give it back
};

enum { WIDEST_CELL = 16 };
enum { LONG_AGO_SECTORS = 64 }; // so much for each warp of a full GPU still fits into L2

typedef struct {
    CountingCore *core;
    const AccessEvent *event;
    const SiteSketch *site;
    AccessCounts *counts;
    Traffic *traffic;
    WarpTally *warp;
    bool begins;        // the first part of its request
    bool pinned, polls; // as the window and the site have them; here the compiler can know them
} Request;

ALWAYS_INLINE void pass_through_l1(const Request *request, int wavefronts) {
    request->traffic->l1_cycles += (uint64_t)wavefronts;
    request->warp->time.cycles += (uint64_t)wavefronts - 1;
}

// Loads of one round wait together, and as long as the slowest.
ALWAYS_INLINE void wait_for_memory(const Request *request, bool is_paired) {
    WarpTally *warp = request->warp;
    SoloTime *time = request->site->deferred ? &warp->pending : &warp->time;
    uint64_t *misses = request->pinned ? &time->link_misses : &time->misses;
    if (!is_paired && request->site->round > warp->unpaired_round && !request->pinned) {
        time->unpaired = request->site->deferred ? warp->flights : time->unpaired + warp->flights;
        warp->unpaired_round = request->site->round;
    }
    if (request->site->round <= warp->missed_round)
        return;
    *misses = request->site->deferred ? warp->flights : *misses + warp->flights;
    warp->missed_round = request->site->round;
    request->traffic->waits += warp->flights;
}

ALWAYS_INLINE bool lies_far(const Spread *spread, int i) {
    return i &&
           (spread->line[i] >= spread->line[i - 1] + ROW_LINES || spread->line[i - 1] >= spread->line[i] + ROW_LINES);
}

ALWAYS_INLINE Fetcher fetcher_of(const Request *request) {
    return (Fetcher){request->event->warp->block->index, request->warp->time.cycles};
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

// A compare-and-swap that would change nothing makes nobody retry.
static void count_serialised(const Request *request) {
    const AccessEvent *event = request->event;
    const uint8_t *expected = event->warp->rows + event->insn->op[1], *wanted = event->warp->rows + event->insn->op[2];
    size_t stride = event->size == 8 ? 8 : 4;
    bool locks = request->site->serialisation == SERIALISED_BY_LOCK;
    EACH_LANE_IN(lane, event->mask)
        if (locks || memcmp(expected + lane * stride, wanted + lane * stride, event->size) != 0)
            footprint_take_turn(&request->core->tally.footprint, locks ? QUEUE_LOCKS : QUEUE_RETRIES,
                                event_address(event, lane));
}

// The different sectors of an atomic, each with the most lanes on one of its addresses.
typedef struct {
    uint64_t sectors[WARP_SIZE + 1];
    uint32_t lanes[WARP_SIZE];
    int count, addresses;
} AtomicSectors;

static void search_sectors(const AccessEvent *event, AtomicSectors *found) {
    DistinctAddresses addresses;
    uint8_t first[64] = {0}; // by a sector's low bits: where the search begins, plus 1
    int count = 0;
    lanes_distinct(event, &addresses);
    for (int i = 0; i < addresses.count; i++) {
        uint64_t sector = addresses.address[i] / SECTOR_BYTES;
        int at = first[sector % 64] ? first[sector % 64] - 1 : count;
        while (at < count && found->sectors[at] != sector)
            at++;
        found->lanes[at] = at < count && found->lanes[at] > addresses.lanes[i] ? found->lanes[at] : addresses.lanes[i];
        found->sectors[at] = sector;
        count += at == count;
        first[sector % 64] = first[sector % 64] ? first[sector % 64] : (uint8_t)count;
    }
    found->count = count;
    found->addresses = addresses.count;
}

// Lanes that lie close together, as in a histogram, are counted in a table, with no branch on where they fall.
ALWAYS_INLINE bool tabulate_sectors(CountingCore *core, const AccessEvent *event, AtomicSectors *found) {
    const uint64_t start = event->window.address + event->start, words_per_sector = SECTOR_BYTES / 4;
    uint32_t all = 0;
    ALL_AT_ONCE(lane)
        all |= event->offset[lane];
    if (!all || all >= TABULATED_BYTES || event->size < 4)
        return false;
    int count = 0, addresses = 0;
    EACH_LANE_IN(lane, event->mask) {
        uint64_t word = (start % SECTOR_BYTES + event->offset[lane]) / 4, sector = word / words_per_sector;
        uint8_t lanes = ++core->lanes_at_word[word], most = core->lanes_at_sector[sector];
        core->lanes_at_sector[sector] = lanes > most ? lanes : most;
        found->sectors[count] = sector;
        count += !most;
        addresses += lanes == 1;
    }
    for (int i = 0; i < count; i++) {
        uint64_t sector = found->sectors[i];
        found->lanes[i] = core->lanes_at_sector[sector];
        found->sectors[i] += start / SECTOR_BYTES;
        core->lanes_at_sector[sector] = 0;
        memset(&core->lanes_at_word[sector * words_per_sector], 0, words_per_sector);
    }
    found->count = count;
    found->addresses = addresses;
    return true;
}

ALWAYS_INLINE void take_larger(uint8_t *restrict to, const uint8_t *restrict pairs, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = pairs[2 * i] > pairs[2 * i + 1] ? pairs[2 * i] : pairs[2 * i + 1];
}

// Lanes within one page of the footprint, as in most histograms, are counted a KiB at a time with vector instructions.
// Yields the wavefronts, or 0 with nothing done.
ALWAYS_INLINE uint32_t update_in_page(const Request *request, const Fetcher *fetcher, int *addresses) {
    enum { KIB = 1024, KIB_WORDS = KIB / 4 };
    const AccessEvent *event = request->event;
    const uint64_t start = event->window.address + event->start;
    uint32_t highest = 0, words[WARP_SIZE], wavefronts = 0;
    ALL_AT_ONCE(lane) {
        highest = event->offset[lane] > highest ? event->offset[lane] : highest;
        words[lane] = ((uint32_t)start % KIB + event->offset[lane]) / 4;
    }
    if (!highest || start % FOOTPRINT_PAGE + highest >= FOOTPRINT_PAGE || event->size < 4 || request->site->aggregated)
        return 0;
    uint8_t *table = request->core->lanes_at_word;
    if (event->mask == ALL_LANES) {
        ONE_BY_ONE(lane)
            table[words[lane]]++;
    } else {
        EACH_LANE_IN(lane, event->mask)
            table[words[lane]]++;
    }
    for (uint64_t kib = start / KIB; kib <= (start + highest) / KIB; kib++, table += KIB_WORDS) {
        uint8_t different = 0, pairs[KIB_WORDS / 2], fours[KIB_WORDS / 4];
        uint32_t most[KIB_SECTORS], all = 0;
        for (int i = 0; i < KIB_WORDS; i++)
            different += table[i] != 0;
        take_larger(pairs, table, KIB_WORDS / 2);
        take_larger(fours, pairs, KIB_WORDS / 4);
        take_larger(pairs, fours, KIB_SECTORS);
        for (int i = 0; i < KIB_SECTORS; i++)
            all += most[i] = pairs[i];
        if (!all)
            continue;
        memset(table, 0, KIB_WORDS);
        *addresses += different;
        wavefronts += all;
        footprint_update_kib(&request->core->tally.footprint, kib, most, fetcher);
        for (unsigned i = 0; ptx_type_kind(event->insn->type) == 'f' && i < KIB_SECTORS; i++)
            if (most[i])
                footprint_queue(&request->core->tally.footprint, QUEUE_REAL_ATOMICS, kib * KIB_SECTORS + i, most[i]);
    }
    return wavefronts;
}

ALWAYS_INLINE uint32_t update_sectors(const Request *request, const Fetcher *fetcher, int *addresses) {
    Footprint *footprint = &request->core->tally.footprint;
    AtomicSectors found;
    uint32_t wavefronts = 0;
    if (!tabulate_sectors(request->core, request->event, &found))
        search_sectors(request->event, &found);
    for (int i = 0; i < found.count; i++)
        wavefronts += found.lanes[i] = request->site->aggregated ? 1 : found.lanes[i];
    for (int i = 0; ptx_type_kind(request->event->insn->type) == 'f' && i < found.count; i++)
        footprint_queue(footprint, QUEUE_REAL_ATOMICS, found.sectors[i], found.lanes[i]);
    footprint_update(footprint, found.sectors, found.lanes, found.count, fetcher);
    *addresses = found.addresses;
    return wavefronts;
}

// L2 takes a sector's different words together, and comes back for each further lane on one of them.
VECTORISED static void update_global(const Request *request) {
    const AccessEvent *event = request->event;
    const Fetcher own = fetcher_of(request), *fetcher = request->pinned ? NULL : &own;
    int addresses = 0;
    uint64_t wavefronts = update_in_page(request, fetcher, &addresses);
    if (!wavefronts)
        wavefronts = update_sectors(request, fetcher, &addresses);
    request->traffic->atomic_sectors += wavefronts;
    request->traffic->link_bytes_in += event->window.pinned ? wavefronts * LEAST_LINK_BYTES : 0;
    request->counts->atomic_collisions += (uint64_t)(__builtin_popcount(event->mask) - addresses);
    request->counts->global_atomic_requests += request->begins;
    request->counts->global_atomics += (uint64_t)__builtin_popcount(event->mask);
    wait_for_memory(request, false);
    if (request->site->serialisation)
        count_serialised(request);
}

// The lanes that are left when a swap has let one through at each bank. Wide ones go by half warps.
static uint32_t left_after_swap(const AccessEvent *event) {
    uint64_t served = 0;
    uint32_t left = 0;
    EACH_LANE_IN(lane, event->mask) {
        uint64_t bank = event_address(event, lane) / 4 % BANKS + (event->size == 8 ? lane / 16 * BANKS : 0);
        left |= (uint32_t)(served >> bank & 1) << lane;
        served |= (uint64_t)1 << bank;
    }
    return left;
}

// Each round is a load and a swap. Those that other warps make fail depend on timing, on a GPU too, and are left out.
static void count_swap_rounds(const Request *request) {
    AccessEvent load = *request->event;
    uint64_t words = load.size == 8 ? 2 : 1;
    load.access = ACCESS_READ;
    load.contiguous = false;
    for (; load.mask; load.mask = left_after_swap(&load)) {
        Wavefronts wavefronts = lanes_banks(&load, load.size, 0);
        request->counts->shared_requests += request->begins ? 2 : 0;
        request->counts->shared_wavefronts += (uint64_t)wavefronts.count + SWAP_WAVEFRONTS * words;
        if (load.mask == request->event->mask)
            request->counts->shared_ideal_wavefronts += (uint64_t)wavefronts.ideal + SWAP_WAVEFRONTS * words;
        request->traffic->shared_atomic_cycles += (uint64_t)(wavefronts.count - wavefronts.ideal);
    }
}

// Shared memory has atomics for 32-bit integers only. The others are loops around a compare-and-swap.
static void update_shared(const Request *request, const DistinctAddresses *addresses) {
    const Insn *insn = request->event->insn;
    uint8_t queue[BANKS] = {0};
    int slots = 1;
    for (int i = 0; i < addresses->count; i++) {
        uint8_t *bank = &queue[addresses->address[i] / 4 % BANKS];
        *bank += request->site->counts || request->site->aggregated ? 1 : addresses->lanes[i];
        slots = *bank > slots ? *bank : slots;
    }
    bool lacking = ptx_type_kind(insn->type) == 'f' || (insn->width != 4 && insn->mode < ATOMIC_EXCH);
    if (lacking && !request->site->aggregated) {
        count_swap_rounds(request);
    } else {
        request->counts->shared_requests += request->begins;
        request->counts->shared_wavefronts += (uint64_t)slots;
        request->counts->shared_ideal_wavefronts++;
    }
    request->counts->shared_atomics += (uint64_t)__builtin_popcount(request->event->mask);
    bool swaps = lacking || request->site->serialisation;
    int conflicts = request->site->aggregated ? 0 : addresses->most - 1;
    request->traffic->shared_atomic_cycles +=
        (uint64_t)(swaps ? SWAP_CYCLES * slots + SWAP_CONFLICT_CYCLES * conflicts : slots);
    request->warp->time.cycles += (uint64_t)slots * (request->site->serialisation ? SHARED_TURN_LATENCY
                                                     : swaps                      ? SWAP_LATENCY
                                                                                  : 1);
}

static void count_atomic(const Request *request) {
    if (request->event->space != PTX_SHARED) {
        update_global(request);
        return;
    }
    DistinctAddresses addresses;
    lanes_distinct(request->event, &addresses);
    request->counts->atomic_collisions += (uint64_t)(__builtin_popcount(request->event->mask) - addresses.count);
    update_shared(request, &addresses);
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
