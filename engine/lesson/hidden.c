#include "lesson/hidden.h"

#include "compile/outline.h"

// The opening brace of the next definition of `function` from the token `at` on, in a class too; or 0.
static int next_body(const Outline *outline, int at, const char *function) {
    for (; at < outline->token_count; at++) {
        if (!token_is(outline, at, function))
            continue;
        int after = token_is(outline, at + 1, "<") ? token_closing(outline, at + 1, "<", ">") + 1 : at + 1;
        if (!token_is(outline, after, "("))
            continue;
        after = token_closing(outline, after, "(", ")") + 1;
        while (after < outline->token_count && !strchr("{};()", outline->tokens[after].start[0])) // "const", "-> int"
            after++;
        if (token_is(outline, after, "{"))
            return after;
    }
    return 0;
}

bool source_defines(const char *text, const char *function) {
    Arena arena = {0};
    Outline outline = outline_of(&arena, text);
    bool defines = next_body(&outline, 0, function);
    arena_free(&arena);
    return defines;
}

bool source_hides_line(const char *text, const Exercise *exercise, int line) {
    Arena arena = {0};
    Outline outline = outline_of(&arena, exercise->hidden_count ? text : "");
    bool hides = false;
    for (int i = 0; i < exercise->hidden_count; i++) {
        for (int body = 0; !hides && (body = next_body(&outline, body, exercise->hidden[i]));) {
            int first = outline.tokens[body].line, last = outline.tokens[token_closing(&outline, body, "{", "}")].line;
            hides = first == last ? line == first : first < line && line < last;
        }
    }
    arena_free(&arena);
    return hides;
}
