// The observer that finds uses of local variables with no value. It is for a debug build, in which every variable has a
// register or a place in its function's frame, and it follows every step of every warp.
#include "sanitizer/unwritten_report.h"
#include "sim/builtin.h"
#include "sim/operands.h"

#include <stdlib.h>

enum { BYTEWISE_REACH = 64 }; // a large struct is copied by a loop over its bytes

static const Taint unset = {ALL_LANES, UINT32_MAX, .kind = TAINT_UNSET};

// The user's last call of a function, which may be a header's that reads the user's variable.
typedef struct {
    const Insn *site;
    uint32_t frame, top;
} UserCall;

// It runs on one core.
typedef struct {
    UnwrittenReport report;
    MemoryTaint memory;
    const Site *sites;
    const SimFunction **entered_at; // by instruction
    UserCall *calls;                // by slot and warp
    int call_count;
    VariableSearch *search;
} Variables;

static void *begin_grid(void *context, const Launch *launch) {
    const Analysis *analysis = context;
    const SimProgram *program = launch->program;
    Variables *variables = must(calloc(1, sizeof *variables));
    *variables = (Variables){.report.launch = launch,
                             .memory = {.launch = launch, .has_any = true},
                             .sites = sites_of(program),
                             .search = analysis->options->variables};
    variables->entered_at = ARENA_NEW(&variables->memory.arena, const SimFunction *, program->insn_count);
    for (int i = 0; i < program->module->ptx.function_count; i++)
        if (program->functions[i])
            variables->entered_at[program->functions[i]->entry] = program->functions[i];
    return variables;
}

// A variable with no value may well be what has caused a fault.
static void end_grid(void *state, bool completed) {
    (void)completed;
    Variables *variables = state;
    unwritten_take(&variables->report, &variables->memory);
    unwritten_finish(&variables->report, true);
    memory_taint_free(&variables->memory);
    free(variables);
}

static UserCall *call_of(const Variables *variables, const Warp *warp) {
    return &variables->calls[warp->block->slot * variables->memory.launch->warps_per_block + warp->index];
}

static void begin_block(void *state, const Block *block) {
    Variables *variables = state;
    int warps = variables->memory.launch->warps_per_block;
    memory_taint_begin_block(&variables->memory, block);
    while (variables->call_count < (block->slot + 1) * warps)
        ARENA_PUSH(&variables->memory.arena, variables->calls, variables->call_count);
    memset(call_of(variables, block->warps), 0, (size_t)warps * sizeof(UserCall));
}

static bool follows(void *state, const Warp *warp) {
    (void)state, (void)warp;
    return true;
}

static bool is_users(const Insn *insn) {
    return !insn->source->in_toolkit && !insn->source->in_library;
}

// Even a debug build works out arithmetic on a float that is certain to have no value, and puts NaN in its place.
static void distrust_nans(const SimProgram *program, RegisterTaint *registers, uint32_t lanes) {
    for (const Preset *preset = program->presets; preset < program->presets + program->preset_count; preset++)
        if (preset->kind == PRESET_CONSTANT && (preset->value == 0x7fc00000 || preset->value == 0x7ff8ULL << 48))
            register_taint_set(registers, preset->row, unset, lanes);
}

static void enter(Variables *variables, const Warp *warp, const SimFunction *function) {
    RegisterTaint *registers = memory_taint_registers(&variables->memory, warp);
    register_taint_all(registers, warp, function, unset, warp->active);
    registers->follows_products = true;
    if (!variables->search->makes_nans)
        distrust_nans(variables->memory.launch->program, registers, warp->active);
    for (int i = 0; i < function->ptx->variable_count; i++) {
        Slot slot = function->slots[i];
        EACH_LANE_IN(lane, function->ptx->variables[i]->space == PTX_LOCAL ? warp->active : 0) {
            uint64_t start = row64(warp, ROW_FRAME)[lane] + slot.offset;
            uint32_t *origins = memory_taint_stack(&variables->memory, warp, lane, start + slot.size) + start;
            memset(origins, (uint8_t)ORIGIN_UNREAD, slot.size * sizeof *origins);
        }
    }
}

// Yields the read if these lanes are its example.
static GarbageRead *count_read(Variables *variables, const Warp *warp, uint32_t origin, uint32_t lanes) {
    GarbageRead *read = memory_taint_read_of(&variables->memory, origin);
    bool is_first = !read->count;
    read->count += (uint64_t)__builtin_popcount(lanes);
    if (!is_first)
        return NULL;
    read->block = warp->block->index;
    read->thread = (uint32_t)warp_thread(warp, (uint32_t)__builtin_ctz(lanes));
    return read;
}

// The first instruction that does more than copy a register with no value is the one that reads the variable.
static void read_register(Variables *variables, const Warp *warp, const Insn *insn, uint32_t row) {
    const SimProgram *program = variables->memory.launch->program;
    RegisterTaint *registers = memory_taint_registers(&variables->memory, warp);
    Taint taint = register_taint_of(registers, row, warp->active);
    if (!taint.lanes || taint.kind != TAINT_UNSET)
        return;
    uint32_t origin = (uint32_t)(insn - program->code);
    register_taint_set(registers, row, (Taint){is_users(insn) ? taint.lanes : 0, origin, .kind = TAINT_VALUE},
                       taint.lanes);
    GarbageRead *read = is_users(insn) ? count_read(variables, warp, origin, taint.lanes) : NULL;
    const SimFunction *function = program->functions[function_of(program, insn)->index];
    if (read)
        *read =
            (GarbageRead){read->count,   read->block, .thread = read->thread, PTX_REGISTER, .element.offset = INT32_MAX,
                          .blamed = insn};
    for (int i = 0; read && i < function->register_count; i++) {
        if (function->registers[i].row == row)
            read->element.offset = (uint64_t)function->registers[i].number;
    }
}

