// How both runtimes capture a launch: its code, its arguments and the memory that it can reach, as they are before it
// starts. All of it goes through a pipe to engine/capture, so the program writes no file and keeps no second copy.
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// "DESCRIPTOR LAUNCH BYTES": the pipe, the one launch to capture or 0, and the most memory for a capture.
#define CAPTURE_VARIABLE "CUDALAB_CAPTURE"

enum { MOST_CAPTURES = 63, MOST_CAPTURED_BUFFERS = 256, CAPTURE_CHUNK = 1 << 20 };

// Why a launch cannot be replayed.
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_TOO_LARGE,
    OBSTACLE_TOO_MANY_BUFFERS,
    OBSTACLE_EARLIER_WORK,
    OBSTACLE_DRIVER,
    OBSTACLE_CLUSTERS,
    OBSTACLE_TEXTURES,
    OBSTACLE_DISK,
    OBSTACLE_BUDGET,
    OBSTACLE_COUNT
} CaptureObstacle;

typedef enum {
    PIECE_SITE,     // the next numbered site: a StackPlace of stack.h, and then its calls
    PIECE_LAUNCH,   // a CapturedShape; its name is the kernel's symbol, and `number` the launch's
    PIECE_ARGUMENT, // one for each, in order
    PIECE_PTX,
    PIECE_FAT_BINARY, // that holds PTX
    PIECE_MACHINE_CODE,
    PIECE_DEVICE_MEMORY, // these three have their address as `number`
    PIECE_HOST_MEMORY,
    PIECE_VARIABLE,
    PIECE_HOLDS_POINTERS, // said of the memory before it
    PIECE_IN_USE, // `number` is the bytes that are allocated. Only the simulator says so, as it uses no address twice
    PIECE_END,    // `number` is a CaptureObstacle
} PieceKind;

// A name and then the contents follow it.
typedef struct {
    uint64_t kind, number, name_size, size;
} Piece;

typedef struct {
    uint32_t grid[3], block[3];
    uint64_t shared, registers, is_cooperative;
} CapturedShape;

typedef struct {
    PieceKind kind;
    uint64_t address, size;
    char name[256]; // of a variable its symbol, and of an allocation what stands for its site
} CaptureRegion;

typedef struct {
    pthread_mutex_t lock; // for a whole capture
    int descriptor;       // -1 if nothing is captured
    pid_t process;        // a child of fork captures nothing
    uint64_t only, most_bytes;
    uint64_t launches;
    struct {
        const void *kernel;
        CapturedShape shape;
    } seen[MOST_CAPTURES];
    int seen_count;

    // Of the device. `find` yields the region that a pointer is meant for; it may take long only for an argument.
    bool (*find)(void *device, uint64_t address, bool is_argument, CaptureRegion *region);
    bool (*read)(void *device, const CaptureRegion *region, uint64_t offset, void *bytes, uint64_t size);
    void *device;

    CaptureRegion regions[MOST_CAPTURED_BUFFERS]; // of the capture under way
    int region_count;
    uint64_t bytes;
    CaptureObstacle obstacle;
} Recorder;

static inline void recorder_open(Recorder *recorder) {
    char *text = getenv(CAPTURE_VARIABLE);
    pthread_mutex_init(&recorder->lock, NULL);
    recorder->process = getpid();
    recorder->descriptor = text ? (int)strtol(text, &text, 10) : -1;
    if (!text)
        return;
    recorder->only = strtoull(text, &text, 10);
    recorder->most_bytes = strtoull(text, &text, 10);
    fcntl(recorder->descriptor, F_SETFD, FD_CLOEXEC);
    unsetenv(CAPTURE_VARIABLE);
}

static inline bool recorder_is_on(const Recorder *recorder) {
    return recorder->descriptor >= 0 && recorder->process == getpid();
}

// Counts a launch, with the lock held. It wants the one that was asked for, or else the first of each kernel and shape.
static inline bool recorder_wants(Recorder *recorder, const void *kernel, CapturedShape shape) {
    recorder->launches++;
    if (recorder->only || recorder->seen_count == MOST_CAPTURES)
        return recorder->launches == recorder->only;
    for (int i = 0; i < recorder->seen_count; i++)
        if (recorder->seen[i].kernel == kernel &&
            !memcmp(recorder->seen[i].shape.grid, shape.grid, sizeof shape.grid) &&
            !memcmp(recorder->seen[i].shape.block, shape.block, sizeof shape.block))
            return false;
    recorder->seen[recorder->seen_count].kernel = kernel;
    recorder->seen[recorder->seen_count++].shape = shape;
    return true;
}

