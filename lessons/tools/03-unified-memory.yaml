format: 1
kind: program
title: Unified memory
summary: The host and the GPU use one pointer. You write no copies, but the data still moves, and you must still wait.
topics: [unified memory, managed memory, page faults, prefetch]
requires: [copies, synchronization, pinned memory]
picture: details
time: kernels

theory: |
  ## One pointer

  So far an array had two addresses, and we copied between them. **Managed memory** has one address that both sides can
  use:

  ```cuda
  cudaMallocManaged(&data, bytes);
  fill(data, n);            // the host
  add_one<<<grid, block>>>(data, n);
  cudaDeviceSynchronize();
  print_sum(data, n);       // the host
  cudaFree(data);
  ```

  This is called **unified memory**. It helps most with structs that hold pointers, which otherwise need
  [a deep copy](lesson:turkish/07-struct-copy).

  ## Pages move

  The data still moves between the host and the GPU. Memory is divided into **pages**, and each page is on the host or
  on the GPU. When a thread accesses a page that is on the other side, that is a **page fault**. The thread waits while
  the driver moves the page, and some of its neighbours.

  ```text
              host        GPU
  fill        ████        ····
  1st kernel  ··██ ─────▶ ██··  faults
  2nd kernel  ····        ████  none
  print_sum   ██·· ◀───── ··██  faults
  ```

  Unlike [mapped memory](lesson:turkish/12-zero-copy), a page stays where it was last used. So only the first kernel has
  page faults. But if the host and the GPU use the same pages in turn, the pages move every time.

  ## Prefetch

  Faults move the data in many small pieces, while the kernel waits. If you know which data is needed next, ask for it
  early:

  ```cuda
  cudaMemLocation gpu = {
      cudaMemLocationTypeDevice, 0};
  cudaMemPrefetchAsync(
      data, bytes, gpu, 0, stream);
  ```

  The pages then move together, in the order of the stream. Before CUDA 13 the call took a device's number in place of
  `gpu` and the flags. Such a **prefetch** is a hint, and never changes a result.

  A row's time here is that of its kernels alone. On a GPU, `on-demand` has its faults in that time, while `prefetch`
  and `copies` move the data before it. **The simulator does not model page faults**, so it estimates the same time for
  all. To see real faults, run `nsys profile --cuda-um-gpu-page-faults=true ./app`.

  ## You must still wait

  The `cudaMemcpy` that fetched our results also [waited for the kernel](lesson:turkish/10-synchronize). Without the
  copy, nothing waits. `early-read` has no wait, so it may add up old values. No call fails, and sometimes the sum is
  even right. The simulator reports the race, with the host's line.

  ## Not on every system

  This is how it works on Linux. Where the device attribute `cudaDevAttrConcurrentManagedAccess` is 0, as on Windows,
  the GPU has no page faults. All managed data moves at a launch, and the program crashes if the host accesses it before
  the wait.

  | memory | good for |
  | --- | --- |
  | managed | a first version, and data with pointers |
  | managed, prefetched | the same, once it must be fast |
  | copied | full control, on every system |

predict:
  question: >-
    The host reads managed memory straight after the launch. Does the page fault make it wait for the kernel's results?
  answer: >-
    No. A fault waits for the page, and not for the kernel. The host gets the page as it is at that moment, and the
    kernel then takes it back.

try:
  - text: >-
      Eight kernels run one after another. On a GPU only the first has page faults, so on-demand takes far less than
      eight times as long as before. The simulator shows only the kernels' own work.
    set: {passes: 8}
    variant: on-demand
    expect:
      - {variant: on-demand, verdict: correct, holds: launches == 8 && copies == 0}
      - {variant: on-demand, on: gpu, close_to: defaults, by: 4}
      - {variant: on-demand, on: sim, slower_than: defaults, by: 6}
  - text: >-
      The early read is a race even with a single element. The sum may be right, but nothing makes the read wait for the
      kernel.
    set: {n: 1, block: 1}
    variant: early-read
    expect:
      - {variant: early-read, verdict: wrong}
      - {variant: early-read, on: sim, finding: race}

source: tools/03-unified-memory.cu

parameters:
  n: {about: elements, min: 1, max: 2^27, default: {gpu: 2^24, sim: 2^14}}
  passes: {about: launches over the same data, min: 1, max: 16, default: 1}

block: 256
grid: {cover: n}

variants:
  - name: early-read
    about: Managed memory, which the host reads without waiting.
    wrong: {because: the host reads while the kernel may still write.}
    args: [grid.x, block.x, n, passes, 0]
  - name: on-demand
    about: Waits first. The pages move when they are accessed.
    args: [grid.x, block.x, n, passes, 1]
  - name: prefetch
    about: Moves the pages before they are needed.
    args: [grid.x, block.x, n, passes, 2]
  - name: copies
    about: Pinned memory, device memory and two copies, to compare.
    args: [grid.x, block.x, n, passes, 3]

check:
  lines: {sum: n * (n - 1) / 2 + n * passes}

expect:
  - {variant: early-read, on: sim, finding: race}
  - {variant: on-demand, holds: copies == 0}
  - {variant: copies, holds: copies == 2}
  - {variant: [prefetch, copies], on: gpu, faster_than: on-demand, by: 2}
  - {variant: [prefetch, copies], on: sim, close_to: on-demand, by: 1.1}

exercise:
  task: |
    A `Series` holds a pointer to its values, so the starter needs a deep copy: it copies both the struct and the values
    to the device.

    **Put the series into managed memory, and remove every copy.** The kernel must not read the host's pinned memory
    either. The results must be there when `run` returns, and `free_series` must free all that you allocate. Leave the
    kernel and `main` as they are.
  starter: tools/03-unified-memory.starter.cu
  solution: tools/03-unified-memory.solution.cu
  fails: technique
  given: [add_to_all, main]
  hints:
    - The kernel follows two pointers. What does each of them point to?
    - >-
      Both the struct and its array must be managed, and `cudaFree` frees both. The last `cudaMemcpy` did something else
      besides copying.
    - >-
      Call `cudaMallocManaged(&series, sizeof(Series))`, and then the same for `&series->values`. `run` is only a launch
      and `cudaDeviceSynchronize`. Free the array before the struct.
  args: [grid.x, block.x, n, 1 + seed % 100]
  check:
    lines: {sum: n * (n - 1) / 2 + n * (1 + seed % 100)}
  cases:
    - {n: 1000}
    - {n: 1}
    - {n: 33, block: 7}
    - {n: 20001, block: 1024}
  require:
    - holds: copies == 0 && calls.cudaMallocManaged > 0
      because: Allocate the series with cudaMallocManaged, and copy nothing.
    - holds: launches.add_to_all > 0
      because: The results should come from the kernel that is given.
    - holds: host_sectors == 0
      because: Use managed memory for both the struct and its array, and no pinned memory.
    - prints: "the series is managed"
      because: make_series should return the struct and its array in managed memory, so that run has nothing to copy.
    - holds: unfreed_bytes + unfreed_pinned_bytes == 0
      because: Free both the array and the struct, with cudaFree.
