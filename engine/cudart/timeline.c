#include "cudart/runtime.h"
#include "profiler/estimate.h"

#include <math.h>
#include <stdlib.h>

static struct {
    Step *first, *last; // not yet placed
    uint64_t added, placed;
    Nanoseconds host;
    Nanoseconds blocking_end, all_end; // of the streams that order themselves with the default one, and of all
    Resource multiprocessors, engines[2];
    bool has_hole; // some work has no time, so that what follows has no known start
} line;

static Nanoseconds nanoseconds(double microseconds) {
    return microseconds > 0 ? llround(microseconds * 1000) : 0;
}

static Nanoseconds later(Nanoseconds a, Nanoseconds b) {
    return a > b ? a : b;
}

// The default stream waits for every blocking stream, and they for it.
static Nanoseconds stream_free_at(const Stream *stream) {
    if (stream == &runtime.default_stream)
        return line.blocking_end;
    return stream->flags & STREAM_NON_BLOCKING ? stream->free_at
                                               : later(stream->free_at, runtime.default_stream.free_at);
}

static Span book(const Step *step, Nanoseconds ready, Nanoseconds length) {
    const DeviceFacts *facts = &runtime.sim.facts;
    Resource *engine = &line.engines[step->kind == STEP_TO_HOST && estimate_copy_engines(facts) > 1];
    resource_forget(engine, line.host);
    resource_forget(&line.multiprocessors, line.host);
    switch (step->kind) {
    case STEP_KERNEL:
        return resource_share(&line.multiprocessors, ready + nanoseconds(estimate_launch_gap(facts)), length,
                              (int)fmax(1, fmin(step->share, 1) * WHOLE_SHARE));
    case STEP_ON_DEVICE: return resource_share(&line.multiprocessors, ready, length, WHOLE_SHARE);
    case STEP_TO_DEVICE:
    case STEP_TO_HOST: return resource_take(engine, ready, length);
    case STEP_RECORD: return (Span){ready, *step->stamp = ready + nanoseconds(estimate_event(facts))};
    case STEP_STREAM_WAITS: return (Span){ready, later(ready, *step->stamp)};
    default: return (Span){ready, ready + length};
    }
}

static void host_waits(Nanoseconds end) {
    line.host = later(line.host, end + nanoseconds(estimate_wake_up(&runtime.sim.facts)));
}

// A launch's grids follow one another, and are all drawn out alike where it had to share the GPU.
static void report(const Step *step, Span span, bool has_start) {
    double start = (double)span.start / 1000;
    bool drawn_out = span.end - span.start > nanoseconds(step->microseconds) && step->microseconds > 0;
    double factor = drawn_out ? (double)(span.end - span.start) / 1000 / step->microseconds : 1;
    for (size_t i = 0; i < step->launches.count; i++) {
        LaunchRecord launch = step->launches.items[i];
        launch.in_program = true;
        launch.activity = (Activity){launch.activity.stream, has_start, start, launch.activity.time_us * factor};
        start += launch.activity.time_us;
        record_launch(&launch);
    }
    CopyRecord copy = step->copy;
    copy.activity = (Activity){copy.activity.stream, has_start, start, fmax(step->microseconds, 0) * factor};
    if (step->has_copy)
        record("copy", copy_json(&copy));
}

static void place_work(Step *step) {
    const DeviceFacts *facts = &runtime.sim.facts;
    Stream *stream = step->stream;
    line.host += nanoseconds(step->kind == STEP_KERNEL ? estimate_launch_call(facts) : estimate_copy_call(facts));
    Span span = book(step, later(line.host, stream_free_at(stream)), step->done ? nanoseconds(step->microseconds) : 0);
    stream->free_at = span.end;
    line.all_end = later(line.all_end, span.end);
    if (!(stream->flags & STREAM_NON_BLOCKING))
        line.blocking_end = later(line.blocking_end, span.end);
    if (step->holds_host)
        host_waits(span.end);
    if (step->done) {
        report(step, span, !line.has_hole && step->microseconds >= 0);
        line.has_hole |= step->microseconds < 0;
    }
}

static void release(Step *step) {
    launches_free(&step->launches);
    free(step);
}

static void place_first(void) {
    Step *step = line.first;
    line.first = step->next;
    line.placed++;
    step->placed = true;
    if (step->kind == STEP_FORGET)
        free(step->stamp);
    else if (step->kind == STEP_HOST_WAITS)
        host_waits(step->stamp ? *step->stamp : step->stream ? stream_free_at(step->stream) : line.all_end);
    else
        place_work(step);
    if (step->done)
        release(step);
}

void timeline_force(uint64_t count) {
    while (line.first && (line.first->done || line.placed < count))
        place_first();
}

Step *timeline_add(Step step) {
    Step *kept = must(malloc(sizeof step));
    *kept = step;
    *(line.first ? &line.last->next : &line.first) = kept;
    line.last = kept;
    line.added++;
    return kept;
}

void timeline_done(Step *step) {
    step->done = true;
    if (!step->placed) {
        timeline_force(0);
        return;
    }
    report(step, (Span){0}, false);
    release(step);
}

Nanoseconds timeline_host_spends(Nanoseconds length) {
    return line.host += length;
}

uint64_t timeline_added(void) {
    return line.added;
}

uint64_t timeline_placed(void) {
    return line.placed;
}
