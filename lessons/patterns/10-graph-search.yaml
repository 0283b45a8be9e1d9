format: 1
title: Breadth-first search
summary: A search spreads through a maze level by level, and a queue lets the threads work only on the newest level.
topics: [graphs, breadth-first search, frontier queues]
requires: [atomics, privatization, stream compaction, CSR, double buffering, block votes]
variant: frontier
picture: output

theory: |
  ## Searching a maze

  A **graph** has vertices, and edges that join them. Ours is a maze: each open cell is a vertex, with an edge to each
  open cell beside it. A general graph would be stored as [CSR](lesson:patterns/09-sparse), with a row of neighbours for
  each vertex.

  **Breadth-first search** finds the shortest path from one vertex to all others. It gives each vertex a **level**. The
  start has level 1, its neighbours have level 2, and their new neighbours level 3:

  ```text
  5  4  3  #  7
  #  #  2  #  6       #  a wall
  3  2  1  #  5
  4  #  2  3  4
  ```

  The vertices of the newest level are the **frontier**. They can all be visited at once, but a level must be complete
  before the next begins. So each level is a launch. The kernel sets a flag if it has found anything, and the host
  launches again until the flag stays 0.

  ## A thread for every vertex

  `all-vertices` is **vertex-centric**: it has one thread per vertex. Each thread tests whether its vertex is in the
  frontier. If so, it gives the next level to the neighbours that have none. Two threads may find the same neighbour,
  but both store the same number.

  This is simple, but wastes work. Every launch reads the levels of all n² cells, although only a few are in the
  frontier.

  ## A queue for the frontier

  `frontier` keeps a list of the frontier's vertices, called a **queue**. It builds the next queue in a second buffer.
  That is [compaction](lesson:patterns/06-compaction) by an atomic.

  Now it matters when two threads find the same neighbour. It would be in the queue twice, and be visited twice. An
  atomic **compare-and-swap** lets only one thread add it:

  ```cuda
  if (atomicCAS(&levels[next],
                0, level + 1) == 0)
      queue[atomicAdd(size, 1)] = next;
  ```

  `atomicCAS` stores the new value only if it finds the 0, and returns what it found. Each vertex is now visited once,
  so the work is that of a serial search.

  ## Private queues

  Every `atomicAdd` there goes to the same counter. As with [the histogram](lesson:slovak/01-histogram), a private copy
  helps. In `private-queues`, a block collects its new vertices in shared memory. It then reserves room in the global
  queue with one atomic, and copies them there in coalesced stores. If the private queue is full, a vertex goes directly
  to the global one.

  ## The shape of the graph

  Compare the rows' counters first, and then their times. A maze has many levels with a small frontier each, so most of
  the time goes to launches and to copies of the flag. Less work then saves little time.

  A social network is the opposite: it has a few levels, and frontiers of millions. There the queues decide the time.

  For small frontiers, the fix is fewer launches. The exercise stays within one block, and
  [the next lesson](lesson:patterns/11-cooperative-groups) has a barrier for the whole grid.

predict:
  question: >-
    A maze of 31x31 cells has no walls, and the search starts in the middle. How many launches visit a level, and what
    shape does the frontier have?
  answer: >-
    31. A corner is 15 + 15 steps away, so it has level 31, and that launch finds nothing new. The frontier is a
    diamond, since no step is diagonal.
  try: 1

try:
  - text: >-
      With no walls, the cells of one shade form a diamond: each is the frontier of one launch.
    set: {n: 31, walls: 0}
    variant: frontier
    picture: output
    expect: {verdict: correct, holds: launches == 1 + 31}
  - text: >-
      The search now ignores half of the walls. It finds shorter paths, so there are
      fewer levels and larger frontiers.
    set: {n: 32, walls: 50}
    variant: frontier
    picture: output
    expect: {variant: frontier, holds: launches < 45}
  - text: >-
      Each level is one short launch. Between two of them, the host must also wait for the flag.
    set: {n: 9, walls: 0}
    variant: private-queues
    picture: timeline
    expect: {variant: private-queues, holds: launches == 1 + 9 && shared_atomics == 9 * 9 - 1}

