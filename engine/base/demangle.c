#include "base/demangle.h"

#include "base/library.h"
#include "base/text.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *size, int *status);

// C++'s library is there wherever nvcc works. Most runs need no name from it, and start faster without it.
static void load(void) {
    library_load("libstdc++.so.6", &(LibrarySymbol){"__cxa_demangle", 0}, 1, (void *)&cxa_demangle, &(Error){0});
}

// NULL if it cannot be read. nvcc tells two variables of one name apart by what follows a $.
static char *whole_name(Arena *arena, const char *symbol) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!text_starts(symbol, "_Z"))
        return NULL;
    pthread_once(&once, load);
    char *made =
        cxa_demangle ? cxa_demangle(arena_copy(arena, symbol, strcspn(symbol, "$")), NULL, NULL, &(int){0}) : NULL;
    char *whole = made ? arena_string(arena, made) : NULL;
    free(made);
    return whole;
}

// Numba writes the module, the function and then a tag with a version, as in _ZN8__main__3addB2v1…
static const char *numba_name(Arena *arena, const char *symbol) {
    const char *name = NULL, *at = symbol + (text_starts(symbol, "_ZN") ? strlen("_ZN") : strlen(symbol));
    for (char *end = NULL; isdigit((unsigned char)*at); at = end + strlen(name)) {
        size_t length = strtoul(at, &end, 10);
        name = arena_copy(arena, end, strnlen(end, length));
    }
    return at[0] == 'B' && isdigit((unsigned char)at[1]) && at[2] == 'v' && isdigit((unsigned char)at[3]) ? name : NULL;
}

static const char *without_parameters(char *whole) {
    size_t end = strlen(whole);
    for (int depth = 0; text_ends(whole, ")") && end && (depth > 0 || whole[end] != '(');) {
        end--;
        depth += (whole[end] == ')') - (whole[end] == '(');
    }
    whole[end] = '\0';
    return whole + (text_starts(whole, "void ") ? strlen("void ") : 0);
}

const char *demangle(Arena *arena, const char *symbol) {
    const char *name = numba_name(arena, symbol);
    char *whole = name ? NULL : whole_name(arena, symbol);
    return name ? name : whole ? without_parameters(whole) : symbol;
}

// __cxa_demangle refuses the longest symbols, as CUB has them. A function's variable is then read without its function.
static const char *local_name(Arena *arena, const char *symbol) {
    enum { LONGEST_NAME = 100 };
    size_t length = strlen(symbol);
    for (size_t at = length; text_starts(symbol, "_ZZ") && at > 0 && length - at < LONGEST_NAME; at--) {
        bool may_start = symbol[at - 1] == 'E' && isdigit((unsigned char)symbol[at]);
        const char *name = may_start ? whole_name(arena, arena_format(arena, "_ZZ1fE%s", symbol + at)) : NULL;
        if (name)
            return name;
    }
    return symbol;
}

const char *demangle_unqualified(Arena *arena, const char *symbol) {
    const char *name = demangle(arena, symbol);
    name = name == symbol ? local_name(arena, symbol) : name;
    int depth = 0;
    for (size_t at = name == symbol ? 0 : strlen(name); at > 0; at--) {
        char before = name[at - 1];
        if (!depth && (before == ':' || before == ' '))
            return name + at;
        depth += (before == '>') - (before == '<');
    }
    return name;
}

int demangle_parameters(Arena *arena, const char *symbol, char ***types) {
    char *whole = whole_name(arena, symbol);
    if (!whole || !text_ends(whole, ")"))
        return -1;
    char *at = whole + strlen(without_parameters(arena_string(arena, whole))) +
               (text_starts(whole, "void ") ? strlen("void ") : 0) + 1;
    int count = 0;
    *types = NULL;
    whole[strlen(whole) - 1] = '\0';
    while (*at) {
        *ARENA_PUSH(arena, *types, count) = at += *at == ' ';
        for (int depth = 0; *at && (depth || *at != ','); at++)
            depth += (strchr("<({", *at) != NULL) - (strchr(">)}", *at) != NULL);
        if (*at)
            *at++ = '\0';
    }
    return count;
}

const char *kernel_short_name(Arena *arena, const char *name) {
    Text outer = {0};
    for (int depth = 0; *name; name++) {
        depth += *name == '<' || *name == '(';
        text_append(&outer, name, depth == 0);
        depth -= *name == '>' || *name == ')';
    }
    const char *word = text_string(&outer) + outer.length;
    while (word > text_string(&outer) && word[-1] != ':' && word[-1] != ' ')
        word--;
    const char *kept = arena_string(arena, word);
    text_free(&outer);
    return kept;
}

bool kernel_is_called(Arena *arena, const char *name, const char *asked) {
    return text_is(name, asked) || text_is(kernel_short_name(arena, name), asked);
}

bool symbol_is_of_cub_or_thrust(const char *symbol) {
    return text_starts(symbol, "_ZN3cub") || text_starts(symbol, "_ZN6thrust");
}
