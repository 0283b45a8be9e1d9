#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

const int WIDTH = 128, DEPTH = 32;
const int PAD = 8; // moves each row 16 bytes further through the banks

template <class T>
struct __align__(8) Four {
    T each[4];
};

// Loads a tile of floats into shared memory, and rounds them to T. Cells outside the matrix get 0.
template <int THREADS, int ROWS, int COLUMNS, class T>
__device__ void load_tile(T tile[ROWS][COLUMNS + PAD], const float *matrix, int rows, int columns, int top, int left) {
#pragma unroll 4
    for (unsigned first = 0; first < ROWS * COLUMNS; first += 4 * THREADS) {
        int y = (first + 4 * threadIdx.x) / COLUMNS, x = (first + 4 * threadIdx.x) % COLUMNS;
        int room = top + y < rows ? columns - left - x : 0;
        const float *at = matrix + (top + y) * columns + left + x;
        float4 four = room > 0 && columns % 4 == 0 ? *(const float4 *)at
                                                   : make_float4(room > 0 ? at[0] : 0, room > 1 ? at[1] : 0,
                                                                 room > 2 ? at[2] : 0, room > 3 ? at[3] : 0);
        *(Four<T> *)&tile[y][x] = {{T(four.x), T(four.y), T(four.z), T(four.w)}};
    }
}

// The warps form rows of two, and each computes 32x64 elements: 2x4 fragments. It multiplies in T and adds in Sum.
template <int THREADS, class T, class Sum>
__global__ void __launch_bounds__(THREADS, 512 / THREADS)
    fragments(const float *a, const float *b, float *c, int m, int n, int k) {
    const int HEIGHT = THREADS / 2;
    __shared__ __align__(32) T a_tile[HEIGHT][DEPTH + PAD], b_tile[DEPTH][WIDTH + PAD];
    __shared__ __align__(32) Sum results[THREADS / 32][16 * 16];
    int warp = threadIdx.x / 32, y = warp / 2 * 32, x = warp % 2 * 64;
    int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;

    wmma::fragment<wmma::matrix_a, 16, 16, 16, T, wmma::row_major> from_a[2] = {};
    wmma::fragment<wmma::matrix_b, 16, 16, 16, T, wmma::row_major> from_b = {};
    wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> sums[2][4] = {};
    for (int first = 0; first < k; first += DEPTH) {
        load_tile<THREADS, HEIGHT, DEPTH>(a_tile, a, m, k, top, first);
        load_tile<THREADS, DEPTH, WIDTH>(b_tile, b, k, n, first, left);
        __syncthreads();

        // All 32 lanes make each of these calls together. The last argument of a load is the pitch, in elements.
        for (int i = 0; i < DEPTH; i += 16) {
            for (int r = 0; r < 2; r++)
                wmma::load_matrix_sync(from_a[r], &a_tile[y + 16 * r][i], DEPTH + PAD);
            for (int s = 0; s < 4; s++) {
                wmma::load_matrix_sync(from_b, &b_tile[i][x + 16 * s], WIDTH + PAD);
                for (int r = 0; r < 2; r++)
                    wmma::mma_sync(sums[r][s], from_a[r], from_b, sums[r][s]);
            }
        }
        __syncthreads();
    }

    // A fragment is stored whole, with no bounds test. So it goes to shared memory, and the lanes take it from there.
#pragma unroll
    for (int f = 0; f < 8; f++) {
        wmma::store_matrix_sync(results[warp], sums[f / 4][f % 4], 16, wmma::mem_row_major);
        __syncwarp();
#pragma unroll 1
        for (int cell = threadIdx.x % 32; cell < 16 * 16; cell += 32) {
            int row = top + y + f / 4 * 16 + cell / 16, column = left + x + f % 4 * 16 + cell % 16;
            if (row < m && column < n)
                c[row * n + column] = (float)results[warp][cell];
        }
        __syncwarp();
    }
}
