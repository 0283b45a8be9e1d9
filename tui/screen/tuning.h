// Tuning in the lab: sweeps, the baseline, the settings tried, and the switch between GPU and simulator.
#pragma once
#include "lab/history.h"
#include "lab/sweep.h"
#include "tui/screen/keys.h"

typedef struct App App;

// The last sweep, which is kept until the lesson is left or another is asked for.
typedef struct {
    Sweep sweep;
    Hash source; // of its row, which the learner may change

    int cursor;   // a point
    bool moved;   // until then the cursor follows the best
    bool copied;  // the best point's source text is shown until the next key
    bool flipped; // plots the time where bandwidth decides, or the other way round
} SweepPane;

typedef struct {
    SweepPane pane;
    History (*histories)[2]; // by lesson, and by Target
    int chosen;              // in the list of settings tried
    int pinned_lesson;
    bool switching;
    bool sweep_waits; // for the device, until the next key
} Tuning;

bool tuning_act(App *app, Action action); // false if the action is none of these
bool tuning_advance(App *app);            // after lab_advance; true if there is something new to draw
void tuning_leave_lesson(App *app);       // before a lesson is opened or read again
void tuning_forget(App *app);             // the sweep, and the settings tried

// For the files of tuning alone.
History *tuning_history(App *app);
void tuning_apply(App *app, Settings settings, const char *format); // runs them in the lesson's view, and says so
void tuning_show_sweep(App *app);
bool tuning_advance_sweep(App *app);
void tuning_drop_sweep(App *app);
void tuning_show_history(App *app);
