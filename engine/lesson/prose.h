// A lesson's texts as paragraphs, each of which is one msgid of the course's catalogue. So one whose English has
// changed stays English, and the others keep their translations. A block fenced as `text` counts as one, for the
// words in diagrams. Other blocks of code do not.
#pragma once
#include "base/arena.h"

typedef struct {
    const char *text; // on one line, but for the items of a list and the rows of a table
    int line;         // at which its whole text begins in the file
    bool is_diagram;  // and then its lines are as written
} Paragraph;

typedef struct {
    Arena arena;
    Paragraph *items;
    int count;
} Paragraphs;

void paragraphs_add(Paragraphs *paragraphs, const char *text, int line);

void prose_use_translations(bool wanted); // for the lessons that are loaded from now on; at first not
void prose_collect(Paragraphs *into);     // those that this thread loads from now on; NULL ends that

// What the loader makes of a text for people.
const char *prose_take(Arena *arena, const char *text, int line);
