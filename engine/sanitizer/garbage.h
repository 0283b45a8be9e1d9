// What a program's kernels have computed from unwritten global memory. That is a fault only if something uses it: a
// warm-up may run on empty buffers, and the tail of a padded array is never copied back. So such a result stays
// unwritten, with the mark of its kernel (sim/written.h), and the kernel's findings wait here until the mark shows up.
#pragma once
#include "report/finding.h"
#include "sim/written.h"

#include <pthread.h>

typedef struct {
    const void *kernel;
    Findings findings;
    uint16_t inherits; // a bit for each mark that it has read
    bool is_whole;     // it has read some array unwritten from its start, and not only a tail
} MarkedKernel;

// A zeroed one is ready for use.
typedef struct Garbage {
    pthread_mutex_t lock;
    MarkedKernel kernels[WRITTEN_MARKS]; // from 1. The last is shared by all that come later
} Garbage;

int garbage_mark(Garbage *garbage, const void *kernel);
void garbage_defer(Garbage *garbage, int mark, const Findings *findings, uint16_t inherits, bool is_whole);

void garbage_revise(Garbage *garbage, const void *kernel, void (*revise)(Finding *, const void *), const void *state);

// Moves out the findings that have led to these marks.
void garbage_confirm(Garbage *garbage, uint16_t marks, Findings *findings);

// At the end: one remark on all that nothing has used, if it was more than tails. The rest is freed.
void garbage_close(Garbage *garbage, Findings *remarks);
