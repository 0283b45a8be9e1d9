#include "compile/outline.h"
#include "subject/own_program.h"
#include "subject/planner.h"

#include <stdio.h>

bool plan_evaluate(Planner *planner, Formula formula, int64_t *value) {
    return !formula.text || expression_value(formula.text, &planner->scope, value, planner->error) ||
           REFUSE(planner, formula.line, "%s", planner->error->message);
}

bool plan_integers(Planner *planner, const Formula *formulas, int count, json_t *list) {
    for (int i = 0; i < count; i++) {
        int64_t value = 0;
        if (!plan_evaluate(planner, formulas[i], &value))
            return false;
        json_array_append_new(list, json_integer(value));
    }
    return true;
}

bool plan_at_least(Planner *planner, Formula formula, int64_t least, int64_t *value) {
    return plan_evaluate(planner, formula, value) &&
           (!formula.text || *value >= least ||
            REFUSE(planner, formula.line, "\"%.80s\" is %lld at these settings, and must be at least %lld",
                   formula.text, (long long)*value, (long long)least));
}

bool plan_shape(Planner *planner, ShapeFormula formula, int64_t least, Shape *shape) {
    if (formula.count)
        *shape = (Shape){{1, 1, 1}};
    for (int i = 0; i < formula.count; i++)
        if (!plan_at_least(planner, formula.axis[i], least, &shape->axis[i]))
            return false;
    return true;
}

// Source in another encoding still compiles, as long as that touches only its comments.
json_t *plan_text(const char *text) {
    text = text_past_byte_order_mark(text);
    json_t *json = json_string(text);
    if (json)
        return json;
    Text ascii = {0};
    for (; *text; text++)
        text_append(&ascii, (unsigned char)*text < 0x80 ? text : "?", 1);
    json = json_string(ascii.data);
    text_free(&ascii);
    return json;
}

json_t *plan_source(const Planner *planner) {
    const SourceFile *source = &planner->variant->source;
    SandboxMode sandbox = planner->settings->subject->is_untrusted ? SANDBOX_REQUIRED : source->sandbox;
    const char *names[MOST_DEFINES];
    int count = planner->variant->define_count;
    for (int i = 0; i < count; i++)
        names[i] = planner->variant->defines[i].name;
    Arena arena = {0};
    json_t *text = plan_text(
        source_with_defines(&arena, source->joined ? source->joined : source->text, names, planner->defines, count));
    arena_free(&arena);
    return json_pack("{ss so ss ss}", "name", source->name, "text", text, "compiler",
                     source->needs_nvcc ? "nvcc" : "nvrtc", "sandbox", sandbox_mode_name(sandbox));
}

json_t *plan_data(Planner *planner, const DataFile *file) {
    planner->used_data |= 1U << (file - planner->subject->data);
    return json_string(file->sent_as);
}

void plan_send_data(const Planner *planner) {
    json_t *files = planner->used_data ? json_object() : NULL;
    for (int i = 0; i < planner->subject->data_count; i++) {
        const DataFile *file = &planner->subject->data[i];
        if (planner->used_data >> i & 1)
            json_object_set_new(files, file->sent_as, json_of_bytes(file->bytes, file->size));
    }
    json_object_set_new(planner->plan->request, "data", files);
}

static bool is_fit_for_host(const Variant *variant, Shape block) {
    enum { LONGEST_SIDE = 1 << 16 };
    bool fits = variant->on_host;
    for (int i = 0; i < 3; i++)
        fits &= block.axis[i] >= 1 && block.axis[i] <= LONGEST_SIDE;
    return fits;
}

static bool plan_block(Planner *planner) {
    const Subject *subject = planner->subject;
    for (int i = 0; i < subject->parameter_count; i++)
        scope_set(&planner->scope, subject->parameters[i].name, settings_value(planner->settings, i));
    scope_set_data(&planner->scope, subject);
    Shape *block = &planner->plan->block;
    *block = settings_block(planner->settings);
    if (!plan_shape(planner, planner->variant->block, 0, block) ||
        !(is_fit_for_host(planner->variant, *block) || limits_check_block(*block, planner->error)))
        return false;
    scope_set_shape(&planner->scope, false, *block);
    for (int i = 0; i < subject->definition_count; i++) {
        int64_t value = 0;
        if (!plan_evaluate(planner, subject->definitions[i].value, &value))
            return false;
        scope_set(&planner->scope, subject->definitions[i].name, value);
    }
    if (subject->kind == SUBJECT_PROGRAM && !scope_get(&planner->scope, SEED_NAME, &(int64_t){0}))
        scope_set(&planner->scope, SEED_NAME, planner->settings->seed);
    return true;
}

static void describe_shortfall(Planner *planner, Shape cover, Shape per_block) {
    Plan *plan = planner->plan;
    Shape reached = cover;
    uint64_t covered = 1, all = 1;
    for (int i = 0; i < 3; i++) {
        if (plan->grid.axis[i] <= (cover.axis[i] - 1) / per_block.axis[i])
            reached.axis[i] = plan->grid.axis[i] * per_block.axis[i];
        covered *= (uint64_t)reached.axis[i];
        all *= (uint64_t)cover.axis[i];
    }
    const char *unit = planner->variant->grid.unit;
    Label grid = shape_label(plan->grid), needed = shape_label(plan->automatic_grid);
    if (covered < all && unit)
        text_print(plan->shortfall, sizeof plan->shortfall,
                   M_("These threads cover only %s of the %s %.80s: the grid is %s, and it takes %s."),
                   label_count(covered).text, label_count(all).text, unit, grid.text, needed.text);
    else if (covered < all)
        text_print(plan->shortfall, sizeof plan->shortfall,
                   M_("These threads cover only %s of the %s elements: the grid is %s, and it takes %s."),
                   label_count(covered).text, label_count(all).text, grid.text, needed.text);
}

