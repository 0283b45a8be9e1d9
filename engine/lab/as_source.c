// A setting as lines of CUDA, to be pasted into the program that it was tuned for.
#include "base/json.h"
#include "lab/sweep.h"

#include <inttypes.h>

static void add_shape(Text *lines, const char *name, Shape shape) {
    int axes = shape.axis[2] > 1 ? 3 : shape.axis[1] > 1 ? 2 : 1;
    for (int i = 0; i < axes; i++)
        text_format(lines, "%s%s%" PRId64, i ? "" : name, i ? ", " : "(", shape.axis[i]);
    text_add(lines, ")");
}

// The first launch stands for all, since a step may have a launch of its own.
static void add_launch(Text *lines, const Plan *plan) {
    const json_t *steps = json_object_get(plan->request, "steps"), *step = NULL;
    Shape block = plan->block, grid = plan->grid;
    for (size_t i = json_array_size(steps); i-- > 0;)
        step = json_object_get(json_array_get(steps, i), "kernel") ? json_array_get(steps, i) : step;
    json_to_shape(json_object_get(step, "block"), &block);
    json_to_shape(json_object_get(step, "grid"), &grid);
    add_shape(lines, "dim3 block", block);
    add_shape(lines, ", grid", grid);
    text_add(lines, ";\n");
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
