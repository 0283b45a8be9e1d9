// What the programs for the tensor cores share. A is m x k and B is n x k, both row by row, and C is m x n.
#pragma once
#include "data.h"
#include <cstdint>
#include <cuda.h>
#include <cuda_fp16.h>
#include <mma.h>
namespace wmma = nvcuda::wmma;

inline int wrong_results;
inline int small(unsigned i) {
    return (int)(scramble(i) % 5) - 2;
}
template <class T>
T *smalls(size_t count) {
    return array<T>(count, [](unsigned i) { return T((float)small(i)); });
}
// A and B are the same array.
template <class T>
void check(const T *c, int m, int n, int k) {
    for (unsigned i = 0; i < 16; i++) {
        int row = scramble(i) % m, column = scramble(i + 99) % n, sum = 0;
        T value;
        cudaMemcpy(&value, c + (size_t)row * n + column, sizeof value, cudaMemcpyDeviceToHost);
        for (int j = 0; j < k; j++)
            sum += small(row * k + j) * small(column * k + j);
        wrong_results += value != sum;
    }
}

__device__ inline uint32_t shared(const void *pointer) {
    return __cvta_generic_to_shared(pointer);
}
__device__ inline void copy_16(void *to, const void *from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared(to)), "l"(from) : "memory");
}
__device__ inline void commit() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}
template <int LEFT>
__device__ void await_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(LEFT) : "memory");
}
__device__ inline void load_tiles(uint32_t *r, const void *line) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(shared(line))
                 : "memory");
}
__device__ inline void mma(float *d, const uint32_t *a, uint32_t b0, uint32_t b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ inline void barrier_init(uint64_t *barrier, int count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(shared(barrier)), "r"(count) : "memory");
}
__device__ inline void barrier_expect(uint64_t *barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(barrier)), "r"(bytes) : "memory");
}
__device__ inline void barrier_arrive(uint64_t *barrier) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared(barrier)) : "memory");
}
__device__ inline void barrier_wait(uint64_t *barrier, int parity) {
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }" ::"r"(
                     shared(barrier)),
                 "r"(parity)
                 : "memory");
}
__device__ inline void load_box(void *to, const CUtensorMap *map, int x, int y, uint64_t *barrier) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
            shared(to)),
        "l"(map), "r"(x), "r"(y), "r"(shared(barrier))
        : "memory");
}
// Of boxes that are 64 halves wide, with the swizzle of 128 bytes.
inline CUtensorMap map_of(const half *matrix, uint64_t rows, uint64_t k, uint32_t box_rows) {
    void *encode;
    cudaDriverEntryPointQueryResult found;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault, &found);
    CUtensorMap map;
    uint64_t sizes[] = {k, rows}, stride = 2 * k;
    uint32_t box[] = {64, box_rows}, steps[] = {1, 1};
    ((decltype(&cuTensorMapEncodeTiled))encode)(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, (void *)matrix, sizes,
                                                &stride, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                                CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

#define EIGHT(i)                                                                                                       \
    "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]),        \
        "+f"(d[i + 7])
// 64 x 128 x 64, from tiles with that swizzle. It is committed, and not waited for.
__device__ inline void wgmma_tile(float *d, const half *a, const half *b) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    for (int k = 0; k < 64; k += 16) {
        uint64_t shape = 1ULL << 62 | 64ULL << 32 | 1 << 16;
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,"
            "%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,"
            "%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63},"
            "%64, %65, 1, 1, 1, 0, 0;"
            : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56)
            : "l"(shape | (shared(a + k) & 0x3ffff) >> 4), "l"(shape | (shared(b + k) & 0x3ffff) >> 4));
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}
template <int LEFT>
__device__ void await_products(float *d) {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(LEFT) : "memory");
    for (int i = 0; !LEFT && i < 64; i++)
        asm volatile("" : "+f"(d[i])::"memory");
}
__device__ inline void store_tile(float *c, int n, const float *d) {
    c += (threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4) * n + threadIdx.x % 4 * 2;
    for (int i = 0; i < 64; i += 2)
        *(float2 *)(c + i / 2 % 2 * 8 * n + i / 4 * 8) = {d[i], d[i + 1]};
}
