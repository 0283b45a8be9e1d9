format: 1
title: Tiles in registers
summary: Each thread computes many elements, so that it uses a loaded value in many multiply-adds.
topics: [register tiles, thread coarsening, vector loads, warp tiles]
requires: [tiled matrix multiplication, occupancy]
variant: registers

theory: |
  ## Several elements for each thread

  [Shared tiles](lesson:matmul/02-shared-tiles) let a block use each value from global memory many times. A thread can
  do the same with values from shared memory, if it computes several elements of `c`. This is called **thread
  coarsening**.

  For each `i` along k, the thread loads a few values of `a` and a few of `b` into registers, and multiplies every pair.
  That is an **outer product**:

  ```text
        b0  b1  b2  b3
   a0   +   +   +   +
   a1   +   +   +   +    8 loads,
   a2   +   +   +   +    16 multiply-adds
   a3   +   +   +   +
  ```

  | thread's tile | loads | multiply-adds | ratio |
  | --- | ---: | ---: | ---: |
  | 1x1 | 2 | 1 | 0.5 |
  | 1x8 | 9 | 8 | 0.9 |
  | 4x4 | 8 | 16 | 2 |
  | 8x8 | 16 | 64 | 4 |

  A square tile gives the most multiply-adds for each load. The block's tile grows with it, so the global loads fall
  too.

  The sums are an array, `sums[ROWS][COLUMNS]`. Registers have no addresses, so an array stays in them only if the
  compiler knows every index. The loops over it must have constant bounds and be unrolled. Otherwise the array goes to
  local memory, which is much slower.

  ## Registers against occupancy

  An SM has 65,536 registers. A tile of 8x8 needs 64 for its sums and about as many for everything else. Then only 512
  threads fit on an SM, which is an occupancy of 25% on an H100.

  That is enough here. Occupancy is one way to hide latency, and independent instructions in one thread are another.
  None of the 64 multiply-adds waits for any of the others.

  `__launch_bounds__(256, 2)` tells the compiler that two blocks of 256 threads must fit on an SM. It then uses at most
  128 registers for each thread.

  To find the best shape, select `rows` and press `s` for a sweep. Then press `x` to sweep a second parameter too.

  ## Vector loads

  An SM can start only a few instructions in a cycle, so each load takes the place of a multiply-add. `vectors` loads a
  `float4`, four values with one instruction, from both global and shared memory.

  For that, a thread's values must be neighbours. Four columns of `b` are neighbours, but four rows of `a` are not. So
  the tile of `a` is stored **transposed**. A thread's 8x8 elements are four separate squares of 4x4. In this way
  neighbouring lanes load neighbouring addresses, with no bank conflict.

  ## Warp tiles

  Between block and thread there is one more level. Lanes that read the same address share one broadcast, so it also
  matters how a warp's lanes are arranged over the tile:

  ```text
  2 rows of 16     2 + 16 different float4
  4 rows of 8      4 + 8
  ```

  `warp-tiles` takes the second shape, and needs fewer wavefronts for the same loads. That saves time only where shared
  memory is the limit: on an H100, `vectors` takes [960](?) µs and `warp-tiles` [976](?) µs. Block tile, warp tile and
  thread tile are the three levels that libraries such as CUTLASS use.

predict:
  question: >-
    A thread with 8x8 elements needs so many registers that far fewer warps fit on an SM than with 1x1. Which is
    faster?
  answer: >-
    The 8x8 tile, by far. It does four multiply-adds for each value that it loads from shared memory, while 1x1 needs
    two loads for one. Its 64 independent sums also hide latency, as more warps would.
  try: 1

try:
  - text: >-
      Each thread has one element, as in the previous lesson. The occupancy is high, but the kernel is several times
      slower than vectors, whose threads have 8x8.
    set: {rows: 1, columns: 1}
    variant: registers
    expect:
      - {variant: vectors, faster_than: registers, by: 2}
      - {variant: registers, on: sim, holds: occupancy_percent >= 75}
      - {variant: vectors, holds: occupancy_percent <= 50}
  - text: >-
      Large tiles need a large matrix. At 128x128 vectors has a single block, and all other SMs are idle. Small tiles
      make 64 blocks, and are faster.
    set: {m: 128, n: 128, k: 256, rows: 1, columns: 1}
    variant: vectors
    picture: launch
    expect:
      - {variant: vectors, holds: launched_blocks == 1}
      - {variant: registers, on: sim, faster_than: vectors, by: 1.3}
  - text: >-
      Unless 4 divides a row's length, most rows do not start at a multiple of 16 bytes. Then vectors loads its floats
      one by one, and stays correct.
    set: {m: 50, n: 37, k: 19}
    variant: vectors
    expect: {verdict: correct}

source: matmul/03-register-tiles-vectors.cu

