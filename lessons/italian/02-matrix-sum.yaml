format: 1
title: Matrix sum
summary: Blocks in two dimensions, and rows that are longer than they look.

theory: |
  ## Blocks in two dimensions

  A matrix has rows and columns, and it is convenient to number the threads the same way. Blocks and grids can have
  up to three dimensions, given as a `dim3`:

  ```cuda
  dim3 block(16, 16);
  dim3 grid((width + 15) / 16,
            (height + 15) / 16);
  ```

  That is still 256 threads a block. The limit of 1024 applies to the product, so 32x32 is the largest square.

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

  Memory has one dimension, so the rows are stored one after another. The GPU reads a row best if it starts at a
  round address, and so each row is padded. The distance from the start of one row to the next is the **pitch**.

  ```text
         |<------- pitch ------->|
         |<---- width ---->|
  row 0  [#################......]
  row 1  [#################......]
  ```

  Use the width to test and the pitch to address. Mixing them up goes unnoticed for as long as the two happen to be
  equal.

  Here the pitch counts **elements**: it is the width rounded up to a multiple of `align`, so a width of 500 gets a
  pitch of 512. In your own programs `cudaMallocPitch` chooses it, and reports it in **bytes**. Row y then starts at
  `(char *)a + y * pitch`.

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

  Global memory is fetched in aligned pieces of 32 bytes, called **sectors**. One sector holds 8 floats. With
  aligned rows, each of these warps needs four sectors of an array and uses every byte of them. `wide-32x8` finds
  them side by side, and `tall-8x32` in four different rows. On an H100, at 8000 x 8000, they take 280 and 318 µs.

  Narrower than 8, a warp uses only part of each sector that it asks for. So let `threadIdx.x` run along the row,
  and keep the block wide.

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
  - text: >-
      Each side is legal by itself, but together they make 2,048 threads. The launch of your-block is refused.
    set: {block: 64x32}
  - text: >-
      Each warp now stands in one column, and asks for 32 sectors where 4 would do. The sum is still correct, but on
      a GPU your-block falls behind both other shapes.
    set: {block: 1x256}
  - text: >-
      Without padding the pitch equals the width, and most rows start in the middle of a sector. Every variant stays
      correct: alignment is a matter of speed alone.
    set: {width: 1001, align: 1}

source: italian/02-matrix-sum.cu

parameters:
  width: {about: columns, min: 1, max: 2^20, default: {gpu: 8000, sim: 500}}
  height: {about: rows, min: 1, max: 2^20, default: {gpu: 8000, sim: 500}}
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
