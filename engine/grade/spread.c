#include "grade/spread.h"

#include "device/limits.h"

// Another good design may give its threads several times the solution's work, and one thread a short task of its own.
static const double UNEVEN_FACTOR = 4, UNEVEN_MARGIN = 50, ANY_FACTOR = 12, ANY_MARGIN = 200;

// In instructions, and added up over the launches, since those follow one another.
typedef struct {
    double busiest, mean;
    const json_t *longest; // the launch with the busiest thread of all
    size_t launches;
} Spread;

static double busiest_of(const json_t *launch) {
    return json_number_at(json_object_get(launch, "threads"), "thread_instructions");
}

// Of the launches of one kernel, or with NULL of all.
static Spread spread_of(const Attempt *attempt, const char *kernel) {
    const json_t *launches = attempt->simulated->launches;
    Spread spread = {0};
    for (size_t i = 0; i < json_array_size(launches); i++) {
        const json_t *launch = json_array_get(launches, i);
        Shape grid, block;
        if ((kernel && !text_is(json_text_at(launch, "kernel"), kernel)) ||
            !json_to_shape(json_object_get(launch, "grid"), &grid) ||
            !json_to_shape(json_object_get(launch, "block"), &block))
            continue;
        spread.launches++;
        spread.busiest += busiest_of(launch);
        spread.mean += json_number_at(json_object_get(launch, "threads"), "all_instructions") /
                       (double)shape_volume(grid) / (double)shape_volume(block);
        spread.longest = busiest_of(launch) > busiest_of(spread.longest) ? launch : spread.longest;
    }
    return spread;
}

static bool holds_for(const Attempt *attempt, const char *kernel, Text *words) {
    Spread own = spread_of(attempt, kernel), solution = spread_of(attempt->solution, kernel);
    bool is_uneven = own.busiest > UNEVEN_FACTOR * own.mean;
    if (own.busiest <=
        (is_uneven ? UNEVEN_FACTOR * solution.busiest + UNEVEN_MARGIN : ANY_FACTOR * solution.busiest + ANY_MARGIN))
        return true;
    const json_t *busiest = json_object_get(json_object_get(own.longest, "threads"), "busiest");
    uint64_t loads = (uint64_t)json_number_at(busiest, "loads");
    if (is_uneven)
        text_format(words, "A few threads do the work while others are idle: in %s, thread %d of block %s",
                    json_text_at(own.longest, "kernel"), json_int_at(busiest, "thread"),
                    label_count((uint64_t)json_number_at(busiest, "block")).text);
    else
        text_format(words, "Its threads each do far more than their share: in %s, one",
                    json_text_at(own.longest, "kernel"));
    text_format(words, " runs %s instructions", label_count((uint64_t)busiest_of(own.longest)).text);
    if (loads >= WARP_SIZE)
        text_format(words, " and loads from global memory %s times", label_count(loads).text);
    if (own.launches > 1)
        text_format(words, ". Over all %zu launches, the busiest threads run %s", own.launches,
                    label_count((uint64_t)own.busiest).text);
    text_format(words, ". About %s instructions would do", label_count((uint64_t)solution.busiest).text);
    text_add(words, ". Spread the work over the threads.");
    return false;
}

// Kernel by kernel too, or one that is serial in the solution would hide all others.
bool spread_holds(const Attempt *attempt, Text *words) {
    const json_t *launches = attempt->solution->simulated->launches;
    json_t *seen = json_object();
    bool holds = holds_for(attempt, NULL, words);
    for (size_t i = 0; holds && i < json_array_size(launches); i++) {
        const char *kernel = json_text_at(json_array_get(launches, i), "kernel");
        holds = json_object_get(seen, kernel) || holds_for(attempt, kernel, words);
        json_object_set_new(seen, kernel, json_true());
    }
    json_decref(seen);
    return holds;
}
