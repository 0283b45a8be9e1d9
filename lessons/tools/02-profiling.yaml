format: 1
title: Profiling
summary: Find what limits a kernel and on which line, change one thing, and measure again.
topics: [profiling, Nsight Compute, Nsight Systems]
requires: [coalescing, bank conflicts, atomics, warp shuffles]
picture: details

theory: |
  ## Measure, do not guess

  `unknown` adds up the squared differences of two images. It is right, short and slow. A **profiler** is a tool that
  shows why. Ask these questions in order:

  1. **Is it slow?** Divide the bytes that it must move by its time. The results
     show that as a percentage of the peak bandwidth. If the kernel does much
     arithmetic, use [the roofline](lesson:patterns/01-roofline).
  2. **What is the limit?** Details names the part of the GPU that takes longest.
  3. **Which line?** `c` shows the source, with each line's counters.
  4. **Change one thing**, and start again.

  ```text
  time ─▶ limit ─▶ line ─▶ one change
   ▲                           │
   └───────────────────────────┘
  ```

  Work only on the current limit. When you have removed it, something else becomes the limit.

  ## Three rounds

  | row | shows | change |
  | --- | --- | --- |
  | `unknown` | an atomic for each thread | reduce in the block |
  | `reduced` | 32 sectors per request | swap the indices |
  | `coalesced` | still an atomic for every 256 pixels | more pixels per thread |
  | `batched` | memory bandwidth | none |

  A limit can come back. When the loads are fast, even one atomic per block can be too many. If no part of the GPU is
  busy, the limit is **latency**: too few loads are in flight. More work for each thread fixes both.

  Stop when the kernel moves only the bytes that it must, at nearly the peak bandwidth. Small images never reach it,
  because the launch itself takes most of the time.

  ## NVIDIA's profilers

  The lab's counters and limits come from its simulator, and a time marked `~` is an estimate. To measure on a GPU,
  start with **Nsight Systems**, which shows where a whole program's time goes. Then give the slowest kernel to **Nsight
  Compute**:

  ```text
  nvcc -lineinfo -o app app.cu
  nsys profile --stats=true ./app
  ncu --set full -k error_reduced \
      -o report ./app
  ncu --import report.ncu-rep
  ```

  Read its section "GPU Speed Of Light Throughput" first. It says how busy memory and arithmetic are, as percentages of
  their peaks. If both are low, "Warp State Statistics" says what the warps wait for. In `ncu-ui`, the Source page has
  the counters by line.

  `ncu --metrics NAME,NAME ./app` reads single counters. The lab's counters have these names there:

  | here | metric |
  | --- | --- |
  | time | `gpu__time_duration.sum` |
  | load requests | `l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum` |
  | load sectors | `l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum` |
  | stores | the same, with `op_st` |
  | shared requests | `smsp__sass_inst_executed_op_shared.sum` |
  | wavefronts | `memory_l1_wavefronts_shared` |
  | DRAM reads | `dram__bytes_read.sum` |
  | registers | `launch__registers_per_thread` |
  | occupancy | `sm__maximum_warps_per_active_cycle_pct` |

  Counters are most useful as ratios. A warp that loads 32 neighbouring floats needs 4 sectors for its request. An
  access of 32 floats in shared memory needs one wavefront, unless it has
  [bank conflicts](lesson:italian/04-shared-transpose).

  Nsight Compute runs each kernel many times, and by default empties the caches and locks the GPU's clock rates. So take
  the final time from the program itself, with [events](lesson:turkish/14-events). If it reports `ERR_NVGPUCTRPERM`, an
  administrator must allow you to read the counters.

predict:
  question: >-
    The unknown kernel's loads are not coalesced. If you fix only that, how much faster does it get?
  answer: >-
    Almost not at all. Its limit is the atomics, which all go to one address and run one after another. The loads finish
    during that time. They matter only after you remove the atomics.

try:
  - text: >-
      A profile is valid for only one launch shape. With blocks of 32, coalesced makes eight times the atomics and
      starts eight times the blocks. Read its limit again.
    set: {side: 1024, block: 32}
    variant: coalesced
    expect: {variant: batched, faster_than: coalesced, by: 1.5}
  - text: >-
      On a tiny image the three better kernels take about the same time, because the launch takes most of it. Profile at
      the size that you care about.
    set: {side: 32}
    variant: batched
    expect: {variant: [reduced, coalesced], close_to: batched, by: 1.5}
  - text: >-
      The Warp picture shows one request of reduced: 32 lanes in 32 sectors. Select the next row to compare.
    set: {side: 256}
    variant: reduced
    picture: warp
    expect:
      - {variant: reduced, holds: global_load_sectors == 32 * global_load_requests}
      - {variant: coalesced, holds: global_load_sectors == 4 * global_load_requests}

