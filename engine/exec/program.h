// Whole CUDA programs: built with nvcc, and run on NVIDIA's runtime or on ours over the simulator.
#pragma once
#include "base/arena.h"
#include "base/control.h"
#include "base/timeout.h"
#include "capture/receive.h"
#include "device/limits.h"
#include "exec/python.h"
#include "report/copy.h"
#include "report/finding.h"
#include "report/launch.h"
#include "sandbox/sandbox.h"

#include <jansson.h>

enum { LARGEST_PROGRAM_SOURCE = 256 << 20 };

typedef struct {
    const char **files; // .cu, .cpp and .c, or one .py
    const char **includes, **defines;
    const char **flags; // other options of nvcc, a word for each, as exec/flags.h takes them
    int file_count, include_count, define_count, flag_count;
    const char *python;         // NULL, or the one that is to run a script
    const char *private_folder; // NULL, or the folder that stands in for the cache
    const char *root;           // NULL, or the folder that holds copies of the files as / holds them
    SandboxMode sandbox;
    int architecture; // of the GPU: 90 for sm_90
    bool simulated;
    int added_count; // of the last files: they are not the user's, so the user's options and macros do not reach them
} ProgramSources;

// Yields an executable in the cache, which is used again for as long as all that decides the build is the same.
// Fails with ERROR_RUN if it does not compile or link, and with ERROR_UNAVAILABLE if it needs what the simulator lacks.
// `log` takes the compiler's words.
bool program_build(const ProgramSources *sources, Control *control, Arena *arena, const char **executable, Text *log,
                   Error *error);

// script.c. Fails for sources and options that do not go with a script, or that go only with one.
bool script_check(const ProgramSources *sources, Error *error);

// The PTX of a debug build, a text for each file with device code. It is cached in the same way.
bool program_debug_build(const ProgramSources *sources, Control *control, Arena *arena, const char ***texts, int *count,
                         Error *error);

// own_text.c. Its files and their own headers, one after another. It is empty for a script.
const char *program_own_text(Arena *arena, const ProgramSources *sources);

// The whole path of a source, or of a folder of headers. It fails for one that a program cannot be built from.
bool program_resolve(Arena *arena, const char *path, bool is_folder, const char **whole, Error *error);

// What a compilation of one of the files needs besides, to make the same device code. `head` goes before its text.
bool program_device_options(const ProgramSources *sources, Arena *arena, const char ***options, int *count, Text *head,
                            Error *error);

// Adds the line with which that compiles one file, without the options that name temporary files.
void program_command(const char *file, int architecture, bool relocatable, Text *line);

typedef struct {
    const char *executable;
    const ProgramSources *sources; // that it was built from; NULL if they are not known
    SandboxMode sandbox;
    const char **arguments; // argv, ending with NULL
    const char **data;      // files that it may read in a sandbox
    int data_count;
    const DeviceFacts *simulated; // NULL for a real GPU
    const DeviceFacts *gpu;       // the real one, for its occupancy; may be NULL
    int device;                   // which of the real ones
    double timeout;               // seconds; 0 for the defaults
    LimitKind timeout_kind;       // whose it is, if it is not 0
    bool attended;                // someone can interrupt it, so the defaults let it go on while it makes progress
    bool no_analysis, lock_step;  // for the simulator
    bool modelled_clock;          // there too: the host's clocks read the modelled one
    bool graded;                  // there too: it measures what only requirements ask about
    bool lazy;                    // there too: work does not start while the host merely sleeps
    bool skips_kernels;           // there too: a launch does nothing
    const CaptureOrder *captures; // NULL if none are wanted
    // Takes stdout and stderr as they come, and then `input` is stdin. If NULL, it has this process's three streams.
    void (*output)(void *context, const char *bytes, size_t length);
    void *context;
    const Text *input;  // NULL for none
    const int *streams; // three descriptors to stand in for this process's; may be NULL
} ProgramRun;

typedef struct {
    int exit_status;            // 128 plus the number of a signal that ended it
    char ending[MESSAGE_SIZE];  // in words, if it did not end by itself
    char lacking[MESSAGE_SIZE]; // what the simulator lacks, if that ended it
    char note[MESSAGE_SIZE];    // what the runtime has to say besides
    Launches launches;
    Copies copies;
    Findings findings;
    json_t *usage;     // of the runtime, by a graded program that has ended by exit; else NULL
    uint64_t left_out; // launches and copies past the limit of the report
    double span_us;    // from the first start to the last end, of those left out too; 0 if not known
    bool timed_events; // it asked the simulator for the time between events
    bool read_input;
    bool analysed;     // by the simulator. Beside a GPU: the first launch of each kernel and shape, to its end
    Text not_analysed; // there, a line for each part that was left out
    Recording recording;
} ProgramReport;

// Returns when the program and all that it started have ended. Fails if it cannot start, or with ERROR_STOPPED.
// The report is to be freed in any case.
bool program_run(const ProgramRun *run, Control *control, ProgramReport *report, Error *error);
void program_report_free(ProgramReport *report);

// What `exec` says of a report besides its launches, copies and findings, for the way over a link.
json_t *program_ending_json(const ProgramReport *report);
void program_ending_read(const json_t *json, ProgramReport *report);

// NAME=VALUE, for the environment of a program that is to see only this GPU.
const char *program_device_variable(Arena *arena, int device);

const char *runtime_library(Arena *arena); // the path of the simulated runtime
