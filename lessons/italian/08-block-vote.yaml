format: 1
title: A block's vote
summary: All or any, asked of a warp and then of a whole block.
topics: [block votes]
requires: [warp votes, barriers]
picture: output
draw: numbers

theory: |
  ## All, or any?

  Often you need less than a ballot. Has *every* thread finished? Has *any* thread found it? A warp can ask either
  in one instruction:

  ```cuda
  __all_sync(0xffffffff, yes)
  __any_sync(0xffffffff, yes)
  ```

  The first is true if every lane of the mask says yes, and the second if at least one does. As with [the
  ballot](lesson:italian/07-ballot), those lanes must all make the call, and all get the same answer. These replace the
  old `__all` and `__any`, which had no mask.

  A vote is a reduction of single bits, with AND or OR in place of the sum. Like any warp instruction, it knows
  nothing of the other warps.

  ## Asking the block

  For a block, the vote is built into the barrier:

  ```cuda
  __syncthreads_and(yes)
  __syncthreads_or(yes)
  __syncthreads_count(yes)
  ```

  Each waits as `__syncthreads()` does. Then it tells every thread whether all said yes, whether any did, or how
  many.

  That *every* thread gets the same answer is the point. A loop with a barrier in it must be left by all threads in
  the same round, so they cannot each decide alone. They vote:

  ```cuda
  bool changed;
  do {
    changed = improve_my_cell();
  } while (__syncthreads_or(changed));
  ```

  ## Building it from warps

  All threads agree exactly when all warps agree. So the block's vote has the two levels of [the reduction by
  warps](lesson:italian/06-warp-reduction), with a vote in place of the sum.

  ```text
          warp 0   warp 1   warp 2
  lanes   11..11   11.0.1   11..11
            |        |        |    all
  shared    1        0        1
  =========== __syncthreads =========
  block       1 and 0 and 1 = 0
  ```

  The warps leave their results in shared memory, and after a barrier every thread combines them. The `no-barrier`
  variant leaves that barrier out. A quick warp then reads the cell of a slow one, and finds whatever was there
  before.

  In this lesson the elements run from 0 to 999. The question `all` asks whether all are below `limit`, and `any`
  whether any is not. The output has a row for each block: its warps' votes, and last its own.

  ## Threads with no element

  A thread past the end of the data must still reach the barrier, so it must vote. In a sum it brought 0. Here too
  it brings the value that changes nothing, the **neutral element**:

  - for *all*, it says yes;
  - for *any*, it says no.

  So the bounds test differs between the two:

  ```cuda
  all:  i >= n || test(in[i])
  any:  i <  n && test(in[i])
  ```

  Mix them up, and the last block gives a wrong answer, but only when `n` is no multiple of the block.

  In real code, use the built-ins. The pattern of warp, shared memory and block is still worth knowing, since it
  also serves for what has no built-in, such as a maximum.

predict:
  question: >-
    On average, 997 elements in 1,000 are below the limit. What share of the blocks, at 256 threads each, will find
    that all of theirs are?
  answer: >-
    Fewer than half. One element is enough to change a block's vote, and 0.997 to the power 256 is 0.46. Of the warps,
    with 32 elements each, nine in ten say yes.

try:
  - text: >-
      Ask the opposite: is any element at or above the limit? Every 1 in the table becomes 0 and every 0 becomes 1,
      since "any is not" means "not all are".
    set: {question: any}
    variant: by-warps
    picture: output
    expect:
      - {variant: [built-in, by-warps], verdict: correct}
      - {variant: built-in, runs: bar.red.or, avoids: bar.red.and}
      - {variant: by-warps, runs: vote.any, avoids: vote.all}
  - text: >-
      Every element passes, and the second block has only 44 of them. Its other 212 threads say yes, so both rows
      are all ones.
    set: {n: 300, limit: 1000}
    variant: by-warps
    picture: output
    expect: {variant: [built-in, by-warps], verdict: correct, holds: launched_threads - n == 212}
  - text: >-
      The largest block has 32 warps, so 32 shared cells are always enough. Most warps still say yes, but hardly any
      block does. The built-in needs no shared memory at any size.
    set: {block: 1024}
    variant: by-warps
    picture: output
    expect:
      - {variant: by-warps, verdict: correct, holds: shared_requests > 0}
      - {variant: built-in, verdict: correct, holds: shared_requests == 0}

