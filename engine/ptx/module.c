// The top level of a PTX module.
#include "base/text.h"
#include "ptx/lexer.h"

#include <stdio.h>

PtxFunction *ptx_function(const PtxModule *module, const char *name) {
    for (int i = 0; i < module->function_count; i++)
        if (text_is(module->functions[i]->name, name))
            return module->functions[i];
    return NULL;
}

const PtxVariable *ptx_variable(const PtxModule *module, const char *name) {
    for (int i = 0; i < module->variable_count; i++)
        if (text_is(module->variables[i]->name, name))
            return module->variables[i];
    return NULL;
}

// parameters = "(" [head declarator {"," head declarator}] ")"
static bool parameters(Lexer *lexer, PtxFunction *function, int *count) {
    if (!lexer_accept(lexer, "("))
        return true;
    while (!lexer_accept(lexer, ")")) {
        PtxVariable head = {.index = function->variable_count};
        if (*count && !lexer_expect(lexer, ","))
            return false;
        if (!lexer_at(lexer, ".param"))
            return LEXER_FAIL(lexer, ".param");
        if (!declaration_head(lexer, &head) ||
            !declaration_name(lexer, &head, ARENA_PUSH(lexer->arena, function->variables, function->variable_count)))
            return false;
        ++*count;
    }
    return true;
}

// tuning = {(".maxntid" | ".reqnctapercluster") integer {"," integer} | any other directive with its numbers}
static bool tuning(Lexer *lexer, PtxFunction *function) {
    while (lexer->token.kind == TOKEN_DIRECTIVE) {
        bool bounds = lexer_at(lexer, ".maxntid") || lexer_at(lexer, ".reqntid");
        int axis = lexer_at(lexer, ".reqnctapercluster") ? 0 : 3;
        if (lexer_accept(lexer, ".pragma") && !lexer_skip_past(lexer, ";"))
            return false;
        if (lexer->token.kind == TOKEN_DIRECTIVE)
            lexer_advance(lexer);
        uint32_t product = 1;
        for (int64_t factor = 1; lexer->token.kind == TOKEN_NUMBER; lexer_accept(lexer, ",")) {
            if (!lexer_integer(lexer, &factor))
                return false;
            product *= (uint32_t)factor;
            if (axis < 3)
                function->cluster[axis++] = factor;
        }
        function->max_threads = bounds ? product : function->max_threads;
    }
    return true;
}

// function = (".entry" | ".func" [parameters]) name [parameters] tuning (";" | "{" body "}")
static bool function(Lexer *lexer, PtxModule *module, PtxLinkage linkage) {
    PtxFunction parsed = {.is_kernel = lexer_at(lexer, ".entry"), .linkage = linkage, .is_debug = module->is_debug};
    lexer_advance(lexer);
    if (!parameters(lexer, &parsed, &parsed.result_count) || !lexer_word(lexer, &parsed.name) ||
        !parameters(lexer, &parsed, &parsed.parameter_count) || !tuning(lexer, &parsed))
        return false;
    if (!lexer_accept(lexer, ";")) {
        parsed.body = lexer->token.start;
        parsed.body_line = lexer->token.line;
        if (!lexer_expect(lexer, "{") || !lexer_skip_braces(lexer))
            return false;
    }
    PtxFunction *known = ptx_function(module, parsed.name);
    parsed.index = known ? known->index : module->function_count;
    if (!known)
        known = *ARENA_PUSH(lexer->arena, module->functions, module->function_count) =
            ARENA_NEW(lexer->arena, PtxFunction, 1);
    if (!known->body)
        *known = parsed;
    return true;
}

// variables = head declarator {"," declarator} ";"
static bool variables(Lexer *lexer, PtxModule *module, PtxLinkage linkage) {
    PtxVariable head = {.linkage = linkage, .external = linkage == PTX_EXTERN, .in_module = true};
    if (!declaration_head(lexer, &head))
        return false;
    do {
        head.index = module->variable_count;
        if (!declaration_name(lexer, &head, ARENA_PUSH(lexer->arena, module->variables, module->variable_count)))
            return false;
    } while (lexer_accept(lexer, ","));
    return lexer_expect(lexer, ";");
}

