#include <stdio.h>

__global__ void hello() {
    printf("block %d thread %d: hello\n", blockIdx.x, threadIdx.x);
}

// Block 0 sleeps until the last block has printed; `volatile` makes it look at the flag again each time.
// It gives up after a while, since nothing promises that the last block can start meanwhile.
__global__ void hello_slow_start(volatile int *last_has_printed) {
    if (blockIdx.x == 0 && gridDim.x > 1)
        for (int nap = 0; nap < 100000 && !*last_has_printed; nap++) {
#if __CUDA_ARCH__ >= 700 // older GPUs cannot sleep, and only look again
            __nanosleep(1000);
#endif
        }
    printf("block %d thread %d: hello\n", blockIdx.x, threadIdx.x);
    if (blockIdx.x == gridDim.x - 1)
        *last_has_printed = 1;
}

// Wrong on purpose: other threads print between the two calls.
__global__ void hello_in_two_calls() {
    printf("block %d ", blockIdx.x);
    printf("thread %d: hello\n", threadIdx.x);
}
