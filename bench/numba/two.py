"""The kernels of two.cu in Numba. Usage: two.py HISTOGRAM_LOG2 SUM_LOG2 ROUNDS"""

import sys
import time

import numpy as np
from numba import cuda, float32, uint32

BINS = THREADS = 256
MOST_BLOCKS = 1024


@cuda.jit
def histogram(values, counts):
    own = cuda.shared.array(BINS, uint32)
    own[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(own, values[i], 1)
    cuda.syncthreads()
    cuda.atomic.add(counts, cuda.threadIdx.x, own[cuda.threadIdx.x])


@cuda.jit
def sum_tree(values, total):
    part = cuda.shared.array(THREADS, float32)
    t = cuda.threadIdx.x
    i = cuda.grid(1)
    part[t] = values[i] if i < values.size else float32(0)
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            part[t] += part[t + stride]
        cuda.syncthreads()
        stride //= 2
    if t == 0:
        cuda.atomic.add(total, 0, part[0])


def measure(name, kernel, blocks, data, expected):
    """Prints the seconds of each round. A first, small launch takes the compilation."""
    values = cuda.to_device(data)
    kernel[1, THREADS](values[:THREADS], cuda.to_device(np.zeros_like(expected)))
    for _ in range(int(sys.argv[3])):
        result = cuda.to_device(np.zeros_like(expected))
        cuda.synchronize()
        start = time.perf_counter()
        kernel[blocks, THREADS](values, result)
        cuda.synchronize()
        print(name, time.perf_counter() - start)
        assert np.array_equal(result.copy_to_host(), expected)


n = 1 << int(sys.argv[1])
scattered = (np.arange(n, dtype=np.uint32) * np.uint32(2654435761) >> 24).astype(np.int32)
counted = np.bincount(scattered, minlength=BINS).astype(np.uint32)
measure("histogram", histogram, min(n // THREADS, MOST_BLOCKS), scattered, counted)
n = 1 << int(sys.argv[2])
measure("sum", sum_tree, n // THREADS, (np.arange(n) % 4 == 0).astype(np.float32), np.full(1, n // 4, np.float32))
