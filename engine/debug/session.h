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

// Where a thread is at a moment.
typedef struct {
    Moment moment;
    Focus focus;
    const CodePlace *place; // NULL for a thread that has ended
    int level;              // how many of the user's functions it is in; 0 if nothing has been seen
    uint64_t round;         // how often it has come to that line
} Sighting;

typedef struct {
    Arena arena; // of one question
    Timeline timeline;
    Moment moment;
    bool is_newcomer; // the thread in focus was brought to its line, so a breakpoint there is still to come
    Stop stops[MOST_STOPS];
    int stop_count;
    const char *displayed; // the array that the view shows; empty for the last one used in shared memory
    const json_t *races;   // the row's findings of that kind
    Text message;          // of the present command
    Error error;
    Sighting seen; // the last one, which spares a run of the block
} Session;

typedef enum { MOVE_STEP, MOVE_NEXT, MOVE_FINISH, MOVE_CONTINUE, MOVE_BARRIER } Move;

// Each fails with `error`, and leaves the user where they were.
bool session_obey(Session *session, const char *command, json_t *reply); // commands.c. It may add to the reply
bool session_move(Session *session, Move move, bool backwards);          // move.c
// To that round of the line, from 1, or its last. With a line of 0, to the present thread's line and round.
bool session_go_to_thread(Session *session, Focus focus, int line, uint64_t round);
bool session_show_race(Session *session, const json_t *race, json_t *reply); // race.c. It takes a FINDING
bool session_find_nan(Session *session, bool seeks_infinity);                // nan.c
bool session_find_origin(Session *session, const char *text);                // origin.c
bool session_find_last_write(Session *session, const char *text);            // move.c

// view.c
bool session_look(Session *session, void (*look)(Timeline *timeline, void *context), void *context);
json_t *session_lanes(Timeline *timeline, const char *text, Error *error); // NULL if no lane has a value
json_t *session_view(Session *session);
const Sighting *session_sighting(Session *session);
int session_line(Session *session);                           // 0 for a thread that has ended
json_t *session_place_json(const Session *session, int line); // with the thread and the block in focus

// After a visit that was cut: goes to that place, and says why.
void session_go_to_cut(Session *session);

#define FAIL_AS_STOPPED(session) FAIL(&(session)->error, ERROR_STOPPED, "stopped")
