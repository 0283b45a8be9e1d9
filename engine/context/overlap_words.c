// Puts a conflict between streams, or with the host, into words.
#include "context/context.h"

#include "report/site_names.h"
#include "sim/fault.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    char text[256];
} Phrase;

static Phrase name_of(const Party *party) {
    Phrase name = {M_("the host")};
    if (party->in_graph)
        text_print(name.text, sizeof name.text, M_("%s in a graph"), party->done.what);
    else if (party->stream)
        text_print(name.text, sizeof name.text, M_("%s in stream %d"), party->done.what, party->stream);
    else if (!party->is_host)
        text_print(name.text, sizeof name.text, M_("%s in the default stream"), party->done.what);
    return name;
}

// It says that party `own` reads or writes the first element.
static Finding begin(MessageId id, const Party *const parties[2], int own, Overlap overlap, const SimRegion *region) {
    TouchPlace place = overlap.places[own], other = overlap.places[!own];
    unsigned size = place.element_size ? place.element_size : other.element_size;
    uint64_t unit = size ? size : 1;
    Finding finding = {.kind = finding_kind(id),
                       .id = id,
                       .line = place.line,
                       .other_line = other.line,
                       .has_index = size > 0,
                       .index = (int64_t)((overlap.address - region->address) / unit),
                       .count = ROUND_UP(overlap.bytes ? overlap.bytes : overlap.same_bytes, unit) / unit};
    snprintf(finding.file, sizeof finding.file, "%s",
             place.file ? place.file : site_line(parties[own]->done.site).text);
    snprintf(finding.other_file, sizeof finding.other_file, "%s",
             other.file ? other.file : site_line(parties[!own]->done.site).text);
    finding_leave_library(&finding, parties[own]->done.site, parties[!own]->done.site);
    snprintf(finding.buffer, sizeof finding.buffer, "%s", region->name);
    text_print(finding.message, sizeof finding.message, "%s", name_of(parties[own]).text);
    Phrase element;
    if (size)
        snprintf(element.text, sizeof element.text, "%s[%" PRId64 "]", region->name, finding.index);
    else
        text_print(element.text, sizeof element.text, M_("byte %" PRId64 " of %s"), finding.index, region->name);
    finding_say_access(&finding, overlap.accesses[own], element.text);
    return finding;
}

static void say_host_race(Finding *finding, const Party *work, Access access) {
    // TRANSLATORS: a clause such as "the host reads a[0]", then "a copy in stream 1" or the like.
    FINDING_SAY(finding,
                BY_ACCESS(access, M_("%s, which %s reads, and the host has not waited for that."),
                          M_("%s, which %s writes, and the host has not waited for that."),
                          M_("%s, which %s updates, and the host has not waited for that.")),
                name_of(work).text);
    FINDING_SAY(finding, "%s " M_("The call that issued it returns before the work is done. Between that call and this "
                                  "line, wait for its stream, for an event that is recorded after it, or for the "
                                  "whole device."));
    text_print(finding->summary, sizeof finding->summary, M_("the host does not wait for %s"), work->done.what);
}

static const char *const cure_in_graph =
    M_("Nodes with no dependency between them may run in any order, or at once. Add one: in a capture, "
       "record an event after the first and let the other stream wait for it.");

static const char *cure_between(const Party parties[2]) {
    if (parties[0].done.lands_late)
        return M_(
            "A cudaMemcpy from pageable memory may return before the data has reached the device, and this stream "
            "does not wait for it. Copy with cudaMemcpyAsync in the stream that uses the data, or call "
            "cudaDeviceSynchronize after the copy.");
    if (parties[0].in_graph && parties[1].in_graph && parties[0].issued_to == parties[1].issued_to)
        return cure_in_graph;
    return M_("Work in different streams may run in any order, or at once. Put both in one stream, or record an event "
              "after the first and let the other stream wait for it with cudaStreamWaitEvent.");
}

