// The request for a variant of a program subject.
#include "subject/planner.h"

#include <inttypes.h>

static bool plan_command_line(Planner *planner, json_t *words) {
    const Variant *variant = planner->variant;
    for (const Formula *argument = variant->arguments; argument < variant->arguments + variant->argument_count;
         argument++) {
        int64_t value = 0;
        if (subject_data(planner->subject, argument->text))
            json_array_append_new(words, plan_data(planner, subject_data(planner->subject, argument->text)));
        else if (is_real_literal(argument->text, &(double){0}))
            json_array_append_new(words, json_string(argument->text));
        else if (plan_evaluate(planner, *argument, &value))
            json_array_append_new(words, json_sprintf("%" PRId64, value));
        else
            return false;
    }
    return true;
}

static bool plan_lines(Planner *planner, json_t *lines) {
    const Subject *subject = planner->subject;
    for (const PrintedLine *line = subject->lines; line && line < subject->lines + subject->line_count; line++) {
        int64_t value = 0;
        if (!plan_evaluate(planner, line->value, &value))
            return false;
        json_array_append_new(
            lines, json_pack("{ss sI}", "label", line->label, line->counts ? "count" : "value", (json_int_t)value));
    }
    return true;
}

json_t *plan_exec_request(Planner *planner) {
    json_t *words = json_array(), *request = NULL;
    if (plan_command_line(planner, words))
        request = json_pack("{ss so so sO}", "op", "exec", "lesson", json_of_text(planner->subject->path), "source",
                            plan_source(planner), "args", words);
    json_decref(words);
    return request;
}

bool plan_program(Planner *planner) {
    const Subject *subject = planner->subject;
    Plan *plan = planner->plan;
    if (subject_needs_trust(planner->settings->subject))
        return FAIL(planner->error, ERROR_INPUT, "Not run: %s", UNTRUSTED_MESSAGE);
    const ProgramReference *reference = subject->program_reference;
    json_t *inputs = json_array(), *lines = json_array(),
           *check = json_pack("{si ss* so so sb sf sf}", "line", subject->check_line, "reference",
                              reference ? reference->name : NULL, "inputs", inputs, "lines", lines, "in_order",
                              subject->lines_in_order, "absolute", subject->tolerance.absolute, "relative",
                              subject->tolerance.relative);
    if (subject->unchecked)
        json_object_set_new(check, "unchecked", json_true());
    bool ok = plan_lines(planner, lines) &&
              plan_integers(planner, subject->program_inputs, reference ? reference->input_count : 0, inputs) &&
              plan_reference(planner, check) && (plan->request = plan_exec_request(planner));
    if (ok)
        json_object_update_new(plan->request, json_pack("{sO ss* sb}", "check", check, "time", subject->time,
                                                        "modelled_clock", subject->modelled_clock));
    // A program launches what its arguments say, so the spare axes start no threads at all.
    if (plan->unused_axes)
        plan->unused_axes = M_("The launch has more axes than this program takes, and the others are left out.");
    json_decref(check);
    return ok;
}
