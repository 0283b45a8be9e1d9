format: 1
title: Kernel fusion
summary: One kernel for three simple operations moves less than half the bytes of three kernels.
topics: [fusion, vector loads, GELU]
requires: [bandwidth, coalescing, patterns/01-roofline]
picture: details

theory: |
  ## One line, three kernels

  A neural network keeps its data in matrices, with a row for each **token**, such as a word of a text. Between its
  matrix products, it computes lines like this one:

  ```text
  out = gelu(x + bias) + residual
  ```

  `bias` has one number for each column. GELU is a smooth form of `max(x, 0)`. The **residual** is an earlier matrix
  that is added back.

  A framework such as PyTorch runs one operation at a time, so it launches three kernels. Each reads its input from
  device memory, and writes its result there for the next one to read.

  ```text
  separate
   x ─▶ add ─▶ biased
   biased ─▶ gelu ─▶ activated
   activated, residual ─▶ add ─▶ out

  fused
   x, residual ─▶ add gelu add ─▶ out
  ```

  ## Count the bytes

  These operations do little arithmetic for each byte, so on [the roofline](lesson:patterns/01-roofline) they are
  memory-bound. Their time depends on the number of matrices that they move. The bias is small and stays in the cache.

  | variant | reads | writes | launches |
  | --- | --- | --- | --- |
  | `separate` | 4 | 3 | 3 |
  | `fused` | 2 | 1 | 1 |

  **Fusion** puts several operations into one kernel, so that the values between them stay in registers. Here the kernel
  then moves 3 matrices instead of 7. It also needs no memory for `biased` and `activated`.

  The GB/s in the results count only the 3 that any solution must move. `separate` keeps the memory just as busy,
  but mostly with work that is not needed.

  For a single token the matrices are tiny, and [the cost of a launch](lesson:russian/03-launch-overhead) is nearly all
  of the time. Fusion helps there too.

  ## Sixteen bytes at a time

  Memory reaches its full speed only when many bytes are requested at the same time. A thread of `fused` asks for 4
  bytes of each matrix and then waits. A **vector load** asks for 16 in one instruction:

  ```cuda
  float4 v = *(const float4 *)&x[first];
  ```

  The same sectors are read, with a quarter of the requests, threads and index arithmetic.

  The address must be a multiple of 16, or the kernel faults. `cudaMalloc` returns such an address, so `first` must be a
  multiple of 4. For the bias that holds only if the width is a multiple of 4, and `vector` has a plain loop for other
  widths. This is one reason why models have widths such as 4,096.

  ## What can be fused

  An operation in which each output needs only the inputs at the same index is **elementwise**. Any chain of those can
  be fused, and compilers such as `torch.compile` do it for you. Such a chain can also be the last step of a matrix
  product, where it is called an **epilogue**.

  It is harder when an output needs a whole row, because threads must then work together. The next lessons do that.

predict:
  question: >-
    The fused kernel does exactly the arithmetic of the three separate ones. On a large matrix, about how many times
    as fast can it be?
  answer: >-
    About 7/3 times, which is a little more than twice. Memory decides the time, and the kernel moves three matrices
    instead of seven.

try:
  - text: >-
      There is one token, as when a model writes a text word by word. The bytes hardly matter now, but one launch is
      still faster than three.
    set: {rows: 1, columns: 4096}
    variant: fused
    expect: {variant: fused, faster_than: separate, by: 1.4}
  - text: >-
      The width is odd. The vector kernel stays right, but takes its plain loop. There the lanes lie 16 bytes apart, and
      each request touches about four times the sectors that it needs.
    set: {rows: 64, columns: 1023}
    variant: vector
    expect:
      - {verdict: correct}
      - {variant: vector, holds: global_load_sectors > 3 * global_load_ideal_sectors}
  - text: >-
      With blocks of 32, the GPU cannot start blocks fast enough to keep its memory busy. The vector kernel needs a
      quarter as many blocks, and is much faster.
    set: {rows: 256, columns: 4096, block: 32}
    variant: vector
    expect: {variant: vector, faster_than: fused, by: 1.5}

source: ml/01-fusion.cu

parameters:
  rows: {about: tokens, min: 1, max: 2^16, default: {gpu: 8192, sim: 1024}}
  columns: {about: values of a token, min: 1, max: 2^14, default: {gpu: 4096, sim: 1024}}

