// The rows of the user's own program. The first is the whole program, and its run yields the others: one for each
// captured launch. Each of those has a block, a grid and shared memory of its own, and all have the same macros.
#pragma once
#include "lab/lab.h"

typedef struct {
    Variant variant;
    Subject subject; // whose defaults are those of the program's own launch
    Parameter parameters[MOST_PARAMETERS];
    Settings settings; // but for the tuned row, whose are the lab's
} CapturedRow;

struct CapturedRows {
    Captures captures;
    Captures earlier; // of the last run before that had any
    int earlier_tuned;
    CapturedRow rows[MOST_ROWS]; // the first stands for the program, with the settings that new rows begin with
    bool are_current;            // they are from the run that the first row has
};

void captured_run(Lab *lab, int only, int first); // what lab_run does for such a subject
void captured_advance(Lab *lab);                  // takes new rows from the program's result
void captured_free(Lab *lab);

bool lab_row_is_librarys(const Lab *lab, int row); // its kernel is Thrust's or CUB's
int lab_first_own_row(const Lab *lab);             // or else the first kernel's, or else the program's

// Adds to a program's request that its launches are to be captured: `only` that one, or with 0 the first of each kind.
void captured_order(const Lab *lab, json_t *request, Target target, uint64_t only);

// Makes the request of a whole program one for the launch that its pictures show.
void captured_ask_launch(const Lab *lab, int row, Result *job);
