#include "tui/text/page.h"

#include "tui/text/ascii.h"

#include <stdio.h>
#include <stdlib.h>

enum { TAB_WIDTH = 4 };

void page_free(Page *page) {
    arena_free(&page->arena);
    *page = (Page){.width = page->width};
}

static int cell_width(Cell cell) {
    return abs(wcwidth(cell.character));
}

static int line_width(Line line) {
    int width = 0;
    for (int i = 0; i < line.count; i++)
        width += cell_width(line.cells[i]);
    return width;
}

int page_column(const Page *page) {
    return line_width(page->open);
}

void page_put(Page *page, Style style, wchar_t character) {
    for (int i = 0; i < (character == L'\t' ? TAB_WIDTH : 1); i++)
        *ARENA_PUSH(&page->arena, page->open.cells, page->open.count) =
            (Cell){.character = character == L'\t' ? L' ' : text_visible(character), .style = style};
}

void page_paint(Page *page, Cell cell) {
    *ARENA_PUSH(&page->arena, page->open.cells, page->open.count) = cell;
}

void page_append(Page *page, Style style, const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end;)
        page_put(page, style, text_next(&bytes, end));
}

void page_add(Page *page, Style style, const char *format, ...) {
    Text raw = {0};
    TEXT_FORMAT_REST(&raw, format);
    const char *words = message_is_in(text_string(&raw)) ? message_shown(&page->arena, raw.data) : NULL;
    page_append(page, style, words ? words : raw.data, words ? strlen(words) : raw.length);
    text_free(&raw);
}

void page_add_padded(Page *page, Style style, int width, const char *text) {
    int spare = abs(width) > text_width(text) ? abs(width) - text_width(text) : 0;
    page_add(page, style, "%*s%s%*s", width > 0 ? spare : 0, "", text, width < 0 ? spare : 0, "");
}

const char *page_take_words(Page *page, Arena *arena) {
    wchar_t *characters = ARENA_NEW(&page->arena, wchar_t, page->open.count + 1);
    for (int i = 0; i < page->open.count; i++)
        characters[i] = page->open.cells[i].character;
    const char *words = arena_format(arena, "%ls", characters);
    page_free(page);
    return words;
}

void page_pad(Page *page, int column) {
    for (int at = page_column(page); at < column; at++)
        page_put(page, STYLE_PLAIN, L' ');
}

void page_spot(Page *page, int column, int end, Spot spot) {
    *ARENA_PUSH(&page->arena, page->spots, page->spot_count) = (PageSpot){page->count, column, end, spot};
}

void page_spot_lines(Page *page, int first, int end, Spot spot) {
    for (int line = first; line < end; line++)
        *ARENA_PUSH(&page->arena, page->spots, page->spot_count) = (PageSpot){line, 0, page->width, spot};
}

static void keep_open_line(Page *page) {
    *ARENA_PUSH(&page->arena, page->lines, page->count) = page->open;
    page->open = (Line){0};
}

// How many cells from `first` fit in `room` columns, up to a newline.
static int fitting(Line line, int first, int room) {
    int end = first;
    while (end < line.count && line.cells[end].character != L'\n' && (room -= cell_width(line.cells[end])) >= 0)
        end++;
    return end - first;
}

void page_end(Page *page) {
    if (page->open.count && fitting(page->open, 0, page->width) < page->open.count) {
        int dots = ascii_only() && page->width > 3 ? 3 : 1; // a single one would read as a full stop
        Line whole = page->open;
        page->open = (Line){.begins = whole.begins};
        for (int i = 0, count = fitting(whole, 0, page->width - dots); i < count; i++)
            page_paint(page, whole.cells[i]);
        while (dots--)
            page_put(page, STYLE_FAINT, L'…');
    }
    keep_open_line(page);
}

void page_wrap(Page *page, int indent) {
    const Line whole = page->open;
    page->open = (Line){.begins = whole.begins};
    indent = indent > page->width / 2 ? page->width / 2 : indent;
    int at = 0;
    do {
        page_pad(page, at ? indent : 0);
        int end = at + fitting(whole, at, page->width - (at ? indent : 0)), word = at, space = end;
        while (word < end && (whole.cells[word].character == L' ' || (!at && word < indent)))
            word++;
        bool overflows = end < whole.count && whole.cells[end].character != L'\n';
        while (overflows && space > word && whole.cells[space].character != L' ')
            space--;
        end = space > word ? space : end > at || !overflows ? end : at + 1;
        for (; at < end; at++)
            page_paint(page, whole.cells[at]);
        keep_open_line(page);
        while (at < whole.count && whole.cells[at].character == L' ')
            at++;
        at += at < whole.count && whole.cells[at].character == L'\n';
    } while (at < whole.count);
}

void page_paragraph(Page *page, Style style, int indent, const char *text) {
    page_pad(page, indent);
    page_add(page, style, "%s", text);
    page_wrap(page, indent);
}

void page_copy_line(Page *page, const Page *from, int line) {
    int start = page_column(page);
    for (const PageSpot *on = from->spots; on < from->spots + from->spot_count; on++)
        if (on->line == line)
            page_spot(page, start + on->column, start + on->end, on->spot);
    for (int i = 0; line < from->count && i < from->lines[line].count; i++)
        page_paint(page, from->lines[line].cells[i]);
}

void page_join(Page *page, const Page *left, const Page *right, int column) {
    for (int line = 0; line < left->count || line < right->count; line++) {
        page_copy_line(page, left, line);
        page_pad(page, column);
        page_copy_line(page, right, line);
        page_end(page);
    }
}

void page_gap(Page *page) {
    if (page->count && page->lines[page->count - 1].count)
        keep_open_line(page);
}

void page_text(const Page *page, Text *text) {
    for (const Line *line = page->lines; line < page->lines + page->count; line++) {
        int count = line->count;
        while (count && line->cells[count - 1].character == L' ')
            count--;
        for (int i = 0; i < count; i++)
            text_format(text, "%lc", (wint_t)line->cells[i].character);
        text_add(text, "\n");
    }
}
