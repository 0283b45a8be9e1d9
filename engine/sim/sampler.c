#include "sim/sampler.h"

#include "sim/number.h"

#include <stdlib.h>

enum {
    WEIGHT_BITS = 8,
    LEAST_SIZE_BITS = 13, // a normalized coordinate is cut to the bits of the size, or to these, and those of a weight
    GUARD_BITS = 4,       // that a filter keeps below the last place of its largest texel
    SLICE_TAPS = 4,
    OUTSIDE = -1,
};

// Far enough to be outside any texture, and even, so that it wraps and mirrors to 0 as all larger floats do.
#define FAR 0x1p30F

static int64_t floor_of(double value) {
    int64_t whole = (int64_t)value;
    return whole - ((double)whole > value);
}

// In texels, with WEIGHT_BITS + 1 bits after the point.
static int64_t position_of(const Texture *texture, float coordinate, uint32_t size) {
    float finite = isnan(coordinate) ? 0 : coordinate < -FAR ? -FAR : coordinate > FAR ? FAR : flushed(coordinate);
    if (!texture->normalized_coordinates)
        return floor_of((double)finite * 2 * WHOLE_WEIGHT);
    int bits = WEIGHT_BITS + (size > 1 << LEAST_SIZE_BITS ? 32 - __builtin_clz(size - 1) : LEAST_SIZE_BITS);
    int64_t one = (int64_t)1 << bits, fixed = floor_of((double)finite * (double)one);
    return (fixed >> bits) * size * 2 * WHOLE_WEIGHT + ((fixed & (one - 1)) * size >> (bits - WEIGHT_BITS - 1));
}

static int64_t addressed(AddressMode mode, int64_t index, int64_t size) {
    if (index >= 0 && index < size)
        return index;
    if (mode == ADDRESS_BORDER)
        return OUTSIDE;
    if (mode == ADDRESS_CLAMP)
        return index < 0 ? 0 : size - 1;
    int64_t period = mode == ADDRESS_WRAP ? size : 2 * size, place = (index % period + period) % period;
    return place < size ? place : period - 1 - place;
}

typedef struct {
    int64_t index[2];
    uint32_t fraction; // the weight of the second
} Axis;

static Axis axis_of(const Texture *texture, const Lookup *lookup, int axis, bool between) {
    uint32_t size = texture->grid.size[axis];
    AddressMode mode = texture->modes[axis];
    int64_t position =
        position_of(texture, lookup->coordinates[axis], size) + (int64_t)lookup->shifts[axis] * 2 * WHOLE_WEIGHT;
    if (!between)
        return (Axis){{addressed(mode, position >> (WEIGHT_BITS + 1), size)}, 0};
    position = (position + 1 - WHOLE_WEIGHT) >> 1;
    int64_t first = position >> WEIGHT_BITS;
    Axis result = {{addressed(mode, first, size), addressed(mode, first + 1, size)}, position & (WHOLE_WEIGHT - 1)};
    if (mode == ADDRESS_CLAMP && result.index[0] == result.index[1])
        result.fraction = 0;
    return result;
}

// The products of the fractions have 8 bits too. A slice's weight is divided along x, and each part then along y.
static void divide_weight(uint32_t slice, uint32_t x, uint32_t y, uint16_t *weights) {
    uint32_t right = (slice * x + WHOLE_WEIGHT / 2) >> WEIGHT_BITS, left = slice - right;
    weights[2] = (uint16_t)((left * y + WHOLE_WEIGHT / 2 - 1) >> WEIGHT_BITS);
    weights[3] = (uint16_t)((right * y + WHOLE_WEIGHT / 2) >> WEIGHT_BITS);
    weights[0] = (uint16_t)(left - weights[2]);
    weights[1] = (uint16_t)(right - weights[3]);
}

// A 1D texture is one row of a 2D one, so with a border its filter takes half of each value from the row before.
void sampler_taps(const Texture *texture, const Lookup *lookup, Taps *taps) {
    const TexelGrid *grid = &texture->grid;
    bool between = texture->filters || lookup->gathers, is_deep = texture->is_3d;
    Axis x = axis_of(texture, lookup, 0, between), y = axis_of(texture, lookup, 1, between),
         z = is_deep ? axis_of(texture, lookup, 2, between) : (Axis){0};
    uint32_t layer = lookup->layer < grid->layers ? lookup->layer : grid->layers - 1;
    taps->count = !between ? 1 : is_deep ? MOST_TAPS : SLICE_TAPS;
    taps->unused_axes = lookup->gathers ? 0 : !x.fraction + 2 * !y.fraction + 4 * !z.fraction;
    divide_weight(WHOLE_WEIGHT - z.fraction, x.fraction, y.fraction, taps->weight);
    divide_weight(z.fraction, x.fraction, y.fraction, taps->weight + SLICE_TAPS);
    for (int i = 0; i < taps->count; i++) {
        int64_t column = x.index[i & 1], row = y.index[i >> 1 & 1], slice = z.index[i >> 2];
        taps->offset[i] = column == OUTSIDE || row == OUTSIDE || slice == OUTSIDE
                              ? BORDER_TEXEL
                              : grid_row_offset(grid, (uint32_t)row, (uint32_t)slice, layer) +
                                    (uint32_t)column * texel_bytes(grid->format);
    }
}

