// A source's object-like macros: which are integers, and the source with other values for them.
#include "compile/outline.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

typedef enum { NO, MAYBE, YES } Truth; // so "and" is the least of two, "or" the most, and "not" YES less it

typedef struct {
    const char *name;
    int at, end;        // the name's token, and the one after the body
    bool is_certain;    // no #if can pass it over, unless the macro is defined already
    bool is_guard;      // against being included twice
    const char *suffix; // of an integer constant, as "u" in 16u; NULL if the body is anything else
    int64_t value;
} Define;

// Reads literals with + - * / and << between them.
typedef struct {
    Arena *arena;
    const Outline *outline;
    int at, end, depth;
    const char *suffix; // the longest of its literals'
    bool ok;
} Constant;

static bool takes(Constant *constant, const char *token) {
    bool is_next = constant->at < constant->end && token_is(constant->outline, constant->at, token);
    constant->at += is_next;
    return is_next;
}

static int64_t read_literal(Constant *constant) {
    char *digits = arena_string(constant->arena, token_text(constant->arena, constant->outline, constant->at)),
         *rest = NULL;
    for (char *mark; (mark = strchr(digits, '\''));)
        memmove(mark, mark + 1, strlen(mark));
    bool is_binary = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'b';
    errno = 0;
    int64_t value = strtoll(digits + (is_binary ? 2 : 0), &rest, is_binary ? 2 : 0);
    constant->ok &=
        constant->at++ < constant->end && isdigit((unsigned char)digits[0]) && !errno && !rest[strspn(rest, "uUlL")];
    constant->suffix = strlen(rest) > strlen(constant->suffix) ? rest : constant->suffix;
    return value;
}

static int64_t read_shift(Constant *constant);

static int64_t read_factor(Constant *constant) {
    enum { DEEPEST = 32 };
    int64_t sign = takes(constant, "-") ? -1 : 1, value = 0;
    if (constant->depth < DEEPEST && takes(constant, "(")) {
        constant->depth++;
        value = read_shift(constant);
        constant->depth--;
        constant->ok &= takes(constant, ")");
    } else {
        value = read_literal(constant);
    }
    constant->ok &= !__builtin_mul_overflow(sign, value, &value);
    return value;
}

static int64_t read_product(Constant *constant) {
    int64_t value = read_factor(constant);
    for (bool multiplies; constant->ok && ((multiplies = takes(constant, "*")) || takes(constant, "/"));) {
        int64_t other = read_factor(constant);
        constant->ok &= multiplies ? !__builtin_mul_overflow(value, other, &value) : other > 0;
        value /= !multiplies && other > 0 ? other : 1;
    }
    return value;
}

static int64_t read_sum(Constant *constant) {
    int64_t value = read_product(constant);
    for (bool adds; constant->ok && ((adds = takes(constant, "+")) || takes(constant, "-"));) {
        int64_t other = read_product(constant);
        constant->ok &=
            !(adds ? __builtin_add_overflow(value, other, &value) : __builtin_sub_overflow(value, other, &value));
    }
    return value;
}

static int64_t read_shift(Constant *constant) {
    int64_t value = read_sum(constant);
    while (constant->ok && takes(constant, "<")) {
        constant->ok &= takes(constant, "<");
        int64_t bits = read_sum(constant);
        constant->ok &= bits >= 0 && bits < 63 && !__builtin_mul_overflow(value, (int64_t)1 << bits, &value);
    }
    return value;
}

// With no parentheses around it, a sum or a shift need not mean its value where the macro is used.
static void read_integer(Arena *arena, const Outline *outline, Define *define) {
    Constant constant = {arena, outline, define->at + 1, define->end, .suffix = "", .ok = true};
    define->value = read_product(&constant);
    define->suffix = constant.ok && constant.at == define->end ? constant.suffix : NULL;
}

