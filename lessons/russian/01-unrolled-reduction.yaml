format: 1
title: An unrolled reduction
summary: Tell the compiler the block's size, and fix the two bugs of a much-copied kernel.
topics: [templates, loop unrolling]
requires: [reduction, warp shuffles, PTX]
picture: ptx

theory: |
  ## What the loop costs

  In each round of [the tree reduction](lesson:slovak/02-reduction) a thread does one addition at most. Around that,
  every warp halves the stride, tests it, branches back and waits at a barrier. With 256 threads the strides are always
  128, 64, and so on. But the compiler cannot know that, because `blockDim.x` is set at the launch.

  A template moves the number to compile time, as it did for [the shared tile](lesson:italian/04-shared-transpose):

  ```cuda
  template <unsigned BLOCK>
  __global__ void sum(const int *in, ...)

  sum<256><<<blocks, 256>>>(in, ...);
  ```

  A template is a pattern, and no code yet. Naming `sum<256>` makes an **instance** of it, in which `BLOCK` is the
  constant 256. Nothing checks that the launch has 256 threads too: that is up to you.

  Now the rounds can be written out, or **unrolled**:

  ```cuda
  if (BLOCK >= 1024) reduce_step(part, t, 512);
  if (BLOCK >= 512)  reduce_step(part, t, 256);
  if (BLOCK >= 256)  reduce_step(part, t, 128);
  if (BLOCK >= 128)  reduce_step(part, t, 64);
  ```

  These tests are free. In `sum<256>` the compiler drops the first two lines, and keeps the other two without their
  `if`. In the PTX the tree is a straight run with no branch back. `#pragma unroll` before a loop with constant
  bounds does the same for less typing.

  The rounds from 32 down involve one warp only, so the other warps need not wait for them. Nine barriers become
  three.

  This kernel comes from an NVIDIA talk of 2007, and has been copied ever since. As it is usually copied, it has two
  bugs.

  ## First bug: past the end

  Each thread loads two elements, a block apart, but tests only the first:

  ```cuda
  for (...; i < n; ...)
    sum += in[i] + in[i + BLOCK];
  ```

  ```text
  BLOCK = 4, n = 6

  thread    0  1  2  3 | 0  1  2  3
  reads     0  1  2  3 | 4  5  6  7
                               ^  ^
                        past the end
  ```

  That is safe only if `n` is a multiple of `2 * BLOCK`. Benchmarks use powers of two, and never see it. The fix is
  a second test.

  ## Second bug: the last warp

  Its rounds have no barrier at all:

  ```cuda
  part[t] += part[t + 32];
  part[t] += part[t + 16];
  ```

  On the second line, lane 0 reads what lane 16 wrote on the first, and nothing makes it wait. In 2007 a warp's lanes
  ran in step. Since Volta they need not. Declaring `part` as `volatile` makes the loads and stores really happen,
  but does not order one lane's against another's. The sum usually comes out right, and it is a race all the same.

  The fixed kernel passes these last sums by [`__shfl_down_sync`](lesson:slovak/03-warp-shuffle), which does wait for
  the lanes that it names.

  ## Four rows

  `looped` is the tree you know. `classic` has both bugs. `bounded` fixes the first, and gets the right sum with
  its race. `unrolled` fixes both. Compare its PTX with that of `looped`.

  The two listings hold about as many branches, since each round still tests `t`. But the loop goes through its own
  again in every round. So read the line *a warp runs*, at the top of the PTX or in the details: with 256 threads, 21
  branches fall to about 6, and 9 barriers to 3.

predict:
  question: >-
    The source of unrolled tests BLOCK four times in the tree. How many of those tests does a thread make when the
    kernel runs?
  answer: >-
    None. BLOCK is a constant in each instance, so the compiler decides all four. What is left are the tests of the
    thread's own number, which no compiler can know.

try:
  - text: >-
      With n a multiple of 512, the out-of-bounds read is gone, as it is in most benchmarks. classic now gets the right
      sum, and only its race is reported.
    set: {n: 2^18}
    variant: classic
    picture: details
    expect:
      - {variant: [classic, bounded], finding: race}
      - {variant: [looped, unrolled], verdict: correct}
  - text: >-
      The lab compiles a new instance, for 64 threads. All four tests are false in it, and a warp meets one barrier
      where looped has seven.
    set: {block: 64}
    variant: unrolled
    picture: ptx
    expect:
      - {variant: unrolled, holds: barriers == 1 * 2 * global_atomics}
      - {variant: looped, holds: barriers == 7 * 2 * global_atomics}
  - text: >-
      With only 8 blocks, each thread adds hundreds of elements before the tree begins. The tree is then a small part
      of the work, and unrolling it gains little.
    set: {n: 2^20, grid: 8}
    variant: unrolled
    picture: details
    expect:
      - {variant: unrolled, close_to: looped, by: 1.15, on: sim}
      - {variant: [looped, unrolled], holds: global_load_requests > 25 * barriers}
  - text: >-
      Halving needs a power of two. At 96, looped loses a third of its sum, and the three templates are not run.
      [Template recursion](lesson:russian/02-template-recursion) removes this limit.
    set: {block: 96}
    variant: looped
    picture: details
    expect:
      - {variant: looped, verdict: wrong}
      - {variant: [classic, bounded, unrolled], says: power of two}

source: russian/01-unrolled-reduction.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 30000000, sim: 1500000}}

block: 256

