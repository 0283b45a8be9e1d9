format: 1
kind: program
title: Pinned memory and zero copy
summary: Three ways across the bus, and which wins when the data is used once or many times.
topics: [pinned memory, zero copy]
requires: [copies, synchronization]
picture: timeline

theory: |
  ## Pageable memory

  What `malloc` returns is **pageable**: the operating system may move it, or swap it out to disk, at any moment. The
  GPU fetches data over the bus by itself, and cannot follow such moves. So `cudaMemcpy` first has the CPU copy your
  data, piece by piece, into a buffer that is never moved. Every byte is copied twice.

  ```text
            host               device
  pageable  data → buffer ═══▶ d_data
  pinned    data ════════════▶ d_data
  mapped    data ◀═══════════▶ kernel
                     the bus
  ```

  ## Pinned memory

  You can ask for memory that is never moved. It is called **pinned**, or page-locked:

  ```cuda
  cudaHostAlloc(&data, bytes,
      cudaHostAllocDefault);
  // ... use it like any array ...
  cudaFreeHost(data);
  ```

  `cudaMallocHost` does the same. The copies stay as they were, and get faster. On one H100 machine, 8 MiB
  reached the device in [673](?) µs from pageable memory, and in [169](?) µs from pinned.

  There is a cost, which the rows here leave out. Pinning is slow, so allocate once and use the buffer many times.
  And what you pin is taken from the rest of the computer. Free it with `cudaFreeHost`, never with `free`.

  ## Mapped memory

  Since pinned memory does not move, a kernel can use it where it lies. That is **zero copy**:

  ```cuda
  cudaSetDeviceFlags(cudaDeviceMapHost);
  cudaHostAlloc(&data, bytes,
      cudaHostAllocMapped);
  cudaHostGetDevicePointer(
      &d_data, data, 0);

  add_one<<<grid, block>>>(d_data, n);
  cudaDeviceSynchronize();
  ```

  The first call allows mapping, the second allocates, and the third gives the address by which the GPU knows that
  memory. There is no `cudaMalloc` and no `cudaMemcpy`, so you must wait for the kernel yourself.

  Old GPUs needed all three calls. On today's 64-bit systems host and device share one range of addresses: all memory
  from `cudaHostAlloc` is mapped, and `d_data` equals `data`. That is why [the lesson on
  waiting](lesson:turkish/10-synchronize) did not need them.

  ## Which wins?

  Zero copy does not mean zero traffic. The kernel's loads and stores now cross the bus, and the time of the copies
  moves into the kernel.

  If each element is used **once**, that is no more traffic than copying. It can even be quicker, because the bus
  carries both directions at once: early results go out while later data comes in. If the kernel needs only a few
  elements of a large array, the others never cross at all.

  If the data is used **many times**, it crosses many times, while a copy crosses once and is then read from the
  device's far faster memory. On an H100, reading a table 32 times took [335](?) µs in place, and [24](?) µs with a copy
  first.

  GPUs that are built into the CPU's chip use the same memory as the host, and there mapping just saves the copy.

predict:
  question: >-
    The mapped variant makes no copies. If the kernel goes over the data 16 times, does its lead over the pinned
    variant grow?
  answer: >-
    No, it falls far behind. Each of its 16 passes takes the whole array over the bus and back. The pinned variant
    pays for one round trip, and its passes in device memory cost little.
  try: 1

try:
  - text: >-
      With 16 passes, mapped takes about 16 times as long as before and loses clearly. Pinned still makes only its two
      copies.
    set: {passes: 16}
    variant: mapped
    expect:
      - {variant: mapped, slower_than: defaults, by: 8}
      - {variant: pinned, faster_than: mapped, by: 2, holds: copies == 2}
  - text: >-
      Look for the point where copying becomes faster. It comes early: at four passes pinned is already ahead.
    set: {passes: 4}
    variant: mapped
    expect: {variant: pinned, faster_than: mapped, by: 1.2}
  - text: >-
      With blocks of 4 threads, each trip over the bus carries only 32 bytes. Mapped memory wants whole warps that ask
      for neighbouring elements, and here it slows down. Press d to compare.
    set: {block: 4}
    variant: mapped
    expect: {variant: mapped, slower_than: defaults, by: 1.3}

source: turkish/12-zero-copy.cu

parameters:
  n: {about: elements of 8 bytes, min: 1, max: 2^27, default: {gpu: 2^23, sim: 2^17}}
  passes: {about: launches over the same data, min: 1, max: 16, default: 1}

let:
  record_count: min(n, 4096)

block: 256
grid: {cover: n}

variants:
  - name: pageable
    about: Copies from and to memory from malloc.
    args: [grid.x, block.x, n, passes, 0]
  - name: pinned
    about: The same copies, with pinned memory.
    args: [grid.x, block.x, n, passes, 1]
  - name: mapped
    about: No copies. The kernel works on the host's memory.
    args: [grid.x, block.x, n, passes, 2]

check:
  lines: {sum: n * (n - 1) / 2 + n * passes}

expect:
  - {variant: [pinned, mapped], faster_than: pageable, by: 1.5}
  - {variant: pageable, holds: pageable_copies == 2}
  - {variant: pinned, holds: copies == 2 && pageable_copies == 0 && host_sectors == 0}
  - {variant: mapped, holds: copies == 0 && host_sectors > 0}
  - {variant: mapped, on: sim, faster_than: pinned, by: 1.3}

exercise:
  task: |
    The kernel scores up to 4,096 records of 1 KiB each. It reads just one int of each record, but every thread reads
    all 64 weights. The starter copies everything to the device.

    **Choose for each array whether to copy it or to map it**, and leave the kernel as it is. You pass if the sum is
    right, at most 256 bytes are copied to the device, and nothing that is read many times is read over the bus.
    Free each array with the call that fits how it was allocated.
  starter: turkish/12-zero-copy.starter.cu
  solution: turkish/12-zero-copy.solution.cu
  fails: technique
  given: score
  hints:
    - For each array, compare its size with the number of bytes that the kernel asks of it.
    - >-
      The kernel uses 4 of each record's 1,024 bytes, so map the records. The 256 bytes of weights are read by every
      thread, so copy those. The scores are written once, and may go either way.
    - >-
      Get `records` from `cudaHostAlloc` with `cudaHostAllocMapped`, and `d_records` from `cudaHostGetDevicePointer`.
      Its `cudaMalloc`, `cudaMemcpy` and `cudaFree` go, and `free` becomes `cudaFreeHost`.
  grid: {cover: record_count, unit: records}
  args: [grid.x, block.x, record_count, seed % 1000]
  check:
    lines: {sum: 2080 * (128 * record_count * (record_count - 1) + record_count * (seed % 1000))}
  cases:
    - {n: 1}
    - {n: 33, block: 32}
    - {n: 1000, block: 100}
    - {n: 4096}
  require:
    - holds: launches.score > 0
      because: The scores should come from the kernel that is given.
    - holds: bytes_to_device <= 256 && host_sectors >= record_count
      because: The kernel needs little of the records. Let it read them from the host's memory, and do not copy them.
    - holds: host_sectors <= 3 * record_count
      because: Every thread reads all the weights, so they belong in device memory.
    - holds: unfreed_bytes == 0
      because: Free what came from cudaMalloc with cudaFree.
    - holds: unfreed_pinned_bytes == 0
      because: Free what came from cudaHostAlloc or cudaMallocHost with cudaFreeHost.
