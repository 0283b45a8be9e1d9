// A time with what it takes to compare it: how far it can be trusted, and what work it is the time of.
#pragma once
#include "base/hash.h"
#include "subject/plan.h"

// What a run has to compute. The launch, the seed and a value that only steers the method are no part of it.
typedef struct {
    Hash values;  // of the lesson's parameters
    Hash problem; // the sizes, the inputs, and what the check expects
    bool own;     // of an exercise that sets another task than the lesson's variants have
} Workload;

typedef struct {
    double time, low, high; // microseconds; 0 if there is none
    double bytes, flops;    // 0 if not known
    bool estimated;
    bool has_spread; // so `low` and `high` are from repeated runs
    Workload work;
} Score;

typedef enum { PACE_FASTER, PACE_SLOWER, PACE_TOO_CLOSE, PACE_INCOMPARABLE } ScorePace;

typedef struct {
    ScorePace pace;  // an estimate and a measurement are incomparable
    double factor;   // 1 or more
    bool other_work; // whoever tells the pace must tell this too
} Contrast;

Workload workload_of(const Settings *settings, const Variant *variant, const Plan *plan);
bool workload_is_same(Workload a, Workload b);

double score_bandwidth(Score score); // GB/s; 0 if not known
double score_gflops(Score score);    // GFLOP/s, likewise
Score score_per_byte(Score score);   // for telling which of two sizes has more bandwidth

// The share by which another time must differ from this one, besides lying clear of its spread.
double score_resolution(Score score);
Contrast score_compare(Score score, Score baseline);
