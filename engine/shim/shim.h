// The part of the simulator that lives in a user's program, whichever of CUDA's APIs that calls: the process's one
// context, its link to `cudalab exec`, and what is learnt from the program's stack, crashes and clocks.
#pragma once
#include "context/context.h"

// shim.c
Context *shim_context(void);            // opens it at the first call, with the settings that `cudalab exec` has passed
Context *shim_context_if_open(void);    // and can be used by this process
void shim_after_fork(bool has_started); // in the child. If CUDA has started, its calls then fail as on a GPU
bool shim_is_opening(void);             // on this thread
const char *shim_setting(const char *name);

// records.c
bool records_open(int inherited, const json_t *settings);
void records_after_fork(void);
bool shim_is_first_process(void);
void shim_record(const char *kind, json_t *details); // tells `cudalab exec`

// callers.c. The first two are for ContextOwner.
int caller_site(void *unused, void *const *pointer);
void caller_refused(void *unused, Status status, json_t *details);
json_t *caller_stack_at(uintptr_t interrupted); // in a signal's handler
bool caller_is_script(void);

// crash.c
void crash_watch(void);

// host_clock.c
bool host_clock_is_modelled(void);

// host_accesses.c
HostFilter *host_accesses_filter(void); // NULL if the program was not compiled to tell of them

// host_arrays.c, for ContextOwner
bool host_array_at(void *unused, const void *pointer, HostArray *array);

// host_heap.c
bool host_heap_find(uintptr_t address, HostArray *array); // also for an address just behind a block
bool host_heap_is_entered(void);                          // by this thread
