// Finds the first operation that makes a NaN from operands that are not NaN, or an infinity from finite ones. A call of
// the toolkit's functions counts as one operation, since those make such values and then drop them.
#include "debug/session.h"

#include "base/demangle.h"
#include "sim/number.h"
#include "sim/operands.h"

#include <math.h>

typedef struct {
    bool seeks_infinity; // in place of a NaN. No NaN then counts as a finite operand
    // The step before, whose result is there to be seen now.
    const Warp *warp;
    const Insn *insn;
    uint32_t lanes;
    uint32_t passed[MOST_BLOCK_THREADS / WARP_SIZE]; // the lanes that have given their last call a NaN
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

static void judge(Timeline *timeline, NanSearch *search) {
    const Insn *insn = search->insn;
    uint32_t lanes = search->lanes & lanes_with(search->warp, insn->op[0], float_bytes(insn, true),
                                                !search->seeks_infinity, search->seeks_infinity);
    bool is_loaded = insn->role == ROLE_LOAD && !insn_is(insn, "ld.param");
    if (!lanes || (is_loaded && search->is_loaded))
        return;
    *(is_loaded ? &search->loaded_at : &search->made_at) = (Moment){timeline->now.block, timeline->now.time - 2};
    *(is_loaded ? &search->loader : &search->maker) =
        (Focus){timeline->now.block, (uint32_t)warp_thread(search->warp, (uint32_t)__builtin_ctz(lanes))};
    *(is_loaded ? &search->is_loaded : &search->is_made) = true;
    timeline->stops = !is_loaded;
}

static void on_step(Timeline *timeline, void *context) {
    NanSearch *search = context;
    const Warp *warp = timeline->warp;
    const Insn *insn = timeline->insn;
    if (search->insn)
        judge(timeline, search);
    search->insn = NULL;
    if (!insn || !code_place(&timeline->code, insn)->line)
        return;
    uint32_t *passed = &search->passed[warp->index], given = 0;
    Operands operands = insn_operands(insn);
    for (int i = 0; i < operands.source_count && !insn_is(insn, "selp"); i++)
        given |= lanes_with(warp, operands.sources[i], float_bytes(insn, false), true, search->seeks_infinity);
    if (insn_is(insn, "st.param"))
        *passed |= given & warp->active;
    if (insn_is(insn, "ld.param")) {
        const Insn *call = insn[-1].role == ROLE_CALL ? insn - 1 : NULL;
        const SimFunction *callee = call ? call->call->callee : NULL;
        bool only_passes_on = !callee || timeline->code.places[callee->entry].is_users ||
                              strstr(callee->ptx->name, "shfl") || strstr(callee->ptx->name, "tomic") ||
                              strstr(callee->ptx->name, "__ld");
        given = only_passes_on ? ALL_LANES : *passed;
    }
    if (insn[-1].role == ROLE_CALL)
        *passed &= ~warp->active;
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
    NanSearch search = {.seeks_infinity = seeks_infinity};
    Operation operation = {&session->arena, ""};
    if (!timeline_visit(timeline, (Moment){0}, timeline_blocks(timeline), &(Visitor){.step = on_step}, &search))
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
