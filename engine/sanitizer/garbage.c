#include "sanitizer/garbage.h"

#include "base/text.h"

int garbage_mark(Garbage *garbage, const void *kernel) {
    int mark = 1;
    pthread_mutex_lock(&garbage->lock);
    while (mark < WRITTEN_MARKS - 1 && garbage->kernels[mark].kernel && garbage->kernels[mark].kernel != kernel)
        mark++;
    garbage->kernels[mark].kernel = kernel;
    pthread_mutex_unlock(&garbage->lock);
    return mark;
}

void garbage_defer(Garbage *garbage, int mark, const Findings *findings, uint16_t inherits, bool is_whole) {
    MarkedKernel *kernel = &garbage->kernels[mark];
    pthread_mutex_lock(&garbage->lock);
    for (int i = 0; i < findings->count; i++)
        findings_add(&kernel->findings, &findings->items[i]);
    kernel->inherits |= inherits;
    kernel->is_whole |= is_whole;
    pthread_mutex_unlock(&garbage->lock);
}

void garbage_revise(Garbage *garbage, const void *kernel, void (*revise)(Finding *, const void *), const void *state) {
    pthread_mutex_lock(&garbage->lock);
    for (MarkedKernel *marked = garbage->kernels; marked < garbage->kernels + WRITTEN_MARKS; marked++)
        for (int i = 0; marked->kernel == kernel && i < marked->findings.count; i++)
            revise(&marked->findings.items[i], state);
    pthread_mutex_unlock(&garbage->lock);
}

void garbage_confirm(Garbage *garbage, uint16_t marks, Findings *findings) {
    pthread_mutex_lock(&garbage->lock);
    for (int round = 0; marks && round < WRITTEN_MARKS; round++)
        for (int mark = 1; mark < WRITTEN_MARKS; mark++)
            marks |= marks >> mark & 1 ? garbage->kernels[mark].inherits : 0;
    for (int mark = 1; mark < WRITTEN_MARKS; mark++) {
        Findings *waiting = &garbage->kernels[mark].findings;
        if (!(marks >> mark & 1))
            continue;
        for (int i = 0; i < waiting->count; i++)
            findings_add(findings, &waiting->items[i]);
        findings_free(waiting);
    }
    pthread_mutex_unlock(&garbage->lock);
}

void garbage_close(Garbage *garbage, Findings *remarks) {
    bool is_told = false;
    pthread_mutex_lock(&garbage->lock);
    for (MarkedKernel *kernel = garbage->kernels; kernel < garbage->kernels + WRITTEN_MARKS; kernel++) {
        if (kernel->findings.count && kernel->is_whole && !is_told) {
            Finding remark = kernel->findings.items[0];
            remark.kind = REMARK;
            remark.id = MESSAGE_UNUSED_GARBAGE;
            text_print(remark.message, sizeof remark.message,
                       M_("a kernel reads %s before anything has written it, and nothing uses what it computes from "
                          "that. This does no harm in a warm-up. If its result should count, fill the memory first."),
                       remark.buffer);
            findings_add(remarks, &remark);
            is_told = true;
        }
        findings_free(&kernel->findings);
        *kernel = (MarkedKernel){0};
    }
    pthread_mutex_unlock(&garbage->lock);
}
