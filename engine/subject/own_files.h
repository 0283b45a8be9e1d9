// Finds the files of the user's own program: its sources, and the headers that they include from the user's folders.
#pragma once
#include "subject/own_program.h"

// Fills the program's `files`, and yields the "program" of docs/internals/worker.md.
bool own_files_read(OwnProgram *program, json_t **json, Error *error);
