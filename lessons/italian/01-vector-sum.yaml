format: 1
title: Vector sum
summary: One thread an element, and why the block size matters so much.
topics: [bandwidth, occupancy, block size]
requires: [thread index, warps]
picture: launch

theory: |
  ## One thread an element

  You can now write a kernel that is right. What makes it fast? We begin with the simplest one,
  C = A + B:

  ```cuda
  size_t i = (size_t)blockIdx.x
      * blockDim.x + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i];
  ```

  The first three variants run this kernel, with a thread for every element. They differ only in how those threads
  are grouped into blocks. On an H100, 2^26 elements take:

  | threads a block | time |
  | ---: | ---: |
  | 1 | [40](?) ms |
  | 32 | [1.3](?) ms |
  | 256 | [0.29](?) ms |

  The work is the same, and the time differs by a factor of [140](?). There are three reasons.

  ## Empty lanes

  An SM issues each instruction to a whole warp. A warp has 32 lanes, and never spans two blocks. So a block of one
  thread takes a whole warp, and wastes 31 lanes of every instruction.

  ```text
  one warp     # working   . empty
  block 1
  #...............................
  block 32
  ################################
  ```

  ## Too few resident warps

  Memory is slow to answer. While one warp waits, the SM runs another, so it needs many warps. An H100's SM
  holds up to 64 **resident warps**, and the share that a kernel can fill is its **occupancy**.

  But that SM also holds at most 32 blocks. With one warp in each, only 32 warps are resident.

  ```text
  the 64 warps of an SM, two to a mark
  block 32: 32 blocks of 1 warp
  ################................
  block 256: 8 blocks of 8 warps
  ################################
  ```

  ## Starting blocks

  The tightest limit here is simpler still: an H100 starts no more than one block every [0.6](?) ns. For 2^26 blocks
  that is the whole [40](?) ms, and for 2^21 blocks the whole [1.3](?) ms. These blocks end faster than new ones can
  begin.

  As a rule, choose a multiple of 32, and start at 256.

  ## Memory is the limit

  At 256 threads the limit is memory. Each element moves 12 bytes, two floats in and one out. Bytes over time is the
  **bandwidth**, here [2,800](?) GB/s, and a plain copy reaches [3,070](?) GB/s.

  Memory runs at full speed only while enough bytes are **in flight**: asked for, and not yet there. The SMs are
  full, so each thread must ask for more. In `tuned` it takes four neighbours at once, as a `float4`:

  ```cuda
  // i is 4 times the usual index
  if (i + 4 <= n) {
    float4 p = *(const float4 *)&a[i];
    float4 q = *(const float4 *)&b[i];
    *(float4 *)&c[i] = make_float4(
        p.x + q.x, p.y + q.y,
        p.z + q.z, p.w + q.w);
  }
  ```

  Each load now fetches 16 bytes, and a quarter of the blocks are enough. Two things need care. A `float4` must lie at a
  multiple of 16 bytes, as the start of an array from `cudaMalloc` does. And up to three elements are left over, which
  one thread adds singly.

  ## When to stop

  On an H100 `tuned` takes [256](?) µs, as does NVIDIA's CUB library. That is [3,140](?) GB/s, no slower than a copy, so
  there is nothing left to gain.

  Make that comparison before you tune any kernel. The lab shows the GB/s of each row, and names its main limit in
  the details. On the simulator the vector is shorter, and a time with `~` is an estimate. The gaps are a little
  narrower there, since every launch costs [2](?) to [3](?) µs whatever its size.

predict:
  question: >-
    Blocks of 32 threads fill every lane of their warp. Will blocks of 256 be any faster?
  answer: >-
    Yes, over four times as fast on an H100: 0.29 ms against 1.3 ms for 2^26 elements. Blocks of 32 are finished
    faster than the GPU can start new ones. With an eighth as many blocks, memory is the limit instead.

