// ldmatrix, stmatrix, movmatrix, wmma.load and wmma.store. They become the plain loads and stores that the hardware
// makes for them, and exchanges among the lanes.
#include "sim/decode_fragment.h"
#include "sim/access.h"
#include "sim/exchange.h"

#include <stdlib.h>

enum { MOST_TILES = 4 };

static void emit_sync(Decoder *decoder) {
    emit_warp_wide(decoder, (Insn){0}, finish_sync);
}

// `access` has the address, and `rows` the registers of a vector.
static void emit_access(Decoder *decoder, Insn access, bool stores, PtxType type, const uint32_t *rows, int count) {
    access.run = stores ? op_store : op_load;
    access.role = stores ? ROLE_STORE : ROLE_LOAD;
    access.site = decoder->program->site_count++;
    access.type = (uint8_t)type;
    access.width = (uint8_t)ptx_type_size(type);
    access.count = (uint8_t)count;
    memcpy(access.op, rows, (size_t)count * sizeof *rows);
    emit(decoder, access);
}

// Eight lanes for each tile give the addresses of its lines.
static void move_tiles(Decoder *decoder, Insn access, bool stores, const uint32_t *tiles, int count, bool transposes) {
    uint32_t words[LANES_IN_LINE];
    for (int i = 0; i < LANES_IN_LINE; i++)
        words[i] = row_scratch(decoder);
    Insn exchange = {.mode = transposes,
                     .fragments = stores ? decoder_fragments(decoder, words, LANES_IN_LINE, tiles, count)
                                         : decoder_fragments(decoder, tiles, count, words, LANES_IN_LINE)};
    if (stores)
        emit_warp_wide(decoder, exchange, finish_lines_from_tiles);
    Guard guard = {decoder->guard, decoder->guard_flip};
    if (count < MOST_TILES)
        guard_narrow(decoder, emit_with(decoder, "setp.lt.u32", row_special(decoder, PRESET_laneid),
                                        (uint32_t)(TILE_LINES * count)));
    emit_access(decoder, access, stores, PTX_u32, words, LANES_IN_LINE);
    guard_restore(decoder, guard);
    if (!stores)
        emit_warp_wide(decoder, exchange, finish_tiles_from_lines);
}

static void emit_transpose(Decoder *decoder, uint32_t to, uint32_t from) {
    emit_warp_wide(decoder, (Insn){.fragments = decoder_fragments(decoder, &to, 1, &from, 1)}, finish_tile_transpose);
}

static bool take_tile_parts(Decoder *decoder) {
    return opcode_take(decoder, "sync") && opcode_take(decoder, "aligned") && opcode_take(decoder, "m8n8") &&
           opcode_take(decoder, "b16");
}

void decode_tile_move(Decoder *decoder, const char *name) {
    bool stores = name[0] == 's', transposes = opcode_take(decoder, "trans");
    int size = opcode_take_any(decoder, "x1 x2 x4");
    Insn access = {.space = (uint8_t)opcode_take_space(decoder)};
    uint32_t tiles[MOST_TILES];
    if (size < 0 || !take_tile_parts(decoder)) {
        decoder_lacks_instruction(decoder);
        return;
    }
    operand_address(decoder, operand_at(decoder, !stores), &access);
    for (int i = 0; i < 1 << size; i++)
        tiles[i] = (stores ? row_source : row_result)(decoder, operand_item(operand_at(decoder, stores), i), PTX_u32);
    emit_sync(decoder);
    move_tiles(decoder, access, stores, tiles, 1 << size, transposes);
    if (stores)
        emit_sync(decoder);
}

void decode_tile_transpose(Decoder *decoder, const char *name) {
    (void)name;
    if (!take_tile_parts(decoder) || !opcode_take(decoder, "trans"))
        decoder_lacks_instruction(decoder);
    uint32_t from = row_source(decoder, operand_at(decoder, 1), PTX_u32);
    emit_transpose(decoder, row_result(decoder, operand_at(decoder, 0), PTX_u32), from);
}

typedef struct {
    Decoder *decoder;
    Fragment fragment;
    Insn base;
    uint32_t stride; // a row: in elements
    bool stores;
    bool crosses; // the fragment's lines run across those of the memory
} FragmentMove;

// At the element that is `across` lines into the memory and `along` the last of them. Both are rows.
static Insn access_at(const FragmentMove *move, uint32_t across, uint32_t along) {
    Decoder *decoder = move->decoder;
    Insn access = move->base;
    uint32_t row = emit_row(decoder, "mad.lo.u32", row_scratch(decoder), across, move->stride, along);
    int doublings = __builtin_ctz((unsigned)move->fragment.bits) - 3;
    emit_row(decoder, doublings < 0 ? "shr.u32" : "shl.u32", row, row,
             row_constant(decoder, PTX_u32, (uint64_t)abs(doublings)), 0);
    uint32_t offset = access.narrow ? row : emit_row(decoder, "cvt.u64.u32", row_scratch(decoder), row, 0, 0);
    access.op[ADDRESS_OPERAND] =
        emit_row(decoder, access.narrow ? "add.u32" : "add.u64", offset, offset, access.op[ADDRESS_OPERAND], 0);
    return access;
}

// A tile that is to be transposed is taken from memory as it lies there.
static Insn access_of(const FragmentMove *move, int element, bool as_it_lies) {
    Decoder *decoder = move->decoder;
    FragmentPlace place = fragment_place(&move->fragment, element);
    uint32_t lane = row_special(decoder, PRESET_laneid), line = emit_with(decoder, "shr.u32", lane, 2);
    uint32_t along =
        emit_with(decoder, "mul.lo.u32", emit_with(decoder, "and.u32", lane, 3), (uint32_t)move->fragment.run);
    bool exchanged = move->crosses && as_it_lies;
    line = emit_with(decoder, "add.u32", line, (uint32_t)(exchanged ? place.along : place.line));
    along = emit_with(decoder, "add.u32", along, (uint32_t)(exchanged ? place.line : place.along));
    return move->crosses && !as_it_lies ? access_at(move, along, line) : access_at(move, line, along);
}