source: tools/02-profiling.cu

parameters:
  side: {about: pixels along a side, min: 1, max: 2^14, default: {gpu: 4096, sim: 1024}}

block: 256
grid: {cover: [side, side], per_block: [block.x, 1], unit: pixels}

buffers:
  a: {type: f32, rows: side, columns: side, fill: {kind: whole, low: 0, high: 16}}
  b: {type: f32, rows: side, columns: side, fill: {kind: whole, low: 0, high: 16}}
  total: {type: f64, count: 1}

variants:
  - name: unknown
    about: The kernel before any change.
    steps:
      - zero: total
      - {kernel: error_unknown, args: [a, b, total, side]}
  - name: reduced
    about: One atomic for each block.
    unusable: &whole-warps {when: block.x % 32 != 0, because: the block is not made of whole warps.}
    steps:
      - zero: total
      - {kernel: error_reduced, args: [a, b, total, side]}
  - name: coalesced
    about: Neighbouring lanes read neighbouring pixels.
    unusable: *whole-warps
    steps:
      - zero: total
      - {kernel: error_coalesced, args: [a, b, total, side]}
  - name: batched
    about: A block for each row, and many pixels for each thread.
    grid: {cover: side, per_block: 1, unit: rows}
    unusable: *whole-warps
    steps:
      - zero: total
      - {kernel: error_batched, args: [a, b, total, side]}

check:
  reference:
    source: tools/02-profiling.reference.cu
    block: 32
    grid: {auto: side}
    steps:
      - zero: total
      - {kernel: error_reference, args: [a, b, total, side]}
  output: total
bytes: 2 * 4 * side^2

expect:
  - {variant: unknown, holds: 2 * global_atomics == 32 * global_load_requests}
  - {variant: reduced, faster_than: unknown, by: 5, holds: 16 * global_atomics == global_load_requests}
  - {variant: coalesced, holds: global_load_sectors == global_load_ideal_sectors}
  - {variant: batched, faster_than: reduced, by: 1.5}

exercise:
  task: |
    `blend` mixes two images and transposes the result. Its result is right, but it has **three performance problems**.
    Find them with Details, the source view and the PTX picture, which shows the compiled instructions.

    You pass when global memory is read and written with no wasted sectors, shared memory has no bank conflicts, and all
    arithmetic has the same precision as the data.
  starter: tools/02-profiling.starter.cu
  solution: tools/02-profiling.solution.cu
  fails: technique
  hints:
    - Press `c`. Which line takes more sectors than it needs, and which more wavefronts? Then look for `f64` in the PTX.
    - >-
      In the first loop, the lanes go down a column of the inputs. In the second they go down a column of the tile. What
      is the type of `0.7`?
    - Swap `x` and `y` in the first loop only. Give the tile's rows one more float. Write `0.7f` and `0.3f`.
  buffers:
    a: {type: f32, rows: side, columns: side, fill: uniform}
    b: {type: f32, rows: side, columns: side, fill: uniform}
    out: {type: f32, rows: side, columns: side}
  bytes: 3 * 4 * side^2
  grid: {cover: [side, side], per_block: [32, 32], unit: pixels}
  steps:
    - {kernel: blend, block: [32, 8], args: [a, b, out, side]}
  check:
    reference:
      source: tools/02-profiling.reference.cu
      grid: {cover: side^2}
      steps:
        - {kernel: blend_reference, args: [a, b, out, side]}
    output: out
    absolute: 1e-6
  cases:
    - {side: 1}
    - {side: 33}
    - {side: 100}
    - {side: 256}
  require:
    - when: side == 256
      holds: global_load_sectors <= 2 * side^2 / 8
      because: Neighbouring lanes should read neighbouring pixels, and each pixel once.
    - when: side == 256
      holds: global_store_sectors <= side^2 / 8
      because: Neighbouring lanes should write neighbouring pixels, and each pixel once.
    - when: side == 256
      holds: shared_wavefronts <= shared_ideal_wavefronts
      because: The lanes of a warp should use different banks. Without padding, a whole column of the tile is in one bank.
    - avoids: [fma.f64, mul.f64, add.f64, sub.f64, div.f64, cvt.f64]
      because: A constant such as 0.7 is a double, so the whole expression is computed in double. Use only float.
