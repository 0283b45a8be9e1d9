format: 1
title: The roofline
summary: Memory or arithmetic limits how fast a kernel can be, and high occupancy does not always mean high speed.
topics: [roofline, arithmetic intensity, latency hiding, instruction-level parallelism]
requires: [bandwidth, occupancy, coalescing, shared memory]
picture: roofline

theory: |
  ## Two limits

  Before you tune a kernel, ask how fast it could be. It must move its bytes, and it must do its floating-point
  operations, or **FLOP**. The GPU does both at once, so the slower of the two sets the limit.

  Which is slower depends on the kernel's **arithmetic intensity**: its FLOP for each byte to or from DRAM, the
  GPU's main memory. Here a thread loads 4 bytes, stores 4, and between them runs:

  ```cuda
  for (int k = 0; k < work; k++)
      sum = sum * x + 1;
  ```

  Each round is one **fused multiply-add**: a single instruction that multiplies and adds. It counts as 2 FLOP. `work`
  rounds make `2 * work` FLOP for 8 bytes. So the intensity is `work / 4`.

  ## The two roofs

  The **roofline** is a chart of the highest possible speed at each intensity. Its two lines are called roofs:

  ```text
  FLOP/s          ridge
    |               .----------------
    |            .     compute-bound
    |         .
    |      .  memory-bound
    |   .
    +-------------------- FLOP per byte
  ```

  On the left the roof is bandwidth times intensity. A kernel there is **memory-bound**. More arithmetic costs no time,
  and only moving fewer bytes helps. On the right the roof is the peak rate of the arithmetic units, and a kernel is
  **compute-bound**.

  A copy on an H100 was measured at [3.07 TB/s](?). Each of its 132 SMs can do 128 multiply-adds per cycle, which at
  1.98 GHz makes 67 TFLOP/s. The roofs meet at the **ridge point**, about 22 FLOP per byte.
  [The vector sum](lesson:italian/01-vector-sum) has only 1/12 FLOP per byte. Most kernels of this track are also
  memory-bound.

  ## Below the roof

  A kernel far below its roof is usually waiting. A load from DRAM takes hundreds of cycles, and a multiply-add takes
  about four. This delay is the **latency**. An SM cannot shorten it, but can hide it by doing other work meanwhile.
  Work that has started and not yet finished is **in flight**. Little's law says how much is needed:

  ```text
  in flight = latency x throughput
  ```

  To move 3 TB/s with a latency of 0.4 µs, 1.2 MB must be in flight at all times. That is 9 KB for each SM.

  ## Occupancy is not speed

  That work can come from other warps, which occupancy counts. It can also come from instructions of one thread that do
  not depend on each other. This is **instruction-level parallelism**, or ILP. A warp does not stop at a load. It stops
  at the first instruction that needs the loaded value.

  ```text
  one element   load....use load....use

  four at once  load....use
                 load....use
                  load....use
                   load....use
  ```

  | row | resident warps | elements per thread |
  | --- | --- | --- |
  | `many-warps` | all that fit | 1 |
  | `few-warps` | few | 1 |
  | `few-warps-ilp` | few | 16 |

  The last two ask for 48 KiB of shared memory and never use it. So fewer blocks fit on an SM. Low occupancy slows
  `few-warps` down, but `few-warps-ilp` has enough in flight without more warps. It can even be faster than
  `many-warps`, whose 2,048 threads on an SM load only 8 KB at a time.

  The fastest kernels often accept a low occupancy. They use the registers and shared memory to give each thread more
  work.

predict:
  question: >-
    From work = 2 to work = 16, the kernel does eight times the arithmetic. How much longer does few-warps-ilp take?
  answer: >-
    Only a little longer. At 4 FLOP per byte it is still memory-bound, and the arithmetic is done while other loads are
    in flight. Its GFLOP/s rise nearly eight times.
  try: 1

try:
  - text: >-
      The kernels do eight times the arithmetic in nearly the same time. Their points move up along the sloping roof.
      Select work and press the arrow keys to move them further.
    set: {work: 16}
    picture: roofline
    expect: {variant: few-warps-ilp, close_to: defaults, by: 1.5}
  - text: >-
      At 256 FLOP per byte the rows are under the flat roof. Now the time grows with the work, and the GB/s say
      nothing about the kernel's quality.
    set: {work: 1024}
    picture: roofline
    expect: {variant: [many-warps, few-warps-ilp], slower_than: defaults, by: 3}
  - text: >-
      An SM has four warp schedulers, which start the instructions. With one warp per block, both few-warps rows have at
      most one warp per scheduler. Their occupancy is the same. Compare their times.
    set: {block: 32}
    variant: few-warps-ilp
    picture: details
    expect:
      - {variant: [few-warps, few-warps-ilp], holds: occupancy_percent <= 7}
      - {variant: few-warps-ilp, faster_than: few-warps, by: 3}

