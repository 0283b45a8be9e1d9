#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

// a is m x k and b is n x k. Element [row][column] of c is the dot product of a row of a with a row of b.
// A block is one warp, and computes 32x32 elements. 32 divides m and n, and 16 divides k.
__global__ void rows_by_rows(const half *a, const half *b, float *c, int m, int n, int k) {
    int top = blockIdx.y * 32, left = blockIdx.x * 32;

    // A row of b is a column of the product's second factor.
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> from_a[2] = {};
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> from_b[2] = {};
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2] = {};
    for (int first = 0; first < k; first += 16) {
        for (int i = 0; i < 2; i++) {
            wmma::load_matrix_sync(from_a[i], &a[(top + 16 * i) * k + first], k);
            wmma::load_matrix_sync(from_b[i], &b[(left + 16 * i) * k + first], k);
        }
        for (int r = 0; r < 2; r++)
            for (int s = 0; s < 2; s++)
                wmma::mma_sync(sums[r][s], from_a[r], from_b[s], sums[r][s]);
    }
    for (int r = 0; r < 2; r++)
        for (int s = 0; s < 2; s++)
            wmma::store_matrix_sync(&c[(top + 16 * r) * n + left + 16 * s], sums[r][s], n, wmma::mem_row_major);
}
