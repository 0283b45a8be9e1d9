// The C library's allocator, with a list of its blocks and of the sizes that were asked for. `new` comes here too.
#include "shim/shim.h"

#include <errno.h>
#include <malloc.h>
#include <sys/mman.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

enum { FIRST_ROOM = 1 << 12, LEVELS = 64, HEADER_BYTES = sizeof(size_t) };

typedef struct {
    uintptr_t start; // 0 in a free entry
    size_t size : 58, level : 6;
} HeapEntry;

// A block of a level is at most 2^level bytes long, and is filed under its start without that many bits. So an address
// within it leads to it, with two searches for each level. The table lies apart from the heap, which the program may
// corrupt.
static struct {
    pthread_mutex_t lock;
    HeapEntry *entries;
    size_t room, count;
    uint64_t levels; // a bit for each that has been used
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_inside;

bool host_heap_is_entered(void) {
    return is_inside;
}

static size_t home(uintptr_t address, unsigned level) {
    return (((address >> level) * LEVELS + level) * 0x9e3779b97f4a7c15U) >> (64 - __builtin_ctzll(heap.room));
}

static size_t after(size_t slot) {
    return (slot + 1) & (heap.room - 1);
}

// With what the allocator has added at its end, up to the next block.
static size_t span_of(uintptr_t start) {
    return malloc_usable_size(as_pointer(start)) + HEADER_BYTES;
}

static unsigned level_of(void *block) {
    return LEVELS - (unsigned)__builtin_clzll(span_of((uintptr_t)block) | 1);
}

static void insert(HeapEntry entry) {
    size_t slot = home(entry.start, entry.level);
    while (heap.entries[slot].start && heap.entries[slot].start != entry.start)
        slot = after(slot);
    heap.count += !heap.entries[slot].start;
    heap.entries[slot] = entry;
}

static bool grow(void) {
    HeapEntry *old = heap.entries;
    size_t old_room = heap.room, room = old_room ? 2 * old_room : FIRST_ROOM;
    void *entries = mmap(NULL, room * sizeof *old, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (entries == MAP_FAILED)
        return false;
    heap.entries = entries;
    heap.room = room;
    heap.count = 0;
    for (size_t i = 0; i < old_room; i++)
        if (old[i].start)
            insert(old[i]);
    if (old)
        munmap(old, old_room * sizeof *old);
    return true;
}

static void *list(void *block, size_t size) {
    if (block) {
        unsigned level = level_of(block);
        pthread_mutex_lock(&heap.lock);
        if (2 * heap.count < heap.room || grow())
            insert((HeapEntry){(uintptr_t)block, size, level});
        heap.levels |= 1ULL << level;
        pthread_mutex_unlock(&heap.lock);
    }
    is_inside = false;
    return block;
}

// The entries behind it move up, so that no search ends at its place.
static void unlist(void *block) {
    unsigned level = level_of(block);
    pthread_mutex_lock(&heap.lock);
    size_t gap = heap.room ? home((uintptr_t)block, level) : 0;
    while (heap.room && heap.entries[gap].start && heap.entries[gap].start != (uintptr_t)block)
        gap = after(gap);
    if (heap.room && heap.entries[gap].start) {
        for (size_t slot = after(gap); heap.entries[slot].start; slot = after(slot)) {
            size_t wanted = home(heap.entries[slot].start, heap.entries[slot].level);
            if (((slot - wanted) & (heap.room - 1)) < ((slot - gap) & (heap.room - 1)))
                continue;
            heap.entries[gap] = heap.entries[slot];
            gap = slot;
        }
        heap.entries[gap].start = 0;
        heap.count--;
    }
    pthread_mutex_unlock(&heap.lock);
}

bool host_heap_find(uintptr_t address, HostArray *array) {
    HeapEntry nearest = {0};
    pthread_mutex_lock(&heap.lock);
    for (uint64_t left = heap.levels; left && heap.room; left &= left - 1) {
        unsigned level = (unsigned)__builtin_ctzll(left);
        for (uintptr_t back = 0; back < 2; back++)
            for (size_t slot = home(address - (back << level), level); heap.entries[slot].start; slot = after(slot))
                if (heap.entries[slot].start <= address && heap.entries[slot].start > nearest.start)
                    nearest = heap.entries[slot];
    }
    bool found = nearest.start && (address - nearest.start < nearest.size ||
                                   address - nearest.start < ROUND_UP((size_t)nearest.size + HEADER_BYTES, 16));
    pthread_mutex_unlock(&heap.lock);
    *array = (HostArray){.address = nearest.start, .size = nearest.size};
    return found;
}

static void lock_heap(void) {
    pthread_mutex_lock(&heap.lock);
}

static void unlock_heap(void) {
    pthread_mutex_unlock(&heap.lock);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(lock_heap, unlock_heap, unlock_heap);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *malloc(size_t size) {
    is_inside = true;
    return list(__libc_malloc(size), size);
}

void *calloc(size_t count, size_t size) {
    is_inside = true;
    return list(__libc_calloc(count, size), count * size);
}

void *realloc(void *block, size_t size) {
    is_inside = true;
    if (block)
        unlist(block);
    return list(__libc_realloc(block, size), size);
}

void *memalign(size_t alignment, size_t size) {
    is_inside = true;
    return list(__libc_memalign(alignment, size), size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (block)
        *result = block;
    return block ? 0 : ENOMEM;
}

// Memory of CUDA's stays as it is, so that the program can go on.
void free(void *block) {
    const char *caller = __builtin_return_address(0);
    Context *context = shim_context_if_open();
    if (!block || (context && (caller < __ehdr_start || caller >= __etext) && context_forbids_free(context, block)))
        return;
    is_inside = true;
    unlist(block);
    __libc_free(block);
    is_inside = false;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
