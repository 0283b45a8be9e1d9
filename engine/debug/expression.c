#include "debug/expression.h"

#include "debug/names.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST = 64, LONGEST_NAME = 120, LONGEST_RANGE = 1024 };

typedef struct {
    const Viewer *viewer;
    const char *at;
    int depth;
    bool skips; // it only reads on, as on the right of && after a 0
} Parser;

typedef struct {
    char text[LONGEST_NAME];
} Words;

#define SHAPES "threadIdx blockIdx blockDim gridDim"

static bool parse_expression(Parser *parser, Value *value);

static bool take(Parser *parser, const char *token) {
    parser->at += strspn(parser->at, " \t");
    bool is_there = text_starts(parser->at, token);
    parser->at += is_there ? strlen(token) : 0;
    return is_there;
}

static bool refuse(const Parser *parser) {
    if (!*parser->at)
        return FAIL(parser->viewer->error, ERROR_INPUT, "The expression ends too soon.");
    if (*parser->at == '(')
        return FAIL(parser->viewer->error, ERROR_INPUT, "An expression cannot call a function, or have that cast.");
    return FAIL(parser->viewer->error, ERROR_INPUT, "The expression cannot be read from \"%.40s\" on.", parser->at);
}

static Words words_between(const char *start, const char *end) {
    Words words;
    start += strspn(start, " \t");
    while (end > start && end[-1] == ' ')
        end--;
    snprintf(words.text, sizeof words.text, "%.*s", (int)(end - start), start);
    return words;
}

static Words take_name(Parser *parser) {
    take(parser, "");
    const char *start = parser->at;
    while (isalnum((unsigned char)*parser->at) || *parser->at == '_' || text_starts(parser->at, "::"))
        parser->at += *parser->at == ':' ? 2 : 1;
    return words_between(start, parser->at);
}

static Value number_of(ValueKind kind, uint64_t size, uint64_t bits, double real) {
    if (size == 4)
        bits = kind == VALUE_SIGNED ? (uint64_t)(int32_t)bits : (uint32_t)bits;
    return (Value){kind, size, .bits = bits, .real = size == 4 ? (float)real : real};
}

static double real_of(const Value *value) {
    return value->kind == VALUE_FLOAT    ? value->real
           : value->kind == VALUE_SIGNED ? (double)(int64_t)value->bits
                                         : (double)value->bits;
}

static Value parse_number(Parser *parser) {
    char *whole_end = NULL, *end = NULL;
    uint64_t bits = strtoull(parser->at, &whole_end, 0);
    double real = strtod(parser->at, &end);
    size_t suffix = strspn(end, "uUlLfF");
    parser->at = end + suffix;
    if (end > whole_end)
        return number_of(VALUE_FLOAT, suffix ? 4 : 8, 0, real);
    bool is_unsigned = strcspn(end, "uU") < suffix,
         is_long = strcspn(end, "lL") < suffix || bits > (is_unsigned ? UINT32_MAX : INT32_MAX);
    return number_of(is_unsigned ? VALUE_UNSIGNED : VALUE_SIGNED, is_long ? 8 : 4, bits, 0);
}

static bool load(const Parser *parser, Value *value, const char *start) {
    return parser->skips || value_load(parser->viewer, value, words_between(start, parser->at).text);
}

static bool parse_primary(Parser *parser, Value *value) {
    if (take(parser, "("))
        return parse_expression(parser, value) && (take(parser, ")") || refuse(parser));
    if (isdigit((unsigned char)parser->at[*parser->at == '.'])) {
        *value = parse_number(parser);
        return true;
    }
    if (parser->at[0] == '\'' && parser->at[1] && parser->at[1] != '\\' && parser->at[2] == '\'') {
        *value = value_of_integer(parser->at[1]);
        parser->at += strlen("'c'");
        return true;
    }
    const char *start = parser->at;
    Words name = take_name(parser);
    if (text_word_index(SHAPES, name.text) >= 0) {
        if (!take(parser, "."))
            return FAIL(parser->viewer->error, ERROR_INPUT, "%s is not a number. Name one of its members.", name.text);
        take_name(parser);
        name = words_between(start, parser->at);
    }
    *value = value_of_integer(0);
    return (name.text[0] || refuse(parser)) && (parser->skips || names_find(parser->viewer, name.text, value));
}