source: italian/08-block-vote.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^22, sim: 2^15}}
  limit: {about: elements below it pass, min: 0, max: 1000, step: 1, default: 997}
  question: {about: all pass or any fails, choices: [all, any], default: all}

block: 256
grid: {cover: n}

buffers:
  in: {type: i32, count: n, fill: {kind: uniform, low: 0, high: 1000}}
  table: {type: i32, rows: "max(grid.x, ceil_div(n, block.x))", columns: "ceil_div(block.x, 32) + 1", headings: [block]}

variants:
  - name: built-in
    about: __syncthreads_and, or __syncthreads_or.
    steps:
      - {kernel: vote_built_in, args: [in, table, n, limit, question]}
  - name: by-warps
    about: Each warp votes, and the results meet in shared memory.
    steps:
      - {kernel: "vote_by_warps<true>", args: [in, table, n, limit, question]}
  - name: no-barrier
    about: The same, but nobody waits for the other warps.
    wrong:
      when: block.x > 1
      because: a thread may read a warp's cell before that warp has written it.
    steps:
      - {kernel: "vote_by_warps<false>", args: [in, table, n, limit, question]}

check: {reference: block-vote, inputs: [in], numbers: [block.x, limit, question], output: table}
bytes: 4 * n

expect:
  - {variant: built-in, runs: bar.red.and, holds: shared_requests == 0}
  - {variant: by-warps, runs: vote.all, avoids: bar.red, holds: barriers == votes && shared_requests > votes}
  - {variant: no-barrier, verdict: wrong, holds: barriers == 0 && findings > 0}

exercise:
  task: |
    Write `block_all` and `block_any`, which do what `__syncthreads_and` and `__syncthreads_or` do, **from
    `__all_sync` or `__any_sync`**, shared memory and plain barriers. They must work for any block of up to 1,024
    threads.

    The kernel is written for you. It finds a block's smallest and largest element by 32 votes in a row, so your
    functions must be safe to call again at once, and every thread needs the answer.

    You may not use the barriers that vote or count, nor any other built-in that passes values between lanes (a
    ballot, match, shuffle or warp-reduce).
  starter: italian/08-block-vote.starter.cu
  solution: italian/08-block-vote.solution.cu
  fails: wrong
  given: block_spread
  spread: false
  hides: [vote_of_warps]
  hints:
    - >-
      One lane of each warp leaves the warp's result in a shared array. How many cells are in use in a block of 100
      threads?
    - >-
      One barrier keeps the readers behind the writers. But a quick warp can be back in the next call, and overwrite
      its cell, while a slow one still reads this call's.
    - >-
      Lane 0 stores `__all_sync`'s result in `says[threadIdx.x / 32]`; `__syncthreads()`; every thread ANDs the first
      `(blockDim.x + 31) / 32` cells; `__syncthreads()` again. Then `block_any(yes)` is `!block_all(!yes)`.
  buffers:
    in: {type: i32, count: n, fill: {kind: uniform, low: 0, high: 65536}}
    spreads: {type: i32, count: n}
  check: {reference: run-spread, inputs: [in], numbers: [block.x], output: spreads}
  bytes: 8 * n
  steps:
    - {kernel: block_spread, args: [in, spreads, n]}
  cases:
    - {n: 1, block: 1}
    - {n: 63, block: 32}
    - {n: 333, block: 33}
    - {n: 1001, block: 100}
    - {n: 2100, block: 1024}
    - {n: 2^13, block: 256}
  require:
    - avoids: [bar.red, barrier.red, vote.ballot, match, redux, shfl]
      because: The exercise is to build the block's vote from the warps' all and any, and from no other built-in.
    - when: block.x > 1
      runs: [vote.all, vote.any]
      because: Each warp should settle its own vote first, with __all_sync or __any_sync.
    - holds: votes >= 32 * blocks * (block.x / 32)
      because: In both block_all and block_any, every warp should settle its own vote with __all_sync or __any_sync.
    - when: block.x >= 32
      holds: all_unvoted_writes == 0
      because: Only the result of a warp's vote should go to shared memory, and not each thread's own answer.
    - when: block.x > 32
      holds: shared_requests + shared_atomics > 0
      because: The warps should pass their votes through shared memory.
    - when: block.x == 1024
      holds: thread_instructions <= 6 * solution.thread_instructions
      because: After the warps' votes there is one value for each warp to combine, not one for each thread.
