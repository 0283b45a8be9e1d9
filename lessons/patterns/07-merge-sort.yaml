format: 1
title: Merge sort
summary: A network of compare-and-swap stages sorts each tile, and the merge path divides each merge evenly among the threads.
topics: [sorting, bitonic sort, merge path]
requires: [shared memory, barriers, coalescing, warp shuffles, double buffering, work and depth]
variant: merge-path
picture: output
draw: bars

theory: |
  ## A sorting network

  The values that we sort are called **keys**. Quicksort's branches depend on the keys, so the lanes of a warp would
  diverge. A **sorting network** makes the same comparisons for any input. Its one operation is **compare-and-swap**: of
  two keys, the smaller goes to the lower index. The pairs of one **stage** share no key, so threads can take them all
  at once.

  **Bitonic sort** is such a network. A **run** is a sorted part of the array. The network merges runs of 1 key into
  runs of 2, then of 4, and so on. To merge two runs, it first pairs the first key with the last, the second with the
  second last, and so on. That leaves all the small keys in the lower half. Further stages pair keys at half the
  distance each time:

  ```text
  two runs     1 4 6 7 | 2 3 5 8
  outside in   1 4 3 2 | 7 6 5 8
  distance 2   1 2 3 4 | 5 6 7 8
  distance 1   1 2 3 4 | 5 6 7 8
  ```

  The partner of index `i` is `i ^ (size - 1)` in the first stage, and `i ^ distance` in the others.

  A tile of 2^k keys takes k(k + 1) / 2 stages, with a barrier after each: 55 for 1,024 keys. That is more
  [work](lesson:patterns/04-block-scan) than a good serial sort does. It is worth it only while the keys are in shared
  memory or in registers.

  ## Merging the tiles

  Each further launch merges pairs of runs, from one buffer into another. One thread per pair would be too slow, because
  the last launch has only one pair.

  `merge-rank` gives each key a thread. A binary search counts the smaller keys in the other run, and that gives the
  key's place. But a search for every key needs many loads.

  ## The merge path

  Divide the **output** instead. Its first k keys are the first i of run `a` and the first k - i of run `b`, for some i.
  A binary search finds that i:

  ```text
  a     1  4 | 6  7
  b     2  3 | 5  8
  out   1  2  3  4 | 5  6  7  8
                   k = 4, so i = 2
  ```

  The points (i, k - i) form the **merge path**. In `merge-path` a thread searches once, and then merges 8 keys as a
  CPU would. Every thread has the same amount of work, for any keys.

  But neighbouring threads now work 8 keys apart, so their accesses do not coalesce. `merge-tiles` uses the path twice.
  A block finds the two pieces that make its tile of the output, and loads them in order. Its threads then search and
  merge in shared memory.

  That is faster only when there are enough keys to fill the GPU. With few keys, `merge-tiles` is the slowest row. For
  2^22 keys on an H100, `merge-rank` takes [953](?) µs, `merge-path` [766](?) µs and `merge-tiles` [402](?) µs.

  Merge sort needs only a comparison, so it can also sort strings or structs. For plain numbers,
  [radix sort](lesson:patterns/08-radix-sort) is usually faster.

predict:
  question: >-
    There are 4,096 keys, and the tile shrinks from 1,024 keys to 16. How many launches does a full sort take then?
  answer: >-
    Nine, in place of three. One launch sorts the tiles, and each further one doubles the runs: 16 to 4,096 is eight
    doublings.
  try: 3

try:
  - text: >-
      One warp sorts 64 keys in 21 stages, with a pair for each lane. Step through them with L, and watch the indices
      of each pair come closer.
    set: {n: 64, tile: 64, block: 32}
    variant: tiles-only
    picture: warp
    expect: {variant: tiles-only, verdict: correct, holds: barriers == 1 + 21}
  - text: >-
      After the first launch the bars form three sorted runs. Select another row to see them merged.
    set: {n: 48, tile: 16, block: 32}
    variant: tiles-only
    picture: output
    expect:
      - {variant: tiles-only, verdict: wrong}
      - {variant: merge-path, holds: launches == 3}
  - text: >-
      Small tiles leave most of the work to the merges, and each of those reads and writes the whole array.
    set: {n: 4096, tile: 16, block: 32}
    variant: merge-path
    picture: timeline
    expect: {variant: merge-path, holds: launches == 9}
  - text: >-
      In Details, compare the global loads of the merge kernels. merge-rank makes the most requests, and merge-tiles the
      fewest. Here most SMs are idle, but with millions of keys the times are in that order too.
    set: {n: 2^15}
    variant: merge-tiles
    picture: details
    expect:
      - {variant: merge-rank, on: sim, holds: global_load_requests > 2 * n}
      - {variant: merge-path, on: sim, holds: global_load_requests < n && 2 * global_load_requests > n}
      - {variant: merge-tiles, on: sim, holds: 3 * global_load_requests < n}

