// A block of W x H threads moves one tile. PAD unused columns shift each row of the tile to other banks.
template <int W, int H, int PAD>
__global__ void transpose_tile(const float *in, float *out, unsigned n) {
    __shared__ float tile[H][W + PAD];
    unsigned left = blockIdx.x * W, top = blockIdx.y * H;

    // Neighbouring threads read neighbouring elements of a row.
    unsigned x = threadIdx.x, y = threadIdx.y;
    if (left + x < n && top + y < n)
        tile[y][x] = in[(top + y) * n + left + x];

    __syncthreads();

    // The turned tile is H wide. A square block fits it as it is; any other lines up again, H threads to a row.
    if (W != H) {
        unsigned thread = y * W + x;
        x = thread % H;
        y = thread / H;
    }
    if (top + x < n && left + y < n)
        out[(left + y) * n + top + x] = tile[x][y];
}
