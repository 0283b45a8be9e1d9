// cuBLAS, with the layouts and the ranges of values that the matmul track has. It stores by columns, so it is asked for
// the transpose of c, with the factors swapped.
#include "peer.h"

#include <cuda_bf16.h>

const int CHECKED = 4096; // elements

template <class Term, class Result>
static void check_some(int m, int n, int k, Term term, Result result, double relative, double absolute) {
    std::mt19937 engine;
    for (int i = 0; i < CHECKED; i++) {
        size_t row = engine() % m, column = engine() % n;
        double wanted = 0;
        for (int j = 0; j < k; j++)
            wanted += term(row, column, j);
        expect(result(row, column), wanted, absolute + relative * fabs(wanted));
    }
}

// The default math mode uses no TF32.
static double time_floats(const int *sizes) {
    int m = sizes[0], n = sizes[1], k = sizes[2];
    std::uniform_real_distribution<float> draw;
    Input<float> a((size_t)m * k, draw), b((size_t)k * n, draw);
    float *c = allocate<float>((size_t)m * n);
    cublasHandle_t cublas = open_cublas();
    double time = median_us([&] {
        return cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &ONE, b.there, n, a.there, k, &ZERO, c, n);
    });
    std::vector<float> got = download(c, (size_t)m * n);
    check_some(
        m, n, k,
        [&](size_t row, size_t column, size_t j) { return (double)a.here[row * k + j] * b.here[j * n + column]; },
        [&](size_t row, size_t column) { return got[row * n + column]; }, 5e-5, 0);
    return time;
}

static double time_bfloats(const int *sizes) {
    int m = sizes[0], n = sizes[1], k = sizes[2], pitch = (k + 7) / 8 * 8, c_pitch = (n + 7) / 8 * 8;
    std::uniform_real_distribution<float> draw(-1, 1);
    Input<__nv_bfloat16> a((size_t)m * pitch, draw), b((size_t)n * pitch, draw);
    __nv_bfloat16 *c = allocate<__nv_bfloat16>((size_t)m * c_pitch);
    cublasHandle_t cublas = open_cublas();
    double time = median_us([&] {
        return cublasGemmEx(cublas, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &ONE, b.there, CUDA_R_16BF, pitch, a.there,
                            CUDA_R_16BF, pitch, &ZERO, c, CUDA_R_16BF, c_pitch, CUBLAS_COMPUTE_32F,
                            CUBLAS_GEMM_DEFAULT);
    });
    std::vector<__nv_bfloat16> got = download(c, (size_t)m * c_pitch);
    check_some(
        m, n, k,
        [&](size_t row, size_t column, size_t j) {
            return (float)a.here[row * pitch + j] * (float)b.here[column * pitch + j];
        },
        [&](size_t row, size_t column) { return (float)got[row * c_pitch + column]; }, 4e-3, 0.02);
    return time;
}

int main(int argc, char **argv) {
    return run_peer(argc, argv, {{"Sgemm", 3, time_floats}, {"GemmEx", 3, time_bfloats}});
}
