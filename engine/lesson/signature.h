// What the text of a kernel tells about its arguments. No compiler is asked, so all of it is a guess.
#pragma once
#include "compile/outline.h"

typedef struct {
    const char *element; // one of ELEMENT_NAMES; NULL if the type is not known
    int width, bytes;    // how many such elements make one value, and its size
} ValueType;

// An argument, or a parameter of the template.
typedef struct {
    const char *name; // "" if it has none
    ValueType type;
    int pointers;
    bool is_const;
    bool is_type;         // a template's `typename T`, which is taken to be float
    bool is_flag;         // a bool
    const char *fallback; // a template parameter's default, if that is one token; else NULL
    bool has_default;
} Formal;

typedef struct {
    const Outline *outline;
    const Item *item;
    const char *name; // with its namespaces
    Formal *arguments, *parameters;
    int argument_count, parameter_count;
    int axes; // of its threads and blocks that it looks at: 1 to 3
} Signature;

Signature signature_of(Arena *arena, const Outline *outline, const Item *kernel);
ValueType signature_type(Arena *arena, const Signature *signature, int first, int end); // that these tokens name

// The first place from `from` on where its body has the space-separated tokens, or 0. Among those, ? is any token.
int signature_find(Arena *arena, const Signature *signature, int from, const char *format, ...) PRINTF_LIKE(4, 5);

// How the body uses a pointer.
typedef struct {
    bool only_assigned, is_atomic;
    bool only_first, only_by_block; // all its indices are 0, or blockIdx.x
    const char *index;              // the one name that all its indices are; else NULL
} PointerUse;

PointerUse signature_pointer_use(Arena *arena, const Signature *signature, const char *name);
bool signature_indexes_with(Arena *arena, const Signature *signature, const char *pointer, const char *name);
