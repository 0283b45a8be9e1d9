// The one interface to a back end. engine/gpu and engine/sim each provide it, and the worker knows no other.
#pragma once
#include "base/control.h"
#include "device/limits.h"
#include "report/finding.h"
#include "report/launch.h"

// A compiled source file.
typedef struct {
    const char *ptx;
    const void *cubin; // NULL if it was compiled for the simulator
    size_t cubin_size;
    const char *assembler_report; // for the simulator, what `ptxas -v` says for the simulated GPU; may be NULL
    const char **linked;          // there too, in place of `ptx`: the texts of a captured program
    int linked_count;
    int registers; // of its captured kernel, in place of a report
} Image;

typedef struct {
    const char *name; // for messages
    uint64_t size;
    unsigned element_size;
    uint64_t address; // filled by `allocate`
    bool unguarded;   // a GPU puts no guard zones around it
    bool is_input;    // the host writes all of it before any use
    bool is_sparse;   // on the simulator: little of it will be touched, and its user fills that
} DeviceBuffer;

// A matrix that TMA copies in boxes. The worker has checked that a GPU takes it.
typedef struct {
    uint64_t address, columns, rows, row_bytes;
    unsigned element_size, box[2];
    unsigned swizzle; // its width in bytes, or 0
} DeviceTensor;

typedef struct {
    void *handle;
    KernelNeeds needs;
} DeviceKernel;

typedef struct {
    DeviceKernel kernel;
    Shape grid, block;
    uint64_t shared;
    void **arguments;                 // the address of each one's value
    Shape cluster;                    // 0 if the launch names none
    const struct BlockSample *sample; // NULL to run all blocks
    bool cooperative;                 // all its blocks are resident at once, so they may wait for each other
} DeviceLaunch;

// Only a real GPU has one. The marks are points in its stream of work.
typedef struct {
    bool (*flush_cache)(void *state, Error *error);
    bool (*mark)(void *state, int mark, Error *error);
    bool (*elapsed)(void *state, int from, int to, double *microseconds, Error *error);
    double (*occupancy)(void *state, const DeviceLaunch *launch); // percent
} DeviceClock;

// What the work since `begin` has shown. Its taker frees both lists.
typedef struct {
    Launches launches; // as Analysed.grids
    Findings findings;
    double microseconds; // the estimate for all launches, copies and fills; 0 if there is none
} DeviceAnalysis;

struct SimObserver;

// A run of a debug build that looks only for variables with no value.
typedef struct {
    int64_t steps;   // of warps, after which it stops; 0 for any other run
    bool makes_nans; // the source may do so on purpose
} VariableSearch;

typedef struct {
    bool analyse; // without it, nothing is found but faults
    bool graded, lock_step;
    VariableSearch variables;
} AnalysisWish;

// Only the simulator has one.
typedef struct {
    void (*begin)(void *state, AnalysisWish wish);
    void (*end)(void *state, DeviceAnalysis *analysis);
    void (*spectate)(void *state, const struct SimObserver *observer, void *context); // between the two
} DeviceAnalyser;

// Work is done in the order given. A kernel's fault may be reported by any later call, at the latest by `finish`.
typedef struct {
    const char *backend; // "gpu" or "sim"
    bool fault_is_fatal; // after a fault nothing works until the process is started anew
    bool uses_host_memory;
    const DeviceClock *clock;
    const DeviceAnalyser *analyser;
    bool (*attach)(void *state, Control *control, Error *error); // on the thread that makes the calls below
    uint64_t (*free_memory)(void *state);
    bool (*load)(void *state, const Image *image, void **module, Error *error);
    void (*unload)(void *state, void *module);
    bool (*find_kernel)(void *state, void *module, const char *symbol, DeviceKernel *kernel, Error *error);
    // Fills the address and the size of a __constant__ or __device__ variable, which `write` and `read` then take.
    bool (*find_variable)(void *state, void *module, const char *symbol, DeviceBuffer *variable, Error *error);
    bool (*allocate)(void *state, DeviceBuffer *buffer, Error *error);
    void (*release)(void *state, DeviceBuffer *buffer);
    bool (*write)(void *state, uint64_t address, const void *bytes, uint64_t size, Error *error);
    bool (*read)(void *state, void *bytes, uint64_t address, uint64_t size, Error *error);
    void *(*view)(void *state, const DeviceBuffer *buffer); // its bytes in place. May be NULL
    bool (*fill)(void *state, const DeviceBuffer *buffer, uint32_t pattern, Error *error);
    bool (*poison)(void *state, const DeviceBuffer *buffer, uint32_t pattern, Error *error); // a fill that is no value
    bool (*map_tensor)(const DeviceTensor *tensor, void *map, Error *error);                 // fills TENSOR_MAP_BYTES
    bool (*launch)(void *state, const DeviceLaunch *launch, Error *error);
    bool (*finish)(void *state, Error *error);
    bool (*check_bounds)(void *state, const DeviceBuffer *buffer, Error *error); // did anything write around it?
    // May be NULL. Where it is not, it is far quicker than `read`.
    bool (*fingerprint)(void *state, const DeviceBuffer *buffer, uint64_t *fingerprint, Error *error);
    void (*take_output)(void *state, Text *output); // what kernels have printed
    void (*vacate)(
        void *state); // of an exclusive one: leaves it to others, with all its memory, until the next `attach`
    void (*close)(void *state);
} DeviceOps;

typedef struct {
    const DeviceOps *ops;
    void *state;
    DeviceFacts facts;
    bool is_exclusive; // it serves one process at a time, as clusters set their GPUs
} Device;

enum { DEVICE_OUTPUT_LIMIT = 64 * 1024 };