try:
  - text: >-
      This size is no multiple of 256. The grid is rounded up to 3,907 blocks, the test i < n idles the last 189
      threads, and the sum stays correct. In tuned, one thread adds the 3 elements that fill no float4.
    set: {n: 1000003}
    variant: your-block
    picture: launch
    expect:
      - {variant: your-block, verdict: correct, holds: blocks == 3907 && launched_threads - n == 189}
      - {variant: tuned, verdict: correct}
  - text: >-
      Launch half of the 1,024 blocks that your-block needs. CUDA raises no error, but the verdict is wrong: no
      thread has an index above 131,071, so half of c is never written.
    set: {n: 2^18, grid: 512}
    variant: your-block
    picture: launch
    expect: {variant: your-block, verdict: wrong, says: "131,072 never written"}
  - text: >-
      Ask for one thread more than a block can hold. The launch of your-block is refused, and the message names the
      limit.
    set: {block: 1025}
    variant: your-block
    expect: {variant: your-block, finding: invalid-launch, says: "1024"}
  - text: >-
      Your launch is now the same as block-32. Step up with the right arrow key: the time falls until
      memory is the limit, and then stops falling.
    set: {block: 32}
    variant: your-block
    picture: details
    expect:
      - {variant: your-block, close_to: block-32, by: 1.1}
      - {variant: your-block, slower_than: defaults, by: 2}

source: italian/01-vector-sum.cu

parameters:
  n: {about: elements, min: 1, max: 2^40, default: {gpu: 2^26, sim: 2^19}}

block: 256
grid: {cover: n}

buffers:
  a: {type: f32, count: n, fill: uniform}
  b: {type: f32, count: n, fill: uniform}
  c: {type: f32, count: n}

variants:
  - name: block-1
    about: One thread a block.
    block: 1
    steps: &launch
      - {kernel: vector_sum, args: [a, b, c, n]}
  - name: block-32
    about: One warp a block.
    block: 32
    steps: *launch
  - name: your-block
    about: The same kernel, launched as you set it.
    steps: *launch
  - name: tuned
    about: Four elements a thread, in loads and stores of 16 bytes.
    source: italian/01-vector-sum-tuned.cu
    block: 256
    grid: {cover: n, per_block: 4 * block.x}
    steps:
      - {kernel: vector_sum_tuned, args: [a, b, c, n]}

check: {reference: add, inputs: [a, b], output: c}
bytes: 3 * 4 * n

expect:
  - {variant: block-1, slower_than: block-32, by: 15}
  - {variant: block-32, slower_than: your-block, by: 2.5}
  - {variant: block-1, holds: active_lanes == warp_instructions}
  - {variant: tuned, holds: global_load_sectors == 16 * global_load_requests}
  - {variant: tuned, holds: global_store_sectors == 16 * global_store_requests}

exercise:
  task: |
    `points` holds n points in space, as x, y, z, x, y, z and so on. Write `move_points`, which adds the three floats of
    `shift` to every point.

    Memory is read and written in **sectors** of 32 bytes. The starter gives each point a thread, and is right. But
    neighbouring lanes work three floats apart, so every store of a warp touches 12 sectors to fill 4. The launch has a
    thread for each of the 3n **floats**. Use them, so that no store touches more sectors than it needs.
  starter: italian/01-vector-sum.starter.cu
  solution: italian/01-vector-sum.solution.cu
  fails: technique
  hints:
    - Forget the points for a moment. This is a vector sum of 3n floats, whose second vector repeats.
    - Thread `i` writes `moved[i]` and nothing else. Is that an x, a y or a z? And where do the floats end?
    - If `i < 3 * n`, add `shift[i % 3]` to `points[i]`.
  buffers:
    points: {type: f32, rows: n, columns: 3, fill: uniform}
    shift: {type: f32, count: 3, fill: uniform}
    moved: {type: f32, rows: n, columns: 3}
  grid: {cover: 3 * n, unit: floats}
  steps:
    - {kernel: move_points, args: [points, shift, moved, n]}
  check: {reference: shifted-rows, inputs: [points, shift], output: moved}
  bytes: 2 * 12 * n
  cases:
    - {n: 1}
    - {n: 33, block: 1}
    - {n: 1001, block: 100}
    - {n: 4097, block: 1024}
    - {n: 2^16}
  require:
    - when: block.x % 32 == 0
      holds: global_store_sectors == global_store_ideal_sectors
      because: Neighbouring lanes should store neighbouring floats. Give each thread one float, not one point.
