format: 1
title: mma.sync and swizzled tiles
summary: The tensor cores' own instruction, which lane holds which element, and tiles without bank conflicts.
topics: [mma, ldmatrix, swizzling]
requires: [tensor cores, asynchronous copies, bank conflicts, inline PTX]
variant: ldmatrix

theory: |
  ## The instruction behind wmma

  [`wmma`](lesson:matmul/05-tensor-cores) hides where a fragment's elements are. The PTX instruction `mma.sync`
  specifies it. So a kernel can lay out its tiles as it likes, and continue to compute with the results in registers.

  From here on all matrices are bfloat16, and `b` is stored **transposed**, with n rows of k. Then both factors are read
  along k. Each row starts at a multiple of 16 bytes.

  ## Which lane holds what

  `mma.sync.aligned.m16n8k16` multiplies 16x16 values of `a` by 16x8 of `b`. Its operands and its result are made of 8x8
  matrices. In each of them, a lane holds a **pair** of neighbouring elements:

  ```text
  the lane that holds each element

  column  0 1   2 3   4 5   6 7
  row 0    0     1     2     3
  row 1    4     5     6     7
  ...
  row 7   28    29    30    31
  ```

  A pair of bfloat16 fills one register.

  | operand | 8x8 matrices | registers |
  | --- | --- | ---: |
  | `a` | upper left, lower left, upper right, lower right | 4 |
  | `b`, 8 of its rows | left, right | 2 |
  | sums, in float | upper, lower | 4 |

  The Warp picture draws these layouts.

  ## ldmatrix

  In `loads`, each lane fetches its own pairs, 4 bytes at a time. `ldmatrix` loads four whole 8x8 matrices with one
  instruction. Each lane gives the address of **one row** of 16 bytes, and gets back its pairs from all four. Lanes 0 to
  7 name the rows of the first matrix, lanes 8 to 15 those of the second, and so on.

  ## The conflict

  A row of the tile holds 64 values. That is 128 bytes, which cover each of the 32 banks exactly once. Think of it as 8
  **pieces** of 16 bytes. One 8x8 matrix is the same piece of 8 rows, and those all lie in the same four banks: an 8-way
  bank conflict.

  ## Swizzling

  [Padding](lesson:italian/04-shared-transpose) would remove the conflict. But it takes more memory, and rows no longer
  start at multiples of 128 bytes. A **swizzle** only reorders the pieces within each row:

  ```cuda
  place = piece ^ (row % 8);
  ```

  ```text
  the piece at each place

  row 0   0 1 2 3 4 5 6 7
  row 1   1 0 3 2 5 4 7 6
  row 2   2 3 0 1 6 7 4 5
  row 3   3 2 1 0 7 6 5 4
  ...
  ```

  Follow piece 0: it has a different place in each row. So the 8 rows of a matrix cover all banks once. A copy along a
  row still covers all of them too. Writers and readers must use the same function.

  The copies are [a pipeline](lesson:matmul/04-async-pipeline) of `cp.async`. This is the usual design for the Ampere
  generation. On an H100 `mma.sync` cannot reach the full rate of the tensor cores. That needs the instructions of the
  next lesson.

predict:
  question: >-
    ldmatrix reads its fragments with a quarter of the instructions that loads needs. Is it much faster?
  answer: >-
    No. Both have 8-way bank conflicts, so both take the same number of wavefronts, and those are the limit. Only the
    swizzle removes them.

try:
  - text: >-
      There is one block and one step. The Warp picture shows which lane holds each element of a fragment. Step back to
      an
      ldmatrix: it takes 32 wavefronts here, and 4 in swizzled.
    set: {m: 128, n: 128, k: 64}
    variant: ldmatrix
    picture: warp
    expect:
      - {variant: ldmatrix, holds: shared_wavefronts > 4 * shared_ideal_wavefronts}
      - {variant: swizzled, holds: shared_wavefronts == shared_ideal_wavefronts}
  - text: >-
      A copy at the end of a row reads only the bytes that are left, and fills the rest of its piece with zeros. Every
      element matches.
    set: {m: 50, n: 37, k: 75}
    variant: swizzled
    picture: output
    expect: {verdict: correct}

source: matmul/06-mma.cu
needs: sm_80

opens_at_gpu_size: true
parameters:
  m: {about: rows of a and c, min: 1, max: 16384, default: {gpu: 4096, sim: 128}}
  n: {about: rows of b, min: 1, max: 16384, default: {gpu: 4096, sim: 128}}
  k: {about: terms of each sum, min: 1, max: 16384, default: {gpu: 1024, sim: 192}}

