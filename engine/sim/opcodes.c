#include "sim/decoder.h"

enum { QUIET = OPCODE_YIELDS_NOTHING, WAITS = OPCODE_YIELDS_NOTHING | OPCODE_ORDERS };

// The first that fits counts.
static const Opcode opcodes[] = {
    {"mov", decode_move, 0},
    {"st.async", decode_async_store, 0},
    {"ld ldu st", decode_load_store, 0},
    {"cvt", decode_convert, 0},
    {"cvta", decode_address_conversion, 0},
    {"setp set", decode_compare, 0},
    {"add.cc sub.cc mad.lo.cc mad.hi.cc addc subc madc", decode_carrying, 0},
    {"atom red", decode_atomic, 0},
    {"fence.proxy fence.mbarrier_init fence.async", decode_hint, QUIET},
    {"membar fence", decode_fence, WAITS},
    {"prefetch prefetchu pmevent applypriority discard griddepcontrol setmaxnreg", decode_hint, QUIET},
    {"cp.async.bulk.prefetch wgmma.fence mbarrier.inval", decode_hint, QUIET},
    {"createpolicy", decode_policy, 0},
    {"ret exit trap", decode_leave, QUIET},
    {"call", decode_call, WAITS},
    {"barrier.cluster", decode_cluster_barrier, WAITS},
    {"bar barrier", decode_barrier, WAITS},
    {"mapa getctarank", decode_cluster_address, 0},
    {"shfl", decode_shuffle, 0},
    {"vote", decode_vote, 0},
    {"match", decode_match, 0},
    {"redux", decode_reduction, 0},
    {"elect", decode_election, 0},
    {"activemask", decode_active_mask, 0},
    {"nanosleep", decode_sleep, QUIET},
    {"tex tld4", decode_texture, 0},
    {"suld sust", decode_surface, 0},
    {"txq suq", decode_texture_query, 0},
    {"mma", decode_mma, OPCODE_MULTIPLIES},
    {"wmma.mma", decode_wmma, OPCODE_MULTIPLIES},
    {"wgmma.mma_async", decode_wgmma, OPCODE_MULTIPLIES | OPCODE_ACCUMULATES},
    {"wmma.load wmma.store", decode_wmma_move, 0},
    {"ldmatrix stmatrix", decode_tile_move, 0},
    {"movmatrix", decode_tile_transpose, 0},
    {"cp.async.commit_group cp.async.bulk.commit_group wgmma.commit_group", decode_commit, QUIET},
    {"cp.async.wait_group cp.async.wait_all cp.async.bulk.wait_group wgmma.wait_group", decode_group_wait, WAITS},
    {"cp.async.mbarrier.arrive", decode_copy_arrival, OPCODE_MBARRIER},
    {"cp.async.bulk", decode_bulk_copy, 0},
    {"cp.async", decode_async_copy, 0},
    {"mbarrier.test_wait mbarrier.try_wait", decode_mbarrier_wait, OPCODE_MBARRIER | OPCODE_ORDERS},
    {"mbarrier", decode_mbarrier, OPCODE_MBARRIER},
};

const Opcode *opcode_of(const PtxStatement *statement) {
    static const Opcode row = {"", decode_row, 0};
    for (const Opcode *opcode = opcodes; opcode < opcodes + COUNT_OF(opcodes); opcode++)
        if (statement_is(statement, opcode->names))
            return opcode;
    return &row;
}

bool opcode_yields(const PtxStatement *statement) {
    return statement->operand_count && !statement->operands[0].bracketed &&
           (!opcode_has(statement, OPCODE_YIELDS_NOTHING) || strstr(statement->opcode, ".red"));
}
