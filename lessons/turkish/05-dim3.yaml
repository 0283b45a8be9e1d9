format: 1
title: Blocks in two and three dimensions
summary: Shape the launch like the data, within the limits of a block.
topics: [2D grids, 3D grids]
requires: [thread index]
picture: launch
draw: numbers

theory: |
  ## What the .x was for

  An image has rows and columns, and a scan of a body has slices too. You could number all the cells in one line, and
  have each thread divide to find its row. CUDA saves you the trouble: blocks and grids have three axes.

  A shape is a `dim3`, a struct with the members `x`, `y` and `z`. C++ lets you give their values in brackets after
  the variable's name. Any that you leave out are **1**.

  ```cuda
  dim3 line(256);     // 256 x 1 x 1
  dim3 tile(16, 16);  //  16 x 16 x 1
  dim3 box(4, 4, 2);  //   4 x 4 x 2
  ```

  So `<<<2, 4>>>` was short for two such shapes. Take care: `dim3 tile = (16, 16)` is C's comma operator, and makes a
  line of 16.

  ## An index on each axis

  This lesson labels a volume of `width` × `height` × `depth` cells. The host rounds up on each axis:

  ```cuda
  dim3 block(4, 4, 2);
  dim3 grid((width + 3) / 4,
            (height + 3) / 4,
            (depth + 1) / 2);
  label<<<grid, block>>>(
      out, width, height, depth);
  ```

  Each thread works out [its index](lesson:turkish/04-thread-index) three times, as in:

  ```cuda
  int y = blockIdx.y * blockDim.y
        + threadIdx.y;
  ```

  A volume of 10 × 6 × 4 takes 3 × 2 × 2 blocks. With a letter for each block, and a dot for an idle thread:

  ```text
   slices 0 and 1    slices 2 and 3
   x ─▶
  y AAAABBBBCC..      GGGGHHHHII..
  │ AAAABBBBCC..      GGGGHHHHII..
  ▼ AAAABBBBCC..      GGGGHHHHII..
    AAAABBBBCC..      GGGGHHHHII..
    DDDDEEEEFF..      JJJJKKKKLL..
    DDDDEEEEFF..      JJJJKKKKLL..
    ............      ............
    ............      ............
  ```

  The lab's picture numbers the blocks, and lines up the slices one after the other: rows 0 to 5 are slice 0, rows 6 to
  11 slice 1, and so on. `z` gives it the whole screen. The picture Output, which `V` turns to, has
  the labels. Each spells its cell's place: 20305 is slice 2, row 3, column 5.

  ## Memory is still a line

  The cells lie row after row, and slice after slice. Before a cell come `z * height + y` whole rows, and `x` cells of
  its own:

  ```cuda
  if (x < width && y < height && z < depth)
    out[(z * height + y) * width + x] = …
  ```

  Test **each axis**. A thread just past the right edge has an index that is mostly inside the array: it is the first
  cell of the next row.

  A block's threads are lined up in the same way, `x` fastest, and cut into warps of 32. Let `x` run along the rows,
  so that neighbouring threads touch neighbouring cells. [The transpose](lesson:italian/03-transpose) shows how much
  time that saves.

  ## The limits

  | at most | x | y | z |
  | --- | ---: | ---: | ---: |
  | block | 1,024 | 1,024 | 64 |
  | grid | 2^31 - 1 | 65,535 | 65,535 |

  These are often misread as allowing a block of 1024 × 1024 × 64. Each holds for its own axis, and there is one more
  rule: **x × y × z is at most 1,024** for a block. 32 × 32 is legal, and so is 8 × 8 × 16. A launch that breaks any
  limit does not run at all.

  The earliest cards allowed only 512 threads in a block, and no `z` in the grid. Some texts still say so.

predict:
  question: >-
    A block may be 1,024 threads wide, 1,024 high and 64 deep. Is a block of 16 × 16 × 8 legal?
  answer: >-
    No. Each axis is within its limit, but together they make 2,048 threads, and a block may have 1,024 in all. The
    launch is refused, and no cell is written.
  try: 3

