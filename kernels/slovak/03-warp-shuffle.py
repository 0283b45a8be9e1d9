"""A matrix times a vector in Numba, with a block for each row."""

import numpy as np
from numba import cuda, float32

ROWS = 512
COLUMNS = 1024
ALL_LANES = 0xFFFFFFFF


# This thread's share of a row times the vector: every blockDim.x-th column.
@cuda.jit(device=True)
def own_share(row, x):
    share = float32(0)
    for column in range(cuda.threadIdx.x, row.size, cuda.blockDim.x):
        share += row[column] * x[column]
    return share


# Right only if the block is exactly one warp: a shuffle never leaves its warp.
@cuda.jit
def row_by_warp(matrix, x, y):
    row = cuda.blockIdx.x
    if row >= y.size:
        return
    total = own_share(matrix[row], x)
    for distance in (16, 8, 4, 2, 1):
        total += cuda.shfl_down_sync(ALL_LANES, total, distance)
    if cuda.threadIdx.x == 0:
        y[row] = total


# For a block of any size: each warp adds up its lanes, and the warps' sums meet in shared memory.
@cuda.jit
def row_by_block(matrix, x, y):
    warp_sums = cuda.shared.array(32, float32)
    row = cuda.blockIdx.x
    if row >= y.size:
        return
    total = own_share(matrix[row], x)

    # The last warp may be part-filled. Its mask names only the lanes that exist.
    warp = cuda.threadIdx.x // 32
    lanes = min(32, cuda.blockDim.x - 32 * warp)
    for distance in (16, 8, 4, 2, 1):
        other = cuda.shfl_down_sync(ALL_LANES >> (32 - lanes), total, distance)
        if cuda.laneid + distance < lanes:
            total += other
    if cuda.laneid == 0:
        warp_sums[warp] = total
    cuda.syncthreads()

    if cuda.threadIdx.x == 0:
        for w in range(1, (cuda.blockDim.x + 31) // 32):
            total += warp_sums[w]
        y[row] = total


random = np.random.default_rng(1)
host_matrix = random.standard_normal((ROWS, COLUMNS), dtype=np.float32)
host_x = random.standard_normal(COLUMNS, dtype=np.float32)
matrix = cuda.to_device(host_matrix)
x = cuda.to_device(host_x)

for kernel, threads in ((row_by_warp, 32), (row_by_block, 128)):
    y = cuda.device_array(ROWS, np.float32)
    kernel[ROWS, threads](matrix, x, y)
    print(kernel.__name__, "is", "right" if np.allclose(y.copy_to_host(), host_matrix @ host_x, atol=1e-3) else "wrong")
