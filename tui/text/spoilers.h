// Hides the results that a theory quotes, which would answer a question before it is asked.
#pragma once
#include "tui/text/page.h"

// The theory with one "?" for each result, since even its number of digits would tell. The results are those that the
// theory marks. If it marks none, they are its times, rates and speed-ups.
Page spoilers_page(const char *theory, int width);
bool spoilers_are_in(const char *theory); // so that such a page hides something
