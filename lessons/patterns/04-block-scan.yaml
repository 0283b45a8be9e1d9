format: 1
title: Scan in a block
summary: Running totals seem to need a serial loop, but a tree computes them in a few rounds.
topics: [scan, prefix sum, work and depth]
requires: [reduction, shared memory, barriers, warp shuffles, bank conflicts]
variant: kogge-stone
picture: warp
draw: bars

theory: |
  ## Running totals

  A **scan**, or prefix sum, gives each element the sum of those before it. An **inclusive** scan counts the element
  itself, and an **exclusive** one does not:

  ```text
  in          3  1  7  0  4  1  6  3
  inclusive   3  4 11 11 15 16 22 25
  exclusive   0  3  4 11 11 15 16 22
  ```

  Suppose that each thread has some items to write. The exclusive scan of their counts tells each thread where to start.
  That is why filtering, sorting and sparse matrices all need it. In this lesson each block scans its own piece.

  A loop needs about n additions, and each waits for the one before. But addition is **associative**: (a + b) + c equals
  a + (b + c). So we may group the sums as a tree, as in [a reduction](lesson:slovak/02-reduction).

  ## Kogge-Stone

  This method and the next are named after their inventors. In each round, every thread adds the value that lies
  `stride` places to its left. The stride doubles:

  ```text
              3  1  7  0  4  1  6  3
  stride 1    3  4  8  7  4  5  7  9
  stride 2    3  4 11 11 12 12 11 14
  stride 4    3  4 11 11 15 16 22 25
  ```

  Unlike in a reduction, a cell is read by one thread and written by another in the same round. So a round needs two
  barriers, one after the writes and one after the reads. `one-barrier` lacks the second, and has a race.

  ## Brent-Kung

  This tree does fewer additions. It first runs a reduction, and then adds the partial sums to the cells between them.
  Only the cells that change are shown:

  ```text
              3  1  7  0  4  1  6  3
  up 1        .  4  .  7  .  5  .  9
  up 2        .  .  . 11  .  .  . 14
  up 4        .  .  .  .  .  .  . 25
  down 2      .  .  .  .  . 16  .  .
  down 1      .  . 11  . 15  . 22  .
  ```

  ## Work and depth

  An algorithm's **work** is the number of its operations. Its **depth** is the number of rounds that must follow each
  other. For 256 elements:

  | scan | additions | rounds |
  | --- | ---: | ---: |
  | a loop | 255 | 255 |
  | Kogge-Stone | 1,793 | 8 |
  | Brent-Kung | 502 | 15 |

  Less work does not always mean less time. In Brent-Kung many lanes are idle, but a warp with idle lanes is no faster.
  Its growing strides also cause bank conflicts.

  ## Warps first

  Within a warp, extra additions cost no time, since all 32 lanes run anyway. So `shuffles` uses Kogge-Stone there, with
  `__shfl_up_sync` and no barrier. Then it combines the warps' results:

  1. Each warp scans its 32 values, and stores its total.
  2. One warp scans those totals.
  3. Each warp adds the total of the warps before it.

  That takes two barriers for any block. The same three steps work at every level, and
  [the next lesson](lesson:patterns/05-device-scan) uses them to combine blocks.

  Any associative operation can be scanned, such as a maximum or a product of matrices.

predict:
  question: >-
    The block grows from 256 to 1,024 threads. How many rounds does Kogge-Stone need then, and how many barriers does
    shuffles have?
  answer: >-
    Ten rounds in place of eight, since each round doubles the stride. shuffles still has two barriers: the totals of 32
    warps just fit into one warp.
  try: 3

try:
  - text: >-
      One warp scans 32 values. Step through the rounds with o and i: 1, 2, 4, 8 and then 16 lanes have nothing to their
      left, and skip the addition.
    set: {n: 32, block: 32}
    variant: kogge-stone
    picture: warp
    expect: {variant: kogge-stone, holds: barriers == 10}
  - text: >-
      Each block's bars start at 0 and rise, and the next block starts again. No block adds the sums of the blocks
      before it.
    set: {n: 128, block: 32, kind: exclusive}
    variant: shuffles
    picture: output
    expect: {variant: [kogge-stone, brent-kung, shuffles], verdict: correct}
  - text: >-
      Each of a block's 32 warps now waits at 20 or more barriers in kogge-stone and brent-kung, and at 2 in shuffles.
    set: {n: 2^14, block: 1024}
    variant: shuffles
    picture: details
    expect:
      - {variant: [kogge-stone, brent-kung], holds: barriers >= 20 * 32 * blocks}
      - {variant: shuffles, holds: barriers == 2 * 32 * blocks}

