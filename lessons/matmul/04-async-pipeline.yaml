format: 1
title: An asynchronous pipeline
summary: With cp.async, the next tiles are copied while the block computes.
topics: [asynchronous copies, double buffering, software pipelining]
requires: [register tiles, warp tiles, inline PTX]
variant: double-buffer

theory: |
  ## Loading and computing in turn

  [The previous kernel](lesson:matmul/03-register-tiles) loads its tiles, waits several hundred cycles for them, and
  only then computes. With two blocks on an SM, there is often no other warp to run during that wait.

  **Double buffering** gives the block two sets of tiles, called **stages**. It computes with one while the other is
  filled:

  ```text
  one stage
  load     0 . 1 . 2 .
  compute  . 0 . 1 . 2

  two stages
  load     0 1 2 .
  compute  . 0 1 2
  ```

  ## cp.async

  An ordinary copy to shared memory is a load into a register and then a store, which must wait for the load. Since
  compute capability 8.0, the instruction `cp.async` copies 4, 8 or 16 bytes **straight to shared memory**. It needs no
  register for them. It is **asynchronous**: the thread continues at once, and waits for the copy later.

  | in PTX | in `cuda_pipeline.h` | does |
  | --- | --- | --- |
  | `cp.async` | `__pipeline_memcpy_async` | starts a copy |
  | `commit_group` | `__pipeline_commit` | makes the started copies a group |
  | `wait_group N` | `__pipeline_wait_prior` | waits until at most the newest N groups are left |

  These kernels use [inline PTX](lesson:italian/09-inline-ptx), where a copy can also be told to read nothing and write
  zeros. That handles the edges without a branch.

  One step of `double-buffer` is:

  ```cuda
  wait_for_copies<0>();
  __syncthreads();
  start_copies(stages[1 - now]);
  // multiply with stages[now]
  ```

  **It needs both the wait and the barrier.** The wait covers only the thread's own copies. The barrier then tells it
  that all other threads have waited for theirs. But a barrier alone does not wait for any copy, as `no-wait` shows.

  One barrier a step is now enough. It also tells the thread that all threads have finished with the other stage.

  ## A deeper pipeline

  `pipeline` adds three things:

  1. A **ring buffer** of several stages, in which the first follows the last. The copies run some steps ahead, and a
     thread waits only for its oldest group.
  2. 8x16 elements for each thread. That needs over 200 registers, so an SM holds only one block, and the pipeline must
     hide the latency.
  3. Double buffering in registers. A thread reads its next operands from shared memory before it multiplies the present
     ones, even across the barrier.

  About nine in ten machine instructions of its loop are multiply-adds. The SASS picture shows them as `FFMA`. One such
  block is not always faster than two smaller ones. It depends on the GPU and on k, so sweep `columns`, `depth` and
  `stages`.

  ## Beside cuBLAS

  At m = n = k = 4096, cuBLAS takes [2642](?) µs on an H100, which is [52](?) TFLOP/s. `pipeline` takes [2660](?) µs,
  and `double-buffer` [2843](?) µs. On a GPU, `bench/libraries.sh matmul` times them in one run.

  The published peak of the H100's ordinary float units is 67 TFLOP/s. To be much faster, the next lesson uses other
  units.

predict:
  question: >-
    no-wait leaves out the wait for the copies, but keeps the barrier after it. A whole step of arithmetic lies between
    a copy and its use. Is that safe?
  answer: >-
    No. A barrier does not wait for asynchronous copies. The data may have arrived, so the result can be right. But
    nothing ensures that, and in the first step there is no arithmetic in between. The simulator reports the race.

try:
  - text: >-
      There is one block and a long k. No other block can hide the waits for memory, so the second stage helps most
      here.
    set: {m: 128, n: 128, k: 256}
    variant: double-buffer
    expect: {variant: double-buffer, on: sim, faster_than: warp-tiles, by: 1.2}
  - text: >-
      With k = 8 there is one step, and nothing to overlap. no-wait reads its tiles right after asking for them.
    set: {m: 128, n: 128, k: 8}
    variant: no-wait
    expect: {variant: no-wait, finding: race}
  - text: >-
      No size fills a tile. Copies outside b or beyond k read nothing and write zeros, and every element matches.
    set: {m: 50, n: 36, k: 19}
    variant: pipeline
    expect: {variant: [double-buffer, pipeline], verdict: correct}

source: matmul/04-async-pipeline.cu

opens_at_gpu_size: true
parameters:
  m: {about: rows of a and c, min: 1, max: 16384, default: {gpu: 4096, sim: 128}}
  n: {about: columns of c, min: 1, max: 16384, default: {gpu: 4096, sim: 256}}
  k: {about: terms of each sum, min: 1, max: 16384, default: {gpu: 1024, sim: 32}}
  stages: {about: in the ring of pipeline, min: 2, max: 4, step: 1, default: 4}
  columns: {about: "of a thread's tile in pipeline", min: 8, max: 16, step: 8, default: 16}
  depth: {about: of the tiles of pipeline, min: 8, max: 16, step: 8, default: 8}

