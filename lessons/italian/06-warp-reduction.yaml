format: 1
title: Reduction by warps
summary: A fixed grid, a tree in each warp, and why even a warp needs its barrier.
topics: [warp reduction, warp barriers]
requires: [reduction, grid-stride loop]
picture: warp

theory: |
  ## Fewer barriers

  In [the tree reduction](lesson:italian/05-reduction) a thread loaded one element, then waited at nine barriers. Most
  of the time went on the tree, and little on reading the array. Two changes reverse that.

  **Fix the grid.** Launch the same number of blocks whatever `n` is, and let each thread add up many elements in a
  grid-stride loop. That sum lives in a register and needs no barrier. The tree then runs about a thousand
  times, and not 65,536 times as it was for 2^24 elements.

  **Reduce by warps.** Each warp reduces its own 32 sums, in its own slice of shared memory, and waits for no other
  warp. A block has at most 32 warps, so one more such reduction finishes the job.

  ```text
   warp 0    warp 1   ...   warp 7
  32 sums   32 sums        32 sums
     |         |              |    reduce
     1         1              1
  ========= __syncthreads =========
      warp 0 takes the 8 sums
               |                   reduce
        atomicAdd(total)
  ```

  One `__syncthreads()` is left of the nine.

  ## How many blocks?

  A block runs on one SM, so a grid needs **at least one block for each SM**, or some stand idle. A few for each is
  better: while some warps wait for memory, others can work. An H100 has 132 SMs, and our grid is 8 x 132 = 1,056. A
  real program asks `cudaGetDeviceProperties` for `multiProcessorCount`.

  ## The old form

  With `lane` for `threadIdx.x % 32`, old courses reduce a warp like this:

  ```cuda
  volatile int *part = ...;
  for (d = 16; d > 0; d /= 2)
    if (lane < d)
      part[lane] += part[lane + d];
  ```

  There is no barrier, although each round reads what other lanes wrote in the last. A warp used to have a single
  program counter, so its lanes moved in **lock-step**, and none could start a round early. `volatile` made the
  compiler really load and store each time, and not keep a cell in a register.

  Since the Volta GPUs of 2017, each lane has a program counter of its own. Lanes still run together when they can,
  but nothing promises it, least of all after an `if`. This may happen:

  ```text
  lane 0: part[0] += part[16]
  lane 0: part[0] += part[8]   too early
  lane 8: part[8] += part[24]  too late
  ```

  `part[24]` never reaches the total. `volatile` is no help: it makes a load happen, but does not make it wait.

  The old form often still gets the right sum, which is what makes it dangerous. The lab calls it wrong even then.
  Its simulator does not ask which access came first, but whether anything *made* it come first.

  ## The warp's own barrier

  ```cuda
  for (d = 16; d > 0; d /= 2) {
    __syncwarp();
    if (lane < d)
      part[lane] += part[lane + d];
  }
  ```

  `__syncwarp()` waits for the lanes of this warp, and lets each see what the others stored before it. So `volatile`
  can go. Like any barrier it stands outside the `if`. When the lanes are together anyway, it costs almost nothing.

  Keep `lane < d` too. Without it, lane 8 would write `part[8]` in the very round in which lane 0 reads it.

predict:
  question: >-
    old-form has no barrier between the rounds of a warp. Suppose that it gets the right total in a thousand runs. Is it
    correct?
  answer: >-
    No. The lanes usually stay together, but nothing makes them, so it is a race. The lab reports it, and gives a wrong
    row no time. With __syncwarp() in every round, as in syncwarp, the order is promised.

try:
  - text: >-
      One block does all the work on one SM, and the others stand idle. The sum is right, and takes many times as
      long.
    set: {grid: 1}
    variant: syncwarp
    picture: details
    expect: {variant: syncwarp, verdict: correct, slower_than: defaults, by: 8}
  - text: >-
      Sixteen blocks still leave most SMs without work. Keep doubling the grid: the time falls until every SM has a
      few blocks, and then stops falling.
    set: {grid: 16}
    variant: syncwarp
    picture: details
    expect: {variant: syncwarp, slower_than: defaults, by: 1.5}
  - text: >-
      Run old-form as a GPU from before Volta would, which only the simulator can do. With its lanes in step it has
      no race. The code was right when it was written.
    set: {warps: in-step}
    variant: old-form
    picture: details
    expect: {variant: old-form, verdict: correct, holds: findings == 0}
  - text: >-
      Three full warps and one of 4 lanes. Each reduction is told how many values it has, so the total of syncwarp is
      still exact.
    set: {n: 100003, block: 100}
    variant: syncwarp
    picture: warp
    expect: {variant: syncwarp, verdict: correct}