source: patterns/04-block-scan.cu

parameters:
  n: {about: elements, min: 1, max: 2^30, default: {gpu: 2^24, sim: 2^19}}
  kind: {about: of scan, choices: [inclusive, exclusive], default: inclusive}

block: 256
let: {piece: block.x}
grid: {cover: n}

buffers:
  in: {type: i32, count: n, fill: {kind: whole, low: 1, high: 10}}
  out: {type: i32, count: n}

variants:
  - name: one-barrier
    about: Kogge-Stone in place, with one barrier per round.
    wrong:
      when: block.x > 2
      because: A thread reads a cell while another thread adds to it.
    steps:
      - {kernel: scan_one_barrier, args: [in, out, n, kind], shared: 4 * block.x}
  - name: kogge-stone
    about: The fewest rounds, and nearly every thread adds in each.
    steps:
      - {kernel: scan_kogge_stone, args: [in, out, n, kind], shared: 4 * block.x}
  - name: brent-kung
    about: Goes up a tree and down again, with few additions.
    steps:
      - {kernel: scan_brent_kung, args: [in, out, n, kind], shared: 4 * block.x}
  - name: shuffles
    about: Each warp scans by shuffles, and one warp scans their totals.
    unusable:
      when: block.x % 32 != 0
      because: the last warp is not full, and the shuffles need all 32 lanes.
    steps:
      - {kernel: scan_shuffles, args: [in, out, n, kind]}

check:
  reference:
    source: patterns/04-block-scan.reference.cu
    grid: {cover: "ceil_div(n, piece)"}
    steps:
      - {kernel: scan_reference, args: [in, out, n, piece, kind]}
  output: out
bytes: 2 * 4 * n

expect:
  - {variant: one-barrier, finding: race}
  - {variant: kogge-stone, holds: shared_wavefronts == shared_ideal_wavefronts}
  - {variant: brent-kung, holds: shared_wavefronts > 2 * shared_ideal_wavefronts}
  - {variant: shuffles, holds: barriers == 2 * global_store_requests}
  - {variant: kogge-stone, on: sim, faster_than: brent-kung, by: 1.2}
  - {variant: shuffles, on: sim, faster_than: kogge-stone, by: 1.1}

exercise:
  task: |
    A **segmented scan** runs many scans of different lengths in one array. The sum starts again at each element whose
    mark is 0, and at the start of each block:

    ```text
    in      3  1  7  2  4  1  6  3
    marks   5  2  0  9  4  0  0  1
    out     3  4  7  9 13  1  6  9
    ```

    Write the inclusive `scan_segments` for any block size. Use a tree: a segment can be hundreds of elements long, and
    no thread may add one up element by element. Load each value and each mark from global memory only once.
  starter: patterns/04-block-scan.starter.cu
  solution: patterns/04-block-scan.solution.cu
  fails: wrong
  hints:
    - Start from Kogge-Stone. A thread whose sum already reaches the start of its segment must add nothing more.
    - If a thread adds a sum that is complete, its own is complete too. So pass the flag on together with the sum.
    - >-
      In each round store `sum` and `is_complete`, and wait. If `t >= stride && !is_complete`, add `sums[t - stride]`
      and copy `complete[t - stride]`. Then wait again.
  buffers:
    in: {type: i32, count: n, fill: {kind: whole, low: -9, high: 10}}
    marks: {type: i32, count: n, fill: {kind: whole, high: "if(block.x == 1024, 700, 12)"}}
    out: {type: i32, count: n}
  steps:
    - {kernel: scan_segments, args: [in, marks, out, n]}
  bytes: 3 * 4 * n
  check:
    reference:
      source: patterns/04-block-scan.reference.cu
      grid: {cover: "ceil_div(n, piece)"}
      steps:
        - {kernel: segments_reference, args: [in, marks, out, n, piece]}
    output: out
  cases:
    - {n: 1}
    - {n: 500, block: 7}
    - {n: 3001, block: 100}
    - {n: 8192, block: 1024}
  require:
    - when: block.x == 1024
      holds: all_loads <= 2 * n
      because: Load each value and each mark once, and pass sums between the threads.
    - when: block.x == 1024
      holds: thread_instructions <= 4 * solution.thread_instructions
      because: Double the distance in each round, so that no thread adds up its segment element by element.
