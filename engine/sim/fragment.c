#include "sim/fragment.h"

FragmentPlace fragment_place(const Fragment *fragment, int element) {
    int tile = element % fragment_elements(fragment) / fragment->run, width = LANES_IN_LINE * fragment->run;
    int stack = tile / fragment->stacked, stacks_along = fragment->length / width;
    return (FragmentPlace){TILE_LINES * (stack / stacks_along * fragment->stacked + tile % fragment->stacked),
                           width * (stack % stacks_along) + element % fragment->run};
}

typedef struct {
    int first, line_step, run_step; // in the matrix: lane 0's element, and the way to the others'
} Walk;

static Walk walk_of(const Fragment *fragment, int element) {
    FragmentPlace place = fragment_place(fragment, element);
    return fragment->of_columns ? (Walk){place.along * fragment->lines + place.line, 1, fragment->run * fragment->lines}
                                : (Walk){place.line * fragment->length + place.along, fragment->length, fragment->run};
}

ALWAYS_INLINE int index_of(Walk walk, int lane) {
    return walk.first + lane / LANES_IN_LINE * walk.line_step + lane % LANES_IN_LINE * walk.run_step;
}

void fragment_gather(const Fragment *fragment, const Warp *warp, uint64_t *matrix) {
    const int in_register = fragment_in_register(fragment), bits = fragment->bits;
    for (int element = 0; element < fragment_elements(fragment); element++) {
        const uint32_t row = fragment->rows[element / in_register], shift = (uint32_t)(element % in_register * bits);
        const Walk walk = walk_of(fragment, element);
        EACH_LANE(lane)
            matrix[index_of(walk, lane)] =
                bits == 64 ? row64(warp, row)[lane] : row32(warp, row)[lane] >> shift & UINT32_MAX >> (32 - bits);
    }
}

void fragment_scatter(const Fragment *fragment, Warp *warp, const uint64_t *matrix) {
    const int in_register = fragment_in_register(fragment), bits = fragment->bits;
    for (int element = 0; element < fragment_elements(fragment); element++) {
        const uint32_t row = fragment->rows[element / in_register], shift = (uint32_t)(element % in_register * bits);
        const Walk walk = walk_of(fragment, element);
        EACH_LANE(lane) {
            uint64_t value = matrix[index_of(walk, lane)];
            if (bits == 64)
                row64(warp, row)[lane] = value;
            else
                row32(warp, row)[lane] = (shift ? row32(warp, row)[lane] : 0) | (uint32_t)value << shift;
        }
    }
}

// A tile's 32 words are its lines in order, which is also the order of the lanes that hold them.
static void copy_tile(uint32_t *to, const uint32_t *from, bool transposes) {
    uint16_t before[TILE_LINES][TILE_LINES], after[TILE_LINES][TILE_LINES];
    memcpy(before, from, sizeof before);
    for (int line = 0; transposes && line < TILE_LINES; line++)
        for (int along = 0; along < TILE_LINES; along++)
            after[line][along] = before[along][line];
    memcpy(to, transposes ? after : before, sizeof after);
}

const Insn *finish_tiles_from_lines(Warp *warp, const Insn *insn, uint32_t mask) {
    (void)mask;
    const Operands *operands = insn->fragments;
    for (int tile = 0; tile < operands->result_count; tile++) {
        uint32_t words[WARP_SIZE];
        EACH_LANE(word)
            words[word] =
                row32(warp, operands->sources[word % LANES_IN_LINE])[TILE_LINES * tile + word / LANES_IN_LINE];
        copy_tile(row32(warp, operands->results[tile]), words, insn->mode);
    }
    return insn + 1;
}

const Insn *finish_lines_from_tiles(Warp *warp, const Insn *insn, uint32_t mask) {
    (void)mask;
    const Operands *operands = insn->fragments;
    for (int tile = 0; tile < operands->source_count; tile++) {
        uint32_t words[WARP_SIZE];
        copy_tile(words, row32(warp, operands->sources[tile]), insn->mode);
        EACH_LANE(word)
            row32(warp, operands->results[word % LANES_IN_LINE])[TILE_LINES * tile + word / LANES_IN_LINE] =
                words[word];
    }
    return insn + 1;
}

const Insn *finish_tile_transpose(Warp *warp, const Insn *insn, uint32_t mask) {
    (void)mask;
    copy_tile(row32(warp, insn->fragments->results[0]), row32(warp, insn->fragments->sources[0]), true);
    return insn + 1;
}
