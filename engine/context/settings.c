#include "context/context.h"
#include "device/attributes.h"

#include <stdlib.h>

enum { MAP_HOST = 8, DEVICE_FLAGS = 0xff, LARGEST_STACK = 512 * 1024, CACHE_PREFERENCES = 4 };
enum { SCHEDULE_FLAGS = 7, LARGEST_FETCH = 128, L2_WAYS = 16, PERSISTING_WAYS = 3 };

static void apply_limits(Context *context) {
    const size_t *limits = context->settings.limits, pending = limits[LIMIT_PENDING_LAUNCHES];
    context->sim.heap_bytes = limits[LIMIT_HEAP];
    context->sim.stack_limit = (uint32_t)limits[LIMIT_STACK];
    context->sim.most_pending = pending < SIM_MOST_PENDING ? (int)pending : SIM_MOST_PENDING;
}

void settings_restore(Context *context) {
    const DeviceFacts *facts = &context->sim.facts;
    size_t persisting = persisting_l2_most(facts) ? facts->l2_cache / L2_WAYS * PERSISTING_WAYS : 0;
    context->settings =
        (DeviceSettings){.limits = {1024, 8650752, 8 << 20, 0, 2048, 64, persisting}, .flags = MAP_HOST};
    apply_limits(context);
}

// A program may set the variable itself, after the context has opened.
bool launches_block(Context *context) {
    if (context->settings.blocking == BLOCKING_UNKNOWN) {
        const char *value = getenv("CUDA_LAUNCH_BLOCKING");
        context->settings.blocking = value && strtol(value, NULL, 10) ? BLOCKING_ON : BLOCKING_OFF;
    }
    return context->settings.blocking == BLOCKING_ON;
}

Status context_set_flags(Context *context, unsigned flags) {
    if (flags & ~DEVICE_FLAGS || __builtin_popcount(flags & SCHEDULE_FLAGS) > 1)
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

static size_t rounded(size_t value, size_t unit, size_t least) {
    return value < least ? least : value > SIZE_MAX - unit ? value : ROUND_UP(value, unit);
}

static Status refuse_above(Context *context, size_t value, size_t most) {
    return value <= most ? SUCCESS
                         : context_refuse(context, INVALID_VALUE, M_("it asks for %s bytes, and this GPU allows %s"),
                                          label_count(value).text, label_count(most).text);
}

static Status refuse_late(Context *context, bool is_in_use, const char *function) {
    return is_in_use ? context_refuse(context, INVALID_VALUE,
                                      M_("a kernel has called %s already, which fixes this limit. Set it before the "
                                         "first launch"),
                                      function)
                     : SUCCESS;
}

// Rounds the value as an H100 does.
static Status check_limit(Context *context, int limit, size_t *value) {
    const DeviceFacts *facts = &context->sim.facts;
    size_t wanted = *value;
    switch (limit) {
    case LIMIT_STACK:
        *value = rounded(wanted, 16, 0);
        return wanted <= LARGEST_STACK
                   ? SUCCESS
                   : context_refuse(context, INVALID_VALUE, M_("a thread's stack can have at most %d bytes"),
                                    LARGEST_STACK);
    case LIMIT_PRINTF:
        *value = rounded(wanted, 256, 512 << 10);
        return refuse_late(context, context->settings.has_printed, "printf");
    case LIMIT_HEAP:
        *value = rounded(wanted, 64 << 10, 4 << 20);
        return refuse_late(context, context->sim.heap.has_served, "malloc");
    case LIMIT_PENDING_LAUNCHES: *value = rounded(wanted, 1, 32); return SUCCESS;
    case LIMIT_FETCH: return refuse_above(context, wanted, LARGEST_FETCH);
    default:
        *value = rounded(wanted, facts->l2_cache / L2_WAYS, 0);
        return refuse_above(context, wanted, persisting_l2_most(facts));
    }
}

Status context_set_limit(Context *context, int limit, size_t value) {
    if (!is_limit(limit) || (limit == LIMIT_PERSISTING && !persisting_l2_most(&context->sim.facts)))
        return context_refuse_plainly(context, UNSUPPORTED_LIMIT);
    Status status = queue_drain(context);
    status = status ? status : check_limit(context, limit, &value);
    if (status)
        return status;
    context->settings.limits[limit] = value;
    apply_limits(context);
    return SUCCESS;
}
