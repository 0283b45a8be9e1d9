// Source code on a page, coloured if it is CUDA C++ or Python.
#pragma once
#include "tui/text/page.h"

typedef enum { CODE_PLAIN, CODE_CUDA, CODE_PYTHON } CodeLanguage;
CodeLanguage code_language_of(const char *file);

void code_render(Page *page, const char *source, CodeLanguage language, bool numbered);

// The first line of `source`, with its number unless that is 0. Yields the rest.
const char *code_line_render(Page *page, const char *source, CodeLanguage language, int number, bool *in_comment);
void code_line_add(Page *page, const char *source); // only adds it to the open line
