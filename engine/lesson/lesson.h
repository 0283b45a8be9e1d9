// A validated lesson. docs/lesson-format.md describes the file that it is read from.
#pragma once
#include "base/arena.h"
#include "base/shape.h"
#include "checks/compare.h"
#include "checks/program_reference.h"
#include "checks/reference.h"
#include "report/finding.h"
#include "sandbox/sandbox.h"

enum { LESSON_FORMAT = 1, MOST_PARAMETERS = 16, MOST_VARIANTS = 16, MOST_EXPERIMENTS = 9 };
enum { MOST_SOURCES = MOST_VARIANTS + 4, MOST_DEFINES = 32 };

#define LESSON_KIND_NAMES "kernel program"
typedef enum { LESSON_KERNEL, LESSON_PROGRAM } LessonKind;

// What the lab shows of a result, and how it draws an output.
#define PICTURE_NAMES "details output launch warp timeline ptx sass compiler sanitizer"
typedef enum {
    PICTURE_DETAILS,
    PICTURE_OUTPUT,
    PICTURE_LAUNCH,
    PICTURE_WARP,
    PICTURE_TIMELINE,
    PICTURE_PTX,
    PICTURE_SASS,
    PICTURE_COMPILER,
    PICTURE_SANITIZER,
    PICTURE_COUNT
} Picture;

#define DRAWING_NAMES "shades numbers bars bits"
typedef enum { DRAW_SHADES, DRAW_NUMBERS, DRAW_BARS, DRAW_BITS } Drawing;

#define LAUNCH_VIEW_NAMES "blocks warps SMs occupancy"
typedef enum { BY_BLOCK, BY_WARP, BY_MULTIPROCESSOR, BY_OCCUPANCY, LAUNCH_VIEWS } LaunchView;

// Lessons have a default for each.
typedef enum { ON_GPU, ON_SIM } Target;

// Text to be evaluated for each run; NULL where the lesson leaves it out.
typedef struct {
    const char *text;
    int line;
} Formula;

typedef struct {
    Formula axis[3];
    int count; // 0 where the lesson leaves it out
} ShapeFormula;

typedef struct {
    const char *name, *about;
    const char *choices; // space-separated, and the value is an index into them; NULL for a number
    int64_t min, max, defaults[2];
    int64_t step; // of an arrow key; 0 doubles and halves
} Parameter;

typedef struct {
    const char *name;
    Formula value;
} Definition;

typedef struct {
    const char *name;
    ElementType type;
    Formula rows, columns, pitch; // a vector has only columns
    const char *distribution;     // or the name of a parameter that chooses it; NULL if the buffer is no input
    Formula low, high;
    const char **headings; // of a matrix's last columns
    int heading_count, line;
} Buffer;

// What `grid: auto` means for a variant.
typedef struct {
    ShapeFormula cover;     // the items that each need a place in the grid; left out if any grid will do
    ShapeFormula per_block; // how many of them a block takes; the block's shape if left out
    ShapeFormula automatic; // the grid, where it is not simply the smallest that covers
    const char *unit;
} GridRule;

typedef struct {
    const char *variable; // of a repeat that is planned beforehand; else NULL
    Formula from, condition, next;
    const char *flag; // the buffer that steers a repeat that depends on the data; else NULL
    Formula most;
    const char *swap[2];
} Repeat;

typedef struct {
    Formula kernel; // may hold expressions in braces: tile<{block.x}>
    ShapeFormula grid, block;
    Formula shared;
    Formula *arguments;
    int argument_count;
    Repeat repeat;
    const char *zero;              // the buffer to clear, in such a step
    const char *copy;              // the buffer to copy, in such a step
    Formula variable;              // the name of the __constant__ or __device__ variable that takes it
    const char *sum_from, *sum_to; // in a step on the host
    Formula sum_count;
    bool takes_root; // of that sum
} Step;

typedef struct {
    Formula when;
    const char *because;
} Condition;

typedef struct {
    const char *name, *text, *path;
    bool needs_nvcc;
    SandboxMode sandbox; // off but for an answer
} SourceFile;

typedef struct Lesson Lesson;