// Lane l gives line l % 8 of tile l / 8. A byte of a constant says where each tile begins.
static void load_tiles(const FragmentMove *move, int first, int count) {
    Decoder *decoder = move->decoder;
    uint32_t starts[2] = {0}, rows[2], lane = row_special(decoder, PRESET_laneid);
    for (int i = 0; i < count; i++) {
        FragmentPlace place = fragment_place(&move->fragment, 2 * (first + i));
        starts[move->crosses] |= (uint32_t)place.line << 8 * i;
        starts[!move->crosses] |= (uint32_t)place.along << 8 * i;
    }
    for (int i = 0; i < 2; i++)
        rows[i] = emit_row(decoder, "bfe.u32", row_scratch(decoder), row_constant(decoder, PTX_u32, starts[i]),
                           emit_with(decoder, "and.u32", lane, 24), row_constant(decoder, PTX_u32, 8));
    emit_row(decoder, "add.u32", rows[0], rows[0], emit_with(decoder, "and.u32", lane, 7), 0);
    move_tiles(decoder, access_at(move, rows[0], rows[1]), false, move->fragment.rows + first, count, move->crosses);
}

static void load_bytes(const FragmentMove *move, int index) {
    Decoder *decoder = move->decoder;
    uint32_t bytes[4];
    for (int i = 0; i < 4; i++) {
        bytes[i] = row_scratch(decoder);
        emit_access(decoder, access_of(move, 4 * index + i, false), false, PTX_u8, &bytes[i], 1);
    }
    emit_row(decoder, "_pack.u8", bytes[0], bytes[0], bytes[1], 0);
    emit_row(decoder, "_pack.u8", bytes[2], bytes[2], bytes[3], 0);
    emit_row(decoder, "_pack.u16", move->fragment.rows[index], bytes[0], bytes[2], 0);
}

// Yields how many registers it has moved, from that one on.
static int move_registers(const FragmentMove *move, int index, int left) {
    Decoder *decoder = move->decoder;
    const Fragment *fragment = &move->fragment;
    const uint32_t *rows = fragment->rows + index;
    int element = index * fragment_in_register(fragment), count = 1;
    if (fragment->bits == 16 && move->base.space == PTX_SHARED && !move->stores) {
        load_tiles(move, index, count = left < MOST_TILES ? left : MOST_TILES);
    } else if (fragment->bits == 16 && move->crosses) {
        uint32_t tile = row_scratch(decoder);
        if (move->stores)
            emit_transpose(decoder, tile, *rows);
        emit_access(decoder, access_of(move, element, true), move->stores, PTX_u32, &tile, 1);
        if (!move->stores)
            emit_transpose(decoder, *rows, tile);
    } else if (fragment->bits < 16 && move->crosses) {
        load_bytes(move, index);
    } else {
        count = fragment->bits >= 32 && !move->crosses ? fragment->run : 1;
        emit_access(decoder, access_of(move, element, false), move->stores, fragment->bits == 64 ? PTX_u64 : PTX_u32,
                    rows, count);
    }
    return count;
}

// wmma.load.a fragment, [address] [, stride] and wmma.store.d [address], fragment [, stride]
void decode_wmma_move(Decoder *decoder, const char *name) {
    FragmentMove move = {.decoder = decoder, .stores = text_ends(name, "store")};
    Product shape;
    int use = opcode_take_any(decoder, "a b c d"), by_columns = opcode_take_any(decoder, "row col");
    if (!opcode_take_shape(decoder, &shape))
        return;
    opcode_take(decoder, "sync");
    opcode_take(decoder, "aligned");
    move.base.space = (uint8_t)opcode_take_space(decoder);
    Fragment *f = &move.fragment;
    *f = fragment_decode(decoder, &shape, use < MATRIX_C ? (MatrixUse)use : MATRIX_C, opcode_take_element_type(decoder),
                         operand_at(decoder, move.stores), !move.stores);
    move.crosses = f->of_columns != (by_columns == 1);
    if (use < 0 || by_columns < 0 || (f->bits < 8 && move.crosses) || (move.stores && use < MATRIX_C))
        decoder_lacks_instruction(decoder);
    operand_address(decoder, operand_at(decoder, !move.stores), &move.base);
    move.stride = decoder->statement->operand_count > 2
                      ? row_source(decoder, operand_at(decoder, 2), PTX_u32)
                      : row_constant(decoder, PTX_u32, (uint64_t)(move.crosses ? f->lines : f->length));
    if (decoder->lacking)
        return;
    // The results may be the registers of the address or the stride.
    uint32_t *address = &move.base.op[ADDRESS_OPERAND];
    *address = emit_row(decoder, move.base.narrow ? "mov.u32" : "mov.u64", row_scratch(decoder), *address, 0, 0);
    move.stride = emit_row(decoder, "mov.u32", row_scratch(decoder), move.stride, 0, 0);
    int own = fragment_elements(f) / fragment_in_register(f), scratch_used = decoder->scratch_used;
    emit_sync(decoder);
    for (int index = 0; index < own; decoder->scratch_used = scratch_used)
        index += move_registers(&move, index, own - index);
    for (int index = own; !move.stores && index < f->row_count; index++)
        emit_row(decoder, "mov.u32", f->rows[index], f->rows[index % own], 0, 0);
    emit_sync(decoder);
}
