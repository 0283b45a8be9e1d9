format: 1
title: Sum of floats
summary: "Your tree beside the library's and the CPU, and how to be faster than both."
topics: [reduction, CUB, rounding errors]
requires: [shared memory, barriers, atomics]
picture: details

theory: |
  ## A tree in each block

  A **reduction** combines a whole array into one value. Here we sum 2^25 floats in four ways: with a loop on the
  CPU, with our own tree, with NVIDIA's CUB library, and with a tuned kernel. Compare the sums as well as the times:
  the picture Details has the selected row's.

  In `tree`, each of a block's 256 threads stores one value in its cell of the shared array `part`.

  A thread past the end cannot just leave, because the tree will read its cell. It stores the **neutral element**: 0 for
  a sum, 1 for a product, minus infinity for a maximum.

  Then come eight rounds, in which a stride halves from 128 down to 1. Each thread below the stride adds the cell that
  is one stride further on to its own. A round reads what the last one wrote, so it needs a
  [barrier](lesson:turkish/11-shared-memory).

  ```text
              a   b   c   d   e   0   0   0
  stride 4   ae   b   c   d
  stride 2  aec  bd
  stride 1  aecbd
  ```

  ## One atomic a block

  Thread 0 adds its block's sum to the total, with [an atomic](lesson:slovak/01-histogram). The blocks run side by side,
  but these additions cannot: each needs the total that the one before left. They **serialise**, 131,072 of them at one
  address. Each block also pays for nine barriers to sum just 1 KiB. On an H100 the whole takes [239](?) µs, and the
  loop on its host [36](?) ms.

  ## What the library does

  `cub::DeviceReduce::Sum` takes [50](?) µs on an H100, close to the time needed just to read the data. It launches few
  blocks. Each thread first adds up many values by itself, with no barrier, and each block runs just one tree. A
  second launch adds up the blocks' sums, so no atomics are needed.

  That function is called from the host, and this lab launches kernels. So the `cub` row is not that call: it is two
  launches built from CUB's `BlockReduce`, on the same plan. Its block and grid do not follow your settings.

  ## Past the library

  Three steps lead from `tree` to `tuned`.

  1. **Add alone first.** In a grid-stride loop, each thread loads a batch of four `float4` before it adds any. That
     keeps 64 bytes in flight, where `tree` has 4.
  2. **Reduce by warps.** A warp adds up its lanes by shuffles, which have [their own
     lesson](lesson:slovak/03-warp-shuffle). The 32 warps of a block leave 32 sums, and one warp adds those. One barrier
     is left.
  3. **Keep the atomic.** With at most 2,048 blocks they hardly wait, and zeroing the total costs less
     than a second launch.

  On an H100 that takes [46](?) µs, zeroing included. The library has one advantage: its order of additions is
  fixed.

  ## Four sums

  Every float addition rounds, so the order matters. A float has about seven digits: at 16,777,216, adding 0.5
  changes nothing. A plain float loop would stall there, which is why `cpu` adds in double precision. A tree does
  well because it adds numbers of similar size.

  The atomics arrive in no fixed order, so the last digits of `tree` and `tuned` can change from run to run. That
  is no bug, but it rules out testing with `==`. The lab allows a **relative tolerance** of 1e-4:

  ```text
  |got - expected| <= 1e-4 * |expected|
  ```

  ## In Numba

  The library's reduction is `cuda.reduce(lambda a, b: a + b)`, which returns a function to call on the array; its
  `init` argument is 0 unless you set it. A handwritten tree ends in `cuda.atomic.add(total, 0, part[0])`.

predict:
  question: >-
    All four variants add up the same floats. Must their sums be equal to the last digit?
  answer: >-
    No. Each addition rounds, and the four add in different orders, the CPU in double precision too. They may
    happen to agree, but the check asks only that each be within one part in 10,000 of the reference.

