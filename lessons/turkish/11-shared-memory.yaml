format: 1
title: Shared memory
summary: The threads of a block pass values through a memory of their own, with a barrier between writing and reading.
topics: [shared memory, barriers, races]
requires: [thread index]
picture: output
draw: shades

theory: |
  ## Memory for one block

  So far each thread has worked alone. Its variables are private, and the arrays from `cudaMalloc` lie in global
  memory, which all threads see but which takes hundreds of clock cycles to answer.

  **Shared memory** is a third kind. It is small, it is on the chip, and it answers in a few tens of cycles. Every
  block gets its own copy of a `__shared__` array. All threads of that block see it, and no others. It starts out
  holding garbage, and is gone when the block ends.

  Here each block reverses its piece of an array. Thread `t` stores one element there, and reads the one that its
  partner has stored:

  ```text
  in      a  b  c  d │ e  f  g  h
          ↓  ↓  ↓  ↓ │ ↓  ↓  ↓  ↓
  piece   a  b  c  d │ e  f  g  h
        ── barrier ──│── barrier ──
  out     d  c  b  a │ h  g  f  e
           block 0   │  block 1
  ```

  ```cuda
  __shared__ int piece[1024];

  piece[t] = in[start + t];
  __syncthreads();
  out[start + t] = piece[count - 1 - t];
  ```

  Global memory is indexed by the place in the whole array, and shared memory by the place in the block.

  ## The barrier

  A block's warps do not move together. The first may reach its read while the last has not begun, and then it reads
  garbage. A result that depends on who comes first is a **race**.

  `__syncthreads()` is a **barrier**: each thread waits there until the whole block has arrived. What any of them
  wrote before it, all can read after it. It does nothing between blocks.

  Do not put it in an `if` that only some threads enter. In the source, the bounds test therefore comes twice, with
  the barrier between.

  A race can give the right answer for years. Older texts leave out the barrier within one warp, but since the Volta
  GPUs of 2017 not even a warp's threads are promised to stay in step. The simulator reports a race whether or not it
  did harm in this run, and `compute-sanitizer --tool racecheck` looks for the same.

  ## Choosing the size at launch

  The array above is **static**: its size is a constant, so it must allow for the largest block. A **dynamic** array
  has no size in the source:

  ```cuda
  extern __shared__ int piece[];
  ```

  The size comes from a third launch argument, in **bytes** for each block:

  ```cuda
  size_t bytes = block * sizeof(int);
  reverse_dynamic<<<grid, block, bytes>>>(
      in, out, n);
  ```

  Leave it out and you get 0 bytes, with no complaint from the compiler. All `extern __shared__` arrays of a kernel
  begin at the same address, so for two arrays declare one and split it yourself.

  Both kinds are equally fast. Together they may take 48 KiB a block, unless the program asks specially for more.
  Take only what you need: blocks that run side by side share the SM's shared memory.

predict:
  question: >-
    With a block of 32, the threads that exchange values are all in one warp. Is the kernel without a barrier correct
    then?
  answer: >-
    No. It will probably give the right output, because a warp usually does move as one. But nothing promises that,
    so it is still a race, and the lab reports it as one.
  try: 1

try:
  - text: >-
      Each block is a single warp. The output of no-barrier may now look right, but the race is reported all the same.
    set: {block: 32}
    variant: no-barrier
    picture: output
    expect:
      - {variant: no-barrier, verdict: wrong, finding: race}
  - text: >-
      Pass the number of elements as the third argument, where bytes are wanted. The dynamic array gets a quarter of
      its room, and thread 64 is the first to write past it.
    set: {third: elements}
    variant: dynamic
    picture: details
    expect:
      - {variant: dynamic, finding: out-of-bounds, says: "[64]"}
      - {variant: static, verdict: correct}
  - text: >-
      The pieces follow the block. The dynamic array shrinks to 400 bytes, and the static one still takes 4,096.
    set: {block: 100}
    variant: dynamic
    picture: details
    expect:
      - {variant: dynamic, verdict: correct, holds: shared_bytes == 400}
      - {variant: static, verdict: correct, holds: shared_bytes == 4096}
  - text: >-
      A thread that is alone in its block reads only what it wrote itself. That needs no barrier, and all three pass.
    set: {n: 1000, block: 1}
    variant: no-barrier
    picture: output
    expect: {verdict: correct}

