#include "context/context.h"

#include "base/file.h"
#include "sim/written.h"

enum { MOST_BUFFERS = 100000, LARGEST_PADDING = 16, LARGEST_ELEMENT = 64 };

// With the lock held, as for all that are static here. NULL for memory that the program has not allocated.
static Buffer *buffer_at(Context *context, uint64_t address) {
    Buffer **found = (Buffer **)table_find(&context->buffer_log.by_address, address);
    return found ? *found : NULL;
}

void buffer_log_allocated(Context *context, const SimRegion *region, int site, void *const *variable) {
    BufferLog *log = &context->buffer_log;
    if (!context->options.analyses || !site || region->borrowed)
        return;
    pthread_mutex_lock(&log->lock);
    if (log->count < MOST_BUFFERS) {
        Buffer *buffer = ARENA_NEW(&log->by_address.arena, Buffer, 1);
        Buffer **last = (Buffer **)table_get(&log->last_by_site, (uint64_t)site, sizeof(Buffer *));
        *buffer =
            (Buffer){.size = region->size, .site = site, .variable = variable, .is_shared = region->shared_with_host};
        if (*last) {
            (*last)->is_replaced = (*last)->variable == variable;
            (*last)->next_at = context->work_count;
        }
        *last = *(Buffer **)table_get(&log->by_address, region->address, sizeof(Buffer *)) = buffer;
        *ARENA_PUSH(&log->by_address.arena, log->buffers, log->count) = buffer;
    }
    pthread_mutex_unlock(&log->lock);
}

void buffer_log_freed(Context *context, uint64_t address) {
    pthread_mutex_lock(&context->buffer_log.lock);
    Buffer *buffer = buffer_at(context, address);
    if (buffer)
        buffer->is_freed = true;
    pthread_mutex_unlock(&context->buffer_log.lock);
}

static void note_use(Buffer *buffer, const Work *work) {
    buffer->last_use = work->serial > buffer->last_use ? work->serial : buffer->last_use;
    buffer->overwritten_at = 0;
}

static void note_consumed(Buffer *buffer) {
    buffer->is_consumed |= buffer->line != 0;
    buffer->is_unread = false;
}

// A pattern that later stores replace before anything reads it was only there to show what they leave out.
static void check_memset(Context *context, Buffer *buffer, const uint8_t *bytes, uint64_t size) {
    uint8_t pattern[sizeof(int)];
    memset(pattern, buffer->memset_value, sizeof pattern);
    if (!buffer->memset_at ||
        (buffer->is_written_since_memset && !(bytes && memmem(bytes, size, pattern, sizeof pattern))))
        return;
    remarks_on_memset(context, buffer);
    buffer->memset_at = 0;
}

static void note_kernels_write(BufferLog *log, Buffer *buffer, const Reached *reached, const Reach *reach) {
    const char *file = reached->writer->file ? reached->writer->file : "";
    if (!buffer->file || !text_is(buffer->file, file))
        buffer->file = arena_string(&log->by_address.arena, file);
    buffer->line = reached->writer->line;
    buffer->written_to = reached->written_to > buffer->written_to ? reached->written_to : buffer->written_to;
    buffer->write_widths |= reached->write_widths;
    buffer->may_be_partial |= reach->has_atomics || file_is_of_cub_or_thrust(file);
    buffer->is_unread = buffer->is_written_since_memset = true;
    for (int i = 0; i < reach->count; i++)
        buffer->has_siblings |= &reach->items[i] != reached && reach->items[i].writer;
}

void buffer_log_kernel(Context *context, const Work *work, const Reach *reach) {
    BufferLog *log = &context->buffer_log;
    pthread_mutex_lock(&log->lock);
    for (int i = 0; i < reach->count; i++) {
        const Reached *reached = &reach->items[i];
        Buffer *buffer = buffer_at(context, reached->address);
        log->has_output |= reached->writer && (!buffer || buffer->is_shared);
        if (!buffer)
            continue;
        note_use(buffer, work);
        buffer->is_kernels_input |= reached->read_widths != 0;
        if (reached->read_widths > 1 && buffer->memset_at) {
            check_memset(context, buffer, memory_host(&context->sim.memory, reached->address, buffer->size),
                         buffer->size);
            buffer->memset_at = 0;
        }
        if (reached->writer) {
            note_kernels_write(log, buffer, reached, reach);
        } else {
            note_consumed(buffer);
            buffer->short_copy.site = 0;
        }
    }
    pthread_mutex_unlock(&log->lock);
}

void buffer_log_library(Context *context, uint64_t address) {
    SimRegion region;
    if (!region_holding(context, as_pointer(address), &region))
        return;
    pthread_mutex_lock(&context->buffer_log.lock);
    Buffer *buffer = buffer_at(context, region.address);
    if (buffer) {
        note_consumed(buffer);
        buffer->last_use = context->work_count;
        buffer->overwritten_at = buffer->short_copy.site = buffer->memset_at = 0;
        buffer->may_be_partial = buffer->is_kernels_input = true;
    }
    pthread_mutex_unlock(&context->buffer_log.lock);
}

// The host's array has room for all the results, and the copy's size is what one of the usual slips makes of theirs: a
// count without sizeof, the sizeof of a pointer or of a narrower type, or a count that leaves a part out.
static bool is_short(const Buffer *buffer, const Move *move, uint64_t offset) {
    uint64_t bytes = move->width, all = buffer->written_to, element = buffer->write_widths & -buffer->write_widths;
    if (offset || move->height > 1 || !element || bytes >= all || bytes == element || move->to.held < all ||
        buffer->may_be_partial)
        return false;
    if (bytes * element == all || bytes % element)
        return true;
    bool fits_exactly = all == buffer->size && move->to.held == all;
    if (!fits_exactly || buffer->is_kernels_input)
        return fits_exactly && element == sizeof(double) && 2 * bytes == all;
    return bytes == sizeof(void *) || 4 * bytes >= all ||
           (all % bytes == 0 && all / bytes % element == 0 && all / bytes <= LARGEST_ELEMENT &&
            bytes > LARGEST_ELEMENT);
}

