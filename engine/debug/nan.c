// Finds the first operation that makes a NaN from operands that are not NaN, or an infinity from finite ones. A call of
// the toolkit's functions counts as one operation, since those make such values and then drop them.
#include "debug/session.h"

#include "base/demangle.h"
#include "sim/number.h"
#include "sim/operands.h"
#include "sim/window.h"

#include <math.h>

typedef struct {
    bool seeks_infinity; // in place of a NaN. No NaN then counts as a finite operand
    // The step before, whose result is there to be seen now.
    const Warp *warp;
    const Insn *insn;
    uint32_t lanes;
    uint32_t *passed; // by warp of the group: the lanes that have given their last call a NaN
    bool is_made, is_loaded;
    Moment made_at, loaded_at;
    Focus maker, loader;
} NanSearch;

// An opcode names the type of its result first, and that of its operands last.
static int float_bytes(const Insn *insn, bool of_result) {
    const char *opcode = insn->source->opcode, *last = strrchr(opcode, '.');
    const char *single = strstr(opcode, ".f32"), *wide = strstr(opcode, ".f64");
    if (text_starts(opcode, "cvt") && of_result)
        return single && single != last && (!wide || single < wide) ? 4 : wide && wide != last ? 8 : 0;
    return !last || text_starts(opcode, "set") || text_starts(opcode, "testp") ? 0
           : text_is(last, ".f32")                                             ? 4
           : text_is(last, ".f64")                                             ? 8
                                                                               : 0;
}

// ROW_TRUE stands for an operand that the instruction lacks.
static double real_in(const Warp *warp, uint32_t row, int bytes, uint32_t lane) {
    return !bytes || row == ROW_TRUE || row + (uint32_t)bytes * WARP_SIZE > warp->executor->launch->program->row_bytes
               ? 0
           : bytes == 4 ? float_of_bits(row32(warp, row)[lane])
                        : double_of_bits(row64(warp, row)[lane]);
}

static uint32_t lanes_with(const Warp *warp, uint32_t row, int bytes, bool nans, bool infinities) {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; bytes && lane < WARP_SIZE; lane++) {
        double real = real_in(warp, row, bytes, lane);
        lanes |= (uint32_t)((nans && isnan(real)) || (infinities && isinf(real))) << lane;
    }
    return lanes;
}

static void note(Timeline *timeline, NanSearch *search, const Warp *warp, uint32_t lanes, uint64_t time,
                 bool is_loaded) {
    if (!lanes || search->is_made || (is_loaded && search->is_loaded))
        return;
    *(is_loaded ? &search->loaded_at : &search->made_at) = (Moment){timeline->now.group, time};
    *(is_loaded ? &search->loader : &search->maker) = focus_of_lane(warp, (uint32_t)__builtin_ctz(lanes));
    *(is_loaded ? &search->is_loaded : &search->is_made) = true;
    timeline->stops = !is_loaded;
}

static void judge(Timeline *timeline, NanSearch *search) {
    const Insn *insn = search->insn;
    uint32_t lanes = search->lanes & lanes_with(search->warp, insn->op[0], float_bytes(insn, true),
                                                !search->seeks_infinity, search->seeks_infinity);
    note(timeline, search, search->warp, lanes, timeline->now.time - 2,
         insn->role == ROLE_LOAD && !insn_is(insn, "ld.param"));
}

static bool only_passes_on(const Timeline *timeline, const SimFunction *callee) {
    return !callee || timeline->code.places[callee->entry].is_users || strstr(callee->ptx->name, "shfl") ||
           strstr(callee->ptx->name, "tomic") || strstr(callee->ptx->name, "__ld");
}

typedef enum { FORMAT_UNKNOWN, FORMAT_OTHER, FORMAT_FLOAT, FORMAT_DOUBLE, FORMAT_HALF, FORMAT_BFLOAT } Format;

enum { MOST_SLOTS = 8 };

// Of a function's result or a parameter, which may be a pair such as __half2.
static Format format_of(Dwarf_Die *declared) {
    Dwarf_Die type, target;
    if (!die_type(declared, &type))
        return FORMAT_OTHER;
    const bool points = dwarf_tag(&type) == DW_TAG_pointer_type || dwarf_tag(&type) == DW_TAG_reference_type;
    if (points && (!die_type(&type, &target) || !type_is_struct(&target) || type_size(&target) != 2 * sizeof(uint16_t)))
        return FORMAT_UNKNOWN;
    const char *name = dwarf_diename(points ? &target : &type);
    name = name ? name : "";
    return text_starts(name, "__half")          ? FORMAT_HALF
           : text_starts(name, "__nv_bfloat16") ? FORMAT_BFLOAT
           : text_starts(name, "float")         ? FORMAT_FLOAT
           : text_starts(name, "double")        ? FORMAT_DOUBLE
                                                : FORMAT_OTHER;
}

