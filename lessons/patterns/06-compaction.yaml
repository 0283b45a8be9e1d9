format: 1
title: Compaction
summary: Keep the values that pass a test, with atomics or with a scan. Only the scan keeps their order.
topics: [stream compaction, warp-aggregated atomics, stable order]
requires: [atomics, ballot, scan, decoupled look-back, grid-stride loop]
picture: details

theory: |
  ## Where does my value go?

  **Compaction**, also called filter or select, copies the values that pass a test to the front of an array, with no
  gaps. Here we keep those below a limit, and the last element of `out` gets their count.

  The test is easy. Finding a value's place is harder, because it depends on how many values all the other threads keep.

  ## A counter gives the place

  ```cuda
  if (value < limit)
      out[atomicAdd(count, 1)] = value;
  ```

  `atomicAdd` returns the old count, so each thread gets a place of its own. But all atomics go to one address, so they
  run one after another. The values are stored in the order in which the threads arrive, which can differ from run to
  run.

  ## One atomic per warp

  The lanes of a warp can share one atomic. [A ballot](lesson:italian/07-ballot) tells each of them which lanes keep a
  value. One lane adds their number to the counter, and a shuffle gives the old count to all lanes. Each lane then
  counts the set bits below its own:

  ```text
  lane        0  1  2  3  4  5  6  7
  keeps       1  0  1  1  0  0  1  0
  bits below  0     1  2        3
  old count   40
  place       40    41 42       43
  ```

  These are **warp-aggregated atomics**. NVIDIA's compiler does this by itself where it can see that all lanes use one
  address, so on a GPU the first two rows may take similar times. You must write it yourself when the compiler cannot
  see that, or to aggregate over a whole block.

  ## Scan

  Write 1 for a kept value and 0 for any other. [The exclusive scan](lesson:patterns/04-block-scan) of these flags is
  each value's place:

  ```text
  in      3  8  1  4  9  7  2     below 5
  flag    1  0  1  1  0  0  1
  place   0     1  2        3
  out     3  1  4  2
  ```

  The values keep their order, so this compaction is **stable**, and its result is the same in every run. Within a warp,
  a ballot and `__popc`, which counts the set bits, compute that scan.

  `scan` counts each tile, scans the counts, and reads the input again to **scatter** the values: each is stored at its
  computed place. `tuned` reads the input once. It keeps the values in registers while the block finds its first place
  by [decoupled look-back](lesson:patterns/05-device-scan).

  | row | stable | atomics |
  | --- | --- | --- |
  | `atomic` | no | one per kept value |
  | `aggregated` | no | one per 32 values |
  | `scan` | yes | none |
  | `tuned` | yes | one per tile |

  The check accepts any order, and each row's message says whether it has changed.

  A stable compaction can be fast, if n is large enough to fill the GPU. CUB's `DeviceSelect` is stable. Measured on an
  H100, it keeps half of 2^26 integers in [181](?) µs. `tuned` takes [180](?) µs, and `atomic` [1747](?) µs.

predict:
  question: >-
    At keep = 100 every value passes the test. Is the output of atomic then a copy of the input?
  answer: >-
    No. It has the same values, but they get their places in the order in which the warps reach the counter.
  try: 1

try:
  - text: >-
      Every value is kept. Read the four messages: only the two scans have made a copy of the input.
    set: {keep: 100}
    variant: atomic
    picture: details
    expect:
      - {variant: [atomic, aggregated], says: order has changed}
      - {variant: [scan, tuned], says: in their order}
  - text: >-
      Only one value in a hundred is kept, so a warp rarely keeps two. Aggregation saves few atomics, and few threads
      wait at the counter.
    set: {keep: 1}
    variant: aggregated
    picture: details
    expect: {variant: [atomic, aggregated], holds: 4 * global_atomics < 5 * global_atomic_requests}
  - text: >-
      One warp takes all 32 values. Step with L to its ballot, and then to its store: the kept lanes write
      neighbouring places.
    set: {n: 32, block: 32}
    variant: aggregated
    picture: warp
    expect: {variant: aggregated, holds: global_atomics == 1, says: in their order}

source: patterns/06-compaction.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^26, sim: 2^19}}
  keep: {about: percent that are kept, min: 0, max: 100, step: 10, default: 50}
  items: {about: values per thread in tuned, min: 1, max: 40, step: 4, default: 40}

block: 512
let: {limit: 1000 * keep}
grid: {cover: n}

