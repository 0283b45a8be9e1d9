format: 1
title: The cost of a launch
summary: A solver that asks the host after every sweep, against one that decides for itself.
topics: [launch overhead, iterative solvers]
requires: [shared memory, barriers, block votes]
picture: details

theory: |
  ## A kernel that does nothing

  Removing instructions from a kernel helps only if the time goes on instructions. So time a kernel with
  none:

  ```cuda
  __global__ void empty() {}
  ```

  The notes behind this lesson did so in 2008. Of [0.338](?) ms for 4 million elements, an empty kernel accounted
  for [0.16](?) ms. On an H100 a small empty launch takes about [3](?) µs, but in that time the card could move 9 MB.

  So time is flat against size at first, and rises only when there is enough to do. Even `empty` rises in the end,
  because an H100 starts at most one block every [0.6](?) ns. Its row says *wrong* because it computes nothing; only its
  time matters.

  ```text
  time |                  /
       |                /
  flat |______________/
       +--------------------- size
          the launch    the work
  ```

  ## Many small steps

  Take a rod that is heated unevenly, and loses heat to the air. It settles where each point's temperature is

  ```text
  x[i] = (heat[i] + x[i-1] + x[i+1]) / 3
  ```

  with 0 beyond both ends. **Jacobi's method** starts from zeros, and applies that line to all points at once, from
  the old values into a new array. That is one **sweep**. It has **converged** when no point moves by more than a
  tolerance. How many sweeps that takes depends on the data.

  Here a block has one rod, and a thread one point. The plain way is a launch for each sweep, as in `host-test`:

  ```cuda
  do {
    cudaMemset(moved, 0, sizeof(int));
    sweep<<<rods, points>>>(
        heat, x, next, moved, rods);
    cudaMemcpy(&again, moved, sizeof(int),
               cudaMemcpyDeviceToHost);
    swap(x, next);
  } while (again);
  ```

  The copy is only 4 bytes, but the host must wait for it, and until then cannot queue the next launch. The GPU
  stands idle for most of each round. `no-test` shows what that costs: it queues 32 sweeps, more than enough, and
  never asks.

  ## The loop in the kernel

  ```cuda
  do {
    rod[t + 1] = old = value;
    __syncthreads();
    value = (own_heat + rod[t]
                      + rod[t + 2]) / 3;
  } while (__syncthreads_or(
      fabsf(value - old) > TOLERANCE));
  ```

  A barrier now separates the sweeps, where the end of a launch did. [`__syncthreads_or`](lesson:italian/08-block-vote)
  is the second barrier and the test in one. It gives all threads the same answer, so they leave together. The rod stays
  in shared memory throughout, and there is one launch.

  ## The limit

  This works because a rod fits in one block. `__syncthreads` cannot hold blocks together, so a larger system still
  needs a launch for each sweep. Then test only every tenth sweep, say. Today there are two more ways: a [cooperative
  launch](lesson:patterns/11-cooperative-groups) has a barrier for a grid that fits on the GPU all at once, and a [CUDA
  graph](lesson:tools/04-graphs) submits many launches in one call.

predict:
  question: >-
    host-test stops as soon as it has converged, after about 20 sweeps. no-test always makes 32. Which is faster?
  answer: >-
    no-test. Its launches wait in a queue, and follow each other closely. Each round of host-test also clears the
    flag, copies it back and wakes the host, and that takes longer than the sweep.

try:
  - text: >-
      Eight times as many rods take about the same time. The GPU had SMs to spare, and what you pay for is the
      launches.
    set: {rods: 64}
    variant: host-test
    picture: details
    expect:
      - {variant: [host-test, no-test, in-kernel], close_to: defaults, by: 1.5}
  - text: >-
      Now there are 32,768 blocks, with rods of one point to keep the work small. Even empty takes several times as
      long: starting the blocks has become the cost.
    set: {rods: 32768, block: 1}
    variant: empty
    picture: details
    expect:
      - {variant: empty, slower_than: defaults, by: 2.5}
  - text: >-
      Hotter rods have further to go. host-test now makes over 30 launches, and in-kernel still makes one.
    set: {hottest: 64}
    variant: host-test
    picture: details
    expect:
      - {variant: host-test, holds: launches > 30}
      - {variant: in-kernel, holds: launches == 1}

