// What the lab runs: sources, parameters, variants and perhaps a check. A lesson has one, and code can fill one in:
// whatever is left 0 or NULL is absent, and a subject with no check sets `unchecked`. It owns no memory.
#pragma once
#include "base/shape.h"
#include "checks/compare.h"
#include "checks/program_reference.h"
#include "checks/reference.h"
#include "report/capture.h"
#include "sandbox/sandbox.h"

enum { MOST_PARAMETERS = 16, MOST_VARIANTS = 16, MOST_DEFINES = 32, MOST_DATA_FILES = 8 };

#define SUBJECT_KIND_NAMES "kernel program"
typedef enum { SUBJECT_KERNEL, SUBJECT_PROGRAM } SubjectKind;

// What the lab shows of a result, and how it draws an output.
#define PICTURE_NAMES "details output launch warp timeline ptx sass compiler sanitizer roofline"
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
    PICTURE_ROOFLINE,
    PICTURE_COUNT
} Picture;

#define DRAWING_NAMES "shades numbers bars bits image colour-image"
typedef enum { DRAW_SHADES, DRAW_NUMBERS, DRAW_BARS, DRAW_BITS, DRAW_IMAGE, DRAW_COLOUR_IMAGE } Drawing;

#define LAUNCH_VIEW_NAMES "blocks warps SMs occupancy"
typedef enum { BY_BLOCK, BY_WARP, BY_MULTIPROCESSOR, BY_OCCUPANCY, LAUNCH_VIEWS } LaunchView;

// Subjects have a default for each.
typedef enum { ON_GPU, ON_SIM } Target;

// Text to be evaluated for each run; NULL where the subject leaves it out.
typedef struct {
    const char *text;
    int line;
} Formula;

typedef struct {
    Formula axis[3];
    int count; // 0 where the subject leaves it out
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
    const char *name, *rows_name, *columns_name; // as the lesson's expressions have them
    const char *sent_as;                         // its name in a request, with the ending of its kind
    const char *bytes;
    size_t size;
    DataTable shape; // without values
} DataFile;

typedef struct {
    const char *name;
    ElementType type;
    Formula rows, columns, pitch; // a vector has only columns
    const char *distribution;     // or the name of a parameter that chooses it; NULL if the buffer is no input
    Formula low, high;
    const DataFile *data; // that fills it, unless a parameter chooses another; or NULL
    DataFit fit;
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
    const char *variable; // or NULL. With a `flag` it is the round's number, and only an argument by itself
    Formula from, condition, next;
    const char *flag; // the buffer that steers a repeat that depends on the data; else NULL
    Formula most;
    const char *swap[2];
} Repeat;

typedef struct {
    Formula value;    // a buffer's name, a real number or an expression
    ShapeFormula box; // of a tensor map, whose buffer `value` names; else left out
    Formula swizzle;
} StepArgument;

typedef struct {
    Formula kernel; // may hold expressions in braces: tile<{block.x}>
    ShapeFormula grid, block;
    Formula shared;
    bool has_large_shared;
    StepArgument *arguments;
    int argument_count;
    bool is_cooperative, is_setup;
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
    Formula lucky; // of a wrong variant: where it may be right all the same
} Condition;

typedef struct {
    const char *name, *text, *path;
    bool needs_nvcc;
    SandboxMode sandbox; // off but for an answer
    const char *joined;  // of a linked file of the user's: the text with its headers in it. Else NULL
} SourceFile;

typedef struct Subject Subject;
typedef struct OwnProgram OwnProgram; // see own_program.h

typedef struct {
    const char *name, *about;
    const Subject *subject; // of an exercise: a copy with its buffers and its check. NULL otherwise
    bool on_host;           // of a program: it launches nothing, so a GPU's limit on a block does not hold for it
    bool does_other_work;   // than the subject's variants, so that their times do not compare
    const CaptureSummary *capture; // the launch of the user's own program that it replays; else NULL
    SourceFile source;
    ShapeFormula block; // pins the shape: such a variant follows neither the user's block nor their grid
    GridRule grid;
    Condition wrong, unusable;
    Formula lock_step;
    const char *needs;   // one of NEEDS_NAMES, or NULL if any GPU will do
    Definition *defines; // macros: the subject's, and then its own
    Step *steps;         // in a kernel subject
    Formula *arguments;  // in a program subject
    int define_count, step_count, argument_count;
} Variant;

// A line that a program must print, or how many it must print that begin so.
typedef struct {
    const char *label;
    Formula value;
    bool counts;
} PrintedLine;

// A reference that the subject brings along: kernels with a launch of their own, or a program.
typedef struct {
    Variant variant;
    const char *output; // the buffer that kernels leave the answer in
    int line;
} OwnReference;

#define UNTRUSTED_MESSAGE                                                                                              \
    M_("this lesson runs programs from its pack, which can do all that you can. If you trust the pack's author, add "  \
       "--trust once")

struct Subject {
    SubjectKind kind;
    const OwnProgram *own; // the user's program, in place of formulas and a check; else NULL
    const char *id, *title;
    const char *path;    // the file that the lines of its formulas refer to
    const char *key;     // for its progress and its learner's file, which no subject of another pack has
    const char *address; // how a command line names it, as its id and its pack's --lessons
    bool is_untrusted;   // so it is compiled only in the sandbox, and its host programs do not run
    Picture picture;     // that it opens with
    int variant;         // the same, or -1 for the first that follows the user's launch
    Drawing drawing;
    LaunchView launch_view;
    bool opens_at_gpu_size; // on the simulator too, whose own defaults then serve only Settings.is_small
    Shape block[2];
    Parameter *parameters;
    Definition *definitions;
    DataFile *data;
    Buffer *buffers;
    Variant *variants;
    int parameter_count, definition_count, data_count, buffer_count, variant_count;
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
    Formula bytes; // that any solution must move: the GB/s are these over the time
    Formula flops; // that any solution must do, likewise
};

static inline bool subject_needs_trust(const Subject *subject) {
    return subject->is_untrusted && subject->kind == SUBJECT_PROGRAM;
}

const Parameter *subject_parameter(const Subject *subject, const char *name);
const DataFile *subject_data(const Subject *subject, const char *name);
const Buffer *subject_buffer(const Subject *subject, const char *name);

static inline int subject_opening_variant(const Subject *subject) {
    int first = 0;
    while (subject->variants[first].block.count)
        first++;
    return subject->variant >= 0 ? subject->variant : first;
}
