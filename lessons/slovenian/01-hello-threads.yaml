format: 1
title: Hello from every thread
summary: Each thread says who it is, in an order that nobody promises.
topics: [device printf, order of blocks]
requires: [threads and blocks]
picture: details

theory: |
  ## Ask the threads

  This track asks one thing of each kernel: is it right **however it is launched**? The original labs had a host program
  in Go, with flags for the blocks, the threads and the size. Here the launch pane does that job, and `grid=auto` stands
  for their 0 blocks: as many as needed.

  The simplest way to see a launch is to let each thread print:

  ```cuda
  __global__ void hello() {
    printf("block %d thread %d: hello\n",
           blockIdx.x, threadIdx.x);
  }
  ```

  Four blocks of three threads print twelve lines. `threadIdx.x` starts again from 0 in every block, so it takes
  both numbers to name a thread.

  ## Where the lines go

  A GPU has no terminal. Each call of `printf` leaves a record in a buffer, and the host prints the records later,
  for instance when it waits for the kernel. The buffer has a fixed size, and if it overflows, older records are
  lost. So print from few threads, and never time a kernel that prints.

  ## No promised order

  The GPU hands each block to an SM whenever one has room. A large GPU
  runs many blocks at once, and a small one takes them in turn:

  ```text
  four SMs        two SMs
  time ->         time ->
  SM 0 [ 2 ]      SM 0 [ 0 ][ 3 ]
  SM 1 [ 0 ]      SM 1 [ 1 ][ 2 ]
  SM 2 [ 3 ]
  SM 3 [ 1 ]
  ```

  That freedom is why one program runs on both. It requires one rule: **a kernel must be right for any order of its
  blocks**. Block 1 cannot count on block 0 having finished, or even started.

  Lines often do come out in order, most of all in a small launch. That proves nothing. In `slow-start`, block 0 sleeps
  before it prints, and no other block waits for it. The lab's check therefore wants each line exactly once, in any
  order, and its message tells you the order that it saw.

  Within a block, the warps of 32 threads also advance independently. The threads of one warp usually print side by
  side, since they make the call together. That too is usual, and not promised.

  ## One line, one call

  A call's text stays in one piece. Between two calls, any other thread may print. `two-calls` builds its line as
  a C programmer might:

  ```cuda
  printf("block %d ", blockIdx.x);
  printf("thread %d: hello\n",
         threadIdx.x);
  ```

  The whole warp makes the first call, and then the whole warp makes the second:

  ```text
  block 0 block 0 block 0 thread 0: hello
  thread 1: hello
  thread 2: hello
  ```

  When you debug with `printf`, print a whole line in one call, and say in it which thread prints.

predict:
  question: >-
    In slow-start, block 0 sleeps before it prints. Do the other blocks wait for their turn, and is the result still
    correct?
  answer: >-
    They do not wait, and it is correct. A block's number is a name, not a place in a queue. Every line still comes
    exactly once, and that is all that CUDA promises.

try:
  - text: >-
      The same twelve threads, as one block. Now threadIdx.x alone tells them apart, and runs up to 11.
    set: {grid: 1, block: 12}
    variant: hello
    expect: {variant: hello, verdict: correct, prints: "block 0 thread 11: hello", says: 12 lines}
  - text: >-
      Twelve blocks of one thread. Every line says thread 0, and any order of the twelve is allowed. Compare
      the orders of hello and slow-start. On a GPU, r may bring another; the simulator repeats its own.
    set: {grid: 12, block: 1}
    variant: hello
    expect: {variant: hello, verdict: correct, prints: "block 11 thread 0: hello", says: 12 lines}
  - text: >-
      Each block now has two warps, of 32 threads and of 8. Look for the runs of lines that come from one warp. A
      block's two runs need not be neighbours.
    set: {grid: 3, block: 40}
    variant: hello
    expect: {variant: hello, verdict: correct, prints: "block 2 thread 39: hello", says: 120 lines}

source: slovenian/01-hello-threads.cu

block: 3
grid: {auto: 4}

buffers:
  flag: {type: i32, count: 1}

variants:
  - name: hello
    about: Each thread prints one line.
    unusable: &too-many
      when: blocks * threads > 2048
      because: there would be more lines than the lab keeps. Launch at most 2,048 threads.
    steps:
      - {kernel: hello, args: []}
  - name: slow-start
    about: The same, but block 0 sleeps first.
    unusable: *too-many
    steps:
      - zero: flag
      - {kernel: hello_slow_start, args: [flag]}
  - name: two-calls
    about: Three threads a block, each printing its line in two pieces.
    block: 3
    wrong:
      because: the other threads of the warp print between a thread's two calls.
    steps:
      - {kernel: hello_in_two_calls, args: []}

check: {reference: threads-greet, numbers: [blocks, threads]}

expect:
  - {variant: [hello, slow-start], verdict: correct, says: 12 lines}
  - {variant: slow-start, says: ", 0"}
  - {variant: two-calls, verdict: wrong, says: none of those expected}

exercise:
  task: |
    A line for every thread is soon too much to read. Write `roll_call`, in which **each warp prints one line** that
    names its first and last thread. Block 2, if it has 40 threads, prints:

    ```text
    block 2 warp 0: threads 0 to 31
    block 2 warp 1: threads 32 to 39
    ```

    Each line must come exactly once, in any order, for any grid and block along x.
  starter: slovenian/01-hello-threads.starter.cu
  solution: slovenian/01-hello-threads.solution.cu
  fails: wrong
  spread: false
  hints:
    - Every thread runs the `printf` unless you stop it. Which thread of a warp is sure to exist?
    - Thread `t` is in warp `t / 32`, and is the first of that warp if `t % 32` is 0.
    - A warp that starts at `t` ends at `t + 31`, or at `blockDim.x - 1` if that is less.
  unusable: *too-many
  steps:
    - {kernel: roll_call, args: []}
  check: {reference: warps-greet, numbers: [blocks, threads]}
  cases:
    - {grid: 1, block: 1}
    - {grid: 2, block: 32}
    - {grid: 3, block: 40}
    - {grid: 5, block: 97}
    - {grid: 2, block: 1024}
  require:
    - holds: divergent_branches >= blocks * (threads / 32)
      because: Each warp should print its own line. One of its threads calls printf, and the others do not.
