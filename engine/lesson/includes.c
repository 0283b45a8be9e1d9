// It does not tell code from comments and strings, so that neither can hide a directive from it.
#include "lesson/includes.h"

#include "base/file.h"

#define BLANKS " \t\f\v"

#define LETTERS "abcdefghijklmnopqrstuvwxyz_"

// Without the line ends that a backslash takes back. `lines` gets the number of the line that each byte came from.
static char *spliced(Arena *arena, const char *text, int **lines) {
    char *joined = arena_alloc(arena, strlen(text) + 1), *end = joined;
    *lines = ARENA_NEW(arena, int, strlen(text) + 1);
    for (int line = 1; *text; line += *text++ == '\n') {
        const char *next = text + 1 + (*text == '\\' ? strspn(text + 1, BLANKS) : 0);
        if (*text == '\\' && (*next == '\n' || *next == '\r')) {
            text = next + text_starts(next, "\r\n");
        } else {
            (*lines)[end - joined] = line;
            *end++ = *text;
        }
    }
    return joined;
}

// `ends` says for each byte where the next "*/" ends, which keeps a file full of open comments quick.
static const char *past_gaps(const char *text, const int *ends, const char *at) {
    for (at += strspn(at, BLANKS); text_starts(at, "/*"); at += strspn(at, BLANKS))
        at = text + ends[at - text + 2];
    return at;
}

static int *comment_ends(Arena *arena, const char *text) {
    int length = (int)strlen(text), *ends = ARENA_NEW(arena, int, length + 1);
    ends[length] = length;
    for (int i = length - 1; i >= 0; i--)
        ends[i] = text_starts(text + i, "*/") ? i + 2 : ends[i + 1];
    return ends;
}

// After any line end, since compilers differ on whether a backslash with blanks behind it takes one back.
static bool may_begin_directive(const char *text, const int *lines, const char *at) {
    int line = lines[at - text];
    while (at > text && strchr(BLANKS, at[-1]))
        at--;
    return at == text || lines[at - text - 1] != line || at[-1] == '\r' ||
           (at - text >= 2 && text_starts(at - 2, "*/"));
}

static bool names_a_header(Arena *arena, const Lesson *lesson, const char *operand) {
    if (*operand != '<' && *operand != '"')
        return false;
    const char *name = arena_copy(arena, operand + 1, strcspn(operand + 1, *operand == '<' ? ">\n" : "\"\n"));
    const SourceFile *sources[MOST_SOURCES + 1];
    lesson_sources(lesson, sources);
    for (int i = 0; sources[i]; i++)
        if (text_is(file_name(sources[i]->name), file_name(name)))
            return false;
    return name[0] != '/' && !strstr(name, "..") && !strchr(name, '\\') && !text_ends(name, ".cu");
}

// 0 if there is none.
static int first_forbidden_line(const Lesson *lesson, const SourceFile *source) {
    Arena arena = {0};
    int *lines = NULL, found = 0;
    const char *text = spliced(&arena, text_past_byte_order_mark(source->text), &lines);
    const int *ends = comment_ends(&arena, text);
    for (const char *at = text; !found && *at; at++) {
        if ((*at != '#' && !text_starts(at, "%:")) || !may_begin_directive(text, lines, at))
            continue;
        const char *word = past_gaps(text, ends, at + (*at == '#' ? 1 : 2));
        size_t length = strspn(word, LETTERS);
        if (length <= strlen("include_next") &&
            text_word_index("include include_next import embed", arena_copy(&arena, word, length)) >= 0 &&
            !names_a_header(&arena, lesson, past_gaps(text, ends, word + length)))
            found = lines[at - text];
    }
    arena_free(&arena);
    return found;
}

bool includes_check_answer(const Lesson *lesson, const SourceFile *answer, Error *error) {
    int line = first_forbidden_line(lesson, answer);
    return !line || FAIL_AT(error, ERROR_RUN, answer->name, line,
                            "an answer stands alone, and includes only headers by their plain names, as <stdio.h>");
}

bool includes_check_sources(const Lesson *lesson, Error *error) {
    const SourceFile *sources[MOST_SOURCES + 1];
    lesson_sources(lesson, sources);
    for (int i = 0; sources[i]; i++) {
        int line = sources[i]->joined ? 0 : first_forbidden_line(lesson, sources[i]);
        if (line)
            return FAIL_AT(
                error, ERROR_INPUT, sources[i]->path, line,
                "a lesson's source stands alone, and includes only headers by their plain names, as <stdio.h>");
    }
    return true;
}
