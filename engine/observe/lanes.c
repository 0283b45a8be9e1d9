#include "observe/lanes.h"

// Numbers keys in the order in which they first come. Lanes mostly ascend, and then there is nothing to search.
typedef struct {
    uint64_t highest;
    int count;
    uint8_t after[256]; // by a key's hash: the number of the last key with it, plus 1
} Numbering;

ALWAYS_INLINE int number_of(Numbering *numbering, uint64_t *keys, uint64_t key) {
    uint8_t *after = &numbering->after[(uint32_t)key * 0x9e3779b1U >> 24];
    if (key <= numbering->highest)
        for (int i = *after - 1; i >= 0; i--)
            if (keys[i] == key)
                return i;
    numbering->highest = key > numbering->highest ? key : numbering->highest;
    *after = (uint8_t)(numbering->count + 1);
    keys[numbering->count] = key;
    return numbering->count++;
}

ALWAYS_INLINE bool is_uniform(const AccessEvent *event) {
    uint32_t first = event->offset[__builtin_ctz(event->mask)], differs = 0;
    EACH_LANE(lane)
        differs |= (event->offset[lane] ^ first) & in_mask_32(event->mask, lane);
    return !differs;
}

ALWAYS_INLINE void spread_range(uint64_t address, uint32_t bytes, Spread *spread) {
    uint64_t first = address / SECTOR_BYTES, count = (address + bytes - 1) / SECTOR_BYTES - first + 1;
    spread->line_count = 0;
    for (uint64_t bits = (((uint64_t)1 << count) - 1) << first % SECTORS_PER_LINE; bits; bits >>= SECTORS_PER_LINE) {
        spread->line[spread->line_count] = first / SECTORS_PER_LINE + (uint64_t)spread->line_count;
        spread->sectors[spread->line_count++] = bits & 15;
    }
    spread->sector_count = (int)count;
    spread->bytes = (int)bytes;
    spread->wavefronts = (int)((bytes + LINE_BYTES - 1) / LINE_BYTES);
}

// L1 has the banks of shared memory, and looks up four lines a cycle.
VECTORISED void lanes_spread(const AccessEvent *event, Spread *spread) {
    if (event->contiguous || is_uniform(event)) {
        spread_range(event_address(event, (uint32_t)__builtin_ctz(event->mask)),
                     event->size * (event->contiguous ? WARP_SIZE : 1), spread);
        return;
    }
    Numbering lines = {0};
    uint64_t taken[WARP_SIZE][2]; // for each line, the bytes at which a lane begins
    uint8_t banks[BANKS] = {0};
    int wavefronts = 1, distinct = 0, sectors = 0;
    EACH_LANE_IN(lane, event->mask) {
        uint64_t address = event_address(event, lane), byte = address % LINE_BYTES;
        int known = lines.count, i = number_of(&lines, spread->line, address / LINE_BYTES);
        if (i == known)
            taken[i][0] = taken[i][1] = spread->sectors[i] = 0;
        uint64_t *bytes = &taken[i][byte / 64];
        if (!(*bytes >> (byte & 60) & 15) && ++banks[byte / 4] > wavefronts)
            wavefronts = banks[byte / 4];
        distinct += !(*bytes >> byte % 64 & 1);
        *bytes |= (uint64_t)1 << byte % 64;
        sectors += !(spread->sectors[i] >> byte / SECTOR_BYTES & 1);
        spread->sectors[i] |= (uint8_t)(1 << byte / SECTOR_BYTES);
    }
    spread->line_count = lines.count;
    spread->sector_count = sectors;
    spread->bytes = distinct * (int)event->size;
    spread->wavefronts = wavefronts > (lines.count + 3) / 4 ? wavefronts : (lines.count + 3) / 4;
}

// Cells are words, or whole accesses where those are wider: being aligned, two of them share all their banks or none.
ALWAYS_INLINE int bank_conflict_ways(const AccessEvent *event, uint32_t mask, int cell_shift, uint32_t lead) {
    uint64_t cells[WARP_SIZE];
    uint8_t queue[BANKS] = {0};
    Numbering numbering = {0};
    uint32_t base = (uint32_t)(event->window.address + event->start) - lead, last_bank = (LINE_BYTES >> cell_shift) - 1;
    int most = 0;
    EACH_LANE_IN(lane, mask) {
        uint32_t cell = (base + event->offset[lane]) >> cell_shift;
        int known = numbering.count;
        if (number_of(&numbering, cells, cell) == known && ++queue[cell & last_bank] > most)
            most = queue[cell & last_bank];
    }
    return most;
}

ALWAYS_INLINE bool in_pairs(const AccessEvent *event, int distance) {
    uint32_t differs = 0;
    EACH_LANE_IN(lane, event->mask)
        differs |= (event->offset[lane] ^ event->offset[lane ^ (uint32_t)distance]) |
                   (~event->mask >> (lane ^ (uint32_t)distance) & 1);
    return !differs;
}

// A wide access goes by half or quarter warps, each with conflicts of its own. A load takes twice the lanes at a time
// if they want the same data in pairs.
VECTORISED Wavefronts lanes_banks(const AccessEvent *event, uint32_t size, uint32_t lead) {
    int phases = size <= 4 ? 1 : size >= 16 ? 4 : 2, cell_shift = 2 + phases / 2;
    if (event->contiguous && size == event->size)
        return (Wavefronts){phases, phases};
    bool uniform = is_uniform(event);
    if (phases > 1 && event->access == ACCESS_READ &&
        ((uniform && event->mask == ALL_LANES) || in_pairs(event, 1) || in_pairs(event, 2)))
        phases /= 2;
    Wavefronts wavefronts = {0};
    for (int phase = 0, lanes = WARP_SIZE / phases; phase < phases; phase++) {
        uint32_t mask = event->mask & ALL_LANES >> (WARP_SIZE - lanes) << phase * lanes;
        wavefronts.count += uniform ? mask != 0 : bank_conflict_ways(event, mask, cell_shift, lead);
        wavefronts.ideal += mask != 0;
    }
    return wavefronts;
}

VECTORISED void lanes_distinct(const AccessEvent *event, DistinctAddresses *addresses) {
    Numbering numbering = {0};
    if (is_uniform(event)) {
        addresses->address[0] = event_address(event, (uint32_t)__builtin_ctz(event->mask));
        addresses->most = addresses->lanes[0] = (uint8_t)__builtin_popcount(event->mask);
        addresses->count = 1;
        return;
    }
    memset(addresses->lanes, 0, sizeof addresses->lanes);
    addresses->most = 0;
    EACH_LANE_IN(lane, event->mask) {
        int lanes = ++addresses->lanes[number_of(&numbering, addresses->address, event_address(event, lane))];
        addresses->most = lanes > addresses->most ? lanes : addresses->most;
    }
    addresses->count = numbering.count;
}
