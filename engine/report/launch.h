// The launches of a run. A program may make 100,000, so what a record points to is kept once, in its list's pool.
// Equal names and sentences of one list thus have one address.
#pragma once
#include "report/activity.h"
#include "report/counters.h"

typedef struct {
    const char *file;
    int line;
    const Counters *counters;
    double time_us; // its part of the estimate; the launch itself belongs to no line
} CountedLine;

typedef struct {
    const CountedLine *items; // NULL if they are not known
    size_t count;
} CountedLines;

// What single threads do, for a grade: the most of any one, the sums over all, the first with the most
// instructions, and what code they run.
// clang-format off
#define THREAD_COUNTS(X) \
    X(thread_instructions) X(thread_loads) X(thread_stores) X(thread_shared_bytes) X(thread_atomics) \
    X(thread_round_bytes) X(prefetched_bytes) X(copy_batches) \
    X(all_instructions) X(all_loads) X(all_masks_in_branches) X(all_unvoted_writes) \
    X(busiest_block) X(busiest_thread) X(busiest_loads) \
    X(functions) X(template_instances)
// clang-format on

typedef struct {
#define X(name) uint64_t name;
    THREAD_COUNTS(X)
#undef X
    char template_lines[1024]; // those that have several instances, with spaces between
} ThreadCounts;

extern const RecordType thread_counts_type;

// The simulated launch that has lent its counters and lines to one on a GPU.
typedef struct {
    const char *backend;
    json_t *params; // belongs to the result
    Shape grid, block;
    bool same_size;
} CountersOrigin;

// What the simulator finds of a launch's place on a roofline.
typedef struct {
    bool is_known;
    uint64_t flops, fp64_flops, tensor_flops; // the others are among the first
    uint64_t dram_bytes;                      // as the time model has them
} LaunchWork;

// What is not known is 0 or NULL.
typedef struct {
    const char *kernel; // from the simulator or a runtime, its symbol
    Shape grid, block;
    uint64_t shared_bytes;
    bool in_program;      // only then has it a stream, a depth and a start
    int depth;            // above 0 if a kernel has made it
    bool is_library_call; // on the simulator it stands for the library's kernels, and its shapes mean nothing
    bool sampled;         // only some of its blocks ran, and all figures are scaled from those
    Activity activity;
    int registers;
    double occupancy_percent;
    int idle_sms; // that get no block
    LaunchWork work;
    const char *limit, *occupancy_limit; // sentences
    const Counters *counters;            // never NULL in a list
    CountedLines lines;
    Amounts instructions; // how often warps ran each opcode
    Amounts bounds_us;    // of the time model
    const ThreadCounts *threads;
    const CountersOrigin *counters_from;
} LaunchRecord;

// A zeroed list is ready for use.
typedef struct {
    LaunchRecord *items;
    size_t count;
    Pool pool;
} Launches;

// Adds a copy, which points into the list's own pool. Its address holds until the next is added.
LaunchRecord *launches_add(Launches *launches, const LaunchRecord *launch);
Launches launches_copy(const Launches *launches);
void launches_free(Launches *launches);
double launches_time(const Launches *launches);

LaunchWork launches_work(const Launches *launches); // known only if it is of each
void launches_note_idle(Launches *launches, int multiprocessors);

static inline bool shape_is(Shape a, Shape b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

// Gives a launch on a GPU what only its simulated twin can tell. It then points to what these two do.
void launch_borrow_counters(LaunchRecord *launch, const LaunchRecord *twin, const CountersOrigin *origin);

bool launch_is_like(const LaunchRecord *a, const LaunchRecord *b); // the same kernel, grid and block

// LAUNCH of docs/reference/json.md.
json_t *launch_json(const LaunchRecord *launch);
json_t *launches_json(const Launches *launches);
bool launch_read(const json_t *json, LaunchRecord *launch, Pool *pool, Error *error);
bool launches_read(const json_t *json, Launches *launches, Error *error);
