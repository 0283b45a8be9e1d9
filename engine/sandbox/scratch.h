// A temporary folder and the tools that run in it. Neither outlives this process, even if it is killed.
#pragma once
#include "base/control.h"
#include "base/text.h"
#include "sandbox/sandbox.h"

// A zeroed one is closed.
typedef struct {
    Arena arena;
    Sandbox sandbox; // for the tools, and with the folder's path. Its `readable` is the caller's to set
    pid_t keeper;    // cleans up once `lifeline` has closed
    int lifeline;
} Scratch;

bool scratch_open(Scratch *scratch, SandboxMode mode, SandboxRole role, Error *error);
void scratch_close(Scratch *scratch);
const char *scratch_path(Scratch *scratch, const char *name);

// Like process_filter, with no input, and with the tool's own temporary files in the folder.
bool scratch_run(Scratch *scratch, const char *const *command, size_t limit, Control *control, Text *output,
                 int *status, Error *error);

// Whether a build's files would fit. A compiler that runs out of room may blame the source.
bool scratch_has_room(Scratch *scratch, Error *error);
