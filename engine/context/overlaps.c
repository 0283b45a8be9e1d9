#include "context/context.h"

#include "sim/fault.h"

#include <inttypes.h>
#include <stdio.h>

// Beyond MOST_WORK_KEPT and these, the oldest work is forgotten. The pages may add up to a few times the device memory
// in use.
enum { SPARE_PAGES = 1 << 14, TIMES_THE_MEMORY = 4 };

static bool precedes(const DoneWork *done, const VectorClock *later) {
    return done->after.serial[done->stream % STREAM_SLOTS] <= later->serial[done->stream % STREAM_SLOTS];
}

static Label stream_label(const DoneWork *done) {
    Label label = {M_("the default stream")};
    if (done->in_graph)
        text_print(label.text, sizeof label.text, M_("a graph"));
    else if (done->stream)
        text_print(label.text, sizeof label.text, M_("stream %d"), done->stream);
    return label;
}

// The finding stands at a kernel's line, and at the reading one if both are kernels.
static void report(Context *context, const DoneWork *const pair[2], Overlap overlap) {
    int own = !overlap.places[0].file || (overlap.places[1].file && overlap.accesses[1] == ACCESS_READ);
    TouchPlace place = overlap.places[own], other = overlap.places[!own];
    SimRegion region;
    if (!place.file || !region_holding(context, as_pointer(overlap.address), &region))
        return;
    Finding finding = {.kind = "race",
                       .id = MESSAGE_STREAM_RACE,
                       .line = place.line,
                       .other_line = other.line,
                       .has_index = true,
                       .index = (int64_t)((overlap.address - region.address) / place.element_size),
                       .count = ROUND_UP(overlap.bytes, place.element_size) / place.element_size};
    snprintf(finding.file, sizeof finding.file, "%s", place.file);
    snprintf(finding.other_file, sizeof finding.other_file, "%s", other.file ? other.file : "");
    snprintf(finding.buffer, sizeof finding.buffer, "%s", region.name);
    text_print(finding.summary, sizeof finding.summary, M_("line %d races with another stream"), place.line);
    text_print(finding.message, sizeof finding.message, M_("a kernel in %s"), stream_label(pair[own]).text);
    char element[256];
    snprintf(element, sizeof element, "%s[%" PRId64 "]", region.name, finding.index);
    finding_say_access(&finding, overlap.accesses[own], element);
    // TRANSLATORS: a clause such as "a kernel in stream 1 writes a[0]", then "a copy" or the like, and its stream.
    FINDING_SAY(&finding,
                BY_ACCESS(overlap.accesses[!own], M_("%s, which %s in %s reads, and nothing orders the two."),
                          M_("%s, which %s in %s writes, and nothing orders the two."),
                          M_("%s, which %s in %s updates, and nothing orders the two.")),
                pair[!own]->what, stream_label(pair[!own]).text);
    if (pair[0]->in_graph && pair[1]->in_graph)
        FINDING_SAY(&finding,
                    "%s " M_("Nodes with no dependency between them may run in any order, or at once. Add one: in a "
                             "capture, record an event after the first and let the other stream wait for it."));
    else
        FINDING_SAY(
            &finding,
            "%s " M_("Work in different streams may run in any order, or at once. Put both in one stream, or record an "
                     "event after the first and let the other stream wait for it with cudaStreamWaitEvent."));
    context_record_finding(context, &finding);
}

static void forget(WorkHistory *history, int index) {
    DoneWork *done = &history->kept[index];
    history->pages -= (uint64_t)done->touches.page_count;
    touches_free(&done->touches);
    memmove(done, done + 1, (size_t)(--history->count - index) * sizeof *done);
}

void overlaps_check(const Work *work, const Stream *stream, const char *what, Touches *touches) {
    Context *context = stream->context;
    WorkHistory *history = &context->history;
    DoneWork done = {*touches, work->happened, stream->number, what, work->task != NULL};
    pthread_mutex_lock(&history->lock);
    for (int i = history->count - 1; i >= 0; i--) {
        const DoneWork *earlier = &history->kept[i];
        if (precedes(earlier, &done.after) || precedes(&done, &earlier->after))
            continue;
        Overlap overlap = touches_overlap(&earlier->touches, &done.touches);
        if (overlap.bytes)
            report(context, (const DoneWork *[]){earlier, &done}, overlap);
    }
    for (int i = history->count - 1; i >= 0; i--)
        if (precedes(&history->kept[i], &work->host_knew))
            forget(history, i);
    uint64_t most_pages = SPARE_PAGES + TIMES_THE_MEMORY * context->sim.memory.used / TOUCH_PAGE;
    while (history->count == MOST_WORK_KEPT || history->pages > most_pages)
        forget(history, 0);
    history->pages += (uint64_t)done.touches.page_count;
    history->kept[history->count++] = done;
    pthread_mutex_unlock(&history->lock);
}

void overlaps_forget_all(Context *context) {
    while (context->history.count)
        forget(&context->history, context->history.count - 1);
}
