format: 1
title: A matrix in registers
summary: One template gives small matrices of any shape and type, until the registers run out.
topics: [class templates, register spills]
requires: [templates, registers]
variant: float
picture: compiler

theory: |
  ## A matrix for each thread

  Graphics and physics often need millions of tiny matrices. Each thread then takes a whole one. Here it squares its
  matrix three times, and writes the **trace** of the result, the sum of the diagonal.

  ```cuda
  template <int ROWS, int COLS,
            typename T>
  struct Matrix {
    T cell[ROWS][COLS];
  };
  ```

  The shape is part of the type, and takes no memory. `T` is `float` or `double`. The product is a template too:

  ```cuda
  template <int R, int K, int C,
            typename T>
  __device__ Matrix<R, C, T> operator*(
      const Matrix<R, K, T> &a,
      const Matrix<K, C, T> &b);
  ```

  You just write `a * b`, and the compiler **deduces** `R`, `K`, `C` and `T` from the two types. `K` appears in both,
  so shapes that do not fit do not compile. The `&` makes a **reference**: the argument is used where it is, and not
  copied.

  Only a square matrix has a trace. So `Square` **inherits** all that a `Matrix` has, and adds to it:

  ```cuda
  template <int N, typename T>
  struct Square : Matrix<N, N, T> {
    __device__ T trace() const;
  };
  ```

  A `Square` goes wherever a `Matrix` is asked for. Inside it, `this` points to the matrix itself, and a template must
  say `this->cell` for an inherited member. Nothing is virtual, so none of this costs an instruction. The notes of 2008
  doubted that type templates and inheritance would work on the device. They do, as does most of modern C++.

  ## Why the size must be a constant

  An instruction names its registers outright. There is no "register number `k`". So an array can live in registers
  only if the compiler knows every index, which takes loops that it has unrolled.

  Any other array goes to **local memory**. That is private to the thread, but it lies in device memory, behind the
  same caches. `any-size` takes the size as an ordinary argument, and its PTX is full of `ld.local` and `st.local`.

  The input has a row for each cell and a column for each matrix, so that loads coalesce:

  ```text
  thread       0   1   2   3
  cell 0,0     A   B   C   D
  cell 0,1     A   B   C   D
  cell 0,2     A   B   C   D
  ```

  ## Until the registers run out

  A register holds 32 bits, so a `double` takes two. While a matrix is squared, much of two matrices is alive, and
  that grows with the square of the size.

  An SM has 65,536 registers for all its threads. Above 32 for each, an H100's can no longer hold 2,048 threads,
  and occupancy falls. A thread can have 255 at most. Beyond that the compiler **spills** values to local memory, and
  says so in its report.

  For that cost `double` gives 16 digits in place of 7. An H100 computes it at half the rate of `float`, and a recent
  gaming card at 1/64.

predict:
  question: >-
    A 10x10 matrix of doubles takes 200 registers, and a thread may have 255. Will the kernel fit?
  answer: >-
    No. The square is built while the matrix is still needed, so far more than 100 cells are alive at once. The
    compiler uses all 255 registers and spills the rest. With floats the same template fits.
  try: 3

try:
  - text: >-
      With one matrix, the details show the result itself. Count the digits that match the expected ones: about 7 for
      float, and 15 or more for double.
    set: {n: 1}
    variant: float
    picture: details
    expect:
      - {variant: float, says: got 52.82149}
      - {variant: double, says: got 52.821493152194}
  - text: >-
      A 6x6 matrix has four times the cells. See the registers of float and double rise, and their occupancy fall.
      any-size is the same kernel as before.
    set: {size: 6, n: 8192}
    variant: double
    picture: details
    expect:
      - {variant: float, holds: registers > 48 && registers < 100 && occupancy_percent < 75}
      - {variant: double, holds: registers > 100 && occupancy_percent <= 25}
  - text: >-
      At 10x10, double reaches the limit of 255 registers. Look in the compiler's report for its spills.
    set: {size: 10, n: 1024}
    variant: double
    picture: compiler
    expect:
      - {variant: double, holds: registers == 255}
      - {variant: float, holds: registers < 255}
  - text: >-
      A block of 1024 threads leaves 64 registers for each. At 5x5 float fits, and the launch of double is refused.
    set: {size: 5, n: 8192, block: 1024}
    variant: double
    picture: details
    expect:
      - {variant: float, verdict: correct}
      - {variant: double, finding: invalid-launch, says: registers}

