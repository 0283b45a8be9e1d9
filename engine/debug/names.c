#include "debug/names.h"

#include "base/demangle.h"
#include "sim/operands.h"
#include "sim/window.h"

// Where a name is looked up.
typedef struct {
    const Viewer *viewer;
    const Insn *at;    // NULL for a thread that has not begun or has ended, which has only the kernel's parameters
    const Insn *shown; // the nearest that is on a line, or `at`
    const SimFunction *function;
    Dwarf_Die scopes[MOST_SCOPES];
    int first, end; // those of the innermost function
} Scope;

static void scope_open(Scope *scope, const Viewer *viewer) {
    const DebugCode *code = &viewer->timeline->code;
    const Insn *at = timeline_lane_at(viewer->timeline, viewer->lane);
    const LaneHistory *lane = &viewer->timeline->history->lanes[viewer->lane];
    if (at && !code_place(code, at)->is_users)
        at = lane->last;
    *scope = (Scope){viewer, at && lane->last ? at : NULL, .function = code->program->kernel, .end = 1};
    scope->scopes[0] = code->functions[scope->function->ptx->index];
    if (scope->at) {
        scope->function = code_place(code, at)->function;
        const Insn *shown = timeline_lane_shown(viewer->timeline, viewer->lane);
        scope->shown = shown && code_place(code, shown)->function == scope->function ? shown : at;
        scope->end = code_scopes(code, scope->shown, scope->scopes);
    }
    scope->end = scope->scopes[0].addr ? scope->end : 0;
    for (int i = 0; i < scope->end; i++)
        scope->first = dwarf_tag(&scope->scopes[i]) == DW_TAG_inlined_subroutine ? i : scope->first;
}

static const Register *register_named(const Scope *scope, const char *name) {
    const SimFunction *function = scope->function;
    for (const Register *own = function->registers; scope->at && own < function->registers + function->register_count;
         own++) {
        char its[REGISTER_NAME_SIZE];
        ptx_register_name(function->ptx, own->number, its);
        if (own->lane_bytes && text_is(its, name))
            return own;
    }
    return NULL;
}

// In `c = odd ? 8 : m`, both branches copy to one register, and nvcc says that m lies there after the second's copy.
static bool is_overwritten(const Scope *scope, const VariableHome *home, uint32_t since) {
    const Timeline *timeline = scope->viewer->timeline;
    const DebugCode *code = &timeline->code;
    const Register *own = home->first_line ? register_named(scope, home->name) : NULL;
    const Insn *const *last = own ? (const Insn *const *)table_find(&code->last_copies, own->row) : NULL;
    if (!last || !code_place(code, *last)->earlier_copy)
        return false;
    for (const Insn *copy = *last; copy; copy = code_place(code, copy)->earlier_copy)
        if (timeline->history->insns[copy - code->program->code].ran_at[scope->viewer->lane] > since)
            return true;
    return false;
}

// A variable moves from register to register. Its ranges follow the text of the PTX and not its branches, so the one
// that counts is the one that the thread has entered last.
static bool home_of(const Scope *scope, Dwarf_Die *variable, VariableHome *home) {
    Timeline *timeline = scope->viewer->timeline;
    const PtxDwarf *info = &timeline->code.units[scope->function->ptx->unit];
    uint32_t latest = 0;
    VariableHome next;
    for (ptrdiff_t at = 0; ptx_dwarf_next_home(info, variable, &at, &next);) {
        int start = next.first_line ? code_instruction_at(&timeline->code, scope->function, next.first_line) : -1;
        uint32_t entered = !next.first_line          ? 1
                           : start < 0 || !scope->at ? 0
                           : scope->at == &timeline->code.program->code[start]
                               ? UINT32_MAX
                               : timeline->history->insns[start].ran_at[scope->viewer->lane];
        if (entered && entered >= latest && !is_overwritten(scope, &next, entered)) {
            latest = entered;
            *home = next;
        }
    }
    return latest;
}

static int line_of(const Scope *scope) {
    return scope->at ? code_place(&scope->viewer->timeline->code, scope->shown)->line : 0;
}

static bool is_declared_later(const Scope *scope, Dwarf_Die *variable) {
    return dwarf_tag(variable) == DW_TAG_variable && line_of(scope) &&
           (Dwarf_Word)line_of(scope) < die_number(variable, DW_AT_decl_line);
}

