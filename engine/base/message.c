#include "base/message.h"

#include "base/language.h"
#include "base/respell.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MARK_STEM "\xef\xb7"

enum { MARK = sizeof MARK_BEGIN - 1, MOST_VALUES = 16, DEEPEST = 12 };

const char *message_plural(char *room, const char *one, const char *many, uint64_t count) {
    sprintf(room, MARK_BEGIN "%s" MARK_PLURAL "%s" MARK_PLURAL "%" PRIu64 MARK_END, one, many, count);
    return room;
}

uint64_t message_count(const char *shown) {
    uint64_t count = 0;
    for (; *shown; shown++)
        count = *shown == ',' ? count : 10 * count + (uint64_t)(*shown - '0');
    return count;
}

// Or the end of the string.
static const char *next_mark(const char *at) {
    for (const char *stem = at; (stem = strstr(stem, MARK_STEM)); stem++)
        if (((unsigned char)stem[2] & ~3U) == (unsigned char)MARK_BEGIN[2])
            return stem;
    return at + strlen(at);
}

bool message_is_in(const char *string) {
    return strstr(string, MARK_BEGIN) != NULL;
}

// A conversion of printf's, such as %.*s or %2$d.
typedef struct {
    size_t length;
    int stars; // each takes an argument before the conversion's own
    char letter;
} Conversion;

static Conversion conversion_at(const char *percent) {
    Conversion found = {.length = 1 + strspn(percent + 1, "0123456789$-+#.*hlLjzt")};
    for (size_t i = 0; i < found.length; i++)
        found.stars += percent[i] == '*';
    found.letter = percent[found.length];
    found.length += found.letter != '\0';
    return found;
}

static void add_argument(Text *text, const char *percent, Conversion conversion, va_list *arguments) {
    char format[24];
    snprintf(format, sizeof format, "%.*s", (int)conversion.length, percent);
    va_list copy;
    va_copy(copy, *arguments);
    text_format_list(text, format, copy);
    va_end(copy);
    for (int i = 0; i < conversion.stars; i++)
        (void)va_arg(*arguments, int);
    // NOLINTBEGIN(bugprone-branch-clone): they differ in their types
    if (strchr(format, 'L'))
        (void)va_arg(*arguments, long double);
    else if (strchr("aefgAEFG", conversion.letter))
        (void)va_arg(*arguments, double);
    else if (strchr("sp", conversion.letter))
        (void)va_arg(*arguments, const void *);
    else if (strpbrk(format, "ljzt") && conversion.letter != 'c')
        (void)va_arg(*arguments, int64_t);
    else if (conversion.letter != '%')
        (void)va_arg(*arguments, int);
    // NOLINTEND(bugprone-branch-clone)
}

// Values are numbered as printf's arguments are, so a star has an empty one.
static void add_values(Text *text, const char *at, const char *end, va_list *arguments) {
    while ((at = memchr(at, '%', (size_t)(end - at)))) {
        Conversion conversion = conversion_at(at);
        for (int i = 0; conversion.letter != '%' && i <= conversion.stars; i++)
            text_add(text, MARK_VALUE);
        if (conversion.letter != '%')
            add_argument(text, at, conversion, arguments);
        at += conversion.length;
    }
    text_add(text, MARK_END);
}

static void pack_parts(Text *text, const char *at, va_list *arguments) {
    while (*at) {
        const char *end = at + 1;
        if (text_starts(at, MARK_BEGIN)) {
            const char *plural = next_mark(at + MARK);
            end = strstr(at, MARK_END);
            text_append(text, at, (size_t)(end - at));
            add_values(text, plural < end ? plural : at, end, arguments);
            end += MARK;
        } else if (*at == '%') {
            add_argument(text, at, conversion_at(at), arguments);
            end = at + conversion_at(at).length;
        } else {
            text_append(text, at, 1);
        }
        at = end;
    }
}

void message_pack(Text *text, bool whole, const char *format, va_list arguments) {
    va_list rest;
    va_copy(rest, arguments);
    if (whole && !message_is_in(format) && !text_is(format, "%s")) {
        text_add(text, MARK_BEGIN);
        text_add(text, format);
        add_values(text, format, format + strlen(format), &rest);
    } else {
        pack_parts(text, format, &rest);
    }
    va_end(rest);
}

