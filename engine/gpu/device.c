// A real GPU behind the device interface.
#include "base/arena.h"
#include "gpu/driver.h"
#include "gpu/fingerprint.h"
#include "gpu/flush.h"
#include "gpu/gpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GUARD_BYTES = 64 * 1024 };

// For an exclusive GPU, which another of the lab's workers gives up when it has been idle for a while.
enum { BUSY_TRIES = 30, BUSY_PAUSE_MICROSECONDS = 100000 };

typedef struct {
    int device;
    DeviceFacts facts;
    DriverContext context; // NULL while it is vacated
    bool is_exclusive;
    Flusher flusher;
    Fingerprinter fingerprinter;
    Arena arena;
    DriverEvent *marks;
    int mark_count;
    int printed; // a file in memory that stands in for stdout; -1 before the first attach
} Gpu;

static void vacate(void *state) {
    Gpu *gpu = state;
    if (gpu->context)
        driver.cuDevicePrimaryCtxRelease_v2(gpu->device);
    gpu->context = NULL;
    gpu->mark_count = 0;
    gpu->marks = NULL;
    arena_free(&gpu->arena);
}

static bool open_context(Gpu *gpu, Error *error) {
    DriverContext context = NULL;
    unsigned status = driver.cuDevicePrimaryCtxRetain(&context, gpu->device);
    for (int tries = 0; status == DRIVER_ERROR_DEVICE_UNAVAILABLE && gpu->is_exclusive && tries < BUSY_TRIES; tries++) {
        usleep(BUSY_PAUSE_MICROSECONDS);
        status = driver.cuDevicePrimaryCtxRetain(&context, gpu->device);
    }
    gpu->context = status ? NULL : context;
    if (driver_check(status, error) && driver_check(driver.cuCtxSetCurrent(context), error) &&
        flusher_open(&gpu->flusher, gpu->facts.l2_cache, error) && fingerprinter_open(&gpu->fingerprinter, error))
        return true;
    vacate(gpu);
    error->kind = ERROR_UNAVAILABLE;
    return false;
}

static bool attach(void *state, Control *control, Error *error) {
    (void)control; // a kernel on a GPU can be stopped only by ending the process
    Gpu *gpu = state;
    if (gpu->printed < 0) {
        gpu->printed = memfd_create("printed", MFD_CLOEXEC);
        dup2(gpu->printed, STDOUT_FILENO);
    }
    return gpu->context ? driver_check(driver.cuCtxSetCurrent(gpu->context), error) : open_context(gpu, error);
}

static uint64_t free_memory(void *state) {
    (void)state;
    size_t available = 0, total = 0;
    driver.cuMemGetInfo_v2(&available, &total);
    return available;
}

static bool load(void *state, const Image *image, void **module, Error *error) {
    (void)state;
    if (driver_check(driver.cuModuleLoadData((DriverModule *)module, image->cubin), error))
        return true;
    return FAIL(error, ERROR_UNAVAILABLE, "the GPU does not take the compiled kernel (try `cudalab doctor`): %s",
                error->message);
}

static void unload(void *state, void *module) {
    (void)state;
    driver.cuModuleUnload(module);
}

static bool find_kernel(void *state, void *module, const char *symbol, DeviceKernel *kernel, Error *error) {
    (void)state;
    DriverFunction function = NULL;
    int threads = 0, shared = 0, registers = 0;
    bool ok =
        driver_check(driver.cuModuleGetFunction(&function, module, symbol), error) &&
        driver_check(driver.cuFuncGetAttribute(&threads, DRIVER_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function),
                     error) &&
        driver_check(driver.cuFuncGetAttribute(&shared, DRIVER_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function), error) &&
        driver_check(driver.cuFuncGetAttribute(&registers, DRIVER_FUNC_ATTRIBUTE_NUM_REGS, function), error);
    *kernel =
        (DeviceKernel){function, {.max_threads = threads, .static_shared = (uint64_t)shared, .registers = registers}};
    return ok;
}

static bool find_variable(void *state, void *module, const char *symbol, DeviceBuffer *variable, Error *error) {
    (void)state;
    DriverPointer address = 0;
    size_t size = 0;
    if (!driver_check(driver.cuModuleGetGlobal_v2(&address, &size, module, symbol), error))
        return FAIL(error, ERROR_INPUT, "the compiled source has no variable %s: %s", symbol, error->message);
    variable->address = address;
    variable->size = size;
    return true;
}

// It differs from buffer to buffer, or a kernel that copies one guard zone to another would leave no trace.
static uint8_t guard_byte(const DeviceBuffer *buffer) {
    return (uint8_t)(0x81 + buffer->address / 256 % 113);
}

