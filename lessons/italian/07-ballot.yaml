format: 1
title: A warp's ballot
summary: Thirty-two answers in one word, from the hardware and by hand.
topics: [ballot, warp votes]
requires: [warp barriers, atomics]
picture: output
draw: bits

theory: |
  ## One bit for each lane

  A warp has 32 lanes, and an `unsigned` has 32 bits. So if each lane answers a question with yes or no, all the
  answers fit in one word. That word is a **ballot**: bit `k` is 1 if lane `k` said yes.

  Here the question is whether the lane's element is below 50. For the first eight lanes:

  ```text
  lane      7  6  5  4  3  2  1  0
  element  81 12 64 97 33  5 70 48
  below 50  0  1  0  0  1  1  0  1
  ballot   0x4d
  ```

  Lane 0 is the lowest bit, so in a written number it stands on the right.

  ## The built-in

  ```cuda
  bool yes = i < n && in[i] < limit;
  unsigned ballot =
      __ballot_sync(0xffffffff, yes);
  ```

  This is one instruction, and touches no memory. Every lane gets the same word back.

  The first argument is the **mask**, with a bit for each lane that takes part. The call waits for those lanes, so
  all of them must reach it. That is why the bounds test is part of the vote, and not an `if` around it. The old
  `__ballot` had no mask and trusted the lanes to be in step; since Volta it is gone.

  A block of 40 threads has one full warp and one of 8 lanes. Lanes that do not exist are not waited for, and their
  bits are 0:

  ```text
  everybody votes yes, in a block of 40

  warp 0  threads  0-31   0xffffffff
  warp 1  threads 32-39   0x000000ff
  ```

  ## What it is good for

  With the ballot, a lane knows about its whole warp. `__popc` counts the ones in a word, and `__ffs` finds
  the lowest, counting from 1.

  ```cuda
  // How many said yes?
  __popc(ballot)
  // Which lane was the first? Or -1.
  __ffs(ballot) - 1
  // How many before me?
  __popc(ballot & ((1u << lane) - 1))
  ```

  The last gives each yes-voter a number of its own: 0, 1, 2 and so on. That is how a filter packs the elements that
  it keeps, with no gaps.

  ## By hand

  The first GPUs had no ballot, and building one shows what the instruction saves. Give each warp a word of shared
  memory, clear it, and let each lane that says yes set its own bit there.

  The bits differ, so a plain `|=` looks safe. It is not. Memory has no store of a single bit: a lane loads the
  whole word, changes its copy, and stores the whole word.

  ```text
           loads   stores
  lane 0   0000    0001
  lane 2   0000    0100
  lane 3   0000    1000   one store stays
  ```

  `atomicOr(address, bits)` does the three steps as one, as `atomicAdd` does for [a
  histogram](lesson:slovak/01-histogram). Atomics work in shared memory too. Those on one word run one after another, so
  each lane that says yes adds time.

  Compare the counters of `atomic-or` with those of `built-in`, which needs no shared memory at all. The times show
  less of the difference, since both must also launch and read the array.

  An atomic keeps bits from being lost, but makes nobody wait for the other voters. For that you need
  `__syncwarp()`. Where it goes is the exercise.

predict:
  question: >-
    In plain-or, all 32 lanes run `word |= vote << lane` together, and about half vote yes. How many bits end up set?
  answer: >-
    One at most. All lanes load the same 0, each adds only its own bit, and their 32 stores overwrite each other. The
    word is left as one lane saw it, and that lane may have voted no.

try:
  - text: >-
      Everybody votes yes, in blocks of 40. The words go in pairs: 32 ones for the full warp, and 8 for the
      part-filled one.
    set: {n: 160, block: 40, limit: 100}
    variant: built-in
    picture: output
    expect:
      - {variant: [built-in, atomic-or], verdict: correct}
      - {variant: built-in, holds: votes == 8}
      - {variant: atomic-or, holds: shared_atomics == 160}
  - text: >-
      The data ends inside the third warp. Its other 27 lanes still vote, and say no, so its word has 5 ones. The
      fourth warp's has none.
    set: {n: 69, block: 128, limit: 100}
    variant: built-in
    picture: output
    expect:
      - {variant: [built-in, atomic-or], verdict: correct}
      - {variant: atomic-or, holds: shared_atomics == 2 * 32 + 5}
  - text: >-
      One lane in ten says yes, so atomic-or makes about 3 shared atomics a warp, where it made 16. The built-in is
      one vote a warp, whatever the answers.
    set: {n: 2^14, limit: 10}
    variant: atomic-or
    picture: details
    expect:
      - {variant: atomic-or, holds: shared_atomics > 2 * n / 32 && shared_atomics < 4 * n / 32}
      - {variant: built-in, holds: votes == n / 32}
  - text: >-
      With one thread in a block, nobody shares a word, and even plain-or is right. A test this small would never
      find its bug.
    set: {n: 64, block: 1}
    variant: plain-or
    picture: output
    expect: {verdict: correct}

