#include "context/device.h"

#include "analysis/analysis.h"
#include "base/pages.h"
#include "profiler/estimate.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    SimModule *simulated;
    char *assembler_report;
} Module;

typedef struct {
    Sim sim;
    Control *control;
    Text output;
    const Module *module; // whose kernels were looked up last
    AnalysisOptions options;
    Analysed analysed;
    double between; // estimated microseconds outside the kernels, since the analysis began
} SimDevice;

static void collect(void *context, const char *text, size_t length) {
    SimDevice *device = context;
    if (device->output.length <= DEVICE_OUTPUT_LIMIT)
        text_append(&device->output, text, length);
}

static bool attach(void *state, Control *control, Error *error) {
    (void)error;
    ((SimDevice *)state)->control = control;
    return true;
}

static SimMemory *memory_of(void *state) {
    return &((SimDevice *)state)->sim.memory;
}

static uint64_t free_memory(void *state) {
    return memory_of(state)->capacity - memory_of(state)->used;
}

static bool load(void *state, const Image *image, void **handle, Error *error) {
    Module module = {0};
    if (!sim_load(&((SimDevice *)state)->sim, image->ptx, &module.simulated, error))
        return false;
    module.assembler_report = must(strdup(image->assembler_report ? image->assembler_report : ""));
    *handle = memcpy(must(malloc(sizeof module)), &module, sizeof module);
    return true;
}

static void unload(void *state, void *handle) {
    SimDevice *device = state;
    Module *module = handle;
    device->module = device->module == module ? NULL : device->module;
    sim_unload(module->simulated);
    free(module->assembler_report);
    free(module);
}

static int registers_of(void *state, const char *symbol) {
    const Module *module = ((SimDevice *)state)->module;
    return module ? registers_in_report(module->assembler_report, symbol) : 0;
}

static bool find_kernel(void *state, void *handle, const char *symbol, DeviceKernel *kernel, Error *error) {
    SimDevice *device = state;
    SimProgram *program = NULL;
    device->module = handle;
    if (!sim_kernel(device->module->simulated, symbol, &program, error))
        return false;
    KernelNeeds needs = sim_needs(program);
    needs.registers = registers_of(state, symbol);
    if (needs.registers && threads_by_registers(needs.registers) < needs.max_threads)
        needs.max_threads = threads_by_registers(needs.registers);
    *kernel = (DeviceKernel){program, needs};
    return true;
}

static bool find_variable(void *state, void *module, const char *symbol, DeviceBuffer *variable, Error *error) {
    (void)state;
    return sim_variable(((Module *)module)->simulated, symbol, &variable->address, &variable->size) ||
           FAIL(error, ERROR_INPUT, "the compiled source has no variable %s", symbol);
}

static bool allocate(void *state, DeviceBuffer *buffer, Error *error) {
    SimRegion region = {.size = buffer->size, .element_size = buffer->element_size, .starts_unwritten = true};
    snprintf(region.name, sizeof region.name, "%s", buffer->name);
    bool ok = memory_allocate(memory_of(state), &region, error);
    buffer->address = region.address;
    if (ok)
        pages_prefer_huge(region.host, region.size);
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
    device->between +=
        estimate_copy_call(&device->sim.facts) + estimate_copy(&device->sim.facts, TRANSFER_TO_DEVICE, false, size);
    memory_note_written(memory_of(state), address, size);
    return copy(memory_host(memory_of(state), address, size), bytes, size, error);
}

static bool read_bytes(void *state, void *bytes, uint64_t address, uint64_t size, Error *error) {
    SimDevice *device = state;
    const DeviceFacts *facts = &device->sim.facts;
    device->between +=
        estimate_wake_up(facts) + estimate_copy_call(facts) + estimate_copy(facts, TRANSFER_TO_HOST, false, size);
    return copy(bytes, memory_host(memory_of(state), address, size), size, error);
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
    device->between += estimate_fill(&device->sim.facts, buffer->size);
    memory_note_written(memory_of(state), buffer->address, buffer->size);
    return poison(state, buffer, pattern, error);
}

static bool launch(void *state, const DeviceLaunch *request, Error *error) {
    SimDevice *device = state;
    device->between += estimate_launch_gap(&device->sim.facts);
    return analysis_launch(request, &device->options, device->control, &device->analysed, error);
}

static void begin_analysis(void *state, bool analyse, bool graded, bool lock_step) {
    SimDevice *device = state;
    analysed_free(&device->analysed);
    device->between = 0;
    device->options = (AnalysisOptions){.checks = analyse,
                                        .counts = analyse,
                                        .threads = graded,
                                        .lock_step = lock_step,
                                        .registers = registers_of,
                                        .context = state};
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
    SimDevice *device = state;
    text_append(output, text_string(&device->output), device->output.length);
    text_free(&device->output);
}

static void close_device(void *state) {
    SimDevice *device = state;
    analysed_free(&device->analysed);
    sim_close(&device->sim);
    text_free(&device->output);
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
        .fill = fill,
        .poison = poison,
        .launch = launch,
        .finish = finish,
        .check_bounds = check_bounds,
        .take_output = take_output,
        .close = close_device,
    };
    SimDevice *state = must(calloc(1, sizeof *state));
    sim_open(&state->sim, facts);
    state->sim.print = collect;
    state->sim.print_context = state;
    *device = (Device){&ops, state, *facts};
}