static bool allocate(void *state, DeviceBuffer *buffer, Error *error) {
    (void)state;
    DriverPointer start = 0;
    size_t guard = buffer->unguarded ? 0 : GUARD_BYTES;
    if (!driver_check(driver.cuMemAlloc_v2(&start, buffer->size + 2 * guard), error))
        return false;
    buffer->address = start + guard;
    if (!guard)
        return true;
    return driver_check(driver.cuMemsetD8Async(start, guard_byte(buffer), GUARD_BYTES, NULL), error) &&
           driver_check(driver.cuMemsetD8Async(buffer->address + buffer->size, guard_byte(buffer), GUARD_BYTES, NULL),
                        error);
}

static void release(void *state, DeviceBuffer *buffer) {
    (void)state;
    driver.cuMemFree_v2(buffer->address - (buffer->unguarded ? 0 : GUARD_BYTES));
}

static bool write_bytes(void *state, uint64_t address, const void *bytes, uint64_t size, Error *error) {
    (void)state;
    return driver_check(driver.cuMemcpyHtoD_v2(address, bytes, size), error);
}

static bool read_bytes(void *state, void *bytes, uint64_t address, uint64_t size, Error *error) {
    (void)state;
    return driver_check(driver.cuMemcpyDtoH_v2(bytes, address, size), error);
}

static bool fill(void *state, const DeviceBuffer *buffer, uint32_t pattern, Error *error) {
    uint64_t words = buffer->size / 4, tail = buffer->size % 4;
    return driver_check(driver.cuMemsetD32Async(buffer->address, pattern, words, NULL), error) &&
           (!tail || write_bytes(state, buffer->address + 4 * words, &pattern, tail, error));
}

// A copy needs only the size of an element, and not its type.
static bool map_tensor(const DeviceTensor *tensor, void *map, Error *error) {
    static const unsigned types
        [] = {[1] = DRIVER_TENSOR_MAP_DATA_TYPE_UINT8,
              [2] = DRIVER_TENSOR_MAP_DATA_TYPE_UINT16,
              [4] = DRIVER_TENSOR_MAP_DATA_TYPE_UINT32,
              [8] = DRIVER_TENSOR_MAP_DATA_TYPE_UINT64},
   swizzles[] = {
       [1] = DRIVER_TENSOR_MAP_SWIZZLE_32B, [2] = DRIVER_TENSOR_MAP_SWIZZLE_64B, [4] = DRIVER_TENSOR_MAP_SWIZZLE_128B};
    _Alignas(TENSOR_MAP_BYTES) uint8_t aligned[TENSOR_MAP_BYTES] = {0};
    if (!driver.cuTensorMapEncodeTiled)
        return FAIL(error, ERROR_UNAVAILABLE, "the NVIDIA driver is too old for tensor maps");
    void *address = (void *)(uintptr_t)tensor->address; // NOLINT(performance-no-int-to-ptr): as the driver takes it
    unsigned status = driver.cuTensorMapEncodeTiled((DriverTensorMap)aligned, types[tensor->element_size], 2, address,
                                                    (uint64_t[]){tensor->columns, tensor->rows}, &tensor->row_bytes,
                                                    tensor->box, (uint32_t[]){1, 1}, 0, swizzles[tensor->swizzle / 32],
                                                    DRIVER_TENSOR_MAP_L2_PROMOTION_L2_128B, 0);
    memcpy(map, aligned, sizeof aligned);
    return driver_check(status, error);
}

static bool launch(void *state, const DeviceLaunch *request, Error *error) {
    (void)state;
    const int64_t *grid = request->grid.axis, *block = request->block.axis;
    if (request->kernel.needs.max_shared &&
        !driver_check(driver.cuFuncSetAttribute(request->kernel.handle,
                                                DRIVER_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                (int)request->shared),
                      error))
        return false;
    if (request->cooperative)
        return driver_check(driver.cuLaunchCooperativeKernel(request->kernel.handle, (unsigned)grid[0],
                                                             (unsigned)grid[1], (unsigned)grid[2], (unsigned)block[0],
                                                             (unsigned)block[1], (unsigned)block[2],
                                                             (unsigned)request->shared, NULL, request->arguments),
                            error);
    return driver_check(driver.cuLaunchKernel(request->kernel.handle, (unsigned)grid[0], (unsigned)grid[1],
                                              (unsigned)grid[2], (unsigned)block[0], (unsigned)block[1],
                                              (unsigned)block[2], (unsigned)request->shared, NULL, request->arguments,
                                              NULL),
                        error);
}

static bool finish(void *state, Error *error) {
    const Gpu *gpu = state;
    return !gpu->context || (driver_check(driver.cuCtxSetCurrent(gpu->context), error) &&
                             driver_check(driver.cuCtxSynchronize(), error));
}

