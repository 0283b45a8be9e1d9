// What the decode_*.c files share. One PTX statement becomes one Insn, or a few where that keeps the handlers simple.
//
// A statement that cannot be decoded becomes an instruction that stops the launch and names it. The helpers therefore
// never fail: they note what is lacking and carry on.
#pragma once
#include "sim/rows.h"

enum { MOST_OPCODE_PARTS = 12, MOST_WIDENINGS = 4 };

// A result that is computed in a scratch row, because its register has another width than its type.
typedef struct {
    uint32_t from, to;
    PtxType type;
} Widening;

typedef struct {
    const PtxVariable *variable;
    uint32_t address;
} SharedPlace;

typedef struct {
    SimModule *module;
    SimProgram *program;
    Arena *arena; // the program's
    Arena scratch;
    SimFunction **queue; // all that the kernel can reach, in the order of decoding
    int queue_count;
    SharedPlace *shared;
    int shared_count;
    uint32_t *scratch_rows;
    int scratch_count;
    uint32_t next_predicate;

    SimFunction *function;
    uint32_t *register_rows; // by register; 0 until first used
    int *holds;              // by register, for decode_local.c; NULL if the function has no local arrays
    uint32_t *array_starts;
    int array_count;

    const PtxStatement *statement;
    char opcode[96];
    char *parts[MOST_OPCODE_PARTS]; // those not yet taken
    int part_count;
    uint32_t guard, guard_flip;
    int scratch_used;
    Widening widenings[MOST_WIDENINGS];
    int widening_count;
    const char *lacking;
} Decoder;

// decode_opcode.c
void opcode_split(Decoder *decoder);
bool opcode_take(Decoder *decoder, const char *part);
int opcode_take_any(Decoder *decoder, const char *parts); // which of the space-separated parts, or -1
PtxType opcode_take_type(Decoder *decoder);               // the last one
PtxSpace opcode_take_space(Decoder *decoder);
Label opcode_rest(Decoder *decoder); // takes all, as a row's opcode
void decoder_lacks(Decoder *decoder, const char *format, ...) PRINTF_LIKE(2, 3);
void decoder_lacks_instruction(Decoder *decoder);

// decode_operand.c
const PtxOperand *operand_at(Decoder *decoder, int index);
const PtxOperand *operand_item(const PtxOperand *operand, int index); // of a list; a single operand is its own first
uint32_t row_constant(Decoder *decoder, PtxType type, uint64_t bits);
uint32_t row_preset(Decoder *decoder, Preset preset);
uint32_t row_scratch(Decoder *decoder); // good until the end of the statement
uint32_t row_source(Decoder *decoder, const PtxOperand *operand, PtxType type);
uint32_t row_result(Decoder *decoder, const PtxOperand *operand, PtxType type);
void operand_address(Decoder *decoder, const PtxOperand *operand, Insn *access);
uint64_t space_window(PtxSpace space);
bool names_kernel_parameter(const Decoder *decoder, const PtxOperand *operand);
void emit_widenings(Decoder *decoder);

// decode_local.c
void local_arrays_find(Decoder *decoder);
uint32_t local_array_of(Decoder *decoder, const PtxOperand *pointer); // an ARRAY_OPERAND

// decode.c
void emit(Decoder *decoder, Insn insn);
uint32_t emit_row(Decoder *decoder, const char *opcode, uint32_t result, uint32_t a, uint32_t b, uint32_t c);
uint32_t emit_typed(Decoder *decoder, const char *name, PtxType type, uint32_t result, uint32_t a, uint32_t b);
// A copy of both lists, for Insn.fragments.
const Operands *decoder_fragments(Decoder *decoder, const uint32_t *results, int result_count, const uint32_t *sources,
                                  int source_count);
SimFunction *decoder_reach(Decoder *decoder, PtxFunction *ptx);

// One for each class of instructions. The opcode's first part has been taken by the caller, except for decode_row.
typedef void Decode(Decoder *decoder, const char *name);
Decode decode_row, decode_convert, decode_compare, decode_move, decode_carrying;
Decode decode_load_store, decode_atomic, decode_address_conversion, decode_fence, decode_hint;
Decode decode_leave, decode_call, decode_barrier, decode_shuffle, decode_vote, decode_match, decode_active_mask,
    decode_sleep;
Decode decode_texture, decode_surface, decode_texture_query;
