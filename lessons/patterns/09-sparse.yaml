format: 1
title: Sparse matrices
summary: Three ways to multiply a sparse matrix by a vector, and how the lengths of its rows decide which is fastest.
topics: [sparse matrices, CSR, load imbalance]
requires: [matrix times vector, warp shuffles, coalescing, scan, roofline]
picture: details

theory: |
  ## Store only what is not zero

  In a road map, a mesh or a social network, each point is connected to only a few others. The matrix of such a system
  is **sparse**: nearly all of it is zero. The other elements are its **entries**. With a million rows and columns, all
  elements would take 4 TB, even if each row has only 4 entries.

  The usual format is **CSR**, for compressed sparse row. It lists the entries row by row, each with its column. A third
  array says where each row starts, and is [the exclusive scan](lesson:patterns/04-block-scan) of the rows' lengths.

  ```text
  a . b .     values   a b c d e f g
  . c . .     columns  0 2 1 0 1 3 2
  d e . f     starts   0   2 3     6 7
  . . g .
  ```

  We multiply it by a vector `x`. Each entry takes 8 bytes and gives 2 FLOP, so the kernel is
  [memory-bound](lesson:patterns/01-roofline). Its speed depends on how well its loads coalesce.

  ## A thread for each row

  ```cuda
  for (int k = starts[row];
       k < starts[row + 1]; k++)
      sum += values[k] * x[columns[k]];
  ```

  In `csr-thread`, neighbouring lanes are a whole row apart in memory. With short rows they still share sectors, and the
  L1 cache keeps the rest of each sector for the next rounds. With long rows each lane needs a sector of its own.

  A warp also runs until its longest row is done. One long row keeps 31 lanes waiting. That is **load imbalance**: some
  threads have much more work than others. It is common in real data. In a social network, a few people have a million
  followers.

  ## A warp for each row

  `csr-warp` works like [the dense product](lesson:slovak/03-warp-shuffle). The lanes take neighbouring entries, and add
  up by shuffles. The loads coalesce, and a long row is shared by 32 lanes. But on a row of 4 entries, 28 lanes have
  nothing to load.

  ## Change the format

  **ELL**, named after the ELLPACK software, pads every row with zeros to the length of the longest. It stores the first
  entries of all rows together, then the second ones, and so on:

  ```text
  row      0 1 2 3
  k = 0    a c d g
  k = 1    b 0 e 0
  k = 2    0 0 f 0
  ```

  Now a thread for each row coalesces perfectly, and all lanes run the same number of rounds. The cost is the padding: a
  single long row makes every row long.

  | row lengths | good | poor |
  | --- | --- | --- |
  | all short | `ell`, `csr-thread` | `csr-warp` |
  | all long | `ell`, `csr-warp` | `csr-thread` |
  | very different | `csr-warp` | `ell` |

  Hybrid formats keep the first entries of each row in ELL, and the rest in a list. Other kernels give each thread the
  same number of entries, even if these are in different rows. NVIDIA's library for all this is cuSPARSE.

  Our entries are near the diagonal, so the loads from `x` are close together too. With scattered columns, those loads
  can take longer than the loads of the matrix.

predict:
  question: >-
    The rows have 4 entries, and one in 128 gets 500 more. That doubles the number of entries. How much more does ell
    load?
  answer: >-
    126 times as much. All its rows now have 504 entries, and nearly all of those are padding.
  try: 2

try:
  - text: >-
      The rows are long. A request of csr-thread now takes up to 32 sectors, and csr-warp has work for every lane. Now
      csr-warp is the faster of the two.
    set: {n: 4096, length: 256}
    variant: csr-thread
    picture: details
    expect:
      - {variant: csr-warp, faster_than: csr-thread, by: 1.5}
      - {variant: csr-thread, holds: global_load_sectors > 4 * global_load_ideal_sectors}
  - text: >-
      A few rows are long. In csr-thread one lane computes such a row alone, and ell loads much padding. Only csr-warp
      divides a long row among its lanes.
    set: {n: 2048, extra: 500}
    variant: ell
    picture: details
    expect:
      - {variant: csr-warp, faster_than: csr-thread, by: 1.5}
      - {variant: ell, slower_than: csr-warp, by: 1.5, holds: global_load_requests == 3 * 504 * global_store_requests}
  - text: >-
      Row 0 has 12 entries, and the others 4. Follow the first warp with L: after four entries only lane 0 is left.
    set: {n: 32, block: 32, extra: 8}
    variant: csr-thread
    picture: warp
    expect: {variant: csr-thread, holds: divergent_branches > 0}

source: patterns/09-sparse.cu

