// Which of the swept settings a row uses. The times at the values of any other differ only by noise. A lesson has many
// ways to pass a setting on or to override it, so the plans at its values are compared.
#include "lab/sweep.h"

enum { MOST_LINES_SAMPLED = 256 }; // of a space that only a search can have

typedef enum { PLANS_UNKNOWN, PLANS_SAME, PLANS_DIFFER } Likeness;

static bool is_block(const SweepAxis *axis) {
    return text_is(axis->name, "block") || text_starts(axis->name, "block.");
}

bool sweep_axis_is_launch(const SweepAxis *axis) {
    return is_block(axis) || text_is(axis->name, "grid");
}

// Of a block or a grid only the launches count: a buffer's size may follow a launch that is never made.
static json_t *work_of(const Plan *plan, const SweepAxis *axis, bool but_for_grid) {
    json_t *steps = json_object_get(plan->request, "steps");
    for (size_t i = 0; but_for_grid && i < json_array_size(steps); i++)
        json_object_del(json_array_get(steps, i), "grid");
    if (json_object_get(plan->request, "replay"))
        return plan->request;
    return !sweep_axis_is_launch(axis) ? plan->request : steps ? steps : json_object_get(plan->request, "args");
}

// The points that differ from `start` only in this axis. One that cannot be planned says nothing.
static Likeness compare_line(const Sweep *sweep, const Variant *variant, int axis, int start, bool but_for_grid) {
    const SweepAxis *values = &sweep->axes[axis];
    Likeness likeness = PLANS_UNKNOWN;
    Plan first = {0};
    for (int i = 0; i < values->count && likeness != PLANS_DIFFER; i++) {
        Settings settings = sweep_settings(sweep, sweep_point_with(sweep, start, axis, i));
        if (but_for_grid && first.request) {
            settings.has_grid = true;
            settings.grid = first.grid;
        }
        Plan plan;
        if (!plan_make(&settings, variant, &plan, &(Error){0}))
            continue;
        if (!first.request) {
            first = plan;
            continue;
        }
        bool same = json_equal(work_of(&first, values, but_for_grid), work_of(&plan, values, but_for_grid));
        likeness = same ? PLANS_SAME : PLANS_DIFFER;
        json_decref(plan.request);
    }
    json_decref(first.request);
    return likeness;
}

static Likeness compare_plans(const Sweep *sweep, const Variant *variant, int axis, bool but_for_grid) {
    Likeness likeness = PLANS_UNKNOWN;
    int count = sweep_point_count(sweep), stride = count > MOST_SWEEP_POINTS ? (count / MOST_LINES_SAMPLED) | 1 : 1;
    for (int point = 0; point < count && likeness != PLANS_DIFFER; point += stride) {
        Likeness line = stride == 1 && sweep_place(sweep, point, axis)
                            ? PLANS_UNKNOWN
                            : compare_line(sweep, variant, axis, point, but_for_grid);
        likeness = line > likeness ? line : likeness;
    }
    return likeness;
}

AxisUse sweep_find_use(const Sweep *sweep, const Variant *variant, int axis) {
    if (variant->block.count && sweep_axis_is_launch(&sweep->axes[axis]))
        return AXIS_UNUSED;
    if (sweep->axes[axis].count < 2)
        return AXIS_USED;
    if (compare_plans(sweep, variant, axis, false) == PLANS_SAME)
        return AXIS_UNUSED;
    return is_block(&sweep->axes[axis]) && compare_plans(sweep, variant, axis, true) == PLANS_SAME ? AXIS_ONLY_FOR_GRID
                                                                                                   : AXIS_USED;
}

bool sweep_is_unused(const Sweep *sweep, int row) {
    bool any = false;
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        if (sweep->uses[row][axis] == AXIS_USED && sweep->axes[axis].count > 1)
            return false;
        any |= sweep->uses[row][axis] != AXIS_USED;
    }
    return any;
}
