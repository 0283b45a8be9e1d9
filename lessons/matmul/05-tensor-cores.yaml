format: 1
title: Tensor cores
summary: A warp multiplies small matrices of 16-bit numbers in one step. That is faster, but less precise.
topics: [tensor cores, half precision, wmma]
requires: [warp tiles, rounding errors]
variant: half

theory: |
  ## A unit for matrix products

  Since Volta, nearly all of NVIDIA's GPUs have **tensor cores** in each SM. They take small matrices and compute
  `sums += a * b` at a far higher rate than the ordinary units. With all sizes 4096, on an H100, cuBLAS reaches
  [52](?) TFLOP/s in float, and [751](?) TFLOP/s on the tensor cores in half precision.

  But the factors must have fewer bits. The exponent's bits decide the range, and the fraction's bits the precision:

  | type | exponent | fraction | largest | rounding error |
  | --- | ---: | ---: | ---: | ---: |
  | `float` | 8 | 23 | 3.4e38 | 6e-8 |
  | `half` | 5 | 10 | 65,504 | 5e-4 |
  | bfloat16 | 8 | 7 | 3.4e38 | 4e-3 |

  The last column is the largest relative error of one rounding. `half` is more precise. bfloat16 has the range of a
  float, which is why neural networks are often trained with it.

  ## Fragments

  The `wmma` functions of `mma.h` are the simplest way to the tensor cores. They work on **fragments**: tiles of 16x16
  that lie in the registers of a **whole warp**. The fragment of sums is called the **accumulator**.

  ```cuda
  fragment<matrix_a, 16, 16, 16,
           half, row_major> x;
  fragment<matrix_b, 16, 16, 16,
           half, row_major> y;
  fragment<accumulator, 16, 16, 16,
           float> sums;

  fill_fragment(sums, 0);
  load_matrix_sync(x, a, pitch_of_a);
  load_matrix_sync(y, b, pitch_of_b);
  mma_sync(sums, x, y, sums);
  store_matrix_sync(c, sums, pitch_of_c,
                    mem_row_major);
  ```

  That one `mma_sync` is 4,096 multiply-adds. The rules are:

  - All 32 lanes must make each call together, with the same arguments.
  - An address must be a multiple of 32 bytes. The pitch, the distance between rows, is given in elements, and must be
    a multiple of 16 bytes.
  - There are no bounds tests.
  - Which lane holds which element is not specified.

  The kernel still uses [warp tiles](lesson:matmul/03-register-tiles). A warp's 32x64 elements are now 2x4 fragments, so
  each loaded fragment is used several times. The tiles in shared memory are filled with zeros at the edges. The results
  go to shared memory first, and the lanes store them from there with bounds tests.

  ## Add in float

  All variants get the same floats, and round them on the way into shared memory. The check allows a relative error of
  0.002.

  Rounding the **factors** does little harm here. Some are rounded up and some down, so in a long sum of positive terms
  most of the error cancels.

  Rounding the **sum** is worse. It is rounded again after each step, and the larger it grows, the more is lost each
  time. `half-sums` does that, and fails. Multiplying in 16 bits and adding in float is called **mixed precision**, and
  is the usual choice.

  ## The next limit

  The tensor cores must now wait for their data. This kernel still reads 4 bytes for each value, and loads and computes
  in turn. The next two lessons store the matrices in 16 bits, and are mostly about how to move them.

predict:
  question: >-
    bfloat16 rounds each factor by up to 0.4%, and the check allows 0.2%. Does it pass with sums of 1,024 terms? And
    with sums of 4?
  answer: >-
    It passes with 1,024 terms and fails with 4. The factors' errors have both signs, so they mostly cancel in a long
    sum. In a short one they do not.
  try: 1

try:
  - text: >-
      With four terms, the errors of the factors do not cancel. bfloat16 fails, while half, with three more bits,
      passes.
    set: {m: 64, n: 64, k: 4}
    variant: bfloat16
    expect:
      - {variant: bfloat16, verdict: wrong}
      - {variant: half, verdict: correct}
  - text: >-
      Inputs of up to 100,000 are beyond the range of half. They become infinity, and so does the result. bfloat16 has
      the range of a float.
    set: {m: 64, n: 64, k: 128, largest: 100000}
    variant: half
    expect:
      - {variant: half, verdict: wrong, says: got inf}
      - {variant: bfloat16, verdict: correct}
  - text: >-
      Inputs of up to 100 fit into a half, but sums of their products do not. Only half-sums overflows.
    set: {m: 64, n: 64, k: 128, largest: 100}
    variant: half-sums
    expect:
      - {variant: half-sums, verdict: wrong, says: got inf}
      - {variant: half, verdict: correct}

source: matmul/05-tensor-cores.cu