source: patterns/10-graph-search.cu
data: {maze: patterns/10-maze.pgm}

parameters:
  n: {about: rows and columns, min: 1, max: 1024, default: {gpu: 1024, sim: 32}}
  walls: {about: percent of walls used, min: 0, max: 100, step: 10, default: 100}

block: 128
let: {dark: walls / 5}
grid: {auto: "ceil_div(4 * n, block.x)"}

buffers:
  ground: {type: u8, rows: n, columns: n, fill: {data: maze, fit: repeat, high: 100}}
  levels: {type: i32, rows: n, columns: n}
  queue: {type: i32, count: n * n}
  next_queue: {type: i32, count: n * n}
  sizes: {type: i32, count: 4098}
  more: {type: i32, count: 1}

variants:
  - name: all-vertices
    about: In each launch, every cell has a thread that tests whether it is in the frontier.
    grid: {cover: n * n, unit: cells}
    steps:
      - zero: levels
      - &start {kernel: start, grid: 1, block: 1, args: [levels, queue, sizes, n]}
      - kernel: visit_all
        args: [ground, dark, n, levels, level, more]
        repeat: {while_set: more, at_most: 4096, with: level}
  - name: frontier
    about: Threads take the frontier from a queue, and append to the next one by atomics.
    steps:
      - zero: levels
      - zero: sizes
      - *start
      - kernel: visit_frontier
        args: &queues [ground, dark, n, levels, level, queue, next_queue, sizes, more]
        repeat: &levels {while_set: more, at_most: 4096, with: level, swap: [queue, next_queue]}
  - name: private-queues
    about: Each block collects its new vertices in shared memory, and appends them together.
    steps:
      - zero: levels
      - zero: sizes
      - *start
      - {kernel: visit_privately, args: *queues, repeat: *levels}

check: {reference: grid-levels, inputs: [ground], numbers: [dark], output: levels}

expect:
  - {variant: all-vertices, holds: global_atomics == 0 && global_load_sectors > 5 * global_store_sectors}
  - {variant: frontier, holds: launches > 45 && global_atomics > 0 && shared_atomics == 0}
  - {variant: private-queues, holds: shared_atomics > 0}

exercise:
  task: |
    One block is enough for a small frontier. Then `__syncthreads()` can separate the levels, in place of a new launch.
    The starter's `search` searches the whole maze in that way, but reads every cell in every level.

    Give it a **frontier queue**, so that it visits each cell once, and share each frontier among the threads. The block
    may have any size. `queue` has room for all cells, so each new frontier can follow the last one there.
  starter: patterns/10-graph-search.starter.cu
  solution: patterns/10-graph-search.solution.cu
  fails: technique
  hints:
    - The frontier is `queue[begin]` up to `queue[end]`. New cells go after it, at a counter `tail` in shared memory.
    - Set a neighbour's level with `atomicCAS`. After a level, all threads must read `tail` before any thread adds to it again.
    - >-
      While `begin < end`, visit `begin + threadIdx.x` and so on. Then `__syncthreads()`, set `begin = end` and
      `end = tail`, and `__syncthreads()` again.
  buffers:
    ground: {type: u8, rows: n, columns: n, fill: {kind: whole, high: 70}}
    levels: {type: i32, rows: n, columns: n}
    queue: {type: i32, count: n * n}
  grid: {auto: 1}
  unusable:
    when: blocks > 1
    because: there is more than one block.
  steps:
    - zero: levels
    - {kernel: search, args: [ground, dark, n, levels, queue]}
  cases:
    - {n: 1}
    - {n: 8, walls: 70, block: 1}
    - {n: 25, walls: 100, block: 7}
    - {n: 40, walls: 40, block: 96}
    - {n: 96, walls: 0, block: 64}
  require:
    - when: walls == 0
      holds: all_loads <= 16 * n * n
      because: Take the cells from a queue, and put each into it only once.
    - when: walls == 0
      holds: thread_shared_bytes <= n * n
      because: Take the cells from a queue. Do not read all cells in every level, not even from shared memory.
    - when: walls == 0
      holds: thread_loads <= 4 * solution.thread_loads + 400
      because: Share each frontier among the threads of the block.
