// The CUDA Runtime API on the simulator, linked into a user's program in place of NVIDIA's.
//
// It is built without the toolkit, so it declares the few types and numbers that never change. The calls whose structs
// differ between toolkits are in assets/runtime/toolkit_types.c, which is compiled with the program.
#pragma once
#include "assets/runtime/simulated.h"
#include "cudart/timeline.h"
#include "sim/sim.h"

#include <jansson.h>

typedef enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    MEMORY_ALLOCATION = 2,
    INVALID_PITCH = 12,
    INVALID_SYMBOL = 13,
    INVALID_DIRECTION = 21,
    DEVICES_UNAVAILABLE = 46,
    MISSING_CONFIGURATION = 52,
    INVALID_FUNCTION = 98,
    INVALID_DEVICE = 101,
    UNSUPPORTED_LIMIT = 215,
    INVALID_HANDLE = 400,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    OUT_OF_RESOURCES = 701,
    ASSERTED = 710,
    ALREADY_REGISTERED = 712,
    NOT_REGISTERED = 713,
    MISALIGNED_ADDRESS = 716,
    INVALID_PC = 718,
    LAUNCH_FAILURE = 719,
} Status;

typedef struct {
    unsigned x, y, z;
} Dim3;

typedef struct Stream Stream;
enum { STREAM_NON_BLOCKING = 1 };

// What is sure to be over by some point: for each stream, its work up to a serial number. Streams that share a slot
// pass for one, which can hide a race and not invent one.
enum { STREAM_SLOTS = 32 };
typedef struct {
    uint64_t serial[STREAM_SLOTS];
} Happened;

// A point in a stream: after its first `count` pieces of work.
typedef struct {
    Stream *stream;
    uint64_t count;
    Happened happened;
} Mark;

typedef struct Work {
    void (*run)(struct Work *work, Stream *stream); // on the stream's thread, with no lock held; may be NULL
    Arena arena;                                    // freed with the work
    void *details;
    Step *step; // on the modelled clock; may be NULL
    Mark *after;
    int after_count;
    bool runs_after_fault;
    bool may_overlap;             // with work in another stream, so the analysis follows what it touches
    Happened happened, host_knew; // with its end, and before it was issued
    double not_before;
    struct Work *next;
} Work;

struct Stream {
    int number, priority;
    unsigned flags;
    bool destroyed, has_thread;
    int destroyed_at; // a site
    Work *first, *last;
    uint64_t queued, urged, done;
    Happened happened;   // with the end of its last work
    Nanoseconds free_at; // on the modelled clock
    Control control;
    Stream *next;
};

typedef struct {
    pthread_mutex_t lock; // over the streams, the events, and the fields below
    pthread_cond_t changed;
    Sim sim;
    Stream *streams; // the default stream is the last
    Stream default_stream;
    Happened host_knows;
    Status fault;          // what a kernel has done
    _Atomic Status sticky; // the same, once the host has learnt of it
    Text printed;
    double deadline; // for kernels; 0 if there is none
    bool analyses, lock_step;
    bool graded, lazy, skips_kernels; // as in ProgramRun
    atomic_bool times;                // with the analysis, and without it once the program may ask for a time
} Runtime;

extern Runtime runtime;

// state.c. Every call begins with ENTER and returns through `answer`, which keeps the thread's last error.
Status runtime_enter(void);
Status answer(Status status);
#define ENTER()                                                                                                        \
    do {                                                                                                               \
        Status sticky = runtime_enter();                                                                               \
        if (sticky)                                                                                                    \
            return answer(sticky);                                                                                     \
    } while (0)
#define ENTER_STREAM(stream, handle)                                                                                   \
    ENTER();                                                                                                           \
    Stream *stream = stream_of(handle); /* NOLINT(bugprone-macro-parentheses) */                                       \
    if (!(stream))                                                                                                     \
    return refuse_stream(handle)

// The status of a call that answers through a pointer.
#define GIVE(pointer, value)                                                                                           \
    ((pointer) ? (*(pointer) = (value), SUCCESS)                                                                       \
               : refuse(INVALID_VALUE, "the pointer for its answer is null. Pass the address of a variable"))