static void note_unused_axes(Planner *planner) {
    const GridRule *rule = &planner->variant->grid;
    const Shape usual = planner->subject->block[planner->settings->target];
    Plan *plan = planner->plan;
    int used = 3;
    while (used > 1 && used > rule->cover.count && used > rule->automatic.count && usual.axis[used - 1] == 1)
        used--;
    for (int i = used; i < 3 && !planner->variant->block.count; i++)
        if (plan->block.axis[i] > 1 || plan->grid.axis[i] > 1)
            plan->unused_axes =
                used == 1
                    ? M_("This lesson uses only x, so threads that differ only in y or z repeat each other's work.")
                    : M_("This lesson uses only x and y, so threads that differ only in z repeat each other's work.");
}

static bool plan_grid(Planner *planner) {
    const GridRule *rule = &planner->variant->grid;
    Plan *plan = planner->plan;
    Shape cover = {{1, 1, 1}}, per_block = plan->block;
    if (!plan_shape(planner, rule->cover, 1, &cover) || !plan_shape(planner, rule->per_block, 1, &per_block))
        return false;
    for (int i = 0; i < 3; i++)
        plan->automatic_grid.axis[i] = (cover.axis[i] - 1) / per_block.axis[i] + 1;
    if (!plan_shape(planner, rule->automatic, 1, &plan->automatic_grid))
        return false;
    bool is_set = planner->settings->has_grid && !planner->variant->block.count;
    plan->grid = is_set ? planner->settings->grid : plan->automatic_grid;
    // An automatic grid is too large only for a size that is, so the worker first gets to say that memory is short.
    if (is_set && !limits_check_grid(plan->grid, planner->error))
        return false;
    if (is_set)
        describe_shortfall(planner, cover, per_block);
    note_unused_axes(planner);
    scope_set_shape(&planner->scope, true, plan->grid);
    return true;
}

static bool plan_defines(Planner *planner) {
    for (int i = 0; i < planner->variant->define_count; i++)
        if (!plan_evaluate(planner, planner->variant->defines[i].value, &planner->defines[i]))
            return false;
    return true;
}

static bool plan_expectation(Planner *planner) {
    const Variant *variant = planner->variant;
    int64_t wrong = 0, lucky = 0, unusable = 0, lock_step = 0, bytes = 0, flops = 0;
    if (!plan_evaluate(planner, variant->wrong.when, &wrong) || !plan_evaluate(planner, variant->wrong.lucky, &lucky) ||
        !plan_evaluate(planner, variant->unusable.when, &unusable) ||
        !plan_evaluate(planner, variant->lock_step, &lock_step) ||
        !plan_evaluate(planner, planner->subject->bytes, &bytes) ||
        !plan_evaluate(planner, planner->subject->flops, &flops))
        return false;
    planner->plan->unchecked = planner->subject->unchecked;
    planner->plan->lock_step = lock_step != 0;
    planner->plan->needs = variant->needs;
    planner->plan->bytes = (double)bytes;
    planner->plan->flops = (double)flops;
    planner->plan->expected = unusable ? VERDICT_ERROR : wrong ? VERDICT_WRONG : VERDICT_CORRECT;
    planner->plan->may_be_right = wrong && lucky;
    planner->plan->because = wrong && !unusable ? variant->wrong.because : NULL;
    return !unusable || FAIL(planner->error, ERROR_RUN, "At these settings %s", variant->unusable.because);
}

bool plan_pinned_launch(Planner *planner) {
    Shape *block = &planner->plan->block;
    if (!plan_shape(planner, planner->variant->block, 0, block) || !limits_check_block(*block, planner->error))
        return false;
    scope_set_shape(&planner->scope, false, *block);
    return plan_grid(planner) && plan_defines(planner);
}

bool plan_make(const Settings *settings, const Variant *variant, Plan *plan, Error *error) {
    if (settings->subject->own)
        return plan_own_program(settings, variant, plan, error);
    *plan = (Plan){0};
    Planner planner = {.settings = settings,
                       .subject = variant->subject ? variant->subject : settings->subject,
                       .variant = variant,
                       .plan = plan,
                       .steps = json_array(),
                       .buffers = json_array(),
                       .error = error};
    bool ok = plan_block(&planner) && plan_grid(&planner) && plan_expectation(&planner) && plan_defines(&planner) &&
              (planner.subject->kind == SUBJECT_PROGRAM ? plan_program : plan_kernels)(&planner);
    if (ok)
        plan_send_data(&planner);
    if (ok && plan->lock_step)
        json_object_set_new(plan->request, "lock_step", json_true());
    json_decref(planner.steps);
    json_decref(planner.buffers);
    return ok;
}

bool plan_scope(const Settings *settings, const Variant *variant, Scope *scope, Error *error) {
    Plan plan = {0};
    Planner planner = {.settings = settings,
                       .subject = variant->subject ? variant->subject : settings->subject,
                       .variant = variant,
                       .plan = &plan,
                       .error = error};
    bool ok = plan_block(&planner) && plan_grid(&planner);
    *scope = planner.scope;
    return ok;
}
