format: 1
title: Histogram
summary: Lost updates, atomics, and a private histogram for each block.

theory: |
  ## Counting in parallel

  A histogram counts how often each value occurs. Here 2^24 integers (fewer on the simulator) fall into 256 bins,
  with 256 threads a block. The data decides where each thread writes, so many threads want the same counter.

  ```cuda
  counts[values[i]] += 1;
  ```

  That line is a load, an add and a store, and other threads can come between them:

  ```text
  thread A    thread B    the bin
  reads 7                    7
              reads 7        7
  writes 8                   8
              writes 8       8, not 9
  ```

  This is a **lost update**. The `unprotected` variant raises no error, and its counts are simply too low. The lab
  checks every bin, since a right total could still hide counts in the wrong places.

  ## Global atomics

  ```cuda
  atomicAdd(&counts[values[i]], 1);
  ```

  An atomic makes the three steps indivisible, and the answer is right. But atomics on one address take turns, and
  here 16 million of them queue at 256 counters. On an H100 that takes 4.3 ms.

  ## A histogram for each block

  The cure is to share less. Each block counts into a private histogram in shared memory, and adds it to the result
  at the end.

  ```text
   block 0    block 1   ...  block 1023
   [own]      [own]          [own]
      \          |            /
       one atomic for each bin
                 |
             [counts]
  ```

  The kernel has three phases, with barriers between them: zero `own`, count, merge. Shared memory does not start at
  zero, so the first is essential. Counting still needs atomics, since a block's threads share `own`, but these stay
  inside the SM.

  Merging costs 256 atomics a block, so it pays only if a block counts far more than 256 values. We therefore launch
  just 1024 blocks, and each thread takes many values in a **grid-stride loop**:

  ```cuda
  size_t stride =
      (size_t)gridDim.x * blockDim.x;
  // i starts at the usual index
  for (; i < n; i += stride)
    atomicAdd(&own[values[i]], 1);
  ```

  `gridDim.x` is the number of blocks, so the stride is the number of threads. Neighbouring lanes still read
  neighbouring values, and any grid covers any n.

  Each thread now counts 64 values, and the global atomics fall from 16,777,216 to 262,144. On an H100 this takes 41
  µs, a hundredth of the time.

  ## The data matters

  Uniform data spreads the queue over all the bins. With `data` set to `skewed`, nine values in ten fall in bin 0,
  like the sky in a photograph. Nearly every thread then competes for one counter. Test a histogram on both kinds.

  ## In Numba

  The atomic is `cuda.atomic.add(counts, value, 1)`, the private histogram `cuda.shared.array(256, numba.uint32)`,
  and the barrier `cuda.syncthreads()`. The loop is `for i in range(cuda.grid(1), n, cuda.gridsize(1))`.

predict:
  question: >-
    shared-atomics does an atomic for every value, just as global-atomics does, and then merges as well. Can it be
    faster?
  answer: >-
    Yes, about a hundred times: 41 µs against 4.3 ms on an H100, for 2^24 values. What costs is the queue. Each
    block counts inside its own SM, and only one atomic in 64 is left for the counters that the whole grid shares.

try:
  - text: >-
      Nine values in ten now fall in bin 0. In the message of unprotected, compare what counts[0] got with what was
      expected: nearly all of its updates are lost. Both atomic variants stay correct.
    set: {data: skewed}
  - text: >-
      With only 64 blocks, global-atomics misses most of the values and turns wrong. The grid-stride loop keeps
      shared-atomics correct.
    set: {grid: 64}
  - text: >-
      A private histogram now needs 64 KiB, over a block's 48 KiB of shared memory, so shared-atomics is refused.
      The global atomics still work.
    set: {bins: 16384}
  - text: >-
      One value leaves nobody to race with, and even unprotected is correct. A small test can hide a race
      completely.
    set: {n: 1}

source: slovak/01-histogram.cu

parameters:
  n: {about: values, min: 1, max: 2^31, default: {gpu: 2^24, sim: 2^18}}
  bins: {about: counters, min: 1, max: 65536, default: 256}
  data: {about: "skewed: 9 in 10 fall in bin 0", choices: [uniform, skewed], default: uniform}

block: 256
grid: {cover: n, unit: values}

buffers:
  values: {type: i32, count: n, fill: {kind: data, low: 0, high: bins}}
  counts: {type: u32, count: bins}

variants:
  - name: unprotected
    about: A plain += on the bin.
    wrong:
      when: n > 1
      because: threads that read a bin at the same time all write back the same count, and all but one update is lost.
    steps:
      - zero: counts
      - {kernel: count_unprotected, args: [values, counts, n]}
  - name: global-atomics
    about: One atomic on global memory for each value.
    steps:
      - zero: counts
      - {kernel: count_global, args: [values, counts, n]}
  - name: shared-atomics
    about: A histogram for each block in shared memory, and a grid-stride loop.
    grid: {auto: 1024}
    steps:
      - zero: counts
      - {kernel: count_shared, args: [values, counts, n, bins], shared: 4 * bins}

check: {reference: histogram, inputs: [values], output: counts}
bytes: 4 * n
