// Streams of work, each with a thread of its own.
//
// Work waits until the host asks after it, or until a short while has passed. A program that forgets to wait therefore
// always reads too early, and one that polls, even on plain memory, gets its answer. For an answer to an exercise that
// while is counted in the time that the host computes, so that a sleep does not count as a wait. Nor do a few queries
// with a sleep between them: such an answer must keep asking.
#include "context/context.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_QUEUE = 1024, MOST_RETIRING = 64, FIRST_QUERIES = 10, LATER_QUERIES = 2 };
static const double DELAY_SECONDS = 0.02, PATIENCE_SECONDS = 2, POLLING_SECONDS = 2, SLEEPING_SECONDS = 5;

// A thread of the host that cannot go on before a mark is reached.
typedef struct Waiter {
    Mark mark;
    struct Waiter *next;
} Waiter;

static _Thread_local Lane *lane_in_use;

Work *work_new(void (*run)(Work *, Stream *), size_t details_size) {
    Work *work = must(calloc(1, sizeof *work));
    work->run = run;
    work->details = details_size ? arena_alloc(&work->arena, details_size) : NULL;
    work->details_size = details_size;
    return work;
}

void work_free(Work *work) {
    for (int i = 0; i < work->after_count; i++)
        mark_free(&work->after[i]);
    vector_clock_free(&work->happened);
    vector_clock_free(&work->host_knew);
    task_release(work->task);
    arena_free(&work->arena);
    free(work);
}

static bool reached(Mark mark) {
    return !mark.stream || mark.stream->done >= mark.count;
}

