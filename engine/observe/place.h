// The array and the index that an access goes to, for a finding.
#pragma once
#include "sim/observer.h"

// Enough of an access to name its place later, while the grid lasts.
typedef struct {
    const Insn *insn;
    bool in_shared;
    uint64_t window, offset;
} Place;

static inline Place place_of(const AccessEvent *event, uint64_t offset) {
    return (Place){event->insn, event->space == PTX_SHARED, event->window.address, offset};
}

// Fills in the finding's buffer and index, and yields "tile[3]".
Label place_name(const Launch *launch, Place place, Finding *finding);
