format: 1
title: A thread for each element
summary: The simplest matrix product, and why x should give the column.
topics: [matrix multiplication]
requires: [2D grids, coalescing, roofline]
picture: warp

theory: |
  ## The product

  Neural networks and many solvers spend most of their time multiplying matrices. Libraries call it **GEMM**, for
  general matrix multiplication. This track improves one such kernel, step by step.

  `a` has m rows and k columns, and `b` has k rows and n columns. Each element of `c` is the dot product of a row of `a`
  and a column of `b`:

  ```text
                  b: k x n
                 . . # . .
                 . . # . .
                 . . # . .
    a: m x k
     . . .       . . . . .
     # # #       . . @ . .
     . . .       . . . . .
                  c: m x n
  ```

  No element of `c` depends on another, so each can have its own thread:

  ```cuda
  float sum = 0;
  for (int i = 0; i < k; i++)
      sum += a[row * k + i] *
             b[i * n + column];
  c[row * n + column] = sum;
  ```

  One multiplication and one addition are a **multiply-add**, and count as two floating-point operations. So the product
  takes 2·m·n·k operations. The results show the speed in GFLOP/s: billions of operations in a second. One TFLOP/s is
  1,000 GFLOP/s.

  ## Is x the row or the column?

  We write `c[row][column]`, so it seems natural to take the row from x and the column from y. That is `row-on-x`.

  But the lanes of a warp differ in **x**. As in [the transpose](lesson:italian/03-transpose), the cost depends on how
  many 32-byte sectors they touch together. With a block 32 wide:

  | sectors of a request | `row-on-x` | `column-on-x` |
  | --- | ---: | ---: |
  | load from `a` | 32 | 1 |
  | load from `b` | 1 | 4 |
  | store to `c` | 32 | 4 |

  In `row-on-x` the lanes read 32 different rows of `a`. In `column-on-x` they all read one element of `a`, which is
  **broadcast** to them, and 32 neighbours in `b`. One iteration of the loop then touches 5 sectors instead of 33.

  It does not matter that a single thread reads down a column of `b`. Coalescing is about the lanes of one request, and
  not about one thread's requests over time.

  ## Far below the roof

  Three matrices of 4096x4096 floats are 201 MB, and their product is 137 billion operations. That is about 680
  operations for each byte. So on [the roofline](lesson:patterns/01-roofline) the product lies far to the right, where
  it is compute-bound. At that size NVIDIA's cuBLAS library reaches [52](?) TFLOP/s on an H100.

  Open the Roofline picture: both kernels are far below that. They issue two loads for each multiply-add. Most of those
  hit a cache, but even the L1 cache cannot deliver values as fast as the SM can multiply them.

  Each element of `a` is loaded n times, and each of `b` m times. The next lessons remove those repeated loads.

predict:
  question: >-
    The two kernels run the same loop, and differ only in which of x and y is the row. How many times more sectors do
    the loads of row-on-x touch?
  answer: >-
    6.6 times. In each iteration a warp of row-on-x touches 32 sectors of a and one of b. A warp of column-on-x touches
    one of a and four of b.

try:
  - text: >-
      With a block one thread wide, the lanes of a warp differ in y. The two kernels change places: now row-on-x
      coalesces.
    set: {m: 64, n: 64, k: 64, block: 1x32}
    variant: row-on-x
    picture: warp
    expect:
      - {variant: row-on-x, holds: 2 * global_load_sectors == 5 * global_load_requests}
      - {variant: column-on-x, holds: 2 * global_load_sectors == 33 * global_load_requests}
  - text: >-
      With k = 4 each element of c takes 8 operations and 4 bytes. The points move to the left, where a kernel is
      memory-bound. Not every matrix product is limited by arithmetic.
    set: {m: 512, n: 512, k: 4}
    variant: column-on-x
    picture: roofline
    expect: {variant: column-on-x, holds: global_load_requests == 8 * global_store_requests}
  - text: >-
      The three sizes need not be equal, or multiples of the block. Threads outside c return at once.
    set: {m: 50, n: 37, k: 19}
    variant: column-on-x
    picture: launch
    expect: {verdict: correct}

source: matmul/01-naive.cu

opens_at_gpu_size: true
parameters:
  m: {about: rows of a and c, min: 1, max: 16384, default: {gpu: 2048, sim: 64}}
  n: {about: columns of c, min: 1, max: 16384, default: {gpu: 2048, sim: 64}}
  k: {about: terms of each sum, min: 1, max: 16384, default: {gpu: 1024, sim: 64}}

block: 32x8
grid: {cover: [n, m]}

buffers:
  a: {type: f32, rows: m, columns: k, fill: uniform}
  b: {type: f32, rows: k, columns: n, fill: uniform}
  c: {type: f32, rows: m, columns: n}

variants:
  - name: row-on-x
    about: The lanes of a warp go down a column of c.
    grid: {cover: [m, n]}
    steps:
      - {kernel: row_on_x, args: [a, b, c, m, n, k]}
  - name: column-on-x
    about: The lanes of a warp go along a row of c.
    steps:
      - {kernel: column_on_x, args: [a, b, c, m, n, k]}

check: {reference: matrix-product, inputs: [a, b], output: c, relative: 5e-5}
bytes: 4 * (m * k + k * n + m * n)
flops: 2 * m * n * k

expect:
  - {variant: row-on-x, holds: 2 * global_load_sectors == 33 * global_load_requests}
  - {variant: column-on-x, holds: 2 * global_load_sectors == 5 * global_load_requests}
  - {variant: row-on-x, holds: global_store_sectors == 32 * global_store_requests}
  - {variant: column-on-x, holds: global_store_sectors == 4 * global_store_requests}
  - {variant: column-on-x, faster_than: row-on-x, by: 2}

exercise:
  task: |
    Fortran and cuBLAS store a matrix **column by column**: in a matrix of m rows, the element at `row` and `column` has
    the index `column * m + row`. Write `by_columns`, which multiplies matrices that are stored in this way.

    The grid is large enough for either choice of x and y. With blocks 32 wide, all loads and stores must coalesce.
    Store each element of `c` only once, and use no atomics.
  starter: matmul/01-naive.starter.cu
  solution: matmul/01-naive.solution.cu
  fails: wrong
  hints:
    - Which two elements of `c` are neighbours in memory now? Give them to neighbouring lanes.
    - A column of `a` or `c` has m elements, and a column of `b` has k.
    - Take the row from x. Add up `a[i * m + row] * b[column * k + i]` in a local variable, and store that.
  grid: {cover: ["max(m, n)", "max(m, n)"]}
  buffers:
    a: {type: f32, rows: k, columns: m, fill: uniform}
    b: {type: f32, rows: n, columns: k, fill: uniform}
    c: {type: f32, rows: n, columns: m}
  check: {reference: matrix-product, inputs: [b, a], output: c, relative: 5e-5}
  steps:
    - {kernel: by_columns, args: [a, b, c, m, n, k]}
  cases:
    - {m: 1, n: 1, k: 1}
    - {m: 33, n: 50, k: 7}
    - {m: 41, n: 9, k: 70, block: 7x5}
    - {m: 96, n: 64, k: 32}
  require:
    - when: m == 96
      holds: global_load_sectors <= global_load_ideal_sectors && global_store_sectors <= global_store_ideal_sectors
      because: The lanes of a warp should go down a column, since that is how the elements lie in memory.
    - when: m == 96
      holds: global_store_sectors <= m * n / 8
      because: Keep the sum in a local variable, and store it once.
    - holds: global_atomics == 0
      because: Keep the sum in a local variable, and store it once.