static bool writes(const Insn *insn, const Register *own) {
    if (!own)
        return insn->role == ROLE_STORE || insn->role == ROLE_CALL;
    const Operands operands = insn_operands(insn);
    for (int i = 0; i < operands.result_count; i++)
        if (operands.results[i] == own->row)
            return true;
    return false;
}

// In a loop, a variable's place still holds the value of the round before, until its declaration has written there.
// With no register, the place is in the frame.
static bool is_left_over(const Scope *scope, Dwarf_Die *variable, const Register *own) {
    const Timeline *timeline = scope->viewer->timeline;
    const DebugCode *code = &timeline->code;
    if (dwarf_tag(variable) != DW_TAG_variable || !line_of(scope) ||
        (Dwarf_Word)line_of(scope) != die_number(variable, DW_AT_decl_line))
        return is_declared_later(scope, variable);
    if (code_place(code, scope->shown)->begins_line && scope->shown == scope->at && !timeline->is_after_step)
        return true;
    int begun = -1, written = -1; // the instructions that have begun this line and written the place, most recently
    uint32_t begun_at = 0, written_at = 0;
    for (int i = 0; i < code->program->insn_count; i++) {
        const CodePlace *place = &code->places[i];
        const uint32_t ran_at =
            place->function == scope->function ? timeline->history->insns[i].ran_at[scope->viewer->lane] : 0;
        if (ran_at > begun_at && place->begins_line && place->line == line_of(scope)) {
            begun = i;
            begun_at = ran_at;
        }
        const uint32_t done_at = &code->program->code[i] == scope->at ? 1 : ran_at; // its present run is still to come
        if (done_at > written_at && writes(&code->program->code[i], own)) {
            written = i;
            written_at = done_at;
        }
    }
    return written_at < begun_at && (!own || (written >= 0 && code->program->code[written].source->ptx_line >=
                                                                  code->program->code[begun].source->ptx_line));
}

// nvcc keeps a bool in a predicate, and copies that to the variable's register only on the line that needs a number.
static void read_predicate(const Scope *scope, uint32_t row, Value *value) {
    static const uint32_t truths[] = {0, 1};
    const Timeline *timeline = scope->viewer->timeline;
    const Warp *warp = timeline_focus_warp(timeline);
    const uint32_t lane = scope->viewer->lane;
    const Insn *all = timeline->code.program->code,
               *copy = insn_writing(all, all + timeline->code.program->insn_count, row);
    if (!copy || !insn_is(copy, "selp") || row32(warp, copy->op[1])[lane] != 1 || row32(warp, copy->op[2])[lane] != 0)
        return;
    const Insn *test = insn_writing(all, copy, copy->op[3]);
    if (!test || test == scope->at || !timeline->history->insns[test - all].ran_at[lane])
        return;
    value->host = (const uint8_t *)&truths[*row32(warp, copy->op[3]) >> lane & 1];
    value->made_at = timeline->history->insns[test - all].ran_at[lane] + 1;
}

// Generic; 0 if it has none.
static uint64_t address_of(const Scope *scope, const char *symbol) {
    const Timeline *timeline = scope->viewer->timeline;
    const SimProgram *program = timeline->code.program;
    const PtxFunction *function = scope->function->ptx;
    const char *linked = ptx_linked_name(&program->module->ptx, function->unit, symbol);
    uint64_t address = 0, size = 0;
    for (int i = 0; i < program->shared_count; i++)
        if (text_is(program->shared[i].symbol, linked))
            return SIM_SHARED_WINDOW + shared_slot_start(i) + program->shared[i].offset;
    for (int i = 0; i < function->variable_count; i++) {
        if (!text_is(function->variables[i]->name, symbol))
            continue;
        if (function->is_kernel && function->variables[i]->space == PTX_PARAM)
            return SIM_PARAM_WINDOW + scope->function->slots[i].offset;
        if (scope->at && scope->at == timeline_lane_at(timeline, scope->viewer->lane))
            return SIM_LOCAL_WINDOW + row64(timeline_focus_warp(timeline), ROW_FRAME)[scope->viewer->lane] +
                   scope->function->slots[i].offset;
    }
    return sim_variable(program->module, linked, &address, &size) ? address : 0;
}

