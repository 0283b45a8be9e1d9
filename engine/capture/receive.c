#include "capture/receive.h"

#include "base/demangle.h"
#include "base/file.h"
#include "capture/describe.h"
#include "ptx/fat_binary.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum { LARGEST_CODE = 1 << 30, MOST_STACK_BYTES = 4096, MOST_STACKS = 4096, CAPTURES_OF_FULL_SIZE = 4 };

static bool from_pipe(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    (void)offset;
    const Receiver *receiver = context;
    for (uint64_t done = 0; done < size;) {
        ssize_t got = read(receiver->pipe[0], (char *)bytes + done, size - done);
        if (!got || (got < 0 && errno != EINTR))
            return FAIL(error, ERROR_STOPPED, "stopped");
        done += got > 0 ? (uint64_t)got : 0;
    }
    return true;
}

static bool take(Receiver *receiver, void *bytes, uint64_t size) {
    return from_pipe(receiver, 0, bytes, size, &(Error){0});
}

static bool skip(Receiver *receiver, uint64_t size) {
    char bytes[1 << 16];
    for (; size > sizeof bytes; size -= sizeof bytes)
        if (!take(receiver, bytes, sizeof bytes))
            return false;
    return take(receiver, bytes, size);
}

static bool take_name(Receiver *receiver, const Piece *piece, char *name, size_t room) {
    size_t length = piece->name_size < room ? piece->name_size : room - 1;
    name[length] = '\0';
    return take(receiver, name, length) && skip(receiver, piece->name_size - length);
}

static bool take_site(Receiver *receiver, const Piece *piece) {
    uint64_t calls[MOST_STACK_BYTES / sizeof(uint64_t)] = {0};
    if (piece->size > sizeof calls || json_array_size(receiver->sites) == MOST_STACKS ||
        !take(receiver, calls, piece->size))
        return false;
    json_t *stack = json_array();
    for (size_t i = 2; i < piece->size / sizeof *calls; i++)
        json_array_append_new(stack, json_integer((json_int_t)calls[i]));
    return json_array_append_new(receiver->sites,
                                 json_pack("[o [II]]", stack, (json_int_t)calls[0], (json_int_t)calls[1])) == 0;
}

static bool is_wanted(const Receiver *receiver, const Capture *capture) {
    Arena arena = {0};
    const char *kernel = receiver->order.kernel;
    bool is_so = !kernel || kernel_is_called(&arena, demangle(&arena, capture->symbol), kernel);
    arena_free(&arena);
    return is_so;
}

static bool take_launch(Receiver *receiver, const Piece *piece) {
    CapturedShape shape;
    free(receiver->captures[receiver->count]);
    Capture *capture = receiver->captures[receiver->count] = must(calloc(1, sizeof *capture));
    receiver->ptx.length = 0;
    if (receiver->count == MOST_CAPTURES || !take_name(receiver, piece, capture->symbol, sizeof capture->symbol) ||
        piece->size != sizeof shape || !take(receiver, &shape, sizeof shape))
        return false;
    for (int i = 0; i < 3; i++) {
        capture->grid.axis[i] = shape.grid[i];
        capture->block.axis[i] = shape.block[i];
    }
    receiver->memory_before = receiver->memory;
    capture->obstacle = is_wanted(receiver, capture) ? OBSTACLE_NONE : OBSTACLE_BUDGET;
    capture->turn = receiver->count;
    capture->number = piece->number & INT64_MAX;
    capture->shared = shape.shared & INT32_MAX;
    capture->is_cooperative = shape.is_cooperative;
    capture->registers = (int)(shape.registers & UINT8_MAX);
    return true;
}

static bool take_argument(Receiver *receiver, Capture *capture, const Piece *piece) {
    uint32_t start = capture_argument_start(capture, capture->argument_count);
    if (capture->argument_count == MOST_CAPTURED_ARGUMENTS || piece->size > MOST_ARGUMENT_BYTES - start) {
        capture->obstacle = OBSTACLE_TOO_LARGE;
        return skip(receiver, piece->size);
    }
    capture->argument_ends[capture->argument_count++] = start + (uint32_t)piece->size;
    return take(receiver, capture->arguments + start, piece->size);
}

static bool take_code(Receiver *receiver, const Piece *piece) {
    Arena arena = {0};
    char *bytes = piece->size + receiver->ptx.length < LARGEST_CODE ? ARENA_NEW(&arena, char, piece->size + 1) : NULL;
    bool ok = bytes && take(receiver, bytes, piece->size);
    const char *text = !ok                        ? NULL
                       : piece->kind == PIECE_PTX ? bytes
                                                  : fat_binary_ptx(&arena, bytes, piece->size, INT_MAX);
    if (text)
        text_append(&receiver->ptx, text, strlen(text) + 1);
    arena_free(&arena);
    return ok;
}

