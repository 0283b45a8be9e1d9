// The command line, parsed.
#pragma once
#include "base/arena.h"
#include "base/version.h"
#include "exec/program.h"
#include "lab/lab.h"
#include "subject/own_program.h"
#include "tui/terminal/theme.h"

typedef enum {
    COMMAND_LAB,
    COMMAND_LIST,
    COMMAND_SHOW,
    COMMAND_RUN,
    COMMAND_SWEEP,
    COMMAND_DEBUG,
    COMMAND_EXEC,
    COMMAND_CHECK,
    COMMAND_EDIT,
    COMMAND_HINT,
    COMMAND_RESET,
    COMMAND_VERIFY,
    COMMAND_PREPARE,
    COMMAND_NEW,
    COMMAND_GRADE,
    COMMAND_HANDOUT,
    COMMAND_TEMPLATE,
    COMMAND_DOCTOR,
    COMMAND_SETUP,
    COMMAND_WORKER,
    COMMAND_COUNT
} CommandId;

typedef struct {
    CommandId id;
    const char *name; // NULL for the lab itself
    const char *usage, *help;
    int fewest, most; // arguments, besides the files of a program
} Command;

typedef struct {
    Arena arena;
    const Command *command;
    const char *lesson;   // NULL if the target is a program, whose files are in `sources`
    const char **lessons; // for a command that takes several
    int lesson_count;
    const char *lessons_folder, *file, *from, *input;
    const char *remote;
    const char *language; // NULL for the environment's
    double idle;          // 0 if it is not given
    LabOptions lab;
    bool json, csv, full, solution, yes, help, version;
    bool trust, all, path;
    bool ascii, present, no_mouse;
    Theme theme;
    const char *variant, *picture;
    const char *feedback, *gradescope, *xlsx; // where `grade` writes those
    double partial;                           // the credit for a right result without the technique
    bool anew;
    const char **only; // lessons and tracks
    int only_count;
    const char **assignments;
    int assignment_count;
    const char **ranges; // of --over
    int range_count;
    const char **orders; // of -x
    int order_count;
    int budget; // 0 if it is not given
    ProgramSources sources;
    int launch;       // from 1; 0 if it is not given
    double tolerance; // relative
    bool has_tolerance;
    const char *report;
    char **passed; // what follows --
    int passed_count;
} Options;

typedef struct Option Option;
struct Option {
    const char *name;
    const char *value; // as the help calls it, or NULL for a flag. A shell completes a FILE and a DIR
    const char *help;
    unsigned commands; // a bit for each CommandId that it goes with
    bool (*take)(Options *options, const Option *option, const char *value, Error *error);
    size_t field, count_field; // where in Options `take` puts it
};

// option_table.c. The parser, the help, the manual page and the completions are made from these two tables.
extern const Command commands[COMMAND_COUNT];
extern const Option known_options[];
extern const int known_option_count;

const Command *command_named(const char *name); // NULL if there is none
const Option *option_named(const char *name);   // the same
bool option_goes_with(const Option *option, const Command *command);
bool option_parse_seconds(const char *name, const char *value, double *seconds, Error *error);
// A pack may have texts of its own in a language that has no catalogue.
bool option_parse_language(Arena *arena, const char *value, bool any, const char **code, Error *error);

// options.c
bool options_parse(int count, char **arguments, Options *options, Error *error);
OwnTarget options_target(const Options *options, Arena *arena); // if that is a program
