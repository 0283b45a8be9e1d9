// Both kernels sum the series 1 + x + x^2 + ... for each x, by Horner's rule: `work` fused multiply-adds for 8 bytes.

// Each multiply-add needs the result of the one before, so a warp can start one only every few cycles.
__global__ void series(const float *in, float *out, int n, int work) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x = in[i], sum = 1;
#pragma unroll 32 // so that few instructions are spent on counting and branching
    for (int k = 0; k < work; k++)
        sum = sum * x + 1;
    out[i] = sum;
}

// A thread takes EACH elements. They are blockDim.x apart, so that the accesses of its warp coalesce.
template <int EACH>
__global__ void series_many(const float *in, float *out, int n, int work) {
    int first = blockIdx.x * blockDim.x * EACH + threadIdx.x;
    float x[EACH], sum[EACH];

    // No load depends on another, so all are in flight together.
#pragma unroll
    for (int e = 0; e < EACH; e++) {
        int i = first + e * blockDim.x;
        x[e] = i < n ? in[i] : 0;
        sum[e] = 1;
    }
    // While one sum's multiply-add is in flight, the warp starts those of the others.
#pragma unroll 4
    for (int k = 0; k < work; k++)
#pragma unroll
        for (int e = 0; e < EACH; e++)
            sum[e] = sum[e] * x[e] + 1;
#pragma unroll
    for (int e = 0; e < EACH; e++) {
        int i = first + e * blockDim.x;
        if (i < n)
            out[i] = sum[e];
    }
}
