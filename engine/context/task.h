// Work that is kept, to be issued any number of times: what one node of a graph does.
//
// A task is made by the very call that would issue its work, with a stream that keeps the work and does not run it. So
// a node has the same checks, analysis and time as that call.
#pragma once
#include "context/queue.h"

struct Task {
    atomic_int users;   // its nodes, and its work in streams
    Work *first, *last; // a 3D copy has one for each slice
};

Task *task_new(void);
void task_add(Task *task, Work *work, const Step *step); // takes over the work; the step may be NULL
Task *task_share(Task *task);                            // this and the next take NULL too
void task_release(Task *task);
Status task_issue(Task *task, Stream *stream);

// Between these two, the calling thread's work in the stream that the first yields goes into a new task.
Stream *task_begin(Context *context);
Task *task_end(void);
bool task_is_collected_by(const void *handle);
