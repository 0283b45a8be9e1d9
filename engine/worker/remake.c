#include "worker/remake.h"

#include "worker/execute.h"
#include "worker/replay.h"

enum { MEMORY_SHARE = 8 }; // at most this part of a GPU's memory is taken, since the program may still need it

// The launches to replay, by their turn.
typedef struct {
    Arena arena;
    Replay *replays[MOST_CAPTURES];
} Chain;

bool remake_fits(const Device *device, uint64_t bytes) {
    return device->ops->uses_host_memory || bytes <= device->facts.memory / MEMORY_SHARE;
}

void remake_release(Remake *remake) {
    for (int i = 0; remake->device && i < remake->count; i++)
        if (remake->buffers[i].on_device.address &&
            remake->device->ops->attach(remake->device->state, remake->control, &(Error){0}))
            remake->device->ops->release(remake->device->state, &remake->buffers[i].on_device);
    arena_free(&remake->arena);
    *remake = (Remake){0};
}

void remake_open(Remake *remake, const Device *device, RecordingPlace place, Control *control, bool lock_step) {
    if (!remake->device || !text_is(place.folder, remake->place.folder) || !text_is(place.name, remake->place.name)) {
        remake_release(remake);
        remake->place.folder = arena_string(&remake->arena, place.folder);
        remake->place.name = arena_string(&remake->arena, place.name);
    }
    remake->device = device;
    remake->control = control;
    remake->lock_step = lock_step;
}

// The pointer holds until the next call.
static RemadeBuffer *buffer_at(Remake *remake, uint64_t address) {
    for (int i = 0; i < remake->count; i++)
        if (remake->buffers[i].address == address)
            return &remake->buffers[i];
    *ARENA_PUSH(&remake->arena, remake->buffers, remake->count) = (RemadeBuffer){.address = address};
    return &remake->buffers[remake->count - 1];
}

static bool is_lacking(Remake *remake, const CapturedBuffer *buffer) {
    return buffer->left_by && buffer_at(remake, buffer->address)->left_by != buffer->left_by;
}

static bool add_to_chain(Remake *remake, Chain *chain, uint64_t launch, Error *error) {
    for (int turn = 0; turn < MOST_CAPTURES; turn++)
        if (chain->replays[turn] && chain->replays[turn]->capture.number == launch)
            return true;
    Replay *replay = ARENA_NEW(&chain->arena, Replay, 1);
    const Capture *capture = &replay->capture;
    if (!capture_read(remake->place, launch, &replay->capture))
        return FAIL_AS_GONE(error);
    replay->place = remake->place;
    replay->remake = remake;
    replay->is_remaking = true;
    chain->replays[capture->turn] = replay;
    for (const CapturedBuffer *buffer = capture->buffers; buffer < capture->buffers + capture->buffer_count; buffer++)
        if (is_lacking(remake, buffer) && !add_to_chain(remake, chain, buffer->left_by, error))
            return false;
    return true;
}

static bool place_buffer(Remake *remake, const Job *job, JobBuffer *buffer, Error *error) {
    const Device *device = remake->device;
    DeviceBuffer *kept = &buffer_at(remake, buffer->captured->address)->on_device;
    if (kept->size != buffer->on_device.size) {
        if (kept->address)
            device->ops->release(device->state, kept);
        *kept = (DeviceBuffer){0};
        DeviceBuffer new = {arena_string(&remake->arena, buffer->array.name), buffer->on_device.size,
                            .element_size = 1};
        Job alone = {.buffers = buffer, .buffer_count = 1, .steps = job->steps};
        if (!room_check(device, &alone, 0, 0, error) || !device->ops->allocate(device->state, &new, error))
            return false;
        *kept = new;
    }
    if (!buffer->captured->symbol[0])
        buffer->on_device = *kept;
    return true;
}

// A variable goes with its module, and pointers are kept as the program would see them.
static bool keep_buffer(Remake *remake, const Job *job, int index, Error *error) {
    const Device *device = remake->device;
    const CapturedBuffer *captured = job->buffers[index].captured;
    RemadeBuffer *kept = buffer_at(remake, captured->address);
    uint8_t *piece = captured->symbol[0] || replay_may_hold_pointers(captured) ? must(malloc(BLOB_PIECE)) : NULL;
    bool ok = device->ops->check_bounds(device->state, &job->buffers[index].on_device, error);
    for (uint64_t at = 0; ok && piece && at < kept->on_device.size; at += BLOB_PIECE) {
        uint64_t size = blob_piece_size(kept->on_device.size, at);
        ok = replay_read(device, job, index, at, piece, size, error) &&
             device->ops->write(device->state, kept->on_device.address + at, piece, size, error);
    }
    free(piece);
    kept->left_by = ok ? job->replay->capture.number : 0;
    return ok;
}

