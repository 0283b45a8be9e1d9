// A function's body: statements, nested scopes, labels and source lines.
#include "base/file.h"
#include "base/text.h"
#include "ptx/lexer.h"

#include <ctype.h>
#include <stdlib.h>

enum { DEEPEST_SCOPE = 200, MOST_REGISTERS = 1 << 22 };

typedef struct {
    const char *name;
    int statement;
} Mark;

typedef struct {
    int64_t file, line, column;
} SourcePosition;

// What a .loc stood for, so that a later "inlined_at" can be followed out to the user's own code.
typedef struct {
    SourcePosition stated, shown;
    bool in_library;
} Location;

// The labels that a brx.idx chooses from.
typedef struct {
    const char *name;
    PtxOperand labels;
} JumpTable;

typedef struct Scope {
    struct Scope *outer;
    int depth;
    PtxVariable **variables;
    Mark *labels;
    int variable_count, label_count;
} Scope;

typedef struct {
    Lexer lexer;
    Arena scratch;
    PtxModule *module;
    PtxFunction *function;
    Scope *scope;
    Location *locations;
    JumpTable *tables;
    int location_count, table_count;
    SourcePosition place;
    bool in_library, keeps_loop;
} Body;

static const char *file_path(const Body *body, int64_t number) {
    const PtxModule *module = body->module;
    for (int i = 0; i < module->file_count; i++)
        if (module->files[i].number == number && module->files[i].unit == body->function->unit)
            return module->files[i].path;
    return NULL;
}

static bool is_library_header(const char *path) {
    return !path || strstr(path, "/include/") || strstr(path, "__nv_nvrtc") || strstr(path, "/numba_cuda/numba/");
}

static bool is_thrust_or_cub(const char *path) {
    return path && is_library_header(path) && file_is_of_cub_or_thrust(path);
}

static bool place(Lexer *lexer, SourcePosition *out) {
    return lexer_integer(lexer, &out->file) && lexer_integer(lexer, &out->line) && lexer_integer(lexer, &out->column);
}

// location = ".loc" place ["," "function_name" label ["+" integer] "," "inlined_at" place]
static bool location(Body *body) {
    Location here = {0};
    SourcePosition caller = {0};
    if (!place(&body->lexer, &here.stated))
        return false;
    here.shown = here.stated;
    here.in_library = is_thrust_or_cub(file_path(body, here.stated.file));
    PtxOrigin origin = {(int)here.stated.file, (int)here.stated.line, (int)here.stated.column, NULL};
    bool is_users = !is_library_header(file_path(body, here.stated.file));
    if (lexer_accept(&body->lexer, ",")) {
        if (is_users && lexer_accept(&body->lexer, "function_name") && !lexer_word(&body->lexer, &origin.inlined))
            return false;
        if (!lexer_skip_past(&body->lexer, "inlined_at") || !place(&body->lexer, &caller))
            return false;
        if (!is_users) {
            int i = body->location_count - 1;
            while (i >= 0 && memcmp(&body->locations[i].stated, &caller, sizeof caller) != 0)
                i--;
            here.shown = i >= 0 ? body->locations[i].shown : caller;
            here.in_library |= i >= 0 && body->locations[i].in_library;
        }
    }
    *ARENA_PUSH(&body->scratch, body->locations, body->location_count) = here;
    if (is_users && origin.line)
        *ARENA_PUSH(&body->module->arena, body->function->origins, body->function->origin_count) = origin;
    if (here.shown.line) {
        body->place = here.shown;
        body->in_library = here.in_library;
    }
    return true;
}

// Which of the variable's names this is, or -1.
static int name_within(const PtxVariable *variable, const char *name) {
    if (!variable->registers)
        return text_is(variable->name, name) ? 0 : -1;
    const char *digits = name + strlen(variable->name);
    if (!text_starts(name, variable->name) || !isdigit((unsigned char)*digits))
        return -1;
    char *end = NULL;
    long number = strtol(digits, &end, 10);
    return !*end && number < variable->registers ? (int)number : -1;
}

