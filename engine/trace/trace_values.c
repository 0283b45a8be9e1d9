#include "trace/trace_values.h"

#include <stdio.h>

// What a register holds. A half of a 64-bit value has the type of the whole.
typedef struct {
    PtxType made_as;
    TracedValue *value;                   // that it is a copy of; or NULL
    TracedValue *result_of[MOST_AWAITED]; // the shuffles that it was computed from
} Content;

static uint64_t key_of(const PtxOperand *operand) {
    return (uintptr_t)operand->variable ^ (uint64_t)operand->number << 48;
}

// A step shows the first element of a vector.
static const PtxOperand *first_of(const PtxOperand *operand) {
    return operand->item_count ? operand->items : operand;
}

static Content content_of(const ValueFollower *follower, const PtxOperand *operand) {
    const Content *content =
        operand->kind == PTX_REG && !operand->bracketed ? table_find(&follower->registers, key_of(operand)) : NULL;
    return content ? *content : (Content){0};
}

static void set_content(ValueFollower *follower, const PtxOperand *operand, Content content) {
    if (operand->kind == PTX_REG && !operand->bracketed)
        *(Content *)table_get(&follower->registers, key_of(operand), sizeof content) = content;
    for (int i = 0; i < operand->item_count; i++)
        set_content(follower, &operand->items[i], content);
}

static bool is_one_of(const PtxStatement *statement, const char *names) {
    char name[16];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(statement->opcode, "."), statement->opcode);
    return text_word_index(names, name) >= 0;
}

// An opcode ends in the type of its sources. A conversion has that of its result before it.
static PtxType type_in(const PtxStatement *statement, bool of_result) {
    char opcode[96];
    snprintf(opcode, sizeof opcode, "%s", statement->opcode);
    char *last = strrchr(opcode, '.');
    if (last && of_result && is_one_of(statement, "cvt set")) {
        *last = '\0';
        last = strrchr(opcode, '.');
    }
    PtxType type = last ? ptx_type_named(last + 1) : PTX_none;
    if (type == PTX_none || type == PTX_f32 || type == PTX_f64 || type_is_half(type))
        return type;
    // To move a value as an integer says nothing about it.
    return is_one_of(statement, "mov selp shfl ld ldu st") ? PTX_none : PTX_s32;
}

static void note_use(TracedValue *value, PtxType type) {
    if (value && !value->used_as)
        value->used_as = type;
    for (value = value ? value->origin : NULL; type && value && !value->copy_used_as; value = value->origin)
        value->copy_used_as = type;
}

static void await_result(ValueFollower *follower, TracedValue *value) {
    if (follower->awaited_count < MOST_AWAITED)
        follower->awaited[follower->awaited_count++] = value;
}

static void take_results(ValueFollower *follower, const Warp *warp) {
    for (int i = 0; i < follower->awaited_count; i++) {
        TracedValue *value = follower->awaited[i];
        value->results.known = true;
        EACH_LANE_IN(lane, value->shuffled_lanes)
            memcpy(&value->results.bits[lane], warp->rows + follower->result_row + (size_t)lane * value->size,
                   value->size);
    }
    follower->awaited_count = 0;
}

static bool gives_result(const Warp *warp, const Insn *insn, const TracedValue *value) {
    const PtxStatement *statement = insn->source;
    return insn->role == ROLE_VALUE && warp->active == value->shuffled_lanes &&
           !is_one_of(statement, "set setp testp cvt") && !strstr(statement->opcode, "wide") &&
           (text_ends(statement->opcode, value->size == 8 ? "64" : "32") ||
            (value->size == 4 && type_is_half(type_in(statement, true))));
}

// Only the first use of a result can be the selection that undoes it.
static void settle_results(Content content) {
    for (int i = 0; i < MOST_AWAITED && content.result_of[i]; i++)
        content.result_of[i]->is_settled = true;
}

// A comparison leads up to the result, and a selection may still undo that for some lanes.
static void follow_computation(ValueFollower *follower, const Warp *warp, const Insn *insn) {
    const PtxStatement *statement = insn->source;
    bool selects = is_one_of(statement, "selp");
    Content result = {.made_as = type_in(statement, true)};
    for (int i = 1; i < statement->operand_count; i++) {
        Content source = content_of(follower, &statement->operands[i]);
        note_use(source.value, type_in(statement, false));
        if (source.value && source.value->awaits_result && !is_one_of(statement, "setp testp")) {
            source.value->awaits_result = false;
            if (gives_result(warp, insn, source.value))
                await_result(follower, source.value);
        }
        for (int k = 0; selects && k < MOST_AWAITED && source.result_of[k]; k++)
            if (!source.result_of[k]->is_settled && gives_result(warp, insn, source.result_of[k]))
                await_result(follower, source.result_of[k]);
        settle_results(source);
        if (selects && i < 3 && !result.made_as)
            result.made_as = source.value ? traced_type(source.value) : source.made_as;
    }
    for (int i = 0; i < follower->awaited_count; i++)
        result.result_of[i] = follower->awaited[i];
    set_content(follower, statement->operands, result);
}

