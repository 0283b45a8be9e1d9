#include "context/context.h"
#include "report/site_names.h"

#include <inttypes.h>
#include <stdio.h>

void pointer_note_freed(Context *context, const SimRegion *region, int site) {
    pthread_mutex_lock(&context->freed.lock);
    context->freed.last[context->freed.count++ % FREED_KEPT] = (Freed){*region, site};
    pthread_mutex_unlock(&context->freed.lock);
}

static bool find_freed(Context *context, uint64_t address, Freed *found) {
    bool any = false;
    pthread_mutex_lock(&context->freed.lock);
    for (uint64_t back = 1; !any && back <= context->freed.count && back <= FREED_KEPT; back++) {
        *found = context->freed.last[(context->freed.count - back) % FREED_KEPT];
        any = range_holds(found->region.address, found->region.size, address, 1);
    }
    pthread_mutex_unlock(&context->freed.lock);
    return any;
}

bool pointer_is_devices(Context *context, const void *pointer) {
    return (uintptr_t)pointer >= SIM_PARAM_WINDOW && (uintptr_t)pointer < context->sim.memory.next_address;
}

PointerWords pointer_words(Context *context, const void *pointer) {
    static const char *const origins[] = {[FROM_MODULE] = "a variable on the device",
                                          [FROM_MALLOC] = "device memory",
                                          [FROM_MANAGED] = "managed memory",
                                          [FROM_HOST_ALLOC] = "pinned host memory",
                                          [FROM_REGISTER] = "registered host memory"};
    PointerWords words = {.text = "a null pointer"};
    uint64_t address = (uintptr_t)pointer;
    SimRegion region;
    Freed gone;
    if (region_holding(context, pointer, &region)) {
        int length = address == region.address
                         ? 0
                         : snprintf(words.text, sizeof words.text, "byte %" PRIu64 " of ", address - region.address);
        snprintf(words.text + length, sizeof words.text - (size_t)length, "%s (%s)", region.name,
                 origins[region.origin]);
    } else if (find_freed(context, address, &gone)) {
        words.freed = true;
        snprintf(words.text, sizeof words.text, "%s, which was freed on " SITE_LINE "%d", gone.region.name, gone.site);
    } else if (pointer_is_devices(context, pointer) && memory_nearest(&context->sim.memory, address, &region)) {
        snprintf(words.text, sizeof words.text, "byte %" PRId64 " of %s, which has only %" PRIu64 " bytes",
                 (int64_t)(address - region.address), region.name, region.size);
    } else if (pointer) {
        snprintf(words.text, sizeof words.text, "%s",
                 pointer_is_devices(context, pointer) ? "a device address in no allocation"
                                                      : "an ordinary host address");
    }
    return words;
}
