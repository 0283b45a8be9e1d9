// The Runtime API as kernels call it, when they are compiled with -rdc=true.
#include "device/attributes.h"
#include "sim/access.h"
#include "sim/builtin.h"
#include "sim/child.h"
#include "sim/fault.h"
#include "sim/locate.h"

#include <inttypes.h>

enum { ASSUMED_REGISTERS = 32 };

static DeviceStatus lacks(const Caller *caller, const char *what, uint64_t number) {
    Error error;
    error_fill(&error, ERROR_UNAVAILABLE, NULL, caller->insn->source->file, caller->insn->source->line,
               "the simulator lacks %s %" PRIu64 " within a kernel", what, number);
    warp_fail(caller->warp, &error);
    return DEVICE_FAULTED;
}

// Every result goes to where the first argument points, at some offset.
static DeviceStatus give_at(const Caller *caller, uint64_t offset, uint64_t result, unsigned size) {
    if (!caller->arguments[0])
        return DEVICE_cudaErrorInvalidValue;
    uint8_t *host = locate(caller->warp, caller->insn, caller->lane, PTX_GENERIC, caller->arguments[0] + offset, size,
                           ACCESS_WRITE);
    if (!host)
        return DEVICE_FAULTED;
    memcpy(host, &result, size);
    return DEVICE_cudaSuccess;
}

static DeviceStatus give_int(const Caller *caller, int64_t result) {
    return give_at(caller, 0, (uint64_t)result, sizeof(int32_t));
}

DeviceStatus caller_kernel(const Caller *caller, uint64_t address, SimProgram **program) {
    Error error;
    if (!module_kernel_at(caller->launch->program->module, address, program, &error)) {
        warp_fail(caller->warp, &error);
        return DEVICE_FAULTED;
    }
    return *program ? DEVICE_cudaSuccess : DEVICE_cudaErrorInvalidDeviceFunction;
}

// Cleared here and not when a block starts, so that kernels which never ask pay nothing.
static uint16_t *last_error(Warp *warp, uint32_t lane) {
    if (warp->errors_block != warp->block->index)
        memset(warp->last_errors, 0, sizeof warp->last_errors);
    warp->errors_block = warp->block->index;
    return &warp->last_errors[lane];
}

static DeviceStatus peek_at_last_error(const Caller *caller, uint64_t *value) {
    *value = *last_error(caller->warp, caller->lane);
    return DEVICE_cudaSuccess;
}

static DeviceStatus get_last_error(const Caller *caller, uint64_t *value) {
    peek_at_last_error(caller, value);
    *last_error(caller->warp, caller->lane) = 0;
    return DEVICE_cudaSuccess;
}

typedef struct {
    uint32_t code;
    char name[40], words[84];
} ErrorText;

#define X(name, code, words) {code, #name, words},
static const ErrorText error_texts[] = {DEVICE_ERRORS(X)};
#undef X

// The table is copied to the device when a kernel first asks for a text.
static DeviceStatus error_text(const Caller *caller, size_t field, uint64_t *address) {
    size_t index = 0;
    while (index < COUNT_OF(error_texts) && error_texts[index].code != caller->arguments[0])
        index++;
    if (index == COUNT_OF(error_texts))
        return lacks(caller, M_("the text of error"), caller->arguments[0]);
    SimModule *module = caller->launch->program->module;
    HeapBlock copy;
    pthread_mutex_lock(&module->lock);
    if (!module->error_texts &&
        heap_allocate(&module->sim->heap, (HeapRequest){.use = HEAP_TEXT, .size = sizeof error_texts}, &copy)) {
        memcpy(copy.host, error_texts, sizeof error_texts);
        module->error_texts = copy.address;
    }
    *address = module->error_texts ? module->error_texts + index * sizeof(ErrorText) + field : 0;
    pthread_mutex_unlock(&module->lock);
    return DEVICE_cudaSuccess;
}

static DeviceStatus get_error_string(const Caller *caller, uint64_t *value) {
    return error_text(caller, offsetof(ErrorText, words), value);
}

static DeviceStatus get_error_name(const Caller *caller, uint64_t *value) {
    return error_text(caller, offsetof(ErrorText, name), value);
}

// NOLINTBEGIN(readability-non-const-parameter): all are of the type RuntimeCall

static DeviceStatus succeed(const Caller *caller, uint64_t *value) {
    (void)caller, (void)value;
    return DEVICE_cudaSuccess;
}

// Of a stream or an event. It only has to differ from the streams that have names.
static DeviceStatus create_handle(const Caller *caller, uint64_t *value) {
    (void)value;
    return give_at(caller, 0, 256 + 16 * caller->launch->tree->handle_count++, sizeof(uint64_t));
}

static DeviceStatus allocate(const Caller *caller, uint64_t *value) {
    (void)value;
    if (!caller->arguments[0])
        return DEVICE_cudaErrorInvalidValue;
    uint64_t address = caller_malloc(caller, caller->arguments[1]);
    DeviceStatus status = give_at(caller, 0, address, sizeof address);
    return status || address ? status : DEVICE_cudaErrorMemoryAllocation;
}

static DeviceStatus release(const Caller *caller, uint64_t *value) {
    (void)value;
    return caller_free(caller, caller->arguments[0]) ? DEVICE_cudaSuccess : DEVICE_FAULTED;
}

static DeviceStatus get_device(const Caller *caller, uint64_t *value) {
    (void)value;
    return give_int(caller, 0);
}

static DeviceStatus get_device_count(const Caller *caller, uint64_t *value) {
    (void)value;
    return give_int(caller, 1);
}