try:
  - text: >-
      The last block of tree has 67 values and 189 zeros. All four variants are correct: go through the rows, and
      compare the last digits of their sums.
    set: {n: 1000003}
    variant: tree
    picture: details
    expect:
      - {verdict: correct}
      - {variant: tree, holds: launched_threads - n == 189}
  - text: >-
      Now 131,072 small sums are each rounded into one large total. Their atomics queue, and tree falls over ten
      times behind cub. See, too, how many digits of its sum still match.
    set: {n: 2^20, block: 8}
    variant: tree
    picture: details
    expect: {variant: tree, verdict: correct, slower_than: cub, by: 10, holds: global_atomics == 131072}
  - text: >-
      One block is missing, and with it a thousandth of the sum. That is ten times the tolerance, so tree is wrong.
    set: {n: 2^18, grid: 1023}
    variant: tree
    picture: details
    expect: {variant: tree, verdict: wrong}
  - text: >-
      This grid misses a single value, and tree still passes. A tolerance accepts small bugs along with the rounding, as
      the message points out.
    set: {n: 262145, grid: 1024}
    variant: tree
    picture: details
    expect: {variant: tree, verdict: correct, says: "cover only 262,144"}

source: slovak/02-reduction.cu
numba: slovak/02-reduction.py

opens_at_gpu_size: true
parameters:
  n: {about: elements, min: 1, max: 2^40, default: {gpu: 2^25, sim: 2^22}}

block: 256
grid: {cover: n}

buffers:
  in: {type: f32, count: n, fill: uniform}
  sums: {type: f32, count: grid.x}
  total: {type: f32, count: 1}

variants:
  - name: cpu
    about: A plain loop on one core of the host, in double precision.
    block: 1
    grid: {auto: 1}
    steps:
      - {host: sum, from: in, count: n, to: total}
  - name: tree
    about: A tree in each block, then one atomic a block.
    steps:
      - zero: total
      - {kernel: sum_tree, args: [in, total, n], shared: 4 * block.x}
  - name: cub
    about: Two launches made of CUB's BlockReduce, on the plan of its DeviceReduce.
    source: slovak/02-reduction-cub.cu
    compiler: nvcc
    block: 256
    grid:
      auto: min(ceil_div(n, 4096), 1024)
    steps:
      - {kernel: sum_cub, args: [in, sums, n]}
      - {kernel: sum_cub, grid: 1, args: [sums, total, grid.x]}
  - name: tuned
    about: One launch, in which a thread loads 16 values at a time and a block has one barrier.
    source: slovak/02-reduction-tuned.cu
    block: 1024
    grid:
      auto: min(ceil_div(n, 16 * block.x), 2048)
    steps:
      - zero: total
      - {kernel: sum_tuned, args: [in, total, n]}

check: {reference: sum, inputs: [in], output: total, relative: 1e-4}
bytes: 4 * n

expect:
  - {variant: tree, faster_than: cpu, by: 20}
  - {variant: cub, faster_than: tree, by: 2}
  - {variant: tree, holds: 8 * global_atomics == global_load_requests}
  - {variant: cub, holds: global_atomics == 0}
  - {variant: tuned, faster_than: tree, by: 1.5}
  - {variant: tuned, holds: global_atomics <= 2048 && global_load_sectors == 16 * global_load_requests}