// A debug build computes with halves in calls, and only the debug information tells them from integers. True if the
// call has a result and any halves. It then gives the format of each slot, of which the first is the result's.
static bool find_halves(const Timeline *timeline, const SimCall *call, Format formats[MOST_SLOTS]) {
    Dwarf_Die function = timeline->code.functions[call->callee->ptx->index], child;
    int count = 0;
    bool has_any = false;
    if (!function.addr)
        return false;
    if (call->result_count)
        formats[count++] = format_of(&function);
    EACH_CHILD(child, &function) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter || count == MOST_SLOTS)
            continue;
        if (!count && dwarf_diename(&child)) // a pair is returned through a first parameter with no name
            return false;
        formats[count++] = format_of(&child);
    }
    for (int i = 0; i < count; i++) {
        if (formats[i] == FORMAT_UNKNOWN)
            return false;
        has_any |= formats[i] >= FORMAT_HALF;
    }
    return has_any && count == call->result_count + call->argument_count;
}

// Of a pair, the one that is further from a finite number.
static double real_in_slot(const Warp *warp, uint32_t lane, Slot slot, Format format) {
    const uint32_t size = format == FORMAT_DOUBLE ? 8 : format == FORMAT_FLOAT ? 4 : 2;
    const uint8_t *host = lane_stack(warp, lane) + row64(warp, ROW_FRAME)[lane] + slot.offset;
    uint64_t address = 0;
    double worst = 0;
    if (format >= FORMAT_HALF && slot.size == sizeof address) { // a pair of halves is passed as the address of a copy
        memcpy(&address, host, sizeof address);
        slot.size = space_of_generic(&address) == PTX_LOCAL && address + 2 * (uint64_t)size <= warp->stack_top[lane]
                        ? 2 * size
                        : 0;
        host = lane_stack(warp, lane) + (slot.size ? address : 0);
    }
    for (uint32_t at = 0; format > FORMAT_OTHER && at + size <= slot.size && !isnan(worst); at += size) {
        uint64_t bits = 0;
        memcpy(&bits, host + at, size);
        const double real = format == FORMAT_HALF     ? half_to_real((uint16_t)bits)
                            : format == FORMAT_BFLOAT ? bfloat_to_real((uint16_t)bits)
                            : format == FORMAT_FLOAT  ? float_of_bits((uint32_t)bits)
                                                      : double_of_bits(bits);
        worst = fabs(real) < fabs(worst) ? worst : real;
    }
    return worst;
}

// Just after the call. False if it has no halves.
static bool judge_halves(Timeline *timeline, NanSearch *search, const SimCall *call) {
    Format formats[MOST_SLOTS];
    uint32_t made = 0, read = 0, given = 0;
    if (only_passes_on(timeline, call->callee) || !find_halves(timeline, call, formats))
        return false;
    for (int i = 0; i < call->result_count + call->argument_count; i++)
        EACH_LANE_IN(lane, timeline->warp->active) {
            const double real = real_in_slot(timeline->warp, lane, call->slots[i], formats[i]);
            *(i ? &read : &made) |= (uint32_t)(search->seeks_infinity ? isinf(real) != 0 : isnan(real) != 0) << lane;
            given |= (uint32_t)(i && isnan(real)) << lane;
        }
    note(timeline, search, timeline->warp, read, timeline->now.time, true);
    note(timeline, search, timeline->warp, made & ~read & ~given, timeline->now.time, false);
    return true;
}

static void on_step(Timeline *timeline, void *context) {
    NanSearch *search = context;
    const Warp *warp = timeline->warp;
    const Insn *insn = timeline->insn;
    if (search->insn)
        judge(timeline, search);
    search->insn = NULL;
    if (!insn || !code_place(&timeline->code, insn)->is_users)
        return;
    uint32_t *passed = &search->passed[warp_in_group(warp)], given = 0;
    Operands operands = insn_operands(insn);
    for (int i = 0; i < operands.source_count && !insn_is(insn, "selp"); i++)
        given |= lanes_with(warp, operands.sources[i], float_bytes(insn, false), true, search->seeks_infinity);
    const SimCall *call = insn[-1].role == ROLE_CALL ? insn[-1].call : NULL;
    const bool has_halves = call && judge_halves(timeline, search, call);
    if (insn_is(insn, "ld.param"))
        given = !call || only_passes_on(timeline, call->callee) || has_halves ? ALL_LANES : *passed;
    if (call)
        *passed &= ~warp->active;
    if (insn_is(insn, "st.param"))
        *passed |= given & warp->active;
    if ((insn->role != ROLE_VALUE && insn->role != ROLE_LOAD) || statement_is(insn->source, "mov selp") ||
        !float_bytes(insn, true))
        return;
    search->warp = warp;
    search->insn = insn;
    search->lanes = warp->active & ~given & (*row32(warp, insn->guard) ^ insn->guard_flip);
}

