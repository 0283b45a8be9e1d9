format: 1
kind: program
title: Timing with events
summary: One kernel and three ways to time it, of which one is wrong.
topics: [events, timing]
requires: [synchronization]
picture: timeline
time: printed
host_clock: modelled

theory: |
  ## The kernel that took no time

  The obvious way to time a kernel is to read a clock before and after:

  ```cuda
  double start = host_ms();
  walk<<<grid, block>>>(places, n, steps);
  double ms = host_ms() - start;
  ```

  This gives some microseconds, whatever the kernel does. A launch returns at once, so you have timed the launch and not
  the work. Many false speed-ups come from this mistake.

  Put `cudaDeviceSynchronize` before the second reading and the time is right. It also includes the launch and the
  host's waking up, which matters only for short kernels. Wait before the first reading too, or you will count
  earlier work that was still in the queue.

  ```text
  host    launch─wait··········─▶
  GPU           ████████████
  clock   ├────┤
  + wait  ├────────────────────┤
  events       ├────────────┤
  ```

  ## Let the GPU measure

  An **event** is a marker that you put in the GPU's queue. When the GPU gets to it, it notes the time.

  ```cuda
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  cudaEventRecord(start);
  walk<<<grid, block>>>(places, n, steps);
  cudaEventRecord(stop);

  float ms;
  cudaEventSynchronize(stop);
  cudaEventElapsedTime(&ms, start, stop);
  ```

  `cudaEventRecord` returns at once, like a launch. So `stop` has no time until the GPU has got there, and
  `cudaEventSynchronize` waits for just that. Ask too early and you get `cudaErrorNotReady`.

  The result is in **milliseconds**, with a resolution of about half a microsecond. An event may be recorded again,
  which replaces its time. `cudaEventDestroy` frees it.

  The gain is that the host need not stop at the places that it times. It can mark many points in a long queue, and
  collect the times at the end.

  ## Warm up first

  The first time is not like the others. A program's first CUDA call sets up the device, which took about [0.3](?) s on
  an H200. A kernel's code is loaded at its first launch, where older versions of CUDA loaded all of it at the start.
  And an idle GPU lowers its clock.

  So launch the kernel once before you time it. This program does so with 0 steps, which is enough to load it. For a
  figure that you will publish, warm up with real work, time many runs, and give the median.

  ## Reading the results

  In this lesson a row's time is **what the program printed**, right or not. The kernel is the same in all three
  rows, and its own time is in the list of launches. The shortest time is the wrong one.

  On the simulator all three times are estimates. The host's clock is modelled as well in this lesson, since a real
  one would show how long your CPU took to simulate the kernel. The model has no cost for a first launch.

predict:
  question: >-
    You give every thread four times as many steps. What happens to the time that the host's clock shows without a
    wait?
  answer: >-
    Nothing. It is the time to put one launch in the queue, and that does not depend on the work. A time that does
    not grow with the work is the sign of a missing wait.
  try: 1

try:
  - text: >-
      Four times the steps. The two right times grow about four times, and the clock without a wait still shows only
      the launch.
    set: {steps: 32000}
    expect:
      - {variant: [clock-and-wait, events], slower_than: defaults, by: 2.5}
      - {variant: clock-alone, faster_than: events, by: 15}
  - text: >-
      With almost no work, all three show the cost of launching and measuring. Even events report more than the kernel
      took. Time a short kernel many times in a row, and divide.
    set: {n: 32, steps: 1}
    expect:
      - {variant: [clock-and-wait, events], holds: 3 * time_ns > 2 * kernel_ns}
      - {variant: clock-and-wait, on: sim, slower_than: events, by: 1.1}
  - text: >-
      Leave out the warm-up. On a GPU the timed launch must now load the kernel, and clock-alone jumps. The simulator
      does not model that, and shows no change.
    set: {warm_up: "no"}
    expect:
      - {variant: clock-alone, on: gpu, slower_than: defaults, by: 1.5}
      - {on: sim, close_to: defaults, by: 1.05}

source: turkish/14-events.cu

parameters:
  n: {about: threads that walk, min: 1, max: 2^22, default: {gpu: 2^20, sim: 256}}
  steps: {about: for each thread, min: 1, max: 32000, default: 8000}
  warm_up: {about: launch once before timing, choices: ["no", "yes"], default: "yes"}

block: 256
grid: {cover: n}

variants:
  - name: clock-alone
    about: The host's clock with no wait. It times only the launch.
    args: [grid.x, block.x, n, steps, warm_up, 0]
  - name: clock-and-wait
    about: The host's clock, read after cudaDeviceSynchronize.
    args: [grid.x, block.x, n, steps, warm_up, 1]
  - name: events
    about: Two events around the launch.
    args: [grid.x, block.x, n, steps, warm_up, 2]

check:
  lines: {last place: (n - 1 + steps) % n}

expect:
  - {variant: clock-alone, faster_than: events, by: 5}
  - {variant: clock-and-wait, close_to: events, by: 1.3}
  - {variant: events, holds: 10 * time_ns > 8 * kernel_ns && 10 * time_ns < 13 * kernel_ns}

exercise:
  task: |
    `train` runs four laps. Each is a jog and then a sprint, which has a third of the jog's steps. It should return
    **the time of the four sprints together**, without the jogs.

    Keep the eight launches. The laps do not all take the same time, so measure every sprint. A host clock between
    waits can do that, but stops the host in every lap. Use events, and see that you need no wait inside the loop.
  starter: turkish/14-events.starter.cu
  solution: turkish/14-events.solution.cu
  fails: technique
  given: [walk, main]
  hints:
    - An event that is recorded after the jog gets its time when the jog has ended, however early the host queued it.
    - >-
      Recording an event again replaces its time. If you do not wait in each lap, each lap needs its own pair of
      events.
    - >-
      Create `start[LAPS]` and `stop[LAPS]`, and record a pair around each sprint. After the loop, wait for the last
      `stop`, and add up `cudaEventElapsedTime` over the pairs.
  args: [grid.x, block.x, n, steps]
  check:
    lines: {last place: (n - 1 + steps) % n}
  cases:
    - {n: 1, steps: 20000}
    - {n: 33, block: 32, steps: 16001}
    - {n: 5, block: 3, steps: 16003}
    - {n: 90, block: 128, steps: 16000}
  require:
    - holds: launches.walk == 8
      because: Keep the four jogs and the four sprints.
    - holds: calls.cudaEventRecord + calls.cudaEventRecordWithFlags >= 8 && calls.cudaEventElapsedTime >= 4
      because: Record an event before and after each sprint, and ask for the time between them.
    - holds: waits_between_launches == 0
      because: Give each lap its own events, and wait only once, after the loop.
    - holds: calls.cudaEventCreate + calls.cudaEventCreateWithFlags >= 8
      because: Recording an event again replaces its time, so each lap needs its own pair of events.
    - holds: timed_waits <= 3
      because: Take the sprints' time from the events, and not from a host clock.
    # With the detour in the third lap, the sprints are 7 of 19 parts of the work.
    - on: sim
      holds: 100 * time_ns > 35 * kernel_ns
      because: The printed time is too short for four sprints. Does it cover the work, and every lap?
    - on: sim
      holds: 100 * time_ns < 40 * kernel_ns
      because: The printed time is too long for four sprints. Does it count the jogs, or one sprint several times?
