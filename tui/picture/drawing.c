#include "tui/picture/drawing.h"

#include <inttypes.h>
#include <math.h>

enum { GOT = 1, EXPECTED = 2, EIGHTHS = 8, WIDE_NUMBER = 12 };

static Label number_label(double value, int width) {
    Label label;
    if (value == floor(value) && snprintf(label.text, sizeof label.text, "%.0f", value) <= width)
        return label;
    int most = width > WIDE_NUMBER ? 8 : 4;
    if (fabs(value) >= pow(10, most) && snprintf(label.text, sizeof label.text, "%.0f", value) <= width)
        return label; // 31416 says more than 3e+04
    for (int digits = most; digits > 0; digits--)
        if (snprintf(label.text, sizeof label.text, "%.*g", digits, value) <= width)
            return label;
    snprintf(label.text, sizeof label.text, "%s", fabs(value) < 1 ? "~0" : "…");
    return label;
}

void drawing_number(Page *page, Style style, double value, int width) {
    Label label = number_label(value, width);
    page_pad(page, page_column(page) + width - text_width(label.text));
    page_add(page, style, "%s", label.text);
}

// Of the right values, so that a wild one does not flatten the rest.
static ValueRange range_of(const Panel *panel) {
    ValueRange range = {NAN, NAN};
    for (int cell = 0; cell < panel->count; cell++) {
        double value = panel_number(panel, cell, panel_marks(panel, cell) ? EXPECTED : GOT);
        range = (ValueRange){fmin(range.low, value), fmax(range.high, value)};
    }
    return range;
}

static int heat_of(double value, ValueRange range) {
    double share = range.high > range.low ? (value - range.low) / (range.high - range.low) : 0.5;
    return (int)fmin(fmax(share * HEATS, 0), HEATS - 1);
}

static void put_heat(Page *page, int upper, int lower) {
    page_paint(page, (Cell){L"▁░▒▓█"[(upper + lower) * 5 / (2 * HEATS - 1)], STYLE_PLAIN, paint_of_heat(upper, lower),
                            upper == lower ? L' ' : L'▀'});
}

bool drawing_mark(Page *page, const Panel *panel, int upper, int lower) {
    int marks = panel_marks(panel, upper) | panel_marks(panel, lower);
    if (panel->cursor == upper || panel->cursor == lower)
        page_put(page, STYLE_SELECTED, L'◆');
    else if (marks & MARK_WRONG)
        page_put(page, STYLE_BAD, L'×');
    else if (marks & MARK_UNWRITTEN)
        page_put(page, STYLE_BAD, L'·');
    else
        return false;
    return true;
}

static void add_scale(Page *page, ValueRange range) {
    if (isnan(range.low))
        return;
    page_add(page, STYLE_FAINT, "%s ", number_label(range.low, BAR_MARGIN).text);
    for (int heat = 0; heat < HEATS; heat += 2)
        put_heat(page, heat + (heat > HEATS / 2), heat + (heat > HEATS / 2));
    page_add(page, STYLE_FAINT, " %s", number_label(range.high, BAR_MARGIN).text);
}

// A matrix has two rows of cells in a line, and its scale under it.
static void shades_render(Page *page, const Panel *panel) {
    ValueRange range = range_of(panel);
    bool titled = !json_is_true(json_object_get(panel->json, "inline"));
    if (titled) {
        panel_title_render(page, panel);
        page_add(page, STYLE_PLAIN, "  ");
        if (!panel->is_matrix)
            add_scale(page, range);
        page_end(page);
    }
    for (int line = 0; line < panel->lines; line += 1 + panel->is_matrix) {
        int below = panel->is_matrix && line + 1 < panel->lines ? panel->wrap : 0;
        if (titled)
            panel_begin_line(page, panel, line);
        else
            page_add(page, STYLE_STRONG, "%-*s ", panel->margin - 1, json_text_at(panel->json, "buffer"));
        for (int cell = line * panel->wrap; cell < (line + 1) * panel->wrap && cell < panel->count; cell++)
            if (!drawing_mark(page, panel, cell, cell + below))
                put_heat(page, heat_of(panel_number(panel, cell, GOT), range),
                         heat_of(panel_number(panel, cell + below, GOT), range));
        page_end(page);
    }
    if (panel->is_matrix) {
        page_pad(page, panel->margin);
        add_scale(page, range);
        page_end(page);
    }
}

