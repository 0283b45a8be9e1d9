// A learner's session: the settings, the run that they call for, and the workers that do it. Nothing here waits:
// a front end polls lab_descriptors and then calls lab_advance.
#pragma once
#include "lab/runner.h"
#include "lesson/lesson.h"

enum { ALL_VARIANTS = -1, LAB_WORKERS = 2, PAUSE_MS = 300 };

typedef struct {
    WorkerOptions worker;
    double timeout;          // 0 for the worker's own rule
    bool is_graders_timeout; // and not the user's
    bool quiet;
    bool samples;  // a launch that would keep the simulator long may run as a sample of its blocks
    bool grades;   // so the simulator measures what requirements ask about, and beside a GPU runs the very same size
    bool has_seed; // for a grade, in place of a fresh one
    int64_t seed;

    int architecture; // that the pictures of code are compiled for: 86 for sm_86, or 0 for the row's own
} LabOptions;

// Who answers a picture: the device that ran the row, or the simulator, which beside a GPU runs at its own size.
typedef enum { ASK_DEVICE, ASK_SIMULATOR, ANSWER_SOURCES } AnswerSource;

typedef struct {
    int row;
    json_t *question;
    Result job;        // with the settings that it ran at, and with the reason if there is no answer
    json_t *answer;    // to the last question of this `name` about this row that has one; NULL if there is none
    WarpTrace trace;   // of that answer
    Captures captures; // of a program: the launch that the answer is about
    bool wanted;
} Inquiry;

// A result that the user has pinned, for later ones to be set against.
typedef struct {
    Label variant;
    json_t *params; // NULL while nothing is pinned
    Score score;
} Pin;

typedef struct CapturedRows CapturedRows;

typedef struct {
    LabOptions options;
    Runner runner;    // on the lab's device
    Runner simulator; // only beside a GPU, and it waits until that has nothing to do
    bool has_device;
    char device[256], note[MESSAGE_SIZE];
    DeviceFacts profile; // of the simulated GPU
    const char *profile_name;
    int asked_architecture; // of the profile in `options`, which another replaces while the subject needs more

    Settings settings;        // change them, then call lab_run
    const Exercise *exercise; // that a lesson sets on the subject; NULL if there is none
    SourceFile own; // the learner's answer to the exercise, which the caller keeps alive; no text if there is none
    Variant own_variant;
    const Exercise *all_exercises; // of that lesson
    unsigned open_exercises;       // a bit for each of those whose answer is to be hidden
    Result results[MOST_ROWS];     // by row
    Result simulations[MOST_ROWS]; // of results from a GPU, which take them in when both are done
    Inquiry inquiries[ANSWER_SOURCES];
    uint64_t launch;         // that the pictures of a whole program show, from 1; 0 for the first
    CapturedRows *captured;  // of the user's own program; else NULL
    int tuned;               // the one of those rows that `settings` are for
    bool records_only;       // those rows are listed, and not run
    const char *only_kernel; // the one whose launches are kept; NULL for all that fit into the budget
    bool keeps_all;          // with no budget
    Label token;             // under which the workers keep what they capture for this lab
    int run_count;           // they keep that of one run
    Pin pin;
    bool works_in_pauses; // a front end sets this while nothing else of its own uses the device
    Result full;          // run of a row whose result is sampled
    int full_row;
    Result peak;    // of the copy that finds a GPU's peak bandwidth
    double busy_at; // when it last had a job
} Lab;

void lab_open(Lab *lab, const LabOptions *options);
void lab_close(Lab *lab);

// The rows are the subject's variants, and after them the learner's own if there is one.
void lab_take_own(Lab *lab, SourceFile own); // once `exercise` is set. Each lab_run does it anew
int lab_row_count(const Lab *lab);
const Variant *lab_variant(const Lab *lab, int row);

// captured.c. The user's own program has a row for each captured launch, with a block and a grid of its own.
Settings lab_row_settings(const Lab *lab, int row);
void lab_tune(Lab *lab, int row);                        // makes `settings` that row's
void lab_take_program(Lab *lab, const Subject *subject); // that has been read again. lab_run then runs it anew
bool lab_is_over_budget(const Lab *lab, int row);        // so its launch cannot be replayed
uint64_t lab_launch_count(const Lab *lab, int row);      // that the host of a whole program has made
uint64_t lab_shown_launch(const Lab *lab, int row);

static inline int lab_first_kernel_row(const Lab *lab) {
    return lab->settings.subject->own != NULL;
}