// An integer is given as a number, whose sign may not be that of its type, and a float as its bytes.
static bool read_constant(const Viewer *viewer, Dwarf_Die *variable, Dwarf_Attribute *constant, Value *value) {
    Dwarf_Sword bits = 0;
    Dwarf_Block block;
    Dwarf_Die type;
    if (dwarf_formsdata(constant, &bits) != 0 && dwarf_formblock(constant, &block) == 0 && block.length <= sizeof bits)
        memcpy(&bits, block.data, block.length);
    *value = value_of_integer(bits);
    if (!die_type(variable, &type)) // an enumerator
        return true;
    if (type_size(&type) > sizeof bits)
        return FAIL(viewer->error, ERROR_INPUT, "The debug build does not say where %s lies.", dwarf_diename(variable));
    return value_of_declared(viewer, variable, (const uint8_t *)&bits, 0, value) &&
           value_load(viewer, value, dwarf_diename(variable));
}

static bool read_variable(const Scope *scope, Dwarf_Die *variable, int parameter, Value *value) {
    const Viewer *viewer = scope->viewer;
    VariableHome home = {0};
    Dwarf_Attribute constant;
    if (dwarf_attr_integrate(variable, DW_AT_const_value, &constant))
        return read_constant(viewer, variable, &constant, value);
    const PtxFunction *function = scope->function->ptx;
    const bool is_argument =
        function->is_kernel && !scope->first && parameter >= 0 && parameter < function->parameter_count;
    home_of(scope, variable, &home);
    const Register *own = register_named(scope, home.name);
    const uint8_t *host =
        own ? timeline_focus_warp(viewer->timeline)->rows + own->row + (size_t)viewer->lane * own->lane_bytes : NULL;
    // An argument that the kernel does not read is never loaded.
    if (is_argument &&
        (!scope->at || (!home.symbol && (!own || !memcmp(host, &(uint64_t){UNSET_BITS}, own->lane_bytes)))))
        home = (VariableHome){.symbol = ptx_parameter(function, parameter)->name};
    uint64_t address = home.symbol ? address_of(scope, home.symbol) : 0;
    address += address ? home.offset : 0;
    host = address ? value_memory(viewer, address, 0) : host;
    const bool is_local = !address || space_of_generic(&(uint64_t){address}) == PTX_LOCAL;
    if (!host || (is_local && is_left_over(scope, variable, address ? NULL : own)))
        return FAIL(viewer->error, NO_VALUE_YET, "%s has no value yet.", dwarf_diename(variable));
    if (!value_of_declared(viewer, variable, host, address, value))
        return false;
    if (own && !address && !home.first_line && die_number(&value->type, DW_AT_encoding) == DW_ATE_boolean &&
        value->kind == VALUE_UNSIGNED)
        read_predicate(scope, own->row, value);
    bool fits = value->address ? value_memory(viewer, value->address, value->size) != NULL
                               : value->size <= sizeof(uint64_t) && value->kind != VALUE_ARRAY;
    return fits ||
           FAIL(viewer->error, ERROR_INPUT, "The debug build does not say where %s lies.", dwarf_diename(variable));
}

static bool is_named(Dwarf_Die *die, const char *name) {
    return die_is_variable(die) && dwarf_diename(die) && text_is(dwarf_diename(die), name);
}

static bool is_local_named(const PtxDwarf *info, Dwarf_Die *die, void *name) {
    (void)info;
    return is_named(die, name);
}

// Without the namespaces that the compiler makes for what is private to a file.
static const char *qualified_name(Arena *arena, const char *symbol) {
    const char *name = demangle(arena, symbol);
    while ((text_starts(name, "_INTERNAL_") || text_starts(name, "(anonymous namespace)")) && strstr(name, "::"))
        name = strstr(name, "::") + strlen("::");
    return name;
}

// What lies in a namespace, a class or an enum class has its symbol for a name.
static bool is_qualified(Dwarf_Die *die, const char *name) {
    const char *own = dwarf_diename(die), *last = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    Arena arena = {0};
    bool is_it = own && strstr(own, last) && text_is(qualified_name(&arena, own), name);
    arena_free(&arena);
    return is_it;
}

static bool is_lasting_named(const PtxDwarf *info, Dwarf_Die *die, void *name) {
    VariableHome home;
    if (dwarf_tag(die) == DW_TAG_enumerator)
        return is_qualified(die, name);
    return die_is_variable(die) && is_qualified(die, name) &&
           (dwarf_hasattr(die, DW_AT_const_value) || dwarf_hasattr(die, DW_AT_MIPS_linkage_name) ||
            (dwarf_tag(die) == DW_TAG_variable && ptx_dwarf_next_home(info, die, &(ptrdiff_t){0}, &home) &&
             home.symbol && !text_starts(home.symbol, "__local_depot")));
}

