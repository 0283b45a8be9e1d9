// What became of one variant.
#pragma once
#include "base/control.h"
#include "lab/score.h"
#include "report/capture.h"
#include "report/copy.h"
#include "report/finding.h"
#include "report/launch.h"
#include "report/warp.h"

typedef enum { RESULT_NOT_ASKED, RESULT_WAITING, RESULT_RUNNING, RESULT_STOPPED, RESULT_DONE } ResultState;

// What the simulator beside a GPU has seen: SIMULATION of docs/reference/json.md.
typedef struct {
    json_t *params;
    bool same_size;
    Launches launches;
    Text failure; // why there are no launches and no findings, or empty
} Simulation;

typedef struct {
    ResultState state;
    Plan plan;
    json_t *params; // the settings that it ran at
    bool simulated; // so its time is an estimate
    Workload work;
    Phase phase;     // while it runs
    double fraction; // of that phase; below 0 if there is no telling
    Verdict verdict;
    int exit_code;
    MessageId id;          // of its error
    bool reference_failed; // so the error is the lesson's own
    bool cut_off;          // no link could be had, so the error says nothing of the variant
    Text message, printed;
    double time, time_low, time_high; // microseconds; 0 if there is none
    double host_time;                 // the part of an estimate that is for the CPU
    int repeats;
    Launches launches;
    Findings findings;
    bool is_program; // and its worker has answered
    Copies copies;
    uint64_t left_out;      // launches and copies after those that are listed
    Captures captures;      // that a program's run has made, or the one that was replayed
    bool is_doubted;        // by the worker, though it is correct
    bool has_foreign_times; // it was recalled from the measures of another device
    bool stays_sampled;     // its full run has been stopped, or has not got through
    json_t *usage;          // of a program that is graded and has ended well, as in docs/internals/worker.md
    Simulation *simulation; // NULL until a result from a GPU has taken one in
    json_t *picture;        // the answer, if the request had a question
    WarpTrace trace;        // what that says, if the question was about a warp
} Result;

void result_clear(Result *result);
void result_from_error(Result *result, const Error *error);
void result_add_output(Result *result, const char *text); // while it runs
void result_from_reply(Result *result, const json_t *reply);

// The launches that have counters: on a GPU, those of the simulator beside it.
const Launches *result_counted_launches(const Result *result);

// Only some blocks of its launch have run.
bool result_is_sampled(const Result *result);

// Its kernels were not started, because a launch goes beyond what the device allows.
bool result_is_refusal(const Result *result);

// It is done, and has the verdict that its lesson foretells.
bool result_is_expected(const Result *result);

const char *verdict_name(const Result *result, Verdict verdict); // what it is called if this result has it
double result_bandwidth(const Result *result);                   // GB/s; 0 if not known

Score result_score(const Result *result);
bool results_too_close(const Result *a, const Result *b);

// It is correct, though its lesson says that it need not be, or its grid leaves work out.
bool result_is_lucky(const Result *result);

// RESULT of docs/reference/json.md.
json_t *result_json(const Result *result, const char *variant);
