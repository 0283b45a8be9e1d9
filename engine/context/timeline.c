#include "context/context.h"
#include "profiler/estimate.h"

#include <math.h>
#include <stdlib.h>

// The part of an empty kernel's time that a kernel in a graph saves. On an H100, 2.05 microseconds become 0.80.
static const double SAVED_IN_GRAPH = 0.61;

static Nanoseconds nanoseconds(double microseconds) {
    return microseconds > 0 ? llround(microseconds * 1000) : 0;
}

static Nanoseconds later(Nanoseconds a, Nanoseconds b) {
    return a > b ? a : b;
}

// The default stream waits for every blocking stream, and they for it.
static Nanoseconds stream_free_at(Context *context, const Stream *stream) {
    if (stream == &context->default_stream)
        return context->timeline.blocking_end;
    return stream->flags & STREAM_NON_BLOCKING ? stream->free_at
                                               : later(stream->free_at, context->default_stream.free_at);
}

static Span book(Context *context, const Step *step, Nanoseconds ready, Nanoseconds length) {
    const DeviceFacts *facts = &context->sim.facts;
    Resource *engine = &context->timeline.engines[step->kind == STEP_TO_HOST && estimate_copy_engines(facts) > 1];
    resource_forget(engine, context->timeline.host);
    resource_forget(&context->timeline.multiprocessors, context->timeline.host);
    switch (step->kind) {
    case STEP_KERNEL:
        if (step->in_graph)
            length = later(length / 4, length - nanoseconds(SAVED_IN_GRAPH * facts->speeds.empty_kernel_us));
        else
            ready += nanoseconds(estimate_launch_gap(facts));
        return resource_share(&context->timeline.multiprocessors, ready, length,
                              (int)fmax(1, fmin(step->share, 1) * WHOLE_SHARE));
    case STEP_ON_DEVICE: return resource_share(&context->timeline.multiprocessors, ready, length, WHOLE_SHARE);
    case STEP_TO_DEVICE:
    case STEP_TO_HOST: return resource_take(engine, ready, length);
    case STEP_RECORD:
        return (Span){ready, *step->stamp = ready + (step->in_graph ? 0 : nanoseconds(estimate_event(facts)))};
    case STEP_STREAM_WAITS: return (Span){ready, later(ready, *step->stamp)};
    default: return (Span){ready, ready + length};
    }
}

static void host_waits(Context *context, Nanoseconds end) {
    context->timeline.host = later(context->timeline.host, end + nanoseconds(estimate_wake_up(&context->sim.facts)));
}

// A launch's grids follow one another, and are all drawn out alike where it had to share the GPU.
static void report(Context *context, const Step *step, Span span, bool has_start) {
    double start = (double)span.start / 1000;
    bool differs = span.end - span.start > (step->in_graph ? 0 : nanoseconds(step->microseconds));
    double factor = differs && step->microseconds > 0 ? (double)(span.end - span.start) / 1000 / step->microseconds : 1;
    for (size_t i = 0; i < step->launches.count; i++) {
        LaunchRecord launch = step->launches.items[i];
        launch.in_program = true;
        launch.activity = (Activity){launch.activity.stream, has_start, start, launch.activity.time_us * factor};
        start += launch.activity.time_us;
        context_record_launch(context, &launch);
    }
    CopyRecord copy = step->copy;
    copy.activity = (Activity){copy.activity.stream, has_start, start, fmax(step->microseconds, 0) * factor};
    if (step->has_copy)
        context_record(context, "copy", copy_json(&copy));
}

static void place_work(Context *context, Step *step) {
    const DeviceFacts *facts = &context->sim.facts;
    Stream *stream = step->stream;
    if (!step->in_graph)
        context->timeline.host +=
            nanoseconds(step->kind == STEP_KERNEL ? estimate_launch_call(facts) : estimate_copy_call(facts));
    Span span = book(context, step, later(context->timeline.host, stream_free_at(context, stream)),
                     step->done ? nanoseconds(step->microseconds) : 0);
    stream->free_at = span.end;
    context->timeline.all_end = later(context->timeline.all_end, span.end);
    if (!(stream->flags & STREAM_NON_BLOCKING))
        context->timeline.blocking_end = later(context->timeline.blocking_end, span.end);
    if (step->holds_host)
        host_waits(context, span.end);
    if (step->done) {
        report(context, step, span, !context->timeline.has_hole && step->microseconds >= 0);
        context->timeline.has_hole |= step->microseconds < 0;
    }
}

static void release(Step *step) {
    launches_free(&step->launches);
    free(step);
}

static void place_first(Context *context) {
    Step *step = context->timeline.first;
    context->timeline.first = step->next;
    context->timeline.placed++;
    step->placed = true;
    if (step->kind == STEP_FORGET)
        free(step->stamp);
    else if (step->kind == STEP_HOST_WAITS)
        host_waits(context, step->stamp    ? *step->stamp
                            : step->stream ? stream_free_at(context, step->stream)
                                           : context->timeline.all_end);
    else
        place_work(context, step);
    if (step->done)
        release(step);
}

void timeline_force(Context *context, uint64_t count) {
    while (context->timeline.first && (context->timeline.first->done || context->timeline.placed < count))
        place_first(context);
}

Step *timeline_add(Context *context, Step step) {
    Step *kept = must(malloc(sizeof step));
    *kept = step;
    *(context->timeline.first ? &context->timeline.last->next : &context->timeline.first) = kept;
    context->timeline.last = kept;
    context->timeline.added++;
    return kept;
}

void timeline_done(Context *context, Step *step) {
    step->done = true;
    if (!step->placed) {
        timeline_force(context, 0);
        return;
    }
    report(context, step, (Span){0}, false);
    release(step);
}

Nanoseconds timeline_host_spends(Context *context, Nanoseconds length) {
    return context->timeline.host += length;
}

uint64_t timeline_added(Context *context) {
    return context->timeline.added;
}

uint64_t timeline_placed(Context *context) {
    return context->timeline.placed;
}