typedef struct {
    Receiver *receiver;
    const Capture *earlier; // the last to have had this buffer; NULL if none has
    uint64_t address;
    bool has_budget, is_over_budget, holds_poison;
} Arrival;

static bool arrive(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    Arrival *arrival = context;
    bool ok = from_pipe(arrival->receiver, offset, bytes, size, error);
    const wchar_t *words = bytes;
    arrival->holds_poison = arrival->holds_poison || (ok && wmemchr(words, (wchar_t)POISON, size / sizeof *words));
    return ok;
}

// All are written again when the program has ended, with the names and types that only then are known.
static void publish(Receiver *receiver) {
    Capture *copy = must(malloc(sizeof *copy));
    for (; receiver->published < receiver->count; receiver->published++) {
        *copy = *receiver->captures[receiver->published];
        capture_describe(receiver->order.place.folder, copy);
        bool is_repeatable = !copy->obstacle && !copy->uses_hidden_state && !copy->depends_on_others;
        for (int i = 0; i < copy->buffer_count; i++)
            is_repeatable &= !copy->buffers[i].on_host;
        receiver->is_repeatable[receiver->published] =
            is_repeatable && capture_write(receiver->order.place, copy, &(Error){0});
    }
    free(copy);
}

// The host or a launch that is not captured may have written since, so only a replay can tell. The program waits.
static bool is_left_by_earlier(void *context, uint64_t offset, const void *bytes, uint64_t size) {
    const Arrival *arrival = context;
    Receiver *receiver = arrival->receiver;
    if (!arrival->earlier || !receiver->order.read_left)
        return false;
    publish(receiver);
    bool *is_repeatable = &receiver->is_repeatable[arrival->earlier->turn];
    void *left = must(malloc(size));
    *is_repeatable =
        *is_repeatable && receiver->order.read_left(receiver->order.context, receiver->memory, arrival->earlier->number,
                                                    arrival->address, offset, left, size);
    bool is_same = *is_repeatable && !memcmp(left, bytes, size);
    free(left);
    return is_same;
}

static bool fits_budget(void *context, const Blob *piece, bool is_there) {
    Arrival *arrival = context;
    Receiver *receiver = arrival->receiver;
    uint64_t in_use = receiver->most_in_use, memory = in_use && in_use < receiver->memory ? in_use : receiver->memory;
    arrival->is_over_budget = arrival->has_budget && !budget_take(&receiver->budget, memory, piece, is_there);
    return !arrival->is_over_budget;
}

static bool take_blob(Arrival *arrival, Capture *capture, uint64_t size, Blob *blob) {
    Receiver *receiver = arrival->receiver;
    BlobKeeper keeper = {
        receiver->order.place.folder, arrive, is_left_by_earlier, arrival, receiver->room, fits_budget};
    Error error;
    if (size > receiver->order.most_bytes || receiver->bytes > CAPTURES_OF_FULL_SIZE * receiver->order.most_bytes)
        capture->obstacle = OBSTACLE_TOO_LARGE;
    if (capture->obstacle)
        return skip(receiver, size);
    bool ok = blob_keep_from(&keeper, size, blob, &error);
    receiver->bytes += (uint64_t)(receiver->room - keeper.room);
    receiver->room = keeper.room;
    receiver->budget.extra += ok && blob->has_gaps ? BLOB_PIECE : 0; // its first piece is never a gap
    capture->obstacle = ok ? OBSTACLE_NONE : arrival->is_over_budget ? OBSTACLE_BUDGET : OBSTACLE_DISK;
    return ok || error.kind != ERROR_STOPPED;
}

// Memory that no capture has had yet makes room for one copy of itself.
static Arrival expect_memory(Receiver *receiver, const Piece *piece) {
    Arrival arrival = {.receiver = receiver, .address = piece->number, .has_budget = receiver->order.has_budget};
    uint64_t known = 0;
    for (int turn = 0; turn < receiver->count; turn++) {
        const Capture *capture = receiver->captures[turn];
        for (int i = 0; i < capture->buffer_count; i++) {
            uint64_t size = capture->buffers[i].contents.size;
            if (capture->buffers[i].address != piece->number)
                continue;
            arrival.earlier = size == piece->size ? capture : NULL;
            known = size > known ? size : known;
        }
    }
    uint64_t more = piece->size > known && piece->size <= receiver->order.most_bytes ? piece->size - known : 0;
    receiver->memory += more;
    receiver->room += (int64_t)more;
    return arrival;
}

