#include "tui/text/spoilers.h"

#include "base/typed.h"
#include "tui/text/markdown.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define PHRASES(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { LONGEST_SERIES = 12 };

// Passes what Markdown shows as a space or not at all. A single star may be a product's, as in "2 * s".
static const char *after_gap(const char *at) {
    for (;;) {
        const Lookalike *lookalike = typed_lookalike(at, 1);
        size_t length = lookalike && lookalike->plain == ' ' ? strlen(lookalike->character)
                        : text_starts(at, "**")              ? strlen("**")
                                                             : strspn(at, " \n`");
        if (!length)
            return at;
        at += length;
    }
}

// The end of the first of the phrases that comes next as whole words, or NULL.
static const char *after_any(const char *at, const char *const *phrases) {
    at = after_gap(at);
    for (; *phrases; phrases++) {
        const char *end = at, *wanted = *phrases;
        for (; *wanted && (*end == *wanted || (*wanted == ' ' && *end == '\n')); wanted++)
            end++;
        if (!*wanted && !(isalpha((unsigned char)wanted[-1]) && isalpha((unsigned char)*end)))
            return end;
    }
    return NULL;
}

// A point or a comma belongs to the number only if a digit follows.
static const char *after_number(const char *at) {
    for (at += strspn(at, DIGITS); (*at == '.' || *at == ',') && isdigit((unsigned char)at[1]);)
        at += 1 + strspn(at + 1, DIGITS);
    return at;
}

// A factor counts only in a comparison: "32 times" may be a loop's, and "16x16" a block's. "%8s" is no time.
static bool has_unit(const char *end) {
    const char *factor = after_any(end, PHRASES("x", "×", "times", "%"));
    if (factor)
        return after_any(factor, PHRASES("faster", "slower", "longer", "as fast", "as slow", "as long", "speed-up",
                                         "speedup", "of peak", "of the peak"));
    return (*end != 's' && after_any(end, PHRASES("s", "second", "seconds"))) ||
           after_any(end,
                     PHRASES("ns", "µs", "\u03bcs", "us", "ms", "nanoseconds", "microseconds", "milliseconds", "MB/s",
                             "GB/s", "TB/s", "MiB/s", "GiB/s", "GFLOP", "GFLOPS", "TFLOP", "TFLOPS", "-fold"));
}

// Of numbers that share the last one's unit, as in "2 to 3 µs" or "1, 2 and 3 ms", the end of the last.
static const char *after_series(const char *end) {
    const char *last = end;
    for (int count = 1; count < LONGEST_SERIES; count++) {
        const char *word = after_any(end, PHRASES("to", "and", "or", "against", "-", "–")),
                   *next = word          ? after_gap(word)
                           : *end == ',' ? after_gap(end + 1)
                                         : "";
        if (!isdigit((unsigned char)*next))
            break;
        end = after_number(next);
        last = word ? end : last;
    }
    return last;
}

static const char *without_measurements(Arena *arena, const char *text) {
    char *hidden = ARENA_NEW(arena, char, strlen(text) + 1), *out = hidden;
    for (const char *at = text, *end = NULL; *at; at = end) {
        bool is_number = isdigit((unsigned char)*at), is_name = at > text && isalpha((unsigned char)at[-1]);
        end = is_number ? after_number(at) : at + strcspn(at, DIGITS);
        out = is_number && !is_name && has_unit(after_series(end)) ? stpcpy(out, "?")
                                                                   : mempcpy(out, at, (size_t)(end - at));
    }
    return hidden;
}

Page spoilers_page(const char *theory, int width) {
    Page page = {.width = width};
    if (markdown_render_hiding(&page, theory))
        return page;
    page_free(&page);
    page = (Page){.width = width};
    markdown_render(&page, without_measurements(&page.arena, theory));
    return page;
}

bool spoilers_are_in(const char *theory) {
    Page page = {.width = INT16_MAX};
    bool any = markdown_render_hiding(&page, theory) || !text_is(without_measurements(&page.arena, theory), theory);
    page_free(&page);
    return any;
}
