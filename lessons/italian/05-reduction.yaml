format: 1
title: Reduction
summary: A tree in each block, and three ways to finish the sum.
topics: [reduction, atomics, divergence]
requires: [shared memory, barriers]
picture: warp

theory: |
  ## Many values, one answer

  A **reduction** combines a whole array into one value, here a sum of integers. [The distance between
  vectors](lesson:slovenian/03-vector-distance) is one: a tree in each block, and the rest on the host. Now we watch the
  tree's warps, and look for a better ending.

  ## A tree in each block

  Each thread `t` puts one element into the shared array `part`, or 0 if it is past the end. After a barrier, the
  upper half is added onto the lower half, again and again:

  ```text
  t        0  1  2  3  4  5  6  7
  8 live   3  1  7  2  4  1  6  3
  4 live   7  2 13  5
  2 live  20  7
  1 live  27
  ```

  ```cuda
  for (unsigned live = blockDim.x;
       live > 1;) {
    unsigned half = (live + 1) / 2;
    if (t + half < live)
      part[t] += part[t + half];
    __syncthreads();
    live = half;
  }
  ```

  256 values take 8 rounds. Rounding `half` up lets the middle one of an odd number wait a round. That makes any block
  size work.

  The active threads halve each time: 128, 64, 32, and so on to 1. They are always the lowest, so whole warps become
  idle together, and the busy lanes use neighbouring words, free of bank conflicts. The warp picture lists the rounds of
  the first warp: it is full for three rounds, and then its lanes halve too.

  ```text
  busy  the lanes of warp 0
  32    ################################
  16    ################................
  8     ########........................
  4     ####............................
  ```

  ## Three endings

  Now every block has a sum, but `__syncthreads()` cannot join blocks. In an ordinary launch, some may not even
  start until others have finished.

  **Launch again.** `relaunch` stores the blocks' sums and runs the same kernel on those. One launch finishes before
  the next begins, which serves as a barrier for the whole grid.

  ```text
  16,777,216 values
     | 65,536 blocks of 256
  65,536 sums
     | 256 blocks
  256 sums
     | 1 block
  the total
  ```

  A launch is cheap but not free: an empty kernel takes about [3](?) µs on an H100.

  **Finish on the CPU.** `cpu-finish` copies the blocks' sums to the host and adds them in a loop. It is simple, but
  pays for a wait and a copy, and leaves the answer on the host.

  **One atomic a block.** With a plain `*total += sum`, two blocks could read the same old total, and one sum would be
  lost. `atomicAdd` reads, adds and writes as one indivisible step:

  ```cuda
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
  ```

  The total must be zeroed first. Atomics on one address run one after another, but the tree has left only one for each
  block. They were slow on early GPUs, and old courses avoid them. Today this ending is a common choice.

  Integers add up to the same total in any order, so all three endings agree exactly. On an H100, with 2^24 elements,
  launching again takes [91](?) µs, finishing on the CPU about [220](?) µs, and the atomics [85](?) µs. Most of that
  goes to the trees, which all three share. On a small array the extra launches weigh more.

predict:
  question: >-
    With blocks of 256 threads, relaunch sums 65,536 elements in two launches. How many does it need for 256 times
    as many elements?
  answer: >-
    Only three. Each launch divides the count by the block size, so 16,777,216 values become 65,536, then 256, then
    1.

try:
  - text: >-
      Small blocks shrink the array only by a factor of 8 each time. Look at the launches of relaunch: there are six,
      where blocks of 256 need three.
    set: {n: 2^18, block: 8}
    variant: relaunch
    picture: timeline
    expect: {variant: relaunch, holds: launches == 6}
  - text: >-
      Neither number is a power of two. The tree goes through 100, 50, 25, 13, 7, 4, 2, 1, the spare threads bring
      zeros, and all three totals are exact.
    set: {n: 1000003, block: 100}
    variant: atomic
    picture: warp
    expect: {verdict: correct}
  - text: >-
      A block of one thread adds nothing up, so relaunch would never end and is not run. The other two stay correct,
      with all the work left to the CPU or to the atomics.
    set: {n: 2^18, block: 1}
    variant: relaunch
    picture: details
    expect:
      - {variant: relaunch, verdict: error, says: would never end}
      - {variant: [cpu-finish, atomic], verdict: correct}
  - text: >-
      Only half of the array gets a thread. All three endings agree on a total that is about half the right one, so
      agreement alone proves nothing.
    set: {n: 2^18, grid: 512}
    variant: atomic
    picture: launch
    expect: {verdict: wrong, says: "cover only 131,072"}

