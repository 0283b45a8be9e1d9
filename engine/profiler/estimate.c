#include "profiler/estimate.h"

#include <math.h>

static double moving(uint64_t bytes, double gbs) {
    return (double)bytes / (gbs * 1e3);
}

// A profiler's time for a kernel already holds most of its launch, and on some cards all of it.
double estimate_launch_gap(const DeviceFacts *facts) {
    return fmax(facts->speeds.launch_period_us - facts->speeds.empty_kernel_us, 0);
}

double estimate_event(const DeviceFacts *facts) {
    return facts->speeds.event_us;
}

double estimate_copy(const DeviceFacts *facts, Transfer transfer, bool pinned, uint64_t bytes) {
    const DeviceSpeeds *speeds = &facts->speeds;
    switch (transfer) {
    case TRANSFER_TO_DEVICE:
        return speeds->copy_us + moving(bytes, pinned ? speeds->pinned_to_device_gbs : speeds->pageable_to_device_gbs);
    case TRANSFER_TO_HOST:
        return speeds->copy_us + moving(bytes, pinned ? speeds->pinned_to_host_gbs : speeds->pageable_to_host_gbs);
    case TRANSFER_ON_DEVICE: return speeds->copy_us + moving(2 * bytes, speeds->dram_gbs);
    case TRANSFER_ON_HOST: break;
    }
    // A pageable copy is as slow as it is because the host copies it first.
    return moving(bytes, speeds->pageable_to_host_gbs);
}

double estimate_fill(const DeviceFacts *facts, uint64_t bytes) {
    return facts->speeds.fill_us + moving(bytes, facts->speeds.dram_gbs);
}

// The shares of the peaks are those that cuBLAS reaches on an H100.
static double library_flops(const DeviceFacts *facts, LibraryWork work) {
    const double plain = 0.8, tensor = 0.77, tensor_fp64 = 0.94;
    bool is_product = work.kind == LIBRARY_PRODUCT,
         has_tensor_fp64 = facts->major == 9 || (facts->major == 8 && !facts->minor);
    if (work.element_bytes == 8)
        return 2 * facts->speeds.fp64_lanes * (is_product && has_tensor_fp64 ? 2 * tensor_fp64 : plain);
    if (is_product && (work.element_bytes < 4 || work.in_tf32))
        return tensor * tensor_flops_per_cycle(facts) * 2 / work.element_bytes;
    return 2 * facts->speeds.fp32_lanes * plain;
}

double estimate_library_call(const DeviceFacts *facts, LibraryWork work) {
    static const double empty_kernels[] = {[LIBRARY_ELEMENTWISE] = 1, [LIBRARY_REDUCTION] = 2.5, [LIBRARY_PRODUCT] = 4};
    double computing = work.flops / (library_flops(facts, work) * facts->multiprocessors * facts->clock_mhz);
    return empty_kernels[work.kind] * facts->speeds.empty_kernel_us +
           fmax(computing, moving((uint64_t)work.bytes, facts->speeds.dram_gbs));
}

int estimate_copy_engines(const DeviceFacts *facts) {
    return facts->copy_engines;
}

double estimate_launch_call(const DeviceFacts *facts) {
    return facts->speeds.host_launch_us;
}

double estimate_copy_call(const DeviceFacts *facts) {
    return facts->speeds.host_copy_us;
}

double estimate_wake_up(const DeviceFacts *facts) {
    const DeviceSpeeds *speeds = &facts->speeds;
    return fmax(speeds->host_round_trip_us - speeds->host_launch_us - speeds->empty_kernel_us, 0);
}