void sampler_aim_at_cube(const Texture *texture, Lookup *lookup) {
    float x = lookup->coordinates[0], y = lookup->coordinates[1], z = lookup->coordinates[2];
    int axis = fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y) ? 2 : fabsf(y) >= fabsf(x);
    float major = lookup->coordinates[axis];
    uint32_t face = 2 * (uint32_t)axis + (major < 0), cubes = texture->grid.layers / CUBE_FACES;
    const float across[CUBE_FACES] = {-z, z, x, x, x, -x}, down[CUBE_FACES] = {-y, -y, z, -z, -y, -y};
    float scale = major == 0 ? 0 : 0.5F / fabsf(major);
    lookup->coordinates[0] = across[face] * scale + 0.5F;
    lookup->coordinates[1] = down[face] * scale + 0.5F;
    lookup->layer = (lookup->layer < cubes ? lookup->layer : cubes - 1) * CUBE_FACES + face;
}

static int32_t largest_of(TexelFormat format) {
    return (format.channel_bytes == 1 ? UINT8_MAX : UINT16_MAX) >> (format.kind == CHANNEL_SIGNED);
}

// The border's colour is first put into the format of the texels.
static uint32_t border_bits(const Texture *texture, uint32_t channel) {
    TexelFormat format = texture->grid.format;
    float colour = texture->border[channel];
    if (texture->normalized_values) {
        float held = fminf(fmaxf(colour, format.kind == CHANNEL_SIGNED ? -1 : 0), 1);
        return (uint32_t)lrintf(held * (float)largest_of(format));
    }
    if (format.kind != CHANNEL_FLOAT || format.channel_bytes == 4)
        return bits_of_float(colour);
    uint16_t nearest = half_from_real(colour);
    return nearest - (fabs(half_to_real(nearest)) > fabsf(colour));
}

// With the sign extended, if it has one.
static uint32_t stored_bits(const Texture *texture, const uint8_t *texels, uint32_t offset, uint32_t channel) {
    TexelFormat format = texture->grid.format;
    uint32_t bits = 0;
    if (offset == BORDER_TEXEL)
        bits = border_bits(texture, channel);
    else if (format.channel_bytes == 4)
        memcpy(&bits, texels + offset + (size_t)4 * channel, 4);
    else if (format.channel_bytes == 2)
        memcpy(&bits, texels + offset + (size_t)2 * channel, 2);
    else
        bits = texels[offset + channel];
    uint32_t spare = 32 - 8 * format.channel_bytes;
    return format.kind == CHANNEL_SIGNED ? (uint32_t)((int32_t)(bits << spare) >> spare) : bits << spare >> spare;
}

static uint32_t normalized(int32_t value, int32_t largest) {
    return bits_of_float((float)(value < -largest ? -largest : value) / (float)largest);
}

static uint32_t widened(TexelFormat format, uint32_t bits) {
    bool is_half = format.kind == CHANNEL_FLOAT && format.channel_bytes == 2;
    return is_half ? bits_of_float((float)half_to_real((uint16_t)bits)) : bits;
}

uint32_t sampler_texel(const Texture *texture, const uint8_t *texels, uint32_t offset, uint32_t channel) {
    TexelFormat format = texture->grid.format;
    if (channel >= format.channels)
        return 0;
    uint32_t bits = stored_bits(texture, texels, offset, channel);
    return texture->normalized_values ? normalized((int32_t)bits, largest_of(format)) : widened(format, bits);
}

// Integers are filtered into 16 bits. For signed bytes the scaling from 127 to 32767 is only nearly exact.
static uint32_t filter_integers(TexelFormat format, const uint32_t *values, const Taps *taps) {
    int32_t sum = 0;
    for (int i = 0; i < taps->count; i++)
        sum += taps->weight[i] * (int32_t)values[i];
    if (format.channel_bytes == 1 && format.kind == CHANNEL_SIGNED)
        return normalized(sum + ((sum + (sum >> 12) * 16 + 64) >> 7), INT16_MAX);
    sum *= format.channel_bytes == 1 ? UINT16_MAX / UINT8_MAX : 1;
    return normalized((sum + WHOLE_WEIGHT / 2) >> WEIGHT_BITS, format.kind == CHANNEL_SIGNED ? INT16_MAX : UINT16_MAX);
}