try:
  - text: >-
      A flat block of 8x4 is one slice deep. The grid grows to 2x2x4, and each slice has four blocks of its own.
    set: {block: 8x4}
    variant: your-shape
    expect: {variant: your-shape, verdict: correct, holds: grid.x == 2 && grid.y == 2 && grid.z == 4}
  - text: >-
      8x8x16 has exactly 1,024 threads, and is legal. It fits this volume badly: two blocks bring 2,048 threads for 240
      cells.
    set: {block: 8x8x16}
    variant: your-shape
    expect: {variant: your-shape, verdict: correct, holds: launched_threads == 2048}
  - text: >-
      16x16x8 is within the limit on every axis, but has 2,048 threads. Read why your-shape is refused.
    set: {block: 16x16x8}
    variant: your-shape
    expect: {variant: [your-shape, flat-grid], finding: invalid-launch, says: 2048 threads}
  - text: >-
      1x1x128 has only 128 threads, and is refused for the other reason: z may be 64 at most.
    set: {block: 1x1x128}
    variant: your-shape
    expect: {variant: [your-shape, flat-grid], finding: invalid-launch, says: 64 threads along z}

source: turkish/05-dim3.cu

parameters:
  width: {about: columns, min: 1, max: 100, default: 10, step: 1}
  height: {about: rows, min: 1, max: 100, default: 6, step: 1}
  depth: {about: slices, min: 1, max: 100, default: 4, step: 1}

block: 4x4x2
grid: {cover: [width, height, depth], unit: cells}

buffers:
  out: {type: i32, rows: depth * height, columns: width}

variants:
  - name: your-shape
    about: Blocks of your shape, and a grid that covers all three axes.
    steps:
      - {kernel: label, args: [out, width, height, depth]}
  - name: rows
    about: The same kernel in blocks of 32x1x1, each within one row.
    block: 32
    steps:
      - {kernel: label, args: [out, width, height, depth]}
  - name: flat-grid
    about: Your blocks, but the host leaves z out of the grid.
    grid: {auto: ["ceil_div(width, block.x)", "ceil_div(height, block.y)"]}
    wrong:
      when: grid.z * block.z < depth
      because: an axis that is left out is 1, so the grid is one block deep and misses the slices behind it.
    steps:
      - {kernel: label, args: [out, width, height, depth]}

check: {reference: coordinates, numbers: [depth], output: out}
bytes: 4 * width * height * depth

expect:
  - {variant: your-shape, verdict: correct, holds: blocks == 12 && launched_threads == 384}
  - {variant: rows, verdict: correct, holds: blocks == height * depth}
  - {variant: flat-grid, verdict: wrong, holds: blocks == 6}

exercise:
  task: |
    An image has `width` × `height` pixels, row after row, and each pixel has `depth` channels side by side. Write
    `split_planes`, which gives each channel a plane of its own. For two rows of two pixels, in red, green and blue:

    ```text
    in   r0 g0 b0 r1 g1 b1
         r2 g2 b2 r3 g3 b3

    out  r0 r1   g0 g1   b0 b1
         r2 r3   g2 g3   b2 b3
    ```

    The planes follow one another in `out`, like this lesson's slices. The launch covers columns with `x`, rows with `y`
    and channels with `z`, in blocks of any shape. **Each thread moves at most one value**, and stays inside the arrays.
  starter: turkish/05-dim3.starter.cu
  solution: turkish/05-dim3.solution.cu
  fails: wrong
  hints:
    - Work out `y` and `z` as the starter does `x`, and test all three. The two arrays then need different indices.
    - >-
      `out` is laid out like the lesson's volume. In `in` it is the channel that changes fastest. How many whole pixels
      come before yours, and how many values has each?
    - Your pixel is number `y * width + x`. Its values start at `depth` times that in `in`, and yours is `z` further on.
  buffers:
    in: {type: i32, rows: height, columns: width * depth, fill: {kind: whole, low: 1, high: 256}}
    out: {type: i32, rows: depth * height, columns: width}
  steps:
    - {kernel: split_planes, args: [in, out, width, height, depth]}
  check: {reference: planes, inputs: [in], numbers: [depth], output: out}
  bytes: 2 * 4 * width * height * depth
  cases:
    - {width: 1, height: 1, depth: 1}
    - {width: 8, height: 4, depth: 4}
    - {width: 7, height: 5, depth: 3}
    - {width: 33, height: 9, depth: 3, block: 16x16}
    - {width: 5, height: 12, depth: 7, block: 3x5x4}
    - {width: 100, height: 99, depth: 5, block: 32x8x4}
  require:
    - holds: thread_stores <= 1
      avoids: [st.global.v2, st.global.v4]
      because: Each thread should move one value at most, with no loop and no vector type.
