// Pages and frames on the terminal, in the colours of a theme.
#include "tui/terminal/terminal.h"
#include "tui/text/ascii.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FIRST_STYLE_PAIR = 1, FIRST_PAINT_PAIR = FIRST_STYLE_PAIR + STYLE_COUNT };

typedef struct {
    attr_t attributes;
    int pair;
} Pen;

static Pen pens[STYLE_COUNT];
static int paints; // those below this have their colours

static int start_colours(void) {
    const char *no_colour = getenv("NO_COLOR");
    if (!has_colors() || (no_colour && no_colour[0]) || start_color() != OK || use_default_colors() != OK)
        return 0;
    // A terminal with direct colour takes the numbers past the basic ones as shades of blue.
    return tigetflag("RGB") > 0 ? 8 : COLORS;
}

void terminal_use_theme(Theme theme) {
    static Theme used = THEME_COUNT;
    static int colours;
    if (theme == used)
        return;
    colours = used == THEME_COUNT ? start_colours() : colours;
    used = theme;
    for (int style = 0; style < STYLE_COUNT; style++) {
        Look look = theme_style(theme, colours, (Style)style);
        pens[style] = (Pen){(look.bold ? A_BOLD : 0) | (look.dim ? A_DIM : 0) | (look.italic ? A_ITALIC : 0) |
                                (look.reverse ? A_REVERSE : 0),
                            colours ? FIRST_STYLE_PAIR + style : 0};
        if (colours)
            init_pair((short)pens[style].pair, look.ink, look.paper);
    }
    // A heat's half block has no ASCII form, so there its shade stands for it.
    paints = ascii_only() && theme_paints(colours) ? FIRST_HEAT : theme_paints(colours);
    paints = FIRST_PAINT_PAIR + paints <= COLOR_PAIRS ? paints : 0;
    for (int paint = FIRST_GROUP; paint < paints; paint++) {
        Look look = theme_paint(theme, colours, paint);
        init_pair((short)(FIRST_PAINT_PAIR + paint), look.ink, look.paper);
    }
    bkgdset(' ' | COLOR_PAIR(pens[STYLE_PLAIN].pair));
    terminal_repaint();
}

// A window that was resized while the lab was suspended has sent no signal.
void terminal_begin_frame(int *columns, int *rows) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col &&
        is_term_resized(size.ws_row, size.ws_col)) {
        resize_term(size.ws_row, size.ws_col);
        terminal_repaint();
    }
    getmaxyx(stdscr, *rows, *columns);
    erase();
}

// `characters` are one that takes room, and those that combine with it.
static void put(int row, int column, Pen pen, const wchar_t *characters) {
    cchar_t glyph;
    if (ascii_only()) {
        attr_set(pen.attributes, (short)pen.pair, NULL);
        mvaddstr(row, column, ascii_form(characters[0]).text);
    } else if (setcchar(&glyph, characters, pen.attributes, 0, &pen.pair) == OK) {
        mvadd_wch(row, column, &glyph);
    }
}

// 0 if the terminal lacks its colours. With few pairs, curses would take some away from what is still on the screen.
static int pair_of(uint32_t paint) {
    if (paint < FIRST_PIXELS)
        return paint && (int)paint < paints ? FIRST_PAINT_PAIR + (int)paint : 0;
    int pair = paints == PAINTS && COLOR_PAIRS >= SHRT_MAX ? alloc_pair((int)paint / 256 % 256, (int)paint % 256) : 0;
    return pair > 0 ? pair : 0;
}

static void draw_line(const Line *line, int row, int column, int end) {
    for (int i = 0; i < line->count;) {
        const Cell *cell = &line->cells[i++];
        int pair = pair_of(cell->paint);
        wchar_t characters[CCHARW_MAX + 1] = {pair ? cell->painted : cell->character};
        int width = wcwidth(characters[0]);
        for (int count = 1; i < line->count && !wcwidth(line->cells[i].character); i++)
            if (count < CCHARW_MAX)
                characters[count++] = line->cells[i].character;
        if (column + width > end)
            return;
        if (width > 0)
            put(row, column, pair ? (Pen){A_NORMAL, pair} : pens[cell->style], characters);
        column += abs(width);
    }
}

void terminal_draw(const Page *page, int first_line, Box area) {
    for (int row = 0; row < area.height && first_line + row < page->count; row++)
        draw_line(&page->lines[first_line + row], area.top + row, area.left, area.left + area.width);
}

static void put_part(int row, int column, bool focused, wchar_t part) {
    put(row, column, pens[focused ? STYLE_ACCENT : STYLE_FAINT], (wchar_t[]){part, L'\0'});
}

// The focus shows in the frame's weight as well as in its colour.
void terminal_frame(Box box, bool focused, const Page *title, const char *footnote) {
    const wchar_t *parts = focused ? L"━┃┏┓┗┛" : L"─│┌┐└┘";
    int bottom = box.top + box.height - 1, right = box.left + box.width - 1;
    for (int x = box.left + 1; x < right; x++) {
        put_part(box.top, x, focused, parts[0]);
        put_part(bottom, x, focused, parts[0]);
    }
    for (int y = box.top; y <= bottom; y++) {
        put_part(y, box.left, focused, parts[y == box.top ? 2 : y == bottom ? 4 : 1]);
        put_part(y, right, focused, parts[y == box.top ? 3 : y == bottom ? 5 : 1]);
    }
    Page note = {0};
    page_add(&note, focused ? STYLE_ACCENT : STYLE_FAINT, "%s", footnote);
    draw_line(&note.open, bottom, right - 1 - page_column(&note), right);
    page_free(&note);
    terminal_draw(title, 0, (Box){box.top, box.left + 1, 1, box.width - 2});
}

void terminal_join(Box box, bool focused) {
    put_part(box.top, box.left, focused, focused ? L'┣' : L'├');
    put_part(box.top, box.left + box.width - 1, focused, focused ? L'┫' : L'┤');
}

void terminal_clear_from(int row) {
    move(row, 0);
    clrtobot();
}

// The cursor goes home last, by which a reader of the screen knows that the frame is whole.
void terminal_end_frame(void) {
    move(0, 0);
    refresh();
}

void terminal_repaint(void) {
    clearok(curscr, TRUE);
}
