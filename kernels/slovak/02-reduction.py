"""The sum of floats in Numba: a tree of our own, and the library's."""

import numpy as np
from numba import cuda, float32

N = 1 << 20
THREADS = 256
MOST_THREADS = 1024


# A tree in each block, then one atomic a block. The total must start at 0.
@cuda.jit
def sum_tree(values, total):
    part = cuda.shared.array(MOST_THREADS, float32)  # large enough for any block
    t = cuda.threadIdx.x
    i = cuda.grid(1)

    # Past the end stands the neutral element. A plain 0.0 would be a double.
    part[t] = values[i] if i < values.size else float32(0)
    cuda.syncthreads()

    # The stride halves in each round. Rounding it up keeps the tree right for any block size.
    live = cuda.blockDim.x
    while live > 1:
        stride = (live + 1) // 2
        if t + stride < live:
            part[t] += part[t + stride]
        cuda.syncthreads()
        live = stride
    if t == 0:
        cuda.atomic.add(total, 0, part[0])


# Numba makes the kernels, and launches them itself.
@cuda.reduce
def sum_library(a, b):
    return a + b


data = np.random.default_rng(1).random(N, dtype=np.float32)
expected = data.sum(dtype=np.float64)
values = cuda.to_device(data)
total = cuda.to_device(np.zeros(1, np.float32))

sum_tree[(N + THREADS - 1) // THREADS, THREADS](values, total)
for name, result in (("sum_tree", total[0]), ("sum_library", sum_library(values))):
    print(name, "is", "right" if abs(result - expected) <= 1e-4 * expected else "wrong")
