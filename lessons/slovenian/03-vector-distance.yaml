format: 1
title: Distance between vectors
summary: Threads, then blocks, then the host add up a sum, and a block of 96 loses a third of it.
topics: [reduction, warp barriers]
requires: [grid-stride loop, shared memory, barriers]
picture: warp

theory: |
  ## Many values, one answer

  The Euclidean distance between a and b is the square root of the sum of all (a[i] − b[i])². The squares are
  independent, but the sum is not: if all threads added to one variable, they would overwrite each other. So we add
  in three stages.

  ## 1. Each thread

  A [grid-stride loop](lesson:slovenian/02-vector-difference) adds a thread's squares into a variable of its own. A
  thread with no element keeps 0. Then it stores that sum in shared memory, and waits at a barrier:

  ```cuda
  extern __shared__ float part[];
  part[t] = sum;  // t is threadIdx.x
  __syncthreads();
  ```

  The array needs a float for each thread, so the launch gives its size: `<<<grid, block, 4 * block>>>`.

  ## 2. Each block

  The lower half of the threads each add a cell from the upper half. Then the same is done to what is left. This
  **tree** sums 256 cells in 8 rounds:

  ```text
  part     3  1  7  2  4  1  6  3
  step 4   7  2 13  5
  step 2  20  7
  step 1  27
  ```

  ```cuda
  for (int step = blockDim.x / 2;
       step > 0; step /= 2) {
    if (t < step)
      part[t] += part[t + step];
    __syncthreads();
  }
  ```

  Each round reads what the last one wrote, so each ends in a barrier. It stands outside the `if`, where all threads
  reach it.

  The picture follows a block's first warp through these rounds, with a mark for each lane that adds.

  From step 32 down, only the first warp has work, and yet every warp stops at six more barriers. In `warp-tail` the
  others leave, and those rounds end in `__syncwarp()`, a barrier for the threads of one warp. Old code has nothing
  there, and trusts a warp to move in step. Since the Volta GPUs of 2017, that is a race.

  The counters in Details show the barriers saved. The time hardly does, since reading a and b takes most of it.

  ## 3. The host

  No barrier of this kind joins blocks, so thread 0 of each stores its block's sum, and the kernel ends. The host
  copies these few numbers back, adds them, and takes the root. It adds in `double`: a float keeps about seven digits,
  and a long sum of floats rounds at every step.

  ## A block of 96

  96 is three full warps, and looks harmless. But halve it:

  ```text
  cells   96  48  24  12   6   3
  step    48  24  12   6   3   1

  3 cells:   [0] [1] [2]
  step 1:     ^---'   never added
  ```

  3 / 2 is 1, so `part[2]` is left behind, with a third of the sum in it. No access is out of bounds and nothing
  races. Only a check of the answer shows it. This tree needs a **power of two**.

  `any-block` begins at the largest power of two below the block's size, here 64, and adds only cells that exist.
  Its first round reduces 96 cells to 64, and from there the halving is exact.

predict:
  question: >-
    With blocks of 96 threads the plain tree loses a third of the squares. If the true distance is 1000, about what does
    it report?
  answer: >-
    About 816. The sum is two thirds of what it should be, and the root of 2/3 is 0.816. That is close enough to look
    believable, so test a reduction against a reference, and with unusual block sizes.
  try: 1

try:
  - text: >-
      Three full warps. The halving reaches 3 and drops a cell, so tree and warp-tail fall short by 18%, with no
      finding. Only any-block is correct.
    set: {block: 96}
    variant: tree
    picture: details
    expect:
      - {variant: [tree, warp-tail], verdict: wrong, holds: findings == 0}
      - {variant: any-block, verdict: correct}
  - text: >-
      The same bug, hidden: with two elements only threads 0 and 1 have anything to add, and the lost cell holds 0.
    set: {block: 96, n: 2}
    variant: tree
    picture: warp
    expect: {verdict: correct}
  - text: >-
      A block of two warps. Compare the barriers in the counters: each warp of tree stops at 7, and each of warp-tail at
      just the first.
    set: {block: 64}
    variant: tree
    picture: details
    expect:
      - {variant: tree, holds: barriers * 32 == 7 * launched_threads}
      - {variant: warp-tail, holds: barriers * 32 == launched_threads}
  - text: >-
      One block does it all, and the host has a single sum to take the root of. The grid-stride loop keeps all three
      correct, but they are many times slower.
    set: {grid: 1}
    picture: warp
    expect: {verdict: correct, slower_than: defaults, by: 5}

source: slovenian/03-vector-distance.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^20}}

