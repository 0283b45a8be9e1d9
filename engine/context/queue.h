// Work in streams, and the order between them.
#pragma once
#include "base/arena.h"
#include "base/control.h"
#include "base/vector_clock.h"
#include "context/hints.h"
#include "context/timeline.h"

#include <sys/types.h>

typedef struct Stream Stream;
typedef struct Task Task;
typedef struct Node Node;
enum { STREAM_NON_BLOCKING = 1, MOST_BRANCHES = 8 };

// The numbers are those of cudaGraphNodeType.
typedef enum {
    NODE_KERNEL,
    NODE_COPY,
    NODE_MEMSET,
    NODE_HOST,
    NODE_CHILD,
    NODE_EMPTY,
    NODE_WAIT,
    NODE_RECORD,
    NODE_ALLOCATE = 10,
    NODE_FREE
} NodeType;

typedef struct {
    Node **items;
    int count;
} NodeList;

// Work of which each piece follows the one before: that of a stream, or of a chain of nodes in a graph.
typedef struct {
    uint64_t number;
    VectorClock happened; // with the end of its last work
} Lane;

// A point in a stream: after its first `count` pieces of work. Whoever is given one frees it, or hands it on.
typedef struct {
    Stream *stream;
    uint64_t count;
    VectorClock happened;
} Mark;

typedef struct Work {
    void (*run)(struct Work *work, Stream *stream); // on the stream's thread, with no lock held; may be NULL
    Arena arena;                                    // freed with the work
    void *details;
    size_t details_size;
    NodeType type; // of its node, if it is captured
    // Brings a copy of the details and of the step up to date, each time that a graph issues the work. May be NULL.
    Status (*renew)(struct Work *work, Context *context, Step *step);
    Task *task; // that it is a copy from, or NULL
    Step *step; // on the modelled clock; may be NULL
    Mark *after;
    int after_count;
    bool runs_after_fault;
    bool stays_on_device;            // it touches no memory that the host can reach
    atomic_bool may_overlap;         // with work in another stream, so the analysis follows what it touches
    bool may_meet_host;              // the same, for the host's loads and stores
    uint64_t serial, lane;           // its number among all work, and that of its lane
    VectorClock happened, host_knew; // with its end, and before it was issued
    double not_before;
    struct Work *next;
} Work;

struct Stream {
    Context *context;
    pid_t host_thread; // whose default stream it is, or 0
    int number;
    unsigned flags;
    atomic_bool destroyed;
    bool has_thread;
    int destroyed_at; // a site
    Work *first, *last;
    uint64_t queued, urged, done;
    uint64_t queries; // that have found it busy, since work last ended
    Lane lane;
    pthread_cond_t wakes; // its thread
    Nanoseconds free_at;  // on the modelled clock
    Control control;
    Hints hints;
    struct StreamCapture *_Atomic capture; // that it is part of, or NULL
    NodeList last_nodes;                   // there, which its next node follows
    Task *collects;                        // its work goes there, as in task.h
    Stream *branches[MOST_BRANCHES];       // for its graphs, once they are needed
    const Stream *trunk;                   // the program's stream whose branch it is, or NULL
    Stream *next, *older;                  // among those in use, and among all
};

Work *work_new(void (*run)(Work *, Stream *), size_t details_size);
void work_free(Work *work); // that is in no stream

static inline bool stream_keeps_work(const Stream *stream) { // for a graph, and does not run it now
    return stream->capture || stream->collects;
}

static inline Mark mark_share(Mark mark) {
    return (Mark){mark.stream, mark.count, vector_clock_share(mark.happened)};
}

static inline void mark_free(Mark *mark) {
    vector_clock_free(&mark->happened);
}

// The step may be NULL. The second yields the work's end, which for work that is kept is a mark that is reached.
void stream_enqueue(Stream *stream, Work *work, const Step *step);
Mark stream_enqueue_marked(Stream *stream, Work *work, const Step *step);
Mark stream_end(Stream *stream);

// The calling thread's work is ordered as that lane's, in whichever stream it runs. With NULL it is its stream's again.
// Yields the lane before.
Lane *queue_use_lane(Lane *lane);
uint64_t queue_lane_in(const Stream *stream); // the number of the lane that the calling thread's work there goes to

// With the lock held, for a destroyed stream. It leaves the list of those in use, now or when its work is done.
void queue_retire(Stream *stream);
void queue_limit_retiring(Context *context); // with the lock held; lets destroyed streams catch up if there are many

// These take over the mark.
void stream_await(Stream *stream, Mark mark, Nanoseconds *stamp, bool in_graph); // `stamp` has the mark's time
Status mark_wait(Context *context, Mark mark);
Status mark_query(Context *context, Mark mark);

Status queue_drain(Context *context);
void queue_note(Context *context, Step step);          // one that is no work
void queue_catch_up(Context *context, uint64_t steps); // returns when the modelled clock has placed so many

typedef struct {
    uint64_t oldest;      // the serial number of the first work that has not run
    VectorClock all_know; // what the host has waited for, and had before it issued any such work
    bool is_idle;         // as queue_host_knows_all
} QueueState;

QueueState queue_state(Context *context);          // its clock is to be freed
bool queue_host_knows_all(const Context *context); // of the work that it can race with; with the lock held
bool queue_is_empty(Context *context);
void queue_finish_at_exit(Context *context);
bool queue_runs_only(const Stream *stream); // is it certain that nothing else runs, on the host or on the device?

// The host's time on the modelled clock, after a reading of the clock that takes `length`.
Nanoseconds queue_read_clock(Context *context, Nanoseconds length);
