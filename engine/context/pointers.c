#include "base/file.h"
#include "context/context.h"
#include "report/site_names.h"
#include "sim/fault.h"

#include <inttypes.h>
#include <stdio.h>

void pointer_note_freed(Context *context, const SimRegion *region, int site) {
    pthread_mutex_lock(&context->freed.lock);
    context->freed.last[context->freed.count++ % FREED_KEPT] = (Freed){*region, site};
    pthread_mutex_unlock(&context->freed.lock);
}

static bool find_freed(Context *context, uint64_t address, Freed *found) {
    bool any = false;
    pthread_mutex_lock(&context->freed.lock);
    for (uint64_t back = 1; !any && back <= context->freed.count && back <= FREED_KEPT; back++) {
        *found = context->freed.last[(context->freed.count - back) % FREED_KEPT];
        any = range_holds(found->region.address, found->region.size, address, 1);
    }
    pthread_mutex_unlock(&context->freed.lock);
    return any;
}

bool pointer_is_devices(Context *context, const void *pointer) {
    return (uintptr_t)pointer >= SIM_PARAM_WINDOW && (uintptr_t)pointer < context->sim.memory.next_address;
}

Label site_mark(const char *mark, int site) {
    Label label;
    snprintf(label.text, sizeof label.text, "%s%d", mark, site);
    return label;
}

Label site_line(int site) {
    return site_mark(SITE_LINE, site);
}

Finding finding_at_site(MessageId id, int site, const char *buffer) {
    Finding finding = {.kind = finding_kind(id), .id = id, .count = 1};
    snprintf(finding.file, sizeof finding.file, "%s", site_line(site).text);
    snprintf(finding.buffer, sizeof finding.buffer, "%s", buffer);
    return finding;
}

static void leave_library(char *file, size_t size, int *line, int site) {
    if (!site || !(file_is_of_cub_or_thrust(file) || strstr(file, "/include/cccl/") || strstr(file, "/include/cuda/")))
        return;
    snprintf(file, size, "%s", site_line(site).text);
    *line = 0;
}

void finding_leave_library(Finding *finding, int site, int other_site) {
    leave_library(finding->file, sizeof finding->file, &finding->line, site);
    leave_library(finding->other_file, sizeof finding->other_file, &finding->other_line, other_site);
}

// Allocations from one site have one name, and the one that was freed last stands for them.
void pointer_explain_freed(Context *context, Finding *finding) {
    if (finding->id != MESSAGE_USE_AFTER_FREE || !text_starts(finding->buffer, SITE_NAME))
        return;
    int site = 0;
    pthread_mutex_lock(&context->freed.lock);
    for (uint64_t back = 1; !site && back <= context->freed.count && back <= FREED_KEPT; back++) {
        const Freed *freed = &context->freed.last[(context->freed.count - back) % FREED_KEPT];
        site = text_is(freed->region.name, finding->buffer) ? freed->site : 0;
    }
    pthread_mutex_unlock(&context->freed.lock);
    FINDING_SAY(finding, "%s " M_("That was on %s. %s."), site_line(site).text, site_mark(SITE_USE_CURE, site).text);
}

PointerWords pointer_words(Context *context, const void *pointer) {
    static const char *const origins[] = {[FROM_MODULE] = M_("a variable on the device"),
                                          [FROM_MALLOC] = M_("device memory"),
                                          [FROM_MANAGED] = M_("managed memory"),
                                          [FROM_HOST_ALLOC] = M_("pinned host memory"),
                                          [FROM_REGISTER] = M_("registered host memory")};
    PointerWords words = {.text = M_("a null pointer")};
    uint64_t address = (uintptr_t)pointer;
    SimRegion region;
    Freed gone;
    if (region_holding(context, pointer, &region)) {
        if (address == region.address)
            text_print(words.text, sizeof words.text, "%s (%s)", region.name, origins[region.origin]);
        else
            text_print(words.text, sizeof words.text, M_("byte %" PRIu64 " of %s (%s)"), address - region.address,
                       region.name, origins[region.origin]);
    } else if (find_freed(context, address, &gone)) {
        words.freed = true;
        words.freed_at = gone.site;
        text_print(words.text, sizeof words.text, M_("%s, which was freed on %s"), gone.region.name,
                   site_line(gone.site).text);
    } else if (pointer_is_devices(context, pointer) && memory_nearest(&context->sim.memory, address, &region)) {
        text_print(words.text, sizeof words.text, M_("byte %" PRId64 " of %s, which has only %" PRIu64 " bytes"),
                   (int64_t)(address - region.address), region.name, region.size);
    } else if (pointer) {
        text_print(words.text, sizeof words.text, "%s",
                   pointer_is_devices(context, pointer) ? M_("a device address in no allocation")
                                                        : M_("an ordinary host address"));
    }
    return words;
}
