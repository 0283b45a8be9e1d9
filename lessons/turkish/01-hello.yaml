format: 1
kind: program
title: Hello from the GPU
summary: Write a function once, and have many threads run it.
topics: [kernels, threads and blocks, warps]
picture: details

theory: |
  ## Start here

  The lab has just run a CUDA program, on your GPU or on a simulator. In it, 2 blocks of 4 threads each print a line.

  - Press `→` to double the threads in a block, and `←` to halve them. Watch the output.
  - `Space` reads on, `c` shows the source, and `t` the exercise.
  - `n` opens the next lesson, `l` lists all, and `?` explains every key.

  ## Two processors

  A CPU has a few cores, each built to finish one task quickly. A GPU is built to run many thousands of small tasks
  at once. **CUDA** is NVIDIA's way to program one: C++ with a few added words, a compiler and a library. If you know C,
  you know enough to begin.

  CUDA calls the CPU the **host** and the GPU the **device**. A program starts in `main` on the host, and gives work to
  the device.

  ## A kernel

  ```cuda
  __global__ void hello() {
    greet("GPU", blockIdx.x, threadIdx.x);
  }

  // in main:
  hello<<<2, 4>>>();
  cudaDeviceSynchronize();
  ```

  `__global__` marks a **kernel**: a function that the host calls and the device runs. It returns `void`, and may
  take arguments in the usual way. The call is a **launch**, and each running copy of the kernel is a **thread**.

  Threads are grouped in **blocks** of equal size, and the blocks make up the **grid**. `<<<2, 4>>>` asks for 2
  blocks of 4 threads. All run the same code, but each finds its own numbers in the built-in variables `blockIdx.x`
  and `threadIdx.x`.

  ```text
  host        device
   │
  "before"
   │         block 0    block 1
  launch ──▶ 0 1 2 3    0 1 2 3
   │         │ │ │ │    │ │ │ │
  wait ◀──── ┴─┴─┴─┴────┴─┴─┴─┘
   │
  "after"
  ```

  The host does not wait by itself. `cudaDeviceSynchronize()` makes it wait until the kernel has ended, and shows what
  the threads printed.

  Each row of the results is a **variant**, one way to do the job. `Tab` takes you there. The variant `loop` greets from
  two nested loops on the CPU, one after another. In `launch` the loops are gone: their counters have become
  `blockIdx.x` and `threadIdx.x`, and no order is promised.

  ## Who runs what

  | marked | called by | runs on |
  | --- | --- | --- |
  | `__global__` | host | device |
  | `__device__` | device | device |
  | `__host__` | host | host |

  A function with no mark is `__host__`, so a kernel cannot call it. Mark it `__host__ __device__`, like `greet`, and
  it is compiled for both. CUDA supplies a `printf` for the device.

  ## SIMD and SIMT

  A CPU's vector unit applies one instruction to several numbers at once. That is **SIMD**: single instruction,
  multiple data. The code must be written, or compiled, for a vector of fixed width.

  A GPU does much the same, but hides it. You write plain code for one thread, and the hardware runs the threads of a
  block in groups of 32, called **warps**, giving each instruction to a warp at a time. That is **SIMT**: single
  instruction, multiple threads. Threads may take different sides of an `if`; their warp then runs both sides, each
  with the other's threads switched off.

  ## What a core is

  A GPU is made of **streaming multiprocessors**, or SMs, and each block runs on one of them. An H100 has 132. Its
  16,896 "CUDA cores" are only the arithmetic units in those SMs, 128 in each, and none runs a program by itself.
  OpenCL, a similar system for many makers' chips, counts "compute units". One of those is a whole SM, not a CUDA
  core.

predict:
  question: >-
    The kernel greets once and has no loop. How many greetings does hello<<<2, 4>>>() print, and how many of them say
    "thread 0"?
  answer: >-
    Eight, one for each thread of each block. Two say "thread 0", because threadIdx.x starts again in every block. It
    takes both numbers to tell a thread from all the others.

