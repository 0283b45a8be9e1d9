// The request for a variant of a kernel subject.
#include "subject/planner.h"

static const Buffer **meaning(Planner *planner, const char *name) {
    return &planner->named[subject_buffer(planner->subject, name) - planner->subject->buffers];
}

static json_t *use_buffer(Planner *planner, const Buffer *buffer) {
    planner->used[buffer - planner->subject->buffers] = true;
    return json_string(buffer->name);
}

json_t *plan_use(Planner *planner, const char *name) {
    return use_buffer(planner, *meaning(planner, name));
}

static bool plan_tensor_map(Planner *planner, const StepArgument *argument, json_t *arguments) {
    Shape box;
    int64_t swizzle = 0;
    return plan_shape(planner, argument->box, 1, &box) && plan_evaluate(planner, argument->swizzle, &swizzle) &&
           json_array_append_new(arguments,
                                 json_pack("{so so sI}", "tensor_map", plan_use(planner, argument->value.text), "box",
                                           json_of_shape(box), "swizzle", (json_int_t)swizzle)) == 0;
}

static bool plan_arguments(Planner *planner, const Step *step, json_t *arguments) {
    bool ok = true;
    for (int i = 0; ok && i < step->argument_count; i++) {
        const Formula *value = &step->arguments[i].value;
        double real = 0;
        if (step->arguments[i].box.count)
            ok = plan_tensor_map(planner, &step->arguments[i], arguments);
        else if (subject_buffer(planner->subject, value->text))
            json_array_append_new(arguments, plan_use(planner, value->text));
        else if (step->repeat.flag && step->repeat.variable && text_is(value->text, step->repeat.variable))
            json_array_append_new(arguments, json_pack("{sb}", "round", true));
        else if (is_real_literal(value->text, &real))
            json_array_append_new(arguments, json_real(real));
        else
            ok = plan_integers(planner, value, 1, arguments);
    }
    return ok;
}

static bool plan_launch(Planner *planner, const Step *step) {
    Shape grid = planner->plan->grid, block = planner->plan->block;
    int64_t shared = 0;
    Text name = {0};
    json_t *arguments = json_array();
    bool ok = (kernel_name(step->kernel.text, &planner->scope, &name, planner->error) ||
               REFUSE(planner, step->kernel.line, "%s", planner->error->message)) &&
              plan_shape(planner, step->grid, 0, &grid) && plan_shape(planner, step->block, 0, &block) &&
              plan_at_least(planner, step->shared, 0, &shared) && plan_arguments(planner, step, arguments);
    json_array_append_new(planner->steps, json_pack("{si ss so so sI so* so}", "line", step->kernel.line, "kernel",
                                                    text_string(&name), "grid", json_of_shape(grid), "block",
                                                    json_of_shape(block), "shared", (json_int_t)shared, "large_shared",
                                                    step->has_large_shared ? json_true() : NULL, "args", arguments));
    json_t *launch = json_array_get(planner->steps, json_array_size(planner->steps) - 1);
    if (step->is_cooperative)
        json_object_set_new(launch, "cooperative", json_true());
    if (step->is_setup)
        json_object_set_new(launch, "setup", json_true());
    text_free(&name);
    return ok;
}

static bool plan_repeat(Planner *planner, const Step *step) {
    const Repeat *repeat = &step->repeat;
    int64_t value = 0, goes_on = 0;
    for (Formula next = repeat->from;; next = repeat->next) {
        if (!plan_evaluate(planner, next, &value))
            return false;
        scope_set(&planner->scope, repeat->variable, value);
        if (!plan_evaluate(planner, repeat->condition, &goes_on))
            return false;
        if (!goes_on)
            return true;
        if (json_array_size(planner->steps) >= MOST_JOB_STEPS - (size_t)planner->variant->step_count)
            return REFUSE(planner, repeat->condition.line, "this repeats past the limit of %d launches",
                          MOST_JOB_STEPS);
        if (!plan_launch(planner, step))
            return false;
        if (repeat->swap[0]) {
            const Buffer **a = meaning(planner, repeat->swap[0]), **b = meaning(planner, repeat->swap[1]), *kept = *a;
            *a = *b;
            *b = kept;
        }
    }
}

