// The user's own program as a subject. Its one variant is the whole program, and the lab adds one for each launch that
// a run of it captures. Its parameters are a launch's shared memory, the sources' integer macros, and the tolerance.
#pragma once
#include "base/hash.h"
#include "exec/program.h"
#include "subject/plan.h"

enum { PARAMETER_SHARED };

// As a command line gives it. It must outlast the program that is made of it.
typedef struct {
    ProgramSources sources;
    char **arguments;
    int argument_count;
    const char *input;  // the file that is its standard input; may be NULL
    uint64_t launch;    // the one to capture; 0 for the first of each kernel and shape
    double tolerance;   // relative; below 0 for the default
    const char **named; // "NAME=…": macros that get a parameter even if there are too many for all to get one
    int named_count;
} OwnTarget;

struct OwnProgram {
    Arena arena;
    OwnTarget target;
    SourceFile *files; // those that are compiled, and then the headers of the user's that they include
    int file_count;
    struct {
        const SourceFile *file; // NULL if it is no macro of a file
        int line;
        bool is_guess; // so its default may not be the value that the program has
    } definitions[MOST_PARAMETERS];
    json_t *request; // what all requests for it have in common
    Hash stamp;      // of all that was read
    Subject subject;
};

// It is to be freed in any case, and must stay where it is.
bool own_program_load(const OwnTarget *target, OwnProgram *program, Error *error);
void own_program_free(OwnProgram *program);

const SourceFile *own_program_file(const OwnProgram *program, const char *name); // NULL if it has none of that name
bool own_program_defines_at(const OwnProgram *program, int parameter, const SourceFile *file, int line);

// plan_own.c. As plan_make.
bool plan_own_program(const Settings *settings, const Variant *variant, Plan *plan, Error *error);
