format: 1
title: Matrix times vector, by shuffles
summary: The lanes of a warp add up their values with no shared memory.

theory: |
  ## A warp for each row

  In a matrix times a vector, each `y[row]` is the sum of that row's elements, each multiplied by its partner in
  `x`. Our matrix has 4096 rows of 8192 columns (fewer on the simulator), so there are 4096 separate reductions.

  Each row gets a block of 32 threads: exactly one warp. A lane takes every 32nd column, so the reads coalesce.

  ```cuda
  float sum = 0.0f;
  for (int column = threadIdx.x;
       column < columns;
       column += blockDim.x)
    sum += row[column] * x[column];
  ```

  That leaves 32 partial sums, each in a **register**, a thread's private storage.

  ## Shuffles

  The lanes of a warp can pass registers to each other directly, with no shared memory and no `__syncthreads()`.
  With `__shfl_down_sync(mask, v, d)`, each lane receives the `v` of the lane `d` above it.

  ```cuda
  for (int distance = 16; distance > 0;
       distance /= 2)
    sum += __shfl_down_sync(
        0xffffffff, sum, distance);
  ```

  Five steps add up 32 lanes. If each lane starts with its own number:

  ```text
  lane       0   1   2   3 ..  7 .. 15
  start      0   1   2   3 ..  7 .. 15
  after 16  16  18  20  22 .. 30 .. 46
  after 8   48  52  56  60 .. 76
  after 4  112 120 128 136
  after 2  240 256
  after 1  496
  ```

  Only the values that matter are shown. A lane whose partner would lie beyond 31 gets its own value back, so the
  upper lanes fill with nonsense. Lane 0 has the sum, and writes it.

  The **mask** has a bit for each lane that takes part, and the shuffle waits for those lanes. The old `__shfl_down`
  had no mask and trusted a warp to move in step. Since the Volta GPUs of 2017 that is not promised, and the old
  form is gone.

  ## Why block 64 is wrong

  A shuffle never leaves its warp. With 64 threads, two warps share the columns and each finds its own sum. Thread 0
  writes the first, and the second is lost.

  ```text
  warp 0: threads  0-31 -> sum -> y[row]
  warp 1: threads 32-63 -> sum -> lost
  ```

  The `any-block` variant adds the missing step. Lane 0 of each warp stores its sum in shared memory, and after one
  barrier thread 0 adds those up. A part-filled last warp names only its existing lanes in the mask, and ignores
  values from the missing ones, which are undefined.

  On an H100 a warp a row takes 111 µs, and the cuBLAS library 50 µs. One reason is that 4096 warps fill under half
  of the places on its SMs.

  ## Checking near zero

  The data is normally distributed about zero, so a row's terms may nearly cancel. A tiny sum still carries the
  rounding of large terms, and would fail a relative test. So the lab allows an **absolute tolerance** of 1e-3.

  ## In Numba

  The shuffle is `cuda.shfl_down_sync(0xffffffff, value, distance)`, and a thread's lane is `cuda.laneid`.

predict:
  question: >-
    You double the block from 32 threads to 64. Is warp-per-row faster, refused or wrong?
  answer: >-
    Wrong, and CUDA raises no error. The two warps each take half of the columns, but shuffles stay within a warp,
    so thread 0 writes only the first warp's sum.

try:
  - text: >-
      Two warps now share each row. The second one's sum never reaches thread 0, so warp-per-row is wrong, while
      any-block stays correct.
    set: {block: 64}
  - text: >-
      The same bug, hidden: with only 32 columns the second warp has nothing to add, and both variants are correct.
    set: {block: 64, columns: 32}
  - text: >-
      Three full warps and one of 4 lanes. That last warp shuffles with the mask 0xf in any-block, which stays
      correct, while warp-per-row is wrong.
    set: {block: 100}
  - text: >-
      Half a warp. The shuffles of warp-per-row would read lanes that do not exist, so it is not run, but any-block
      is still correct.
    set: {block: 16}

source: slovak/03-warp-shuffle.cu

parameters:
  rows: {about: of the matrix, min: 1, max: 2^24, default: {gpu: 4096, sim: 256}}
  columns: {about: of the matrix, min: 1, max: 2^15, default: {gpu: 8192, sim: 1024}}

block: 32
grid: {cover: rows, per_block: 1, unit: rows}

buffers:
  matrix: {type: f32, rows: rows, columns: columns, fill: normal}
  x: {type: f32, count: columns, fill: normal}
  y: {type: f32, count: rows}

variants:
  - name: warp-per-row
    about: Five shuffles add up the block, which must be one warp.
    wrong:
      when: block.x > 32 && columns > 32
      because: a shuffle never leaves its warp, so thread 0 gets the sum of the first 32 threads and no more.
    unusable:
      when: block.x < 32
      because: the shuffles would read lanes that do not exist, whose values are undefined. It takes 32 threads along x.
    steps:
      - {kernel: row_by_warp, args: [matrix, x, y, rows, columns]}
  - name: any-block
    about: Shuffles within each warp, then shared memory between the warps.
    steps:
      - {kernel: row_by_block, args: [matrix, x, y, rows, columns]}

check: {reference: matrix-vector, inputs: [matrix, x], output: y, absolute: 1e-3}
bytes: 4 * (rows * columns + rows + columns)