typedef struct {
    int fraction_bits;
    uint32_t sign, infinity;
    bool has_subnormals;
} RealFormat;

// `sum` counts in units of the last place at `exponent`, less GUARD_BITS and WEIGHT_BITS.
typedef struct {
    int64_t sum;
    int exponent;
} FixedSum;

// A slice's texels become fixed-point numbers with the exponent of the largest, and lose the bits that do not fit.
static FixedSum sum_slice(RealFormat format, const uint32_t *values, const uint16_t *weights) {
    const uint32_t hidden = 1U << format.fraction_bits;
    FixedSum slice = {0, 1};
    for (int i = 0; i < SLICE_TAPS; i++) {
        int exponent = (int)((values[i] & format.infinity) >> format.fraction_bits);
        slice.exponent = weights[i] && exponent > slice.exponent ? exponent : slice.exponent;
    }
    for (int i = 0; i < SLICE_TAPS; i++) {
        int exponent = (int)((values[i] & format.infinity) >> format.fraction_bits);
        int shift = slice.exponent - (exponent ? exponent : 1);
        if (!weights[i] || shift >= 32 || (!exponent && !format.has_subnormals))
            continue;
        int64_t size = ((values[i] & (hidden - 1)) | (exponent ? hidden : 0)) << GUARD_BITS >> shift;
        slice.sum += weights[i] * (values[i] & format.sign ? -size : size);
    }
    return slice;
}

static int64_t aligned(FixedSum slice, int exponent) {
    int shift = exponent - slice.exponent;
    return shift < 0 ? slice.sum * (1 << -shift) : slice.sum >> (shift < 63 ? shift : 63);
}

// The adder's exponent is a multiple of 4.
static FixedSum add_slices(FixedSum a, FixedSum b) {
    int exponent = (a.exponent > b.exponent ? a.exponent : b.exponent) & ~3;
    return (FixedSum){aligned(a, exponent) + aligned(b, exponent), exponent};
}

// To the nearest, and a tie away from 0.
static uint32_t rounded(RealFormat format, FixedSum total) {
    uint64_t size = (uint64_t)llabs(total.sum);
    uint32_t sign = total.sum < 0 ? format.sign : 0;
    int shift = 63 - __builtin_clzll(size) - format.fraction_bits;
    int exponent = total.exponent + shift - GUARD_BITS - WEIGHT_BITS;
    if (exponent < 1) {
        if (!format.has_subnormals)
            return sign;
        shift += 1 - exponent;
        exponent = 1;
    }
    size = shift > 0 ? ((size >> (shift - 1)) + 1) >> 1 : size << -shift;
    return sign | (((uint32_t)(exponent - 1) << format.fraction_bits) + (uint32_t)size);
}

static uint32_t filter_reals(RealFormat format, const uint32_t *values, const Taps *taps) {
    uint32_t special = 0, common_sign = format.sign, nan = format.sign - 1;
    for (int i = 0; i < taps->count; i++) {
        if (!tap_is_read(taps, i))
            continue;
        common_sign &= values[i];
        if ((values[i] & format.infinity) == format.infinity)
            special = (values[i] & nan) != format.infinity || (special && special != values[i]) ? nan : values[i];
    }
    if (special)
        return special;
    FixedSum total = sum_slice(format, values, taps->weight);
    if (taps->count > SLICE_TAPS)
        total = add_slices(total, sum_slice(format, values + SLICE_TAPS, taps->weight + SLICE_TAPS));
    return total.sum ? rounded(format, total) : common_sign;
}

uint32_t sampler_filter(const Texture *texture, const uint8_t *texels, const Taps *taps, uint32_t channel) {
    TexelFormat format = texture->grid.format;
    uint32_t values[MOST_TAPS] = {0};
    if (taps->count == 1 || channel >= format.channels)
        return sampler_texel(texture, texels, taps->offset[0], channel);
    for (int i = 0; i < taps->count; i++)
        values[i] = tap_is_read(taps, i) ? stored_bits(texture, texels, taps->offset[i], channel) : 0;
    if (format.kind != CHANNEL_FLOAT)
        return filter_integers(format, values, taps);
    if (format.channel_bytes == 4)
        return filter_reals((RealFormat){23, 0x80000000, 0x7f800000, false}, values, taps);
    return widened(format, filter_reals((RealFormat){10, 0x8000, 0x7c00, true}, values, taps));
}
