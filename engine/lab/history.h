// The settings tried in one lesson on one back end: each once, with its latest times, and the way back through them.
#pragma once
#include "lab/lab.h"

typedef struct {
    bool done;
    Verdict verdict;
    Score score;
} AttemptRow;

typedef struct {
    Settings settings;
    AttemptRow rows[MOST_ROWS];
} Attempt;

// A zeroed one is empty.
typedef struct {
    Arena arena;
    Attempt *attempts; // in the order in which they were first tried
    int count;
    struct Visit *visit; // the present one
} History;

// Takes in the lab's settings, as a step if they have changed, and the results that are done.
void history_note(History *history, const Lab *lab);

int history_present(const History *history); // an index of `attempts`, or -1 if there are none

// Goes a step back, or with a `direction` above 0 forward again. False if there is none.
bool history_step(History *history, int direction);

// As they apply to the lesson today, which may have been read again since.
Settings history_settings(const History *history, int attempt, const Subject *subject);

void history_free(History *history);
