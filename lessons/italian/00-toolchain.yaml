format: 1
title: The toolchain
summary: One kernel as source, as PTX and as the GPU's own instructions.
topics: [PTX, SASS, driver API]
requires: [kernels]
picture: ptx

theory: |
  ## Three levels

  To understand speed, it helps to see what really runs. A program can reach the GPU at three levels:

  ```text
  libraries    cuBLAS, cuFFT, Thrust
      |
  Runtime API  cudaMalloc, <<< >>>
      |
  driver API   cuMemAlloc, cuLaunchKernel
  ```

  Libraries bring finished kernels. The **Runtime API** is what you have used so far, and comes with the toolkit. It
  is built on the **driver API**, which comes with the driver. There you load compiled code yourself, and set up the
  *context* that holds your program's state, as this lab does on a GPU.

  ## What nvcc does

  `nvcc` runs other programs, which `nvcc --dryrun` lists:

  ```text
           kernel.cu
               | front end
        +------+-------+
    host code     device code
        |              | NVVM (cicc)
        |             PTX ------+
        | g++          | ptxas  |
        |            cubin      |
        |              |        |
    program <----- fat binary <-+
  ```

  The front end separates host code from device code, and turns each `<<< >>>` into calls of the runtime. **NVVM**,
  which is built on LLVM, optimises the device code. Old texts have nvopen64 in its place.

  ## PTX and SASS

  NVVM writes **PTX**, the assembly language of an imaginary GPU with as many registers as it likes. Our kernel's
  line `out[i] = factor * x[i] + y[i]` becomes, without the address arithmetic:

  ```text
  ld.global.f32  %f2, [%rd6];
  ld.global.f32  %f3, [%rd8];
  fma.rn.f32     %f4, %f2, %f1, %f3;
  st.global.f32  [%rd10], %f4;
  ```

  The destination comes first. `fma` is a multiplication and an addition fused into one instruction.

  No GPU runs PTX. `ptxas` optimises it again, assigns real registers, and writes **SASS**, the machine code of one
  GPU architecture. A file of SASS is a **cubin**. For an H100, a little shortened:

  ```text
  LDG.E  R2, [R2.64]
  LDG.E  R5, [R4.64]
  FFMA   R9, R2, UR6, R5
  STG.E  [R6.64], R9
  ```

  The lab opens on the PTX, which is what its simulator runs. `z` gives it the whole screen, and `J` and `K` scroll
  it. Press `c` for the source, and `v` to go on to the SASS.

  ## Fat binaries and JIT

  A cubin for `sm_80` runs on GPUs of compute capability 8.x, and on no others. So a program carries a **fat
  binary**: cubins for the GPUs that you name, and usually PTX too. `-arch=sm_90` packs one of each.

  If no cubin fits, the driver compiles the PTX **just in time** (JIT), and caches the result on disk. That is how
  an old program runs on a newer GPU. PTX never goes back to an older one. With nothing that fits, the launch fails:
  "no kernel image is available".

  `cuobjdump` looks inside a program. `-lelf` lists its cubins, `-ptx` prints the PTX, and `-sass` the machine code.

  ## Known at compile time

  `argument` is given its factor at the launch. `constant` is a C++ **template**: a function with a compile-time
  parameter, `template <int FACTOR>`, which is compiled again for each value, as in `scale_by<3>`. The compiler can then
  use what it knows.

predict:
  question: >-
    The factor is 0, and the compiler knows it. Will it drop the multiplication, and just copy y?
  answer: >-
    No. 0 times infinity, or times NaN, is NaN, and the compiler cannot know what x holds. The load of x and the fma
    stay. A factor of 1 changes no value, so that multiplication does go.
  try: 2

try:
  - text: >-
      Multiplying by 1 changes nothing. Near the end of the PTX of constant the fma has become a plain add, while
      argument must keep
      it.
    set: {factor: 1}
    variant: constant
    picture: ptx
    expect:
      - {variant: constant, avoids: fma mul.f32, runs: add.f32}
      - {variant: [argument, by-nvcc], runs: fma}
  - text: >-
      With a factor of 0 the result is just y. Yet constant still loads both arrays, and still has its fma.
    set: {factor: 0}
    variant: constant
    picture: ptx
    expect: {variant: constant, runs: fma, holds: global_load_requests == 2 * global_store_requests}
  - text: >-
      Another block, and the same PTX. A launch's shape is not compiled in: the kernel reads it from %ntid (blockDim),
      beside %ctaid (blockIdx) and %tid (threadIdx).
    set: {block: 96}
    variant: argument
    picture: ptx
    expect: {verdict: correct, runs: fma}

source: italian/00-toolchain.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^20}}
  factor: {about: multiplies x, min: 0, max: 16, step: 1, default: 3}

block: 256
grid: {cover: n}

buffers:
  x: {type: f32, count: n, fill: {kind: whole, low: 1, high: 1000}}
  y: {type: f32, count: n, fill: {kind: whole, low: 1, high: 1000}}
  out: {type: f32, count: n}

variants:
  - name: argument
    about: The factor comes with the launch. Compiled by NVRTC, the library form of nvcc's device side.
    steps: &launch
      - {kernel: scale, args: [x, y, out, n, factor]}
  - name: by-nvcc
    about: The same kernel, compiled by nvcc itself.
    compiler: nvcc
    steps: *launch
  - name: constant
    about: The factor is compiled in.
    steps:
      - {kernel: "scale_by<{factor}>", args: [x, y, out, n]}

check: {reference: multiple-plus, inputs: [x, y], numbers: [factor], output: out}
bytes: 3 * 4 * n

expect:
  - {verdict: correct, runs: fma, avoids: mul.f32 add.f32}
  - {variant: [by-nvcc, constant], close_to: argument, by: 1.3}
