// Loads, stores, atomics and fences.
#include "sim/access.h"
#include "sim/atomic.h"
#include "sim/decoder.h"
#include "sim/warp.h"

// Cache hints change no result. A cache policy is a last operand, which nothing reads.
void opcode_take_hints(Decoder *decoder) {
    opcode_take(decoder, "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate");
    opcode_take(decoder, "L2::evict_normal L2::evict_first L2::evict_last");
    opcode_take(decoder, "L2::64B L2::128B L2::256B");
    opcode_take(decoder, "L2::cache_hint");
}

// True if the access is one through which threads may signal to each other.
static bool take_qualifiers(Decoder *decoder) {
    opcode_take(decoder, "nc");
    opcode_take(decoder, "weak");
    opcode_take(decoder, "mmio");
    opcode_take(decoder, "cta cluster gpu sys");
    opcode_take_hints(decoder);
    bool past_the_cache = opcode_take(decoder, "cg cv");
    opcode_take(decoder, "ca cs lu wb wt");
    return opcode_take(decoder, "volatile relaxed acquire release acq_rel") || past_the_cache;
}

void emit_poll(Decoder *decoder, const Insn *access) {
    emit(decoder, (Insn){.run = op_poll,
                         .role = ROLE_NONE,
                         .op = {access->op[0], access->op[ADDRESS_OPERAND]},
                         .width = access->width == 8 ? 8 : 4});
}

// A kernel's parameters are the same for every thread, so they wait in rows that are filled once.
static bool load_from_presets(Decoder *decoder, const Insn *load) {
    uint64_t size = (uint64_t)load->width * load->count;
    if (!range_holds(0, decoder->program->parameter_bytes, (uint64_t)load->offset, size))
        return false;
    for (int i = 0; i < load->count; i++) {
        Preset preset = {PRESET_PARAMETER, load->type, (uint64_t)load->offset + (uint64_t)i * load->width, 0};
        emit_row(decoder, load->width == 8 ? "mov.u64" : "mov.u32", load->op[i], row_preset(decoder, preset), 0, 0);
    }
    return true;
}

static int count_mentions(const PtxOperand *operands, int count, int number) {
    int mentions = 0;
    for (const PtxOperand *operand = operands; count--; operand++)
        mentions += (operand->kind == PTX_REG && operand->number == number) +
                    count_mentions(operand->items, operand->item_count, number);
    return mentions;
}

// The search begins at the load, since a use is mostly near.
static bool is_never_read(const Decoder *decoder, const PtxOperand *result) {
    const PtxFunction *function = decoder->function->ptx;
    const int own = (int)(decoder->statement - function->statements), count = function->statement_count;
    int mentions = 0;
    for (int i = 0; result->kind == PTX_REG && mentions < 2 && i < count; i++) {
        const PtxStatement *statement = &function->statements[(own + i) % count];
        mentions += count_mentions(statement->operands, statement->operand_count, result->number);
    }
    return mentions < 2;
}

void decode_load_store(Decoder *decoder, const char *name) {
    bool stores = text_is(name, "st"), signals = take_qualifiers(decoder);
    PtxType type = opcode_take_type(decoder);
    Insn insn = {.space = (uint8_t)opcode_take_space(decoder),
                 .type = (uint8_t)type,
                 .width = (uint8_t)ptx_type_size(type),
                 .count = (uint8_t)(1 << (opcode_take_any(decoder, "v2 v4") + 1))};
    const PtxOperand *address = operand_at(decoder, !stores), *values = operand_at(decoder, stores);
    if (insn.width > 8 || type == PTX_pred || !operand_item(values, insn.count - 1) ||
        operand_item(values, insn.count)) {
        decoder_lacks_instruction(decoder);
        return;
    }
    operand_address(decoder, address, &insn);
    for (int i = 0; i < insn.count; i++)
        insn.op[i] = (stores ? row_source : row_result)(decoder, operand_item(values, i), type);
    if (!stores && names_kernel_parameter(decoder, address) && load_from_presets(decoder, &insn))
        return;
    insn.role = stores ? ROLE_STORE : ROLE_LOAD;
    insn.run = stores ? op_store : op_load;
    if (!stores && insn.space == PTX_SHARED && insn.count == 4 && is_never_read(decoder, operand_item(values, 3)))
        insn.mode = LOAD_OF_THREE;
    emit(decoder, insn);
    if (signals && !stores)
        emit_poll(decoder, &insn);
}

