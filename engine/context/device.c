#include "context/device.h"

#include "base/pages.h"
#include "context/context.h"
#include "profiler/estimate.h"
#include "sim/pieces.h"
#include "sim/tensor_map.h"

#include <stdio.h>
#include <stdlib.h>

// Each call does its work at once, on the caller's thread, so this front needs no stream.
typedef struct {
    Context *context;
    Control *control;
    AnalysisOptions options;
    Analysed analysed;
    VariableSearch variables;
    double between; // estimated microseconds outside the kernels, since the analysis began
} SimDevice;

static Context *context_of(void *state) {
    return ((SimDevice *)state)->context;
}

static bool attach(void *state, Control *control, Error *error) {
    (void)error;
    ((SimDevice *)state)->control = control;
    return true;
}

static SimMemory *memory_of(void *state) {
    return &context_of(state)->sim.memory;
}

static uint64_t free_memory(void *state) {
    return context_free_bytes(context_of(state));
}

static bool load(void *state, const Image *image, void **handle, Error *error) {
    Module *module = module_new(context_of(state), image->assembler_report);
    module->registers = image->registers;
    for (int i = 0; i < (image->ptx ? 1 : image->linked_count); i++) {
        const char *text = image->ptx ? image->ptx : image->linked[i];
        module_add_ptx(module, text, strlen(text));
    }
    if (!module_load(module, error)) {
        module_free(module);
        return false;
    }
    *handle = module;
    return true;
}

static void unload(void *state, void *handle) {
    (void)state;
    module_free(handle);
}

static bool find_kernel(void *state, void *handle, const char *symbol, DeviceKernel *found, Error *error) {
    (void)state;
    Kernel *kernel = NULL;
    if (!module_kernel(handle, symbol, &kernel, error))
        return false;
    *found = (DeviceKernel){kernel->program, kernel_needs(kernel)};
    return true;
}

static bool find_variable(void *state, void *module, const char *symbol, DeviceBuffer *variable, Error *error) {
    (void)state;
    return module_variable(module, symbol, &variable->address, &variable->size) ||
           FAIL(error, ERROR_INPUT, "the compiled source has no variable %s", symbol);
}

static bool allocate(void *state, DeviceBuffer *buffer, Error *error) {
    SimRegion region = {.size = buffer->size,
                        .element_size = buffer->element_size,
                        .is_input = buffer->is_input && !buffer->is_sparse,
                        .origin = FROM_MALLOC};
    snprintf(region.name, sizeof region.name, "%s", buffer->name);
    bool ok = context_place(context_of(state), &region, error);
    buffer->address = region.address;
    if (ok && buffer->is_sparse) {
        pages_prefer_small(region.host, region.size);
        pages_prefer_small(region.written, written_map_size(region.size));
    } else if (ok) {
        pages_prefer_huge(region.host, region.size);
    }
    return ok;
}

static void release(void *state, DeviceBuffer *buffer) {
    memory_release(memory_of(state), buffer->address);
}

static bool copy(void *to, const void *from, uint64_t size, Error *error) {
    if (!to || !from)
        return FAIL(error, ERROR_RUN, "a copy of %s does not fit its buffer", label_bytes((double)size).text);
    memcpy(to, from, size);
    return true;
}

static bool write_bytes(void *state, uint64_t address, const void *bytes, uint64_t size, Error *error) {
    SimDevice *device = state;
    device->between += estimate_copy_call(&device->context->sim.facts) +
                       estimate_copy(&device->context->sim.facts, TRANSFER_TO_DEVICE, false, size);
    memory_note_written(memory_of(state), address, size);
    return copy(memory_host(memory_of(state), address, size), bytes, size, error);
}

static bool read_bytes(void *state, void *bytes, uint64_t address, uint64_t size, Error *error) {
    SimDevice *device = state;
    const DeviceFacts *facts = &device->context->sim.facts;
    device->between +=
        estimate_wake_up(facts) + estimate_copy_call(facts) + estimate_copy(facts, TRANSFER_TO_HOST, false, size);
    return copy(bytes, memory_host(memory_of(state), address, size), size, error);
}

static void *view(void *state, const DeviceBuffer *buffer) {
    return memory_host(memory_of(state), buffer->address, buffer->size);
}

