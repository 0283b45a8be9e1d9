// Whether device code declares a variable with no value. Only then is a debug build needed to look for its use.
#include "compile/outline.h"

#include <stdlib.h>

#define NO_LOCAL "__shared__ extern static typedef using return goto delete throw case"

static bool marks_device_code(const Outline *outline, int at) {
    if (token_is(outline, at, "__global__") || token_is(outline, at, "__device__"))
        return true;
    for (const Item *item = outline->items;
         item && outline->tokens[at].is_word && item < outline->items + outline->item_count; item++)
        if (item->kind == ITEM_DIRECTIVE && item->name[0] && token_is(outline, at, item->name) &&
            (item_mentions(outline, item, "__global__") || item_mentions(outline, item, "__device__")))
            return true;
    return false;
}

// Do the tokens before `end` read as "float sum", "*p" or ", cells[4]"?
static bool ends_declarator(const Outline *outline, int end) {
    int name = end - 1;
    for (int depth = 0; name > 0 && (depth || token_is(outline, name, "]")); name--)
        depth += token_is(outline, name, "]") - token_is(outline, name, "[");
    return name > 0 && outline->tokens[name].is_word &&
           (outline->tokens[name - 1].is_word || token_is(outline, name - 1, "*") || token_is(outline, name - 1, ">") ||
            token_is(outline, name - 1, ","));
}

static bool body_leaves_unset(Arena *arena, const Outline *outline, int first, int last) {
    bool has_value = false, is_local = true;
    for (int at = first, depth = 0; at <= last; at++) {
        const char *text = token_text(arena, outline, at);
        bool ends_statement = text_word_index("; { }", text) >= 0,
             ends_name = text_is(text, ";") || (text_is(text, ",") && !depth);
        if (ends_name && is_local && !has_value && ends_declarator(outline, at))
            return true;
        if (text_is(text, "{") && token_is(outline, at - 1, "=")) {
            at = token_closing(outline, at, "{", "}");
            continue;
        }
        depth = ends_statement && !text_is(text, ";") ? 0 : depth + text_is(text, "(") - text_is(text, ")");
        has_value = !ends_statement && !ends_name && (has_value || text_is(text, "="));
        is_local = ends_statement || (is_local && text_word_index(NO_LOCAL, text) < 0);
    }
    return false;
}

bool source_may_leave_unset(const char *text) {
    Arena arena = {0};
    Outline outline = outline_of(&arena, text);
    bool may = false, is_device = false;
    for (int at = 0; at < outline.token_count && !may; at++) {
        is_device = !token_is(&outline, at, ";") && (is_device || marks_device_code(&outline, at));
        if (!is_device || !token_is(&outline, at, "{"))
            continue;
        int last = token_closing(&outline, at, "{", "}");
        may = body_leaves_unset(&arena, &outline, at, last);
        is_device = false;
        at = last;
    }
    arena_free(&arena);
    return may;
}

bool source_may_make_nans(const char *text) {
    Arena arena = {0};
    Outline outline = outline_of(&arena, text);
    bool may = false;
    for (int at = 0; at < outline.token_count && !may; at++) {
        const char *token = token_text(&arena, &outline, at);
        may = strcasestr(token, "nan") || strcasestr(token, "0x7f") ||
              (token_is(&outline, at - 1, "/") && token[0] == '0' && strtod(token, NULL) == 0);
    }
    arena_free(&arena);
    return may;
}
