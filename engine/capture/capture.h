// A captured launch: all that it takes to run a kernel again without its program. A recording is the captures of one
// run. Both are kept in a folder, as the bytes of these structs, for as long as one build of cudalab works with them.
#pragma once
#include "assets/runtime/capture.h"
#include "base/shape.h"
#include "capture/blob.h"
#include "checks/array.h"

enum { MOST_ARGUMENT_BYTES = 32768, MOST_CAPTURED_ARGUMENTS = 1024, MOST_FIELD_WORDS = 127 };

typedef struct {
    char name[64];    // as the program calls it, and no other buffer of the capture
    char symbol[256]; // of a variable; empty for an allocation
    uint64_t address; // in the program
    Blob contents;    // before the launch. On the simulator, words that have no value yet hold POISON
    uint64_t left_by; // if those have gaps: the last launch before this one that has the buffer, which leaves them
    ElementType type;
    char fields[MOST_FIELD_WORDS + 1]; // if it holds structs, a letter for each 4 bytes of one: f, d, or else i
    bool is_typed;                     // by the program, and not by a guess
    bool is_const;                     // every parameter that points to it says so
    bool on_host, holds_pointers, holds_poison;
} CapturedBuffer;

typedef struct {
    uint64_t number; // among the launches that the host made, from 1
    int turn;        // among the captures, as they arrived. Streams run in any order
    CaptureObstacle obstacle;
    Shape grid, block;
    uint64_t shared;
    int registers;
    bool is_cooperative;
    char symbol[8192];
    char file[4096]; // where the kernel is defined; empty if that is not known
    int line;
    Blob ptx;               // the texts that are linked together, each with a NUL after it
    Blob machine_code;      // empty on the simulator
    bool uses_hidden_state; // the device's heap or pointers to functions, which a capture lacks
    bool depends_on_others; // it has atomics or the like, so it may wait for others, or leave something else each time
    int argument_count, buffer_count;
    uint32_t argument_ends[MOST_CAPTURED_ARGUMENTS]; // each starts at the next multiple of 8
    _Alignas(uint64_t) uint8_t arguments[MOST_ARGUMENT_BYTES];
    CapturedBuffer buffers[MOST_CAPTURED_BUFFERS];
} Capture;

static inline uint32_t capture_argument_start(const Capture *capture, int index) {
    return index ? ROUND_UP(capture->argument_ends[index - 1], (uint32_t)sizeof(uint64_t)) : 0;
}

// The buffer that an address of the program's is meant for, or -1.
int capture_buffer_at(const Capture *capture, uint64_t address);

// Fails with the reason if it has an obstacle.
bool capture_can_be_replayed(const Capture *capture, Error *error);

// A launch that does nothing would pass the check if the memory holds the result before it, as in a timing loop.
typedef enum {
    EFFECT_UNKNOWN,
    EFFECT_SHOWS,
    EFFECT_SHOWS_IF_CLEARED, // the launch leaves the same if its `output` is cleared first
    EFFECT_NONE
} LaunchEffect;

// What the program's own launch leaves in each buffer.
typedef struct {
    bool faults; // so that nothing is known
    LaunchEffect effect;
    int output;
    Blob contents[MOST_CAPTURED_BUFFERS];
} CaptureResult;

typedef struct {
    int count;
    struct {
        uint64_t number;
        Hash kernel; // of its name without template arguments, which a macro may change
    } captures[MOST_CAPTURES];
    uint64_t memory;            // of all the buffers that they reach
    char trouble[MESSAGE_SIZE]; // why the run failed, or else its first finding; empty if all went well
} Recording;

typedef struct {
    const char *folder, *name;
} RecordingPlace;

// Reads what a captured launch leaves in its buffer at the program's `address`, by a replay. `memory` is the
// recording's so far. False if that cannot be done.
typedef bool CaptureLeft(void *context, uint64_t memory, uint64_t launch, uint64_t address, uint64_t offset,
                         void *bytes, uint64_t size);

#define CAPTURES_FOLDER "captures"

// What a folder may still take before it holds more than one copy of that much memory, and a small allowance.
int64_t captures_room(const char *folder, uint64_t memory);

// Of one lab, in the cache or else in the `private_folder`.
char *captures_folder(Arena *arena, const char *private_folder, const char *lab);

// A read is false if there is none.
bool recording_write(RecordingPlace place, const Recording *recording, Error *error);
bool recording_read(RecordingPlace place, Recording *recording);
bool capture_write(RecordingPlace place, const Capture *capture, Error *error);
bool capture_read(RecordingPlace place, uint64_t number, Capture *capture);
bool capture_result_write(RecordingPlace place, uint64_t number, const CaptureResult *result, Error *error);
bool capture_result_read(RecordingPlace place, uint64_t number, CaptureResult *result);
