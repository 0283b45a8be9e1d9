// mma, wmma.mma and wgmma.mma_async.
#include "sim/access.h"
#include "sim/decode_fragment.h"
#include "sim/exchange.h"

#include <stdlib.h>

enum { MOST_PRODUCT_ROWS = 160, WARPGROUP_ROWS = 64, NARROW_FRACTION = 13 };

bool opcode_take_shape(Decoder *decoder, Product *product) {
    for (int i = 0; i < decoder->part_count; i++) {
        char *at = decoder->parts[i];
        long m = *at == 'm' ? strtol(at + 1, &at, 10) : 0, n = *at == 'n' ? strtol(at + 1, &at, 10) : 0,
             k = *at == 'k' ? strtol(at + 1, &at, 10) : 0;
        bool fits = (m == 8 || m == 16 || m == 32 || m == WARPGROUP_ROWS) && n > 0 && n <= MOST_PRODUCT_COLUMNS &&
                    n % TILE_LINES == 0 && k >= 4 && k <= 64 && !(k & (k - 1));
        m = m == WARPGROUP_ROWS ? m / 4 : m;
        if (fits && m * k <= MOST_A_ELEMENTS && k * n <= MOST_B_ELEMENTS && m * n <= MOST_C_ELEMENTS) {
            *product = (Product){.m = (int)m, .n = (int)n, .k = (int)k};
            return opcode_take(decoder, decoder->parts[i]);
        }
    }
    decoder_lacks_instruction(decoder);
    return false;
}

ElementType opcode_take_element_type(Decoder *decoder) {
    const char *last = decoder->part_count ? decoder->parts[decoder->part_count - 1] : "";
    if (text_word_index("s4 u4", last) >= 0 && opcode_take(decoder, last))
        return (ElementType){last[0] == 's' ? PTX_s8 : PTX_u8, 4};
    PtxType type = opcode_take_type(decoder);
    if (text_word_index("f16 bf16 tf32 e4m3 e5m2 f32 f64 s8 u8 s32", ptx_type_name(type)) < 0)
        decoder_lacks_instruction(decoder);
    return (ElementType){type, 8 * (int)ptx_type_size(type)};
}

// The layouts are those of compute capability 8.0 and 9.0. For m8n32k16 the hardware computes the transposed product.
Fragment fragment_decode(Decoder *decoder, const Product *shape, MatrixUse use, ElementType type,
                         const PtxOperand *operand, bool is_result) {
    bool is_turned = shape->m == 8 && shape->n == 32;
    Fragment f = {
        .type = type.type, .bits = type.bits, .of_columns = use == MATRIX_B || (use == MATRIX_C && is_turned)};
    f.lines = f.of_columns ? shape->n : shape->m;
    f.length = use != MATRIX_C ? shape->k : is_turned ? shape->m : shape->n;
    f.run = use == MATRIX_C ? 2 : fragment_in_register(&f);
    f.stacked = f.lines > TILE_LINES && (use != MATRIX_B || is_turned) ? 2 : 1;
    f.row_count = !operand ? 0 : operand->item_count ? operand->item_count : 1;
    uint32_t *rows = operand ? ARENA_NEW(decoder->arena, uint32_t, f.row_count) : NULL;
    for (int i = 0; i < f.row_count; i++)
        rows[i] =
            (is_result ? row_result : row_source)(decoder, operand_item(operand, i), f.bits == 64 ? PTX_u64 : PTX_u32);
    f.rows = rows;
    if (f.length % (LANES_IN_LINE * f.run) || f.lines % (TILE_LINES * f.stacked) || (use == MATRIX_C && f.bits < 16) ||
        (operand && f.row_count * fragment_in_register(&f) < fragment_elements(&f)) || f.row_count > MOST_PRODUCT_ROWS)
        decoder_lacks_instruction(decoder);
    return f;
}

// Measured on an H100. For the cards before it, the figures are those that others have published.
static void choose_rounding(const Decoder *decoder, Product *product, bool is_warpgroup) {
    bool is_hopper = decoder->module->sim->facts.major >= 9,
         is_fp8 = product->a.type == PTX_e4m3 || product->a.type == PTX_e5m2;
    product->widens = is_fp8 && is_hopper && !is_warpgroup;
    bool by_fours = product->a.type == PTX_tf32 && statement_is(decoder->statement, "wmma");
    int block = (is_hopper && !by_fours && !product->widens ? 256 : 128) / product->a.bits;
    product->block = block < product->k ? block : product->k;
    product->fraction_bits = is_fp8 && !product->widens ? NARROW_FRACTION : is_hopper ? 25 : 24;
}

