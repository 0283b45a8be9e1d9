// What the decoders of products and of fragments' loads and stores share.
#pragma once
#include "sim/decoder.h"
#include "sim/product.h"

typedef enum { MATRIX_A, MATRIX_B, MATRIX_C } MatrixUse;

typedef struct {
    PtxType type;
    int bits;
} ElementType;

bool opcode_take_shape(Decoder *decoder, Product *product); // m16n8k16
ElementType opcode_take_element_type(Decoder *decoder);     // the last one

// With no operand it has no registers.
Fragment fragment_decode(Decoder *decoder, const Product *shape, MatrixUse use, ElementType type,
                         const PtxOperand *operand, bool is_result);
