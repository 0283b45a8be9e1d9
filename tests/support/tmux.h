// Drives the lab in tmux, on the back end under test. It is started from a shell, as a user starts it.
//
// A key is only sent, and the screen may be older than it. So wait for words that nothing but the awaited step can
// show: not what was typed, a hint, or another row. Assert on that frame only what is drawn in the same step.
#pragma once
#include "tests/support/shell.h"

#define TMUX "tmux -u -f /dev/null -S \"$PWD/tmux\" "

void start(int columns, int rows, const char *arguments);
void start_until(int columns, int rows, const char *arguments, const char *words); // are on the screen
void quit_lab(void);                                                               // back to the shell
void close_terminal(void); // and waits until what ran in it has ended
int stop(void **state);    // a test's teardown; it forgets the learner's files too

void press(const char *keys);
void command(const char *line);

// The mouse, at so many columns after the start of the first place on the screen that has the words.
enum { LEFT_BUTTON = 0, WHEEL_AWAY = 64, WHEEL_TOWARDS = 65 };
void mouse(int button, const char *words, int offset);

// Each yields the screen.
const char *screen(void);
const char *wait_until(const char *words, bool present);
const char *see(const char *words);
const char *see_idle(void); // no row, picture or sweep is under way. First see what the last key did

void show_picture(const char *title); // presses v until its tab is the one shown

void assert_terminal_restored(const char *status);
