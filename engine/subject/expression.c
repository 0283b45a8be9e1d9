#include "subject/expression.h"

#include "base/arena.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *whole, *at;
    const Scope *scope;
    bool computing; // false in a check, and in the branch that && || and if() do not take
    int depth;
    Error *error;
} Parser;

static bool blame_expression(const Parser *parser) {
    return FAIL(parser->error, ERROR_INPUT, "in \"%.80s\": %s", parser->whole, parser->error->message);
}

#define BAD(parser, ...) (FAIL((parser)->error, ERROR_INPUT, __VA_ARGS__) || blame_expression(parser))

static int find(const Scope *scope, const char *name) {
    int i = 0;
    while (i < scope->count && (scope->names[i][0] != name[0] || !text_is(scope->names[i], name)))
        i++;
    return i;
}

void scope_set(Scope *scope, const char *name, int64_t value) {
    int i = find(scope, name);
    if (i == MOST_NAMES)
        return; // the loader's limits keep a subject below this
    scope->count += i == scope->count;
    scope->names[i] = name;
    scope->values[i] = value;
}

bool scope_get(const Scope *scope, const char *name, int64_t *value) {
    int i = find(scope, name);
    *value = i < scope->count ? scope->values[i] : 0;
    return i < scope->count || (scope->find_more && scope->find_more(scope->context, name, value));
}

static bool accept(Parser *parser, const char *mark) {
    parser->at += strspn(parser->at, " \t\n");
    if (!text_starts(parser->at, mark))
        return false;
    parser->at += strlen(mark);
    return true;
}

static bool unexpected(Parser *parser, const char *wanted) {
    if (*parser->at)
        return BAD(parser, "expected %s at \"%.20s\"", wanted, parser->at);
    return BAD(parser,
               *wanted == ','
                   ? M_("expected %s at the end (inside [ ] or { }, put an expression with a comma in quotes)")
                   : M_("expected %s at the end"),
               wanted);
}

static bool expect(Parser *parser, const char *mark) {
    return accept(parser, mark) || unexpected(parser, mark);
}

static bool power_overflows(int64_t base, int64_t exponent, int64_t *result) {
    bool overflows = false;
    exponent = exponent > 65 ? 64 + exponent % 2 : exponent;
    for (*result = 1; exponent > 0; exponent--)
        overflows |= __builtin_mul_overflow(*result, base, result);
    return overflows;
}

static bool apply(Parser *parser, const char *operation, int64_t *a, int64_t b) {
    enum {
        OR,
        AND,
        EQUAL,
        UNEQUAL,
        AT_MOST,
        AT_LEAST,
        LESS,
        MORE,
        ADD,
        SUBTRACT,
        MULTIPLY,
        POWER,
        MIN,
        MAX,
        DIVIDE,
        REMAINDER,
        CEIL_DIV,
        ROUND_UP
    };
    int which = text_word_index("|| && == != <= >= < > + - * ^ min max / % ceil_div round_up", operation);
    if (!parser->computing)
        return true;
    if (which >= DIVIDE && b == 0)
        return BAD(parser, "division by zero");
    if (which == POWER && b < 0)
        return BAD(parser, "a negative power is no whole number");
    bool overflows = which >= DIVIDE && *a == INT64_MIN && b == -1;
    switch (overflows ? -1 : which) {
    case OR: *a = *a || b; break;
    case AND: *a = *a && b; break;
    case EQUAL: *a = *a == b; break;
    case UNEQUAL: *a = *a != b; break;
    case AT_MOST: *a = *a <= b; break;
    case AT_LEAST: *a = *a >= b; break;
    case LESS: *a = *a < b; break;
    case MORE: *a = *a > b; break;
    case ADD: overflows = __builtin_add_overflow(*a, b, a); break;
    case SUBTRACT: overflows = __builtin_sub_overflow(*a, b, a); break;
    case MULTIPLY: overflows = __builtin_mul_overflow(*a, b, a); break;
    case POWER: overflows = power_overflows(*a, b, a); break;
    case MIN: *a = *a < b ? *a : b; break;
    case MAX: *a = *a > b ? *a : b; break;
    case DIVIDE: *a /= b; break;
    case REMAINDER: *a %= b; break;
    case CEIL_DIV:
    case ROUND_UP:
        *a = *a / b + (*a % b != 0 && (*a < 0) == (b < 0));
        overflows = which == ROUND_UP && __builtin_mul_overflow(*a, b, a);
        break;
    default: break;
    }
    return !overflows || BAD(parser, "the value does not fit in 64 bits");
}

static bool binary(Parser *parser, size_t level, int64_t *value);

static bool operand_if(Parser *parser, bool taken, size_t level, int64_t *value) {
    bool computing = parser->computing;
    parser->computing &= taken;
    bool ok = binary(parser, level, value);
    parser->computing = computing;
    return ok;
}

