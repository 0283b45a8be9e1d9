// The ways to draw a window of values.
#pragma once
#include "tui/picture/map.h"

enum { BAR_MARGIN = 8 };

// Whole lines, with a title unless a vector has only one line to be in.
void drawing_render(Page *page, const Panel *panel);

// Adds the value in at most `width` columns, with as many digits as fit, flush right.
void drawing_number(Page *page, Style style, double value, int width);

typedef struct {
    double low, high;
} ValueRange;

// Adds the cursor or a mark, if one of the two cells in a character has it.
bool drawing_mark(Page *page, const Panel *panel, int upper, int lower);

void image_render(Page *page, const Panel *panel); // image.c
