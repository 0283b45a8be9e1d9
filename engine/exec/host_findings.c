// Completes a finding from the simulated runtime, which knows the host code only by the numbers of its sites.
#include "exec/report.h"

#include "base/file.h"
#include "base/json.h"

#include <stdio.h>
#include <stdlib.h>

static int site_in(const Sites *sites, const char *words, const char *mark) {
    long site = text_starts(words, mark) ? strtol(words + strlen(mark), NULL, 10) : 0;
    return site >= 1 && site <= sites->count ? (int)site : 0;
}

static Caller caller_of(Sites *sites, int site) {
    return site ? sites_caller(sites, sites->items[site - 1].stack) : (Caller){0};
}

static void fill_in_place(Sites *sites, char *file, size_t size, int *line) {
    if (!text_starts(file, SITE_LINE))
        return;
    SourceLine place = caller_of(sites, site_in(sites, file, SITE_LINE)).places[0];
    snprintf(file, size, "%s", place.file ? place.file : "");
    *line = place.line;
}

static void fill_in(Sites *sites, char *words, size_t size) {
    if (!strchr(words, '#'))
        return;
    json_t *filled = sites_fill_in(sites, words);
    message_store(words, size, json_string_value(filled));
    json_decref(filled);
}

// Whoever writes a byte in hexadecimal means a byte.
static bool means_elements(Sites *sites, const Finding *remark, int allocation) {
    static const char *const numbers[] = {"int",   "unsigned int",  "short",     "unsigned short",
                                          "long",  "unsigned long", "long long", "unsigned long long",
                                          "float", "double",        "__half",    "__nv_bfloat16"};
    const char *source = sites_source(sites, (SourceLine){remark->file, remark->line});
    SiteType type = sites_element_type(sites, allocation);
    bool is_wide = !type.name || (type.fields && strpbrk(type.fields, "fd")) || text_starts(type.name, "int") ||
                   text_starts(type.name, "uint");
    for (size_t i = 0; !is_wide && i < COUNT_OF(numbers); i++)
        is_wide = text_is(type.name, numbers[i]);
    return is_wide && !(remark->index <= UINT8_MAX && memmem(source, strcspn(source, "\n"), "0x", 2));
}

// What Thrust and CUB do with memory of their own is their affair.
static bool remark_stands(Sites *sites, Finding *remark) {
    int allocation = site_in(sites, remark->buffer, SITE_NAME);
    if (remark->id == MESSAGE_MEMSET_VALUE) {
        remark->has_index = false;
        return means_elements(sites, remark, allocation);
    }
    bool is_of_results = remark->id == MESSAGE_UNREAD_RESULT || remark->id == MESSAGE_UNWRITTEN_COPY ||
                         remark->id == MESSAGE_SHORT_COPY || remark->id == MESSAGE_OVERWRITTEN_RESULT;
    return !is_of_results || !(caller_of(sites, allocation).through_library || file_is_of_cub_or_thrust(remark->file));
}

bool host_finding_complete(Sites *sites, Finding *finding) {
    fill_in_place(sites, finding->file, sizeof finding->file, &finding->line);
    fill_in_place(sites, finding->other_file, sizeof finding->other_file, &finding->other_line);
    if (!remark_stands(sites, finding))
        return false;
    fill_in(sites, finding->message, sizeof finding->message);
    fill_in(sites, finding->buffer, sizeof finding->buffer);
    return true;
}
