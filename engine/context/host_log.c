#include "context/context.h"

#include <stdlib.h>

enum { FILTER_PAGE = 1 << FILTER_PAGE_BITS, LARGEST_ELEMENT = 8 };

static _Thread_local struct {
    bool uses_cuda, in_callback, blocks;
    int site;
    uint64_t polled; // the last address
    Touches touches; // of its callback
} thread;

static atomic_bool has_waited;

void host_log_watch(Context *context, uint64_t address, uint64_t size) {
    HostFilter *filter = context->options.host_filter;
    for (uint64_t at = address - address % FILTER_PAGE; filter && at < address + size; at += FILTER_PAGE)
        filter->pages[host_filter_index(at)] = true;
    if (filter)
        context->host_log.has_memory = true;
}

// The pages at its ends may hold another allocation too.
void host_log_unwatch(Context *context, uint64_t address, uint64_t size) {
    HostFilter *filter = context->options.host_filter;
    for (uint64_t at = ROUND_UP(address, FILTER_PAGE); filter && at + FILTER_PAGE <= address + size; at += FILTER_PAGE)
        filter->pages[host_filter_index(at)] = false;
}

static void close_all(HostLog *log) {
    if (log->has_open)
        memset((void *)log->open, 0, sizeof log->open);
    log->has_open = false;
}

// With the log's lock held.
static HostUse *use_by(Context *context, const void *instruction) {
    HostLog *log = &context->host_log;
    size_t slot = (uintptr_t)instruction % OPEN_HOST_USES;
    for (int tries = 0; log->open[slot] && tries < OPEN_HOST_USES; tries++, slot = (slot + 1) % OPEN_HOST_USES)
        if (log->open[slot]->instruction == instruction)
            return log->open[slot];
    if (log->open[slot]) // so many instructions share what there is, and a finding may name the wrong one
        return log->open[slot];
    HostUse *use = must(malloc(sizeof *use));
    *use = (HostUse){{.is_hosts = true}, vector_clock_share(log->knows),
                     log->issued,        context_call_site(context, NULL),
                     instruction,        NULL};
    *(log->first ? &log->last->next : &log->first) = use;
    log->has_open = true;
    return log->open[slot] = log->last = use;
}

// While a host function runs, a thread that has never called CUDA may be working for it, as OpenMP's do.
void host_log_access(Context *context, int kind, uint64_t address, uint64_t size, const void *instruction) {
    HostLog *log = &context->host_log;
    TouchPlace place = {.element_size = size <= LARGEST_ELEMENT ? (unsigned)size : 0};
    if (thread.in_callback) {
        thread.site = thread.site ? thread.site : context_call_site(context, NULL);
        touches_add(&thread.touches, kind, address, size, place);
    } else if (thread.uses_cuda || !log->callbacks) {
        pthread_mutex_lock(&log->lock);
        touches_add(&use_by(context, instruction)->touches, kind, address, size, place);
        pthread_mutex_unlock(&log->lock);
    }
}

void host_log_note_order(Context *context) {
    HostLog *log = &context->host_log;
    if (!context->options.host_filter)
        return;
    thread.uses_cuda = true;
    pthread_mutex_lock(&log->lock);
    if (log->issued != context->work_count || !vector_clock_covers(log->knows, context->host_knows))
        close_all(log);
    log->issued = context->work_count;
    vector_clock_assign(&log->knows, context->host_knows);
    context->options.host_filter->is_busy = log->callbacks || !queue_host_knows_all(context);
    pthread_mutex_unlock(&log->lock);
}

HostUse *host_log_take(Context *context) {
    HostLog *log = &context->host_log;
    pthread_mutex_lock(&log->lock);
    HostUse *first = log->first;
    log->first = NULL;
    close_all(log);
    pthread_mutex_unlock(&log->lock);
    return first;
}

void host_use_free(HostUse *use) {
    vector_clock_free(&use->knew);
    touches_free(&use->touches);
    free(use);
}

void host_log_begin_callback(Context *context) {
    context->host_log.callbacks++;
    thread.in_callback = true;
    thread.blocks = false;
    thread.site = 0;
    thread.touches = (Touches){.is_hosts = true};
}

void host_log_end_callback(const Work *work, const Stream *stream) {
    Context *context = stream->context;
    thread.in_callback = false;
    if (context->options.host_filter)
        overlaps_check(work, stream,
                       (WorkDone){.what = M_("a host function"), .site = thread.site, .waits_for_host = thread.blocks},
                       &thread.touches);
    context->host_log.callbacks--;
    pthread_mutex_lock(&context->lock);
    host_log_note_order(context);
    pthread_mutex_unlock(&context->lock);
}

void host_log_note_blocking(void) {
    thread.blocks = true;
    has_waited = true;
}

void host_log_note_poll(uint64_t address) {
    thread.blocks = true;
    if (thread.polled == address && !has_waited)
        has_waited = true;
    thread.polled = address;
}

bool host_log_has_waited(void) {
    return has_waited;
}
