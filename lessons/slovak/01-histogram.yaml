format: 1
title: Histogram
summary: Lost updates, atomics, and a private histogram for each block.
topics: [histogram, atomics, privatization]
requires: [shared memory, barriers, grid-stride loop]
picture: output
draw: bars

theory: |
  ## Counting in parallel

  A histogram counts how often each value occurs. Here 2^24 integers fall into 256 bins,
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

  This race is a **lost update**. CUDA raises no error, and the bars of
  `unprotected` simply fall short. The simulator also reports the race, whether or not a count was lost this time. The
  lab checks every bin, since a right total could still hide counts in the wrong places.

  ## Global atomics

  An **atomic operation** does the load, the addition and the store as one step. It takes an address, in global or in
  shared memory:

  ```cuda
  atomicAdd(&total, 5); // total += 5
  ```

  That makes `global-atomics` right. But atomics on one address run one after another, and here 16 million of them
  wait at 256 counters. On an H100 that takes [4.3](?) ms.

  ## A histogram for each block

  So share less. Each block counts into a private histogram in [shared memory](lesson:turkish/11-shared-memory), and
  adds it to the result at the end. This is called **privatization**.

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

  Merging costs 256 atomics a block, so it helps only if a block counts far more than 256 values. We therefore launch
  just 1024 blocks, and each thread takes many values in a [grid-stride loop](lesson:slovenian/02-vector-difference).

  Of 2^24 values each thread counts 64, and the global atomics fall to 262,144. On an H100 this takes [41](?) µs,
  [a hundredth](?) of the time.

  ## To the limit

  Just reading the values takes an H100 over [20](?) µs. `tuned` comes close to that in two steps.

  1. **Merge less.** With 256 blocks of 1024 threads, the same threads need a quarter of the global atomics: [35](?) µs.
  2. **Ask for more at once.** A thread that counts each value before it loads the next keeps just 4 bytes in flight.
     Let it load a batch of four `int4`, 16 values, and only then count them: [27](?) µs.

  Few, busy blocks need much data. With 2^20 values they leave most SMs idle.

  NVIDIA's CUB library takes [49](?) µs. Where the bins outgrow shared memory, `tuned` cuts them into slices. Each row
  of its grid then reads all the values, and counts those of one slice.

  ## The data matters

  Uniform data spreads the atomics over all the bins. With `data` set to `skewed`, nine values in ten fall in bin 0,
  like the sky in a photograph. Nearly every thread then competes for one counter. On an H100 the global atomics
  then take [11.7](?) ms, and the shared ones still [41](?) µs. Test a histogram on both kinds of data.

  ## In Numba

  The atomic is `cuda.atomic.add(counts, value, 1)`, the private histogram `cuda.shared.array(256, numba.uint32)`,
  and the barrier `cuda.syncthreads()`. The loop is `for i in range(cuda.grid(1), n, cuda.gridsize(1))`.

predict:
  question: >-
    shared-atomics does an atomic for every value, just as global-atomics does, and then merges as well. Can it be
    faster?
  answer: >-
    Yes, about a hundred times: 41 µs against 4.3 ms on an H100, for 2^24 values. The cost is the wait at one address.
    Each block counts inside its own SM, and only one atomic in 64 is left for the counters that the whole grid shares.

