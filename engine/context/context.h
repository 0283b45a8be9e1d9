// One simulated GPU, with all that CUDA keeps for it: memory, modules, streams and events. The Runtime API and the
// device interface are fronts on it. This header brings in all of its parts.
//
// A function that yields a Status has the rules of CUDA's own call, and reports a refusal to the context's owner.
#pragma once
#include "analysis/repeats.h"
#include "context/buffer_log.h"
#include "context/copies.h"
#include "context/events.h"
#include "context/executable.h"
#include "context/kernels.h"
#include "context/launch.h"
#include "context/memory.h"
#include "context/modules.h"
#include "context/overlaps.h"
#include "context/pointers.h"
#include "context/pools.h"
#include "context/printed.h"
#include "context/queue.h"
#include "context/recorder.h"
#include "context/settings.h"
#include "context/stream_capture.h"
#include "context/streams.h"
#include "context/textures.h"
#include "context/usage.h"
#include "context/watch.h"
#include "sanitizer/garbage.h"

#include <locale.h>

// How work in streams is run.
typedef struct {
    bool analyses, lock_step;
    bool analyses_repeats;            // afresh: see analysis/repeats.h
    bool graded, lazy, skips_kernels; // as in ProgramRun
    bool expects_non_blocking;        // streams, so the default stream is followed before there is one
    bool times;                       // estimates them from the start, with no analysis too
    double deadline;                  // for kernels; 0 if there is none
    size_t most_printed;              // bytes that kernels may print before they are taken
    HostFilter *host_filter;          // NULL unless the program tells of its loads and stores
} ContextOptions;

// Whom the context tells what happens. Any thread may call these, and each takes over its `details`. A front that uses
// no stream and no function that yields a Status needs none of them.
typedef struct {
    void (*record)(void *data, const char *kind, json_t *details);
    void (*refused)(void *data, Status status, json_t *details); // on the thread that made the call
    // As in report/site_names.h; 0 if it is not known. `pointer` is the variable that takes an allocation, or NULL.
    int (*call_site)(void *data, void *const *pointer);
    void (*print)(void *data, const char *text, size_t length); // what kernels have printed
    void (*end)(void *data, ErrorKind kind);                    // ends the process, since the work cannot go on
    void *data;
    bool (*host_array)(void *data, const void *pointer, HostArray *array); // false if it is not known; may be NULL
} ContextOwner;

struct Context {
    Sim sim;
    ContextOptions options;
    ContextOwner owner;
    locale_t utf8; // the locale is the program's own, so a thread takes ours only while it makes JSON of text
    DeviceSettings settings;
    Modules modules;
    Graphs graphs;
    MemoryPools pools;
    FreedRegions freed;
    WorkHistory history;
    HostLog host_log;
    BufferLog buffer_log;
    Garbage garbage;
    Repeats repeats;
    Recorder *recorder; // NULL unless launches are captured
    atomic_bool times;  // with the analysis, and without it once the program may ask for a time
    atomic_bool has_timing_events, told_of_events, told_too_early;
    atomic_bool null_is_per_thread; // the stream, as with --default-stream per-thread
    _Atomic Status sticky;          // `fault`, once the host has learnt of it. Most calls then fail with it

    pthread_mutex_t lock; // over what follows, and the streams and events themselves
    pthread_cond_t changed;
    bool has_polled;       // the host has queried a stream or an event in a loop, while work was held back
    Stream *streams;       // that are in use or still have work. The default stream is the last
    Stream *newest_stream; // of all, since a handle or an event may outlive its stream
    bool has_non_blocking; // among all, or expected
    struct {
        VectorClock all, blocking; // what has happened with the ends of the streams that have left the list
        uint64_t launches;
    } retired;
    Stream default_stream;
    Event *events;
    CudaArray *arrays;
    Timeline timeline;
    Usage usage;
    struct Waiter *waiters;
    _Atomic uint64_t work_count, last_lane;
    VectorClock host_knows;
    VectorClock last_exposed; // that, and each lane's last work that may touch memory which the host can reach
    Status fault;             // what a kernel has done
    Printed printed;
    int thread_count;
    bool closing;
};

Context *context_open(const DeviceFacts *facts, ContextOptions options, ContextOwner owner);
void context_reset(Context *context);  // destroys all that the program has made, and unloads the modules
void context_finish(Context *context); // reports what is left to report when the program ends
void context_close(Context *context);  // after all its work

Text context_take_printed(Context *context, uint64_t *lost); // as printed_take, with the lock held
int context_call_site(const Context *context, void *const *pointer);
void context_record(Context *context, const char *kind, json_t *details);
void context_record_launch(Context *context, const LaunchRecord *launch);
void context_record_finding(Context *context, const Finding *finding);
void context_record_garbage(Context *context, bool at_exit); // the findings whose garbage a copy has taken, or a remark

// Each reports a call that is at fault itself, and yields `status`. The first takes what is wrong and the cure, the
// second is for a code that says it all, and the third takes details as exec/refusals.c reads them.
Status context_refuse(Context *context, Status status, const char *format, ...) PRINTF_LIKE(3, 4);
Status context_refuse_plainly(Context *context, Status status);
Status context_refuse_with(Context *context, Status status, json_t *details);

// A kernel's fault becomes sticky, and what the simulator lacks ends the program. `told` if it is recorded already.
void context_fail(Context *context, const Error *cause, bool told);
_Noreturn void context_lacks(Context *context, const char *what);
