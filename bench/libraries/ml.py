#!/usr/bin/env python3
"""Times one call of PyTorch as peer.h times a library, checks its result in doubles, and prints microseconds."""

import statistics
import sys

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

REPEATS, TIMES_THE_CACHE = 31, 4


def uniform(low, high, *shape, dtype=torch.float32):
    return torch.empty(shape, dtype=dtype, device="cuda").uniform_(low, high)


def expect(got, wanted, absolute=0.0, relative=0.0):
    torch.testing.assert_close(got.double(), wanted, atol=absolute, rtol=relative)


def median_us(work):
    """L2 is flushed by reading, which also keeps the GPU busy while Python issues the call."""
    zeros = torch.zeros(TIMES_THE_CACHE * torch.cuda.get_device_properties(0).L2_cache_size // 4, device="cuda")
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    work()
    times = []
    for _ in range(REPEATS):
        for _ in range(4):
            zeros.sum()
        start.record()
        work()
        stop.record()
        stop.synchronize()
        times.append(1e3 * start.elapsed_time(stop))
    return statistics.median(times)


def softmax(rows, columns):
    x = uniform(90, 100, rows, columns)
    expect(torch.softmax(x, 1), torch.softmax(x.double(), 1), relative=2e-4)
    return median_us(lambda: torch.softmax(x, 1))


def layer_norm(rows, columns):
    x, gamma, beta = uniform(-1, 1, rows, columns), uniform(1, 2, columns), uniform(-1, 1, columns)
    wanted = F.layer_norm(x.double(), (columns,), gamma.double(), beta.double())
    expect(F.layer_norm(x, (columns,), gamma, beta), wanted, absolute=5e-3)
    return median_us(lambda: F.layer_norm(x, (columns,), gamma, beta))


def flash_attention(heads, n):
    q, k, v = (uniform(-size, size, 1, heads, n, 64, dtype=torch.float16) for size in (2, 2, 1))
    wanted = torch.softmax(q[0, -1].double() @ k[0, -1].double().T / 8, 1) @ v[0, -1].double()
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        expect(F.scaled_dot_product_attention(q, k, v)[0, -1], wanted, absolute=2e-3)
        return median_us(lambda: F.scaled_dot_product_attention(q, k, v))


PEERS = {peer.__name__: peer for peer in (softmax, layer_norm, flash_attention)}

if len(sys.argv) != 4 or sys.argv[1] not in PEERS or not all(size.isdigit() and int(size) for size in sys.argv[2:]):
    print("usage: ml.py softmax ROWS COLUMNS | layer_norm ROWS COLUMNS | flash_attention HEADS N", file=sys.stderr)
    sys.exit(2)
print(f"{PEERS[sys.argv[1]](int(sys.argv[2]), int(sys.argv[3])):.3f}")
