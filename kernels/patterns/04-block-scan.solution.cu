// Each block scans its own piece. A new segment begins wherever marks[i] is 0.
__global__ void scan_segments(const int *in, const int *marks, int *out, int n) {
    __shared__ int sums[1024];
    __shared__ bool complete[1024];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    int sum = i < n ? in[i] : 0;
    bool is_complete = i < n && marks[i] == 0; // the sum reaches back to the start of its segment

    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        sums[t] = sum;
        complete[t] = is_complete;
        __syncthreads();
        if (t >= stride && !is_complete) {
            sum += sums[t - stride];
            is_complete = complete[t - stride];
        }
        __syncthreads();
    }

    if (i < n)
        out[i] = sum;
}