opens_at_gpu_size: true
parameters:
  m: {about: rows of a and c, min: 1, max: 16384, default: {gpu: 4096, sim: 128}}
  n: {about: columns of c, min: 1, max: 16384, default: {gpu: 4096, sim: 128}}
  k: {about: terms of each sum, min: 1, max: 16384, default: {gpu: 1024, sim: 32}}
  rows: {about: "of a thread's tile, in registers", min: 1, max: 8, default: 4}
  columns: {about: "of a thread's tile, in registers", min: 1, max: 8, default: 4}

block: 16x16
grid: {cover: [n, m], per_block: 128x128}

buffers:
  a: {type: f32, rows: m, columns: k, fill: uniform}
  b: {type: f32, rows: k, columns: n, fill: uniform}
  c: {type: f32, rows: m, columns: n}

variants:
  - name: shared-tiles
    about: The previous lesson's kernel, with one element for each thread.
    source: matmul/02-shared-tiles.cu
    block: 16x16
    grid: {cover: [n, m]}
    steps:
      - {kernel: "shared_tiles<16, true>", args: [a, b, c, m, n, k]}
  - name: registers
    about: Each thread computes rows x columns elements.
    source: matmul/03-register-tiles.cu
    grid: {cover: [n, m], per_block: [block.x * columns, block.y * rows]}
    unusable:
      when: block.z > 1 || threads * (rows * columns + 32) > 65536 || block.x * columns + block.y * rows > 1536
      because: the block has a third axis, or its tiles need more registers or shared memory than a block can have.
    steps:
      - {kernel: "register_tiles<{block.x}, {block.y}, {rows}, {columns}>", args: [a, b, c, m, n, k]}
  - name: vectors
    about: 8x8 elements for each thread, with loads of 16 bytes.
    block: 256
    steps:
      - {kernel: vectors<false>, args: [a, b, c, m, n, k]}
  - name: warp-tiles
    about: The same, with each warp's lanes in 4 rows of 8.
    block: 256
    steps:
      - {kernel: vectors<true>, args: [a, b, c, m, n, k]}

check: {reference: matrix-product, inputs: [a, b], output: c, relative: 5e-5}
bytes: 4 * (m * k + k * n + m * n)
flops: 2 * m * n * k

expect:
  - {variant: [registers, vectors, warp-tiles], faster_than: shared-tiles, by: 1.5}
  - {variant: [registers, vectors, warp-tiles], holds: local_requests == 0}
  - {variant: [vectors, warp-tiles], holds: registers <= 128 && shared_wavefronts == shared_ideal_wavefronts}
  - {variant: vectors, holds: 2 * shared_wavefronts > 5 * shared_requests}
  - {variant: warp-tiles, holds: shared_wavefronts <= 2 * shared_requests}

exercise:
  task: |
    Register tiles help whenever every row of one matrix is combined with every row of another. `distances` computes the
    squared distance from each of m points to each of n, as a search for nearest neighbours does.

    The starter computes a thread's 16 distances one after another. Compute them together. A block must load each of its
    tiles only once, and for each coordinate a thread may read at most 8 floats from shared memory. The sums must stay
    in registers.
  starter: matmul/03-register-tiles.starter.cu
  solution: matmul/03-register-tiles.solution.cu
  fails: technique
  hints:
    - Change the order of the loops. The loop along k becomes the outermost, and the thread needs 16 sums at once.
    - Count with `r` and `s` from 0 to 3, and not with `y` and `x`. Then the compiler knows each index of `sums[4][4]`.
    - >-
      Between the barriers, loop over `i`, `r` and `s`, and take `a_tile[i][threadIdx.y + r * SIDE]` and
      `b_tile[i][threadIdx.x + s * SIDE]`. Store all 16 sums after the last step.
  grid: {cover: [n, m], per_block: 64x64}
  buffers:
    a: {type: f32, rows: m, columns: k, fill: uniform}
    b: {type: f32, rows: n, columns: k, fill: uniform}
    c: {type: f32, rows: m, columns: n}
  check:
    reference:
      source: matmul/03-register-tiles.reference.cu
      grid: {cover: m * n}
      steps:
        - {kernel: distances_reference, args: [a, b, c, m, n, k]}
    output: c
    relative: 5e-5
    absolute: 1e-4
  steps:
    - {kernel: distances, args: [a, b, c, m, n, k], block: 16x16}
  cases:
    - {m: 1, n: 1, k: 1}
    - {m: 65, n: 50, k: 3}
    - {m: 41, n: 70, k: 19}
    - {m: 128, n: 64, k: 32}
  require:
    - when: m == 128
      holds: global_load_ideal_sectors <= 2 * m * n * k / 64 / 8
      because: Each block should go along k once, and load each of its tiles once.
    - when: m == 128 # with room to read operands ahead, or to pass the results through shared memory
      holds: thread_shared_bytes <= 8 * 4 * k + 128
      because: Four values of a and four of b are enough for 16 distances. Give each thread 4 rows and 4 columns.
    - holds: local_requests == 0
      because: An array stays in registers only if each index is known at compile time.
    - holds: global_atomics + shared_atomics == 0
      because: Keep the sums in registers, and store them after the last step.
