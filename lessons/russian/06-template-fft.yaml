format: 1
title: An FFT written by the compiler
summary: Template recursion turns a small Fourier transform into straight arithmetic on registers.
topics: [FFT]
requires: [template recursion]
variant: unrolled
picture: output
draw: bars

theory: |
  ## The spectrum

  The **discrete Fourier transform**, or DFT, tells how much of each frequency is in a signal of `N` samples:

  ```text
  X[k] = sum over j of  x[j] * w^(j k)
  ```

  Here `w` is the complex number that turns whatever it multiplies by 1/N of a circle, clockwise. Its powers are called
  **twiddles**. If the signal repeats `k` times, the turning matches it and the terms add up. Otherwise they
  cancel. The **power** at `k` is the squared length of `X[k]`.

  Each thread here has one signal of 16 samples: a square wave with some noise. The output has a column for each signal
  and a row for each frequency, and the picture draws one column as bars. Bar `tone` stands out, and so does its mirror
  image, bar `N - tone`. The wave's corners add lower bars at odd multiples of the tone.

  ## Half the size, twice

  The definition takes N² terms. The **fast Fourier transform**, or FFT, first finds the spectrum `E` of the even
  samples and `O` of the odd ones. Each pair of their values then gives two results, in a step called a **butterfly**:

  ```text
  E[k] -----------o---o  X[k]
                   \ /     = E[k] + t
                    x
                   / \
  O[k] * w^k = t -o---o  X[k + N/2]
                           = E[k] - t
  ```

  The halves are found in the same way, down to one sample, which is its own spectrum. For 16 points that makes 4
  levels of 8 butterflies, in place of 256 terms.

  ## As a template

  ```cuda
  template <int N, int STRIDE = 1>
  __device__ void fft(const Complex *in,
                      Complex *out) {
    if constexpr (N == 1) {
      out[0] = in[0];
    } else {
      fft<N/2, 2*STRIDE>(in, out);
      fft<N/2, 2*STRIDE>(in + STRIDE,
                         out + N/2);
      join<N>(out);
    }
  }
  ```

  `STRIDE` is 1 unless given, and doubling it picks every other sample. The rest uses the whole track. `Complex` has
  operators. `join` is a second recursion, which makes the N/2 butterflies.
  Every index is a constant, so both arrays live in registers. Even the twiddles are
  constants: a `constexpr` function sums their series while the kernel compiles.

  What is left in the PTX is loads, arithmetic and stores. Its only branch is the bounds test.

  `looped` makes the same butterflies for a size given at run time. It must work out indices and twiddles as it goes,
  and keep its array in local memory. `dft` follows the definition. The lab checks all three against a plain DFT in
  double precision on the CPU.

  ## Where it ends

  Each point takes two registers, and the code grows with every butterfly. So this suits a few dozen points. A large
  FFT is built from such small ones, with threads trading results through shared memory in between. For that, use
  NVIDIA's cuFFT library.

predict:
  question: >-
    looped and unrolled make the same 32 butterflies for a signal. Will they run about as many instructions?
  answer: >-
    No, looped runs several times as many. A butterfly is at most ten operations. Counting, addressing, going to local
    memory and finding sines take far more, and the template has left all of those to the compiler.

try:
  - text: >-
      One signal alone, so that the output is a single spectrum. With three periods, its peaks are bars 3 and 13.
    set: {signals: 1, tone: 3}
    variant: unrolled
    picture: output
    expect: {verdict: correct}
  - text: >-
      With 32 points, dft has four times the terms, and the FFT two and a half times the butterflies. The registers of
      unrolled grow, but it still needs no local memory.
    set: {levels: 5}
    variant: unrolled
    picture: compiler
    expect:
      - {variant: dft, slower_than: defaults, by: 3}
      - {variant: unrolled, holds: local_requests == 0 && registers > 40, faster_than: dft, by: 5}
  - text: >-
      With two points the recursion leaves a single butterfly: a sum and a difference. Read the whole of its PTX.
    set: {levels: 1, tone: 1}
    variant: unrolled
    picture: ptx
    expect:
      - {variant: unrolled, holds: warp_instructions < 40 * global_store_requests}

