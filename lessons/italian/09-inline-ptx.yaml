format: 1
title: Inline PTX
summary: A line of assembly asks the hardware where a thread really runs.
topics: [inline PTX]
requires: [PTX, warps]
picture: launch
launch_view: SMs
draw: numbers

theory: |
  ## Writing PTX yourself

  The compiler turns your kernel into PTX. With `asm` you can put a line of your own into it, to reach what C has no
  word for.

  ```cuda
  asm("sub.s32 %0, %1, %2;"
      : "=r"(c)          // outputs
      : "r"(a), "r"(b)); // inputs
  ```

  This is `c = a - b`. The string is a pattern, as in `printf`. `%0`, `%1` and `%2` stand for the operands, counted
  from the first output, and the compiler fills in their registers. One string may hold several instructions.

  The letter gives the kind of register: `r` for a 32-bit integer, `l` for a 64-bit one, `f` for a float. An output
  has `=` if it is only written, and `+` if it is read as well.

  ## Special registers

  PTX has read-only registers that say where a thread is. `threadIdx.x` is one of them, `%tid.x`. Others have no
  built-in variable:

  ```cuda
  unsigned id;
  asm volatile("mov.u32 %0, %%smid;"
               : "=r"(id));
  ```

  `%%` gives one `%`. Without `volatile`, the compiler assumes that the same inputs give the same output, and may
  read once where you asked twice.

  - `%laneid` is the lane, from 0 to 31.
  - `%warpid` is the warp's slot in its SM, below `%nwarpid`.
  - `%smid` is the SM, below `%nsmid`. The numbers may have gaps.
  - `%gridid` tells this launch from others. It has 64 bits, where old texts read 32.

  Each thread here writes one row: lane, warp, SM, grid, and then the two bounds.

  ## A slot is not an index

  `%warpid` sounds like `threadIdx.x / 32`. But an SM holds several blocks at once, and their warps share one set of
  slots, 64 on an H100. With blocks of 128 threads, an SM might look like this:

  ```text
  %warpid         0 1 2 3   4 5 6 7
  block           ---0---   --132--
  threadIdx.x/32  0 1 2 3   0 1 2 3
  ```

  The two may agree for the first block on an SM, so a small test passes. The `by-warpid` variant works out its row
  from `%warpid`. A warp in slot 4 then computes the indices of threads 128 to 159, fails the bounds test, and writes
  nothing.

  Worse, the GPU may interrupt a block and resume it elsewhere. So `%warpid` and `%smid` say where a thread was at
  the moment of reading. Use them to study how work is spread. **Index data with `threadIdx` and `blockIdx` only.**

  ## What can be checked

  Which SM gets which block is the hardware's choice, and may differ from run to run. The simulator gives the blocks to
  the SMs in turn, which is just one possible order. So no single output is the right one, and the lab checks only what
  is promised:

  - the lane is `threadIdx.x % 32`, in a 1D block;
  - slot and SM are below their bounds;
  - all threads see the same `%gridid`.

  The rest it merely reports, in the result's message.

  Today the header `cuda/ptx` wraps many such lines, as in `cuda::ptx::get_sreg_smid()`. `asm` remains the way to any
  instruction that has no wrapper.

predict:
  question: >-
    A block of 128 threads has four warps. In a grid of hundreds of such blocks, can a thread read a %warpid of 9?
  answer: >-
    Yes. It numbers the warp slots of the SM, not the warps of the block. Three such blocks on one SM fill twelve
    slots between them.

