// Matrix products on the tensor cores, from the plainest to a pipeline with TMA. The time model is fitted to these.
#include "tensor.h"

template <int CHAINS> __global__ void only_products(float *c, int rounds) {
    uint32_t a[4] = {threadIdx.x, 1, 2, 3};
    float d[CHAINS][4] = {}, sum = 0;
    for (int round = 0; round < rounds; round++)
        for (auto &chain : d)
            mma(chain, a, round, 0);
    for (auto &chain : d)
        sum += chain[0] + chain[1] + chain[2] + chain[3];
    c[gid()] = sum;
}

__global__ void from_global(const half *a, const half *b, float *c, int n, int k) {
    int row = 16 * (blockIdx.y * blockDim.y + threadIdx.y), column = 16 * (gid() / 32);
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> x;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> y;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    for (int j = 0; j < k; j += 16) {
        load_matrix_sync(x, a + row * k + j, k);
        load_matrix_sync(y, b + column * k + j, k);
        mma_sync(sum, x, y, sum);
    }
    store_matrix_sync(c + row * n + column, sum, n, wmma::mem_row_major);
}

template <int PAD> __global__ void from_shared(const half *a, const half *b, float *c, int n, int k) {
    __shared__ __align__(32) half tiles[2][64][32 + PAD];
    int t = threadIdx.x, row = t / 64 * 32, column = t / 32 % 2 * 32;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> x[2];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> y[2];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
    for (auto &sum : sums)
        fill_fragment(sum, 0);
    for (int j = 0; j < k; j += 32) {
        for (int line = t / 4; line < 64; line += 32) {
            *(uint4 *)&tiles[0][line][t % 4 * 8] = *(uint4 *)&a[(blockIdx.y * 64 + line) * k + j + t % 4 * 8];
            *(uint4 *)&tiles[1][line][t % 4 * 8] = *(uint4 *)&b[(blockIdx.x * 64 + line) * k + j + t % 4 * 8];
        }
        __syncthreads();
        for (int step = 0; step < 32; step += 16) {
            for (int i = 0; i < 2; i++) {
                load_matrix_sync(x[i], &tiles[0][row + 16 * i][step], 32 + PAD);
                load_matrix_sync(y[i], &tiles[1][column + 16 * i][step], 32 + PAD);
            }
            for (int i = 0; i < 4; i++)
                mma_sync(sums[i], x[i / 2], y[i % 2], sums[i]);
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        store_matrix_sync(c + (blockIdx.y * 64 + row + i / 2 * 16) * n + blockIdx.x * 64 + column + i % 2 * 16, sums[i], n,
                          wmma::mem_row_major);
}

// Tiles of 128 x 128, and of 32 x 64 for each of eight warps.
template <int STAGES> __global__ void pipelined(const half *a, const half *b, float *c, int n, int k) {
    extern __shared__ half tiles[][2][128][40];
    int t = threadIdx.x, lane = t % 32, row = t / 64 * 32, column = t / 32 % 2 * 64;
    float d[2][8][4] = {};
    for (int j = 1 - STAGES; j < k / 32; j++) {
        int next = j + STAGES - 1;
        __syncthreads();
        for (int line = t / 4; next < k / 32 && line < 128; line += 64) {
            copy_16(&tiles[next % STAGES][0][line][t % 4 * 8], &a[(blockIdx.y * 128 + line) * k + 32 * next + t % 4 * 8]);
            copy_16(&tiles[next % STAGES][1][line][t % 4 * 8], &b[(blockIdx.x * 128 + line) * k + 32 * next + t % 4 * 8]);
        }
        commit();
        if (j < 0)
            continue;
        await_copies<STAGES - 1>();
        __syncthreads();
        for (int step = 0; step < 32; step += 16) {
            uint32_t x[2][4], y[4][4];
            for (int i = 0; i < 2; i++)
                load_tiles(x[i], &tiles[j % STAGES][0][row + 16 * i + lane % 16][step + lane / 16 * 8]);
            for (int i = 0; i < 4; i++)
                load_tiles(y[i], &tiles[j % STAGES][1][column + 16 * i + lane % 16][step + lane / 16 * 8]);
            for (int i = 0; i < 16; i++)
                mma(d[i / 8][i % 8], x[i / 8], y[i % 8 / 2][i % 2], y[i % 8 / 2][i % 2 + 2]);
        }
    }
    c += (blockIdx.y * 128 + row + lane / 4) * n + blockIdx.x * 128 + column + lane % 4 * 2;
    for (int i = 0; i < 32; i++)
        *(float2 *)(c + (i / 16 * 16 + i % 2 * 8) * n + i / 2 % 8 * 8) = *(float2 *)&d[i / 16][i / 2 % 8][i % 2 * 2];
}

// One warp loads, and each of the warpgroups before it computes 64 x 128.
template <int GROUPS, int STAGES>
__global__ void specialised(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float *c, int n, int k) {
    extern __shared__ __align__(1024) half stages[];
    __shared__ uint64_t full[STAGES], empty[STAGES];
    const int size = (64 * GROUPS + 128) * 64, group = threadIdx.x / 128;
    for (int i = 0; !threadIdx.x && i < STAGES; i++)
        barrier_init(full + i, 1), barrier_init(empty + i, GROUPS);
    __syncthreads();
    for (int j = 0; threadIdx.x == 128 * GROUPS && j < k / 64; j++) {
        barrier_wait(empty + j % STAGES, !(j / STAGES % 2));
        barrier_expect(full + j % STAGES, 2 * size);
        load_box(stages + j % STAGES * size, &a, 64 * j, blockIdx.y * 64 * GROUPS, full + j % STAGES);
        load_box(stages + j % STAGES * size + 64 * GROUPS * 64, &b, 64 * j, blockIdx.x * 128, full + j % STAGES);
    }
    if (group == GROUPS)
        return;
    float d[64] = {};
    for (int j = 0; j < k / 64; j++) {
        barrier_wait(full + j % STAGES, j / STAGES % 2);
        wgmma_tile(d, stages + j % STAGES * size + group * 64 * 64, stages + j % STAGES * size + 64 * GROUPS * 64);
        await_products<0>(d);
        if (threadIdx.x % 128 == 0)
            barrier_arrive(empty + j % STAGES);
    }
    store_tile(c + (blockIdx.y * GROUPS + group) * 64 * n + blockIdx.x * 128, n, d);
}

half *in;
float *out;

template <int STAGES> void run_pipelined(int m, int n, int k) {
    cudaFuncSetAttribute(pipelined<STAGES>, cudaFuncAttributeMaxDynamicSharedMemorySize, STAGES * 20480);
    pipelined<STAGES><<<dim3(n / 128, m / 128), 256, STAGES * 20480>>>(in, in, out, n, k), check(out, m, n, k);
}

template <int GROUPS, int STAGES> void run_specialised(int m, int n, int k) {
    int bytes = STAGES * (64 * GROUPS + 128) * 128;
    cudaFuncSetAttribute(specialised<GROUPS, STAGES>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    specialised<GROUPS, STAGES><<<dim3(n / 128, m / 64 / GROUPS), 128 * GROUPS + 32, bytes>>>(
        map_of(in, m, k, 64 * GROUPS), map_of(in, n, k, 128), out, n, k);
    check(out, m, n, k);
}

int main() {
    in = smalls<half>(8 * M), out = zeros<float>(4 * M);
    only_products<1><<<1, 32>>>(out, 2048);
    only_products<8><<<1, 32>>>(out, 512);
    only_products<4><<<132, 256>>>(out, 128);
    from_global<<<dim3(16, 16), dim3(128, 4)>>>(in, in, out, 1024, 512), check(out, 1024, 1024, 512);
    from_global<<<dim3(32, 32), dim3(32, 1)>>>(in, in, out, 512, 2048), check(out, 512, 512, 2048);
    from_shared<0><<<dim3(16, 16), 128>>>(in, in, out, 1024, 1024), check(out, 1024, 1024, 1024);
    from_shared<8><<<dim3(16, 16), 128>>>(in, in, out, 1024, 1024), check(out, 1024, 1024, 1024);
    from_shared<8><<<dim3(32, 32), 128>>>(in, in, out, 2048, 256), check(out, 2048, 2048, 256);
    run_pipelined<1>(1024, 1024, 1024);
    run_pipelined<3>(1024, 1024, 1024);
    run_pipelined<3>(2048, 2048, 512);
    run_specialised<1, 1>(512, 512, 4096);
    run_specialised<1, 4>(512, 512, 4096);
    run_specialised<2, 4>(256, 512, 8192);
    run_specialised<2, 4>(1408, 1536, 2048);
    run_specialised<1, 2>(2048, 2048, 512);
    return finish() || wrong_results;
}
