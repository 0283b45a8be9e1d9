// Texture and surface objects: what each handle stands for. Their texels lie row by row in global memory.
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { TEXEL_CHANNELS = 4, CUBE_FACES = 6, MOST_TEXTURES = 1 << 18 };

// The numbers of these two are CUDA's.
typedef enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT } ChannelKind;
typedef enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;

typedef struct {
    ChannelKind kind;
    uint32_t channel_bytes, channels;
} TexelFormat;

// It takes at most 4 GiB.
typedef struct {
    uint64_t address;
    TexelFormat format;
    uint32_t size[3], layers; // in texels, and 1 where it has no such dimension. A cubemap's face is a layer
    uint32_t pitch;           // bytes from one row to the next
} TexelGrid;

typedef struct {
    TexelGrid grid;
    bool is_surface, is_linear_memory, is_3d, is_cubemap, is_layered_1d;
    bool filters, normalized_coordinates, normalized_values;
    AddressMode modes[3];
    float border[TEXEL_CHANNELS];
    uint8_t description[160]; // for whoever made it: the arguments, which a program may ask for again
} Texture;

typedef struct {
    Texture texture;
    atomic_bool alive;
} TextureSlot;

// Kernels read it without the lock. A handle is used again only after all others have been.
typedef struct {
    pthread_mutex_t lock;
    TextureSlot *slots;    // by handle - 1
    _Atomic uint32_t used; // slots that have ever held an object
    uint32_t next;
} Textures;

void textures_open(Textures *textures);
void textures_close(Textures *textures);

uint64_t texture_add(Textures *textures, const Texture *texture); // its handle, or 0 if there are too many
void texture_remove(Textures *textures, uint64_t handle);
const Texture *texture_find(const Textures *textures, uint64_t handle); // NULL unless it is alive

static inline bool texture_was_made(const Textures *textures, uint64_t handle) {
    return handle - 1 < textures->used;
}

static inline uint32_t texel_bytes(TexelFormat format) {
    return format.channel_bytes * format.channels;
}

static inline uint32_t grid_row_offset(const TexelGrid *grid, uint32_t y, uint32_t z, uint32_t layer) {
    return ((layer * grid->size[2] + z) * grid->size[1] + y) * grid->pitch;
}
