// The values that a sweep tries when the user has named none. Each range has the present value in it.
#include "lab/sweep.h"
#include "subject/own_program.h"

#include <stdlib.h>

// So many, and the present one, fill the smallest screen. Larger sizes take long, so there are few of them.
enum { SUGGESTED = 12, LARGER_SIZES = 2, MOST_STEPS_SPANNED = 1024 };

typedef struct {
    int64_t values[2 * SUGGESTED];
    int count;
} Range;

static void add(Range *range, int64_t value) {
    range->values[range->count++] = value;
}

static int ascending(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

// `shape` is NULL for a number. The automatic grid stands under its own name.
static void add_axis(Sweep *sweep, const char *name, Range *range, const Shape *shape, int axis,
                     const Shape *automatic) {
    const Parameter *parameter = subject_parameter(sweep->base.subject, name);
    Text text = {0};
    qsort(range->values, (size_t)range->count, sizeof *range->values, ascending);
    text_format(&text, "%s=", name);
    for (int i = 0; i < range->count; i++) {
        Shape changed = shape ? *shape : (Shape){{0}};
        changed.axis[axis] = range->values[i];
        if (automatic && !memcmp(&changed, automatic, sizeof changed))
            text_add(&text, "auto,");
        else if (shape)
            text_format(&text, "%s,", shape_label(changed).text);
        else
            text_format(&text, "%s,", parameter_label(parameter ? parameter : &(Parameter){0}, range->values[i]).text);
    }
    sweep_add_axis(sweep, text.data, &(Error){0}); // all are within what the setting takes
    text_free(&text);
}

static Range powers(int64_t least, int64_t most, int64_t present) {
    Range range = {{present}, 1};
    for (int64_t value = least; value <= most; value *= 2)
        add(&range, value);
    return range;
}

// The last of each is one that no GPU allows, so that the limit shows. Sizes between the powers of two find kernels
// that count on those.
void sweep_suggest_block(Sweep *sweep, int axis) {
    Shape block = settings_block(&sweep->base);
    bool flat = block.axis[1] == 1 && block.axis[2] == 1;
    Shape beyond = block;
    for (beyond.axis[axis] = 1; limits_check_block(beyond, &(Error){0});)
        beyond.axis[axis] *= 2;
    Range range = powers(axis == 0 && flat ? 16 : 1, beyond.axis[axis], block.axis[axis]);
    for (int64_t value = 96; axis == 0 && flat && value < 1024; value *= 2)
        add(&range, value);
    add_axis(sweep, "block", &range, &block, axis, NULL);
}

void sweep_suggest_block_map(Sweep *sweep) {
    Shape block = settings_block(&sweep->base);
    Range down = powers(1, 64, block.axis[1] < INT32_MAX ? block.axis[1] : 1),
          across = powers(4, 256, block.axis[0] < INT32_MAX ? block.axis[0] : 4);
    add_axis(sweep, "block.y", &down, NULL, 0, NULL);
    add_axis(sweep, "block.x", &across, NULL, 0, NULL);
}

void sweep_suggest_grid(Sweep *sweep, int axis, Shape shape, Shape automatic) {
    int64_t own = automatic.axis[axis];
    int top = 64 - __builtin_clzll((uint64_t)own | 1), stride = top / (SUGGESTED - 1) + 1;
    Range range = {{shape.axis[axis], own}, 2};
    for (int power = top; power >= 0; power -= power > top - 2 ? 1 : stride)
        if (power < 63 && range.count <= SUGGESTED)
            add(&range, (int64_t)1 << power);
    add_axis(sweep, "grid", &range, &shape, axis, &automatic);
}

static void add_steps(Range *range, const Parameter *parameter, int64_t step, int64_t present) {
    uint64_t steps = ((uint64_t)parameter->max - (uint64_t)parameter->min) / (uint64_t)step;
    bool spans = steps <= MOST_STEPS_SPANNED;
    int64_t stride = spans && steps >= SUGGESTED ? step * (int64_t)((steps + SUGGESTED - 2) / (SUGGESTED - 1)) : step;
    int64_t value = spans ? parameter->min : present;
    for (int i = 0; !spans && i < SUGGESTED / 2; i++)
        value = step_by(value, -stride, parameter->min, parameter->max);
    for (int i = 0; i < SUGGESTED; i++, value = step_by(value, stride, parameter->min, parameter->max))
        add(range, value);
}

static void add_powers(Range *range, const Parameter *parameter, int64_t present) {
    bool is_size = parameter->defaults[ON_GPU] != parameter->defaults[ON_SIM];
    int64_t value = present;
    for (int i = 0; i < (is_size ? LARGER_SIZES : SUGGESTED / 2); i++)
        value = step_by_powers(value, 1, parameter->min, parameter->max);
    for (int i = 0; i < SUGGESTED; i++, value = step_by_powers(value, -1, parameter->min, parameter->max))
        add(range, value);
}

// Each value of a macro costs a build and a run of the program, so there are few. 0 and 1 often switch something off
// and on. As a size, 1 is the slowest to run and never the best, so a larger value takes its place.
static void add_neighbours(Range *range, const Parameter *parameter, int64_t present) {
    enum { EACH_WAY = 2 };
    int64_t value = present;
    for (int i = 0; i < EACH_WAY && (present < 0 || present == 1 || value > (present > 2 ? 3 : 1)); i++)
        add(range, value = step_by_powers(value, -1, parameter->min, parameter->max));
    value = present;
    while (range->count < (present == 0 ? 1 + EACH_WAY : 1 + 2 * EACH_WAY))
        add(range, value = step_by_powers(value, 1, parameter->min, parameter->max));
}

// Up to what every GPU gives a block unasked. Memory that the kernel does not use still lowers its occupancy.
static Range shared_sizes(int64_t present) {
    enum { USUAL_LEAST = 1 << 10, USUAL_MOST = 48 << 10, SMALLEST = 64 };
    int64_t least = USUAL_LEAST;
    while (present && least > SMALLEST && 4 * least > present)
        least /= 2;
    Range range = powers(least, USUAL_MOST, present);
    add(&range, USUAL_MOST);
    return range;
}

void sweep_suggest_parameter(Sweep *sweep, int index) {
    const Parameter *parameter = &sweep->base.subject->parameters[index];
    int64_t present = settings_value(&sweep->base, index);
    Range range = {{present}, 1};
    if (parameter->choices) {
        char *list = arena_format(&sweep->arena, "%s=%s", parameter->name, parameter->choices);
        for (char *space = strchr(list, ' '); space; space = strchr(space, ' '))
            *space = space[1] ? ',' : '\0';
        sweep_add_axis(sweep, list, &(Error){0});
        return;
    }
    if (parameter->step)
        add_steps(&range, parameter, parameter->step, present);
    else if (sweep->base.subject->own && index == PARAMETER_SHARED)
        range = shared_sizes(present);
    else if (sweep->base.subject->own)
        add_neighbours(&range, parameter, present);
    else
        add_powers(&range, parameter, present);
    add_axis(sweep, parameter->name, &range, NULL, 0, NULL);
}
