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
