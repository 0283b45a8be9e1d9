format: 1
title: Radix sort
summary: A histogram, a scan and a scatter for each digit sort keys without comparing them.
topics: [radix sort, sorting]
requires: [histogram, scan, stable order, ballot, inline PTX, decoupled look-back, coalescing]
variant: reorder
picture: details
draw: bars

theory: |
  ## One digit at a time

  **Radix sort** never compares two keys. It sorts them by their lowest digit, then by the next, and so on. Each
  **pass** must be [stable](lesson:patterns/06-compaction), so that keys with equal digits stay in the order of the
  earlier passes:

  ```text
  keys       31 12 23 11 32 21
  by ones    31 11 21 12 32 23
  by tens    11 12 21 23 31 32
  ```

  Our digits have 8 bits and 256 values, so a 32-bit key takes four passes. Smaller digits would need more passes.
  Larger digits would need more counters in shared memory.

  ## Histogram, scan, scatter

  A key's new place is the sum of three counts:

  1. all keys with a lower digit,
  2. keys with the same digit in earlier tiles,
  3. keys with the same digit earlier in its own tile.

  The first launch of a pass makes [a histogram](lesson:slovak/01-histogram) of each tile. The second launch scans that
  table, one digit after another. This gives the sum of the first two counts:

  ```text
            counts       starts
  tile      0  1  2      0  1  2
  digit 0   2  0  1      0  2  2
  digit 1   1  3  2      3  4  7
  ```

  The third launch finds the last count, the key's **rank**, and moves the key. An atomic would give each key a
  different rank, but not in order. So a warp takes 32 keys at a time, and makes one ballot for each of the 8 bits.
  These tell a lane which lanes have the same digit. It counts the lower ones, and adds the count of that digit among
  the tile's earlier keys.

  ## Reorder before you store

  In `scatter`, the 32 lanes of a warp have about 30 different digits. So their stores go to about 30 different places,
  and nearly every key needs its own sector.

  `reorder` first sorts the tile by that digit in shared memory. Then keys with equal digits are neighbours, and their
  stores coalesce:

  ```text
  tile      2 0 1 0 2 1 0 1
  shared    0 0 0 1 1 1 2 2
            \___/ \___/ \_/
  out     ..000.. 111 ..22..
  ```

  With 7,680 keys in a tile, about 30 keys have each digit. This is why the tiles are so large. It then takes millions
  of keys to fill a GPU. For 2^24 keys on an H100, `scatter` takes [1444](?) µs and `reorder` [534](?) µs.

  ## One launch per pass

  `reorder` reads the keys twice in each pass. `tuned` counts all four digits in one first launch. After that, a pass is
  one launch: 256 threads each [look back](lesson:patterns/05-device-scan) for one digit. The keys are read 5 times in
  place of 8.

  This design is called **Onesweep**, and CUB's `DeviceRadixSort` uses it. Measured on an H100, CUB sorts 2^24 random
  keys in [465](?) µs, and `tuned` in [401](?) µs. But CUB is tuned for many GPUs, and takes other types of keys, and
  values beside them. In your own programs, call the library.

  Signed integers and floats can be sorted too, if you first change their bits so that they have the same order as
  unsigned numbers.

predict:
  question: >-
    The keys have 16 bits, and one-pass sorts them by their low 8. Will its bars look nearly sorted?
  answer: >-
    No, they look as random as the input, because a bar's height comes mostly from the high digit. The order of the low
    digits matters after the next pass, for keys whose high digits are equal.
  try: 1

try:
  - text: >-
      After one pass the keys are in the order of their low bytes, which the bars do not show. Select two-passes: these
      16-bit keys are then sorted.
    set: {n: 48, bits: 16}
    variant: one-pass
    picture: output
    expect:
      - {variant: one-pass, verdict: wrong}
      - {variant: two-passes, verdict: correct}
  - text: >-
      With 9 bits, the first pass leaves two rising sequences of bars that are mixed together. The second only has to
      separate them, and must keep the order of each.
    set: {n: 48, bits: 9}
    variant: one-pass
    picture: output
    expect:
      - {variant: one-pass, verdict: wrong}
      - {variant: two-passes, verdict: correct}
  - text: >-
      A tile of 256 keys has about one key for each digit. So few keys can be stored together, and the stores of reorder
      are scattered too.
    set: {n: 2048, block: 256, items: 1}
    variant: reorder
    picture: details
    expect: {variant: reorder, holds: global_store_sectors > 3 * global_store_ideal_sectors}
  - text: >-
      In Details, compare the global stores of the kernels scatter and scatter_ordered. The first needs several times
      the sectors. One tile leaves the GPU idle, but with millions of keys those sectors decide the time.
    set: {n: 7680}
    variant: scatter
    picture: details
    expect:
      - {variant: scatter, on: sim, holds: global_store_sectors > 5 * global_store_ideal_sectors}
      - {variant: reorder, on: sim, holds: global_store_sectors < 3 * global_store_ideal_sectors}

source: patterns/08-radix-sort.cu
defines: {THREADS: block.x, ITEMS: items}

parameters:
  n: {about: keys, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^14}}
  bits: {about: bits in a key, min: 1, max: 32, step: 1, default: 32}
  items: {about: keys per thread, min: 1, max: 32, step: 1, default: 20}

block: 384
let: {tiles: "ceil_div(n, items * block.x)"}
grid: {cover: n, per_block: items * block.x, unit: keys}

buffers:
  in: {type: u32, count: n, fill: {kind: bits, high: 2^bits}}
  out: {type: u32, count: n}
  spare: {type: u32, count: n}
  table: {type: i32, rows: 256, columns: tiles + 1}
  tables: {type: i32, rows: 4 * (tiles + 2), columns: 256}

