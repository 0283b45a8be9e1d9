// Operands to rows.
#include "base/demangle.h"
#include "sim/decoder.h"
#include "sim/number.h"
#include "sim/warp.h"

enum { ROW_BYTES = 4 * WARP_SIZE };

const PtxOperand *operand_at(Decoder *decoder, int index) {
    static const PtxOperand missing = {.kind = PTX_NAME, .name = "_"};
    if (index < decoder->statement->operand_count)
        return &decoder->statement->operands[index];
    decoder_lacks_instruction(decoder);
    return &missing;
}

const PtxOperand *operand_item(const PtxOperand *operand, int index) {
    if (operand->kind == PTX_LIST)
        return index < operand->item_count ? &operand->items[index] : NULL;
    return index == 0 ? operand : NULL;
}

static uint8_t lane_bytes(PtxType type) {
    return type == PTX_pred ? 0 : ptx_type_size(type) >= 8 ? 8 : 4;
}

// Predicates are packed, 32 to a row.
uint32_t row_new(Decoder *decoder, PtxType type) {
    uint32_t row = decoder->program->row_bytes;
    if (type != PTX_pred) {
        decoder->program->row_bytes += lane_bytes(type) * WARP_SIZE;
        return row;
    }
    if (decoder->next_predicate % ROW_BYTES == 0)
        decoder->next_predicate = row_new(decoder, PTX_u32);
    decoder->next_predicate += sizeof(uint32_t);
    return decoder->next_predicate - (uint32_t)sizeof(uint32_t);
}

uint32_t row_preset(Decoder *decoder, Preset preset) {
    SimProgram *program = decoder->program;
    bool by_block = preset.kind >= PRESET_ctaid;
    Preset **presets = by_block ? &program->block_presets : &program->presets;
    int *count = by_block ? &program->block_preset_count : &program->preset_count;
    for (int i = 0; i < *count; i++)
        if ((*presets)[i].kind == preset.kind && (*presets)[i].type == preset.type &&
            (*presets)[i].value == preset.value)
            return (*presets)[i].row;
    preset.row = row_new(decoder, preset.type);
    *ARENA_PUSH(decoder->arena, *presets, *count) = preset;
    return preset.row;
}

uint32_t row_special(Decoder *decoder, PresetKind kind) {
    return row_preset(decoder, (Preset){kind, PTX_u32, 0, 0});
}

uint32_t row_constant(Decoder *decoder, PtxType type, uint64_t bits) {
    if (lane_bytes(type) == 4)
        bits = (uint32_t)bits;
    if (!bits)
        return ROW_ZERO;
    if (type == PTX_pred)
        return ROW_TRUE;
    return row_preset(decoder, (Preset){PRESET_CONSTANT, lane_bytes(type) == 8 ? PTX_u64 : PTX_u32, bits, 0});
}

uint32_t row_scratch(Decoder *decoder) {
    if (decoder->scratch_used == decoder->scratch_count)
        *ARENA_PUSH(&decoder->scratch, decoder->scratch_rows, decoder->scratch_count) = row_new(decoder, PTX_u64);
    return decoder->scratch_rows[decoder->scratch_used++];
}

static uint32_t register_row(Decoder *decoder, const PtxOperand *operand) {
    uint32_t *row = &decoder->register_rows[operand->number];
    PtxType type = operand->variable->type;
    if (ptx_type_size(type) > 8)
        decoder_lacks(decoder, "128-bit registers");
    if (!*row) {
        *row = row_new(decoder, type);
        SimFunction *function = decoder->function;
        *ARENA_PUSH(decoder->arena, function->registers, function->register_count) =
            (Register){*row, lane_bytes(type), operand->number};
    }
    return *row;
}

static void emit_resize(Decoder *decoder, uint32_t to, uint32_t from, PtxType from_type) {
    const char *opcode = lane_bytes(from_type) == 8        ? "cvt.u32.u64"
                         : ptx_type_kind(from_type) == 's' ? "cvt.s64.s32"
                                                           : "cvt.u64.u32";
    emit_row(decoder, opcode, to, from, 0, 0);
}

static uint32_t resized(Decoder *decoder, uint32_t row, PtxType has, PtxType wanted) {
    if (lane_bytes(has) == lane_bytes(wanted))
        return row;
    if (has == PTX_pred || wanted == PTX_pred)
        decoder_lacks_instruction(decoder);
    uint32_t scratch = row_scratch(decoder);
    emit_resize(decoder, scratch, row, has);
    return scratch;
}

uint64_t space_window(PtxSpace space) {
    return space == PTX_SHARED  ? SIM_SHARED_WINDOW
           : space == PTX_LOCAL ? SIM_LOCAL_WINDOW
           : space == PTX_PARAM ? SIM_PARAM_WINDOW
                                : 0;
}

