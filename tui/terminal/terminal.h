// The terminal: taking it, drawing pages on it, reading keys, and giving it back on every way out.
#pragma once
#include "tui/terminal/layout.h"
#include "tui/terminal/theme.h"

typedef struct {
    int columns, rows, colours;
} TerminalFacts;

bool terminal_facts(TerminalFacts *facts, Error *error); // without taking it
bool terminal_open(bool mouse, Error *error);
void terminal_close(void); // ends the process by the signal that asked for the end, if one did

// Keys that are no characters come after all of Unicode.
enum {
    KEY_NAMED = 0x110000,
    UP,
    DOWN,
    LEFT,
    RIGHT,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    PAGE_UP,
    PAGE_DOWN,
    HOME,
    END,
    BACK_TAB,
    BACKSPACE,
    CLICK, // these three happen at terminal_pointer
    WHEEL_UP,
    WHEEL_DOWN,
    ESCAPE = 27,
    CONTROL_L = 12,
    CONTROL_U = 21,
};

// Between these two, another program may have the terminal.
void terminal_lend(void);
void terminal_take_back(void);

void terminal_copy(const char *text); // to the clipboard, if the terminal takes OSC 52

enum { MOST_WATCHED = 16 };

// Sleeps until a key, a signal or something to read on one of the `others`. False if the time was up first.
bool terminal_wait(const int *others, int count, int milliseconds);
bool terminal_must_end(void);

// terminal_input.c
void terminal_start_input(void); // part of terminal_open
bool terminal_key(int *key);     // false if none is waiting; KEY_NAMED for one that means nothing here
Point terminal_pointer(void);
Theme terminal_background(void); // THEME_AUTO until the terminal has told

// terminal_draw.c
void terminal_use_theme(Theme theme);
void terminal_begin_frame(int *columns, int *rows);
void terminal_draw(const Page *page, int first_line, Box area);
void terminal_frame(Box box, bool focused, const Page *title, const char *footnote);
void terminal_join(Box box, bool focused); // to the frame above it
void terminal_clear_from(int row);
void terminal_end_frame(void);
void terminal_repaint(void);
