format: 1
title: Quantization
summary: With weights of one byte, a model reads a quarter as much, and its results get a small error.
topics: [quantization, int8, dp4a]
requires: [matrix times vector, fusion]
picture: details

theory: |
  ## Memory is the limit

  A language model writes one token at a time. This is called **decoding**, and most of it is
  [a matrix times a vector](lesson:slovak/03-warp-shuffle): `y = W x`. The numbers in `W` are the model's **weights**.
  Each is read once, for one multiplication and one addition. So the time is the size of the weights divided by the
  memory's bandwidth, and only smaller weights can shorten it.

  ## A byte and a scale

  **Quantization** stores each weight as a small integer. One float for each row, the **scale**, turns that integer back
  into a weight:

  ```text
  scale = largest |w| of the row / 127
  q     = round(w / scale)

  w     0.50  -1.27   0.013   scale 0.01
  q       50   -127       1
  back  0.50  -1.27   0.010
  ```

  The weights are quantized once, when the model is prepared, so the times here do not include that.

  `int8` loads the bytes, and turns them into floats in registers. The scale is the same for the whole row, so it is
  applied once, to the sum.

  ## Four products at once

  With a quarter of the bytes, the conversions and multiplications begin to matter. If `x` is quantized too, the loop
  needs no floats:

  ```cuda
  sum = __dp4a(a, b, sum);
  ```

  This treats each of the two ints as four signed bytes, multiplies them in pairs, and adds all four products to `sum`.
  That is one instruction, and exact. Both scales are applied at the end.

  `x` is new for each token, so the variant `dp4a` must quantize it each time. That is a second launch here. Real
  programs [fuse](lesson:ml/01-fusion) it into the kernel that makes `x`.

  | variant | bytes a weight | rounded |
  | --- | --- | --- |
  | `float` | 4 | nothing |
  | `int8` | 1 | W |
  | `dp4a` | 1 | W and x |

  ## The error

  Rounding moves each weight by up to half of the scale. These errors have both signs, so they partly cancel, as the
  products themselves do. With our evenly spread weights, the error of a result is about 0.4% of a typical result.
  Rounding `x` as well makes that 0.6%. Each bit that you take away doubles the error.

  The check compares with the exact product, and allows a difference of 1. A typical result is about 20. The Output
  picture shows each value beside the expected one.

  Real weights are not spread evenly. One **outlier**, a weight far larger than the rest, makes its row's scale large,
  and most other weights then round to a few values near 0. So formats with 4 bits keep a scale for each **group** of 32
  to 128 weights.

  ## When it does not help

  With many tokens at once, each weight is used many times. The work is then a matrix product, whose limit is
  arithmetic, and it belongs on [the tensor cores](lesson:matmul/05-tensor-cores). Those can multiply bytes too.

predict:
  question: >-
    The int8 kernel does all the multiplications of the float one, and converts every weight as well. On a large matrix,
    is it slower?
  answer: >-
    No, it is much faster. The float kernel spends its time waiting for memory, and int8 reads a quarter of the weights'
    bytes. The extra arithmetic fits into the time that is left.
  try: 1

try:
  - text: >-
      With a larger matrix, the bytes decide the time. Compare the times, and then the errors in the Output picture.
    set: {rows: 4096}
    variant: int8
    expect: {variant: [int8, dp4a], faster_than: float, by: 1.3}
  - text: >-
      Now only the integers from -7 to 7 are used, as with 4 bits. The scale is 18 times as large, and so is the error.
      Each weight still takes a byte here. In the exercise, a byte holds two.
    set: {bits: four}
    variant: int8
    picture: output
    expect: {variant: [int8, dp4a], verdict: wrong}
  - text: >-
      With a tiny matrix, the launch that quantizes x costs more than dp4a can save.
    set: {rows: 8, columns: 1024}
    variant: dp4a
    expect: {variant: int8, faster_than: dp4a, by: 1.2}

source: ml/04-quantization.cu

parameters:
  rows: {about: outputs, min: 1, max: 2^16, default: {gpu: 16384, sim: 1024}}
  columns: {about: inputs, min: 16, max: 8192, default: 4096}
  bits: {about: of a weight, choices: [eight, four], default: eight}

let:
  limit: if(bits == 0, 127, 7)

block: 256
grid: {cover: rows, per_block: "max(block.x / 32, 1)", unit: rows}

buffers:
  weights: {type: f32, rows: rows, columns: columns, fill: {kind: uniform, low: -1, high: 1}}
  x: {type: f32, count: columns, fill: {kind: uniform, low: -1, high: 1}}
  quantized: {type: i8, rows: rows, columns: columns}
  scales: {type: f32, count: rows}
  x_quantized: {type: i8, count: columns}
  x_scale: {type: f32, count: 1}
  y: {type: f32, count: rows}

