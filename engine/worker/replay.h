// A job whose one launch is a captured one, perhaps with another block, grid or shared memory. execute.c runs it like
// any other job, and comes here for its code, its memory and its check.
#pragma once
#include "capture/capture.h"
#include "worker/outcome.h"
#include "worker/store.h"

enum { SMALL_CAPTURE_BYTES = 16 << 20 }; // a further copy of so much does not count

struct Replay {
    RecordingPlace place;
    uint64_t memory; // of its recording
    Remake *remake;  // for the gaps in its capture and its result, from when it is placed
    Capture capture;
    CaptureResult result;
    bool has_result;       // from the program's own launch; the first replay of that makes it
    bool is_own_launch;    // nothing is changed
    bool is_checked;       // false where it runs only to be analysed
    bool is_remaking;      // it runs on the buffers of `remake`, which hold its gaps already
    bool has_other_inputs; // a gap has come out otherwise than in the program
    bool clears_output;    // that of its result, before the launch
    double tolerance;      // relative
    _Alignas(uint64_t) uint8_t arguments[MOST_ARGUMENT_BYTES]; // with the addresses of this run
};

// replay.c. The first gives a job that has its `replay` its buffers and its one step, as the program launched it.
void replay_fill_job(const Device *device, Job *job);
void replay_execute(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome);
bool replay_load(const Device *device, Job *job, void **module, Error *error);
bool replay_changes(const Replay *replay, int buffer); // as far as is known
bool replay_clears(const Replay *replay, int buffer);
void replay_guess_types(Replay *replay); // of buffers that have none, from what they hold

// replay_memory.c. The first allocates, and then calls the second. The third puts back what a run has changed, and the
// fourth reads as the program would see it.
bool replay_place(const Device *device, Store *store, Job *job, Control *control, Error *error);
bool replay_write(const Device *device, Job *job, Error *error);
bool replay_restore(const Device *device, const Job *job, Error *error);
bool replay_read(const Device *device, const Job *job, int buffer, uint64_t offset, void *bytes, uint64_t size,
                 Error *error);
bool replay_may_hold_pointers(const CapturedBuffer *buffer); // after the launch

// replay_check.c. With no result yet, the check keeps what the run has left as the result.
bool replay_check(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome);
// Of one buffer, as `source` gives it. `differences` stays empty if it passes. False if that cannot be told.
bool replay_check_buffer(const Replay *replay, int buffer, BlobSource *source, void *context, Text *differences);
bool replay_read_result(const Replay *replay, int buffer, uint64_t offset, void *bytes, uint64_t size, Error *error);
Tolerance replay_tolerance(const Replay *replay, int buffer);
bool replay_has_effect(const Replay *replay); // whether a launch that does nothing fails the check

// What two runs have left. False if they cannot be compared, as from other inputs. `differing` names a buffer, or is
// NULL.
bool replay_compare(const Replay *replay, Replay *other, const char **differing);
