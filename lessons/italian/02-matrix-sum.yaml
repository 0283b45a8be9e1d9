format: 1
title: Matrix sum
summary: Blocks in two dimensions, and rows that are longer than they look.
topics: [2D grids, pitch]
requires: [thread index, block size, grid-stride loop]
picture: launch

theory: |
  ## Blocks in two dimensions

  A matrix has rows and columns, and we can number the threads the same way. A shape is [a
  `dim3`](lesson:turkish/05-dim3), with `x`, `y` and `z`. The usual block is 16x16:

  ```cuda
  dim3 block(16, 16);
  dim3 grid((width + 15) / 16,
            (height + 15) / 16);
  ```

  Each thread uses the index formula twice: `x` is its column and `y` its row.

  ```cuda
  unsigned x = blockIdx.x * blockDim.x
             + threadIdx.x;
  unsigned y = blockIdx.y * blockDim.y
             + threadIdx.y;
  if (x < width && y < height) {
    size_t i = (size_t)y * pitch + x;
    c[i] = a[i] + b[i];
  }
  ```

  The blocks lie over the matrix like tiles. They may overhang on the right and at the bottom, so both coordinates
  need a test.

  ```text
     x ->
  y  +------+------+------+
  |  |######|######|###...|
  v  |######|######|###...|
     +------+------+------+
     |######|######|###...|
     |......|......|......|
     +------+------+------+
     # element   . idle thread
  ```

  ## Pitch is not width

  As with [`cudaMallocPitch`](lesson:turkish/13-pitch), each row is padded so that the next starts at a round address.
  The distance from the start of one row to the next is the **pitch**.

  ```text
         |<------- pitch ------->|
         |<---- width ---->|
  row 0  [#################......]
  row 1  [#################......]
  ```

  Use the width to test and the pitch to address. Mixing them up goes unnoticed for as long as the two happen to be
  equal.

  Here the pitch counts **elements**: it is the width rounded up to a multiple of `align`, so a width of 500 gets a
  pitch of 512. Note that `cudaMallocPitch` reports it in **bytes**.

  ## The shape of a warp

  A warp is still 32 consecutive threads, counted along x first and then along y. The block's shape therefore
  decides which elements a warp touches together. Shapes are written x first.

  ```text
  32x8: one row of 32
  ################################

  16x16: two rows of 16
  ################
  ################

  8x32: four rows of 8
  ########
  ########
  ########
  ########
  ```

  Global memory is fetched in sectors of 32 bytes, or 8 floats. With
  aligned rows, each of these warps needs four sectors of an array and uses every byte of them. `wide-32x8` finds
  them side by side, and `tall-8x32` in four different rows. On an H100, at 8000 x 8000, they take [280](?) and
  [318](?) µs.

  Narrower than 8, a warp uses only part of each sector that it asks for. A block of 1x256 takes [2,000](?) µs.
  The counters show why: look at the sectors a request. So let `threadIdx.x` run along the row, and keep the block wide.

predict:
  question: >-
    A matrix is 500 floats wide, with a pitch of 512. At which index is row 2, column 3? And how many idle threads
    does a row have with 16x16 blocks?
  answer: >-
    At 2 * 512 + 3 = 1027, because addresses go by the pitch. It takes 32 blocks to span 500 columns, so a row gets
    512 threads, and the test against the width idles 12 of them.

try:
  - text: >-
      The grid of your-block reaches across the matrix, but only half way down. The verdict is wrong, and the first
      element never written is c[256][0].
    set: {width: 512, height: 512, grid: 32x16}
    variant: your-block
    picture: launch
    expect: {variant: your-block, verdict: wrong, says: "first c[256][0]"}
  - text: >-
      Each side is legal by itself, but together they make 2,048 threads. The launch of your-block is refused.
    set: {block: 64x32}
    variant: your-block
    expect: {variant: your-block, finding: invalid-launch, says: 2048 threads}
  - text: >-
      Each warp now stands in one column, and asks for 32 sectors where 4 would do. The sum is still correct, but
      your-block takes several times as long as the other shapes.
    set: {block: 1x256}
    variant: your-block
    picture: warp
    expect:
      - {variant: your-block, slower_than: tall-8x32, by: 3}
      - {variant: your-block, holds: global_load_sectors > 30 * global_load_requests}
  - text: >-
      Without padding the pitch equals the width, and most rows start in the middle of a sector. Every variant stays
      correct, but its requests touch more sectors than they need.
    set: {width: 1001, align: 1}
    variant: your-block
    picture: details
    expect: {verdict: correct, holds: 10 * global_load_sectors > 11 * global_load_ideal_sectors}

