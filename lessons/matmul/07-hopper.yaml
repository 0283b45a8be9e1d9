format: 1
title: TMA and wgmma on Hopper
summary: One thread starts the copies of all tiles, groups of four warps multiply them, and blocks share their loads.
topics: [TMA, mbarrier, wgmma, warp specialization, clusters, persistent kernels]
requires: [mma, swizzling, software pipelining]
variant: specialized

theory: |
  ## Fewer instructions, larger pieces

  In [the previous kernel](lesson:matmul/06-mma), threads compute an address for every 16 bytes, and load every fragment
  into their registers. Hopper, the H100's generation, has hardware for both.

  **TMA**, the Tensor Memory Accelerator, copies a whole **box**, a rectangle of a matrix, when one thread asks for it.
  It swizzles the box, and fills what lies outside the matrix with zeros. The host describes the matrix and the box in a
  **tensor map**, made with `cuTensorMapEncodeTiled`.

  **`wgmma`** multiplies 64x16 values by up to 16x256, straight from shared memory. Four warps issue it together, as a
  **warpgroup**. It is asynchronous, with groups and waits like `cp.async`.

  ## mbarrier

  An **mbarrier** is a barrier object in shared memory. A thread arrives at it and waits for it in two separate calls.
  It can also count bytes:

  ```cuda
  if (threadIdx.x == 0) {
      arrive_and_expect(&full, bytes);
      load_box(tile, map, x, y, &full);
  }
  wait_for_phase(&full, step);
  ```

  A **phase** ends when all arrivals and all expected bytes have come. Then the next begins. A thread that waits says
  only whether it means an even or an odd phase.

  ## Producer and consumers

  `one-stage` loads and multiplies in turn. `specialized` gives its warps different jobs, which is called **warp
  specialization**. One thread, the **producer**, fills a ring buffer of stages. Two warpgroups, the **consumers**,
  multiply them:

  ```text
              full[i]
  producer  ---------->  consumers
   (TMA)    <----------   (wgmma)
              empty[i]

  stage 0  being multiplied
  stage 1  full
  stage 2  being copied
  stage 3  being copied
  ```

  Each stage has two mbarriers. The consumers wait until it is `full`, and the producer until it is `empty`. The loop
  has no `__syncthreads`, so a warp waits only for the stage that it needs.

  ## Persistent blocks

  Only one of these blocks fits on an SM, so the tensor cores are idle while one block ends and the next starts.
  `persistent` launches one block for each SM, and each block computes many tiles. The producer loads the next tile
  while the consumers store their results with TMA. Set `sms` to your GPU's number of SMs.

  ## Clusters

  A **cluster** is a few blocks that run at the same time on nearby SMs, and can reach each other's shared memory. In
  `clusters`, two blocks need the same tile of `b`. Each loads half, and TMA **multicasts** that half: it writes it to
  both blocks. This saves a third of the reads from L2. A stage is now empty only when the consumers of both blocks have
  said so.

  ## Beside cuBLAS

  With all sizes 4096, cuBLAS takes [175](?) µs on an H100, which is [788](?) TFLOP/s. `mma` takes [453](?) µs,
  `one-stage` [405](?) µs, `specialized` [219](?) µs, and both `persistent` and `clusters` about [178](?) µs.
  `bench/libraries.sh matmul` times them in one run.

  The simulator starts with two tiles and a short k, where the estimated times differ little. The ring helps with a long
  k. Persistent blocks and clusters help with more tiles than SMs. `wgmma` exists only on Hopper, so with any other GPU
  these variants run on the simulator.

predict:
  question: >-
    A block of specialized has 288 threads. How many of them compute addresses for the tiles of a and b, and test their
    bounds?
  answer: >-
    None. One thread gives TMA the corner of each box. TMA computes the addresses, swizzles, and fills in zeros outside
    the matrix.

try:
  - text: >-
      There is one tile and a long k. one-stage waits for memory in every step, while the ring of specialized has the
      next boxes ready. As on a large matrix, the three rows with a ring are the fastest.
    set: {m: 128, n: 256, k: 1024}
    variant: specialized
    expect:
      - {variant: specialized, faster_than: one-stage, by: 1.15}
      - {variant: [specialized, persistent, clusters], on: sim, faster_than: mma, by: 1.15}
  - text: >-
      Two blocks take all six tiles, and the ring goes on from one tile into the next. No size fills its last box, and
      TMA handles all the edges.
    set: {m: 200, n: 520, k: 72, sms: 2}
    variant: clusters
    picture: launch
    expect:
      - {verdict: correct}
      - {variant: [persistent, clusters], holds: launched_blocks == 2}

source: matmul/07-hopper.cu
needs: sm_90a

parameters:
  m: {about: rows of a and c, min: 1, max: 16384, default: {gpu: 4096, sim: 256}}
  n: {about: rows of b, min: 1, max: 16384, default: {gpu: 4096, sim: 256}}
  k: {about: terms of each sum, min: 1, max: 16384, default: {gpu: 4096, sim: 192}}
  stages: {about: in the ring, min: 2, max: 4, step: 1, default: 4}
  sms: {about: persistent blocks, min: 2, max: 132, step: 2, default: 132}

block: 256
grid: {cover: [n, m], per_block: 256x128}

