// A fragment is a matrix that is spread over the registers of a warp. It is made of tiles. In each, four lanes in a row
// share one of eight lines, and each of them has a run of neighbouring elements there.
#pragma once
#include "sim/machine.h"

enum { TILE_LINES = 8, LANES_IN_LINE = WARP_SIZE / TILE_LINES };

typedef struct {
    PtxType type;
    int bits;             // of an element
    int lines, length;    // how many lines the matrix has, and how many elements each
    bool of_columns;      // its lines are columns, and not rows
    int run;              // a lane's elements in one tile
    int stacked;          // so many tiles follow each other across the lines, before the next along them
    const uint32_t *rows; // the registers. If there are more than the matrix needs, it repeats
    int row_count;
} Fragment;

typedef struct {
    int line, along;
} FragmentPlace;

static inline int fragment_elements(const Fragment *fragment) { // a lane's, without repeats
    return fragment->lines * fragment->length / WARP_SIZE;
}

static inline int fragment_in_register(const Fragment *fragment) {
    return fragment->bits < 32 ? 32 / fragment->bits : 1;
}

// Where lane 0 has that element. Lane l has it l / 4 lines and l % 4 runs further on.
FragmentPlace fragment_place(const Fragment *fragment, int element);

// The matrix is row by row, with each element's bits.
void fragment_gather(const Fragment *fragment, const Warp *warp, uint64_t *matrix);
void fragment_scatter(const Fragment *fragment, Warp *warp, const uint64_t *matrix);

// Tiles of 8x8 16-bit elements, a register each. With `mode` set they are transposed. In the first, lanes 8i to 8i+7
// bring the lines of tile i as four sources each. The second is the way back.
SimHandler finish_tiles_from_lines, finish_lines_from_tiles, finish_tile_transpose;