block: 128
grid: {cover: [n, m], per_block: [128, threads]}

buffers:
  a: {type: bf16, rows: m, columns: k, pitch: "round_up(k, 8)", fill: {kind: uniform, low: -1, high: 1}}
  b: {type: bf16, rows: n, columns: k, pitch: "round_up(k, 8)", fill: {kind: uniform, low: -1, high: 1}}
  c: {type: bf16, rows: m, columns: n, pitch: "round_up(n, 8)"}

variants:
  - name: loads
    about: Each lane loads its own pairs from shared memory.
    unusable: &odd_block
      when: threads != block.x || (threads != 64 && threads != 128 && threads != 256)
      because: the block is not 64, 128 or 256 threads along x, which this kernel needs to divide its tiles evenly.
    steps:
      - &launch
        kernel: "by_mma<{threads}, false, false, 2>"
        args: [a, b, c, m, n, k]
        shared: 2 * (threads + 128) * 128
        large_shared: true
  - name: ldmatrix
    about: One instruction loads four 8x8 matrices.
    unusable: *odd_block
    steps:
      - {<<: *launch, kernel: "by_mma<{threads}, true, false, 2>"}
  - name: swizzled
    about: The same, with the pieces of each row reordered.
    unusable: *odd_block
    steps:
      - {<<: *launch, kernel: "by_mma<{threads}, true, true, 2>"}

# Rounding the result to bfloat16 alone can be off by 2^-8.
check: {reference: row-products, inputs: [a, b], output: c, relative: 4e-3, absolute: 0.02}
bytes: 2 * (m * k + k * n + m * n)
flops: 2 * m * n * k

expect:
  - {runs: mma.sync}
  - {variant: loads, avoids: ldmatrix}
  - {variant: [loads, ldmatrix], holds: shared_wavefronts > 4 * shared_ideal_wavefronts}
  - {variant: swizzled, holds: shared_wavefronts == shared_ideal_wavefronts}
  - {variant: ldmatrix, on: sim, close_to: loads, by: 1.4}
  - {variant: swizzled, faster_than: ldmatrix, by: 1.3}

exercise:
  task: |
    Finish `one_warp`, in which one warp computes 16x16 elements in float. Load its fragments with `load_matrices`,
    multiply with `mma`, and store each lane's sums in their places.

    Its tiles are only **64 bytes** wide, so the lesson's swizzle does not fit. Change `place` so that neither the
    stores nor `ldmatrix` have a bank conflict. Padding is not allowed: keep the two tiles, with their 2,048 bytes in
    all.
  starter: matmul/06-mma.starter.cu
  solution: matmul/06-mma.solution.cu
  fails: wrong
  given: [load_matrices, mma]
  hints:
    - >-
      Get the result right first. A step has two halves of 16 along k. In half `h`, lane `l` gives the address of row
      `l % 16` and piece `2 * h + l / 16`, in both tiles.
    - >-
      Registers 0 and 2 of `b` make the left 8 columns, and 1 and 3 the right. Sum `i` of a lane belongs in row
      `lane / 4 + i / 2 * 8` and column `lane % 4 * 2 + i % 2`.
    - >-
      Two rows together cover the banks once, so rows 0, 2, 4 and 6 use the same banks. Give each of those four a
      different order: `piece ^ (row / 2 % 4)`.
  grid: {cover: [n, m], per_block: 16x16}
  unusable: {when: m % 16 || n % 16 || k % 32, because: "16 does not divide m and n, or 32 does not divide k."}
  buffers:
    a: {type: bf16, rows: m, columns: k, fill: uniform}
    b: {type: bf16, rows: n, columns: k, fill: uniform}
    c: {type: f32, rows: m, columns: n}
  check: {reference: row-products, inputs: [a, b], output: c, relative: 1e-4}
  steps:
    - {kernel: one_warp, args: [a, b, c, m, n, k], block: 32}
  cases:
    - {m: 16, n: 16, k: 32}
    - {m: 16, n: 48, k: 96}
    - {m: 48, n: 32, k: 64}
    - {m: 64, n: 64, k: 128}
  require:
    - holds: matrix_instructions >= m * n * k / 2048
      because: All the products should come from mma.
    - holds: runs.ldmatrix >= 2 * m * n * k / 4096
      because: Load the fragments of both tiles with load_matrices.
    - holds: shared_bytes == 2048
      because: Keep both tiles as large as they are, and only reorder the pieces within them.
    - holds: shared_wavefronts <= shared_ideal_wavefronts
      because: The same piece of 8 rows should cover all 32 banks, and so should two whole rows.
