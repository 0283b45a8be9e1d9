// Makes the gaps of a recording again, by replaying the launches that left them. They run in place, on one copy of the
// program's memory. That stays on the device, so a walk through the launches in their order runs each once.
#pragma once
#include "capture/capture.h"
#include "device/device.h"

typedef struct {
    uint64_t address; // in the program
    uint64_t left_by; // the launch whose result it holds, or 0
    DeviceBuffer on_device;
} RemadeBuffer;

// A zeroed one holds nothing.
typedef struct {
    const Device *device;
    Control *control;
    bool lock_step;
    bool has_failed; // a launch has, which may have left a GPU unusable even if its job went well
    Arena arena;
    RecordingPlace place;
    RemadeBuffer *buffers;
    int count;
} Remake;

// Whether the device can spare a second copy of that much memory.
bool remake_fits(const Device *device, uint64_t bytes);

// For the reads that follow. What it holds of the same recording stays.
void remake_open(Remake *remake, const Device *device, RecordingPlace place, Control *control, bool lock_step);

// What a launch leaves in its buffer at the program's `address`.
bool remake_read(Remake *remake, uint64_t launch, uint64_t address, uint64_t offset, void *bytes, uint64_t size,
                 Error *error);

// As CaptureOrder.read_left, for a Remake that is open.
CaptureLeft remake_read_while_recording;

void remake_release(Remake *remake); // before its device is closed or vacated