typedef struct {
    Arena *arena;
    const char *words;
} Operation;

// PTX does not tell floats from integers among arguments, so only those of a function like sqrtf or powf are shown.
static const char *call_words(Arena *arena, const Timeline *timeline, const SimCall *call) {
    const char *name = demangle_unqualified(arena, call->callee->ptx->name), *list = "";
    const uint32_t lane = timeline_focus_lane(timeline);
    const uint8_t *frame = lane_stack(timeline->warp, lane) + row64(timeline->warp, ROW_FRAME)[lane];
    const Slot *arguments = call->slots + call->result_count;
    Format formats[MOST_SLOTS];
    const bool has_halves = find_halves(timeline, call, formats);
    for (int i = 1; has_halves && i < call->result_count + call->argument_count; i++)
        list =
            formats[i] == FORMAT_OTHER
                ? arena_format(arena, "%s, …", list)
                : arena_format(arena, "%s, %g", list, real_in_slot(timeline->warp, lane, call->slots[i], formats[i]));
    if (has_halves)
        return arena_format(arena, "%s(%s)", name, list + strspn(list, ", "));
    if (!call->argument_count || arguments->size < sizeof(float) ||
        (text_starts(name, "__") ? !text_ends(name, "f")
                                 : call->argument_count != 1 && text_word_index("pow powf fmod fmodf", name) < 0))
        return arena_format(arena, "%s(…)", name);
    for (const Slot *slot = arguments; slot < arguments + call->argument_count && slot->size <= sizeof(double);
         slot++) {
        uint64_t bits = 0;
        memcpy(&bits, frame + slot->offset, slot->size);
        list = arena_format(arena, "%s%s%g", list, list[0] ? ", " : "",
                            slot->size == sizeof(double) ? double_of_bits(bits) : float_of_bits((uint32_t)bits));
    }
    return arena_format(arena, "%s(%s)", name, list);
}

// As in "inf / inf", or "sqrtf(-1)".
static void name_operation(Timeline *timeline, void *context) {
    static const char *const signs[] = {" + ", " - ", " * ", " / "};
    Operation *operation = context;
    Arena *arena = operation->arena;
    const Insn *insn = timeline->insn;
    if (insn[-1].role == ROLE_CALL && insn[-1].call->callee) {
        operation->words = call_words(arena, timeline, insn[-1].call);
        return;
    }
    const char *name = arena_copy(arena, insn->source->opcode, strcspn(insn->source->opcode, ".")), *list = "";
    const int sign = text_word_index("add sub mul div", name);
    const Operands operands = insn_operands(insn);
    for (int i = 0; i < operands.source_count && operands.sources[i] != ROW_TRUE && (sign < 0 || i < 2); i++) {
        double real =
            real_in(timeline->warp, operands.sources[i], float_bytes(insn, false), timeline_focus_lane(timeline));
        list = arena_format(arena, "%s%s%g", list, !i ? "" : sign < 0 ? ", " : signs[sign], real);
    }
    operation->words = sign < 0 ? arena_format(arena, "%s(%s)", name, list) : list;
}

bool session_find_nan(Session *session, bool seeks_infinity) {
    Timeline *timeline = &session->timeline;
    NanSearch search = {.seeks_infinity = seeks_infinity,
                        .passed = ARENA_NEW(&session->arena, uint32_t, timeline_group_warps(timeline))};
    Operation operation = {&session->arena, ""};
    if (!timeline_visit(timeline, (Moment){0}, timeline_groups(timeline), &(Visitor){.step = on_step}, &search))
        return FAIL_AS_STOPPED(session);
    if (search.is_made || search.is_loaded) {
        session->moment = search.is_made ? search.made_at : search.loaded_at;
        timeline->focus = search.is_made ? search.maker : search.loader;
    }
    if (search.is_made && session_look(session, name_operation, &operation))
        text_format(&session->message,
                    seeks_infinity ? M_("The first infinity is made here: %s") : M_("The first NaN is made here: %s"),
                    operation.words);
    else if (search.is_loaded)
        text_add(&session->message, seeks_infinity ? M_("No operation makes an infinity. The first is read here.")
                                                   : M_("No operation makes a NaN. The first is read here, from memory "
                                                        "that holds one or was never written."));
    else if (timeline->is_cut)
        session_go_to_cut(session);
    else
        text_add(&session->message,
                 seeks_infinity ? M_("No infinity arises in this launch.") : M_("No NaN arises in this launch."));
    return true;
}
