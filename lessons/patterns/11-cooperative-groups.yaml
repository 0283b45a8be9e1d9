format: 1
title: Cooperative groups
summary: Name the threads that work together, from a few lanes to the whole grid, and let one launch do the work of many.
topics: [cooperative groups, grid synchronization, resident blocks]
requires: [reduction, warp shuffles, atomics, barriers, occupancy, grid-stride loop, double buffering]
variant: grid-sync
picture: details

theory: |
  ## Who takes part?

  A function with `__syncthreads()` inside must be called by the whole block, but its arguments do not show that. A
  shuffle needs the right mask. **Cooperative groups** make the set of threads an object that you can pass around:

  ```cuda
  #include <cooperative_groups.h>
  namespace cg = cooperative_groups;

  auto grid = cg::this_grid();
  auto block = cg::this_thread_block();
  auto tile =
      cg::tiled_partition<8>(block);
  ```

  ```text
  grid   |-----------------------------|
  block  |-------------| |-------------|
  tile   |-| |-| |-| |-| |-| |-| |-| |-|
  ```

  Every group has `thread_rank()`, `num_threads()` and `sync()`. Here a **tile** is a group of threads, and not a piece
  of data. Tiles of 1, 2, 4, 8, 16 or 32 lanes also have shuffles and votes, and you do not write a mask.
  `cg::reduce(tile, x, cg::plus<float>())` gives each member the tile's sum. For floats it compiles to the shuffles of
  [a warp's reduction](lesson:slovak/03-warp-shuffle).

  ## A barrier for the grid

  In each round of this lesson, every value becomes a weighted sum of itself and its two neighbours. It is then divided
  by the total of the round before. Many iterative solvers work like this. No block can start a round until all blocks
  have finished the one before.

  So far the end of a launch was our only barrier between blocks, and `launches` uses it. `block-sync` loops in the
  kernel with a block's barrier, and has a race. `grid-sync` uses the grid's barrier:

  ```cuda
  for (int r = 0; r < rounds; r++) {
      // one round
      grid.sync();
  }
  ```

  Inside `grid.sync()`, each block adds to a counter in global memory, and waits until all blocks have done so. It also
  has [the fences](lesson:patterns/05-device-scan) that make the blocks' stores visible to each other.

  ## All blocks must be resident

  A block is **resident** while it is on an SM, and a waiting block stays there. If other blocks needed its place to
  start, all would wait for ever. So a kernel with `grid.sync()` needs a **cooperative launch**, which starts all blocks
  together or is refused:

  ```cuda
  cudaLaunchCooperativeKernel(
      (void *)kernel, blocks, threads,
      arguments);
  ```

  The limit is the number of SMs times the resident blocks per SM. `cudaOccupancyMaxActiveBlocksPerMultiprocessor` gives
  you the second number. It depends on the GPU, the block, and the kernel's registers and shared memory. So the grid
  cannot grow with the data, and such kernels use [a grid-stride loop](lesson:slovenian/02-vector-difference).

  ## When one launch is faster

  An empty launch was measured at about [3](?) µs on an H100. A grid's barrier also takes time, since it waits for
  several accesses to the L2 cache. One launch helps most in these cases:

  - The rounds are short.
  - The host would have to read a flag between the rounds.
  - Data can stay in registers and shared memory from round to round.

  With long rounds, separate launches are just as fast, and simpler.

predict:
  question: >-
    The grid is set to 5,000 blocks of 256 threads, more than any GPU holds at once. What happens in the row launches,
    and what happens in grid-sync?
  answer: >-
    launches is still correct, since its blocks can run one after another. The cooperative launch is refused before any
    thread runs. If it started, it would hang at the first barrier.
  try: 1

try:
  - text: >-
      There are too many blocks. The message of grid-sync says how many can be resident on this GPU.
    set: {grid: 5000, rounds: 1}
    variant: grid-sync
    picture: details
    expect:
      - {variant: grid-sync, finding: invalid-launch, says: can be resident}
      - {variant: launches, verdict: correct}
  - text: >-
      With a single block, the block's barrier waits for the whole grid, so block-sync is right. A test with one block
      would miss the bug.
    set: {n: 4096, grid: 1}
    variant: block-sync
    picture: details
    expect: {verdict: correct}
  - text: >-
      The same function now reduces tiles of 8 lanes. It takes three shuffles in place of five, and each warp makes four
      atomics.
    set: {tile: 8}
    variant: launches
    picture: warp
    expect:
      variant: launches
      holds: global_atomics == 4 * global_atomic_requests && shuffles == 3 * global_atomic_requests
  - text: >-
      Here are 32 short launches. Select grid-sync, which does the same work in one.
    set: {rounds: 32}
    variant: launches
    picture: timeline
    expect:
      - {variant: launches, holds: launches == 32}
      - {variant: grid-sync, holds: launches == 1}

source: patterns/11-cooperative-groups.cu

parameters:
  n: {about: values, min: 1, max: 2^24, default: {gpu: 2^16, sim: 2^12}}
  rounds: {about: smoothing rounds, min: 1, max: 64, default: 8}
  tile: {about: lanes that add up together, choices: ["8", "32"], default: "32"}

block: 256
let: {lanes: "if(tile == 0, 8, 32)"}
grid: {auto: "min(ceil_div(n, threads), min(64, 16384 / threads))"}

buffers:
  in: {type: f32, count: n, fill: {kind: uniform, low: 1, high: 9}}
  out: {type: f32, count: n}
  spare: {type: f32, count: n}
  totals: {type: f32, count: rounds}
  exact_totals: {type: f64, count: rounds}

variants:
  - name: launches
    about: A launch for each round.
    unusable: &whole_tiles
      when: threads % 32 != 0
      because: the last warp of a block is not full.
    steps:
      - zero: totals
      - kernel: one_round
        args: [in, out, spare, totals, n, round, rounds, lanes]
        repeat: {with: round, from: 0, while: round < rounds, then: round + 1}
  - name: block-sync
    about: One launch, with a block's barrier between the rounds.
    unusable: *whole_tiles
    wrong:
      when: blocks > 1 && rounds > 1
      because: A block starts the next round while others are still in the one before.
    steps:
      - zero: totals
      - {kernel: all_rounds, args: [in, out, spare, totals, n, rounds, lanes, 0]}
  - name: grid-sync
    about: One cooperative launch, with the grid's barrier between the rounds.
    unusable: *whole_tiles
    steps:
      - zero: totals
      - {kernel: all_rounds, args: [in, out, spare, totals, n, rounds, lanes, 1], cooperative: true}

check:
  reference:
    source: patterns/11-cooperative-groups.reference.cu
    grid: {cover: n}
    steps:
      - zero: exact_totals
      - kernel: round_reference
        args: [in, out, spare, exact_totals, n, round]
        repeat: {with: round, from: 0, while: round < rounds, then: round + 1, swap: [out, spare]}
  output: out
  relative: 1e-4
bytes: 2 * 4 * n * rounds

expect:
  - {variant: launches, holds: launches == 8 && shuffles == 5 * global_atomics}
  - {variant: block-sync, finding: race}
  - {variant: grid-sync, holds: launches == 1}

exercise:
  task: |
    `centre` subtracts the mean of the whole array from every value, in **one cooperative launch**. First the grid must
    add up the input, and then all threads need that total.

    Use cooperative groups to reduce within each warp and to wait for the grid. A warp may make one atomic addition to
    `*total`, and each value may be loaded twice. The grid can be far smaller than n.
  starter: patterns/11-cooperative-groups.starter.cu
  solution: patterns/11-cooperative-groups.solution.cu
  fails: wrong
  hides: [add_to_total]
  hints:
    - Each thread first adds up its own values in a grid-stride loop. A thread with none must still reach the barrier.
    - Make a tile of 32 lanes with `cg::tiled_partition<32>(cg::this_thread_block())`, and let `cg::reduce` add up its sums.
    - >-
      The lane with `tile.thread_rank() == 0` calls `atomicAdd(total, sum)`. After that, outside the `if`, all threads
      call `cg::this_grid().sync()`.
  buffers:
    in: {type: f32, count: n, fill: {kind: whole, high: 100}}
    out: {type: f32, count: n}
    total: {type: f32, count: 1}
  unusable: *whole_tiles
  steps:
    - zero: total
    - {kernel: centre, args: [in, out, total, n], cooperative: true}
  bytes: 2 * 4 * n
  check: {reference: centred-rows, inputs: [in], output: out, absolute: 1e-4}
  cases:
    - {n: 1}
    - {n: 1001, block: 96}
    - {n: 100, block: 32, grid: 7}
    - {n: 8192, grid: 4}
  require:
    - writes: [this_grid]
      because: Wait for the other blocks with the barrier of the grid's group.
    - writes: [tiled_partition, coalesced_threads]
      because: Reduce within a group of lanes.
    - runs: [shfl, redux]
      because: Add up within each warp with cg::reduce, or with the shuffles of its group.
    - when: n == 8192
      holds: global_atomics <= 8 * blocks + 4 * blocks # each barrier of the grid makes one per block
      because: Add up within each warp first, so that only one of its lanes makes an atomic.
    - when: n == 8192
      holds: all_loads <= 3 * n
      because: Share the adding among all threads, so that each value is loaded only twice.
