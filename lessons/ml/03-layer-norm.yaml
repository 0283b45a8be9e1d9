format: 1
title: Layer norm
summary: How to compute a mean and a variance for each row, quickly and accurately.
topics: [layer norm, RMS norm, cancellation, backward pass]
requires: [softmax, rounding errors]
picture: details

theory: |
  ## Keep the numbers in range

  Values that pass through many layers tend to grow or shrink. **Layer normalization** gives each row a mean of 0 and a
  variance of 1. Then it applies a learned factor `gamma` and offset `beta` for each column:

  ```text
  rstd = 1 / sqrt(variance + 1e-5)
  y = (x - mean) * rstd * gamma + beta
  ```

  The **variance** is the mean of the squared distances from the mean. Its square root is the standard deviation, and
  `rstd` is short for "reciprocal standard deviation". The 1e-5 prevents a division by 0.

  The kernel works like that of [softmax](lesson:ml/02-softmax): a block reduces a row to two numbers, and every thread
  uses them.

  ## A formula that fails

  This formula gives the variance in one pass, from a sum and a sum of squares:

  ```text
  variance = mean of x² - mean²
  ```

  Take values within 1 of 1,000. A float has about seven digits, and these two terms agree in all of them:

  ```text
  mean of x²    1000000.|333
  mean²         1000000.|000
                 kept   | lost
  ```

  What is left is mostly rounding error. This is **cancellation**. The difference can even be negative, and its square
  root is then NaN.

  `two-pass` finds the mean first, and squares only the small distances. It is accurate, but reads the row once more.

  ## Welford's method

  Like online softmax, this keeps a result for the values **so far**, and corrects it with each new one:

  ```cuda
  float step = x - mean;
  count += 1;
  mean += step / count;
  squares += step * (x - mean);
  ```

  `squares` is the sum of the squared distances from the present mean, so no large number is ever subtracted from it.
  To combine the threads, the block first finds the row's mean. Each thread then adds `count * gap * gap`, where
  `gap` is the distance of its own mean from the row's.

  ## Keep the row in registers

  If the row fits into registers, a second pass over it costs no memory traffic. So `tuned` uses the method of
  `two-pass`.

  | variant | accurate | reads |
  | --- | --- | --- |
  | `naive` | no | 2 |
  | `two-pass` | yes | 3 |
  | `welford` | yes | 2 |
  | `tuned` | yes | 1 |

  For 8,192 rows of 4,096 on an H100, PyTorch's layer norm takes [129](?) µs, `tuned` [88](?) µs, and a copy [87](?) µs.

  ## RMS norm

  Many newer models leave out the mean and `beta`, and divide by the **root mean square**:

  ```text
  y = x / sqrt(mean of x² + 1e-5) * gamma
  ```

  That needs one reduction instead of two, and has no subtraction that could cancel.

  ## The backward pass

  Training also runs each layer backwards. This **backward pass** gets `dy`, which says how the model's error changes
  with each output. It computes the same for each input: the **gradient** `dx`. Every input affects its row's mean and
  variance, so `dx` needs two sums over the row as well. That kernel is the exercise.

predict:
  question: >-
    Adding 1,000 to every input does not change a layer norm's true result. Which kernels' results change?
  answer: >-
    Only the result of naive changes much. Its two terms grow to a million, while their difference stays near a third,
    and a float has too few digits for that.
  try: 1

try:
  - text: >-
      The values now lie between 999 and 1,001. The naive variance is now mostly rounding error. In the Output picture,
      whole rows are too large or too small.
    set: {rows: 32, columns: 1024, values: near-1000}
    variant: naive
    picture: output
    expect:
      - {variant: naive, verdict: wrong}
      - {variant: [two-pass, welford, tuned], verdict: correct}
  - text: >-
      This is the RMS norm of values near 1,000. The naive kernel is right again, and each warp passes one barrier
      instead of two.
    set: {rows: 32, columns: 1024, values: near-1000, norm: rms}
    variant: naive
    expect: {verdict: correct, holds: 32 * barriers == launched_threads}
  - text: >-
      An odd width leaves most rows misaligned. The tuned kernel is compiled again with loads of one float, and is still
      right.
    set: {rows: 32, columns: 1001}
    variant: tuned
    expect: {variant: tuned, verdict: correct, holds: global_load_sectors <= 5 * global_load_requests}

source: ml/03-layer-norm.cu
defines: {RMS: norm}

parameters:
  rows: {about: tokens, min: 1, max: 2^20, default: {gpu: 8192, sim: 32}}
  columns: {about: values of a token, min: 1, max: 2^15, default: {gpu: 4096, sim: 2048}}
  values: {about: where they lie, choices: [near-0, near-1000], default: near-0}
  norm: {choices: [layer, rms], default: layer}
  held: {about: floats for each thread of tuned, min: 4, max: 32, default: 16}

let:
  width: if(columns % 4 == 0, 4, 1)

block: 256
grid: {cover: rows, per_block: 1, unit: rows}

