// A source's object-like macros: which are integers, and the source with other values for them.
#include "compile/outline.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    int at, end;        // the name's token, and the one after the body
    bool is_certain;    // no #if can pass it over, unless the macro is defined already
    bool is_guard;      // against being included twice
    const char *suffix; // of an integer literal, as "u" in 16u; NULL if the body is anything else
    int64_t value;
} Define;

static bool is_directive(const Outline *outline, int at, const char *word) {
    return token_is(outline, at, "#") && token_is(outline, at + 1, word) && outline->tokens[at].directive &&
           (!at || outline->tokens[at - 1].directive != outline->tokens[at].directive);
}

static void read_integer(Arena *arena, const Outline *outline, Define *define) {
    int first = define->at + 1, end = define->end;
    for (; end - first > 2 && token_is(outline, first, "(") && token_is(outline, end - 1, ")"); end--)
        first++;
    bool is_negative = end - first == 2 && token_is(outline, first, "-");
    first += is_negative;
    if (end - first != 1 || !isdigit((unsigned char)outline->tokens[first].start[0]))
        return;
    char *digits = arena_string(arena, token_text(arena, outline, first)), *rest = NULL;
    for (char *mark; (mark = strchr(digits, '\''));)
        memmove(mark, mark + 1, strlen(mark));
    bool is_binary = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'b';
    errno = 0;
    define->value = strtoll(digits + (is_binary ? 2 : 0), &rest, is_binary ? 2 : 0) * (is_negative ? -1 : 1);
    define->suffix = !errno && !rest[strspn(rest, "uUlL")] ? rest : NULL;
}

// Those within functions too, which the outline's items leave out.
static int read_defines(Arena *arena, const Outline *outline, Define **defines) {
    int count = 0, depth = 0;
    for (int at = 0; at + 2 < outline->token_count; at++) {
        depth += is_directive(outline, at, "if") + is_directive(outline, at, "ifdef") +
                 is_directive(outline, at, "ifndef") - is_directive(outline, at, "endif");
        if (!is_directive(outline, at, "define") || *token_end(outline, at + 2) == '(' ||
            outline->tokens[at + 2].directive != outline->tokens[at].directive)
            continue;
        Define define = {.name = token_text(arena, outline, at + 2), .at = at + 2, .end = at + 3};
        while (define.end < outline->token_count &&
               outline->tokens[define.end].directive == outline->tokens[at].directive)
            define.end++;
        bool is_default = is_directive(outline, at - 3, "ifndef") && token_is(outline, at - 1, define.name);
        define.is_certain = depth == is_default;
        read_integer(arena, outline, &define);
        define.is_guard = is_default && define.value == 1 && !is_directive(outline, define.end, "endif");
        *ARENA_PUSH(arena, *defines, count) = define;
    }
    return count;
}

int source_integer_macros(Arena *arena, const char *text, IntegerMacro **macros) {
    Outline outline = outline_of(arena, text_past_byte_order_mark(text));
    Define *defines = NULL;
    int count = 0, define_count = read_defines(arena, &outline, &defines);
    *macros = NULL;
    for (const Define *define = defines; define && define < defines + define_count; define++) {
        bool is_listed = define->suffix && !define->is_guard;
        for (const Define *other = defines; is_listed && other < defines + define_count; other++)
            is_listed = !text_is(other->name, define->name) ||
                        (other >= define && other->suffix && other->value == define->value);
        if (is_listed)
            *ARENA_PUSH(arena, *macros, count) =
                (IntegerMacro){define->name, define->value, outline.tokens[define->at].line};
    }
    return count;
}

static void add_value(Text *text, int64_t value, const char *suffix) {
    text_format(text, value < 0 ? " (%" PRId64 "%s)" : " %" PRId64 "%s", value, suffix ? suffix : "");
}

const char *source_with_defines(Arena *arena, const char *text, const char *const *names, const int64_t *values,
                                int count) {
    if (!count)
        return text;
    Outline outline = outline_of(arena, text_past_byte_order_mark(text));
    Define *defines = NULL;
    int define_count = read_defines(arena, &outline, &defines);
    bool *is_placed = ARENA_NEW(arena, bool, count);
    const char *copied = outline.text;
    Text head = {0}, body = {0};
    for (int d = 0; d < define_count; d++) {
        int i = 0;
        while (i < count && !text_is(names[i], defines[d].name))
            i++;
        if (i == count)
            continue;
        const char *from = token_end(&outline, defines[d].at);
        text_append(&body, copied, (size_t)(from - copied));
        for (copied = token_end(&outline, defines[d].end - 1); from < copied; from++)
            text_add(&body, *from == '\n' ? " \\\n" : "");
        add_value(&body, values[i], defines[d].suffix);
        is_placed[i] |= defines[d].is_certain;
    }
    for (int i = 0; i < count; i++) {
        if (is_placed[i])
            continue;
        text_format(&head, "#define %s", names[i]);
        add_value(&head, values[i], NULL);
        text_add(&head, "\n");
    }
    const char *whole =
        arena_format(arena, "%s%s%s%s", text_string(&head), head.length ? "#line 1\n" : "", text_string(&body), copied);
    text_free(&head);
    text_free(&body);
    return whole;
}
