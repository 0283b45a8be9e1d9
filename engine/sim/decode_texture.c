// tex, tld4, suld, sust, txq and suq.
#include "sim/decoder.h"
#include "sim/texture_access.h"

enum { MOST_VALUES = 4 };

typedef struct {
    int dimensions;
    bool layered, cube;
} Geometry;

static Geometry take_geometry(Decoder *decoder) {
    static const Geometry geometries[] = {{1, false, false}, {2, false, false}, {3, false, false}, {1, true, false},
                                          {2, true, false},  {3, false, true},  {3, true, true}};
    int which = opcode_take_any(decoder, "1d 2d 3d a1d a2d cube acube");
    if (which < 0)
        decoder_lacks_instruction(decoder);
    return geometries[which < 0 ? 0 : which];
}

static int mode_of(Geometry geometry) {
    if (geometry.cube)
        return TEXTURE_CUBE;
    return geometry.dimensions == 3 ? TEXTURE_3D : geometry.dimensions == 1 && !geometry.layered ? TEXTURE_1D : 0;
}

// Of [handle, {layer, coordinates}], with room for a store's values.
static uint32_t *sources_of(Decoder *decoder, const PtxOperand *place, Geometry geometry) {
    uint32_t *sources = ARENA_NEW(decoder->arena, uint32_t, TEXTURE_SOURCES + MOST_VALUES);
    for (int i = 0; i < TEXTURE_SOURCES; i++)
        sources[i] = ROW_ZERO;
    if (!place->bracketed || place->item_count < geometry.layered + geometry.dimensions) {
        decoder_lacks_instruction(decoder);
        return sources;
    }
    sources[SOURCE_HANDLE] = row_source(decoder, place, PTX_u64);
    for (int i = -geometry.layered; i < geometry.dimensions; i++)
        sources[i < 0 ? SOURCE_LAYER : SOURCE_COORDINATES + i] =
            row_source(decoder, &place->items[geometry.layered + i], PTX_b32);
    return sources;
}

// No other instruction writes its row of addresses, so nothing is concluded from how they were computed.
static void emit_access(Decoder *decoder, Insn insn, uint32_t *sources, int value_count) {
    Operands *operands = ARENA_NEW(decoder->arena, Operands, 1);
    bool stores = insn.role == ROLE_STORE;
    memcpy(sources + TEXTURE_SOURCES, insn.op, MOST_VALUES * sizeof *sources);
    *operands = (Operands){sources + TEXTURE_SOURCES, sources, stores ? 0 : value_count,
                           TEXTURE_SOURCES + (stores ? value_count : 0)};
    insn.fragments = operands;
    insn.space = PTX_GLOBAL;
    insn.site = decoder->program->site_count++;
    insn.op[ADDRESS_OPERAND] = decoder->program->row_bytes;
    decoder->program->row_bytes += WARP_SIZE * sizeof(uint64_t);
    emit(decoder, insn);
}

// A texture has one level, so a level of detail and gradients change nothing.
void decode_texture(Decoder *decoder, const char *name) {
    static const int level_operands[] = {0, 0, 1, 2};
    int shifts = 2 + level_operands[opcode_take_any(decoder, "base level grad") + 1];
    int channel = text_is(name, "tld4") ? opcode_take_any(decoder, "r g b a") : -1;
    Geometry geometry = take_geometry(decoder);
    PtxType coordinate_type = opcode_take_type(decoder), type = opcode_take_type(decoder);
    Insn insn = {.run = op_texture, .role = ROLE_LOAD, .type = (uint8_t)type, .width = 4, .count = 1};
    insn.mode = (uint8_t)((channel < 0 ? 0 : TEXTURE_GATHERS | channel) | mode_of(geometry) |
                          (coordinate_type == PTX_f32 ? 0 : TEXTURE_BY_INDEX));
    const PtxOperand *values = operand_at(decoder, 0);
    const PtxStatement *statement = decoder->statement;
    bool is_shifted = statement->operand_count > shifts && statement->operands[shifts].kind == PTX_LIST;
    if (!opcode_take(decoder, "v4") || ptx_type_size(type) != 4 || values->item_count != MOST_VALUES ||
        statement->operand_count > shifts + is_shifted || (channel >= 0 && coordinate_type != PTX_f32))
        decoder_lacks_instruction(decoder);
    uint32_t *sources = sources_of(decoder, operand_at(decoder, 1), geometry);
    for (int axis = 0; is_shifted && axis < geometry.dimensions; axis++)
        sources[SOURCE_SHIFTS + axis] = row_source(decoder, operand_item(&statement->operands[shifts], axis), PTX_s32);
    for (int i = 0; i < MOST_VALUES; i++)
        insn.op[i] = row_result(decoder, operand_item(values, i), type);
    emit_access(decoder, insn, sources, MOST_VALUES);
}

void decode_surface(Decoder *decoder, const char *name) {
    bool stores = text_is(name, "sust");
    int boundary = opcode_take_any(decoder, BOUNDARY_NAMES);
    opcode_take(decoder, "ca cg cs cv wb wt");
    PtxType type = opcode_take_type(decoder);
    Insn insn = {.run = op_surface,
                 .role = stores ? ROLE_STORE : ROLE_LOAD,
                 .type = (uint8_t)type,
                 .width = (uint8_t)ptx_type_size(type),
                 .count = (uint8_t)(1 << (opcode_take_any(decoder, "v2 v4") + 1)),
                 .mode = (uint8_t)boundary};
    if (!opcode_take(decoder, "b") || boundary < 0 || insn.width > 8 || type == PTX_pred) {
        decoder_lacks_instruction(decoder);
        return;
    }
    uint32_t *sources = sources_of(decoder, operand_at(decoder, !stores), take_geometry(decoder));
    for (int i = 0; i < insn.count; i++)
        insn.op[i] = (stores ? row_source : row_result)(decoder, operand_item(operand_at(decoder, stores), i), type);
    emit_access(decoder, insn, sources, insn.count);
}

void decode_texture_query(Decoder *decoder, const char *name) {
    (void)name;
    int query = opcode_take_any(decoder, QUERY_NAMES);
    if (query < 0 || opcode_take_type(decoder) != PTX_b32)
        decoder_lacks_instruction(decoder);
    uint32_t *sources = sources_of(decoder, operand_at(decoder, 1), (Geometry){0});
    Insn insn = {
        .run = op_texture_query, .role = ROLE_LOAD, .type = PTX_b32, .width = 4, .count = 1, .mode = (uint8_t)query};
    insn.op[0] = row_result(decoder, operand_at(decoder, 0), PTX_b32);
    emit_access(decoder, insn, sources, 1);
}
