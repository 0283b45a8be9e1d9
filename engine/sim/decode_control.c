// Calls, exits, barriers, and the instructions in which lanes meet.
#include "sim/barrier.h"
#include "sim/builtin.h"
#include "sim/call.h"
#include "sim/cluster.h"
#include "sim/decoder.h"
#include "sim/exchange.h"
#include "sim/warp.h"

void decode_leave(Decoder *decoder, const char *name) {
    opcode_take(decoder, "uni");
    bool returns = text_is(name, "ret") && !decoder->function->ptx->is_kernel;
    emit(decoder, (Insn){.run = text_is(name, "trap") ? op_trap : returns ? op_return : op_exit, .role = ROLE_LEAVE});
}

static int add_slots(Decoder *decoder, SimCall *call, int first, const PtxOperand *list) {
    int count = list ? list->item_count : 0;
    for (int i = 0; i < count; i++) {
        const PtxOperand *item = &list->items[i];
        if (item->kind == PTX_VARIABLE && item->variable->space == PTX_PARAM && !names_kernel_parameter(decoder, item))
            call->slots[first + i] = decoder->function->slots[item->variable->index];
        else
            decoder_lacks(decoder, "calls that pass values outside .param variables");
    }
    return count;
}

// call [(results),] function-or-pointer [, (arguments)] [, prototype]
void decode_call(Decoder *decoder, const char *name) {
    (void)name;
    opcode_take(decoder, "uni");
    const PtxOperand *results = operand_at(decoder, 0)->kind == PTX_LIST ? operand_at(decoder, 0) : NULL;
    int position = results != NULL;
    const PtxOperand *target = operand_at(decoder, position);
    bool has_arguments = position + 1 < decoder->statement->operand_count && target[1].kind == PTX_LIST;
    SimCall *call = ARENA_NEW(decoder->arena, SimCall, 1);
    call->slots = ARENA_NEW(decoder->arena, Slot,
                            (results ? results->item_count : 0) + (has_arguments ? target[1].item_count : 0));
    call->result_count = add_slots(decoder, call, 0, results);
    call->argument_count = add_slots(decoder, call, call->result_count, has_arguments ? &target[1] : NULL);
    Insn insn = {.run = op_call, .role = ROLE_CALL, .call = call};
    const PtxModule *module = &decoder->module->ptx;
    if (target->kind == PTX_NAME) {
        PtxFunction *callee = ptx_function(module, target->name);
        if (callee && callee->body && !callee->is_kernel)
            call->callee = decoder_reach(decoder, callee);
        else
            call->builtin = builtin_named(target->name, &insn.mode);
        if (!call->callee && !call->builtin)
            decoder_lacks(decoder, "the device function %s", target->name);
    } else {
        insn.op[0] = row_source(decoder, target, PTX_u64);
        for (int i = 0; i < module->function_count; i++)
            if (module->functions[i]->body && !module->functions[i]->is_kernel)
                decoder_reach(decoder, module->functions[i]);
    }
    emit(decoder, insn);
}

// The mask of lanes is the last operand.
static void emit_exchange(Decoder *decoder, Insn insn, SimHandler *finish) {
    if (!opcode_take(decoder, "sync") || !decoder->statement->operand_count) {
        decoder_lacks_instruction(decoder);
        return;
    }
    insn.run = op_exchange;
    insn.role = ROLE_EXCHANGE;
    insn.inner = finish;
    insn.op[MEMBERS_OPERAND] = row_source(decoder, operand_at(decoder, decoder->statement->operand_count - 1), PTX_u32);
    const uint32_t *op = insn.op;
    insn.fragments = decoder_fragments(decoder, (uint32_t[]){op[0], op[4]}, op[4] == ROW_TRUE ? 1 : 2,
                                       (uint32_t[]){op[1], op[2], op[3], op[MEMBERS_OPERAND]}, 4);
    emit(decoder, insn);
}

void emit_warp_wide(Decoder *decoder, Insn insn, SimHandler *finish) {
    insn.run = op_exchange;
    insn.role = ROLE_EXCHANGE;
    insn.inner = finish;
    insn.width = 4;
    insn.op[0] = ROW_SINK;
    insn.op[1] = ROW_ZERO;
    insn.op[MEMBERS_OPERAND] = row_constant(decoder, PTX_u32, ALL_LANES);
    insn.fragments = insn.fragments ? insn.fragments : decoder_fragments(decoder, NULL, 0, NULL, 0);
    emit(decoder, insn);
}

// bar.sync number [, threads] and bar.red result, number [, threads], predicate
void decode_barrier(Decoder *decoder, const char *name) {
    (void)name;
    if (opcode_take(decoder, "warp")) {
        emit_exchange(decoder, (Insn){.op = {ROW_SINK, ROW_ZERO}, .width = 4}, finish_sync);
        return;
    }
    opcode_take(decoder, "cta");
    opcode_take(decoder, "aligned");
    int reduces = opcode_take(decoder, "red"), mode = opcode_take_any(decoder, "sync arrive popc and or");
    int count = decoder->statement->operand_count;
    if (mode < 0 || reduces != (mode > BARRIER_ARRIVE)) {
        decoder_lacks_instruction(decoder);
        return;
    }
    Insn insn = {.run = op_barrier, .role = ROLE_BARRIER, .mode = (uint8_t)mode};
    insn.op[1] = row_source(decoder, operand_at(decoder, reduces), PTX_u32);
    insn.op[2] = count > 1 + 2 * reduces ? row_source(decoder, operand_at(decoder, reduces + 1), PTX_u32) : ROW_ZERO;
    if (reduces) {
        insn.op[3] = row_source(decoder, operand_at(decoder, count > 2 ? count - 1 : 2), PTX_pred);
        insn.op[0] = row_result(decoder, operand_at(decoder, 0), opcode_take_type(decoder));
    }
    emit(decoder, insn);
}

