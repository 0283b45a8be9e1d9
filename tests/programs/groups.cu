// Cooperative groups within a block: tiles, reductions, scans and partitions.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
namespace cg = cooperative_groups;
const int N = 64, ROWS = 7;
__device__ int total(cg::thread_group group, int *scratch, int value) {
    int rank = group.thread_rank();
    for (int step = group.size() / 2; step; step /= 2) {
        scratch[rank] = value;
        group.sync();
        value += scratch[rank ^ step];
        group.sync();
    }
    return value;
}
__global__ void compute(int (*out)[N]) {
    __shared__ int scratch[N];
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    int t = block.thread_rank(), value = t * 7 % 23;
    out[0][t] = total(block, scratch, value);
    out[1][t] = total(cg::tiled_partition(block, 16), scratch + t / 16 * 16, value);
    out[2][t] = cg::reduce(warp, value, cg::plus<int>());
    out[3][t] = cg::inclusive_scan(eight, value);
    out[4][t] = eight.shfl(value, 3) + 100 * eight.meta_group_rank();
    cg::coalesced_group alike = cg::labeled_partition(warp, t % 3);
    out[5][t] = 100 * alike.size() + alike.thread_rank();
    out[6][t] = cg::reduce(cg::binary_partition(warp, value < 10), value, cg::greater<int>());
}
int main() {
    const char *names[ROWS] = {"block", "sixteen", "warp", "scan", "shuffle", "labeled", "binary"};
    int host[ROWS][N], (*out)[N];
    cudaMalloc(&out, sizeof host);
    compute<<<1, N>>>(out);
    puts(cudaGetErrorName(cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost)));
    for (int r = 0; r < ROWS; r++) {
        printf("%-8s", names[r]);
        for (int t = 0; t < N; t += 7)
            printf("%5d", host[r][t]);
        puts("");
    }
}
