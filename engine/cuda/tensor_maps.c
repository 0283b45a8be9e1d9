// Tensor maps, which describe an array to the bulk copies of a kernel.
#include "cuda/driver.h"
#include "sim/pieces.h"
#include "sim/tensor_map.h"

enum { FIRST_REAL_TYPE = 6, FIRST_TF32_TYPE = 11, LONGEST_BOX = 256, LONGEST_STEP = 8, SWIZZLE_KINDS = 4 };

// By CUtensorMapDataType.
static const uint8_t element_sizes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

static bool take_dimensions(TensorMap *map, const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                            const uint32_t *steps) {
    for (int d = 0; d < map->rank; d++) {
        if (!sizes[d] || sizes[d] > 1ULL << 32 || !box[d] || box[d] > LONGEST_BOX || !steps[d] ||
            steps[d] > LONGEST_STEP ||
            (d && (!strides || strides[d - 1] % PIECE_BYTES || strides[d - 1] >= 1ULL << 40)))
            return false;
        map->sizes[d] = sizes[d];
        map->box[d] = (uint16_t)box[d];
        map->steps[d] = (uint8_t)steps[d];
        if (d)
            map->strides[d - 1] = strides[d - 1];
    }
    uint32_t row = box[0] * map->element_size;
    return row % PIECE_BYTES == 0 && (map->swizzle == PIECE_BYTES || row <= map->swizzle);
}

int cuTensorMapEncodeTiled(void *encoded, unsigned type, unsigned rank, void *address, const uint64_t *sizes,
                           const uint64_t *strides, const uint32_t *box, const uint32_t *steps, unsigned interleave,
                           unsigned swizzle, unsigned promotion, unsigned fills_with_nan) {
    (void)promotion;
    if (interleave)
        context_lacks(shim_context(), M_("interleaved tensor maps"));
    if (!encoded || !sizes || !box || !steps || type >= COUNT_OF(element_sizes) || rank < 1 ||
        rank > MOST_TENSOR_RANK || !address || (uintptr_t)address % PIECE_BYTES || swizzle >= SWIZZLE_KINDS ||
        fills_with_nan > (type >= FIRST_REAL_TYPE))
        return INVALID_VALUE;
    TensorMap map = {.address = (uintptr_t)address,
                     .fill = fills_with_nan ? 0x7ff77ff77ff77ff7 : 0,
                     .mark = TENSOR_MAP_MARK,
                     .rank = (uint8_t)rank,
                     .element_size = element_sizes[type],
                     .swizzle = (uint8_t)(PIECE_BYTES << swizzle),
                     .rounds_to_tf32 = type >= FIRST_TF32_TYPE};
    if (!take_dimensions(&map, sizes, strides, box, steps))
        return INVALID_VALUE;
    memcpy(memset(encoded, 0, TENSOR_MAP_BYTES), &map, sizeof map);
    return 0;
}