static bool parse_index(Parser *parser, Value *value, const char *name) {
    const char *start = parser->at;
    Value index;
    if (!parse_expression(parser, &index) || !load(parser, &index, start) || !(take(parser, "]") || refuse(parser)))
        return false;
    if (index.kind > VALUE_UNSIGNED && !parser->skips)
        return FAIL(parser->viewer->error, ERROR_INPUT, "An index must be an integer.");
    return parser->skips || value_index(parser->viewer, value, (int64_t)index.bits, name);
}

static bool parse_postfix(Parser *parser, Value *value) {
    const char *start = parser->at;
    for (bool ok = parse_primary(parser, value); ok;) {
        Words name = words_between(start, parser->at);
        bool points = take(parser, "->");
        if (points || take(parser, ".")) {
            Words member = take_name(parser);
            ok = parser->skips || ((!points || value_index(parser->viewer, value, 0, name.text)) &&
                                   value_member(parser->viewer, value, member.text, name.text));
        } else if (take(parser, "[")) {
            ok = parse_index(parser, value, name.text);
        } else {
            return true;
        }
    }
    return false;
}

static bool apply_unary(const Parser *parser, int operation, Value *value, const char *start) {
    static const ValueKind casts[] = {VALUE_SIGNED,   VALUE_SIGNED, VALUE_UNSIGNED,
                                      VALUE_UNSIGNED, VALUE_FLOAT,  VALUE_FLOAT};
    enum { MINUS = COUNT_OF(casts), PLUS, NOT, COMPLEMENT, STAR, ADDRESS };
    if (operation == ADDRESS)
        return value_address(parser->viewer, value, words_between(start, parser->at).text);
    if (operation == STAR)
        return value_index(parser->viewer, value, 0, words_between(start, parser->at).text);
    if (!load(parser, value, start))
        return false;
    const double real = real_of(value);
    const bool is_real = value->kind == VALUE_FLOAT;
    if (operation < MINUS)
        *value = number_of(casts[operation], operation % 2 ? 8 : 4,
                           !is_real              ? value->bits
                           : fabs(real) < 0x1p63 ? (uint64_t)(int64_t)real
                                                 : 0,
                           real);
    else if (operation == NOT)
        *value = value_of_integer(real == 0);
    else if (operation == COMPLEMENT && is_real)
        return FAIL(parser->viewer->error, ERROR_INPUT, "The operator %s needs integers.", "~");
    else if (operation != PLUS)
        *value = number_of(value->size < 4 ? VALUE_SIGNED : value->kind, value->size < 4 ? 4 : value->size,
                           ~value->bits + (operation == MINUS), -real);
    return true;
}

static bool parse_unary(Parser *parser, Value *value) {
    static const char *const tokens[] = {"(int)", "(long)", "(unsigned)", "(size_t)", "(float)", "(double)",
                                         "-",     "+",      "!",          "~",        "*",       "&"};
    size_t operation = 0;
    while (operation < COUNT_OF(tokens) && !take(parser, tokens[operation]))
        operation++;
    if (++parser->depth > DEEPEST)
        return FAIL(parser->viewer->error, ERROR_INPUT, "The expression is nested too deeply.");
    const char *start = parser->at;
    bool ok = operation == COUNT_OF(tokens)
                  ? parse_postfix(parser, value)
                  : parse_unary(parser, value) && (parser->skips || apply_unary(parser, (int)operation, value, start));
    parser->depth--;
    return ok;
}

static bool compares(const char *token, int order, bool is_ordered) {
    return token[0] == '!' ? !is_ordered || order
                           : is_ordered && (order ? token[0] == (order < 0 ? '<' : '>') : token[1] == '=');
}