static bool unknown(Parser *parser, const char *what, const char *name, const char *choices) {
    error_unknown(parser->error, what, name, choices);
    return blame_expression(parser);
}

// call = function "(" expression "," expression ")" | "if(" expression "," expression "," expression ")"
static bool call(Parser *parser, const char *name, int64_t *value) {
    static const char functions[] = "if min max ceil_div round_up";
    int64_t second = 0, third = 0;
    if (text_word_index(functions, name) < 0)
        return unknown(parser, M_("unknown function"), name, functions);
    if (!binary(parser, 0, value) || !expect(parser, ","))
        return false;
    if (!text_is(name, "if"))
        return binary(parser, 0, &second) && expect(parser, ")") && apply(parser, name, value, second);
    bool ok = operand_if(parser, *value, 0, &second) && expect(parser, ",") && operand_if(parser, !*value, 0, &third) &&
              expect(parser, ")");
    *value = *value ? second : third;
    return ok;
}

// primary = number | name | call | "(" expression ")"
static bool primary(Parser *parser, int64_t *value) {
    if (accept(parser, "("))
        return binary(parser, 0, value) && expect(parser, ")");
    if (isdigit((unsigned char)*parser->at)) {
        errno = 0;
        *value = strtoll(parser->at, (char **)&parser->at, 10);
        if (*parser->at && strchr("._eE'", *parser->at))
            return BAD(parser, "numbers are whole, and are written with no point, as 1000000 or 10^6");
        return errno == 0 || BAD(parser, "the number does not fit in 64 bits");
    }
    int length = 0;
    while (isalnum((unsigned char)parser->at[length]) || (parser->at[length] && strchr("_.", parser->at[length])))
        length++;
    if (!length)
        return unexpected(parser, M_("a number or a name"));
    Label name;
    snprintf(name.text, sizeof name.text, "%.*s", length, parser->at);
    parser->at += length;
    if (accept(parser, "("))
        return call(parser, name.text, value);
    if (scope_get(parser->scope, name.text, value))
        return true;
    int truth = text_word_index("false true False True", name.text);
    *value = truth % 2;
    if (truth >= 0)
        return true;
    Text names = {0};
    for (int i = 0; i < parser->scope->count; i++)
        text_format(&names, "%s ", parser->scope->names[i]);
    unknown(parser, M_("unknown name"), name.text, text_string(&names));
    text_free(&names);
    return false;
}

// unary = ("-" | "!") unary | primary ["^" unary]
static bool unary(Parser *parser, int64_t *value) {
    int64_t other = 0;
    *value = 0;
    bool ok = ++parser->depth <= DEEPEST_EXPRESSION ||
              BAD(parser, "nested deeper than the limit of %d levels", DEEPEST_EXPRESSION);
    if (ok && accept(parser, "-"))
        ok = unary(parser, &other) && apply(parser, "-", value, other);
    else if (ok && accept(parser, "!"))
        ok = unary(parser, &other) && apply(parser, "==", value, other);
    else if (ok)
        ok = primary(parser, value) &&
             (!accept(parser, "^") || (unary(parser, &other) && apply(parser, "^", value, other)));
    parser->depth--;
    return ok;
}

// binary = tighter {operator tighter}, with the levels from loosest to tightest
static bool binary(Parser *parser, size_t level, int64_t *value) {
    static const char *const levels[][5] = {{"||"},     {"&&"},         {"==", "!="}, {"<=", ">=", "<", ">"},
                                            {"+", "-"}, {"*", "/", "%"}};
    if (level == COUNT_OF(levels))
        return unary(parser, value);
    bool ok = binary(parser, level + 1, value);
    for (const char *const *mark = levels[level]; ok && *mark;) {
        if (!accept(parser, *mark)) {
            mark++;
            continue;
        }
        int64_t right = 0;
        ok = operand_if(parser, level > 1 || (level == 1) == (*value != 0), level + 1, &right) &&
             apply(parser, *mark, value, right);
        mark = levels[level];
    }
    return ok;
}

static bool parse(const char *text, const Scope *scope, bool computing, int64_t *value, Error *error) {
    Parser parser = {.whole = text, .at = text, .scope = scope, .computing = computing, .error = error};
    if (strnlen(text, LONGEST_EXPRESSION + 1) > LONGEST_EXPRESSION)
        return BAD(&parser, "longer than the limit of %d bytes", LONGEST_EXPRESSION);
    if (!binary(&parser, 0, value))
        return false;
    if (*parser.at == '.' || *parser.at == ',')
        return BAD(&parser, "numbers are whole, and are written with no point or comma");
    return !*parser.at || unexpected(&parser, M_("an operator"));
}

bool expression_value(const char *text, const Scope *scope, int64_t *value, Error *error) {
    return parse(text, scope, true, value, error);
}

bool expression_check(const char *text, const Scope *scope, Error *error) {
    return parse(text, scope, false, &(int64_t){0}, error);
}
