// A simulated GPU's modules: their variables in memory, and their kernels, decoded when first asked for.
#include "base/demangle.h"
#include "sim/program.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_STACK_LIMIT = 1024, DEFAULT_HEAP_BYTES = 8 << 20, MODULE_CODE_SHIFT = 22 };

void sim_open(Sim *sim, const DeviceFacts *facts) {
    *sim = (Sim){.facts = *facts,
                 .stack_limit = DEFAULT_STACK_LIMIT,
                 .most_pending = SIM_MOST_PENDING,
                 .heap_bytes = DEFAULT_HEAP_BYTES};
    memory_open(&sim->memory, facts->memory);
    heap_open(&sim->heap);
    textures_open(&sim->textures);
}

void sim_close(Sim *sim) {
    textures_close(&sim->textures);
    heap_close(&sim->heap);
    memory_close(&sim->memory);
}

static bool place_variable(SimModule *module, const PtxVariable *variable, Error *error) {
    SimRegion region = {.size = variable->size, .read_only = variable->space == PTX_CONST};
    region.shared_with_host = variable->managed;
    snprintf(region.name, sizeof region.name, "%s", demangle_unqualified(&module->ptx.arena, variable->name));
    if (!memory_allocate(&module->sim->memory, &region, error))
        return false;
    if (variable->initial)
        memcpy(region.host, variable->initial, variable->initial_size);
    module->addresses[variable->index] = region.address;
    return true;
}

static bool relocate(SimModule *module, const PtxVariable *variable, const PtxRelocation *relocation, Error *error) {
    const PtxVariable *target = ptx_variable(&module->ptx, relocation->symbol);
    const PtxFunction *function = ptx_function(&module->ptx, relocation->symbol);
    if (!target && !function)
        return FAIL(error, ERROR_UNAVAILABLE, "the PTX initialises %s with %s, which it does not declare",
                    variable->name, relocation->symbol);
    uint64_t address =
        (target ? module->addresses[target->index] : function_address(module, function)) + (uint64_t)relocation->addend;
    uint8_t *host = memory_host(&module->sim->memory, module->addresses[variable->index], variable->size);
    if (host && relocation->byte < 0)
        memcpy(host + relocation->offset, &address, sizeof address);
    else if (host)
        host[relocation->offset] = (uint8_t)(address >> 8 * relocation->byte);
    return true;
}

// Takes over the PTX.
static bool install(Sim *sim, const PtxModule *ptx, SimModule **loaded, Error *error) {
    SimModule *module = must(calloc(1, sizeof *module));
    *module = (SimModule){.sim = sim, .ptx = *ptx, .lock = PTHREAD_MUTEX_INITIALIZER};
    module->code_address = SIM_CODE_WINDOW + ((uint64_t)++sim->module_count << MODULE_CODE_SHIFT);
    bool ok = true;
    module->addresses = ARENA_NEW(&module->ptx.arena, uint64_t, module->ptx.variable_count);
    module->programs = ARENA_NEW(&module->ptx.arena, SimProgram *, module->ptx.function_count);
    for (int i = 0; ok && i < module->ptx.variable_count; i++)
        ok = module->ptx.variables[i]->space == PTX_SHARED || place_variable(module, module->ptx.variables[i], error);
    for (int i = 0; ok && i < module->ptx.variable_count; i++)
        for (int r = 0; ok && r < module->ptx.variables[i]->relocation_count; r++)
            ok = relocate(module, module->ptx.variables[i], &module->ptx.variables[i]->relocations[r], error);
    if (ok)
        *loaded = module;
    else
        sim_unload(module);
    return ok;
}

bool sim_load(Sim *sim, const char *ptx, SimModule **module, Error *error) {
    PtxModule parsed;
    return ptx_parse(ptx, &parsed, error) && install(sim, &parsed, module, error);
}

bool sim_load_linked(Sim *sim, const char *const *texts, int count, SimModule **module, Error *error) {
    PtxModule linked;
    return ptx_link(texts, count, &linked, error) && install(sim, &linked, module, error);
}

