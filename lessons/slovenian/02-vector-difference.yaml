format: 1
title: Vector difference
summary: Three kernels for c = a - b, of which only one is right for any grid.
topics: [grid-stride loop]
requires: [thread index, copies]
picture: launch

theory: |
  ## The host's part

  To compute c = a − b, the host allocates three arrays on the device and copies two of them in. Only the third
  comes back:

  ```cuda
  cudaMemcpy(d_a, a, bytes,
      cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, bytes,
      cudaMemcpyHostToDevice);
  subtract<<<grid, block>>>(
      d_a, d_b, d_c, n);
  cudaMemcpy(c, d_c, bytes,
      cudaMemcpyDeviceToHost);
  ```

  These transfers move 12 bytes an element over the bus, and take far longer than a good kernel. They are the same
  for all three variants, so the lab makes them for you and leaves them out of the times.

  ## One block only

  The first attempt takes `threadIdx.x` as the index. It passes a small test. But a block has at most 1024 threads,
  and more blocks do not help: each does the same first elements again.

  ## One element a thread

  The second uses [the usual index](lesson:turkish/04-thread-index), `blockIdx.x * blockDim.x + threadIdx.x`. It is
  right as long as the grid has a thread for every element. That is a promise which the host must keep. If it launches
  too few blocks, CUDA reports nothing, and the end of `c` is never written.

  ## The grid-stride loop

  The third needs no promise. Each thread starts at its own index, and steps on by the number of threads in the whole
  grid. `gridDim.x` is the number of blocks.

  ```cuda
  size_t first = (size_t)blockIdx.x
      * blockDim.x + threadIdx.x;
  size_t stride =
      (size_t)gridDim.x * blockDim.x;
  for (size_t i = first; i < n;
       i += stride)
    c[i] = a[i] - b[i];
  ```

  The casts keep a huge grid from overflowing 32 bits. With two blocks, A and B, of three threads, and n = 10:

  ```text
  element  0  1  2  3  4  5  6  7  8  9
  thread  A0 A1 A2 B0 B1 B2 A0 A1 A2 B0
          |--- round 1 ---| | round 2 |
  ```

  The loop's condition is also the bounds test. If the grid is too large, the spare threads skip the loop. If
  it is a single thread, this is the plain C loop, which is useful for debugging.

  Why not give each thread a run of neighbouring elements, as you would on a CPU? Because a warp's 32 threads load
  together, and memory comes in sectors of 32 bytes. With the stride they ask for 32 neighbouring floats, which is 4
  sectors. With long runs they would ask for 32 different sectors.

  ## Time against grid

  Now the grid decides only the speed. A block stays on one SM, so one block leaves 131 of an H100's 132 SMs idle.
  Even a block for each SM is too few. A warp spends most of its time waiting for memory, and the SM needs other
  warps to run meanwhile.

  An H100's SM holds 2,048 threads, which is 8 blocks of 256. So the time falls until about 132 × 8 = 1,056 blocks,
  and then stops falling. A few blocks for each SM is the usual choice.

  The picture shows which block writes each part of `c`. Press `m` twice to see how full the SMs are.

predict:
  question: >-
    You launch a single block of 256 threads on a million elements. Which of the three variants are correct?
  answer: >-
    Only grid-stride. The other two write 256 elements and stop. Each thread runs the loop about 4,000 times, so
    it is right, but slow: one SM does all the work.
  try: 2