opens_at_gpu_size: true
parameters:
  m: {about: rows of a and c, min: 1, max: 16384, default: {gpu: 4096, sim: 128}}
  n: {about: columns of c, min: 1, max: 16384, default: {gpu: 4096, sim: 128}}
  k: {about: terms of each sum, min: 1, max: 16384, default: {gpu: 1024, sim: 128}}
  largest: {about: of the inputs, min: 1, max: 2^20, default: 1}

block: 256
grid: {cover: [n, m], per_block: [128, "max(threads / 2, 1)"]}

buffers:
  a: {type: f32, rows: m, columns: k, fill: &inputs {kind: uniform, high: largest}}
  b: {type: f32, rows: k, columns: n, fill: *inputs}
  c: {type: f32, rows: m, columns: n}

variants:
  - name: float
    about: Warp tiles on the ordinary units, as before.
    source: matmul/03-register-tiles-vectors.cu
    block: 256
    steps:
      - {kernel: vectors<true>, args: [a, b, c, m, n, k]}
  - name: half
    about: Multiplies in half and adds in float.
    needs: sm_70
    unusable: &odd_block
      when: threads != block.x || (threads != 64 && threads != 128 && threads != 256)
      because: the block is not 64, 128 or 256 threads along x, which this kernel needs to divide its tiles evenly.
    wrong: {when: largest > 65504, because: The inputs are beyond the range of half.}
    steps:
      - {kernel: "fragments<{threads}, half, float>", args: [a, b, c, m, n, k]}
  - name: bfloat16
    about: Multiplies in bfloat16 and adds in float.
    needs: sm_80
    unusable: *odd_block
    wrong: {when: k < 96 && m * n > 256, because: In a short sum the rounding errors of the factors do not cancel.}
    steps:
      - {kernel: "fragments<{threads}, __nv_bfloat16, float>", args: [a, b, c, m, n, k]}
  - name: half-sums
    about: Multiplies and adds in half.
    needs: sm_70
    unusable: *odd_block
    wrong:
      when: k > 256 || largest * largest * k > 65504
      because: A half has too few digits and too little range for such a sum.
    steps:
      - {kernel: "fragments<{threads}, half, half>", args: [a, b, c, m, n, k]}

check: {reference: matrix-product, inputs: [a, b], output: c, relative: 2e-3, absolute: 1e-6}
bytes: 4 * (m * k + k * n + m * n)
flops: 2 * m * n * k

expect:
  - {variant: half-sums, verdict: wrong}
  - {variant: float, holds: matrix_instructions == 0}
  - {variant: [half, bfloat16], runs: wmma.mma, holds: matrix_instructions > 0}
  - {variant: [half, bfloat16], on: sim, faster_than: float, by: 1.5}

exercise:
  task: |
    Here the inputs are `half` already, and `b` is stored transposed, with **n rows of k**. Rewrite `rows_by_rows` for
    the tensor cores, with `wmma`, and add in float.

    The sizes are multiples of the tiles, so fragments can go straight from and to global memory. A warp must load each
    value of its 32 rows of `a` and its 32 rows of `b` only once.
  starter: matmul/05-tensor-cores.starter.cu
  solution: matmul/05-tensor-cores.solution.cu
  fails: technique
  needs: sm_70
  hints:
    - The warp's 32x32 elements are four fragments of sums. Each step along k needs two fragments of `a` and two of `b`.
    - A row of `b` is a column of the second factor. Declare those fragments as `wmma::col_major`. Both pitches are k.
    - >-
      In each step, load from `&a[(top + 16 * i) * k + first]` and `&b[(left + 16 * i) * k + first]` for i = 0 and 1.
      Then call `mma_sync` for all four pairs.
  grid: {cover: [n, m], per_block: 32x32}
  unusable: {when: m % 32 || n % 32 || k % 16, because: "32 does not divide m and n, or 16 does not divide k."}
  buffers:
    a: {type: f16, rows: m, columns: k, fill: uniform}
    b: {type: f16, rows: n, columns: k, fill: uniform}
    c: {type: f32, rows: m, columns: n}
  check: {reference: row-products, inputs: [a, b], output: c, relative: 1e-4}
  steps:
    - {kernel: rows_by_rows, args: [a, b, c, m, n, k], block: 32}
  cases:
    - {m: 32, n: 32, k: 16}
    - {m: 32, n: 96, k: 48}
    - {m: 64, n: 32, k: 80}
    - {m: 96, n: 64, k: 64}
  require:
    - holds: matrix_instructions >= m * n * k / 4096
      because: All the products should come from the tensor cores.
    - holds: global_load_ideal_sectors <= 2 * m * n * k / 32 / 16
      because: Load two fragments of a and two of b in each step, and use each of them twice.
