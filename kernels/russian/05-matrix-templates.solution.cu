template <int ROWS, int COLS, typename T>
struct Matrix {
    T cell[ROWS][COLS];

    // The cells of one matrix lie `stride` apart.
    __device__ void load(const float *first, size_t stride) {
#pragma unroll
        for (int i = 0; i < ROWS * COLS; i++)
            cell[i / COLS][i % COLS] = first[i * stride];
    }

    __device__ void store(float *first, size_t stride) const {
#pragma unroll
        for (int i = 0; i < ROWS * COLS; i++)
            first[i * stride] = cell[i / COLS][i % COLS];
    }
};

template <int R, int C, int P, int Q, typename T>
__device__ Matrix<R * P, C * Q, T> kronecker(const Matrix<R, C, T> &a, const Matrix<P, Q, T> &b) {
    Matrix<R * P, C * Q, T> product;
#pragma unroll
    for (int r = 0; r < R * P; r++)
#pragma unroll
        for (int c = 0; c < C * Q; c++)
            product.cell[r][c] = a.cell[r / P][c / Q] * b.cell[r % P][c % Q];
    return product;
}

template <int A_ROWS, int A_COLS, int B_ROWS, int B_COLS>
__global__ void products(const float *left, const float *right, float *out, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        Matrix<A_ROWS, A_COLS, float> a;
        Matrix<B_ROWS, B_COLS, float> b;
        a.load(left + i, n);
        b.load(right + i, n);
        kronecker(a, b).store(out + i, n);
    }
}