source: italian/07-ballot.cu

parameters:
  n: {about: elements from 0 to 99, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^16}}
  limit: {about: elements below it vote yes, min: 0, max: 100, step: 10, default: 50}

block: 256
grid: {cover: n}

buffers:
  in: {type: i32, count: n, fill: {kind: uniform, low: 0, high: 100}}
  ballots: {type: u32, count: "max(grid.x, ceil_div(n, block.x)) * ceil_div(block.x, 32)"}

variants:
  - name: built-in
    about: __ballot_sync, which is one instruction.
    steps:
      - {kernel: vote_built_in, args: [in, ballots, n, limit]}
  - name: atomic-or
    about: Each lane sets its bit in a shared word with atomicOr.
    steps:
      - {kernel: vote_atomic_or, args: [in, ballots, n, limit]}
  - name: plain-or
    about: The same with a plain |=.
    wrong:
      when: block.x > 1
      because: each lane stores the whole word, and erases the bits that the others have set.
    steps:
      - {kernel: vote_plain_or, args: [in, ballots, n, limit]}

check: {reference: ballot, inputs: [in], numbers: [block.x, limit], output: ballots}
bytes: 4 * n + n / 8

expect:
  - {variant: built-in, runs: vote.ballot, holds: shared_requests == 0 && votes == global_store_requests}
  - {variant: atomic-or, avoids: vote, holds: shared_atomics > 12 * global_store_requests}
  - {variant: plain-or, finding: race}

exercise:
  task: |
    Write `my_ballot`, which does what `__ballot_sync` does for a whole warp, **with atomics in shared memory**. It
    must work for any block of up to 1,024 threads.

    The kernel is written for you. It holds two ballots, one straight after the other, and every lane uses both
    answers. So your function must be safe to call again at once.

    You may not use a built-in that passes values between lanes (a vote, match, shuffle or warp-reduce, or
    `__activemask()` inside a branch), nor atomics in global memory, nor `__syncthreads()`: a ballot concerns one warp.
  starter: italian/07-ballot.starter.cu
  solution: italian/07-ballot.solution.cu
  fails: wrong
  given: line_up
  spread: false
  hides: [ballot_by_atomics, ballot_by_plain_or]
  hints:
    - >-
      A block has up to 32 warps, and each needs a shared word of its own. Shared memory does not start at 0.
    - >-
      There are three steps: one lane clears the word, the yes-voters set their bits, and all read it. No lane may
      begin a step until all have finished the one before. What is the step after the third?
    - >-
      Lane 0 clears `words[threadIdx.x / 32]`; `__syncwarp()`; `atomicOr` with `1u << lane` if `yes`;
      `__syncwarp()`; copy the word to a variable; and `__syncwarp()` once more before returning it.
  buffers:
    in: {type: i32, count: n, fill: {kind: uniform, low: 0, high: 100}}
    places: {type: i32, count: n}
  check: {reference: warp-line-up, inputs: [in], numbers: [block.x, limit], output: places}
  bytes: 8 * n
  steps:
    - {kernel: line_up, args: [in, places, n, limit]}
  cases:
    - {n: 1, block: 1}
    - {n: 31, block: 32}
    - {n: 333, block: 40}
    - {n: 500, block: 64, limit: 100}
    - {n: 3001, block: 1024, limit: 20}
    - {n: 2^14, block: 256}
  require:
    - avoids: [vote, match, redux, shfl]
      because: The exercise is to build the ballot without the instructions that pass values between lanes.
    - holds: all_masks_in_branches == 0
      because: Inside a branch, __activemask() is a vote on the branch's condition. Gather the votes in shared memory.
    - when: n > 1
      holds: shared_atomics >= n && global_atomics == 0
      because: Each lane should set its own bit with an atomic, in a word of shared memory.
    - holds: barriers == 0
      because: A ballot should not hold up the block's other warps. Use __syncwarp().
