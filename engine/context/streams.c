#include "context/context.h"
#include "context/pointers.h"
#include "report/site_names.h"

#include <stdlib.h>
#include <unistd.h>

static _Thread_local bool is_calling_back;

_Thread_local bool streams_call_is_per_thread;

// With the lock held, when work that has had no rival gets one.
static void follow_waiting_work(Context *context, bool in_default_stream) {
    for (const Stream *stream = context->streams; stream; stream = stream->next)
        for (Work *work = stream->first; work && (stream->number || in_default_stream); work = work->next)
            work->may_overlap = true;
}

// With the lock held.
static Stream *add_stream(Context *context, unsigned flags) {
    Stream *stream = must(malloc(sizeof *stream));
    *stream = (Stream){.context = context,
                       .number = context->newest_stream->number + 1,
                       .flags = flags,
                       .lane.number = ++context->last_lane,
                       .next = context->streams,
                       .older = context->newest_stream};
    pthread_cond_init(&stream->wakes, NULL);
    if (context->options.analyses && !context->has_non_blocking && (flags || stream->number == 2))
        follow_waiting_work(context, flags);
    context->has_non_blocking |= flags & STREAM_NON_BLOCKING;
    return context->streams = context->newest_stream = stream;
}

static Stream *look_up(Context *context, const void *handle) {
    pid_t thread = (uintptr_t)handle == PER_THREAD_HANDLE ? gettid() : 0;
    pthread_mutex_lock(&context->lock);
    Stream *stream = context->streams;
    while (stream && (thread ? stream->host_thread != thread : stream != handle))
        stream = stream->next;
    if (!stream && thread) {
        stream = add_stream(context, 0);
        stream->host_thread = thread;
    }
    for (Stream *any = context->newest_stream; any && !stream; any = any->older)
        stream = any == handle ? any : NULL;
    pthread_mutex_unlock(&context->lock);
    return stream;
}

Status stream_look_up(Context *context, const void *handle, Stream **found) {
    if (!handle && (context->null_is_per_thread || streams_call_is_per_thread))
        handle = as_pointer(PER_THREAD_HANDLE);
    *found = (uintptr_t)handle <= LEGACY_HANDLE ? &context->default_stream
             : task_is_collected_by(handle)     ? (Stream *)handle
                                                : look_up(context, handle);
    if (!*found) {
        context_refuse(context, INVALID_HANDLE, M_("its stream was never created. Call cudaStreamCreate first"));
        return INVALID_HANDLE;
    }
    if ((*found)->destroyed)
        return context_refuse(context, INVALID_HANDLE,
                              M_("its stream was destroyed on %s. Destroy a stream only after its last use"),
                              site_line((*found)->destroyed_at).text);
    return SUCCESS;
}

Status stream_find(Context *context, const void *handle, Stream **found) {
    Status status = stream_look_up(context, handle, found);
    return status ? status : capture_admit(*found);
}

Stream *stream_branch(Stream *stream, int index) {
    pthread_mutex_lock(&stream->context->lock);
    Stream *branch = stream->branches[index];
    if (!branch) {
        branch = stream->branches[index] = add_stream(stream->context, STREAM_NON_BLOCKING);
        branch->trunk = stream->trunk ? stream->trunk : stream;
    }
    pthread_mutex_unlock(&stream->context->lock);
    return branch;
}

Status stream_create(Context *context, Stream **created, unsigned flags, int priority) {
    if (!created || flags & ~STREAM_NON_BLOCKING)
        return context_refuse_plainly(context, INVALID_VALUE);
    pthread_mutex_lock(&context->lock);
    Stream *stream = *created = add_stream(context, flags);
    stream->hints.priority = priority > 0 ? 0 : priority < HIGHEST_PRIORITY ? HIGHEST_PRIORITY : priority;
    pthread_mutex_unlock(&context->lock);
    return SUCCESS;
}

// With the lock held. Its work still gets done, and events may point at it, so it is not freed.
static void destroy(Stream *stream, int site) {
    if (stream->destroyed)
        return;
    stream->destroyed_at = site;
    stream->destroyed = true;
    for (int i = 0; i < MOST_BRANCHES; i++)
        if (stream->branches[i])
            destroy(stream->branches[i], site);
    queue_retire(stream);
}

Status stream_destroy(Context *context, const void *handle) {
    Stream *stream = NULL;
    Status status = stream_look_up(context, handle, &stream);
    if (status)
        return status;
    if (stream != handle)
        return context_refuse(context, INVALID_HANDLE,
                              M_("the default stream cannot be destroyed. Pass one from cudaStreamCreate"));
    int site = context_call_site(context, NULL);
    captures_abandon(context, stream);
    pthread_mutex_lock(&context->lock);
    destroy(stream, site);
    queue_limit_retiring(context);
    pthread_mutex_unlock(&context->lock);
    return SUCCESS;
}

void streams_reset(Context *context) {
    int site = context_call_site(context, NULL);
    pthread_mutex_lock(&context->lock);
    for (Stream *stream = context->streams; stream != &context->default_stream; stream = stream->next)
        if (!stream->host_thread && !stream->trunk)
            destroy(stream, site);
    pthread_mutex_unlock(&context->lock);
}

void streams_close(Context *context) {
    pthread_mutex_lock(&context->lock);
    context->closing = true;
    for (Stream *stream = context->streams; stream; stream = stream->next)
        destroy(stream, 0);
    while (context->thread_count)
        pthread_cond_wait(&context->changed, &context->lock);
    pthread_mutex_unlock(&context->lock);
    while (context->newest_stream != &context->default_stream) {
        Stream *stream = context->newest_stream;
        context->newest_stream = stream->older;
        free(stream);
    }
}

// A question that is answered with "not yet" takes no time on the modelled clock, however often the host has asked it.
static Status ask_after(Stream *stream, Status (*ask)(Context *, Mark)) {
    Context *context = stream->context;
    Status status = stream->capture ? capture_forbid_in(stream) : capture_forbid_unsafe(context);
    status = status ? status : ask(context, stream_end(stream));
    if (status == SUCCESS) {
        queue_note(context, (Step){.kind = STEP_HOST_WAITS, .stream = stream});
        pools_note_wait(context);
    }
    return status;
}

Status stream_wait(Stream *stream) {
    return ask_after(stream, mark_wait);
}

Status stream_query(Stream *stream) {
    return ask_after(stream, mark_query);
}

static void call_back(Work *work, Stream *stream) {
    const Callback *callback = work->details;
    host_log_begin_callback(stream->context);
    // The callback may tell the host in any way that the work before it is over.
    Status status = mark_query(stream->context, (Mark){.happened = vector_clock_share(work->happened)});
    is_calling_back = true;
    if (callback->plain)
        callback->plain(callback->data);
    else
        callback->with_status(callback->handle, status, callback->data);
    is_calling_back = false;
    host_log_end_callback(work, stream);
}

bool stream_is_calling_back(void) {
    return is_calling_back;
}

Status stream_call_back(Stream *stream, Callback callback) {
    if (!callback.plain && !callback.with_status)
        return context_refuse_plainly(stream->context, INVALID_VALUE);
    if (!callback.plain && stream->capture)
        return capture_forbid_in(stream);
    Work *work = work_new(call_back, sizeof callback);
    work->type = NODE_HOST;
    *(Callback *)work->details = callback;
    work->runs_after_fault = !callback.plain;
    stream_enqueue(stream, work, NULL);
    return SUCCESS;
}