let:
  # The first cell that halving leaves out: the last one of the shortest odd row, if there is such a row.
  lost_above_32: >-
    if(block.x / 32 % 2 && block.x >= 64, block.x / 32, if(block.x / 16 % 2 && block.x >= 32, block.x / 16,
    if(block.x / 8 % 2 && block.x >= 16, block.x / 8, if(block.x / 4 % 2 && block.x >= 8, block.x / 4,
    if(block.x / 2 % 2 && block.x >= 4, block.x / 2, block.x)))))
  lost: >-
    if(block.x / 256 == 3, 3, if(block.x / 128 % 2 && block.x >= 256, block.x / 128,
    if(block.x / 64 % 2 && block.x >= 128, block.x / 64, lost_above_32))) - 1

grid: {auto: "ceil_div(n, 2 * block.x)"}

buffers:
  in: {type: i32, count: n, fill: {kind: whole, low: 1, high: 8}}
  total: {type: i32, count: 1}

variants:
  - name: looped
    about: The tree as a loop, with a barrier in every round.
    wrong:
      when: 1024 % block.x != 0 && n > lost
      because: Halving an odd number of cells leaves the last one out.
    steps:
      - zero: total
      - {kernel: sum_looped, args: [in, total, n], shared: 4 * block.x}
  - name: classic
    about: Unrolled, with both bugs.
    unusable: &needs_power_of_two
      when: block.x < 64 || 1024 % block.x != 0
      because: the block does not fit this template, which needs a power of two from 64 up.
    wrong:
      because: It reads past the end unless n is a multiple of twice the block, and its last warp races.
    steps:
      - zero: total
      - {kernel: "sum_classic<{block.x}>", args: [in, total, n]}
  - name: bounded
    about: Tests both loads, but still trusts the last warp to run in step.
    unusable: *needs_power_of_two
    wrong:
      because: Nothing orders the lanes of the last warp.
    steps:
      - zero: total
      - {kernel: "sum_bounded<{block.x}>", args: [in, total, n]}
  - name: unrolled
    about: Tests both loads, and ends with shuffles.
    unusable: *needs_power_of_two
    steps:
      - zero: total
      - {kernel: "sum_unrolled<{block.x}>", args: [in, total, n]}

check: {reference: sum, inputs: [in], output: total}
bytes: 4 * n

# A block has 8 warps, and makes one atomic addition.
expect:
  - {variant: classic, finding: out-of-bounds}
  - {variant: bounded, finding: race}
  - {variant: looped, holds: barriers == 9 * 8 * global_atomics && branches > 20 * 8 * global_atomics}
  - {variant: unrolled, holds: barriers == 3 * 8 * global_atomics && branches < 8 * 8 * global_atomics}
  - {variant: unrolled, faster_than: looped, by: 1.1, on: sim}

exercise:
  task: |
    `block_max<BLOCK>` finds the **largest** of each block's `2 * BLOCK` elements, which may all be negative. The
    starter has the classic out-of-bounds read, and a looped tree. Fix the read and unroll the tree.

    Unlike the lesson's template, yours must work for **every power of two from 1 to 1024**, so a block may be less
    than a warp. The last warp must do without `__syncthreads`, and without a race.

    Barriers are counted: with 256 threads a warp may meet four, and with 32 or fewer, one.
  starter: russian/01-unrolled-reduction.starter.cu
  solution: russian/01-unrolled-reduction.solution.cu
  fails: out-of-bounds
  hints:
    - An element past the end must bring a value that never wins. For a maximum, that is not 0.
    - >-
      Put `#pragma unroll` before a loop that starts at `BLOCK / 2`, and stop it where one warp is left. Of that warp,
      only the smaller of `BLOCK` and 32 lanes exist, and a shuffle must not use a value from any other.
    - >-
      Load `INT_MIN` past the end, and keep the barriers while `half >= 32`. Then let `LANES` be
      `BLOCK < 32 ? BLOCK : 32`. The threads below it shuffle down from `LANES / 2`, with the mask
      `0xffffffff >> (32 - LANES)` and `LANES` as a fourth argument, the width.
  unusable:
    when: 1024 % block.x != 0
    because: the block is no power of two.
  grid: {cover: n, per_block: 2 * block.x}
  buffers:
    in: {type: i32, count: n, fill: {kind: whole, low: -1000000, high: -1}}
    largest: {type: i32, count: "ceil_div(n, 2 * block.x)"}
  steps:
    - {kernel: "block_max<{block.x}>", args: [in, largest, n]}
  check: {reference: piece-maxima, inputs: [in], numbers: [2 * block.x], output: largest}
  cases:
    - {n: 1, block: 64}
    - {n: 33, block: 1}
    - {n: 1001, block: 8}
    - {n: 10000, block: 32}
    - {n: 100001, block: 256}
    - {n: 150000, block: 1024}
  require:
    - when: block.x == 256
      holds: barriers <= 4 * 8 * blocks
      because: Once 32 values are left, only one warp is at work, and the block needs no more barriers.
    - when: block.x <= 32
      holds: barriers <= blocks
      because: A block of one warp needs no barrier in its tree.
    - when: block.x == 256
      holds: branches <= 18 * 8 * blocks
      because: >-
        The tree is still a loop, which tests and branches back in every round. The compiler can unroll it only if its
        bounds are constants, so take them from BLOCK.
    - when: block.x == 32 || block.x == 1024
      holds: runs.shr <= 4 * blocks * block.x / 32
      because: >-
        Part of the tree is still a loop, which halves its distance at run time. The compiler can unroll it only if its
        bounds are constants, so take them from BLOCK.
    - holds: shared_atomics == 0 && global_atomics == 0
      because: Find the largest by a tree, in which no two threads write to one cell.
    - when: block.x == 32
      holds: thread_shared_bytes + 4 * shuffles / blocks <= 112 && thread_round_bytes <= 56
      because: Finish the last 32 values by a tree too, and not by a loop in one thread.
