#include "context/context.h"
#include "profiler/estimate.h"

// The driver sends so much from pageable memory along with the command. Any more passes through its buffers piece by
// piece, while the call waits.
enum { INLINE_BYTES = 64 * 1024, LAST_PIECE_BYTES = 1 << 20 };

enum { LARGEST_COMPARED = 16 << 20 }; // the values of a larger copy are not kept, to compare with another stream's

static size_t within_array(const Side *side, size_t row, size_t width) {
    uint64_t left = side->held > row * side->pitch ? side->held - row * side->pitch : 0;
    return side->overruns && left < width ? left : width;
}

static void move_bytes(const Move *transfer) {
    for (size_t row = 0; row < transfer->height; row++) {
        uint8_t *to = transfer->to.host + row * transfer->to.pitch;
        if (transfer->from.host)
            memmove(to, transfer->from.host + row * transfer->from.pitch,
                    within_array(&transfer->to, row, within_array(&transfer->from, row, transfer->width)));
        else if (transfer->value_size > 1)
            for (size_t at = 0; at < transfer->width; at += (size_t)transfer->value_size)
                memcpy(to + at, &transfer->value, (size_t)transfer->value_size);
        else
            memset(to, transfer->value, transfer->width);
    }
}

static void note_written(Context *context, const Move *transfer) {
    for (size_t row = 0; row < transfer->height; row++) {
        uint64_t to = (uintptr_t)transfer->to.pointer + row * transfer->to.pitch;
        if (transfer->from.on_device)
            memory_note_copied(&context->sim.memory, to, (uintptr_t)transfer->from.pointer + row * transfer->from.pitch,
                               transfer->width);
        else if (transfer->to.on_device)
            memory_note_written(&context->sim.memory, to, transfer->width);
    }
}

// Another stream may have written the destination again by now, so the values are taken from the source.
static void add_stores(Touches *touches, const Move *move, size_t row) {
    uint64_t to = (uintptr_t)move->to.pointer + row * move->to.pitch;
    uint8_t filled[TOUCH_PAGE];
    if (move->from.overruns) {
        touches_add(touches, ACCESS_WRITE, to, move->width, (TouchPlace){0});
    } else if (move->from.host) {
        touches_add_store(touches, to, move->width, move->from.host + row * move->from.pitch, (TouchPlace){0});
    } else {
        size_t length = move->width < sizeof filled ? move->width : sizeof filled;
        move_bytes(&(Move){
            .to.host = filled, .width = length, .height = 1, .value = move->value, .value_size = move->value_size});
        for (size_t at = 0; at < move->width; at += length)
            touches_add_store(touches, to + at, move->width - at < length ? move->width - at : length, filled,
                              (TouchPlace){0});
    }
}

static void check_overlaps(const Work *work, const Stream *stream) {
    const Move *move = work->details;
    Touches touches = {.drops_values = !work->may_overlap || move->width * move->height > LARGEST_COMPARED};
    for (size_t row = 0; row < move->height; row++) {
        if (!move->to.pageable)
            add_stores(&touches, move, row);
        if (move->from.pointer && !move->from.pageable)
            touches_add(&touches, ACCESS_READ, (uintptr_t)move->from.pointer + row * move->from.pitch, move->width,
                        (TouchPlace){0});
    }
    overlaps_check(work, stream,
                   (WorkDone){move->from.host ? M_("a copy") : M_("a memset"), move->site, move->lands_late, false},
                   &touches);
}

// A stream that does not wait for it may be created later, and by then only its end can be on the way.
static void keep_last_piece(const Work *work, const Stream *stream) {
    const Move *move = work->details;
    Touches touches = {0};
    size_t size = move->width < LAST_PIECE_BYTES ? move->width : LAST_PIECE_BYTES;
    touches_add(&touches, ACCESS_WRITE,
                (uintptr_t)move->to.pointer + (move->height - 1) * move->to.pitch + move->width - size, size,
                (TouchPlace){0});
    overlaps_check(work, stream, (WorkDone){M_("a copy"), move->site, true, false}, &touches);
}

static void run_transfer(Work *work, Stream *stream) {
    static const CopyKind kinds[2][2] = {{COPY_HOST_TO_HOST, COPY_HOST_TO_DEVICE},
                                         {COPY_DEVICE_TO_HOST, COPY_DEVICE_TO_DEVICE}};
    Context *context = stream->context;
    const Move *transfer = work->details;
    move_bytes(transfer);
    if (work->may_overlap || work->may_meet_host)
        check_overlaps(work, stream);
    else if (transfer->lands_late && context->options.analyses)
        keep_last_piece(work, stream);
    note_written(context, transfer);
    context_record_garbage(context, false);
    buffer_log_transfer(context, work, transfer);
    work->step->has_copy = transfer->from.host != NULL;
    work->step->copy = (CopyRecord){.kind = kinds[transfer->from.on_device][transfer->to.on_device],
                                    .pageable = transfer->pageable,
                                    .bytes = transfer->width * transfer->height,
                                    .activity.stream = stream->number};
}

