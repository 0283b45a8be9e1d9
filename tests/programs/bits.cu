// Inline PTX, special registers, votes, match and the bit intrinsics.
#include <cstdio>
const int ROWS = 18;
__global__ void compute(unsigned (*out)[32]) {
    unsigned lane, below, field, table, high, all = 0xffffffff;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
    unsigned x = lane * 0x9e3779b9u >> lane % 7;
    asm("bfe.u32 %0, %1, 4, 12;" : "=r"(field) : "r"(x));
    asm("lop3.b32 %0, %1, %2, %3, 0x96;" : "=r"(table) : "r"(x), "r"(below), "r"(lane));
    asm("{ .reg .u32 low; add.cc.u32 low, %1, %1; addc.u32 %0, %2, 0; }" : "=r"(high) : "r"(x), "r"(lane));
    int same;
    unsigned values[ROWS] = {below,
                             field,
                             table,
                             high,
                             __activemask(),
                             __ballot_sync(all, x & 1),
                             __match_any_sync(all, lane % 3),
                             __match_all_sync(all, lane / 32, &same),
                             (unsigned)__popc(x),
                             (unsigned)__clz(x),
                             (unsigned)__ffs(x),
                             __brev(x),
                             __byte_perm(x, below, 0x5140),
                             __funnelshift_l(x, below, lane),
                             __umulhi(x, x),
                             __usad(x, below, 1),
                             __dp4a(x, 0x01020304u, 0u),
                             __shfl_xor_sync(all, x, 5)};
    for (int r = 0; r < ROWS; r++)
        out[r][lane] = values[r];
}
__global__ void partial() {
    unsigned mask = __activemask();
    if (threadIdx.x == 32)
        printf("the last warp of 44 threads: %08x\n", mask);
}
int main() {
    const char *names[ROWS] = {"lanemask",  "bfe",       "lop3",   "carry", "active", "ballot",
                               "match any", "match all", "popc",   "clz",   "ffs",    "brev",
                               "byte perm", "funnel",    "umulhi", "usad",  "dp4a",   "shuffle"};
    unsigned host[ROWS][32], (*out)[32];
    cudaMalloc(&out, sizeof host);
    compute<<<1, 32>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    for (int r = 0; r < ROWS; r++) {
        printf("%-10s", names[r]);
        for (int lane : {0, 1, 7, 14, 20, 31})
            printf(" %08x", host[r][lane]);
        puts("");
    }
    partial<<<1, 44>>>();
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
