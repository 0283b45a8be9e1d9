// The lab on the user's own program: its files in place of a lesson, watched and read again when they are saved.
#pragma once
#include "lesson/lesson.h"
#include "subject/own_program.h"
#include "tui/screen/keys.h"

typedef struct App App;

typedef struct {
    OwnProgram *program;   // NULL if the lab is on lessons
    Lesson lesson;         // with nothing to teach
    int row, tuned;        // as last seen
    bool seeks_kernel;     // the source is to be scrolled to the row's kernel
    bool fails_to_compile; // as last seen
    bool has_offered;      // a subject, for a file with no main
    bool opens_folder;     // with that subject, once this screen has closed
    char folder[4096];
    char script[4096]; // a lesson's Numba version, to open once this screen has closed; or empty
} OwnSession;

bool own_session_load(OwnSession *own, const OwnTarget *target, Error *error);
void own_session_free(OwnSession *own);

void own_program_open(App *app);
bool own_program_advance(App *app); // after lab_advance, and after a key. True if there is something new to draw
bool own_program_act(App *app, Action action); // false if the action is as in a lesson
void own_program_write_subject(App *app);      // the user has said yes to that
