format: 1
kind: program
title: Thrust
summary: A vector and three algorithms from a library, and the kernels behind them.
topics: [Thrust, libraries]
requires: [device memory]
picture: timeline

theory: |
  ## Kernels that you need not write

  Much GPU work is one of a few patterns: do something to every element, add them all up, put them in order.
  **Thrust** is a C++ library of such patterns that comes with the CUDA Toolkit. It is all headers, so there is nothing
  to link, but `nvcc` has much to read: the first build of this lesson takes a while. Press `c` for the program. Its
  names begin with `thrust::`, which is C++ for "the one that belongs to Thrust".

  ## A vector on the device

  ```cuda
  thrust::device_vector<int> v(n);
  thrust::sequence(v.begin(), v.end());
  ```

  The first line calls `cudaMalloc` for `n` ints and sets them to zero. The memory is freed when `v` goes out of
  scope. The type in angle brackets is a **template argument**: it says what the vector holds.

  `v.begin()` and `v.end()` are **iterators**. Think of them as pointers to the first element and to one past the
  last, and move them with `+` and `-` in the same way. Algorithms take such a pair, and `sequence` fills it with 0, 1,
  2 and so on.

  ## Transform, reduce, sort

  ```cuda
  struct Square {
    __host__ __device__
    int operator()(int x) const {
      return (long long)x * x % 10007;
    }
  };
  thrust::transform(v.begin(), v.end(),
      v.begin(), Square());
  ```

  Where C's `qsort` takes a function pointer, Thrust takes a **functor**: a struct that can be called like a function.
  `__device__` has it compiled for the GPU. `transform` applies it to each element and stores the results from its
  third argument on, here in place. The functor is copied to the GPU like any kernel argument, so its members can
  carry values there: `Scale{3}` makes a struct `Scale` whose first member is 3.

  ```cuda
  long long sum = thrust::reduce(
      v.begin(), v.end(), 0LL);
  thrust::sort(v.begin(), v.end());
  ```

  `reduce` adds the elements to a starting value, whose type is the type of the sum. With a plain `0` it would add in
  `int`, and overflow on a large vector.

  ```text
  sequence   0  1  2 ...   100  101  102
  transform  0  1  4 ... 10000  194  397
  reduce     one number, on the host
  sort       the same values, rising
  ```

  ## What it hides

  Underneath are ordinary launches and copies, and the results list them. You gave no grid and no block: the library
  chose them for the GPU and the size. Blocks cannot simply wait for each other, so a large sum or sort takes
  several launches, and scratch memory.

  Reading `v[i]` on the host looks free, but it is a copy from the device. That is fine for a median. In a loop, copy
  the whole vector once, by assigning it to a `thrust::host_vector`. Thrust reports a failed call by throwing a C++
  exception, which ends the program unless it is caught.

  ## Mixing in your own kernel

  `thrust::raw_pointer_cast(v.data())` is the plain device pointer inside the vector. The `own-kernel` variant passes
  it to a kernel that takes the place of `transform`, with your grid and block.

predict:
  question: >-
    The library variant calls four algorithms: sequence, transform, reduce and sort. Does it launch four kernels?
  answer: >-
    More. Making the vector launches one already, to write the zeros. A large reduce takes one kernel for the blocks'
    sums and another to add those, and a large sort goes over the data in several passes. The list has them all.

try:
  - text: >-
      A hundred elements fit in one block, so reduce and sort each need only one launch, and the list gets shorter.
    set: {n: 100}
    variant: library
    expect: {verdict: correct, holds: launches == 5}
  - text: >-
      Look down the launches of own-kernel. Only square_all has blocks of 32: the library's keep their shapes.
    set: {block: 32}
    variant: own-kernel
    expect:
      - {verdict: correct}
      - {variant: own-kernel, holds: block.x == 32 && launches > 6 && launched_threads > n}
  - text: >-
      Give your kernel a single block. It squares only 256 elements, and the library adds and sorts the
      wrong data. With transform there is no grid to get wrong.
    set: {grid: 1}
    variant: own-kernel
    expect:
      - {variant: own-kernel, verdict: wrong, says: cover only 256}
      - {variant: library, verdict: correct}

source: turkish/17-thrust.cu

parameters:
  n: {about: elements, min: 1, max: 2^28, default: {gpu: 2^24, sim: 2^14}}

block: 256
grid: {cover: n}

variant: library
variants:
  - name: library
    about: Thrust does everything.
    block: 256
    args: [n]
  - name: own-kernel
    about: Your kernel and launch take the place of transform.
    args: [n, grid.x, block.x]

check: {reference: sorted-squares, inputs: [n]}

expect:
  - {verdict: correct, holds: launches > 6 && bytes_to_device == 0 && bytes_to_host <= 64}

exercise:
  task: |
    A log holds `n` times in no order, each in seconds since the log was started. **Without writing a kernel**:

    1. add `start` to every time with Thrust, for example by a functor that carries the number;
    2. put the times in rising order;
    3. add up the middle ones, leaving out the first `n / 4` and the last `n / 4`.

    `start` is about 1.7 billion, so one time fits in an `int` and two do not. The work must stay on the device: no
    more than 64 bytes may come back to the host.
  starter: turkish/17-thrust.starter.cu
  solution: turkish/17-thrust.solution.cu
  fails: wrong
  spread: false
  hints:
    - Each step is one call. An algorithm works on any pair of iterators, and not only on a whole vector.
    - >-
      A functor cannot see the variables of `main`. Give `Shift` a member `int by`, use it in `operator()`, and pass
      `Shift{start}` to `transform`.
    - >-
      After `transform` and `sort`, call `reduce` from `times.begin() + n / 4` to `times.end() - n / 4`. Start it from
      `0LL`, or it adds in `int`.
  args: [n, 1700000000 + seed % 1000]
  check:
    lines:
      earliest: 1700000000 + seed % 1000
      middle: (n - n / 4 * 2) * (1700000000 + seed % 1000) + (n - n / 4 * 2) * (n - 1) / 2
  cases:
    - {n: 1}
    - {n: 7}
    - {n: 1002}
    - {n: 10001}
  require:
    - when: n > 1000
      holds: launches >= 2 && bytes_to_host <= 64
      because: Let Thrust work on the device's vector, and bring back only the results.
    # Older toolkits run both transform and for_each in a ParallelForAgent. A new vector is filled by one too.
    - when: n > 1000
      holds: launches.transform + launches.for_each + launches.ParallelForAgent > launches.__uninitialized_fill
      because: Let Thrust add start to every time in the device's vector.
    - when: n > 1000
      holds: launches.Sort > 0
      because: Let Thrust put the times in order, on the device.
    # A scan, or a second for_each with an atomic, can also make the sum.
    - when: n > 1000
      holds: >-
        launches.Reduce + launches.Scan > 0 ||
        launches.transform + launches.for_each + launches.ParallelForAgent > launches.__uninitialized_fill + 1
      because: Let Thrust add up the middle times, on the device.
    - omits: __global__
      because: Thrust has a kernel for each of the three steps, so write none of your own.
