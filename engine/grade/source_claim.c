#include "grade/source_claim.h"

#include "compile/outline.h"

typedef enum { UNSEEN, ON_PATH, SEEN } Visit;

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

static bool leads_to_recursion(const Outline *outline, int index, Visit *visits) {
    if (visits[index] != UNSEEN)
        return visits[index] == ON_PATH && outline->items[index].is_template;
    visits[index] = ON_PATH;
    for (int i = 0; i < outline->item_count; i++)
        if (uses(outline, &outline->items[index], &outline->items[i]) && leads_to_recursion(outline, i, visits))
            return true;
    visits[index] = SEEN;
    return false;
}

// The recursion may lie in a function or a class that it hands the work to.
static bool is_recursive(Arena *arena, const Outline *outline, const char *name) {
    Visit *visits = ARENA_NEW(arena, Visit, outline->item_count);
    for (int i = 0; i < outline->item_count; i++)
        if (text_is(outline->items[i].name, name) && leads_to_recursion(outline, i, visits))
            return true;
    return false;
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
