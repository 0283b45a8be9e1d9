// Text that people have typed: what their editors add to a file, and what word processors and web pages slip into it.
#pragma once
#include "base/arena.h"
#include "base/text.h"

// Like file_read, but each line ends in one \n with no blanks before it, and there is no byte-order mark. A file that
// such a mark declares as UTF-16 comes as UTF-8; no other is converted.
bool typed_read(Arena *arena, const char *path, size_t limit, char **text, Error *error);

typedef struct {
    const char *character, *name;
    char plain; // what it is taken for; a space for all that cannot be seen
} Lookalike;

// The first character in these bytes that only looks like one of ASCII, or NULL.
const Lookalike *typed_lookalike(const char *bytes, size_t length);

// A compiler says "unrecognized token" of a character that looks right. This adds a line on the first such in its log.
void typed_explain_lookalike(const char *path, const char *source, const char *log, Text *words);

// The line of that file that a compiler's log has its next error on, or 0. `log` moves past it.
int typed_next_error(const char **log, const char *name);

const char *typed_line(const char *text, int line); // where it starts, or the end of the text
int typed_line_of(const char *text, size_t offset);
