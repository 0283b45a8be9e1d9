format: 1
title: A stencil in three dimensions
summary: Heat spreads through a cube, and a thread that computes a column of cells needs far fewer loads.
topics: [stencil, thread coarsening, double buffering]
requires: [2D grids, shared memory, barriers, halo, arithmetic intensity]
variant: naive
picture: output

theory: |
  ## Heat in a cube

  A **stencil** updates each cell of a grid from a fixed pattern of neighbours. It is
  [a convolution](lesson:patterns/02-convolution) with few weights, which is applied again and again. Simulations of
  weather, waves and heat often spend most of their time in a stencil.

  Here a hot rod cools inside a cube of n³ cells. In each time step, a cell's temperature moves towards that of its six
  neighbours:

  ```text
        above  north
            | /
    west -- o -- east
          / |
     south  below

  new = old + (sum of six - 6 old) / 8
  ```

  The Output picture shows the cube's planes one under another. When you zoom out, you see a cross-section of the rod.

  ## Two buffers

  Every new value must come from the **old** values of its neighbours. `in-place` writes into the array that it reads.
  Whether a thread sees a neighbour's old or new value then depends on which thread ran first. That is a race.
  `__syncthreads()` cannot fix it, because some neighbours belong to other blocks.

  The fix is **double buffering**. A step reads one array and writes another. The end of the launch is the barrier for
  the whole grid, and the host then swaps the two pointers. Nothing is copied.

  ```cuda
  for (int s = 0; s < steps; s++) {
      step<<<grid, block>>>(a, b, n);
      std::swap(a, b);
  }
  ```

  ## Why not a tile?

  `naive` loads seven values for each cell. A tile with a halo helped the convolution, but in three dimensions the halo
  is large. A block of 8x8x8 threads needs its own 512 cells and 384 more around them.

  ## One plane after another

  Let a block cover a flat tile, and let each thread compute 16 cells, one above the other. Giving a thread the work of
  several is **thread coarsening**. It helps when those threads would load the same values, as they do here:

  ```text
  plane    step z    step z + 1
  z + 2              above  <- load
  z + 1    above ->  here
  z        here  ->  below
  z - 1    below
  ```

  `registers` keeps these three values in variables, and in each step it loads only the new `above`.

  Other threads hold the four neighbours in the plane, each as its own `here`. `shared-plane` passes them through a
  shared tile of one plane. It needs a barrier before the tile is read, and another before it is replaced.

  | row | global loads per cell |
  | --- | --- |
  | `naive` | 7 |
  | `registers` | about 5 |
  | `shared-plane` | under 1.5 |

  ## The gain and the cost

  The threads load less from the caches, so Details shows fewer sectors. The time may not fall. It can even rise,
  because the barriers make threads wait. The caches already serve most of `naive`'s repeated loads, and every row must
  read and write the whole cube in DRAM in each step. At about 1 FLOP per byte, all rows are
  [memory-bound](lesson:patterns/01-roofline).

  Coarsening also has a cost. There are 16 times fewer threads, so a small cube no longer fills the GPU. A large one
  gains a little: for two steps of 384³ cells on an H100, `naive` takes [431](?) µs, `registers` [384](?) µs and
  `shared-plane` [424](?) µs. A stencil that uses more planes gains more, as in the exercise.

predict:
  question: >-
    in-place uses the same kernel as naive, with one array as both input and output. Would a __syncthreads() between
    its loads and its store make it right?
  answer: >-
    No. A barrier makes only the threads of one block wait for each other. The cells above and below belong to other
    blocks, which may have finished already or not have started.

try:
  - text: >-
      After 24 steps the edge of the rod is blurred, and its heat has spread towards the sides of the cube. Each step is
      one launch.
    set: {n: 16, steps: 24, block: 16x16}
    variant: naive
    picture: output
    expect: {variant: [naive, registers, shared-plane], verdict: correct, holds: launches == 24}
  - text: >-
      In a block of 32x1, every thread is at the block's edge. It loads north and south from global memory. So
      shared-plane needs three loads per cell again.
    set: {n: 32, block: 32x1}
    variant: shared-plane
    picture: details
    expect: {variant: shared-plane, holds: global_load_sectors > 2 * global_store_sectors}
  - text: >-
      19 is not a multiple of the block's size or of 16 planes. Some threads are idle, but they must still reach both
      barriers. The top blocks have only 3 planes.
    set: {n: 19}
    variant: shared-plane
    picture: launch
    expect: {variant: shared-plane, verdict: correct}
  - text: >-
      In a larger cube, the rows that compute columns have enough threads. The estimates now have the H100's order for
      384³ cells: registers is the fastest, and shared-plane is near naive.
    set: {n: 144, steps: 1}
    variant: registers
    picture: details
    expect:
      - {variant: [naive, shared-plane], on: sim, slower_than: registers, by: 1.1}
      - {variant: shared-plane, on: sim, close_to: naive, by: 1.2}