source: italian/02-matrix-sum.cu

parameters:
  width: {about: columns, min: 1, max: 2^20, default: {gpu: 8000, sim: 2000}}
  height: {about: rows, min: 1, max: 2^20, default: {gpu: 8000, sim: 1000}}
  align: {about: the pitch is a multiple of this, min: 1, max: 1024, default: 128}

block: 16x16
let:
  pitch: round_up(width, align)
grid: {cover: [width, height]}

buffers:
  a: {type: f32, rows: height, columns: width, pitch: pitch, fill: uniform}
  b: {type: f32, rows: height, columns: width, pitch: pitch, fill: uniform}
  c: {type: f32, rows: height, columns: width, pitch: pitch}

variants:
  - name: tall-8x32
    about: A warp is 8 columns of 4 rows.
    block: 8x32
    steps: &launch
      - {kernel: matrix_sum, args: [a, b, c, width, height, pitch]}
  - name: wide-32x8
    about: A warp is 32 columns of one row.
    block: 32x8
    steps: *launch
  - name: your-block
    about: The same kernel, launched as you set it.
    steps: *launch

check: {reference: add, inputs: [a, b], output: c}
bytes: 3 * 4 * width * height

expect:
  - {holds: global_load_sectors == global_load_ideal_sectors}
  - {variant: wide-32x8, faster_than: tall-8x32, by: 1.05}

exercise:
  task: |
    Real matrices come from different places. Write `add_any`, in which a, b and c **each have a pitch of their own**,
    in elements. The grid is small, and may have any shape: like a [grid-stride
    loop](lesson:slovenian/02-vector-difference), it must move on until it has covered the matrix, now in two
    directions.

    Store each element once, and leave the padding alone. With blocks 32 wide, a warp must work along a row.
  starter: italian/02-matrix-sum.starter.cu
  solution: italian/02-matrix-sum.solution.cu
  fails: wrong
  hints:
    - The grid is itself a tile, `gridDim.x * blockDim.x` wide. How high is it, and how do you lay it over the matrix?
    - You need a loop over y, and inside it a loop over x, which starts again in every row.
    - >-
      Step `y` by `gridDim.y * blockDim.y` up to `height`, and `x` by `gridDim.x * blockDim.x` up to `width`. Each
      matrix has its own index, such as `y * pitch_b + x`.
  buffers:
    a: {type: f32, rows: height, columns: width, pitch: pitch, fill: uniform}
    b: {type: f32, rows: height, columns: width, pitch: "round_up(width, 8)", fill: uniform}
    c: {type: f32, rows: height, columns: width, pitch: pitch + 32}
  grid: {auto: ["min(ceil_div(width, block.x), 32)", "min(ceil_div(height, block.y), 32)"]}
  steps:
    - {kernel: add_any, args: [a, b, c, width, height, pitch, "round_up(width, 8)", pitch + 32]}
  cases:
    - {width: 1, height: 1}
    - {width: 100, height: 37, grid: 2x1}
    - {width: 33, height: 77, block: 7x5, grid: 9x2}
    - {width: 21, height: 5, block: 1, grid: 1, align: 1}
    - {width: 480, height: 300, block: 32x8, grid: 4x3}
    - {width: 1000, height: 40, block: 32x2, grid: 16x10}
  require:
    - when: block.x == 32 && width % 32 == 0 && align % 8 == 0
      holds: global_store_sectors == global_store_ideal_sectors
      because: A warp should work along a row. Let threadIdx.x choose the column.
    - when: block.x == 32 && width % 32 == 0 && align % 8 == 0
      holds: global_store_sectors <= width * height / 8
      because: Some elements are stored more than once. Step by the whole grid in both directions.
