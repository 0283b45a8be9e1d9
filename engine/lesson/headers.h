// A subject may link to a file of the user's that has headers of its own. A worker gets them all as one text.
#pragma once
#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *text; // with each header in place of its #include. #line keeps the names and numbers of all lines
    const char **paths;
    int path_count;
} JoinedSource;

// It takes the headers that are named in quotes and lie where the compiler looks first: beside the file that names
// them.
bool headers_join(Arena *arena, const char *path, const char *name, const char *text, JoinedSource *joined,
                  Error *error);
