// The debugger on the selected row, over the whole screen.
#pragma once
#include "tui/picture/picture.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct App App;

typedef struct {
    json_t *question;    // the last one
    json_t *waiting;     // the commands that were given while that had no answer
    int launch, line;    // of a variant, from 1. With 0 it is the first whose kernel has that line, if any has
    bool is_behind;      // the screen does not show the last command's answer yet
    bool starts_anew;    // in another launch
    bool shows_warp;     // the Warp picture, in place of the source
    bool moves_picture;  // to the place that the last command leads to, which the picture has not chosen itself
    Viewpoint viewpoint; // in that picture
    const char *variant; // to open it on, once the rows are known
    bool opens;
} DebugScreen;

void debugger_open(App *app);
bool debugger_open_when_due(App *app);            // for `cudalab debug`. True if that is news
bool debugger_holds_key(const App *app, int key); // it needs the place that the commands before it lead to
void debugger_take_key(App *app, int key);
void debugger_close(App *app);
