format: 1
kind: program
title: Errors
summary: CUDA fails in silence unless you ask, and some errors come late or stay.
topics: [errors]
requires: [device memory]
picture: details

theory: |
  ## Nothing stops by itself

  When a CUDA call fails, it prints nothing and your program goes on. The variant `silent` makes a mistake, prints a
  sum of 0 where it should be `n`, and exits as if all were well. The lab points at the cause, but outside the lab
  that 0 is all you would get.

  Nearly every call returns a `cudaError_t`, which is `cudaSuccess` or the reason for failing. `cudaGetErrorString`
  puts it into words. Test every one, with a macro to keep it short:

  ```cuda
  #define CHECK(call) \
    check(call, #call, __LINE__)

  CHECK(cudaMalloc(&d_data, bytes));
  ```

  `#call` is the call's own text. On an error, `check` prints that with the line and the reason, and exits. The variant
  `checked` is the same program with these added. The setting `mistake` chooses what both get wrong.

  ## Errors at launch

  A launch has no return value. If it is refused, say for too large a block, the runtime notes the reason as its
  **last error**, and you have to fetch it.

  ```cuda
  fill_ones<<<grid, block>>>(d_data, n);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  ```

  Waiting does not find this error. A refused kernel never started, so the wait succeeds. Older texts give the reason as
  "invalid configuration argument"; CUDA 13 says "invalid argument".

  Every failed call sets the last error, and later successes leave it there. `cudaGetLastError` returns it **and clears
  it**, while `cudaPeekAtLastError` only looks. So an old error can be mistaken for the launch's.

  ## Errors that come later

  A launch returns before the kernel has run. If a thread then follows a bad pointer, the host has already moved on.

  ```text
  host                  device
  launch ─────────────▶ starts
  last error: none        │
  wait ...              fault!
   ◀── illegal access ────┘
  cudaMemcpy: illegal access
  cudaFree:   illegal access
  ```

  The fault is reported by some later call, usually the next one that waits. When a correct `cudaMemcpy` reports an
  illegal memory access, suspect the kernel before it.

  That is why there are two checks after the launch. The first is cheap, so always keep it. The second makes the host
  wait, and is for finding out which kernel is at fault. Running with `CUDA_LAUNCH_BLOCKING=1` in the environment makes
  every launch wait, with no change to the source.

  ## Sticky errors

  A refused launch, a bad argument or a lack of memory harms nothing. The call is not carried out, and the next one
  can succeed.

  A fault in a kernel is **sticky**. Nothing on the device can be trusted after it, so every call that needs the device
  returns the same error, and `cudaGetLastError` does not clear it. The only fix is to end the process and start again.

  The variant `trace` prints the status of every call and never stops, so you can see both kinds.

predict:
  question: >-
    A launch asks for 2,048 threads in a block, and is refused. What does the cudaDeviceSynchronize after it return?
  answer: >-
    cudaSuccess. No kernel started, so there was nothing to wait for and nothing to go wrong. The copy after it succeeds
    too. Only cudaGetLastError tells of the refusal, as the variant trace shows.

try:
  - text: >-
      Give the copy the wrong direction. That call itself returns the error, and checked names it. In trace, the
      cudaFree after it succeeds: this error is not sticky.
    set: {mistake: copy}
    variant: trace
    expect:
      - {variant: silent, verdict: wrong, prints: "sum: 0"}
      - {variant: checked, verdict: error, prints: "direction): invalid argument"}
      - {variant: trace, prints: "direction)\n  -> invalid argument\ncudaFree(d_data)\n  -> no error"}
  - text: >-
      Hand the kernel a null pointer. The launch is accepted, and the fault comes later. In trace, the wait reports it,
      and so do the copy and even cudaFree.
    set: {mistake: kernel}
    variant: trace
    expect:
      - {variant: silent, finding: out-of-bounds, prints: "sum: 0"}
      - {variant: checked, verdict: error, prints: an illegal memory access}
      - {variant: trace, on: sim, prints: "cudaGetLastError()\n  -> no error"}
      - {variant: trace, prints: "cudaDeviceSynchronize()\n  -> an illegal memory access"}
      - {variant: trace, prints: "direction)\n  -> an illegal memory access"}
      - {variant: trace, prints: "cudaFree(d_data)\n  -> an illegal memory access"}
  - text: Make no mistake. All three print the right sum, and the checks have nothing to say.
    set: {mistake: none}
    variant: checked
    expect: {verdict: correct, holds: findings == 0}
  - text: >-
      Launch too few blocks. Every call succeeds, and the sum is still wrong. CUDA reports what it cannot do, and cannot
      know what you meant. Check the results too.
    set: {mistake: none, grid: 1}
    variant: trace
    expect: {verdict: wrong, prints: "sum: 256", holds: findings == 0}

