// What became of a job, and the event that tells the lab.
#pragma once
#include "base/json.h"
#include "report/capture.h"
#include "report/copy.h"
#include "report/finding.h"
#include "report/launch.h"
#include "worker/job.h"

typedef struct {
    double median, low, high; // microseconds; the middle half of the repeats lies from low to high
    int repeats;              // 0 if nothing was measured
} Timing;

typedef struct {
    bool failed; // `error` says why, and there is no verdict on the output
    Error error;
    bool reference_failed; // so the error is the lesson's, whatever the source that was to be checked
    bool correct;          // of the output alone
    bool unchecked;        // so `correct` says only that the run came to its end
    Text message, printed;
    Timing timing;
    double estimate, host_estimate; // microseconds on the simulator, and how many of them are the host's; 0 for none
    Launches launches;
    Findings findings; // a fault in `error` need not be among the findings
    Copies copies;     // of a program
    uint64_t left_out; // of its launches and copies
    Captures captures; // that a program's run has made, or the one that was replayed
    bool is_doubted;   // it is correct by its check, and its message says why that may not be enough
    json_t *usage;     // of one that is graded
    json_t *ending;    // of one that `exec` runs: see program_ending_json
    json_t *picture;   // the answer to the request's "picture", which even a failed run may have
} Outcome;

// The user knows a source by its own name, and not by its place in the cache or the folder that a compiler has put
// before it. This puts that name into the error, the findings and the lines.
void outcome_rename(Outcome *outcome, Job *job);

// The report's launches and copies move. Those that do not fit into one line of the protocol are added to its
// `left_out`.
void outcome_take_records(Outcome *outcome, ProgramReport *report);

void outcome_put_fault_first(Outcome *outcome); // the one that ended the run comes first among the findings, and once
bool outcome_leave_unchecked(Outcome *outcome); // in place of a check; always true

// The "result" event of docs/internals/worker.md, without `id`, `restart` and `copies`.
json_t *outcome_json(Outcome *outcome);
void outcome_free(Outcome *outcome);

// Opens the message with a line that says why a right output is not enough.
void findings_overrule(const Findings *findings, Text *message);
