// The debugger of docs/reference/debugger.md. Each question brings the state of the answer before, so a new one can
// take over. An open one is only quicker: memory stays as the blocks before the thread's have left it.
#pragma once
#include "checks/array.h"
#include "sim/sim.h"

#include <jansson.h>

typedef struct {
    Array array; // with no data
    uint64_t address;
} DebugBuffer;

// All that it points to lasts as long as the debugger, which has the memory to itself.
typedef struct {
    DeviceLaunch launch;      // of a debug build
    const char *const *texts; // that build's PTX
    int text_count;
    SimProgram *optimised; // the same kernel, with the same variables; NULL if there is none to compare with
    const DebugBuffer *buffers;
    int buffer_count;
} DebugTarget;

typedef struct Debugger Debugger;

bool debugger_new(const DebugTarget *target, SimRun run, Debugger **debugger, Error *error);
void debugger_free(Debugger *debugger);

// See docs/internals/worker.md for the question and the answer. NULL if it was stopped, and the debugger is then of no
// more use.
json_t *debugger_answer(Debugger *debugger, const json_t *question, Error *error);

// Where the last answer has left the thread in focus. False if there is no optimised build to show.
bool debugger_warp(const Debugger *debugger, uint64_t *block, int *warp);
bool debugger_show_optimised(Debugger *debugger, const SimObserver *spectator, void *context); // see debug/builds.h

bool debugger_kernel_has_line(const SimProgram *program, int line);
