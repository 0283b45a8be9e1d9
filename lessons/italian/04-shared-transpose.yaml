format: 1
title: Transpose through shared memory
summary: A tile makes the writes coalesce too, and padding clears its bank conflicts.
topics: [tiling, bank conflicts]
requires: [coalescing, shared memory, barriers]
variant: tile
picture: warp

theory: |
  ## A tile in shared memory

  [The naive transpose](lesson:italian/03-transpose) reads along rows and writes down columns. To write along rows too,
  a thread must store an element that some other thread loaded.

  [Shared memory](lesson:turkish/11-shared-memory) makes that possible: the block loads a **tile** of the matrix into it
  by rows, and takes it out by columns.

  For a square block, and without its bounds tests, the kernel is:

  ```cuda
  __shared__ float tile[H][W + PAD];

  tile[y][x] =
      in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] =
      tile[x][y];
  ```

  Now `x` and `y` are the thread's place in its block, and `left` and `top` are the tile's corner. `W` and `H` are
  the block's shape, given as C++ template arguments because this array's size must be a constant.

  ```text
     in         tile          out
   a b c  ->   a b c         a d g
   d e f       d e f   ->    b e h
   g h i       g h i         c f i
   by rows   in by rows,    by rows
             out by columns
  ```

  Both global addresses end in `+ x`, so both coalesce. With 16x16 blocks, a warp's store falls from 16 sectors to
  4.

  ## The barrier

  Warps advance independently, so one might read a cell that another has yet to fill. Hence the `__syncthreads()`.
  Every thread must reach it, which is why it stands outside the bounds tests.

  ## Banks

  Shared memory has no sectors, but it has 32 **banks** (16 in the oldest texts). Consecutive 4-byte words lie in
  consecutive banks, and after bank 31 comes bank 0. A bank serves one word at a time, so lanes that want different
  words from one bank are served one after another. With n such words that is an n-way **bank conflict**, and each step
  is a **wavefront**.

  In a tile 32 floats wide, a whole column lies in one bank, and reading it takes 32 wavefronts. Add one unused column,
  and each row starts one bank further on:

  ```text
  the bank of each cell

          32 wide      33 wide
  row 0   0 1 2 ...    0 1 2 ...
  row 1   0 1 2 ...    1 2 3 ...
  row 2   0 1 2 ...    2 3 4 ...
          ^            ^
          one bank     all different
  ```

  In a 16x16 tile a warp spans two rows, and padding helps only in part. Its write and read take 1 + 8 wavefronts
  without padding, and 2 + 2 with it.

  ## What it gains

  On an H100, at n = 8192 with 16x16 blocks:

  | variant | time |
  | --- | ---: |
  | `naive` | [594](?) µs |
  | `tile` | [279](?) µs |
  | `padded` | [269](?) µs |

  Padding gains little here, because conflicts cost time only once they outlast the wait for global memory. With
  32x32 blocks they do: at n = 2048, padding takes [31](?) µs down to [17](?) µs.

  ## To the limit

  A thread of `padded` asks for just 4 bytes, then waits at the barrier. As in [the vector
  sum](lesson:italian/01-vector-sum), too few bytes are in flight. So `tuned` keeps the plan, but makes each thread's
  cell a **patch** of 4x4 elements:

  1. The thread loads its patch as four `float4`, 64 bytes at once.
  2. It transposes the patch in its registers, which only renames them.
  3. The padded tile takes the patch to the thread that stores it.

  ```text
  loaded as a, b, c, d   stored as
  a.x a.y a.z a.w        a.x b.x c.x d.x
  b.x b.y b.z b.w   ->   a.y b.y c.y d.y
  c.x c.y c.z c.w        a.z b.z c.z d.z
  d.x d.y d.z d.w        a.w b.w c.w d.w
  ```

  That takes [180](?) µs. Letting consecutive blocks write side by side, rather than read so, makes it [178](?) µs.
  NVIDIA's cuBLAS library needs [181](?) µs, and a plain copy [175](?) µs.

  Unless 4 divides n, most rows do not start at a multiple of 16 bytes, and `tuned` moves its floats singly: [251](?) µs
  at n = 8191.

predict:
  question: >-
    With 16x16 blocks, padding cuts a warp's shared-memory wavefronts from 9 to 4. Will it halve the time?
  answer: >-
    No. On an H100, at n = 8192, it goes from 279 µs to 269 µs. Most of those wavefronts are hidden behind the wait for
    global memory. The large gain, down from 594 µs, comes from coalescing the writes.

