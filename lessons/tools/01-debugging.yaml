format: 1
title: Debugging a kernel
summary: No checker reports these three bugs. Follow each from a wrong element back to its line.
topics: [debugging, cuda-gdb, NaN]
requires: [shared memory, barriers, reduction]
picture: output
draw: numbers

theory: |
  ## When nothing is reported

  A [checker](lesson:turkish/09-memcheck) finds illegal accesses and races. A kernel can have none of those, and still
  compute the wrong thing.

  The kernel here computes the loudness of a sound. For each sample, it takes the five samples around it, and computes
  the square root of the mean of their squares. A block loads its samples into a shared tile, with two more on each
  side. These extra samples are the **halo**. Three copies of the kernel have one bug each. Try to find them without
  reading `fixed`.

  ## 1. Make it small

  Use the smallest size that still fails. Here that is four blocks of one warp.

  ## 2. Look at the pattern

  The Output picture marks each wrong element, and `w` goes to the next one. **NaN** means "not a number", and is the
  result of an invalid operation.

  | wrong elements | likely cause |
  | --- | --- |
  | the ends of each block | a halo, a tile's index |
  | only the last few | the bounds test |
  | all, by a little | a loop's limits, rounding |
  | some, as NaN | 0/0, the root of a negative number |
  | different in each run | a race |

  ## 3. Go to the thread

  With the cursor on a wrong element, press `X`. The **debugger** opens at the thread and line that wrote it, and shows
  the variables. `n` runs the next line, `s` steps into a function, and with Shift both go backwards. `q` leaves. `:`
  takes a command, such as `print tile[t]`.

  ## 4. Follow the value back

  A wrong value comes from a wrong operation or from a wrong input. Check the line's inputs. If one is wrong,
  `origin` goes to where it was computed or stored, even by another thread:

  ```text
  out[i]      wrong
   ▲ total    wrong: ask for its origin
   ▲ tile[k]  wrong: ask for its origin
   ▲ the line with the bug
  ```

  When the inputs are right and the result is not, you have found the line. The experiments show these steps.

  ## The same in cuda-gdb

  The lab's debugger runs on the simulator. NVIDIA's **cuda-gdb** stops a real GPU. It needs a debug build, which is
  much slower:

  ```text
  nvcc -g -G -o app app.cu
  cuda-gdb ./app
  (cuda-gdb) break loudness
  (cuda-gdb) run
  (cuda-gdb) cuda block 1 thread 31
  (cuda-gdb) next
  (cuda-gdb) print total
  ```

  | here | in cuda-gdb |
  | --- | --- |
  | `thread 31 block 1` | `cuda block 1 thread 31` |
  | `break 13 if k == 1` | the same |
  | `next`, `step`, `print` | the same |
  | `where` | `backtrace` |
  | `nan` | a breakpoint with a condition |

  A step there moves the thread's whole warp. cuda-gdb cannot run a kernel backwards, and has no watchpoints, which stop
  when a value changes, in device code. In place of `origin`, set a breakpoint on the line that stores the value, with a
  condition on `blockIdx.x` and `threadIdx.x`, and run again.

  If a bug goes away in the debug build, it may be a race. `compute-sanitizer --tool racecheck` finds races in shared
  memory.

predict:
  question: >-
    One kernel is wrong in the last two elements of each block, and right elsewhere. Is the bug in the code of the
    threads that write those elements?
  answer: >-
    Not necessarily. Those are the only threads that read the halo on the right, but threads 0 and 1 load it. The thread
    that shows a wrong value is often not the one that made it.
  try: 1

try:
  - text: >-
      Press `w` until the cursor is on a wrong element, and then `X`. The block's last threads read the halo.
      `:print tile[34]` should give the same as `:print samples[32]`. Which thread wrote it? Type `:origin tile[34]`.
    set: {n: 64}
    variant: edges
    picture: output
    expect: {variant: edges, verdict: wrong, says: "4 of 64 elements differ", holds: findings == 0}
  - text: >-
      Nearly every element is too small. Press `X`, type `:thread 5 line 20` and `:break 13`, and then press `c` again
      and again. The window has five samples. Which values does `k` take?
    set: {n: 32}
    variant: quiet
    picture: output
    expect: {variant: quiet, verdict: wrong, says: "30 of 32 elements differ", holds: findings == 0}
  - text: >-
      Press `X`, and then `w` for the first NaN. Can a sum of squares be negative? Go back to the function's end with
      `:line 14`, and compare `sum` with `:print (int)sum`.
    set: {n: 32}
    variant: nan
    picture: output
    expect: {variant: nan, verdict: wrong, says: nan, holds: findings == 0}
  - text: >-
      With a quiet sound the third bug has no effect, since the sum fits into an int. Test with the largest values that
      the input may have.
    set: {peak: 1024}
    variant: nan
    expect: {variant: nan, verdict: correct}

