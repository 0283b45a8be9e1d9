// One variant at one setting, as the worker receives it: everything is a number by now, and no lesson is needed.
#pragma once
#include "base/json_lines.h"
#include "base/timeout.h"
#include "checks/compare.h"
#include "checks/program_reference.h"
#include "checks/reference.h"
#include "compile/compile.h"
#include "exec/timing.h"
#include "ptx/ptx.h"
#include "worker/program_files.h"

#include <pthread.h>

enum { MOST_JOB_STEPS = 4096, MOST_JOB_BUFFERS = MOST_CAPTURED_BUFFERS, MOST_ARGUMENTS = 64 };
#define MOST_BUFFER_ELEMENTS ((uint64_t)1 << 56)

typedef struct {
    Array array; // `data` is the host's copy, while there is one
    bool is_input;
    Fill fill;
    Hash data; // of the file that fills it, and of its fit
    DeviceBuffer on_device;
    bool is_resident;               // so the store releases it, and not the job
    const CapturedBuffer *captured; // in a replay
    bool is_changed;                // there, by the run that was checked
} JobBuffer;

typedef enum { ARGUMENT_BUFFER, ARGUMENT_INTEGER, ARGUMENT_REAL, ARGUMENT_TENSOR_MAP } ArgumentKind;

typedef struct {
    ArgumentKind kind;
    int64_t integer; // or the buffer's number
    double real;
    bool is_round; // an integer that each round of a repeat raises by 1
    DeviceTensor tensor;
    union { // as the kernel's parameter takes it
        uint64_t bits;
        uint8_t map[TENSOR_MAP_BYTES];
    };
} Argument;

typedef enum { STEP_LAUNCH, STEP_ZERO, STEP_HOST_SUM, STEP_HOST_TEST, STEP_COPY } StepKind;

typedef struct {
    StepKind kind;
    int kernel; // among the source's
    DeviceLaunch launch;
    Argument *arguments;
    int argument_count;
    bool has_large_shared; // so its block may have all that the device allows
    bool is_setup;         // a launch that makes inputs. It leaves the job once it has run
    int from, to;          // buffers; STEP_ZERO has only `to`, and STEP_COPY only `from`
    DeviceBuffer variable; // that STEP_COPY writes
    bool is_done_ahead;    // such a copy of an input, before all launches: it is no part of the time
    uint64_t count;        // elements to add; of STEP_HOST_TEST, the most rounds
    int round;             // of STEP_HOST_TEST, from 1
    int swap[2];           // of STEP_HOST_TEST: the buffers that trade names, or one buffer twice
    bool takes_root;       // of the host's sum
    int line;              // in the lesson
    double microseconds;   // as measured
} JobStep;

typedef struct Replay Replay;

typedef struct {
    Arena arena;
    json_t *message;    // owns the strings
    const char *lesson; // its file, for errors
    Source source;
    JobBuffer *buffers;
    JobStep *steps;
    int buffer_count, step_count;
    const Reference *reference;
    int inputs[MOST_REFERENCE_INPUTS], output; // -1 if the reference takes no output
    int64_t numbers[MOST_REFERENCE_NUMBERS];
    Tolerance tolerance;
    bool unchecked;              // nothing judges the output, which is then only what a picture shows first
    double timeout;              // seconds; 0 for no fixed limit
    LimitKind timeout_kind;      // whose it is, if it is not 0
    bool no_analysis, lock_step; // for the simulator
    bool graded;                 // there too: it measures what only requirements ask about
    bool bare; // for compute-sanitizer: one run, with no guard zones, poison or check to hide a mistake or add one

    atomic_bool in_reference; // the lesson's own reference is running, or has failed
    double *answer;           // of such a reference's job: takes its output, in place of a check and a time
    Text *printed;            // the same for a program

    Replay *replay; // the captured launch that its buffers and its one step are made from; else NULL
    bool is_untimed;

    // A run of a debug build, with no check and no time: see worker/debug_pass.h.
    const Image *debug_image; // of a replay, or for the debugger
    VariableSearch variables;

    // A program has these in place of buffers, steps and their check.
    const char **command_line; // ends with NULL
    ProgramFiles files;        // once they are written
    LineCheck lines;
    ProgramTime time;
    bool modelled_clock, lazy, skips_kernels; // as in ProgramRun
} Job;

#define MALFORMED(error, ...)                                                                                          \
    (FAIL(error, ERROR_INPUT, __VA_ARGS__) ||                                                                          \
     FAIL(error, ERROR_INPUT, "the worker cannot use this request: %s", (error)->message))

// Keeps a reference to the message, even if it fails.
bool job_read(json_t *message, Job *job, Error *error);
void job_begin(json_t *message, Job *job); // reads only what every kind of request has
void job_free(Job *job);
json_t *job_without_question(const Job *job); // its request, as it is for each question of a picture

bool job_start_thread(pthread_t *thread, void *(*work)(void *), void *context, Error *error);

// Points an error that is the lesson's fault at its line there. Always false.
bool job_blame(const Job *job, int line, Error *error);

// The check's buffers as a reference takes them. `inputs` has room for MOST_REFERENCE_INPUTS.
Problem job_problem(const Job *job, Array *inputs);

PtxType job_element_type_at(const JobBuffer *buffers, int count, uint64_t address); // as Trace.element_type
