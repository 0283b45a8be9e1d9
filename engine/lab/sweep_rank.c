// Which point of a sweep is best, and which cannot be told from it.
#include "lab/sweep.h"

bool sweep_is_contender(const Sweep *sweep, const Trial *trial) {
    const Result *result = &trial->result;
    return result->state == RESULT_DONE && result->verdict == VERDICT_CORRECT && !result_is_lucky(result) &&
           result->time > 0 && result->simulated == (sweep->base.target == ON_SIM);
}

// The point with the first value of each axis that the row does not use.
static int point_as_used(const Sweep *sweep, const Trial *trial) {
    int point = trial->point;
    for (int axis = 0; axis < sweep->axis_count; axis++)
        if (sweep->uses[trial->row][axis] != AXIS_USED)
            point = sweep_point_with(sweep, point, axis, 0);
    return point;
}

static void find_repeats(Sweep *sweep, int row) {
    Arena arena = {0};
    // A search leaves an unused axis at one value, so it repeats nothing.
    int count = sweep_is_search(sweep) ? 0 : sweep_point_count(sweep);
    const Trial **firsts = ARENA_NEW(&arena, const Trial *, count);
    for (Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        if (trial->row != row || !count)
            continue;
        const Trial **first = &firsts[point_as_used(sweep, trial)];
        bool contends = sweep_is_contender(sweep, trial);
        trial->repeats = contends ? *first : NULL;
        *first = contends && !*first ? trial : *first;
    }
    arena_free(&arena);
}

bool sweep_is_unconfirmed(const Sweep *sweep, const Trial *trial) {
    return sweep->base.subject->own && result_is_sampled(&trial->result);
}

// A sweep that has stopped early will not run its best sample in full.
static bool is_rival(const Sweep *sweep, const Trial *trial, int row) {
    return trial->row == row && sweep_is_contender(sweep, trial) && !trial->repeats &&
           (sweep->running || !sweep_is_unconfirmed(sweep, trial) || sweep_is_complete(sweep));
}

// Points that have failed count too: that their work is the same as another's shows that time is what was asked.
static Goal goal_of(const Sweep *sweep, int row) {
    const Trial *end = sweep->trials + sweep->trial_count;
    int count = 0;
    bool has_bytes = true;
    for (const Trial *trial = sweep->trials; trial < end; trial++) {
        if (!is_rival(sweep, trial, row))
            continue;
        count++;
        has_bytes &= trial->result.plan.bytes > 0;
        for (const Trial *other = sweep->trials; other < end; other++)
            if (other->row == row && other->result.state == RESULT_DONE &&
                workload_is_same(trial->result.work, other->result.work) &&
                point_as_used(sweep, other) != point_as_used(sweep, trial))
                return GOAL_TIME;
    }
    return count < 2 ? GOAL_TIME : has_bytes ? GOAL_BANDWIDTH : GOAL_NONE;
}

static Score score_of(const Trial *trial, Goal goal) {
    return goal == GOAL_BANDWIDTH ? score_per_byte(result_score(&trial->result)) : result_score(&trial->result);
}

static const Trial *winner_among(const Sweep *sweep, const Trial *like, Goal goal) {
    const Trial *winner = NULL;
    for (const Trial *rival = sweep->trials; rival < sweep->trials + sweep->trial_count; rival++)
        if (is_rival(sweep, rival, like->row) &&
            (goal == GOAL_BANDWIDTH || workload_is_same(rival->result.work, like->result.work)) &&
            (!winner || score_of(rival, goal).time < score_of(winner, goal).time))
            winner = rival;
    return winner;
}

Goal sweep_rank(Sweep *sweep, int row) {
    find_repeats(sweep, row);
    Goal goal = sweep_is_unused(sweep, row) ? GOAL_NONE : goal_of(sweep, row);
    for (Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        if (trial->row != row)
            continue;
        const Trial *winner =
            goal != GOAL_NONE && is_rival(sweep, trial, row) ? winner_among(sweep, trial, goal) : NULL;
        bool close = winner && score_compare(score_of(trial, goal), score_of(winner, goal)).pace == PACE_TOO_CLOSE;
        trial->rank = trial->repeats    ? trial->repeats->rank
                      : winner == trial ? RANK_BEST
                      : close           ? RANK_CLOSE
                                        : RANK_NONE;
    }
    return goal;
}

const Trial *sweep_best_for(const Sweep *sweep, const Trial *like) {
    const Trial *first = NULL;
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        if (trial->row != like->row || trial->rank != RANK_BEST || trial->repeats)
            continue;
        if (workload_is_same(trial->result.work, like->result.work))
            return trial;
        first = first ? first : trial;
    }
    return first;
}
