// memcpy and memset, with their 2D, asynchronous and symbol forms.
#include "cudart/transfer.h"
#include "profiler/estimate.h"
#include "sanitizer/touches.h"
#include "sim/written.h"

#include <inttypes.h>

// The driver sends so much from pageable memory along with the command. Any more passes through its buffers piece by
// piece, while the call waits.
enum { INLINE_BYTES = 64 * 1024 };

static void move_bytes(const Move *transfer) {
    for (size_t row = 0; row < transfer->height; row++) {
        uint8_t *to = transfer->to.host + row * transfer->to.pitch;
        if (transfer->from.host)
            memmove(to, transfer->from.host + row * transfer->from.pitch, transfer->width);
        else
            memset(to, transfer->value, transfer->width);
    }
}

static void note_written(const Move *transfer) {
    for (size_t row = 0; row < transfer->height; row++) {
        uint64_t to = (uintptr_t)transfer->to.pointer + row * transfer->to.pitch;
        if (transfer->from.on_device)
            memory_note_copied(&runtime.sim.memory, to, (uintptr_t)transfer->from.pointer + row * transfer->from.pitch,
                               transfer->width);
        else
            memory_note_written(&runtime.sim.memory, to, transfer->width);
    }
}

// No finding, since a correct program may copy a whole buffer and use a part. But it is how too small a grid shows.
static void note_unwritten_source(const Move *move) {
    static atomic_bool told;
    SimRegion region;
    if (told || !region_holding(move->from.pointer, &region) || !region.written)
        return;
    for (size_t row = 0; row < move->height; row++) {
        uint64_t start = (uintptr_t)move->from.pointer + row * move->from.pitch - region.address;
        const uint8_t *gap = memchr(region.written + start / WRITTEN_WORD, 0, move->width / WRITTEN_WORD);
        if (gap && !atomic_exchange(&told, true))
            record("note",
                   json_sprintf("a copy to the host takes memory that nothing has written, first at byte %s of "
                                "%s. If that should be a result: does the grid cover all the data?",
                                label_count((uint64_t)(gap - region.written) * WRITTEN_WORD).text, region.name));
    }
}

static void check_overlaps(const Work *work, const Stream *stream) {
    const Move *move = work->details;
    Touches touches = {0};
    for (size_t row = 0; row < move->height; row++) {
        if (!move->to.pageable)
            touches_add(&touches, ACCESS_WRITE, (uintptr_t)move->to.pointer + row * move->to.pitch, move->width,
                        (TouchPlace){0});
        if (move->from.pointer && !move->from.pageable)
            touches_add(&touches, ACCESS_READ, (uintptr_t)move->from.pointer + row * move->from.pitch, move->width,
                        (TouchPlace){0});
    }
    overlaps_check(work, stream, move->from.host ? "a copy" : "a memset", &touches);
}

static void run_transfer(Work *work, Stream *stream) {
    static const CopyKind kinds[2][2] = {{COPY_HOST_TO_HOST, COPY_HOST_TO_DEVICE},
                                         {COPY_DEVICE_TO_HOST, COPY_DEVICE_TO_DEVICE}};
    const Move *transfer = work->details;
    move_bytes(transfer);
    if (work->may_overlap)
        check_overlaps(work, stream);
    if (transfer->to.on_device)
        note_written(transfer);
    else if (transfer->from.on_device)
        note_unwritten_source(transfer);
    work->step->has_copy = transfer->from.host != NULL;
    work->step->copy = (CopyRecord){.kind = kinds[transfer->from.on_device][transfer->to.on_device],
                                    .pageable = transfer->pageable,
                                    .bytes = transfer->width * transfer->height,
                                    .activity.stream = stream->number};
}

static Step step_of(const Move *move, bool waits) {
    static const Transfer ways[2][2] = {{TRANSFER_ON_HOST, TRANSFER_TO_DEVICE}, {TRANSFER_TO_HOST, TRANSFER_ON_DEVICE}};
    static const StepKind kinds[2][2] = {{STEP_ON_HOST, STEP_TO_DEVICE}, {STEP_TO_HOST, STEP_ON_DEVICE}};
    const DeviceFacts *facts = &runtime.sim.facts;
    uint64_t bytes = move->width * move->height;
    bool from_device = move->from.on_device || !move->from.host, to_device = move->to.on_device,
         pinned = !move->from.pageable && !move->to.pageable;
    double microseconds = !move->from.host && to_device
                              ? estimate_fill(facts, bytes)
                              : estimate_copy(facts, ways[from_device][to_device], pinned, bytes);
    return (Step){.kind = kinds[from_device][to_device],
                  .holds_host = move->from.pageable && to_device ? bytes > INLINE_BYTES : waits,
                  .microseconds = runtime.times ? microseconds : -1};
}

