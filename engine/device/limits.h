// What a GPU allows. A launch beyond it is refused with the limit's name, on either back end.
#pragma once
#include "base/json.h"

enum {
    WARP_SIZE = 32,
    MOST_BLOCK_THREADS = 1024,
    MOST_SHARED_BYTES = 48 * 1024, // for a block whose kernel has not asked for more
    PORTABLE_CLUSTER_BLOCKS = 8,   // likewise
    MOST_CLUSTER_BLOCKS = 16,
    TENSOR_MAP_BYTES = 128,
};

// These limits are the same on every GPU that CUDA 12 supports.
bool limits_check_block(Shape block, Error *error);
bool limits_check_grid(Shape grid, Error *error);

typedef struct {
    int64_t max_threads; // of a block: fewer than 1024 where registers or __launch_bounds__ say so
    uint64_t static_shared;
    int registers;       // 0 when not known
    uint64_t max_shared; // 0 unless the kernel has asked for another limit
    Shape cluster;       // from __cluster_dims__; 0 if it names none
} KernelNeeds;

bool limits_check_cluster(Shape grid, Shape cluster, int most_blocks, Error *error);

// The most threads that a block can have if each takes so many registers.
int threads_by_registers(int registers);

// A kernel's registers in the words of `ptxas -v`, or 0.
int registers_in_report(const char *report, const char *kernel);
uint32_t frame_in_report(const char *report, const char *function); // the bytes of its stack frame, or 0

bool limits_check_launch(Shape grid, Shape block, uint64_t dynamic_shared, const KernelNeeds *needs, Error *error);

// What the time model knows of a GPU. Each is a key of a profile, and docs/internals/time-model.md says how it is
// measured.
// clang-format off
#define DEVICE_SPEEDS(X) \
    X(empty_kernel_us) X(block_start_ns) X(dram_gbs) X(l2_gbs) X(l2_stores_per_ns) X(l2_atomics_per_ns) \
    X(same_address_ns) X(l1_latency_cycles) X(l2_latency_cycles) X(dram_latency_cycles) X(fp32_lanes) X(fp64_lanes) \
    X(mapped_gbs) X(link_latency_cycles) X(launch_period_us) X(event_us) X(fill_us) X(copy_us) X(host_launch_us) \
    X(host_copy_us) X(host_round_trip_us) X(pinned_to_device_gbs) X(pinned_to_host_gbs) X(pageable_to_device_gbs) \
    X(pageable_to_host_gbs)
// clang-format on

typedef struct {
#define X(name) double name;
    DEVICE_SPEEDS(X)
#undef X
} DeviceSpeeds;

// A GPU, real or simulated. It is copied bytewise between processes, so it holds no pointers.
typedef struct {
    char name[256];
    int major, minor; // compute capability
    int multiprocessors;
    int threads_per_multiprocessor, blocks_per_multiprocessor;
    uint64_t shared_per_multiprocessor;
    uint64_t memory, l2_cache;
    // The rest is known of a profile only.
    int clock_mhz, memory_clock_mhz, memory_bus_bits, copy_engines;
    bool ecc;
    bool calibrated; // its speeds were measured on such a card, and not taken from data sheets
    DeviceSpeeds speeds;
} DeviceFacts;

// Code for "sm_80" runs on all later GPUs too, and code for "sm_90a" on that one alone. NULL asks for nothing.
#define NEEDS_NAMES "sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_90a"
bool architecture_meets(int architecture, const char *needs);

// The shared memory that the system takes for each block, and the most that a kernel can ask for.
static inline uint64_t shared_reserved(const DeviceFacts *facts) {
    return facts->major >= 8 ? 1024 : 0;
}
static inline uint64_t shared_most(const DeviceFacts *facts) {
    return facts->shared_per_multiprocessor - shared_reserved(facts);
}

// What an SM's tensor cores do in a cycle, dense and in half precision, by NVIDIA's figures for the architecture.
static inline int tensor_flops_per_cycle(const DeviceFacts *facts) {
    return facts->major == 9 ? 4096 : facts->major == 8 && !facts->minor ? 2048 : 1024;
}

// For a kernel that has not asked for more. Only code for a target such as sm_90a can have so much static memory.
static inline uint64_t usual_shared_limit(uint64_t static_shared) {
    return static_shared > MOST_SHARED_BYTES ? static_shared : MOST_SHARED_BYTES;
}

// How many blocks one SM holds at once, as far as their threads and shared memory decide it, and at least one.
int resident_blocks(const DeviceFacts *facts, int warps, uint64_t shared_bytes);

// Reads assets/profiles/NAME.yaml.
bool profile_load(const char *name, DeviceFacts *facts, Error *error);
void profile_names(Text *names); // with spaces between them

// For a simulated runtime of the same build: the struct's bytes, one number each.
json_t *json_of_facts(const DeviceFacts *facts);
bool facts_from_json(const json_t *json, DeviceFacts *facts);
