// Making and destroying texture and surface objects.
#pragma once
#include "context/arrays.h"

typedef enum { RESOURCE_ARRAY, RESOURCE_MIPMAPPED, RESOURCE_LINEAR, RESOURCE_PITCHED } ResourceKind;
enum { MOST_LINEAR_TEXELS = 1 << 30 };

// These two are laid out as cudaResourceDesc and cudaTextureDesc, as far as those are the same in all toolkits.
typedef struct {
    int kind;
    void *memory; // or the array
    ChannelDescriptor channels;
    size_t width, height, pitch; // the width of linear memory is in bytes
} TextureResource;

typedef struct {
    unsigned modes[3], filter_mode, read_mode;
    int is_srgb;
    float border[TEXEL_CHANNELS];
    int normalized_coordinates;
    unsigned most_anisotropy, level_filter_mode;
    float level_bias, least_level, most_level;
    int has_exact_trilinear, is_seamless;
} TextureSettings;

typedef struct {
    TextureResource resource;
    TextureSettings settings;
} TextureDescription;

// With no settings it is a surface.
Status texture_create(Context *context, uint64_t *handle, const TextureResource *resource,
                      const TextureSettings *settings);
Status texture_describe(Context *context, uint64_t handle, bool is_surface, TextureDescription *description);
Status texture_destroy(Context *context, uint64_t handle, bool is_surface); // after all work, which may be using it
