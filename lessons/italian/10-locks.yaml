format: 1
title: Locks
summary: One thread at a time, what that costs, and why it once hung a warp.
topics: [locks, memory fences]
requires: [atomics]
picture: details

theory: |
  ## One at a time

  `*total += value` is a load, an add and a store. Threads that do it at once overwrite each other, and updates are
  lost. [`atomicAdd`](lesson:slovak/01-histogram) fixes that for one word. To change several words together you need
  a **lock**, which lets one thread at a time into a piece of code. We guard only a sum, so that we can check it.

  The lock is a word, the **mutex**: 0 for free, 1 for taken. Looking and taking must be one step, or two threads
  could both find it free. `atomicCAS(p, a, b)`, *compare and swap*, stores `b` only if `*p` is `a`, and returns what
  it found.

  ```cuda
  // lock
  while (atomicCAS(mutex, 0, 1) != 0) {}
  __threadfence();

  *total += value;

  // unlock
  __threadfence();
  atomicExch(mutex, 0);
  ```

  One thread finds 0 and goes on. The rest **spin** in the loop until `atomicExch`, an atomic store, frees the mutex.

  ## The fences

  Other threads need not see your stores in the order in which you made them. The next owner could see the mutex
  free, and still read the old total.

  `__threadfence()` is a **fence**: for the whole GPU, this thread's accesses before it take effect before those
  after it. Unlike a barrier, it waits for no other thread. The fence in `unlock` sends the total out before the
  mutex is freed. The one in `lock` keeps the total from being read before the mutex is won. Old texts often omit
  both.

  ## A deadlock in one warp

  Let every thread take the lock, on a GPU from before Volta. A warp has one program counter. When its lanes diverge at
  a branch, it runs one side while the other waits.

  ```text
  lane 0        lanes 1 to 31
  wins          lose
  waits after   spin: is it free?
  the loop for  spin: is it free?
  the others    spin: ...
  ```

  Lane 0 cannot reach `unlock` until the others leave the loop, and they cannot leave until it does. That is a
  **deadlock**. The variant `before-volta` runs this on the simulator, which reports the hang. The old rule was
  therefore one locking thread in a warp, usually thread 0 of each block.

  Since Volta each lane has its own program counter, and a spinning lane lets the others run. The same source
  now completes. For an H100 the loop becomes this SASS, shortened a little:

  ```text
  again: YIELD
         ATOMG.E.CAS    the atomicCAS
         ISETP.NE       was it taken?
     @P0 BRA again      then go round
  ```

  The compiler has added `YIELD`, which lets the warp turn to its other lanes.

  ## Right, but slow

  A lock makes a parallel machine serial. Each turn takes several trips to memory, one after another, and the spinning
  threads slow the owner down. So take it seldom: `block-lock` adds up its block first, and queues once. And where one
  atomic does the job, use the atomic.

  Never put `__syncthreads()` inside a lock that each thread takes. The owner would wait for threads that wait for
  the owner, on any GPU.

predict:
  question: >-
    Without a lock, hundreds of threads each add their element to the total. Is the result slightly too low, or far
    too low?
  answer: >-
    Far too low. The 32 lanes of a warp load the same old total together, so at most one of their 32 additions
    survives. Warps can overwrite each other too.

try:
  - text: >-
      Two threads of one warp are enough. One of their two updates is lost without a lock, and before Volta the
      winner of the lock waits for the loser for ever.
    set: {n: 2}
    variant: no-lock
    picture: details
    expect:
      - {variant: no-lock, finding: race}
      - {variant: before-volta, finding: hang}
      - {variant: thread-lock, verdict: correct}
  - text: >-
      Give each thread a warp of its own, and before-volta completes. The deadlock needs two locking threads in the same
      warp.
    set: {n: 64, block: 1}
    variant: before-volta
    picture: details
    expect: {variant: before-volta, verdict: correct}
  - text: >-
      Small blocks make 32 times as many owners for block-lock, and its time rises with them. What a lock costs is
      the number of turns.
    set: {block: 4}
    variant: block-lock
    picture: details
    expect: {variant: block-lock, slower_than: defaults, by: 4}

source: italian/10-locks.cu

parameters:
  n: {about: elements, min: 1, max: 2048, default: {gpu: 1024, sim: 512}}

