#include "sim/texture_access.h"

#include "sim/atomic.h"
#include "sim/fault.h"
#include "sim/locate.h"
#include "sim/number.h"
#include "sim/sampler.h"
#include "sim/window.h"

#include <inttypes.h>

static uint32_t source_of(const Warp *warp, const Insn *insn, int source, uint32_t lane) {
    return row32(warp, insn->fragments->sources[source])[lane];
}

static void fault_handle(Warp *warp, const Insn *insn, uint32_t lane, uint64_t handle, bool wants_surface) {
    const Textures *textures = &warp->executor->launch->sim->textures;
    if (texture_find(textures, handle))
        WARP_FAULT(warp, insn, lane, MESSAGE_INVALID_ADDRESS,
                   wants_surface ? M_("%s uses a texture object as a surface. Pass one from cudaCreateSurfaceObject.")
                                 : M_("%s uses a surface object as a texture. Pass one from cudaCreateTextureObject."));
    else if (texture_was_made(textures, handle))
        WARP_FAULT(warp, insn, lane, MESSAGE_USE_AFTER_FREE,
                   M_("%s uses a texture or surface object that has been destroyed. Destroy it only after the last "
                      "kernel that uses it."));
    else
        WARP_FAULT(warp, insn, lane, MESSAGE_INVALID_ADDRESS,
                   M_("%s uses 0x%" PRIx64 " as a texture or surface object, and there is no such object. Check that "
                      "it was created before the launch, and that the call succeeded."),
                   handle);
}

// Takes from `left` the lanes that name the same object as its first. If there is no such object, they fault.
static const Texture *next_object(Warp *warp, const Insn *insn, uint32_t *left, uint32_t *lanes) {
    const uint64_t *handles = row64(warp, insn->fragments->sources[SOURCE_HANDLE]);
    uint64_t handle = handles[__builtin_ctz(*left)];
    bool wants_surface = insn->source->opcode[0] == 's';
    *lanes = 0;
    EACH_LANE_IN(lane, *left)
        *lanes |= (uint32_t)(handles[lane] == handle) << lane;
    *left &= ~*lanes;
    const Texture *texture = texture_find(&warp->executor->launch->sim->textures, handle);
    if (texture && texture->is_surface == wants_surface)
        return texture;
    EACH_LANE_IN(lane, *lanes)
        fault_handle(warp, insn, lane, handle, wants_surface);
    return NULL;
}

// Whole numbers name one texel, and outside the texture there is none, whatever its address mode.
static void find_by_index(const Warp *warp, const Insn *insn, uint32_t lane, const TexelGrid *grid, Taps *taps) {
    uint32_t at[3], layer = source_of(warp, insn, SOURCE_LAYER, lane);
    bool inside = layer < grid->layers;
    for (int axis = 0; axis < 3; axis++) {
        at[axis] =
            source_of(warp, insn, SOURCE_COORDINATES + axis, lane) + source_of(warp, insn, SOURCE_SHIFTS + axis, lane);
        inside &= at[axis] < grid->size[axis];
    }
    taps->count = inside;
    taps->unused_axes = 0;
    taps->offset[0] = grid_row_offset(grid, at[1], at[2], layer) + at[0] * texel_bytes(grid->format);
}

// A lookup for another kind of texture gives zeros, as tex1D does on linear memory.
static bool suits(const Insn *insn, const Texture *texture) {
    bool fetches = insn->mode & TEXTURE_1D && insn->mode & TEXTURE_BY_INDEX;
    return fetches == texture->is_linear_memory && !(insn->mode & TEXTURE_3D) == !texture->is_3d;
}

static void find_taps(const Warp *warp, const Insn *insn, uint32_t lane, const Texture *texture, Taps *taps) {
    taps->count = 0;
    if (!suits(insn, texture))
        return;
    if (insn->mode & TEXTURE_BY_INDEX) {
        find_by_index(warp, insn, lane, &texture->grid, taps);
        return;
    }
    Lookup lookup = {.layer = source_of(warp, insn, SOURCE_LAYER, lane), .gathers = insn->mode & TEXTURE_GATHERS};
    for (int axis = 0; axis < 3; axis++) {
        lookup.coordinates[axis] = float_of_bits(source_of(warp, insn, SOURCE_COORDINATES + axis, lane));
        lookup.shifts[axis] = (int32_t)source_of(warp, insn, SOURCE_SHIFTS + axis, lane);
    }
    if (insn->mode & TEXTURE_CUBE && texture->is_cubemap)
        sampler_aim_at_cube(texture, &lookup);
    sampler_taps(texture, &lookup, taps);
}

