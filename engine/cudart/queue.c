// Streams of work, each with a thread of its own.
//
// Work waits until the host asks after it, or until a short while has passed. A program that forgets to wait therefore
// always reads too early, and one that polls, even on plain memory, gets its answer. For an answer to an exercise that
// while is counted in the time that the host computes, so that a sleep does not pass for a wait.
#include "cudart/runtime.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEGACY_HANDLE = 1, PER_THREAD_HANDLE = 2, LONGEST_QUEUE = 1024 };
static const double DELAY_SECONDS = 0.02, PATIENCE_SECONDS = 2, POLLING_SECONDS = 2;

// A thread of the host that cannot go on before a mark is reached.
typedef struct Waiter {
    Mark mark;
    struct Waiter *next;
} Waiter;

static Waiter *waiters;

Work *work_new(void (*run)(Work *, Stream *), size_t details_size) {
    Work *work = must(calloc(1, sizeof *work));
    work->run = run;
    work->details = details_size ? arena_alloc(&work->arena, details_size) : NULL;
    return work;
}

Stream *stream_of(void *handle) {
    static _Thread_local Stream *per_thread;
    if ((uintptr_t)handle <= LEGACY_HANDLE)
        return &runtime.default_stream;
    pthread_mutex_lock(&runtime.lock);
    if ((uintptr_t)handle == PER_THREAD_HANDLE && !per_thread) {
        per_thread = must(calloc(1, sizeof *per_thread));
        *per_thread = (Stream){.number = runtime.streams->number + 1, .next = runtime.streams};
        runtime.streams = per_thread;
    }
    Stream *stream = runtime.streams;
    while (stream && stream != ((uintptr_t)handle == PER_THREAD_HANDLE ? per_thread : handle))
        stream = stream->next;
    stream = stream && !stream->destroyed ? stream : NULL;
    pthread_mutex_unlock(&runtime.lock);
    return stream;
}

static bool reached(Mark mark) {
    return !mark.stream || mark.stream->done >= mark.count;
}

static void wait_until(double time) {
    struct timespec limit = {(time_t)time, (long)((time - floor(time)) * 1e9)};
    pthread_cond_clockwait(&runtime.changed, &runtime.lock, CLOCK_MONOTONIC, &limit);
}

static bool may_start(const Work *work) {
    for (int i = 0; i < work->after_count; i++)
        if (!reached(work->after[i]))
            return false;
    return true;
}

static double computing_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

// With the lock held. Once the host has shown that it polls, it is not kept waiting again.
static void hold_back(const Stream *stream) {
    double start = computing_seconds();
    while (runtime.lazy && stream->urged <= stream->done) {
        wait_until(clock_seconds() + DELAY_SECONDS);
        runtime.lazy &= stream->urged > stream->done || computing_seconds() - start < POLLING_SECONDS;
    }
}

static void *serve_stream(void *context) {
    Stream *stream = context;
    watch_own_thread();
    pthread_mutex_lock(&runtime.lock);
    while (stream->first || !stream->destroyed) {
        Work *work = stream->first;
        if (!work || !may_start(work)) {
            pthread_cond_wait(&runtime.changed, &runtime.lock);
        } else if (stream->urged <= stream->done && clock_seconds() < work->not_before) {
            wait_until(work->not_before);
        } else if (stream->urged <= stream->done && runtime.lazy) {
            hold_back(stream);
        } else {
            bool runs = work->run && (!runtime.fault || work->runs_after_fault);
            pthread_mutex_unlock(&runtime.lock);
            if (runs)
                work->run(work, stream);
            pthread_mutex_lock(&runtime.lock);
            if (work->step)
                timeline_done(work->step);
            stream->first = work->next;
            stream->done++;
            arena_free(&work->arena);
            free(work);
            pthread_cond_broadcast(&runtime.changed);
        }
    }
    pthread_mutex_unlock(&runtime.lock);
    return NULL;
}

static Mark end_of(Stream *stream) {
    return (Mark){stream, stream->queued, stream->happened};
}

static void urge(Mark mark) {
    Stream *stream = mark.stream;
    if (!stream || stream->urged >= mark.count)
        return;
    uint64_t before = stream->urged, count = stream->done;
    stream->urged = mark.count;
    for (const Work *work = stream->first; work && count < mark.count; work = work->next, count++)
        for (int i = 0; count >= before && i < work->after_count; i++)
            urge(work->after[i]);
    pthread_cond_broadcast(&runtime.changed);
}

// With the lock held. A `limit` of 0 is none.
static void await(Mark mark, double limit) {
    Waiter waiter = {mark, waiters}, **link = &waiters;
    waiters = &waiter;
    while (!reached(mark) && (!limit || clock_seconds() < limit)) {
        if (limit)
            wait_until(limit);
        else
            pthread_cond_wait(&runtime.changed, &runtime.lock);
    }
    while (*link != &waiter)
        link = &(*link)->next;
    *link = waiter.next;
}

bool queue_runs_only(const Stream *stream) {
    int waiting = 0;
    bool alone = true;
    pthread_mutex_lock(&runtime.lock);
    for (const Waiter *waiter = waiters; waiter; waiter = waiter->next)
        waiting += !reached(waiter->mark);
    for (const Stream *other = runtime.streams; other; other = other->next)
        alone &= other == stream || !other->first || !may_start(other->first);
    alone = alone && waiting && waiting == watch_host_threads();
    pthread_mutex_unlock(&runtime.lock);
    return alone;
}

