// What the worker keeps between jobs, so that a new block size costs no new inputs, reference or compilation.
#pragma once
#include "base/hash.h"
#include "ptx/ptx.h"
#include "worker/remake.h"
#include "worker/snapshot.h"

enum { KEPT_PROGRAMS = 16, KEPT_DATA = MOST_JOB_BUFFERS + 1 };

typedef struct {
    Hash key;
    Compiled compiled;
    PtxModule declarations; // for the kernels' parameters
} Program;

typedef struct {
    Hash key;
    void *data;
    uint64_t size;
    bool complete;
    DeviceBuffer on_device; // of an input that stays there; its address is 0 otherwise
    uint64_t fingerprint;   // of that, as it was written
    Hash passed;            // of a reference: the last output that matched it, as resident_key has it
} Kept;

typedef struct {
    Program programs[KEPT_PROGRAMS];
    int next_program;
    Kept data[KEPT_DATA];
    Kept spare[KEPT_DATA]; // what the last job with other data had: a lesson's rows and the learner's own take turns
    Kept output;           // room for it on the host
    Hash passed[16];       // of replays: buffers that held just what they should, as resident_key has them
    size_t next_passed;
    Remake remake;             // of the last replay's recording
    Snapshot snapshot;         // of the last job, if that was for a picture
    struct Debugged *debugged; // of the last job, if that was for the debugger
} Store;

bool store_program(Store *store, const Source *source, Control *control, const Program **program, Text *log,
                   Error *error);

// Sets aside the inputs and references that the job has no use for, and yields the bytes of those that it still lacks.
uint64_t store_make_room(Store *store, const Device *device, const Job *job);
void store_drop_spare(Store *store, const Device *device);
uint64_t store_resident_bytes(const Store *store);     // of the job's inputs
void store_evict(Kept *kept, const Device *device);    // from the device
void store_vacate(Store *store, const Device *device); // if the device is exclusive, so that another process can use it

// Points the job's inputs at their contents, and yields the reference's answer. The store owns all of them.
bool store_data(Store *store, Job *job, Control *control, const double **expected, Error *error);

// Room for a copy of the job's output, which the store owns. NULL if there is none to be had.
void *store_output(Store *store);

void store_free(Store *store); // what is on the device goes with the device