// To observers a lookup is one load, with a part for each texel of the filter. A texture may be larger than the memory
// behind it, or outlive that. Yields the lanes that have not faulted.
static uint32_t check_taps(Warp *warp, AccessEvent *event, const TexelGrid *grid, const Taps *taps, uint32_t lanes) {
    const Insn *insn = event->insn;
    uint64_t *addresses = row64(warp, insn->op[ADDRESS_OPERAND]);
    uint32_t offset[WARP_SIZE] = {0};
    int most = 1;
    for (int tap = 0; tap < most; tap++) {
        AccessEvent part = *event;
        part.offset = offset;
        EACH_LANE_IN(lane, lanes) {
            const Taps *own = &taps[lane];
            most = own->count > most ? own->count : most;
            if (!tap_is_read(own, tap) || own->offset[tap] == BORDER_TEXEL)
                continue;
            offset[lane] = own->offset[tap];
            addresses[lane] = grid->address + offset[lane];
            if (range_holds(part.window.address, part.window.size, addresses[lane], part.size)) {
                part.mask |= 1U << lane;
            } else {
                locate(warp, insn, lane, PTX_GLOBAL, addresses[lane], part.size, ACCESS_READ);
                lanes &= ~(1U << lane);
            }
        }
        if (part.mask)
            OBSERVE(warp->executor, access, &part);
        event->continues |= part.mask != 0;
    }
    return lanes;
}

static void look_up(Warp *warp, const Insn *insn, const Texture *texture, uint32_t lanes, bool continues) {
    static const int gathered[TEXEL_CHANNELS] = {2, 3, 1, 0};
    const TexelGrid *grid = &texture->grid;
    Taps taps[WARP_SIZE];
    EACH_LANE_IN(lane, lanes)
        find_taps(warp, insn, lane, texture, &taps[lane]);
    Window window = window_at(warp, insn, 0, PTX_GLOBAL, grid->address, ACCESS_READ);
    if (!range_holds(window.address, window.size, grid->address, 0))
        window = (Window){0};
    AccessEvent event = {.warp = warp,
                         .insn = insn,
                         .space = PTX_GLOBAL,
                         .size = texel_bytes(grid->format),
                         .continues = continues,
                         .window = window,
                         .start = grid->address - window.address};
    lanes = check_taps(warp, &event, grid, taps, lanes);
    const uint8_t *texels = window.host ? window.host + event.start : NULL;
    for (uint32_t i = 0; i < TEXEL_CHANNELS; i++) {
        uint32_t *result = row32(warp, insn->op[i]);
        EACH_LANE_IN(lane, lanes) {
            const Taps *own = &taps[lane];
            if (own->count && insn->mode & TEXTURE_GATHERS)
                result[lane] = sampler_texel(texture, texels, own->offset[gathered[i]], insn->mode & TEXTURE_CHANNEL);
            else
                result[lane] = own->count && i < grid->format.channels ? sampler_filter(texture, texels, own, i) : 0;
        }
    }
}

const Insn *op_texture(Warp *warp, const Insn *insn, uint32_t mask) {
    if (warp->executor->pending_adds.host)
        pending_adds_flush(&warp->executor->pending_adds);
    for (uint32_t left = mask, lanes = 0; left;) {
        bool continues = left != mask;
        const Texture *texture = next_object(warp, insn, &left, &lanes);
        if (texture)
            look_up(warp, insn, texture, lanes, continues);
    }
    return warp_go_on(warp, insn);
}

enum { SURFACE_AXES = 4 }; // x in bytes, y, z and the layer

