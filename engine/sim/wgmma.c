// wgmma: each of four warps computes 16 rows of the result, from matrices in shared memory.
#include "sim/fault.h"
#include "sim/pieces.h"
#include "sim/product.h"

enum { WARPS_IN_GROUP = 4, FIELD_MASK = 0x3fff, DESCRIBED_BYTES = 1 << 18 };

// A matrix in shared memory, in the terms of the PTX ISA.
typedef struct {
    uint32_t start, leading, stride, first_row;
    uint32_t width; // of its swizzle
} Descriptor;

static Descriptor descriptor_of(uint64_t bits) {
    static const uint32_t widths[] = {PIECE_BYTES, 128, 64, 32};
    return (Descriptor){(uint32_t)(bits & FIELD_MASK) << 4, (uint32_t)(bits >> 16 & FIELD_MASK) << 4,
                        (uint32_t)(bits >> 32 & FIELD_MASK) << 4, (uint32_t)(bits >> 49 & 7), widths[bits >> 62]};
}

// Of the piece that begins `bytes` into line `line`. A line is one M or N, or in a transposed matrix one K.
static uint32_t piece_offset(Descriptor d, bool is_transposed, uint32_t line, uint32_t bytes) {
    bool exchanged = is_transposed && d.width == PIECE_BYTES;
    uint32_t offset = d.start + line / TILE_LINES * (exchanged ? d.leading : d.stride) + line % TILE_LINES * d.width +
                      bytes / d.width * (exchanged ? d.stride : d.leading) + bytes % d.width;
    return (uint32_t)swizzled(offset, d.width, d.first_row) % DESCRIBED_BYTES;
}

// A descriptor has only the low bits of an address. One outside every array is taken to be past the array before it.
static uint64_t address_of(const Pieces *pieces, uint32_t offset) {
    const Window *last = &pieces->event.window;
    if (offset - last->address % DESCRIBED_BYTES < last->size)
        return last->address / DESCRIBED_BYTES * DESCRIBED_BYTES + offset;
    const SimProgram *program = pieces->warp->executor->launch->program;
    int nearest = 0;
    for (int i = 1; i < program->shared_count; i++)
        if (offset - program->shared[i].offset < offset - program->shared[nearest].offset)
            nearest = i;
    return shared_slot_start(nearest) + offset;
}

// `which` is 0 for A and 1 for B. All four warps read the whole of B, and each tells observers of a quarter.
static bool read_matrix(Pieces *pieces, const Product *product, int which, uint64_t *matrix) {
    const Warp *warp = pieces->warp;
    const Descriptor descriptor = descriptor_of(row64(warp, product->descriptors[which])[pieces->event.issuer - 1]);
    const bool transposed = product->is_transposed[which], is_watched = warp->executor->watcher_count;
    const uint32_t quarter = (uint32_t)warp->index % WARPS_IN_GROUP, size = (uint32_t)product->a.bits / 8;
    const uint32_t count = (uint32_t)(which ? product->n : product->m), depth = (uint32_t)product->k;
    const uint32_t first = which ? 0 : quarter * count, in_piece = PIECE_BYTES / size;
    const uint32_t outer_step = which ? 1 : depth, k_step = which ? count : 1; // in the matrix
    const uint32_t total = count * depth / in_piece, along = (transposed ? count : depth) / in_piece;
    for (uint32_t piece = 0; piece < total; piece++) {
        uint32_t line = piece / along, start = piece % along * in_piece;
        uint32_t offset = transposed ? piece_offset(descriptor, true, line, (first + start) * size)
                                     : piece_offset(descriptor, false, first + line, start * size);
        pieces->is_told = is_watched && (!which || piece * WARPS_IN_GROUP / total == quarter);
        const uint8_t *bytes = pieces_reach(pieces, address_of(pieces, offset), PIECE_BYTES);
        if (!bytes)
            return false;
        uint64_t *to = matrix + (transposed ? line * k_step + start * outer_step : line * outer_step + start * k_step);
        for (uint32_t i = 0; i < in_piece; i++, to += transposed ? outer_step : k_step) {
            const void *element = bytes + (size_t)i * size;
            *to = size == 1   ? *(const uint8_t *)element
                  : size == 2 ? *(const uint16_t *)element
                              : *(const uint32_t *)element;
        }
    }
    return true;
}

const Insn *op_warpgroup_product(Warp *warp, const Insn *insn, uint32_t mask) {
    const Product *product = insn->details;
    const uint32_t lane = (uint32_t)__builtin_ctz(mask);
    Matrices matrices;
    Pieces pieces;
    pieces_open(&pieces, warp, insn, lane, PTX_SHARED, ACCESS_READ);
    bool is_read = (product->a.rows || read_matrix(&pieces, product, 0, matrices.a)) &&
                   read_matrix(&pieces, product, 1, matrices.b);
    pieces_close(&pieces);
    if (!is_read) {
        warp->dying = mask;
        return warp_go_on(warp, insn);
    }
    if (product->a.rows)
        fragment_gather(&product->a, warp, matrices.a);
    if (*row32(warp, product->keeps_c) >> lane & 1)
        fragment_gather(&product->c, warp, matrices.c);
    else
        memset(matrices.c, 0, (size_t)(product->m * product->n) * sizeof *matrices.c);
    product_compute(product, &matrices);
    fragment_scatter(&product->d, warp, matrices.c);
    return insn + 1;
}
