// The part of capturing on a real GPU that needs only the driver: finding and reading memory, and holding the program
// meanwhile. A program has one file that includes it, recorder.c or numba_recorder.c.
#pragma once
#include "capture.h"
#include "pause.h"

#include <dlfcn.h>
#include <stdio.h>

enum { PATIENCE_POLLS = 100000, POLL_US = 100, SLACK_BYTES = 256, ALLOCATION_NAME_SIZE = 48 };

typedef struct {
    uint64_t address, size;
    unsigned long long id; // the driver's, which no later allocation at this address has
    char name[ALLOCATION_NAME_SIZE];
} Allocation;

#define LIST(Type)                                                                                                     \
    struct {                                                                                                           \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        size_t count;                                                                                                  \
    }

// Yields the place of a new last item. The room doubles whenever the count is a power of two.
static void *push(void *items, size_t *count, size_t size) {
    char **list = items;
    if (!(*count & (*count - 1)) && !(*list = realloc(*list, (*count ? 2 * *count : 1) * size)))
        abort();
    return *list + (*count)++ * size;
}
#define PUSH(list) ((__typeof__((list).items))push((void *)&(list).items, &(list).count, sizeof *(list).items))

static Recorder recorder;
static LIST(Allocation) allocations; // by address. Freed ones stay until their place is taken
static CUevent pauses[MOST_CAPTURES][2];
static int pause_count;
static CUstream copying;

#define DRIVER_CALLS(X)                                                                                                \
    X(cuCtxGetCurrent)                                                                                                 \
    X(cuEventCreate)                                                                                                   \
    X(cuEventRecord)                                                                                                   \
    X(cuEventQuery)                                                                                                    \
    X(cuEventElapsedTime)                                                                                              \
    X(cuFuncGetAttribute)                                                                                              \
    X(cuMemcpyDtoHAsync)                                                                                               \
    X(cuPointerGetAttribute) X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamIsCapturing) X(cuStreamSynchronize)
#define QUOTED(name) #name

static struct {
#define X(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    DRIVER_CALLS(X)
#undef X
    CUresult (*parameter)(CUfunction, size_t index, size_t *offset, size_t *size); // since CUDA 12.4
    CUresult (*kernel_parameter)(CUkernel, size_t index, size_t *offset, size_t *size);
} driver;

static bool load_driver(void) {
    void *library = driver.parameter ? NULL : dlopen("libcuda.so.1", RTLD_LAZY);
    bool whole = library != NULL;
#define X(name) whole = whole && (*(void **)&driver.name = dlsym(library, QUOTED(name)));
    DRIVER_CALLS(X)
#undef X
    if (whole) {
        *(void **)&driver.kernel_parameter = dlsym(library, "cuKernelGetParamInfo");
        *(void **)&driver.parameter = dlsym(library, "cuFuncGetParamInfo");
    }
    return driver.parameter;
}

static size_t allocations_up_to(uint64_t address) {
    size_t low = 0;
    for (size_t high = allocations.count; low < high;)
        if (allocations.items[(low + high) / 2].address <= address)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return low;
}

// A pointer may lie at the end of its array, or a little before its start.
static const Allocation *allocation_near(uint64_t address) {
    size_t after = allocations_up_to(address);
    if (after && address - allocations.items[after - 1].address <= allocations.items[after - 1].size)
        return &allocations.items[after - 1];
    return after < allocations.count && allocations.items[after].address - address <= SLACK_BYTES
               ? &allocations.items[after]
               : NULL;
}

static unsigned long long id_at(uint64_t address) {
    unsigned long long id = 0;
    return load_driver() && !driver.cuPointerGetAttribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, address) ? id : 0;
}

// The driver is asked about an address with no known allocation near it only if that is an argument: asking about
// every word in memory would take too long.
static bool find(void *unused, uint64_t address, bool is_argument, CaptureRegion *region) {
    (void)unused;
    for (int i = 0; i < recorder.region_count; i++)
        if (address - recorder.regions[i].address < recorder.regions[i].size) {
            *region = recorder.regions[i];
            return true;
        }
    const Allocation *known = allocation_near(address);
    unsigned type = 0;
    if (!known && !is_argument)
        return false;
    known = known && known->id == id_at(known->address) ? known : NULL;
    if (driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, known ? known->address : address))
        return false;
    *region = (CaptureRegion){.kind = type == CU_MEMORYTYPE_HOST ? PIECE_HOST_MEMORY : PIECE_DEVICE_MEMORY};
    snprintf(region->name, sizeof region->name, "%s", known ? known->name : "allocation#0");
    region->address = known ? known->address : 0;
    region->size = known ? known->size : 0;
    return known || (!driver.cuPointerGetAttribute(&region->address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address) &&
                     !driver.cuPointerGetAttribute(&region->size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address));
}