source: patterns/03-stencil.cu

parameters:
  n: {about: cells along an edge, min: 1, max: 1024, default: {gpu: 384, sim: 32}}
  steps: {about: time steps, min: 1, max: 32, default: 2}

block: 32x8
grid: {cover: [n, n, n], per_block: [block.x, block.y, 16], unit: cells}

buffers:
  noise: {type: f32, rows: n * n, columns: n, fill: uniform}
  heat: {type: f32, rows: n * n, columns: n}
  next: {type: f32, rows: n * n, columns: n}

variants:
  - name: in-place
    about: Writes the new values over the old ones.
    grid: &cells {cover: [n, n, n], per_block: [block.x, block.y, 1], unit: cells}
    wrong:
      when: n > 1
      because: Threads read cells that other threads are writing.
    steps:
      - &start {kernel: heat_rod, args: [noise, heat, n], grid: "ceil_div(n^3, 256)", block: 256, setup: true}
      - {kernel: step_naive, args: [heat, heat, n], repeat: {with: s, from: 0, while: s < steps, then: s + 1}}
  - name: naive
    about: One thread per cell, and two buffers that swap after each step.
    grid: *cells
    steps:
      - *start
      - kernel: step_naive
        args: [heat, next, n]
        repeat: &steps {with: s, from: 0, while: s < steps, then: s + 1, swap: [heat, next]}
  - name: registers
    about: A thread computes 16 cells of a column, and keeps three values in registers.
    steps:
      - *start
      - {kernel: step_registers, args: [heat, next, n], repeat: *steps}
  - name: shared-plane
    about: The same, with the current plane in shared memory.
    steps:
      - *start
      - {kernel: step_shared, args: [heat, next, n], shared: 4 * threads, repeat: *steps}

check:
  reference:
    source: patterns/03-stencil.reference.cu
    block: 32
    grid: {cover: [n, n, n]}
    steps:
      - kernel: heat_reference
        args: [noise, heat, next, n, s]
        repeat: {with: s, from: 0, while: s <= steps, then: s + 1, swap: [heat, next]}
  output: heat
  absolute: 1e-3
bytes: 2 * 4 * n^3 * steps

expect:
  - {variant: in-place, finding: race}
  - {variant: naive, holds: global_load_requests > 6 * global_store_requests}
  - {variant: registers, holds: 2 * global_load_requests < 11 * global_store_requests}
  - {variant: shared-plane, holds: global_load_sectors < 2 * global_store_sectors}

exercise:
  task: |
    `slope` computes how fast the temperature changes along z, from the two cells below and the two above. A thread has
    a whole column, and loads four values for each cell.

    Keep the planes in **registers**, with no shared memory, no local memory and no atomics. A thread may load each cell
    of its column once, and make six more loads for the two ends. Keep the accesses coalesced.
  starter: patterns/03-stencil.starter.cu
  solution: patterns/03-stencil.solution.cu
  fails: technique
  hints:
    - Of the values that step z + 1 needs, only one is new. The cell itself has no weight, but is needed one step later.
    - Keep five variables, from two below to two above. Before the loop, the two below equal the first cell.
    - >-
      In each step load `two_above` from plane `min(z + 2, n - 1)`, and store the result. Then move each value to the
      next lower variable, starting with `two_below = below`.
  buffers:
    in: {type: f32, rows: n * n, columns: n, fill: {kind: whole, high: 1000}}
    out: {type: f32, rows: n * n, columns: n}
  grid: {cover: [n, n], unit: columns}
  steps:
    - {kernel: slope, args: [in, out, n]}
  bytes: 2 * 4 * n^3
  check:
    reference:
      source: patterns/03-stencil.reference.cu
      block: 32
      grid: {cover: [n, n, n]}
      steps:
        - {kernel: slope_reference, args: [in, out, n]}
    output: out
  cases:
    - {n: 1}
    - {n: 2}
    - {n: 19, block: 7x5}
    - {n: 32}
  require:
    - holds: all_loads <= n * n * (n + 6)
      because: Load each cell once, and pass it on from one variable to the next.
    - holds: shared_requests + local_requests == 0
      because: Keep the planes in registers. An array is in registers only if every index is known at compile time.
    - holds: global_atomics == 0
      because: Compute each result in registers, and store it once.
    - when: n == 32
      holds: global_load_sectors == global_load_ideal_sectors && global_store_sectors == global_store_ideal_sectors
      because: Neighbouring lanes should take neighbouring cells along x.
