// out[i] = in[i - 1] + in[i] + in[i + 1], where a neighbour that does not exist counts as 0.
__global__ void sum_of_three(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // TODO: three mistakes below take a thread outside an array. Fix them one finding at a time.
    if (i > n)
        return;
    float has_left = i > 0, has_right = i < n - 1;
    float sum = in[i];
    sum += has_left * in[i - 1];
    sum += has_right * in[i + 1];
    out[i] = sum;
}
