#include "grade/source_claim.h"

#include "compile/outline.h"

#include <stdlib.h>

static const char *first_mentioned(Arena *arena, const Outline *outline, const char *words) {
    for (char *rest = arena_string(arena, words), *word; (word = strsep(&rest, " "));)
        if (word[0] && outline_mentions(outline, word))
            return word;
    return NULL;
}

// Beyond its own head, it calls something of that name or gives it template arguments.
static bool uses(const Outline *outline, const Item *user, const Item *used) {
    bool in_body = false;
    for (int at = user->first; used->name[0] && at < user->end; at++) {
        in_body |= token_is(outline, at, "{") || user->kind == ITEM_DIRECTIVE;
        if (in_body && outline->tokens[at].start[0] == used->name[0] && token_is(outline, at, used->name) &&
            (token_is(outline, at + 1, "<") || (used->kind != ITEM_OTHER && token_is(outline, at + 1, "("))))
            return true;
    }
    return false;
}

static bool is_used_template(const Outline *outline, const char *name) {
    for (const Item *item = outline->items; item && item < outline->items + outline->item_count; item++)
        for (int i = 0; item->is_template && text_is(item->name, name) && i < outline->item_count; i++)
            if (item->is_kernel || (!text_is(outline->items[i].name, name) && uses(outline, &outline->items[i], item)))
                return true;
    return false;
}

// Marks all that the item leads to, and so itself only if it is recursive.
static void mark_used(const Outline *outline, int index, bool *is_used) {
    for (int i = 0; i < outline->item_count; i++) {
        if (is_used[i] || !uses(outline, &outline->items[index], &outline->items[i]))
            continue;
        is_used[i] = true;
        mark_used(outline, i, is_used);
    }
}

static bool is_recursive_template(Arena *arena, const Outline *outline, int index) {
    bool *is_used = ARENA_NEW(arena, bool, outline->item_count);
    if (outline->items[index].is_template)
        mark_used(outline, index, is_used);
    return is_used[index];
}

// The recursion may lie in a function or a class that it hands the work to.
static bool is_recursive(Arena *arena, const Outline *outline, const char *name) {
    bool *is_used = ARENA_NEW(arena, bool, outline->item_count);
    for (int i = 0; i < outline->item_count; i++)
        if (text_is(outline->items[i].name, name))
            mark_used(outline, i, is_used);
    for (int i = 0; i < outline->item_count; i++)
        if (is_used[i] && is_recursive_template(arena, outline, i))
            return true;
    return false;
}

bool source_recurses_on(const char *source, const char *lines) {
    Arena arena = {0};
    const Outline outline = outline_of(&arena, source);
    bool recurses = false;
    int shift = 0; // by #line, which follows a starter's given parts
    for (int i = 0; i < outline.item_count && !recurses; i++) {
        const Item *item = &outline.items[i];
        const int first = outline.tokens[item->first].line;
        if (item->kind == ITEM_DIRECTIVE && token_is(&outline, item->first + 1, "line"))
            shift = (int)strtol(token_text(&arena, &outline, item->first + 2), NULL, 10) - first - 1;
        const int last = is_recursive_template(&arena, &outline, i) ? outline.tokens[item->end - 1].line : 0;
        for (int line = first; line <= last && !recurses; line++)
            recurses = text_word_index(lines, arena_format(&arena, "%d", line + shift)) >= 0;
    }
    arena_free(&arena);
    return recurses;
}

bool source_claim_holds(const Claim *claim, const char *source, Text *words) {
    if (!claim->writes && !claim->omits && !claim->template && !claim->recursive)
        return true;
    Arena arena = {0};
    Outline outline = outline_of(&arena, source);
    const char *barred = claim->omits ? first_mentioned(&arena, &outline, claim->omits) : NULL;
    size_t before = words->length;
    if (barred)
        text_format(words, M_("Its code has the word %s, which the task rules out."), barred);
    else if (claim->writes && !first_mentioned(&arena, &outline, claim->writes))
        text_format(words, M_("Its code lacks the word %.*s."), (int)strcspn(claim->writes, " "), claim->writes);
    else if (claim->template && !is_used_template(&outline, claim->template))
        text_format(words, M_("It uses no template named %s."), claim->template);
    else if (claim->recursive && !is_recursive(&arena, &outline, claim->recursive))
        text_format(words, M_("Its %s leads to no template that calls itself."), claim->recursive);
    arena_free(&arena);
    return words->length == before;
}
