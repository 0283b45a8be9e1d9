// The arithmetic of a texture unit: from coordinates to texels and weights, and from those to a value. It follows what
// an H100 was seen to do, which is more than the Programming Guide says.
#pragma once
#include "sim/texture.h"

enum { MOST_TAPS = 8, WHOLE_WEIGHT = 256 };
#define BORDER_TEXEL UINT32_MAX

// The texels that one lookup reads, with x changing fastest.
typedef struct {
    int count;
    int unused_axes;            // a bit for each along which the lookup hits a texel exactly
    uint32_t offset[MOST_TAPS]; // bytes from the grid's start, or BORDER_TEXEL
    uint16_t weight[MOST_TAPS]; // they add up to WHOLE_WEIGHT
} Taps;

// One that is read may still have a weight of 0, after rounding. If it is infinite, so is the result.
static inline bool tap_is_read(const Taps *taps, int tap) {
    return tap < taps->count && !(tap & taps->unused_axes);
}

typedef struct {
    float coordinates[3]; // 0 where the instruction has none
    int32_t shifts[3];    // in texels
    uint32_t layer;
    bool gathers; // it takes the four texels of a filter, whatever their weights
} Lookup;

void sampler_aim_at_cube(const Texture *texture, Lookup *lookup); // a direction becomes a face and a place on it
void sampler_taps(const Texture *texture, const Lookup *lookup, Taps *taps);

// `texels` is the grid's start. The results are the 32 bits that a register gets.
uint32_t sampler_texel(const Texture *texture, const uint8_t *texels, uint32_t offset, uint32_t channel);
uint32_t sampler_filter(const Texture *texture, const uint8_t *texels, const Taps *taps, uint32_t channel);