source: patterns/01-roofline.cu

opens_at_gpu_size: true
parameters:
  n: {about: elements, min: 1, max: 2^30, default: {gpu: 2^26, sim: 2^13}}
  work: {about: multiply-adds per element, min: 1, max: 2048, default: 2}

block: 128
grid: {cover: n}

buffers:
  in: {type: f32, count: n, fill: uniform}
  out: {type: f32, count: n}

variants:
  - name: many-warps
    about: One element per thread, at full occupancy.
    steps:
      - {kernel: series, args: [in, out, n, work]}
  - name: few-warps
    about: The same kernel. Unused shared memory leaves room for only a few blocks on an SM.
    steps:
      - {kernel: series, args: [in, out, n, work], shared: 48 * 1024}
  - name: few-warps-ilp
    about: The same few warps, but each thread works on 16 elements at once.
    grid: {cover: n, per_block: 16 * block.x}
    steps:
      - {kernel: series_many<16>, args: [in, out, n, work], shared: 48 * 1024}

check:
  reference:
    source: patterns/01-roofline.reference.cu
    grid: {cover: n}
    steps:
      - {kernel: series_reference, args: [in, out, n, work]}
  output: out
  relative: 2e-4
bytes: 2 * 4 * n
flops: 2 * work * n

expect:
  - {variant: many-warps, faster_than: few-warps, by: 1.3}
  - {variant: few-warps-ilp, faster_than: few-warps, by: 1.8}
  - {variant: [few-warps, few-warps-ilp], holds: occupancy_percent <= 25}

exercise:
  task: |
    `save` computes the balance of n bank accounts after some years. Its result is right, but it is far below its roof.
    It loads and stores in every year, and a thread finishes one account before it starts the next. The launch has few
    warps, and you cannot change it.

    Raise its arithmetic intensity: load each input once, store each balance once, and keep the accesses coalesced. Then
    hide the latency, by letting each thread work on at least four accounts at once. Keep the tests against n out of
    the loop over the years. Still compute every year, and do not use a formula for the end result. The time that the
    simulator estimates may be at most 1.35 times the solution's.
  starter: patterns/01-roofline.starter.cu
  solution: patterns/01-roofline.solution.cu
  fails: technique
  hides: [series_many]
  hints:
    - The compiler must assume that `balance` and `kept` overlap, so it keeps neither in a register. Copy them to local variables.
    - Each year of an account depends on the year before, but not on any other account. Which loop should be the inner one?
    - >-
      Declare `float money[EACH], part[EACH]`. Fill them in one loop, with 0 past the end. Then loop over the years, and
      inside that over `e`. Store in a third loop.
  buffers:
    start: {type: f32, count: n, fill: {kind: uniform, high: 100}}
    kept: {type: f32, count: n, fill: uniform}
    balance: {type: f32, count: n}
  grid: {cover: n, per_block: 8 * block.x, unit: accounts}
  steps:
    - {kernel: save, args: [start, kept, balance, n, work]}
  bytes: 3 * 4 * n
  check:
    reference:
      source: patterns/01-roofline.reference.cu
      grid: {cover: n}
      steps:
        - {kernel: save_reference, args: [start, kept, balance, n, work]}
    output: balance
    relative: 2e-4
  cases:
    - {n: 1, work: 1}
    - {n: 1000, work: 7, block: 33}
    - {n: 9001, work: 3, block: 1024}
    - {n: 2048, work: 1000, block: 64}
  require:
    - when: n == 2048
      holds: all_loads <= 2 * n && global_store_sectors <= n / 8 && local_requests == 0
      because: Load each input once, keep it in a register, and store each balance once, in coalesced accesses.
    - when: n == 2048
      holds: global_load_sectors == global_load_ideal_sectors
      because: Neighbouring lanes should load neighbouring accounts.
    - when: n == 2048
      holds: runs.fma + runs.add.f32 >= work * n / 32
      because: Compute every year of every account, with one multiply-add each.
    - when: n == 2048
      on: sim
      holds: time_ns <= solution.time_ns * 135 / 100
      because: >-
        These times are the simulator's estimates. Compute each year for at least four accounts together, so that a
        multiply-add does not wait for the one before. That loop should do nothing else, not even a test against n.