static Step step_of(Context *context, const Move *move, bool waits) {
    static const Transfer ways[2][2] = {{TRANSFER_ON_HOST, TRANSFER_TO_DEVICE}, {TRANSFER_TO_HOST, TRANSFER_ON_DEVICE}};
    static const StepKind kinds[2][2] = {{STEP_ON_HOST, STEP_TO_DEVICE}, {STEP_TO_HOST, STEP_ON_DEVICE}};
    const DeviceFacts *facts = &context->sim.facts;
    uint64_t bytes = move->width * move->height;
    bool from_device = move->from.on_device || !move->from.host, to_device = move->to.on_device,
         pinned = !move->from.pageable && !move->to.pageable;
    double microseconds = !move->from.host && to_device
                              ? estimate_fill(facts, bytes)
                              : estimate_copy(facts, ways[from_device][to_device], pinned, bytes);
    return (Step){.kind = kinds[from_device][to_device],
                  .holds_host = move->from.pageable && to_device ? bytes > INLINE_BYTES : waits,
                  .microseconds = context->times ? microseconds : -1};
}

// The memory may have been freed since the graph was made.
static Status renew_transfer(Work *work, Context *context, Step *step) {
    Move *move = work->details;
    Status status =
        move->from.pointer ? transfer_check_copy(context, move, BY_ADDRESS) : transfer_check_set(context, move);
    if (!status)
        *step = step_of(context, move, false);
    return status;
}

static bool is_shared(const Side *side) {
    return side->pointer && !side->pageable && side->host == side->pointer;
}

static Status queue_transfer(Move transfer, Stream *stream, bool waits) {
    Work *work = work_new(run_transfer, sizeof transfer);
    work->type = transfer.from.pointer ? NODE_COPY : NODE_MEMSET;
    work->renew = renew_transfer;
    Step step = step_of(stream->context, &transfer, waits);
    size_t bytes = transfer.width * transfer.height;
    transfer.pageable = transfer.from.pageable || transfer.to.pageable;
    transfer.site = stream->context->options.analyses ? context_call_site(stream->context, NULL) : 0;
    transfer.lands_late = waits && transfer.from.pageable && !transfer.to.pageable && !is_shared(&transfer.to);
    work->stays_on_device = !is_shared(&transfer.to) && !is_shared(&transfer.from);
    // Pageable memory is read before the call returns, however late the copy itself comes. A graph reads it when it
    // runs.
    if (!waits && transfer.from.pageable && !stream_keeps_work(stream)) {
        Side staged = {.pitch = transfer.width, .host = arena_alloc(&work->arena, bytes)};
        move_bytes(&(Move){.to = staged, .from = transfer.from, .width = transfer.width, .height = transfer.height});
        transfer.from = staged;
    }
    *(Move *)work->details = transfer;
    if (!waits || stream_keeps_work(stream)) {
        stream_enqueue(stream, work, &step);
        return SUCCESS;
    }
    Mark done = stream_enqueue_marked(stream, work, &step);
    // Such a call returns once the driver has the data. The host then knows only that all before the copy is over.
    if (transfer.lands_late)
        vector_clock_set(&done.happened, stream->lane.number, vector_clock_get(done.happened, stream->lane.number) - 1);
    return mark_wait(stream->context, done);
}

Status stream_copy(Stream *stream, Move move, int kind, bool asynchronous) {
    if (kind < HOST_TO_HOST || kind > BY_ADDRESS)
        return context_refuse_plainly(stream->context, INVALID_DIRECTION);
    if (!move.width || !move.height)
        return SUCCESS;
    Status status = asynchronous ? SUCCESS : capture_forbid_in(stream);
    status = status ? status : transfer_check_copy(stream->context, &move, kind);
    if (status)
        return status;
    // The host can see managed memory, so only a copy within memory that it cannot see may return early.
    bool hidden = move.to.host != move.to.pointer && move.from.host != move.from.pointer;
    return queue_transfer(move, stream,
                          asynchronous ? move.to.pageable || (!move.to.on_device && !move.from.on_device) : !hidden);
}

Status stream_set(Stream *stream, void *to, size_t pitch, int value, size_t width, size_t height, bool asynchronous) {
    Move move = {.to = {.pointer = to, .pitch = pitch}, .width = width, .height = height, .value = value};
    return stream_fill(stream, move, asynchronous);
}

Status stream_fill(Stream *stream, Move move, bool asynchronous) {
    if (!move.width || !move.height)
        return SUCCESS;
    Status status = asynchronous ? SUCCESS : capture_forbid_in(stream);
    status = status ? status : transfer_check_set(stream->context, &move);
    return status ? status : queue_transfer(move, stream, !asynchronous && move.to.host == move.to.pointer);
}
