# Every way in which a kernel can go wrong, each followed by a run that must work.
format: 1
title: "Trouble \e[31m"
theory: "Text \e]0;title\a and an entity: &#27;[2J &#155;2J. Türkçe, русский, 漢字."
source: trouble.cu
parameters:
  n: {min: 1, max: 2^30, default: 1000}
  bound: {min: 0, max: 2^40, default: {gpu: 2^35, sim: 0}}
block: 256
grid: {cover: n}
buffers:
  in: {type: f32, count: n, fill: uniform}
  out: {type: f32, count: n}
variants:
  - {name: before, steps: [&copy {kernel: copy, args: [in, out, n]}]}
  - {name: uncompilable, source: uncompilable.cu, steps: [{kernel: copy, args: [out]}]}
  - {name: unbounded, steps: [{kernel: unbounded, args: [in, out, n]}]}
  - {name: wild, steps: [{kernel: wild, args: [out, 2^38]}]}
  - {name: between, steps: [*copy]}
  - {name: endless, steps: [{kernel: endless, args: [in, bound]}]}
  - {name: chatter, steps: [*copy, {kernel: chatter, grid: 1, block: 2}]}
  - {name: nan, steps: [{kernel: copy, args: [in, out, n - 2]}, {kernel: spoil, args: [out, 7, 0.0]}]}
  - {name: after, steps: [*copy]}
check: {reference: copy, inputs: [in], output: out}
