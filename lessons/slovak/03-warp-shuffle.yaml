format: 1
title: Matrix times vector, by shuffles
summary: The lanes of a warp add up their values with no shared memory.
topics: [warp shuffles, matrix times vector]
requires: [reduction, coalescing]
picture: warp

theory: |
  ## A warp for each row

  In a matrix times a vector, each `y[row]` is the sum of that row's elements, each multiplied by its partner in
  `x`. Our matrix has 4096 rows of 8192 columns, so there are 4096 separate reductions.

  Each row gets a block of 32 threads: exactly one warp. A lane takes every 32nd column, so the reads coalesce.

  ```cuda
  float sum = 0.0f;
  for (int column = threadIdx.x;
       column < columns;
       column += blockDim.x)
    sum += row[column] * x[column];
  ```

  That leaves 32 partial sums, each in a register of its own lane.

  ## Shuffles

  The lanes of a warp can pass registers to each other directly, with no shared memory and no `__syncthreads()`.
  With `__shfl_down_sync(mask, v, d)`, each lane receives the `v` of the lane `d` above it.

  Five steps add up 32 lanes, as in [the tree reduction](lesson:slovak/02-reduction). In each, a lane adds what it
  receives, and the distance halves from 16 down to 1. If each lane starts with its own number:

  ```text
  lane       0   1   2   3 ..  7 .. 15
  start      0   1   2   3 ..  7 .. 15
  after 16  16  18  20  22 .. 30 .. 46
  after 8   48  52  56  60 .. 76
  after 4  112 120 128 136
  after 2  240 256
  after 1  496
  ```

  Only the values that matter are shown. A lane whose partner would lie beyond 31 gets its own value back, so the
  upper lanes fill with garbage. Lane 0 has the sum, and writes it. The warp picture shows every lane
  after each step.

  Two relatives differ only in whose value a lane gets: `__shfl_sync(mask, v, k)` reads lane `k`, and
  `__shfl_xor_sync(mask, v, d)` reads the lane whose number is its own XOR `d`.

  The **mask** has a bit for each lane that takes part, so `0xffffffff` names all 32. The shuffle waits for those.
  The old `__shfl_down` had no mask and trusted a warp to move in step. Since Volta that is not promised,
  and the old form is gone.

  ## Why block 64 is wrong

  A shuffle never leaves its warp. With 64 threads, two warps share the columns and each finds its own sum. Thread 0
  writes the first, and the second is lost.

  ```text
  warp 0: threads  0-31 -> sum -> y[row]
  warp 1: threads 32-63 -> sum -> lost
  ```

  The `any-block` variant adds the missing step. Lane 0 of each warp stores its sum in shared memory, and after one
  barrier thread 0 adds those up. A part-filled last warp names only its existing lanes in the mask, and ignores
  values from the missing ones, which are undefined.

  ## To the limit

  On an H100 a warp a row takes [111](?) µs, and the cuBLAS library [50](?) µs. Too few bytes are in flight, and `tuned`
  fixes that in two steps.

  1. **More warps.** 4096 warps are under half of the resident warps that the SMs can hold. With 256 threads a row,
     `any-block` fills the SMs, and takes [65](?) µs.
  2. **More loads a thread.** Each thread loads a batch of eight elements and their partners, and only then
     multiplies: [46](?) µs, the speed of memory itself.

  A batch of plain floats does as well here as `float4`, and suits rows of any length, wherever they start. The
  simulator's estimates miss the gain of the second step, so it takes a GPU to see that one.

  ## Checking near zero

  The data is normally distributed about zero, so a row's terms may nearly cancel. A tiny sum still carries the
  rounding of large terms, and would fail a relative test. So the lab allows an **absolute tolerance** of 1e-3.

  ## In Numba

  The shuffle is `cuda.shfl_down_sync(0xffffffff, value, distance)`, and a thread's lane is `cuda.laneid`.

predict:
  question: >-
    You double the block from 32 threads to 64. Is warp-per-row faster, refused or wrong?
  answer: >-
    Wrong, and CUDA raises no error. The two warps each take half of the columns, but shuffles stay within a warp,
    so thread 0 writes only the first warp's sum.
  try: 1

try:
  - text: >-
      Two warps now share each row. The second one's sum never reaches thread 0, so warp-per-row is wrong, while
      any-block stays correct, and gains from having twice the warps.
    set: {block: 64}
    variant: warp-per-row
    picture: output
    expect:
      - {variant: warp-per-row, verdict: wrong}
      - {variant: any-block, verdict: correct, faster_than: defaults, by: 1.15}
  - text: >-
      The same bug, hidden: with only 32 columns the second warp has nothing to add, and every variant is correct.
    set: {block: 64, columns: 32}
    variant: warp-per-row
    picture: output
    expect: {verdict: correct}
  - text: >-
      Three full warps and one of 4 lanes. That last warp shuffles with the mask 0xf in any-block, which stays
      correct, while warp-per-row is wrong.
    set: {block: 100}
    variant: any-block
    picture: warp
    expect:
      - {variant: warp-per-row, verdict: wrong}
      - {variant: any-block, verdict: correct}
  - text: >-
      Half a warp. The shuffles of warp-per-row would read lanes that do not exist, so it is not run, but any-block
      is still correct.
    set: {block: 16}
    variant: warp-per-row
    picture: details
    expect:
      - {variant: warp-per-row, verdict: error, says: lanes that do not exist}
      - {variant: any-block, verdict: correct}

source: slovak/03-warp-shuffle.cu
numba: slovak/03-warp-shuffle.py

opens_at_gpu_size: true
parameters:
  rows: {about: of the matrix, min: 1, max: 2^24, default: {gpu: 4096, sim: 512}}
  columns: {about: of the matrix, min: 1, max: 2^15, default: {gpu: 8192, sim: 4096}}

