// The reader's language, and its gettext catalogues. docs/reference/languages.md says how it is chosen.
#pragma once
#include "base/arena.h"

#include <stdint.h>

// The catalogues of a language: po/LANGUAGE.po and po/course/LANGUAGE.po.
#define INTERFACE_DOMAIN "cudalab"
#define COURSE_DOMAIN "course"

// With NULL it is the environment's. Until this is called, all is in English. No other thread may run meanwhile.
// The process keeps its own locale, so that strerror and numbers stay as scripts expect them.
void language_use(const char *code);

const char *language_now(void);           // as "tr"
const char *language_codes(Arena *arena); // "en" and those that have a catalogue, with spaces between

// As dngettext, or as dgettext where `many` is NULL. With no translation it yields `one` or `many` itself.
const char *language_translate(const char *domain, const char *one, const char *many, uint64_t count);