static void resolve(const Body *body, PtxOperand *operand) {
    for (const Scope *scope = body->scope; scope; scope = scope->outer) {
        for (int i = scope->variable_count - 1; i >= 0; i--) {
            int within = name_within(scope->variables[i], operand->name);
            if (within < 0)
                continue;
            operand->variable = scope->variables[i];
            operand->kind = operand->variable->space == PTX_REGISTER ? PTX_REG : PTX_VARIABLE;
            operand->number = operand->variable->first_register + within;
            return;
        }
    }
    operand->name = ptx_linked_name(body->module, body->function->unit, operand->name);
    operand->variable = ptx_variable(body->module, operand->name);
    operand->kind = operand->variable ? PTX_VARIABLE : PTX_NAME;
}

// simple = ["!"] (literal | name) [["+"] integer]
static bool simple_operand(Body *body, PtxOperand *operand) {
    Lexer *lexer = &body->lexer;
    operand->negated = lexer_accept(lexer, "!");
    if (lexer->token.kind == TOKEN_WORD) {
        operand->name = lexer_take(lexer);
        resolve(body, operand);
    } else if (!lexer_literal(lexer, operand)) {
        return false;
    }
    int64_t addend = 0;
    if ((lexer_accept(lexer, "+") || lexer_at(lexer, "-")) && !lexer_integer(lexer, &addend))
        return false;
    operand->value = (int64_t)((uint64_t)operand->value + (uint64_t)addend);
    return true;
}

static bool list_item(Body *body, PtxOperand *list) {
    return simple_operand(body, ARENA_PUSH(body->lexer.arena, list->items, list->item_count));
}

static bool list_items(Body *body, PtxOperand *list, const char *close) {
    for (bool first = true; !lexer_accept(&body->lexer, close); first = false)
        if ((!first && !lexer_expect(&body->lexer, ",")) || !list_item(body, list))
            return false;
    return true;
}

// operand = simple ["|" simple] | "[" simple {"," (simple | "{" simples "}")} "]" | "{" simples "}" | "(" simples ")"
static bool operand(Body *body, PtxOperand *out) {
    Lexer *lexer = &body->lexer;
    if (lexer_accept(lexer, "[")) {
        out->bracketed = true;
        if (!simple_operand(body, out))
            return false;
        while (lexer_accept(lexer, ","))
            if (!(lexer_accept(lexer, "{") ? list_items(body, out, "}") : list_item(body, out)))
                return false;
        return lexer_expect(lexer, "]");
    }
    if (lexer_at(lexer, "{") || lexer_at(lexer, "(")) {
        const char *close = lexer_at(lexer, "{") ? "}" : ")";
        lexer_advance(lexer);
        out->kind = PTX_LIST;
        if (!list_items(body, out, close))
            return false;
    } else if (!simple_operand(body, out)) {
        return false;
    }
    if (!lexer_accept(lexer, "|"))
        return true;
    PtxOperand first = *out;
    *out = (PtxOperand){.kind = PTX_LIST};
    *ARENA_PUSH(lexer->arena, out->items, out->item_count) = first;
    return list_item(body, out);
}

// table = ".branchtargets" label {"," label} ";"
static bool jump_table(Body *body, const char *name) {
    JumpTable *table = ARENA_PUSH(&body->scratch, body->tables, body->table_count);
    table->name = name;
    do {
        if (!list_item(body, &table->labels))
            return false;
    } while (lexer_accept(&body->lexer, ","));
    return lexer_expect(&body->lexer, ";");
}

static const JumpTable *table_of(const Body *body, const PtxStatement *parsed) {
    if (!text_starts(parsed->opcode, "brx.idx") || parsed->operand_count != 2 || parsed->operands[1].kind != PTX_NAME)
        return NULL;
    for (int i = body->table_count - 1; i >= 0; i--)
        if (text_is(body->tables[i].name, parsed->operands[1].name))
            return &body->tables[i];
    return NULL;
}

