// Each block maps its piece of the array to the range from 0 to 1.
__global__ void rescale(const int *in, float *out, int n) {
    __shared__ int lows[1024], highs[1024];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;

    // A thread past the end repeats the last element, which changes neither the minimum nor the maximum.
    int value = in[min(i, n - 1)];
    lows[t] = value;
    highs[t] = value;
    __syncthreads();

    for (int live = blockDim.x; live > 1;) {
        int stride = (live + 1) / 2; // rounded up, or an odd count loses its last element
        if (t < stride && t + stride < live) {
            lows[t] = min(lows[t], lows[t + stride]);
            highs[t] = max(highs[t], highs[t + stride]);
        }
        __syncthreads();
        live = stride;
    }

    float above = value - lows[0];
    float range = highs[0] - lows[0];
    if (i < n)
        out[i] = range > 0 ? above / range : 0;
}
