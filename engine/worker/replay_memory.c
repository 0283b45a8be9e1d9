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
bool replay_read(const Device *device, const Job *job, int buffer, uint64_t offset, void *bytes, uint64_t size,
                 Error *error) {
    const CapturedBuffer *captured = job->buffers[buffer].captured;
    if (!device->ops->read(device->state, bytes, job->buffers[buffer].on_device.address + offset, size, error))
        return false;
    if (captured->holds_pointers || (!captured->is_typed && captured->contents.is_uniform))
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

static bool write_buffer(const Device *device, const Job *job, const JobBuffer *buffer, Error *error) {
    const CapturedBuffer *captured = buffer->captured;
    const DeviceBuffer *there = &buffer->on_device;
    if (buffer->is_input)
        return device->ops->write(device->state, there->address, buffer->array.data, there->size, error);
    if (captured->holds_poison && !job->bare && !device->ops->poison(device->state, there, POISON, error))
        return false;
    if (captured->contents.is_uniform && !captured->holds_pointers && !captured->symbol[0])
        return captured->holds_poison || device->ops->fill(device->state, there, captured->contents.word, error);
    uint32_t *chunk = must(malloc(CAPTURE_CHUNK));
    bool ok = true;
    for (uint64_t at = 0; ok && at < there->size; at += CAPTURE_CHUNK) {
        uint64_t size = there->size - at < CAPTURE_CHUNK ? there->size - at : CAPTURE_CHUNK;
        ok = blob_read(job->replay->place.folder, &captured->contents, at, chunk, size, error);
        to_this_run(job, (uint8_t *)chunk, ok && captured->holds_pointers ? size : 0);
        ok = ok && write_values(device, there->address + at, chunk, size, captured->holds_poison, error);
    }
    free(chunk);
    return ok;
}

// A pointer to memory that the program had freed must not reach a buffer that now lies there.
static void keep_dangling(const Job *job, uint8_t *bytes, uint64_t size) {
    static const uint64_t FAR_AWAY = (uint64_t)1 << 44;
    for (uint64_t at = 0, word = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        bool is_unknown = word > UINT32_MAX && capture_buffer_at(&job->replay->capture, word) < 0;
        for (int i = 0; is_unknown && i < job->buffer_count; i++)
            if (word - job->buffers[i].on_device.address < job->buffers[i].on_device.size)
                memcpy(bytes + at, &(uint64_t){word + FAR_AWAY}, sizeof word);
    }
}

bool replay_place(const Device *device, Store *store, Job *job, Error *error) {
    const Capture *capture = &job->replay->capture;
    for (int i = 0; i < job->buffer_count; i++) {
        JobBuffer *buffer = &job->buffers[i];
        buffer->on_device.unguarded |= job->bare;
        if (buffer->is_input
                ? !resident_place_input(device, store, job, i, error)
                : !buffer->on_device.address && !device->ops->allocate(device->state, &buffer->on_device, error))
            return false;
    }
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
