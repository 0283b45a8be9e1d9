format: 1
title: Transpose
summary: Reads that coalesce, and writes that cannot.
topics: [coalescing, transpose]
requires: [2D grids]
picture: warp

theory: |
  ## Rows become columns

  To transpose a matrix is to mirror it in its diagonal: what stood at row y, column x goes to row x, column y. With `x`
  and `y` as in [the matrix sum](lesson:italian/02-matrix-sum), that is one assignment:

  ```cuda
  if (x < n && y < n)
    out[x * n + y] = in[y * n + x];
  ```

  The result goes to a second matrix. In place, one thread could overwrite an element before another had read it.

  There is nothing to compute, and the bytes moved are those of a copy. Yet on an H100, a matrix of 8192 x 8192
  floats takes [175](?) µs to copy and [594](?) µs to transpose with 16x16 blocks. The difference is in the order of the
  addresses.

  ## Coalescing

  When a warp loads or stores, its 32 addresses go out as one **request**. The hardware works out which
  sectors they fall in, and handles each of those once. If neighbouring lanes use neighbouring floats, four sectors
  serve the whole warp, and the access is **coalesced**. At worst every lane has a sector to itself, and uses 4
  bytes of the 32.

  What counts is the set of addresses in one instruction, across the warp. Old texts demand that each half-warp go
  through memory in strict order. Today the order of the lanes does not matter, only the sectors that they touch.

  ## One side always scatters

  Neighbouring lanes differ by 1 in `x`. In `in[y * n + x]` they are one float apart. In `out[x * n + y]` they are a
  whole row apart.

  ```text
  lanes 0 to 3 of a warp

     read from in     write to out
     0 1 2 3 . .      0 . . . . .
     . . . . . .      1 . . . . .
     . . . . . .      2 . . . . .
     . . . . . .      3 . . . . .
     one sector       four sectors
  ```

  In a 16x16 block a warp is two rows of 16. It reads 4 sectors, and writes two floats into each of 16. In a 32x8
  block it is one row of 32: it reads 4 sectors and writes 32.

  The times follow the sectors. On an H100, at n = 2048, 16x16 takes [34](?) µs and 32x8 takes [74](?) µs. A wide block,
  good for the matrix sum, does harm here.

  Swapping `x` and `y` in the kernel only moves the trouble: the writes coalesce, and the reads scatter. That often
  costs less, since a sector that one warp has read stays in the SM's cache for the next.

  The warp picture lays each lane's address over the sectors. It opens at the store. Step back to the load with `H`,
  forward again with `L`, and watch them spread.

  ## An element a block

  The `block-1` variant gives every element a block of its own. It has no neighbouring lanes, so nothing coalesces.
  Worse, 8192 x 8192 is 2^26 blocks, and you know from [the vector sum](lesson:italian/01-vector-sum) that an H100 needs
  [40](?) ms just to start that many.

  So first use full blocks, and then look at the addresses. [A tile in shared
  memory](lesson:italian/04-shared-transpose) makes both sides coalesce.

predict:
  question: >-
    Blocks of 16x16 and of 32x8 both have 256 threads. Which transposes faster?
  answer: >-
    16x16, with 34 µs against 74 µs on an H100 at n = 2048. A warp reads 4 sectors in either shape, but its writes
    scatter over 16 sectors in the square block and over 32 in the wide one.
  try: 1

try:
  - text: >-
      Each warp now writes to 32 different rows. That about doubles the time: on an H100, from 594 µs to 1,180.
    set: {block: 32x8}
    variant: your-block
    picture: warp
    expect:
      - {variant: your-block, slower_than: defaults, by: 1.5}
      - {variant: your-block, holds: global_store_sectors == 32 * global_store_requests}
  - text: >-
      A tall block balances the two sides better: a warp reads 4 sectors and writes 8. It beats 16x16: on an
      H100, by 337 µs to 594.
    set: {block: 8x32}
    variant: your-block
    picture: warp
    expect:
      - {variant: your-block, faster_than: defaults, by: 1.3}
      - {variant: your-block, holds: global_store_sectors == 8 * global_store_requests}
  - text: >-
      This grid reads only the top half of the input. It is the right half of the output that goes missing: the
      first element never written is out[0][256].
    set: {n: 512, grid: 32x16}
    variant: your-block
    picture: launch
    expect: {variant: your-block, verdict: wrong, says: "first out[0][256]"}
  - text: >-
      16 does not divide 1000, so the grid of 63x63 blocks overhangs on two sides. The bounds test keeps the result
      correct.
    set: {n: 1000}
    variant: your-block
    picture: launch
    expect: {variant: your-block, verdict: correct, holds: grid.x == 63 && grid.y == 63}

source: italian/03-transpose.cu

opens_at_gpu_size: true
parameters:
  n: {about: rows and columns, min: 1, max: 65535, default: {gpu: 8192, sim: 1024}}

block: 16x16
grid: {cover: [n, n]}

buffers:
  in: {type: f32, rows: n, columns: n, fill: uniform}
  out: {type: f32, rows: n, columns: n}

variants:
  - name: block-1
    about: One element a block.
    block: 1
    steps: &launch
      - {kernel: transpose, args: [in, out, n]}
  - name: your-block
    about: The same kernel, launched as you set it.
    steps: *launch

check: {reference: transpose, inputs: [in], output: out}
bytes: 2 * 4 * n * n

expect:
  - {variant: block-1, slower_than: your-block, by: 20}
  - {variant: your-block, holds: global_load_sectors == 4 * global_load_requests}
  - {variant: your-block, holds: global_store_sectors == 16 * global_store_requests}

exercise:
  task: |
    Write `turn`, which turns a picture a quarter turn clockwise. `in` has `rows` rows of `columns` floats, and is not
    square. `out` has `columns` rows of `rows` floats.

    ```text
    a b c      d a
    d e f  ->  e b
               f c
    ```

    The starter is right, and its stores scatter. Make the **stores** coalesce, and let the loads scatter in their
    place. The grid has a thread for every element, whichever way round you use it.
  starter: italian/03-transpose.starter.cu
  solution: italian/03-transpose.solution.cu
  fails: technique
  hints:
    - The starter asks where its element of `in` goes. Ask the opposite question.
    - >-
      Let `x` and `y` be a column and a row of `out`. The bounds change with them. In the drawing, where do the elements
      of the first row of `out` come from?
    - If `x < rows` and `y < columns`, then `out[y * rows + x]` comes from row `rows - 1 - x`, column `y` of `in`.
  buffers:
    in: {type: f32, rows: "ceil_div(n, 2)", columns: n, fill: uniform}
    out: {type: f32, rows: n, columns: "ceil_div(n, 2)"}
  steps:
    - {kernel: turn, args: [in, out, "ceil_div(n, 2)", n]}
  check: {reference: quarter-turn, inputs: [in], output: out}
  bytes: 2 * 4 * n * ceil_div(n, 2)
  cases:
    - {n: 1}
    - {n: 3, block: 1}
    - {n: 101, block: 7x5}
    - {n: 192, block: 32x8}
    - {n: 512}
  require:
    - when: block.x % 8 == 0 && n % 64 == 0
      holds: global_store_sectors == global_store_ideal_sectors
      because: Neighbouring lanes should write neighbouring elements of one row of out.
