// The bytes of global memory that a whole launch, a copy or the host has read and written: to hold against other work
// that nothing orders with it.
#pragma once
#include "base/table.h"
#include "observe/sites.h"
#include "sim/observer.h"

// The kinds of touch are those of Access, and two for signals: a load that waits for one, and a volatile store.
enum { TOUCH_POLL = ACCESS_ATOMIC + 1, TOUCH_FLAG, TOUCH_KINDS };
enum { TOUCH_PAGE = 1024 };

// Of the instructions that made an access of some kind to a page, the one with the lowest line.
typedef struct {
    const char *file; // NULL for a copy
    int line;
    unsigned element_size;
} TouchPlace;

typedef struct {
    uint64_t bits[TOUCH_PAGE / 64];
    TouchPlace place;
} TouchedBytes;

typedef struct {
    uint64_t address;
    TouchedBytes *kinds[TOUCH_KINDS]; // NULL for a kind that it has not seen
    uint8_t *stored;                  // what was written, or NULL
    bool has_unknown_stores;
} TouchPage;

// A zeroed Touches is empty.
typedef struct Touches {
    Table table;
    TouchPage **pages, *last;
    int page_count;
    atomic_int *holders; // NULL unless it is shared
    bool drops_values;   // set it where stores of the same value need not be told from others
    bool is_hosts;       // whose plain read of a flag counts as a poll
} Touches;

void touches_add(Touches *touches, int kind, uint64_t address, uint64_t size, TouchPlace place);
void touches_add_store(Touches *touches, uint64_t address, uint64_t size, const uint8_t *values, TouchPlace place);
void touches_add_lanes(Touches *touches, const AccessEvent *event, int kind);
void touches_add_access(Touches *touches, const Site *site, const AccessEvent *event); // of the kinds that its site is
void touches_add_transfer(Touches *touches, const TransferEvent *event);
void touches_merge(Touches *into, const Touches *from);
Touches touches_share(Touches *touches); // nothing is added after this, and each of the two is to be freed
bool touches_hold(const Touches *touches, int kind, uint64_t address);

// The bytes of one kind: how many, and where their first two runs begin. 0 for a run that there is not.
typedef struct {
    uint64_t bytes, first, second;
} TouchedRuns;

TouchedRuns touches_runs(const Touches *touches, int kind);
void touches_free(Touches *touches);

// Bytes that one writes and the other touches, unless both use them as signals or store the same values there.
typedef struct {
    uint64_t bytes, address; // how many, and the first
    Access accesses[2];
    TouchPlace places[2];
    uint64_t same_bytes; // that both store the same values in. With no `bytes`, the members above tell of these
    bool signals[2];     // this one writes what the other polls, and so may be handing data over as it runs
} Overlap;

Overlap touches_overlap(const Touches *first, const Touches *second);
Overlap touches_within(const Touches *touches, uint64_t address, uint64_t size); // as if a second one wrote all that
