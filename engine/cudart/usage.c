// How a graded program uses the runtime: its calls, the memory that it holds, and its waits. The record goes out when
// the program has ended.
#include "cudart/runtime.h"

#include <dlfcn.h>
#include <stdio.h>

enum { FUNCTION_SLOTS = 1021 };

#define UNCOUNTED __attribute__((no_instrument_function))

static struct {
    _Atomic(void *) function;
    _Atomic uint64_t count;
} calls[FUNCTION_SLOTS];

static _Thread_local int depth;
static uint64_t most_device_bytes, waits_between_launches;

// The compiler calls these two around each of the runtime's functions. Ours call each other, and the program has called
// the outermost.
// NOLINTBEGIN(bugprone-reserved-identifier)
UNCOUNTED void __cyg_profile_func_enter(void *function, void *site) {
    (void)site;
    if (depth++)
        return;
    size_t slot = (uintptr_t)function % FUNCTION_SLOTS;
    for (void *held = NULL; !atomic_compare_exchange_strong(&calls[slot].function, &held, function) && held != function;
         held = NULL)
        slot = (slot + 1) % FUNCTION_SLOTS;
    calls[slot].count++;
}

UNCOUNTED void __cyg_profile_func_exit(void *function, void *site) {
    (void)function, (void)site;
    depth--;
}
// NOLINTEND(bugprone-reserved-identifier)

static uint64_t bytes_from(Origin origin) {
    SimMemory *memory = &runtime.sim.memory;
    uint64_t bytes = 0;
    pthread_rwlock_rdlock(&memory->lock);
    for (size_t i = 0; i < memory->count; i++)
        bytes += memory->regions[i].origin == (int)origin ? memory->regions[i].size : 0;
    pthread_rwlock_unlock(&memory->lock);
    return bytes;
}

void usage_note_memory(void) {
    if (!runtime.graded)
        return;
    uint64_t bytes = bytes_from(FROM_MODULE) + bytes_from(FROM_MALLOC) + bytes_from(FROM_MANAGED);
    pthread_mutex_lock(&runtime.lock);
    most_device_bytes = bytes > most_device_bytes ? bytes : most_device_bytes;
    pthread_mutex_unlock(&runtime.lock);
}

void usage_note_launch(Mark launch) {
    static Mark last;
    usage_note_memory();
    pthread_mutex_lock(&runtime.lock);
    int slot = last.stream ? last.stream->number % STREAM_SLOTS : 0;
    waits_between_launches += last.stream && runtime.host_knows.serial[slot] >= last.happened.serial[slot];
    last = launch;
    pthread_mutex_unlock(&runtime.lock);
}

// By the names that a program writes: nvcc makes __cudaLaunchKernel of <<<…>>>, and the headers add _v2 to some.
static json_t *calls_by_name(void) {
    json_t *counts = json_object();
    for (size_t i = 0; i < FUNCTION_SLOTS; i++) {
        Dl_info place;
        if (!calls[i].function || !dladdr(calls[i].function, &place) || place.dli_saddr != calls[i].function)
            continue;
        const char *name = place.dli_sname + strspn(place.dli_sname, "_");
        Label key;
        snprintf(key.text, sizeof key.text, "%.*s", (int)strcspn(name, "_"), name);
        json_int_t before = json_integer_value(json_object_get(counts, key.text));
        json_object_set_new(counts, key.text, json_integer(before + (json_int_t)calls[i].count));
    }
    return counts;
}

// It runs after the destructors of the program's own objects, which may free memory.
__attribute__((destructor)) static void record_usage(void) {
    if (!runtime.graded)
        return;
    record("usage",
           json_pack("{so sI sI sI sI}", "calls", calls_by_name(), "device_bytes", (json_int_t)most_device_bytes,
                     "unfreed_bytes", (json_int_t)bytes_from(FROM_MALLOC) + (json_int_t)bytes_from(FROM_MANAGED),
                     "unfreed_pinned_bytes", (json_int_t)bytes_from(FROM_HOST_ALLOC), "waits_between_launches",
                     (json_int_t)waits_between_launches));
}
