// The peers of the tuned kernels in the track of parallel patterns.
#include "peer.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>

template <class T>
static void expect_all(const T *there, const std::vector<T> &wanted) {
    std::vector<T> got = download(there, wanted.size());
    for (size_t i = 0; i < wanted.size(); i++)
        expect(got[i], wanted[i], 0);
}

static double time_image_copy(const int *sizes) {
    size_t count = (size_t)sizes[0] * sizes[0];
    Input<float> in(count, std::uniform_real_distribution<float>());
    float *out = allocate<float>(count);
    double time =
        median_us([&] { return cudaMemcpyAsync(out, in.there, count * sizeof(float), cudaMemcpyDeviceToDevice); });
    expect_all(out, in.here);
    return time;
}

static double time_scan(const int *sizes) {
    int n = sizes[0], *out = allocate<int>(n);
    Input<int> in(n, std::uniform_int_distribution<int>(0, 7));
    double time = median_us_with_scratch(
        [&](void *scratch, size_t &bytes) { return cub::DeviceScan::InclusiveSum(scratch, bytes, in.there, out, n); });
    std::partial_sum(in.here.begin(), in.here.end(), in.here.begin());
    expect_all(out, in.here);
    return time;
}

struct IsInLowerHalf {
    __host__ __device__ bool operator()(int value) const {
        return value < 50000;
    }
};

static double time_select(const int *sizes) {
    int n = sizes[0], *out = allocate<int>(n), *count = allocate<int>(1);
    Input<int> in(n, std::uniform_int_distribution<int>(0, 99999));
    double time = median_us_with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, in.there, out, count, n, IsInLowerHalf());
    });
    std::vector<int> kept;
    std::copy_if(in.here.begin(), in.here.end(), std::back_inserter(kept), IsInLowerHalf());
    expect(download(count, 1)[0], kept.size(), 0);
    expect_all(out, kept);
    return time;
}

static double time_sort(const int *sizes) {
    int n = sizes[0];
    Input<unsigned> in(n, std::uniform_int_distribution<unsigned>());
    unsigned *out = allocate<unsigned>(n);
    double time = median_us_with_scratch(
        [&](void *scratch, size_t &bytes) { return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.there, out, n); });
    std::sort(in.here.begin(), in.here.end());
    expect_all(out, in.here);
    return time;
}

int main(int argc, char **argv) {
    return run_peer(argc, argv,
                    {{"image_copy", 1, time_image_copy},
                     {"DeviceScan", 1, time_scan},
                     {"DeviceSelect", 1, time_select},
                     {"DeviceRadixSort", 1, time_sort}});
}
