// The request for a subject's own reference. Of the row's launch it holds only what the subject's `let` names and the
// shapes of its inputs and its output take from that, so one answer serves every block and grid.
#include "subject/planner.h"

static bool plan_kernel_reference(Planner *row, Planner *own, const char *judged) {
    const Subject *subject = row->subject;
    const char *output = subject->own_reference->output;
    if (!plan_steps(own))
        return false;
    json_t *request = own->plan->request = plan_run_request(own);
    json_object_set_new(request, "check",
                        json_pack("{si sb so}", "line", subject->own_reference->line, "is_reference", true, "output",
                                  plan_use(own, output)));
    for (int i = 0; i < subject->buffer_count; i++) {
        const Buffer *buffer = &subject->buffers[i];
        bool is_shared = buffer->distribution || text_is(buffer->name, output) || text_is(buffer->name, judged);
        if (own->used[i] && !plan_buffer(is_shared ? row : own, buffer, own->buffers))
            return false;
        if (own->used[i] && buffer->data)
            json_decref(plan_data(own, plan_file_of(row, buffer)));
    }
    return true;
}

static bool plan_program_reference(Planner *own) {
    if (!(own->plan->request = plan_exec_request(own)))
        return false;
    json_object_set_new(own->plan->request, "check",
                        json_pack("{si sb}", "line", own->subject->own_reference->line, "is_reference", true));
    return true;
}

bool plan_reference(Planner *row, json_t *check) {
    const Subject *subject = row->subject;
    if (!subject->own_reference)
        return true;
    Plan plan = {0};
    Planner own = {.settings = row->settings,
                   .subject = subject,
                   .variant = &subject->own_reference->variant,
                   .plan = &plan,
                   .scope = row->scope,
                   .steps = json_array(),
                   .buffers = json_array(),
                   .error = row->error};
    bool ok = plan_pinned_launch(&own) &&
              (subject->kind == SUBJECT_PROGRAM ? plan_program_reference(&own)
                                                : plan_kernel_reference(row, &own, subject->output));
    if (ok)
        plan_send_data(&own);
    if (ok)
        json_object_set(check, "own", plan.request);
    else if (row->error->kind != ERROR_INPUT)
        error_fill(row->error, ERROR_INPUT, NULL, subject->path, subject->own_reference->line,
                   "the reference cannot be launched: %s", error_line(row->error).text);
    json_decref(plan.request);
    json_decref(own.steps);
    json_decref(own.buffers);
    return ok;
}