// Each element of a vector is atomic by itself. Of pairs of 16 bits, atomic.c knows both halves.
void decode_atomic(Decoder *decoder, const char *name) {
    int first = text_is(name, "atom"); // red has no result
    take_qualifiers(decoder);
    opcode_take(decoder, "noftz");
    PtxType type = opcode_take_type(decoder);
    int mode = opcode_take_any(decoder, ATOMIC_NAMES), count = 1 << (opcode_take_any(decoder, "v2 v4 v8") + 1);
    const Insn element = {.run = op_atomic,
                          .role = ROLE_ATOMIC,
                          .space = (uint8_t)opcode_take_space(decoder),
                          .type = (uint8_t)type,
                          .width = (uint8_t)ptx_type_size(type),
                          .count = 1,
                          .mode = (uint8_t)mode};
    bool is_narrow = type == PTX_f16 || type == PTX_bf16 || type == PTX_f16x2 || type == PTX_bf16x2;
    bool known_real = mode == ATOMIC_ADD || (is_narrow && (mode == ATOMIC_MIN || mode == ATOMIC_MAX));
    if (mode < 0 || element.width < 2 || element.width > 8 || (ptx_type_kind(type) == 'f' && !known_real))
        decoder_lacks_instruction(decoder);
    uint32_t olds[8];
    for (int i = 0; i < count; i++) {
        Insn insn = element;
        operand_address(decoder, operand_at(decoder, first), &insn);
        insn.offset += (int64_t)i * insn.width;
        insn.op[1] = row_source(decoder, operand_item(operand_at(decoder, first + 1), i), type);
        insn.op[2] = mode == ATOMIC_CAS ? row_source(decoder, operand_at(decoder, first + 2), type) : ROW_ZERO;
        insn.op[0] = olds[i] = !first      ? ROW_SINK
                               : count > 1 ? row_scratch(decoder)
                                           : row_result(decoder, operand_at(decoder, 0), type);
        emit(decoder, insn);
        if (first)
            emit_poll(decoder, &insn);
    }
    for (int i = 0; first && count > 1 && i < count; i++)
        emit_row(decoder, "mov.u32", row_result(decoder, operand_item(operand_at(decoder, 0), i), type), olds[i], 0, 0);
}

void decode_address_conversion(Decoder *decoder, const char *name) {
    (void)name;
    bool to_space = opcode_take(decoder, "to");
    uint64_t window = space_window(opcode_take_space(decoder));
    if (opcode_take_type(decoder) != PTX_u64)
        decoder_lacks_instruction(decoder);
    uint32_t address = row_source(decoder, operand_at(decoder, 1), PTX_u64);
    emit_row(decoder, window ? "add.u64" : "mov.u64", row_result(decoder, operand_at(decoder, 0), PTX_u64), address,
             row_constant(decoder, PTX_u64, to_space ? 0 - window : window), 0);
}

void decode_fence(Decoder *decoder, const char *name) {
    (void)name;
    take_qualifiers(decoder);
    opcode_take(decoder, "sc gl");
    opcode_take(decoder, "sync_restrict::shared::cta sync_restrict::shared::cluster");
    emit(decoder, (Insn){.run = op_fence, .role = ROLE_NONE});
}

void decode_policy(Decoder *decoder, const char *name) {
    decode_hint(decoder, name);
    emit_row(decoder, "mov.u64", row_result(decoder, operand_at(decoder, 0), PTX_u64), ROW_ZERO, 0, 0);
}

// Prefetches and their like have no effect that a program could see. Nor have the fences between kinds of access, nor
// the waits for the grid before: here those are always in order.
void decode_hint(Decoder *decoder, const char *name) {
    (void)name;
    decoder->part_count = 0;
}
