format: 1
title: Recursion at compile time
summary: A template that calls itself writes the tree for any block, and serves for sum, dot product and norm.
topics: [template recursion]
requires: [templates, reduction]
picture: details
draw: numbers

theory: |
  ## A template that computes

  [The unrolled reduction](lesson:russian/01-unrolled-reduction) wrote its rounds out by hand, for powers of two only. A
  template can write them for us, because it may use another instance of itself. First a small case, the largest power
  of two that is not above `N`:

  ```cuda
  template <int N> struct PowerOfTwo {
    static const int value =
        2 * PowerOfTwo<N / 2>::value;
  };
  template <> struct PowerOfTwo<1> {
    static const int value = 1;
  };
  ```

  A `static` member belongs to the type, not to a variable, and `::` reaches it. To find `PowerOfTwo<100>::value`, the
  compiler makes the instances for 50, 25, 12, 6 and 3. For 1 it takes the second definition, a **specialisation**,
  which ends the recursion. The answer is 64, and the GPU has done nothing.

  In 2008 this was the way to make a compiler compute. Today an ordinary function marked `constexpr` can do it too.

  ## A tree for any size

  Plain halving fails at 100: it comes to 25 cells, adds 12 onto 12, and forgets the last. So split at the largest
  power of two *below* `N`, as [the distance between vectors](lesson:slovenian/03-vector-distance) did at run time. What
  is left is a power of two, and halves cleanly.

  ```text
  N = 6, HALF = 4

            a    b    c    d  | e   f
  Tree<6>   ae   bf   c    d
  Tree<4>   aec  bfd
  Tree<2>   aecbfd
  ```

  This is the body of `Tree<N>::sum`:

  ```cuda
  if constexpr (N > 1) {
    constexpr int HALF =
        PowerOfTwo<N - 1>::value;
    if (t < N - HALF)
      part[t] += part[t + HALF];
    __syncthreads();
    Tree<HALF>::sum(part, t);
  }
  ```

  `if constexpr` is decided by the compiler, which does not even make the instances that the untaken side names. A
  plain `if` would not do: `Tree<1>` would still ask for `PowerOfTwo<0>`, which is defined by itself.

  No function calls itself here. `Tree<100>` calls `Tree<64>`, a different function, and all are inlined. The PTX has
  seven rounds in a row, and no call.

  ## One kernel, three jobs

  A dot product is a sum of `a[i] * b[i]`. A norm is the root of a sum of `a[i] * a[i]`. Only the term differs, so
  make it a template argument too. `typename`, like `class`, says that an argument is a type:

  ```cuda
  template <int BLOCK, typename Adder,
            typename Terms>
  __global__ void reduce(...) {
    ...
    part[t] = i < n
        ? Terms::term(a, b, i) : 0.0f;
  ```

  `Value`, `Product` and `Square` are structs with one function each. Unlike a virtual call, this choice costs nothing
  at run time. The three results are the sum of `a`, its dot product with `b`, and its norm.

  ## The cost

  Every block size is another kernel. The lab compiles one when you change the block. A program built by nvcc has
  only the instances that its source names, and picks among them with a `switch`.

predict:
  question: >-
    With 100 threads, halving goes 100, 50, 25, 12, 6, 3, 1. How many of a block's 100 elements reach its sum?
  answer: >-
    Only 64. Six rounds, each of which joins two cells, can gather no more than 2^6. The cell left out at 25 holds 4
    elements, and the one left out at 3 holds 32. The recursive tree takes a seventh round, and gets all 100.

try:
  - text: >-
      At a power of two, the largest power of two below N is N / 2. Both templates then come to the very same
      instructions.
    set: {block: 128}
    variant: recursive
    picture: ptx
    expect:
      - {verdict: correct}
      - {variant: recursive, same_instructions_as: halving}
  - text: >-
      One more thread makes a new instance, as the kernels' names show. It has an eighth round, in which thread 0
      alone adds cell 128.
    set: {block: 129}
    variant: recursive
    picture: warp
    expect:
      - {variant: recursive, verdict: correct, holds: barriers == (1 + 8) * 5 * global_atomics}
  - text: >-
      Tree<1> is empty, so with one thread a block no round is left. Only the barrier after the load remains, and the
      atomics do all the adding.
    set: {n: 1000, block: 1}
    variant: recursive
    picture: ptx
    expect: {verdict: correct, holds: barriers == global_atomics && global_atomics == 3 * n}

source: russian/02-template-recursion.cu

parameters:
  n: {about: elements, min: 1, max: 3000000, default: {gpu: 2000000, sim: 100000}}

block: 100

