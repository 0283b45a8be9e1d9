// Styled lines of a given width. Panes and commands both build pages, and only drawing one needs curses.
#pragma once
#include "base/arena.h"
#include "base/text.h"

// An item of the bottom line: a key, a space, and what the key does.
#define HINT(msgid) M_(msgid) "|"

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_EMPHASIS,
    STYLE_HEADING,
    STYLE_FAINT,
    STYLE_CODE,
    STYLE_KEYWORD,
    STYLE_BUILTIN,
    STYLE_LITERAL,
    STYLE_COMMENT,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_WARNING,
    STYLE_ACCENT,
    STYLE_SELECTED,
    STYLE_COUNT
} Style;

// Backgrounds for pictures: a few that tell groups apart, and a ramp of heats for each half of a cell. 0 is none.
enum {
    GROUPS = 6,
    HEATS = 12,
    FIRST_GROUP = 1,
    FIRST_HEAT = FIRST_GROUP + GROUPS,
    PAINTS = FIRST_HEAT + HEATS * HEATS,
    FIRST_PIXELS = 1 << 16 // from here on, two of xterm's 256 colours for the halves of a cell
};

static inline uint8_t paint_of_group(int64_t group) {
    return (uint8_t)(FIRST_GROUP + group % GROUPS);
}

static inline uint8_t paint_of_heat(int upper, int lower) {
    return (uint8_t)(FIRST_HEAT + upper * HEATS + lower);
}

static inline uint32_t paint_of_pixels(int upper, int lower) {
    return (uint32_t)(FIRST_PIXELS + upper * 256 + lower);
}

// Where the terminal has the paint's colours it shows `painted` in them. `character` must say as much without them.
typedef struct {
    wchar_t character;
    Style style;
    uint32_t paint;
    wchar_t painted; // in a text, which has no paint: the number of the link that it is part of, from 1
} Cell;

// What a line of a text is the first of. The later ones are better places to turn a leaf. An inset is code or an item.
typedef enum { BEGINS_NOTHING, BEGINS_INSET, BEGINS_PARAGRAPH, BEGINS_SECTION } Beginning;

typedef struct {
    Cell *cells;
    int count;
    Beginning begins;
} Line;

typedef enum {
    SPOT_NONE,
    SPOT_KEY,
    SPOT_FIELD,
    SPOT_ROW,
    SPOT_PICTURE,
    SPOT_ELEMENT,
    SPOT_LESSON,
    SPOT_LINK, // its value is the lasting seed of a lesson's id
    SPOT_TRIAL,
    SPOT_ATTEMPT,
    SPOT_PANE,
    SPOT_PICTURE_PANE,
} SpotKind;

// What a click there means. Along a line of elements, the value grows by `step` for each `cell_width` columns.
typedef struct {
    SpotKind kind;
    int64_t value, step, row;
    int cell_width;
} Spot;

typedef struct {
    int line, column, end;
    Spot spot;
} PageSpot;

typedef struct {
    int width;
    Arena arena;
    Line *lines;
    int count;
    Line open; // what has been added since the last line was ended
    PageSpot *spots;
    int spot_count;
} Page;

void page_free(Page *page);

// Add to the open line. The text is made safe to show, and page_add puts messages into the reader's words.
void page_put(Page *page, Style style, wchar_t character);
void page_paint(Page *page, Cell cell); // of one column, and no foreign text
void page_append(Page *page, Style style, const char *bytes, size_t length);
void page_add(Page *page, Style style, const char *format, ...) PRINTF_LIKE(3, 4);
void page_add_padded(Page *page, Style style, int width, const char *text); // as %*s does, but by columns
void page_pad(Page *page, int column);
void page_copy_line(Page *page, const Page *from, int line);
int page_column(const Page *page);

// For the mouse: columns of the open line, or whole lines. A later spot lies on top of an earlier one.
void page_spot(Page *page, int column, int end, Spot spot);
void page_spot_lines(Page *page, int first, int end, Spot spot);

// End the open line: cut to the width with an ellipsis, or wrapped at spaces and newlines with later lines indented.
void page_end(Page *page);
void page_wrap(Page *page, int indent);

void page_paragraph(Page *page, Style style, int indent, const char *text);
void page_join(Page *page, const Page *left, const Page *right, int column); // their lines, side by side
void page_gap(Page *page); // one empty line, unless the page is empty or ends with one

const char *page_take_words(Page *page, Arena *arena); // the open line, as a value for a message; it frees the page
void page_text(const Page *page, Text *text);          // without its styles
