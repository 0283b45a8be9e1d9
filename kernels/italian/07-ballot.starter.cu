// All lanes of a warp call this together. Each gets a word whose bit k is lane k's vote.
__device__ unsigned my_ballot(bool yes) {
    // TODO: this is only the lane's own bit. Gather the whole warp's in shared memory.
    // TODO: make sure that a second call cannot change the first one's answer.
    return (unsigned)yes << threadIdx.x % 32;
}

// Each warp lines up its elements: first those below the limit, then the rest. places[i] is element i's place in line.
__global__ void line_up(const int *in, int *places, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool low = i < n && in[i] < limit, high = i < n && !low;
    unsigned lows = my_ballot(low);
    unsigned highs = my_ballot(high);

    unsigned before_me = (1u << threadIdx.x % 32) - 1;
    if (i < n)
        places[i] = low ? __popc(lows & before_me) : __popc(lows) + __popc(highs & before_me);
}
