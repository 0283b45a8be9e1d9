// Where the values in a function's registers come from, as far as the order of its statements tells.
#pragma once
#include "ptx/ptx.h"

bool operands_equal(const PtxOperand *a, const PtxOperand *b);

// The nearest statement before `user` that writes the register, or NULL.
const PtxStatement *definition_of(const PtxFunction *function, const PtxStatement *user, const PtxOperand *operand);

const PtxOperand *address_of(const PtxStatement *access); // NULL if it has none
// Of an access that has one, through copies, changes of the state space and sums with a constant.
PtxOperand resolved_address(const PtxFunction *function, const PtxStatement *access);
bool have_same_address(const PtxFunction *function, const PtxStatement *a, const PtxStatement *b);

// Is the operand computed, within a few steps, by a statement that passes the test?
bool derives_from(const PtxFunction *function, const PtxStatement *user, const PtxOperand *operand,
                  bool (*test)(const PtxStatement *));
