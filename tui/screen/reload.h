// Follows the lessons' files while the lab is open, so that an author sees each save at once.
#pragma once
#include "tui/screen/app.h"

void reload_watch(App *app);
bool reload_advance(App *app); // true if there is something new to draw
void reload_in_next_language(App *app);