static void emit_product(Decoder *decoder, Product *product, Insn insn) {
    uint32_t sources[3 * MOST_PRODUCT_ROWS + 3] = {product->descriptors[0], product->descriptors[1], product->keeps_c};
    int count = 3;
    if (product->a.bits != product->b.bits || product->a.type == PTX_f32 || product->a.type == PTX_s32)
        decoder_lacks_instruction(decoder);
    if (decoder->lacking)
        return;
    const Fragment *const read[] = {&product->a, &product->b, &product->c};
    for (size_t i = 0; i < COUNT_OF(read); i++)
        for (int row = 0; row < read[i]->row_count; row++)
            sources[count++] = read[i]->rows[row];
    choose_rounding(decoder, product, insn.run == op_warpgroup_product);
    insn.details = memcpy(ARENA_NEW(decoder->arena, Product, 1), product, sizeof *product);
    insn.fragments = decoder_fragments(decoder, product->d.rows, product->d.row_count, sources, count);
    emit_warp_wide(decoder, (Insn){0}, finish_meeting);
    emit(decoder, insn);
}

static void decode_in_registers(Decoder *decoder, Product *product, const ElementType types[4]) {
    product->a = fragment_decode(decoder, product, MATRIX_A, types[1], operand_at(decoder, 1), false);
    product->b = fragment_decode(decoder, product, MATRIX_B, types[2], operand_at(decoder, 2), false);
    product->c = fragment_decode(decoder, product, MATRIX_C, types[3], operand_at(decoder, 3), false);
    product->d = fragment_decode(decoder, product, MATRIX_C, types[0], operand_at(decoder, 0), true);
    emit_product(decoder, product, (Insn){.run = op_product, .role = ROLE_PRODUCT});
}

// False if the shape is unknown. Sparse and single-bit products leave parts that nothing takes.
static bool take_head(Decoder *decoder, Product *product) {
    if (!opcode_take_shape(decoder, product))
        return false;
    opcode_take(decoder, "sync");
    opcode_take(decoder, "aligned");
    opcode_take(decoder, "rn");
    product->saturates = opcode_take(decoder, "satfinite");
    return true;
}

// The types are those of D, A, B and C.
void decode_mma(Decoder *decoder, const char *name) {
    (void)name;
    Product product;
    ElementType types[4];
    if (!take_head(decoder, &product))
        return;
    opcode_take(decoder, "row");
    opcode_take(decoder, "col");
    for (int i = 3; i >= 0; i--)
        types[i] = opcode_take_element_type(decoder);
    decode_in_registers(decoder, &product, types);
}

// The layouts in memory are no longer in the fragments. If A and B are halves, only D and C are named.
void decode_wmma(Decoder *decoder, const char *name) {
    (void)name;
    Product product;
    ElementType types[4] = {{0}, {PTX_f16, 16}, {PTX_f16, 16}};
    if (!take_head(decoder, &product))
        return;
    opcode_take(decoder, "row col");
    opcode_take(decoder, "row col");
    for (int i = 3, step = decoder->part_count == 2 ? 3 : 1; i >= 0; i -= step)
        types[i] = opcode_take_element_type(decoder);
    decode_in_registers(decoder, &product, types);
}

// d, a, b, scale-d [, scale-a, scale-b [, [transposed-a,] transposed-b]]
void decode_wgmma(Decoder *decoder, const char *name) {
    (void)name;
    Product product;
    ElementType types[3];
    if (!take_head(decoder, &product))
        return;
    for (int i = 2; i >= 0; i--)
        types[i] = opcode_take_element_type(decoder);
    const PtxOperand *a = operand_at(decoder, 1);
    int count = decoder->statement->operand_count;
    bool in_registers = a->kind == PTX_LIST;
    product.a = fragment_decode(decoder, &product, MATRIX_A, types[1], in_registers ? a : NULL, false);
    product.b = fragment_decode(decoder, &product, MATRIX_B, types[2], NULL, false);
    product.c = product.d = fragment_decode(decoder, &product, MATRIX_C, types[0], operand_at(decoder, 0), true);
    product.descriptors[0] = in_registers ? ROW_ZERO : row_source(decoder, a, PTX_u64);
    product.descriptors[1] = row_source(decoder, operand_at(decoder, 2), PTX_u64);
    product.keeps_c = row_source(decoder, operand_at(decoder, 3), PTX_pred);
    product.negates = count > 5 && (operand_at(decoder, 4)->value < 0) != (operand_at(decoder, 5)->value < 0);
    product.is_transposed[0] = count > 7 && operand_at(decoder, 6)->value;
    product.is_transposed[1] = count > 6 && operand_at(decoder, count - 1)->value;
    if (product.m != WARPGROUP_ROWS / 4 || product.k * product.a.bits != 256 || product.a.bits < 8)
        decoder_lacks_instruction(decoder);
    emit_product(decoder, &product,
                 (Insn){.run = op_warpgroup_product,
                        .role = ROLE_LOAD,
                        .op = {ROW_ZERO, ROW_ZERO, ROW_ZERO, ROW_ZERO, ROW_ZERO},
                        .site = decoder->program->site_count++,
                        .space = PTX_SHARED,
                        .width = (uint8_t)(product.a.bits / 8),
                        .count = 1,
                        .async = ASYNC_PRODUCT});
}
