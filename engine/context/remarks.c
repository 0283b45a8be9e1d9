// Remarks on what a program has done with its allocations. Each has a correct use too, so each asks for signs that this
// is none.
#include "context/context.h"

#include "report/site_names.h"

#include <stdio.h>

enum { FEWEST_REPLACED = 4, FEWEST_ABANDONED = 16, LARGEST_ELEMENT = 64 };

#define SAY(remark, ...) text_print((remark).message, sizeof(remark).message, __VA_ARGS__)

static Finding remark_at(MessageId id, int site, const Buffer *buffer) {
    return finding_at_site(id, site, site_mark(SITE_NAME, buffer->site).text);
}

static void record_with_writer(Context *context, Finding *remark, const Buffer *buffer) {
    remark->other_line = buffer->line;
    snprintf(remark->other_file, sizeof remark->other_file, "%s", buffer->line ? buffer->file : "");
    context_record_finding(context, remark);
}

void remarks_on_memset(Context *context, const Buffer *buffer) {
    Finding remark = remark_at(MESSAGE_MEMSET_VALUE, buffer->memset_at, buffer);
    uint8_t byte = (uint8_t)buffer->memset_value;
    remark.has_index = true; // for exec/host_findings.c, which takes it out
    remark.index = buffer->memset_value;
    SAY(remark,
        M_("a memset sets each byte of %s, and not each element, so with the value %d an int becomes %d. To give the "
           "elements a value, copy them from the host or set them in a kernel."),
        remark.buffer, buffer->memset_value, (int)(byte * 0x01010101U));
    context_record_finding(context, &remark);
}

// A program that measures time may run kernels and copies for their time alone.
static bool is_timed(const Context *context) {
    return context->has_timing_events || context->buffer_log.reads_clock || context->buffer_log.is_of_script;
}

static bool is_warm_up(const BufferLog *log, const Buffer *buffer) {
    for (int i = 0; i < log->count; i++) {
        const Buffer *other = log->buffers[i];
        if (other->line == buffer->line && (other->is_consumed || other->is_shared))
            return true;
    }
    return false;
}

static void on_unread(Context *context, const Buffer *buffer) {
    const BufferLog *log = &context->buffer_log;
    if (!buffer->line || buffer->is_consumed || buffer->is_shared || log->has_refusal)
        return;
    bool wants_results = !is_timed(context) || (log->fetches_input && !buffer->is_kernels_input);
    if (buffer->overwritten_at && !(is_timed(context) && buffer->overwrites > 1)) {
        Finding remark = remark_at(MESSAGE_OVERWRITTEN_RESULT, buffer->overwritten_at, buffer);
        SAY(remark,
            M_("this copy from the host overwrites what a kernel has written to %s, and nothing ever reads either. If "
               "it "
               "is meant to fetch the results, it goes the wrong way: the host's array comes first, with "
               "cudaMemcpyDeviceToHost."),
            remark.buffer);
        record_with_writer(context, &remark, buffer);
    } else if (wants_results && !context->settings.has_printed && !(buffer->has_siblings && log->has_output) &&
               !is_warm_up(log, buffer)) {
        Finding remark = remark_at(MESSAGE_UNREAD_RESULT, 0, buffer);
        remark.line = buffer->line;
        snprintf(remark.file, sizeof remark.file, "%s", buffer->file);
        SAY(remark,
            M_("a kernel writes %s, and no copy or later kernel reads the results. If the host needs them, copy "
               "them back from this buffer."),
            remark.buffer);
        context_record_finding(context, &remark);
    }
}

static void on_short_copy(Context *context, const Buffer *buffer) {
    if (!buffer->short_copy.site || buffer->has_other_copies)
        return;
    Finding remark = remark_at(MESSAGE_SHORT_COPY, buffer->short_copy.site, buffer);
    SAY(remark,
        M_("this copy fetches only %s of the %s bytes that a kernel has written to %s, though the host's array has "
           "room "
           "for all, and nothing ever reads the rest. A size is in bytes: the number of all elements times the size "
           "of one."),
        label_count(buffer->short_copy.bytes).text, label_count(buffer->written_to).text, remark.buffer);
    record_with_writer(context, &remark, buffer);
}