parameters:
  n: {about: rows and columns, min: 1, max: 2^21, default: {gpu: 2^21, sim: 2^15}}
  length: {about: entries in a row, min: 1, max: 256, default: 4}
  extra: {about: more in every 128th row, min: 0, max: 500, step: 50, default: 0}

block: 256
let:
  entries: n * length + ceil_div(n, 128) * extra
  width: length + extra
grid: {cover: n, unit: rows}

buffers:
  values: {type: f32, count: entries, fill: {kind: whole, low: 1, high: 10}}
  x: {type: f32, count: n, fill: {kind: whole, low: -9, high: 10}}
  starts: {type: i32, count: n + 1}
  columns: {type: i32, count: entries}
  ell_columns: {type: i32, rows: width, columns: n}
  ell_values: {type: f32, rows: width, columns: n}
  y: {type: f32, count: n}

variants:
  - name: csr-thread
    about: CSR, with a thread for each row.
    steps:
      - &make {kernel: make_csr, args: [starts, columns, n, length, extra], grid: n / 256 + 1, block: 256, setup: true}
      - {kernel: csr_by_thread, args: [starts, columns, values, x, y, n]}
  - name: csr-warp
    about: CSR, with a warp for each row.
    grid: {cover: n, per_block: "max(block.x / 32, 1)", unit: rows}
    unusable: &whole_warps
      when: block.x % 32 != 0
      because: the last warp of a block is not full, and the shuffles need all 32 lanes.
    steps:
      - *make
      - {kernel: csr_by_warp, args: [starts, columns, values, x, y, n]}
  - name: ell
    about: Rows padded to one length and stored by columns, with a thread for each row.
    steps:
      - *make
      - kernel: csr_to_ell
        args: [starts, columns, values, ell_columns, ell_values, n, width]
        grid: ceil_div(n, 256)
        block: 256
        setup: true
      - {kernel: ell, args: [ell_columns, ell_values, x, y, n, width]}

check:
  reference: &reference
    source: patterns/09-sparse.reference.cu
    grid: {cover: n}
    steps:
      - {kernel: sparse_reference, args: [values, x, y, n, length, extra]}
  output: y
bytes: 8 * entries + 8 * n
flops: 2 * entries

expect:
  - {variant: [csr-thread, ell], faster_than: csr-warp, by: 1.5}
  - {variant: ell, holds: global_load_requests == 3 * 4 * global_store_requests}

exercise:
  task: |
    For rows of about ten entries, one thread is too few and 32 are too many. In `csr_by_group`, give each row a **group
    of 8 lanes**, so that a warp takes four rows.

    The group's lanes load neighbouring entries, and add up their sums by shuffles, with no shared memory and no
    atomics. The number of rows need not be a multiple of four.
  starter: patterns/09-sparse.starter.cu
  solution: patterns/09-sparse.solution.cu
  fails: technique
  given: [make_csr]
  hides: [csr_by_warp]
  hints:
    - Member m takes entries m, m + 8 and so on of its row. How many shuffles add up 8 values?
    - The last warp may have groups with no row. If the shuffle's mask names their lanes, those lanes must also run the shuffle.
    - >-
      Loop only if `row < n`, with `k += GROUP`. Then let all lanes run `__shfl_down_sync` with distances 4, 2 and 1.
      Member 0 stores the sum, if its row exists.
  buffers:
    values: {type: f32, count: entries, fill: {kind: uniform, low: 1, high: 2}}
    x: {type: f32, count: n, fill: {kind: uniform, low: 1, high: 10}}
    starts: {type: i32, count: n + 1}
    columns: {type: i32, count: entries}
    y: {type: f32, count: n}
  check: {reference: *reference, output: y, relative: 2e-5}
  grid: {cover: 8 * n, unit: lanes}
  unusable: *whole_warps
  steps:
    - *make
    - {kernel: csr_by_group, args: [starts, columns, values, x, y, n]}
  cases:
    - {n: 1, length: 1}
    - {n: 7, length: 9, block: 32}
    - {n: 1001, length: 5, extra: 100, block: 96}
    - {n: 30, length: 64}
    - {n: 256, length: 8}
    - {n: 512, length: 16}
  require:
    - holds: shared_requests + global_atomics == 0
      because: Add up a group's sums by shuffles.
    - runs: [shfl]
      because: Add up a group's sums by shuffles.
    - when: length == 64
      holds: all_loads >= 3 * entries
      because: For each entry, load its value, its column and that element of x. The kernel must work for any matrix.
    - when: n == 256
      holds: global_load_requests <= 7 * n / 4
      because: All eight lanes of a group should load, and the four groups of a warp at the same time.
    - when: n == 512
      holds: 10 * global_load_sectors <= 12 * solution.global_load_sectors
      because: Neighbouring lanes should take neighbouring entries.
