format: 1
title: Tiles in shared memory
summary: A block loads each value once and uses it many times, between two barriers.
topics: [tiled matrix multiplication]
requires: [matrix multiplication, shared memory, barriers, bank conflicts]
variant: tiles

theory: |
  ## Threads that need the same values

  In [the simple product](lesson:matmul/01-naive), all threads in one row of a block load the same row of `a`. All
  threads in one column load the same column of `b`. The block could load those values once, and share them.

  Whole rows and columns would not fit in shared memory. So the block goes along k in **steps**. In each step it loads
  one **tile**, a small square, of `a` and one of `b`, and adds their product to its sums:

  ```text
                        b
                   . . 1 1 . .
                   . . 1 1 . .
                   . . 2 2 . .
                   . . 2 2 . .
        a
     . . . .       . . . . . .
     1 1 2 2       . . @ @ . .
     1 1 2 2       . . @ @ . .
                        c
  1, 2: the tiles of the two steps
  ```

  Without its bounds tests, one step is:

  ```cuda
  a_tile[y][x] = a[row * k + first + x];
  b_tile[y][x] =
      b[(first + y) * n + column];
  __syncthreads();

  for (int i = 0; i < TILE; i++)
      sum += a_tile[y][i] * b_tile[i][x];
  __syncthreads();
  ```

  A thread loads two values and then does `TILE` multiply-adds. So the loads from global memory fall by a factor of
  `TILE`, the side of the block.

  ## Two barriers

  The first barrier is the one from [the tiled transpose](lesson:italian/04-shared-transpose): no thread may read a cell
  before it is written.

  The second is needed because the tiles are **used again**. Without it, a fast warp begins the next step and overwrites
  cells that a slow warp is still reading. `one-barrier` has that race. It may give right results in many runs, which
  makes it hard to find by testing.

  | barrier | prevents |
  | --- | --- |
  | after the loads | reading too early |
  | after the products | overwriting too early |

  ## Edges

  Where `TILE` does not divide a size, some cells of a tile lie outside their matrix. They get **0**, which adds nothing
  to a sum, so the inner loop needs no test.

  A thread with no element of `c` must not return early. It still loads cells that other threads need. Only its final
  store is skipped.

  ## The next limit

  With 16x16 blocks there are 16 times fewer global loads, but the time falls much less than that. The caches had
  already served most of those loads. And each multiply-add still needs two operands, which now come from shared memory.

  An SM of the H100 can do 128 multiply-adds in a cycle, while its shared memory reads 32 different floats. To be
  faster, a thread must use each value in its registers more than once.

predict:
  question: >-
    With 32x32 blocks, tiles loads half as much from global memory as with 16x16. Will it take half the time?
  answer: >-
    No, the time changes little. Global memory is no longer the limit. Each multiply-add still takes its two operands
    from shared memory, whatever the size of the tile.
  try: 1

try:
  - text: >-
      Tiles of 32x32 halve the global loads again. With k = 1,024 a thread makes 64 loads, and a thread of naive makes
      2,048. The time changes little.
    set: {block: 32x32}
    variant: tiles
    expect:
      - {variant: tiles, close_to: defaults, by: 1.6}
      - {variant: tiles, holds: global_load_requests <= 64 * global_store_requests}
  - text: >-
      With k = 16 there is only one step. No tile is overwritten, so one-barrier is right: a small test does not show
      its race.
    set: {m: 64, n: 64, k: 16}
    variant: one-barrier
    expect: {verdict: correct}
  - text: >-
      No size is a multiple of 16. The tiles at the edges are filled with zeros, and every element matches.
    set: {m: 50, n: 37, k: 19}
    variant: tiles
    picture: launch
    expect: {variant: tiles, verdict: correct}

source: matmul/02-shared-tiles.cu

opens_at_gpu_size: true
parameters:
  m: {about: rows of a and c, min: 1, max: 16384, default: {gpu: 4096, sim: 64}}
  n: {about: columns of c, min: 1, max: 16384, default: {gpu: 4096, sim: 64}}
  k: {about: terms of each sum, min: 1, max: 16384, default: {gpu: 1024, sim: 64}}

