format: 1
title: Attention
summary: Two matrix products and a softmax in one kernel, which never stores the matrix between them.
topics: [attention, FlashAttention, causal mask]
requires: [online softmax, matmul/04-async-pipeline, matmul/06-mma]
picture: details

theory: |
  ## Queries, keys and values

  In **attention**, each of n tokens has three vectors: a **query**, a **key** and a **value**. Here each is 64 numbers
  of type `half`. A query's dot product with a key is a score. [Softmax](lesson:ml/02-softmax) turns a query's n scores
  into weights, and its output is the weighted sum of the values.

  ```text
  S   = Q Kᵀ / 8        n x n
  P   = softmax of S    n x n
  out = P V             n x 64
  ```

  The 8 is the square root of 64. A model computes this several times with different inputs, and each is called a
  **head**.

  `separate` launches a kernel for each line. With 4,096 tokens, a head's inputs take 1.5 MiB, but its scores 64 MiB.
  With twice the tokens, the scores take four times as much.

  ## Never store the scores

  `tiled` gives each query a thread, and loads the keys and values into [shared tiles](lesson:matmul/02-shared-tiles).

  ```text
            keys ─▶
          ┌────┬────┬────┬────┐
  queries │done│ now│    │    │ block 0
          ├────┼────┼────┼────┤
          │done│done│ now│    │ block 1
          └────┴────┴────┴────┘
  ```

  A weight needs the maximum and the sum of the whole row, which are not known yet. Online softmax solves that. The
  thread keeps the maximum so far, the sum, and the weighted values. When the maximum grows, it corrects both sums:

  ```text
  shrink = exp(top - new_top)
  weight = exp(score - new_top)
  sum    = sum * shrink + weight
  mixed  = mixed * shrink + weight * value
  ```

  The output is `mixed / sum`. This is not an approximation, and the memory that it needs grows only with n. The method
  is known as **FlashAttention**.

  ## On the tensor cores

  Now arithmetic is the limit. `mma` makes both products with [`mma.sync`](lesson:matmul/06-mma), and gives each warp a
  **strip**: 16 rows of queries. Two facts about the fragments make this fast:

  - A row of scores lies in four lanes, so its maximum takes two shuffles, and no barrier.
  - The result of the first product lies in the lanes just as the second needs its left operand. The weights are
    rounded to half, and never leave the registers.

  `tuned` is the same source with two changes. A warp has two strips, so each fragment from shared memory is used twice.
  And the next tile is [copied during the work](lesson:matmul/04-async-pipeline) on this one.

  These kernels need many queries to fill a GPU. At the simulator's small default most SMs are idle, so the variants
  with fewer blocks are slower. With 16 heads of 2,048 tokens, all SMs of an H100 are busy: `separate` takes
  [3166](?) µs, `tiled` [1092](?) µs, `mma` [104](?) µs and `tuned` [59](?) µs.

  For 64 heads of 4,096 tokens on an H100, `tuned` takes [829](?) µs, PyTorch's FlashAttention [909](?) µs, and NVIDIA's
  cuDNN library [575](?) µs. To get near cuDNN, a kernel needs [Hopper's own instructions](lesson:matmul/07-hopper).

  ## The causal mask

  A model that writes text must not use the tokens that come later. With the **causal mask**, query i sees only keys 0
  to i. The other scores count as minus infinity, so their weights are 0.

  ```text
  ▚ . . .   █ no test needed
  █ ▚ . .   ▚ test each score
  █ █ ▚ .   . skipped
  █ █ █ ▚
  ```

  The fused kernels never load the tiles above the diagonal, which saves nearly half the work.

predict:
  question: >-
    You double the number of tokens. By how much do the arithmetic and the memory of the tiled kernel grow?
  answer: >-
    The arithmetic grows four times, as in every variant: each query still has a score for each key. The memory only
    doubles, since the scores are never stored.

try:
  - text: >-
      There is one head of 256 tokens. Compare the stores in Details: separate writes every score twice, and the others
      write only the output.
    set: {n: 256, heads: 1}
    variant: separate
    expect:
      - {verdict: correct}
      - {variant: separate, on: sim, holds: 32 * global_store_sectors == 2 * 4 * n^2 + 2 * 64 * n}
      - {variant: [mma, tuned], on: sim, holds: global_store_requests == n}
  - text: >-
      With the mask, mma skips 6 of its 16 tiles. The more tiles there are, the nearer that comes to half. The first
      output is now just the first value.
    set: {n: 256, heads: 1, mask: causal}
    variant: mma
    expect:
      - {verdict: correct}
      - {variant: mma, on: sim, holds: matrix_instructions == 10 * 4 * 64}
  - text: >-
      There is one token more than two tiles hold. The third tile has a single key, but costs as much as a full one. All
      its other scores are masked.
    set: {n: 129, heads: 1}
    variant: mma
    expect:
      - {verdict: correct}
      - {variant: mma, on: sim, holds: matrix_instructions == 9 * 4 * 64}

source: ml/05-attention.cu

parameters:
  n: {about: tokens, min: 1, max: 2^14, default: {gpu: 2048, sim: 128}}
  heads: {min: 1, max: 256, default: {gpu: 16, sim: 2}}
  mask: {choices: [none, causal], default: none}
  warps: {about: in a block of tuned, min: 4, max: 8, step: 4, default: 4}
  keys: {about: in a tile of tuned, min: 64, max: 128, step: 64, default: 64}

let:
  window: if(n < 512, ceil_div(n, 3), 40) # of the exercise

block: 128
grid: {cover: [n, heads], unit: queries}

buffers:
  q: {type: f16, rows: heads * n, columns: 64, fill: {kind: uniform, low: -2, high: 2}}
  k: {type: f16, rows: heads * n, columns: 64, fill: {kind: uniform, low: -2, high: 2}}
  v: {type: f16, rows: heads * n, columns: 64, fill: {kind: uniform, low: -1, high: 1}}
  scores: {type: f32, rows: heads * n, columns: n}
  out: {type: f16, rows: heads * n, columns: 64}

variants:
  - name: separate
    about: Three launches, with all the scores in memory.
    block: 16x16
    grid: {cover: [n, n, heads], unit: scores}
    steps:
      - {kernel: score_all, args: [q, k, scores, n, mask]}
      - {kernel: softmax_rows, grid: heads * n, block: 32, args: [scores, n]}
      - {kernel: mix_values, grid: ["ceil_div(n, 4)", heads], block: [64, 4], args: [scores, v, out, n]}
  - name: tiled
    about: One launch, with tiles of keys and online softmax.
    unusable: {when: threads > 256 || threads != block.x, because: "the block must be one row of at most 256 threads, since each needs many registers."}
    steps:
      - {kernel: attention_tiled, args: [q, k, v, out, n, mask]}
  - name: mma
    about: Both products on the tensor cores, with the weights in registers.
    source: ml/05-attention-mma.cu
    needs: sm_80
    defines: {WARPS: 4, STRIPS: 1, KEYS: 64, STAGES: 1}
    block: 128
    grid: {cover: [n, heads], per_block: [64, 1], unit: queries}
    steps:
      - {kernel: attention_mma, shared: 2 * 64 * 72 * 2, args: [q, k, v, out, n, mask]}
  - name: tuned
    about: Twice the queries for each warp, and the next tile is copied meanwhile.
    source: ml/05-attention-mma.cu
    needs: sm_80
    defines: {WARPS: warps, STRIPS: 2, KEYS: keys, STAGES: 2}
    block: 32 * warps
    grid: {cover: [n, heads], per_block: [32 * warps, 1], unit: queries}
    unusable: {when: warps % 4 != 0 || keys % 32 != 0, because: the warps cannot share the copying of a tile evenly.}
    steps:
      - {kernel: attention_mma, shared: 2 * 2 * keys * 72 * 2, large_shared: true, args: [q, k, v, out, n, mask]}

check:
  reference:
    source: ml/05-attention.reference.cu
    block: 32
    grid: {auto: [n, heads]}
    steps:
      - {kernel: attention_reference, args: [q, k, v, out, n, mask]}
  output: out
  absolute: 2e-3
bytes: 4 * 2 * 64 * heads * n
flops: 4 * 64 * heads * if(mask == 1, n * (n + 1) / 2, n^2)

expect:
  - {variant: separate, holds: launches == 3}
  - {variant: [tiled, mma, tuned], holds: launches == 1 && local_requests == 0}
  - {variant: [mma, tuned], faster_than: tiled, by: 2, holds: shared_wavefronts == shared_ideal_wavefronts}
  - {variant: [mma, tuned], on: gpu, faster_than: separate, by: 3}

exercise:
  task: |
    For long texts, some models use a **sliding window**: query i sees only the `window` keys that end with key i, or
    fewer at the start. The starter is causal attention for one head, in floats.

    Add the window. **The work of a block must not grow with n**, so skip the tiles that none of its queries sees. Keep
    the keys and values in shared tiles.
  starter: ml/05-attention.starter.cu
  solution: ml/05-attention.solution.cu
  fails: wrong
  hints:
    - Which is the first key that the block's first query sees? Why must all threads of the block start at the same tile?
    - >-
      If you get NaN, press `X` and `w`. A query's first keys are now masked, so what is `top - new_top` there?
    - >-
      Start `first` at `max(block_query - window + 1, 0)`. In the inner loop, `continue` for a key that is after the
      query or at most `query - window`, in place of giving it a score of minus infinity.
  buffers:
    q: {type: f32, rows: n, columns: 16, fill: {kind: uniform, low: "if(n % 2, -12, -2)", high: "if(n % 2, 12, 2)"}}
    k: {type: f32, rows: n, columns: 16, fill: {kind: uniform, low: "if(n % 2, -12, -2)", high: "if(n % 2, 12, 2)"}}
    v: {type: f32, rows: n, columns: 16, fill: {kind: uniform, low: -1, high: 1}}
    out: {type: f32, rows: n, columns: 16}
  bytes: 4 * 4 * 16 * n
  grid: {cover: n, unit: queries}
  steps:
    - {kernel: window_attention, args: [q, k, v, out, n, window]}
  check:
    reference:
      source: ml/05-attention.reference.cu
      grid: {cover: n}
      steps:
        - {kernel: window_reference, args: [q, k, v, out, n, window]}
    output: out
    absolute: 1e-3
  cases:
    - {n: 100, block: 32}
    - {n: 1}
    - {n: 20, block: 7}
    - {n: 301, block: 96}
    - {n: 4096, block: 64}
  require:
    - when: n == 4096
      holds: shared_requests > 0
      because: Keep the keys and values in shared tiles.
    - when: n == 4096
      holds: thread_loads <= 2 * solution.thread_loads
      because: Load only the tiles that a query of the block sees. Read both keys and values from those shared tiles.
    - when: n == 4096
      holds: thread_instructions <= 4 * solution.thread_instructions
      because: Start the loop at the first tile that a query of the block sees.
