// The requests for the user's own program: to run it, and to replay one of its launches.
#include "subject/own_program.h"

#include <stdlib.h>

// Only those that differ from the files', so that the files' own values make the same request however they are reached.
static json_t *changed_macros(const Settings *settings) {
    const Subject *subject = settings->subject;
    json_t *macros = json_object();
    for (int i = PARAMETER_SHARED + 1; i < subject->parameter_count - 1; i++)
        if (settings_value(settings, i) != subject->parameters[i].defaults[settings->target] ||
            (settings->has_value[i] && subject->own->definitions[i].is_guess))
            json_object_set_new(macros, subject->parameters[i].name, json_integer(settings_value(settings, i)));
    return macros;
}

// What the user has not set is left to the worker, since another value of a macro may give another launch.
static bool plan_replay(const Settings *settings, const CaptureSummary *capture, Plan *plan, json_t **replay,
                        Error *error) {
    const Subject *subject = settings->subject;
    int last = subject->parameter_count - 1;
    plan->block = settings->has_block ? settings->block : capture->block;
    if (!limits_check_block(plan->block, error))
        return false;
    plan->automatic_grid = shape_covering(capture->grid, capture->block, plan->block);
    plan->grid = settings->has_grid ? settings->grid : plan->automatic_grid;
    if (!limits_check_grid(plan->grid, error))
        return false;
    double tolerance = strtod(parameter_label(&subject->parameters[last], settings_value(settings, last)).text, NULL);
    *replay =
        json_pack("{sI ss si sf so* so* so*}", "number", (json_int_t)subject->own->target.launch, "kernel",
                  capture->kernel, "occurrence", capture->occurrence, "tolerance", tolerance, "block",
                  settings->has_block ? json_of_shape(settings->block) : NULL, "grid",
                  settings->has_grid ? json_of_shape(settings->grid) : NULL, "shared",
                  settings->has_value[PARAMETER_SHARED] ? json_integer(settings->values[PARAMETER_SHARED]) : NULL);
    return true;
}

bool plan_own_program(const Settings *settings, const Variant *variant, Plan *plan, Error *error) {
    json_t *replay = NULL;
    *plan = (Plan){.unchecked = !variant->capture};
    if (variant->capture && !plan_replay(settings, variant->capture, plan, &replay, error))
        return false;
    plan->request = json_copy(settings->subject->own->request);
    json_object_update_new(plan->request, json_pack("{so so*}", "macros", changed_macros(settings), "replay", replay));
    return true;
}
