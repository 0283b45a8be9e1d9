#include "grade/spread.h"

#include "base/table.h"
#include "device/limits.h"

// Another good design may give its threads several times the solution's work, and one thread a short task of its own.
static const double UNEVEN_FACTOR = 4, UNEVEN_MARGIN = 50, ANY_FACTOR = 12, ANY_MARGIN = 200;

// In instructions, and added up over the launches, since those follow one another.
typedef struct {
    double busiest, mean;
    const LaunchRecord *longest; // the launch with the busiest thread of all
    size_t launches;
} Spread;

static double busiest_of(const LaunchRecord *launch) {
    return launch && launch->threads ? (double)launch->threads->thread_instructions : 0;
}

// Of the launches of one kernel, or with NULL of all.
static Spread spread_of(const Attempt *attempt, const char *kernel) {
    const Launches *launches = &attempt->simulated->launches;
    Spread spread = {0};
    for (size_t i = 0; i < launches->count; i++) {
        const LaunchRecord *launch = &launches->items[i];
        if (kernel && !text_is(launch->kernel, kernel))
            continue;
        spread.launches++;
        spread.busiest += busiest_of(launch);
        if (launch->threads)
            spread.mean += (double)launch->threads->all_instructions / (double)shape_volume(launch->grid) /
                           (double)shape_volume(launch->block);
        spread.longest = busiest_of(launch) > busiest_of(spread.longest) ? launch : spread.longest;
    }
    return spread;
}

static bool holds_for(const Attempt *attempt, const char *kernel, Text *words) {
    Spread own = spread_of(attempt, kernel), solution = spread_of(attempt->solution, kernel);
    bool is_uneven = own.busiest > UNEVEN_FACTOR * own.mean;
    if (!own.longest || own.busiest <= (is_uneven ? UNEVEN_FACTOR * solution.busiest + UNEVEN_MARGIN
                                                  : ANY_FACTOR * solution.busiest + ANY_MARGIN))
        return true;
    const ThreadCounts *threads = own.longest->threads;
    uint64_t loads = threads->busiest_loads;
    const char *name = own.longest->kernel;
    uint64_t instructions = (uint64_t)busiest_of(own.longest), enough = (uint64_t)solution.busiest;
    if (is_uneven)
        text_format(
            words,
            M_("A few threads do the work while others are idle: in %s, thread %d of block %s runs %s instructions."),
            name, (int)threads->busiest_thread, label_count(threads->busiest_block).text,
            label_count(instructions).text);
    else
        text_format(words, M_("Its threads each do far more than their share: in %s, one runs %s instructions."), name,
                    label_count(instructions).text);
    if (loads >= WARP_SIZE)
        text_format(words, " " M_("It loads from global memory %s times."), label_count(loads).text);
    if (own.launches > 1)
        text_format(words, " " M_("Over all %zu launches, the busiest threads run %s."), own.launches,
                    label_count((uint64_t)own.busiest).text);
    text_format(words, " " M_("About %s instructions would do. Spread the work over the threads."),
                label_count(enough).text);
    return false;
}

// Kernel by kernel too, or one that is serial in the solution would hide all others.
bool spread_holds(const Attempt *attempt, Text *words) {
    const Launches *launches = &attempt->solution->simulated->launches;
    Table seen = {0};
    bool holds = holds_for(attempt, NULL, words);
    for (size_t i = 0; holds && i < launches->count; i++) {
        const char *kernel = launches->items[i].kernel;
        bool *is_seen = table_get(&seen, (uintptr_t)kernel, sizeof *is_seen);
        holds = *is_seen || holds_for(attempt, kernel, words);
        *is_seen = true;
    }
    table_free(&seen);
    return holds;
}
