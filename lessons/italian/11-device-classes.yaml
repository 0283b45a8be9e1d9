format: 1
title: Classes on the device
summary: Virtual functions work in a kernel, at a cost that a template does not have.
topics: [classes, virtual functions]
requires: [PTX]
picture: ptx

theory: |
  ## One kernel, any operation

  In C, code that should work with any operation takes a function pointer. C++ wraps that idea in a **class**: a
  struct that may have functions as members.

  ```cuda
  struct Operation {
    __device__ virtual float
    apply(float x, float y) const = 0;
  };

  struct Add final : Operation {
    __device__ float
    apply(float x, float y)
        const override { return x + y; }
  };
  ```

  `Operation` is **abstract**: `= 0` says that it has no `apply` of its own. `Add` **derives** from it and overrides
  `apply`, and so does `Sub`. An `Operation *` may point to either. Since `apply` is **virtual**, `op->apply(x, y)`
  runs the version of whichever object is really there. `const` promises not to change that object.

  ## How the function is found

  Each object begins with a hidden pointer to its class's table of functions, the **vtable**.

  ```text
         object     vtable     code
  op -> [ vptr ] -> [ apply ] -> x + y
  ```

  So a virtual call is two loads and an **indirect call**, to an address in a register. In the PTX of `by_virtual`,
  scroll down with `J` to a `call` that names a register such as `%rd9`, and not a function.

  ## Construct it on the device

  The hidden pointer is set when the object is made. If the host makes it, it points to the host's table. `cudaMemcpy`
  copies that pointer as it is, and a kernel that follows it faults, like any that follows a host pointer.

  So a kernel must make the object. Ours is launched with one thread:

  ```cuda
  __global__ void create(Operation **ops)
  {
    ops[ADD] = new Add;
    ops[SUB] = new Sub;
  }
  ```

  `new` takes memory from the device's heap, 8 MiB by default, and constructs the object there. It lasts from launch
  to launch, until a kernel calls `delete`. That runs the **destructor**, `~Operation`, which is virtual too, and
  frees the memory.

  ## The cost

  A compiler normally **inlines** a small function: it pastes the body in place of the call. Here it cannot know the
  body. One addition becomes two loads, a jump, the addition and a jump back. And if the lanes of a warp hold objects
  of different classes, the warp makes the call once for each class.

  A **template** moves the choice to compile time. Its argument can be a type as well as a number:

  ```cuda
  template <class Op>
  __device__ float repeat(const Op *op,
                          ...
  ```

  The compiler writes one `repeat` for each type that you put for `Op`. In `repeat<Add>` it knows the class, since
  `final` forbids deriving from it further. It inlines `apply`, and the loop is bare additions. `by_template` chooses
  between two such loops, once.

  The compiler also removes a virtual call whenever it can see which object was made. That is why `create` is a separate
  kernel: make the object next to the call, and you may time no call at all.

  Use virtual functions where the mix of objects is known only at run time, and each call does real work. In an
  inner loop, use a template.

predict:
  question: >-
    Both variants make the same 64 additions for each element. Does the virtual one run a tenth more instructions,
    twice as many, or more still?
  answer: >-
    More still: over four times as many in PTX. Each addition brings two loads, the passing of its arguments, a call
    and a return, while the template's loop is little but additions.

try:
  - text: >-
      Subtract instead. The kernel by_virtual is the same code, and takes the same time. Only the object behind
      its pointer has changed.
    set: {op: sub}
    variant: virtual
    picture: details
    expect: {variant: virtual, verdict: correct, close_to: defaults, by: 1.25, runs: sub.f32, avoids: add.f32}
  - text: >-
      Even lanes get the Add, and odd lanes the Sub. Each call now splits the warp, whose halves run one after the
      other. Scroll the details to by_virtual with `J`: its active lanes fall well below 32.
    set: {op: mixed}
    variant: virtual
    picture: details
    expect: {variant: virtual, verdict: correct, holds: active_lanes < 26 * warp_instructions}
  - text: >-
      One call for each element, not 64, and by_virtual takes a fraction of the time. Look at the launches: create
      and destroy cost as much as before, however little the objects are used.
    set: {rounds: 1}
    variant: virtual
    picture: timeline
    expect: {variant: virtual, faster_than: defaults, by: 1.3, holds: launches == 3}

