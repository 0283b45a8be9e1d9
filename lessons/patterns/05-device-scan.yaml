format: 1
title: Scan of a whole array
summary: Blocks pass their sums on within one launch, and a scan costs little more than a copy.
topics: [device-wide scan, decoupled look-back, acquire and release]
requires: [scan, atomics, warp shuffles, ballot, latency hiding]
picture: details

theory: |
  ## Three launches

  Each block scans one **tile** of the array, but also needs the sum of all tiles before it. The safe way uses three
  launches, since each starts only after the one before has ended:

  1. Each block stores the sum of its tile.
  2. One block scans those sums.
  3. Each block scans its tile, and adds the sum before it.

  That reads the input twice: it moves 12 bytes per element, and a copy moves 8. To do better, a block must keep its
  tile in registers while it gets the sums of the earlier tiles.

  ## A chain

  In `chained`, a block waits for the **prefix** of the tile before, which is the sum of all elements up to that tile's
  end. It adds its own sum, stores that, and sets a flag.

  Other SMs may see two stores in either order, and a load may find an old value in **L1**, the SM's own cache. So both
  sides need a **memory fence**, which keeps a thread's accesses in order:

  ```text
  writer            reader
  store prefix
  fence (release)
  set flag   ---->  see flag
                    fence (acquire)
                    load prefix
  ```

  After its **acquire**, the reader sees everything that the writer stored before its **release**. `__threadfence()`
  does both jobs. The flag is `volatile`, so that the loop reads it again each time. In C++, `cuda::atomic_ref` offers
  the same with `memory_order_release` and `memory_order_acquire`.

  Waiting has a second danger. CUDA does not promise the order in which blocks start. Waiting blocks could fill all SMs,
  so that the block they wait for never starts. A block therefore takes its tile's number from an atomic counter. Then
  every earlier tile belongs to a block that has started.

  ## Decoupled look-back

  The chain is right, but serial: every tile adds several slow accesses to **L2**, the cache that all SMs share. In
  `look-back`, a block stores its own sum for the others **before** it waits. Then it goes backwards and adds up sums,
  until it finds a prefix:

  ```text
  tile    4       5     6     7
  state   PREFIX  SUM   SUM   (me)
  value   90      12    7
          <------------------
          before = 7 + 12 + 90
  ```

  Tile 7 need not wait until 5 and 6 have their prefixes. That is what **decoupled** means. State and value share one
  64-bit word, so they arrive together and need no fence.

  ## Near the speed of a copy

  `tuned` makes two changes. Each thread holds 48 elements, which it loads four at a time as `int4`. So many bytes are
  in flight, and there are 48 times fewer tiles. Also, a whole warp looks back, and reads 32 tiles at once.

  CUB's `DeviceScan` uses decoupled look-back too. Measured on an H100, it scans 2^26 integers in [221](?) µs.
  `tuned` takes [207](?) µs, and the row `copy` [175](?) µs. With their small tiles, `three-launches` takes [709](?) µs
  and `look-back` [1922](?) µs. There, one thread must go back through many tiles.

  With floats, the grouping of the additions depends on how far each block had to look. The last digits can then change
  from run to run.

predict:
  question: >-
    chained reads the input once, and three-launches reads it twice. Which is faster?
  answer: >-
    three-launches, by far. In the chain only one block at a time can pass the sum on, and each needs several accesses
    to L2. Meanwhile the other blocks wait, and DRAM is nearly idle.

try:
  - text: >-
      Tiles of 128 elements in place of 512 make the chain four times as long. Compare the time of chained with that of
      three-launches.
    set: {n: 2^16, block: 128}
    variant: chained
    picture: details
    expect: {variant: chained, slower_than: three-launches, by: 3}
  - text: >-
      The bars now rise through all tiles. In the last lesson they started again in each block. The last tile of tuned
      ends in the middle of an int4.
    set: {n: 1001, block: 32, quads: 1}
    variant: tuned
    picture: output
    expect: {variant: [three-launches, chained, look-back, tuned], verdict: correct}
  - text: >-
      A single tile does not have to wait for another. The timeline shows that three-launches still needs its three
      launches.
    set: {n: 512}
    variant: three-launches
    picture: timeline
    expect:
      - {variant: three-launches, holds: launches == 3}
      - {variant: tuned, holds: launches == 1 && launched_blocks == 1}

source: patterns/05-device-scan.cu
draw: bars

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^26, sim: 2^20}}
  quads: {about: int4 per thread in tuned, min: 1, max: 12, step: 1, default: 12}

block: 512
grid: {cover: n}

buffers:
  in: {type: i32, count: n, fill: {kind: whole, high: 8}}
  out: {type: i32, count: n}
  sums: {type: i32, count: grid.x}
  ready: {type: i32, count: grid.x + 1}
  status: {type: u64, count: grid.x + 1}

