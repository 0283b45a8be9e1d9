format: 1
title: Operators and member functions
summary: Write vector formulas as formulas, and see that the PTX is the same as by hand.
topics: [operator overloading, vector types]
requires: [shared memory, PTX]
variant: operators
picture: ptx

theory: |
  ## Four floats as one

  CUDA has a struct `float4`, with the members `x`, `y`, `z` and `w`. It comes with no arithmetic: `a + b` does not
  compile. But in C++ an operator is a function with an odd name, and you may define it for a struct:

  ```cuda
  __device__ float4 operator+(float4 a,
                              float4 b) {
    return {a.x + b.x, a.y + b.y,
            a.z + b.z, a.w + b.w};
  }
  ```

  Now `a + b` means `operator+(a, b)`. The braces build the result, member by member. The source defines `-` in the
  same way, `*` for a vector and a number, and `dot` over `x`, `y` and `z`.

  ## A particle

  A struct may also hold functions, as [a class](lesson:italian/11-device-classes) does. A **member function** is called
  on a variable, as in `p.mass()`, and sees that variable's members by name. `const` promises that it changes none.

  ```cuda
  struct Particle {
    float4 place;   // mass in w

    __device__ float mass() const {
      return place.w;
    }
    __device__ float4
    pull_on(Particle target) const {
      float4 way = place - target.place;
      ...
    }
  };
  ```

  Unless they are virtual, functions take no room in the struct. A `Particle` is still 16 bytes, and can be copied from
  the host or kept in shared memory like any C struct. There is one rule: a `__shared__` variable cannot be
  initialised where it is declared, so give its members no default values. The threads fill it.

  Each block loads one cluster of particles into shared memory. Then each thread adds up their gravity on its own
  particle:

  ```cuda
  for (int k = 0; k < BLOCK; k++) {
    Particle other = cluster[k];
    sum = sum + other.pull_on(own);
  }
  ```

  ## What it costs

  Nothing. That sum hides six calls, which pass structs by value. The compiler inlines them all, and keeps each member
  in a register of its own. It also drops the arithmetic on `w`, whose result is never stored. `operators` runs the
  same PTX instructions as `by-hand`, and each as often: compare the line *a warp runs* of the two rows.

  ## 16-byte loads

  What does matter is **alignment**. A thread can load 16 bytes in one instruction, but only from an address that is a
  multiple of 16. The type `float4` promises that, and so does a struct that holds one. Look for `ld.global.v4` in the
  PTX.

  A struct of four plain floats promises only a multiple of 4, so the compiler must load it in four pieces:

  ```text
  lane        0    1    2    3
  memory    xyzw xyzw xyzw xyzw

  float4    #### #### #### ####

  plain     #... #... #... #...
            .#.. .#.. .#.. .#..
            ..#. ..#. ..#. ..#.
            ...# ...# ...# ...#
  ```

  Each of the four requests touches all of the warp's 16 sectors, and uses a quarter of each. The counters show it. The
  time hardly does here, since the cache serves the repeats and each particle is loaded once for many pairs.

  `struct alignas(16) Name` makes the promise for a type of your own. Memory from `cudaMalloc` keeps it. A pointer
  cast from the middle of a float array may not, and then the load faults.

predict:
  question: >-
    For each pair of particles, operators makes six function calls, and its + and - and * work on four members where
    by-hand uses three. How many more instructions does it run?
  answer: >-
    Not one. The calls are inlined, and the work on w is dropped because nothing uses it. The variant that does more is
    unaligned, whose source differs from by-hand only in a type.

try:
  - text: >-
      A cluster of 2 is 32 bytes, exactly one sector. operators asks for it once, and unaligned four times. The same
      holds for its stores.
    set: {block: 2}
    variant: unaligned
    picture: details
    expect:
      - {variant: unaligned, holds: global_load_sectors == 4 * barriers && global_store_sectors == 4 * barriers}
      - {variant: operators, holds: global_load_sectors == barriers && global_store_sectors == barriers}
  - text: >-
      In clusters of 512, each load serves 512 pairs. Arithmetic is now nearly all of the time, so any cost of the
      operators would show here. There is none.
    set: {clusters: 8, block: 512}
    variant: operators
    picture: details
    expect:
      - {variant: operators, close_to: by-hand, by: 1.15}
      - {variant: operators, same_instructions_as: by-hand}
  - text: >-
      An odd size makes other instances, with other loops. The operators still cost nothing.
    set: {block: 37}
    variant: operators
    picture: ptx
    expect:
      - {variant: operators, verdict: correct, same_instructions_as: by-hand}

