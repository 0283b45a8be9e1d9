#include "base/typed.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

static const Lookalike lookalikes[] = {
    {"\u00a0", M_("a no-break space"), ' '},  {"\u202f", M_("a no-break space"), ' '},
    {"\u2007", M_("a no-break space"), ' '},  {"\u2002", M_("a wide space"), ' '},
    {"\u2003", M_("a wide space"), ' '},      {"\u3000", M_("a wide space"), ' '},
    {"\u2009", M_("a thin space"), ' '},      {"\u200b", M_("a zero-width space"), ' '},
    {"\ufeff", M_("a byte-order mark"), ' '}, {"“", M_("a typographic quote"), '"'},
    {"”", M_("a typographic quote"), '"'},    {"„", M_("a typographic quote"), '"'},
    {"«", M_("a typographic quote"), '"'},    {"»", M_("a typographic quote"), '"'},
    {"‘", M_("a typographic quote"), '\''},   {"’", M_("a typographic quote"), '\''},
    {"‚", M_("a typographic quote"), '\''},   {"–", M_("a typographic dash"), '-'},
    {"—", M_("a typographic dash"), '-'},     {"−", M_("a typographic minus"), '-'},
    {"×", M_("a multiplication sign"), '*'},  {"：", M_("a full-width colon"), ':'},
    {"，", M_("a full-width comma"), ','},
};

const Lookalike *typed_lookalike(const char *bytes, size_t length) {
    for (size_t at = 0; at < length; at++)
        for (size_t i = 0; (unsigned char)bytes[at] >= 0xc2 && i < COUNT_OF(lookalikes); i++)
            if (text_starts(bytes + at, lookalikes[i].character))
                return &lookalikes[i];
    return NULL;
}

// In a line of C++, outside its strings and its comment.
static const Lookalike *lookalike_in_code(const char *line) {
    for (bool in_string = false; *line && *line != '\n'; line++) {
        if (!in_string && (text_starts(line, "//") || text_starts(line, "/*")))
            return NULL;
        if (!in_string && typed_lookalike(line, 1))
            return typed_lookalike(line, 1);
        in_string ^= *line == '"';
        line += *line == '\\' && line[1] == '"';
    }
    return NULL;
}

// NVIDIA's compiler writes "(3): error" after a file's name, and GCC ":3:14: error". 0 for anything else.
static int line_of_error(const char *place) {
    char *end = NULL;
    int line = place[0] == '(' || place[0] == ':' ? (int)strtol(place + 1, &end, 10) : 0;
    return line > 0 && text_starts(end + strspn(end, "):0123456789"), " error") ? line : 0;
}

int typed_next_error(const char **log, const char *name) {
    int line = 0;
    for (; !line && **log; *log = typed_line(*log, 2))
        line = text_starts(*log, name) ? line_of_error(*log + strlen(name)) : 0;
    return line;
}

void typed_explain_lookalike(const char *path, const char *source, const char *log, Text *words) {
    const char *name = file_name(path);
    for (const char *at = log; name[0] && (at = strstr(at, name)); at++) {
        int line = line_of_error(at + strlen(name));
        const Lookalike *odd = line ? lookalike_in_code(typed_line(source, line)) : NULL;
        if (odd) {
            text_format(words, "%s:%d: ", name, line);
            if (odd->plain == ' ')
                text_format(words, M_("this line has %s. Type a plain space in its place.") "\n", odd->name);
            else
                text_format(words, M_("this line has %s. Type a plain %c in its place.") "\n", odd->name, odd->plain);
            return;
        }
    }
}

const char *typed_line(const char *text, int line) {
    for (; line > 1 && *text; line--) {
        text += strcspn(text, "\n");
        text += *text != '\0';
    }
    return text;
}

int typed_line_of(const char *text, size_t offset) {
    int line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

static bool from_utf16(Arena *arena, const char *path, char **bytes, size_t *size, Error *error) {
    size_t room = 2 * *size;
    char *converted = arena_alloc(arena, room + 1), *end = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return FAIL_AT(error, ERROR_INPUT, path, 0, "UTF-16 cannot be read here (%s): save it as UTF-8",
                       strerror(errno));
    iconv(converter, bytes, size, &end, &room);
    iconv_close(converter);
    if (*size)
        return FAIL_AT(error, ERROR_INPUT, path, typed_line_of(converted, SIZE_MAX),
                       "this is not the UTF-16 that the file begins as: save it as UTF-8");
    *bytes = converted;
    *size = (size_t)(end - converted);
    return true;
}

static char *tidied(Arena *arena, const char *from) {
    char *text = arena_alloc(arena, strlen(from) + 2), *to = text;
    while (*from) {
        size_t length = strcspn(from, "\r\n"), kept = length;
        while (kept && (from[kept - 1] == ' ' || from[kept - 1] == '\t'))
            kept--;
        to = mempcpy(to, from, kept);
        *to++ = '\n';
        from += length;
        from += text_starts(from, "\r\n") ? 2 : *from != '\0';
    }
    return text;
}

bool typed_read(Arena *arena, const char *path, size_t limit, char **text, Error *error) {
    Arena scratch = {0};
    char *bytes = NULL;
    size_t size = 0;
    bool ok = file_read(&scratch, path, limit, &bytes, &size, error);
    if (ok && (text_starts(bytes, "\xff\xfe") || text_starts(bytes, "\xfe\xff")))
        ok = from_utf16(&scratch, path, &bytes, &size, error);
    if (ok && strlen(bytes) != size)
        ok = FAIL_AT(error, ERROR_INPUT, path, typed_line_of(bytes, size),
                     "this has a zero byte: the file must be plain text, saved as UTF-8");
    if (ok)
        *text = tidied(arena, text_past_byte_order_mark(bytes));
    arena_free(&scratch);
    return ok;
}
