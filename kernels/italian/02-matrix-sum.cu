// Each thread adds one pair of elements. Rows start `pitch` elements apart, and only `width` of those are data.
__global__ void matrix_sum(const float *a, const float *b, float *c, int width, int height, int pitch) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        size_t i = (size_t)y * pitch + x;
        c[i] = a[i] + b[i];
    }
}
