// Linked into a user's program on a real GPU, where the linker's --wrap sends some of its calls through here. It
// captures launches as capture.h says. It asks the driver where it can, which leaves the program's last error alone.
#include "gpu_capture.h"
#include "stack.h"

#include <cuda_runtime_api.h>
#include <fatbinary_section.h>

enum { MOST_SITES = 4096, FAT_SIZE_WORD = 1, FAT_HEADER = 16 };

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
    StackPlace pointer;
    uintptr_t calls[MOST_FRAMES];
} Site;

static LIST(Symbol) symbols;
static LIST(Module) modules;
static LIST(Site) sites;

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
    char name[ALLOCATION_NAME_SIZE];
    snprintf(name, sizeof name, "allocation#%d", site_of_caller(pointer));
    add_allocation((uintptr_t)(pointer ? *pointer : given), size, name);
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

typedef struct {
    const Symbol *kernel;
    CUfunction function;
    void **arguments;
} Launch;

static void send_launch(const void *details) {
    const Launch *launch = details;
    send_module(launch->kernel->module);
    for (size_t i = 0, offset = 0, size = 0;
         launch->arguments && !driver.parameter(launch->function, i, &offset, &size); i++)
        recorder_add_argument(&recorder, launch->arguments[i], size);
}

typedef enum { KIND_PLAIN, KIND_COOPERATIVE, KIND_WITH_CLUSTERS } LaunchKind;

static void capture(const Symbol *kernel, CapturedShape shape, void **arguments, CUstream stream, LaunchKind kind) {
    CUfunction function = NULL;
    int registers = 0;
    bool is_known = load_driver() && !cudaGetFuncBySymbol(&function, kernel->host) &&
                    !driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    shape.registers = (uint64_t)registers;
    recorder_begin(&recorder, recorder.launches, kernel->symbol, shape);
    recorder.obstacle = !is_known ? OBSTACLE_DRIVER : kind == KIND_WITH_CLUSTERS ? OBSTACLE_CLUSTERS : OBSTACLE_NONE;
    hold_and_send(stream, send_launch, &(Launch){kernel, function, arguments});
}

static Symbol *kernel_known_as(const void *name) {
    for (Symbol *symbol = symbols.items; symbol < symbols.items + symbols.count; symbol++)
        if (!symbol->size && (symbol->host == name || symbol->handle == name))
            return symbol;
    return NULL;
}

static LaunchSeen before_launch(const void *name, dim3 grid, dim3 block, void **arguments, size_t shared,
                                CUstream stream, LaunchKind kind) {
    if (!runs_now(stream))
        return LAUNCH_UNSEEN;
    CapturedShape shape = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared, 0, kind == KIND_COOPERATIVE};
    pthread_mutex_lock(&recorder.lock);
    const Symbol *kernel = recorder_wants(&recorder, name, shape) ? kernel_known_as(name) : NULL;
    if (kernel) {
        // Otherwise our waits would invalidate a graph that another stream is capturing.
        enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
        cudaThreadExchangeStreamCaptureMode(&mode);
        capture(kernel, shape, arguments, stream, kind);
        cudaThreadExchangeStreamCaptureMode(&mode);
        return LAUNCH_CAPTURED;
    }
    pthread_mutex_unlock(&recorder.lock);
    return LAUNCH_COUNTED;
}

static cudaError_t after_launch(LaunchSeen seen, cudaError_t status) {
    end_launch(seen, status != cudaSuccess);
    return status;
}

static LaunchKind kind_of(const cudaLaunchConfig_t *config) {
    LaunchKind kind = KIND_PLAIN;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            return KIND_WITH_CLUSTERS;
        if (config->attrs[i].id == cudaLaunchAttributeCooperative && config->attrs[i].val.cooperative)
            kind = KIND_COOPERATIVE;
    }
    return kind;
}

// exec/link.c has the linker wrap each function that is named here. They are weak, since toolkits differ in them.
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the names are the linker's and NVIDIA's
#define WRAP(Result, name, ...)                                                                                        \
    __attribute__((weak)) Result __real_##name(__VA_ARGS__);                                                           \
    Result __wrap_##name(__VA_ARGS__)

#define WRAP_LAUNCH(name, default_stream, kind)                                                                        \
    WRAP(cudaError_t, name, const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,                \
         cudaStream_t stream) {                                                                                        \
        LaunchSeen seen =                                                                                              \
            before_launch(kernel, grid, block, arguments, shared, stream ? stream : default_stream, kind);             \
        return after_launch(seen, __real_##name(kernel, grid, block, arguments, shared, stream));                      \
    }
WRAP_LAUNCH(cudaLaunchKernel, NULL, KIND_PLAIN)
WRAP_LAUNCH(cudaLaunchKernel_ptsz, cudaStreamPerThread, KIND_PLAIN)
WRAP_LAUNCH(__cudaLaunchKernel, NULL, KIND_PLAIN)
WRAP_LAUNCH(__cudaLaunchKernel_ptsz, cudaStreamPerThread, KIND_PLAIN)
WRAP_LAUNCH(cudaLaunchCooperativeKernel, NULL, KIND_COOPERATIVE)
WRAP_LAUNCH(cudaLaunchCooperativeKernel_ptsz, cudaStreamPerThread, KIND_COOPERATIVE)

WRAP(cudaError_t, cudaLaunchKernelExC, const cudaLaunchConfig_t *config, const void *kernel, void **arguments) {
    LaunchSeen seen = config ? before_launch(kernel, config->gridDim, config->blockDim, arguments,
                                             config->dynamicSmemBytes, config->stream, kind_of(config))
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

WRAP(cudaError_t, cudaEventElapsedTime, float *milliseconds, cudaEvent_t from, cudaEvent_t to) {
    cudaError_t status = __real_cudaEventElapsedTime(milliseconds, from, to);
    if (!status)
        leave_out_pauses(milliseconds, from, to);
    return status;
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