source: russian/03-launch-overhead.cu

parameters:
  rods: {about: rods of one block each, min: 1, max: 2^20, default: 8}
  hottest: {about: the most heat at a point, min: 1, max: 64, default: 1}

block: 128

let:
  long_rod: 3 * block.x - 2

grid: {cover: rods, per_block: 1, unit: rods}

buffers:
  heat: {type: f32, rows: rods, columns: block.x, fill: {kind: uniform, high: hottest}}
  x: {type: f32, rows: rods, columns: block.x}
  next: {type: f32, rows: rods, columns: block.x}
  moved: {type: i32, count: 1}

variants:
  - name: host-test
    about: A launch for each sweep, and a flag copied back after each.
    steps:
      - zero: x
      - kernel: sweep
        args: [heat, x, next, moved, rods]
        repeat: {while_set: moved, at_most: 100, swap: [x, next]}
  - name: no-test
    about: 32 launches in a row, whether they are needed or not.
    steps:
      - zero: x
      - kernel: sweep
        args: [heat, x, next, moved, rods]
        repeat: {with: done, from: 0, while: done < 32, then: done + 1, swap: [x, next]}
  - name: in-kernel
    about: One launch, in which each block sweeps until its rod has converged.
    steps:
      - {kernel: solve, args: [heat, x, rods], shared: 4 * (block.x + 2)}
  - name: empty
    about: One launch of a kernel that does nothing.
    wrong:
      because: It computes nothing, and is here for its time.
    steps:
      - {kernel: empty}

check: {reference: rod-temperatures, inputs: [heat], output: x, absolute: 5e-4}

expect:
  - {variant: host-test, holds: launches >= 20 && launches <= 24}
  - {variant: no-test, holds: launches == 32, faster_than: host-test, by: 1.2}
  - {variant: in-kernel, holds: launches == 1, faster_than: host-test, by: 5}
  - {variant: empty, holds: time_ns < 10000}

exercise:
  task: |
    Now a rod has **more points than its block has threads**, about three times as many. A thread can no longer keep
    its one value in a register, so the starter has two arrays in shared memory, and makes one sweep from the first to
    the second.

    Make `solve_long` sweep until no point of its rod moves by more than `TOLERANCE`, all in one launch and with no
    race. It must really test: a rod of one point settles at once, and may take 12 barriers at most. Write each point
    of `x` only once.
  starter: russian/03-launch-overhead.starter.cu
  solution: russian/03-launch-overhead.solution.cu
  fails: wrong
  hints:
    - The host traded two pointers after each sweep. Each thread can do the same with its own `rod` and `next`.
    - >-
      A thread must report whether *any* of its points moved. Gather that in a variable, since a barrier cannot stand
      in a loop that some threads go round more often than others.
    - >-
      In a `do` loop, clear `moved`, sweep and set it, and trade the pointers. End with
      `while (__syncthreads_or(moved))`. The newest values are then in `rod`.
  buffers:
    heat: {type: f32, rows: rods, columns: long_rod, fill: {kind: uniform, high: hottest}}
    x: {type: f32, rows: rods, columns: long_rod}
  steps:
    - {kernel: solve_long, args: [heat, x, long_rod], shared: 8 * (long_rod + 2)}
  cases:
    - {rods: 1, block: 1}
    - {rods: 101, block: 2, hottest: 64}
    - {rods: 7, block: 33}
    - {rods: 40, block: 128, hottest: 64}
    - {rods: 2, block: 1024, hottest: 8}
  require:
    - when: block.x == 1
      holds: barriers <= 12 * blocks
      because: Stop when nothing moves any more, and not after a fixed number of sweeps.
    - when: block.x == 128
      holds: global_store_requests <= 16 * blocks
      because: Keep the rod in shared memory, and write x once, at the end.
    - runs: [setp.f32, setp.f64, abs.f32, abs.f64, max.f32]
      because: It never tests how far a point has moved. Compare that with TOLERANCE, and stop when no point moves more.