try:
  - text: >-
      Nine values in ten now fall in bin 0. In unprotected, nearly all of that bin's updates are lost. The time of
      global-atomics more than doubles, while shared-atomics hardly notices.
    set: {data: skewed}
    variant: unprotected
    picture: output
    expect:
      - {variant: unprotected, verdict: wrong, says: "first counts[0]"}
      - {variant: global-atomics, slower_than: defaults, by: 2}
      - {variant: shared-atomics, close_to: defaults, by: 1.3}
  - text: >-
      With only 64 blocks, global-atomics misses most of the values and turns wrong. The grid-stride loop keeps
      shared-atomics correct.
    set: {grid: 64}
    variant: global-atomics
    picture: output
    expect:
      - {variant: global-atomics, verdict: wrong}
      - {variant: shared-atomics, verdict: correct}
  - text: >-
      A private histogram now needs 64 KiB, over a block's 48 KiB of shared memory, so shared-atomics cannot
      run. The global atomics still work, and so does tuned, in two slices.
    set: {bins: 16384}
    variant: shared-atomics
    picture: details
    expect:
      - {variant: shared-atomics, verdict: error, says: would not fit}
      - {variant: global-atomics, verdict: correct}
      - {variant: tuned, verdict: correct, holds: grid.y == 2}
  - text: >-
      One value leaves nobody to race with, and even unprotected is correct. A small test can hide a race
      completely.
    set: {n: 1}
    variant: unprotected
    picture: output
    expect: {verdict: correct}

source: slovak/01-histogram.cu
numba: slovak/01-histogram.py

opens_at_gpu_size: true
parameters:
  n: {about: values, min: 1, max: 2^31, default: {gpu: 2^24, sim: 2^20}}
  bins: {about: counters, min: 1, max: 65536, default: 256}
  data: {about: "skewed: 9 in 10 fall in bin 0", choices: [uniform, skewed], default: uniform}

# The parts into which tuned cuts the bins, so that each fits in a block's shared memory.
let:
  slices: ceil_div(4 * bins, 48 * 1024)
  slice: ceil_div(bins, slices)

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
    unusable:
      when: 4 * bins > 48 * 1024
      because: a private histogram would not fit in a block's 48 KiB of shared memory.
    steps:
      - zero: counts
      - {kernel: count_shared, args: [values, counts, n, bins], shared: 4 * bins}
  - name: tuned
    about: Fewer, larger blocks, whose threads load 16 values before they count one.
    source: slovak/01-histogram-tuned.cu
    block: 1024
    grid:
      auto: ["min(ceil_div(n, 16 * block.x), 256 / slices)", slices]
    steps:
      - zero: counts
      - {kernel: count_tuned, args: [values, counts, n, bins, slice], shared: 4 * slice}

check: {reference: histogram, inputs: [values], output: counts}
bytes: 4 * n

expect:
  - {variant: unprotected, verdict: wrong, finding: race}
  - {variant: shared-atomics, faster_than: global-atomics, by: 10}
  - {variant: global-atomics, holds: global_atomics == 32 * global_load_requests}
  - {variant: shared-atomics, holds: global_atomics == 1024 * 256}
  - {variant: tuned, faster_than: global-atomics, by: 10}
  - {variant: tuned, holds: global_atomics <= 256 * 256 && global_load_sectors == 16 * global_load_requests}

