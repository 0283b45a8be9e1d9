// A validated lesson: a subject, and what is taught with it. docs/reference/lesson-format.md describes the file that it
// is read from.
#pragma once
#include "base/arena.h"
#include "report/finding.h"
#include "subject/subject.h"

enum {
    LESSON_FORMAT = 1,
    MOST_EXPERIMENTS = 9,
    MOST_EXERCISES = 8,
    MOST_SOURCES = MOST_VARIANTS + 1 + 3 * MOST_EXERCISES
};

#define RELATION_NAMES "faster_than slower_than close_to"
typedef enum { RELATION_NONE = -1, RELATION_FASTER, RELATION_SLOWER, RELATION_CLOSE } Relation;
enum { ANY_VERDICT = -1, ANY_TARGET = -1, AT_DEFAULTS = -1 };

// What must be true of a result. Whatever the lesson leaves out is NULL.
typedef struct {
    uint32_t variants; // a bit for each that it is about
    int target, verdict;
    Formula when, holds;
    const char *finding, *says, *prints;
    const char *runs, *avoids;        // space-separated starts of PTX opcodes
    const char *writes, *omits;       // space-separated words of the source
    const char *template, *recursive; // the name of a function that must be so
    Relation relation;
    int other; // a variant, or AT_DEFAULTS for the same one at the lesson's defaults
    double factor;
    bool has_twin;
    int twin; // the variant that executes the same instructions
    const char *because;
    int line;
} Claim;

typedef struct {
    Claim *items;
    int count;
} Claims;

// Settings on top of the defaults: a "Try it", or a case that an exercise is graded on.
typedef struct {
    const char *text;
    const char **assignments; // "block=32x32"
    int assignment_count;
    Claims claims;
    int variant, picture; // that a "Try it" turns to, or -1 to leave the learner's choice
    int line;
} Experiment;

#define OWN_VARIANT "yours"

typedef struct {
    const char *name;               // NULL for the lesson's main exercise
    const char *id, *key, *address; // as its lesson's subject has them, and then a dot and its name if it has one
    const char *task;
    Variant variant;              // with the starter as its source
    SourceFile solution;          // in a handout, only the parts that it shares with the starter
    const char *measures;         // there: JSON, as grade/measures.h has it. Else NULL
    const char **hints, **hidden; // the functions in the variants' sources that would give the answer away
    const char *given;            // space-separated: the starter's parts that an answer cannot change; or NULL
    bool spreads;                 // the work must be spread over the threads
    Experiment *cases;
    int hint_count, hidden_count, case_count;
    Claims requirements;
    const char *starter_fails; // one of FAILURE_NAMES
    int line;
} Exercise;

#define AFTER_SPACE(word) " " word
#define FINDING_NAMES (&FINDING_KINDS(AFTER_SPACE)[1])
#define FAILURE_NAMES "wrong technique error" FINDING_KINDS(AFTER_SPACE)

typedef struct {
    const char **items;
    int count, line;
} Names;

typedef struct {
    Arena arena; // holds the subject too
    Subject subject;
    const char *summary, *question, *answer;
    Names topics, needs; // what it teaches; the topics, or the ids of lessons, that must come before it
    const char *theory;  // "" if it has none
    int supposed;        // the experiment, from 1, whose settings the question is about; or 0
    Experiment *experiments;
    int experiment_count;
    Claims claims; // at the defaults
    Exercise *exercises;
    int exercise_count;
    const Exercise *exercise; // the main one of them, with which the lesson is done; NULL if there is none
    SourceFile numba;         // the same kernels as a Python program; its text is NULL if there is none
    const char **files;       // the paths of those that it names
    int file_count;
} Lesson;

// `kernel_folders` ends with NULL. A source is looked for beside the lesson's file, and then in those.
bool lesson_load(const char *path, const char *id, const char *const *kernel_folders, Lesson *lesson, Error *error);
void lesson_free(Lesson *lesson);

// Gives the lesson and its exercises their keys and addresses. `option` is what a command line needs for its pack, or
// NULL.
void lesson_name(Lesson *lesson, const char *key, const char *option);

// How much of an id is its short form: "italian/05" of "italian/05-reduction". All, if the name begins with no number.
int lesson_short_id_length(const char *id);

void lesson_sources(const Lesson *lesson, const SourceFile *sources[MOST_SOURCES + 1]); // ends them with NULL

const char *withheld_path(Arena *arena, const char *lesson_path); // of what a handout has in place of its solutions
#define SOLUTION_IS_WITHHELD M_("The solution is withheld: this pack was handed out without it.")