block: 128
grid: {cover: n}

buffers:
  in: {type: i32, count: n, fill: {kind: uniform, low: 1, high: 8}}
  total: {type: i32, count: 1}
  mutex: {type: i32, count: 1}

variants:
  - name: no-lock
    about: Every thread adds to the total, unguarded.
    wrong:
      when: n > 1
      because: threads read the same old total, and overwrite each other's additions.
    steps:
      - zero: total
      - {kernel: sum_unlocked, args: [in, total, n]}
  - name: thread-lock
    about: Every thread takes the lock.
    unusable: &crowd
      when: blocks > 2048 || block.y * block.z * grid.y * grid.z > 1
      because: too many threads could queue for the one lock. It takes at most 2,048 blocks, and only the x axis.
    steps: &each
      - zero: total
      - zero: mutex
      - {kernel: sum_thread_lock, args: [in, total, mutex, n]}
  - name: before-volta
    about: The same kernel, with the lanes of a warp in lock-step.
    lock_step: 1
    wrong:
      when: n > 1 && block.x > 1
      because: the lane that holds the lock waits for the rest of its warp, which spins until it lets go.
    unusable: *crowd
    steps: *each
  - name: block-lock
    about: One thread of each block takes the lock, with the block's sum.
    unusable: *crowd
    steps:
      - zero: total
      - zero: mutex
      - {kernel: sum_block_lock, args: [in, total, mutex, n]}
  - name: atomic
    about: No lock, but one atomicAdd for each thread.
    steps:
      - zero: total
      - {kernel: sum_atomic, args: [in, total, n]}

check: {reference: sum, inputs: [in], output: total}
bytes: 4 * n

expect:
  - {variant: no-lock, finding: race}
  - {variant: before-volta, finding: hang}
  - {variant: thread-lock, verdict: correct, runs: atom.cas}
  - {variant: [block-lock, atomic], faster_than: thread-lock, by: 10}

exercise:
  task: |
    The lesson's lock is unfair: whoever asks at the right moment wins, however long the others have waited. A
    **ticket lock** serves the threads in the order in which they ask. Each thread draws a number, and waits until that
    number is served.

    Write its `lock` and `unlock`, fences included, **without `atomicCAS`**. Leave the kernel as it is: every thread
    takes the lock, and adds to the total with a plain `+=`.
  starter: italian/10-locks.starter.cu
  solution: italian/10-locks.solution.cu
  fails: race
  given: sum_in_turn
  spread: false
  hints:
    - No two threads may draw the same ticket. `atomicAdd` returns the value that it found before adding.
    - >-
      The waiting loop must read `serving` from memory every time round. With a plain read the compiler may load it
      only once, so read it through a pointer to `volatile`.
    - >-
      `lock` takes `atomicAdd(&queue->next, 1)`, spins until `serving` equals that, and then fences. `unlock` fences
      first, and then adds 1 to `serving` with an atomic.
  unusable: *crowd
  buffers:
    in: {type: i32, count: n, fill: {kind: uniform, low: 1, high: 8}}
    total: {type: i32, count: 1}
    queue: {type: u32, count: 2}
  steps:
    - zero: total
    - zero: queue
    - {kernel: sum_in_turn, args: [in, total, queue, n]}
  cases:
    - {n: 1, block: 1}
    - {n: 31, block: 32}
    - {n: 9, block: 1}
    - {n: 101, block: 40}
    - {n: 256, block: 128}
  require:
    - avoids: atom.cas
      because: A ticket lock needs no compare and swap. Each thread draws its number with one atomic that cannot fail.
    - holds: thread_atomics <= 2 && global_atomics >= n
      because: >-
        In a ticket lock a thread draws its number once and only reads while it waits, so that threads are served in
        the order in which they came. One more atomic may serve the next number.
    - holds: thread_atomics + thread_stores >= 3
      because: A thread should draw its number from next with an atomic, and later serve the next number.
    # A load that acquires, or a write that releases, does the work of a fence.
    - holds: fences >= if(runs.ld.acquire, 0, n) + if(runs.st.release + runs.atom.release + runs.red.release, 0, n)
      because: >-
        It takes two fences. Without the one in lock, a thread may read the total before its turn has come. Without the
        one in unlock, the next turn may begin before the total is out.
