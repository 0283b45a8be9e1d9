// Advice names CUDA's functions as CUDA C++ and the Runtime API spell them. For a program in Numba, or for a call of
// the driver API, those names are replaced when the message is put into words, in whichever language.
#pragma once
#include "base/text.h"

// Each is the msgid of a message whose one value is to be spelt so.
#define SPELLING_NUMBA "%s [Numba]"
#define SPELLING_DRIVER "%s [driver API]"

void message_respell(char *array, size_t size, const char *spelling); // a second time changes nothing
void message_respell_for(char *array, size_t size, const char *file); // if that is a Python file

// For message.c. False, and nothing is added, if the msgid is neither of the two.
bool respell_add(Text *words, const char *msgid, const char *value);