variants:
  - name: one-pass
    about: Stops after the lowest digit.
    unusable: &shape
      when: >-
        block.x % 32 != 0 || block.x < 256 || threads != block.x || 4 * block.x * (items + 8) > 46 * 1024 ||
        blocks != tiles
      because: >-
        the kernels cannot use this launch. They need a block for each tile, whole warps, at least 256 threads,
        and a tile that fits in shared memory.
    wrong:
      when: bits > 8 && n > 1
      because: The keys are in the order of their lowest 8 bits only.
    steps:
      - &count0 {kernel: count_digits, args: [in, table, n, 0]}
      - &scan {kernel: scan_rows, grid: 256, block: 32, args: [table, tiles]}
      - {kernel: scatter, args: [in, table, out, n, 0]}
  - name: two-passes
    about: Stops after two digits.
    unusable: *shape
    wrong:
      when: bits > 16 && n > 1
      because: The keys are in the order of their lowest 16 bits only.
    steps:
      - *count0
      - *scan
      - &scatter0 {kernel: scatter, args: [in, table, spare, n, 0]}
      - &count1 {kernel: count_digits, args: [spare, table, n, 1]}
      - *scan
      - &scatter1 {kernel: scatter, args: [spare, table, out, n, 1]}
  - name: scatter
    about: Four passes of three launches. Each key is stored straight to its place.
    unusable: *shape
    steps:
      - *count0
      - *scan
      - *scatter0
      - *count1
      - *scan
      - *scatter1
      - &count2 {kernel: count_digits, args: [out, table, n, 2]}
      - *scan
      - {kernel: scatter, args: [out, table, spare, n, 2]}
      - &count3 {kernel: count_digits, args: [spare, table, n, 3]}
      - *scan
      - {kernel: scatter, args: [spare, table, out, n, 3]}
  - name: reorder
    about: The same, but each tile is first sorted in shared memory, so the stores coalesce.
    unusable: *shape
    steps:
      - *count0
      - *scan
      - {kernel: scatter_ordered, args: [in, table, spare, n, 0]}
      - *count1
      - *scan
      - {kernel: scatter_ordered, args: [spare, table, out, n, 1]}
      - *count2
      - *scan
      - {kernel: scatter_ordered, args: [out, table, spare, n, 2]}
      - *count3
      - *scan
      - {kernel: scatter_ordered, args: [spare, table, out, n, 3]}
  - name: tuned
    about: One histogram for all digits, and then one launch per pass, with decoupled look-back.
    unusable: *shape
    steps:
      - zero: tables
      - {kernel: count_all_digits, grid: "min(tiles, 528)", args: [in, tables, n, tiles]}
      - {kernel: sweep, args: [in, tables, spare, n, 0]}
      - {kernel: sweep, args: [spare, tables, out, n, 1]}
      - {kernel: sweep, args: [out, tables, spare, n, 2]}
      - {kernel: sweep, args: [spare, tables, out, n, 3]}

check: {reference: sorted, inputs: [in], numbers: [n], output: out}
bytes: 2 * 4 * n

expect:
  - {variant: scatter, holds: launches == 12 && global_store_sectors > 5 * global_store_ideal_sectors}
  - {variant: reorder, holds: launches == 12 && global_store_sectors < 3 * global_store_ideal_sectors}
  - {variant: tuned, holds: launches == 5}
  - {variant: tuned, on: sim, faster_than: reorder, by: 1.2}

exercise:
  task: |
    With digits of one bit, a pass is just a stable partition. Write `sort_pieces`, in which each block radix-sorts its
    own piece in shared memory. The starter has a function that counts flags.

    The keys are **signed**, from -128 to 127. Find their places by counting with ballots, as `count_before` does, and
    not by comparing keys. Load each key once, and use no atomics and at most 60 barriers.
  starter: patterns/08-radix-sort.starter.cu
  solution: patterns/08-radix-sort.solution.cu
  fails: wrong
  hints:
    - Start with the lowest bit. A key with a 0 goes to the number of zeros before it. Where does a key with a 1 go?
    - Negative keys have their highest bit set, and would sort last. Take the bits of `key + 128`, which is from 0 to 255.
    - >-
      In each pass call `count_before` with "my bit is 0". Store the key at `before`, or else at `total + t - before`.
      Wait, and take `keys[t]` as your new key.
  buffers:
    in: {type: i32, count: n, fill: {kind: whole, low: -128, high: 128}}
    out: {type: i32, count: n}
  grid: {cover: n, unit: keys}
  unusable:
    when: block.x % 32 != 0
    because: the last warp of a block is not full.
  steps:
    - {kernel: sort_pieces, args: [in, out, n]}
  check: {reference: sorted, inputs: [in], numbers: [block.x], output: out}
  cases:
    - {n: 1, block: 32}
    - {n: 70, block: 32}
    - {n: 1001, block: 96}
    - {n: 2048, block: 1024}
  require:
    - holds: thread_loads <= 1
      because: Load each key once, and move it within shared memory.
    - holds: shared_atomics + global_atomics == 0
      because: Atomics give out places in any order, but a pass must be stable. Count with ballots.
    - runs: [vote.ballot, match]
      because: Sort by the bits of the keys, and count with ballots, as count_before does.
    - when: block.x == 1024
      holds: barriers <= 60 * 32 * blocks
      because: Eight passes are enough, with a few barriers each.
    - when: block.x == 1024
      holds: thread_shared_bytes <= 2048 && thread_instructions <= 3 * solution.thread_instructions
      because: Find each key's place by counting flags, and not by looking at all the other keys.
