#include "device/sample.h"

enum { RUN = 8 }; // neighbours, which may share a sector or a line

typedef struct {
    int64_t place, weight;
} Coordinate;

static Coordinate coordinate(int64_t length, int64_t count, int64_t number) {
    if (count == length || number == 0)
        return (Coordinate){number, count == 2 ? length - 1 : 1};
    if (number == count - 1)
        return (Coordinate){length - 1, 1};
    const int64_t inner = length - 2, taken = count - 2, nth = number - 1, runs = (taken + RUN - 1) / RUN;
    const int64_t start = (inner - taken) * (2 * (nth / RUN) + 1) / (2 * runs);
    return (Coordinate){1 + start + nth, inner * (nth + 1) / taken - inner * nth / taken};
}

BlockSample sample_choose(Arena *arena, Shape grid, uint64_t most) {
    Shape counts = {{0}};
    for (int axis = 0; axis < 3; axis++)
        counts.axis[axis] = grid.axis[axis] > 1 ? 2 : 1;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int axis = 0; axis < 3; axis++) {
            Shape more = counts;
            if (++more.axis[axis] <= grid.axis[axis] && (uint64_t)shape_volume(more) <= most) {
                counts = more;
                has_grown = true;
            }
        }
    }
    BlockSample sample = {.count = (uint64_t)shape_volume(counts)};
    sample.blocks = ARENA_NEW(arena, SampledBlock, sample.count);
    for (uint64_t i = 0; i < sample.count; i++) {
        Shape numbers = shape_coordinates(counts, i), place;
        sample.blocks[i].weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            Coordinate own = coordinate(grid.axis[axis], counts.axis[axis], numbers.axis[axis]);
            place.axis[axis] = own.place;
            sample.blocks[i].weight *= (uint64_t)own.weight;
        }
        sample.blocks[i].index = shape_index(grid, place);
    }
    return sample;
}
