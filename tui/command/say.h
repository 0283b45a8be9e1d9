// The commands' only way to write. Whatever passes here is text, and cannot steer the terminal.
#pragma once
#include "tui/text/page.h"

#include <jansson.h>
#include <stdio.h>

#define JSON_FOR_SCRIPTS (JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7))

void say(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);
int say_error(const Error *error); // yields its exit code
void say_json(json_t *json);       // releases it
int say_width(void);               // of stdout, within what reads well
void say_page(Page *page);         // frees it
