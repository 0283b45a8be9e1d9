// Linked into a user's program on a real GPU, where the linker's --wrap sends some of its calls through here. It
// captures launches as capture.h says. It asks the driver where it can, which leaves the program's last error alone.
#include "capture.h"
#include "pause.h"
#include "stack.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fatbinary_section.h>
#include <stdio.h>

enum {
    MOST_SITES = 4096,
    PATIENCE_POLLS = 100000,
    POLL_US = 100,
    SLACK_BYTES = 256,
    FAT_SIZE_WORD = 1,
    FAT_HEADER = 16
};

typedef struct {
    void **module;
    const void *host, *handle; // the program knows a kernel by either
    const char *symbol;
    uint64_t size; // of a variable; 0 for a kernel
    bool is_managed;
} Symbol;

typedef struct {
    void **handle;
    const __fatBinC_Wrapper_t *code;
} Module;

typedef struct {
    uint64_t address, size;
    unsigned long long id; // the driver's, which no later allocation at this address has
    int site;
} Allocation;

typedef struct {
    StackPlace pointer;
    uintptr_t calls[MOST_FRAMES];
} Site;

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
static LIST(Symbol) symbols;
static LIST(Module) modules;
static LIST(Allocation) allocations; // by address. Freed ones stay until their place is taken
static LIST(Site) sites;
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
} driver;

static bool load_driver(void) {
    void *library = driver.parameter ? NULL : dlopen("libcuda.so.1", RTLD_LAZY);
    bool whole = library != NULL;
#define X(name) whole = whole && (*(void **)&driver.name = dlsym(library, QUOTED(name)));
    DRIVER_CALLS(X)
#undef X
    if (whole)
        *(void **)&driver.parameter = dlsym(library, "cuFuncGetParamInfo");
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
    snprintf(region->name, sizeof region->name, "allocation#%d", known ? known->site : 0);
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

static int site_of_caller(const void *pointer) {
    CallStack stack;
    stack_take(&stack);
    Site site = {.pointer = pointer ? stack_place_of(pointer) : (StackPlace){0}};
    size_t size = (size_t)stack.call_count * sizeof *stack.calls;
    memcpy(site.calls, stack.calls, size);
    for (size_t i = 0; i < sites.count; i++)
        if (!memcmp(&sites.items[i], &site, sizeof site))
            return (int)i + 1;
    if (sites.count == MOST_SITES)
        return 0;
    *PUSH(sites) = site;
    recorder_send(&recorder, PIECE_SITE, 0, "", &site, sizeof site.pointer + size);
    return (int)sites.count;
}

// The address is in the program's variable `pointer`, or else is `given`.
static cudaError_t allocated(cudaError_t status, void *const *pointer, const void *given, uint64_t size) {
    if (status || !size || !recorder_is_on(&recorder))
        return status;
    pthread_mutex_lock(&recorder.lock);
    uint64_t address = (uintptr_t)(pointer ? *pointer : given);
    Allocation new = {address, size, id_at(address), site_of_caller(pointer)};
    size_t first = allocations_up_to(new.address), end = allocations_up_to(new.address + size - 1);
    first -= first && allocations.items[first - 1].address + allocations.items[first - 1].size > new.address;
    size_t later = allocations.count - end;
    PUSH(allocations);
    memmove(allocations.items + first + 1, allocations.items + end, later * sizeof new);
    allocations.items[first] = new;
    allocations.count = first + 1 + later;
    pthread_mutex_unlock(&recorder.lock);
    return status;
}

static void send_fat_binary(PieceKind kind, const unsigned long long *data) {
    recorder_send(&recorder, kind, 0, "", data, FAT_HEADER + data[FAT_SIZE_WORD]);
}

static void send_module(void **handle) {
    for (const Module *module = modules.items; module < modules.items + modules.count; module++) {
        const __fatBinC_Wrapper_t *code = module->code;
        if (module->handle != handle)
            continue;
        send_fat_binary(PIECE_MACHINE_CODE, code->data);
        if (code->version != FATBINC_LINK_VERSION)
            send_fat_binary(PIECE_FAT_BINARY, code->data);
        for (void **part = code->filename_or_fatbins; code->version == FATBINC_LINK_VERSION && *part; part++)
            send_fat_binary(PIECE_FAT_BINARY, *part);
    }
    for (const Symbol *symbol = symbols.items; symbol < symbols.items + symbols.count; symbol++) {
        void *address = symbol->is_managed ? *(void *const *)symbol->host : NULL;
        if (symbol->module != handle || !symbol->size ||
            (!symbol->is_managed && cudaGetSymbolAddress(&address, symbol->host)) || !address)
            continue;
        CaptureRegion region = {PIECE_VARIABLE, (uintptr_t)address, symbol->size, ""};
        snprintf(region.name, sizeof region.name, "%s", symbol->symbol);
        recorder_add_region(&recorder, &region);
    }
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

static void send_launch(const Symbol *kernel, CUfunction function, void **arguments) {
    CUcontext context = NULL;
    if (driver.cuCtxGetCurrent(&context) || driver.cuStreamCreate(&copying, CU_STREAM_NON_BLOCKING)) {
        recorder.obstacle = OBSTACLE_DRIVER;
        return;
    }
    if (cudalab_pause_copies_in)
        cudalab_pause_copies_in(context, copying);
    send_module(kernel->module);
    for (size_t i = 0, offset = 0, size = 0; arguments && !driver.parameter(function, i, &offset, &size); i++)
        recorder_add_argument(&recorder, arguments[i], size);
    recorder_send_memory(&recorder);
    driver.cuStreamDestroy(copying);
}

static void capture(const Symbol *kernel, CapturedShape shape, void **arguments, CUstream stream, bool is_plain) {
    CUfunction function = NULL;
    int registers = 0;
    bool is_known = load_driver() && !cudaGetFuncBySymbol(&function, kernel->host) &&
                    !driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    shape.registers = (uint64_t)registers;
    recorder_begin(&recorder, recorder.launches, kernel->symbol, shape);
    recorder.obstacle = !is_known                     ? OBSTACLE_DRIVER
                        : !is_plain                   ? OBSTACLE_KIND_OF_LAUNCH
                        : !await_earlier_work(stream) ? OBSTACLE_EARLIER_WORK
                                                      : OBSTACLE_NONE;
    if (recorder.obstacle)
        return;
    cudalab_clocks_stop();
    if (cudalab_pause_begins)
        cudalab_pause_begins();
    send_launch(kernel, function, arguments);
    pause_count += !driver.cuEventRecord(pauses[pause_count][1], stream);
    if (cudalab_pause_ends)
        cudalab_pause_ends();
    cudalab_clocks_go_on();
}

static Symbol *kernel_known_as(const void *name) {
    for (Symbol *symbol = symbols.items; symbol < symbols.items + symbols.count; symbol++)
        if (!symbol->size && (symbol->host == name || symbol->handle == name))
            return symbol;
    return NULL;
}

typedef enum { LAUNCH_UNSEEN, LAUNCH_COUNTED, LAUNCH_CAPTURED } LaunchSeen;

// A launch that goes into a graph does not run now.
static LaunchSeen before_launch(const void *name, dim3 grid, dim3 block, void **arguments, size_t shared,
                                CUstream stream, bool is_plain) {
    CUstreamCaptureStatus in_graph = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!recorder_is_on(&recorder) ||
        (stream && load_driver() && !driver.cuStreamIsCapturing(stream, &in_graph) && in_graph))
        return LAUNCH_UNSEEN;
    CapturedShape shape = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared, 0};
    pthread_mutex_lock(&recorder.lock);
    const Symbol *kernel = recorder_wants(&recorder, name, shape) ? kernel_known_as(name) : NULL;
    if (kernel) {
        // Otherwise our waits would invalidate a graph that another stream is capturing.
        enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
        cudaThreadExchangeStreamCaptureMode(&mode);
        capture(kernel, shape, arguments, stream, is_plain);
        cudaThreadExchangeStreamCaptureMode(&mode);
        return LAUNCH_CAPTURED;
    }
    pthread_mutex_unlock(&recorder.lock);
    return LAUNCH_COUNTED;
}

