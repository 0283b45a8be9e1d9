// A setting as lines of CUDA, to be pasted into the program that it was tuned for.
#include "base/json.h"
#include "lab/sweep.h"
#include "subject/own_program.h"

#include <inttypes.h>

static void add_shape(Text *lines, const char *name, Shape shape) {
    int axes = shape.axis[2] > 1 ? 3 : shape.axis[1] > 1 ? 2 : 1;
    for (int i = 0; i < axes; i++)
        text_format(lines, "%s%s%" PRId64, i ? "" : name, i ? ", " : "(", shape.axis[i]);
    text_add(lines, ")");
}

static void add_shapes(Text *lines, Shape block, Shape grid) {
    add_shape(lines, "dim3 block", block);
    add_shape(lines, ", grid", grid);
    text_add(lines, ";\n");
}

// The first launch stands for all, since a step may have a launch of its own.
static void add_launch(Text *lines, const Plan *plan) {
    const json_t *steps = json_object_get(plan->request, "steps"), *step = NULL;
    Shape block = plan->block, grid = plan->grid;
    for (size_t i = json_array_size(steps); i-- > 0;)
        step = json_object_get(json_array_get(steps, i), "kernel") ? json_array_get(steps, i) : step;
    json_to_shape(json_object_get(step, "block"), &block);
    json_to_shape(json_object_get(step, "grid"), &grid);
    add_shapes(lines, block, grid);
    int shared = json_int_at(step, "shared");
    if (shared)
        text_format(lines, "// %s<<<grid, block, %d>>>\n", json_text_at(step, "kernel"), shared);
    else if (strchr(json_text_at(step, "kernel"), '<'))
        text_format(lines, "// %s<<<grid, block>>>\n", json_text_at(step, "kernel"));
}

bool settings_as_source(const Settings *settings, const Variant *variant, Text *lines) {
    Plan plan;
    Scope scope;
    bool ok = plan_make(settings, variant, &plan, &(Error){0}) && plan_scope(settings, variant, &scope, &(Error){0});
    for (int i = 0; ok && i < variant->define_count; i++) {
        int64_t value = 0;
        expression_value(variant->defines[i].value.text, &scope, &value, &(Error){0}); // as the plan has just done
        text_format(lines, value < 0 ? "#define %s (%" PRId64 ")\n" : "#define %s %" PRId64 "\n",
                    variant->defines[i].name, value);
    }
    if (ok)
        add_launch(lines, &plan);
    json_decref(plan.request);
    return ok;
}

// A macro may have changed the launch, so that is taken from the result.
void captured_trial_as_source(const Sweep *sweep, const Trial *trial, Text *lines) {
    Settings settings = sweep_settings(sweep, trial->point);
    const Subject *subject = settings.subject;
    for (int i = PARAMETER_SHARED + 1; i < subject->parameter_count - 1; i++)
        if (settings_value(&settings, i) != subject->parameters[i].defaults[settings.target] ||
            sweep_is_over(sweep, subject->parameters[i].name))
            text_format(lines, "#define %s %" PRId64 "\n", subject->parameters[i].name, settings_value(&settings, i));
    if (settings.has_block || settings.has_grid)
        add_shapes(lines, trial->result.plan.block, trial->result.plan.grid);
    if (settings.has_value[PARAMETER_SHARED])
        text_format(lines, "size_t shared = %" PRId64 ";\n", settings.values[PARAMETER_SHARED]);
}
