// CommonMark on a page.
#pragma once
#include "tui/text/page.h"

// If the open line holds a marker such as "1. ", the first paragraph follows it and the text stays indented under it.
void markdown_render(Page *page, const char *markdown);
