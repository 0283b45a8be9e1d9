format: 1
kind: program
title: Waiting for the GPU
summary: A launch returns before its kernel has run, and a host that does not wait reads stale data.
topics: [synchronization, pinned memory]
requires: [copies]
picture: details

theory: |
  ## A launch does not wait

  When a C function returns, its work is done. When a launch returns, its work has only been put in a queue. The GPU
  takes it from there, while the host goes on to its next line. Launches are **asynchronous**.

  ```text
  without a wait
  host  launch─read
  GPU         ██████████
               ↑ too early

  with a wait
  host  launch─wait······read
  GPU         ██████████
  ```

  That is useful. The host can prepare the next job, or queue ten more kernels. The GPU keeps their order, so a
  kernel that needs the results of the one before needs no wait. Only the host can get ahead.

  ## Why it has worked so far

  Our programs fetched their results with `cudaMemcpy`. The copy joins the same queue, behind the kernel, and returns
  only once the data is on the host. The wait was hidden in it.

  This program can do without the copy. `cudaMallocHost` gives host memory that a kernel can write directly, and is
  called [pinned memory](lesson:turkish/12-zero-copy). The host fills it with -1, launches, and counts the elements that
  are still -1:

  ```cuda
  count<<<grid, block>>>(out, n);
  first = out[0];   // still -1
  ```

  No call fails and nothing crashes. The data is just **stale**: it is what was there before.

  ## The wait

  ```cuda
  count<<<grid, block>>>(out, n);
  check(cudaDeviceSynchronize());
  first = out[0];   // the result
  ```

  `cudaDeviceSynchronize` returns when all the work queued so far has ended. Check its status, since this is where a
  kernel's fault is reported. What a kernel prints is passed on at a wait too: see where the line from the device
  stands in each variant's output.

  Wait before the host reads what a kernel writes, and before it changes what a kernel reads. Do not wait after every
  launch without a reason, for the GPU then idles until the next one arrives.

  Older code calls `cudaThreadSynchronize`, which did the same and was removed in CUDA 13. Neither has anything to do
  with making a kernel's threads wait for each other.

  If a bug goes away under [`CUDA_LAUNCH_BLOCKING=1`](lesson:turkish/08-errors), suspect a missing wait.

  ## Resetting the device

  `cudaDeviceReset` destroys all that this process has on the device: allocations, those of `cudaMallocHost`
  included, and settings. Every such pointer is invalid afterwards. Other programs on the GPU are not touched.

  Older samples end with it so that profilers get all their data, and this program does too. It is optional, since a
  process that ends gives everything back. It is no way to wait for results, because it frees the memory that holds
  them.

predict:
  question: >-
    The no-wait variant checks cudaGetLastError straight after its launch, and gets cudaSuccess. Are the results
    there?
  answer: >-
    No. That status says only that the launch was accepted. cudaGetLastError does not wait, so the host reads -1
    while the kernel is still queued or running.

try:
  - text: >-
      Let no-wait sleep for a second before it reads. The kernel ends meanwhile, and the answer is right, by luck. A
      longer kernel or a busier GPU would break it again, so the simulator still reports a race.
    set: {sleep: one-second}
    variant: no-wait
    expect: {variant: no-wait, verdict: wrong, finding: race, prints: "stale: 0"}
  - text: >-
      Less data does not help. With a single element, the host still reads it long before the thread has done counting.
    set: {n: 1, block: 1}
    variant: no-wait
    expect:
      - {variant: no-wait, verdict: wrong, prints: "stale: 1"}
  - text: >-
      One block covers only 256 of 1,000 elements, so 744 stay stale even after a wait. Waiting helps only with work
      that is late, and not with work that no thread does.
    set: {n: 1000, grid: 1}
    variant: synchronize
    expect:
      - {variant: [synchronize, copy], verdict: wrong, prints: "stale: 744"}
      - {variant: no-wait, verdict: wrong}

source: turkish/10-synchronize.cu

parameters:
  n: {about: elements, min: 1, max: 2^22, default: {gpu: 2^16, sim: 2^12}}
  sleep: {about: before no-wait reads, choices: [none, one-second], default: none}

block: 256
grid: {cover: n}

variants:
  - name: no-wait
    about: Reads the results straight after the launch.
    wrong: {because: the host reads without waiting for the kernel.}
    args: [grid.x, block.x, n, 0, sleep]
  - name: synchronize
    about: Calls cudaDeviceSynchronize first.
    args: [grid.x, block.x, n, 1, 0]
  - name: copy
    about: Uses device memory, and lets cudaMemcpy do the waiting.
    args: [grid.x, block.x, n, 2, 0]

check:
  lines: {first: 2^20, stale: 0}

expect:
  - {variant: no-wait, verdict: wrong, prints: "first: -1"}
  - {variant: [synchronize, copy], verdict: correct}
  - {variant: synchronize, prints: "device: thread 0 is done\nhost: reading"}

exercise:
  task: |
    The program reads four batches of numbers into the same array `in`, and has a kernel add each batch to `totals`.
    The kernel uses both arrays where they lie, in host memory. The sum comes out wrong.

    **Make the host wait where it must.** Think of what the host writes as well as what it reads. Keep the four
    launches and the one array `in`, and add no copies. Leave `add_slowly` and `read_batch` as they are.
  starter: turkish/10-synchronize.starter.cu
  solution: turkish/10-synchronize.solution.cu
  fails: race
  given: [add_slowly, read_batch]
  hints:
    - Suppose that the GPU starts only after the host has left the loop. What does each kernel find in `in`?
    - >-
      A launch takes a copy of the pointer, not of the array. One wait before the sum is not enough, because
      `read_batch` overwrites what an earlier kernel has yet to read.
    - Call `check(cudaDeviceSynchronize())` inside the loop, after the launch. The last wait protects the sum too.
  args: [grid.x, block.x, n, seed % 10]
  check:
    lines: {sum: n * (10 + 4 * (seed % 10)) + 4 * 2^19}
  cases:
    - {n: 1000}
    - {n: 1}
    - {n: 33, block: 7}
    - {n: 20001, block: 1024}
  require:
    - holds: launches.add_slowly == 4 && copies == 0
      because: Keep one launch of add_slowly for each batch, and wait without copying.
    - when: n > 20000
      holds: pinned_bytes + device_bytes < 3 * 4 * n
      because: All batches go through the one array, so wait for each kernel before you read the next batch.
