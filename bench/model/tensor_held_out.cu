// Other kernels for the tensor cores and asynchronous copies. The time model is not fitted to these.
#include "tensor.h"
#include <cuda_bf16.h>

// Each warp computes SIDE x SIDE tiles straight from global memory.
template <class T, class Stored, class Sum, int SIDE, int K>
__global__ void in_registers(const Stored *a, const Stored *b, Sum *c, int n, int k) {
    int row = 16 * SIDE * blockIdx.y, column = 16 * SIDE * (gid() / 32);
    wmma::fragment<wmma::matrix_a, 16, 16, K, T, wmma::row_major> x[SIDE];
    wmma::fragment<wmma::matrix_b, 16, 16, K, T, wmma::col_major> y[SIDE];
    wmma::fragment<wmma::accumulator, 16, 16, K, Sum> sums[SIDE * SIDE];
    for (auto &sum : sums)
        fill_fragment(sum, 0);
    for (int j = 0; j < k; j += K) {
        for (int i = 0; i < SIDE; i++) {
            load_matrix_sync(x[i], a + (row + 16 * i) * k + j, k);
            load_matrix_sync(y[i], b + (column + 16 * i) * k + j, k);
        }
        for (int i = 0; i < SIDE * SIDE; i++)
            mma_sync(sums[i], x[i / SIDE], y[i % SIDE], sums[i]);
    }
    for (int i = 0; i < SIDE * SIDE; i++)
        store_matrix_sync(c + (row + i / SIDE * 16) * n + column + i % SIDE * 16, sums[i], n, wmma::mem_row_major);
}