// The finding stands at the host's line, or else at a kernel's. Of two alike it is the reader's, or the later one's.
bool overlap_finding(Context *context, const Party parties[2], Overlap overlap, Finding *finding) {
    bool are_alike = !overlap.places[0].file == !overlap.places[1].file;
    int own = parties[1].is_host || (are_alike ? overlap.accesses[0] != ACCESS_READ : !overlap.places[0].file);
    MessageId id = parties[1].is_host ? MESSAGE_HOST_RACE
                   : overlap.bytes    ? MESSAGE_STREAM_RACE
                                      : MESSAGE_SAME_STORES_IN_STREAMS;
    SimRegion region;
    if (!region_holding(context, as_pointer(overlap.address), &region))
        return false;
    *finding = begin(id, (const Party *[]){&parties[0], &parties[1]}, own, overlap, &region);
    if (id == MESSAGE_HOST_RACE) {
        say_host_race(finding, &parties[0], overlap.accesses[0]);
    } else if (id == MESSAGE_STREAM_RACE) {
        // TRANSLATORS: a clause such as "a kernel in stream 1 writes a[0]", then "a copy in stream 2" or the like.
        FINDING_SAY(finding,
                    BY_ACCESS(overlap.accesses[!own], M_("%s, which %s reads, and nothing orders the two."),
                              M_("%s, which %s writes, and nothing orders the two."),
                              M_("%s, which %s updates, and nothing orders the two.")),
                    name_of(&parties[!own]).text);
        FINDING_SAY(finding, "%s %s", cure_between(parties));
        if (finding->line)
            text_print(finding->summary, sizeof finding->summary, M_("line %d races with another stream"),
                       finding->line);
    } else {
        FINDING_SAY(finding,
                    M_("%s, and so does %s, with nothing to order the two. That is harmless while both store the same "
                       "values. If each stream is meant to do a part of the work, give each its own offset."),
                    name_of(&parties[!own]).text);
    }
    return true;
}

Finding overlap_with_free(const Party *user, const MemoryStep *freed, Overlap overlap) {
    bool is_later = user->serial > freed->party.serial;
    Finding finding = begin(is_later ? MESSAGE_USE_AFTER_FREE : MESSAGE_FREE_RACE,
                            (const Party *[]){user, &freed->party}, 0, overlap, &freed->region);
    Party freeing = freed->party;
    freeing.done.what = "cudaFreeAsync";
    if (is_later)
        FINDING_SAY(&finding, M_("%s, but an earlier %s has freed it. %s."), name_of(&freeing).text,
                    site_mark(SITE_USE_CURE, freeing.done.site).text);
    else
        FINDING_SAY(
            &finding,
            M_("%s, which %s frees, and nothing orders the two. Free it in the stream that uses it last, or let "
               "the freeing stream wait for an event that is recorded after the last use."),
            name_of(&freeing).text);
    return finding;
}

static void say_too_early(Finding *finding, const Party *user, const MemoryStep *allocated) {
    Party allocating = allocated->party;
    allocating.done.what = M_("an allocation");
    // TRANSLATORS: a clause such as "a kernel in stream 1 writes a[0]", then "an allocation in stream 2" or the like.
    FINDING_SAY(finding, M_("%s, but that memory comes from %s, and nothing orders the two."),
                name_of(&allocating).text);
    FINDING_SAY(
        finding, "%s %s",
        user->in_graph && allocating.in_graph
            ? cure_in_graph
            : M_("The pointer is known at once, but the memory is there only when that stream reaches the call. "
                 "Use it in the same stream, or record an event after the allocation and let the other stream wait for "
                 "it."));
}

Finding overlap_with_allocation(const Party *user, const MemoryStep *allocated, Overlap overlap) {
    Finding finding =
        begin(MESSAGE_ALLOCATION_RACE, (const Party *[]){user, &allocated->party}, 0, overlap, &allocated->region);
    say_too_early(&finding, user, allocated);
    return finding;
}

Finding overlap_of_free(const MemoryStep *freed, const MemoryStep *allocated) {
    Party freeing = freed->party;
    freeing.done.what = "cudaFreeAsync";
    Finding finding = finding_at_site(MESSAGE_ALLOCATION_RACE, freeing.done.site, freed->region.name);
    snprintf(finding.other_file, sizeof finding.other_file, "%s", site_line(allocated->party.done.site).text);
    // TRANSLATORS: "cudaFreeAsync in stream 1" or the like, then the name of a buffer.
    text_print(finding.message, sizeof finding.message, M_("%s frees %s"), name_of(&freeing).text, freed->region.name);
    say_too_early(&finding, &freeing, allocated);
    return finding;
}