static inline bool lab_is_whole_program(const Lab *lab, int row) {
    return lab->settings.subject->own ? row == 0 : lab->settings.subject->kind == SUBJECT_PROGRAM;
}

// Whether this line of the row's source would give the open exercise's answer away.
bool lab_hides_line(const Lab *lab, int row, int line);

// Cancels what is under way, and runs one variant or all of them.
void lab_run(Lab *lab, int only, int first);
void lab_run_own(Lab *lab); // after `own` has changed. The other rows keep their results, if they all have them
void lab_stop(Lab *lab);
bool lab_is_running(const Lab *lab);

void lab_descriptors(const Lab *lab, int descriptors[LAB_WORKERS]); // -1 where there is none
int lab_patience(const Lab *lab);                                   // milliseconds that a poll may take; -1 for ever
void lab_advance(Lab *lab);
void lab_wait(Lab *lab); // one poll and one advance, for a front end with nothing else to do

// inquiry.c. Has the row run again with the question, which it takes over, as the request's "picture". That waits for
// all rows, and is cancelled with them or by a lab_advance before which it was not asked again. NULL if the row has no
// request or is not done.
const Inquiry *lab_ask(Lab *lab, int row, AnswerSource source, json_t *question);
void lab_plan_for(Lab *lab, Result *job, int row, AnswerSource source); // as it would run the row
void lab_drop_inquiries(Lab *lab, bool all);

// Makes `result` a job that waits, or else the reason why there can be none.
void lab_plan(Lab *lab, Result *result, const Settings *settings, int row, double timeout);
// The same for any source of the exercise.
void lab_plan_answer(Lab *lab, Result *result, const Settings *settings, const Variant *variant, double timeout);
Settings lab_simulator_settings(const Lab *lab, int row);               // beside a GPU
Settings lab_shrink(const Lab *lab, const Settings *settings, int row); // the same for any settings

// For jobs besides the rows. One that waits goes to the worker that it was planned for, under a number of runner.h.
void lab_submit(Lab *lab, Result *job, int number);
bool lab_meets(const Lab *lab, const char *needs);           // on its GPU, or on the profile that was asked for
bool lab_needs_simulator(const Lab *lab, const Result *job); // planned for the GPU, which cannot run it
bool lab_wants_check(const Lab *lab, const Result *result);  // from a GPU, and the simulator has yet to look at it
double lab_check_timeout(const Lab *lab, const Result *result);

void lab_pin(Lab *lab, int row);             // a row that has a time, or -1 for none
bool lab_meets_pin(const Lab *lab, int row); // there is a pin, and the row has a correct result to set against it
bool lab_is_pinned(const Lab *lab, int row); // that result is the pinned one

// peak.c. In GB/s, as measured on this GPU or on the card of the profile; 0 if it has not been.
double lab_peak(const Lab *lab);
double lab_share_of_peak(const Lab *lab, Score score); // 0 if not known
bool lab_peak_is_due(const Lab *lab);
void lab_measure_peak(Lab *lab); // in a pause

// full_run.c. In a pause, sampled rows run in full one after the other, and those results take their place.
bool lab_full_run_is_due(const Lab *lab);
void lab_start_full_run(Lab *lab);
void lab_take_full_run(Lab *lab);
void lab_drop_full_run(Lab *lab);

// switch.c. To the other back end. Call the second after each lab_advance until it has an outcome, and lab_run then.
typedef enum { SWITCH_PENDING, SWITCH_DONE, SWITCH_FAILED } Switching;
void lab_begin_switch(Lab *lab);
Switching lab_finish_switch(Lab *lab, Error *error);
Runner lab_new_runner(const Lab *lab, Backend backend, bool background);
void lab_take_device(Lab *lab); // from the greeting of its runner

// On a GPU: whether the variant's counters and findings are yet to come.
bool lab_is_simulating(const Lab *lab, int variant);

// Whether it has a time from the lab's own device, for the lesson's own work. An estimate is never set against a
// measurement.
bool lab_can_compare(const Lab *lab, const Result *result);

// The result that speed-ups are counted from: the first correct one of those. NULL if there is none, and for the user's
// program, where nothing says that two kernels do the same work.
const Result *lab_baseline(const Lab *lab);

// Where the learner stopped in the pack of that scope; NULL if that is not known.
const char *lab_last_lesson(Arena *arena, const char *scope);
void lab_remember_lesson(const char *scope, const char *id);
