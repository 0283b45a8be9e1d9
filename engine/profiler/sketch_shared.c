// The assembler joins neighbouring shared accesses into one of 8 or 16 bytes, where it can prove them aligned.
#include "profiler/sketch.h"
#include "sim/opcodes.h"

enum { WIDEST = 16, FURTHEST = 256 }; // bytes; statements

typedef struct {
    SiteSketch *site;
    const PtxOperand *address;
    bool stores;
    int64_t offset;
    int size, zeros;
} Piece;

static bool piece_at(const Sketcher *sketcher, int index, Piece *piece) {
    const PtxStatement *statement = &sketcher->function->statements[index];
    SiteSketch *site = sketcher->sites[index];
    if (!site || site->absent || site->joined || statement->guard || !statement_is(statement, "ld.shared st.shared"))
        return false;
    const PtxOperand *address = statement_address(statement);
    *piece = (Piece){.site = site,
                     .address = address,
                     .stores = statement->opcode[0] == 's',
                     .offset = address->value,
                     .size = statement_bytes(statement),
                     .zeros = values_zeros(sketcher->function, sketcher->values, address)};
    if (address->kind == PTX_VARIABLE) {
        piece->offset += (int64_t)values_shared_offset(sketcher->function, address->variable);
        piece->zeros = MOST_ZEROS;
    }
    return piece->size >= 4;
}

static bool same_base(const PtxOperand *a, const PtxOperand *b) {
    return a->kind == b->kind && (a->kind == PTX_REG ? a->number == b->number : a->variable == b->variable);
}

// Nothing moves across a barrier or a change of its base, nor across an access that may touch the same bytes.
static bool blocks(const Sketcher *sketcher, int index, const Piece *first, int64_t start, int width) {
    const PtxStatement *statement = &sketcher->function->statements[index];
    const PtxOperand *address = statement_address(statement), *result = statement->operands;
    if (opcode_has(statement, OPCODE_ORDERS) || (statement->operand_count && !result->bracketed &&
                                                 result->kind == PTX_REG && same_base(result, first->address)))
        return true;
    if (!address || !strstr(statement->opcode, ".shared") || statement_is(statement, first->stores ? "st" : "ld"))
        return false;
    int64_t offset = address->value + first->offset - first->address->value;
    return !same_base(address, first->address) || (offset >= start && offset < start + width);
}

// A load may leave one word of four unused, and a store none.
static bool join(const Sketcher *sketcher, int index, int end, const Piece *first, int width) {
    if (width <= first->size || width > 1 << first->zeros)
        return false;
    int64_t start = first->offset & -(int64_t)width;
    SiteSketch *others[WIDEST / 4];
    unsigned words = ((1U << first->size / 4) - 1) << (first->offset - start) / 4;
    int count = 0;
    for (int i = index + 1; i < end && i < index + FURTHEST && !blocks(sketcher, i, first, start, width); i++) {
        Piece piece;
        if (!piece_at(sketcher, i, &piece) || piece.stores != first->stores ||
            !same_base(piece.address, first->address) || piece.offset < start ||
            piece.offset + piece.size > start + width)
            continue;
        unsigned more = ((1U << piece.size / 4) - 1) << (piece.offset - start) / 4;
        if (!(more & words))
            others[count++] = piece.site;
        words |= more;
    }
    if (__builtin_popcount(words) < width / 4 - (width == WIDEST && !first->stores))
        return false;
    first->site->joined = (uint8_t)width;
    first->site->lead = (uint8_t)(first->offset - start);
    for (int i = 0; i < count; i++)
        others[i]->absent = true;
    return true;
}

// A load that goes on in the next round where it ended in this one.
static void join_rounds(const Sketcher *sketcher, const BasicBlock *loop, const Piece *piece) {
    SiteSketch *site = piece->site;
    int width = site->joined ? site->joined : piece->size;
    Stride stride;
    site->joins_rounds = width < WIDEST && (piece->offset - site->lead) % WIDEST == 0 &&
                         sketch_loop_stride(sketcher, loop, site->statement, piece->address, &stride) &&
                         stride.step == width && 1 << stride.zeros >= WIDEST;
    site->joined = site->joins_rounds ? WIDEST : site->joined;
}

// The first word of what a wide load of the next round would leave unused.
static bool completes_next_round(const Sketcher *sketcher, const BasicBlock *loop, const Piece *piece) {
    Stride stride;
    if (piece->site->joined || !sketch_loop_stride(sketcher, loop, piece->site->statement, piece->address, &stride))
        return false;
    for (int i = loop->first; i < loop->end; i++) {
        const SiteSketch *wide = sketcher->sites[i];
        const PtxOperand *address = wide && wide->joined && wide->lead ? statement_address(wide->statement) : NULL;
        if (address && same_base(address, piece->address) && address->value - wide->lead == piece->offset - stride.step)
            return true;
    }
    return false;
}

void sketch_join_shared(const Sketcher *sketcher, const BasicBlock *basic_block) {
    bool joins_rounds = sketch_loop_joins_rounds(sketcher, basic_block);
    for (int i = basic_block->first; i < basic_block->end; i++) {
        Piece piece;
        if (!piece_at(sketcher, i, &piece))
            continue;
        if (!join(sketcher, i, basic_block->end, &piece, WIDEST))
            join(sketcher, i, basic_block->end, &piece, WIDEST / 2);
        if (joins_rounds)
            join_rounds(sketcher, basic_block, &piece);
        else if (sketcher->sketch->basic_blocks[basic_block - sketcher->program->basic_blocks].stages.step)
            piece.site->joins_next_round = completes_next_round(sketcher, basic_block, &piece);
    }
}