// The default stream waits for every blocking stream, and they for it.
static bool are_ordered(const Stream *a, const Stream *b) {
    return a != b && (a == &runtime.default_stream || b == &runtime.default_stream) &&
           !((a->flags | b->flags) & STREAM_NON_BLOCKING);
}

static void place_in_order(Stream *stream, Work *work) {
    static uint64_t serial;
    work->host_knew = runtime.host_knows;
    happened_join(&stream->happened, &runtime.host_knows);
    for (int i = 0; i < work->after_count; i++)
        happened_join(&stream->happened, &work->after[i].happened);
    for (Stream *other = runtime.streams; other; other = other->next) {
        work->may_overlap |= runtime.analyses && other != stream && !are_ordered(stream, other);
        if (are_ordered(stream, other))
            happened_join(&stream->happened, &other->happened);
        if (are_ordered(stream, other) && other->first)
            *ARENA_PUSH(&work->arena, work->after, work->after_count) = end_of(other);
    }
    stream->happened.serial[stream->number % STREAM_SLOTS] = ++serial;
    work->happened = stream->happened;
}

Mark stream_add(Stream *stream, Work *work, const Step *step) {
    static bool watched;
    pthread_mutex_lock(&runtime.lock);
    place_in_order(stream, work);
    if (step) {
        work->step = timeline_add(*step);
        work->step->stream = stream;
    }
    work->not_before = clock_seconds() + DELAY_SECONDS;
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    stream->queued++;
    if (!stream->has_thread)
        watch_start_thread(serve_stream, stream);
    if (!watched)
        watch_start_thread(watch_kernels, NULL);
    watched = stream->has_thread = true;
    if (stream->first == work)
        pthread_cond_broadcast(&runtime.changed);
    Mark mark = end_of(stream);
    if (stream->queued - stream->done > LONGEST_QUEUE) {
        urge(mark);
        await((Mark){.stream = stream, .count = stream->queued - LONGEST_QUEUE / 2}, 0);
    }
    pthread_mutex_unlock(&runtime.lock);
    return mark;
}

// That of the default stream lies after the blocking streams' work too.
Mark stream_end(Stream *stream) {
    pthread_mutex_lock(&runtime.lock);
    Mark mark = end_of(stream);
    bool others_busy = false;
    for (const Stream *other = runtime.streams; stream == &runtime.default_stream && other != stream;
         other = other->next) {
        if (!are_ordered(stream, other))
            continue;
        others_busy |= other->first != NULL;
        happened_join(&mark.happened, &other->happened);
    }
    pthread_mutex_unlock(&runtime.lock);
    return others_busy ? stream_add(stream, work_new(NULL, 0), NULL) : mark;
}

// This is where the host learns of a fault, and where what kernels have printed comes out.
static Status settle(Mark mark, bool waits) {
    pthread_mutex_lock(&runtime.lock);
    urge(mark);
    if (waits)
        await(mark, 0);
    Status status = runtime.fault ? runtime.fault : reached(mark) ? SUCCESS : NOT_READY;
    Text printed = {0};
    runtime.sticky = runtime.fault;
    if (status != NOT_READY) {
        happened_join(&runtime.host_knows, &mark.happened);
        printed = runtime.printed;
        runtime.printed = (Text){0};
    }
    pthread_mutex_unlock(&runtime.lock);
    if (printed.length)
        fwrite(printed.data, 1, printed.length, stdout);
    text_free(&printed);
    return status;
}

Status mark_wait(Mark mark) {
    return settle(mark, true);
}

Status mark_query(Mark mark) {
    return settle(mark, false);
}

static Stream *urge_all(void) {
    pthread_mutex_lock(&runtime.lock);
    Stream *first = runtime.streams;
    for (Stream *stream = first; stream; stream = stream->next)
        urge(end_of(stream));
    pthread_mutex_unlock(&runtime.lock);
    return first;
}

Status queue_drain(void) {
    Status status = SUCCESS;
    for (Stream *stream = urge_all(); stream; stream = stream->next)
        status = mark_wait(stream_end(stream));
    queue_note((Step){.kind = STEP_HOST_WAITS});
    return status;
}

void queue_note(Step step) {
    pthread_mutex_lock(&runtime.lock);
    timeline_done(timeline_add(step));
    pthread_mutex_unlock(&runtime.lock);
}

// Earlier work in another stream may itself be waiting for the host, so it is left out once nothing moves.
void queue_catch_up(uint64_t steps) {
    pthread_mutex_lock(&runtime.lock);
    for (Stream *stream = runtime.streams; timeline_placed() < steps && stream; stream = stream->next)
        urge(end_of(stream));
    for (uint64_t before = UINT64_MAX; timeline_placed() < steps && before != watch_progress();) {
        before = watch_progress();
        for (double limit = clock_seconds() + PATIENCE_SECONDS; timeline_placed() < steps && clock_seconds() < limit;)
            wait_until(limit);
    }
    timeline_force(steps);
    pthread_mutex_unlock(&runtime.lock);
}

// Work that nobody waited for still gets to show its faults, for as long as it moves. What it prints is lost.
void queue_finish_at_exit(void) {
    Stream *stream = urge_all();
    pthread_mutex_lock(&runtime.lock);
    for (; stream; stream = stream->next)
        for (uint64_t before = UINT64_MAX; stream->first && before != watch_progress();) {
            before = watch_progress();
            await(end_of(stream), clock_seconds() + PATIENCE_SECONDS);
        }
    timeline_force(UINT64_MAX);
    if (runtime.printed.length)
        record("note", json_string("a kernel printed, and that was lost: the program ended without waiting for it "
                                   "(cudaDeviceSynchronize)"));
    pthread_mutex_unlock(&runtime.lock);
}
