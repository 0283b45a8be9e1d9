#include "context/context.h"
#include "device/attributes.h"

enum { HINT_WINDOW = 1, HINT_WAIT_POLICY = 3, HINT_PRIORITY = 8, HINT_DOMAIN_MAP, HINT_DOMAIN, HINT_CARVEOUT = 14 };

// NULL if there is no such hint.
static void *member_of(Hints *hints, int attribute, size_t *size) {
    *size = attribute == HINT_WINDOW       ? sizeof hints->window
            : attribute == HINT_DOMAIN_MAP ? sizeof hints->domain_map
                                           : sizeof(int);
    switch (attribute) {
    case HINT_WINDOW: return &hints->window;
    case HINT_WAIT_POLICY: return &hints->wait_policy;
    case HINT_PRIORITY: return &hints->priority;
    case HINT_DOMAIN_MAP: return hints->domain_map;
    case HINT_DOMAIN: return &hints->domain;
    case HINT_CARVEOUT: return &hints->carveout;
    default: return NULL;
    }
}

Status hints_get(Context *context, Hints *hints, int attribute, void *value) {
    size_t size = 0;
    const void *member = member_of(hints, attribute, &size);
    if (!member || !value)
        return context_refuse_plainly(context, INVALID_VALUE);
    memcpy(value, member, size);
    return SUCCESS;
}

static Status check_window(Context *context, const AccessWindow *window) {
    uint64_t most = access_window_most(&context->sim.facts);
    if (window->size > most)
        return context_refuse(context, INVALID_VALUE,
                              M_("its window has %s bytes, and this GPU allows %s (accessPolicyMaxWindowSize)"),
                              label_count(window->size).text, label_count(most).text);
    return window->hit_ratio >= 0 && window->hit_ratio <= 1
               ? SUCCESS
               : context_refuse(context, INVALID_VALUE, M_("its hitRatio must lie between 0 and 1"));
}

Status hints_set(Context *context, Hints *hints, int attribute, const void *value) {
    size_t size = 0;
    void *member = member_of(hints, attribute, &size);
    if (!member || !value)
        return context_refuse_plainly(context, INVALID_VALUE);
    Status status = attribute == HINT_WINDOW ? check_window(context, value) : SUCCESS;
    if (!status)
        memcpy(member, value, size);
    return status;
}
