format: 1
title: Matrix product
theory: Small matrices leave a GPU idle, so the best kernel for them is not the best for large ones.
source: matmul.cu
parameters:
  n: {about: rows and columns, min: 1, max: 2^15, default: {gpu: 4096, sim: 256}}
block: [16, 16]
grid: {cover: [n, n]}
buffers:
  a: {type: f32, rows: n, columns: n, fill: {kind: uniform, low: 0, high: 1}}
  b: {type: f32, rows: n, columns: n, fill: {kind: uniform, low: 0, high: 1}}
  c: {type: f32, rows: n, columns: n}
variants:
  - name: naive
    about: One element a thread.
    steps: [{kernel: naive, args: [a, b, c, n]}]
  - name: tiled
    about: Tiles in shared memory.
    block: [32, 32]
    steps: [{kernel: tiled, args: [a, b, c, n]}]
  - name: register-tiled
    about: Sixteen elements a thread.
    block: [16, 16]
    grid: {auto: ["ceil_div(n, 64)", "ceil_div(n, 64)"]}
    steps: [{kernel: register_tiled, args: [a, b, c, n]}]
check: {reference: matrix-product, inputs: [a, b], output: c, relative: 1e-4}
flops: 2 * n * n * n