// Those within functions too, which the outline's items leave out.
static int read_defines(Arena *arena, const Outline *outline, Define **defines) {
    int count = 0, depth = 0;
    for (int at = 0; at + 2 < outline->token_count; at++) {
        depth += is_directive(outline, at, "if") + is_directive(outline, at, "ifdef") +
                 is_directive(outline, at, "ifndef") - is_directive(outline, at, "endif");
        if (!is_directive(outline, at, "define") || *token_end(outline, at + 2) == '(' ||
            outline->tokens[at + 2].directive != outline->tokens[at].directive)
            continue;
        Define define = {.name = token_text(arena, outline, at + 2), .at = at + 2, .end = directive_end(outline, at)};
        bool is_default = is_directive(outline, at - 3, "ifndef") && token_is(outline, at - 1, define.name);
        define.is_certain = depth == is_default;
        read_integer(arena, outline, &define);
        define.is_guard = is_default && define.value == 1 && !is_directive(outline, define.end, "endif");
        *ARENA_PUSH(arena, *defines, count) = define;
    }
    return count;
}

static bool has_other_value(const Define *defines, int count, const Define *define) {
    for (const Define *other = defines; other < defines + count; other++)
        if (text_is(other->name, define->name) && (!other->suffix || other->value != define->value))
            return true;
    return false;
}

static const Define *first_integer(const Define *defines, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (defines[i].suffix && text_is(defines[i].name, name))
            return &defines[i];
    return NULL;
}

int source_integer_macros(Arena *arena, const char *text, IntegerMacro **macros) {
    Outline outline = outline_of(arena, text_past_byte_order_mark(text));
    Define *defines = NULL;
    int count = 0, define_count = read_defines(arena, &outline, &defines);
    *macros = NULL;
    for (const Define *define = defines; define && define < defines + define_count; define++)
        if (define == first_integer(defines, define_count, define->name) && !define->is_guard &&
            !has_other_value(defines, define_count, define))
            *ARENA_PUSH(arena, *macros, count) =
                (IntegerMacro){define->name, define->value, outline.tokens[define->at].line, false};
    return count;
}

typedef struct {
    Arena *arena;
    const Outline *outline;
    Outline before, elsewhere;
    const Define *defines;
    Truth *holds; // for each of those that have been passed
    int passed;
} Branches;

static bool has_directive(const Outline *outline, const char *word, const char *name) {
    for (int at = 0; at + 2 < outline->token_count; at++)
        if (is_directive(outline, at, word) && token_is(outline, at + 2, name))
            return true;
    return false;
}

// The compiler and the toolkit's headers have their own macros, as __CUDA_ARCH__ and CUDART_VERSION.
static Truth is_defined(const Branches *branches, const char *name) {
    if (has_directive(branches->outline, "undef", name) || has_directive(&branches->elsewhere, "undef", name))
        return MAYBE;
    bool is_foreign =
        name[0] == '_' || text_starts(name, "CU") || text_starts(name, "NV") || text_starts(name, "THRUST");
    Truth truth = has_directive(&branches->before, "define", name)                    ? YES
                  : is_foreign || has_directive(&branches->elsewhere, "define", name) ? MAYBE
                                                                                      : NO;
    for (int i = 0; i < branches->passed; i++)
        truth = text_is(branches->defines[i].name, name) && branches->holds[i] > truth ? branches->holds[i] : truth;
    return truth;
}

// Of the directive at that token. It knows `0`, `1` and one `defined`, perhaps with `!`.
static Truth condition_at(const Branches *branches, int at) {
    const Outline *outline = branches->outline;
    int end = directive_end(outline, at);
    Constant rest = {branches->arena, outline, at + 2, end, .suffix = ""};
    bool is_ifndef = token_is(outline, at + 1, "ifndef"), is_negated = is_ifndef || takes(&rest, "!");
    Truth truth = takes(&rest, "0") ? NO : takes(&rest, "1") ? YES : MAYBE;
    if (truth == MAYBE && (is_ifndef || token_is(outline, at + 1, "ifdef") || takes(&rest, "defined"))) {
        takes(&rest, "(");
        truth = is_defined(branches, token_text(branches->arena, outline, rest.at++));
        takes(&rest, ")");
    }
    return rest.at != end ? MAYBE : is_negated ? YES - truth : truth;
}

static Truth both(Truth a, Truth b) {
    return a < b ? a : b;
}