// An allocation has room for its last word to be whole.
static bool poison(void *state, const DeviceBuffer *buffer, uint32_t pattern, Error *error) {
    (void)error;
    uint8_t *host = memory_host(memory_of(state), buffer->address, buffer->size);
    for (uint64_t at = 0; at < buffer->size; at += sizeof pattern)
        memcpy(host + at, &pattern, sizeof pattern);
    return true;
}

static bool fill(void *state, const DeviceBuffer *buffer, uint32_t pattern, Error *error) {
    SimDevice *device = state;
    device->between += estimate_fill(&device->context->sim.facts, buffer->size);
    if (buffer->is_sparse)
        return true;
    memory_note_written(memory_of(state), buffer->address, buffer->size);
    return poison(state, buffer, pattern, error);
}

static bool map_tensor(const DeviceTensor *tensor, void *map, Error *error) {
    (void)error;
    TensorMap own = {.address = tensor->address,
                     .strides = {tensor->row_bytes},
                     .sizes = {tensor->columns, tensor->rows},
                     .mark = TENSOR_MAP_MARK,
                     .box = {(uint16_t)tensor->box[0], (uint16_t)tensor->box[1]},
                     .steps = {1, 1},
                     .rank = 2,
                     .element_size = (uint8_t)tensor->element_size,
                     .swizzle = (uint8_t)(tensor->swizzle ? tensor->swizzle : PIECE_BYTES)};
    memcpy(memset(map, 0, TENSOR_MAP_BYTES), &own, sizeof own);
    return true;
}

static bool launch(void *state, const DeviceLaunch *request, Error *error) {
    SimDevice *device = state;
    device->between += estimate_launch_gap(&device->context->sim.facts);
    return context_run(device->context, request, NULL, device->options, device->control, &device->analysed, error);
}

static void begin_analysis(void *state, AnalysisWish wish) {
    SimDevice *device = state;
    analysed_free(&device->analysed);
    device->between = 0;
    device->variables = wish.variables;
    device->options = wish.variables.steps
                          ? (AnalysisOptions){.variables = &device->variables}
                          : (AnalysisOptions){.checks = wish.analyse, .counts = wish.analyse, .threads = wish.graded};
    device->options.lock_step = wish.lock_step;
}

static void spectate(void *state, const SimObserver *observer, void *context) {
    SimDevice *device = state;
    device->options.spectator = observer;
    device->options.spectator_context = context;
}

static void end_analysis(void *state, DeviceAnalysis *analysis) {
    SimDevice *device = state;
    *analysis = (DeviceAnalysis){device->analysed.grids, device->analysed.findings, 0};
    if (device->options.counts)
        analysis->microseconds = launches_time(&analysis->launches) + device->between;
    device->analysed = (Analysed){0};
    device->options = (AnalysisOptions){0};
}

// A launch returns when it is done, with every access checked: nothing is left to wait for or to look for.
static bool finish(void *state, Error *error) {
    (void)state, (void)error;
    return true;
}

static bool check_bounds(void *state, const DeviceBuffer *buffer, Error *error) {
    (void)buffer;
    return finish(state, error);
}

static void take_output(void *state, Text *output) {
    Text printed = context_take_printed(context_of(state), &(uint64_t){0});
    text_append(output, text_string(&printed), printed.length);
    text_free(&printed);
}

static void close_device(void *state) {
    SimDevice *device = state;
    analysed_free(&device->analysed);
    context_close(device->context);
    free(device);
}

void sim_device_open(const DeviceFacts *facts, Device *device) {
    static const DeviceAnalyser analyser = {begin_analysis, end_analysis, spectate};
    static const DeviceOps ops = {
        .backend = "sim",
        .uses_host_memory = true,
        .analyser = &analyser,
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
        .view = view,
        .fill = fill,
        .poison = poison,
        .map_tensor = map_tensor,
        .launch = launch,
        .finish = finish,
        .check_bounds = check_bounds,
        .take_output = take_output,
        .close = close_device,
    };
    SimDevice *state = must(calloc(1, sizeof *state));
    state->context =
        context_open(facts, (ContextOptions){.analyses = true, .most_printed = DEVICE_OUTPUT_LIMIT}, (ContextOwner){0});
    // A replay does not know what limit its program has set.
    state->context->sim.most_pending = SIM_MOST_PENDING;
    *device = (Device){&ops, state, *facts, false};
}
