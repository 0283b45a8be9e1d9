#include "context/context.h"

enum { TEXTURE_ALIGNMENT = 512, PITCH_ALIGNMENT = 32, FILTER_LINEAR = 1, READ_NORMALIZED = 1 };

_Static_assert(sizeof(TextureDescription) <= sizeof((Texture){0}.description), "a texture has room for it");

// CUDA does not compare the size with that of the allocation, so an overrun shows only when a kernel reads there.
static Status grid_of_memory(Context *context, const TextureResource *resource, TexelGrid *grid) {
    bool is_linear = resource->kind == RESOURCE_LINEAR;
    SimRegion region;
    Status status = channels_check(context, &resource->channels, &grid->format);
    if (status)
        return status;
    if (!region_holding(context, resource->memory, &region))
        return context_refuse(context, INVALID_VALUE, M_("the texture's memory is %s. Pass a pointer from cudaMalloc"),
                              pointer_words(context, resource->memory).text);
    if ((uintptr_t)resource->memory % TEXTURE_ALIGNMENT || (!is_linear && resource->pitch % PITCH_ALIGNMENT))
        return context_refuse(context, INVALID_VALUE,
                              M_("a texture's memory must start at a multiple of 512 bytes, and its pitch must be a "
                                 "multiple of 32. Allocate it with cudaMallocPitch, and add no offset"));
    size_t width = is_linear ? resource->width / texel_bytes(grid->format) : resource->width,
           height = is_linear || !resource->height ? 1 : resource->height, pitch = is_linear ? 0 : resource->pitch;
    if (width > MOST_LINEAR_TEXELS || height > UINT16_MAX || pitch > INT32_MAX)
        return context_refuse(context, INVALID_VALUE,
                              M_("a texture of %zu by %zu elements is beyond the device's limits"), width, height);
    grid_check_size(context, (height - 1) * pitch + width * texel_bytes(grid->format));
    *grid = (TexelGrid){(uintptr_t)resource->memory,
                        grid->format,
                        {width ? (uint32_t)width : 1, (uint32_t)height, 1},
                        1,
                        (uint32_t)pitch};
    return SUCCESS;
}

static Status take_resource(Context *context, const TextureResource *resource, Texture *texture) {
    if (resource->kind == RESOURCE_ARRAY) {
        CudaArray array = {0};
        Status status = array_find(context, resource->memory, &array);
        texture->grid = array.grid;
        texture->is_3d = array.extent.depth && !(array.flags & (ARRAY_LAYERED | ARRAY_CUBEMAP));
        texture->is_cubemap = array.flags & ARRAY_CUBEMAP;
        texture->is_layered_1d = array.flags & ARRAY_LAYERED && !array.extent.height;
        return status;
    }
    if (texture->is_surface)
        return context_refuse(context, INVALID_VALUE, M_("a surface needs a CUDA array. Set cudaResourceTypeArray"));
    if (resource->kind != RESOURCE_LINEAR && resource->kind != RESOURCE_PITCHED)
        return context_refuse_plainly(context, INVALID_VALUE);
    texture->is_linear_memory = resource->kind == RESOURCE_LINEAR;
    return grid_of_memory(context, resource, &texture->grid);
}

static Status take_settings(Context *context, const TextureSettings *settings, Texture *texture) {
    TexelFormat format = texture->grid.format;
    texture->normalized_values = settings->read_mode == READ_NORMALIZED;
    if (texture->normalized_values && (format.kind == CHANNEL_FLOAT || format.channel_bytes == 4))
        return context_refuse_plainly(context, INVALID_READ_MODE);
    if (settings->filter_mode == FILTER_LINEAR && format.kind != CHANNEL_FLOAT && !texture->normalized_values)
        return context_refuse_plainly(context, INVALID_FILTER);
    if (settings->filter_mode > FILTER_LINEAR ||
        (settings->modes[0] | settings->modes[1] | settings->modes[2]) > ADDRESS_BORDER)
        return context_refuse(context, INVALID_VALUE,
                              M_("its filter mode or an address mode is none that exists. Clear the cudaTextureDesc "
                                 "before you fill it in"));
    texture->filters = settings->filter_mode == FILTER_LINEAR && !texture->is_linear_memory;
    if (settings->is_srgb && texture->normalized_values)
        context_lacks(context, M_("sRGB textures"));
    if (settings->is_seamless && texture->is_cubemap && texture->filters)
        context_lacks(context, M_("filtering across the faces of a cubemap"));
    texture->normalized_coordinates = settings->normalized_coordinates || texture->is_cubemap;
    for (int axis = 0; axis < 3; axis++) {
        AddressMode mode = (AddressMode)settings->modes[axis];
        texture->modes[axis] = settings->normalized_coordinates || mode == ADDRESS_BORDER ? mode : ADDRESS_CLAMP;
    }
    if (texture->is_layered_1d) // its filter sees no border above the row, though that of a plain 1D texture does
        texture->modes[1] = ADDRESS_CLAMP;
    memcpy(texture->border, settings->border, sizeof texture->border);
    return SUCCESS;
}

Status texture_create(Context *context, uint64_t *handle, const TextureResource *resource,
                      const TextureSettings *settings) {
    Texture texture = {.is_surface = !settings};
    if (!handle || !resource)
        return context_refuse_plainly(context, INVALID_VALUE);
    Status status = take_resource(context, resource, &texture);
    status = status || !settings ? status : take_settings(context, settings, &texture);
    if (status)
        return status;
    TextureDescription description = {.resource = *resource};
    if (settings)
        description.settings = *settings;
    memcpy(texture.description, &description, sizeof description);
    *handle = texture_add(&context->sim.textures, &texture);
    if (!*handle)
        context_lacks(context, M_("room for so many texture and surface objects"));
    return SUCCESS;
}

Status texture_describe(Context *context, uint64_t handle, bool is_surface, TextureDescription *description) {
    const Texture *texture = texture_find(&context->sim.textures, handle);
    if (!texture || texture->is_surface != is_surface)
        return context_refuse(context, INVALID_VALUE, M_("its object was never created, or is destroyed"));
    memcpy(description, texture->description, sizeof *description);
    return SUCCESS;
}

// CUDA lets a handle pass that stands for nothing.
Status texture_destroy(Context *context, uint64_t handle, bool is_surface) {
    const Texture *texture = texture_find(&context->sim.textures, handle);
    if (!texture || texture->is_surface != is_surface)
        return SUCCESS;
    Status status = queue_drain(context);
    texture_remove(&context->sim.textures, handle);
    return status;
}
