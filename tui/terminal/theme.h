// How styles and paints look, on each kind of background and with as many colours as a terminal has. No curses.
#pragma once
#include "tui/text/page.h"

// The first is for a background that is not known, and the last sets its own.
typedef enum { THEME_AUTO, THEME_DARK, THEME_LIGHT, THEME_CONTRAST, THEME_COUNT } Theme;
#define THEME_NAMES "auto dark light contrast"

enum { OWN_COLOUR = -1, RICH_COLOURS = 256 };

// Colours are xterm's numbers, or the terminal's own.
typedef struct {
    short ink, paper;
    bool bold, dim, italic, reverse;
} Look;

Look theme_style(Theme theme, int colours, Style style);
int theme_paints(int colours); // paints below this number have colours
Look theme_paint(Theme theme, int colours, int paint);
