// Work in streams, and the order between them.
#pragma once
#include "base/arena.h"
#include "base/control.h"
#include "context/timeline.h"

#include <sys/types.h>

typedef struct Stream Stream;
enum { STREAM_NON_BLOCKING = 1 };

// What is sure to be over by some point: for each stream, its work up to a serial number. Streams that share a slot
// count as one, which can hide a race and not invent one.
enum { STREAM_SLOTS = 32 };
typedef struct {
    uint64_t serial[STREAM_SLOTS];
} VectorClock;

// A point in a stream: after its first `count` pieces of work.
typedef struct {
    Stream *stream;
    uint64_t count;
    VectorClock happened;
} Mark;

typedef struct Work {
    void (*run)(struct Work *work, Stream *stream); // on the stream's thread, with no lock held; may be NULL
    Arena arena;                                    // freed with the work
    void *details;
    Step *step; // on the modelled clock; may be NULL
    Mark *after;
    int after_count;
    bool runs_after_fault;
    bool may_overlap;                // with work in another stream, so the analysis follows what it touches
    VectorClock happened, host_knew; // with its end, and before it was issued
    double not_before;
    struct Work *next;
} Work;

struct Stream {
    Context *context;
    pid_t host_thread; // whose default stream it is, or 0
    int number, priority;
    unsigned flags;
    atomic_bool destroyed;
    bool has_thread;
    int destroyed_at; // a site
    Work *first, *last;
    uint64_t queued, urged, done;
    VectorClock happened; // with the end of its last work
    Nanoseconds free_at;  // on the modelled clock
    Control control;
    Stream *next;
};

void vector_clock_join(VectorClock *clock, const VectorClock *other);

Work *work_new(void (*run)(Work *, Stream *), size_t details_size);
Mark stream_enqueue(Stream *stream, Work *work, const Step *step); // the step may be NULL
Mark stream_end(Stream *stream);
Status mark_wait(Context *context, Mark mark);
Status mark_query(Context *context, Mark mark);
Status queue_drain(Context *context);
void queue_note(Context *context, Step step);          // one that is no work
void queue_catch_up(Context *context, uint64_t steps); // returns when the modelled clock has placed so many
void queue_finish_at_exit(Context *context);
bool queue_runs_only(const Stream *stream); // is it certain that nothing else runs, on the host or on the device?

// The host's time on the modelled clock, after a reading of the clock that takes `length`.
Nanoseconds queue_read_clock(Context *context, Nanoseconds length);