exercise:
  - name: tree
    task: |
      `sum_values` is right, but every thread makes an atomic on the same total. Let each block first add up its values
      **by a tree in shared memory**, in which the number of partial sums halves in each round.

      Each thread loads at most one value. The block makes one atomic, on `total`, and no other. Its size is a power of
      two, and the last block may reach past `n`.
    starter: slovak/02-reduction.tree.starter.cu
    solution: slovak/02-reduction.tree.solution.cu
    fails: technique
    hides: [sum_tree, sum_tuned, warp_sum]
    hints:
      - First every thread stores a value in `part[t]`, also a thread past the end. Which value does not change a sum?
      - >-
        Loop over a stride that starts at `blockDim.x / 2` and halves. Only the threads below the stride add, but all
        threads must reach the barrier of each round.
      - >-
        In each round, `if (t < stride) part[t] += part[t + stride];` and then `__syncthreads()`. One more barrier comes
        before the loop. After the loop, thread 0 adds `part[0]` to the total.
    buffers:
      in: {type: f32, count: n, fill: {kind: whole, low: 1, high: 4}}
      total: {type: f32, count: 1}
    unusable:
      when: 1024 % block.x != 0
      because: the block's size is no power of two.
    steps:
      - zero: total
      - {kernel: sum_values, args: [in, total, n], shared: 4 * block.x}
    check: {reference: sum, inputs: [in], output: total, relative: 1e-4}
    cases:
      - {n: 1000}
      - {n: 1}
      - {n: 37, block: 1}
      - {n: 500, block: 32}
      - {n: 3001, block: 1024}
    require:
      - holds: global_atomics <= blocks && shared_atomics == 0
        because: Add up a block's values by a tree, and use one atomic for its sum.
      - holds: thread_loads <= 1
        because: Each thread should load one value.
      - when: block.x == 1024
        holds: >-
          thread_shared_bytes <= 112 && thread_round_bytes <= 56 &&
          thread_instructions <= 4 * solution.thread_instructions
        because: In a tree, a thread adds one partial sum in each round, and 1,024 values take ten rounds.

  - task: |
      A level meter shows the loudest sample in each part of a recording. The samples are in decibels, and **all are
      negative**. Write `peaks`: block b stores in `out[b]` the largest of the `window` samples from `b * window` on.
      The last window may be cut short by n.

      A window has several samples for each thread, so follow the library's plan: each thread first works alone, with
      coalesced loads, and then the block runs one tree, without atomics. There is a float of dynamic shared memory for
      each thread, and the block may have any size along x.
    starter: slovak/02-reduction.starter.cu
    solution: slovak/02-reduction.solution.cu
    fails: technique
    hints:
      - Let thread `t` take samples `t`, `t + blockDim.x` and so on of its window. What does it bring if there are none?
      - A 0 would beat every sample. The neutral element of `fmaxf` is `-INFINITY`.
      - >-
        Store each thread's peak in `part[t]`, wait, and reduce with `part[t] = fmaxf(part[t], part[t + stride])`, a
        barrier after every round. Thread 0 stores `part[0]`.
    buffers:
      in: {type: f32, count: n, fill: {kind: uniform, low: -90, high: -1}}
      out: {type: f32, count: "ceil_div(n, 4 * block.x)"}
    grid: {cover: n, per_block: 4 * block.x, unit: samples}
    unusable:
      when: grid.x > ceil_div(n, 4 * block.x)
      because: there are more blocks than windows.
    steps:
      - {kernel: peaks, args: [in, out, n, 4 * block.x], shared: 4 * block.x}
    check: {reference: window-peaks, inputs: [in], numbers: [4 * block.x], output: out}
    cases:
      - {n: 1}
      - {n: 1001, block: 1}
      - {n: 20001, block: 7}
      - {n: 500, block: 32}
      - {n: 100003, block: 96}
      - {n: 9000, block: 1024}
      - {n: 2^18}
    require:
      - when: block.x == 256 && n % 1024 == 0
        holds: global_load_requests <= n / 16 && global_load_sectors == global_load_ideal_sectors
        because: All threads should share the loading, with neighbouring lanes on neighbouring samples.
      - holds: global_atomics + shared_atomics == 0
        because: Combine the threads' peaks by a tree, without atomics.
      - when: block.x == 256
        holds: barriers <= 24 * 8 * blocks
        because: Let each thread first find the peak of its own samples. The block then needs only one tree.
      - when: block.x == 1024
        holds: thread_instructions <= 4 * solution.thread_instructions
        because: Combine the threads' peaks by a tree, in which no thread reads them all.
      - when: block.x == 32
        holds: thread_shared_bytes + 4 * shuffles / blocks <= 112 && thread_round_bytes <= 56
        because: Combine the last 32 peaks by a tree too, and not by a loop in one thread.