// The compiler writes bytes beyond ASCII as octal escapes.
static char *unquote(char *quoted) {
    char *to = quoted;
    for (const char *from = quoted + 1; *from && *from != '"'; to++) {
        from += *from == '\\' && from[1];
        if (from[-1] == '\\' && strspn(from, "01234567") >= 3) {
            *to = (char)((from[0] - '0') << 6 | (from[1] - '0') << 3 | (from[2] - '0'));
            from += 3;
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
    return quoted;
}

// file = ".file" integer string ["," time "," size]
static bool file(Lexer *lexer, PtxModule *module) {
    int64_t number = 0;
    if (!lexer_integer(lexer, &number))
        return false;
    if (lexer->token.kind != TOKEN_STRING)
        return LEXER_FAIL(lexer, M_("a file name"));
    *ARENA_PUSH(lexer->arena, module->files, module->file_count) =
        (PtxFile){(int)number, unquote(lexer_take(lexer)), 0};
    while (lexer_accept(lexer, ","))
        lexer_advance(lexer);
    return true;
}

// linkage = [".extern" | ".visible" | ".weak" | ".common"]
static PtxLinkage linkage(Lexer *lexer) {
    if (lexer_accept(lexer, ".extern"))
        return PTX_EXTERN;
    if (lexer_accept(lexer, ".visible"))
        return PTX_VISIBLE;
    return lexer_accept(lexer, ".weak") || lexer_accept(lexer, ".common") ? PTX_WEAK : PTX_PRIVATE;
}

static bool top_level(Lexer *lexer, PtxModule *module) {
    if (lexer_at(lexer, ".version") || lexer_at(lexer, ".target")) {
        module->is_debug |= memmem(lexer->rest, strcspn(lexer->rest, "\n"), "debug", strlen("debug")) != NULL;
        lexer_skip_line(lexer);
        return true;
    }
    if (lexer_accept(lexer, ".address_size"))
        return lexer_expect(lexer, "64");
    if (lexer_accept(lexer, ".file"))
        return file(lexer, module);
    if (lexer_accept(lexer, ".section"))
        return lexer_skip_past(lexer, "{") && lexer_skip_braces(lexer);
    if (lexer_accept(lexer, ".pragma"))
        return lexer_skip_past(lexer, ";");
    PtxLinkage declared = linkage(lexer);
    if (lexer_at(lexer, ".entry") || lexer_at(lexer, ".func"))
        return function(lexer, module, declared);
    PtxSpace space = declaration_space(lexer);
    if (space == PTX_GLOBAL || space == PTX_CONST || space == PTX_SHARED)
        return variables(lexer, module, declared);
    return LEXER_FAIL(lexer, M_("a function or a variable"));
}

bool ptx_parse_into(Arena *arena, const char *text, PtxModule *module, Error *error) {
    Lexer lexer = lexer_start(arena_string(arena, text), 1, arena, error);
    while (lexer.token.kind != TOKEN_END)
        if (!top_level(&lexer, module))
            return false;
    return true;
}

bool ptx_parse(const char *text, PtxModule *module, Error *error) {
    *module = (PtxModule){0};
    bool ok = ptx_parse_into(&module->arena, text, module, error);
    if (!ok)
        ptx_free(module);
    return ok;
}

void ptx_free(PtxModule *module) {
    arena_free(&module->arena);
    *module = (PtxModule){0};
}

bool statement_is(const PtxStatement *statement, const char *names) {
    const char *opcode = statement->opcode;
    while (*names) {
        size_t same = 0;
        while (opcode[same] && names[same] == opcode[same])
            same++;
        if ((names[same] == ' ' || !names[same]) && (opcode[same] == '.' || !opcode[same]))
            return true;
        for (names += same; *names && *names++ != ' ';)
            ;
    }
    return false;
}

bool operand_names(const PtxOperand *operand, int number) {
    bool names = operand->kind == PTX_REG && operand->number == number;
    for (int i = 0; i < operand->item_count; i++)
        names |= operand_names(&operand->items[i], number);
    return names;
}

void ptx_register_name(const PtxFunction *function, int number, char name[REGISTER_NAME_SIZE]) {
    name[0] = '\0';
    for (int i = 0; i < function->variable_count; i++) {
        const PtxVariable *variable = function->variables[i];
        int index = number - variable->first_register;
        if (variable->space == PTX_REGISTER && index >= 0 && (index < variable->registers || !index))
            snprintf(name, REGISTER_NAME_SIZE, variable->registers ? "%s%d" : "%s", variable->name, index);
    }
}
