// The outline of a CUDA source: its tokens, and the declarations at its top level. No macro is expanded, so what a
// source hides from this is left for the compiler to refuse.
#pragma once
#include "base/arena.h"
#include "base/text.h"

typedef struct {
    const char *start;
    int length, line;
    bool is_word;
    int directive; // numbers the preprocessor's line that it is in, from 1; or 0
} Token;

typedef enum { ITEM_DIRECTIVE, ITEM_FUNCTION, ITEM_OTHER } ItemKind;

// A directive, or a declaration outside all functions and classes. A namespace's are listed like any others.
typedef struct {
    ItemKind kind;
    const char *name; // "" if it has none. That of a #define is the macro's, and all operators have "operator"
    int first, end;   // among the tokens
    int name_at;      // a declaration's name among them
    int body;         // a function's opening brace; 0 if it has none
    bool is_template, is_kernel;
    bool is_conditional; // it lies within an #if
} Item;

typedef struct {
    const char *text;
    Token *tokens;
    Item *items;
    int token_count, item_count;
} Outline;

Outline outline_of(Arena *arena, const char *text);

// Of the text with "int a = 1, b;" rewritten as "int a = 1; int b;", so that each name has an item of its own. Every
// line keeps its number.
Outline outline_by_name(Arena *arena, const char *text);

bool token_is(const Outline *outline, int token, const char *text);      // false past the end
const char *token_text(Arena *arena, const Outline *outline, int token); // "" past the end
const char *token_end(const Outline *outline, int token);

bool is_directive(const Outline *outline, int token, const char *word); // is it the # of one with that word?
int directive_end(const Outline *outline, int token);                   // the token after the directive that has it
int token_closing(const Outline *outline, int at, const char *open, const char *close); // or else the last token

void outline_add_tokens(const Outline *outline, int first, int end, Text *line); // without comments and directives

// macros.c. The text with these values for these macros, wherever it defines them and even if it does not. Every line
// keeps its number.
const char *source_with_defines(Arena *arena, const char *text, const char *const *names, const int64_t *values,
                                int count);

typedef struct {
    const char *name;
    int64_t value;
    int line;
    bool is_guess; // another of its definitions may hold
} IntegerMacro;

// The macros that the text defines as an integer constant, such as 16 or (1 << 20), in their order. One that it also
// defines as anything else is left out, since only the compiler knows which holds, and so is an include guard.
// Returns how many there are.
int source_integer_macros(Arena *arena, const char *text, IntegerMacro **macros);

// Those that it leaves out for their other definitions, each with the one that holds. That is a guess unless every #if
// around them only asks whether a macro of the user's is defined. `before` has the lines of -D, and `elsewhere` the
// program's other files.
int source_branch_macros(Arena *arena, const char *text, const char *before, const char *elsewhere,
                         IntegerMacro **macros);

// unset.c. Whether its device code may declare a local variable with no value.
bool source_may_leave_unset(const char *text);
bool source_may_make_nans(const char *text); // as constants

// Comments and layout aside.
bool sources_equal(const char *a, const char *b);
const Item *outline_same_item(const Outline *outline, const Outline *other, const Item *of_other);

bool item_mentions(const Outline *outline, const Item *item, const char *word);
bool outline_mentions(const Outline *outline, const char *word);
const Item *outline_find(const Outline *outline, const char *name); // the first declaration with it, or NULL
