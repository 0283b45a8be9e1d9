// What nvcc's generated code registers before main: each file's module, and the host addresses by which the program
// knows its kernels and variables.
#include "cudart/runtime.h"

typedef struct {
    int magic, version;
    const char *data;
} FatWrapper;

typedef struct {
    const void *host; // the stub or the shadow variable
    const char *name;
    Module *module;
    void **managed; // where the program keeps a managed variable's address
    bool is_kernel;
} Symbol;

extern const char cudalab_assembler_report[] __attribute__((weak)); // exec/link.c puts it into the program

static struct {
    pthread_mutex_t lock;
    Arena arena;
    Symbol *symbols;
    int count;
    Module *linked; // all files that were compiled with -rdc
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void add_symbol(Symbol symbol) {
    pthread_mutex_lock(&registry.lock);
    *ARENA_PUSH(&registry.arena, registry.symbols, registry.count) = symbol;
    pthread_mutex_unlock(&registry.lock);
}

static bool find_variable(const Symbol *symbol, uint64_t *address, uint64_t *size) {
    Error error;
    if (!module_load(symbol->module, &error))
        context_fail(shim_context(), &error, false);
    return module_variable(symbol->module, symbol->name, address, size);
}

// NOLINTBEGIN(bugprone-reserved-identifier): these names are NVIDIA's. Arguments after those declared are not needed.
Module *__cudaRegisterFatBinary(const FatWrapper *wrapper) {
    Module *module = module_new(shim_context(), cudalab_assembler_report);
    module_add_fat_binary(module, wrapper->data);
    return module;
}

void __cudaRegisterFatBinaryEnd(Module *module) {
    (void)module;
}

// The module stays, because a stream's thread may still be in one of its kernels.
void __cudaUnregisterFatBinary(Module *module) {
    (void)module;
}

void __cudaRegisterFunction(Module *module, const void *host, const char *unused, const char *name) {
    (void)unused;
    add_symbol((Symbol){.host = host, .name = name, .module = module, .is_kernel = true});
}

void __cudaRegisterVar(Module *module, const void *host, const char *unused, const char *name) {
    (void)unused;
    add_symbol((Symbol){.host = host, .name = name, .module = module});
}

void __cudaRegisterManagedVar(Module *module, void **pointer, const char *unused, const char *name) {
    (void)unused;
    module->stays_loaded = true;
    host_log_watch(shim_context(), 0, 0); // a kernel may be launched before the variable has an address
    add_symbol((Symbol){.name = name, .module = module, .managed = pointer});
}

// Called before the host first touches a managed variable.
char __cudaInitModule(Module *module) {
    pthread_mutex_lock(&registry.lock);
    for (Symbol *symbol = registry.symbols; symbol < registry.symbols + registry.count; symbol++) {
        uint64_t address = 0, size = 0;
        if (symbol->module == module && symbol->managed && find_variable(symbol, &address, &size)) {
            symbol->host = *symbol->managed = as_pointer(address);
            host_log_watch(shim_context(), address, size);
        }
    }
    pthread_mutex_unlock(&registry.lock);
    return 1;
}
// NOLINTEND(bugprone-reserved-identifier)

void cudalab_register_linked(void (*register_symbols)(void *), const void *wrapper) {
    if (!registry.linked)
        registry.linked = module_new(shim_context(), cudalab_assembler_report);
    module_add_fat_binary(registry.linked, ((const FatWrapper *)wrapper)->data);
    register_symbols(registry.linked);
}

// It has no module if there is none.
static Symbol find(const void *host, bool is_kernel) {
    Symbol found = {0};
    pthread_mutex_lock(&registry.lock);
    for (int i = 0; host && !found.module && i < registry.count; i++)
        if (registry.symbols[i].host == host && registry.symbols[i].is_kernel == is_kernel)
            found = registry.symbols[i];
    pthread_mutex_unlock(&registry.lock);
    return found;
}

Kernel *kernel_of(const void *host) {
    Symbol symbol = find(host, true);
    Kernel *kernel = symbol.module ? NULL : modules_kernel_at(shim_context(), host);
    Error error;
    if (kernel)
        symbol = (Symbol){.name = kernel->name, .module = kernel->module};
    if (!symbol.module || module_kernel(symbol.module, symbol.name, &kernel, &error))
        return kernel;
    context_fail(shim_context(), &error, false);
    return NULL;
}

const void *host_of_kernel(const Kernel *kernel) {
    const void *host = NULL;
    pthread_mutex_lock(&registry.lock);
    for (const Symbol *symbol = registry.symbols; !host && symbol < registry.symbols + registry.count; symbol++)
        if (symbol->module == kernel->module && text_is(symbol->name, kernel->name))
            host = symbol->host;
    pthread_mutex_unlock(&registry.lock);
    return host;
}

bool variable_of(const void *host, uint64_t *address, uint64_t *size) {
    Symbol symbol = find(host, false);
    return symbol.module && find_variable(&symbol, address, size);
}