source: italian/06-warp-reduction.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^21}}
  warps: {about: how old-form's lanes run, choices: [independent, in-step], default: independent}

block: 256
grid: {auto: 1056}

buffers:
  in: {type: i32, count: n, fill: {kind: uniform, low: 1, high: 8}}
  total: {type: i32, count: 1}

variants:
  - name: block-tree
    about: The tree reduction, with a thread for each element and blocks of 256.
    source: italian/05-reduction.cu
    block: 256
    grid: {cover: n}
    steps:
      - zero: total
      - {kernel: sum_atomic, args: [in, total, n], shared: 4 * block.x}
  - name: old-form
    about: A fixed grid, and warps that reduce with volatile and no barrier.
    lock_step: warps
    wrong:
      when: block.x > 1 && !warps
      because: nothing holds the lanes of a warp in step, so one may read a cell before another has added to it.
    steps:
      - zero: total
      - {kernel: "sum_by_warps<true>", args: [in, total, n]}
  - name: syncwarp
    about: The same, with __syncwarp() before each round.
    steps:
      - zero: total
      - {kernel: "sum_by_warps<false>", args: [in, total, n]}

check: {reference: sum, inputs: [in], output: total}
bytes: 4 * n

expect:
  - {variant: syncwarp, faster_than: block-tree, by: 1.3}
  - {variant: syncwarp, close_to: old-form, by: 1.25}
  - {variant: syncwarp, holds: barriers == 8 * blocks, runs: bar.warp.sync}
  - {variant: old-form, finding: race}

exercise:
  task: |
    A freezer logs its temperature 96 times a day, always below zero. `daily_peaks` finds each day's highest reading.
    The last day may be short.

    The starter gives a day to each thread. It is right, but neighbouring lanes read 96 elements apart. **Give each
    day to a warp**, whose lanes read it side by side and then reduce their peaks into one, by a tree.

    The grid is fixed, so a warp may get many days or none. A block is a whole number of warps. The loads must
    coalesce, with at most 8 requests a day, and you may use neither `__syncthreads()` nor atomics.
  starter: italian/06-warp-reduction.starter.cu
  solution: italian/06-warp-reduction.solution.cu
  fails: technique
  hints:
    - >-
      Number the warps of the whole grid, and let the outer loop stride over the days by the number of warps. All 32
      lanes then agree on `day`.
    - >-
      A lane takes every 32nd reading of the day. On a short day it may get none, and 0 would beat every real reading.
      Start from `INT_MIN`, which is in `limits.h`.
    - >-
      Store the peak in `part[threadIdx.x]` and call `__syncwarp()`. For `d` from 16 down to 1, lanes below `d` take
      the `max` of their cell and the one `d` further on, and then all call `__syncwarp()`. Lane 0 writes the result.
  unusable: {when: block.x % 32 != 0, because: the block is no whole number of warps.}
  buffers:
    in: {type: i32, count: n, fill: {kind: uniform, low: -30000, high: -1}}
    peaks: {type: i32, count: "ceil_div(n, 96)"}
  check: {reference: run-maximum, inputs: [in], numbers: [96], output: peaks}
  steps:
    - {kernel: daily_peaks, args: [in, peaks, n]}
  cases:
    - {n: 1, block: 32, grid: 1}
    - {n: 90, block: 32, grid: 1}
    - {n: 1001, block: 64, grid: 2}
    - {n: 9605, block: 96, grid: 5}
    - {n: 5000, block: 1024, grid: 3}
    - {n: 96000, block: 256, grid: 16}
  require:
    - when: n % 96 == 0
      holds: global_load_sectors <= 2 * global_load_ideal_sectors && global_load_requests <= 8 * n / 96
      because: The 32 lanes of a warp should read 32 neighbouring readings at once.
    - holds: barriers == 0 && shared_atomics == 0 && global_atomics == 0
      because: A day belongs to one warp, so its lanes can reduce their peaks with no more than __syncwarp().
    - when: n == 90
      holds: thread_shared_bytes + 4 * shuffles <= 112 && thread_round_bytes <= 56 && shared_requests <= 48
      because: Do not go through the 32 peaks one by one. Five rounds of a tree reduce them to one.