exercise:
  - name: atomic
    task: |
      `count_values` loses updates, as `unprotected` does. Fix it with an **atomic operation**, so that every bin is
      right. Each thread still counts only its own value, and `counts` starts at 0.
    starter: slovak/01-histogram.atomic.starter.cu
    solution: slovak/01-histogram.atomic.solution.cu
    fails: race
    hides: [count_global]
    hints:
      - The load, the addition and the store must become one step, which no other thread can interrupt.
      - "`atomicAdd` takes the address of the counter, and not its value. Which counter belongs to this thread's value?"
      - Its two arguments are `&counts[values[i]]` and 1. Keep the bounds test.
    steps:
      - zero: counts
      - {kernel: count_values, args: [values, counts, n]}
    cases:
      - {n: 5000, bins: 10}
      - {n: 1, bins: 1}
      - {n: 1001, bins: 3000, block: 96}
      - {n: 10001, data: skewed, block: 1024}
    require:
      - holds: thread_loads <= 2
        because: Each thread should count only its own value.

  - name: private
    task: |
      `count_private` is right, but all its atomics wait at the same few counters. Give each block **its own histogram
      in shared memory**: the launch provides `own`, with a counter for each bin.

      It must work for any grid and block along x, also with more bins than threads. A block may make one global atomic
      for each bin, and no more.
    starter: slovak/01-histogram.private.starter.cu
    solution: slovak/01-histogram.private.solution.cu
    fails: technique
    hides: [count_shared, count_tuned]
    hints:
      - There are three phases. Set `own` to 0, count in it, and add it to `counts`. What must come between two phases?
      - >-
        The threads of a block share `own`, so counting in it still needs an atomic. The first and the last phase are
        loops over the bins, in steps of `blockDim.x`.
      - >-
        Loop with `for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)`, first to set `own[bin] = 0`, and at the
        end to add `own[bin]` to `counts[bin]` atomically. Put `__syncthreads()` before and after the counting loop.
    grid: {auto: "min(ceil_div(n, 4096), 1024)"}
    unusable:
      when: 4 * bins > 48 * 1024
      because: a private histogram would not fit in a block's 48 KiB of shared memory.
    steps:
      - zero: counts
      - {kernel: count_private, args: [values, counts, n, bins], shared: 4 * bins}
    cases:
      - {n: 10001, bins: 100, block: 96, grid: 3}
      - {n: 1, bins: 1}
      - {n: 3000, bins: 1000, block: 7, grid: 5}
      - {n: 2^16, data: skewed, block: 128, grid: 32}
    require:
      - holds: global_atomics <= bins * blocks
        because: A block should count in shared memory, and then make one global atomic for each bin at most.
      - when: n > 1
        holds: shared_requests + shared_atomics > 0
        because: Keep the block's histogram in shared memory.

  - task: |
      With many bins a private histogram does not fit in shared memory. But often most values are small. Write
      `count_hot`, in which each block keeps **only the first 1024 bins** to itself, and sends the rarer, larger values
      straight to `counts`. There may also be fewer than 1024 bins.

      Every bin must be right, for any grid and block along x; `counts` starts at 0. A block may spend one global atomic
      on each of its private bins, and one on each value beyond them.
    starter: slovak/01-histogram.starter.cu
    solution: slovak/01-histogram.solution.cu
    fails: technique
    hints:
      - The three phases stay, with their barriers. Only the middle one has a choice to make.
      - >-
        A block may have fewer threads than private bins, so zeroing and merging are loops. Where must the merge stop if
        there are only 100 bins?
      - >-
        Declare `__shared__ unsigned own[HOT]`, and let `kept = min(bins, HOT)`. Zero `kept` cells, count a value in
        `own` if it is below `kept` and else in `counts`, and merge `kept` cells.
    grid: {auto: "min(ceil_div(n, 4096), 1024)"}
    steps:
      - zero: counts
      - {kernel: count_hot, args: [values, counts, n, bins]}
    cases:
      - {n: 1, bins: 1}
      - {n: 10001, bins: 100, block: 96, grid: 3}
      - {n: 30001, bins: 1025, block: 1024, grid: 2}
      - {n: 5000, bins: 3000, block: 7, grid: 5}
      - {n: 2^15, bins: 2048, grid: 2}
      - {n: 2^17, bins: 65536, data: skewed, grid: 16}
    require:
      - when: bins <= 1024
        holds: global_atomics <= bins * blocks
        because: All of these bins fit in shared memory, so a block needs one global atomic for each at most.
      - when: data == 1 && n >= 2^16
        holds: global_atomics <= n / 8 + 1024 * blocks
        because: Nine values in ten are small. Count those in shared memory, however many bins there are.
      - holds: global_atomics <= solution.global_atomics
        because: A block may spend one global atomic on each of the first 1024 bins, and one on each value beyond them.
      - when: bins == 2048 && data == 0
        holds: global_atomics >= n / 4
        because: Keep only the first 1024 bins in shared memory, and send the larger values straight to counts.