static inline void *as_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): a device's address is only a number
}

// A kernel's fault becomes sticky, and what the simulator lacks ends the program. `told` if it is recorded already.
void runtime_fail(const Error *cause, bool told);
_Noreturn void runtime_lacks(const char *what);
void record(const char *kind, json_t *details); // tells `cudalab exec`
void record_launch(const LaunchRecord *launch);
void record_finding(const Finding *finding);
void record_error(const Error *error);

// callers.c. A call that is at fault itself returns through one of the `refuse` functions, which report it as well.
Status refuse(Status status, const char *format, ...) PRINTF_LIKE(2, 3); // what is wrong, and the cure
Status refuse_plainly(Status status);                                    // the code says it all
Status refuse_with(Status status, json_t *details);                      // as exec/refusals.c reads them
int caller_site(void);                                                   // as in exec/sites.h; 0 if there are too many
int caller_site_for(void *const *pointer);      // of an allocation, with the variable that takes it
json_t *caller_stack_at(uintptr_t interrupted); // in a signal's handler

// crash.c
void crash_watch(void);

// overlaps.c. The check takes over the touches. `what` is "a kernel" or the like.
struct Touches;
void happened_join(Happened *happened, const Happened *other);
void overlaps_check(const Work *work, const Stream *stream, const char *what, struct Touches *touches);

// pointers.c
typedef struct {
    char text[160];
    bool freed;
} PointerWords;

PointerWords pointer_words(const void *pointer);
bool pointer_is_devices(const void *pointer); // whether or not it is allocated
void pointer_note_freed(const SimRegion *region, int site);

// streams.c
Status refuse_stream(const void *handle);

// queue.c
Work *work_new(void (*run)(Work *, Stream *), size_t details_size);
Stream *stream_of(void *handle);                               // NULL if it is no stream
Mark stream_add(Stream *stream, Work *work, const Step *step); // the step may be NULL
Mark stream_end(Stream *stream);
Status mark_wait(Mark mark);
Status mark_query(Mark mark);
Status queue_drain(void);
void queue_note(Step step);          // one that is no work
void queue_catch_up(uint64_t steps); // returns when the modelled clock has placed so many
void queue_finish_at_exit(void);
bool queue_runs_only(const Stream *stream); // is it certain that nothing else runs, on the host or on the device?

// usage.c
void usage_note_memory(void); // after it has grown
void usage_note_launch(Mark launch);

// host_clock.c
bool host_clock_is_modelled(void);

// watch.c
void watch_start_thread(void *(*function)(void *), void *context);
void watch_own_thread(void); // such a thread calls this first
int watch_host_threads(void);
uint64_t watch_progress(void); // with the lock held
void *watch_kernels(void *unused);

// memory.c
typedef enum { FROM_MODULE, FROM_MALLOC, FROM_MANAGED, FROM_HOST_ALLOC, FROM_REGISTER } Origin;
bool region_holding(const void *pointer, SimRegion *region);
void memory_reset(void);

// modules.c
typedef struct Symbol {
    const void *host; // the stub or the shadow variable that the program knows it by
    const char *name;
    struct Binary *binary;
    void **managed;      // where the program keeps a managed variable's address
    uint64_t max_shared; // raised by cudaFuncSetAttribute
    bool is_kernel;
    _Atomic int registers;       // 0 until they are learnt
    _Atomic uint64_t grid_count; // that have run
} Symbol;

Symbol *kernel_of(const void *host, SimProgram **program); // NULL if it is no kernel
bool variable_of(const void *host, uint64_t *address, uint64_t *size);
Symbol *kernel_beside(const Symbol *kernel, const char *name); // in the same module; NULL if there is none
int kernel_registers(Symbol *kernel);                          // 0 if they cannot be learnt
void modules_reset(void);

// kernels.c
typedef struct {
    DeviceLaunch launch;
    const Symbol *kernel;
    bool counts;
} QueuedLaunch;

void kernel_run(Work *work, Stream *stream);
