// What a CUtensorMap holds on the simulator. To programs it is 128 opaque bytes.
#pragma once
#include "device/limits.h"

enum { TENSOR_MAP_MARK = 0x70616d54, MOST_TENSOR_RANK = 5 };

typedef struct {
    uint64_t address;
    uint64_t strides[MOST_TENSOR_RANK - 1]; // in bytes, from the second dimension on
    uint64_t sizes[MOST_TENSOR_RANK];
    uint64_t fill; // an element outside the tensor
    uint32_t mark;
    uint16_t box[MOST_TENSOR_RANK];
    uint8_t steps[MOST_TENSOR_RANK];
    uint8_t rank, element_size;
    uint8_t swizzle; // its width in bytes: see swizzled
    uint8_t rounds_to_tf32;
} TensorMap;

_Static_assert(sizeof(TensorMap) <= TENSOR_MAP_BYTES, "it must fit into a CUtensorMap");
