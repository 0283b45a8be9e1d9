// Source code on a page, coloured if it is CUDA C++.
#pragma once
#include "tui/text/page.h"

void code_render(Page *page, const char *source, bool is_cuda, bool numbered);
