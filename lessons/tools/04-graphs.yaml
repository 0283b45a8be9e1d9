format: 1
kind: program
title: CUDA graphs
summary: Record a chain of small kernels once, and launch all of it with one call.
topics: [CUDA graphs, stream capture]
requires: [streams, timing]
picture: timeline
time: printed
host_clock: modelled

theory: |
  ## When the host is the limit

  Each launch [costs a few microseconds](lesson:russian/03-launch-overhead), on the host and on the GPU. An empty kernel
  was measured at [3.1](?) µs on an H100. A language model runs hundreds of short kernels for each word, so the GPU can
  finish each one before the host has launched the next. The timeline then has gaps:

  ```text
  launches
  host  L───L───L───L───L───L───
  GPU     █   █   █   █   █   █

  graph
  host  G───
  GPU     ██████
  ```

  [Fusion](lesson:ml/01-fusion) removes launches by rewriting kernels. A **graph** leaves the kernels as they are. It
  describes them and their order once, so that one call can launch them all.

  ## Capture, instantiate, launch

  The easy way to make a graph is **stream capture**. Between two calls, work for
  [the stream](lesson:turkish/15-streams) is recorded and does not run:

  ```cuda
  cudaStreamBeginCapture(stream,
      cudaStreamCaptureModeGlobal);
  first<<<grid, block, 0, stream>>>(d);
  second<<<grid, block, 0, stream>>>(d);
  cudaStreamEndCapture(stream, &graph);

  cudaGraphInstantiate(&exec, graph, 0);

  for (int r = 0; r < rounds; r++)
    cudaGraphLaunch(exec, stream);
  ```

  Each kernel, copy or memset becomes a **node**. An **edge** between two nodes says which must run first.
  **Instantiation** checks the graph and makes an **executable graph**, which is ready to launch. That takes longer than
  launching the kernels one by one, so a graph helps only if you launch it many times.

  A row's time is that of all rounds, by the host's clock, after one round to warm up. It leaves out the capture and the
  instantiation. On the simulator it is an estimate, marked `~`.

  ## What is recorded

  A graph keeps each launch's grid, block and **argument values**. It does not keep the data behind a pointer, nor any
  of your host code.

  | between launches you change | the graph sees it |
  | --- | --- |
  | the data in a buffer | yes |
  | a variable that was an argument | no |
  | a pointer, to another buffer | no |
  | the condition of a host's `if` | no |

  So use the same buffers in every round, and keep what changes in device memory. Or give the executable graph new
  arguments with `cudaGraphExecUpdate`, which costs less than a new one.

  ## Rules of a capture

  - Capture a stream that you created. The legacy default stream, stream 0, cannot be captured. So every launch must
    name your stream.
  - Do not wait for that stream, since nothing runs in it. Use `cudaMemcpyAsync` in place of `cudaMemcpy`.
  - Call `cudaMalloc` before the capture.

  A call that breaks a rule fails, and so does `cudaStreamEndCapture`.

  A graph saves only the cost of launching. If the timeline has no gaps, a graph saves little.

predict:
  question: >-
    The graph is clearly faster here. Is that still true if each kernel runs many times as long?
  answer: >-
    No. It saves at most a few microseconds per kernel, for short and long kernels alike. With long kernels the host
    makes the next launch while the GPU still works, so there is no gap to remove.
  try: 1

try:
  - text: >-
      The kernels are long. The timeline of the row launches now has almost no gaps, and the graph gains little.
    set: {n: 32, steps: 2^14, kernels: 4, rounds: 4}
    variant: launches
    expect: {variant: graph, close_to: launches, by: 1.3}
  - text: >-
      There are four times as many kernels, and the graph still needs one call per round. Zoom into both timelines with
      i, and compare the gaps.
    set: {kernels: 64}
    variant: graph
    expect: {variant: graph, faster_than: launches, by: 1.3}

source: tools/04-graphs.cu

parameters:
  n: {about: elements, min: 1, max: 2^20, default: 256}
  steps: {about: additions for each element, min: 1, max: 2^14, default: 1}
  kernels: {about: kernels in a round, min: 1, max: 64, default: 16}
  rounds: {min: 1, max: 15, step: 1, default: {gpu: 15, sim: 4}} # so that the count stays exact in a float

block: 256
grid: {cover: n}

variants:
  - name: launches
    about: The host launches every kernel.
    args: [grid.x, block.x, n, steps, kernels, rounds, 0]
  - name: graph
    about: Recorded once, and launched once for each round.
    args: [grid.x, block.x, n, steps, kernels, rounds, 1]

check:
  lines: {sum: n * (rounds + 1) * kernels * steps}

expect:
  - {variant: graph, faster_than: launches, by: 1.3}

exercise:
  task: |
    `run` launches two kernels in each round. **Capture one round as a graph, instantiate it once, and launch it once
    for each round.** The host must launch no kernel by itself in the loop, and must not wait there.

    `add_round` needs the round's number, which is different in each launch. You may change that kernel and add
    others. Both kernels must still do their work in every round, in the same order.
  starter: tools/04-graphs.starter.cu
  solution: tools/04-graphs.solution.cu
  fails: technique
  given: [subtract_one, main]
  hints:
    - Which value of `round` does the graph hold after the capture? What can change from one launch to the next?
    - >-
      Keep the number in device memory, and pass a pointer to it. Another node of the graph can add 1 to it.
    - >-
      Allocate and zero an `int` before the capture. Capture a kernel of one thread that adds 1 to it, and then the two
      kernels, all in your own stream. After the loop of `cudaGraphLaunch`, wait for that stream.
  args: [grid.x, block.x, n, rounds + seed % 4]
  check:
    lines:
      sum: n * (rounds + seed % 4) * (rounds + seed % 4 - 1) / 2
      first element over all rounds: ((rounds + seed % 4)^3 - (rounds + seed % 4)) / 6
  cases:
    - {n: 1000, rounds: 5}
    - {n: 1, rounds: 2}
    - {n: 33, block: 7, rounds: 3}
    - {n: 3000, block: 1024, rounds: 15}
  require:
    - holds: calls.cudaGraphLaunch == solution.calls.cudaGraphLaunch
      because: Launch the graph once for each round.
    - holds: calls.cudaGraphInstantiate + calls.cudaGraphInstantiateWithFlags + calls.cudaGraphInstantiateWithParams == 1
      because: Instantiate the graph once, before the loop.
    - holds: calls.cudaStreamBeginCapture > 0
      because: Make the graph by capturing a stream.
    - when: rounds == 15
      holds: calls.cudaLaunchKernel <= 8 + 4 * rounds * min(calls.cudaGraphExecUpdate, 1)
      because: Let the graph launch the kernels, and not the host.
    - holds: launches.subtract_one >= solution.launches.subtract_one && launches.add_round >= solution.launches.add_round
      because: Both add_round and subtract_one should run in every round.
    - when: rounds == 15
      holds: waits_between_launches <= 2
      because: Do not wait in the loop. The stream keeps the rounds in order.
