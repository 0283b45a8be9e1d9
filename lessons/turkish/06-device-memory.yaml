format: 1
kind: program
title: Device memory
summary: Copy in, compute, copy out, and what the copies cost.
topics: [device memory, copies]
requires: [thread index]
picture: timeline

theory: |
  ## Two memories

  For [the thread index](lesson:turkish/04-thread-index), the lab provided the array. Now the program does it itself.

  Host and device each have memory of their own, with a bus between them. The device's is called **global memory**,
  since every thread can reach it. A kernel cannot count on reaching what `malloc` returned, and the host cannot read
  what lies on the device. So most CUDA programs have three parts: copy in, compute, copy out.

  ```text
    host               device
  ┌──────┐ 1 copy in  ┌────────┐
  │ data │ ─────────▶ │ d_data │ 2 kernel
  │      │ ◀───────── │        │
  └──────┘ 3 copy out └────────┘
  ```

  ## Allocate

  ```cuda
  int *d_data;
  cudaError_t status =
      cudaMalloc(&d_data, bytes);
  ```

  Unlike `malloc`, `cudaMalloc` returns a **status**, and hands the address back through its first argument. Anything
  but `cudaSuccess` means that you got no memory. Nearly every CUDA call reports this way, and none stops the program
  for you, so this one passes each status to a small `check` function. [Errors](lesson:turkish/08-errors) have a lesson
  of their own.

  The new memory is not cleared. `d_data` looks like any other pointer, but on the host it is only good for passing
  on: reading `d_data[0]` there crashes. The `d_` in front is a habit that helps you remember. `cudaFree` gives the
  memory back.

  ## Copy, compute, copy

  ```cuda
  cudaMemcpy(d_data, data, bytes,
      cudaMemcpyHostToDevice);
  count_up<<<grid, block>>>(
      d_data, n, wanted, d_found);
  cudaMemcpy(data, d_data, bytes,
      cudaMemcpyDeviceToHost);
  ```

  As in `memcpy`, the destination comes first and the size is in **bytes**. No `cudaDeviceSynchronize` is needed
  here: the copy after the launch waits for the kernel to finish.

  ## A flag passed both ways

  The kernel adds 1 to every element, and reports whether any of them arrived at the value `wanted`. Plain numbers
  such as `wanted` travel with the launch. Nothing travels back, since a kernel returns `void`. Even a yes or no
  needs four bytes of device memory: the host copies a 0 in, a thread may write a 1, and the host copies it out.
  Without the first copy, the flag would start as whatever lay there before.

  ## The bus is the slow part

  An H200 copies within its own memory at about [4,300](?) GB/s, reads and writes counted. In one measurement, data from
  `malloc`'s memory reached it at [7](?) GB/s. A kernel as light as this one takes far less time than the copies of its
  data.

  Both variants launch the kernel `steps` times. `every-step` copies the array in and out around each launch. `once`
  leaves it on the device, where it stays from one kernel to the next. The timeline shows the selected row's
  copies and launches. A GPU measures their times, and the simulator estimates them.

predict:
  question: >-
    The kernel reads and writes every element once, and a round trip moves every element twice. With one step, do the
    kernel and the copies take about the same time?
  answer: >-
    No, the copies take nearly all of it. The bytes are the same, but the kernel moves them within the GPU's memory,
    and the copies move them over a bus that is many times slower. Keep data on the device for as long as you can.
  try: 1

try:
  - text: >-
      With one step the variants are the same program: two large copies around one launch, and two small ones for the
      flag. Compare the copies' share of the time with the kernel's.
    set: {steps: 1}
    picture: timeline
    expect: {verdict: correct, holds: copies == 4 && launches == 1 && copy_ns > 5 * kernel_ns}
  - text: >-
      With 32 steps, every-step makes 66 copies and once still makes 4. Both launch 32 kernels and print the same sum.
    set: {steps: 32}
    variant: every-step
    picture: details
    expect:
      - {variant: every-step, verdict: correct, holds: copies == 66 && launches == 32}
      - {variant: once, verdict: correct, holds: copies == 4 && launches == 32}
  - text: >-
      Look for a value that no element arrives at. No thread writes the flag, so the 0 that comes back is the one that
      the host copied in.
    set: {wanted: 0}
    picture: timeline
    expect: {verdict: correct, prints: "found: 0"}
  - text: >-
      Launch a single block. Every call still returns cudaSuccess, but most elements come back as they went in, so
      the sum is wrong and 1000 is never found.
    set: {grid: 1}
    picture: details
    expect: {verdict: wrong, prints: "found: 0", holds: findings == 0}

source: turkish/06-device-memory.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^16}}
  steps: {about: launches, min: 1, max: 256, default: 8}
  wanted: {about: the value to look for, min: 0, max: 2^30, default: 1000}

block: 256
grid: {cover: n}

variants:
  - name: every-step
    about: Copies the array in and out around each launch.
    args: [grid.x, block.x, n, wanted, steps, 1]
  - name: once
    about: Copies in, launches every step, and copies out.
    args: [grid.x, block.x, n, wanted, 1, steps]

check: {reference: count-up, inputs: [n, steps, wanted]}

expect:
  - {variant: once, faster_than: every-step, by: 2}
  - {variant: every-step, holds: bytes_to_device == steps * 4 * n + 4 && copy_ns > 5 * kernel_ns}
  - {variant: once, holds: bytes_to_device == 4 * n + 4 && bytes_to_host == 4 * n + 4, prints: "found: 1"}

exercise:
  task: |
    The lesson's flag says whether an element arrived at `wanted` in any step at all. Now count **in how many of the
    steps** one did.

    The kernel and `main` are given. Write `count_hits`, which launches `count_up` once for each step, leaves the final
    values in `data`, and returns that count. The array may cross the bus **only once each way**. The flag may cross as
    often as you need. Free the device memory that you allocate.
  starter: turkish/06-device-memory.starter.cu
  solution: turkish/06-device-memory.solution.cu
  fails: wrong
  given: [count_up, main]
  hints:
    - Allocate the array and the flag on the device. Which copies belong outside the loop, and which in it?
    - The kernel only ever sets the flag. After one step with a hit, what will the next step seem to report?
    - >-
      Copy the array in. In each step, copy a 0 to the flag, launch, copy the flag back and add it to `hits`. After the
      loop, copy the array out and free both allocations.
  args: [grid.x, block.x, n, seed, seed + wanted, steps]
  check:
    lines:
      sum: n * (n - 1) / 2 + n * (seed + steps)
      hits: max(0, min(steps, wanted) - max(1, wanted - n + 1) + 1)
  cases:
    - {n: 1, steps: 5, wanted: 3}
    - {n: 7, steps: 20, wanted: 12, block: 4}
    - {n: 1001, steps: 8, wanted: 0, block: 33}
    - {n: 3000, steps: 9, wanted: 3007, block: 1024}
    - {n: 50001, steps: 6, wanted: 9}
  require:
    - holds: launches.count_up == steps
      because: The GPU should do the counting up, with one launch of count_up for each step.
    - holds: bytes_to_host >= 4 * n
      because: Keep the array in device memory, and copy its final values back after the last step.
    - when: n > 1000
      holds: bytes_to_device < 2 * 4 * n && bytes_to_host < 2 * 4 * n
      because: The array should stay on the device between the steps. Only the flag needs to travel.
    - holds: unfreed_bytes == 0
      because: Give each allocation back with cudaFree.
