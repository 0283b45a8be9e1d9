// What a warp or a block works out together: maxima, ballots and votes.
#include "checks/reference.h"

#include <math.h>

enum { LANES = 32 };

typedef struct {
    uint64_t first, end;
} Span;

static uint64_t pieces(uint64_t count, uint64_t size) {
    return (count + size - 1) / size;
}

// The first number is the length of a run, such as a block's threads.
static uint64_t run_length(const Problem *p) {
    return (uint64_t)p->numbers[0];
}

static Span run_span(const Problem *p, uint64_t run) {
    uint64_t first = run * run_length(p), end = first + run_length(p), count = array_count(&p->inputs[0]);
    return (Span){first, end < count ? end : count};
}

// Of the elements that a warp of this block holds. It may be empty.
static Span warp_span(const Problem *p, uint64_t block, uint64_t warp) {
    Span span = run_span(p, block);
    span.first += warp * LANES;
    span.end = span.first + LANES < span.end ? span.first + LANES : span.end;
    return span;
}

static double extreme(const Problem *p, Span span, double (*pick)(double, double)) {
    double found = NAN;
    for (uint64_t i = span.first; i < span.end; i++)
        found = pick(found, array_nth(&p->inputs[0], i));
    return found;
}

// The second number is the limit.
static bool is_below(const Problem *p, uint64_t i) {
    return array_nth(&p->inputs[0], i) < (double)p->numbers[1];
}

static bool one_for_each_run(const Problem *p) {
    return p->numbers[0] > 0 && array_count(p->output) == pieces(array_count(&p->inputs[0]), run_length(p));
}

static bool one_for_each_element(const Problem *p) {
    return p->numbers[0] > 0 && array_count(p->output) == array_count(&p->inputs[0]);
}

static void run_maximum(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t run = first; run < end; run++)
        p->expected[run] = extreme(p, run_span(p, run), fmax);
}

static void run_spread(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end;) {
        Span span = run_span(p, i / run_length(p));
        double spread = extreme(p, span, fmax) - extreme(p, span, fmin);
        for (; i < end && i < span.end; i++)
            p->expected[i] = spread;
    }
}

static uint32_t ballot_of(const Problem *p, Span warp) {
    uint32_t bits = 0;
    for (uint64_t i = warp.first; i < warp.end; i++)
        bits |= (uint32_t)is_below(p, i) << (i - warp.first);
    return bits;
}

static bool ballot_fits(const Problem *p) {
    return p->numbers[0] > 0 && array_count(p->output) % pieces(run_length(p), LANES) == 0;
}

static void ballot(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t warps = pieces(run_length(p), LANES);
    for (uint64_t warp = first; warp < end; warp++)
        p->expected[warp] = ballot_of(p, warp_span(p, warp / warps, warp % warps));
}

// An element's place once its warp has put those below the limit first, and kept their order otherwise.
static void warp_line_up(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end;) {
        Span warp = warp_span(p, i / run_length(p), i % run_length(p) / LANES);
        uint32_t lows = ballot_of(p, warp);
        for (; i < end && i < warp.end; i++) {
            uint32_t before = (1U << (i - warp.first)) - 1;
            p->expected[i] = __builtin_popcount(is_below(p, i) ? lows & before : lows | before);
        }
    }
}

static bool block_vote_fits(const Problem *p) {
    return p->numbers[0] > 0 && p->output->columns == pieces(run_length(p), LANES) + 1;
}

// Whether all are below the limit or, if the third number is not 0, whether any is not.
static void block_vote(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t columns = p->output->columns;
    for (uint64_t cell = first; cell < end; cell++) {
        uint64_t block = cell / columns, warp = cell % columns;
        Span span = warp == columns - 1 ? run_span(p, block) : warp_span(p, block, warp);
        bool all = true;
        for (uint64_t i = span.first; all && i < span.end; i++)
            all = is_below(p, i);
        p->expected[cell] = p->numbers[2] ? !all : all;
    }
}

const Reference warps_references[] = {
    {"run-maximum", 1, M_("a run's length, and an output for each run"), one_for_each_run, .compute = run_maximum,
     .number_count = 1},
    {"run-spread", 1, M_("a run's length, and an output for each element"), one_for_each_element, .compute = run_spread,
     .number_count = 1},
    {"ballot", 1, M_("a block's size, a limit, and an output for each warp"), ballot_fits, .compute = ballot,
     .number_count = 2},
    {"warp-line-up", 1, M_("a block's size, a limit, and an output for each element"), one_for_each_element,
     .compute = warp_line_up, .number_count = 2},
    {"block-vote", 1, M_("a block's size, a limit, 0 for all or 1 for any, and a column for each warp and one more"),
     block_vote_fits, .compute = block_vote, .number_count = 3},
    {0},
};
