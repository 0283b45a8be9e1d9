// A given function is only declared where the answer had it. Its definition follows the answer, out of reach of the
// answer's macros, and with private copies of the starter's helpers that it calls.
#include "lesson/given.h"

#include "compile/outline.h"

typedef enum {
    PART_UNUSED,   // by the given parts
    PART_LEARNERS, // the solution differs from the starter in it
    PART_GIVEN,
    PART_HELPER, // a function that a given part needs
    PART_NEEDED, // anything else that one needs: the answer's own counts, if it has one
} Part;

typedef struct {
    Arena *arena;
    const Exercise *exercise;
    Outline starter, solution, answer;
    bool knows_learners; // parts, which it does not where the starter stands in for the solution
    Part *parts;         // by the starter's item
    Text text;
} Completion;

static bool is_given(const Completion *c, const Item *item) {
    return item->kind != ITEM_DIRECTIVE && item->name[0] && text_word_index(c->exercise->given, item->name) >= 0;
}

static void mark_needs(Completion *c, const Item *user) {
    for (int i = 0; i < c->starter.item_count; i++) {
        const Item *item = &c->starter.items[i];
        if (c->parts[i] != PART_UNUSED || !item->name[0] || !item_mentions(&c->starter, user, item->name))
            continue;
        bool can_be_renamed =
            c->knows_learners && item->kind == ITEM_FUNCTION && !item->is_kernel && !text_is(item->name, "operator");
        c->parts[i] = can_be_renamed ? PART_HELPER : PART_NEEDED;
        mark_needs(c, item);
    }
}

static void find_parts(Completion *c) {
    c->knows_learners = c->exercise->measures ? !text_is(c->exercise->measures, "{}")
                                              : !sources_equal(c->starter.text, c->solution.text);
    c->parts = ARENA_NEW(c->arena, Part, c->starter.item_count);
    for (int i = 0; i < c->starter.item_count; i++)
        c->parts[i] = is_given(c, &c->starter.items[i])                                    ? PART_GIVEN
                      : outline_same_item(&c->solution, &c->starter, &c->starter.items[i]) ? PART_UNUSED
                                                                                           : PART_LEARNERS;
    for (int i = 0; i < c->starter.item_count; i++)
        if (c->parts[i] == PART_GIVEN)
            mark_needs(c, &c->starter.items[i]);
}

static bool is_include(const Outline *outline, const Item *item) {
    return item->kind == ITEM_DIRECTIVE && token_is(outline, item->first + 1, "include");
}

// Whether the answer has them all as they were, with no directive or overload that could change their meaning.
static bool is_intact(const Completion *c) {
    for (int i = 0; i < c->starter.item_count; i++)
        if (c->parts[i] >= PART_GIVEN && !outline_same_item(&c->answer, &c->starter, &c->starter.items[i]))
            return false;
    int directives = 0;
    for (int at = 0; at < c->answer.token_count; at++)
        directives += token_is(&c->answer, at, "#") && !token_is(&c->answer, at + 1, "include") &&
                      !token_is(&c->answer, at + 1, "pragma");
    for (int i = 0; i < c->answer.item_count; i++) {
        const Item *item = &c->answer.items[i];
        bool is_starters = outline_same_item(&c->starter, &c->answer, item);
        if (is_given(c, item) && !is_starters)
            return false;
        directives -= is_starters && item->kind == ITEM_DIRECTIVE && item->name[0];
    }
    return directives <= 0;
}

// As a declaration or as a macro.
static bool answer_has(const Completion *c, const char *name) {
    for (int i = 0; c->answer.items && i < c->answer.item_count; i++)
        if (text_is(c->answer.items[i].name, name))
            return true;
    return false;
}

// It may also be an enum's constant, or come from a macro. A function's own variable of that name does not count.
static bool answer_may_declare(const Completion *c, const char *name) {
    for (int i = 0; i < c->answer.item_count; i++)
        if (!c->answer.items[i].body && item_mentions(&c->answer, &c->answer.items[i], name))
            return true;
    return answer_has(c, name);
}

