"""The histogram in Numba. The first kernel is wrong on purpose."""

import numpy as np
from numba import cuda, uint32

N = 1 << 20
BINS = 256
THREADS = 256


# Threads that read the same count all write back that count plus one.
@cuda.jit
def count_unprotected(values, counts):
    i = cuda.grid(1)
    if i < values.size:
        counts[values[i]] += 1


# Right, and slow: every thread of the grid queues at the same few addresses.
@cuda.jit
def count_global(values, counts):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.add(counts, values[i], 1)


# Each block counts into a histogram of its own, and adds that to the result at the end.
@cuda.jit
def count_shared(values, counts):
    own = cuda.shared.array(BINS, uint32)  # its size must be a constant
    for b in range(cuda.threadIdx.x, BINS, cuda.blockDim.x):
        own[b] = 0
    cuda.syncthreads()

    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(own, values[i], 1)
    cuda.syncthreads()

    for b in range(cuda.threadIdx.x, BINS, cuda.blockDim.x):
        cuda.atomic.add(counts, b, own[b])


data = np.random.default_rng(1).integers(0, BINS, N, dtype=np.int32)
expected = np.bincount(data, minlength=BINS)
values = cuda.to_device(data)
enough = (N + THREADS - 1) // THREADS

for kernel, blocks in ((count_unprotected, enough), (count_global, enough), (count_shared, 1024)):
    counts = cuda.to_device(np.zeros(BINS, np.uint32))
    kernel[blocks, THREADS](values, counts)
    print(kernel.__name__, "is", "right" if np.array_equal(counts.copy_to_host(), expected) else "wrong")
