format: 1
kind: program
title: Streams
summary: Several queues let one piece of the data go out while the next comes in.
topics: [streams, overlap]
requires: [pinned memory, synchronization]
picture: timeline
time: busy

theory: |
  ## Three engines, one queue

  A GPU can copy in, compute and copy out at the same time: besides the cores that run kernels it has **copy
  engines**, and the bus carries both directions at once. Yet our programs have used one of these at a time, because
  all their work stood in one queue.

  Such a queue is a **stream**. Work in one stream runs in order. Work in different streams has no order, and may
  overlap.

  One element must still go in, be computed, and come out. But the first quarter of an array need not wait for the
  last. Cut it in pieces, and give each piece a stream:

  ```text
  I copy in   k kernel   O copy out

  one   IIIIIIIIIIIIkkkkOOOOOOOOOOOO

  s1    IIIkOOO
  s2       IIIkOOO
  s3          IIIkOOO
  s4             IIIkOOO
        time ─▶
  ```

  ## In code

  ```cuda
  cudaStream_t s;
  cudaStreamCreate(&s);

  cudaMemcpyAsync(d, h, bytes,
      cudaMemcpyHostToDevice, s);
  add_one<<<grid, block, 0, s>>>(d, n);
  cudaMemcpyAsync(h, d, bytes,
      cudaMemcpyDeviceToHost, s);

  cudaStreamSynchronize(s);
  cudaStreamDestroy(s);
  ```

  The stream is the fourth launch argument, after the bytes of shared memory. `cudaMemcpyAsync` only queues its copy,
  so leave the host's array alone until you have waited. `cudaStreamSynchronize` waits for one stream, and
  `cudaDeviceSynchronize` for all.

  Queue the work of **all** streams first, and wait afterwards. A wait inside the loop makes the pieces run one after
  another again.

  ## What prevents the overlap

  **Pageable memory.** The CPU has to help with such a copy, as [pinned memory](lesson:turkish/12-zero-copy) explains,
  so the call blocks the host in spite of its name. The next stream's work is not even queued meanwhile. Use pinned
  memory.

  **The default stream.** Work that names no stream goes there. It waits for all earlier work in the streams that
  `cudaStreamCreate` made, and they wait for it. One plain `cudaMemcpy`, or one launch without its fourth argument,
  stops all overlap at that point.

  Neither mistake changes the result, so only a timeline shows them. For your own programs, NVIDIA's Nsight Systems
  draws one.

  ## How much it gains

  Streams make no copy faster, and copies in one direction still run one after another. So the total cannot fall below
  the busiest of the three. Here the two directions take equally long and the kernel is short, so the limit
  is about half.

  The first piece's way in and the last piece's way out overlap with nothing. More pieces make those ends shorter,
  but each piece costs three more calls. On an H100, 8 MiB in four pieces took [391](?) µs in one stream, and
  [263](?) µs in four. The gain is smaller where the host cannot serve both directions at full speed.

  A row's time in this lesson is how long the GPU was busy, with overlapping work counted once. The grid is that of
  one piece.

predict:
  question: >-
    Nearly all the time goes to the two copies. Will eight streams make the program eight times as fast as one?
  answer: >-
    No, not even twice. All the data must still come in over one bus, piece after piece. Streams only hide the way
    out and the kernel behind that.
  try: 3

try:
  - text: >-
      With one stream there is one piece, and overlapped is the same program as serial. Nothing overlaps.
    set: {streams: 1}
    variant: overlapped
    expect:
      - {variant: overlapped, close_to: serial, by: 1.3, holds: 100 * time_ns > 98 * (kernel_ns + copy_ns)}
  - text: >-
      Two streams are enough to see it. The first half goes out while the second comes in, which saves up to a
      quarter.
    set: {streams: 2}
    variant: overlapped
    expect:
      - {variant: overlapped, holds: streams_used == 2 && 10 * time_ns < 9 * (kernel_ns + copy_ns)}
  - text: >-
      Eight streams make smaller pieces, but gain little over four. The copies in already follow each other
      without a gap.
    set: {streams: 8}
    variant: overlapped
    expect:
      - {variant: overlapped, close_to: defaults, by: 1.3, holds: streams_used == 8}
      - {variant: overlapped, on: sim, faster_than: serial, by: 1.15}
  - text: >-
      Cut a small array in eight, and the fixed cost of 24 copies and launches outweighs the overlap. Serial wins.
    set: {n: 1024, streams: 8}
    variant: overlapped
    expect: {variant: serial, faster_than: overlapped, by: 1.5}