source: russian/05-matrix-templates.cu

parameters:
  n: {about: matrices, min: 1, max: 2^24, default: {gpu: 2^21, sim: 2^15}}
  size: {about: rows and columns of each, min: 1, max: 10, step: 1, default: 3}

let: # the exercise's shapes, which change in all four numbers
  a_columns: 1 + size % 3
  b_rows: 1 + (size + 2) % 4
  b_columns: 1 + (size + 1) % 5
  a_cells: size * a_columns
  b_cells: b_rows * b_columns

block: 128
grid: {cover: n, unit: matrices}

buffers:
  in: {type: f32, rows: size * size, columns: n, fill: uniform}
  out: {type: f64, count: n}

variants:
  - name: any-size
    about: Plain C arrays of floats, with the size as an argument.
    steps:
      - {kernel: traces_any_size, args: [in, out, n, size]}
  - name: float
    about: Square<size, float>.
    steps:
      - {kernel: "traces<{size}, float>", args: [in, out, n]}
  - name: double
    about: The same template, computing in double.
    steps:
      - {kernel: "traces<{size}, double>", args: [in, out, n]}

check: {reference: trace-of-eighth-power, inputs: [in], numbers: [size], output: out, relative: 1e-5, absolute: 1e-30}
bytes: (4 * size * size + 8) * n

expect:
  - {variant: any-size, runs: ld.local}
  - {variant: [float, double], holds: local_requests == 0, avoids: call, faster_than: any-size, by: 1.5}
  - {variant: float, runs: fma.f32, avoids: fma.f64}
  - {variant: double, runs: fma.f64, avoids: fma.f32}

exercise:
  task: |
    The **Kronecker product** of `a` and `b` replaces each cell of `a` with all of `b` times that cell:

    ```text
    1 2     x y      x  y  2x 2y
    3 4             3x 3y  4x 4y

     a       b      kronecker(a, b)
    ```

    Write it as a function template for any two shapes, so that the compiler works out the shape of the result. The
    kernel is written for you, and is tried with several shapes.

    Everything must stay in registers: no local memory, and each input loaded once.
  starter: russian/05-matrix-templates.starter.cu
  solution: russian/05-matrix-templates.solution.cu
  fails: wrong
  given: products
  hints:
    - The two shapes are independent, so the template needs four numbers. A template argument may be an expression.
    - >-
      From `Matrix<R, C, T>` and `Matrix<P, Q, T>` comes a `Matrix<R * P, C * Q, T>`. Its row `r` lies in copy number
      `r / P` of `b`.
    - >-
      In two loops, each under `#pragma unroll`, set cell `[r][c]` to `a.cell[r / P][c / Q] * b.cell[r % P][c % Q]`.
      The compiler does the divisions.
  buffers:
    left: {type: f32, rows: a_cells, columns: n, fill: {kind: whole, low: 1, high: 100}}
    right: {type: f32, rows: b_cells, columns: n, fill: {kind: whole, low: 1, high: 100}}
    out: {type: f32, rows: a_cells * b_cells, columns: n}
  bytes: 4 * (a_cells + b_cells + a_cells * b_cells) * n
  steps:
    - {kernel: "products<{size}, {a_columns}, {b_rows}, {b_columns}>", args: [left, right, out, n]}
  check: {reference: kronecker, inputs: [left, right], numbers: [a_columns, b_columns], output: out}
  cases:
    - {n: 1, size: 1}
    - {n: 33, size: 2, block: 7}
    - {n: 100, size: 3}
    - {n: 1000, size: 5, block: 64}
    - {n: 8192, size: 4}
  require:
    - holds: local_requests == 0
      because: An index that is not known at compile time has put a matrix in local memory. Unroll the loops.
    - when: block.x % 32 == 0
      holds: global_load_requests <= (a_cells + b_cells) * ceil_div(n, 32)
      because: Load each cell of a and b once, and multiply from registers.
    - template: kronecker
      because: Write the product as a function template, so that the compiler works out the shape of its result.
    - holds: shared_requests == 0
      because: The matrices should stay in registers, not in shared memory.
