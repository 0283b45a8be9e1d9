// Runs a compiler, and tells a source that is wrong from a machine that has failed.
#pragma once
#include "sandbox/scratch.h"

// Fails with ERROR_RUN and the words of `failure` only if the source is to blame. `log` takes what the compiler says.
bool compiler_run(Scratch *scratch, const char *const *command, const char *failure, Control *control, Text *log,
                  Error *error);

// A file that a compiler has made.
bool compiler_read(Arena *arena, const char *path, char **contents, size_t *size, Error *error);

// Parts what `ptxas -v` reports of each function from all else that was said. `report` may be NULL.
void assembler_split(const char *words, Text *report, Text *rest);

// The number in front of the first `words` in such a report. ptxas leaves out what is 0.
long long assembler_number(const char *report, const char *words);

// The assembler allows more than 48 KiB of static shared memory only for a target such as sm_90a. Such a kernel would
// not compile with nvcc's usual targets, so it is refused here too. `failure` is as above.
bool assembler_check_shared(const char *report, const char *failure, Text *log, Error *error);
