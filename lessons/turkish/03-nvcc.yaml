format: 1
kind: program
title: Compiling with nvcc
summary: One file, two compilers, and the report that says what a kernel needs.
topics: [nvcc, registers]
requires: [kernels, device properties]
picture: compiler

theory: |
  ## One file, two compilers

  CUDA source goes in a `.cu` file. The lab keeps this track's in `kernels/turkish`. To build [the first
  lesson](lesson:turkish/01-hello) there yourself, and run it on a GPU, you would type:

  ```text
  nvcc 01-hello.cu -o hello
  ./hello 2 4 1
  ```

  `-o` names the output, which is otherwise `a.out`. `nvcc --version` gives the toolkit's version.

  `nvcc` splits the file. Host code goes to your usual C++ compiler. Device code becomes **PTX**, an assembly language
  for no card in particular, and the assembler `ptxas` turns that into one GPU's machine code.

  ```text
            file.cu
        ┌──────┴──────┐
    host code    device code
        │             │
       g++           PTX
        │             │ ptxas
        │        machine code
        └──────┬──────┘
         one executable
  ```

  The macro `__CUDA_ARCH__` is defined only on the right-hand path. So the one function `say_target` prints different
  lines on host and device.

  The lab opens this lesson on the command that it really ran, and the assembler's report. Most of that command's
  options serve the lab's own checks, and you need none of them. Press `v` for the other pictures: Details has the
  program's output.

  ## Options to know

  `-arch=sm_90` compiles for compute capability 9.0. The PTX is packed in too, so the driver can compile it for a
  newer card. An older card cannot run the program. `-arch=native` compiles for the cards in this machine, and packs
  no PTX. Without the option, CUDA 13 aims at 7.5, the oldest that it supports; the `sm_20` and `sm_35` of old texts
  are refused. The lab compiles for your card, or for the simulated one.

  `--compiler-options`, or `-Xcompiler`, passes options on to the host's compiler. `--shared` makes a shared library,
  which another language can load. On Linux they go together:

  ```text
  nvcc --shared kernels.cu \
    --compiler-options -fPIC \
    -o libkernels.so
  ```

  `--ptxas-options=-v` asks the assembler for its report.

  ## Reading the report

  For each kernel it has lines like these, shortened here:

  ```text
  Compiling entry function '_Z5heavyi'
  0 bytes spill stores
  Used 107 registers
  ```

  `_Z5heavyi` is how C++ spells `heavy(int)` for the linker. **Registers** are the fastest storage there is, and hold
  a thread's local variables. A thread may have 255. What does not fit is **spilled** to slower memory, so 0 is best
  there.

  An SM has 65,536 registers for all its threads. A block of 1,024 therefore fits only at 64 a thread or fewer. The
  kernel `light` is well below that, and needs most of its registers just to call `printf`. `heavy` keeps a hundred
  numbers at once, and its blocks must be smaller. The exact counts vary with toolkit and card.

  ## Which header

  `cuda_runtime.h` declares the **Runtime API**, which this course uses: `cudaDeviceSynchronize` and the other names
  that begin with `cuda`. `nvcc` includes it in every `.cu` file, so you write it out only in `.c` and `.cpp` files.

  `cuda.h`, despite its name, is something else. It declares the lower-level **driver API**, with names such as
  `cuInit`, and needs `-lcuda` when you link. Many old programs include it and use nothing from it.

predict:
  question: >-
    The device allows 1,024 threads in a block, and both kernels compile without a warning. Can both be launched with
    1,024?
  answer: >-
    Only light. With over 100 registers a thread, heavy would need more than 100,000 for the block, and an SM has
    65,536. The compiler cannot warn you, because the block's size is not chosen until the launch.
  try: 2

try:
  - text: >-
      Blocks of 512 leave 128 registers for each thread. That is enough for both kernels.
    set: {block: 512}
    variant: heavy
    expect: {verdict: correct, holds: registers <= 128}
  - text: >-
      Blocks of 1,024 leave 64. The program is the same and light still runs, but the launch of heavy is refused.
    set: {block: 1024}
    variant: heavy
    expect:
      - {variant: light, verdict: correct}
      - {variant: heavy, finding: invalid-launch, prints: "largest block: 512"}
  - text: >-
      The same 1,024 threads as 8 blocks of 128 run well. Registers limit the block, and not the grid.
    set: {block: 128, grid: 8}
    variant: heavy
    expect: {verdict: correct, holds: launched_threads == 1024}

source: turkish/03-nvcc.cu

block: 256
grid: {auto: 1}

variants:
  - name: light
    about: A kernel that keeps one number.
    args: [grid.x, block.x, 0]
  - name: heavy
    about: A kernel that keeps a hundred numbers in registers.
    args: [grid.x, block.x, 1]
    wrong: {when: block.x > 512, because: a block of this size needs more registers than an SM has.}

check:
  counts: {"host code:": 1, "device code:": 1}

expect:
  - {variant: light, holds: registers <= 32, prints: "largest block: 1024"}
  - {variant: heavy, holds: registers > 100 && registers <= 128, prints: "largest block: 512"}