// The device's runtime writes its answers unseen.
static void trust_stacks(Variables *variables, const Warp *warp) {
    EACH_LANE_IN(lane, warp->active)
        memset(memory_taint_stack(&variables->memory, warp, lane, warp->stack_top[lane]), 0,
               warp->stack_top[lane] * sizeof(uint32_t));
}

static void on_step(void *state, const Warp *warp, const Insn *insn) {
    Variables *variables = state;
    const SimFunction *entered = variables->entered_at[insn - variables->memory.launch->program->code];
    if (--variables->search->steps < 0)
        observers_end_launch(warp);
    if (entered)
        enter(variables, warp, entered);
    Operands operands = insn_operands(insn);
    for (int i = 0; i < operands.source_count && !(insn->role == ROLE_VALUE && statement_is(insn->source, "mov")); i++)
        read_register(variables, warp, insn, operands.sources[i]);
    read_register(variables, warp, insn,
                  insn_accesses(insn)           ? insn->op[ADDRESS_OPERAND]
                  : insn->role == ROLE_EXCHANGE ? insn->op[1]
                                                : insn->guard);
    if (insn->role == ROLE_CALL && insn->call->builtin == builtin_runtime)
        trust_stacks(variables, warp);
    memory_taint_step(&variables->memory, warp, insn);
}

static bool has_value_near(const uint32_t *stack, uint64_t top, uint64_t at, LoadSpan span) {
    for (int64_t i = (int64_t)at + span.start; i < (int64_t)at + span.start + span.size; i++)
        if (i >= 0 && i < (int64_t)top && !stack[i])
            return true;
    return false;
}

static void read_frame(Variables *variables, const AccessEvent *event, uint32_t lane) {
    const Insn *insn = event->insn;
    const Warp *warp = event->warp;
    const UserCall *call = call_of(variables, warp);
    const uint32_t top = warp->stack_top[lane], origin = (uint32_t)(insn - variables->memory.launch->program->code);
    const uint32_t *stack = memory_taint_stack(&variables->memory, warp, lane, top);
    for (unsigned element = 0; element < insn->count; element++) {
        uint64_t at = event_offset(event, lane) + (uint64_t)element * insn->width;
        bool is_callers = insn->source->in_toolkit && !insn->source->in_library && call->site && at < call->top;
        if (stack[at] != ORIGIN_UNREAD || has_value_near(stack, top, at, (LoadSpan){0, insn->width}) ||
            !(is_users(insn) || is_callers))
            continue;
        GarbageRead *read = count_read(variables, warp, origin, 1U << lane);
        if (read) {
            read->space = PTX_LOCAL;
            read->blamed = is_callers ? call->site : insn;
            read->element.offset = at - (is_callers ? call->frame : row64(warp, ROW_FRAME)[lane]);
        }
        LoadSpan span =
            insn->width == 1 ? (LoadSpan){-BYTEWISE_REACH, 2 * BYTEWISE_REACH} : variables->sites[insn->site].span;
        bool is_part = has_value_near(stack, top, event_offset(event, lane), span);
        memory_taint_load(&variables->memory, event, element,
                          (Taint){1U << lane, origin, .kind = is_part ? TAINT_PART : TAINT_VALUE});
    }
}

static void on_access(void *state, const AccessEvent *event) {
    Variables *variables = state;
    const Block *block = event->warp->block;
    bool is_own_shared = event->space == PTX_SHARED && event->window.host >= block->shared &&
                         event->window.host <= block->shared + variables->memory.launch->shared_bytes;
    if (event->issuer || variables->sites[event->insn->site].keeps_other_bits)
        return;
    if (is_own_shared || event->space == PTX_LOCAL)
        memory_taint_access(&variables->memory, event,
                            is_own_shared ? (uint64_t)(event->window.host - block->shared) : 0);
    EACH_LANE_IN(lane, event->space == PTX_LOCAL && event->access == ACCESS_READ ? event->mask : 0)
        read_frame(variables, event, lane);
    for (unsigned element = 0; event->space == PTX_GLOBAL && element < event->insn->count; element++) {
        Taint stored = memory_taint_stored(&variables->memory, event, element);
        if (stored.lanes && stored.kind == TAINT_VALUE)
            memory_taint_read_of(&variables->memory, stored.origin)->is_shown = true;
    }
}

static void on_called(void *state, const CallEvent *call) {
    Variables *variables = state;
    if (!call->returns && is_users(call->site))
        *call_of(variables, call->warp) = (UserCall){call->site, call->caller_frame, call->callee_frame};
    memory_taint_call(&variables->memory, call);
}

static void on_exchange(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    memory_taint_exchange(&((Variables *)state)->memory, warp, insn, mask);
}

static void on_shuffled(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources,
                        uint32_t absent) {
    (void)absent;
    memory_taint_shuffled(&((Variables *)state)->memory, warp, insn, mask, sources);
}

const SimObserver variables_observer = {.grid_begin = begin_grid,
                                        .grid_end = end_grid,
                                        .block_begin = begin_block,
                                        .access = on_access,
                                        .called = on_called,
                                        .exchange = on_exchange,
                                        .follows = follows,
                                        .shuffled = on_shuffled,
                                        .step = on_step};
