#include "observe/element.h"

#include "sim/describe.h"

#include <inttypes.h>
#include <stdio.h>

Label element_name(const Launch *launch, Element element, Finding *finding) {
    const SharedVariable *shared = element.in_shared ? shared_variable_at(launch, element.window) : NULL;
    SimRegion region = {.name = "memory", .size = UINT64_MAX};
    if (!shared)
        memory_nearest(&launch->sim->memory, element.window, &region);
    unsigned unit = region.element_size ? region.element_size : element.width;
    snprintf(finding->buffer, sizeof finding->buffer, "%s", shared ? shared->name : region.name);
    finding->has_index = true;
    finding->index = (int64_t)(element.offset / unit);
    if (!element.in_library)
        finding->place = source_place_of(launch, element.in_shared ? PTX_SHARED : PTX_GLOBAL, element.window);
    finding->place.offset = (int64_t)element.offset;
    Label label;
    bool is_single = shared ? shared->size == unit : region.origin == 0 && !region.element_size && region.size == unit;
    snprintf(label.text, sizeof label.text, is_single ? "%s" : "%s[%" PRId64 "]", finding->buffer, finding->index);
    return label;
}