block: 16x16
grid: {cover: [n, m]}

buffers:
  a: {type: f32, rows: m, columns: k, fill: uniform}
  b: {type: f32, rows: k, columns: n, fill: uniform}
  c: {type: f32, rows: m, columns: n}

variants:
  - name: naive
    about: The faster kernel of the previous lesson.
    source: matmul/01-naive.cu
    steps:
      - {kernel: column_on_x, args: [a, b, c, m, n, k]}
  - name: tiles
    about: Goes along k through tiles of the block's shape.
    unusable: {when: block.x != block.y || block.z > 1, because: "the block is not a square, as this kernel's tiles are."}
    steps:
      - {kernel: "shared_tiles<{block.x}, true>", args: [a, b, c, m, n, k]}
  - name: one-barrier
    about: Tiles of 16x16, without the second barrier.
    block: 16x16
    wrong: {when: k > 16, because: A warp overwrites the tiles while another still reads them.}
    steps:
      - {kernel: "shared_tiles<16, false>", args: [a, b, c, m, n, k]}

check: {reference: matrix-product, inputs: [a, b], output: c, relative: 5e-5}
bytes: 4 * (m * k + k * n + m * n)
flops: 2 * m * n * k

expect:
  - {variant: one-barrier, finding: race}
  - {variant: tiles, holds: global_load_requests == barriers}
  - {variant: tiles, holds: shared_wavefronts == shared_ideal_wavefronts}
  - {variant: tiles, on: sim, holds: 16 * global_load_requests == 2 * k * global_store_requests}
  - {variant: tiles, on: sim, faster_than: naive, by: 1.2}

exercise:
  task: |
    A layer of a neural network often stores its weights transposed: `b` has **n rows of k**, and each element of `c` is
    the dot product of two rows. The starter is right, but its lanes read 32 different rows of `b`.

    Load both matrices into tiles of 32x32 in shared memory, and multiply from there. A block must load each value that
    it needs only once. Its loads and stores must coalesce, and there must be no bank conflict.
  starter: matmul/02-shared-tiles.starter.cu
  solution: matmul/02-shared-tiles.solution.cu
  fails: technique
  hints:
    - The threads that load a tile need not be those that use it. In which direction do neighbours lie in `b`?
    - Load both tiles with x along k, so that row y of `b_tile` comes from row `left + y` of `b`. Remove the early return.
    - The sum takes `a_tile[y][i] * b_tile[x][i]`. That reads down a column of `b_tile`, so give its rows 33 floats.
  grid: {cover: [n, m], per_block: 32x32}
  buffers:
    a: {type: f32, rows: m, columns: k, fill: uniform}
    b: {type: f32, rows: n, columns: k, fill: uniform}
    c: {type: f32, rows: m, columns: n}
  check: {reference: row-products, inputs: [a, b], output: c, relative: 5e-5}
  steps:
    - {kernel: rows_by_rows, args: [a, b, c, m, n, k], block: 32x32}
  cases:
    - {m: 1, n: 1, k: 1}
    - {m: 33, n: 50, k: 7}
    - {m: 41, n: 9, k: 70}
    - {m: 96, n: 64, k: 64}
  require:
    - when: m == 96
      holds: global_load_sectors <= global_load_ideal_sectors && global_store_sectors <= global_store_ideal_sectors
      because: A warp should read along a row of a or b, and write along a row of c.
    - when: m == 96
      holds: shared_bytes >= 2 * 4 * 32 * 32
      because: Use one tile of 32x32 floats for a, and one for b.
    - when: m == 96
      holds: global_load_sectors <= 2 * m * n * k / 32 / 8
      because: Each block should load its 32 rows of a and its 32 rows of b once, into shared memory.
    - when: m == 96
      holds: shared_wavefronts <= shared_ideal_wavefronts
      because: Lanes that go down a column of a tile all use the same bank. Add one unused float to each row.
