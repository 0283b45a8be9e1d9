// The array and the index that an access goes to, for a finding.
#pragma once
#include "sim/observer.h"

// Enough of an access to name its element later, while the grid lasts.
typedef struct {
    unsigned width;
    bool in_shared, in_library;
    uint64_t window, offset;
} Element;

static inline Element element_of(const AccessEvent *event, uint64_t offset) {
    return (Element){event->insn->width, event->space == PTX_SHARED, event->insn->source->in_library,
                     event->window.address, offset};
}

// Fills in the finding's buffer and index, and yields "tile[3]".
Label element_name(const Launch *launch, Element element, Finding *finding);
