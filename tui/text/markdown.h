// CommonMark with tables, on a page.
#pragma once
#include "tui/text/page.h"

// If the open line holds a marker such as "1. ", the first paragraph follows it and the text stays indented under it.
void markdown_render(Page *page, const char *markdown);

// The same with a "?" for each result that is marked, as in "takes [31](?) µs". False if none is.
bool markdown_render_hiding(Page *page, const char *markdown);
