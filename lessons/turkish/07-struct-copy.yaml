format: 1
kind: program
title: Copying structs
summary: A vector of structs travels in one copy, but what its pointers point to stays behind.
topics: [structs, pointers]
requires: [device memory, copies]
picture: details

theory: |
  ## Structs are bytes too

  `cudaMemcpy` knows nothing of types. It moves bytes, and host and device lay a struct out alike. So an array of
  structs travels just as an array of `int` does.

  ```cuda
  struct Student {
    int marks[4];
    int total;
  };
  ```

  This lesson's kernel has a thread for each student, which adds up the marks and stores the total.

  ## A std::vector

  C++ programs seldom call `malloc`. They use `std::vector`, an array that knows its length and frees itself. The
  element's type goes in angle brackets.

  ```cuda
  std::vector<Student> students(n);
  ```

  That makes `n` students, all zero. `students[i]` is one of them, `students.size()` is their number, and
  `students.push_back(s)` adds one at the end. They lie side by side in memory, starting at `students.data()`.

  ```cuda
  size_t bytes =
      students.size() * sizeof(Student);
  cudaMalloc(&d_students, bytes);
  cudaMemcpy(d_students, students.data(),
      bytes, cudaMemcpyHostToDevice);
  ```

  Do not copy from `&students`, or measure `sizeof(students)`. The vector itself is only a small handle that points to
  its elements. Its functions are host code too, so the kernel gets a plain pointer and a count. This is the variant
  `inside`.

  ## A pointer does not travel

  Now change one line, so that the marks come from `malloc`:

  ```cuda
  struct Student {
    int *marks;
    int total;
  };
  ```

  The same copy succeeds, and the same kernel compiles. But the struct now holds only an address, and that is all
  that was copied. This is a **shallow copy**.

  ```text
      host               device
  ┌───────────┐  copy  ┌───────────┐
  │ total     │ ─────▶ │ total     │
  │ marks ●   │        │ marks ●   │
  └───────┼───┘        └───────┼───┘
          ▼                    │
     [7 9 6 8] ◀───────────────┘
               still points here
  ```

  When the kernel follows the pointer, it accesses the host's memory and **faults**: it is stopped, as a C program
  is by a segmentation fault. The copy after it returns "an illegal memory access was encountered". The variant
  `shallow` ends that way. A `std::string` or `std::vector` as a member has the same trouble, since each hides a
  pointer.

  Some newer systems do let a GPU follow host pointers: NVIDIA's Grace Hopper, and Linux with heterogeneous memory
  management (HMM). The program then works, but only there, so the lab still reports it.

  ## A deep copy

  To fix it, send the marks first. Store their **device** address in the struct, and only then copy the struct. The
  host may hold such an address, and even add to it, as long as it does not read through it.

  The variant `deep` does this for one student after another. It is correct, but look at its copies. Each has a
  fixed cost however small it is, and there is one for every student. The row's time does not even include
  the `cudaMalloc` that goes with each.

  So keep data inside the struct where you can. Where the lengths differ, gather the small arrays into one large one.
  That is the exercise.

predict:
  question: >-
    In shallow, the structs that go to the device hold host pointers. Where does the trouble first show: in the
    compiler, in the copy to the device, or in the kernel?
  answer: >-
    In the kernel. To the compiler one int * is like another, and to cudaMemcpy a pointer is eight bytes like any
    others. Nothing is wrong until a thread follows it.

try:
  - text: >-
      One student is enough for shallow's fault. Compare the bytes in a Student with the row above: 20 with the marks
      inside, and 16 with a pointer and some padding, however many marks it points to.
    set: {n: 1}
    variant: shallow
    expect:
      - {variant: shallow, finding: out-of-bounds}
      - {variant: inside, verdict: correct, prints: "Student: 20"}
      - {variant: deep, verdict: correct, prints: "Student: 16"}
  - text: >-
      With 2,000 students inside still makes two copies. deep makes 2,002, and takes more than ten times as long.
    set: {n: 2000}
    variant: deep
    expect:
      - {variant: inside, holds: copies == 2, faster_than: deep, by: 10}
      - {variant: deep, holds: copies == 2002}
  - text: >-
      Launch a single block of 32. All 500 structs still travel both ways, but only 32 come back with a total, so the
      sum is wrong.
    set: {n: 500, grid: 1, block: 32}
    variant: inside
    expect:
      - {variant: [inside, deep], verdict: wrong, prints: "sum: 2176"}
      - {variant: inside, holds: bytes_to_device == 20 * n && bytes_to_host == 20 * n}

source: turkish/07-struct-copy.cu

parameters:
  n: {about: students, min: 1, max: 2^14, default: {gpu: 1024, sim: 512}}

block: 256
grid: {cover: n, unit: students}

variants:
  - name: inside
    about: The marks are an array inside the struct.
    args: [grid.x, block.x, n]
  - name: shallow
    about: The marks are behind a pointer, and only the structs are copied.
    source: turkish/07-struct-copy-shallow.cu
    wrong: {because: "the structs were copied, but their pointers still lead to the host's memory."}
    args: [grid.x, block.x, n]
  - name: deep
    about: Each student's marks are copied too, and the pointer leads to the copy.
    source: turkish/07-struct-copy-deep.cu
    args: [grid.x, block.x, n]

check:
  lines: {sum: 2 * n * (n - 1) + 6 * n}

expect:
  - {variant: inside, verdict: correct, holds: copies == 2, faster_than: deep, by: 5}
  - {variant: shallow, finding: out-of-bounds}
  - {variant: shallow, on: sim, prints: an illegal memory access}
  - {variant: deep, verdict: correct, holds: copies == n + 2}

exercise:
  task: |
    Now each student has a different number of marks, behind a pointer. The starter's `find_totals` makes a shallow
    copy. Fix it, with **at most four copies in all**, however many students there are.

    The totals must come from the GPU. Afterwards each student's `marks` must still point where it did, since the host
    goes on using it. Leave `main` as it is.
  starter: turkish/07-struct-copy.starter.cu
  solution: turkish/07-struct-copy.solution.cu
  fails: out-of-bounds
  given: main
  hints:
    - One copy moves one contiguous range of memory. Gather all the marks into one `std::vector<int>` first.
    - >-
      Once that pool is on the device, a student's marks start at its address plus the number of marks before theirs.
      The host can work that out. Where will you store it, if `students[i].marks` must not change?
    - >-
      Make a second vector of students. In each, set `marks = next`, where `next` starts at `d_pool` and goes up by each
      `count`. Send that vector to the kernel, copy it back, and take only `total` from it.
  args: [grid.x, block.x, n, seed]
  check:
    lines: {right totals: n, host pointers kept: n}
  cases:
    - {n: 1}
    - {n: 7, block: 4}
    - {n: 267, block: 33}
    - {n: 3001, block: 1024}
  require:
    - holds: launches > 0
      because: A kernel should add up the marks.
    # A student has five marks on average, and a warp's load reads up to 32.
    - when: n > 1000
      holds: 32 * global_load_requests >= 4 * n
      because: The kernel should read every mark. The host only gathers them, and adds nothing up.
    - when: n > 1000
      holds: host_sectors <= n
      because: Copy the marks to the device. The kernel should not read them from the host's memory.
    - holds: copies <= 4
      because: Every copy has a fixed cost. Gather all the marks, and send them in one.
    - holds: calls.cudaMallocManaged <= 4
      because: Managed memory for each student still means a copy for each. Gather all the marks in one array.
