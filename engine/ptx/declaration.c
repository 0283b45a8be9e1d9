// Declarations of variables, registers and parameters, and PTX's types.
#include "base/text.h"
#include "ptx/lexer.h"

#include <stdio.h>

enum { MOST_REGISTERS = 1 << 20 };
#define LARGEST_VARIABLE ((uint64_t)1 << 36)

#define X(name, bytes, kind) {#name, bytes, kind},
static const struct {
    const char *name;
    unsigned size;
    char kind;
} types[] = {{"none", 0, 0}, PTX_TYPES(X)};
#undef X

PtxType ptx_type_named(const char *name) {
    for (size_t type = 1; type < COUNT_OF(types); type++)
        if (text_is(types[type].name, name))
            return (PtxType)type;
    return PTX_none;
}

const char *ptx_type_name(PtxType type) {
    return types[type].name;
}

unsigned ptx_type_size(PtxType type) {
    return types[type].size;
}

char ptx_type_kind(PtxType type) {
    return types[type].kind;
}

static Label directive_name(const Lexer *lexer) {
    Label name = {{0}};
    if (lexer->token.kind == TOKEN_DIRECTIVE)
        snprintf(name.text, sizeof name.text, "%.*s", (int)lexer->token.length - 1, lexer->token.start + 1);
    return name;
}

PtxSpace declaration_space(const Lexer *lexer) {
    int space = text_word_index(PTX_SPACE_NAMES, directive_name(lexer).text);
    return space < 0 ? PTX_GENERIC : (PtxSpace)space;
}

// head = space {".align" integer | ".attribute(.managed)" | ".v2" | ".v4" | type | ".ptr" [space] [".align" integer]}
bool declaration_head(Lexer *lexer, PtxVariable *head) {
    head->space = declaration_space(lexer);
    lexer_advance(lexer);
    uint64_t elements = 1;
    bool of_pointee = false;
    while (lexer->token.kind == TOKEN_DIRECTIVE) {
        Label name = directive_name(lexer);
        int64_t align = 0;
        if (lexer_accept(lexer, ".align")) {
            if (!lexer_integer(lexer, &align))
                return false;
            if (align < 1 || align > 65536 || (align & (align - 1)))
                return LEXER_FAIL(lexer, M_("an alignment that is a power of two"));
            head->align = of_pointee ? head->align : (uint64_t)align;
            continue;
        }
        if (lexer_accept(lexer, ".attribute")) {
            head->managed = true;
            if (!lexer_skip_past(lexer, ")"))
                return false;
            continue;
        }
        if (ptx_type_named(name.text))
            head->type = ptx_type_named(name.text);
        else if (text_word_index("texref surfref samplerref", name.text) >= 0)
            head->type = PTX_b64;
        else if (text_word_index("v2 v4", name.text) >= 0 && head->space != PTX_REGISTER)
            elements = (uint64_t)(name.text[1] - '0');
        else if (text_is(name.text, "ptr"))
            of_pointee = true;
        else if (!of_pointee)
            return LEXER_FAIL(lexer, M_("a type"));
        lexer_advance(lexer);
    }
    head->size = elements * ptx_type_size(head->type);
    head->align = head->align ? head->align : head->size;
    return head->type != PTX_none || LEXER_FAIL(lexer, M_("a type"));
}

// address = (name | "generic(" name ")") ["+" integer]
static bool initial_address(Lexer *lexer, PtxVariable *variable, uint64_t offset, int byte) {
    PtxRelocation *relocation = ARENA_PUSH(lexer->arena, variable->relocations, variable->relocation_count);
    *relocation = (PtxRelocation){.offset = offset, .byte = byte};
    bool generic = lexer_accept(lexer, "generic");
    return (!generic || lexer_expect(lexer, "(")) && lexer_word(lexer, &relocation->symbol) &&
           (!generic || lexer_expect(lexer, ")")) &&
           (!lexer_accept(lexer, "+") || lexer_integer(lexer, &relocation->addend));
}

// element = literal | address | mask "(" address ")"
static bool initial_element(Lexer *lexer, PtxVariable *variable, Text *bytes) {
    PtxOperand literal = {0};
    if (lexer->token.kind == TOKEN_WORD) {
        if (variable->type != PTX_u64 && variable->type != PTX_b64)
            return LEXER_FAIL(lexer, M_("a number"));
        if (!initial_address(lexer, variable, bytes->length, -1))
            return false;
    } else if (!lexer_literal(lexer, &literal)) {
        return false;
    } else if (literal.value && lexer_accept(lexer, "(")) {
        int byte = __builtin_ctzll((uint64_t)literal.value) / 8;
        if (!initial_address(lexer, variable, bytes->length, byte) || !lexer_expect(lexer, ")"))
            return false;
    }
    int64_t bits[2] = {literal.value, 0};
    if (variable->type == PTX_f32 && literal.kind == PTX_DOUBLE) {
        double real = 0;
        memcpy(&real, bits, sizeof real);
        memcpy(bits, &(float){(float)real}, sizeof(float));
    }
    text_append(bytes, (const char *)bits, ptx_type_size(variable->type));
    return true;
}

// value = element | "{" value {"," value} "}"
static bool initial_value(Lexer *lexer, PtxVariable *variable) {
    Text bytes = {0};
    int depth = 0;
    bool ok = true;
    do {
        while (lexer_accept(lexer, "{"))
            depth++;
        ok = initial_element(lexer, variable, &bytes);
        while (depth > 0 && lexer_accept(lexer, "}"))
            depth--;
    } while (ok && depth > 0 && (ok = lexer_expect(lexer, ",")));
    variable->initial = (uint8_t *)arena_copy(lexer->arena, text_string(&bytes), bytes.length);
    variable->initial_size = bytes.length;
    variable->size = variable->size ? variable->size : bytes.length;
    text_free(&bytes);
    return ok && (variable->initial_size <= variable->size || LEXER_FAIL(lexer, M_("no more values than elements")));
}

// declarator = name ["<" integer ">"] {"[" [integer] "]"} ["=" value]
bool declaration_name(Lexer *lexer, const PtxVariable *head, PtxVariable **declared) {
    PtxVariable *variable = *declared = ARENA_NEW(lexer->arena, PtxVariable, 1);
    *variable = *head;
    if (!lexer_word(lexer, &variable->name))
        return false;
    int64_t count = 0;
    if (lexer_accept(lexer, "<")) {
        if (!lexer_integer(lexer, &count) || !lexer_expect(lexer, ">"))
            return false;
        if (count < 0 || count > MOST_REGISTERS)
            return LEXER_FAIL(lexer, M_("fewer registers"));
        variable->registers = (int)count;
    }
    while (lexer_accept(lexer, "[")) {
        count = 0;
        if (!lexer_at(lexer, "]") && !lexer_integer(lexer, &count))
            return false;
        if (__builtin_mul_overflow(variable->size, (uint64_t)count, &variable->size) ||
            variable->size > LARGEST_VARIABLE)
            return LEXER_FAIL(lexer, M_("a smaller array"));
        if (!lexer_expect(lexer, "]"))
            return false;
    }
    return !lexer_accept(lexer, "=") || initial_value(lexer, variable);
}
