format: 1
title: Slow kernels
theory: Every way in which kernels use up their time.
source: slow.cu
block: 32
grid: {auto: 1}
buffers:
  in: {type: f32, count: 1, fill: uniform}
  out: {type: f32, count: 1}
variants:
  - {name: block, steps: [{kernel: sum, args: [out, 2^40], grid: 1}]}
  - {name: large, steps: [{kernel: sum, args: [out, 1000], grid: 2^30}]}
  - name: many
    steps: [{kernel: sum, args: [out, 200000], grid: 1, repeat: {with: i, from: 0, while: i < 4000, then: i + 1}}]
check: {reference: copy, inputs: [in], output: out}
