#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

// a is m x k and b is n x k. Element [row][column] of c is the dot product of a row of a with a row of b.
// A block is one warp, and computes 32x32 elements. 32 divides m and n, and 16 divides k.
__global__ void rows_by_rows(const half *a, const half *b, float *c, int m, int n, int k) {
    int top = blockIdx.y * 32, left = blockIdx.x * 32;

    // TODO: let the tensor cores do this.
    int column = left + threadIdx.x;
    for (int row = top; row < top + 32; row++) {
        float sum = 0;
        for (int i = 0; i < k; i++)
            sum += (float)a[row * k + i] * (float)b[column * k + i];
        c[row * n + column] = sum;
    }
}
