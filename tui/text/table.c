#include "tui/text/table.h"

enum { GUTTER = 2 };

static int width_of(Line line) {
    return page_column(&(Page){.open = line});
}

static int longest_word(Line line) {
    int longest = 0;
    for (int first = 0, end = 0; first < line.count; first = end + 1) {
        for (end = first; end < line.count && line.cells[end].character != L' ';)
            end++;
        int width = width_of((Line){.cells = line.cells + first, .count = end - first});
        longest = width > longest ? width : longest;
    }
    return longest;
}

// The column that is furthest above its longest word gives way first. False if a word would have to be cut.
static bool fit_columns(Arena *arena, const TextTable *table, int room, int *widths) {
    int *least = ARENA_NEW(arena, int, table->columns), total = 0;
    for (int i = 0; i < table->cell_count; i++) {
        int column = i % table->columns, width = width_of(table->cells[i].text),
            word = longest_word(table->cells[i].text);
        width = width < room ? width : room;
        widths[column] = width > widths[column] ? width : widths[column];
        least[column] = word > least[column] ? word : least[column];
    }
    for (int column = 0; column < table->columns; column++) {
        if (least[column] > room)
            return false;
        total += widths[column] + (column ? GUTTER : 0);
    }
    for (; total > room; total--) {
        int loosest = 0;
        for (int column = 1; column < table->columns; column++)
            loosest = widths[column] - least[column] > widths[loosest] - least[loosest] ? column : loosest;
        if (widths[loosest]-- <= least[loosest])
            return false;
    }
    return true;
}

static void add_line(Page *page, Line line) {
    for (int i = 0; i < line.count; i++)
        page_paint(page, line.cells[i]);
}

static void row_render(Page *page, const TextCell *cells, const int *widths, int columns, int indent) {
    Page *wrapped = ARENA_NEW(&page->arena, Page, columns);
    int height = 1;
    for (int i = 0; i < columns; i++) {
        wrapped[i].width = widths[i];
        add_line(&wrapped[i], cells[i].text);
        page_wrap(&wrapped[i], 0);
        height = wrapped[i].count > height ? wrapped[i].count : height;
    }
    for (int line = 0; line < height; line++) {
        for (int i = 0, left = indent; i < columns; left += widths[i++] + GUTTER) {
            Line text = line < wrapped[i].count ? wrapped[i].lines[line] : (Line){0};
            page_pad(page, left + (cells[i].is_flush_right ? widths[i] - width_of(text) : 0));
            add_line(page, text);
        }
        page_end(page);
    }
    for (int i = 0; i < columns; i++)
        page_free(&wrapped[i]);
}

// Where the columns do not fit side by side, each cell has a line, after its heading.
static void list_render(Page *page, const TextTable *table, int indent) {
    for (int i = table->columns; i < table->cell_count; i++) {
        Line heading = table->cells[i % table->columns].text;
        if (i % table->columns == 0)
            page_gap(page);
        page_pad(page, indent);
        add_line(page, heading);
        page_add(page, STYLE_PLAIN, "%s", heading.count ? ": " : "");
        add_line(page, table->cells[i].text);
        page_wrap(page, indent + GUTTER);
    }
}

void text_table_render(Page *page, const TextTable *table, int indent) {
    int *widths = ARENA_NEW(&page->arena, int, table->columns);
    if (!fit_columns(&page->arena, table, page->width - indent, widths)) {
        list_render(page, table, indent);
        return;
    }
    for (int first = 0; first + table->columns <= table->cell_count; first += table->columns) {
        row_render(page, table->cells + first, widths, table->columns, indent);
        if (first)
            continue;
        for (int i = 0, left = indent; i < table->columns; left += widths[i++] + GUTTER)
            for (page_pad(page, left); page_column(page) < left + widths[i];)
                page_put(page, STYLE_FAINT, L'─');
        page_end(page);
    }
}