void sim_unload(SimModule *module) {
    for (int i = 0; i < module->ptx.variable_count; i++)
        memory_release(&module->sim->memory, module->addresses[i]);
    for (int i = 0; i < module->ptx.function_count; i++)
        if (module->programs[i])
            arena_free(&module->programs[i]->arena);
    heap_release(&module->sim->heap, module->error_texts, HEAP_TEXT);
    pthread_mutex_destroy(&module->lock);
    ptx_free(&module->ptx);
    free(module);
}

// `program` is NULL if the function is no kernel. The caller holds the lock.
static bool decode_once(SimModule *module, PtxFunction *kernel, SimProgram **program, Error *error) {
    *program = NULL;
    if (!kernel || !kernel->is_kernel || !kernel->body)
        return true;
    if (!module->programs[kernel->index]) {
        SimProgram *decoded = ARENA_NEW(&module->ptx.arena, SimProgram, 1);
        if (!program_decode(module, kernel, decoded, error)) {
            arena_free(&decoded->arena);
            return false;
        }
        module->programs[kernel->index] = decoded;
    }
    *program = module->programs[kernel->index];
    return true;
}

bool sim_kernel(SimModule *module, const char *symbol, SimProgram **program, Error *error) {
    pthread_mutex_lock(&module->lock);
    bool ok = decode_once(module, ptx_function(&module->ptx, symbol), program, error);
    pthread_mutex_unlock(&module->lock);
    return ok && (*program || FAIL(error, ERROR_RUN, "there is no kernel %s", symbol));
}

bool module_kernel_at(SimModule *module, uint64_t address, SimProgram **program, Error *error) {
    uint64_t offset = address - module->code_address, index = offset / FUNCTION_ADDRESS_STEP;
    bool exists = offset % FUNCTION_ADDRESS_STEP == 0 && index < (uint64_t)module->ptx.function_count;
    pthread_mutex_lock(&module->lock);
    bool ok = decode_once(module, exists ? module->ptx.functions[index] : NULL, program, error);
    pthread_mutex_unlock(&module->lock);
    return ok;
}

bool sim_variable(SimModule *module, const char *symbol, uint64_t *address, uint64_t *size) {
    const PtxVariable *variable = ptx_variable(&module->ptx, symbol);
    if (!variable || variable->space == PTX_SHARED)
        return false;
    *address = module->addresses[variable->index];
    *size = variable->size;
    return true;
}

// NVRTC declares hundreds of the headers' constants, which no code reads.
static bool is_named_in_code(const PtxModule *ptx, const PtxVariable *variable) {
    for (int i = 0; i < ptx->function_count; i++)
        if (ptx->functions[i]->body && strstr(ptx->functions[i]->body, variable->name))
            return true;
    return false;
}

bool sim_share_variables(SimModule *module, SimModule *other) {
    for (int i = 0; i < module->ptx.variable_count; i++) {
        const PtxVariable *variable = module->ptx.variables[i];
        uint64_t address = 0, size = 0;
        if (variable->space == PTX_SHARED)
            continue;
        if (sim_variable(other, variable->name, &address, &size) && size == variable->size) {
            memory_release(&module->sim->memory, module->addresses[i]);
            module->addresses[i] = address;
        } else if (!variable->initial && is_named_in_code(&module->ptx, variable)) {
            return false;
        }
    }
    return true;
}

KernelNeeds sim_needs(const SimProgram *program) {
    int64_t bound = program->kernel->ptx->max_threads;
    const int64_t *cluster = program->kernel->ptx->cluster;
    KernelNeeds needs = {.max_threads = bound ? bound : MOST_BLOCK_THREADS, .static_shared = program->static_shared};
    for (int axis = 0; cluster[0] && axis < 3; axis++)
        needs.cluster.axis[axis] = cluster[axis] ? cluster[axis] : 1;
    return needs;
}
