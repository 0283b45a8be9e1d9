#include <math.h>

__global__ void loudness_reference(const int *samples, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double sum = 0;
    for (int k = max(i - 2, 0); k <= min(i + 2, n - 1); k++)
        sum += (double)samples[k] * samples[k];
    out[i] = sqrt(sum / 5);
}

// A thread for each piece.
__global__ void rescale_reference(const int *in, float *out, int n, int piece) {
    int start = (blockIdx.x * blockDim.x + threadIdx.x) * piece, end = min(start + piece, n);
    if (start >= n)
        return;
    int low = in[start], high = in[start];
    for (int i = start; i < end; i++) {
        low = min(low, in[i]);
        high = max(high, in[i]);
    }
    for (int i = start; i < end; i++)
        out[i] = high == low ? 0 : (double)(in[i] - low) / (high - low);
}
