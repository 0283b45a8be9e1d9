// Round 0 reads `first`, and the others `in`.
__global__ void round_reference(const float *first, const float *in, float *out, double *totals, int n, int round) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const float *x = round == 0 ? first : in;
    double value = (x[(i + n - 1) % n] + 2.0 * x[i] + x[(i + 1) % n]) / (round == 0 ? 1 : totals[round - 1]);
    out[i] = value;
    atomicAdd(&totals[round], value);
}
