// The mouse. Each frame notes what it draws where, and a click or a turn of the wheel goes to what lies on top.
#pragma once
#include "tui/terminal/layout.h"
#include "tui/text/page.h"

typedef struct App App;

void mouse_forget(void); // before each frame
void mouse_note(Box box, Spot spot);
void mouse_note_page(const Page *page, int first_line, Box area); // the spots of its lines in view

// Takes CLICK, WHEEL_UP or WHEEL_DOWN. Yields a key that the event stands for, or 0 if it has been dealt with.
int mouse_act(App *app, int event, Point pointer);
