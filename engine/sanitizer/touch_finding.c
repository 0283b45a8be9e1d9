#include "sanitizer/touch_finding.h"

#include "observe/element.h"

#include <stdio.h>

bool touch_finding(const Launch *launch, MessageId id, Overlap overlap, Finding *finding) {
    const TouchPlace own = overlap.places[0], other = overlap.places[1];
    unsigned width = own.element_size ? own.element_size : other.element_size ? other.element_size : 1;
    SimRegion region;
    if (!memory_nearest(&launch->sim->memory, overlap.address, &region))
        return false;
    *finding = (Finding){.kind = finding_kind(id),
                         .id = id,
                         .line = own.line,
                         .other_line = other.line,
                         .count = ROUND_UP(overlap.bytes, width) / width};
    snprintf(finding->file, sizeof finding->file, "%s", own.file);
    snprintf(finding->other_file, sizeof finding->other_file, "%s", other.file);
    Element element = {.width = width, .window = region.address, .offset = overlap.address - region.address};
    snprintf(finding->message, sizeof finding->message, "%s", element_name(launch, element, finding).text);
    return true;
}
