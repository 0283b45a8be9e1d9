#include "ptx/lexer.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

static bool in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%';
}

static const char *skip_blanks(Lexer *lexer, const char *at) {
    for (;;) {
        if (isspace((unsigned char)*at)) {
            lexer->line += *at++ == '\n';
        } else if (text_starts(at, "//")) {
            at += strcspn(at, "\n");
        } else if (text_starts(at, "/*")) {
            for (at += 2; *at && !text_starts(at, "*/"); at++)
                lexer->line += *at == '\n';
            at += *at ? 2 : 0;
        } else {
            return at;
        }
    }
}

static const char *end_of_word(const char *at) {
    while (in_word(*at) || (*at == '.' && in_word(at[1])) || text_starts(at, "::"))
        at += *at == ':' ? 2 : 1;
    return at;
}

static const char *end_of_number(const char *at) {
    bool decimal = !(at[0] == '0' && isalpha((unsigned char)at[1]));
    while (isalnum((unsigned char)*at) || *at == '.' ||
           (decimal && (*at == '-' || *at == '+') && tolower(at[-1]) == 'e'))
        at++;
    return at;
}

static const char *end_of_string(const char *at) {
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == '"');
}

void lexer_advance(Lexer *lexer) {
    const char *start = skip_blanks(lexer, lexer->rest), *end = start + 1;
    TokenKind kind = TOKEN_MARK;
    if (!*start) {
        kind = TOKEN_END;
        end = start;
    } else if (isdigit((unsigned char)*start)) {
        kind = TOKEN_NUMBER;
        end = end_of_number(start);
    } else if (in_word(*start)) {
        kind = TOKEN_WORD;
        end = end_of_word(start);
    } else if (*start == '.' && in_word(*end)) {
        kind = TOKEN_DIRECTIVE;
        while (in_word(*end))
            end++;
    } else if (*start == '"') {
        kind = TOKEN_STRING;
        end = end_of_string(start);
    }
    lexer->token = (Token){kind, start, (size_t)(end - start), lexer->line};
    lexer->rest = end;
}

Lexer lexer_start(const char *text, int line, Arena *arena, Error *error) {
    Lexer lexer = {.rest = text, .line = line, .arena = arena, .error = error};
    lexer_advance(&lexer);
    return lexer;
}

bool lexer_at(const Lexer *lexer, const char *text) {
    const Token *token = &lexer->token;
    return *token->start == *text && strncmp(token->start, text, token->length) == 0 && !text[token->length];
}

bool lexer_accept(Lexer *lexer, const char *text) {
    if (!lexer_at(lexer, text))
        return false;
    lexer_advance(lexer);
    return true;
}

void lexer_complain(Lexer *lexer, const char *wanted) {
    const Token *token = &lexer->token;
    error_fill(lexer->error, ERROR_UNAVAILABLE, NULL, NULL, 0,
               "cannot read line %d of the PTX: expected %s, found \"%.*s\"", token->line, wanted,
               token->length > 60 ? 60 : (int)token->length, token->start);
}

bool lexer_expect(Lexer *lexer, const char *text) {
    return lexer_accept(lexer, text) || LEXER_FAIL(lexer, text);
}

char *lexer_take(Lexer *lexer) {
    char *text = arena_copy(lexer->arena, lexer->token.start, lexer->token.length);
    lexer_advance(lexer);
    return text;
}

void lexer_skip_line(Lexer *lexer) {
    for (int line = lexer->token.line; lexer->token.kind != TOKEN_END && lexer->token.line == line;)
        lexer_advance(lexer);
}

bool lexer_skip_past(Lexer *lexer, const char *mark) {
    while (lexer->token.kind != TOKEN_END && !lexer_at(lexer, mark))
        lexer_advance(lexer);
    return lexer_expect(lexer, mark);
}

// From just inside a { to just past its }.
bool lexer_skip_braces(Lexer *lexer) {
    for (int depth = 1; depth > 0; lexer_advance(lexer)) {
        if (lexer->token.kind == TOKEN_END)
            return LEXER_FAIL(lexer, "}");
        depth += lexer_at(lexer, "{") - lexer_at(lexer, "}");
    }
    return true;
}

bool lexer_word(Lexer *lexer, const char **word) {
    if (lexer->token.kind != TOKEN_WORD)
        return LEXER_FAIL(lexer, M_("a name"));
    *word = lexer_take(lexer);
    return true;
}

// literal = ["-"] (integer ["U"] | "0f" hex | "0d" hex | decimal fraction)
bool lexer_literal(Lexer *lexer, PtxOperand *literal) {
    bool negative = lexer_accept(lexer, "-");
    if (lexer->token.kind != TOKEN_NUMBER)
        return LEXER_FAIL(lexer, M_("a number"));
    const char *text = lexer->token.start, *last = text + lexer->token.length;
    int prefix = text[0] == '0' ? tolower(text[1]) : 0;
    char *end = NULL;
    uint64_t bits = 0;
    if (prefix == 'f' || prefix == 'd') {
        literal->kind = prefix == 'f' ? PTX_SINGLE : PTX_DOUBLE;
        bits = strtoull(text + 2, &end, 16) ^ (uint64_t)negative << (prefix == 'f' ? 31 : 63);
    } else if (prefix != 'x' && strcspn(text, ".eE") < lexer->token.length) {
        double real = strtod(text, &end) * (negative ? -1 : 1);
        literal->kind = PTX_DOUBLE;
        memcpy(&bits, &real, sizeof bits);
    } else {
        literal->kind = PTX_INTEGER;
        bits = prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
        bits = negative ? 0 - bits : bits;
        end += *end == 'U';
    }
    if (end != last)
        return LEXER_FAIL(lexer, M_("a number"));
    literal->value = (int64_t)bits;
    lexer_advance(lexer);
    return true;
}

bool lexer_integer(Lexer *lexer, int64_t *value) {
    PtxOperand literal = {0};
    if (!lexer_literal(lexer, &literal))
        return false;
    *value = literal.value;
    return literal.kind == PTX_INTEGER || LEXER_FAIL(lexer, M_("an integer"));
}
