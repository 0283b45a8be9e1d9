format: 1
title: Overridden
theory: The steps set their own block, grid or shared memory.
source: knobs.cu
parameters:
  n: {min: 1, max: 2^18, default: 2^16}
  shared: {min: 0, max: 48000, default: 0}
block: 64
grid: {cover: n}
buffers:
  in: {type: f32, count: n, fill: uniform}
  out: {type: f32, count: n}
variants:
  - name: own_launch
    steps: [{kernel: copy, block: 64, grid: "ceil_div(n, 64)", shared: 16, args: [in, out, n, 1]}]
  - name: own_block
    steps: [{kernel: copy, block: 64, args: [in, out, n, 1]}]
  - name: own_grid
    steps: [{kernel: copy, grid: "ceil_div(n, block.x)", args: [in, out, n, 1]}]
  - name: half_block
    steps: [{kernel: copy, block: block.x / 2, shared: shared, args: [in, out, n, 2]}]
check: {reference: copy, inputs: [in], output: out}
bytes: 8 * n
