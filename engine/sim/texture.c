#include "sim/texture.h"

#include "base/bulk.h"

void textures_open(Textures *textures) {
    *textures = (Textures){0};
    pthread_mutex_init(&textures->lock, NULL);
}

void textures_close(Textures *textures) {
    bulk_free(textures->slots, MOST_TEXTURES * sizeof(TextureSlot));
    pthread_mutex_destroy(&textures->lock);
}

uint64_t texture_add(Textures *textures, const Texture *texture) {
    uint32_t handle = 0;
    pthread_mutex_lock(&textures->lock);
    if (!textures->slots)
        textures->slots = bulk_new(MOST_TEXTURES * sizeof(TextureSlot));
    for (int tried = 0; textures->slots && !handle && tried < MOST_TEXTURES; tried++) {
        uint32_t index = textures->next++ % MOST_TEXTURES;
        handle = textures->slots[index].alive ? 0 : index + 1;
    }
    if (handle) {
        textures->slots[handle - 1].texture = *texture;
        textures->slots[handle - 1].alive = true;
        textures->used += handle > textures->used;
    }
    pthread_mutex_unlock(&textures->lock);
    return handle;
}

void texture_remove(Textures *textures, uint64_t handle) {
    if (texture_was_made(textures, handle))
        textures->slots[handle - 1].alive = false;
}

const Texture *texture_find(const Textures *textures, uint64_t handle) {
    const TextureSlot *slot = texture_was_made(textures, handle) ? &textures->slots[handle - 1] : NULL;
    return slot && slot->alive ? &slot->texture : NULL;
}