typedef struct {
    CopyNote open, last; // the gap that the search is in, and the one before
    uint64_t widest;     // of those before `open`
    int count;
} Gaps;

static Gaps find_gaps(const SimRegion *region, const Move *move, uint64_t offset) {
    Gaps gaps = {0};
    for (size_t row = 0; row < move->height; row++) {
        uint64_t first = (offset + row * move->from.pitch) / WRITTEN_WORD, words = move->width / WRITTEN_WORD;
        if (!gaps.open.bytes && !memchr(region->written + first, 0, words))
            continue;
        for (uint64_t word = first; word < first + words; word++) {
            if (!region->written[word]) {
                gaps.count += !gaps.open.bytes;
                gaps.open.offset = gaps.open.bytes ? gaps.open.offset : word * WRITTEN_WORD;
                gaps.open.bytes += WRITTEN_WORD;
            } else if (gaps.open.bytes) {
                gaps.widest = gaps.open.bytes > gaps.widest ? gaps.open.bytes : gaps.widest;
                gaps.last = gaps.open;
                gaps.open.bytes = 0;
            }
        }
    }
    return gaps;
}

// Gaps that repeat are padding, or a stencil's border. A lone one, or one at the end that is far wider, is work left
// undone.
static void note_unwritten(Buffer *buffer, const SimRegion *region, const Move *move, uint64_t offset) {
    if (!region->written || buffer->unwritten.site || buffer->may_be_partial)
        return;
    Gaps gaps = find_gaps(region, move, offset);
    CopyNote gap = gaps.open.bytes > 2 * gaps.widest ? gaps.open : gaps.count == 1 ? gaps.last : (CopyNote){0};
    bool has_members = buffer->write_widths & (buffer->write_widths - 1), is_all = gap.bytes >= move->width;
    bool may_be_padding = has_members || (!is_all && move->width <= LARGEST_ELEMENT);
    if (gap.bytes > (may_be_padding ? LARGEST_PADDING : 0) && !(region->pitch && move->height == 1 && buffer->line))
        buffer->unwritten = (CopyNote){move->site, gap.offset, gap.bytes};
}

static void note_copy_from(Context *context, Buffer *buffer, const SimRegion *region, const Move *move) {
    uint64_t offset = (uintptr_t)move->from.pointer - region->address;
    bool is_too_short = !move->to.on_device && is_short(buffer, move, offset);
    note_consumed(buffer);
    if (is_too_short)
        buffer->short_copy = (CopyNote){move->site, 0, move->width};
    context->buffer_log.fetches_input |= !move->to.on_device && buffer->is_kernels_input && !buffer->line;
    buffer->has_other_copies |= !is_too_short;
    check_memset(context, buffer, move->from.host, move->width);
    if (!move->to.on_device)
        note_unwritten(buffer, region, move, offset);
}

// Some bytes are the usual ways to get a very large or a very small number, or one that stands out.
static bool is_doubtful(int value) {
    static const uint8_t usual[] = {0x00, 0x1f, 0x3c, 0x3f, 0x55, 0x5a, 0x77, 0x7e, 0x7f};
    uint8_t byte = (uint8_t)value;
    if (value < INT8_MIN || value > UINT8_MAX)
        return (uint32_t)value != byte * 0x01010101U;
    return value < 0 ? value != -1 && value != INT8_MIN : byte <= INT8_MAX && !memchr(usual, byte, sizeof usual);
}

static void note_move_to(Context *context, Buffer *buffer, const Move *move, const Work *work) {
    bool is_memset = !move->from.host;
    note_use(buffer, work);
    buffer->is_written_since_memset = true;
    if (!is_memset && !move->from.on_device && buffer->is_unread) {
        buffer->overwritten_at = move->site;
        buffer->overwrites++;
    }
    if (!is_memset || move->value_size > 1 || move->width == 1 || !is_doubtful(move->value))
        return;
    buffer->memset_at = move->site;
    buffer->memset_value = move->value;
    buffer->is_written_since_memset = false;
    if (buffer->is_shared) // the host reads it unseen
        check_memset(context, buffer, NULL, 0);
}

void buffer_log_transfer(Context *context, const Work *work, const Move *move) {
    BufferLog *log = &context->buffer_log;
    SimRegion region;
    if (!context->options.analyses)
        return;
    pthread_mutex_lock(&log->lock);
    Buffer *from = region_holding(context, move->from.pointer, &region) ? buffer_at(context, region.address) : NULL;
    if (from) {
        note_use(from, work);
        note_copy_from(context, from, &region, move);
    }
    Buffer *to = region_holding(context, move->to.pointer, &region) ? buffer_at(context, region.address) : NULL;
    if (to)
        note_move_to(context, to, move, work);
    if (move->from.on_device && !move->to.on_device) {
        log->has_output = true;
        if (move->width == sizeof(uint32_t) || move->width == sizeof(uint64_t))
            memcpy(&log->counts[log->count_total++ % COUNTS_KEPT], move->from.host, sizeof(uint32_t));
    }
    pthread_mutex_unlock(&log->lock);
}

void buffer_log_close(BufferLog *log) {
    table_free(&log->by_address);
    table_free(&log->last_by_site);
}
