// What the decode_*.c files share. One PTX statement becomes one Insn, or a few where that keeps the handlers simple.
//
// A statement that cannot be decoded becomes an instruction that stops the launch and names it. The helpers therefore
// never fail: they note what is lacking and carry on.
#pragma once
#include "ptx/flow.h"
#include "sim/opcodes.h"
#include "sim/rows.h"

enum { MOST_OPCODE_PARTS = 16, MOST_WIDENINGS = 4 };

// A result that is computed in a scratch row, because its register has another width than its type.
typedef struct {
    uint32_t from, to;
    PtxType type;
} Widening;

typedef struct {
    const PtxVariable *variable;
    uint32_t address;
} SharedPlace;

// What becomes of a statement where a product is fused with a sum.
typedef struct {
    bool is_absorbed;    // it is the product, or a negation on the way
    uint32_t factors[2]; // of a product
    int product, side;   // of a sum: the statement, and which of its own operands that gives; or 0
    bool is_negated;
} Fusion;

struct Decoder {
    SimModule *module;
    SimProgram *program;
    Arena *arena; // the program's
    Arena scratch;
    SimFunction **queue; // all that the kernel can reach, in the order of decoding
    int queue_count;
    SharedPlace *shared;
    int shared_count;
    uint32_t shared_end;    // of the static arrays
    uint64_t dynamic_align; // 0 if it has no dynamic shared array
    uint32_t *scratch_rows;
    int scratch_count;
    uint32_t next_predicate;

    SimFunction *function;
    uint32_t *register_rows; // by register; 0 until first used
    int *holds;              // by register, for decode_local.c; NULL if the function has no local arrays
    uint32_t *array_starts;
    int array_count;
    Fusion *fusions; // by statement

    const PtxStatement *statement;
    char opcode[192];
    char *parts[MOST_OPCODE_PARTS]; // those not yet taken
    int part_count;
    uint32_t guard, guard_flip;
    int scratch_used;
    Widening widenings[MOST_WIDENINGS];
    int widening_count;
    const char *lacking;
};

// decode_opcode.c
void opcode_split(Decoder *decoder);
const char *opcode_take_name(Decoder *decoder, const Opcode *opcode);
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
uint32_t row_new(Decoder *decoder, PtxType type);
uint32_t row_special(Decoder *decoder, PresetKind kind);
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

// decode_fusion.c
void fusions_find(Decoder *decoder, const Flow *flow);
bool fusion_absorbs(Decoder *decoder, PtxType type);                    // then the statement is done with
bool fusion_sources(Decoder *decoder, PtxType type, uint32_t *sources); // of the fma that the statement becomes

// decode_control.c. The instruction waits for the whole warp, and then `finish` runs.
void emit_warp_wide(Decoder *decoder, Insn insn, SimHandler *finish);

// decode_memory.c
void opcode_take_hints(Decoder *decoder);
void emit_poll(Decoder *decoder, const Insn *access);

// decode.c
typedef struct {
    uint32_t row, flip;
} Guard;
Guard guard_narrow(Decoder *decoder, uint32_t predicate); // what follows runs only where that holds too
void guard_restore(Decoder *decoder, Guard guard);
uint32_t emit_with(Decoder *decoder, const char *opcode, uint32_t a, uint32_t constant); // into a scratch row
void emit(Decoder *decoder, Insn insn);
uint32_t emit_row(Decoder *decoder, const char *opcode, uint32_t result, uint32_t a, uint32_t b, uint32_t c);
uint32_t emit_typed(Decoder *decoder, const char *name, PtxType type, uint32_t result, uint32_t a, uint32_t b);
// A copy of both lists, for Insn.fragments.
const Operands *decoder_fragments(Decoder *decoder, const uint32_t *results, int result_count, const uint32_t *sources,
                                  int source_count);
SimFunction *decoder_reach(Decoder *decoder, PtxFunction *ptx);

// One for each class of instructions: see sim/opcodes.c.
Decode decode_row, decode_convert, decode_compare, decode_move, decode_carrying;
Decode decode_load_store, decode_atomic, decode_address_conversion, decode_fence, decode_hint;
Decode decode_leave, decode_call, decode_barrier, decode_shuffle, decode_vote, decode_match, decode_active_mask,
    decode_sleep;
Decode decode_policy, decode_reduction, decode_election, decode_cluster_barrier, decode_cluster_address;
Decode decode_mma, decode_wmma, decode_wgmma, decode_wmma_move, decode_tile_move, decode_tile_transpose;
Decode decode_async_copy, decode_async_store, decode_bulk_copy, decode_commit, decode_group_wait;
Decode decode_mbarrier, decode_mbarrier_wait, decode_copy_arrival;
Decode decode_texture, decode_surface, decode_texture_query;
