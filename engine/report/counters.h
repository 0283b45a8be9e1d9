// What the simulator counts of a launch or a source line. docs/reference/json.md says what each is.
#pragma once
#include "report/record.h"

// Every launch reports the main ones. Access counters are counted for each access, and flow counters follow from how
// often each basic block ran.
// clang-format off
#define MAIN_COUNTERS(X) \
    X(global_load_requests) X(global_load_sectors) X(global_store_requests) X(global_store_sectors) \
    X(shared_requests) X(shared_wavefronts)
#define OTHER_ACCESS_COUNTERS(X) \
    X(global_load_ideal_sectors) X(global_store_ideal_sectors) X(shared_ideal_wavefronts) \
    X(global_atomic_requests) X(global_atomics) X(shared_atomics) X(atomic_collisions) \
    X(local_requests) X(constant_requests) X(host_sectors) X(async_bytes)
#define FLOW_COUNTERS(X) \
    X(warp_instructions) X(active_lanes) X(branches) X(divergent_branches) X(barriers) X(shuffles) X(votes) \
    X(fences) X(matrix_instructions)
// clang-format on
#define ACCESS_COUNTERS(X) MAIN_COUNTERS(X) OTHER_ACCESS_COUNTERS(X)
#define ALL_COUNTERS(X) ACCESS_COUNTERS(X) FLOW_COUNTERS(X)

// One that is not known is 0.
typedef struct {
#define X(name) uint64_t name;
    ALL_COUNTERS(X)
#undef X
    bool has_main, has_all; // of a launch
} Counters;

// COUNTERS of docs/reference/json.md. A line's leave out those that are 0.
extern const RecordType counters_type, line_counters_type;

void counters_add(Counters *sum, const Counters *more);
Counters counters_main(const Counters *counters); // without the others
