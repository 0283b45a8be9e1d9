#include "context/context.h"
#include "context/pointers.h"
#include "report/site_names.h"

#include <stdlib.h>
#include <unistd.h>

enum { LEGACY_HANDLE = 1, PER_THREAD_HANDLE = 2 };

// With the lock held.
static Stream *add_stream(Context *context) {
    Stream *stream = must(malloc(sizeof *stream));
    *stream = (Stream){.context = context, .number = context->streams->number + 1, .next = context->streams};
    return context->streams = stream;
}

static Stream *look_up(Context *context, const void *handle) {
    pid_t thread = (uintptr_t)handle == PER_THREAD_HANDLE ? gettid() : 0;
    pthread_mutex_lock(&context->lock);
    Stream *stream = context->streams;
    while (stream && (thread ? stream->host_thread != thread : stream != handle))
        stream = stream->next;
    if (!stream && thread) {
        stream = add_stream(context);
        stream->host_thread = thread;
    }
    pthread_mutex_unlock(&context->lock);
    return stream;
}

Status stream_find(Context *context, const void *handle, Stream **found) {
    *found = (uintptr_t)handle <= LEGACY_HANDLE ? &context->default_stream : look_up(context, handle);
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

Status stream_create(Context *context, Stream **created, unsigned flags, int priority) {
    if (!created || flags & ~STREAM_NON_BLOCKING)
        return context_refuse_plainly(context, INVALID_VALUE);
    pthread_mutex_lock(&context->lock);
    Stream *stream = *created = add_stream(context);
    stream->flags = flags;
    stream->priority = priority > 0 ? 0 : priority < HIGHEST_PRIORITY ? HIGHEST_PRIORITY : priority;
    pthread_mutex_unlock(&context->lock);
    return SUCCESS;
}

// Its work still gets done, and events may point at it, so it stays in the list.
Status stream_destroy(Context *context, const void *handle) {
    Stream *stream = NULL;
    Status status = stream_find(context, handle, &stream);
    if (status)
        return status;
    if (stream != handle)
        return context_refuse(context, INVALID_HANDLE,
                              M_("the default stream cannot be destroyed. Pass one from cudaStreamCreate"));
    int site = context_call_site(context, NULL);
    pthread_mutex_lock(&context->lock);
    stream->destroyed_at = site;
    stream->destroyed = true;
    pthread_cond_broadcast(&context->changed);
    pthread_mutex_unlock(&context->lock);
    return SUCCESS;
}

void streams_close(Context *context) {
    pthread_mutex_lock(&context->lock);
    context->closing = true;
    for (Stream *stream = context->streams; stream; stream = stream->next)
        stream->destroyed = true;
    pthread_cond_broadcast(&context->changed);
    while (context->thread_count)
        pthread_cond_wait(&context->changed, &context->lock);
    pthread_mutex_unlock(&context->lock);
    while (context->streams != &context->default_stream) {
        Stream *stream = context->streams;
        context->streams = stream->next;
        free(stream);
    }
}

// A question that is answered with "not yet" takes no time on the modelled clock, however often the host has asked it.
static Status waited(Stream *stream, Status status) {
    if (status == SUCCESS)
        queue_note(stream->context, (Step){.kind = STEP_HOST_WAITS, .stream = stream});
    return status;
}

Status stream_wait(Stream *stream) {
    return waited(stream, mark_wait(stream->context, stream_end(stream)));
}

Status stream_query(Stream *stream) {
    return waited(stream, mark_query(stream->context, stream_end(stream)));
}

static void call_back(Work *work, Stream *stream) {
    const Callback *callback = work->details;
    // The callback may tell the host in any way that the work before it is over.
    Status status = mark_query(stream->context, (Mark){.happened = work->happened});
    if (callback->plain)
        callback->plain(callback->data);
    else
        callback->with_status(callback->handle, status, callback->data);
}

Status stream_call_back(Stream *stream, Callback callback) {
    if (!callback.plain && !callback.with_status)
        return context_refuse_plainly(stream->context, INVALID_VALUE);
    Work *work = work_new(call_back, sizeof callback);
    *(Callback *)work->details = callback;
    work->runs_after_fault = !callback.plain;
    stream_enqueue(stream, work, NULL);
    return SUCCESS;
}
