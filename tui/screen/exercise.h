// The open lesson's exercise on the screen: the learner's file, its grade, hints, the solution and the reset.
#pragma once
#include "tui/screen/app.h"

void exercise_forget(App *app);                               // when its lesson is read again or left
int exercise_to_resume(const App *app, const Lesson *lesson); // its index in the lesson
void exercise_open(App *app, int index);                      // before the lesson's first run
void exercise_close(App *app);

// Reads the file if it has been saved, and moves the grading on. True if there is something new to draw.
bool exercise_advance(App *app);

// False for an action that is not the exercise's. One that needs a yes asks, and comes back as `confirmed`.
bool exercise_act(App *app, Action action, bool confirmed);

void exercise_render(Page *page, const App *app);
void exercise_status_render(Page *page, const App *app); // a line under the results, once there is an answer
