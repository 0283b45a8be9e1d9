// The link to a worker elsewhere, on the screen: what it waits for, what it asks, and that it was lost.
#pragma once
#include "tui/screen/app.h"

void remote_notice(App *app);             // before drawing
bool remote_footer(App *app, Page *page); // false if it has nothing to show
bool remote_asks(const App *app);
bool remote_type(App *app, int key); // false unless it has asked something