block: 256
grid: {cover: [n, m], per_block: 128x128}

buffers:
  a: {type: f32, rows: m, columns: k, fill: uniform}
  b: {type: f32, rows: k, columns: n, fill: uniform}
  c: {type: f32, rows: m, columns: n}

variants:
  - name: warp-tiles
    about: The previous lesson's last kernel, which loads and computes in turn.
    source: matmul/03-register-tiles-vectors.cu
    block: 256
    steps:
      - {kernel: vectors<true>, args: [a, b, c, m, n, k]}
  - name: double-buffer
    about: Copies into one stage while it computes with the other.
    grid: {cover: [n, m], per_block: [128, "max(threads / 2, 1)"]}
    needs: sm_80
    defines: &copies {VECTOR: "if(n % 4 == 0, 4, 1)"}
    unusable:
      when: threads != block.x || (threads != 64 && threads != 128 && threads != 256)
      because: the block is not 64, 128 or 256 threads along x, which this kernel needs to divide its copies evenly.
    steps:
      - {kernel: "double_buffer<{threads}, true>", args: [a, b, c, m, n, k]}
  - name: no-wait
    about: The same, without the wait for the copies.
    block: 256
    needs: sm_80
    defines: *copies
    wrong: {because: A barrier does not wait for asynchronous copies.}
    steps:
      - {kernel: "double_buffer<256, false>", args: [a, b, c, m, n, k]}
  - name: pipeline
    about: A ring of stages, 8x16 elements for each thread, and operands read ahead.
    block: 256
    grid: {cover: [n, m], per_block: [16 * columns, 128]}
    needs: sm_80
    defines: {<<: *copies, DEPTH: depth}
    steps:
      - kernel: "pipeline<{columns}, {stages}>"
        args: [a, b, c, m, n, k]
        shared: stages * 4 * depth * (132 + 16 * columns)
        large_shared: true

check: {reference: matrix-product, inputs: [a, b], output: c, relative: 5e-5}
bytes: 4 * (m * k + k * n + m * n)
flops: 2 * m * n * k

expect:
  - {variant: no-wait, finding: race}
  - {variant: [double-buffer, pipeline], runs: cp.async, holds: async_bytes > 0 && local_requests == 0}
  - {variant: double-buffer, on: sim, faster_than: warp-tiles, by: 1.1}
  - {variant: pipeline, on: sim, holds: registers > 200}

exercise:
  task: |
    `prefetched` is a small tiled product that loads and computes in turn. Make it a pipeline. Copy every tile once,
    with asynchronous copies. Keep the steps of 32 along k. In each step, wait for that step's tiles, and multiply them
    while the tiles of at least one later step are being copied.

    `cuda_pipeline.h` is included. `__pipeline_memcpy_async(to, from, 16)` starts a copy of 16 bytes.
  starter: matmul/04-async-pipeline.starter.cu
  solution: matmul/04-async-pipeline.solution.cu
  fails: technique
  given: [multiply]
  needs: sm_80
  hints:
    - Start the copies for the first tiles before the loop. In the loop, start later ones before you multiply.
    - >-
      Make `stage` an array, and call `__pipeline_commit()` after each `fill`. A stage may be read after the wait and
      then a barrier. It may be filled again after a barrier that follows its last use.
    - >-
      With two stages, each step is: `__pipeline_wait_prior(0)`, `__syncthreads()`, fill and commit the other stage,
      multiply with this one.
  grid: {cover: [n, m], per_block: 32x32}
  unusable: {when: n % 4 || k % 4, because: "4 does not divide n and k, so rows do not start at multiples of 16 bytes."}
  steps:
    - {kernel: prefetched, args: [a, b, c, m, n, k], block: 32x8}
  cases:
    - {m: 1, n: 4, k: 4}
    - {m: 33, n: 52, k: 36}
    - {m: 41, n: 8, k: 172}
    - {m: 32, n: 32, k: 1024}
  require:
    - when: k == 1024
      holds: async_bytes >= 4 * 2 * 32 * k
      because: Copy the tiles of both matrices with __pipeline_memcpy_async.
    - when: k == 1024
      holds: global_load_sectors <= 2 * 32 * k / 8
      because: Copy each tile only once.
    - when: k == 1024
      holds: prefetched_bytes >= 4 * 2 * 32 * 32
      because: Start the copies of both tiles of a later step, multiply the earlier tiles, and only then wait.
    # The last steps may share one wait. Steps of 64 give k / 64.
    - when: k == 1024
      holds: copy_batches >= k / 32 - 6
      because: Wait in every step of 32, and only for that step's tiles. The later copies must continue meanwhile.
