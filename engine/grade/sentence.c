#include "grade/sentence.h"

#include "grade/figures.h"

#include <ctype.h>

static const int64_t FAR_ABOVE = (int64_t)1 << 40; // any figure of an exercise

// Of "a && b && c", the first part that is false.
static const char *false_part(Arena *arena, const char *expression, const Scope *scope) {
    for (const char *start = expression, *at = expression;; at++) {
        if (*at && !text_starts(at, "&&"))
            continue;
        const char *part = arena_copy(arena, start, (size_t)(at - start));
        int64_t value = 0;
        bool whole = !strstr(expression, "||") && expression_value(part, scope, &value, &(Error){0});
        if (whole && !value)
            return part + strspn(part, " ");
        if (!*at)
            return expression;
        start = whole ? at + 2 : start;
    }
}

static size_t word_length(const char *at) {
    return isalpha((unsigned char)*at) ? strcspn(at, " \t\n()!<>=&|+-*/%^,") : 1;
}

void sentence_of_claim(const char *expression, const Scope *scope, Text *words) {
    Arena arena = {0};
    text_add(words, M_("Not so here:") " ");
    for (const char *at = false_part(&arena, expression, scope); *at;) {
        size_t length = word_length(at);
        char *name = arena_copy(&arena, at, length);
        int64_t value = 0;
        bool known = scope_get(scope, name, &value);
        for (char *mark = name; known && (mark = strchr(mark, '_'));)
            *mark = ' ';
        text_add(words, name);
        if (known)
            text_format(words, " (%s%s)", value < 0 ? "-" : "",
                        label_count(value < 0 ? 0 - (uint64_t)value : (uint64_t)value).text);
        at += length;
    }
    arena_free(&arena);
}

static bool holds_with(const char *expression, Scope *scope, const char *name, int64_t value) {
    int64_t holds = 0;
    scope_set(scope, name, value);
    return expression_value(expression, scope, &holds, &(Error){0}) && holds;
}

// The value nearest to the figure's own, on the way to `far`, for which it holds; or -1. An equation is taken for a
// bound on the way there.
static int64_t nearest_value(Arena *arena, const char *expression, Scope scope, const char *name, int64_t far) {
    int64_t own = 0;
    scope_get(&scope, name, &own);
    for (const char *sign = "<>"; *sign; sign++) {
        char *bound = arena_string(arena, expression), *equals = strstr(bound, "==");
        if (equals)
            *equals = *sign;
        if (holds_with(bound, &scope, name, own) || !holds_with(bound, &scope, name, far))
            continue;
        int64_t fails = own, holds = far;
        for (int64_t middle; (middle = fails + (holds - fails) / 2) != fails && middle != holds;)
            *(holds_with(bound, &scope, name, middle) ? &holds : &fails) = middle;
        if (holds_with(expression, &scope, name, holds))
            return holds;
    }
    return -1;
}

// False if no other value of this figure would do.
static bool add_demand(Arena *arena, const char *expression, const Scope *scope, const char *name, const char *figure,
                       Text *words) {
    int64_t fewer = nearest_value(arena, expression, *scope, name, 0),
            wanted = fewer >= 0 ? fewer : nearest_value(arena, expression, *scope, name, FAR_ABOVE);
    Scope other = *scope;
    if (wanted == 0)
        text_format(words, M_("%s, and the task allows none."), figure);
    else if (wanted > 0)
        text_format(words,
                    !holds_with(expression, &other, name, fewer >= 0 ? wanted - 1 : wanted + 1)
                        ? M_("%s, and the task asks for %s.")
                    : fewer >= 0 ? M_("%s, and the task allows at most %s.")
                                 : M_("%s, and the task asks for at least %s."),
                    figure, label_count((uint64_t)wanted).text);
    return wanted >= 0;
}

// It tells of the first figure that alone could make it true, or else of all.
void sentence_of_requirement(const char *expression, const Scope *scope, const Scope *settings, Text *words) {
    Arena arena = {0};
    Text all = {0};
    const char *part = false_part(&arena, expression, scope);

    bool is_told = false;
    for (const char *at = part; *at && !is_told; at += word_length(at)) {
        const char *name = arena_copy(&arena, at, word_length(at));
        int64_t value = 0;
        Text figure = {0};
        if (scope_get(settings, name, &value) || !scope_get(scope, name, &value) || !figure_tell(name, value, &figure))
            continue;
        text_format(&all, "%s%s.", all.length ? " " : "", figure.data);
        is_told = add_demand(&arena, part, scope, name, figure.data, words);
        text_free(&figure);
    }
    if (!is_told)
        text_add(words, all.length ? all.data : M_("It does not do what the task asks."));
    text_free(&all);
    arena_free(&arena);
}
