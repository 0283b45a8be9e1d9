// A job's buffers on the simulator, with contents only where the blocks of a sample touch them. A replay's
// are whole and placed already, so there it only watches the blocks.
#pragma once
#include "device/sample.h"
#include "sanitizer/touches.h"
#include "worker/job.h"

// What one block has written of the output, in bytes from its start.
typedef struct {
    uint64_t block, bytes;
    uint64_t first, pitch; // the second: from there to where its next run of bytes begins; 0 if it has one run
} BlockWrites;

typedef struct {
    const Device *device;
    Job *job;
    Arena arena;
    struct SparseBuffer *buffers;
    // Of the blocks that have run so far.
    double nanoseconds; // that they take a usual core with all analysis, by a count of their work
    Touches written;    // of the output
    BlockWrites *writes;
    int write_count;
    uint64_t scaled_bytes; // of the output that they write, each block's times its weight
    bool is_in_place;      // they read the output, or write elsewhere. In a replay they may then need other blocks
} Sparse;

// Whether each block of the job's one launch can run without the others. The job's kernels are loaded.
bool sparse_fits(const Job *job);

bool sparse_open(Sparse *sparse, const Device *device, Job *job, Error *error);
void sparse_close(Sparse *sparse);

DeviceLaunch *sparse_launch(const Job *job);
void sparse_attach(Sparse *sparse, BlockSample *sample);           // the job's launch then runs only these
bool sparse_run(Sparse *sparse, BlockSample sample, Error *error); // with no analysis

Array sparse_output(const Sparse *sparse);                     // as it lies on the device
bool sparse_has_written(const Sparse *sparse, uint64_t index); // that element, counted with padding
