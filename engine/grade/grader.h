// Grades an answer to an exercise: runs it on each case, and stops at the first that it gets wrong. Like the lab that
// it runs on, it never waits: poll that lab's descriptors, and call grader_advance.
//
// The solution runs on each case too. It is the measure of the answer's work, and where it fails as well, the fault is
// not the learner's.
#pragma once
#include "grade/host_made.h"
#include "lab/lab.h"
#include "lesson/given.h"

typedef enum {
    GRADE_NONE,
    GRADE_RUNNING,
    GRADE_PASSED,
    GRADE_FAILED,
    GRADE_IMPOSSIBLE, // the machine or the lesson is at fault: see `exit_code`
} GradeState;

// The runs of one case. The last two are of a program, with launches that do nothing.
typedef enum { RUN_ANSWER, RUN_SOLUTION, RUN_IDLE_ANSWER, RUN_IDLE_SOLUTION, RUNS } GradeRun;

typedef struct {
    Lab lab;
    const Lesson *lesson;
    const Exercise *exercise; // one of its own
    Arena arena;              // holds the answer
    GradeState state;
    bool is_started;   // the answer differs from the starter
    bool has_solution; // to run beside it: one that differs from both
    Completed given;   // what became of the parts that the task gives
    Variant solution;
    int64_t seed;         // the cases have those that follow it
    int at;               // the case under way, from 0
    GradeRun run;         // and its run
    bool is_retried;      // that run, after a fault of the machine
    Result results[RUNS]; // but the answer's own, which is the lab's
    HostMade host_made;
    json_t *measures;        // see measures.h: a handout's, or those of a class; else NULL
    json_t *shared_measures; // the caller's, by exercise, for grades with one seed; or NULL

    int failed_case; // -1 while none has
    char reason[32]; // "compile", or one of FAILURE_NAMES
    Text message;
    Text printed;      // by the answer, in the failed case or else the first
    Findings findings; // of the failed case
    int exit_code;
} Grader;

void grader_open(Grader *grader, const LabOptions *options);
void grader_close(Grader *grader);

bool grader_await_device(Grader *grader, Error *error); // false if there is none to be had
int64_t grader_first_seed(const LabOptions *options);   // a fresh one, unless the options have one

// For measures.c: the steps of a grade that need no answer.
void grader_take_exercise(Grader *grader, const Lesson *lesson, const Exercise *exercise);
void grader_submit(Grader *grader, GradeRun run, const Settings *settings);

// In place of what is under way. The lesson must last until the grader is stopped or started anew.
void grader_start(Grader *grader, const Lesson *lesson, const Exercise *exercise, const char *name, const char *source);
void grader_stop(Grader *grader); // and forgets the grade
void grader_advance(Grader *grader);
void grader_wait(Grader *grader); // one poll and one advance

// A case is the same on every back end: the simulator's defaults, what the case sets, and a seed of its own.
Settings grader_case(const Grader *grader, int number, Target target);

// `check` of docs/reference/json.md.
json_t *grader_json(const Grader *grader);