// Only the first round can be planned. The worker adds the others as it reads the flag.
static bool plan_round(Planner *planner, const Step *step) {
    const Repeat *repeat = &step->repeat;
    int64_t most = 0;
    json_array_append_new(planner->steps, json_pack("{so}", "zero", plan_use(planner, repeat->flag)));
    if (!plan_at_least(planner, repeat->most, 1, &most) || !plan_launch(planner, step))
        return false;
    json_t *swap = repeat->swap[0]
                       ? json_pack("[oo]", plan_use(planner, repeat->swap[0]), plan_use(planner, repeat->swap[1]))
                       : NULL;
    json_array_append_new(planner->steps,
                          json_pack("{si ss so sI so*}", "line", repeat->most.line, "host", "test", "from",
                                    plan_use(planner, repeat->flag), "at_most", (json_int_t)most, "swap", swap));
    return true;
}

static bool plan_step(Planner *planner, const Step *step) {
    int64_t count = 0;
    if (step->repeat.flag)
        return plan_round(planner, step);
    if (step->zero)
        json_array_append_new(planner->steps, json_pack("{so}", "zero", plan_use(planner, step->zero)));
    else if (step->copy)
        json_array_append_new(planner->steps,
                              json_pack("{si so ss}", "line", step->variable.line, "copy",
                                        plan_use(planner, step->copy), "variable", step->variable.text));
    else if (!step->sum_from)
        return step->repeat.variable ? plan_repeat(planner, step) : plan_launch(planner, step);
    else if (plan_at_least(planner, step->sum_count, 1, &count))
        json_array_append_new(planner->steps, json_pack("{si ss so so sI}", "line", step->sum_count.line, "host",
                                                        step->takes_root ? "root-of-sum" : "sum", "from",
                                                        plan_use(planner, step->sum_from), "to",
                                                        plan_use(planner, step->sum_to), "count", (json_int_t)count));
    else
        return false;
    return true;
}

// Empty if no parameter chooses the buffer's fill.
static Label chosen_fill(const Planner *planner, const Buffer *buffer) {
    const Parameter *chooser = subject_parameter(planner->subject, buffer->distribution);
    return chooser && chooser->choices
               ? parameter_label(chooser,
                                 settings_value(planner->settings, (int)(chooser - planner->subject->parameters)))
               : (Label){{0}};
}

const DataFile *plan_file_of(const Planner *planner, const Buffer *buffer) {
    const DataFile *chosen = subject_data(planner->subject, chosen_fill(planner, buffer).text);
    return chosen ? chosen : buffer->data;
}

static bool fits_its_data(Planner *planner, const Buffer *buffer, int64_t rows, int64_t columns) {
    const DataTable *shape = &plan_file_of(planner, buffer)->shape;
    return buffer->fit != FIT_EXACT ||
           (!buffer->rows.text ? (uint64_t)columns == shape->rows * shape->columns
                               : (uint64_t)rows == shape->rows && (uint64_t)columns == shape->columns) ||
           REFUSE(planner, buffer->line,
                  "%s is %lld by %lld, and its data is %llu by %llu. Give it that shape, or give its fill a \"fit\": "
                  "scale or repeat",
                  buffer->name, (long long)rows, (long long)columns, (unsigned long long)shape->rows,
                  (unsigned long long)shape->columns);
}

bool plan_buffer(Planner *planner, const Buffer *buffer, json_t *list) {
    int64_t rows = 1, columns = 1, pitch = 0, low = 0, high = 0;
    if (!plan_at_least(planner, buffer->rows, 1, &rows) || !plan_at_least(planner, buffer->columns, 1, &columns) ||
        !plan_at_least(planner, buffer->pitch, columns, &pitch) || !plan_evaluate(planner, buffer->low, &low) ||
        !plan_evaluate(planner, buffer->high, &high))
        return false;
    if (buffer->data && !fits_its_data(planner, buffer, rows, columns))
        return false;
    if (buffer->distribution && high <= low && (buffer->data || !text_is(buffer->distribution, "index")))
        return REFUSE(planner, buffer->low.line, "the fill's \"high\" is %lld, and must be above its \"low\" of %lld",
                      (long long)high, (long long)low);
    json_t *json = json_pack("{ss ss sI}", "name", buffer->name, "type", element_type_name(buffer->type), "columns",
                             (json_int_t)columns);
    if (buffer->rows.text)
        json_object_update_new(
            json, json_pack("{sI sI}", "rows", (json_int_t)rows, "pitch", (json_int_t)(pitch ? pitch : columns)));
    if (buffer->data) {
        json_object_set_new(json, "fill",
                            json_pack("{so ss sI sI}", "data", plan_data(planner, plan_file_of(planner, buffer)), "fit",
                                      (const char *[]){"exact", "scale", "repeat"}[buffer->fit], "low", (json_int_t)low,
                                      "high", (json_int_t)high));
    } else if (buffer->distribution) {
        Label chosen = chosen_fill(planner, buffer);
        json_object_set_new(json, "fill",
                            json_pack("{ss sI sI sI}", "distribution",
                                      chosen.text[0] ? chosen.text : buffer->distribution, "low", (json_int_t)low,
                                      "high", (json_int_t)high, "seed", (json_int_t)planner->settings->seed));
    }
    return json_array_append_new(list, json) == 0;
}