try:
  - text: >-
      A single block of 1,024 threads. Its 32 warps share one SM: a block is never split. With the SM to itself,
      by-warpid can be right by luck, as it is on the simulator.
    set: {n: 1024, block: 1024}
    variant: by-index
    picture: launch
    expect:
      - {variant: by-index, verdict: correct, says: 1 block ran on 1 SM}
      - {variant: by-warpid, on: sim, verdict: correct}
  - text: >-
      The same threads as 32 blocks. Now they can spread out, and the picture shows which SM each one went to.
    set: {n: 1024, block: 32}
    variant: by-index
    picture: launch
    expect:
      - {variant: by-index, verdict: correct, says: 32 blocks ran on}
      - {variant: by-index, says: " SMs"}
  - text: >-
      Blocks of 40 threads. The first column, the lane, counts 0 to 31, then 0 to 7, and starts again. A warp never
      spans two blocks, so the lane follows threadIdx.x and not the index in the grid.
    set: {n: 20000, block: 40}
    variant: by-index
    picture: output
    expect: {variant: by-index, verdict: correct, says: "of 1,000 warps"}

source: italian/09-inline-ptx.cu

parameters:
  n: {about: threads that report, min: 1, max: 2^22, default: {gpu: 2^18, sim: 2^16}}

block: 128
grid: {cover: n, unit: rows}

buffers:
  places: {type: u64, rows: n, columns: 6, headings: [laneid, warpid, smid, gridid, nwarpid, nsmid]}

variants:
  - name: by-index
    about: Each thread finds its row from blockIdx and threadIdx, and writes its special registers there.
    steps:
      - {kernel: report, args: [places, n]}
  - name: by-warpid
    about: Finds its row from %warpid and %laneid instead.
    wrong:
      because: "%warpid is a slot in the SM. Warps in the higher slots compute an index outside their block."
      or_right_when: n < 256 * block.x || block.x > 512 # each block might have an SM to itself
    steps:
      - {kernel: report_by_warpid, args: [places, n]}

check: {reference: special-registers, numbers: [block.x], output: places}
bytes: 48 * n

expect:
  - {variant: by-index, verdict: correct, says: "%warpid differs from threadIdx.x / 32"}
  - {variant: by-warpid, verdict: wrong, says: never written}

exercise:
  task: |
    An addition can overflow into a **carry**, which C throws away. PTX can keep it:

    - `add.cc.u32 d, a, b;` adds, and saves the carry;
    - `addc.u32 d, a, b;` adds the saved carry too;
    - `addc.cc.u32 d, a, b;` does both.

    Write `add`, which adds two numbers of 96 bits, each held in three words, **with these instructions in inline
    PTX**. A carry out of the highest word is dropped.
  starter: italian/09-inline-ptx.starter.cu
  solution: italian/09-inline-ptx.solution.cu
  fails: wrong
  hints:
    - >-
      Add as on paper, from the lowest word up. Which word only gives a carry, which only takes one, and which does
      both?
    - >-
      The compiler knows nothing of the carry, and may move separate `asm` statements apart. Put all three
      instructions in one. Strings that stand side by side are joined, as always in C.
    - >-
      With the outputs `"+r"(a.low), "+r"(a.middle), "+r"(a.high)` and the words of `b` as inputs, the first
      instruction is `add.cc.u32 %0, %0, %3;`. Then come `addc.cc.u32` and `addc.u32`.
  buffers:
    a: {type: u32, rows: n, columns: 3, fill: {kind: uniform, low: 0, high: 4294967295}}
    b: {type: u32, rows: n, columns: 3, fill: {kind: uniform, low: 0, high: 4294967295}}
    sums: {type: u32, rows: n, columns: 3}
  check: {reference: add-with-carry, inputs: [a, b], output: sums}
  bytes: 36 * n
  steps:
    - {kernel: add_wide, args: [a, b, sums, n]}
  cases:
    - {n: 1, block: 1}
    - {n: 33, block: 32}
    - {n: 1001, block: 100}
    - {n: 2^14, block: 1024}
  require:
    - writes: [asm, __asm__, __asm]
      runs: addc
      because: The carry should pass from word to word in the hardware, through addc in inline PTX.
    # For __int128 the compiler itself writes addc, but of 64 bits.
    - when: n == 1
      holds: runs.addc.u32 + runs.addc.s32 >= 2
      because: Three words have two carries between them. Pass each through an addc of 32 bits, and compute neither in C.