static inline void recorder_write(const Recorder *recorder, const void *bytes, uint64_t size) {
    for (uint64_t done = 0; done < size;) {
        ssize_t written = write(recorder->descriptor, (const char *)bytes + done, size - done);
        if (written <= 0 && errno != EINTR)
            return;
        done += written > 0 ? (uint64_t)written : 0;
    }
}

// With no `bytes`, the caller writes the contents.
static inline void recorder_send(const Recorder *recorder, PieceKind kind, uint64_t number, const char *name,
                                 const void *bytes, uint64_t size) {
    Piece piece = {kind, number, strlen(name), size};
    recorder_write(recorder, &piece, sizeof piece);
    recorder_write(recorder, name, piece.name_size);
    recorder_write(recorder, bytes, bytes ? size : 0);
}

static inline void recorder_begin(Recorder *recorder, uint64_t number, const char *symbol, CapturedShape shape) {
    recorder->region_count = 0;
    recorder->bytes = 0;
    recorder->obstacle = OBSTACLE_NONE;
    recorder_send(recorder, PIECE_LAUNCH, number, symbol, &shape, sizeof shape);
}

static inline void recorder_add_region(Recorder *recorder, const CaptureRegion *region) {
    for (int i = 0; i < recorder->region_count; i++)
        if (recorder->regions[i].address == region->address)
            return;
    recorder->bytes += region->size;
    if (recorder->bytes > recorder->most_bytes)
        recorder->obstacle = OBSTACLE_TOO_LARGE;
    else if (recorder->region_count == MOST_CAPTURED_BUFFERS)
        recorder->obstacle = OBSTACLE_TOO_MANY_BUFFERS;
    else if (region->size)
        recorder->regions[recorder->region_count++] = *region;
}

// Adds the regions that these bytes point to. Two numbers side by side may happen to read as an address, so it yields
// true only for a pointer to a region's start, or for pointers in many of the words.
static inline bool recorder_follow(Recorder *recorder, const void *bytes, uint64_t size, bool is_argument) {
    enum { ADDRESS_BITS = 47, LOWEST_ADDRESS_BIT = 32, WORDS_TO_A_POINTER = 16 };
    uint64_t words = size / sizeof(uint64_t), pointers = 0;
    bool any_start = false;
    CaptureRegion region;
    for (uint64_t i = 0, word = 0; i < words && !recorder->obstacle; i++) {
        memcpy(&word, (const char *)bytes + i * sizeof word, sizeof word);
        if (word >> ADDRESS_BITS || !(word >> LOWEST_ADDRESS_BIT) ||
            !recorder->find(recorder->device, word, is_argument, &region))
            continue;
        pointers++;
        any_start |= word == region.address;
        if (is_argument || any_start || pointers * WORDS_TO_A_POINTER > i)
            recorder_add_region(recorder, &region);
    }
    return any_start || (pointers && pointers * WORDS_TO_A_POINTER >= words);
}

static inline void recorder_add_argument(Recorder *recorder, const void *bytes, uint64_t size) {
    recorder_send(recorder, PIECE_ARGUMENT, 0, "", bytes, size);
    recorder_follow(recorder, bytes, size, true);
}

// Sends the regions, and all that those point to.
static inline void recorder_send_memory(Recorder *recorder) {
    static uint64_t chunk[CAPTURE_CHUNK / sizeof(uint64_t)];
    for (int i = 0; i < recorder->region_count && !recorder->obstacle; i++) {
        const CaptureRegion *region = &recorder->regions[i];
        bool holds_pointers = false;
        recorder_send(recorder, region->kind, region->address, region->name, NULL, region->size);
        for (uint64_t at = 0; at < region->size; at += sizeof chunk) {
            uint64_t size = region->size - at < sizeof chunk ? region->size - at : sizeof chunk;
            if (!recorder->read(recorder->device, region, at, chunk, size))
                recorder->obstacle = OBSTACLE_DRIVER;
            holds_pointers |= recorder_follow(recorder, chunk, size, false);
            recorder_write(recorder, chunk, size);
        }
        if (holds_pointers)
            recorder_send(recorder, PIECE_HOLDS_POINTERS, 0, "", NULL, 0);
    }
}

// A capture that is not ended does not count.
static inline void recorder_end(const Recorder *recorder) {
    recorder_send(recorder, PIECE_END, recorder->obstacle, "", NULL, 0);
}
