// Conversions between types, and between state spaces.
#include "sim/mbarrier.h"
#include "sim/row_skeleton.h"

// Towards zero, held within the type. A NaN gives 0, but the lowest signed value if either side has 64 bits.
static inline uint64_t to_integer(double value, int bits, bool is_signed, bool from_double) {
    uint64_t top = (uint64_t)1 << (bits - 1), highest = is_signed ? top - 1 : 2 * top - 1;
    if (value != value)
        return from_double || bits == 64 ? top : 0;
    if (value >= (double)highest)
        return highest;
    if (is_signed)
        return value <= -(double)top ? 0 - top : (uint64_t)(int64_t)value;
    return value <= 0 ? 0 : (uint64_t)value;
}

// As a double whose last bits are set if it is inexact: see sticky_sum.
static inline double integer_to_sticky(uint64_t value, bool is_signed) {
    bool negative = is_signed && value >> 63;
    uint64_t size = negative ? 0 - value : value, lost = size >> 53 ? size & 0x7ff : 0;
    double magnitude = (double)((size - lost) | (lost ? 0x800 : 0));
    return negative ? -magnitude : magnitude;
}

static bool is_constant(const Warp *warp, uint64_t address) {
    SimRegion region;
    return memory_nearest(&warp->executor->launch->sim->memory, address, &region) && region.read_only;
}

#define ROW4 ROW_HANDLER
#include "sim/rows_convert.def"
#undef ROW4

#define ROW4 ROW_ENTRY
const Row convert_rows[] = {
#include "sim/rows_convert.def"
    {0}};
