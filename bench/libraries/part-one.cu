// The peers of the tuned kernels in the first five tracks.
#include "peer.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>

static double time_transform(const int *sizes) {
    int n = sizes[0];
    Input<float> a(n, std::uniform_real_distribution<float>()), b(n, std::uniform_real_distribution<float>());
    float *c = allocate<float>(n);
    double time = median_us([&] {
        return cub::DeviceTransform::Transform(cuda::std::make_tuple(a.there, b.there), c, n, cuda::std::plus<float>());
    });
    std::vector<float> got = download(c, n);
    for (int i = 0; i < n; i++)
        expect(got[i], a.here[i] + b.here[i], 0);
    return time;
}

static double time_geam(const int *sizes) {
    int n = sizes[0];
    size_t count = (size_t)n * n;
    Input<float> in(count, std::uniform_real_distribution<float>());
    float *out = allocate<float>(count);
    cublasHandle_t cublas = open_cublas();
    double time = median_us(
        [&] { return cublasSgeam(cublas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, &ONE, in.there, n, &ZERO, out, n, out, n); });
    std::vector<float> got = download(out, count);
    for (size_t i = 0; i < count; i++)
        expect(got[i], in.here[i % n * n + i / n], 0);
    return time;
}

static double time_histogram(const int *sizes) {
    int n = sizes[0], bins = sizes[1];
    Input<int> values(n, std::uniform_int_distribution<int>(0, bins - 1));
    unsigned *counts = allocate<unsigned>(bins);
    double time = median_us_with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, values.there, counts, bins + 1, 0, bins, n);
    });
    std::vector<unsigned> got = download(counts, bins), wanted(bins);
    for (int value : values.here)
        wanted[value]++;
    for (int bin = 0; bin < bins; bin++)
        expect(got[bin], wanted[bin], 0);
    return time;
}

static double time_reduce(const int *sizes) {
    int n = sizes[0];
    Input<float> in(n, std::uniform_real_distribution<float>());
    float *total = allocate<float>(1);
    double time = median_us_with_scratch(
        [&](void *scratch, size_t &bytes) { return cub::DeviceReduce::Sum(scratch, bytes, in.there, total, n); });
    double wanted = 0;
    for (float value : in.here)
        wanted += value;
    expect(download(total, 1)[0], wanted, 1e-4 * wanted);
    return time;
}

static double time_gemv(const int *sizes) {
    int rows = sizes[0], columns = sizes[1];
    Input<float> matrix((size_t)rows * columns, std::normal_distribution<float>());
    Input<float> x(columns, std::normal_distribution<float>());
    float *y = allocate<float>(rows);
    cublasHandle_t cublas = open_cublas();
    // cuBLAS stores by columns, so it sees the transpose of the lesson's matrix.
    double time = median_us([&] {
        return cublasSgemv(cublas, CUBLAS_OP_T, columns, rows, &ONE, matrix.there, columns, x.there, 1, &ZERO, y, 1);
    });
    std::vector<float> got = download(y, rows);
    for (size_t row = 0; row < got.size(); row++) {
        double wanted = 0;
        for (int column = 0; column < columns; column++)
            wanted += (double)matrix.here[row * columns + column] * x.here[column];
        expect(got[row], wanted, 1e-3);
    }
    return time;
}

int main(int argc, char **argv) {
    return run_peer(argc, argv,
                    {{"DeviceTransform", 1, time_transform},
                     {"Sgeam", 1, time_geam},
                     {"HistogramEven", 2, time_histogram},
                     {"DeviceReduce", 1, time_reduce},
                     {"Sgemv", 2, time_gemv}});
}
