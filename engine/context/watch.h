// The context's threads: starting them, telling them from the program's, and the one that stops kernels at a
// time-out.
#pragma once
#include "context/status.h"

// The first three are called with the context's lock held.
void watch_start_thread(Context *context, void *(*function)(void *), void *state);
void watch_end_thread(Context *context);   // such a thread calls this last
uint64_t watch_progress(Context *context); // changes whenever a block or a piece of work ends
bool watch_is_own_thread(void);
void watch_own_thread(void);      // each of the context's threads calls this first
int watch_host_threads(void);     // -1 if there is no telling
void *watch_kernels(void *state); // the thread that stops them, for the context in `state`
