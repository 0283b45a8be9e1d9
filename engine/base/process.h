// Other programs, started in a process group of their own so that they can be ended with all their children.
#pragma once
#include "base/control.h"
#include "base/text.h"

#include <sys/types.h>

// The three descriptors become the child's stdin, stdout and stderr; -1 stands for /dev/null.
bool process_start(const char *const *arguments, int in, int out, int err, pid_t *child, Error *error);

// Kills the child's group, and yields the child's wait status.
int process_end(pid_t child);

int process_end_within(pid_t child, int milliseconds); // the same, after it has had so long to end by itself
Label process_ending(int status);                      // in words

// Runs to the end with `in` as its stdin, keeping about `limit` bytes of stdout and stderr together. `status` is 0 for
// success.
bool process_filter(const char *const *arguments, int in, size_t limit, Control *control, Text *output, int *status,
                    Error *error);

// Holds still, or lets go on, the processes of process_filter: the present ones and those to come.
void process_hold(bool held);
