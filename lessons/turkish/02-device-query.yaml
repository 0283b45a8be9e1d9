format: 1
kind: program
title: Asking the device
summary: Which driver, which toolkit and which GPU you have, and how to find out.
topics: [device properties, deviceQuery, nvidia-smi, driver and toolkit]
requires: [threads and blocks]
picture: details

theory: |
  ## Whose answers these are

  This lesson's program launches nothing, so its rows have no times. It only asks questions. **Look at the title bar**
  before you believe the answers. If it names a GPU, they are your machine's own. If it says that the GPU is
  simulated, the device's name says so too, and they come from a **profile**, a stored description of that card. The
  simulator needs no driver, and repeats the toolkit's version in its place. Only the toolkit's version and the file in
  `/proc` are always this machine's.

  ## Driver and toolkit

  Two separate things get installed.

  ```text
  your program
       │
  runtime library   ┐ toolkit: builds
  (nvcc, headers)   ┘ programs
       │
  libcuda.so        ┐ driver: runs
  kernel module     ┘ them
       │
      GPU
  ```

  The **toolkit** holds the compiler `nvcc`, the headers, and the **runtime** library with such functions as
  `cudaDeviceSynchronize`. It needs no GPU, and its versions look like 13.0. The **driver** controls the card. Its
  versions look like 580.65.06.

  A newer driver runs programs from older toolkits. The reverse has a limit: CUDA 12 needs driver 525 or later, and
  CUDA 13 needs 580.

  ## From the shell

  On Linux, `cat /proc/driver/nvidia/version` names the driver that is loaded. If the file is missing there is
  usually none, though WSL and some containers do without it. The variant `versions` reads it for you.

  `nvidia-smi` comes with the driver, and prints a wide table. These are the fields to find, with made-up values:

  | field | example |
  | --- | --- |
  | Driver Version | 580.65.06 |
  | CUDA Version | 13.0 |
  | Name | NVIDIA H100 |
  | Memory-Usage | 512MiB / 81559MiB |
  | GPU-Util | 37% |
  | Processes | who is using it |

  Two of them mislead. `CUDA Version` is the newest CUDA that the driver fully supports, and shows even if no toolkit
  is installed; ask `nvcc --version` for yours. `GPU-Util` is the share of the time in which some kernel was running.
  One busy thread can hold it at 100%.

  ## From a program

  ```cuda
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  printf("%s\n", gpu.name);
  ```

  NVIDIA's sample `deviceQuery` prints all of these properties. Devices are numbered from 0, and `cudaGetDeviceCount`
  says how many there are. The variant `properties` prints the fields that matter first:

  - `major` and `minor` are the **compute capability**, the version of the hardware: 7.5 for a T4, 9.0 for an H100.
    It has nothing to do with the toolkit's version.
  - `multiProcessorCount` counts the SMs.
  - `totalGlobalMem` is the GPU's own memory, in bytes.
  - `warpSize` is 32 and `maxThreadsPerBlock` 1,024 on every current card.
  - `maxThreadsPerMultiProcessor` is how many threads an SM can hold at once, from one block or several.

  Older programs also read `clockRate` there. CUDA 13 removed that field, and `cudaDeviceGetAttribute` gives the
  number instead.

  ## How much room there is

  An H100 holds 132 × 2,048 = 270,336 threads at once. A launch may be far larger, since blocks wait until an SM has
  room. The variant `fit` sets your block and grid against the device. It counts only threads; later lessons meet other
  limits.

predict:
  question: >-
    You launch one block of 1,024 threads, the largest there is. How much of a GPU with 132 SMs can it use?
  answer: >-
    One SM of the 132. A block is never split between SMs, so the other 131 have nothing to do. To use a whole GPU, you
    need many blocks.
  try: 1

try:
  - text: >-
      As fit says, one block can use only one SM, however many threads it has.
    set: {grid: 1, block: 1024}
    variant: fit
    expect: {variant: fit, prints: "SMs it can use: 1 of"}
  - text: >-
      The same 1,024 threads in 8 blocks can use eight SMs.
    set: {grid: 8, block: 128}
    variant: fit
    expect:
      - {variant: fit, prints: "threads in the launch: 1024\n"}
      - {variant: fit, prints: "SMs it can use: 8 of"}
  - text: >-
      A million threads are more than the device holds at once. That is an ordinary launch: fit says that some blocks
      must wait their turn.
    set: {grid: 4096, block: 256}
    variant: fit
    expect: {variant: fit, prints: must wait their turn}

source: turkish/02-device-query.cu

block: 256
grid: {auto: 4}

variants:
  - name: properties
    about: What the device says of itself. On the simulator these are a profile's answers, not this machine's.
    args: [grid.x, block.x, 0]
  - name: versions
    about: The toolkit's and the driver's versions. On the simulator the device and its driver are not real.
    args: [grid.x, block.x, 1]
  - name: fit
    about: Your block and grid, set against the device that the title bar names.
    args: [grid.x, block.x, 2]

check:
  counts: {"devices:": 1, "device 0:": 1}

expect:
  - {verdict: correct, holds: launches == 0}
  - {on: sim, prints: (simulated)}
  - {variant: properties, prints: "threads in a warp: 32\nmost threads in a block: 1024\n"}
  - {variant: versions, prints: "driver supports: CUDA 1"}
  - {variant: versions, prints: "/proc/driver/nvidia/version:\n  "}
  - {variant: fit, prints: "SMs it can use: 4 of"}
