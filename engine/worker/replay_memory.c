// A capture's memory on a device. Its buffers lie elsewhere than in the program, so pointers are translated.
#include "worker/execute.h"
#include "worker/replay.h"

static void to_this_run(const Job *job, uint8_t *bytes, uint64_t size) {
    const Capture *capture = &job->replay->capture;
    for (uint64_t at = 0, word = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        int index = word > UINT32_MAX ? capture_buffer_at(capture, word) : -1;
        word += index < 0 ? 0 : job->buffers[index].on_device.address - capture->buffers[index].address;
        memcpy(bytes + at, &word, sizeof word);
    }
}

static void to_the_programs(const Job *job, uint8_t *bytes, uint64_t size) {
    for (uint64_t at = 0, word = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        for (const JobBuffer *buffer = job->buffers; word > UINT32_MAX && buffer < job->buffers + job->buffer_count;
             buffer++) {
            if (word - buffer->on_device.address > buffer->on_device.size)
                continue;
            word += buffer->captured->address - buffer->on_device.address;
            memcpy(bytes + at, &word, sizeof word);
            break;
        }
    }
}

// A kernel may also leave pointers where there were none, unless the buffer's type rules that out.
bool replay_may_hold_pointers(const CapturedBuffer *buffer) {
    return buffer->holds_pointers || (!buffer->is_typed && buffer->contents.is_uniform);
}

bool replay_read(const Device *device, const Job *job, int buffer, uint64_t offset, void *bytes, uint64_t size,
                 Error *error) {
    const CapturedBuffer *captured = job->buffers[buffer].captured;
    if (!device->ops->read(device->state, bytes, job->buffers[buffer].on_device.address + offset, size, error))
        return false;
    if (replay_may_hold_pointers(captured))
        to_the_programs(job, bytes, size);
    return true;
}

// The words that had no value in the program are left as they are, so that they have none here either.
static bool write_values(const Device *device, uint64_t address, const uint32_t *words, uint64_t size,
                         bool holds_poison, Error *error) {
    uint64_t count = holds_poison ? size / sizeof *words : 0;
    for (uint64_t first = 0, end = 0; first * sizeof *words < size; first = end) {
        while (first < count && words[first] == POISON)
            first++;
        for (end = first; end < count && words[end] != POISON;)
            end++;
        uint64_t length = (end == count ? size : end * sizeof *words) - first * sizeof *words;
        if (length && !device->ops->write(device->state, address + first * sizeof *words, words + first, length, error))
            return false;
        if (end == count)
            break;
    }
    return true;
}

typedef struct {
    Replay *replay;
    const CapturedBuffer *buffer;
} Gap;

// Another device rounds otherwise, and a race may end otherwise.
static bool remake_gap(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    const Gap *gap = context;
    Replay *replay = gap->replay;
    if (!remake_read(replay->remake, gap->buffer->left_by, gap->buffer->address, offset, bytes, size, error))
        return false;
    replay->has_other_inputs |= !blob_piece_is(replay->place.folder, &gap->buffer->contents, offset, bytes);
    return true;
}

// With zeros, as the safest values for a buffer that turns out to be an input, or with ones if it holds only zeros.
static void clear_values(const CapturedBuffer *captured, uint32_t *words, uint64_t size) {
    static const uint32_t REAL_ONE = 0x3f800000;
    bool holds_zeros = captured->contents.is_uniform && !captured->contents.word;
    uint32_t word = !holds_zeros ? 0 : element_is_real(captured->type) ? REAL_ONE : 1;
    for (uint64_t i = 0; i * sizeof *words < size; i++)
        words[i] = captured->holds_poison && words[i] == POISON ? POISON : word;
}