static bool run_launch(Remake *remake, Replay *replay, Error *error) {
    const Device *device = remake->device;
    Job job = {.replay = replay, .lock_step = remake->lock_step};
    void *module = NULL;
    replay_fill_job(device, &job);
    bool ok = capture_can_be_replayed(&replay->capture, error) && replay_load(device, &job, &module, error);
    for (int i = 0; ok && i < job.buffer_count; i++)
        ok = place_buffer(remake, &job, &job.buffers[i], error);
    ok = ok && replay_write(device, &job, error);
    for (int i = 0; i < job.buffer_count; i++)
        buffer_at(remake, job.buffers[i].captured->address)->left_by = 0;
    ok = ok && steps_watch(device, &job, NULL, NULL, remake->control, error);
    for (int i = 0; ok && i < job.buffer_count; i++)
        ok = keep_buffer(remake, &job, i, error);
    if (module)
        device->ops->unload(device->state, module);
    job_free(&job);
    remake->has_failed |= !ok;
    if (ok || error->kind == ERROR_STOPPED)
        return ok;
    // It is no fault of the launch that needs the memory.
    return FAIL(error, ERROR_UNAVAILABLE, "this launch needs what launch %s leaves, and the replay of that fails: %s",
                label_count(replay->capture.number).text, error_line(error).text);
}

// A launch of the chain may overwrite what a later one was to find there. The chain then ends early.
static bool run_chain(Remake *remake, uint64_t launch, Error *error) {
    Chain chain = {0};
    bool ok = add_to_chain(remake, &chain, launch, error), is_whole = true;
    for (int turn = 0; ok && is_whole && turn < MOST_CAPTURES; turn++) {
        Replay *replay = chain.replays[turn];
        for (int i = 0; replay && i < replay->capture.buffer_count; i++)
            is_whole &= !is_lacking(remake, &replay->capture.buffers[i]);
        ok = !replay || !is_whole || run_launch(remake, replay, error);
    }
    arena_free(&chain.arena);
    return ok;
}

// From nothing every chain comes to its end, since a gap is left by the last launch that has had the buffer.
bool remake_read(Remake *remake, uint64_t launch, uint64_t address, uint64_t offset, void *bytes, uint64_t size,
                 Error *error) {
    for (int attempt = 0; attempt < 2 && buffer_at(remake, address)->left_by != launch; attempt++) {
        for (int i = 0; attempt && i < remake->count; i++)
            remake->buffers[i].left_by = 0;
        Phase phase = remake->control->phase;
        if (!run_chain(remake, launch, error))
            return false;
        control_begin(remake->control, phase, 0);
    }
    const RemadeBuffer *kept = buffer_at(remake, address);
    if (kept->left_by != launch || offset + size > kept->on_device.size)
        return FAIL_AS_GONE(error);
    return remake->device->ops->read(remake->device->state, bytes, kept->on_device.address + offset, size, error);
}

typedef struct {
    Remake *remake;
    uint64_t launch, address;
} Errand;

static void *make(void *context) {
    const Errand *errand = context;
    Remake *remake = errand->remake;
    Error error;
    if (remake->device->ops->attach(remake->device->state, remake->control, &error))
        remake_read(remake, errand->launch, errand->address, 0, &(char){0}, 1, &error);
    return NULL;
}

// The caller is the receiver's thread, whose stack is too small for a job.
bool remake_read_while_recording(void *context, uint64_t memory, uint64_t launch, uint64_t address, uint64_t offset,
                                 void *bytes, uint64_t size) {
    Remake *remake = context;
    Errand errand = {remake, launch, address};
    pthread_t thread;
    Error error;
    if (buffer_at(remake, address)->left_by != launch && remake_fits(remake->device, memory) &&
        job_start_thread(&thread, make, &errand, &error))
        pthread_join(thread, NULL);
    return buffer_at(remake, address)->left_by == launch &&
           remake->device->ops->attach(remake->device->state, remake->control, &error) &&
           remake_read(remake, launch, address, offset, bytes, size, &error);
}