// A msgid may come from another machine, and a translation from anyone, so printf sees neither. Only a translation may
// number its values: a msgid that repeated them could grow without bounds.
static void fill_in(Text *words, const char *format, bool translated, const Text *values) {
    for (long next = 0;;) {
        size_t plain = strcspn(format, "%");
        text_append(words, format, plain);
        format += plain;
        if (!*format)
            return;
        Conversion conversion = conversion_at(format);
        char *after = NULL;
        long number = strtol(format + 1, &after, 10);
        if (conversion.letter == '%') {
            text_add(words, "%");
        } else {
            next += conversion.stars + 1;
            number = translated && *after == '$' ? number : next;
            text_add(words, number >= 1 && number <= MOST_VALUES ? text_string(&values[number - 1]) : "");
        }
        format += conversion.length;
    }
}

// The text from the mark at the cursor to the next one.
static const char *take_part(const char **cursor, Text *part) {
    const char *start = *cursor + MARK;
    *cursor = next_mark(start);
    text_append(part, start, (size_t)(*cursor - start));
    return part->data;
}

static void unpack_text(Text *words, const char **cursor, bool translates, int depth);

// Of a message that was cut short, what is there is shown.
static void unpack_message(Text *words, const char **cursor, bool translates, int depth) {
    Text parts[3] = {0}, values[MOST_VALUES] = {0};
    const char *one = take_part(cursor, &parts[0]),
               *many = text_starts(*cursor, MARK_PLURAL) ? take_part(cursor, &parts[1]) : NULL,
               *count = text_starts(*cursor, MARK_PLURAL) ? take_part(cursor, &parts[2]) : "0";
    for (int i = 0; i < MOST_VALUES && text_starts(*cursor, MARK_VALUE); i++) {
        *cursor += MARK;
        unpack_text(&values[i], cursor, translates, depth + 1);
    }
    *cursor += text_starts(*cursor, MARK_END) ? MARK : 0;
    const uint64_t number = strtoull(count, NULL, 10);
    const char *format = translates            ? language_translate(INTERFACE_DOMAIN, one, many, number)
                         : many && number != 1 ? many
                                               : one;
    if (!respell_add(words, one, text_string(values)))
        fill_in(words, format, format != one && format != many, values);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_free(&parts[i]);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        text_free(&values[i]);
}

// Up to the end of the string, or of the value. A mark that is out of place stays, and cleaning makes it visible.
static void unpack_text(Text *words, const char **cursor, bool translates, int depth) {
    for (;;) {
        const char *mark = next_mark(*cursor);
        text_append(words, *cursor, (size_t)(mark - *cursor));
        *cursor = mark;
        if (!*mark || (depth && (text_starts(mark, MARK_VALUE) || text_starts(mark, MARK_END))))
            return;
        if (depth < DEEPEST && text_starts(mark, MARK_BEGIN)) {
            unpack_message(words, cursor, translates, depth);
        } else {
            text_append(words, mark, MARK);
            *cursor += MARK;
        }
    }
}

static char *unpack(Arena *arena, const char *string, bool translates) {
    Text words = {0};
    unpack_text(&words, &string, translates, 0);
    char *kept = arena_string(arena, text_string(&words));
    text_free(&words);
    return kept;
}

char *message_english(Arena *arena, const char *string) {
    return unpack(arena, string, false);
}

char *message_shown(Arena *arena, const char *string) {
    return unpack(arena, string, true);
}

void message_store(char *array, size_t size, const char *string) {
    Arena arena = {0};
    snprintf(array, size, "%s", strlen(string) < size ? string : message_english(&arena, string));
    arena_free(&arena);
}

void message_add_clean(Text *text, const char *string) {
    for (const char *mark; *string; string = mark + (*mark ? MARK : 0)) {
        mark = next_mark(string);
        text_add_clean(text, string, (size_t)(mark - string));
        text_append(text, mark, *mark ? MARK : 0);
    }
}
