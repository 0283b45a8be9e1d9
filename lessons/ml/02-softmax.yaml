format: 1
title: Softmax
summary: The formula gives NaN. Fix that, and then read each row once instead of three times.
topics: [softmax, online softmax, overflow]
requires: [warp shuffles, reduction, fusion]
picture: details

theory: |
  ## From scores to probabilities

  A model gives a score, called a **logit**, to each word that could come next. **Softmax** turns a row of scores into
  positive numbers whose sum is 1:

  ```text
  y[c] = exp(x[c]) / sum of exp(x)
  ```

  `naive` computes just that, and its output is all NaN, "not a number". To see why, select it, press `X` for
  [the debugger](lesson:tools/01-debugging), and then `w`. It stops at the first operation that makes a NaN.

  The largest float is about 3.4e38, which is `exp(88.7)`. Our logits lie between 90 and 100, so each exponential
  **overflows**: it becomes infinity. Infinity divided by infinity is NaN.

  ## Subtract the maximum

  Subtracting one number from a whole row changes nothing, since the same factor appears in the numerator and in the
  denominator. So subtract the row's maximum. No exponential is then above 1, and the sum is at least 1.

  `safe` does so in three passes: the maximum, the sum, the output.

  ## Share the row

  With a thread for each row, neighbouring lanes read addresses a whole row apart. `warp` gives each row a warp, so the
  loads coalesce, and combines the lanes by [shuffles](lesson:slovak/03-warp-shuffle). `__shfl_xor_sync` exchanges
  values in pairs, which leaves the result in every lane.

  A warp suits short rows. For long ones a block is better: the GPU then works on fewer rows at once, so a row is more
  likely to be in the cache for its next pass.

  ## The online form

  The sum seems to need the maximum first. But it can use the maximum **so far**, and be corrected when a larger one
  comes:

  ```text
  x     top   sum
  2      2    1
  1      2    1 + e^-1
  5      5    (1 + e^-1) * e^-3 + 1
  ```

  The same rule combines any two parts of a row, so it also works between lanes and warps:

  ```cuda
  top = fmaxf(a.top, b.top);
  sum = a.sum * expf(a.top - top)
      + b.sum * expf(b.top - top);
  ```

  This is **online softmax**. It saves a pass here, and makes [fast attention](lesson:ml/05-attention) possible.

  ## Read it once

  A row of 4,096 floats fits into a block's registers: 16 for each of 256 threads. `tuned` loads them with
  [vector loads](lesson:ml/01-fusion), and never reads the row again. `held` is the number of floats for each thread,
  and the block's size follows from it.

  | variant | for each row | reads |
  | --- | --- | --- |
  | `safe` | a thread | 3 |
  | `warp` | a warp | 3 |
  | `online` | a block | 2 |
  | `tuned` | a block | 1 |

  One read and one write is what a copy does, so a copy's time is the goal. For 8,192 rows of 4,096 on an H100, a copy
  takes [87](?) µs, `tuned` also [87](?) µs, and PyTorch's softmax [114](?) µs. Set `rows` and `columns` to those sizes
  to compare. Rows too long for the registers need the two reads of `online`.

  The last two kernels use `__expf`, which is a fast approximation in hardware. Its relative error grows as the argument
  gets further from 0. Here those are the smallest terms, which matter least.

predict:
  question: >-
    Large logits overflow. Is the naive kernel safe if all logits are very small, near -200?
  answer: >-
    No. exp(-200) is too small for a float and becomes 0, so the kernel divides 0 by 0, which is NaN too. Subtracting
    the maximum fixes both cases.
  try: 2

try:
  - text: >-
      With logits near 0, the naive kernel is right. A test with small random numbers would never find its bug.
    set: {rows: 32, columns: 256, logits: near-0}
    variant: naive
    expect: {verdict: correct}
  - text: >-
      Near -200 every exponential is 0. Press `X` and then `w`, and compare the operands of the division with those
      before.
    set: {rows: 32, columns: 256, logits: near-minus-200}
    variant: naive
    expect:
      - {variant: naive, verdict: wrong, says: nan}
      - {variant: [safe, warp, online, tuned], verdict: correct}
  - text: >-
      There are many short rows. A block of 256 has work for only 32 threads, but all its warps still take part in the
      reduction. Now a warp for each row is faster.
    set: {rows: 4096, columns: 32}
    variant: warp
    expect: {variant: warp, faster_than: online, by: 1.3}

source: ml/02-softmax.cu

parameters:
  rows: {min: 1, max: 2^20, default: {gpu: 8192, sim: 32}}
  columns: {about: logits in a row, min: 1, max: 2^15, default: {gpu: 4096, sim: 1024}}
  logits: {about: where they lie, choices: [near-100, near-0, near-minus-200], default: near-100}
  held: {about: floats for each thread of tuned, min: 4, max: 32, default: 16}