static bool find_builtin(const Viewer *viewer, const char *name, Value *value) {
    const Timeline *timeline = viewer->timeline;
    const Shape shapes[] = {
        shape_coordinates(timeline->launch.block, timeline->focus.thread / WARP_SIZE * WARP_SIZE + viewer->lane),
        shape_coordinates(timeline->launch.grid, timeline->focus.block), timeline->launch.block, timeline->launch.grid};
    int index = text_word_index(
            "threadIdx.x threadIdx.y threadIdx.z blockIdx.x blockIdx.y blockIdx.z blockDim.x blockDim.y blockDim.z "
            "gridDim.x gridDim.y gridDim.z",
            name),
        other = text_word_index("false true warpSize", name);
    *value = index >= 0 ? (Value){VALUE_UNSIGNED, 4, .bits = (uint64_t)shapes[index / 3].axis[index % 3]}
                        : value_of_integer(other == 2 ? WARP_SIZE : other);
    return index >= 0 || other >= 0;
}

// A variable hides an outer one of its name only from its declaration on.
static bool find_in(const Scope *scope, const char *name, Dwarf_Die *found, int *parameter) {
    bool is_found = false;
    for (int i = scope->end; i-- > scope->first && (!is_found || is_declared_later(scope, found));) {
        Dwarf_Die parent = scope->scopes[i], child;
        int parameters = 0;
        EACH_CHILD(child, &parent) {
            const bool is_parameter = dwarf_tag(&child) == DW_TAG_formal_parameter;
            if (is_named(&child, name)) {
                *found = child;
                *parameter = is_parameter ? parameters : -1;
                is_found = true;
                break;
            }
            parameters += is_parameter;
        }
    }
    return is_found;
}

// In the function's own namespace first, and then outwards.
static bool find_lasting(const Scope *scope, const PtxDwarf *info, const char *name, Dwarf_Die *found) {
    Arena arena = {0};
    const char *function = qualified_name(&arena, scope->function->ptx->name);
    const bool is_global = text_starts(name, "::");
    bool is_found = false;
    name += is_global ? strlen("::") : 0;
    for (size_t end = (is_global ? 0 : strcspn(function, "<")) + 1; !is_found && end-- > 0;) {
        const size_t start = end && memchr(function, ' ', end) ? strcspn(function, " ") + 1 : 0; // a template's type
        if (!end || (end >= start + 2 && text_starts(function + end - 2, "::")))
            is_found =
                ptx_dwarf_find(info, NULL, is_lasting_named,
                               arena_format(&arena, "%.*s%s", (int)(end - start), function + start, name), found);
    }
    arena_free(&arena);
    return is_found;
}

bool names_find(const Viewer *viewer, const char *name, Value *value) {
    Scope scope;
    Dwarf_Die found;
    int parameter = -1;
    if (find_builtin(viewer, name, value))
        return true;
    scope_open(&scope, viewer);
    const PtxDwarf *info = &viewer->timeline->code.units[scope.function->ptx->unit];
    if (find_in(&scope, name, &found, &parameter))
        return read_variable(&scope, &found, parameter, value);
    if (find_in(&scope, "this", &found, &parameter) && read_variable(&scope, &found, -1, value) &&
        value_index(viewer, value, 0, "this") && value_member(viewer, value, name, "this"))
        return true;
    if ((scope.end && ptx_dwarf_find(info, scope.scopes, is_lasting_named, (void *)name, &found)) ||
        find_lasting(&scope, info, name, &found))
        return read_variable(&scope, &found, -1, value);
    if (scope.end && ptx_dwarf_find(info, scope.scopes, is_local_named, (void *)name, &found))
        return FAIL(viewer->error, ERROR_INPUT, "%.80s has no value here: the thread is outside its scope.", name);
    return FAIL(viewer->error, ERROR_INPUT,
                "No variable is called %.80s here. The debug build knows no macros, and few constants.", name);
}

const char *names_in_scope(const Viewer *viewer, Arena *arena) {
    Scope scope;
    Dwarf_Die child;
    const char *names = "";
    scope_open(&scope, viewer);
    for (int i = scope.first; i < scope.end; i++)
        EACH_CHILD(child, &scope.scopes[i]) {
            if (die_is_variable(&child) && dwarf_diename(&child) && text_word_index(names, dwarf_diename(&child)) < 0)
                names = arena_format(arena, "%s%s ", names, dwarf_diename(&child));
        }
    return names;
}
