#include "tui/text/code.h"

#include <ctype.h>
#include <stdio.h>

enum { NUMBER_WIDTH = 4, CONTINUATION = 4 };

static const char keywords[] =
    "auto bool break case char class const constexpr continue default do double else enum extern false float "
    "for if int long namespace new nullptr return short signed size_t sizeof static struct switch template true "
    "typedef typename unsigned using virtual void volatile while dim3";
static const char builtins[] = "threadIdx blockIdx blockDim gridDim warpSize";

static const char python_keywords[] =
    "False None True and as break class continue def elif else except finally for from "
    "if import in is lambda not or pass raise return try while with";

CodeLanguage code_language_of(const char *file) {
    return text_ends(file, ".py") ? CODE_PYTHON : CODE_CUDA;
}

static Style word_style(CodeLanguage language, const char *start, size_t length) {
    Label word;
    snprintf(word.text, sizeof word.text, "%.*s", (int)length, start);
    if (isdigit((unsigned char)*start))
        return STYLE_LITERAL;
    if (*start == '#' || text_word_index(language == CODE_PYTHON ? python_keywords : keywords, word.text) >= 0)
        return STYLE_KEYWORD;
    bool builtin = text_word_index(builtins, word.text) >= 0 || text_starts(start, "__") ||
                   text_starts(start, "atomic") || text_starts(start, "cuda");
    return builtin ? STYLE_BUILTIN : STYLE_PLAIN;
}

// The length of the token at `at`, which ends with its line at the latest.
static size_t token(CodeLanguage language, const char *at, size_t rest, bool *in_comment, Style *style) {
    bool is_python = language == CODE_PYTHON;
    const char *opener = is_python ? "\"\"\"" : "/*", *closer = is_python ? opener : "*/";
    *style = STYLE_COMMENT;
    if (*in_comment || text_starts(at, opener)) {
        size_t start = *in_comment ? 0 : strlen(opener);
        const char *close = memmem(at + start, rest - start, closer, strlen(closer));
        *in_comment = !close;
        return close ? (size_t)(close - at) + strlen(closer) : rest;
    }
    if (text_starts(at, is_python ? "#" : "//"))
        return rest;
    size_t length = 1;
    if (*at == '"' || *at == '\'') {
        *style = STYLE_LITERAL;
        while (length < rest && at[length] != *at)
            length += at[length] == '\\' ? 2 : 1;
        return length < rest ? length + 1 : rest;
    }
    bool is_word = isalnum((unsigned char)*at) || *at == '_' || *at == '#' || (unsigned char)*at >= 0x80;
    while (is_word && length < rest &&
           (isalnum((unsigned char)at[length]) || at[length] == '_' || (unsigned char)at[length] >= 0x80 ||
            (at[length] == '.' && isdigit((unsigned char)*at))))
        length++;
    *style = is_word ? word_style(language, at, length) : STYLE_PLAIN;
    return length;
}

static void add_tokens(Page *page, const char *source, CodeLanguage language, bool *in_comment) {
    size_t whole = strcspn(source, "\n"), length = whole - (whole && source[whole - 1] == '\r');
    for (size_t at = 0, size = 0; at < length; at += size) {
        Style style = STYLE_CODE;
        size = language ? token(language, source + at, length - at, in_comment, &style) : length;
        page_append(page, style, source + at, size);
    }
}

void code_line_add(Page *page, const char *source) {
    add_tokens(page, source, CODE_CUDA, &(bool){false});
}

const char *code_line_render(Page *page, const char *source, CodeLanguage language, int number, bool *in_comment) {
    size_t whole = strcspn(source, "\n");
    if (number)
        page_add(page, STYLE_FAINT, "%*d ", NUMBER_WIDTH - 1, number);
    add_tokens(page, source, language, in_comment);
    page_wrap(page, (number ? NUMBER_WIDTH : 0) + (int)strspn(source, " ") + CONTINUATION);
    return source + whole + (source[whole] == '\n');
}

void code_render(Page *page, const char *source, CodeLanguage language, bool numbered) {
    bool in_comment = false;
    for (int number = 1; *source; number++)
        source = code_line_render(page, source, language, numbered ? number : 0, &in_comment);
}