buffers:
  a: {type: bf16, rows: m, columns: k, pitch: "round_up(k, 8)", fill: {kind: uniform, low: -1, high: 1}}
  b: {type: bf16, rows: n, columns: k, pitch: "round_up(k, 8)", fill: {kind: uniform, low: -1, high: 1}}
  c: {type: bf16, rows: m, columns: n, pitch: "round_up(n, 8)"}

variants:
  - name: mma
    about: The previous lesson's fastest kernel.
    source: matmul/06-mma.cu
    needs: sm_80
    block: 128
    grid: {cover: [n, m], per_block: 128x128}
    steps:
      - {kernel: "by_mma<128, true, true, 2>", args: [a, b, c, m, n, k], shared: 65536, large_shared: true}
  - name: one-stage
    about: TMA and wgmma, one after the other.
    grid: {cover: [n, m], per_block: [256, "max(threads / 2, 1)"]}
    unusable:
      when: threads != block.x || (threads != 128 && threads != 256)
      because: the block is not one or two warpgroups, of 128 threads along x.
    steps:
      - kernel: "one_stage<{threads / 128}>"
        args:
          [{tensor_map: a, box: [64, threads / 2], swizzle: 128}, &b {tensor_map: b, box: 64x256, swizzle: 128}, c, m, n, k]
        shared: (threads / 2 + 256) * 128
        large_shared: true
  - name: specialized
    about: A producer thread, two consumer warpgroups, and a ring of stages between them.
    block: 288
    steps:
      - kernel: "specialized<{stages}>"
        args: [&a {tensor_map: a, box: 64x128, swizzle: 128}, *b, c, m, n, k]
        shared: stages * 49152
        large_shared: true
  - name: persistent
    about: One block on each SM computes many tiles, and TMA stores the results.
    block: 288
    grid: {auto: "min(sms, ceil_div(m, 128) * ceil_div(n, 256))"}
    steps:
      - kernel: "persistent<{stages}, 1>"
        args: [*a, *b, &c {tensor_map: c, box: 64x64, swizzle: 128}, c, m, n, k]
        shared: stages * 49152 + 32768
        large_shared: true
  - name: clusters
    about: Two blocks share each tile of b through multicast.
    block: 288
    grid: {auto: "2 * min(sms / 2, ceil_div(m, 256) * ceil_div(n, 256))"}
    steps:
      - kernel: "persistent<{stages}, 2>"
        args: [*a, {tensor_map: b, box: 64x128, swizzle: 128}, *c, c, m, n, k]
        shared: stages * 49152 + 32768
        large_shared: true

# Rounding the result to bfloat16 alone can be off by 2^-8.
check: {reference: row-products, inputs: [a, b], output: c, relative: 4e-3, absolute: 0.02}
bytes: 2 * (m * k + k * n + m * n)
flops: 2 * m * n * k

expect:
  - {variant: [one-stage, specialized, persistent, clusters], runs: wgmma.mma_async, avoids: ld.global ldmatrix}
  - {variant: [persistent, clusters], avoids: st.global}
  - {variant: clusters, runs: cp.async.bulk.tensor.multicast::cluster}
  - {variant: [specialized, persistent, clusters], on: gpu, faster_than: mma, by: 1.2}

exercise:
  task: |
    A ring does not need a producer warp. In `ring_of_stages` a single warpgroup does everything, and its thread 0 asks
    for the boxes. The starter uses one stage, and so waits for memory in every step.

    There is room for four stages. Use them as a ring, so that the boxes of at least two later steps are being copied
    while the warpgroup multiplies. Load each box once, and none beyond the last step.
  starter: matmul/07-hopper.starter.cu
  solution: matmul/07-hopper.solution.cu
  fails: technique
  given: [load_box, start_products]
  hints:
    - Ask for the boxes of the first three steps before the loop. In each step, ask for the boxes of step `step + 3`.
    - Step `s` uses stage `s % 4` and that stage's barrier. How often has that barrier been used before?
    - >-
      Wait with `wait_for_phase(&full[step % 4], step / 4)`. The `__syncthreads()` after the products tells thread 0
      that their stage is free. Ask for no box beyond the last step.
  grid: {cover: [n, m], per_block: 64x64}
  buffers:
    a: {type: bf16, rows: m, columns: k, pitch: "round_up(k, 8)", fill: uniform}
    b: {type: bf16, rows: n, columns: k, pitch: "round_up(k, 8)", fill: uniform}
    c: {type: f32, rows: m, columns: n}
  check: {reference: row-products, inputs: [a, b], output: c, relative: 5e-4}
  steps:
    - kernel: ring_of_stages
      args: [{tensor_map: a, box: 64x64, swizzle: 128}, {tensor_map: b, box: 64x64, swizzle: 128}, c, m, n, k]
      block: 128
      shared: 4 * 16384
      large_shared: true
  cases:
    - {m: 1, n: 1, k: 1}
    - {m: 70, n: 33, k: 130}
    - {m: 9, n: 65, k: 600}
    - {m: 64, n: 64, k: 2048}
  require:
    - when: k == 2048
      holds: async_bytes == 2 * 2 * 64 * k
      because: TMA should load each box exactly once, and no box beyond the last step.
    - when: k == 2048
      holds: prefetched_bytes >= 2 * 16384
      because: In every step, ask for the boxes two or three steps ahead.
