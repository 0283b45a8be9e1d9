// Loops over shared memory that the assembler unrolls further than the PTX has them, or leaves as they are.
#include <initializer_list>

template <int SIDE, int DEPTH, bool ROLLED> __global__ void product(const float *a, float *c, int n) {
    __shared__ float left[16 * SIDE][DEPTH], right[DEPTH][16 * SIDE];
    int x = threadIdx.x, y = threadIdx.y;
    float sum[SIDE][SIDE] = {};
    auto step = [&](int k) {
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) sum[i][j] += left[y * SIDE + i][k] * right[k][x * SIDE + j];
    };
    for (int start = 0; start < n; start += DEPTH) {
        for (int i = 16 * y + x; i < 16 * SIDE * DEPTH; i += 256) ((float *)left)[i] = ((float *)right)[i] = a[start + i];
        __syncthreads();
        if (ROLLED) {
#pragma unroll 1
            for (int k = 0; k < DEPTH; k++) step(k);
        } else {
            for (int k = 0; k < DEPTH; k++) step(k);
        }
        __syncthreads();
    }
    for (int i = 0; i < SIDE * SIDE; i++) c[(blockIdx.x * SIDE * SIDE + i) * 256 + 16 * y + x] = sum[i / SIDE][i % SIDE];
}

int main() {
    float *a, *c;
    cudaMalloc(&a, 1 << 20), cudaMalloc(&c, 1 << 24), cudaMemset(a, 0, 1 << 20);
    for (auto kernel : {product<4, 16, false>, product<4, 48, false>, product<4, 20, false>, product<4, 16, true>,
                        product<6, 16, false>, product<5, 32, false>, product<8, 16, false>, product<2, 64, false>})
        kernel<<<132, dim3(16, 16)>>>(a, c, 128);
    return cudaDeviceSynchronize();
}
