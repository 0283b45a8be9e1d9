// The line on which `exec` shows how far a program is. It is drawn on stderr while the program is silent at the start
// of a line, and is erased before the program's next byte. So all that the program writes to the terminal must pass
// here.
#pragma once
#include "base/control.h"

#include <pthread.h>
#include <stddef.h>
#include <termios.h>

typedef struct {
    bool is_enabled, is_drawn, is_in_line;
    double started, printed_at, drawn_at, advanced_at;
    uint64_t launches;
} ProgressLine;

ProgressLine progress_line_new(void);
void progress_line_show(ProgressLine *line, uint64_t launches, double fraction); // of the running launch, or below 0
void progress_line_erase(ProgressLine *line);
void progress_line_give_way(ProgressLine *line, int descriptor, const char *bytes, size_t length); // before they go out

// A pseudo-terminal that stands in for the real one as a local program's stdout and stderr, with a thread that passes
// on what is written to it, and keeps the line.
typedef struct {
    ProgressLine line;
    const Control *control;
    int streams[3]; // for the program
    int ours, theirs;
    struct termios modes; // of `theirs`, when they were last looked at
    pthread_t thread;
    atomic_bool ends;
} ProgressRelay;

bool progress_relay_open(ProgressRelay *relay, const Control *control); // false if there is to be no line
void progress_relay_close(ProgressRelay *relay);