try:
  - text: >-
      A test so small that one block covers it. All three are correct, and the bug in one-block stays hidden.
    set: {n: 200}
    variant: one-block
    expect: {verdict: correct}
  - text: >-
      One block for the whole vector. Only the loop is still correct, and it takes over twenty times as long as
      before.
    set: {grid: 1}
    variant: grid-stride
    expect:
      - {variant: [one-block, per-thread], verdict: wrong}
      - {variant: grid-stride, verdict: correct, slower_than: defaults, by: 20}
  - text: >-
      A block for each SM of an H100. That is far better than one, but on that GPU still short of full speed. Double
      the grid a few times, and watch where the time stops falling.
    set: {grid: 132}
    variant: grid-stride
    expect:
      - {variant: grid-stride, verdict: correct, slower_than: defaults, by: 1.2}
      - {variant: grid-stride, close_to: defaults, by: 10}
  - text: >-
      Eight blocks for each SM of an H100. The loop is about as fast as with a thread for every element, while
      per-thread still misses most of the vector.
    set: {grid: 1056}
    variant: grid-stride
    expect:
      - {variant: per-thread, verdict: wrong}
      - {variant: grid-stride, verdict: correct, close_to: defaults, by: 1.5}

source: slovenian/02-vector-difference.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^20}}

block: 256
grid: {cover: n}

buffers:
  a: {type: f32, count: n, fill: uniform}
  b: {type: f32, count: n, fill: uniform}
  c: {type: f32, count: n}

variant: grid-stride
variants:
  - name: one-block
    about: Takes threadIdx.x as the index.
    wrong:
      when: n > block.x
      because: threadIdx.x starts from 0 in every block, so all the blocks write the same first elements.
    steps:
      - {kernel: subtract_one_block, args: [a, b, c, n]}
  - name: per-thread
    about: One element a thread, so the grid must cover the vector.
    wrong:
      when: grid.x * block.x < n
      because: each thread takes one element, and there are fewer threads than elements.
    steps:
      - {kernel: subtract_per_thread, args: [a, b, c, n]}
  - name: grid-stride
    about: Each thread steps through the vector by the size of the grid.
    grid: {auto: "ceil_div(n, block.x)"}
    steps:
      - {kernel: subtract_grid_stride, args: [a, b, c, n]}

check: {reference: difference, inputs: [a, b], output: c}
bytes: 3 * 4 * n

expect:
  - {variant: one-block, verdict: wrong, says: never written}
  - {variant: [per-thread, grid-stride], verdict: correct}
  - {variant: grid-stride, close_to: per-thread, by: 1.5}

exercise:
  task: |
    `a` holds the heights of n points along a circular track. Write `climbs`, which stores in `c[i]` the height of the
    next point minus that of point `i`. After the last point comes point 0.

    It must be right **for any grid and block** along x. Each element is to be stored once, and neighbouring threads
    are to store neighbouring elements.
  starter: slovenian/02-vector-difference.starter.cu
  solution: slovenian/02-vector-difference.solution.cu
  fails: wrong
  hints:
    - There are two faults. What if there are fewer threads than points? And who writes the last element?
    - Turn the `if` into a loop that steps by the number of threads in the grid, and let it reach `n - 1`.
    - >-
      Step by `gridDim.x * blockDim.x`. Inside the loop, the next point is `i + 1`, or 0 if that would be `n`. It is
      the next element, not the one that this thread takes next.
  grid: {auto: "min(ceil_div(n, block.x), 1056)"}
  steps:
    - {kernel: climbs, args: [a, c, n]}
  check: {reference: ring-difference, inputs: [a], output: c}
  bytes: 2 * 4 * n
  cases:
    - {n: 1}
    - {n: 2, grid: 5, block: 64}
    - {n: 77, grid: 1, block: 1}
    - {n: 1000, grid: 3, block: 50}
    - {n: 1001, grid: 64, block: 128}
    - {n: 2^17, grid: 12, block: 256}
  require:
    - when: n >= 2^16 && block.x % 32 == 0
      holds: global_store_sectors <= 5 * global_store_ideal_sectors / 4
      because: Neighbouring threads should store neighbouring elements. Step by the whole grid, not by 1.
    - when: n >= 2^16 && block.x % 32 == 0
      holds: global_store_requests <= n / 24
      because: Each element should be stored once, by full warps. Do several blocks repeat the same work?
    - holds: global_store_requests <= n
      because: Each element should be stored once, the last one too. Do several threads store the same element?
