# The learning path. docs/reference/lesson-format.md describes this file.
chapters:
  - title: First kernels
    lessons:
      - core: turkish/01-hello
      - core: turkish/04-thread-index
      - optional: slovenian/01-hello-threads
      - optional: turkish/05-dim3
      - optional: turkish/02-device-query
      - optional: turkish/03-nvcc
  - title: The host program
    lessons:
      - core: turkish/06-device-memory
      - core: turkish/08-errors
      - optional: turkish/09-memcheck
      - optional: turkish/07-struct-copy
  - title: Blocks, memory and speed
    lessons:
      - core: italian/01-vector-sum
      - core: slovenian/02-vector-difference
      - core: italian/02-matrix-sum
      - optional: turkish/13-pitch
      - core: italian/03-transpose
      - core: turkish/11-shared-memory
      - core: italian/04-shared-transpose
  - title: Atomics, reductions and warps
    lessons:
      - core: slovak/01-histogram
      - core: slovak/02-reduction
      - core: slovak/03-warp-shuffle
      - optional: italian/05-reduction
      - optional: slovenian/03-vector-distance
      - optional: italian/06-warp-reduction
      - optional: italian/07-ballot
      - optional: italian/08-block-vote
      - optional: italian/10-locks
  - title: Finding what is wrong or slow
    lessons:
      - core: tools/01-debugging
      - core: patterns/01-roofline
      - core: tools/02-profiling
  - title: Keeping the GPU busy
    lessons:
      - core: turkish/10-synchronize
      - optional: turkish/14-events
      - optional: turkish/12-zero-copy
      - core: turkish/15-streams
      - optional: russian/03-launch-overhead
      - optional: tools
      - optional: turkish/17-thrust
      - optional: turkish/16-dynamic-parallelism
  - title: C++ and the compiler
    lessons:
      - optional: italian/00-toolchain
      - optional: italian/09-inline-ptx
      - optional: italian/11-device-classes
      - optional: russian/01-unrolled-reduction
      - optional: russian/02-template-recursion
      - optional: russian/04-operators
      - optional: russian/05-matrix-templates
      - optional: russian/06-template-fft
  - title: Parallel patterns
    lessons:
      - core: patterns/02-convolution
      - optional: patterns/03-stencil
      - core: patterns/04-block-scan
      - optional: patterns
  - title: Matrix multiplication
    lessons:
      - core: matmul/01-naive
      - core: matmul/02-shared-tiles
      - optional: matmul
  - title: Machine-learning kernels
    lessons:
      - core: ml/01-fusion
      - core: ml/02-softmax
      - optional: ml

words:
  2D grids: dim3
  device memory: [cudaMalloc, cudaMemcpy, cudaFree]
  pinned memory: [cudaMallocHost, cudaHostAlloc]
  events: [cudaEventRecord, cudaEventElapsedTime]
  streams: [cudaStreamCreate, cudaMemcpyAsync]
  shared memory: __shared__
  barriers: __syncthreads
  warp barriers: __syncwarp
  atomics: [atomicAdd, atomicOr, atomicMin, atomicMax, atomicCAS, atomicExch]
  warp shuffles: [__shfl_sync, __shfl_down_sync, __shfl_up_sync, __shfl_xor_sync]
  warp votes: [__ballot_sync, __all_sync, __any_sync]
  block votes: [__syncthreads_or, __syncthreads_and]
  inline PTX: asm
