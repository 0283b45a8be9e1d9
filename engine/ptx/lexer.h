// PTX tokens, and the grammar that the module's parser and the body's parser share.
#pragma once
#include "ptx/ptx.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // ld.global.f32, %tid.x, $L__BB0_1
    TOKEN_DIRECTIVE, // .reg
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_MARK, // one character of punctuation
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    size_t length;
    int line;
} Token;

typedef struct {
    Token token; // the next one to be taken
    const char *rest;
    int line;
    Arena *arena;
    Error *error;
} Lexer;

Lexer lexer_start(const char *text, int line, Arena *arena, Error *error);
void lexer_advance(Lexer *lexer);
bool lexer_at(const Lexer *lexer, const char *text);
bool lexer_accept(Lexer *lexer, const char *text);
bool lexer_expect(Lexer *lexer, const char *text);
char *lexer_take(Lexer *lexer); // the token's text
void lexer_skip_line(Lexer *lexer);
bool lexer_skip_past(Lexer *lexer, const char *mark);
bool lexer_skip_braces(Lexer *lexer);
bool lexer_word(Lexer *lexer, const char **word);
bool lexer_literal(Lexer *lexer, PtxOperand *literal);
bool lexer_integer(Lexer *lexer, int64_t *value);

void lexer_complain(Lexer *lexer, const char *wanted);
#define LEXER_FAIL(lexer, wanted) (lexer_complain(lexer, wanted), false)

// The state space that the next token names, or PTX_GENERIC.
PtxSpace declaration_space(const Lexer *lexer);

// The part before the names: .shared .align 4 .b8
bool declaration_head(Lexer *lexer, PtxVariable *head);

// One name with its dimensions and initial value.
bool declaration_name(Lexer *lexer, const PtxVariable *head, PtxVariable **declared);
