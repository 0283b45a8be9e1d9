// Counts one warp's atomic, and the queues that its lanes form in L2 or at the banks of shared memory.
#include "profiler/request.h"
#include "sim/atomic.h"

enum {
    SWAP_CYCLES = 5,          // a round of the loop that stands for a shared atomic that the hardware lacks
    SWAP_CONFLICT_CYCLES = 8, // more, where lanes make each other retry
    SWAP_WAVEFRONTS = 2,      // through the banks, for each word
    SWAP_LATENCY = 70,
    SHARED_TURN_LATENCY = 150, // to take a lock in shared memory and give it back
};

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

void count_atomic(const Request *request) {
    if (request->event->space != PTX_SHARED) {
        update_global(request);
        return;
    }
    DistinctAddresses addresses;
    lanes_distinct(request->event, &addresses);
    request->counts->atomic_collisions += (uint64_t)(__builtin_popcount(request->event->mask) - addresses.count);
    update_shared(request, &addresses);
}