source: italian/05-reduction.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^22}}

block: 256
grid: {cover: n}

buffers:
  in: {type: i32, count: n, fill: {kind: uniform, low: 1, high: 8}}
  sums: {type: i32, count: grid.x}
  spare: {type: i32, count: "ceil_div(grid.x, block.x)"}
  total: {type: i32, count: 1}

variants:
  - name: relaunch
    about: Launches the kernel again on the blocks' sums, until one is left.
    unusable:
      when: block.x == 1 && grid.x > 1
      because: blocks of one thread leave as many sums as they were given, so launching again would never end.
    steps:
      - &first {kernel: sum_blocks, args: [in, sums, n], shared: 4 * block.x}
      - kernel: sum_blocks
        repeat:
          with: left
          from: grid.x
          while: left > block.x
          then: ceil_div(left, block.x)
          swap: [sums, spare]
        grid: ceil_div(left, block.x)
        shared: 4 * block.x
        args: [sums, spare, left]
      - {kernel: sum_blocks, grid: 1, args: [sums, total, left], shared: 4 * block.x}
  - name: cpu-finish
    about: Copies the blocks' sums to the host, which adds them up.
    steps:
      - *first
      - {host: sum, from: sums, count: grid.x, to: total}
  - name: atomic
    about: Each block adds its sum to the total with one atomic.
    steps:
      - zero: total
      - {kernel: sum_atomic, args: [in, total, n], shared: 4 * block.x}

check: {reference: sum, inputs: [in], output: total}
bytes: 4 * n

expect:
  - {variant: relaunch, holds: launches == 3}
  - {variant: relaunch, close_to: atomic, by: 1.3}
  - {variant: cpu-finish, slower_than: relaunch, by: 1.3}
  - {variant: atomic, holds: 8 * global_atomics == global_load_requests && shared_wavefronts == shared_requests}

exercise:
  task: |
    Write `sum_matrix`, which adds up a matrix of integers with padded rows. The blocks are **two-dimensional**: the lab
    makes your block 4 rows high if its size divides by 4, so that 256 threads become 64x4. There is a thread for each
    element, and an `int` of dynamic shared memory for each thread. `total` starts at 0.

    The starter is right, with an atomic for every element. Add up each block by a tree, and use at most one atomic a
    block.
  starter: italian/05-reduction.starter.cu
  solution: italian/05-reduction.solution.cu
  fails: technique
  hints:
    - The tree wants the threads of a block numbered from 0 in one line. `threadIdx.x` alone no longer does that.
    - >-
      A thread's number is `threadIdx.y * blockDim.x + threadIdx.x`. Threads outside the matrix bring a 0, and must
      still reach every barrier.
    - >-
      Store to `part[t]`, wait, and reduce from `live = blockDim.x * blockDim.y`. Only the thread with `t == 0` calls
      `atomicAdd`: there is a `threadIdx.x == 0` in every row.
  buffers:
    in:
      type: i32
      rows: ceil_div(n, min(n, 500))
      columns: min(n, 500)
      pitch: 512
      fill: {kind: uniform, low: 1, high: 8}
    total: {type: i32, count: 1}
  grid:
    cover: ["min(n, 500)", "ceil_div(n, min(n, 500))"]
    per_block: &four_rows ["if(threads % 4, threads, threads / 4)", "if(threads % 4, 1, 4)"]
  steps:
    - zero: total
    - kernel: sum_matrix
      block: *four_rows
      shared: 4 * threads
      args: [in, total, "min(n, 500)", "ceil_div(n, min(n, 500))", 512]
  cases:
    - {n: 1}
    - {n: 3500, block: 100}
    - {n: 1000, block: 31}
    - {n: 1500, block: 33}
    - {n: 4500, block: 1024}
    - {n: 2^17}
  require:
    - holds: global_atomics <= blocks && shared_atomics == 0
      because: Add up the block by a tree, and let one thread add its sum to the total.
    - when: threads == 31
      holds: thread_shared_bytes + 4 * shuffles / blocks <= 112 && thread_round_bytes <= 56
      because: Add the last cells by a tree too, and not by a loop in one thread.
    # Two rounds of loops load 120 bytes or more. A tree loads about 64.
    - when: threads == 256
      holds: thread_shared_bytes <= 116
      because: No thread should add many cells in a loop. In each round of a tree, a thread adds only a few.
