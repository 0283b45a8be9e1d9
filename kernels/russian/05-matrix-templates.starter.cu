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

// TODO: this only returns a. Take two matrices of any shapes, and return one of the shape that their product has.
template <typename A, typename B>
__device__ A kronecker(const A &a, const B &b) {
    return a;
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
