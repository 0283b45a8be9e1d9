// The slides of a presentation. While the results are hidden, none of these shows anything of them.
#pragma once
#include "tui/screen/app.h"

#define SLIDE_HIDDEN_NOTE " " M_("Hidden: predict first") " "

bool slide_draw(App *app);                     // false where the view draws itself
bool slide_turn_leaf(App *app, int direction); // false if the slide has no further one

// For the files of slides alone.
Box slide_box(const App *app);
Box slide_area(const App *app, bool prose);
void slide_show(App *app, Page *title, const char *footnote, const Page *page, int first, Box area); // frees the title
void slide_draw_results(App *app);
