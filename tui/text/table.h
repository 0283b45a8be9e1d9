// A table of a text, whose cells are wrapped until it fits the page.
#pragma once
#include "tui/text/page.h"

typedef struct {
    Line text;
    bool is_flush_right;
} TextCell;

typedef struct {
    TextCell *cells; // row by row; the first row is the heading
    int cell_count, columns;
} TextTable;

void text_table_render(Page *page, const TextTable *table, int indent);