source: patterns/07-merge-sort.cu

parameters:
  n: {about: keys, min: 1, max: 2^28, default: {gpu: 2^22, sim: 2^13}}
  tile: {about: keys per block, min: 8, max: 4096, default: 1024}

block: 128
let: {tiles: "ceil_div(n, tile)"}
grid: {cover: n, per_block: tile, unit: keys}

buffers:
  in: {type: i32, count: n, fill: {kind: whole, high: 100000}}
  out: {type: i32, count: n}
  spare: {type: i32, count: n}

variants:
  - name: tiles-only
    about: Only the first launch, in which each block sorts a tile.
    unusable: &power_of_two
      when: 4096 % tile != 0
      because: the tile's size is not a power of two, which bitonic sort needs.
    wrong:
      when: n > tile
      because: Each tile is sorted, but the tiles are not merged.
    steps:
      - {kernel: sort_tiles, args: [in, out, n, tile], shared: 4 * tile}
  - name: merge-rank
    about: Each key finds its place in the merged run by a binary search.
    unusable: *power_of_two
    grid: {cover: n, unit: keys}
    steps:
      - &sort {kernel: sort_tiles, grid: tiles, args: [in, out, n, tile], shared: 4 * tile}
      - kernel: merge_by_rank
        args: [out, spare, n, run]
        repeat: &rounds {with: run, from: tile, while: run < n, then: 2 * run, swap: [out, spare]}
  - name: merge-path
    about: Each thread searches once, and then merges 8 keys.
    unusable: *power_of_two
    grid: {cover: n, per_block: 8 * block.x, unit: keys}
    steps:
      - *sort
      - {kernel: merge_by_path, args: [out, spare, n, run], repeat: *rounds}
  - name: merge-tiles
    about: Each block finds its keys by the merge path, and merges them in shared memory.
    unusable: *power_of_two
    steps:
      - *sort
      - {kernel: merge_in_tiles, args: [out, spare, n, run, tile], shared: 8 * tile, repeat: *rounds}

check: {reference: sorted, inputs: [in], numbers: [n], output: out}
bytes: 2 * 4 * n

expect:
  - {variant: merge-rank, holds: global_load_requests > 8 * global_store_requests}
  - {variant: merge-path, holds: global_load_requests < 6 * global_store_requests}
  - {variant: merge-path, holds: global_store_sectors > 4 * global_store_ideal_sectors}
  - {variant: merge-tiles, holds: global_store_sectors == global_store_ideal_sectors}

exercise:
  task: |
    A warp can sort 32 keys with one key in each lane's register. Write `sort_warps` as a bitonic sort by **shuffles**,
    with no shared memory, one load per thread and at most 16 shuffles per warp.

    The last warp may have fewer than 32 keys, and keys may be equal. A key can be any `int`, also a very large or a
    negative one.
  starter: patterns/07-merge-sort.starter.cu
  solution: patterns/07-merge-sort.solution.cu
  fails: wrong
  hints:
    - Both lanes of a pair fetch each other's key with one `__shfl_xor_sync`. Which of them keeps the smaller?
    - Lanes past the end must take part in the shuffles. Give them a key that sorts to the end, and not 0.
    - >-
      For `size` from 2 to 32, run one stage with `flip = size - 1`, and then with `flip` from `size / 4` down to 1. A
      lane keeps the `min` if `lane < (lane ^ flip)`, and else the `max`.
  buffers:
    in: {type: i32, count: n, fill: {kind: whole, low: "if(n == 1003, 2^31 - 200, -100)", high: "if(n == 1003, 2^31 - 1, 100)"}}
    out: {type: i32, count: n}
  grid: {cover: n, unit: keys}
  unusable:
    when: block.x % 32 != 0
    because: the last warp of a block is not full.
  steps:
    - {kernel: sort_warps, args: [in, out, n]}
  check: {reference: sorted, inputs: [in], numbers: [32], output: out}
  cases:
    - {n: 1}
    - {n: 50, block: 32}
    - {n: 1003, block: 96}
    - {n: 2048, block: 1024}
  require:
    - holds: shared_requests == 0 && thread_loads <= 1
      because: Load each key once, and pass the keys between the lanes by shuffles.
    - when: n == 2048
      holds: shuffles <= 16 * n / 32
      because: A bitonic sort of 32 keys has 15 stages, and each needs one shuffle.
    - when: n == 2048
      holds: shuffles >= 15 * n / 32
      because: Run all 15 stages of the bitonic sort, and exchange the keys of each pair by a shuffle.