source: italian/11-device-classes.cu

parameters:
  n: {about: elements, min: 1, max: 2^26, default: {gpu: 2^22, sim: 2^16}}
  rounds: {about: calls for each element, min: 1, max: 128, default: 64}
  op: {about: the operation, choices: [add, sub, mixed], default: add}

block: 256
grid: {cover: n}

buffers:
  a: {type: f32, count: n, fill: {kind: whole, low: 1, high: 100}}
  b: {type: f32, count: n, fill: {kind: whole, low: 1, high: 100}}
  out: {type: f32, count: n}
  ops: {type: u64, count: 2}

variants:
  - name: virtual
    about: One kernel makes the objects, the next calls them through an Operation pointer, and a third deletes them.
    steps:
      - {kernel: create, grid: 1, block: 1, args: [ops]}
      - {kernel: by_virtual, args: [a, b, out, n, rounds, op, ops]}
      - {kernel: destroy, grid: 1, block: 1, args: [ops]}
  - name: template
    about: A loop compiled for each class, with apply inlined.
    steps:
      - {kernel: by_template, args: [a, b, out, n, rounds, op]}

check: {reference: add-or-subtract, inputs: [a, b], numbers: [rounds, op], output: out}
bytes: 3 * 4 * n

expect:
  - {variant: template, faster_than: virtual, by: 2.5}
  - {variant: virtual, runs: call.indirect, holds: warp_instructions > 12 * global_store_requests * rounds}
  - {variant: template, avoids: call, holds: warp_instructions < 3 * global_store_requests * rounds}

exercise:
  task: |
    Build a pipeline of 8 stages that is known only at run time. Stage `s` has a kind, `kinds[s]`, and a constant
    `k`, `constants[s]`. It turns `x` into `x + k`, `k - x` or `x ^ k`.

    These objects carry data: each keeps its own `k`. `Offset` shows how. Write the other two classes, let `create`
    make the right one for each stage, and let `run_stages` pass every element through all the stages in order,
    **by a virtual call for each**.
  starter: italian/11-device-classes.starter.cu
  solution: italian/11-device-classes.solution.cu
  fails: wrong
  given: destroy
  hints:
    - >-
      Only `create` ever sees the kinds. After that, each object's vtable remembers what it is, and `run_stages` need
      not ask.
    - >-
      `Mirror` and `Toggle` are `Offset` with another name and another `apply`. Make the objects with `new`: a local
      variable would be gone when `create` ends.
    - >-
      In `create`, switch on `kinds[s]`, with cases such as `stages[s] = new Mirror(constants[s])`. In `run_stages`,
      test `i < n`, and repeat `x = stages[s]->apply(x)` for each `s`.
  buffers:
    in: {type: i32, count: n, fill: {kind: uniform, low: 0, high: 1000}}
    kinds: {type: i32, count: 8, fill: {kind: uniform, low: 0, high: 3}}
    constants: {type: i32, count: 8, fill: {kind: uniform, low: 1, high: 1000}}
    out: {type: i32, count: n}
    stages: {type: u64, count: 8}
  check: {reference: pipeline, inputs: [in, kinds, constants], output: out}
  bytes: 8 * n
  steps:
    - {kernel: create, grid: 1, block: 8, args: [stages, kinds, constants]}
    - {kernel: run_stages, args: [stages, in, out, n]}
    - {kernel: destroy, grid: 1, block: 8, args: [stages]}
  cases:
    - {n: 1, block: 1}
    - {n: 33, block: 32}
    - {n: 1001, block: 100}
    - {n: 2^14, block: 256}
  require:
    - writes: virtual
      holds: 32 * runs.call.indirect >= 8 * n
      because: Each element should pass each stage by a virtual call, and not by a test of the stage's kind.
    - holds: functions.run_stages >= solution.functions.run_stages
      because: Each kind of stage should be a class with its own apply, so that no object has to test its kind.
