format: 1
title: Out-of-bounds accesses
summary: A kernel can leave its array and still get every answer right. A checker finds the line and the thread.
topics: [out-of-bounds accesses, compute-sanitizer]
requires: [bounds test]
picture: sanitizer

theory: |
  ## The bug that passes its test

  Take 1,000 elements and blocks of 256. Four blocks make 1,024 threads, so 24 have no element. Leave out the bounds
  test, and they read and write past the ends of the arrays.

  ```text
  index 0            999 1000   1023
       ┌────────────────┬───────────┐
       │      out       │ not yours │
       └────────────────┴───────────┘
        1,000 right      24 invalid
        answers          writes
  ```

  You might expect [the error codes](lesson:turkish/08-errors) to catch this. Usually they do not. A GPU protects memory
  in large **pages**, often of 2 MiB, and knows nothing of your arrays. An access faults only if its page is not yours
  at all. Just past an array there is usually spare room, or another of your arrays.

  So every call returns `cudaSuccess`, and all 1,000 answers are right. Then one day the allocations move, and some
  other array is corrupted, far from the line with the bug.

  ## Check every access

  NVIDIA's **Compute Sanitizer** comes with the toolkit. It runs your program on the GPU, more slowly, and compares
  each address with the exact bounds of your allocations.

  ```text
  nvcc -lineinfo -o app app.cu
  compute-sanitizer ./app
  ```

  `-lineinfo` lets it name source lines, and does not slow the kernel. Older courses use `cuda-memcheck`, which was
  removed in CUDA 12. A report, shortened, reads like this:

  ```text
  Invalid __global__ read of size 4 bytes
    at twice_one_over in app.cu:11
    by thread (232,0,0) in block (3,0,0)
    Address 0x... is out of bounds
  ```

  Start from the thread, and work out its index: 3 × 256 + 232 = 1000. That is `n`, the first index that does not
  exist, so look for a `<=` that should be `<`. If the thread is the very first, look for an `i - 1`. Fix the first
  report and run again, since later ones often follow from it.

  ## Four tools in one

  `--tool` chooses what is checked:

  - `memcheck`, the default: accesses that are out of bounds or misaligned. With `--leak-check full`, also memory
    that was never freed.
  - `initcheck`: reads of device memory that nothing has written.
  - `racecheck` and `synccheck`: mistakes with shared memory and barriers, which [come
    later](lesson:turkish/11-shared-memory).

  ## In this lab

  The lab's simulator checks each access too, and reports a **finding** with the line, the thread, the array and the
  index. It runs beside a GPU as well, at a smaller size. On the GPU itself the lab puts a known pattern around each
  array, and notices a write there. An out-of-bounds read leaves no such trace.

  Where a GPU and `compute-sanitizer` are installed, this lesson shows the real tool's report. Press `v` for the
  other pictures.

  A checker sees only the run that you give it. If `n` is a multiple of the block, no thread is spare and these bugs do
  not show. Test with difficult sizes: 1, an odd number, one more than a block.

predict:
  question: >-
    With n = 1024 and blocks of 256, what does a checker say of the kernel that has no bounds test?
  answer: >-
    Nothing. There are exactly as many threads as elements, so no access is out of bounds. A checker judges a run and
    not the source: the bug is still there, waiting for another n.
  try: 1

try:
  - text: >-
      Every thread has an element, and all three kernels pass. Round sizes make poor tests.
    set: {n: 1024}
    expect: {verdict: correct, holds: findings == 0}
  - text: >-
      One element more takes a fifth block, with 255 spare threads. The first out of bounds is thread 1 of block 4, at
      index 1025.
    set: {n: 1025}
    variant: untested
    expect:
      - {variant: [one-over, untested], finding: out-of-bounds, says: "[1025]"}
      - {variant: tested, verdict: correct}
  - text: >-
      The size that passed fails with another block. Eleven blocks of 100 leave 76 threads over.
    set: {n: 1024, block: 100}
    variant: untested
    expect:
      - {variant: [one-over, untested], finding: out-of-bounds, says: "[1024]"}
      - {variant: tested, verdict: correct}

source: turkish/09-memcheck.cu

parameters:
  n: {about: elements, min: 1, max: 2^26, default: {gpu: 1000000, sim: 1000}}

block: 256
grid: {cover: n}

buffers:
  in: {type: f32, count: n, fill: {kind: whole, low: 1, high: 100}}
  out: {type: f32, count: n}

variants:
  - name: one-over
    about: Tests i <= n, so one thread too many gets through.
    wrong: {when: grid.x * block.x > n, because: "the first spare thread gets past i <= n."}
    steps:
      - {kernel: twice_one_over, args: [in, out, n]}
  - name: untested
    about: Has no bounds test at all.
    wrong: {when: grid.x * block.x > n, because: nothing stops the spare threads.}
    steps:
      - {kernel: twice_untested, args: [in, out]}
  - name: tested
    about: Tests i < n.
    steps:
      - {kernel: twice, args: [in, out, n]}

check: {reference: add, inputs: [in, in], output: out}
bytes: 2 * 4 * n

expect:
  - {variant: [one-over, untested], finding: out-of-bounds}
  - {variant: tested, verdict: correct}

exercise:
  task: |
    `sum_of_three` adds each element to its two neighbours. A neighbour beyond either end counts as 0. On a GPU the
    starter will usually give the right numbers, yet **three of its lines go out of bounds**.

    Read each finding, work out which thread it is about, and fix the line. You pass when the sums are right and
    there is no finding, at any size and block.
  starter: turkish/09-memcheck.starter.cu
  solution: turkish/09-memcheck.solution.cu
  fails: out-of-bounds
  hints:
    - Follow three threads by hand, those with `i` equal to 0, `n - 1` and `n`. Which elements does each touch?
    - Multiplying by 0 throws a value away, but only after it was read. The read itself must not happen.
    - >-
      Return if `i >= n`. Add `in[i - 1]` only under `if (i > 0)`, and guard `in[i + 1]` in the same way at the other
      end.
  steps:
    - {kernel: sum_of_three, args: [in, out, n]}
  check: {reference: window-sum, inputs: [in], output: out, numbers: [1]}
  cases:
    - {n: 1000}
    - {n: 1}
    - {n: 256}
    - {n: 33, block: 32}
    - {n: 7, block: 1}
    - {n: 50001, block: 1024}
