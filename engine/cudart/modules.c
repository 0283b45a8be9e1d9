// What nvcc's generated code registers before main: each file's PTX, its kernels and its variables.
#include "cudart/runtime.h"

// The start of a fat binary, and of each entry in it.
typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
} FatEntry;

typedef struct {
    int magic, version;
    const char *data;
} FatWrapper;

enum { ENTRY_PTX = 1 };

extern const char cudalab_assembler_report[] __attribute__((weak)); // exec/link.c puts it into the program

// One file's code, or that of all files that were compiled to be linked.
typedef struct Binary {
    const char **texts;
    int text_count;
    SimModule *module; // NULL until it is needed
} Binary;

static struct {
    pthread_mutex_t lock;
    Arena arena;
    Symbol **symbols;
    int count;
    Binary linked;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void add_text(Binary *binary, const FatWrapper *wrapper) {
    FatHeader header;
    memcpy(&header, wrapper->data, sizeof header);
    FatEntry entry;
    for (const char *at = wrapper->data + header.header_size, *end = at + header.size; at < end;
         at += entry.header_size + entry.size) {
        memcpy(&entry, at, sizeof entry);
        if (entry.kind == ENTRY_PTX)
            *ARENA_PUSH(&registry.arena, binary->texts, binary->text_count) =
                arena_copy(&registry.arena, at + entry.header_size, entry.size);
    }
}

static SimModule *module_of(Binary *binary) {
    Error error;
    if (!binary->module && !sim_load_linked(&runtime.sim, binary->texts, binary->text_count, &binary->module, &error))
        runtime_fail(&error, false);
    return binary->module;
}

static void add_symbol(Symbol symbol) {
    Symbol *kept = *ARENA_PUSH(&registry.arena, registry.symbols, registry.count) =
        ARENA_NEW(&registry.arena, Symbol, 1);
    *kept = symbol;
}

// NOLINTBEGIN(bugprone-reserved-identifier): these names are NVIDIA's. Arguments after those declared are not needed.
Binary *__cudaRegisterFatBinary(const FatWrapper *wrapper) {
    runtime_enter();
    Binary *binary = ARENA_NEW(&registry.arena, Binary, 1);
    add_text(binary, wrapper);
    return binary;
}

void __cudaRegisterFatBinaryEnd(Binary *binary) {
    (void)binary;
}

// A module outlives this, because a stream's thread may still be in one of its kernels.
void __cudaUnregisterFatBinary(Binary *binary) {
    (void)binary;
}

void __cudaRegisterFunction(Binary *binary, const void *host, const char *unused, const char *name) {
    (void)unused;
    add_symbol((Symbol){.host = host, .name = name, .binary = binary, .is_kernel = true});
}

void __cudaRegisterVar(Binary *binary, const void *host, const char *unused, const char *name) {
    (void)unused;
    add_symbol((Symbol){.host = host, .name = name, .binary = binary});
}

void __cudaRegisterManagedVar(Binary *binary, void **pointer, const char *unused, const char *name) {
    (void)unused;
    add_symbol((Symbol){.name = name, .binary = binary, .managed = pointer});
}

// Called before the host first touches a managed variable.
char __cudaInitModule(Binary *binary) {
    pthread_mutex_lock(&registry.lock);
    for (int i = 0; i < registry.count; i++) {
        Symbol *symbol = registry.symbols[i];
        uint64_t address = 0, size = 0;
        if (symbol->binary == binary && symbol->managed &&
            sim_variable(module_of(binary), symbol->name, &address, &size))
            symbol->host = *symbol->managed = as_pointer(address);
    }
    pthread_mutex_unlock(&registry.lock);
    return 1;
}
// NOLINTEND(bugprone-reserved-identifier)

void cudalab_register_linked(void (*register_symbols)(void *), const void *wrapper) {
    runtime_enter();
    add_text(&registry.linked, wrapper);
    register_symbols(&registry.linked);
}

static Symbol *find(const void *host, bool is_kernel) {
    for (int i = 0; host && i < registry.count; i++)
        if (registry.symbols[i]->host == host && registry.symbols[i]->is_kernel == is_kernel)
            return registry.symbols[i];
    return NULL;
}

Symbol *kernel_of(const void *host, SimProgram **program) {
    Error error;
    pthread_mutex_lock(&registry.lock);
    Symbol *symbol = find(host, true);
    if (symbol && !sim_kernel(module_of(symbol->binary), symbol->name, program, &error)) {
        runtime_fail(&error, false);
        symbol = NULL;
    }
    pthread_mutex_unlock(&registry.lock);
    return symbol;
}

Symbol *kernel_beside(const Symbol *kernel, const char *name) {
    Symbol *found = text_is(kernel->name, name) ? (Symbol *)kernel : NULL;
    pthread_mutex_lock(&registry.lock);
    for (int i = 0; !found && i < registry.count; i++)
        if (registry.symbols[i]->binary == kernel->binary && text_is(registry.symbols[i]->name, name))
            found = registry.symbols[i];
    pthread_mutex_unlock(&registry.lock);
    return found;
}

int kernel_registers(Symbol *kernel) {
    if (!kernel->registers && cudalab_assembler_report)
        kernel->registers = registers_in_report(cudalab_assembler_report, kernel->name);
    return kernel->registers;
}

bool variable_of(const void *host, uint64_t *address, uint64_t *size) {
    pthread_mutex_lock(&registry.lock);
    const Symbol *symbol = find(host, false);
    bool found = symbol && sim_variable(module_of(symbol->binary), symbol->name, address, size);
    pthread_mutex_unlock(&registry.lock);
    return found;
}

// Variables get their initial values again. A module with a managed one stays, since the host holds its address.
void modules_reset(void) {
    pthread_mutex_lock(&registry.lock);
    for (int i = 0; i < registry.count; i++) {
        Binary *binary = registry.symbols[i]->binary;
        bool in_use = false;
        for (int k = 0; binary->module && k < registry.count; k++)
            in_use |= registry.symbols[k]->binary == binary && registry.symbols[k]->managed;
        if (binary->module && !in_use) {
            sim_unload(binary->module);
            binary->module = NULL;
        }
        registry.symbols[i]->max_shared = 0;
    }
    pthread_mutex_unlock(&registry.lock);
}