// The host has fetched a number that can be the count of the elements before the gap, and so knows where they end.
static bool is_counted(const BufferLog *log, uint64_t bytes) {
    for (unsigned i = 0; i < COUNTS_KEPT && i < log->count_total; i++)
        if (log->counts[i] ? bytes % log->counts[i] == 0 && bytes && bytes / log->counts[i] <= LARGEST_ELEMENT : !bytes)
            return true;
    return false;
}

static void on_unwritten(Context *context, const Buffer *buffer) {
    const CopyNote *gap = &buffer->unwritten;
    if (!gap->site || (!buffer->line && is_timed(context)) || is_counted(&context->buffer_log, gap->offset))
        return;
    Finding remark = remark_at(MESSAGE_UNWRITTEN_COPY, gap->site, buffer);
    SAY(remark, M_("this copy to the host takes %s bytes that nothing has written, from byte %s of %s.") " %s",
        label_count(gap->bytes).text, label_count(gap->offset).text, remark.buffer,
        buffer->line ? M_("If they should be results, check that the grid and the kernel's indices cover all the data.")
                     : M_("No kernel has written to it. If it should hold results, check which buffer the kernel gets, "
                          "and that the kernel runs before the copy."));
    record_with_writer(context, &remark, buffer);
}

// What is in use until the program ends need not be freed. These were used, and never again once their line had
// made the next. If each has a variable of its own, as in objects on the heap, they may be a set that is kept on
// purpose, so it takes more of them.
static void on_leaks(Context *context) {
    typedef struct {
        uint64_t unfreed, bytes, abandoned, replaced;
    } Pile;
    const BufferLog *log = &context->buffer_log;
    Table piles = {0};
    for (int i = 0; i < log->count; i++) {
        const Buffer *buffer = log->buffers[i];
        Pile *pile = table_get(&piles, (uint64_t)buffer->site, sizeof *pile);
        pile->unfreed += !buffer->is_freed;
        pile->bytes += buffer->is_freed ? 0 : buffer->size;
        bool is_abandoned = !buffer->is_freed && buffer->last_use && buffer->last_use <= buffer->next_at;
        pile->abandoned += is_abandoned;
        pile->replaced += is_abandoned && buffer->is_replaced;
    }
    for (int i = 0; i < log->count; i++) {
        Pile *pile = table_find(&piles, (uint64_t)log->buffers[i]->site);
        if (pile->replaced < FEWEST_REPLACED && pile->abandoned < FEWEST_ABANDONED)
            continue;
        Finding remark = remark_at(MESSAGE_MEMORY_LEAK, log->buffers[i]->site, log->buffers[i]);
        SAY(remark,
            M_("%s allocations from this line are never freed, %s in all, so a longer run would use up the memory. "
               "Free "
               "%s after its last use, or allocate it once and use it again."),
            label_count(pile->unfreed).text, label_bytes((double)pile->bytes).text, remark.buffer);
        context_record_finding(context, &remark);
        *pile = (Pile){0};
    }
    table_free(&piles);
}

// After a fault the program's course is no longer what its author meant.
void remarks_finish(Context *context) {
    enum { MOST_JUDGED = 10000 };
    BufferLog *log = &context->buffer_log;
    if (context->fault || context->options.skips_kernels)
        return;
    pthread_mutex_lock(&log->lock);
    for (int i = 0; i < log->count && i < MOST_JUDGED; i++) {
        // What a race has left unread or unwritten needs no word of its own.
        if (overlaps_has_race(context, site_mark(SITE_NAME, log->buffers[i]->site).text))
            continue;
        on_unread(context, log->buffers[i]);
        on_short_copy(context, log->buffers[i]);
        on_unwritten(context, log->buffers[i]);
    }
    if (!log->is_of_script)
        on_leaks(context);
    pthread_mutex_unlock(&log->lock);
}
