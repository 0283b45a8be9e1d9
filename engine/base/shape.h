// The shape of a block or a grid.
#pragma once
#include "base/text.h"

// Wider than CUDA's dim3, so that any shape that a user asks for can be held until it is refused.
typedef struct {
    int64_t axis[3];
} Shape;

#define SHAPE_AXES "xyz"

static inline int64_t shape_volume(Shape shape) {
    int64_t volume = 0;
    bool overflows = __builtin_mul_overflow(shape.axis[0], shape.axis[1], &volume) ||
                     __builtin_mul_overflow(volume, shape.axis[2], &volume);
    return overflows ? INT64_MAX : volume;
}

// The smallest grid of such blocks that has, along each axis, the threads of another launch.
static inline Shape shape_covering(Shape other_grid, Shape other_block, Shape block) {
    Shape grid;
    for (int i = 0; i < 3; i++)
        grid.axis[i] = (other_grid.axis[i] * other_block.axis[i] - 1) / block.axis[i] + 1;
    return grid;
}

static inline uint64_t shape_index(Shape shape, Shape coordinates) {
    return (uint64_t)((coordinates.axis[2] * shape.axis[1] + coordinates.axis[1]) * shape.axis[0] +
                      coordinates.axis[0]);
}

// Where item `index` lies in the shape.
static inline Shape shape_coordinates(Shape shape, uint64_t index) {
    uint64_t width = (uint64_t)shape.axis[0], height = (uint64_t)shape.axis[1];
    return (Shape){{(int64_t)(index % width), (int64_t)(index / width % height), (int64_t)(index / width / height)}};
}

// "256", "16x16" or "8x8x4": trailing ones are left out.
Label shape_label(Shape shape);

// "5" or "(5, 2)": the place of item `index` in the shape.
Label shape_place(Shape shape, uint64_t index);
