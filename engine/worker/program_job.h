// Takes a whole program from its source to its verdict: build, run, check what it printed.
#pragma once
#include "worker/attachment.h"
#include "worker/build_thread.h"
#include "worker/execute.h"
#include "worker/stream.h"

// What lasts from one program to the next.
typedef struct {
    int device;   // the GPU's ordinal
    Store *store; // the worker's, which must leave an exclusive GPU before a program starts
    BuildThread builder;
    Stream output;
    Attachment attachment; // open while `exec` has a program here
    json_t *answers;       // of the lessons' own references, by request
} ProgramHost;

// As job_read, for a request whose op is "exec".
bool program_job_read(json_t *message, Job *job, Error *error);

// The first leaves in the outcome what the compiler says.
bool program_job_build(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome,
                       const char **executable);
ProgramRun program_job_run_of(const Device *device, const ProgramHost *host, const Job *job, const char *executable);

// What the program prints goes to the host's stream, and not into the outcome.
void program_job_execute(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome);

// own_program.c. Has the job expect the lines that its lesson's own reference prints, if there is one.
bool own_program_expect(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome);
