#include "lesson/prose.h"

#include "base/language.h"
#include "base/text.h"

static bool translates;
static _Thread_local Paragraphs *collected;

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

static const char *past_spaces(const char *line) {
    return line + strspn(line, " ");
}

static bool is_blank(const char *line) {
    return !*past_spaces(line) || *past_spaces(line) == '\n';
}

static bool is_fence(const char *line) {
    return text_starts(past_spaces(line), "```") || text_starts(past_spaces(line), "~~~");
}

// An item of a list, a row of a table, a heading or a quotation.
static bool begins_block(const char *line) {
    line = past_spaces(line);
    const char *number_end = line + strspn(line, "0123456789");
    return strchr("|#>", *line) || (strchr("-*+", *line) && line[1] == ' ') ||
           (number_end > line && text_starts(number_end, ". "));
}

// `line` is the first within a block. Yields its closing fence.
static const char *end_of_block(const char *line) {
    while (*line && !is_fence(line))
        line = next_line(line);
    return line;
}

typedef struct {
    const char *at;
    bool in_diagram; // what was taken last is one, and its closing fence is still to come
} Cursor;

// Takes the next paragraph, and copies what comes before it. Its lines are joined, so that wrapping them anew keeps its
// translation. False at the end of the text.
static bool take_paragraph(Cursor *cursor, Text *skipped, Text *paragraph) {
    const char *at = cursor->in_diagram ? next_line(next_line(cursor->at)) : cursor->at;
    while (*at && (is_blank(at) || is_fence(at))) {
        const char *first = next_line(at), *end = is_fence(at) ? end_of_block(first) : at;
        if (*end && end > first + 1 && text_starts(past_spaces(at) + 3, "text\n")) {
            text_append(skipped, cursor->at, (size_t)(first - cursor->at));
            text_append(paragraph, first, (size_t)(end - 1 - first));
            *cursor = (Cursor){end - 1, true};
            return true;
        }
        at = next_line(end);
    }
    text_append(skipped, cursor->at, (size_t)(past_spaces(at) - cursor->at));
    for (const char *before = NULL; !is_blank(at) && !is_fence(at); before = at, at = next_line(at)) {
        const bool keeps_break = before && (begins_block(at) || *past_spaces(before) == '#' ||
                                            text_ends(paragraph->data, "  ") || text_ends(paragraph->data, "\\"));
        const char *start = keeps_break ? at : past_spaces(at);
        text_add(paragraph, keeps_break ? "\n" : before ? " " : "");
        text_append(paragraph, start, strcspn(start, "\n"));
    }
    *cursor = (Cursor){at - (paragraph->length && at[-1] == '\n'), false};
    return paragraph->length;
}

void paragraphs_add(Paragraphs *paragraphs, const char *text, int line) {
    Text skipped = {0}, paragraph = {0};
    for (Cursor cursor = {text, false}; take_paragraph(&cursor, &skipped, &paragraph); text_free(&paragraph))
        *ARENA_PUSH(&paragraphs->arena, paragraphs->items, paragraphs->count) =
            (Paragraph){arena_string(&paragraphs->arena, paragraph.data), line, cursor.in_diagram};
    text_free(&skipped);
}

void prose_use_translations(bool wanted) {
    translates = wanted;
}

void prose_collect(Paragraphs *into) {
    collected = into;
}

const char *prose_take(Arena *arena, const char *text, int line) {
    if (collected)
        paragraphs_add(collected, text, line);
    if (!translates || text_is(language_now(), "en"))
        return text;
    Text whole = {0}, paragraph = {0};
    bool has_any = false;
    for (Cursor cursor = {text, false}; take_paragraph(&cursor, &whole, &paragraph); text_free(&paragraph)) {
        const char *words = language_translate(COURSE_DOMAIN, paragraph.data, NULL, 0);
        has_any |= words != paragraph.data;
        text_add_clean(&whole, words, strlen(words));
    }
    text = has_any ? arena_string(arena, whole.data) : text;
    text_free(&whole);
    return text;
}