source: russian/04-operators.cu

parameters:
  clusters: {about: clusters of one block each, min: 1, max: 2^20, default: {gpu: 2^15, sim: 2^10}}

block: 32

let:
  n: clusters * block.x

grid: {cover: clusters, per_block: 1, unit: particle clusters}

buffers:
  particles: {type: f32, rows: n, columns: 4, fill: uniform}
  pulls: {type: f32, rows: n, columns: 4}

variants:
  - name: by-hand
    about: float4, with every coordinate spelt out.
    steps:
      - {kernel: "gravity_by_hand<{block.x}, float4>", args: [particles, pulls, clusters]}
  - name: operators
    about: A Particle with member functions, and operators on float4.
    steps:
      - {kernel: "gravity<{block.x}>", args: [particles, pulls, clusters]}
  - name: unaligned
    about: As by-hand, with a struct of four plain floats.
    steps:
      - {kernel: "gravity_by_hand<{block.x}, FourFloats>", args: [particles, pulls, clusters]}

check:
  reference: cluster-gravity
  inputs: [particles]
  numbers: [block.x]
  output: pulls
  absolute: 1e-2
  relative: 1e-5
bytes: 2 * 16 * n

expect:
  - {variant: operators, same_instructions_as: by-hand, avoids: [call, ld.local]}
  - {variant: operators, close_to: by-hand, by: 1.15}
  - {variant: [by-hand, operators], runs: ld.global.v4, holds: global_load_sectors == global_load_ideal_sectors}
  - {variant: unaligned, avoids: ld.global.v4, holds: global_load_sectors == 4 * global_load_ideal_sectors}

exercise:
  task: |
    A **quaternion** is a vector `v = (x, y, z)` with a number `w`. Graphics uses them for rotations. They add member
    by member, and the product of `p` and `q` is

    ```text
    v = p.w q.v + q.w p.v + cross(p.v, q.v)
    w = p.w q.w - dot(p.v, q.v)

    cross(a, b) = (a.y b.z - a.z b.y,
                   a.z b.x - a.x b.z,
                   a.x b.y - a.y b.x)
    ```

    The kernel computes `p * q + p`, and needs no change. Write the two operators. Then make sure that each
    quaternion is read in one 16-byte load, and written in one 16-byte store.
  starter: russian/04-operators.starter.cu
  solution: russian/04-operators.solution.cu
  fails: wrong
  given: multiply_add
  spread: false
  hints:
    - The product is not member by member, and `p * q` is not `q * p`. Spell the formula out for x, y, z and w.
    - >-
      The x of the product is `p.w * q.x + q.w * p.x + p.y * q.z - p.z * q.y`. Once the numbers are right, count the
      loads in your PTX. What does the compiler know of a Quaternion's address?
    - >-
      For y and z, move each of x, y and z on to the next, and z to x. Declare the type as
      `struct alignas(16) Quaternion`.
  grid: {cover: clusters, unit: quaternions}
  buffers:
    a: {type: f32, rows: clusters, columns: 4, fill: {kind: whole, low: -9, high: 10}}
    b: {type: f32, rows: clusters, columns: 4, fill: {kind: whole, low: -9, high: 10}}
    out: {type: f32, rows: clusters, columns: 4}
  bytes: 3 * 16 * clusters
  steps:
    - {kernel: multiply_add, args: [a, b, out, clusters]}
  check: {reference: quaternion-multiply-add, inputs: [a, b], output: out}
  cases:
    - {clusters: 1}
    - {clusters: 33, block: 7}
    - {clusters: 1000, block: 256}
    - {clusters: 32768, block: 128}
  require:
    - when: clusters % 32 == 0 && block.x % 32 == 0
      holds: global_load_requests <= 2 * clusters / 32 && global_store_requests <= clusters / 32
      because: A quaternion should travel in one instruction, and for that its type must be aligned to 16 bytes.
