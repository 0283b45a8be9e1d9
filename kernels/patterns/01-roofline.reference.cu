__global__ void series_reference(const float *in, float *out, int n, int work) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = (1 - pow((double)in[i], work + 1.0)) / (1 - (double)in[i]);
}

__global__ void save_reference(const float *start, const float *kept, float *balance, int n, int years) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double money = start[i];
    for (int year = 0; year < years; year++)
        money = money * kept[i] + 1;
    balance[i] = money;
}
