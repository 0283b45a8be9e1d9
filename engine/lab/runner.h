// A worker and the results that wait for it. It hands them over one at a time, and replaces a worker that is lost.
#pragma once
#include "assets/runtime/capture.h"
#include "lab/result.h"
#include "remote/client.h"

enum { MOST_ROWS = 1 + MOST_CAPTURES };

// The rows, after them the two that a picture asks, and last a point of a sweep, the measuring of the peak, a
// grader's run besides the answer's, and the full run of a sampled row.
enum { JOB_OF_SWEEP = MOST_ROWS + 2, JOB_OF_PEAK, JOB_OF_GRADER, JOB_OF_FULL_RUN, MOST_JOBS };

typedef struct {
    WorkerOptions options;
    bool quiet;      // see client_start
    bool background; // its worker gives way to all other processes
    Client client;
    bool greeted;  // by the present worker
    bool failed;   // no worker can be had; see `failure`
    bool cut_off;  // for want of a link
    bool is_trial; // of another back end, while the lab keeps its own
    Error failure;
    json_t *hello; // of the last worker; NULL until there has been one

    Result *jobs[MOST_JOBS]; // by variant, or NULL; those that are waiting get run
    int first;               // the variant that goes first
    int in_flight;           // whose job the worker has; -1 for none, or for one that has been cancelled
    bool busy;
    int losses; // of the link, since the last result
    double heard_at;
} Runner;

void runner_start(Runner *runner);   // unless it has a worker
void runner_restart(Runner *runner); // with its options as they are now, if it has a worker
void runner_close(Runner *runner);

void runner_listen(Runner *runner);                   // takes in what the worker has said, without waiting
void runner_receive(Runner *runner, json_t *message); // one line of that
void runner_dispatch(Runner *runner);
void runner_cancel(Runner *runner, int job);
void runner_stop(Runner *runner);
bool runner_is_running(const Runner *runner);

int runner_descriptor(const Runner *runner); // -1 if there is none
bool runner_expects_news(const Runner *runner);