static void wait_until(Context *context, pthread_cond_t *condition, double time) {
    struct timespec limit = {(time_t)time, (long)((time - floor(time)) * 1e9)};
    pthread_cond_clockwait(condition, &context->lock, CLOCK_MONOTONIC, &limit);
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

// With the lock held. Once the host has shown that it waits by means of its own, it is not kept waiting again. Where
// its accesses are not watched, only the time shows that.
static void hold_back(Context *context, Stream *stream) {
    double start = computing_seconds(), latest = clock_seconds() + SLEEPING_SECONDS;
    while (context->options.lazy && stream->urged <= stream->done) {
        wait_until(context, &stream->wakes, clock_seconds() + DELAY_SECONDS);
        bool waits =
            host_log_has_waited() || computing_seconds() - start >= POLLING_SECONDS || clock_seconds() >= latest;
        context->options.lazy &= stream->urged > stream->done || !waits;
    }
}

// It keeps its `next`, so that a walk through the list can go on from it.
static void leave_list(Stream *stream) {
    Context *context = stream->context;
    Stream **link = &context->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    vector_clock_join(&context->retired.all, stream->lane.happened);
    if (!(stream->flags & STREAM_NON_BLOCKING))
        vector_clock_join(&context->retired.blocking, stream->lane.happened);
    vector_clock_free(&stream->lane.happened);
    context->retired.launches += stream->control.launches;
}

void queue_retire(Stream *stream) {
    if (stream->has_thread)
        pthread_cond_signal(&stream->wakes);
    else if (stream->number)
        leave_list(stream);
}

// Those whose first work has waited for what the stream has just done.
static void wake_followers(const Stream *stream) {
    for (Stream *other = stream->context->streams; other; other = other->next)
        for (int i = 0; other->first && i < other->first->after_count; i++)
            if (other->first->after[i].stream == stream && other->first->after[i].count == stream->done)
                pthread_cond_signal(&other->wakes);
}

static void *serve_stream(void *state) {
    Stream *stream = state;
    Context *context = stream->context;
    watch_own_thread();
    pthread_mutex_lock(&context->lock);
    while (stream->first || !stream->destroyed) {
        Work *work = stream->first;
        if (!work || !may_start(work)) {
            pthread_cond_wait(&stream->wakes, &context->lock);
        } else if (stream->urged <= stream->done && clock_seconds() < work->not_before) {
            wait_until(context, &stream->wakes, work->not_before);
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
            stream->queries = 0;
            work_free(work);
            wake_followers(stream);
            pthread_cond_broadcast(&context->changed);
            if (runs) {
                pthread_mutex_unlock(&context->lock);
                overlaps_settle(context);
                pthread_mutex_lock(&context->lock);
            }
        }
    }
    if (stream->number)
        leave_list(stream);
    watch_end_thread(context);
    pthread_mutex_unlock(&context->lock);
    return NULL;
}

// With no clock, so it need not be freed.
static Mark end_of(Stream *stream) {
    return (Mark){.stream = stream, .count = stream->queued};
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
    pthread_cond_signal(&stream->wakes);
}

// With the lock held. A `limit` of 0 is none.
static void await(Context *context, Mark mark, double limit) {
    Waiter waiter = {mark, context->waiters}, **link = &context->waiters;
    context->waiters = &waiter;
    while (!reached(mark) && (!limit || clock_seconds() < limit)) {
        if (limit)
            wait_until(context, &context->changed, limit);
        else
            pthread_cond_wait(&context->changed, &context->lock);
    }
    while (*link != &waiter)
        link = &(*link)->next;
    *link = waiter.next;
}

// Each has a thread. Their work may be waiting for the host, so the host does not wait long.
void queue_limit_retiring(Context *context) {
    Stream *oldest = NULL;
    int count = 0;
    for (Stream *stream = context->streams; stream; stream = stream->next) {
        if (!stream->destroyed || !stream->first)
            continue;
        oldest = stream;
        if (++count > MOST_RETIRING / 2)
            urge(end_of(stream));
    }
    if (count > MOST_RETIRING)
        await(context, end_of(oldest), clock_seconds() + DELAY_SECONDS);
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

Lane *queue_use_lane(Lane *lane) {
    Lane *before = lane_in_use;
    lane_in_use = lane;
    return before;
}

uint64_t queue_lane_in(const Stream *stream) {
    return (lane_in_use ? lane_in_use : &stream->lane)->number;
}

static void follow(Work *work, Lane *lane, Stream *other) {
    vector_clock_join(&lane->happened, other->lane.happened);
    if (other->first)
        *ARENA_PUSH(&work->arena, work->after, work->after_count) = end_of(other);
}

static void place_in_order(Context *context, Stream *stream, Work *work) {
    Lane *lane = lane_in_use ? lane_in_use : &stream->lane;
    work->host_knew = vector_clock_share(context->host_knows);
    vector_clock_join(&lane->happened, context->host_knows);
    for (int i = 0; i < work->after_count; i++)
        vector_clock_join(&lane->happened, work->after[i].happened);
    if (!stream->number)
        vector_clock_join(&lane->happened, context->retired.blocking);
    for (Stream *other = stream->number ? &context->default_stream : context->streams; other; other = other->next)
        if (are_ordered(stream, other))
            follow(work, lane, other);
    // A program may create its second stream only after it has given work to the first.
    work->may_overlap =
        context->options.analyses && (stream->number || context->has_non_blocking || context->history.frees.count);
    work->may_meet_host = context->host_log.has_memory && !work->stays_on_device;
    work->serial = ++context->work_count;
    work->lane = lane->number;
    vector_clock_set(&lane->happened, lane->number, work->serial);
    work->happened = vector_clock_share(lane->happened);
    if (work->run && !work->stays_on_device)
        vector_clock_set(&context->last_exposed, lane->number, work->serial);
    host_log_note_order(context);
}

static Mark keep(Stream *stream, Work *work, const Step *step) {
    Task *task = stream->collects ? stream->collects : task_new();
    task_add(task, work, step);
    if (!stream->collects)
        capture_add(stream, (NodeAction){.type = work->type, .task = task});
    return (Mark){0};
}

Mark stream_enqueue_marked(Stream *stream, Work *work, const Step *step) {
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
        pthread_cond_signal(&stream->wakes);
    Mark mark = {stream, stream->queued, vector_clock_share(work->happened)};
    if (stream->queued - stream->done > LONGEST_QUEUE) {
        urge(mark);
        await(context, (Mark){.stream = stream, .count = stream->queued - LONGEST_QUEUE / 2}, 0);
    }
    pthread_mutex_unlock(&context->lock);
    return mark;
}

void stream_enqueue(Stream *stream, Work *work, const Step *step) {
    Mark end = stream_enqueue_marked(stream, work, step);
    mark_free(&end);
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
    Mark mark = {stream, stream->queued, vector_clock_share(stream->lane.happened)};
    bool others_busy = false;
    if (stream == &context->default_stream)
        vector_clock_join(&mark.happened, context->retired.blocking);
    for (const Stream *other = context->streams; stream == &context->default_stream && other != stream;
         other = other->next) {
        if (!are_ordered(stream, other))
            continue;
        others_busy |= other->first != NULL;
        vector_clock_join(&mark.happened, other->lane.happened);
    }
    pthread_mutex_unlock(&context->lock);
    if (!others_busy)
        return mark;
    mark_free(&mark);
    return stream_enqueue_marked(stream, work_new(NULL, 0), NULL);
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

// With the lock held. Only a loop asks often enough to start work that is held back. Once the host has shown that it
// has one, fewer queries do, so that a loop with long sleeps does not take long.
static bool query_starts_work(Context *context, Mark mark) {
    if (!context->options.lazy || reached(mark))
        return true;
    bool starts = ++mark.stream->queries >= (context->has_polled ? LATER_QUERIES : FIRST_QUERIES);
    context->has_polled |= starts;
    return starts;
}

// This is where the host learns of a fault, and where what kernels have printed comes out.
static Status settle(Context *context, Mark mark, bool waits) {
    pthread_mutex_lock(&context->lock);
    if (waits || query_starts_work(context, mark))
        urge(mark);
    if (waits)
        await(context, mark, 0);
    Status status = context->fault ? context->fault : reached(mark) ? SUCCESS : NOT_READY;
    Text printed = {0};
    uint64_t lost = 0;
    PrintPlace place = context->printed.first;
    context->sticky = context->fault;
    if (status != NOT_READY) {
        vector_clock_join(&context->host_knows, mark.happened);
        vector_clock_join(&context->last_exposed, context->host_knows); // so that the two share their nodes
        host_log_note_order(context);
        printed = context_take_printed(context, &lost);
    }
    pthread_mutex_unlock(&context->lock);
    mark_free(&mark);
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

// With the lock held.
static void urge_all(Context *context) {
    for (Stream *stream = context->streams; stream; stream = stream->next)
        urge(end_of(stream));
}

Status queue_drain(Context *context) {
    Arena arena = {0};
    Mark *ends = NULL;
    int count = 0;
    pthread_mutex_lock(&context->lock);
    urge_all(context);
    Mark all = {.happened = vector_clock_share(context->retired.all)};
    for (Stream *stream = context->streams; stream; stream = stream->next) {
        vector_clock_join(&all.happened, stream->lane.happened);
        if (stream->first)
            *ARENA_PUSH(&arena, ends, count) = end_of(stream);
    }
    for (int i = 0; i < count; i++)
        await(context, ends[i], 0);
    pthread_mutex_unlock(&context->lock);
    arena_free(&arena);
    Status status = mark_wait(context, all);
    queue_note(context, (Step){.kind = STEP_HOST_WAITS});
    pools_note_wait(context);
    return status;
}

bool queue_host_knows_all(const Context *context) {
    return vector_clock_covers(context->host_knows, context->last_exposed);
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
    state.all_know = vector_clock_share(state.all_know);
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
    if (timeline_placed(context) < steps)
        urge_all(context);
    for (uint64_t before = UINT64_MAX; timeline_placed(context) < steps && before != watch_progress(context);) {
        before = watch_progress(context);
        for (double limit = clock_seconds() + PATIENCE_SECONDS;
             timeline_placed(context) < steps && clock_seconds() < limit;)
            wait_until(context, &context->changed, limit);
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
    pthread_mutex_lock(&context->lock);
    urge_all(context);
    for (Stream *stream = context->streams; stream; stream = stream->next)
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