// Of what the system takes for each block, the part that cooperative groups use.
static const PtxVariable reserved = {.name = "reserved", .space = PTX_SHARED, .size = 288, .align = 16};

// Dynamic arrays all stand for the memory behind the static ones.
static uint32_t shared_address(Decoder *decoder, const PtxVariable *variable) {
    SimProgram *program = decoder->program;
    for (int i = 0; i < decoder->shared_count; i++)
        if (decoder->shared[i].variable == variable)
            return decoder->shared[i].address;
    bool dynamic = variable->external && variable->size == 0;
    uint32_t offset =
        dynamic ? program->dynamic_shared_offset : (uint32_t)ROUND_UP(decoder->shared_end, variable->align);
    if (program->shared_count == MOST_SHARED_VARIABLES || offset + variable->size >= 1 << (SHARED_SLOT_SHIFT - 1)) {
        decoder_lacks(decoder, "room for so much shared memory");
        return 0;
    }
    if (variable == &reserved)
        program->reserved_shared = (Slot){offset, (uint32_t)variable->size};
    else if (!dynamic)
        program->static_shared = (uint32_t)(ROUND_UP(program->static_shared, variable->align) + variable->size);
    if (!dynamic)
        decoder->shared_end = offset + (uint32_t)variable->size;
    else if (variable->align > decoder->dynamic_align)
        decoder->dynamic_align = variable->align;
    uint32_t address = shared_slot_start(program->shared_count) + offset;
    *ARENA_PUSH(decoder->arena, program->shared, program->shared_count) =
        (SharedVariable){demangle_unqualified(decoder->arena, variable->name), variable->name, offset,
                         (uint32_t)variable->size, dynamic};
    *ARENA_PUSH(&decoder->scratch, decoder->shared, decoder->shared_count) = (SharedPlace){variable, address};
    return address;
}

bool names_kernel_parameter(const Decoder *decoder, const PtxOperand *operand) {
    const PtxFunction *function = decoder->function->ptx;
    return operand->kind == PTX_VARIABLE && function->is_kernel && !operand->variable->in_module &&
           operand->variable->index < function->parameter_count;
}

// An address in `space`: `offset`, counted from the frame if the space is local.
typedef struct {
    PtxSpace space;
    uint64_t offset;
} SpaceAddress;

static SpaceAddress variable_place(Decoder *decoder, const PtxOperand *operand) {
    const PtxVariable *variable = operand->variable;
    SpaceAddress place = {variable->space, (uint64_t)operand->value};
    if (variable->space == PTX_SHARED) {
        place.offset += shared_address(decoder, variable);
    } else if (variable->in_module) {
        place.offset += decoder->module->addresses[variable->index];
    } else if (variable->space == PTX_LOCAL || variable->space == PTX_PARAM) {
        place.offset += decoder->function->slots[variable->index].offset;
        place.space = names_kernel_parameter(decoder, operand) ? PTX_PARAM : PTX_LOCAL;
    } else {
        decoder_lacks(decoder, "global variables that are declared inside a function, such as %s", variable->name);
    }
    return place;
}

static uint32_t variable_row(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    SpaceAddress place = variable_place(decoder, operand);
    if (place.space != PTX_LOCAL)
        return row_constant(decoder, type, place.offset);
    uint32_t sum =
        emit_row(decoder, "add.u64", row_scratch(decoder), ROW_FRAME, row_constant(decoder, PTX_u64, place.offset), 0);
    return resized(decoder, sum, PTX_u64, type);
}

static uint32_t named_row(Decoder *decoder, const char *name, PtxType type) {
    const PtxFunction *function = ptx_function(&decoder->module->ptx, name);
    if (function)
        return row_constant(decoder, type, function_address(decoder->module, function));
    if (text_is(name, "WARP_SZ"))
        return row_constant(decoder, type, WARP_SIZE);
    int half = text_word_index("%envreg2 %envreg1", name); // of the address of a cooperative launch's workspace
    if (half >= 0)
        return resized(decoder, row_preset(decoder, (Preset){PRESET_WORKSPACE, PTX_u32, 32 * (uint64_t)half, 0}),
                       PTX_u32, type);
    if (text_is(name, "%reserved_smem_offset_1"))
        return row_constant(decoder, type, shared_address(decoder, &reserved));
    if (text_is(name, "%is_explicit_cluster"))
        return emit_with(decoder, "setp.ne.u32", row_special(decoder, PRESET_is_explicit_cluster), 0);
    if (text_starts(name, "%envreg"))
        return ROW_ZERO;
    // The global timer counts nanoseconds, taken here as two cycles each.
    int clock = text_word_index("%clock %clock64 %clock_hi %globaltimer %globaltimer_lo %globaltimer_hi", name);
    if (clock >= 0) {
        static const uint8_t shifts[] = {0, 0, 32, 1, 1, 33};
        uint32_t row = row_scratch(decoder);
        emit(decoder, (Insn){.run = op_clock, .op = {row}, .mode = shifts[clock]});
        return resized(decoder, row, PTX_u64, type);
    }
#define X(special) "%" #special " "
    static const char specials[] = SIM_SPECIALS(X);
#undef X
    size_t length = strcspn(name, ".");
    int special = text_word_index(specials, arena_copy(&decoder->scratch, name, length));
    int axis = name[length] ? text_word_index(".x .y .z", name + length) : 0;
    if (special < 0 || axis < 0) {
        decoder_lacks(decoder, name[0] == '%' ? M_("the special register %s") : M_("the symbol %s"), name);
        return ROW_ZERO;
    }
    uint32_t row = row_preset(decoder, (Preset){(PresetKind)(PRESET_tid + special), PTX_u32, (uint64_t)axis, 0});
    return resized(decoder, row, PTX_u32, type);
}