static const char *parts_that_differ(const Completion *c, bool in_answer) {
    const char *names = NULL, *last = NULL;
    for (int i = 0; i < c->starter.item_count; i++) {
        if (c->parts[i] != PART_GIVEN || outline_same_item(&c->answer, &c->starter, &c->starter.items[i]) ||
            answer_has(c, c->starter.items[i].name) != in_answer)
            continue;
        names = arena_list(c->arena, names, last, false);
        last = c->starter.items[i].name;
    }
    return arena_list(c->arena, names, last, true);
}

// On one line, and for a function without its body.
static void add_declaration(Completion *c, const Item *item) {
    outline_add_tokens(&c->starter, item->first, item->body ? item->body : item->end, &c->text);
    text_add(&c->text, item->body ? ";" : "");
}

static void add_answer(Completion *c) {
    const char *at = c->answer.text;
    for (const Item *item = c->answer.items; item && item < c->answer.items + c->answer.item_count; item++) {
        if (!is_given(c, item))
            continue;
        text_append(&c->text, at, (size_t)(c->answer.tokens[item->first].start - at));
        for (int i = 0; i < c->starter.item_count; i++)
            if (c->parts[i] == PART_GIVEN && text_is(c->starter.items[i].name, item->name))
                add_declaration(c, &c->starter.items[i]);
        for (at = c->answer.tokens[item->first].start; at < token_end(&c->answer, item->end - 1); at++)
            text_add(&c->text, *at == '\n' ? "\n" : "");
    }
    text_format(&c->text, "%s\n\n", at);
}

// A macro may stand for what the learner is to write, or for one of the starter's constants.
static bool macro_stays(const Completion *c, const char *name) {
    for (int i = 0; i < c->starter.item_count; i++) {
        const Item *item = &c->starter.items[i];
        if (text_is(item->name, name) &&
            (c->parts[i] == PART_LEARNERS ||
             (c->parts[i] == PART_NEEDED && item->kind != ITEM_DIRECTIVE && !item->is_kernel)))
            return true;
    }
    return false;
}

static void end_macros(Completion *c) {
    for (int at = 0; at + 2 < c->answer.token_count; at++) {
        const Token *token = &c->answer.tokens[at + 2];
        if (!token_is(&c->answer, at, "#") || !token_is(&c->answer, at + 1, "define") || !token->is_word)
            continue;
        const char *name = arena_copy(c->arena, token->start, (size_t)token->length);
        if (!macro_stays(c, name))
            text_format(&c->text, "#undef %s\n", name);
    }
}

static bool follows_answer(const Completion *c, int index) {
    const Item *item = &c->starter.items[index];
    switch (c->parts[index]) {
    case PART_GIVEN: return item->body || !outline_find(&c->answer, item->name);
    case PART_HELPER: return true;
    case PART_NEEDED: return item->kind == ITEM_DIRECTIVE || !answer_may_declare(c, item->name);
    default: return is_include(&c->starter, item);
    }
}

// A finding in it then points at the answer's own copy.
static void add_definition(Completion *c, const Item *item) {
    const Item *own = outline_same_item(&c->answer, &c->starter, item);
    own = own || !item->name[0] ? own : outline_find(&c->answer, item->name);
    const char *start = c->starter.tokens[item->first].start;
    if (own)
        text_format(&c->text, "#line %d\n", c->answer.tokens[own->first].line);
    text_format(&c->text, "%.*s\n", (int)(token_end(&c->starter, item->end - 1) - start), start);
}

static void add_definitions(Completion *c) {
    for (int i = 0; i < c->starter.item_count; i++) {
        const Item *item = &c->starter.items[i];
        if (c->parts[i] == PART_HELPER)
            text_format(&c->text, "#define %s given_%s\n", item->name, item->name);
        if (follows_answer(c, i))
            add_definition(c, item);
    }
}

Completed given_complete(Arena *arena, const Exercise *exercise, const char *answer) {
    if (!exercise->given)
        return (Completed){.text = answer};
    Completion c = {.arena = arena,
                    .exercise = exercise,
                    .starter = outline_by_name(arena, exercise->variant.source.text),
                    .solution = outline_by_name(arena, exercise->solution.text),
                    .answer = outline_by_name(arena, answer)};
    find_parts(&c);
    if (is_intact(&c))
        return (Completed){.text = answer};
    add_answer(&c);
    end_macros(&c);
    add_definitions(&c);
    Completed completed = {arena_string(arena, c.text.data), parts_that_differ(&c, true), parts_that_differ(&c, false)};
    text_free(&c.text);
    return completed;
}
