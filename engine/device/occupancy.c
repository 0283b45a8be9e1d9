#include "device/occupancy.h"
#include "base/arena.h"

Occupancy occupancy_of(const DeviceFacts *facts, int threads, int registers, uint64_t shared_bytes) {
    int warps = (threads + WARP_SIZE - 1) / WARP_SIZE, most_warps = facts->threads_per_multiprocessor / WARP_SIZE;
    uint64_t unit = facts->major >= 8 ? 128 : 256, shared = ROUND_UP(shared_bytes + shared_reserved(facts), unit);
    const int most[] = {
        [OCCUPANCY_WARPS] = most_warps / warps,
        [OCCUPANCY_BLOCKS] = facts->blocks_per_multiprocessor,
        [OCCUPANCY_REGISTERS] = registers ? threads_by_registers(registers) / WARP_SIZE / warps : INT32_MAX,
        [OCCUPANCY_SHARED] = shared ? (int)(facts->shared_per_multiprocessor / shared) : INT32_MAX,
    };
    OccupancyLimit limit = OCCUPANCY_WARPS;
    for (OccupancyLimit other = OCCUPANCY_BLOCKS; other <= OCCUPANCY_SHARED; other++)
        limit = most[other] < most[limit] ? other : limit;
    return (Occupancy){most[limit], 100.0 * most[limit] * warps / most_warps, limit};
}

void occupancy_explain(const DeviceFacts *facts, int threads, int registers, uint64_t shared_bytes, Text *words) {
    Occupancy occupancy = occupancy_of(facts, threads, registers, shared_bytes);
    int blocks = occupancy.blocks, most_warps = facts->threads_per_multiprocessor / WARP_SIZE;

    switch (occupancy.limit) {
    case OCCUPANCY_WARPS:
        if (occupancy.percent == 100)
            text_format(words, M_("nothing: an SM holds all the %d warps that it can"), most_warps);
        else
            text_format(words, M_("block size: an SM holds %d warps, and blocks of %d do not fill that"), most_warps,
                        (threads + WARP_SIZE - 1) / WARP_SIZE);
        break;
    case OCCUPANCY_BLOCKS: text_format(words, M_("small blocks: an SM holds at most %d blocks"), blocks); break;
    case OCCUPANCY_REGISTERS:
        text_format(words,
                    MP_("registers: at %d a thread, an SM has room for %d block",
                        "registers: at %d a thread, an SM has room for %d blocks", blocks),
                    registers, blocks);
        break;
    case OCCUPANCY_SHARED:
        text_format(words,
                    MP_("shared memory: at %s a block, an SM has room for %d block",
                        "shared memory: at %s a block, an SM has room for %d blocks", blocks),
                    label_bytes((double)shared_bytes).text, blocks);
        break;
    }
}