try:
  - text: >-
      One block of one thread, <<<1, 1>>>, is the nearest thing to an ordinary call. There is a single greeting.
    set: {grid: 1, block: 1}
    expect:
      - {verdict: correct}
      - {variant: launch, holds: launched_threads == 1, prints: "GPU: block 0, thread 0"}
  - text: >-
      Swap the numbers: 4 blocks of 2. There are still eight greetings, but now the blocks count to 3 and the threads
      only to 1.
    set: {grid: 4, block: 2}
    expect:
      - {verdict: correct, prints: "block 3, thread 1"}
      - {variant: launch, holds: launched_threads == 8}
  - text: >-
      Launch 8 blocks of 64. That is 512 greetings from the same kernel. In whatever order they come, all stand
      between the host's two lines.
    set: {grid: 8, block: 64}
    expect:
      - {verdict: correct}
      - {variant: launch, holds: launches == 1 && launched_threads == 512}
  - text: >-
      A block may have at most 1,024 threads. Ask for 1,025 and the launch is refused, while the loops on the CPU have
      no such limit. For more threads, use more blocks.
    set: {grid: 1, block: 1025}
    expect:
      - {variant: launch, finding: invalid-launch, says: 1024 threads}
      - {variant: loop, verdict: correct}

source: turkish/01-hello.cu

block: 4
grid: {auto: 2}

variants:
  - name: launch
    about: Each thread of one launch greets once, on the GPU.
    args: [grid.x, block.x, 1]
  - name: loop
    about: The same greetings from two loops on the CPU. It gives the GPU no work, so it has no time.
    on_host: true
    args: [grid.x, block.x, 0]

check:
  counts: {"host: before": 1, "hello from": grid.x * block.x, "host: after": 1}
  in_order: true

expect:
  - {verdict: correct}
  - {variant: launch, holds: launches == 1 && launched_threads == 8, prints: "GPU: block 1, thread 3"}
  - {variant: loop, holds: launches == 0, prints: "CPU: block 1, thread 3"}

exercise:
  task: |
    The starter prints a line for each player of some teams, with two loops on the CPU. Move it to the GPU: **one
    launch, with a block for each team and a thread for each player**, in which every thread answers for itself.

    The program must print the same lines as now. The threads' lines may come in any order, but all of them between
    the host's `start` and `end`. Note that `main` calls `head_count` too.
  starter: turkish/01-hello.starter.cu
  solution: turkish/01-hello.solution.cu
  fails: technique
  hints:
    - The body of the two loops becomes the kernel. Which built-in variables take the place of `team` and `place`?
    - >-
      Whatever a kernel calls must be compiled for the device, and so must whatever that calls. One of the two
      functions is needed on both sides. The kernel can take `grid` and `block` as arguments.
    - >-
      Mark `answer` as `__device__`, and `head_count` as `__host__ __device__`. The kernel calls
      `answer(blockIdx.x, threadIdx.x, teams, team_size)`. Launch it with `<<<grid, block>>>`, and call
      `cudaDeviceSynchronize()` before the last `printf`.
  args: [grid.x, block.x]
  check:
    lines: {heads: grid.x * block.x}
    counts: {start: 1, "here:": grid.x * block.x, end: 1}
    in_order: true
  cases:
    - {grid: 1, block: 1}
    - {grid: 3, block: 5}
    - {grid: 7, block: 1}
    - {grid: 2, block: 33}
    - {grid: 9, block: 128}
  require:
    - holds: launches == 1 && launched_threads == grid.x * block.x && launched_blocks == grid.x
      because: The lines should be printed by one launch, with a block for each team and a thread for each player.
    - {prints: "here: captain of team 0", because: Thread 0 of each block is its team's captain.}
    - when: grid.x == 3 && block.x == 5
      prints: "here: player 4 of team 2"
      because: A team is a block, and a player's place is the thread's number in it.
    - when: grid.x == 3 && block.x == 5
      prints: end of the roll call, 15 in all
      because: The host's last line should stay as it is, with the number from head_count.
