// A program's sources come in its request, and are written to the cache to be built there. So a far worker needs no
// file of the user's, and a macro changes without a change to the user's file.
#pragma once
#include "compile/compile.h"
#include "exec/program.h"

#include <jansson.h>

typedef struct {
    ProgramSources sources;
    struct {
        const char *path, *name; // the compiler and the program speak of the first, and the user knows the second
    } renames[2];
    int rename_count;
    const char **data; // the paths of a lesson's data files
    int data_count;
} ProgramFiles;

// `source` is the request's. All that the files point to is in the arena.
bool program_files_write(Arena *arena, const json_t *request, const Source *source, ProgramFiles *files, Error *error);

// Writes the request's data files too, and puts their paths in the place of their names in argv.
bool program_files_add_data(Arena *arena, const json_t *request, const Source *source, const char **arguments,
                            ProgramFiles *files, Error *error);

const char *program_files_rename(Arena *arena, const ProgramFiles *files, const char *words);
