// The lab on a projector: a lesson as slides that a clicker can turn, with the results hidden until the class has
// predicted them.
#pragma once
#include "tui/screen/keys.h"

typedef struct App App;

// In the order of a talk.
typedef enum { SLIDE_THEORY, SLIDE_LAUNCH, SLIDE_RESULTS, SLIDE_PICTURE, SLIDE_ANSWER, SLIDE_TRY } Slide;

typedef struct {
    bool on;
    bool revealed;        // until the next run
    bool theory_revealed; // its results alone, until the next run
    bool sweeps;          // the view of tuning that was opened last is a sweep
    Slide slide;
    int section, leaf;   // in a slide of text: the leaf within the section
    int experiment;      // from 1: the one whose launch this still is, or 0
    int last_experiment; // that was tried in this lesson
} Presentation;

void present_toggle(App *app);
void present_hide(App *app);               // whenever there is a new run
bool present_hides_theory(const App *app); // it has results, and they are hidden
bool present_hides(const App *app);
void present_act(App *app, Action action, int key); // hands on to the view what is not its own
bool present_footer(App *app, Page *page);          // false where the view's own applies
