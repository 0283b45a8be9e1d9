format: 1
title: Convolution
summary: A 7x7 filter blurs or sharpens a picture, with its weights in constant memory and its pixels in a tile.
topics: [convolution, constant memory, halo]
requires: [2D grids, tiling, shared memory, barriers, roofline]
variant: tile
picture: output

theory: |
  ## A weighted sum of neighbours

  In a **convolution**, each output pixel is a sum of the input pixels around it. Each is multiplied by a weight from a
  small **filter**. Our filter is 7x7, so its **radius** is 3. Positive weights that add up to 1 blur the picture. Twice
  the pixel minus its blurred value sharpens it. The kernel is the same for both.

  In mathematics, a convolution mirrors the filter first. Neural networks do not, and neither does this lesson.

  Near the border some neighbours do not exist. Neural networks count them as 0, which would darken a picture's edge.
  We use the nearest pixel instead. The index is **clamped**, or limited to the valid range:

  ```cuda
  x = min(max(x, 0), n - 1);
  ```

  `naive` makes 98 global loads for one pixel: 49 weights and 49 neighbours.

  ## Constant memory

  The filter is small, no thread changes it, and all lanes want the same weight at the same time. **Constant memory**
  is made for that. It has 64 KiB, and a cache that gives one value to a whole warp at once. Lanes that ask for
  different addresses are served one after another, so it would be slow for the image.

  ```cuda
  __constant__ float weights[7][7];

  // on the host
  cudaMemcpyToSymbol(weights, filter,
                     sizeof weights);
  ```

  ## A tile with a halo

  Neighbouring threads need nearly the same pixels. So in `tile` a block loads them once, as in
  [the transpose](lesson:italian/04-shared-transpose). But its tile must be 3 pixels larger on every side. These extra
  pixels are the **halo**, and the neighbouring blocks load it too.

  ```text
  h h h h h h h h h h
  h h h h h h h h h h   h  the halo
  h h h h h h h h h h   #  the block's
  h h h # # # # h h h      own pixels
  h h h # # # # h h h
  h h h h h h h h h h
  h h h h h h h h h h
  h h h h h h h h h h
  ```

  There are more cells than threads, so the threads fill the tile in a loop. Only that loop clamps, so the sum needs no
  bounds test. A block of 32x8 loads 38x14 pixels, or about 2 for each output.

  ## Patches in registers

  The loads have moved to shared memory, but there is still one for each multiply-add. In one cycle, an SM of an H100
  can do 128 multiply-adds, but read only 32 floats of shared memory.

  So each thread of `tuned` computes a patch, 4 pixels wide and 8 high. It reads each row of pixels once, as three
  `float4` (four floats in one load). It adds that row to every sum that needs it. `tuned` has few blocks, so it needs a
  large image to fill the GPU.

  | row | global loads per pixel | shared floats per pixel |
  | --- | ---: | ---: |
  | `naive` | 98 | 0 |
  | `constant` | 49 | 0 |
  | `tile` | 2.1 | 49 |
  | `tuned` | 0.3 | 5.3 |

  A pixel takes 98 FLOP for 8 bytes of DRAM, which is about 12 FLOP per byte. On an H100 that is still
  [memory-bound](lesson:patterns/01-roofline). The best possible kernel would therefore take as long as a copy of the
  image. For 4096x4096 pixels on an H100, a copy takes [43](?) µs, `tuned` [54](?) µs and `naive` [249](?) µs.

predict:
  question: >-
    With a block of 4x4 threads, how many pixels does tile load for each one that it computes?
  answer: >-
    6.25. Its tile is 10x10 for 16 outputs, so most of it is halo. In a larger tile, the halo is a smaller part.
  try: 3

try:
  - text: >-
      In a small picture you can see what the filter does. The birds and the waves nearly disappear. Press z for a
      larger view.
    set: {n: 48, filter: blur}
    variant: tile
    picture: output
    expect: {verdict: correct}
  - text: >-
      The same kernels now use other weights. Each edge gets a dark line on one side and a bright one on the other.
    set: {n: 48, filter: sharpen}
    variant: tile
    picture: output
    expect: {verdict: correct}
  - text: >-
      A block of 16 threads fills a tile of 100 cells, so each warp needs seven loads for its one store.
    set: {n: 64, block: 4x4}
    variant: tile
    picture: details
    expect: {variant: tile, holds: global_load_requests == 7 * global_store_requests}
  - text: >-
      All rows do the same arithmetic and move the same bytes in DRAM. So they have the same intensity on the roofline.
      Their speeds differ because of their loads.
    set: {n: 768}
    variant: tuned
    picture: roofline
    expect: {variant: tuned, faster_than: naive, by: 1.3}

