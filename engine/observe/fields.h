// Accesses that stand for a part of something: a member of a struct, a bit-field, or a byte within an atomic's word.
#pragma once
#include "sim/program.h"

// The bytes that a load takes together with its neighbours on the same line, as when a struct is copied. It counts from
// the load's own address.
typedef struct {
    int start, size;
} LoadSpan;

LoadSpan load_span(const PtxFunction *function, const Insn *load);

// It only fetches the bits that a store into a bit-field must keep.
bool load_keeps_other_bits(const PtxFunction *function, const PtxStatement *load);

// CUDA has no atomics on bytes, so they are made of one on the whole word, with a value that is shifted into place.
bool atomic_is_on_part(const PtxFunction *function, const PtxStatement *atomic);
