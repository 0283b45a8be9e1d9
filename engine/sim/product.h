// D = A B + C on the tensor cores, with the hardware's rounding.
#pragma once
#include "sim/fragment.h"

enum { MOST_A_ELEMENTS = 1024, MOST_B_ELEMENTS = 32 * 256, MOST_C_ELEMENTS = 16 * 256, MOST_PRODUCT_COLUMNS = 256 };

// One warp's. Of wgmma, B has no registers, and A may have none: descriptors say where they are in shared memory.
typedef struct {
    int m, n, k;
    Fragment a, b, c, d;
    int block;         // so many products are added in one step
    int fraction_bits; // that each term keeps below the largest one's leading bit
    bool widens;       // its 8-bit floats go through the unit for halves
    bool saturates;    // an integer result
    bool negates;
    bool is_transposed[2];   // A and B lie in shared memory with M and N running fastest, and not K
    uint32_t descriptors[2]; // rows
    uint32_t keeps_c;        // a predicate's row
} Product;

typedef struct {
    uint64_t a[MOST_A_ELEMENTS], b[MOST_B_ELEMENTS], c[MOST_C_ELEMENTS]; // row by row
} Matrices;

void product_compute(const Product *product, Matrices *matrices); // leaves D in place of C

// Insn.details is a Product. The first follows the meeting of the warp, and so does the second, which is in wgmma.c.
SimHandler op_product, op_warpgroup_product;

static inline const Product *insn_product(const Insn *insn) {
    return insn->run == op_product || insn->run == op_warpgroup_product ? insn->details : NULL;
}
