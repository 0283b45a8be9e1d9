#include "context/context.h"

enum { MAP_HOST = 8, DEVICE_FLAGS = 0xff, LARGEST_STACK = 512 * 1024, CACHE_PREFERENCES = 4 };

void settings_restore(Context *context) {
    context->settings = (DeviceSettings){{1024, 8650752, 8 << 20, 0, 2048, 64, 0}, MAP_HOST, 0};
    context->sim.heap_bytes = context->settings.limits[LIMIT_HEAP];
}

Status context_set_flags(Context *context, unsigned flags) {
    if (flags & ~DEVICE_FLAGS)
        return context_refuse_plainly(context, INVALID_VALUE);
    context->settings.flags = flags | MAP_HOST;
    return SUCCESS;
}

Status context_set_cache_preference(Context *context, int preference) {
    if (preference < 0 || preference >= CACHE_PREFERENCES)
        return context_refuse_plainly(context, INVALID_VALUE);
    context->settings.cache_preference = preference;
    return SUCCESS;
}

static bool is_limit(int limit) {
    return limit >= 0 && limit < LIMIT_COUNT && limit != LIMIT_SYNC_DEPTH;
}

Status context_get_limit(Context *context, int limit, size_t *value) {
    if (!is_limit(limit))
        return context_refuse_plainly(context, UNSUPPORTED_LIMIT);
    *value = context->settings.limits[limit];
    return SUCCESS;
}

Status context_set_limit(Context *context, int limit, size_t value) {
    if (!is_limit(limit))
        return context_refuse_plainly(context, UNSUPPORTED_LIMIT);
    if (limit == LIMIT_STACK && value > LARGEST_STACK)
        return context_refuse(context, INVALID_VALUE, M_("a thread's stack can have at most %d bytes"), LARGEST_STACK);
    Status status = queue_drain(context);
    context->settings.limits[limit] = value;
    if (limit == LIMIT_HEAP)
        context->sim.heap_bytes = value;
    // Frames of PTX are not those of machine code, so the stack is kept generous.
    if (limit == LIMIT_STACK && 2 * value > context->sim.stack_bytes)
        context->sim.stack_bytes = (uint32_t)ROUND_UP(2 * value, 64);
    return status;
}
