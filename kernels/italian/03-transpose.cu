// Each thread moves one element of an n x n matrix: it reads [y][x] and writes [x][y].
__global__ void transpose(const float *in, float *out, unsigned n) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        out[x * n + y] = in[y * n + x];
}
