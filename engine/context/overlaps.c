#include "context/context.h"

#include <inttypes.h>
#include <stdio.h>

// Beyond MOST_WORK_KEPT and these, the oldest work is forgotten. The pages may add up to a few times the device memory
// in use.
enum { SPARE_PAGES = 1 << 14, TIMES_THE_MEMORY = 4 };

static bool precedes(const DoneWork *done, const VectorClock *later) {
    return done->after.serial[done->stream % STREAM_SLOTS] <= later->serial[done->stream % STREAM_SLOTS];
}

static Label stream_label(int number) {
    Label label = {"the default stream"};
    if (number)
        snprintf(label.text, sizeof label.text, "stream %d", number);
    return label;
}

// The finding stands at a kernel's line, and at the reading one if both are kernels.
static void report(Context *context, const DoneWork *const pair[2], Overlap overlap) {
    static const char *const verbs[] = {"reads", "writes", "updates"};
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
    snprintf(finding.summary, sizeof finding.summary, "line %d races with another stream", place.line);
    snprintf(finding.message, sizeof finding.message,
             "a kernel in %s %s %s[%" PRId64 "], which %s in %s %s, and nothing orders the two. Work in different "
             "streams may run in any order, or at once. Put both in one stream, or record an event after the first and "
             "let the other stream wait for it with cudaStreamWaitEvent.",
             stream_label(pair[own]->stream).text, verbs[overlap.accesses[own]], region.name, finding.index,
             pair[!own]->what, stream_label(pair[!own]->stream).text, verbs[overlap.accesses[!own]]);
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
    DoneWork done = {*touches, work->happened, stream->number, what};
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
