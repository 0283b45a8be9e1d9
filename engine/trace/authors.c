#include "trace/authors.h"

#include "observe/observers.h"

#include <stdlib.h>

enum { MOST_ELEMENTS = 1 << 26, MOST_WARPS = 1 << 24 };

// An entry is one word, so that cores can write it at once. Earlier launches, blocks and threads give lower words.
enum { SEVERAL = 1, KNOWN = 2, LINE_SHIFT = 2, THREAD_SHIFT = 16, BLOCK_SHIFT = 26, LAUNCH_SHIFT = 52 };

static uint64_t field(uint64_t entry, int from, int to) {
    return entry >> from & ((1ULL << (to - from)) - 1);
}

Author authors_of(const BufferAuthors *followed, uint64_t index) {
    uint64_t entry = followed->entries ? atomic_load_explicit(&followed->entries[index], memory_order_relaxed) : 0;
    return (Author){entry & KNOWN,
                    entry & SEVERAL,
                    field(entry, BLOCK_SHIFT, LAUNCH_SHIFT),
                    (int)field(entry, THREAD_SHIFT, BLOCK_SHIFT),
                    (int)(entry >> LAUNCH_SHIFT),
                    (int)field(entry, LINE_SHIFT, THREAD_SHIFT)};
}

void authors_follow(Authors *authors, const DeviceBuffer *buffer, bool written) {
    uint64_t count = buffer->size / buffer->element_size;
    *ARENA_PUSH(&authors->arena, authors->buffers, authors->buffer_count) =
        (BufferAuthors){buffer->address, count, buffer->element_size, written,
                        count <= MOST_ELEMENTS ? calloc(count, sizeof(uint64_t)) : NULL};
}

static void forget_authors(Authors *authors) {
    for (BufferAuthors *followed = authors->buffers; followed < authors->buffers + authors->buffer_count; followed++) {
        free((void *)followed->entries);
        followed->entries = NULL;
    }
}

void authors_free(Authors *authors) {
    forget_authors(authors);
    for (int i = 0; i < authors->launch_count; i++)
        free(authors->launches[i].busy);
    arena_free(&authors->arena);
    *authors = (Authors){0};
}

static void *begin_grid(void *context, const Launch *launch) {
    Authors *authors = ((const Analysis *)context)->options->spectator_context;
    bool fits = !(launch->block_count >> (LAUNCH_SHIFT - BLOCK_SHIFT));
    uint64_t warps = fits ? launch->block_count * (uint64_t)launch->warps_per_block : 0;
    if (launch->tree->depth)
        return NULL;
    if (!fits)
        forget_authors(authors);
    authors->warps += warps;
    *ARENA_PUSH(&authors->arena, authors->launches, authors->launch_count) = (ActiveThreads){
        warps && authors->warps <= MOST_WARPS ? calloc(warps, sizeof(uint32_t)) : NULL, launch->warps_per_block};
    return authors;
}

static void enter(_Atomic uint64_t *place, uint64_t entry, bool replaces) {
    uint64_t old = atomic_load_explicit(place, memory_order_relaxed), wanted = 0;
    do {
        bool several = old && (old & SEVERAL || (old ^ entry) >> THREAD_SHIFT);
        wanted = (replaces || !old || entry < old ? entry : old) | several;
    } while (wanted != old && !atomic_compare_exchange_weak(place, &old, wanted));
}

static void note_access(void *state, const AccessEvent *event) {
    const Authors *authors = state;
    const ActiveThreads *active = &authors->launches[authors->launch_count - 1];
    const Warp *warp = event->warp;
    const BufferAuthors *followed = authors->buffers, *end = followed + authors->buffer_count;
    while (followed < end && followed->address != event->window.address)
        followed++;
    if (event->space != PTX_GLOBAL || followed == end)
        return;
    if (active->busy)
        active->busy[warp->block->index * (uint64_t)active->warps_per_block + (uint64_t)warp->index] |= event->mask;
    if (!followed->entries || followed->written == (event->access == ACCESS_READ))
        return;
    uint64_t line = (uint64_t)event->insn->source->line,
             common = (uint64_t)(authors->launch_count - 1) << LAUNCH_SHIFT | warp->block->index << BLOCK_SHIFT |
                      (line >> (THREAD_SHIFT - LINE_SHIFT) ? 0 : line << LINE_SHIFT) | KNOWN;
    EACH_LANE_IN(lane, event->mask) {
        uint64_t offset = event_offset(event, lane), last = (offset + event->size - 1) / followed->element_size;
        for (uint64_t i = offset / followed->element_size; i <= last && i < followed->count; i++)
            enter(&followed->entries[i], common | warp_thread(warp, lane) << THREAD_SHIFT, followed->written);
    }
}

const SimObserver authors_observer = {.grid_begin = begin_grid, .access = note_access, .outlasts_faults = true};
