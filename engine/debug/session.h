// Where the user is in a launch, and the commands that take them elsewhere.
#pragma once
#include "debug/expression.h"

enum { MOST_STOPS = 16 };

typedef struct {
    int line;         // 0 for a watchpoint
    const char *text; // a breakpoint's condition, which may be empty, or what is watched
    Moment moment;    // at which that was named, and by whom
    Focus focus;
} Stop;

typedef struct {
    Arena arena;
    Timeline timeline;
    Moment moment;
    bool is_newcomer; // the thread in focus was brought to its line, so a breakpoint there is still to come
    Stop stops[MOST_STOPS];
    int stop_count;
    const char *displayed; // the array that the view shows; empty for the first one in shared memory
    Text message;          // of the present command
    Error error;
} Session;

typedef enum { MOVE_STEP, MOVE_NEXT, MOVE_CONTINUE, MOVE_BARRIER } Move;

// Each fails with `error`, and leaves the user where they were.
bool session_move(Session *session, Move move, bool backwards);     // move.c
bool session_go_to_thread(Session *session, Focus focus, int line); // with a line of 0, to the present thread's line
bool session_find_nan(Session *session);                            // nan.c
bool session_find_origin(Session *session, const char *text);       // origin.c
bool session_find_last_write(Session *session, const char *text);   // move.c

// view.c
bool session_look(Session *session, void (*look)(Timeline *timeline, void *context), void *context);
json_t *session_lanes(Timeline *timeline, const char *text, Error *error); // NULL if no lane has a value
json_t *session_view(Session *session);
int session_line(Session *session); // 0 for a thread that has ended

// After a visit that was cut: goes to that place, and says why.
void session_go_to_cut(Session *session);

#define FAIL_AS_STOPPED(session) FAIL(&(session)->error, ERROR_STOPPED, "stopped")
