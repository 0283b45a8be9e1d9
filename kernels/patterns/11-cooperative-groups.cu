#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

// Each round smooths n values, of which the first and the last are neighbours. It divides them by the total of the
// round before, so it needs what every block has written. totals[] starts as zeros, and the blocks have a multiple of
// 32 threads.

// Its first argument says which threads must call it together. It works for a tile of any size.
template <class Tile>
__device__ void add_to_total(const Tile &tile, float own, float *total) {
    float sum = cg::reduce(tile, own, cg::plus<float>());
    if (tile.thread_rank() == 0)
        atomicAdd(total, sum);
}

__device__ void run_round(const float *first, float *a, float *b, float *totals, int n, int round, int rounds,
                          int tile) {
    // Round 0 reads the input. The rounds write a and b in turn, so that the last one writes a.
    bool to_a = (rounds - round) % 2 == 1;
    const float *in = round == 0 ? first : to_a ? b : a;
    float *out = to_a ? a : b;

    cg::grid_group grid = cg::this_grid();
    float scale = round == 0 ? 1 : 1 / totals[round - 1], own = 0;
    for (int i = grid.thread_rank(); i < n; i += grid.num_threads()) {
        float value = scale * (in[i > 0 ? i - 1 : n - 1] + 2 * in[i] + in[i < n - 1 ? i + 1 : 0]);
        out[i] = value;
        own += value;
    }

    cg::thread_block block = cg::this_thread_block();
    if (tile == 8)
        add_to_total(cg::tiled_partition<8>(block), own, &totals[round]);
    else
        add_to_total(cg::tiled_partition<32>(block), own, &totals[round]);
}

// The end of the launch is the barrier.
__global__ void one_round(const float *in, float *a, float *b, float *totals, int n, int round, int rounds, int tile) {
    run_round(in, a, b, totals, n, round, rounds, tile);
}

__global__ void all_rounds(const float *in, float *a, float *b, float *totals, int n, int rounds, int tile,
                           int whole_grid) {
    for (int round = 0; round < rounds; round++) {
        run_round(in, a, b, totals, n, round, rounds, tile);
        if (whole_grid)
            cg::this_grid().sync(); // this needs a cooperative launch
        else
            cg::this_thread_block().sync(); // wrong: it does not wait for the other blocks
    }
}
