format: 1
title: Which element is mine?
summary: Each thread works out its own index, and the spare ones do nothing.
topics: [thread index, bounds test]
requires: [threads and blocks, warps]
picture: launch
draw: numbers

theory: |
  ## The loop is gone

  In C you would number an array's cells like this:

  ```c
  for (int i = 0; i < n; i++)
    out[i] = i;
  ```

  In CUDA you launch a thread for each cell, and keep only the loop's body. What is missing is `i`. Each thread has to
  work it out.

  This lesson's source has only kernels. The lab does the work of `main`: it provides `out` in the GPU's memory,
  launches, and checks every cell. [Device memory](lesson:turkish/06-device-memory) shows how to do that yourself.

  ## The index

  A thread can read four built-in variables:

  - `threadIdx.x`, its place in its block;
  - `blockIdx.x`, its block's place in the grid;
  - `blockDim.x`, the threads in a block;
  - `gridDim.x`, the blocks in the grid.

  `threadIdx.x` is not enough, since it starts at 0 in every block. The variant `no-block` tries it: all blocks
  write the first few cells, and nobody writes the rest.

  Think of people in equal rows. Count the full rows before yours, then add your place in the row:

  ```cuda
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n)
    out[i] = i;
  ```

  With blocks of 4 and n = 10:

  ```text
  blockIdx.x      0        1         2
  threadIdx.x [0 1 2 3][0 1 2 3][0 1  2  3]
  i            0 1 2 3  4 5 6 7  8 9 10 11
                                     idle
  ```

  ## The bounds test

  Blocks come whole and all of one size. Two blocks of 4 would miss two cells, so the host rounds **up**:

  ```cuda
  int grid = (n + block - 1) / block;
  fill<<<grid, block>>>(out, n);
  ```

  The lab does the same while the grid is set to `auto`. Now the last block may have threads to spare, and `i < n`
  keeps them idle. Without it they write past the end of the array, over whatever lies there. A GPU often reports
  nothing. The lab does, as the variant `no-test` shows.

  ## A part-filled warp

  For 267 cells, why not launch exactly 267 threads? `fill<<<1, 267>>>` is legal, and the variant `one-block` does it.
  But an SM runs threads in warps of 32 places, called **lanes**, and 267 is 8 × 32 + 11.

  ```text
  warp 0   threads   0- 31   32 lanes
  warp 1   threads  32- 63   32 lanes
   ...
  warp 7   threads 224-255   32 lanes
  warp 8   threads 256-266   11 lanes
                             21 empty
  ```

  The ninth warp takes as much room on the SM as a full one. Warps never span blocks, so every block whose size is no
  multiple of 32 wastes lanes like this. And a single block cannot grow past 1,024 threads, or use more than one SM.

  So the usual rule is: fix the block at a multiple of 32, such as 128 or 256, let the grid grow with `n`, and always
  test the index.

  The picture gives each cell the colour of the block that wrote it and, where there is room, that thread's
  `threadIdx.x`. Change the block's size with the left and right arrow keys, and watch the borders move. `m` colours
  by warp instead, and `v` goes to other pictures: Output has the values.

predict:
  question: >-
    There are 267 cells, and blocks have 64 threads. How many blocks are launched, how many threads stay idle, and
    which thread writes the last cell?
  answer: >-
    Five blocks, since four cover only 256 cells. Of their 320 threads, 53 stay idle. The last cell is number 266, or
    4 × 64 + 10, so thread 10 of block 4 writes it.

try:
  - text: >-
      With 256 cells, four blocks fit exactly and no-test is correct. A missing bounds test hides behind round sizes, so
      always try an odd one.
    set: {n: 256}
    variant: no-test
    picture: launch
    expect: {variant: no-test, verdict: correct, holds: launched_threads == n}
  - text: >-
      With one block of 512, blockIdx.x is always 0, and no-block is correct. That mistake hides behind small sizes.
    set: {block: 512}
    variant: no-block
    picture: launch
    expect: {variant: no-block, verdict: correct, holds: blocks == 1}
  - text: >-
      Round the grid down, as 267 / 64 does in C. Four blocks leave the last 11 cells of fill unwritten.
    set: {grid: 4}
    variant: fill
    picture: launch
    expect: {variant: fill, verdict: wrong, says: 256 of the 267}
  - text: >-
      Blocks of 33 each need a second warp for one thread. fill is still correct, but 17 warps store what 9 did before.
    set: {block: 33}
    variant: fill
    picture: details
    expect:
      - {variant: fill, verdict: correct, holds: global_store_requests == 17}
      - {variant: one-block, holds: global_store_requests == 9}

source: turkish/04-thread-index.cu

parameters:
  n: {about: cells, min: 1, max: 2^16, default: 267}

block: 64
grid: {cover: n, unit: cells}

buffers:
  out: {type: i32, count: n}

variants:
  - name: fill
    about: A thread for each cell, in blocks of your size.
    steps:
      - {kernel: fill, args: [out, n]}
  - name: one-block
    about: The same kernel, always launched as <<<1, 267>>>.
    block: 267
    grid: {auto: 1}
    wrong: {when: n > 267, because: 267 threads fill only 267 cells.}
    steps:
      - {kernel: fill, args: [out, n]}
  - name: no-block
    about: Takes threadIdx.x alone for the index.
    wrong: {when: n > block.x, because: "threadIdx.x starts at 0 in every block, so all blocks write the same cells."}
    steps:
      - {kernel: fill_no_block, args: [out, n]}
  - name: no-test
    about: Leaves out the bounds test.
    wrong: {when: grid.x * block.x != n, because: without a bounds test there must be exactly one thread for each cell.}
    steps:
      - {kernel: fill_no_test, args: [out]}

check: {reference: own-index, output: out}
bytes: 4 * n

expect:
  - {variant: fill, verdict: correct, holds: launched_threads == n + 53 && global_store_requests == 9}
  - {variant: one-block, verdict: correct, holds: launched_threads == n && global_store_requests == 9}
  - {variant: no-block, verdict: wrong}
  - {variant: no-test, finding: out-of-bounds}

exercise:
  task: |
    Write `reverse`, which copies `in` to `out` back to front: `out[0]` gets the last element, and so on.

    The starter works only for one block of exactly `n` threads. Make it work for any block size, and any grid with at
    least `n` threads. **Each thread moves at most one element**, and none may read or write outside the arrays.
  starter: turkish/04-thread-index.starter.cu
  solution: turkish/04-thread-index.solution.cu
  fails: wrong
  hints:
    - First give each thread an index that is its own in the whole grid, and not just in its block.
    - >-
      The array has `n` elements, which need not be the number of threads. So mirror the index about `n`. What would a
      spare thread read?
    - With `i` as in `fill`, and only if `i < n`, the element for `out[i]` is `in[n - 1 - i]`.
  buffers:
    in: {type: i32, count: n, fill: {kind: whole, low: 1, high: 1000}}
    out: {type: i32, count: n}
  steps:
    - {kernel: reverse, args: [in, out, n]}
  check: {reference: reversed, inputs: [in], output: out}
  bytes: 2 * 4 * n
  cases:
    - {n: 128, block: 32}
    - {n: 1, block: 64}
    - {n: 267, block: 267}
    - {n: 267, block: 64}
    - {n: 100, block: 7, grid: 40}
    - {n: 50001, block: 1024}
  require:
    - holds: thread_stores <= 1
      avoids: [st.global.v2, st.global.v4]
      because: Each thread should move one element at most, with no loop and no vector type.