static bool read_region(void *unused, const CaptureRegion *region, uint64_t offset, void *bytes, uint64_t size) {
    (void)unused;
    if (region->kind == PIECE_HOST_MEMORY) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return memcpy(bytes, (const void *)(uintptr_t)(region->address + offset), size);
    return !driver.cuMemcpyDtoHAsync(bytes, region->address + offset, size, copying) &&
           !driver.cuStreamSynchronize(copying);
}

// The priority puts this before the program's global objects, and before nvcc's code that registers the kernels.
__attribute__((constructor(101))) static void start(void) {
    recorder_open(&recorder);
    recorder.find = find;
    recorder.read = read_region;
}

// With the recorder's lock held.
static void add_allocation(uint64_t address, uint64_t size, const char *name) {
    Allocation new = {address, size, id_at(address), ""};
    snprintf(new.name, sizeof new.name, "%s", name);
    size_t first = allocations_up_to(new.address), end = allocations_up_to(new.address + size - 1);
    first -= first && allocations.items[first - 1].address + allocations.items[first - 1].size > new.address;
    size_t later = allocations.count - end;
    PUSH(allocations);
    memmove(allocations.items + first + 1, allocations.items + end, later * sizeof new);
    allocations.items[first] = new;
    allocations.count = first + 1 + later;
}

// Earlier work may be waiting for what the host does next, so the wait has an end.
static bool await_earlier_work(CUstream stream) {
    CUevent *pause = pauses[pause_count];
    CUresult result = driver.cuEventCreate(&pause[0], 0) || driver.cuEventCreate(&pause[1], 0)
                          ? CUDA_ERROR_UNKNOWN
                          : driver.cuEventRecord(pause[0], stream);
    for (int polls = 0; !result || result == CUDA_ERROR_NOT_READY; polls++, usleep(POLL_US))
        if ((result = driver.cuEventQuery(pause[0])) != CUDA_ERROR_NOT_READY || polls == PATIENCE_POLLS)
            break;
    return !result;
}

// For a capture that has begun, unless it has an obstacle. `send` sends the launch's code and adds its arguments.
static void hold_and_send(CUstream stream, void (*send)(const void *launch), const void *launch) {
    if (!recorder.obstacle && !await_earlier_work(stream))
        recorder.obstacle = OBSTACLE_EARLIER_WORK;
    if (recorder.obstacle)
        return;
    cudalab_clocks_stop();
    if (cudalab_pause_begins)
        cudalab_pause_begins();
    CUcontext context = NULL;
    if (driver.cuCtxGetCurrent(&context) || driver.cuStreamCreate(&copying, CU_STREAM_NON_BLOCKING)) {
        recorder.obstacle = OBSTACLE_DRIVER;
    } else {
        if (cudalab_pause_copies_in)
            cudalab_pause_copies_in(context, copying);
        send(launch);
        recorder_send_memory(&recorder);
        driver.cuStreamDestroy(copying);
    }
    pause_count += !driver.cuEventRecord(pauses[pause_count][1], stream);
    if (cudalab_pause_ends)
        cudalab_pause_ends();
    cudalab_clocks_go_on();
}

// False also if nothing is captured. A launch that goes into a graph does not run now.
static bool runs_now(CUstream stream) {
    CUstreamCaptureStatus in_graph = CU_STREAM_CAPTURE_STATUS_NONE;
    return recorder_is_on(&recorder) &&
           !(stream && load_driver() && !driver.cuStreamIsCapturing(stream, &in_graph) && in_graph);
}

// The recorder's lock is held for one that is captured.
typedef enum { LAUNCH_UNSEEN, LAUNCH_COUNTED, LAUNCH_CAPTURED } LaunchSeen;

// One that is refused has no number, as on the simulator.
static void end_launch(LaunchSeen seen, bool is_refused) {
    if (seen == LAUNCH_UNSEEN || (seen == LAUNCH_COUNTED && !is_refused))
        return;
    if (seen == LAUNCH_COUNTED)
        pthread_mutex_lock(&recorder.lock);
    if (is_refused)
        recorder.launches--;
    else
        recorder_end(&recorder);
    pthread_mutex_unlock(&recorder.lock);
}

// The time for which captures have held the program is none of its own.
static void leave_out_pauses(float *milliseconds, CUevent from, CUevent to) {
    for (int i = 0; i < pause_count; i++) {
        float before = 0, pause = 0, after = 0;
        if (!driver.cuEventElapsedTime(&before, from, pauses[i][0]) &&
            !driver.cuEventElapsedTime(&pause, pauses[i][0], pauses[i][1]) &&
            !driver.cuEventElapsedTime(&after, pauses[i][1], to) && before >= 0 && after >= 0 && pause <= *milliseconds)
            *milliseconds -= pause;
    }
}