static bool take_memory(Receiver *receiver, Capture *capture, const Piece *piece) {
    if (capture->buffer_count == MOST_CAPTURED_BUFFERS || !piece->size)
        return false;
    CapturedBuffer *buffer = &capture->buffers[capture->buffer_count++];
    Arrival arrival = expect_memory(receiver, piece);
    bool is_variable = piece->kind == PIECE_VARIABLE,
         ok = take_name(receiver, piece, is_variable ? buffer->symbol : buffer->name,
                        is_variable ? sizeof buffer->symbol : sizeof buffer->name) &&
              take_blob(&arrival, capture, piece->size, &buffer->contents);
    buffer->address = piece->number;
    buffer->left_by = arrival.earlier && buffer->contents.has_gaps ? arrival.earlier->number : 0;
    buffer->on_host = piece->kind == PIECE_HOST_MEMORY;
    buffer->holds_poison = arrival.holds_poison;
    return ok;
}

// What it has stored so far is of no use, and would take the room of later captures.
static void drop_memory(Receiver *receiver, Capture *capture) {
    uint64_t removed = budget_refund(&receiver->budget, receiver->order.place.folder);
    receiver->bytes -= removed < receiver->bytes ? removed : receiver->bytes;
    receiver->room += (int64_t)removed - (int64_t)(receiver->memory - receiver->memory_before);
    receiver->memory = receiver->memory_before;
    capture->buffer_count = 0;
}

static bool take_end(Receiver *receiver, Capture *capture, const Piece *piece) {
    if (piece->number && piece->number < OBSTACLE_COUNT)
        capture->obstacle = (CaptureObstacle)piece->number;
    if (!blob_keep(receiver->order.place.folder, text_string(&receiver->ptx), receiver->ptx.length, &capture->ptx,
                   &(Error){0}))
        capture->obstacle = OBSTACLE_DISK;
    if (capture->obstacle)
        drop_memory(receiver, capture);
    budget_settle(&receiver->budget);
    receiver->count++;
    return true;
}

static bool take_piece(Receiver *receiver, const Piece *piece) {
    Capture *capture = receiver->captures[receiver->count];
    if (piece->kind == PIECE_SITE || piece->kind == PIECE_LAUNCH)
        return (piece->kind == PIECE_SITE ? take_site : take_launch)(receiver, piece);
    switch (capture ? piece->kind : PIECE_SITE) {
    case PIECE_ARGUMENT: return take_argument(receiver, capture, piece);
    case PIECE_PTX:
    case PIECE_FAT_BINARY: return take_code(receiver, piece);
    case PIECE_MACHINE_CODE:
        return take_blob(&(Arrival){.receiver = receiver}, capture, piece->size, &capture->machine_code);
    case PIECE_DEVICE_MEMORY:
    case PIECE_HOST_MEMORY:
    case PIECE_VARIABLE: return take_memory(receiver, capture, piece);
    case PIECE_HOLDS_POINTERS:
        return capture->buffer_count && (capture->buffers[capture->buffer_count - 1].holds_pointers = true);
    case PIECE_IN_USE:
        receiver->most_in_use = piece->number > receiver->most_in_use ? piece->number : receiver->most_in_use;
        return true;
    case PIECE_END: return take_end(receiver, capture, piece);
    default: return false;
    }
}

// After what makes no sense the rest is read all the same, or the program would wait for ever.
static void *receive(void *context) {
    Receiver *receiver = context;
    for (Piece piece; take(receiver, &piece, sizeof piece) && take_piece(receiver, &piece);) {
    }
    skip(receiver, UINT64_MAX);
    return NULL;
}

bool receiver_open(Receiver *receiver, const CaptureOrder *order, Arena *arena, const char **variable, Error *error) {
    *receiver = (Receiver){.order = *order, .room = captures_room(order->place.folder, 0), .sites = json_array()};
    if (!file_make_folders(order->place.folder, error))
        return false;
    if (pipe2(receiver->pipe, O_CLOEXEC) != 0)
        return FAIL(error, ERROR_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
    fcntl(receiver->pipe[0], F_SETPIPE_SZ, CAPTURE_CHUNK);
    *variable = arena_format(arena, CAPTURE_VARIABLE "=%d %" PRIu64 " %" PRIu64, receiver->pipe[1], order->only,
                             order->most_bytes);
    if ((receiver->started = pthread_create(&receiver->thread, NULL, receive, receiver) == 0))
        return true;
    close(receiver->pipe[0]);
    close(receiver->pipe[1]);
    return FAIL(error, ERROR_UNAVAILABLE, "cannot start a thread");
}

void receiver_finish(Receiver *receiver) {
    if (!receiver->started)
        return;
    close(receiver->pipe[1]);
    pthread_join(receiver->thread, NULL);
    close(receiver->pipe[0]);
    receiver->started = false;
}

void receiver_free(Receiver *receiver) {
    receiver_finish(receiver);
    for (int i = 0; i <= MOST_CAPTURES; i++)
        free(receiver->captures[i]);
    budget_free(&receiver->budget);
    text_free(&receiver->ptx);
    json_decref(receiver->sites);
    *receiver = (Receiver){0};
}