block: 256
# A round with an odd number of cells drops the last. These find the lowest thread that is lost so, or else n.
let:
  lost_0: "if(block.x / 1 > 1 && block.x / 1 % 2 == 1, block.x / 1 - 1, n)"
  lost_1: "if(block.x / 2 > 1 && block.x / 2 % 2 == 1, block.x / 2 - 1, lost_0)"
  lost_2: "if(block.x / 4 > 1 && block.x / 4 % 2 == 1, block.x / 4 - 1, lost_1)"
  lost_3: "if(block.x / 8 > 1 && block.x / 8 % 2 == 1, block.x / 8 - 1, lost_2)"
  lost_4: "if(block.x / 16 > 1 && block.x / 16 % 2 == 1, block.x / 16 - 1, lost_3)"
  lost_5: "if(block.x / 32 > 1 && block.x / 32 % 2 == 1, block.x / 32 - 1, lost_4)"
  lost_6: "if(block.x / 64 > 1 && block.x / 64 % 2 == 1, block.x / 64 - 1, lost_5)"
  lost_7: "if(block.x / 128 > 1 && block.x / 128 % 2 == 1, block.x / 128 - 1, lost_6)"
  first_lost: "if(block.x / 256 > 1 && block.x / 256 % 2 == 1, block.x / 256 - 1, lost_7)"
grid: {auto: "min(ceil_div(n, block.x), 1024)"}

buffers:
  a: {type: f32, count: n, fill: {kind: uniform, low: 2, high: 3}}
  b: {type: f32, count: n, fill: uniform}
  sums: {type: f32, count: grid.x}
  distance: {type: f32, count: 1}

variants:
  - name: tree
    about: Halves the block in each round, with __syncthreads after every one.
    wrong: &odd-round
      when: first_lost < n
      because: the block is no power of two, so some round has an odd number of cells and leaves the last one out.
    steps:
      - {kernel: squares_tree, args: [a, b, sums, n], shared: 4 * block.x}
      - &finish {host: root-of-sum, from: sums, count: grid.x, to: distance}
  - name: warp-tail
    about: The same, but the first warp does the last rounds alone, with __syncwarp.
    wrong: *odd-round
    steps:
      - {kernel: squares_warp_tail, args: [a, b, sums, n], shared: 4 * block.x}
      - *finish
  - name: any-block
    about: Starts from a power of two, and adds only cells that exist.
    steps:
      - {kernel: squares_any_block, args: [a, b, sums, n], shared: 4 * block.x}
      - *finish

check: {reference: distance, inputs: [a, b], output: distance, relative: 1e-5}
bytes: 2 * 4 * n

expect:
  - {verdict: correct}
  - {variant: tree, holds: barriers * 32 == 9 * launched_threads}
  - {variant: [warp-tail, any-block], holds: barriers * 32 == 3 * launched_threads, runs: bar.warp}

exercise:
  task: |
    How far is a from b, compared with the length of b? That **relative error** needs two sums: of (a[i] − b[i])², and
    of b[i]². Write `error_sums`, which finds both in one pass. Each block stores its share of the first in
    `sums[blockIdx.x]`, and of the second in `sums[gridDim.x + blockIdx.x]`.

    The launch gives you two floats of dynamic shared memory for each thread. Be right for any grid and block along x.
    Add by a tree, without atomics, and let a block of 256 pass **at most five**
    `__syncthreads()`.
  starter: slovenian/03-vector-distance.starter.cu
  solution: slovenian/03-vector-distance.solution.cu
  fails: wrong
  hints:
    - >-
      All `extern __shared__` arrays of a kernel start at the same address. Declare one, and let a pointer mark its
      second half.
    - >-
      Two trees, one after the other, cost twice the barriers. Add a cell of each half in the same round, and leave the
      last rounds to one warp.
    - >-
      Start `step` at the largest power of two below `blockDim.x`. In each round, if `t < step` and `t + step` exists,
      add in both halves. Then call `__syncthreads()` if `step` is over 32, and otherwise `__syncwarp()`.
  buffers:
    a: {type: f32, count: n, fill: {kind: whole, low: 4, high: 7}}
    b: {type: f32, count: n, fill: {kind: whole, low: 1, high: 4}}
    sums: {type: f32, rows: 2, columns: grid.x}
  steps:
    - {kernel: error_sums, args: [a, b, sums, n], shared: 8 * block.x}
  check: {reference: error-sums, inputs: [a, b], output: sums}
  cases:
    - {n: 1, block: 1}
    - {n: 1001, block: 96, grid: 3}
    - {n: 77, block: 7, grid: 20}
    - {n: 100, block: 32, grid: 1}
    - {n: 5000, block: 1000, grid: 2}
    - {n: 2^17, block: 256, grid: 40}
  require:
    - holds: global_atomics + shared_atomics == 0
      because: Add by a tree, without atomics.
    - when: block.x == 256
      holds: 32 * barriers <= 5 * launched_threads
      because: Too many __syncthreads. Let both sums share each round, and finish in one warp with __syncwarp.
    - when: n >= 2^16
      holds: global_load_sectors <= 5 * solution.global_load_sectors / 4
      because: Find both sums in one pass, in which neighbouring threads read neighbouring elements of a and b.
    - when: block.x == 32
      holds: thread_shared_bytes + 4 * shuffles <= 224 && thread_round_bytes <= 112
      because: Add the last 32 cells by a tree too, and not by a loop in one thread.
    # Two rounds of loops load 240 bytes or more. A tree loads about 128.
    - when: block.x == 256
      holds: thread_shared_bytes <= 232
      because: No thread should add many cells in a loop. In each round of a tree, a thread adds only a few.
    - when: block.x == 32
      holds: shared_requests <= 60 * blocks
      because: A tree adds 32 cells in five rounds. A chain from cell to cell needs 31.
