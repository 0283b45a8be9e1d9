#include "sim/bulk_copy.h"
#include "sim/async.h"
#include "sim/fault.h"
#include "sim/locate.h"
#include "sim/mbarrier.h"
#include "sim/number.h"
#include "sim/pieces.h"

enum { BOX_ALIGN = 128 };

typedef struct {
    Warp *warp;
    const Insn *insn;
    uint32_t lane;
    Pieces from, to;
    uint32_t bytes; // that it has put into shared memory
} Copier;

static bool copy_range(Copier *copier, uint64_t to, uint64_t from, uint32_t size) {
    if (size % PIECE_BYTES) {
        WARP_FAULT(copier->warp, copier->insn, copier->lane, MESSAGE_MISALIGNED_ACCESS,
                   M_("%s asks for a bulk copy of %u bytes. The size must be a multiple of 16."), size);
        return false;
    }
    for (; copier->bytes < size; copier->bytes += PIECE_BYTES) {
        const uint8_t *source = pieces_reach(&copier->from, from + copier->bytes, PIECE_BYTES);
        uint8_t *destination = source ? pieces_reach(&copier->to, to + copier->bytes, PIECE_BYTES) : NULL;
        if (!destination)
            return false;
        memmove(destination, source, PIECE_BYTES);
    }
    return true;
}

// `first` is the index of the piece's first element along the tensor's row, which is at `row` if it exists. A store
// writes whole pieces, even past the end of a row.
static bool copy_piece(Copier *copier, const TensorMap *map, uint64_t shared, const uint64_t *row, int64_t first) {
    const bool loads = copier->insn->space == PTX_SHARED;
    const uint32_t size = map->element_size, count = PIECE_BYTES / size;
    const bool is_whole = row && first >= 0 && (uint64_t)first + (loads ? count : 1) <= map->sizes[0];
    uint8_t *piece = pieces_reach(loads ? &copier->to : &copier->from, shared, PIECE_BYTES);
    for (uint32_t i = 0, step = is_whole ? count : 1; piece && i < count; i += step) {
        bool exists = row && (uint64_t)(first + i) < map->sizes[0];
        uint8_t *own = piece + (size_t)i * size,
                *far = exists ? pieces_reach(loads ? &copier->from : &copier->to, *row + (uint64_t)(first + i) * size,
                                             step * size)
                              : NULL;
        if (exists && !far)
            return false;
        if (loads || exists)
            memcpy(loads ? own : far, !loads ? own : exists ? far : (const void *)&map->fill, (size_t)step * size);
    }
    for (uint32_t *word = (void *)piece;
         piece && loads && map->rounds_to_tf32 && word < (uint32_t *)(void *)piece + count; word++)
        *word = tf32_from_real(float_of_bits(*word));
    copier->bytes += PIECE_BYTES;
    return piece;
}

// In shared memory the box's rows follow each other. With a swizzle, each takes the swizzle's width at least.
static bool copy_box(Copier *copier, const TensorMap *map, uint64_t shared) {
    const BulkCopy *copy = copier->insn->details;
    const uint32_t row_bytes = (uint32_t)map->box[0] * map->element_size;
    int64_t corner[MOST_TENSOR_RANK] = {0};
    uint32_t at[MOST_TENSOR_RANK + 1] = {0};
    for (int d = 0; d < map->rank; d++)
        corner[d] = (int32_t)row32(copier->warp, copy->coordinates[d])[copier->lane];
    if (shared % BOX_ALIGN || corner[0] * map->element_size % PIECE_BYTES) {
        WARP_FAULT(copier->warp, copier->insn, copier->lane, MESSAGE_MISALIGNED_ACCESS,
                   shared % BOX_ALIGN
                       ? M_("%s copies a box of a tensor, and its place in shared memory is no multiple of 128 bytes. "
                            "Declare that array with alignas(128), or alignas(1024) for a swizzle.")
                       : M_("%s copies a box that begins at no multiple of 16 bytes in the tensor's row. Choose the "
                            "first coordinate so that it does."));
        return false;
    }
    for (; !at[map->rank]; shared += row_bytes > map->swizzle ? row_bytes : map->swizzle) {
        uint64_t row = map->address;
        bool exists = true;
        for (int d = 1; d < map->rank; d++) {
            exists &= (uint64_t)(corner[d] + at[d]) < map->sizes[d];
            row += (uint64_t)(corner[d] + at[d]) * map->strides[d - 1];
        }
        for (uint32_t byte = 0; byte < row_bytes; byte += PIECE_BYTES)
            if (!copy_piece(copier, map, swizzled(shared + byte, map->swizzle, 0), exists ? &row : NULL,
                            corner[0] + byte / map->element_size))
                return false;
        int d = 1;
        for (; d < map->rank && (at[d] += map->steps[d]) >= map->box[d]; d++)
            at[d] = 0;
        at[map->rank] = d == map->rank;
    }
    return true;
}