// One that is refused has no number, as on the simulator.
static cudaError_t after_launch(LaunchSeen seen, cudaError_t status) {
    if (seen == LAUNCH_UNSEEN || (seen == LAUNCH_COUNTED && !status))
        return status;
    if (seen == LAUNCH_COUNTED)
        pthread_mutex_lock(&recorder.lock);
    if (status)
        recorder.launches--;
    else
        recorder_end(&recorder);
    pthread_mutex_unlock(&recorder.lock);
    return status;
}

static bool is_plain_launch(const cudaLaunchConfig_t *config) {
    for (unsigned i = 0; i < config->numAttrs; i++)
        if (config->attrs[i].id == cudaLaunchAttributeCooperative ||
            config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            return false;
    return true;
}

// exec/link.c has the linker wrap each function that is named here. They are weak, since toolkits differ in them.
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the names are the linker's and NVIDIA's
#define WRAP(Result, name, ...)                                                                                        \
    __attribute__((weak)) Result __real_##name(__VA_ARGS__);                                                           \
    Result __wrap_##name(__VA_ARGS__)

#define WRAP_LAUNCH(name, default_stream)                                                                              \
    WRAP(cudaError_t, name, const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,                \
         cudaStream_t stream) {                                                                                        \
        LaunchSeen seen =                                                                                              \
            before_launch(kernel, grid, block, arguments, shared, stream ? stream : default_stream, true);             \
        return after_launch(seen, __real_##name(kernel, grid, block, arguments, shared, stream));                      \
    }
WRAP_LAUNCH(cudaLaunchKernel, NULL)
WRAP_LAUNCH(cudaLaunchKernel_ptsz, cudaStreamPerThread)
WRAP_LAUNCH(__cudaLaunchKernel, NULL)
WRAP_LAUNCH(__cudaLaunchKernel_ptsz, cudaStreamPerThread)

WRAP(cudaError_t, cudaLaunchKernelExC, const cudaLaunchConfig_t *config, const void *kernel, void **arguments) {
    LaunchSeen seen = config ? before_launch(kernel, config->gridDim, config->blockDim, arguments,
                                             config->dynamicSmemBytes, config->stream, is_plain_launch(config))
                             : LAUNCH_UNSEEN;
    return after_launch(seen, __real_cudaLaunchKernelExC(config, kernel, arguments));
}

WRAP(void **, __cudaRegisterFatBinary, const __fatBinC_Wrapper_t *code) {
    void **handle = __real___cudaRegisterFatBinary(code);
    *PUSH(modules) = (Module){handle, code};
    return handle;
}

WRAP(void, __cudaRegisterFunction, void **module, const void *host, char *device, const char *symbol, int limit,
     void *a, void *b, void *c, void *d, void *e) {
    *PUSH(symbols) = (Symbol){.module = module, .host = host, .symbol = symbol};
    __real___cudaRegisterFunction(module, host, device, symbol, limit, a, b, c, d, e);
}

#define WRAP_VARIABLE(name, managed)                                                                                   \
    WRAP(void, name, void **module, void *host, char *device, const char *symbol, int is_extern, size_t size,          \
         int constant, int global) {                                                                                   \
        if (size)                                                                                                      \
            *PUSH(symbols) = (Symbol){module, host, NULL, symbol, size, managed};                                      \
        __real_##name(module, host, device, symbol, is_extern, size, constant, global);                                \
    }
WRAP_VARIABLE(__cudaRegisterVar, false)
WRAP_VARIABLE(__cudaRegisterManagedVar, true)

WRAP(cudaError_t, __cudaGetKernel, const void **handle, const void *host) {
    cudaError_t status = __real___cudaGetKernel(handle, host);
    Symbol *kernel = status ? NULL : kernel_known_as(host);
    if (kernel)
        kernel->handle = *handle;
    return status;
}

WRAP(cudaError_t, cudaMalloc, void **pointer, size_t size) {
    return allocated(__real_cudaMalloc(pointer, size), pointer, NULL, size);
}

WRAP(cudaError_t, cudaMallocHost, void **pointer, size_t size) {
    return allocated(__real_cudaMallocHost(pointer, size), pointer, NULL, size);
}

WRAP(cudaError_t, cudaMallocManaged, void **pointer, size_t size, unsigned flags) {
    return allocated(__real_cudaMallocManaged(pointer, size, flags), pointer, NULL, size);
}

WRAP(cudaError_t, cudaHostAlloc, void **pointer, size_t size, unsigned flags) {
    return allocated(__real_cudaHostAlloc(pointer, size, flags), pointer, NULL, size);
}

WRAP(cudaError_t, cudaHostRegister, void *pointer, size_t size, unsigned flags) {
    return allocated(__real_cudaHostRegister(pointer, size, flags), NULL, pointer, size);
}

WRAP(cudaError_t, cudaMallocAsync, void **pointer, size_t size, cudaStream_t stream) {
    return allocated(__real_cudaMallocAsync(pointer, size, stream), pointer, NULL, size);
}

WRAP(cudaError_t, cudaMallocPitch, void **pointer, size_t *pitch, size_t width, size_t height) {
    cudaError_t status = __real_cudaMallocPitch(pointer, pitch, width, height);
    return allocated(status, pointer, NULL, status ? 0 : *pitch * height);
}

WRAP(cudaError_t, cudaMalloc3D, struct cudaPitchedPtr *box, struct cudaExtent extent) {
    cudaError_t status = __real_cudaMalloc3D(box, extent);
    return allocated(status, status ? NULL : &box->ptr, NULL, status ? 0 : box->pitch * extent.height * extent.depth);
}

WRAP(cudaError_t, cudaDeviceReset, void) {
    pause_count = 0; // their events go with the context
    return __real_cudaDeviceReset();
}

// The time for which captures have held the program is none of its own.
WRAP(cudaError_t, cudaEventElapsedTime, float *milliseconds, cudaEvent_t from, cudaEvent_t to) {
    cudaError_t status = __real_cudaEventElapsedTime(milliseconds, from, to);
    for (int i = 0; !status && i < pause_count; i++) {
        float before = 0, pause = 0, after = 0;
        if (!driver.cuEventElapsedTime(&before, from, pauses[i][0]) &&
            !driver.cuEventElapsedTime(&pause, pauses[i][0], pauses[i][1]) &&
            !driver.cuEventElapsedTime(&after, pauses[i][1], to) && before >= 0 && after >= 0 && pause <= *milliseconds)
            *milliseconds -= pause;
    }
    return status;
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
