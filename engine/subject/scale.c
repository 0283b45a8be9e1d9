#include "subject/scale.h"

#include "device/limits.h"
#include "subject/plan.h"

#include <math.h>

enum {
    KEPT_MODULUS = 1024,
    HEADROOM = 64,       // a parameter with one default for both is hardly a size, and may be so many times that
    MOST_BLOCKS = 65536, // a grid with more is cut down to a few times the automatic one
    SPARE_GRIDS = 4,
};

static int64_t common_multiple(int64_t value, int64_t side) {
    int64_t multiple = value;
    while (side > 1 && multiple % side)
        multiple += value;
    return multiple;
}

// The remainder is kept by each side of the block, and by as high a power of two as fits.
static int64_t modulus_for(Shape block, int64_t limit) {
    int64_t modulus = 1;
    for (int i = 0; i < 3 && limits_check_block(block, &(Error){0}); i++)
        if (common_multiple(modulus, block.axis[i]) <= limit)
            modulus = common_multiple(modulus, block.axis[i]);
    while (modulus % KEPT_MODULUS && modulus <= limit / 4)
        modulus *= 2;
    return modulus;
}

static int64_t shrunk_value(const Parameter *parameter, int64_t value, Shape block) {
    int64_t limit = parameter->defaults[ON_SIM];
    if (limit == parameter->defaults[ON_GPU] && __builtin_mul_overflow(limit, HEADROOM, &limit))
        return value;
    if (parameter->choices || value <= limit || limit < 1)
        return value;
    int64_t modulus = modulus_for(block, limit), shrunk = limit - (modulus - (value - limit) % modulus) % modulus;
    if (!(value & (value - 1)) && value % modulus == 0)
        shrunk = (int64_t)1 << (63 - __builtin_clzll((uint64_t)limit));
    return shrunk < parameter->min ? parameter->min + (value - parameter->min) % modulus : shrunk;
}

// False if the variant cannot be planned that far.
static bool automatic_grid(const Settings *settings, const Variant *variant, Shape *grid) {
    Settings automatic = *settings;
    Plan plan;
    automatic.has_grid = false;
    plan_make(&automatic, variant, &plan, &(Error){0});
    json_decref(plan.request);
    *grid = plan.automatic_grid;
    return shape_volume(*grid) > 0;
}

static Shape shrunk_grid(Shape grid, Shape automatic, Shape small_automatic) {
    Shape shrunk;
    for (int i = 0; i < 3; i++) {
        double scaled = (double)grid.axis[i] * (double)small_automatic.axis[i] / (double)automatic.axis[i];
        shrunk.axis[i] = (int64_t)(grid.axis[i] > automatic.axis[i] ? ceil(scaled) : fmax(floor(scaled), 1));
    }
    bool too_many = shape_volume(shrunk) > MOST_BLOCKS;
    for (int i = 0; too_many && i < 3; i++)
        if (shrunk.axis[i] > SPARE_GRIDS * small_automatic.axis[i])
            shrunk.axis[i] = SPARE_GRIDS * small_automatic.axis[i];
    return shrunk;
}

Settings settings_for_simulator(const Settings *settings, const Variant *variant) {
    Settings small = *settings;
    small.target = ON_SIM;
    small.is_small = small.has_block = true;
    small.block = settings_block(settings);
    for (int i = 0; i < settings->subject->parameter_count; i++) {
        const Parameter *parameter = &settings->subject->parameters[i];
        small.has_value[i] |= parameter->choices || settings_value(settings, i) <= parameter->defaults[ON_SIM];
        small.values[i] = shrunk_value(parameter, settings_value(settings, i), small.block);
    }
    Shape automatic, small_automatic;
    small.has_grid = settings->has_grid && !variant->block.count && limits_check_grid(settings->grid, &(Error){0}) &&
                     automatic_grid(settings, variant, &automatic) && automatic_grid(&small, variant, &small_automatic);
    if (small.has_grid)
        small.grid = shrunk_grid(settings->grid, automatic, small_automatic);
    return small;
}