let:
  # The first cell that halving leaves out: the last one of the shortest odd row, if there is such a row.
  lost_above_32: >-
    if(block.x / 32 % 2 && block.x >= 64, block.x / 32, if(block.x / 16 % 2 && block.x >= 32, block.x / 16,
    if(block.x / 8 % 2 && block.x >= 16, block.x / 8, if(block.x / 4 % 2 && block.x >= 8, block.x / 4,
    if(block.x / 2 % 2 && block.x >= 4, block.x / 2, block.x)))))
  lost: >-
    if(block.x / 256 == 3, 3, if(block.x / 128 % 2 && block.x >= 256, block.x / 128,
    if(block.x / 64 % 2 && block.x >= 128, block.x / 64, lost_above_32))) - 1

grid: {cover: n}

# Small whole numbers keep every sum below 2^24, where floats add exactly.
buffers:
  a: {type: f32, count: n, fill: {kind: whole, low: 1, high: 4}}
  b: {type: f32, count: n, fill: {kind: whole, low: 1, high: 4}}
  results: {type: f32, count: 3}

variants:
  - name: halving
    about: A recursive template that simply halves N.
    wrong:
      when: 1024 % block.x != 0 && n > lost
      because: Halving an odd number of cells leaves the last one out.
    steps:
      - zero: results
      - {kernel: "reduce<{block.x}, Halving<{block.x}>, Value>", args: [a, b, results, 0, n]}
      - {kernel: "reduce<{block.x}, Halving<{block.x}>, Product>", args: [a, b, results, 1, n]}
      - {kernel: "reduce<{block.x}, Halving<{block.x}>, Square>", args: [a, b, results, 2, n]}
      - {kernel: take_root, grid: 1, block: 1, args: [results, 2]}
  - name: recursive
    about: Splits at the largest power of two below N.
    steps:
      - zero: results
      - {kernel: "reduce<{block.x}, Tree<{block.x}>, Value>", args: [a, b, results, 0, n]}
      - {kernel: "reduce<{block.x}, Tree<{block.x}>, Product>", args: [a, b, results, 1, n]}
      - {kernel: "reduce<{block.x}, Tree<{block.x}>, Square>", args: [a, b, results, 2, n]}
      - {kernel: take_root, grid: 1, block: 1, args: [results, 2]}

check: {reference: sum-dot-norm, inputs: [a, b], output: results}
bytes: 2 * 4 * n

# A block has 4 warps, which meet once after the load and once in each round.
expect:
  - {variant: halving, verdict: wrong, holds: barriers == (1 + 6) * 4 * global_atomics}
  - {variant: recursive, verdict: correct, holds: barriers == (1 + 7) * 4 * global_atomics, avoids: call}

exercise:
  task: |
    The tree gives one total. A **scan** gives every running total: `3 1 4 1` becomes `3 4 8 9`. Write
    `scan<N, REACH>` as a recursive template that counts *up*, for any block size.

    ```text
    reach 1   a   b    c     d      e
    reach 2   a   ab   bc    cd     de
    reach 4   a   ab   abc   abcd   bcde
    reach 8   a   ab   abc   abcd   abcde
    ```

    The starter is right, but its last thread reads every cell. Yours must have no race, and with 1000 threads a warp
    may go to shared memory 50 times at most.
  starter: russian/02-template-recursion.starter.cu
  solution: russian/02-template-recursion.solution.cu
  fails: technique
  hints:
    - In the diagram, which cell of the row above must be added to cell `t` to double its reach?
    - >-
      Unlike the tree, a round reads cells that the same round writes. Every thread must have read before any writes.
    - >-
      Under `if constexpr (REACH < N)`, read `part[t - REACH]` into a variable, or 0 if there is no such cell. Then
      come a barrier, the addition to `part[t]`, another barrier, and `scan<N, 2 * REACH>(part, t)`.
  buffers:
    in: {type: f32, count: n, fill: {kind: whole, low: 1, high: 10}}
    out: {type: f32, count: n}
  steps:
    - {kernel: "running_totals<{block.x}>", args: [in, out, n]}
  check: {reference: piece-prefix-sums, inputs: [in], numbers: [block.x], output: out}
  cases:
    - {n: 1, block: 1}
    - {n: 33, block: 5}
    - {n: 1001, block: 64}
    - {n: 1000, block: 129}
    - {n: 20500, block: 1000}
  require:
    - when: block.x == 1000
      holds: shared_requests <= 50 * 32 * blocks
      because: Ten rounds, each of which doubles the reach, are enough for 1000 cells.
    - when: block.x == 1000
      recursive: running_totals
      because: >-
        The rounds should be instances of one template, each of which calls the next.
        Pass the next reach as a template argument, not at run time.
