// What one warp has done, step by step, as docs/internals/worker.md describes it.
#pragma once
#include "report/record.h"

enum { LANE_COUNT = 32, HOLDER_ZERO = '0' };

// A number for each lane that has one. The masks say which of the two it is.
typedef struct {
    uint32_t integers, reals;
    union {
        int64_t integer;
        double real;
    } items[LANE_COUNT];
} LaneValues;

static inline bool lane_has_integer(const LaneValues *values, int lane) {
    return values && values->integers >> lane & 1;
}

// clang-format off
#define WARP_STEP_KINDS(X) \
    X(LINE, "line") X(LOAD, "load") X(STORE, "store") X(ATOMIC, "atomic") X(BRANCH, "branch") X(BARRIER, "barrier") \
    X(SHUFFLE, "shuffle") X(VOTE, "vote") X(MATCH, "match") X(SYNCWARP, "syncwarp") X(FAULT, "fault") \
    X(FRAGMENT, "fragment")
// clang-format on

#define X(kind, name) WARP_##kind,
typedef enum { WARP_STEP_KINDS(X) } WarpStepKind;
#undef X

const char *warp_step_name(WarpStepKind kind);

typedef struct {
    WarpStepKind kind;
    int launch, line;
    uint64_t lanes, chosen; // masks; the second of those that jump, vote yes, or shuffle from an absent lane
    const char *fault;      // the kind of its finding, or ""
    const char *array;      // of an access; A, B or D of a fragment; or ""
    bool shared;            // or else it goes to global memory
    int size, cost, ideal;  // bytes for each lane; sectors or wavefronts
    const LaneValues *addresses, *elements, *values, *sources, *results; // NULL where the step has none
    // Of a fragment, row by row, two characters for each element: its lane, and its place there, from HOLDER_ZERO on.
    const char *holders;
    int columns;
} WarpStep;

typedef struct {
    const WarpStep *items;
    size_t count;
} WarpSteps;

typedef struct {
    uint64_t block;
    int warp;
} WarpPlace;

typedef struct {
    WarpPlace place;
    WarpSteps steps;
    uint64_t left_out;            // steps in the later rounds of long loops
    bool faulted;                 // the run has failed
    const WarpPlace *first_fault; // the lowest that has one, or NULL
    Pool pool;                    // of one that was read
} WarpTrace;

json_t *warp_trace_json(const WarpTrace *trace);
bool warp_trace_read(const json_t *json, WarpTrace *trace, Error *error); // into a zeroed one
void warp_trace_free(WarpTrace *trace);
