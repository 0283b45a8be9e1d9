__global__ void distances_reference(const float *a, const float *b, float *c, int m, int n, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m * n)
        return;
    double sum = 0;
    for (int j = 0; j < k; j++) {
        double difference = (double)a[i / n * k + j] - b[i % n * k + j];
        sum += difference * difference;
    }
    c[i] = (float)sum;
}