bool plan_steps(Planner *planner) {
    for (int i = 0; i < planner->subject->buffer_count; i++)
        planner->named[i] = &planner->subject->buffers[i];
    for (int i = 0; i < planner->variant->step_count; i++)
        if (!plan_step(planner, &planner->variant->steps[i]))
            return false;
    return true;
}

json_t *plan_run_request(const Planner *planner) {
    return json_pack("{ss so so sO sO}", "op", "run", "lesson", json_of_text(planner->subject->path), "source",
                     plan_source(planner), "buffers", planner->buffers, "steps", planner->steps);
}

// Of the buffers that the last step names, the last with no fill, or else the last of all. NULL if it names none.
static json_t *likely_output(const Planner *planner) {
    const json_t *step = json_array_get(planner->steps, json_array_size(planner->steps) - 1);
    if (text_is(json_text_at(step, "host"), "test"))
        step = json_array_get(planner->steps, json_array_size(planner->steps) - 2);
    const json_t *arguments = json_object_get(step, "args");
    json_t *output = json_object_get(step, "to");
    for (size_t i = json_array_size(arguments); i-- > 0;) {
        json_t *name = json_array_get(arguments, i);
        name = json_is_object(name) ? json_object_get(name, "tensor_map") : name;
        if (json_is_string(name) && !subject_buffer(planner->subject, json_string_value(name))->distribution)
            return name;
        output = !output && json_is_string(name) ? name : output;
    }
    return output;
}

// With no check, the pictures still want to know which buffer to show first, and which beside it.
static void plan_no_check(const Planner *planner, json_t *check) {
    const Subject *subject = planner->subject;
    json_object_update_new(check, json_pack("{sb sO*}", "unchecked", true, "output", likely_output(planner)));
    for (int i = 0; i < subject->buffer_count; i++)
        if (planner->used[i] && subject->buffers[i].distribution)
            json_array_append_new(json_object_get(check, "inputs"), json_string(subject->buffers[i].name));
}

bool plan_kernels(Planner *planner) {
    const Subject *subject = planner->subject;
    const Reference *reference = subject->reference;
    if (!plan_steps(planner))
        return false;
    json_t *inputs = json_array(), *numbers = json_array(), *request = plan_run_request(planner);
    for (int i = 0; reference && i < reference->input_count; i++)
        json_array_append_new(inputs, use_buffer(planner, subject_buffer(subject, subject->inputs[i])));
    json_t *check = json_pack("{si ss* so so so* sf sf}", "line", subject->check_line, "reference",
                              reference ? reference->name : NULL, "inputs", inputs, "numbers", numbers, "output",
                              subject->output ? plan_use(planner, subject->output) : NULL, "absolute",
                              subject->tolerance.absolute, "relative", subject->tolerance.relative);
    if (subject->unchecked)
        plan_no_check(planner, check);
    bool ok = plan_integers(planner, subject->numbers, reference ? reference->number_count : 0, numbers);
    for (int i = 0; ok && i < subject->buffer_count; i++)
        ok = !planner->used[i] || plan_buffer(planner, &subject->buffers[i], planner->buffers);
    ok = ok && plan_reference(planner, check);
    json_object_set_new(request, "check", check);
    if (ok)
        planner->plan->request = request;
    else
        json_decref(request);
    return ok;
}