source: russian/06-template-fft.cu

parameters:
  signals: {about: signals of one thread each, min: 1, max: 2^22, default: {gpu: 2^19, sim: 2^12}}
  levels: {about: a signal has 2^levels points, min: 1, max: 5, step: 1, default: 4}
  tone: {about: periods of the square wave, min: 0, max: 16, step: 1, default: 2}

block: 128

let:
  points: 2^levels

grid: {cover: signals, unit: signals}

buffers:
  noise: {type: f32, rows: points, columns: signals, fill: {kind: uniform, low: -1, high: 1}}
  power: {type: f32, rows: points, columns: signals}

variants:
  - name: dft
    about: The definition, with a term for each sample and frequency.
    steps:
      - {kernel: spectrum_dft, args: [noise, power, signals, tone, points]}
  - name: looped
    about: An FFT in loops, for a size given at run time.
    steps:
      - {kernel: spectrum_looped, args: [noise, power, signals, tone, levels]}
  - name: unrolled
    about: An FFT by template recursion.
    steps:
      - {kernel: "spectrum_unrolled<{points}>", args: [noise, power, signals, tone]}

check:
  reference: square-wave-spectrum
  inputs: [noise]
  numbers: [tone]
  output: power
  absolute: 1e-3
  relative: 1e-5
bytes: 2 * 4 * points * signals

# A warp stores 16 times.
expect:
  - {variant: looped, faster_than: dft, by: 1.5, on: sim}
  - {variant: unrolled, faster_than: dft, by: 3}
  - {variant: unrolled, faster_than: looped, by: 1.3}
  - {variant: unrolled, holds: 16 * branches == global_store_requests && local_requests == 0, avoids: call}
  - {variant: unrolled, holds: 16 * warp_instructions < 600 * global_store_requests}
  - {variant: looped, runs: ld.local, holds: 16 * warp_instructions > 1800 * global_store_requests}

exercise:
  task: |
    The **Hadamard transform** is a simpler form of the DFT, in which every twiddle is +1 or -1. Result `k` is the sum
    of all `x[j]`, each with a minus sign if `j & k` has an odd number of 1 bits:

    ```text
    k = 0    a + b + c + d
    k = 1    a - b + c - d
    k = 2    a + b - c - d
    k = 3    a - b - c + d
    ```

    The starter follows that definition. Make `hadamard<N>` a fast transform, by template recursion.
    It must work **in registers**, with no local or shared memory. At 32 points the whole kernel may run
    600 instructions for a warp.
  starter: russian/06-template-fft.starter.cu
  solution: russian/06-template-fft.solution.cu
  fails: technique
  hints:
    - In the table, look for `a + b`, `a - b`, `c + d` and `c - d`. What are those the transforms of?
    - >-
      Split into the first half and the second, not into even and odd. Each half can then be transformed where it
      lies, and no stride is needed.
    - >-
      Under `if constexpr (N > 1)`, call `hadamard<N / 2>` on `x` and on `x + N / 2`. Then, in an unrolled loop,
      replace `x[k]` and `x[k + N / 2]` with their sum and their difference.
  buffers:
    in: {type: f32, rows: points, columns: signals, fill: {kind: whole, low: 1, high: 100}}
    out: {type: f32, rows: points, columns: signals}
  steps:
    - {kernel: "transform<{points}>", args: [in, out, signals]}
  check: {reference: hadamard, inputs: [in], output: out}
  cases:
    - {signals: 1, levels: 1}
    - {signals: 33, levels: 2, block: 7}
    - {signals: 1000, levels: 4, block: 256}
    - {signals: 2048, levels: 5}
  require:
    - when: levels == 5 && signals % block.x == 0 && block.x % 32 == 0
      holds: warp_instructions <= 600 * signals / 32
      because: Five levels of 16 butterflies are 160 additions. The definition takes about a thousand.
    - holds: local_requests == 0
      because: An index that is not known at compile time has put the array in local memory.
    - holds: shared_requests == 0
      because: Keep the signal in registers. No thread needs the values of another.
    - when: levels == 5
      recursive: transform
      because: >-
        Build the transform from two of half the size, by template recursion.
        Pass the next size as a template argument, not at run time.