static bool check_guard(void *state, const DeviceBuffer *buffer, int64_t offset, Error *error) {
    uint8_t guard[GUARD_BYTES];
    if (!read_bytes(state, guard, buffer->address + (uint64_t)offset, GUARD_BYTES, error))
        return false;
    for (int64_t i = 0; i < GUARD_BYTES; i++) {
        if (guard[i] == guard_byte(buffer))
            continue;
        uint64_t count = buffer->size / buffer->element_size;
        int64_t size = buffer->element_size, index = offset < 0 ? (offset + i + 1) / size - 1 : (offset + i) / size;
        return FAIL_FINDING(
            error, MESSAGE_OUT_OF_BOUNDS_WRITE,
            offset < 0
                ? MP_("a kernel writes %s[%" PRId64 "], before its start: %s has %s element. The simulator (--backend "
                      "sim) names the line and the thread",
                      "a kernel writes %s[%" PRId64 "], before its start: %s has %s elements. The simulator (--backend "
                      "sim) names the line and the thread",
                      count)
                : MP_("a kernel writes %s[%" PRId64
                      "], past its end: %s has %s element. The simulator (--backend sim) names the line and the thread",
                      "a kernel writes %s[%" PRId64 "], past its end: %s has %s elements. The simulator (--backend "
                      "sim) names the line and the thread",
                      count),
            buffer->name, index, buffer->name, label_count(count).text);
    }
    return true;
}

static bool check_bounds(void *state, const DeviceBuffer *buffer, Error *error) {
    return buffer->unguarded || (check_guard(state, buffer, (int64_t)buffer->size, error) &&
                                 check_guard(state, buffer, -GUARD_BYTES, error));
}

static bool fingerprint(void *state, const DeviceBuffer *buffer, uint64_t *value, Error *error) {
    return fingerprinter_run(&((Gpu *)state)->fingerprinter, buffer->address, buffer->size, value, error);
}

static void take_output(void *state, Text *output) {
    Gpu *gpu = state;
    char printed[DEVICE_OUTPUT_LIMIT + 1];
    fflush(stdout);
    ssize_t length = pread(gpu->printed, printed, sizeof printed, 0);
    if (length > 0 && ftruncate(gpu->printed, 0) == 0 && lseek(gpu->printed, 0, SEEK_SET) == 0)
        text_append(output, printed, (size_t)length);
}

static void close_device(void *state) {
    vacate(state);
    free(state);
}

static bool flush_cache(void *state, Error *error) {
    return flusher_run(&((Gpu *)state)->flusher, error);
}

static bool mark(void *state, int number, Error *error) {
    Gpu *gpu = state;
    while (gpu->mark_count <= number)
        if (!driver_check(driver.cuEventCreate(ARENA_PUSH(&gpu->arena, gpu->marks, gpu->mark_count), 0), error))
            return false;
    return driver_check(driver.cuEventRecord(gpu->marks[number], NULL), error);
}

static bool elapsed(void *state, int from, int to, double *microseconds, Error *error) {
    Gpu *gpu = state;
    float milliseconds = 0;
    bool ok = driver_check(driver.cuEventSynchronize(gpu->marks[to]), error) &&
              driver_check(driver.cuEventElapsedTime(&milliseconds, gpu->marks[from], gpu->marks[to]), error);
    *microseconds = milliseconds * 1000.0;
    return ok;
}

static double occupancy(void *state, const DeviceLaunch *request) {
    Gpu *gpu = state;
    int blocks = 0, threads = (int)shape_volume(request->block), lanes = ROUND_UP(threads, WARP_SIZE);
    driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, request->kernel.handle, threads, request->shared);
    return 100.0 * blocks * lanes / gpu->facts.threads_per_multiprocessor;
}

bool gpu_device_open(int ordinal, Device *device, Error *error) {
    static const DeviceClock clock = {flush_cache, mark, elapsed, occupancy};
    static const DeviceOps ops = {
        .backend = "gpu",
        .fault_is_fatal = true,
        .clock = &clock,
        .attach = attach,
        .free_memory = free_memory,
        .load = load,
        .unload = unload,
        .find_kernel = find_kernel,
        .find_variable = find_variable,
        .allocate = allocate,
        .release = release,
        .write = write_bytes,
        .read = read_bytes,
        .fill = fill,
        .poison = fill,
        .map_tensor = map_tensor,
        .launch = launch,
        .finish = finish,
        .check_bounds = check_bounds,
        .fingerprint = fingerprint,
        .take_output = take_output,
        .vacate = vacate,
        .close = close_device,
    };
    Gpu gpu = {.printed = -1};
    int mode = 0;
    if (!gpu_facts(ordinal, &gpu.facts, error) || !driver_check(driver.cuDeviceGet(&gpu.device, ordinal), error)) {
        error->kind = ERROR_UNAVAILABLE;
        return false;
    }
    driver.cuDeviceGetAttribute(&mode, DRIVER_DEVICE_ATTRIBUTE_COMPUTE_MODE, gpu.device);
    gpu.is_exclusive = mode == DRIVER_COMPUTEMODE_EXCLUSIVE_PROCESS;
    if (!gpu.is_exclusive && !open_context(&gpu, error))
        return false;
    *device = (Device){&ops, memcpy(must(malloc(sizeof gpu)), &gpu, sizeof gpu), gpu.facts, gpu.is_exclusive};
    return true;
}