// Two buffers of 64 x 64, and a strip of 16 rows for each of four warps.
template <int PAD> __global__ void two_buffers(const __nv_bfloat16 *a, const __nv_bfloat16 *b, float *c, int n, int k) {
    __shared__ __align__(32) __nv_bfloat16 tiles[2][2][64][64 + PAD];
    int t = threadIdx.x;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __nv_bfloat16, wmma::row_major> x;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __nv_bfloat16, wmma::col_major> y;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
    for (auto &sum : sums)
        fill_fragment(sum, 0);
    for (int j = 0; j <= k / 64; j++) {
        for (int line = t / 8; j < k / 64 && line < 64; line += 16) {
            copy_16(&tiles[j % 2][0][line][t % 8 * 8], &a[(blockIdx.y * 64 + line) * k + 64 * j + t % 8 * 8]);
            copy_16(&tiles[j % 2][1][line][t % 8 * 8], &b[(blockIdx.x * 64 + line) * k + 64 * j + t % 8 * 8]);
        }
        commit();
        for (int step = 0; j && step < 64; step += 16) {
            load_matrix_sync(x, &tiles[(j - 1) % 2][0][t / 32 * 16][step], 64 + PAD);
            for (int i = 0; i < 4; i++) {
                load_matrix_sync(y, &tiles[(j - 1) % 2][1][16 * i][step], 64 + PAD);
                mma_sync(sums[i], x, y, sums[i]);
            }
        }
        await_copies<0>();
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        store_matrix_sync(c + (blockIdx.y * 64 + t / 32 * 16) * n + blockIdx.x * 64 + 16 * i, sums[i], n, wmma::mem_row_major);
}

// The sum over each query's exponentiated scores, as in attention, with 64 values in a key.
__global__ void scores(const half *queries, const half *keys, float *sums, int count) {
    __shared__ __align__(16) half tile[64][72];
    int t = threadIdx.x, lane = t % 32;
    uint32_t q[4][4], y[4];
    float total = 0;
    for (int i = 0; i < 16; i++)
        q[i / 4][i % 4] = *(uint32_t *)&queries[(gid() / 32 * 16 + lane / 4 + i % 2 * 8) * 64 + i / 2 * 8 + lane % 4 * 2];
    for (int first = 0; first < count; first += 64) {
        for (int i = t; i < 512; i += blockDim.x)
            *(uint4 *)&tile[i / 8][i % 8 * 8] = ((uint4 *)keys)[first * 8 + i];
        __syncthreads();
        for (int key = 0; key < 64; key += 16) {
            float d[8] = {};
            for (int step = 0; step < 4; step++) {
                load_tiles(y, &tile[key + lane % 16][16 * step + lane / 16 * 8]);
                mma(d, q[step], y[0], y[2]), mma(d + 4, q[step], y[1], y[3]);
            }
            for (float score : d)
                total += __expf(score / 64);
        }
        __syncthreads();
    }
    sums[gid()] = total;
}

// The threads copy and swizzle the tiles themselves, or one of them asks the TMA.
template <bool BY_TMA>
__global__ void one_warpgroup(const __grid_constant__ CUtensorMap map, const half *in, float *c, int n, int k) {
    __shared__ __align__(1024) half tiles[192][64];
    __shared__ uint64_t barrier;
    float d[64] = {};
    if (!threadIdx.x)
        barrier_init(&barrier, 1);
    for (int j = 0; j < k; j += 64) {
        __syncthreads();
        if (BY_TMA && !threadIdx.x) {
            barrier_expect(&barrier, sizeof tiles);
            for (int i = 0; i < 3; i++)
                load_box(tiles[64 * i], &map, j, i ? blockIdx.x * 128 + 64 * (i - 1) : blockIdx.y * 64, &barrier);
        }
        for (int line = threadIdx.x / 8; !BY_TMA && line < 192; line += 16)
            copy_16(&tiles[line][(threadIdx.x ^ line) % 8 * 8],
                    &in[(line < 64 ? blockIdx.y * 64 + line : blockIdx.x * 128 + line - 64) * k + j + threadIdx.x % 8 * 8]);
        if (BY_TMA) {
            barrier_wait(&barrier, j / 64 % 2);
        } else {
            commit(), await_copies<0>();
            asm volatile("fence.proxy.async;" ::: "memory");
            __syncthreads();
        }
        wgmma_tile(d, tiles[0], tiles[64]);
        await_products<0>(d);
    }
    store_tile(c + blockIdx.y * 64 * n + blockIdx.x * 128, n, d);
}

// Three warpgroups with no loading warp. A product stays under way while the next tile is asked for.
__global__ void overlapped(const __grid_constant__ CUtensorMap map, float *c, int n, int k) {
    extern __shared__ __align__(1024) half tiles[][320][64];
    __shared__ uint64_t full[4];
    float d[64] = {};
    for (int i = 0; !threadIdx.x && i < 4; i++)
        barrier_init(full + i, 1);
    for (int j = -2; j < k / 64; j++) {
        __syncthreads();
        if (!threadIdx.x && j + 2 < k / 64) {
            barrier_expect(full + (j + 2) % 4, sizeof *tiles);
            for (int i = 0; i < 5; i++)
                load_box(tiles[(j + 2) % 4][64 * i], &map, 64 * (j + 2),
                         i < 3 ? blockIdx.y * 192 + 64 * i : blockIdx.x * 128 + 64 * (i - 3), full + (j + 2) % 4);
        }
        if (j < 0)
            continue;
        barrier_wait(full + j % 4, j / 4 % 2);
        wgmma_tile(d, tiles[j % 4][threadIdx.x / 128 * 64], tiles[j % 4][192]);
        await_products<1>(d);
    }
    await_products<0>(d);
    store_tile(c + (blockIdx.y * 3 + threadIdx.x / 128) * 64 * n + blockIdx.x * 128, n, d);
}

int main() {
    half *in = smalls<half>(8 * M);
    auto bfloats = smalls<__nv_bfloat16>(4 * M);
    float *floats = smalls<float>(M), *out = zeros<float>(4 * M);
    signed char *bytes = smalls<signed char>(M);
    in_registers<half, half, float, 2, 16><<<dim3(8, 32), 128>>>(in, in, out, 1024, 768), check(out, 1024, 1024, 768);
    in_registers<half, half, float, 4, 16><<<dim3(12, 24), 64>>>(in, in, out, 1536, 512), check(out, 1536, 1536, 512);
    in_registers<wmma::precision::tf32, float, float, 2, 8><<<dim3(8, 32), 128>>>(floats, floats, out, 1024, 512);
    check(out, 1024, 1024, 512);
    in_registers<signed char, signed char, int, 2, 16><<<dim3(4, 32), 256>>>(bytes, bytes, (int *)out, 1024, 1024);
    check((int *)out, 1024, 1024, 1024);
    two_buffers<0><<<dim3(20, 20), 128>>>(bfloats, bfloats, out, 1280, 640), check(out, 1280, 1280, 640);
    two_buffers<8><<<dim3(20, 20), 128>>>(bfloats, bfloats, out, 1280, 640), check(out, 1280, 1280, 640);
    two_buffers<8><<<dim3(6, 6), 128>>>(bfloats, bfloats, out, 384, 4096), check(out, 384, 384, 4096);
    scores<<<64, 128>>>(in, in, out, 4096);
    scores<<<264, 256>>>(in, in, out, 512);
    one_warpgroup<false><<<dim3(12, 24), 128>>>(map_of(in, 1536, 768, 64), in, out, 1536, 768), check(out, 1536, 1536, 768);
    one_warpgroup<true><<<dim3(12, 24), 128>>>(map_of(in, 1536, 768, 64), in, out, 1536, 768), check(out, 1536, 1536, 768);
    one_warpgroup<false><<<dim3(5, 10), 128>>>(map_of(in, 640, 3072, 64), in, out, 640, 3072), check(out, 640, 640, 3072);
    one_warpgroup<true><<<dim3(16, 32), 128>>>(map_of(in, 2048, 256, 64), in, out, 2048, 256), check(out, 2048, 2048, 256);
    cudaFuncSetAttribute(overlapped, cudaFuncAttributeMaxDynamicSharedMemorySize, 163840);
    overlapped<<<dim3(3, 2), 384, 163840>>>(map_of(in, 384, 8192, 64), out, 384, 8192), check(out, 384, 384, 8192);
    overlapped<<<dim3(15, 8), 384, 163840>>>(map_of(in, 1920, 1024, 64), out, 1920, 1024), check(out, 1536, 1920, 1024);
    return finish() || wrong_results;
}
