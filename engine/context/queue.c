// Streams of work, each with a thread of its own.
//
// Work waits until the host asks after it, or until a short while has passed. A program that forgets to wait therefore
// always reads too early, and one that polls, even on plain memory, gets its answer. For an answer to an exercise that
// while is counted in the time that the host computes, so that a sleep does not count as a wait.
#include "context/context.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_QUEUE = 1024, FIRST_WORK_FOLLOWED = 8 };
static const double DELAY_SECONDS = 0.02, PATIENCE_SECONDS = 2, POLLING_SECONDS = 2;

// A thread of the host that cannot go on before a mark is reached.
typedef struct Waiter {
    Mark mark;
    struct Waiter *next;
} Waiter;

void vector_clock_join(VectorClock *clock, const VectorClock *other) {
    for (int i = 0; i < STREAM_SLOTS; i++)
        clock->serial[i] = other->serial[i] > clock->serial[i] ? other->serial[i] : clock->serial[i];
}

Work *work_new(void (*run)(Work *, Stream *), size_t details_size) {
    Work *work = must(calloc(1, sizeof *work));
    work->run = run;
    work->details = details_size ? arena_alloc(&work->arena, details_size) : NULL;
    work->details_size = details_size;
    return work;
}

void work_free(Work *work) {
    task_release(work->task);
    arena_free(&work->arena);
    free(work);
}

static bool reached(Mark mark) {
    return !mark.stream || mark.stream->done >= mark.count;
}

