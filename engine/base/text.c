#include "base/text.h"

#include "base/arena.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { CONTROL_PICTURES = 0x2400, REPLACEMENT = 0xfffd, LONGEST_COMPARED = 64 };

static void reserve(Text *text, size_t more) {
    if (text->data && text->length + more < text->capacity)
        return;
    text->capacity = 2 * (text->length + more) + 64;
    text->data = must(realloc(text->data, text->capacity));
}

void text_append(Text *text, const char *bytes, size_t length) {
    reserve(text, length);
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    if (message_is_in(format)) {
        message_pack(text, false, format, arguments);
        return;
    }
    char *piece = NULL;
    int length = vasprintf(&piece, format, arguments);
    if (length < 0)
        abort();
    text_append(text, piece, (size_t)length);
    free(piece);
}

void text_format(Text *text, const char *format, ...) {
    TEXT_FORMAT_REST(text, format);
}

void text_print(char *array, size_t size, const char *format, ...) {
    Text text = {0};
    TEXT_FORMAT_REST(&text, format);
    message_store(array, size, text_string(&text));
    text_free(&text);
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

void text_use_utf8(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
}

wchar_t text_visible(wchar_t character) {
    if (character == L'\n' || character == L'\t')
        return character;
    if (character >= 0 && character < L' ')
        return CONTROL_PICTURES + character;
    bool reorders = (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
    return reorders || wcwidth(character) < 0 ? REPLACEMENT : character;
}

// Nearly all text is of this kind, and the C library is slow to say so.
static bool is_plain(char byte) {
    return (byte >= ' ' && byte <= '~') || byte == '\n';
}

wchar_t text_next(const char **cursor, const char *end) {
    if (*cursor < end && is_plain(**cursor))
        return (unsigned char)*(*cursor)++;
    wchar_t character = 0;
    size_t length = mbrtowc(&character, *cursor, (size_t)(end - *cursor), &(mbstate_t){0});
    bool broken = length > MB_LEN_MAX;
    *cursor += broken || length == 0 ? 1 : length;
    return broken ? REPLACEMENT : text_visible(character);
}

void text_add_clean(Text *text, const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end;) {
        const char *start = bytes;
        while (bytes < end && is_plain(*bytes))
            bytes++;
        text_append(text, start, (size_t)(bytes - start));
        if (bytes == end)
            return;
        char encoded[MB_LEN_MAX];
        size_t size = wcrtomb(encoded, text_next(&bytes, end), &(mbstate_t){0});
        if (size <= MB_LEN_MAX)
            text_append(text, encoded, size);
    }
}

int text_width(const char *string) {
    Arena arena = {0};
    string = message_is_in(string) ? message_shown(&arena, string) : string;
    int width = 0;
    for (const char *end = string + strlen(string); string < end;)
        width += abs(wcwidth(text_next(&string, end)));
    arena_free(&arena);
    return width;
}

bool text_ends(const char *string, const char *suffix) {
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && text_is(string + length - tail, suffix);
}

int text_word_index(const char *words, const char *word) {
    size_t wanted = strlen(word);
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, " ");
        if (length == wanted && memcmp(words, word, length) == 0)
            return index;
        words += length + strspn(words + length, " ");
    }
    return -1;
}

// Edits that turn one word into the other; swapping two neighbours counts as one.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    if (a_length >= LONGEST_COMPARED || b_length >= LONGEST_COMPARED)
        return SIZE_MAX;
    unsigned char cost[LONGEST_COMPARED][LONGEST_COMPARED] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j) {
                best =
                    cost[i - 1][j - 1] + (size_t)(tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
                best = cost[i - 1][j] < best ? cost[i - 1][j] + 1U : best;
                best = cost[i][j - 1] < best ? cost[i][j - 1] + 1U : best;
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] && cost[i - 2][j - 2] < best)
                best = cost[i - 2][j - 2] + 1U;
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

// As "cols" is for "columns", and "args" for "arguments".
static bool is_short_for(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t found = 0;
    for (size_t i = 0; i < b_length && found < a_length; i++)
        found += a[found] == b[i];
    return a_length >= 3 && found == a_length && memcmp(a, b, 3) == 0;
}

void error_unknown(Error *error, const char *what, const char *word, const char *words) {
    Text all = {0};
    const char *nearest = NULL;
    size_t least = strlen(word) / 3 + 1, nearest_length = 0;
    while (*words) {
        size_t length = strcspn(words, " ");
        size_t distance = edit_distance(word, strlen(word), words, length);
        if (distance < least || (!nearest && (is_short_for(word, strlen(word), words, length) ||
                                              is_short_for(words, length, word, strlen(word))))) {
            least = distance < least ? distance : least;
            nearest = words;
            nearest_length = length;
        }
        text_format(&all, "%s%.*s", all.length ? ", " : "", (int)length, words);
        words += length + strspn(words + length, " ");
    }
    Arena arena = {0};
    what = message_is_in(what) ? what : arena_format(&arena, M_("unknown %s"), what);
    if (nearest)
        error_fill(error, ERROR_INPUT, NULL, NULL, 0, "%s \"%.80s\"; did you mean \"%.*s\"?", what, word,
                   (int)nearest_length, nearest);
    else if (all.length)
        error_fill(error, ERROR_INPUT, NULL, NULL, 0, "%s \"%.80s\"; the choices are %s", what, word, all.data);
    else
        error_fill(error, ERROR_INPUT, NULL, NULL, 0, "%s \"%.80s\"", what, word);
    arena_free(&arena);
    text_free(&all);
}

Label label_count(uint64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    Label label = {{0}};
    for (int from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0)
            label.text[to++] = ',';
        label.text[to++] = digits[from];
    }
    return label;
}

Label label_bytes(double bytes) {
    static const char *const units[] = {NULL, "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    Label label;
    if (unit)
        snprintf(label.text, sizeof label.text, "%.*f %s", bytes < 100, bytes, units[unit]);
    else
        text_print(label.text, sizeof label.text, MP_("%.0f byte", "%.0f bytes", fmax(round(bytes), 0)), bytes);
    return label;
}

Label label_time(double microseconds) {
    static const char *const units[] = {"µs", "ms", "s"};
    double value = microseconds;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    Label label;
    snprintf(label.text, sizeof label.text, "%.*f %s", (value < 99.95) + (value < 9.995), value, units[unit]);
    return label;
}