static void fault_outside(Warp *warp, const Insn *insn, uint32_t lane, const int64_t *at, const int64_t *ends) {
    bool writes = insn->role == ROLE_STORE;
    Finding *finding = fault_count(warp, insn, lane, writes ? MESSAGE_OUT_OF_BOUNDS_WRITE : MESSAGE_OUT_OF_BOUNDS_READ);
    char place[256];
    text_print(place, sizeof place, M_("a surface at x = %" PRId64 ", y = %" PRId64 ", z or layer = %" PRId64), at[0],
               at[1], at[2] + at[3]);
    finding_say_access(finding, writes ? ACCESS_WRITE : ACCESS_READ, place);
    FINDING_SAY(finding,
                M_("%s, outside its %" PRId64 " bytes by %" PRId64 " by %" PRId64 ". A surface's x counts bytes. Check "
                   "the coordinates first, or pass cudaBoundaryModeZero or cudaBoundaryModeClamp."),
                ends[0], ends[1], ends[2] * ends[3]);
}

// False if the lane is to move nothing.
static bool aim_at_surface(Warp *warp, const Insn *insn, uint32_t lane, const TexelGrid *grid) {
    const int64_t size = (int64_t)insn->width * insn->count;
    const int64_t ends[SURFACE_AXES] = {(int64_t)grid->size[0] * texel_bytes(grid->format), grid->size[1],
                                        grid->size[2], grid->layers};
    int64_t at[SURFACE_AXES], held[SURFACE_AXES];
    for (int axis = 0; axis < SURFACE_AXES; axis++) {
        int64_t last = axis ? ends[axis] - 1 : (ends[0] / size - 1) * size;
        at[axis] = (int32_t)source_of(warp, insn, axis < 3 ? SOURCE_COORDINATES + axis : SOURCE_LAYER, lane);
        held[axis] = at[axis] < 0 ? 0 : at[axis] > last ? last : at[axis];
    }
    if (at[0] % size) {
        WARP_FAULT(warp, insn, lane, MESSAGE_MISALIGNED_ACCESS,
                   M_("%s uses a surface at x = %" PRId64 ", which is no multiple of the %" PRId64 " bytes that it "
                      "moves. A surface's x counts bytes: multiply the column by the size of an element."),
                   at[0], size);
        return false;
    }
    if (size > ends[0] || (insn->mode != BOUNDARY_CLAMP && memcmp(at, held, sizeof at) != 0)) {
        if (insn->mode == BOUNDARY_TRAP)
            fault_outside(warp, insn, lane, at, ends);
        for (int i = 0; insn->role == ROLE_LOAD && i < insn->count; i++) {
            size_t stride = insn->width == 8 ? 8 : 4;
            memset(warp->rows + insn->op[i] + lane * stride, 0, stride);
        }
        return false;
    }
    row64(warp, insn->op[ADDRESS_OPERAND])[lane] =
        grid->address + grid_row_offset(grid, (uint32_t)held[1], (uint32_t)held[2], (uint32_t)held[3]) +
        (uint64_t)held[0];
    return true;
}

// With its addresses worked out, it is an ordinary load or store.
const Insn *op_surface(Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t moving = 0;
    for (uint32_t left = mask, lanes = 0; left;) {
        const Texture *surface = next_object(warp, insn, &left, &lanes);
        EACH_LANE_IN(lane, surface ? lanes : 0)
            moving |= (uint32_t)aim_at_surface(warp, insn, lane, &surface->grid) << lane;
    }
    const Insn *next = moving ? (insn->role == ROLE_STORE ? op_store : op_load)(warp, insn, moving) : insn + 1;
    return warp->dying ? warp_go_on(warp, insn) : next;
}

const Insn *op_texture_query(Warp *warp, const Insn *insn, uint32_t mask) {
    for (uint32_t left = mask, lanes = 0; left;) {
        const Texture *texture = next_object(warp, insn, &left, &lanes);
        if (!texture)
            continue;
        const TexelGrid *grid = &texture->grid;
        const uint32_t answers[] = {grid->size[0], texture->is_linear_memory ? 0 : grid->size[1],
                                    texture->is_3d ? grid->size[2] : 0};
        EACH_LANE_IN(lane, lanes)
            row32(warp, insn->op[0])[lane] = answers[insn->mode];
    }
    return warp_go_on(warp, insn);
}
