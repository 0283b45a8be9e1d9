// extern "C" keeps the name as it is, so that the driver API can find the kernel by it.
extern "C" __global__ void scale(const float *x, const float *y, float *out, int n, float factor) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = factor * x[i] + y[i];
}

// Compiled again for each factor. C++ spells the factor and the argument types into its name in the PTX.
template <int FACTOR>
__global__ void scale_by(const float *x, const float *y, float *out, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = FACTOR * x[i] + y[i];
}