variants:
  - name: float
    about: Four bytes for each weight.
    unusable: &shapes
      when: block.x % 32 != 0 || columns % 16 != 0
      because: the block is not made of whole warps, or a row's length is not a multiple of 16.
    steps:
      - {kernel: product_float, args: [weights, x, y, rows, columns]}
  - name: int8
    about: One byte for each weight, and arithmetic in floats.
    unusable: *shapes
    wrong: &coarse {when: bits == 1 && columns >= 1024, because: 15 levels are too few for this tolerance.}
    steps:
      - &prepare {kernel: quantize, setup: true, grid: rows, block: 128, args: [weights, quantized, scales, columns, limit]}
      - {kernel: product_int8, args: [quantized, scales, x, y, rows, columns]}
  - name: dp4a
    about: Quantizes x too, and multiplies four bytes in one instruction.
    unusable: *shapes
    wrong: *coarse
    steps:
      - *prepare
      - {kernel: quantize, grid: 1, block: 1024, args: [x, x_quantized, x_scale, columns, 127]}
      - {kernel: product_dp4a, args: [quantized, scales, x_quantized, x_scale, y, rows, columns]}

check: {reference: matrix-vector, inputs: [weights, x], output: y, absolute: 1}
flops: 2 * rows * columns

expect:
  - {verdict: correct}
  - {variant: [int8, dp4a], on: gpu, faster_than: float, by: 1.5}
  - {variant: [int8, dp4a], on: sim, faster_than: float, by: 1.15}
  - {variant: int8, avoids: dp4a}
  - {variant: dp4a, runs: dp4a, holds: launches == 2}

exercise:
  task: |
    These weights have 4 bits, and a 32-bit word holds eight. The low 4 bits of its four bytes are the first four
    weights, and the high 4 bits are the next four. They hold a number `q` from 0 to 15, which stands for `q - 8`. `x`
    is already an array of signed bytes.

    The starter is right. **Make all the products with `__dp4a`**, and unpack four weights at a time.
    Load both arrays at least 4 bytes at a time.
  starter: ml/04-quantization.starter.cu
  solution: ml/04-quantization.solution.cu
  fails: technique
  hints:
    - Which single `&` turns a word into four bytes, each with one weight? Which four bytes of `x` belong to them?
    - >-
      The mask is `0x0f0f0f0f`. Subtracting `0x08080808` would borrow from the neighbouring bytes. But the sum of
      `(q - 8) * x` is the sum of `q * x`, minus 8 times the sum of `x`.
    - >-
      Load `int2 v = ((const int2 *)x)[w]`. Multiply the first four weights with `v.x` and the next four with `v.y`, as
      `int`, so that the bytes are signed. `__dp4a(0x01010101, v.x, s)` adds up four bytes of `x`.
  buffers:
    weights: {type: u8, rows: rows, columns: columns / 2, fill: {kind: uniform, low: 0, high: 256}}
    scales: {type: f32, count: rows, fill: {kind: uniform, low: 1, high: 2}}
    x: {type: i8, count: columns, fill: {kind: uniform, low: -128, high: 128}}
    y: {type: f32, count: rows}
  unusable: *shapes
  steps:
    - {kernel: product_4bit, args: [weights, scales, x, y, rows, columns]}
  check:
    reference:
      source: ml/04-quantization.reference.cu
      block: 32
      grid: {auto: rows}
      steps:
        - {kernel: product_4bit_reference, args: [weights, scales, x, y, columns]}
    output: y
    relative: 1e-6
    absolute: 0.25 # for sums in float. One wrong product changes a result by at least 1
  cases:
    - {rows: 1, columns: 16}
    - {rows: 13, columns: 272, block: 96}
    - {rows: 33, columns: 1040, block: 1024}
    - {rows: 8, columns: 8192}
  require:
    - when: columns == 8192
      holds: runs.dp4a >= rows * columns / 128
      because: Make the products with __dp4a, four in each call.
    - when: columns == 8192
      holds: global_load_requests <= min(6 * rows * columns / 256, global_load_ideal_sectors / 4) + 4 * rows
      because: Load at least four bytes at a time, of the weights and of x.
    - when: columns == 8192 # not all instructions, since a char4 takes many in PTX and none in machine code
      holds: runs.shr + runs.and.b16 + runs.bfe <= 5 * rows * columns / 256
      because: Unpack four weights with one shift and one mask, and not one by one.
    - when: columns == 8192 # with room for __vsubss4, which makes masks of its own
      holds: runs.and.b32 <= 11 * rows * columns / 256
      because: Those are masks. Unpack four weights with one mask, and not one by one.