source: turkish/15-streams.cu

parameters:
  n: {about: elements of 8 bytes, min: 1, max: 2^27, default: {gpu: 2^23, sim: 2^19}}
  streams: {about: "streams, and pieces", min: 1, max: 8, step: 1, default: 4}

block: 256
grid: {cover: "ceil_div(n, streams)", unit: elements of a piece}

variant: overlapped
variants:
  - name: serial
    about: The whole array in one stream.
    grid: {cover: n}
    args: [grid.x, block.x, n, 1, 1]
  - name: overlapped
    about: A piece for each stream, from pinned memory.
    args: [grid.x, block.x, n, streams, 1]
  - name: pageable
    about: The same streams, with memory from malloc.
    args: [grid.x, block.x, n, streams, 0]

check:
  lines: {sum: n * (n + 1) / 2}

expect:
  - {variant: overlapped, holds: streams_used == 4 && pageable_copies == 0 && 10 * time_ns < 9 * (kernel_ns + copy_ns)}
  - {variant: overlapped, on: sim, faster_than: serial, by: 1.2} # on a GPU, the gain depends on the host
  - {variant: pageable, slower_than: serial, by: 1.5, holds: 10 * time_ns > 8 * (kernel_ns + copy_ns)}

exercise:
  task: |
    Streams also let you work on data that is larger than the device's memory. Here the array comes in eight pieces,
    and the device has **only three buffers**, of one piece each. The starter takes the pieces through one buffer,
    one after another.

    Rewrite `process` so that the copies overlap, with no more device memory. Each piece goes to the device once,
    straight from the pinned array, and has its own launch. A buffer must not be filled again before its last piece
    has left, and all results must be on the host when `process` returns. At a large size, the overlap must save at
    least a tenth of the time.
  starter: turkish/15-streams.starter.cu
  solution: turkish/15-streams.solution.cu
  fails: technique
  given: main
  hints:
    - Which pieces must keep their order, and which need not? Work in one stream keeps its order at no cost to the host.
    - >-
      Give each buffer a stream of its own, and give the pieces to them in turn. Then you need no wait inside the loop.
    - >-
      Piece `p` uses buffer and stream `p % BUFFERS`, for both of its `cudaMemcpyAsync` calls and for its launch.
      After the loop, wait for all three streams.
  grid: {cover: "ceil_div(n, 8)", unit: elements of a piece}
  args: [grid.x, block.x, n]
  check:
    lines: {right: n}
  cases:
    - {n: 1}
    - {n: 33, block: 3}
    - {n: 10001, block: 100}
    - {n: 2^21, block: 1024}
  require:
    - when: n > 1000
      holds: streams_used >= 2 && pageable_copies == 0 && bytes_to_device == 8 * n
      because: Take each piece to the device once, from the pinned array, and use several streams.
    - when: n > 1000
      holds: launches == 8
      because: Keep the eight pieces, with one launch for each.
    - holds: bytes_to_host >= 8 * n
      because: The kernel should work on each piece in a device buffer. Copy the piece back from there.
    - when: n >= 2^21
      holds: 10 * time_ns < 9 * (kernel_ns + copy_ns)
      because: The pieces hardly overlap. Is there a wait in the loop, or a copy or a launch in the default stream?
    - holds: device_bytes <= solution.device_bytes + 1024
      because: The three buffers are all the device memory that there is.