// cudaDeviceGetLimit(result, limit)
static DeviceStatus get_limit(const Caller *caller, uint64_t *value) {
    (void)value;
    enum { LIMIT_HEAP = 2 };
    if (caller->arguments[1] != LIMIT_HEAP)
        return lacks(caller, "cudaLimit", caller->arguments[1]);
    return give_at(caller, 0, caller->launch->sim->heap_bytes, sizeof(uint64_t));
}

// cudaDeviceGetAttribute(result, attribute, device)
static DeviceStatus get_attribute(const Caller *caller, uint64_t *value) {
    (void)value;
    int known = 0;
    if (caller->arguments[2])
        return DEVICE_cudaErrorInvalidDevice;
    if (!device_attribute(&caller->launch->sim->facts, caller->arguments[1], &known))
        return lacks(caller, "cudaDeviceAttr", caller->arguments[1]);
    return give_int(caller, known);
}

// cudaFuncGetAttributes(result, kernel)
static DeviceStatus get_function_attributes(const Caller *caller, uint64_t *value) {
    (void)value;
    SimProgram *program = NULL;
    DeviceStatus status = caller_kernel(caller, caller->arguments[1], &program);
    if (status)
        return status;
    const DeviceFacts *facts = &caller->launch->sim->facts;
    const struct {
        uint64_t shared, constant, local;
        int32_t threads, registers, ptx_version, binary_version, caches_in_l1, dynamic_shared;
    } head = {
        .shared = program->static_shared,
        .local = program->kernel->frame_size,
        .threads = (int32_t)sim_needs(program).max_threads,
        .registers = ASSUMED_REGISTERS,
        .ptx_version = 10 * facts->major + facts->minor,
        .binary_version = 10 * facts->major + facts->minor,
        .dynamic_shared = MOST_SHARED_BYTES - (int32_t)program->static_shared,
    };
    uint64_t words[sizeof head / sizeof(uint64_t)];
    memcpy(words, &head, sizeof head);
    for (size_t i = 0; !status && i < COUNT_OF(words); i++)
        status = give_at(caller, i * sizeof *words, words[i], sizeof *words);
    return status;
}

// cudaOccupancyMaxActiveBlocksPerMultiprocessor(result, kernel, threads, shared)
static DeviceStatus get_occupancy(const Caller *caller, uint64_t *value) {
    (void)value;
    SimProgram *program = NULL;
    DeviceStatus status = caller_kernel(caller, caller->arguments[1], &program);
    int threads = (int)caller->arguments[2];
    uint64_t shared = caller->arguments[3];
    if (status || threads < 1)
        return status ? status : DEVICE_cudaErrorInvalidValue;
    if (threads > sim_needs(program).max_threads || shared > MOST_SHARED_BYTES)
        return give_int(caller, 0);
    return give_int(caller, resident_blocks(&caller->launch->sim->facts, (threads + WARP_SIZE - 1) / WARP_SIZE,
                                            program->dynamic_shared_offset + (uint32_t)shared));
}

// NOLINTEND(readability-non-const-parameter)

static const struct {
    const char *names; // without their prefix
    RuntimeCall *run;
    bool yields_value; // and not its status
} calls[] = {
    {"GetParameterBuffer", child_buffer, true},
    {"GetParameterBufferV2", child_buffer_v2, true},
    {"LaunchDevice LaunchDevice_ptsz", child_launch, false},
    {"LaunchDeviceV2 LaunchDeviceV2_ptsz", child_launch_v2, false},
    {"MemcpyAsync MemcpyAsync_ptsz", child_copy, false},
    {"Memcpy2DAsync Memcpy2DAsync_ptsz", child_copy_2d, false},
    {"MemsetAsync MemsetAsync_ptsz", child_fill, false},
    {"Memset2DAsync Memset2DAsync_ptsz", child_fill_2d, false},
    {"GetLastError", get_last_error, true},
    {"PeekAtLastError", peek_at_last_error, true},
    {"GetErrorString", get_error_string, true},
    {"GetErrorName", get_error_name, true},
    {"StreamCreateWithFlags EventCreateWithFlags", create_handle, false},
    {"StreamDestroy", succeed, false},
    {"StreamWaitEvent StreamWaitEvent_ptsz", child_await_event, false},
    {"EventRecord EventRecord_ptsz EventRecordWithFlags EventRecordWithFlags_ptsz", child_record_event, false},
    {"EventDestroy", succeed, false},
    {"Malloc", allocate, false},
    {"Free", release, false},
    {"GetDevice", get_device, false},
    {"GetDeviceCount", get_device_count, false},
    {"DeviceGetLimit", get_limit, false},
    {"DeviceGetAttribute", get_attribute, false},
    {"FuncGetAttributes", get_function_attributes, false},
    {"OccupancyMaxActiveBlocksPerMultiprocessor", get_occupancy, false},
    {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", get_occupancy, false},
};

int runtime_index(const char *name) {
    static const char prefix[] = "__cudaCDP2";
    for (size_t i = 0; text_starts(name, prefix) && i < COUNT_OF(calls); i++)
        if (text_word_index(calls[i].names, name + strlen(prefix)) >= 0)
            return (int)i;
    return -1;
}

bool builtin_runtime(Warp *warp, const Insn *insn, int lane, const uint64_t *arguments, uint64_t *result) {
    Caller caller = {warp, insn, (uint32_t)lane, arguments, warp->executor->launch};
    DeviceStatus status = calls[insn->mode].run(&caller, result);
    if (status == DEVICE_FAULTED)
        return false;
    if (status)
        *last_error(warp, caller.lane) = (uint16_t)status;
    if (!calls[insn->mode].yields_value)
        *result = (uint64_t)status;
    return true;
}

bool program_calls_runtime(const SimProgram *program) {
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++)
        if (insn->role == ROLE_CALL && insn->call->builtin == builtin_runtime)
            return true;
    return false;
}