source: patterns/02-convolution.cu
data: {lighthouse: patterns/02-lighthouse.pgm, blur: patterns/02-blur.npy, sharpen: patterns/02-sharpen.npy}

parameters:
  n: {about: rows and columns, min: 1, max: 2^15, default: {gpu: 4096, sim: 768}}
  filter: {about: the weights, choices: [blur, sharpen], default: blur}
  patch: {about: rows per thread in tuned, min: 1, max: 8, default: 8}
  warps: {about: a block in tuned, min: 2, max: 8, default: 4}

block: 32x8
grid: {cover: [n, n], unit: pixels}

buffers:
  in: {type: f32, rows: n, columns: n, fill: {data: lighthouse, fit: scale}}
  weights: {type: f32, rows: 7, columns: 7, fill: {data: filter}}
  out: {type: f32, rows: n, columns: n}

variants:
  - name: naive
    about: Weights and pixels both come from global memory.
    steps:
      - {kernel: convolve_naive, args: [in, weights, out, n]}
  - name: constant
    about: The weights are in constant memory.
    steps:
      - &weights {copy: weights, to: weights}
      - {kernel: convolve_constant, args: [in, out, n]}
  - name: tile
    about: The pixels come from a shared tile with a halo.
    steps:
      - *weights
      - {kernel: "convolve_tile<{block.x}, {block.y}>", args: [in, out, n]}
  - name: tuned
    about: Each thread computes a patch in registers, and uses each pixel that it reads in many sums.
    block: [32, warps]
    grid: {cover: [n, n], per_block: [128, warps * patch], unit: pixels}
    steps:
      - *weights
      - {kernel: "convolve_tuned<{warps}, {patch}>", args: [in, out, n]}

check: {reference: convolution, inputs: [in, weights], output: out, absolute: 1e-5}
bytes: 2 * 4 * n * n
flops: 2 * 49 * n * n

expect:
  - {variant: naive, holds: global_load_requests == 98 * global_store_requests}
  - {variant: constant, holds: global_load_requests == 49 * global_store_requests}
  - {variant: tile, holds: global_load_requests < 3 * global_store_requests}
  - {variant: tuned, holds: shared_requests < 8 * global_store_requests && local_requests == 0}
  - {variant: tuned, on: sim, faster_than: tile, by: 1.1}

exercise:
  task: |
    This blur is **separable**: each weight is `taps[j] * taps[i]`. So you can blur along the rows with 7 weights, and
    then blur that result down the columns. That is about 14 multiply-adds per pixel, in place of 49.

    Do both passes in the one kernel `blur`, through shared memory. A block of any shape computes 32x32 pixels. It may
    load at most two pixels from global memory for each of them.
  starter: patterns/02-convolution.starter.cu
  solution: patterns/02-convolution.solution.cu
  fails: technique
  hints:
    - You need three pairs of loops like the starter's, with a barrier between them. Which rows does the last pass read?
    - The second pass reads 3 rows above and below the tile. So the first must blur all 38 rows, but only 32 columns.
    - >-
      Fill `tile[38][38]` with clamped indices. Set `across[y][x]` to the sum of `taps[i] * tile[y][x + i]`. Then store
      the sum of `taps[j] * across[y + j][x]`, if that pixel is in the image.
  buffers:
    in: {type: f32, rows: n, columns: n, fill: uniform}
    weights: {type: f32, rows: 7, columns: 7, fill: {data: blur}}
    out: {type: f32, rows: n, columns: n}
  grid: {cover: [n, n], per_block: 32x32, unit: pixels}
  steps:
    - {kernel: blur, args: [in, out, n]}
  cases:
    - {n: 1}
    - {n: 45, block: 7x5}
    - {n: 70, block: 32x32}
    - {n: 96}
  require:
    - when: n == 96
      holds: all_loads <= 2 * n * n
      because: Load the tile and its halo into shared memory once.
    - when: n == 96
      holds: runs.fma + runs.add.f32 <= n * n # for each warp: 32 multiply-adds per pixel, with room for idle lanes
      because: Blur the rows once and keep the result, so that the pass down the columns needs only 7 weights.
