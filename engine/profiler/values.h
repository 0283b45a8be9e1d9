// What can be known of a function's registers without running it, as NVIDIA's assembler knows it.
#pragma once
#include "ptx/ptx.h"

enum { MOST_ZEROS = 4 };

typedef struct {
    uint8_t zeros;    // low bits that are always 0, up to MOST_ZEROS
    bool varies;      // among the lanes of a warp
    bool only_summed; // by additions and subtractions that name no rounding
    int definitions;
    const PtxStatement *first, *definition; // the second is the last
    const PtxStatement *last_use;           // NULL if it has none
} Value;

// One for each register.
Value *values_of(Arena *arena, const PtxFunction *function);

// The zeros of an operand's register, number or shared variable. An address's offset is left out.
int values_zeros(const PtxFunction *function, const Value *values, const PtxOperand *operand);
uint64_t values_shared_offset(const PtxFunction *function, const PtxVariable *variable);
bool values_constant(const Value *values, const PtxOperand *operand, int64_t *number);

int statement_bytes(const PtxStatement *statement);                 // of an access
const PtxOperand *statement_address(const PtxStatement *statement); // NULL if it has none

enum { MOST_NAMED = 24 };

typedef struct {
    int results[MOST_NAMED], sources[MOST_NAMED];
    int result_count, source_count;
} Registers;

Registers statement_registers(const PtxStatement *statement);