variants:
  - name: three-launches
    about: Sums the tiles, scans the sums, and scans the tiles.
    unusable: &whole_warps
      when: block.x % 32 != 0 || threads != block.x
      because: the block is not a row of whole warps, and the shuffles need all 32 lanes.
    steps:
      - {kernel: sum_tiles, args: [in, sums, n]}
      - {kernel: scan_sums, grid: 1, block: 1024, args: [sums, grid.x]}
      - {kernel: scan_tiles, args: [in, sums, out, n]}
  - name: chained
    about: One launch. Each block waits for the prefix of the one before.
    unusable: *whole_warps
    steps:
      - zero: ready
      - {kernel: scan_chained, args: [in, out, sums, ready, n]}
  - name: look-back
    about: Each block publishes its sum at once, and adds up earlier ones until it finds a prefix.
    unusable: *whole_warps
    steps:
      - zero: status
      - {kernel: scan_look_back, args: [in, out, status, n]}
  - name: tuned
    about: Large tiles in registers, and a whole warp that looks back.
    unusable: *whole_warps
    grid: {cover: n, per_block: 4 * quads * block.x}
    steps:
      - zero: status
      - {kernel: "scan_tuned<{quads}>", args: [in, out, status, n]}
  - name: copy
    about: Only copies the input. No scan can be much faster.
    wrong:
      when: n > 1
      because: It adds nothing up. It is here only so that you can compare its time.
    block: 256
    grid: {cover: n, per_block: 1024}
    steps:
      - {kernel: copy, args: [in, out, n]}

check: {reference: piece-prefix-sums, inputs: [in], numbers: [n], output: out}
bytes: 2 * 4 * n

expect:
  - {variant: three-launches, holds: 10 * global_load_sectors > 19 * global_store_sectors}
  - {variant: chained, slower_than: three-launches, by: 2, holds: fences > 0}
  - {variant: [look-back, tuned], holds: fences == 0}
  - {variant: tuned, faster_than: chained, by: 5, holds: 10 * global_load_sectors < 11 * global_store_sectors}
  - {variant: tuned, on: sim, faster_than: three-launches, by: 1.5}

exercise:
  task: |
    In the starter, a warp reads one earlier tile at a time, and each read must wait for L2. Rewrite `look_back` so that
    the warp reads **32 tiles at once**, one for each lane.

    Wait for a tile that is still `EMPTY`, but do not wait for a `SUM` to become a `PREFIX`. In this test most tiles
    keep their `SUM` for ever. Stop at the nearest prefix, or after tile 0 if there is none. Take a tile's state and its
    value from the same load. The kernel is given, and its block is one warp.
  starter: patterns/05-device-scan.starter.cu
  solution: patterns/05-device-scan.solution.cu
  fails: technique
  given: [scan]
  hides: [look_back_by_warp]
  hints:
    - Let lane k wait for tile `tile - 1 - k`. A lane whose tile would lie before tile 0 can act as if it had read a prefix of 0.
    - A ballot tells which lanes have read a prefix, and `__ffs` finds the nearest. The lanes beyond it must add nothing.
    - >-
      Loop until the ballot is not 0, going 32 tiles back each time. A lane adds its value if the ballot is 0, or if
      `lane < __ffs(ballot)`. After the loop, add up the lanes' sums with `__shfl_xor_sync`.
  buffers:
    in: {type: i32, count: n, fill: {kind: whole, low: -5, high: 8}}
    out: {type: i32, count: n}
    status: {type: u64, count: grid.x, fill: {kind: whole, high: 1}} # all 0, which is EMPTY
  grid: {cover: n, per_block: 32}
  unusable:
    when: grid.x > 256
    because: the test's blocks might not all be resident. Set n to 8192 or less.
  steps:
    # In the largest case a first launch publishes all tiles. The second then never waits, so the number of its loads
    # does not depend on the order in which the blocks run.
    - {kernel: scan, grid: "if(n > 8000, grid.x, 1)", block: 32, args: [in, out, status, n], setup: true}
    - {kernel: scan, block: 32, args: [in, out, status, n]}
  cases:
    - {n: 1}
    - {n: 300}
    - {n: 3000}
    - {n: 8190}
  require:
    - when: n > 8000 # an atomic can also read a word, and four words fill a sector
      holds: 5 * (global_load_requests + global_atomic_requests) <= global_load_sectors + global_atomics / 4
      because: Let each of the 32 lanes read a different tile.
    - when: n > 8000
      holds: 5 * (global_load_requests + global_atomic_requests) <= 9 * solution.global_load_requests
      because: Stop at the nearest prefix, and take a tile's state and its value from the same load.