static Status queue_transfer(Move transfer, Stream *stream, bool waits) {
    Work *work = work_new(run_transfer, sizeof transfer);
    Step step = step_of(&transfer, waits);
    size_t bytes = transfer.width * transfer.height;
    transfer.pageable = transfer.from.pageable || transfer.to.pageable;
    // Pageable memory is read before the call returns, however late the copy itself comes.
    if (!waits && transfer.from.pageable) {
        Side staged = {.pitch = transfer.width, .host = arena_alloc(&work->arena, bytes)};
        move_bytes(&(Move){staged, transfer.from, transfer.width, transfer.height, 0, false});
        transfer.from = staged;
    }
    *(Move *)work->details = transfer;
    Mark done = stream_add(stream, work, &step);
    return waits ? answer(mark_wait(done)) : SUCCESS;
}

static Status copy(Move t, int kind, void *handle, bool asynchronous) {
    ENTER_STREAM(stream, handle);
    if (kind < HOST_TO_HOST || kind > BY_ADDRESS)
        return refuse_plainly(INVALID_DIRECTION);
    if (!t.width || !t.height)
        return SUCCESS;
    Status status = transfer_check_copy(&t, kind);
    if (status)
        return status;
    // The host can see managed memory, so only a copy within memory that it cannot see may return early.
    bool hidden = t.to.host != t.to.pointer && t.from.host != t.from.pointer;
    return queue_transfer(t, stream, asynchronous ? t.to.pageable || (!t.to.on_device && !t.from.on_device) : !hidden);
}

static Move rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height) {
    return (Move){{.pointer = to, .pitch = to_pitch}, {.pointer = from, .pitch = from_pitch}, width, height, 0, false};
}

Status cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         int kind, void *stream) {
    return copy(rows(to, to_pitch, from, from_pitch, width, height), kind, stream, true);
}

Status cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                    int kind) {
    return copy(rows(to, to_pitch, from, from_pitch, width, height), kind, NULL, false);
}

Status cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream) {
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

Status cudaMemcpy(void *to, const void *from, size_t size, int kind) {
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

static Status set(void *to, size_t pitch, int value, size_t width, size_t height, void *handle, bool asynchronous) {
    ENTER_STREAM(stream, handle);
    Move transfer = {.to = {.pointer = to, .pitch = pitch}, .width = width, .height = height, .value = value};
    if (!width || !height)
        return SUCCESS;
    Status status = transfer_check_set(&transfer);
    if (status)
        return status;
    return queue_transfer(transfer, stream, !asynchronous && transfer.to.host == to);
}

Status cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, void *stream) {
    return set(to, pitch, value, width, height, stream, true);
}

Status cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    return set(to, pitch, value, width, height, NULL, false);
}

Status cudaMemsetAsync(void *to, int value, size_t size, void *stream) {
    return set(to, size, value, size, 1, stream, true);
}

Status cudaMemset(void *to, int value, size_t size) {
    return set(to, size, value, size, 1, NULL, false);
}

static Status copy_symbol(const void *symbol, size_t offset, const void *other, size_t size, int kind, int usual_kind,
                          void *stream, bool asynchronous) {
    ENTER();
    uint64_t address = 0, length = 0;
    if (!variable_of(symbol, &address, &length))
        return refuse_plainly(INVALID_SYMBOL);
    if (!range_holds(0, length, offset, size))
        return refuse(INVALID_VALUE,
                      "it copies %zu bytes at offset %zu, but the variable has only %" PRIu64
                      " bytes. Copy at most its sizeof",
                      size, offset, length);
    if (kind != usual_kind && kind != DEVICE_TO_DEVICE && kind != BY_ADDRESS)
        return refuse_plainly(INVALID_DIRECTION);
    void *variable = as_pointer(address + offset);
    bool inwards = usual_kind == HOST_TO_DEVICE;
    return copy(rows(inwards ? variable : (void *)other, size, inwards ? other : variable, size, size, 1), kind, stream,
                asynchronous);
}

Status cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, int kind,
                               void *stream) {
    return copy_symbol(symbol, offset, from, size, kind, HOST_TO_DEVICE, stream, true);
}

Status cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset, int kind) {
    return copy_symbol(symbol, offset, from, size, kind, HOST_TO_DEVICE, NULL, false);
}

Status cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, int kind, void *stream) {
    return copy_symbol(symbol, offset, to, size, kind, DEVICE_TO_HOST, stream, true);
}

Status cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, int kind) {
    return copy_symbol(symbol, offset, to, size, kind, DEVICE_TO_HOST, NULL, false);
}

Status cudaGetSymbolAddress(void **pointer, const void *symbol) {
    ENTER();
    uint64_t address = 0, size = 0;
    return variable_of(symbol, &address, &size) ? GIVE(pointer, as_pointer(address)) : refuse_plainly(INVALID_SYMBOL);
}

Status cudaGetSymbolSize(size_t *result, const void *symbol) {
    ENTER();
    uint64_t address = 0, size = 0;
    return variable_of(symbol, &address, &size) ? GIVE(result, size) : refuse_plainly(INVALID_SYMBOL);
}