source: turkish/08-errors.cu

parameters:
  mistake: {about: where the program goes wrong, choices: [none, launch, copy, kernel], default: launch}
  n: {about: elements, min: 1, max: 2^24, default: {gpu: 2^20, sim: 2^12}}

block: 256
grid: {cover: n}

variants:
  - name: silent
    about: Looks at no status.
    source: turkish/08-errors-silent.cu
    args: [grid.x, block.x, n, mistake]
    wrong: {when: mistake != 0, because: "the program never asks whether a call worked, and prints a sum all the same."}
  - name: checked
    about: Checks every call, and stops at the first error.
    args: [grid.x, block.x, n, mistake, 0]
    wrong: {when: mistake != 0, because: "the mistake is the same, but this program stops and says where it showed."}
  - name: trace
    about: Prints the status of every call, and continues.
    args: [grid.x, block.x, n, mistake, 1]
    wrong: {when: mistake != 0, because: "the mistake is the same, and the output shows which calls report it."}

check:
  lines: {sum: n}

expect:
  - {variant: silent, verdict: wrong, finding: invalid-launch, prints: "sum: 0"}
  - {variant: checked, verdict: error, prints: "cudaGetLastError(): invalid"}
  - {variant: trace, prints: "cudaGetLastError()\n  -> invalid"}
  - {variant: trace, prints: "cudaDeviceSynchronize()\n  -> no error"}

exercise:
  task: |
    Not every error should end a program. This one has a list of sizes that it would like to allocate, largest first,
    and the first few may be more than any GPU has.

    Write `allocate_first`, which tries them in order and returns the index of the first that works. For each refusal,
    print a line with `refused: ` and then CUDA's own words for the error. The rest of the program must then run to its
    end, so **leave `main` and its checks as they are**.
  starter: turkish/08-errors.starter.cu
  solution: turkish/08-errors.solution.cu
  fails: error
  given: [fill_ones, main]
  hints:
    - "`CHECK` exits. Keep the status of `cudaMalloc` in a variable, and decide for yourself what to do."
    - Does `main` now say that a launch is out of memory? The launch is fine. Where does that check get its answer from?
    - >-
      In a loop, return `i` if the status is `cudaSuccess`. Otherwise print `cudaGetErrorString(status)`, and call
      `cudaGetLastError()` to clear the error that you have dealt with.
  args: [grid.x, block.x, n, (seed + 2) % 4]
  check:
    lines: {choice: (seed + 2) % 4, sum: n}
    counts: {"refused: out of memory": (seed + 2) % 4}
  cases:
    - {mistake: none, n: 1}
    - {mistake: none, n: 33, block: 7}
    - {mistake: none, n: 1000, block: 64}
    - {mistake: none, n: 50001, block: 1024}
  require:
    # With room for a small allocation of the answer's own, but not for the list's last size, which is 4n.
    - holds: >-
        asked_bytes >= 2^49 * ((seed + 2) % 4) * ((seed + 2) % 4 + 1) + 8 * n &&
        asked_bytes < 2^49 * ((seed + 2) % 4) * ((seed + 2) % 4 + 1) + 2^30 &&
        (n == 1 || asked_bytes % 2^30 != 12 * n)
      because: >-
        Ask the device for the sizes of the list in turn, and stop at the first that it grants. Only it knows what it
        has room for.
    - when: (seed + 2) % 4 > 0
      holds: calls.cudaGetErrorString > 0
      because: The words for the error should be CUDA's own.