let:
  widest: if(columns == 1, 10^6, 2000) # of the exercise, in which one logit far below 0 tests the first maximum
  highest: if(logits == 0, 100, if(logits == 1, 5, -195))
  width: if(columns % 4 == 0, 4, 1)

block: 256
grid: {cover: rows, unit: rows}

buffers:
  in: {type: f32, rows: rows, columns: columns, fill: {kind: uniform, low: highest - 10, high: highest}}
  out: {type: f32, rows: rows, columns: columns}

variants:
  - name: naive
    about: The formula as it is written, with a thread for each row.
    wrong: {when: logits != 1, because: the exponentials are outside the range of a float.}
    steps:
      - {kernel: softmax_naive, args: [in, out, rows, columns]}
  - name: safe
    about: Subtracts the row's maximum first.
    steps:
      - {kernel: softmax_safe, args: [in, out, rows, columns]}
  - name: warp
    about: A warp for each row, so that loads and stores coalesce.
    grid: {cover: rows, per_block: "max(block.x / 32, 1)", unit: rows}
    unusable: &whole-warps {when: block.x % 32 != 0, because: the block is not made of whole warps.}
    steps:
      - {kernel: softmax_warp, args: [in, out, rows, columns]}
  - name: online
    about: A block for each row, and one pass for the maximum and the sum.
    source: ml/02-softmax-online.cu
    grid: {cover: rows, per_block: 1, unit: rows}
    unusable: *whole-warps
    steps:
      - {kernel: softmax_online, args: [in, out, rows, columns]}
  - name: tuned
    about: The row stays in registers, and is read once.
    source: ml/02-softmax-online.cu
    block: min(round_up(ceil_div(columns, held), 32), 1024)
    grid: {auto: rows}
    steps:
      - kernel: "softmax_tuned<{block.x}, {width}, {ceil_div(columns, width * block.x)}>"
        args: [in, out, columns]

check:
  reference:
    source: ml/02-softmax.reference.cu
    block: 32
    grid: {auto: rows}
    steps:
      - {kernel: softmax_reference, args: [in, out, columns]}
  output: out
  relative: 2e-4
bytes: 2 * 4 * rows * columns

expect:
  - {variant: naive, verdict: wrong, says: nan}
  - {variant: safe, holds: global_load_sectors == 8 * global_load_ideal_sectors}
  - {variant: warp, faster_than: safe, by: 3, holds: global_load_sectors == 3 * global_store_sectors}
  - {variant: online, holds: global_load_sectors == 2 * global_store_sectors}
  - {variant: tuned, faster_than: warp, by: 1.2, holds: global_load_sectors == global_store_sectors && local_requests == 0}

exercise:
  task: |
    To measure a language model's error, training needs this number for each row: `log(sum of exp(x))`, called
    **log-sum-exp**. The starter overflows.

    Make it right for logits of any size, and **read each element only once**, with coalesced loads. Keep a warp for
    each row. Rows may be shorter than a warp, or far too long to keep, so use no local or shared array for the row.
  starter: ml/02-softmax.starter.cu
  solution: ml/02-softmax.solution.cu
  fails: wrong
  hints:
    - The result is `top + logf(sum)`, where `sum` adds up `expf(x - top)`. What must happen to `sum` when `top` grows?
    - >-
      Let each lane keep its own `top` and `sum`. If a short row gives NaN, press `X` and `w`: what does a lane with
      no element compute?
    - >-
      Start `top` at `-FLT_MAX`. In the loop, `sum = sum * expf(top - new_top) + expf(value - new_top)`. After it, find
      the warp's maximum, multiply each lane's sum by `expf(top - row_top)`, and add the sums.
  buffers:
    in:
      type: f32
      rows: rows
      columns: columns
      fill: {kind: uniform, low: "if(logits == 0, -widest, highest - 10)", high: "if(logits == 0, widest, highest)"}
    out: {type: f32, count: rows}
  bytes: 4 * rows * columns
  grid: {cover: rows, per_block: "max(block.x / 32, 1)", unit: rows}
  unusable: *whole-warps
  steps:
    - {kernel: log_sum_exp, args: [in, out, rows, columns]}
  check:
    reference:
      source: ml/02-softmax.reference.cu
      block: 32
      grid: {auto: rows}
      steps:
        - {kernel: log_sum_exp_reference, args: [in, out, columns]}
    output: out
    absolute: 1e-3
    relative: 1e-6
  cases:
    - {rows: 9, columns: 100}
    - {rows: 24, columns: 1}
    - {rows: 13, columns: 5, block: 96, logits: near-minus-200}
    - {rows: 33, columns: 1001, block: 1024, logits: near-0}
    - {rows: 2, columns: 2^15, block: 32}
  require:
    - when: columns % 128 == 0
      holds: global_load_sectors <= rows * columns / 8 + 8 * rows
      because: Read the row once, with neighbouring lanes on neighbouring elements. Correct the sum when the maximum grows.
    - holds: local_requests == 0 && shared_bytes <= 8192
      because: Keep only a maximum and a sum for each lane, and no copy of the row.