typedef struct {
    const char *name, *about;
    const Lesson *lesson; // of an exercise: a copy with its buffers and its check. NULL otherwise
    SourceFile source;
    ShapeFormula block; // pins the shape: such a variant follows neither the user's block nor their grid
    GridRule grid;
    Condition wrong, unusable;
    Formula lock_step;
    Definition *defines; // macros: the lesson's, and then its own
    Step *steps;         // in a kernel lesson
    Formula *arguments;  // in a program lesson
    int define_count, step_count, argument_count;
} Variant;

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
    const char *task;
    Variant variant; // with the starter as its source
    SourceFile solution;
    const char **hints, **hidden; // the functions in the variants' sources that would give the answer away
    const char *given;            // space-separated: the starter's parts that an answer cannot change; or NULL
    bool spreads;                 // the work must be spread over the threads
    Experiment *cases;
    int hint_count, hidden_count, case_count;
    Claims requirements;
    const char *starter_fails; // one of FAILURE_NAMES
    bool same_work;            // as the variants, so that their times compare
    int line;
} Exercise;

#define AFTER_SPACE(word) " " word
#define FINDING_NAMES (&FINDING_KINDS(AFTER_SPACE)[1])
#define FAILURE_NAMES "wrong technique error" FINDING_KINDS(AFTER_SPACE)

// A line that a program must print, or how many it must print that begin so.
typedef struct {
    const char *label;
    Formula value;
    bool counts;
} PrintedLine;

// A reference that the lesson brings along: kernels with a launch of their own, or a program.
typedef struct {
    Variant variant;
    const char *output; // the buffer that kernels leave the answer in
    int line;
} OwnReference;

#define UNTRUSTED_MESSAGE                                                                                              \
    "this lesson runs programs from its pack, which can do all that you can. If you trust the pack's author, add "     \
    "--trust once"

struct Lesson {
    Arena arena;
    LessonKind kind;
    const char *id, *path;
    const char *key;     // for its progress and its learner's file, which no lesson of another pack has
    const char *address; // how a command line names it: its id, and its pack's --lessons
    bool is_untrusted;   // so it is compiled only in the sandbox, and its host programs do not run
    const char *title, *summary, *question, *answer;
    const char *theory; // "" in a subject that has none
    int supposed;       // the experiment, from 1, whose settings the question is about; or 0
    Picture picture;    // that it opens with
    int variant;        // the same, or -1 for the first that follows the learner's launch
    Drawing drawing;
    LaunchView launch_view;
    Shape block[2];
    Parameter *parameters;
    Definition *definitions;
    Buffer *buffers;
    Variant *variants;
    Experiment *experiments;
    int parameter_count, definition_count, buffer_count, variant_count, experiment_count;
    bool unchecked;                    // it has no check, and so none of what follows up to the tolerance
    const OwnReference *own_reference; // in place of one of checks/; else NULL
    const Reference *reference;
    const char *inputs[MOST_REFERENCE_INPUTS], *output;
    Formula numbers[MOST_REFERENCE_NUMBERS];
    const ProgramReference *program_reference; // in a program lesson, in place of those; may be NULL
    Formula program_inputs[MOST_REFERENCE_INPUTS];
    PrintedLine *lines;
    int line_count;
    bool lines_in_order;
    const char *time; // of a program: one of PROGRAM_TIME_NAMES, or NULL for the first
    bool modelled_clock;
    int check_line;
    Tolerance tolerance;
    Formula bytes;            // that any solution must move: the GB/s are these over the time
    Formula flops;            // that any solution must do, likewise
    Claims claims;            // at the defaults
    const Exercise *exercise; // NULL if there is none
};

// `kernel_folders` ends with NULL. A source is looked for beside the lesson's file, and then in those.
bool lesson_load(const char *path, const char *id, const char *const *kernel_folders, Lesson *lesson, Error *error);
void lesson_free(Lesson *lesson);

void lesson_sources(const Lesson *lesson, const SourceFile *sources[MOST_SOURCES + 1]); // ends them with NULL

static inline bool lesson_needs_trust(const Lesson *lesson) {
    return lesson->is_untrusted && lesson->kind == LESSON_PROGRAM;
}

const Parameter *lesson_parameter(const Lesson *lesson, const char *name);
const Buffer *lesson_buffer(const Lesson *lesson, const char *name);