// Adds a statement at the same place in the source as `like`.
static void add_statement(Body *body, PtxStatement like, const PtxOperand *guard, const char *opcode,
                          const PtxOperand *operands, int count) {
    Arena *arena = body->lexer.arena;
    like.opcode = opcode;
    like.guard = guard ? memcpy(ARENA_NEW(arena, PtxOperand, 1), guard, sizeof *guard) : NULL;
    like.operands = NULL;
    like.operand_count = 0;
    for (int i = 0; i < count; i++)
        *ARENA_PUSH(arena, like.operands, like.operand_count) = operands[i];
    *ARENA_PUSH(arena, body->function->statements, body->function->statement_count) = like;
}

// A jump through a table becomes a comparison and a branch for each entry, so that no block has more than two ways out.
static void expand_jump(Body *body, PtxStatement jump, const PtxOperand *labels) {
    static const PtxVariable flag = {.name = "%chosen", .space = PTX_REGISTER, .type = PTX_pred};
    PtxOperand chosen = {.kind = PTX_REG, .name = flag.name, .variable = &flag};
    chosen.number = body->function->register_count++;
    if (jump.guard) {
        PtxOperand after = {.kind = PTX_LABEL, .number = body->function->statement_count + 2 * labels->item_count + 2};
        jump.guard->negated = !jump.guard->negated;
        add_statement(body, jump, jump.guard, "bra", &after, 1);
    }
    for (int i = 0; i < labels->item_count; i++) {
        const PtxOperand compared[] = {chosen, jump.operands[0], {.kind = PTX_INTEGER, .value = i}};
        add_statement(body, jump, NULL, "setp.eq.u32", compared, 3);
        add_statement(body, jump, &chosen, "bra", &labels->items[i], 1);
    }
    add_statement(body, jump, NULL, "trap", NULL, 0);
}

// statement = ["@" simple] opcode [operand {"," operand}] ";" | label ":"
static bool statement(Body *body) {
    Lexer *lexer = &body->lexer;
    PtxFunction *function = body->function;
    PtxStatement parsed = {.ptx_line = lexer->token.line,
                           .file = file_path(body, body->place.file),
                           .line = (int)body->place.line,
                           .in_library = body->in_library};
    parsed.in_toolkit = is_library_header(parsed.file);
    if (lexer_accept(lexer, "@")) {
        parsed.guard = ARENA_NEW(lexer->arena, PtxOperand, 1);
        if (!simple_operand(body, parsed.guard))
            return false;
    }
    if (!lexer_word(lexer, &parsed.opcode))
        return false;
    if (lexer_accept(lexer, ":")) {
        if (lexer_accept(lexer, ".branchtargets"))
            return jump_table(body, parsed.opcode);
        if (lexer_at(lexer, ".callprototype") || lexer_at(lexer, ".calltargets"))
            return lexer_skip_past(lexer, ";");
        *ARENA_PUSH(&body->scratch, body->scope->labels, body->scope->label_count) =
            (Mark){parsed.opcode, function->statement_count};
        return true;
    }
    while (lexer->token.kind == TOKEN_DIRECTIVE)
        parsed.opcode = arena_format(lexer->arena, "%s%s", parsed.opcode, lexer_take(lexer));
    while (!lexer_accept(lexer, ";"))
        if ((parsed.operand_count && !lexer_expect(lexer, ",")) ||
            !operand(body, ARENA_PUSH(lexer->arena, parsed.operands, parsed.operand_count)))
            return false;
    parsed.keeps_loop = body->keeps_loop;
    body->keeps_loop = false;
    const JumpTable *table = table_of(body, &parsed);
    if (table)
        expand_jump(body, parsed, &table->labels);
    else
        *ARENA_PUSH(lexer->arena, function->statements, function->statement_count) = parsed;
    return true;
}