static uint64_t literal_bits(const PtxOperand *literal, PtxType type) {
    uint64_t bits = (uint64_t)literal->value;
    if (literal->kind == PTX_DOUBLE && ptx_type_size(type) == 4)
        return bits_of_float((float)double_of_bits(bits));
    if (literal->kind == PTX_SINGLE && ptx_type_size(type) == 8)
        return bits_of_double(float_of_bits((uint32_t)bits));
    return bits;
}

uint32_t row_source(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    if (operand && operand->kind == PTX_LIST && operand->item_count == 1)
        operand = operand->items;
    if (!operand || operand->kind == PTX_LIST || operand->kind == PTX_LABEL) {
        decoder_lacks_instruction(decoder);
        return ROW_ZERO;
    }
    uint32_t row = 0;
    if (operand->kind == PTX_REG)
        row = resized(decoder, register_row(decoder, operand), operand->variable->type, type);
    else if (operand->kind == PTX_VARIABLE)
        row = variable_row(decoder, operand, type);
    else if (operand->kind == PTX_NAME)
        row = named_row(decoder, operand->name, type);
    else
        row = row_constant(decoder, type, literal_bits(operand, type));
    return operand->negated ? emit_row(decoder, "not.pred", row_scratch(decoder), row, 0, 0) : row;
}

uint32_t row_result(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    if (operand && operand->kind == PTX_LIST && operand->item_count == 1)
        operand = operand->items;
    if (!operand || (operand->kind == PTX_NAME && text_is(operand->name, "_")))
        return ROW_SINK;
    if (operand->kind != PTX_REG || (type == PTX_pred) != (operand->variable->type == PTX_pred) ||
        decoder->widening_count == MOST_WIDENINGS) {
        decoder_lacks_instruction(decoder);
        return ROW_SINK;
    }
    uint32_t row = register_row(decoder, operand);
    if (lane_bytes(operand->variable->type) == lane_bytes(type))
        return row;
    Widening *widening = &decoder->widenings[decoder->widening_count++];
    *widening = (Widening){row_scratch(decoder), row, type};
    return widening->from;
}

void emit_widenings(Decoder *decoder) {
    for (int i = 0; i < decoder->widening_count; i++)
        emit_resize(decoder, decoder->widenings[i].to, decoder->widenings[i].from, decoder->widenings[i].type);
}

void operand_address(Decoder *decoder, const PtxOperand *operand, Insn *access) {
    access->site = decoder->program->site_count++;
    access->op[ADDRESS_OPERAND] = ROW_ZERO;
    access->offset = operand->value;
    if (!operand->bracketed ||
        (operand->kind != PTX_REG && operand->kind != PTX_VARIABLE && operand->kind != PTX_INTEGER) ||
        (operand->kind == PTX_REG && operand->variable->type == PTX_pred)) {
        decoder_lacks_instruction(decoder);
    } else if (operand->kind == PTX_VARIABLE) {
        SpaceAddress place = variable_place(decoder, operand);
        access->space = (uint8_t)place.space;
        access->offset = (int64_t)place.offset;
        access->narrow = place.space == PTX_SHARED;
        access->op[ADDRESS_OPERAND] = place.space == PTX_LOCAL ? ROW_FRAME : ROW_ZERO;
    } else if (operand->kind == PTX_REG) {
        access->op[ADDRESS_OPERAND] = register_row(decoder, operand);
        access->op[ARRAY_OPERAND] = local_array_of(decoder, operand);
        access->narrow = lane_bytes(operand->variable->type) == 4;
        if (access->space == PTX_PARAM && !decoder->function->ptx->is_kernel)
            access->space = PTX_LOCAL;
    }
}