source: tools/01-debugging.cu

parameters:
  n: {about: samples, min: 32, max: 2^20, default: 128}
  peak: {about: the largest sample, min: 1024, max: 2^15, default: 2^15}

let:
  piece: block.x
  lowest: if(n % 2 == 0, 100, -200) # so that no constant for the threads past the end is right for both

block: 32
grid: {cover: n}

buffers:
  samples: {type: i32, count: n, fill: {kind: uniform, low: -peak, high: peak}}
  out: {type: f32, count: n}

variants:
  - name: edges
    about: Wrong in a few elements, at regular distances.
    source: tools/01-debugging-edges.cu
    wrong: {when: n >= block.x, because: it has a bug for you to find.}
    unusable: &halo {when: block.x < 2, because: the block has too few threads to load the halo.}
    steps: &steps
      - {kernel: loudness, args: [samples, out, n]}
  - name: quiet
    about: Too small nearly everywhere.
    source: tools/01-debugging-quiet.cu
    wrong: {because: it has a bug for you to find.}
    unusable: *halo
    steps: *steps
  - name: nan
    about: Not a number in some elements.
    source: tools/01-debugging-nan.cu
    wrong: {when: 5 * peak^2 >= 2^31, because: it has a bug for you to find.}
    unusable: *halo
    steps: *steps
  - name: fixed
    about: The kernel without the bugs.
    unusable: *halo
    steps: *steps

check:
  reference:
    source: tools/01-debugging.reference.cu
    grid: {cover: n}
    steps:
      - {kernel: loudness_reference, args: [samples, out, n]}
  output: out
  relative: 1e-6

expect:
  - {variant: [edges, quiet, nan], verdict: wrong, holds: findings == 0}
  - {variant: fixed, verdict: correct}

exercise:
  task: |
    Each block of `rescale` maps its piece of the array to the range from 0 to 1: the piece's smallest element becomes
    0, and its largest 1. If all are equal, all become 0. The last piece ends at n, and the block may have any size.

    The starter is right at this lesson's defaults, but has **three bugs**. Set the size and block of the case that
    fails, and find each in the debugger. Fix them, and keep the block's threads working together: no thread may read
    the whole piece.
  starter: tools/01-debugging.starter.cu
  solution: tools/01-debugging.solution.cu
  fails: wrong
  hints:
    - Try n = 100, then block 25, and then n = 33. Which blocks are wrong each time?
    - >-
      In a wrong thread, type `:origin lows[0]`, and go on from there. What does a thread past the end put into the
      tree? Which cell does no thread read when `live` is odd? What is `range` for a piece of one element?
    - >-
      Let a thread past the end load `in[n - 1]`. Round the stride up, with `(live + 1) / 2`. Store 0 if `range` is 0.
  buffers:
    in: {type: i32, count: n, fill: {kind: uniform, low: lowest, high: lowest + peak / 1024}}
    out: {type: f32, count: n}
  steps:
    - {kernel: rescale, args: [in, out, n]}
  check:
    reference:
      source: tools/01-debugging.reference.cu
      grid: {cover: "ceil_div(n, piece)"}
      steps:
        - {kernel: rescale_reference, args: [in, out, n, piece]}
    output: out
    absolute: 1e-6
  cases:
    - {n: 100}
    - {n: 1000, block: 25}
    - {n: 33}
    - {n: 200, block: 7}
    - {n: 40, block: 1}
    - {n: 64, peak: 1024}
    - {n: 3001, block: 1024}
    # Last pieces of two elements. A value from another piece lies outside the range of each in two of three grades.
    - {n: 34}
    - {n: 66}
    - {n: 98}
    - {n: 130}
    - {n: 162}
  require:
    - when: block.x == 1024
      holds: thread_loads <= 8 && thread_shared_bytes <= 1024
      because: Keep a tree or shuffles, so that no thread reads the whole piece.