// "mov.b64 whole, {low, high}".
static Content joined(const ValueFollower *follower, const PtxOperand *halves) {
    Content low = content_of(follower, &halves[0]), high = content_of(follower, &halves[1]);
    if (!low.value || !high.value || low.value == high.value || !low.value->awaits_result ||
        !high.value->awaits_result || low.value->is_high || high.value->high ||
        low.value->shuffled_lanes != high.value->shuffled_lanes)
        return (Content){0};
    low.value->high = high.value;
    low.value->size = 8;
    high.value->is_high = true;
    return low;
}

// A 16-bit value is packed into 32 bits for a shuffle, and a 64-bit one is split.
static void follow_move(ValueFollower *follower, const PtxStatement *statement) {
    const PtxOperand *to = &statement->operands[0], *from = &statement->operands[1];
    bool is_wide = text_ends(statement->opcode, "64");
    Content content = is_wide && from->item_count == 2
                          ? joined(follower, from->items)
                          : content_of(follower, from->item_count == 2 ? from->items : from);
    // Before sm_80, "mov.b32 result, {0, value}" is how a bfloat16 becomes a float.
    if (!is_wide && from->item_count == 2 && from->items[0].kind == PTX_INTEGER && !from->items[0].value)
        note_use(content_of(follower, &from->items[1]).value, PTX_bf16);
    if (to->item_count > 2 || text_ends(statement->opcode, "128"))
        content = (Content){0};
    note_use(content.value, type_in(statement, false));
    content.made_as = content.made_as ? content.made_as : type_in(statement, true);
    set_content(follower, to, content);
}

void follower_step(ValueFollower *follower, const Warp *warp, const Insn *insn, uint32_t lanes) {
    const PtxStatement *statement = insn->source;
    if (insn == warp->executor->launch->program->code || insn[-1].source != statement) {
        take_results(follower, warp);
        if (!lanes || !statement || statement->operand_count < 2 || is_one_of(statement, "st shfl"))
            return;
        if (is_one_of(statement, "mov"))
            follow_move(follower, statement);
        else
            follow_computation(follower, warp, insn);
    }
    // The last of a statement's instructions writes its result.
    if (insn->role == ROLE_VALUE)
        follower->result_row = insn->op[0];
}

static TracedValue *copy_of(Arena *arena, Content content, unsigned size) {
    TracedValue *value = ARENA_NEW(arena, TracedValue, 1);
    *value = (TracedValue){.made_as = content.made_as, .origin = content.value, .size = size};
    settle_results(content);
    return value;
}

TracedValue *follower_access(ValueFollower *follower, Arena *arena, const Insn *insn, PtxType buffer) {
    const PtxStatement *statement = insn->source;
    bool stores = insn->role == ROLE_STORE;
    const PtxOperand *data = first_of(&statement->operands[stores]);
    TracedValue *value = copy_of(arena, stores ? content_of(follower, data) : (Content){0}, insn->width);
    PtxType own = type_in(statement, false);
    buffer = buffer && ptx_type_size(buffer) == insn->width ? buffer : PTX_none;
    if (stores) {
        note_use(value, own ? own : buffer);
        return value;
    }
    value->used_as = own;
    value->made_as = buffer;
    set_content(follower, data, (Content){.value = value});
    return value;
}

TracedValue *follower_shuffle(ValueFollower *follower, Arena *arena, const Insn *insn, uint32_t lanes) {
    const PtxOperand *operands = insn->source->operands;
    TracedValue *value = copy_of(arena, content_of(follower, &operands[1]), 4);
    value->shuffled_lanes = lanes;
    value->awaits_result = true;
    set_content(follower, first_of(operands), (Content){.value = value});
    return value;
}

void follower_free(ValueFollower *follower) {
    table_free(&follower->registers);
    *follower = (ValueFollower){0};
}

PtxType traced_type(const TracedValue *value) {
    PtxType type = PTX_none;
    for (const TracedValue *copy = value; copy && !type; copy = copy->origin)
        type = copy->used_as ? copy->used_as : copy->made_as ? copy->made_as : copy->copy_used_as;
    return type;
}
