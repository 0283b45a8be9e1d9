format: 1
kind: program
title: Dynamic parallelism
summary: A kernel launches more kernels, only where the data turns out to need them.
topics: [dynamic parallelism]
requires: [synchronization, streams]
picture: timeline
time: printed
host_clock: modelled

theory: |
  ## When the data decides

  So far the host has chosen every grid in advance. But sometimes only the data can tell where the work lies: a few
  rough patches in a smooth simulation, a few crowded cells in an empty map. With **dynamic parallelism**, a thread
  that finds work launches a kernel for it, and the host is not asked.

  Our task is to find the few places where a long sorted array changes its value. The `flat` variant compares every
  pair of neighbours. But if a part of a sorted array has equal ends, nothing changes inside it. So `nested` gives
  each thread a part, and looks closer only where the ends differ:

  ```text
  [a b] is a thread's part, with its ends

  host    [0 0][0 1][1 1][1 1][1 2]
                 │              │
  child   [0 0][0 1]     [1 2][2 2]
                 │         │
               found     found
  ```

  ```cuda
  if (data[low] == data[high])
    return;
  if (high == low + 1)
    starts[data[high]] = high;
  else
    search<<<1, blockDim.x, 0,
      cudaStreamFireAndForget>>>(
        data, starts, low, high);
  ```

  The launching grid is the **parent**, and the new one its **child**. **Every thread** that reaches a launch makes
  one, so it nearly always stands in an `if`. Build with `nvcc -rdc=true`, which the lab adds by itself.

  `cudaStreamFireAndForget` lets the child start without waiting for the other children. With no stream named, the
  children of one block would run one after another.

  ## Parent and child grids

  A child sees what its launching thread wrote to global memory before the launch. It must not be given a pointer to
  the parent's local variables or shared memory.

  A parent counts as finished only when all its descendants are. One wait on the host therefore covers the whole tree.

  But **a parent cannot wait for its child**. Older courses call `cudaDeviceSynchronize` inside a kernel and then read
  the child's results. CUDA 12 removed that, but for a legacy mode on old GPUs. Put what comes afterwards in a kernel
  of its own, and launch it into the stream `cudaStreamTailLaunch`. It starts once the whole parent grid and its other
  children have ended, and sees all that they wrote.

  ## What it costs

  A launch from a kernel takes microseconds, like one from the host, and in that time the GPU could read megabytes.
  Here `nested` does a tiny fraction of the loads, and yet `flat` wins on a small array. A launch is worth its cost only
  where the child has much to do, or saves much.

  Launches that have not finished need room, by default for 2,048 of them. Beyond that a launch can fail, which the
  launching thread learns from `cudaGetLastError`. The host can raise `cudaLimitDevRuntimePendingLaunchCount` with
  `cudaDeviceSetLimit`.

  A row's time is that between two events around the whole tree, after an empty warm-up. The list of children always
  comes from the simulator. That runs them one after another, and overstates the time of a wide tree.

predict:
  question: >-
    The host launches one block of 256 threads, and the array changes its value in three places, far apart. How many
    children does that block launch?
  answer: >-
    Three. The other 253 threads find equal ends and return. Each child then launches at most one of its own, on a
    part 256 times shorter, until a part is a single pair.

try:
  - text: >-
      With no change in the data, no thread finds work. The same program launches no child at all.
    set: {changes: 0}
    variant: nested
    expect: {variant: nested, verdict: correct, holds: child_launches == 0}
  - text: >-
      With 64 changes, the tree has 64 branches of tiny grids. Launching becomes the main cost, while flat does the
      same work as before.
    set: {changes: 64}
    variant: nested
    expect:
      - {variant: nested, holds: child_launches >= 64}
      - {variant: nested, on: sim, slower_than: flat, by: 5}
      - {variant: flat, close_to: defaults, by: 1.3}
  - text: >-
      A block of 8 cuts its range in only eight parts, so the tree gets deeper. Each level must wait for the one above.
    set: {block: 8}
    variant: nested
    expect:
      - {variant: nested, holds: launch_depth >= 5, slower_than: defaults, by: 1.3}
  - text: >-
      With 2^24 elements and one change, nested wins: flat reads the whole array, and nested launches only two
      children.
    set: {n: 2^24, changes: 1}
    variant: nested
    expect:
      - {variant: nested, holds: child_launches == 2}
      - {variant: nested, on: sim, faster_than: flat, by: 1.3}

source: turkish/16-dynamic-parallelism.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^18}}
  changes: {about: "places where the value changes, at most", min: 0, max: 64, step: 1, default: 3}

let:
  run: ceil_div(n, changes + 1)
  rows: min(n, 1000)
  long_rows: ceil_div(rows, 100)
  rows_of_32: (rows + 59) / 100
  rows_of_33: (rows + 29) / 100

block: 256
grid: {cover: n}

variant: nested
variants:
  - name: flat
    about: One launch, with a thread for every element.
    args: [grid.x, block.x, n, run, 0]
  - name: nested
    about: Starts with one block, and launches children where the ends of a part differ.
    grid: {auto: 1}
    unusable: {when: block.x < 4, because: a block cuts its range in too few parts. Give it at least 4 threads.}
    args: [grid.x, block.x, n, run, 1]

check:
  lines: {changes found: (n - 1) / run}

expect:
  - {variant: flat, holds: child_launches == 0 && global_load_requests > 10000}
  - {variant: nested, holds: launches == 2 && launch_depth == 2 && child_launches == 6 && global_load_requests < 200}

exercise:
  task: |
    A table has up to 1,000 rows. Most have 3 cells, and a few have dozens or thousands. `fill_rows` gives each row
    one thread, so a few threads work on long after the rest have finished. Nobody computes the total yet.

    Change only `fill_rows`. A thread whose row has **more than 32 cells** should launch `fill` for it, and the others
    fill their rows themselves. Then have `add_up` run **once, after every row is full**. The host makes no further
    launch.
  starter: turkish/16-dynamic-parallelism.starter.cu
  solution: turkish/16-dynamic-parallelism.solution.cu
  fails: wrong
  given: [fill, add_up, main]
  hints:
    - >-
      A thread works out its child's grid just as the host would, from the row's length. For the total, remember that
      a parent cannot wait.
    - >-
      Only one thread of the whole grid should launch `add_up`. It may do so at any time, if the stream holds it back
      until all other work has ended.
    - >-
      For a long row, launch `fill` with `(length + 255) / 256` blocks of 256. Under `if (r == 0)`, launch
      `add_up<<<1, 1, 0, cudaStreamTailLaunch>>>` on all `starts[rows]` cells.
  grid: {cover: rows, unit: rows}
  args: [grid.x, block.x, rows]
  check:
    lines:
      total: >-
        3 * rows * (rows + 1) / 2 + 2000 * long_rows * (50 * long_rows - 49) +
        29 * rows_of_32 * (50 * rows_of_32 - 9) + 30 * rows_of_33 * (50 * rows_of_33 + 21)
  cases:
    - {n: 1}
    - {n: 101, block: 32}
    - {n: 333, block: 7}
    - {n: 1000}
  require:
    - holds: launches == 1 && launches.fill == long_rows + rows_of_33 && launches.add_up == 1
      because: The host launches once. The kernel launches fill for each row of over 32 cells, and add_up for the total.