static void follow_branches(Branches *branches, int define_count) {
    const Outline *outline = branches->outline;
    // For each depth of #if: whether the lines here are compiled, and whether a later branch may still be.
    Truth *here = ARENA_NEW(branches->arena, Truth, outline->token_count + 1),
          *later = ARENA_NEW(branches->arena, Truth, outline->token_count + 1);
    here[0] = YES;
    for (int at = 0, depth = 0; branches->passed < define_count; at++) {
        bool opens = is_directive(outline, at, "if") || is_directive(outline, at, "ifdef") ||
                     is_directive(outline, at, "ifndef"),
             is_else = is_directive(outline, at, "else");
        if (opens) {
            later[depth + 1] = here[depth];
            depth++;
        }
        if (depth && (opens || is_else || is_directive(outline, at, "elif"))) {
            Truth condition = is_else ? YES : condition_at(branches, at);
            here[depth] = both(later[depth], condition);
            later[depth] = both(later[depth], YES - condition);
        }
        depth -= depth && is_directive(outline, at, "endif");
        if (branches->defines[branches->passed].at == at)
            branches->holds[branches->passed++] = here[depth];
    }
}

// The one that holds, or else the first integer.
static IntegerMacro choose_branch(const Branches *branches, const Define *first) {
    const Define *chosen = NULL;
    int possible = 0;
    for (int i = 0; i < branches->passed; i++) {
        const Define *define = &branches->defines[i];
        if (!text_is(define->name, first->name))
            continue;
        possible += branches->holds[i] != NO;
        chosen = branches->holds[i] == YES && define->suffix ? define : chosen;
    }
    bool is_guess = !chosen || possible > 1;
    chosen = is_guess ? first : chosen;
    return (IntegerMacro){chosen->name, chosen->value, branches->outline->tokens[chosen->at].line, is_guess};
}

int source_branch_macros(Arena *arena, const char *text, const char *before, const char *elsewhere,
                         IntegerMacro **macros) {
    Outline outline = outline_of(arena, text_past_byte_order_mark(text));
    Define *defines = NULL;
    int count = 0, define_count = read_defines(arena, &outline, &defines);
    Branches branches = {arena,
                         &outline,
                         outline_of(arena, before),
                         outline_of(arena, elsewhere),
                         defines,
                         ARENA_NEW(arena, Truth, define_count),
                         0};
    *macros = NULL;
    for (const Define *define = defines; define && define < defines + define_count; define++) {
        if (define != first_integer(defines, define_count, define->name) ||
            !has_other_value(defines, define_count, define))
            continue;
        follow_branches(&branches, define_count);
        *ARENA_PUSH(arena, *macros, count) = choose_branch(&branches, define);
    }
    return count;
}

static void add_value(Text *text, int64_t value, const char *suffix) {
    text_format(text, value < 0 ? " (%" PRId64 "%s)" : " %" PRId64 "%s", value, suffix ? suffix : "");
}

const char *source_with_defines(Arena *arena, const char *text, const char *const *names, const int64_t *values,
                                int count) {
    if (!count)
        return text;
    Outline outline = outline_of(arena, text_past_byte_order_mark(text));
    Define *defines = NULL;
    int define_count = read_defines(arena, &outline, &defines);
    bool *is_placed = ARENA_NEW(arena, bool, count);
    const char *copied = outline.text;
    Text head = {0}, body = {0};
    for (int d = 0; d < define_count; d++) {
        int i = 0;
        while (i < count && !text_is(names[i], defines[d].name))
            i++;
        if (i == count)
            continue;
        const char *from = token_end(&outline, defines[d].at);
        text_append(&body, copied, (size_t)(from - copied));
        for (copied = token_end(&outline, defines[d].end - 1); from < copied; from++)
            text_add(&body, *from == '\n' ? " \\\n" : "");
        add_value(&body, values[i], defines[d].suffix);
        is_placed[i] |= defines[d].is_certain;
    }
    for (int i = 0; i < count; i++) {
        if (is_placed[i])
            continue;
        text_format(&head, "#define %s", names[i]);
        add_value(&head, values[i], NULL);
        text_add(&head, "\n");
    }
    const char *whole =
        arena_format(arena, "%s%s%s%s", text_string(&head), head.length ? "#line 1\n" : "", text_string(&body), copied);
    text_free(&head);
    text_free(&body);
    return whole;
}
