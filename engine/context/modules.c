#include "context/context.h"
#include "ptx/fat_binary.h"
#include "sim/program.h"

#include <limits.h>
#include <stdlib.h>

Module *module_new(Context *context, const char *assembler_report) {
    Module *module = must(malloc(sizeof *module));
    pthread_mutex_lock(&context->modules.lock);
    *module = (Module){.context = context, .next = context->modules.first};
    module->assembler_report = arena_string(&module->arena, assembler_report ? assembler_report : "");
    context->modules.first = module;
    pthread_mutex_unlock(&context->modules.lock);
    return module;
}

void module_add_ptx(Module *module, const char *text, size_t length) {
    *ARENA_PUSH(&module->arena, module->texts, module->text_count) = arena_copy(&module->arena, text, length);
}

void module_add_fat_binary(Module *module, const char *data) {
    const char *text = fat_binary_ptx(&module->arena, data, SIZE_MAX, INT_MAX);
    if (text)
        *ARENA_PUSH(&module->arena, module->texts, module->text_count) = text;
}

static void unload(Module *module) {
    if (module->loaded)
        sim_unload(module->loaded);
    module->loaded = NULL;
    for (int i = 0; i < module->kernel_count; i++)
        module->kernels[i]->program = NULL;
}

void module_free(Module *module) {
    Modules *modules = &module->context->modules;
    pthread_mutex_lock(&modules->lock);
    Module **link = &modules->first;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    pthread_mutex_unlock(&modules->lock);
    unload(module);
    arena_free(&module->arena);
    free(module);
}

// This and the next are called with the lock held.
static bool load(Module *module, Error *error) {
    if (module->loaded)
        return true;
    if (!sim_load_linked(&module->context->sim, module->texts, module->text_count, &module->loaded, error))
        return false;
    module->loaded->assembler_report = module->assembler_report;
    return true;
}

static Kernel *kernel_named(Module *module, const char *name) {
    for (int i = 0; i < module->kernel_count; i++)
        if (text_is(module->kernels[i]->name, name))
            return module->kernels[i];
    Kernel *kernel = ARENA_NEW(&module->arena, Kernel, 1);
    kernel->module = module;
    kernel->carveout = -1;
    kernel->name = arena_string(&module->arena, name);
    kernel->registers = registers_in_report(module->assembler_report, name);
    kernel->registers = kernel->registers ? kernel->registers : module->registers;
    return *ARENA_PUSH(&module->arena, module->kernels, module->kernel_count) = kernel;
}

bool module_load(Module *module, Error *error) {
    pthread_mutex_lock(&module->context->modules.lock);
    bool ok = load(module, error);
    pthread_mutex_unlock(&module->context->modules.lock);
    return ok;
}

bool module_kernel(Module *module, const char *name, Kernel **kernel, Error *error) {
    pthread_mutex_lock(&module->context->modules.lock);
    *kernel = kernel_named(module, name);
    bool ok =
        (*kernel)->program || (load(module, error) && sim_kernel(module->loaded, name, &(*kernel)->program, error));
    pthread_mutex_unlock(&module->context->modules.lock);
    return ok;
}

bool module_variable(Module *module, const char *name, uint64_t *address, uint64_t *size) {
    return module->loaded && sim_variable(module->loaded, name, address, size);
}

bool modules_hold(Context *context, const Module *handle) {
    pthread_mutex_lock(&context->modules.lock);
    const Module *module = context->modules.first;
    while (module && module != handle)
        module = module->next;
    pthread_mutex_unlock(&context->modules.lock);
    return module && !module->is_given_up;
}

Kernel *modules_kernel_at(Context *context, const void *handle) {
    Kernel *found = NULL;
    pthread_mutex_lock(&context->modules.lock);
    for (const Module *module = context->modules.first; module && !found; module = module->next)
        for (int i = 0; !module->is_given_up && i < module->kernel_count; i++)
            found = module->kernels[i] == handle ? module->kernels[i] : found;
    pthread_mutex_unlock(&context->modules.lock);
    return found;
}

Kernel *kernel_beside(Context *context, const SimProgram *program, const char *name) {
    pthread_mutex_lock(&context->modules.lock);
    Module *module = context->modules.first;
    while (module->loaded != program->module)
        module = module->next;
    Kernel *kernel = kernel_named(module, name);
    pthread_mutex_unlock(&context->modules.lock);
    return kernel;
}

KernelNeeds kernel_needs(const Kernel *kernel) {
    KernelNeeds needs = sim_needs(kernel->program);
    needs.max_shared = kernel->max_shared;
    needs.registers = kernel->registers;
    if (needs.registers && threads_by_registers(needs.registers) < needs.max_threads)
        needs.max_threads = threads_by_registers(needs.registers);
    return needs;
}

uint64_t module_constant_bytes(const Module *module) {
    const PtxModule *ptx = &module->loaded->ptx;
    uint64_t bytes = 0;
    for (int i = 0; i < ptx->variable_count; i++)
        if (ptx->variables[i]->space == PTX_CONST)
            bytes = ROUND_UP(bytes, ptx->variables[i]->align) + ptx->variables[i]->size;
    return bytes;
}

void modules_reset(Context *context) {
    pthread_mutex_lock(&context->modules.lock);
    for (Module *module = context->modules.first; module; module = module->next) {
        if (!module->stays_loaded)
            unload(module);
        for (int i = 0; i < module->kernel_count; i++) {
            module->kernels[i]->max_shared = 0;
            module->kernels[i]->has_max_shared = false;
        }
    }
    pthread_mutex_unlock(&context->modules.lock);
}