static bool apply_to_reals(const Parser *parser, const char *token, uint64_t size, Value *left, const Value *right) {
    double a = number_of(VALUE_FLOAT, size, 0, real_of(left)).real,
           b = number_of(VALUE_FLOAT, size, 0, real_of(right)).real;
    if (text_word_index("== != <= >= < >", token) >= 0)
        *left = value_of_integer(compares(token, (a > b) - (a < b), !isunordered(a, b)));
    else if (strchr("+-*/", token[0]))
        *left = number_of(VALUE_FLOAT, size, 0,
                          token[0] == '+'   ? a + b
                          : token[0] == '-' ? a - b
                          : token[0] == '*' ? a * b
                                            : a / b);
    else
        return FAIL(parser->viewer->error, ERROR_INPUT, "The operator %s needs integers.", token);
    return true;
}

static uint64_t integer_result(const char *token, uint64_t a, uint64_t b, bool is_signed) {
    switch (token[0]) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return !is_signed ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    case '%': return !is_signed ? a % b : b == UINT64_MAX ? 0 : (uint64_t)((int64_t)a % (int64_t)b);
    case '<': return a << b % 64;
    case '>': return is_signed ? (uint64_t)((int64_t)a >> b % 64) : a >> b % 64;
    case '&': return a & b;
    case '|': return a | b;
    default: return a ^ b;
    }
}

// With C's usual conversions.
static bool apply_binary(const Parser *parser, const char *token, Value *left, const Value *right) {
    const bool shifts = text_word_index("<< >>", token) >= 0;
    uint64_t size = left->size == 8 || (right->size == 8 && !shifts) ? 8 : 4;
    if (left->kind == VALUE_FLOAT || right->kind == VALUE_FLOAT)
        return apply_to_reals(
            parser, token,
            (left->kind == VALUE_FLOAT && left->size == 8) || (right->kind == VALUE_FLOAT && right->size == 8) ? 8 : 4,
            left, right);
    if (left->kind == VALUE_POINTER && strchr("+-", token[0])) {
        int64_t stride = value_stride(left) ? (int64_t)value_stride(left) : 1;
        if (right->kind == VALUE_POINTER)
            *left = value_of_integer((int64_t)(left->bits - right->bits) / stride);
        else
            left->bits = integer_result(token, left->bits, right->bits * (uint64_t)stride, false);
        return true;
    }
    bool is_signed = (left->kind == VALUE_SIGNED || left->size < size) &&
                     (right->kind == VALUE_SIGNED || right->size < size || shifts);
    ValueKind kind = is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
    uint64_t a = number_of(kind, size, left->bits, 0).bits, b = number_of(kind, size, right->bits, 0).bits;
    if (text_word_index("== != <= >= < >", token) >= 0)
        *left = value_of_integer(compares(token,
                                          a == b                                          ? 0
                                          : (is_signed ? (int64_t)a < (int64_t)b : a < b) ? -1
                                                                                          : 1,
                                          true));
    else if (!b && (token[0] == '/' || token[0] == '%'))
        return FAIL(parser->viewer->error, ERROR_INPUT, "The expression divides by 0.");
    else
        *left = number_of(kind, size, integer_result(token, a, b, is_signed), 0);
    return true;
}

