#include "context/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void keep_printed(void *state, const char *text, size_t length, const PtxStatement *source) {
    Context *context = state;
    pthread_mutex_lock(&context->lock);
    context->settings.has_printed = true;
    if (!context->printed.first.line) {
        context->printed.first.line = source->line;
        snprintf(context->printed.first.file, sizeof context->printed.first.file, "%s",
                 source->file ? source->file : "");
    }
    if (context->printed.text.length <= context->options.most_printed)
        printed_add(&context->printed, text, length, context->settings.limits[LIMIT_PRINTF]);
    pthread_mutex_unlock(&context->lock);
}

Text context_take_printed(Context *context, uint64_t *lost) {
    return printed_take(&context->printed, context->settings.limits[LIMIT_PRINTF], lost);
}

Context *context_open(const DeviceFacts *facts, ContextOptions options, ContextOwner owner) {
    Context *context = must(calloc(1, sizeof *context));
    sim_open(&context->sim, facts);
    context->sim.print = keep_printed;
    context->sim.print_context = context;
    context->options = options;
    context->owner = owner;
    context->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    context->times = options.times || options.analyses;
    context->streams = context->newest_stream = &context->default_stream;
    context->has_non_blocking = options.expects_non_blocking;
    context->default_stream.context = context;
    pthread_cond_init(&context->default_stream.wakes, NULL);
    pthread_cond_init(&context->changed, NULL);
    pthread_mutex_init(&context->lock, NULL);
    pthread_mutex_init(&context->modules.lock, NULL);
    pthread_mutex_init(&context->freed.lock, NULL);
    pthread_mutex_init(&context->history.lock, NULL);
    pthread_mutex_init(&context->host_log.lock, NULL);
    pthread_mutex_init(&context->buffer_log.lock, NULL);
    pthread_mutex_init(&context->pools.lock, NULL);
    graphs_open(context);
    pools_open(context);
    settings_restore(context);
    return context;
}

void context_reset(Context *context) {
    queue_drain(context);
    graphs_close(context);
    pools_close(context);
    pools_open(context);
    while (context->events)
        event_destroy(context, context->events);
    streams_reset(context);
    modules_reset(context);
    context_free_all(context);
    heap_close(&context->sim.heap);
    heap_open(&context->sim.heap);
    arrays_forget_all(context);
    textures_close(&context->sim.textures);
    textures_open(&context->sim.textures);
    settings_restore(context);
    // After a fault only a new process can use the GPU again.
    context->sticky = context->fault = context->fault ? DEVICES_UNAVAILABLE : SUCCESS;
}

void context_finish(Context *context) {
    overlaps_finish(context);
    remarks_finish(context);
}

void context_close(Context *context) {
    if (context->work_count)
        queue_drain(context);
    graphs_close(context);
    pools_close(context);
    while (context->events)
        event_destroy(context, context->events);
    streams_close(context);
    overlaps_forget_all(context);
    VectorClock *clocks[] = {&context->host_knows,
                             &context->last_exposed,
                             &context->retired.all,
                             &context->retired.blocking,
                             &context->default_stream.lane.happened,
                             &context->host_log.knows,
                             &context->usage.knew,
                             &context->usage.last_launch};
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        vector_clock_free(clocks[i]);
    buffer_log_close(&context->buffer_log);
    repeats_free(&context->repeats);
    arrays_forget_all(context);
    while (context->modules.first)
        module_free(context->modules.first);
    sim_close(&context->sim);
    text_free(&context->printed.text);
    text_free(&context->printed.lengths);
    if (context->utf8)
        freelocale(context->utf8);
    free(context);
}

int context_call_site(const Context *context, void *const *pointer) {
    return context->owner.call_site(context->owner.data, pointer);
}

void context_record(Context *context, const char *kind, json_t *details) {
    context->owner.record(context->owner.data, kind, details);
}

static void record_in_utf8(Context *context, const char *kind, const Finding *finding, const char *words) {
    locale_t before = uselocale(context->utf8);
    context_record(context, kind, finding ? finding_json(finding) : json_of_text(words));
    uselocale(before);
}

void context_record_launch(Context *context, const LaunchRecord *launch) {
    locale_t before = uselocale(context->utf8);
    context_record(context, "launch", launch_json(launch));
    uselocale(before);
}

void context_record_finding(Context *context, const Finding *finding) {
    record_in_utf8(context, "finding", finding, NULL);
}

void context_record_garbage(Context *context, bool at_exit) {
    Findings findings = {0};
    uint16_t marks = atomic_exchange(&context->sim.memory.taken_marks, 0);
    if (marks)
        garbage_confirm(&context->garbage, marks, &findings);
    if (at_exit)
        garbage_close(&context->garbage, &findings);
    for (int i = 0; i < findings_total(&findings); i++)
        overlaps_record(context, &findings.items[i]);
    findings_free(&findings);
}

static void record_error(Context *context, const Error *error) {
    Finding finding = finding_of_error(error);
    if (error->kind == ERROR_UNAVAILABLE)
        record_in_utf8(context, "lacking", NULL, error_line(error).text);
    else
        record_in_utf8(context, error->kind == ERROR_STOPPED ? "stopped" : "finding", &finding, NULL);
}

Status context_refuse_with(Context *context, Status status, json_t *details) {
    context->buffer_log.has_refusal = true;
    context->owner.refused(context->owner.data, status, details);
    return status;
}

Status context_refuse(Context *context, Status status, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    json_t *reason = json_string(text_string(&text));
    text_free(&text);
    return context_refuse_with(context, status, json_pack("{so?}", "reason", reason));
}

Status context_refuse_plainly(Context *context, Status status) {
    return context_refuse_with(context, status, json_object());
}

static _Noreturn void end_program(Context *context, ErrorKind kind) {
    context->owner.end(context->owner.data, kind);
    abort();
}

void context_lacks(Context *context, const char *what) {
    Error error;
    error_fill(&error, ERROR_UNAVAILABLE, NULL, NULL, 0, "the simulator lacks %s", what);
    record_error(context, &error);
    end_program(context, ERROR_UNAVAILABLE);
}

void context_fail(Context *context, const Error *cause, bool told) {
    Error error = *cause;
    if (error.kind == ERROR_STOPPED) // a time-out, which `cudalab exec` puts into words
        error.finding = "hang";
    if (!error.finding)
        error.kind = ERROR_UNAVAILABLE;
    if (!told || error.kind == ERROR_STOPPED)
        record_error(context, &error);
    // On a GPU these would never end.
    if (!error.finding || text_word_index("hang warp-mask barrier-divergence", error.finding) >= 0) {
        pthread_mutex_lock(&context->lock);
        timeline_force(context, UINT64_MAX);
        pthread_mutex_unlock(&context->lock);
        overlaps_finish(context);
        end_program(context, error.finding ? ERROR_RUN : ERROR_UNAVAILABLE);
    }
    static const Status statuses[] = {LAUNCH_FAILURE, ILLEGAL_ADDRESS, MISALIGNED_ADDRESS, ASSERTED, INVALID_PC};
    pthread_mutex_lock(&context->lock);
    context->fault = error.id == MESSAGE_TRAP
                         ? LAUNCH_FAILURE
                         : statuses[text_word_index("out-of-bounds misaligned assert bad-call", error.finding) + 1];
    pthread_mutex_unlock(&context->lock);
}