static bool read_map(Copier *copier, const Insn *side, TensorMap *map) {
    const BulkCopy *copy = copier->insn->details;
    uint64_t address = lane_address(copier->warp, side, copier->lane);
    for (size_t at = 0; at < sizeof *map; at += sizeof(uint64_t)) {
        const uint8_t *word = locate(copier->warp, side == &copy->to ? copier->insn : side, copier->lane, PTX_GENERIC,
                                     address + at, sizeof(uint64_t), ACCESS_READ);
        if (!word)
            return false;
        memcpy((uint8_t *)map + at, word, sizeof(uint64_t));
    }
    if (map->mark != TENSOR_MAP_MARK || map->rank != copy->rank)
        WARP_FAULT(copier->warp, copier->insn, copier->lane, MESSAGE_INVALID_ADDRESS,
                   M_("%s copies through something that is no tensor map of %d dimensions. Check the status of "
                      "cuTensorMapEncodeTiled, and pass the map as a const __grid_constant__ parameter."),
                   copy->rank);
    return !(copier->warp->dying >> copier->lane & 1);
}

static void complete(const Copier *copier, uint64_t address) {
    Mbarrier barrier;
    if (!mbarrier_find(copier->warp, address, &barrier)) {
        locate(copier->warp, copier->insn, copier->lane, PTX_SHARED, address, sizeof(uint64_t), ACCESS_ATOMIC);
        return;
    }
    OBSERVE(copier->warp->executor, tracked, copier->warp, copier->insn, 1U << copier->lane, &barrier);
    *barrier.state = mbarrier_after(*barrier.state, mbarrier_update(0, 0, 0 - copier->bytes));
}

// `rank_bits` are those of the block that a multicast goes to.
static bool copy_once(Warp *warp, const Insn *insn, uint32_t lane, const uint32_t *rank_bits, bool tells_of_source) {
    const BulkCopy *copy = insn->details;
    const Insn *source = insn - 1;
    Copier copier = {.warp = warp, .insn = insn, .lane = lane};
    uint64_t to = lane_address(warp, &copy->to, lane), from = lane_address(warp, source, lane);
    uint64_t barrier = insn->async == ASYNC_TRACKED ? lane_address(warp, &copy->barrier, lane) : 0;
    if (rank_bits) {
        to = shared_in_own_block((uint32_t)to) | *rank_bits;
        barrier = shared_in_own_block((uint32_t)barrier) | *rank_bits;
    }
    pieces_open(&copier.from, warp, source, lane, source->space, ACCESS_READ);
    pieces_open(&copier.to, warp, insn, lane, insn->space, ACCESS_WRITE);
    copier.from.is_told &= tells_of_source;
    TensorMap map;
    bool loads = insn->space == PTX_SHARED;
    bool ok = copy->rank
                  ? read_map(&copier, loads ? source : &copy->to, &map) && copy_box(&copier, &map, loads ? to : from)
                  : copy_range(&copier, to, from, row32(warp, copy->size)[lane]);
    pieces_close(&copier.from);
    pieces_close(&copier.to);
    if (ok && insn->async == ASYNC_TRACKED)
        complete(&copier, barrier);
    return ok;
}

const Insn *op_bulk_source(Warp *warp, const Insn *insn, uint32_t mask) {
    (void)warp, (void)mask;
    return insn + 1;
}

const Insn *op_bulk_copy(Warp *warp, const Insn *insn, uint32_t mask) {
    const BulkCopy *copy = insn->details;
    EACH_LANE_IN(lane, mask) {
        uint32_t blocks = copy->blocks ? row32(warp, copy->blocks)[lane] & UINT16_MAX : 0;
        if (!copy->blocks)
            copy_once(warp, insn, lane, NULL, true);
        EACH_LANE_IN(rank, blocks)
            if (!copy_once(warp, insn, lane, &(uint32_t){rank == warp->block->rank ? 0 : shared_rank_bits(rank)},
                           rank == (uint32_t)__builtin_ctz(blocks)))
                break;
    }
    return warp_go_on(warp, insn);
}
