// A program's output against the values that it should print, on lines such as "sum: 42".
#pragma once
#include "checks/compare.h"

enum { MOST_DECLARED_LINES = 16, MOST_EXPECTED_LINES = MOST_DECLARED_LINES + 8, LONGEST_CHECKED_LINE = 200 };

typedef struct {
    const char *label;
    long double value; // holds every 64-bit integer exactly
    bool seen, wrong;
    Label got;   // the first wrong value
    bool counts; // `value` is how many lines begin with the label
    uint64_t count;
} ExpectedLine;

// It takes the output as it comes and keeps none, so a line counts however much was printed before it.
typedef struct {
    ExpectedLine lines[MOST_EXPECTED_LINES];
    int count;
    Tolerance tolerance;
    bool in_order; // the lines that are counted must come in the order of `lines`
    const ExpectedLine *latest, *too_late;
    double milliseconds;                 // from the last line such as "time: 0.25 ms"; 0 if there was none
    char open[LONGEST_CHECKED_LINE + 1]; // the line that has not ended yet
    size_t open_length;
} LineCheck;

void lines_expect(LineCheck *check, const char *label, long double value);
void lines_expect_count(LineCheck *check, const char *start, int64_t count);
void lines_feed(LineCheck *check, const char *bytes, size_t length);

bool line_is_right(const ExpectedLine *line); // after lines_verdict

// Call when the output has ended. True if every line was printed, and was right each time.
bool lines_verdict(LineCheck *check, Text *words);
