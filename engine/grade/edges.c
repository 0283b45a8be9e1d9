#include "grade/edges.h"

#include "base/json.h"
#include "subject/plan.h"

enum { GROWTH = 2, ALWAYS_AFFORDABLE_ELEMENTS = 1 << 20, FLOPS_AS_AN_ELEMENT = 8, SHRINKING = 16 };

static bool is_size(const Parameter *parameter) {
    return !parameter->choices && parameter->defaults[ON_GPU] != parameter->defaults[ON_SIM];
}

static Settings with_value(Settings settings, int parameter, int64_t value) {
    settings.has_value[parameter] = true;
    settings.values[parameter] = value;
    return settings;
}

// Of the variant that needs the most. Where arithmetic outweighs the buffers, it counts in their place.
static double buffer_elements(const Settings *settings) {
    double most = 0;
    for (int i = 0; i < settings->subject->variant_count; i++) {
        Plan plan;
        plan_make(settings, &settings->subject->variants[i], &plan, &(Error){0});
        const json_t *buffers = json_object_get(plan.request, "buffers");
        double elements = 0;
        for (size_t b = 0; b < json_array_size(buffers); b++) {
            const json_t *buffer = json_array_get(buffers, b);
            elements += json_number_at(buffer, "columns") *
                        (json_object_get(buffer, "rows") ? json_number_at(buffer, "rows") : 1);
        }
        most = fmax(most, fmax(elements, plan.flops / FLOPS_AS_AN_ELEMENT));
        json_decref(plan.request);
    }
    return most;
}

// A kernel lesson's work shows in its buffers. Of a program, only its defaults tell.
static int64_t highest_affordable(Settings base, int index) {
    const Parameter *parameter = &base.subject->parameters[index];
    int64_t usual = parameter->defaults[base.target], value = parameter->max;
    if (base.subject->kind == SUBJECT_PROGRAM)
        return is_size(parameter) && usual < value / GROWTH ? GROWTH * usual : value;
    Settings at_default = with_value(base, index, usual);
    double budget = GROWTH * buffer_elements(&at_default);
    for (; value / 2 >= usual && value > 1; value /= 2) {
        Settings tried = with_value(base, index, value);
        double elements = buffer_elements(&tried);
        if (elements <= budget || elements <= ALWAYS_AFFORDABLE_ELEMENTS)
            break;
    }
    return value;
}

// Small and odd, so that a block of one thread does not take long.
static Settings awkward_sizes(Settings settings) {
    for (int i = 0; i < settings.subject->parameter_count; i++) {
        const Parameter *parameter = &settings.subject->parameters[i];
        int64_t value = parameter->defaults[ON_SIM] / SHRINKING | 1;
        if (is_size(parameter) && value >= parameter->min && value <= parameter->max)
            settings = with_value(settings, i, value);
    }
    return settings;
}

Edges edges_of(Arena *arena, const Subject *subject, Target target, bool full) {
    static const Shape blocks[3][3] = {{{{1, 1, 1}}, {{33, 1, 1}}, {{1024, 1, 1}}},
                                       {{{1, 1, 1}}, {{7, 5, 1}}, {{32, 32, 1}}},
                                       {{{1, 1, 1}}, {{5, 3, 3}}, {{8, 8, 16}}}};
    Edges edges = {.capped = ""};
    Settings base = settings_pinned(&(Settings){.subject = subject, .target = ON_SIM, .is_small = true}, target);
    for (int i = 0; i < subject->parameter_count; i++) {
        const Parameter *parameter = &subject->parameters[i];
        int64_t top = full || parameter->choices ? parameter->max : highest_affordable(base, i);
        if (top < parameter->max)
            edges.capped = arena_format(arena, "%s%s%s=%s", edges.capped, edges.capped[0] ? " " : "", parameter->name,
                                        parameter_label(parameter, top).text);
        for (int64_t value = parameter->min; value <= top;
             value = parameter->choices || value == top ? value + 1 : top) {
            if (value != base.values[i])
                *ARENA_PUSH(arena, edges.items, edges.count) = with_value(base, i, value);
            if (value == INT64_MAX)
                break;
        }
    }
    Settings small = awkward_sizes(base);
    *ARENA_PUSH(arena, edges.items, edges.count) = small;
    const Shape *shapes = blocks[base.block.axis[2] > 1 ? 2 : base.block.axis[1] > 1];
    for (int i = 0; i < 3; i++) {
        small.block = shapes[i];
        *ARENA_PUSH(arena, edges.items, edges.count) = small;
    }
    return edges;
}
