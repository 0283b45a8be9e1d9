// Growing strings, text that is safe to show, and numbers as people read them.
#pragma once
#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <wchar.h>

typedef struct Text {
    char *data; // NULL until something is added
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
// The format may have messages in it, here and in all that is built on these.
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_format_list(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void text_print(char *array, size_t size, const char *format, ...) PRINTF_LIKE(3, 4); // as snprintf

// In a function whose parameters end with `format, ...`.
#define TEXT_FORMAT_REST(text, format)                                                                                 \
    do {                                                                                                               \
        va_list rest;                                                                                                  \
        va_start(rest, format);                                                                                        \
        text_format_list(text, format, rest);                                                                          \
        va_end(rest);                                                                                                  \
    } while (0)
const char *text_string(const Text *text);
void text_free(Text *text);

// All text in this program is UTF-8. Call once, first.
void text_use_utf8(void);

// Takes one character from [*cursor, end). Control characters other than newline and tab, and bytes that are no UTF-8,
// come out as visible stand-ins: this is the one gate between foreign text and a terminal.
wchar_t text_next(const char **cursor, const char *end);
wchar_t text_visible(wchar_t character);
void text_add_clean(Text *text, const char *bytes, size_t length);
int text_width(const char *string); // as it is shown

static inline bool text_is(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}
static inline bool text_starts(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}
static inline const char *text_past_byte_order_mark(const char *string) {
    return string + (text_starts(string, "\xef\xbb\xbf") ? 3 : 0);
}
bool text_ends(const char *string, const char *suffix);

// The position of `word` among the space-separated `words`, or -1.
int text_word_index(const char *words, const char *word);

// Fails with the word, and the nearest of the space-separated `choices`, or else all of them. `what` is a message such
// as "unknown option", or the bare name of a key or a parameter.
#define FAIL_UNKNOWN(error, what, word, choices) (error_unknown(error, what, word, choices), false)
void error_unknown(Error *error, const char *what, const char *word, const char *words);

// A short string by value, so that it can stand in a printf's arguments.
typedef struct {
    char text[72];
} Label;

Label label_count(uint64_t count); // 1,048,576
Label label_bytes(double bytes);   // 1.5 GiB
Label label_time(double microseconds);
