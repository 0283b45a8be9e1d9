// Keys, and what else a terminal sends: the mouse, and the colour of its background.
// The mouse is read here and not by curses, which knows only the one encoding that TERM names, and in the older one
// stops at column 223.
#include "tui/terminal/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <stdlib.h>

enum { ESCAPE_DELAY_MS = 25, REPORT_DELAY_MS = 250, LONGEST_REPORT = 40 };
enum { MOUSE_REPORT = KEY_MAX + 1000, OLD_MOUSE_REPORT, BACKGROUND_REPORT };
enum { LEFT_BUTTON = 0, WHEEL_AWAY = 64, WHEEL_TOWARDS = 65, MODIFIERS = 4 | 8 | 16, OLD_OFFSET = 32 };

static Point pointer;
static Theme background;

void terminal_start_input(void) {
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    define_key(NULL, KEY_MOUSE);
    define_key("\033[<", MOUSE_REPORT);
    define_key("\033[M", OLD_MOUSE_REPORT);
    define_key("\033]11;", BACKGROUND_REPORT);
}

// Reads up to one of the `endings`, or so many bytes. Yields the last byte.
static int read_report(char *report, int most, const char *endings) {
    int byte = 0;
    timeout(REPORT_DELAY_MS);
    for (int length = 0; length < most && (byte = getch()) > 0 && !(byte < 0x80 && strchr(endings, byte));)
        report[length++] = (char)(byte == KEY_BACKSPACE ? 0x7f : byte);
    nodelay(stdscr, TRUE);
    return byte;
}

static int mouse_key(long button, long column, long row) {
    pointer = (Point){(int)(row - 1), (int)(column - 1)};
    button &= ~MODIFIERS;
    return button == LEFT_BUTTON     ? CLICK
           : button == WHEEL_AWAY    ? WHEEL_UP
           : button == WHEEL_TOWARDS ? WHEEL_DOWN
                                     : KEY_NAMED;
}

// BUTTON;COLUMN;ROW and then M, or m for a release.
static int read_mouse(void) {
    char report[LONGEST_REPORT + 2] = "", *at = report;
    bool pressed = read_report(report, LONGEST_REPORT - 1, "Mm") == 'M';
    long button = strtol(at, &at, 10), column = strtol(at + 1, &at, 10), row = strtol(at + 1, &at, 10);
    return pressed && column > 0 && row > 0 ? mouse_key(button, column, row) : KEY_NAMED;
}

static int read_old_mouse(void) {
    unsigned char report[3] = {0};
    read_report((char *)report, sizeof report, "");
    return mouse_key(report[0] - OLD_OFFSET, report[1] - OLD_OFFSET, report[2] - OLD_OFFSET);
}

// rgb:RED/GREEN/BLUE, each of one to four hexadecimal digits.
static void read_background(void) {
    static const double weights[] = {0.299, 0.587, 0.114};
    char report[LONGEST_REPORT + 1] = "";
    read_report(report, LONGEST_REPORT, "\a\\");
    char *at = strchr(report, ':');
    double brightness = 0;
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        size_t digits = at && *at ? strspn(at + 1, "0123456789abcdefABCDEF") : 0;
        if (digits < 1 || digits > 4)
            return;
        brightness += weights[i] * (double)strtol(at + 1, &at, 16) / ((1 << 4 * digits) - 1);
    }
    background = brightness > 0.5 ? THEME_LIGHT : THEME_DARK;
}

static int named_key(int code) {
    static const int named[][2] = {
        {KEY_UP, UP},         {KEY_DOWN, DOWN},        {KEY_LEFT, LEFT},
        {KEY_RIGHT, RIGHT},   {KEY_SLEFT, SHIFT_LEFT}, {KEY_SRIGHT, SHIFT_RIGHT},
        {KEY_PPAGE, PAGE_UP}, {KEY_NPAGE, PAGE_DOWN},  {KEY_HOME, HOME},
        {KEY_END, END},       {KEY_BTAB, BACK_TAB},    {KEY_BACKSPACE, BACKSPACE},
        {KEY_ENTER, '\n'},
    };
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i][0] == code)
            return named[i][1];
    if (code == BACKGROUND_REPORT)
        read_background();
    return code == MOUSE_REPORT ? read_mouse() : code == OLD_MOUSE_REPORT ? read_old_mouse() : KEY_NAMED;
}

bool terminal_key(int *key) {
    wint_t read = 0;
    int kind = get_wch(&read);
    if (kind == KEY_CODE_YES)
        *key = named_key((int)read);
    else
        *key = read == 127 || read == '\b' ? BACKSPACE : read == '\r' ? '\n' : (int)read;
    return kind != ERR;
}

Point terminal_pointer(void) {
    return pointer;
}

Theme terminal_background(void) {
    return background;
}