// declaration = head declarator {"," declarator} ";"
static bool declaration(Body *body) {
    Lexer *lexer = &body->lexer;
    PtxFunction *function = body->function;
    PtxVariable head = {0}, *variable = NULL;
    if (!declaration_head(lexer, &head))
        return false;
    do {
        if (!declaration_name(lexer, &head, &variable))
            return false;
        variable->index = function->variable_count;
        variable->first_register = function->register_count;
        if (head.space == PTX_REGISTER)
            function->register_count += variable->registers ? variable->registers : 1;
        if (function->register_count > MOST_REGISTERS)
            return LEXER_FAIL(lexer, M_("fewer registers"));
        *ARENA_PUSH(lexer->arena, function->variables, function->variable_count) = variable;
        *ARENA_PUSH(&body->scratch, body->scope->variables, body->scope->variable_count) = variable;
    } while (lexer_accept(lexer, ","));
    return lexer_expect(lexer, ";");
}

static int compare_marks(const void *a, const void *b) {
    return strcmp(((const Mark *)a)->name, ((const Mark *)b)->name);
}

// A label may stand after its use, so names are matched to labels when the label's scope closes.
static void resolve_labels(Body *body, Scope *scope, int first_statement) {
    if (!scope->label_count)
        return;
    qsort(scope->labels, (size_t)scope->label_count, sizeof(Mark), compare_marks);
    for (int i = first_statement; i < body->function->statement_count; i++) {
        PtxOperand *target = body->function->statements[i].operands;
        if (!target || target->kind != PTX_NAME)
            continue;
        const Mark *mark =
            bsearch(&(Mark){target->name, 0}, scope->labels, (size_t)scope->label_count, sizeof(Mark), compare_marks);
        if (mark) {
            target->kind = PTX_LABEL;
            target->number = mark->statement;
        }
    }
}

static bool pragma(Body *body) {
    body->keeps_loop |= lexer_at(&body->lexer, "\"nounroll\"");
    return lexer_skip_past(&body->lexer, ";");
}

// block = "{" {block | declaration | location | pragma | statement} "}"
static bool block(Body *body) {
    Lexer *lexer = &body->lexer;
    Scope *scope = ARENA_NEW(&body->scratch, Scope, 1);
    *scope = (Scope){.outer = body->scope, .depth = body->scope->depth + 1};
    if (scope->depth > DEEPEST_SCOPE)
        return LEXER_FAIL(lexer, M_("less nesting"));
    body->scope = scope;
    int first_statement = body->function->statement_count;
    bool ok = lexer_expect(lexer, "{");
    while (ok && !lexer_accept(lexer, "}")) {
        if (lexer_at(lexer, "{"))
            ok = block(body);
        else if (lexer_accept(lexer, ".loc"))
            ok = location(body);
        else if (lexer_accept(lexer, ".pragma") || lexer_at(lexer, ";"))
            ok = pragma(body);
        else if (declaration_space(lexer) != PTX_GENERIC)
            ok = declaration(body);
        else
            ok = statement(body);
    }
    resolve_labels(body, scope, first_statement);
    body->scope = scope->outer;
    return ok;
}

bool ptx_parse_body(PtxModule *module, PtxFunction *function, Error *error) {
    if (function->parsed)
        return true;
    // Parsed on a copy, so that a failure leaves the function as it was.
    PtxFunction copy = *function;
    copy.variables = NULL;
    copy.variable_count = 0;
    for (int i = 0; i < function->variable_count; i++)
        *ARENA_PUSH(&module->arena, copy.variables, copy.variable_count) = function->variables[i];
    Scope parameters = {.variables = function->variables, .variable_count = function->variable_count};
    Body body = {.lexer = lexer_start(function->body, function->body_line, &module->arena, error),
                 .module = module,
                 .function = &copy,
                 .scope = &parameters};
    copy.parsed = block(&body);
    arena_free(&body.scratch);
    if (copy.parsed)
        *function = copy;
    return copy.parsed;
}
