#include "sim/memory.h"

#include "base/bulk.h"
#include "base/text.h"
#include "sim/written.h"

#include <stdlib.h>

#define GAP ((uint64_t)1 << 24)

// Among the host's addresses, only the bytes just around an allocation are sure to be nothing else's.
enum { HOST_SLACK = 4096, HOST_LEAD = 16 };

static void free_region(SimMemory *memory, const SimRegion *region) {
    if (region->borrowed)
        return;
    memory->used -= region->size;
    if (region->shared_with_host)
        free(region->host);
    else
        bulk_free(region->host, region->size + sizeof(uint32_t));
    bulk_free(region->written, written_map_size(region->size));
}

void memory_open(SimMemory *memory, uint64_t capacity) {
    *memory = (SimMemory){.next_address = SIM_GLOBAL_START + GAP, .capacity = capacity};
    pthread_rwlock_init(&memory->lock, NULL);
}

void memory_close(SimMemory *memory) {
    for (size_t i = 0; i < memory->count; i++)
        free_region(memory, &memory->regions[i]);
    free(memory->regions);
    free(memory->freed);
    pthread_rwlock_destroy(&memory->lock);
}

// How many regions start at or below the address.
static size_t rank(const SimMemory *memory, uint64_t address) {
    size_t low = 0, high = memory->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (memory->regions[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint8_t *new_storage(const SimRegion *region) {
    if (!region->shared_with_host)
        return bulk_new(region->size + sizeof(uint32_t));
    uint8_t *host = aligned_alloc(HOST_ALIGN, ROUND_UP(region->size + HOST_SLACK, HOST_ALIGN));
    return host ? memset(host, 0, region->size) : NULL;
}

static uint8_t *new_storage_and_map(SimRegion *region) {
    region->written = region->starts_unwritten ? bulk_new(written_map_size(region->size)) : NULL;
    uint8_t *host = region->written || !region->starts_unwritten ? new_storage(region) : NULL;
    if (!host)
        bulk_free(region->written, written_map_size(region->size));
    return host;
}

bool memory_allocate(SimMemory *memory, SimRegion *region, Error *error) {
    pthread_rwlock_wrlock(&memory->lock);
    if (!region->borrowed)
        region->host = region->size <= memory->capacity - memory->used ? new_storage_and_map(region) : NULL;
    if (region->host) {
        region->address = region->shared_with_host ? (uintptr_t)region->host : memory->next_address;
        memory->next_address += region->shared_with_host ? 0 : ROUND_UP(2 * region->size, GAP) + GAP;
        memory->used += region->borrowed ? 0 : region->size;
        if (memory->count == memory->room) {
            memory->room = 2 * memory->room + 16;
            memory->regions = must(reallocarray(memory->regions, memory->room, sizeof *region));
        }
        size_t place = rank(memory, region->address);
        memmove(&memory->regions[place + 1], &memory->regions[place], (memory->count++ - place) * sizeof *region);
        memory->regions[place] = *region;
    }
    pthread_rwlock_unlock(&memory->lock);
    return region->host ||
           FAIL(error, ERROR_RUN, "out of memory: %s needs %s", region->name, label_bytes((double)region->size).text);
}

static void remember_freed(SimMemory *memory, SimRegion region) {
    if (!memory->freed)
        memory->freed = must(calloc(MOST_FREED_KEPT, sizeof region));
    region.host = region.written = NULL;
    memory->freed[memory->freed_count++ % MOST_FREED_KEPT] = region;
}

bool memory_freed(SimMemory *memory, uint64_t address, SimRegion *region) {
    bool found = false;
    pthread_rwlock_rdlock(&memory->lock);
    for (size_t age = 1; !found && age <= memory->freed_count && age <= MOST_FREED_KEPT; age++) {
        *region = memory->freed[(memory->freed_count - age) % MOST_FREED_KEPT];
        found = address - region->address < region->size;
    }
    pthread_rwlock_unlock(&memory->lock);
    return found;
}

void memory_release(SimMemory *memory, uint64_t address) {
    pthread_rwlock_wrlock(&memory->lock);
    size_t after = rank(memory, address);
    if (after && memory->regions[after - 1].address == address) {
        SimRegion *region = &memory->regions[after - 1];
        if (!region->borrowed)
            remember_freed(memory, *region);
        free_region(memory, region);
        memmove(region, region + 1, (memory->count-- - after) * sizeof *region);
    }
    pthread_rwlock_unlock(&memory->lock);
}

bool memory_nearest(SimMemory *memory, uint64_t address, SimRegion *region) {
    pthread_rwlock_rdlock(&memory->lock);
    size_t after = rank(memory, address);
    const SimRegion *below = after ? &memory->regions[after - 1] : NULL;
    const SimRegion *above = after < memory->count ? &memory->regions[after] : NULL;
    const SimRegion *found = NULL;
    if (below && address - below->address < (below->shared_with_host ? below->size + (below->borrowed ? 0 : HOST_SLACK)
                                                                     : 2 * below->size + GAP / 2))
        found = below;
    else if (above && above->address - address <= (above->shared_with_host ? HOST_LEAD : GAP / 2))
        found = above;
    if (found)
        *region = *found;
    pthread_rwlock_unlock(&memory->lock);
    return found;
}

uint8_t *memory_host(SimMemory *memory, uint64_t address, uint64_t size) {
    SimRegion region;
    if (!memory_nearest(memory, address, &region) || !range_holds(region.address, region.size, address, size))
        return NULL;
    return region.host + (address - region.address);
}

static uint8_t *written_map(SimMemory *memory, uint64_t *address, uint64_t size) {
    SimRegion region;
    if (!memory_nearest(memory, *address, &region) || !range_holds(region.address, region.size, *address, size))
        return NULL;
    *address -= region.address;
    return region.written;
}

void memory_note_written(SimMemory *memory, uint64_t address, uint64_t size) {
    uint8_t *map = written_map(memory, &address, size);
    if (map)
        written_mark(map, address, size);
}

void memory_note_copied(SimMemory *memory, uint64_t to, uint64_t from, uint64_t size) {
    uint8_t *to_map = written_map(memory, &to, size), *from_map = written_map(memory, &from, size);
    if (to_map && from_map && (to | from | size) % WRITTEN_WORD == 0) {
        memory->unwritings += !written_all(from_map + from / WRITTEN_WORD, size / WRITTEN_WORD);
        memmove(to_map + to / WRITTEN_WORD, from_map + from / WRITTEN_WORD, size / WRITTEN_WORD);
        return;
    }
    if (from_map &&
        !written_all(from_map + from / WRITTEN_WORD, (from % WRITTEN_WORD + size + WRITTEN_WORD - 1) / WRITTEN_WORD))
        memory->taken_marks |= written_marks(from_map, from, size);
    if (to_map)
        written_mark(to_map, to, size);
}