static bool write_buffer(const Device *device, const Job *job, const JobBuffer *buffer, Error *error) {
    const CapturedBuffer *captured = buffer->captured;
    const DeviceBuffer *there = &buffer->on_device;
    const char *folder = job->replay->place.folder;
    bool is_plain = !captured->holds_pointers && !captured->symbol[0],
         holds_poison = captured->holds_poison && !job->replay->is_remaking,
         is_cleared = replay_clears(job->replay, (int)(buffer - job->buffers));
    if (buffer->is_input)
        return device->ops->write(device->state, there->address, buffer->array.data, there->size, error);
    if (holds_poison && !job->bare && !device->ops->poison(device->state, there, POISON, error))
        return false;
    if (captured->contents.is_uniform && is_plain && !is_cleared)
        return holds_poison || device->ops->fill(device->state, there, captured->contents.word, error);
    uint32_t *piece = must(malloc(BLOB_PIECE));
    bool ok = true;
    for (uint64_t at = 0; ok && at < there->size; at += BLOB_PIECE) {
        uint64_t size = blob_piece_size(there->size, at);
        if (job->replay->is_remaking && is_plain && blob_piece_is_gap(folder, &captured->contents, at))
            continue;
        ok = blob_read_with(folder, &captured->contents, remake_gap, &(Gap){job->replay, captured}, at, piece, size,
                            error);
        to_this_run(job, (uint8_t *)piece, ok && captured->holds_pointers ? size : 0);
        clear_values(captured, piece, ok && is_cleared ? size : 0);
        ok = ok && write_values(device, there->address + at, piece, size, holds_poison, error);
    }
    free(piece);
    return ok;
}

static bool is_in_use(const Job *job, uint64_t address) {
    const Remake *remake = job->replay->remake;
    bool is_inside = false;
    for (int i = 0; i < job->buffer_count; i++)
        is_inside |= address - job->buffers[i].on_device.address < job->buffers[i].on_device.size;
    for (int i = 0; i < remake->count; i++)
        is_inside |= address - remake->buffers[i].on_device.address < remake->buffers[i].on_device.size;
    return is_inside;
}

// A pointer to memory that the program had freed must not reach a buffer that now lies there.
static void keep_dangling(const Job *job, uint8_t *bytes, uint64_t size) {
    static const uint64_t FAR_AWAY = (uint64_t)1 << 44;
    for (uint64_t at = 0, word = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word > UINT32_MAX && capture_buffer_at(&job->replay->capture, word) < 0 && is_in_use(job, word))
            memcpy(bytes + at, &(uint64_t){word + FAR_AWAY}, sizeof word);
    }
}

bool replay_place(const Device *device, Store *store, Job *job, Control *control, Error *error) {
    job->replay->remake = &store->remake;
    remake_open(&store->remake, device, job->replay->place, control, job->lock_step);
    for (int i = 0; i < job->buffer_count; i++) {
        JobBuffer *buffer = &job->buffers[i];
        buffer->on_device.unguarded |= job->bare;
        if (buffer->is_input
                ? !resident_place_input(device, store, job, i, error)
                : !buffer->on_device.address && !device->ops->allocate(device->state, &buffer->on_device, error))
            return false;
    }
    return replay_write(device, job, error);
}

bool replay_write(const Device *device, Job *job, Error *error) {
    const Capture *capture = &job->replay->capture;
    for (const JobBuffer *buffer = job->buffers; buffer < job->buffers + job->buffer_count; buffer++)
        if (!buffer->is_input && !write_buffer(device, job, buffer, error))
            return false;
    memcpy(job->replay->arguments, capture->arguments, sizeof capture->arguments);
    for (int i = 0; i < capture->argument_count; i++) {
        uint32_t start = capture_argument_start(capture, i);
        keep_dangling(job, job->replay->arguments + start, capture->argument_ends[i] - start);
        to_this_run(job, job->replay->arguments + start, capture->argument_ends[i] - start);
    }
    return true;
}

bool replay_restore(const Device *device, const Job *job, Error *error) {
    for (int i = 0; i < job->buffer_count; i++)
        if ((job->buffers[i].is_changed || replay_changes(job->replay, i)) &&
            !write_buffer(device, job, &job->buffers[i], error))
            return false;
    return true;
}