try:
  - text: >-
      Each column of the unpadded tile now lies in a single bank. On an H100 tile takes 31 µs and padded 17 µs.
    set: {n: 2048, block: 32x32}
    variant: tile
    picture: warp
    expect:
      - {variant: padded, faster_than: tile, by: 1.3}
      - {variant: tile, holds: shared_wavefronts > 16 * shared_requests}
      - {variant: padded, holds: shared_wavefronts == shared_requests}
  - text: >-
      The tile need not be square. After the barrier the threads line up again, 8 to a row, and tile and padded
      stay correct.
    set: {n: 1024, block: 32x8}
    variant: padded
    picture: launch
    expect: {verdict: correct}
  - text: >-
      The tiles on two edges are only part filled. Their idle threads skip the load but still reach the barrier, and
      every element matches.
    set: {n: 1000}
    variant: padded
    picture: launch
    expect: {verdict: correct}
  - text: >-
      A tile of 64x64 floats is 16 KiB, and would fit in shared memory. But a thread for each cell makes 4,096
      threads, so those launches are refused. Only tuned runs: it transposes such a tile with a block of its own, 16x16.
    set: {block: 64x64}
    expect:
      - {variant: [naive, tile, padded], finding: invalid-launch, says: 4096 threads}
      - {variant: tuned, verdict: correct}

source: italian/04-shared-transpose.cu

opens_at_gpu_size: true
parameters:
  n: {about: rows and columns, min: 1, max: 65535, default: {gpu: 8192, sim: 1280}}

block: 16x16
grid: {cover: [n, n]}

buffers:
  in: {type: f32, rows: n, columns: n, fill: uniform}
  out: {type: f32, rows: n, columns: n}

variants:
  - name: naive
    about: The naive kernel, with its scattered writes.
    source: italian/03-transpose.cu
    steps:
      - {kernel: transpose, args: [in, out, n]}
  - name: tile
    about: Transposes each tile in shared memory.
    steps:
      - {kernel: "transpose_tile<{block.x}, {block.y}, 0>", args: [in, out, n]}
  - name: padded
    about: The same, with one unused column in the tile.
    steps:
      - {kernel: "transpose_tile<{block.x}, {block.y}, 1>", args: [in, out, n]}
  - name: tuned
    about: A patch of 4x4 elements a thread, in loads and stores of 16 bytes.
    source: italian/04-shared-transpose-tuned.cu
    block: 16x16
    grid: {cover: [n, n], per_block: 64x64}
    steps:
      - {kernel: transpose_tuned, args: [in, out, n]}

check: {reference: transpose, inputs: [in], output: out}
bytes: 2 * 4 * n * n

expect:
  - {variant: [tile, padded], faster_than: naive, by: 1.3}
  - {variant: naive, holds: global_store_sectors == 16 * global_store_requests}
  - {variant: [tile, padded], holds: global_store_sectors == 4 * global_store_requests}
  - {variant: tuned, faster_than: naive, by: 1.3}
  - {variant: tuned, holds: global_load_sectors == 16 * global_load_requests}
  - {variant: tuned, holds: global_store_sectors == 16 * global_store_requests}
  - {variant: tuned, holds: shared_wavefronts == shared_ideal_wavefronts}

exercise:
  task: |
    So far the tile has had the block's shape, so a tile of 32x32 needs 1,024 threads. Separate the two: write
    `transpose_any`, in which **every block transposes one 32x32 tile, whatever its own shape**. With a block of 32x8,
    each thread moves four elements.

    The starter covers the tile and gets the right answer, but its stores are scattered. Take the tile through shared
    memory, so that with blocks 32 wide the loads and the stores both coalesce and there are no bank conflicts.
  starter: italian/04-shared-transpose.starter.cu
  solution: italian/04-shared-transpose.solution.cu
  fails: technique
  hints:
    - You need the starter's pair of loops twice, once to fill the tile and once to empty it. What stands between them?
    - >-
      In the second pair the tile's corner is mirrored: `left` now counts rows of `out`, and `top` its columns. The
      bounds test must be mirrored with it.
    - >-
      Declare `tile[TILE][TILE + 1]`. After `__syncthreads()`, outside every loop and test, store `tile[x][y]` to row
      `left + y` and column `top + x`.
  grid: {cover: [n, n], per_block: 32x32}
  steps:
    - {kernel: transpose_any, args: [in, out, n]}
  cases:
    - {n: 1}
    - {n: 33, block: 32x8}
    - {n: 100, block: 7x5}
    - {n: 250, block: 32x32}
    - {n: 96, block: 64x2}
    - {n: 512, block: 32x8}
  require:
    - when: block.x == 32 && n % 32 == 0
      holds: global_load_sectors == global_load_ideal_sectors && global_store_sectors == global_store_ideal_sectors
      because: A warp should read along a row of the input and write along a row of the output.
    - when: block.x == 32 && n % 32 == 0
      holds: shared_wavefronts == shared_ideal_wavefronts
      because: Reading down a column of the tile is a bank conflict. Pad its rows.
    - when: block.x == 32 && n % 32 == 0
      holds: global_load_sectors <= n * n / 8 && global_store_sectors <= n * n / 8
      because: Some elements are moved more than once. The block's threads should divide the tile among them.
    - when: block.x == 32 && n % 32 == 0
      holds: shared_requests > 0
      because: Take the tile through shared memory.