block: 32
grid: {cover: rows, per_block: 1, unit: rows}

buffers:
  matrix: {type: f32, rows: rows, columns: columns, fill: normal}
  x: {type: f32, count: columns, fill: normal}
  y: {type: f32, count: rows}

variants:
  - name: warp-per-row
    about: Five shuffles add up the block, which must be one warp.
    wrong:
      when: block.x > 32 && columns > 32
      because: a shuffle never leaves its warp, so thread 0 gets the sum of the first 32 threads and no more.
    unusable:
      when: block.x < 32
      because: the shuffles would read lanes that do not exist, whose values are undefined. It takes 32 threads along x.
    steps:
      - {kernel: row_by_warp, args: [matrix, x, y, rows, columns]}
  - name: any-block
    about: Shuffles within each warp, then shared memory between the warps.
    steps:
      - {kernel: row_by_block, args: [matrix, x, y, rows, columns]}
  - name: tuned
    about: Eight warps a row, whose threads each load eight elements before they use one.
    source: slovak/03-warp-shuffle-tuned.cu
    block: 256
    steps:
      - {kernel: row_tuned, args: [matrix, x, y, columns]}

check: {reference: matrix-vector, inputs: [matrix, x], output: y, absolute: 1e-3}
bytes: 4 * (rows * columns + rows + columns)

expect:
  - {verdict: correct}
  - {variant: warp-per-row, holds: shuffles == 5 * global_store_requests && shared_requests == 0 && barriers == 0}
  - {variant: warp-per-row, holds: global_load_sectors == 4 * global_load_requests}
  - {variant: tuned, holds: global_load_sectors == global_load_ideal_sectors && barriers == 8 * global_store_requests}
  - {variant: tuned, on: sim, faster_than: warp-per-row, by: 1.1}

exercise:
  - name: sum
    task: |
      Write `warp_sum`, so that lane 0 gets the sum of the values of all 32 lanes. Use **shuffles**, six at most, and no
      shared memory or atomics. The kernel that calls it is given.
    starter: slovak/03-warp-shuffle.sum.starter.cu
    solution: slovak/03-warp-shuffle.sum.solution.cu
    fails: wrong
    hides: [row_by_warp, row_by_block, row_tuned]
    given: multiply
    hints:
      - It is the tree reduction, with a shuffle in the place of each read of shared memory.
      - All 32 lanes take part in every shuffle, so the mask is `0xffffffff`, and there is no `if`.
      - For a distance of 16, 8, 4, 2 and 1, add `__shfl_down_sync(0xffffffff, value, distance)` to `value`.
    unusable:
      when: block.x != 32
      because: the block is not one warp. Choose 32 threads.
    steps:
      - {kernel: multiply, args: [matrix, x, y, rows, columns]}
    cases:
      - {rows: 8, columns: 32}
      - {rows: 1, columns: 1}
      - {rows: 7, columns: 19}
      - {rows: 50, columns: 333}
    require:
      - runs: shfl
        holds: shuffles <= 6 * rows
        because: Each shuffle should halve the number of partial sums, so that five are enough.
      - holds: shared_requests + shared_atomics + global_atomics == 0 && global_store_requests == rows
        because: The lanes should pass their values by shuffles, and not through memory.

  - task: |
      Write `centre_rows`, which subtracts from every element the mean of its row. Each row still gets one warp, but a
      block is now any number of whole warps, and so takes several rows. This time **every lane needs the sum**, not
      just lane 0.

      The starter is right, but each lane adds up the whole row by itself. Let the lanes share the row, and pass their
      sums by shuffles, with no shared memory and no atomics. Read the row at most twice, with coalesced loads.
    starter: slovak/03-warp-shuffle.starter.cu
    solution: slovak/03-warp-shuffle.solution.cu
    fails: technique
    hints:
      - Let each lane add up every 32nd column, from its own on. Lanes with no column still take part in the shuffles.
      - After five steps of `__shfl_down_sync`, only lane 0 has the sum. Which shuffle lets all lanes read lane 0?
      - >-
        Follow the five steps with `sum = __shfl_sync(0xffffffff, sum, 0)`. Or use `__shfl_xor_sync` in the steps: the
        two lanes of each pair then swap values, and all end with the sum.
    buffers:
      matrix: {type: f32, rows: rows, columns: columns, fill: {kind: whole, low: 1, high: 10}}
      out: {type: f32, rows: rows, columns: columns}
    grid: {cover: rows, per_block: "max(block.x / 32, 1)", unit: rows}
    unusable:
      when: block.x % 32 != 0
      because: the block is not made of whole warps. Choose a multiple of 32.
    steps:
      - {kernel: centre_rows, args: [matrix, out, rows, columns]}
    check: {reference: centred-rows, inputs: [matrix], output: out, absolute: 1e-5}
    bytes: 2 * 4 * rows * columns
    cases:
      - {rows: 1, columns: 1}
      - {rows: 7, columns: 19, block: 64}
      - {rows: 50, columns: 333, block: 96}
      - {rows: 33, columns: 65, block: 1024}
      - {rows: 64, columns: 1024, block: 256}
    require:
      - when: columns >= 32
        runs: shfl
        because: Pass the lanes' sums by shuffles.
      - holds: shared_requests + shared_atomics + global_atomics == 0
        because: A warp needs neither shared memory nor atomics to share a value.
      - when: columns % 32 == 0
        holds: global_load_requests <= rows * columns / 16 && global_load_sectors == global_load_ideal_sectors
        because: The lanes should share the row, each taking every 32nd column, and read it at most twice.