static bool parse_binary(Parser *parser, int least, Value *value) {
    static const struct {
        const char *token;
        int rank;
    } operators[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"|", 3},
                     {"^", 4},  {"&", 5},  {"<", 7},  {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
    const char *start = parser->at;
    for (bool ok = parse_unary(parser, value); ok;) {
        size_t found = 0;
        take(parser, "");
        while (found < COUNT_OF(operators) && !text_starts(parser->at, operators[found].token))
            found++;
        if (found == COUNT_OF(operators) || operators[found].rank <= least)
            return true;
        const int rank = operators[found].rank;
        const bool skipped = parser->skips;
        if (!load(parser, value, start))
            return false;
        const bool is_decided = rank <= 2 && (real_of(value) != 0) == (rank == 1);
        const char *second = parser->at += strlen(operators[found].token);
        Value right;
        parser->skips |= is_decided;
        ok = parse_binary(parser, rank, &right) && load(parser, &right, second);
        parser->skips = skipped;
        if (ok && rank <= 2)
            *value = value_of_integer(is_decided ? rank == 1 : real_of(&right) != 0);
        else
            ok = ok && (skipped || apply_binary(parser, operators[found].token, value, &right));
    }
    return false;
}

// The branch that is not taken has a say in a number's type, as in `1 ? 1 : 2.5`. It need not have a value.
static bool convert_like_branch(const Parser *parser, const char *branch, Value *value) {
    const Viewer quiet = {parser->viewer->timeline, parser->viewer->lane, &(Error){0}};
    Value other;
    if (value->kind > VALUE_FLOAT || !parse_expression(&(Parser){&quiet, branch, parser->depth, false}, &other) ||
        other.kind > VALUE_FLOAT || !value_load(&quiet, value, ""))
        return true;
    const Value one = number_of(other.kind, other.size, 1, 1);
    return apply_binary(parser, "*", value, &one);
}

static bool parse_expression(Parser *parser, Value *value) {
    const char *start = parser->at;
    const bool skipped = parser->skips;
    Value other;
    if (!parse_binary(parser, 0, value))
        return false;
    if (*parser->at != '?')
        return true;
    if (!load(parser, value, start) || !take(parser, "?"))
        return false;
    const bool holds = real_of(value) != 0;
    const char *untaken = parser->at;
    parser->skips = skipped || !holds;
    bool ok = parse_expression(parser, holds ? value : &other) && (take(parser, ":") || refuse(parser));
    untaken = holds ? parser->at : untaken;
    parser->skips = skipped || holds;
    ok = ok && parse_expression(parser, holds ? &other : value);
    parser->skips = skipped;
    return ok && (skipped || convert_like_branch(parser, untaken, value));
}

bool expression_evaluate(const Viewer *viewer, const char *text, Value *value) {
    Parser parser = {viewer, text, 0, true};
    if (!parse_expression(&parser, value) || (*parser.at && !refuse(&parser)))
        return false;
    return !viewer->timeline || parse_expression(&(Parser){viewer, text, 0, false}, value);
}

bool expression_holds(const Viewer *viewer, const char *text, bool *holds) {
    Value value;
    bool ok = expression_evaluate(viewer, text, &value) && value_load(viewer, &value, text);
    *holds = ok && real_of(&value) != 0;
    return ok;
}

// As in gdb, "x[3]@4" is that element and the three after it.
static json_t *range_json(const Viewer *viewer, const char *text, const char *at) {
    const Words name = words_between(text, at);
    Value first, count;
    if (!expression_evaluate(viewer, name.text, &first) || !expression_evaluate(viewer, at + 1, &count) ||
        !value_load(viewer, &count, at + 1))
        return NULL;
    if (!first.address || first.kind == VALUE_POINTER || count.kind >= VALUE_FLOAT || count.bits - 1 >= LONGEST_RANGE)
        return (void)FAIL(viewer->error, ERROR_INPUT,
                          "@ needs an element in memory and a count from 1 to %d, as in \"in[8]@4\".", LONGEST_RANGE),
               NULL;
    json_t *list = json_array();
    for (int64_t i = 0; i < (int64_t)count.bits; i++) {
        Value element = {VALUE_POINTER, sizeof(uint64_t), first.type, first.dimension, .bits = first.address};
        if (!value_index(viewer, &element, i, text)) {
            json_decref(list);
            return NULL;
        }
        json_array_append_new(list, json_pack("o?", value_json(viewer, element, text)));
    }
    return list;
}

static json_t *shape_json(const Viewer *viewer, const char *name) {
    json_t *object = json_object();
    for (const char *axis = "xyz"; *axis; axis++) {
        Words member;
        snprintf(member.text, sizeof member.text, "%s.%c", name, *axis);
        json_object_setn_new(object, axis, 1, expression_json(viewer, member.text));
    }
    return object;
}

json_t *expression_json(const Viewer *viewer, const char *text) {
    Value value;
    if (text_word_index(SHAPES, text) >= 0)
        return shape_json(viewer, text);
    if (strchr(text, '@'))
        return range_json(viewer, text, strchr(text, '@'));
    return expression_evaluate(viewer, text, &value) ? value_json(viewer, value, text) : NULL;
}