source: turkish/11-shared-memory.cu

parameters:
  n: {about: elements, min: 1, max: 2^26, default: {gpu: 2^20, sim: 1024}}
  third: {about: what the third launch argument counts, choices: [bytes, elements], default: bytes}

block: 256
grid: {cover: n}

buffers:
  in: {type: i32, count: n, fill: index}
  out: {type: i32, count: n}

variants:
  - name: no-barrier
    about: Reads its partner's cell without waiting.
    wrong: {when: "min(n, block.x) > 1", because: nothing makes a thread wait for its partner's write.}
    steps:
      - {kernel: reverse_no_barrier, args: [in, out, n]}
  - name: static
    about: A shared array of fixed size, and a barrier.
    steps:
      - {kernel: reverse_static, args: [in, out, n]}
  - name: dynamic
    about: The same, with the array's size given at launch.
    wrong: {when: "third == 1 && 4 * min(n, block.x) > block.x", because: the third launch argument counts bytes.}
    steps:
      - {kernel: reverse_dynamic, args: [in, out, n], shared: "if(third == 0, 4, 1) * block.x"}

check: {reference: reverse-pieces, inputs: [in], output: out, numbers: [block.x]}
bytes: 2 * 4 * n

expect:
  - {variant: no-barrier, verdict: wrong, finding: race}
  - {variant: [static, dynamic], verdict: correct, holds: barriers > 0}

exercise:
  task: |
    Shared memory also saves trips to global memory. `sum_of_nine` adds each element to the four on either side of
    it, where those beyond the array count as 0. The starter is right, but it reads every element nine times.

    Have each block **load what it needs into shared memory once**, and add from there. That is its own piece and four
    more elements at each end. The launch provides dynamic shared memory for `blockDim.x + 8` ints.

    It must work for any block, even one of 3 threads. With large blocks, the traffic from global memory may be at
    most three times the array's size.
  starter: turkish/11-shared-memory.starter.cu
  solution: turkish/11-shared-memory.solution.cu
  fails: technique
  hints:
    - >-
      Let cell 0 hold the element four places before the block's first. Which nine cells does thread `t` add up then?
    - >-
      There are more cells than threads, so some threads fill several. Threads with no output of their own must help
      too, and a cell beyond the array gets a 0.
    - >-
      Loop with `c` from `t` up to `blockDim.x + 8`, in steps of `blockDim.x`. Cell `c` takes element `start - 4 + c`
      if that exists. After `__syncthreads()`, add cells `t` to `t + 8`.
  buffers:
    in: {type: i32, count: n, fill: {kind: uniform, low: 1, high: 100}}
    out: {type: i32, count: n}
  steps:
    - {kernel: sum_of_nine, args: [in, out, n], shared: 4 * (block.x + 8)}
  check: {reference: window-sum, inputs: [in], output: out, numbers: [4]}
  cases:
    - {n: 1000}
    - {n: 1}
    - {n: 33, block: 32}
    - {n: 50, block: 3}
    - {n: 777, block: 100}
    - {n: 32768, block: 1024}
  require:
    - when: block.x >= 256
      holds: thread_loads <= 9
      because: One thread should not load alone. Let each load its own element, and at most the few at the ends.
    - when: block.x >= 256 && n >= 1000
      holds: shared_requests > 0 && 32 * global_load_sectors <= 3 * 4 * n
      because: Load each element into shared memory once for the block, and take all nine terms from there.
    - when: block.x >= 256
      holds: all_loads <= (block.x + 8) * blocks
      because: Load the four elements at each end into shared memory too, and only once for the block.
