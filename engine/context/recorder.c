#include "context/recorder.h"

#include "checks/array.h"
#include "context/context.h"
#include "sim/program.h"
#include "sim/written.h"

#include <stdio.h>

enum { SLACK_BYTES = 4096 }; // so far outside its array a pointer may lie

// Variables are added by their module, under their symbols, before anything is followed.
static bool find(void *device, uint64_t address, bool is_argument, CaptureRegion *found) {
    (void)is_argument;
    SimRegion region;
    if (!memory_nearest(device, address, &region) ||
        address - region.address + SLACK_BYTES > region.size + 2 * (uint64_t)SLACK_BYTES)
        return false;
    *found = (CaptureRegion){region.pinned ? PIECE_HOST_MEMORY : PIECE_DEVICE_MEMORY, region.address, region.size, ""};
    snprintf(found->name, sizeof found->name, "%s", region.name);
    return true;
}

static bool read_region(void *device, const CaptureRegion *wanted, uint64_t offset, void *bytes, uint64_t size) {
    SimRegion region;
    if (!memory_nearest(device, wanted->address, &region) || region.address != wanted->address)
        return false;
    memcpy(bytes, region.host + offset, size);
    uint32_t *words = bytes;
    for (uint64_t i = 0; region.written && i < size / WRITTEN_WORD; i++)
        words[i] = region.written[offset / WRITTEN_WORD + i] ? words[i] : POISON;
    return true;
}

void context_open_recorder(Context *context) {
    if (!getenv(CAPTURE_VARIABLE))
        return;
    Recorder *recorder = context->recorder = must(calloc(1, sizeof *recorder));
    recorder_open(recorder);
    recorder->find = find;
    recorder->read = read_region;
    recorder->device = &context->sim.memory;
}

static CapturedShape shape_of(const Kernel *kernel, const DeviceLaunch *launch) {
    CapturedShape shape = {
        .shared = launch->shared, .registers = (uint64_t)kernel->registers, .is_cooperative = launch->cooperative};
    for (int i = 0; i < 3; i++) {
        shape.grid[i] = (uint32_t)launch->grid.axis[i];
        shape.block[i] = (uint32_t)launch->block.axis[i];
    }
    return shape;
}

uint64_t context_count_launch(const Kernel *kernel, const DeviceLaunch *launch) {
    Recorder *recorder = kernel->module->context->recorder;
    if (!recorder || !recorder_is_on(recorder))
        return 0;
    pthread_mutex_lock(&recorder->lock);
    uint64_t number = recorder_wants(recorder, kernel, shape_of(kernel, launch)) ? recorder->launches : 0;
    pthread_mutex_unlock(&recorder->lock);
    return number;
}

// The compiler's own, such as the texts of printf, never change.
static void add_variables(Recorder *recorder, const SimModule *module) {
    for (int i = 0; i < module->ptx.variable_count; i++) {
        const PtxVariable *variable = module->ptx.variables[i];
        CaptureRegion region = {PIECE_VARIABLE, module->addresses[i], variable->size, ""};
        snprintf(region.name, sizeof region.name, "%s", variable->name);
        if (region.address && !variable->relocation_count && variable->name[0] != '$' &&
            !text_starts(variable->name, "__unnamed_"))
            recorder_add_region(recorder, &region);
    }
}

static uint64_t memory_in_use(SimMemory *memory) {
    uint64_t bytes = 0;
    pthread_rwlock_rdlock(&memory->lock);
    for (size_t i = 0; i < memory->count; i++)
        bytes += memory->regions[i].size;
    pthread_rwlock_unlock(&memory->lock);
    return bytes;
}

static void send_launch(Recorder *recorder, const Kernel *kernel, const DeviceLaunch *launch) {
    const Module *module = kernel->module;
    const SimFunction *function = kernel->program->kernel;
    for (int i = 0; i < module->text_count; i++)
        recorder_send(recorder, PIECE_PTX, 0, "", module->texts[i], strlen(module->texts[i]));
    recorder_send(recorder, PIECE_IN_USE, memory_in_use(recorder->device), "", NULL, 0);
    add_variables(recorder, module->loaded);
    for (int i = 0; i < function->ptx->parameter_count; i++)
        recorder_add_argument(recorder, launch->arguments[i], function->slots[i].size);
    recorder_send_memory(recorder);
}

void context_capture(const Kernel *kernel, const DeviceLaunch *launch, uint64_t number) {
    Recorder *recorder = kernel->module->context->recorder;
    pthread_mutex_lock(&recorder->lock);
    recorder_begin(recorder, number, kernel->name, shape_of(kernel, launch));
    if (shape_volume(launch->cluster))
        recorder->obstacle = OBSTACLE_CLUSTERS;
    else
        send_launch(recorder, kernel, launch);
    recorder_end(recorder);
    pthread_mutex_unlock(&recorder->lock);
}