// The heading or the index of each column, or of every other where they would run together.
static void columns_render(Page *page, const Panel *panel) {
    const json_t *headings = json_object_get(panel->json, "headings");
    int64_t first_headed = (int64_t)json_number_at(panel->json, "width") - (int64_t)json_array_size(headings);
    for (int cell = 0; cell < panel->wrap; cell++) {
        const char *heading = json_string_value(json_array_get(headings, (size_t)(panel->left + cell - first_headed))),
                   *index = heading ? heading : arena_format(&page->arena, "%" PRId64, panel->left + cell);
        int start = panel->margin + (cell + 1) * panel->cell_width - 1 - text_width(index);
        if (start <= page_column(page))
            continue;
        page_pad(page, start);
        page_add(page, STYLE_ACCENT, "%s", index);
    }
    page_end(page);
}

static void numbers_render(Page *page, const Panel *panel) {
    if (panel->is_matrix)
        columns_render(page, panel);
    for (int cell = 0; cell < panel->count; cell++) {
        int marks = panel_marks(panel, cell), width = panel->cell_width - 1;
        Style style = cell == panel->cursor                 ? STYLE_SELECTED
                      : marks                               ? STYLE_BAD
                      : panel_number(panel, cell, GOT) == 0 ? STYLE_FAINT
                                                            : STYLE_PLAIN;
        if (cell % panel->wrap == 0)
            panel_begin_line(page, panel, cell / panel->wrap);
        if (marks & MARK_UNWRITTEN) {
            page_pad(page, page_column(page) + width - 1);
            page_put(page, style, L'·');
        } else {
            drawing_number(page, style, panel_number(panel, cell, GOT), width);
        }
        page_put(page, STYLE_BAD, marks & MARK_WRONG ? L'×' : L' ');
        if ((cell + 1) % panel->wrap == 0 || cell + 1 == panel->count)
            page_end(page);
    }
}

static double height_of(const Panel *panel, int cell, int position) {
    double value = fabs(panel_number(panel, cell, position));
    return isnan(value) || (position == GOT && panel_marks(panel, cell) & MARK_UNWRITTEN) ? 0 : value;
}

// Whatever is not 0 shows.
static int eighths_of(double value, double top, int lines) {
    return value > 0 ? (int)fmax(round(fmin(value / top, 1) * lines * EIGHTHS), 1) : 0;
}

typedef struct {
    int eighths, lines_wanted; // the second is 0 unless the bar falls short
} Bar;

// A cell cannot hold both the top of a bar and what is missing above it, so a short bar ends with a whole line, and
// leaves at least one. Only its lowest line keeps its true height.
static Bar bar_of(const Panel *panel, int cell, double top, int lines) {
    double got = height_of(panel, cell, GOT), expected = height_of(panel, cell, EXPECTED);
    Bar bar = {eighths_of(got, top, lines), 0};
    if (!panel_marks(panel, cell) || !(expected > got))
        return bar;
    bar.lines_wanted = (eighths_of(expected, top, lines) + EIGHTHS - 1) / EIGHTHS;
    if (bar.eighths > EIGHTHS)
        bar.eighths = EIGHTHS * (int)picture_clamp((bar.eighths + EIGHTHS / 2) / EIGHTHS, 1, bar.lines_wanted - 1);
    return bar;
}

static void bar_indices_render(Page *page, const Panel *panel) {
    bool upright = panel->is_matrix && panel->lines > 1;
    int64_t first = upright ? panel->top : panel->left, step = upright ? 1 : panel->across;
    int every = 1, room = snprintf(NULL, 0, "%" PRId64 " ", first + (panel->count - 1) * step);
    while (every * panel->cell_width < (panel->cell_width < room ? 2 * room : room))
        every *= 2;
    for (int cell = 0; cell < panel->count && BAR_MARGIN + cell * panel->cell_width + room <= page->width + 1;
         cell += every) {
        page_pad(page, BAR_MARGIN + cell * panel->cell_width);
        page_add(page, STYLE_FAINT, "%" PRId64, first + cell * step);
    }
    page_end(page);
}