static void wait_until(Context *context, double time) {
    struct timespec limit = {(time_t)time, (long)((time - floor(time)) * 1e9)};
    pthread_cond_clockwait(&context->changed, &context->lock, CLOCK_MONOTONIC, &limit);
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
static void hold_back(Context *context, const Stream *stream) {
    double start = computing_seconds();
    while (context->options.lazy && stream->urged <= stream->done) {
        wait_until(context, clock_seconds() + DELAY_SECONDS);
        context->options.lazy &= stream->urged > stream->done || computing_seconds() - start < POLLING_SECONDS;
    }
}

static void *serve_stream(void *state) {
    Stream *stream = state;
    Context *context = stream->context;
    watch_own_thread();
    pthread_mutex_lock(&context->lock);
    while (stream->first || !stream->destroyed) {
        Work *work = stream->first;
        if (!work || !may_start(work)) {
            pthread_cond_wait(&context->changed, &context->lock);
        } else if (stream->urged <= stream->done && clock_seconds() < work->not_before) {
            wait_until(context, work->not_before);
        } else if (stream->urged <= stream->done && context->options.lazy) {
            hold_back(context, stream);
        } else {
            bool runs = work->run && (!context->fault || work->runs_after_fault);
            pthread_mutex_unlock(&context->lock);
            if (runs)
                work->run(work, stream);
            pthread_mutex_lock(&context->lock);
            if (work->step)
                timeline_done(context, work->step);
            stream->first = work->next;
            stream->done++;
            work_free(work);
            pthread_cond_broadcast(&context->changed);
            if (runs) {
                pthread_mutex_unlock(&context->lock);
                overlaps_settle(context);
                pthread_mutex_lock(&context->lock);
            }
        }
    }
    watch_end_thread(context);
    pthread_mutex_unlock(&context->lock);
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
    pthread_cond_broadcast(&stream->context->changed);
}

// With the lock held. A `limit` of 0 is none.
static void await(Context *context, Mark mark, double limit) {
    Waiter waiter = {mark, context->waiters}, **link = &context->waiters;
    context->waiters = &waiter;
    while (!reached(mark) && (!limit || clock_seconds() < limit)) {
        if (limit)
            wait_until(context, limit);
        else
            pthread_cond_wait(&context->changed, &context->lock);
    }
    while (*link != &waiter)
        link = &(*link)->next;
    *link = waiter.next;
}

bool queue_runs_only(const Stream *stream) {
    Context *context = stream->context;
    int waiting = 0;
    bool alone = true;
    pthread_mutex_lock(&context->lock);
    for (const Waiter *waiter = context->waiters; waiter; waiter = waiter->next)
        waiting += !reached(waiter->mark);
    for (const Stream *other = context->streams; other; other = other->next)
        alone &= other == stream || !other->first || !may_start(other->first);
    alone = alone && waiting && waiting == watch_host_threads();
    pthread_mutex_unlock(&context->lock);
    return alone;
}

// The default stream waits for every blocking stream, and they for it.
static bool are_ordered(const Stream *a, const Stream *b) {
    return a != b && (a->number == 0 || b->number == 0) && !((a->flags | b->flags) & STREAM_NON_BLOCKING);
}

static void place_in_order(Context *context, Stream *stream, Work *work) {
    work->host_knew = context->host_knows;
    vector_clock_join(&stream->happened, &context->host_knows);
    for (int i = 0; i < work->after_count; i++)
        vector_clock_join(&stream->happened, &work->after[i].happened);
    // A program may create its second stream only after it has given work to the first.
    work->may_overlap = context->options.analyses &&
                        ((stream->number && stream->queued < FIRST_WORK_FOLLOWED) || context->history.free_count);
    work->may_meet_host = context->host_log.has_memory && !work->stays_on_device;
    for (Stream *other = context->streams; other; other = other->next) {
        if (context->options.analyses && other != stream && !are_ordered(stream, other))
            work->may_overlap = true;
        if (are_ordered(stream, other))
            vector_clock_join(&stream->happened, &other->happened);
        if (are_ordered(stream, other) && other->first)
            *ARENA_PUSH(&work->arena, work->after, work->after_count) = end_of(other);
    }
    stream->happened.serial[stream->number % STREAM_SLOTS] = work->serial = ++context->work_count;
    work->happened = stream->happened;
    if (work->run && !work->stays_on_device)
        context->last_exposed.serial[stream->number % STREAM_SLOTS] = work->serial;
    host_log_note_order(context);
}

static Mark keep(Stream *stream, Work *work, const Step *step) {
    Task *task = stream->collects ? stream->collects : task_new();
    task_add(task, work, step);
    if (!stream->collects)
        capture_add(stream, (NodeAction){.type = work->type, .task = task});
    return (Mark){0};
}

Mark stream_enqueue(Stream *stream, Work *work, const Step *step) {
    Context *context = stream->context;
    if (stream_keeps_work(stream))
        return keep(stream, work, step);
    pthread_mutex_lock(&context->lock);
    place_in_order(context, stream, work);
    if (step) {
        work->step = timeline_add(context, *step);
        work->step->stream = stream;
    }
    work->not_before = clock_seconds() + DELAY_SECONDS;
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    stream->queued++;
    if (!stream->has_thread)
        watch_start_thread(context, serve_stream, stream);
    if (context->work_count == 1)
        watch_start_thread(context, watch_kernels, context);
    stream->has_thread = true;
    if (stream->first == work)
        pthread_cond_broadcast(&context->changed);
    Mark mark = end_of(stream);
    if (stream->queued - stream->done > LONGEST_QUEUE) {
        urge(mark);
        await(context, (Mark){.stream = stream, .count = stream->queued - LONGEST_QUEUE / 2}, 0);
    }
    pthread_mutex_unlock(&context->lock);
    return mark;
}

// NOLINTNEXTLINE(readability-non-const-parameter): a step's stamp is not const
void stream_await(Stream *stream, Mark mark, Nanoseconds *stamp, bool in_graph) {
    Work *work = work_new(NULL, 0);
    *ARENA_PUSH(&work->arena, work->after, work->after_count) = mark;
    stream_enqueue(stream, work, &(Step){.kind = STEP_STREAM_WAITS, .stamp = stamp, .in_graph = in_graph});
}

// That of the default stream lies after the blocking streams' work too.
Mark stream_end(Stream *stream) {
    Context *context = stream->context;
    pthread_mutex_lock(&context->lock);
    Mark mark = end_of(stream);
    bool others_busy = false;
    for (const Stream *other = context->streams; stream == &context->default_stream && other != stream;
         other = other->next) {
        if (!are_ordered(stream, other))
            continue;
        others_busy |= other->first != NULL;
        vector_clock_join(&mark.happened, &other->happened);
    }
    pthread_mutex_unlock(&context->lock);
    return others_busy ? stream_enqueue(stream, work_new(NULL, 0), NULL) : mark;
}

static void remark_on_printf(Context *context, MessageId id, const PrintPlace *place, uint64_t lost) {
    Finding remark = {.kind = REMARK, .id = id, .line = place->line, .count = 1};
    snprintf(remark.file, sizeof remark.file, "%s", place->file);
    if (lost)
        text_print(
            remark.message, sizeof remark.message,
            M_("kernels printed more than their buffer holds, and the output of the first %s calls of printf was "
               "lost. Print less between two waits, or raise cudaLimitPrintfFifoSize."),
            label_count(lost).text);
    else
        text_print(remark.message, sizeof remark.message,
                   M_("a kernel printed, and that was lost: the program ended without waiting for it. Call "
                      "cudaDeviceSynchronize after the last launch."));
    context_record_finding(context, &remark);
}

// This is where the host learns of a fault, and where what kernels have printed comes out.
static Status settle(Context *context, Mark mark, bool waits) {
    pthread_mutex_lock(&context->lock);
    urge(mark);
    if (waits)
        await(context, mark, 0);
    Status status = context->fault ? context->fault : reached(mark) ? SUCCESS : NOT_READY;
    Text printed = {0};
    uint64_t lost = 0;
    PrintPlace place = context->printed.first;
    context->sticky = context->fault;
    if (status != NOT_READY) {
        vector_clock_join(&context->host_knows, &mark.happened);
        host_log_note_order(context);
        printed = context_take_printed(context, &lost);
    }
    pthread_mutex_unlock(&context->lock);
    if (printed.length)
        context->owner.print(context->owner.data, printed.data, printed.length);
    text_free(&printed);
    if (lost)
        remark_on_printf(context, MESSAGE_PRINTF_OVERFLOW, &place, lost);
    if (status != NOT_READY)
        overlaps_settle(context);
    return status;
}

Status mark_wait(Context *context, Mark mark) {
    return settle(context, mark, true);
}

Status mark_query(Context *context, Mark mark) {
    return settle(context, mark, false);
}

static Stream *urge_all(Context *context) {
    pthread_mutex_lock(&context->lock);
    Stream *first = context->streams;
    for (Stream *stream = first; stream; stream = stream->next)
        urge(end_of(stream));
    pthread_mutex_unlock(&context->lock);
    return first;
}

Status queue_drain(Context *context) {
    Status status = SUCCESS;
    for (Stream *stream = urge_all(context); stream; stream = stream->next)
        status = mark_wait(context, stream_end(stream));
    queue_note(context, (Step){.kind = STEP_HOST_WAITS});
    pools_note_wait(context);
    return status;
}

bool queue_host_knows_all(const Context *context) {
    for (int i = 0; i < STREAM_SLOTS; i++)
        if (context->last_exposed.serial[i] > context->host_knows.serial[i])
            return false;
    return true;
}

QueueState queue_state(Context *context) {
    pthread_mutex_lock(&context->lock);
    QueueState state = {context->work_count + 1, context->host_knows, queue_host_knows_all(context)};
    for (const Stream *stream = context->streams; stream; stream = stream->next) {
        if (!stream->first || stream->first->serial >= state.oldest)
            continue;
        state.oldest = stream->first->serial;
        state.all_know = stream->first->host_knew;
    }
    pthread_mutex_unlock(&context->lock);
    return state;
}

bool queue_is_empty(Context *context) {
    pthread_mutex_lock(&context->lock);
    const Stream *stream = context->streams;
    while (stream && !stream->first)
        stream = stream->next;
    pthread_mutex_unlock(&context->lock);
    return !stream;
}

void queue_note(Context *context, Step step) {
    pthread_mutex_lock(&context->lock);
    timeline_done(context, timeline_add(context, step));
    pthread_mutex_unlock(&context->lock);
}

// Earlier work in another stream may itself be waiting for the host, so it is left out once nothing moves.
void queue_catch_up(Context *context, uint64_t steps) {
    pthread_mutex_lock(&context->lock);
    for (Stream *stream = context->streams; timeline_placed(context) < steps && stream; stream = stream->next)
        urge(end_of(stream));
    for (uint64_t before = UINT64_MAX; timeline_placed(context) < steps && before != watch_progress(context);) {
        before = watch_progress(context);
        for (double limit = clock_seconds() + PATIENCE_SECONDS;
             timeline_placed(context) < steps && clock_seconds() < limit;)
            wait_until(context, limit);
    }
    timeline_force(context, steps);
    pthread_mutex_unlock(&context->lock);
}

// The host's place on the clock is known only once all that it has issued is placed, and so has run.
Nanoseconds queue_read_clock(Context *context, Nanoseconds length) {
    pthread_mutex_lock(&context->lock);
    uint64_t steps = timeline_added(context);
    pthread_mutex_unlock(&context->lock);
    queue_catch_up(context, steps);
    pthread_mutex_lock(&context->lock);
    Nanoseconds now = timeline_host_spends(context, length);
    pthread_mutex_unlock(&context->lock);
    return now;
}

// Work that nobody waited for still gets to show its faults, for as long as it moves. What it prints is lost.
void queue_finish_at_exit(Context *context) {
    Stream *stream = urge_all(context);
    pthread_mutex_lock(&context->lock);
    for (; stream; stream = stream->next)
        for (uint64_t before = UINT64_MAX; stream->first && before != watch_progress(context);) {
            before = watch_progress(context);
            await(context, end_of(stream), clock_seconds() + PATIENCE_SECONDS);
        }
    timeline_force(context, UINT64_MAX);
    if (context->printed.text.length)
        remark_on_printf(context, MESSAGE_LOST_PRINTF, &context->printed.first, 0);
    pthread_mutex_unlock(&context->lock);
    context_record_garbage(context, true);
}