let:
  n: rows * columns

block: 256
grid: {cover: n}

buffers:
  x: {type: f32, rows: rows, columns: columns, fill: {kind: uniform, low: -3, high: 3}}
  bias: {type: f32, count: columns, fill: {kind: uniform, low: -1, high: 1}}
  residual: {type: f32, rows: rows, columns: columns, fill: {kind: uniform, low: -1, high: 1}}
  biased: {type: f32, rows: rows, columns: columns}
  activated: {type: f32, rows: rows, columns: columns}
  out: {type: f32, rows: rows, columns: columns}

variants:
  - name: separate
    about: A kernel for each operation, with two matrices in between.
    steps:
      - {kernel: add_bias, args: [x, bias, biased, n, columns]}
      - {kernel: activate, args: [biased, activated, n]}
      - {kernel: add_residual, args: [activated, residual, out, n]}
  - name: fused
    about: One kernel, which keeps the values in between in registers.
    steps:
      - {kernel: fused, args: [x, bias, residual, out, n, columns]}
  - name: vector
    about: Fused, and four elements for each thread, with 16-byte loads and stores.
    grid: {cover: n, per_block: 4 * block.x}
    steps:
      - {kernel: fused_vector, args: [x, bias, residual, out, n, columns]}

check:
  reference:
    source: ml/01-fusion.reference.cu
    grid: {cover: n}
    steps:
      - {kernel: layer_reference, args: [x, bias, residual, out, n, columns]}
  output: out
  absolute: 1e-5
bytes: 3 * 4 * n

expect:
  - {variant: [fused, vector], faster_than: separate, by: 1.4}
  - {variant: separate, holds: launches == 3 && 3 * global_load_sectors == 5 * global_store_sectors}
  - {variant: fused, holds: global_load_sectors == 4 * global_load_requests}
  - {variant: vector, holds: global_load_sectors == 16 * global_load_requests}
  - {variant: vector, on: sim, faster_than: fused, by: 1.05}

exercise:
  task: |
    Many language models have a step called SwiGLU: `out[i] = silu(gate[i]) * up[i]`. The starter stores the result of
    `silu` and then multiplies it, one float at a time.

    **Fuse the two, and use 16-byte loads and stores.** Read each input once, and write the output once. n may be any
    number, and only the last `n % 4` elements may be loaded and stored one by one.
  starter: ml/01-fusion.starter.cu
  solution: ml/01-fusion.solution.cu
  fails: technique
  hints:
    - Which threads have four whole elements? Is their first element's address a multiple of 16?
    - >-
      All threads with `first + 4 <= n` can use `float4`, whatever n is. At most one other thread has any elements.
    - >-
      Load `*(const float4 *)&gate[first]` and the same of `up`, and store one `make_float4(...)`. In the `else`, loop
      from `first` up to n.
  buffers:
    gate: {type: f32, count: n, fill: {kind: uniform, low: -4, high: 4}}
    up: {type: f32, count: n, fill: {kind: uniform, low: -2, high: 2}}
    out: {type: f32, count: n}
  grid: {cover: n, per_block: 4 * block.x}
  steps:
    - {kernel: swiglu, args: [gate, up, out, n]}
  check:
    reference:
      source: ml/01-fusion.reference.cu
      grid: {cover: n}
      steps:
        - {kernel: swiglu_reference, args: [gate, up, out, n]}
    output: out
    absolute: 2e-5
  cases:
    - {rows: 1, columns: 1}
    - {rows: 2, columns: 51, block: 7}
    - {rows: 4, columns: 1024}
    - {rows: 21, columns: 1003, block: 128}
  require:
    - when: n > 1000
      holds: global_store_sectors <= n / 8 + 16
      because: Write each output once, four floats at a time, and keep the result of silu in a register.
    - when: n > 1000
      holds: global_load_sectors <= n / 4 + 32
      because: Read each input once, four floats at a time. Neighbouring lanes should read neighbouring groups.
    - when: n > 1000
      holds: global_load_requests <= n / 64 + 16
      because: Load four floats in one instruction, even if n is not a multiple of 4.
    - when: n > 1000
      holds: global_store_requests <= n / 128 + 8
      because: Store four floats in one instruction, even if n is not a multiple of 4.