static void bars_render(Page *page, const Panel *panel) {
    int lines = (int)json_number_at(panel->json, "lines");
    double top = 0;
    for (int cell = 0; cell < panel->count; cell++)
        top = fmax(top, fmax(height_of(panel, cell, GOT), height_of(panel, cell, EXPECTED)));
    for (int line = lines - 1; line >= 0; line--) {
        if (line == lines - 1 || !line)
            drawing_number(page, STYLE_FAINT, line == lines - 1 ? top : 0, BAR_MARGIN - 1);
        page_pad(page, BAR_MARGIN - 1);
        page_put(page, STYLE_FAINT, line == lines - 1 ? L'┤' : L'│');
        if (panel->cursor >= 0 && !panel->is_matrix)
            page_spot(page, BAR_MARGIN, BAR_MARGIN + panel->count * panel->cell_width,
                      (Spot){SPOT_ELEMENT, panel->left, panel->across, .cell_width = panel->cell_width});
        for (int column = 0; column < panel->count * panel->cell_width; column++) {
            int cell = column / panel->cell_width;
            Bar bar = bar_of(panel, cell, top, lines);
            int got = bar.eighths - line * EIGHTHS;
            bool lacks = line < bar.lines_wanted;
            if (panel->cell_width > 2 && (column + 1) % panel->cell_width == 0)
                page_put(page, STYLE_PLAIN, L' ');
            else if (got > 0)
                page_put(page, cell == panel->cursor ? STYLE_STRONG : STYLE_ACCENT,
                         L"▁▂▃▄▅▆▇█"[(got < EIGHTHS ? got : EIGHTHS) - 1]);
            else
                page_paint(page, (Cell){lacks ? L'░' : L' ', STYLE_BAD, lacks ? paint_of_group(1) : 0, L'░'});
        }
        page_end(page);
    }
    page_add(page, STYLE_FAINT, "%*s└", BAR_MARGIN - 1, "");
    for (int column = 0; column < panel->count * panel->cell_width; column++) {
        int cell = column / panel->cell_width, marks = column % panel->cell_width ? 0 : panel_marks(panel, cell);
        if (cell == panel->cursor && column % panel->cell_width == 0)
            page_put(page, STYLE_STRONG, L'▲');
        else
            page_put(page, marks ? STYLE_BAD : STYLE_FAINT, marks & MARK_WRONG ? L'×' : marks ? L'·' : L'─');
    }
    page_end(page);
    bar_indices_render(page, panel);
}

static uint32_t word_of(double value) {
    return isnan(value) ? 0 : (uint32_t)(int64_t)fmod(value, 0x1p32);
}

// Bit 0 is on the right, as in the number beside it.
static void bits_render(Page *page, const Panel *panel) {
    page_pad(page, panel->margin);
    page_add(page, STYLE_FAINT, "31    24 23    16 15     8 7      0");
    page_end(page);
    for (int cell = 0; cell < panel->count; cell++) {
        int marks = panel_marks(panel, cell);
        uint32_t got = word_of(panel_number(panel, cell, GOT)),
                 wrong = marks & MARK_WRONG ? got ^ word_of(panel_number(panel, cell, EXPECTED)) : 0;
        panel_begin_line(page, panel, cell);
        for (int bit = WARP_SIZE - 1; bit >= 0 && !(marks & MARK_UNWRITTEN); bit--) {
            bool set = got >> bit & 1;
            if (wrong >> bit & 1)
                page_put(page, STYLE_BAD, set ? L'×' : L'░');
            else
                page_paint(page, (Cell){set ? L'1' : L'0', set ? STYLE_STRONG : STYLE_FAINT,
                                        set ? paint_of_group(0) : 0, L'1'});
            if (bit % 8 == 0)
                page_put(page, STYLE_PLAIN, L' ');
        }
        Style style = cell == panel->cursor ? STYLE_SELECTED : marks ? STYLE_BAD : STYLE_PLAIN;
        if (marks & MARK_UNWRITTEN)
            page_add(page, style, M_("never written"));
        else
            page_add(page, style, M_("0x%08" PRIx32 " %2d set"), got, __builtin_popcount(got));
        page_end(page);
    }
}

void drawing_render(Page *page, const Panel *panel) {
    Drawing drawing = (Drawing)json_number_at(panel->json, "drawing");
    if (!panel->count) {
        page_add(page, STYLE_WARNING, M_("%s could not be read back."), json_text_at(panel->json, "buffer"));
        page_end(page);
        return;
    }
    if (drawing == DRAW_SHADES) {
        (json_object_get(panel->json, "channels") ? image_render : shades_render)(page, panel);
        return;
    }
    bool marked = false;
    for (int cell = 0; cell < panel->count; cell++)
        marked |= panel_marks(panel, cell) && !isnan(panel_number(panel, cell, EXPECTED));
    panel_title_render(page, panel);
    if (drawing == DRAW_BARS && range_of(panel).low < 0)
        page_add(page, STYLE_FAINT, "  " M_("without signs"));
    if (marked && drawing != DRAW_NUMBERS) {
        page_add(page, STYLE_PLAIN, "  ");
        page_paint(page, (Cell){L'░', STYLE_BAD, drawing == DRAW_BARS ? paint_of_group(1) : 0, L'░'});
        page_add(page, STYLE_BAD, " " M_("missing"));
    }
    page_end(page);
    (drawing == DRAW_NUMBERS ? numbers_render : drawing == DRAW_BARS ? bars_render : bits_render)(page, panel);
}