// The first operand is a result, or result|predicate.
static Insn exchange_of(Decoder *decoder, PtxType result_type, PtxType value_type, int mode) {
    const PtxOperand *result = operand_at(decoder, 0);
    Insn insn = {.mode = (uint8_t)mode, .width = value_type == PTX_pred ? 0 : (uint8_t)ptx_type_size(value_type)};
    if (mode < 0 || (insn.width != 0 && insn.width != 4 && insn.width != 8))
        decoder_lacks_instruction(decoder);
    insn.op[1] = row_source(decoder, operand_at(decoder, 1), value_type);
    insn.op[0] = row_result(decoder, operand_item(result, 0), result_type);
    insn.op[4] = row_result(decoder, operand_item(result, 1), PTX_pred);
    return insn;
}

void decode_shuffle(Decoder *decoder, const char *name) {
    (void)name;
    opcode_take(decoder, "b32");
    Insn insn = exchange_of(decoder, PTX_u32, PTX_u32, opcode_take_any(decoder, "up down bfly idx"));
    insn.op[2] = row_source(decoder, operand_at(decoder, 2), PTX_u32);
    insn.op[3] = row_source(decoder, operand_at(decoder, 3), PTX_u32);
    emit_exchange(decoder, insn, finish_shuffle);
}

void decode_vote(Decoder *decoder, const char *name) {
    (void)name;
    int mode = opcode_take_any(decoder, "all any uni ballot");
    opcode_take(decoder, "pred b32");
    emit_exchange(decoder, exchange_of(decoder, mode == VOTE_BALLOT ? PTX_u32 : PTX_pred, PTX_pred, mode), finish_vote);
}

void decode_match(Decoder *decoder, const char *name) {
    (void)name;
    int all = opcode_take_any(decoder, "any all");
    emit_exchange(decoder, exchange_of(decoder, PTX_u32, opcode_take_type(decoder), all),
                  all ? finish_match_all : finish_match_any);
}

void decode_reduction(Decoder *decoder, const char *name) {
    (void)name;
    PtxType type = opcode_take_type(decoder);
    Insn insn = exchange_of(decoder, PTX_u32, PTX_u32, opcode_take_any(decoder, "add min max and or xor"));
    insn.type = (uint8_t)type;
    if (ptx_type_kind(type) == 'f')
        decoder_lacks_instruction(decoder);
    emit_exchange(decoder, insn, finish_reduction);
}

void decode_election(Decoder *decoder, const char *name) {
    (void)name;
    emit_exchange(decoder, exchange_of(decoder, PTX_u32, PTX_u32, 0), finish_election);
}

void decode_cluster_barrier(Decoder *decoder, const char *name) {
    (void)name;
    opcode_take(decoder, "aligned");
    opcode_take(decoder, "release acquire relaxed");
    int waits = opcode_take_any(decoder, "arrive wait");
    if (waits < 0)
        decoder_lacks_instruction(decoder);
    uint32_t number = row_constant(decoder, PTX_u32, CLUSTER_BARRIER);
    decoder->program->is_async = true;
    emit(decoder, (Insn){.run = waits ? op_cluster_wait : op_cluster_arrive,
                         .role = ROLE_BARRIER,
                         .mode = waits ? BARRIER_SYNC : BARRIER_ARRIVE,
                         .op = {ROW_SINK, number, ROW_ZERO}});
}

// mapa d, address, rank and getctarank d, address. A generic address keeps its upper half.
void decode_cluster_address(Decoder *decoder, const char *name) {
    opcode_take_space(decoder);
    PtxType type = opcode_take_type(decoder);
    uint32_t whole = row_source(decoder, operand_at(decoder, 1), type),
             own = row_special(decoder, PRESET_cluster_ctarank);
    uint32_t low = type == PTX_u64 ? emit_row(decoder, "cvt.u32.u64", row_scratch(decoder), whole, 0, 0) : whole;
    if (text_is(name, "getctarank")) {
        emit_row(decoder, "_getctarank.u32", row_result(decoder, operand_at(decoder, 0), PTX_u32), low, own, 0);
        return;
    }
    low = emit_row(decoder, "_mapa.u32", row_scratch(decoder), low,
                   row_source(decoder, operand_at(decoder, 2), PTX_u32), own);
    uint32_t high = type == PTX_u64 ? emit_row(decoder, "_high.u32", row_scratch(decoder), whole, 0, 0) : 0;
    emit_row(decoder, type == PTX_u64 ? "_pack.u32" : "mov.u32", row_result(decoder, operand_at(decoder, 0), type), low,
             high, 0);
}

void decode_active_mask(Decoder *decoder, const char *name) {
    (void)name;
    emit(decoder,
         (Insn){.run = op_active_mask, .op = {row_result(decoder, operand_at(decoder, 0), opcode_take_type(decoder))}});
}

void decode_sleep(Decoder *decoder, const char *name) {
    (void)name;
    emit(decoder, (Insn){.run = op_sleep,
                         .role = ROLE_NONE,
                         .op = {0, row_source(decoder, operand_at(decoder, 0), opcode_take_type(decoder))}});
}