buffers:
  in: {type: i32, count: n, fill: {kind: whole, high: 100000}}
  out: {type: i32, count: n + 1}
  counts: {type: i32, count: grid.x}
  status: {type: u64, count: grid.x + 1}

variants:
  - name: atomic
    about: Each kept value takes its place from a counter.
    grid: &strided {auto: "min(ceil_div(n, 4 * block.x), 4096)"}
    steps:
      - &clear {kernel: clear_count, grid: 1, block: 1, args: [out, n]}
      - {kernel: keep_atomic, args: [in, out, n, limit]}
  - name: aggregated
    about: One lane takes the places for its whole warp.
    grid: *strided
    unusable: &whole_warps
      when: block.x % 32 != 0 || threads != block.x
      because: the block is not a row of whole warps, and the ballots need all 32 lanes.
    steps:
      - *clear
      - {kernel: keep_aggregated, args: [in, out, n, limit]}
  - name: scan
    about: Counts the tiles, scans the counts, and scatters the values.
    unusable: *whole_warps
    steps:
      - {kernel: count_tiles, args: [in, counts, n, limit]}
      - {kernel: scan_counts, grid: 1, block: 1024, args: [counts, grid.x, out, n]}
      - {kernel: scatter_tiles, args: [in, counts, out, n, limit]}
  - name: tuned
    about: One launch with large tiles and decoupled look-back.
    unusable: *whole_warps
    grid: {cover: n, per_block: items * block.x}
    steps:
      - zero: status
      - {kernel: "keep_tuned<{items}>", args: [in, out, status, n, limit]}

check: {reference: selection, inputs: [in], numbers: [limit], output: out}
bytes: 4 * n + 4 * n * keep / 100

expect:
  - {variant: atomic, says: order has changed, holds: global_atomics > 12 * global_atomic_requests}
  - {variant: aggregated, says: order has changed, holds: global_atomics == global_atomic_requests}
  - {variant: scan, says: in their order, holds: global_atomics == 0}
  - {variant: tuned, says: in their order, holds: 256 * global_atomics < global_load_requests}
  - {variant: [atomic, aggregated], on: sim, slower_than: scan, by: 1.2}
  - {variant: tuned, on: sim, faster_than: scan, by: 1.2}

exercise:
  task: |
    A **partition** drops nothing. The values below `limit` come first and all the others after them, and both groups
    keep their order. Write `split`, which does that:

    ```text
    in    3  8  1  4  9  7  2     below 5
    out   3  1  4  2  8  9  7
    ```

    The given kernel `count_before` has counted the small values before each tile. Count within a warp by a ballot, and
    combine the warps' counts with at most two barriers. Use no atomics, and load each value once.
  starter: patterns/06-compaction.starter.cu
  solution: patterns/06-compaction.solution.cu
  fails: wrong
  given: [count_before]
  hides: [scatter_tiles]
  hints:
    - Each warp stores the `__popc` of its ballot in shared memory. After a barrier, a thread can add up those of the earlier warps.
    - One scan is enough for both groups. Of the `i` values before yours, `small_before` are small, so all the rest are large.
    - >-
      Add the earlier warps' counts and `__popc(ballot & ((1u << lane) - 1))` to `small_before`. A small value goes
      there. Any other with `i < n` goes to `starts[gridDim.x] + i - small_before`.
  buffers:
    in: {type: i32, count: n, fill: {kind: whole, high: 100000}}
    starts: {type: i32, count: "ceil_div(n, block.x) + 1"}
    out: {type: i32, count: n}
  unusable: *whole_warps
  steps:
    - {kernel: count_before, grid: 1, args: [in, starts, n, limit, block.x], setup: true}
    - {kernel: split, args: [in, starts, out, n, limit]}
  bytes: 2 * 4 * n
  check: {reference: partition, inputs: [in], numbers: [limit], output: out}
  cases:
    - {n: 1000, block: 96}
    - {n: 1, block: 32}
    - {n: 300, block: 64, keep: 0}
    - {n: 300, block: 64, keep: 100}
    - {n: 5001, block: 1024, keep: 30}
  require:
    - holds: global_atomics + shared_atomics == 0
      because: Find the places by a scan, without atomics.
    - runs: [vote.ballot]
      because: Count the small values within a warp by a ballot.
    - when: block.x == 1024
      holds: barriers <= 2 * 32 * blocks
      because: Let each warp store its count once. Two barriers are enough to combine the counts.
    - when: block.x == 1024
      holds: global_load_sectors <= 9 * 32 * blocks # a warp's values take 4, and each start that it reads takes 1
      because: Load each value only once. Apart from its value, a thread needs only two elements of starts.