buffers:
  in:
    type: f32
    rows: rows
    columns: columns
    fill: {kind: uniform, low: 1000 * values - 1, high: 1000 * values + 1}
  gamma: {type: f32, count: columns, fill: {kind: uniform, low: 1, high: 2}}
  beta: {type: f32, count: columns, fill: {kind: uniform, low: -1, high: 1}}
  out: {type: f32, rows: rows, columns: columns}

variants:
  - name: naive
    about: One pass for the sum and the sum of squares.
    wrong: {when: values == 1 && norm == 0 && columns > 1, because: the variance is lost by cancellation.}
    unusable: &whole-warps
      when: block.x % 32 != 0 || grid.x > rows
      because: the block is not made of whole warps, or there are more blocks than rows.
    steps:
      - {kernel: norm_naive, args: [in, gamma, beta, out, columns]}
  - name: two-pass
    about: The mean first, and then the distances from it.
    unusable: *whole-warps
    steps:
      - {kernel: norm_two_pass, args: [in, gamma, beta, out, columns]}
  - name: welford
    about: One accurate pass, with a running mean.
    unusable: *whole-warps
    steps:
      - {kernel: norm_welford, args: [in, gamma, beta, out, columns]}
  - name: tuned
    about: The row stays in registers, and is read once.
    block: min(round_up(ceil_div(columns, held), 32), 1024)
    grid: {auto: rows}
    steps:
      - kernel: "norm_tuned<{block.x}, {width}, {ceil_div(columns, width * block.x)}>"
        args: [in, gamma, beta, out, columns]

check:
  reference:
    source: ml/03-layer-norm.reference.cu
    block: 32
    grid: {auto: rows}
    steps:
      - {kernel: norm_reference, args: [in, gamma, beta, out, columns, norm]}
  output: out
  absolute: 5e-3
bytes: 2 * 4 * rows * columns

expect:
  - {verdict: correct}
  - {variant: [naive, welford], holds: global_load_sectors == (2 + 2) * global_store_sectors}
  - {variant: two-pass, holds: global_load_sectors == (3 + 2) * global_store_sectors}
  - {variant: tuned, holds: global_load_sectors == (1 + 2) * global_store_sectors && local_requests == 0}
  - {variant: [naive, two-pass, welford], on: sim, slower_than: tuned, by: 1.3}

exercise:
  task: |
    Write the backward pass. The forward pass has saved each row's `mean` and `rstd`; here they are random numbers, so
    do not compute them again. For each row:

    ```text
    h  = (x - mean) * rstd
    g  = dy * gamma
    a  = mean of g
    b  = mean of g * h
    dx = rstd * (g - a - h * b)
    ```

    Each block has one row, and its size is any multiple of 32. **Find both sums in one pass**, so that the inputs are
    read at most twice, with coalesced loads. Write `dx` once, and use no atomics.
  starter: ml/03-layer-norm.starter.cu
  solution: ml/03-layer-norm.solution.cu
  fails: wrong
  hints:
    - Which of the five lines need the whole row? Everything before them is one loop, and everything after them another.
    - >-
      In the first loop each thread adds up `g` and `g * h` for its columns. Every thread then needs both of the block's
      sums. If both reductions use the same shared array, they need a barrier between them.
    - >-
      Reduce both sums by shuffles, let lane 0 store them in a shared `float2` for its warp, and wait. Then every warp
      reduces those, and divides by `columns`. The second loop computes `g` and `h` again.
  buffers:
    in: {type: f32, rows: rows, columns: columns, fill: {kind: uniform, low: -1, high: 2}}
    d_out: {type: f32, rows: rows, columns: columns, fill: {kind: uniform, low: -1, high: 2}}
    gamma: {type: f32, count: columns, fill: {kind: uniform, low: 1, high: 2}}
    means: {type: f32, count: rows, fill: uniform}
    rstds: {type: f32, count: rows, fill: {kind: uniform, low: 1, high: 2}}
    d_in: {type: f32, rows: rows, columns: columns}
  bytes: 3 * 4 * rows * columns
  unusable: *whole-warps
  steps:
    - {kernel: norm_backward, args: [in, d_out, gamma, means, rstds, d_in, columns]}
  check:
    reference:
      source: ml/03-layer-norm.reference.cu
      block: 32
      grid: {auto: rows}
      steps:
        - {kernel: backward_reference, args: [in, d_out, gamma, means, rstds, d_in, columns]}
    output: d_in
    absolute: 2e-4
  cases:
    - {rows: 3, columns: 100}
    - {rows: 1, columns: 1, block: 32}
    - {rows: 5, columns: 1001, block: 96}
    - {rows: 2, columns: 1500, block: 1024}
    - {rows: 4, columns: 8192}
  require:
    - when: columns == 8192
      holds: global_load_sectors <= 6 * rows * columns / 8 + 256 * rows
      because: Add up both sums in one loop, with neighbouring lanes on neighbouring columns.
    - when: columns == 8192
      holds: global_store_sectors <= rows * columns / 8
      because: Write each element of dx once, with neighbouring lanes on neighbouring columns.
    - holds: global_atomics + shared_atomics == 0
      because: Combine the threads' sums by shuffles or a tree, without atomics.
