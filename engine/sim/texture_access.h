// The instructions that use texture and surface objects.
#pragma once
#include "sim/access.h"

// The sources in an instruction's `fragments`. A surface store's values follow them.
enum { SOURCE_HANDLE, SOURCE_LAYER, SOURCE_COORDINATES, SOURCE_SHIFTS = SOURCE_COORDINATES + 3, TEXTURE_SOURCES = 8 };

// The `mode` of a lookup. With TEXTURE_GATHERS its low bits are the channel.
enum {
    TEXTURE_CHANNEL = 3,
    TEXTURE_GATHERS = 4,
    TEXTURE_BY_INDEX = 8,
    TEXTURE_CUBE = 16,
    TEXTURE_3D = 32,
    TEXTURE_1D = 64
};

// That of a surface access: what it does outside the surface.
#define BOUNDARY_NAMES "trap clamp zero"
typedef enum { BOUNDARY_TRAP, BOUNDARY_CLAMP, BOUNDARY_ZERO } Boundary;

// That of a query is the axis.
#define QUERY_NAMES "width height depth"

// The first two leave the addresses that they use in the row of ADDRESS_OPERAND.
SimHandler op_texture, op_surface, op_texture_query;
