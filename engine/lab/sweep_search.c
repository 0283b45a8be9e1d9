// A search of more points than the budget has runs. The first third is spread over the whole space. The rest goes to
// the neighbours of the best points so far. Nothing is random, so the same times lead to the same points.
#include "lab/sweep.h"

#include "device/limits.h"

enum { SPREAD_SHARE = 3, MOST_PASSED_OVER = 1 << 14 };

int64_t sweep_space(const Sweep *sweep) {
    return (int64_t)sweep_point_count(sweep) * sweep->row_count;
}

bool sweep_is_search(const Sweep *sweep) {
    return sweep->budget && sweep->budget < sweep_space(sweep);
}

int sweep_run_count(const Sweep *sweep) {
    return sweep_is_search(sweep) ? sweep->budget : (int)sweep_space(sweep);
}

int sweep_home(const Sweep *sweep) {
    int home = 0;
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        int place = sweep_base_place(sweep, axis);
        home = sweep_point_with(sweep, home, axis, place < 0 ? sweep->axes[axis].count / 2 : place);
    }
    return home;
}

// A launch that is refused before it starts would waste a run.
static bool is_worth_a_run(const Sweep *sweep, const Lab *lab, int row, int point) {
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++)
        if (trial->row == row && trial->point == point)
            return false;
    Settings settings = sweep_settings(sweep, point);
    Plan plan;
    bool ok = plan_make(&settings, lab_variant(lab, row), &plan, &(Error){0});
    const json_t *steps = json_object_get(plan.request, "steps");
    for (size_t i = 0; ok && i < json_array_size(steps); i++) {
        Shape block;
        ok = !json_to_shape(json_object_get(json_array_get(steps, i), "block"), &block) ||
             limits_check_block(block, &(Error){0});
    }
    json_decref(plan.request);
    return ok;
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// Steps of the golden section that share no divisor with the count reach every point once, and spread evenly.
static int next_spread(Sweep *sweep, const Lab *lab, int row) {
    int64_t count = sweep_point_count(sweep), step = (int64_t)(0.6180339887 * (double)count);
    int home = sweep_home(sweep);
    while (common_divisor(count, step) != 1)
        step++;
    for (int passed = 0; sweep->drawn[row] < count && passed < MOST_PASSED_OVER; passed++) {
        int point = (int)((home + ++sweep->drawn[row] * step) % count);
        for (int axis = 0; axis < sweep->axis_count; axis++)
            if (sweep->uses[row][axis] != AXIS_USED)
                point = sweep_point_with(sweep, point, axis, sweep_place(sweep, home, axis));
        if (is_worth_a_run(sweep, lab, row, point))
            return point;
    }
    return -1;
}

static int new_neighbour(const Sweep *sweep, const Lab *lab, const Trial *trial) {
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        for (int side = 1; side >= -1 && sweep->uses[trial->row][axis] == AXIS_USED; side -= 2) {
            int place = sweep_place(sweep, trial->point, axis) + side;
            if (place >= 0 && place < sweep->axes[axis].count &&
                is_worth_a_run(sweep, lab, trial->row, sweep_point_with(sweep, trial->point, axis, place)))
                return sweep_point_with(sweep, trial->point, axis, place);
        }
    }
    return -1;
}

static double cost_of(const Trial *trial) {
    return trial->result.time / (trial->result.plan.bytes > 0 ? trial->result.plan.bytes : 1);
}

static int next_neighbour(Sweep *sweep, const Lab *lab, int row) {
    for (;;) {
        Trial *best = NULL;
        for (Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++)
            if (trial->row == row && !trial->is_surrounded && sweep_is_contender(sweep, trial) &&
                (!best || cost_of(trial) < cost_of(best)))
                best = trial;
        int point = best ? new_neighbour(sweep, lab, best) : -1;
        if (!best || point >= 0)
            return point;
        best->is_surrounded = true;
    }
}

// The rows take turns, and one with nothing left to try passes.
void sweep_search_on(Sweep *sweep, const Lab *lab) {
    if (!sweep_is_search(sweep) || sweep->trial_count >= sweep->budget || sweep_tally(sweep).done < sweep->trial_count)
        return;
    bool spreads = sweep->trial_count < sweep->budget / SPREAD_SHARE;
    int last = 0;
    while (sweep->trials[last].row != sweep->trials[sweep->trial_count - 1].row)
        last++;
    for (int i = 1; i <= sweep->row_count; i++) {
        int row = sweep->trials[(last + i) % sweep->row_count].row,
            point = spreads ? -1 : next_neighbour(sweep, lab, row);
        point = point < 0 ? next_spread(sweep, lab, row) : point;
        if (point >= 0) {
            sweep->trials[sweep->trial_count++] = (Trial){.point = point, .row = row};
            return;
        }
    }
}
