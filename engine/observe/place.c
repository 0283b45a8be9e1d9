#include "observe/place.h"

#include "sim/window.h"

#include <inttypes.h>
#include <stdio.h>

Label place_name(const Launch *launch, Place place, Finding *finding) {
    const SharedVariable *shared = place.in_shared ? shared_variable_at(launch->program, place.window) : NULL;
    SimRegion region = {.name = "memory", .size = UINT64_MAX};
    if (!shared)
        memory_nearest(&launch->sim->memory, place.window, &region);
    unsigned unit = region.element_size ? region.element_size : place.insn->width;
    snprintf(finding->buffer, sizeof finding->buffer, "%s", shared ? shared->name : region.name);
    finding->has_index = true;
    finding->index = (int64_t)(place.offset / unit);
    Label label;
    bool is_single = shared ? shared->size == unit : region.origin == 0 && !region.element_size && region.size == unit;
    snprintf(label.text, sizeof label.text, is_single ? "%s" : "%s[%" PRId64 "]", finding->buffer, finding->index);
    return label;
}
