#include "debug/code.h"

#include "observe/sites.h"
#include "sim/observer.h"

static bool is_function(const PtxDwarf *info, Dwarf_Die *die, void *name) {
    (void)info;
    return text_is(die_symbol(die), name);
}

// Code that is inlined from a header of the toolkit has the line of its call, and is no scope of the user's.
static bool holds(Dwarf_Die *scope, const PtxStatement *statement) {
    int tag = dwarf_tag(scope);
    return (tag == DW_TAG_lexical_block ||
            (tag == DW_TAG_inlined_subroutine && die_number(scope, DW_AT_call_line) != (Dwarf_Word)statement->line)) &&
           dwarf_haspc(scope, (Dwarf_Addr)statement->ptx_line) == 1;
}

static int scopes_of(Dwarf_Die function, const PtxStatement *statement, Dwarf_Die scopes[MOST_SCOPES]) {
    scopes[0] = function;
    int count = scopes[0].addr != NULL;
    for (int known = 0; known < count && count < MOST_SCOPES; known++) {
        Dwarf_Die child;
        EACH_CHILD(child, &scopes[known]) {
            if (count == known + 1 && holds(&child, statement))
                scopes[count++] = child;
        }
    }
    return count;
}

int code_scopes(const DebugCode *code, const Insn *insn, Dwarf_Die scopes[MOST_SCOPES]) {
    return scopes_of(code->functions[code_place(code, insn)->function->ptx->index], insn->source, scopes);
}

// Where branches part and join, nvcc adds copies and jumps with no line. They would seem to be on the line before them
// in the text, which the thread may not have run.
static bool is_between_lines(const DebugCode *code, const PtxFunction *function, const PtxStatement *statement) {
    const LocKind loc = function->unit < code->unit_count
                            ? ptx_dwarf_loc(&code->units[function->unit], statement->ptx_line)
                            : LOC_STATED;
    if (loc != LOC_STATED && statement_is(statement, "ret"))
        return function->result_count;
    if (loc != LOC_STATED && text_starts(statement->opcode, "st.param")) // of a result, and not of an argument
        return statement + 1 < function->statements + function->statement_count &&
               is_between_lines(code, function, statement + 1);
    return loc != LOC_STATED && !statement->guard && statement_is(statement, "mov bra");
}

// A jump to the next statement stands for the call of an inlined function. If that function begins with such a call
// itself, nvcc keeps one jump for both and gives it the inner call's line, though it lies in the outer caller.
static void place_inlined_call(const DebugCode *code, const PtxStatement *jump, CodePlace *place) {
    const PtxFunction *function = place->function->ptx;
    const PtxModule *module = &code->program->module->ptx;
    Dwarf_Die scopes[MOST_SCOPES];
    if (!statement_is(jump, "bra") || jump->guard || jump + 1 == function->statements + function->statement_count)
        return;
    for (int scope = scopes_of(code->functions[function->index], jump + 1, scopes); scope-- > 0;) {
        Dwarf_Addr start = 0;
        if (dwarf_tag(&scopes[scope]) != DW_TAG_inlined_subroutine || dwarf_lowpc(&scopes[scope], &start) != 0 ||
            start != (Dwarf_Addr)jump->ptx_line + 1)
            continue;
        place->line = (int)die_number(&scopes[scope], DW_AT_call_line);
        for (int i = 0; i < module->file_count; i++)
            if (module->files[i].unit == function->unit &&
                (Dwarf_Word)module->files[i].number == die_number(&scopes[scope], DW_AT_call_file))
                place->file = module->files[i].path;
    }
}

// The line of the PTX at which the parameters have been put in their places.
static int body_start(const PtxFunction *function) {
    int first = 0;
    for (int i = 0; i < function->statement_count; i++)
        if (function->statements[i].line && function->statements[i].line != function->statements->line) {
            if (function->statements[i].in_toolkit || statement_is(&function->statements[i - 1], "bra"))
                break; // all of the function is on one line, and this is inlined in it
            return function->statements[i].ptx_line;
        }
    while (first + 1 < function->statement_count && (text_starts(function->statements[first].opcode, "ld.param") ||
                                                     statement_is(&function->statements[first], "mov cvta")))
        first++;
    return function->statement_count ? function->statements[first].ptx_line : 0;
}

