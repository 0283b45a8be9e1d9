// The assembler removes a branch over a few instructions, and gives those a predicate instead. The basic blocks around
// it are then one region of machine code, which is scheduled as a whole. It also moves instructions across one branch
// over longer code that only computes, such as the rare cases of exp and log. That code then lies aside in the region.
#include "profiler/sketch.h"
#include "sim/opcodes.h"

enum { MOST_PREDICATED = 10 }; // statements

// These have branches of their own, or need all lanes.
static bool needs_branch(const PtxStatement *statement) {
    return opcode_has(statement, OPCODE_ORDERS) ||
           statement_is(statement, "call brx ret exit atom red shfl vote div rem sqrt.rn rcp.rn rsqrt.approx.f64");
}

static int furthest_successor(const BasicBlock *basic_block) {
    return basic_block->taken > basic_block->next ? basic_block->taken : basic_block->next;
}

// Where the paths that part after this basic block meet again, if the code between gets predicates or may lie aside,
// whichever is asked for; else 0.
static int meeting_after(const Sketcher *sketcher, const int *entries, int number, bool aside) {
    const BasicBlock *all = sketcher->program->basic_blocks;
    const PtxStatement *statements = sketcher->function->statements;
    int meeting = all[number].taken, length = 0, open = 0;
    if (meeting <= number + 1 || all[number].next != number + 1)
        return 0;
    for (int i = number; i < meeting; i++) {
        bool chooses_again = i > number && all[i].next >= 0;
        if (all[i].taken >= 0 && (all[i].taken <= i || (chooses_again && !aside)))
            return 0;
        meeting = furthest_successor(&all[i]) > meeting ? furthest_successor(&all[i]) : meeting;
        open += (all[i].taken >= 0) + (all[i].next >= 0) - entries[i + 1 - sketcher->first];
        for (int k = all[i].first; i > number && k < all[i].end; k++) {
            length += !statement_is(&statements[k], "mov cvta bra ld.param");
            if ((aside ? sketcher->sites[k] != NULL : length > MOST_PREDICATED) || needs_branch(&statements[k]))
                return 0;
        }
    }
    bool leaves = all[meeting].first < all[meeting].end && statement_is(&statements[all[meeting].first], "ret exit");
    return open || leaves ? 0 : meeting;
}

static void find_asides(const Sketcher *sketcher, const int *entries) {
    BasicBlockSketch *sketches = sketcher->sketch->basic_blocks;
    bool has_aside = false;
    for (int number = sketcher->first; number + 1 < sketcher->end; number++) {
        has_aside &= sketches[number].place != REGION_HEAD;
        bool ends_region = sketches[number + 1].place == REGION_HEAD && !sketches[number].waits;
        int meeting = ends_region && !has_aside ? meeting_after(sketcher, entries, number, true) : 0;
        if (!meeting || sketches[meeting].waits || sketches[meeting].place != REGION_HEAD)
            continue;
        while (number + 1 < meeting)
            sketches[++number].is_aside = true;
        sketches[meeting].place = REGION_REST;
        has_aside = true;
    }
}

void sketch_find_regions(const Sketcher *sketcher) {
    int *entries = ARENA_NEW(sketcher->arena, int, sketcher->end - sketcher->first);
    for (int i = sketcher->first; i < sketcher->end; i++) {
        const BasicBlock *basic_block = &sketcher->program->basic_blocks[i];
        if (basic_block->taken >= 0)
            entries[basic_block->taken - sketcher->first]++;
        if (basic_block->next >= 0)
            entries[basic_block->next - sketcher->first]++;
    }
    for (int number = sketcher->first; number < sketcher->end;) {
        BasicBlockSketch *sketches = sketcher->sketch->basic_blocks;
        int meeting = sketches[number].waits ? 0 : meeting_after(sketcher, entries, number, false);
        if (meeting && sketches[meeting].waits)
            meeting = 0;
        for (int i = number + 1; i <= meeting; i++)
            sketches[i].place = i < meeting ? REGION_PREDICATED : REGION_REST;
        number = meeting ? meeting : number + 1;
    }
    find_asides(sketcher, entries);
}
