// How a graded program uses the runtime: its calls, the memory that it holds, and its waits. The record goes out when
// the program has ended.
#include "shim/shim.h"

#include <dlfcn.h>
#include <stdio.h>

enum { FUNCTION_SLOTS = 1021 };

#define UNCOUNTED __attribute__((no_instrument_function))

static struct {
    _Atomic(void *) function;
    _Atomic uint64_t count;
} calls[FUNCTION_SLOTS];

static _Thread_local int depth;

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
    Context *context = shim_context_if_open();
    if (!context || !context->options.graded)
        return;
    shim_record("usage", json_pack("{so sI sI sI sI sI sI}", "calls", calls_by_name(), "device_bytes",
                                   (json_int_t)context->usage.most_device_bytes, "pinned_bytes",
                                   (json_int_t)context->usage.most_pinned_bytes, "unfreed_bytes",
                                   (json_int_t)usage_bytes_from(context, FROM_MALLOC) +
                                       (json_int_t)usage_bytes_from(context, FROM_MANAGED),
                                   "unfreed_pinned_bytes", (json_int_t)usage_bytes_from(context, FROM_HOST_ALLOC),
                                   "waits_between_launches", (json_int_t)context->usage.waits_between_launches,
                                   "timed_waits", (json_int_t)context->usage.timed_waits));
}