static void place_instructions(DebugCode *code) {
    const SimProgram *program = code->program;
    Table first_of_line = {0};
    const char *users_file = NULL;
    int last = -1, body = 0;
    for (int i = 0; i < program->insn_count; i++) {
        const Insn *insn = &program->code[i];
        const PtxFunction *function = function_of(program, insn);
        CodePlace *place = &code->places[i];
        Dwarf_Die scopes[MOST_SCOPES];
        body = function->index == last ? body : body_start(function);
        last = function->index;
        place->function = program->functions[function->index];
        place->is_users = function->is_kernel || (function->statement_count && !function->statements->in_toolkit &&
                                                  !function->statements->in_library);
        if (insn->run != op_basic_block && insn->source && statement_is(insn->source, "mov")) {
            const Insn **copy = (const Insn **)table_get(&code->last_copies, insn->op[0], sizeof(Insn *));
            place->earlier_copy = *copy;
            *copy = insn;
        }
        if (!place->is_users || insn->run == op_basic_block || !insn->source || insn->source->ptx_line < body ||
            !insn->source->line || is_between_lines(code, function, insn->source))
            continue;
        place->line = insn->source->line;
        place->file = insn->source->file;
        place_inlined_call(code, insn->source, place);
        users_file = insn->source->in_toolkit ? users_file : place->file;
        if (!users_file || !text_is(place->file, users_file)) { // of the toolkit's code, only a user's call has a line
            place->line = 0;
            continue;
        }
        code->file = !code->file && function->is_kernel ? place->file : code->file;
        uint64_t instance = (uint64_t)function->index;
        for (int scope = code_scopes(code, insn, scopes); scope-- > 0;)
            if (dwarf_tag(&scopes[scope]) == DW_TAG_inlined_subroutine && !place->inlinings++)
                instance = dwarf_dieoffset(&scopes[scope]) | 1U << 31;
        CodePlace **first =
            (CodePlace **)table_get(&first_of_line, instance << 32 | (uint32_t)place->line, sizeof(CodePlace *));
        if (*first && program->code[*first - code->places].source->ptx_line <= insn->source->ptx_line)
            continue;
        if (*first)
            (*first)->begins_line = false;
        place->begins_line = true;
        *first = place;
    }
    table_free(&first_of_line);
}

void debug_code_open(DebugCode *code, const SimProgram *program, const char *const *texts, int count) {
    const PtxModule *module = &program->module->ptx;
    *code = (DebugCode){.program = program, .unit_count = count};
    code->units = ARENA_NEW(&code->arena, PtxDwarf, count);
    code->functions = ARENA_NEW(&code->arena, Dwarf_Die, module->function_count);
    code->places = ARENA_NEW(&code->arena, CodePlace, program->insn_count);
    for (int i = 0; i < count; i++)
        ptx_dwarf_open(&code->units[i], texts[i]);
    for (int i = 0; i < module->function_count; i++) {
        const PtxFunction *function = module->functions[i];
        Dwarf_Die found;
        if (program->functions[i] && function->unit < count &&
            ptx_dwarf_find(&code->units[function->unit], NULL, is_function, (void *)function->name, &found))
            code->functions[i] = found;
    }
    place_instructions(code);
}

void debug_code_close(DebugCode *code) {
    for (int i = 0; i < code->unit_count; i++)
        ptx_dwarf_close(&code->units[i]);
    table_free(&code->instructions);
    table_free(&code->last_copies);
    arena_free(&code->arena);
}

int code_instruction_at(DebugCode *code, const SimFunction *function, uint64_t ptx_line) {
    const Insn *all = code->program->code;
    int *known = table_get(&code->instructions, ptx_line << 24 | (uint64_t)function->ptx->index, sizeof *known),
        best = -1;
    for (int i = 0; !*known && i < code->program->insn_count; i++)
        if (code->places[i].function == function && all[i].run != op_basic_block && all[i].source &&
            (uint64_t)all[i].source->ptx_line >= ptx_line &&
            (best < 0 || all[i].source->ptx_line < all[best].source->ptx_line))
            best = i;
    *known = *known ? *known : best + 2;
    return *known - 2;
}

bool code_begins_line(const DebugCode *code, const Insn *insn, int line) {
    const CodePlace *place = code_place(code, insn);
    return place->begins_line && place->line == line && code->file && text_is(place->file, code->file);
}

bool code_check_line(const DebugCode *code, int line, Error *error) {
    int next = INT32_MAX;
    for (int i = 0; i < code->program->insn_count; i++) {
        int own = code->places[i].line;
        next = own >= line && own < next && code_begins_line(code, &code->program->code[i], own) ? own : next;
    }
    if (next == INT32_MAX)
        return FAIL(error, ERROR_INPUT, "This launch has no code on line %d or after it.", line);
    return next == line ||
           FAIL(error, ERROR_INPUT, "This launch has no code on line %d. The next line with code is %d.", line, next);
}
