// Modules, libraries and the linker. A CUmodule and a CUlibrary are both the context's Module.
#include "cuda/image.h"
#include "sim/program.h"

#include <stdio.h>

// CUjit_option. The others change nothing here.
enum { JIT_WALL_TIME = 2, JIT_INFO_LOG, JIT_INFO_LOG_SIZE, JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE, JIT_VERBOSE = 12 };
enum { INPUT_LTO_IR = 5, LAZY_LOADING = 2 };

typedef struct {
    unsigned count;
    const int *names;
    void **values;
} JitOptions;

static void **option(JitOptions options, int name) {
    for (unsigned i = 0; options.names && options.values && i < options.count; i++)
        if (options.names[i] == name)
            return &options.values[i];
    return NULL;
}

typedef struct {
    char *buffer;
    size_t size;
} Log;

// The option after a log's own has its size.
static Log log_of(JitOptions options, int name) {
    void **buffer = option(options, name), **size = option(options, name + 1);
    return buffer && *buffer && size ? (Log){*buffer, (unsigned)(uintptr_t)*size} : (Log){0};
}

typedef struct Link {
    Code code;
    Log information, errors;
    bool is_verbose;
    struct Link *next;
} Link;

static struct {
    pthread_mutex_t lock;
    Link *first;
} links = {.lock = PTHREAD_MUTEX_INITIALIZER};

static Link link_with(JitOptions options) {
    void **verbose = option(options, JIT_VERBOSE), **time = option(options, JIT_WALL_TIME);
    if (time)
        *time = NULL;
    return (Link){.information = log_of(options, JIT_INFO_LOG),
                  .errors = log_of(options, JIT_ERROR_LOG),
                  .is_verbose = verbose && *verbose};
}

// Yields `status`.
static Status write_logs(const Link *link, Status status) {
    if (link->information.size)
        snprintf(link->information.buffer, link->information.size, "%s",
                 link->is_verbose ? text_string(&link->code.report) : "");
    if (link->errors.size)
        snprintf(link->errors.buffer, link->errors.size, "%s", text_string(&link->code.errors));
    return status;
}

// The simulator reads what the assembler has taken, so a failure is that of linking or else something that it lacks.
static Status load_code(Module **loaded, Code *code) {
    REQUIRE(code_assemble(code));
    Module *module = module_new(shim_context(), text_string(&code->report));
    Error error;
    for (int i = 0; i < code->count; i++)
        module_add_ptx(module, code->texts[i], strlen(code->texts[i]));
    if (module_load(module, &error))
        return GIVE(loaded, module);
    module_free(module);
    if (error.kind != ERROR_INPUT)
        context_fail(shim_context(), &error, false);
    text_add(&code->errors, message_english(&code->arena, error.message));
    return refuse(INVALID_PTX, "%s", error.message);
}

// From the image, or else from the file.
static Status load(Module **loaded, const void *image, const char *path, JitOptions options) {
    ENTER();
    Link link = link_with(options);
    Status status = image ? code_add_image(&link.code, image, SIZE_MAX) : code_add_file(&link.code, path);
    status = write_logs(&link, status ? status : load_code(loaded, &link.code));
    code_free(&link.code);
    return status;
}

static Status check_module(Module *module) {
    Error error;
    ENTER();
    if (!modules_hold(shim_context(), module))
        return refuse(INVALID_HANDLE, M_("its module was never loaded, or is unloaded"));
    if (!module_load(module, &error)) // again, after a reset
        context_fail(shim_context(), &error, false);
    return SUCCESS;
}

// Its code stays, since a stream or a graph may still have work with it.
static Status unload(Module *module) {
    REQUIRE(check_module(module));
    module->is_given_up = true;
    return SUCCESS;
}

static Status give_kernel(Kernel **kernel, Module *module, const char *name) {
    REQUIRE(check_module(module));
    if (!kernel || !name)
        return refuse_plainly(INVALID_VALUE);
    const PtxFunction *function = ptx_function(&module->loaded->ptx, name);
    Error error;
    if (!function || !function->is_kernel)
        return refuse(
            NOT_FOUND,
            M_("its module has no kernel %s. C++ changes a kernel's name unless that is declared extern \"C\""), name);
    if (!module_kernel(module, name, kernel, &error))
        context_fail(shim_context(), &error, false);
    return SUCCESS;
}

static Status give_variable(uint64_t *address, size_t *size, Module *module, const char *name) {
    REQUIRE(check_module(module));
    uint64_t found = 0, length = 0;
    if (!name || (!address && !size))
        return refuse_plainly(INVALID_VALUE);
    if (!module_variable(module, name, &found, &length))
        return refuse(NOT_FOUND, M_("its module has no __device__ or __constant__ variable %s"), name);
    if (address)
        *address = found;
    if (size)
        *size = length;
    return SUCCESS;
}

static Status give_module(Module **module, Module *library) {
    REQUIRE(check_module(library));
    return GIVE(module, library);
}

static Status create_link(JitOptions options, Link **created) {
    if (!created)
        return refuse_plainly(INVALID_VALUE);
    Link *link = *created = must(malloc(sizeof *link));
    *link = link_with(options);
    pthread_mutex_lock(&links.lock);
    link->next = links.first;
    links.first = link;
    pthread_mutex_unlock(&links.lock);
    return write_logs(link, SUCCESS);
}

static Status check_link(const Link *link, bool removes) {
    pthread_mutex_lock(&links.lock);
    Link **place = &links.first;
    while (*place && *place != link)
        place = &(*place)->next;
    bool exists = *place;
    if (exists && removes)
        *place = (*place)->next;
    pthread_mutex_unlock(&links.lock);
    return exists ? SUCCESS : refuse(INVALID_HANDLE, M_("its linker was never created, or is destroyed"));
}

static Status add_input(Link *link, int type, const void *image, size_t size, const char *path) {
    REQUIRE(check_link(link, false));
    if (type == INPUT_LTO_IR)
        context_lacks(shim_context(), M_("link-time optimization in the driver's linker"));
    return image ? code_add_image(&link->code, image, size) : code_add_file(&link->code, path);
}

static Status complete_link(Link *link, const void **image, size_t *size) {
    REQUIRE(check_link(link, false));
    REQUIRE(write_logs(link, code_assemble(&link->code)));
    return GIVE(image, code_as_image(&link->code, size ? size : &(size_t){0}));
}

static Status destroy_link(Link *link) {
    REQUIRE(check_link(link, true));
    code_free(&link->code);
    free(link);
    return SUCCESS;
}

#define NO_OPTIONS ((JitOptions){0})
#define OPTIONS ((JitOptions){count, names, values})

// Arguments after those declared are not needed.
// clang-format off
DRIVER_CALL(cuModuleLoad, NEEDS_CONTEXT, (Module **module, const char *path), load(module, NULL, path, NO_OPTIONS))
DRIVER_CALL(cuModuleLoadData, NEEDS_CONTEXT, (Module **module, const void *image), load(module, image, NULL, NO_OPTIONS))
DRIVER_CALL(cuModuleLoadFatBinary, NEEDS_CONTEXT, (Module **module, const void *image), load(module, image, NULL, NO_OPTIONS))
DRIVER_CALL(cuModuleLoadDataEx, NEEDS_CONTEXT,
            (Module **module, const void *image, unsigned count, const int *names, void **values),
            load(module, image, NULL, OPTIONS))
DRIVER_CALL(cuModuleUnload, NEEDS_INIT, (Module *module), unload(module))
DRIVER_CALL(cuModuleGetFunction, NEEDS_INIT, (Kernel **function, Module *module, const char *name),
            give_kernel(function, module, name))
DRIVER_CALL(cuModuleGetGlobal_v2, NEEDS_INIT, (uint64_t *address, size_t *size, Module *module, const char *name),
            give_variable(address, size, module, name))
DRIVER_CALL(cuModuleGetLoadingMode, NEEDS_INIT, (int *mode), GIVE(mode, LAZY_LOADING))

DRIVER_CALL(cuLibraryLoadData, NEEDS_INIT, (Module **library, const void *image, const int *names, void **values, unsigned count),
            load(library, image, NULL, OPTIONS))
DRIVER_CALL(cuLibraryLoadFromFile, NEEDS_INIT, (Module **library, const char *path, const int *names, void **values, unsigned count),
            load(library, NULL, path, OPTIONS))
DRIVER_CALL(cuLibraryUnload, NEEDS_INIT, (Module *library), unload(library))
DRIVER_CALL(cuLibraryGetKernel, NEEDS_INIT, (Kernel **kernel, Module *library, const char *name),
            give_kernel(kernel, library, name))
DRIVER_CALL(cuLibraryGetModule, NEEDS_CONTEXT, (Module **module, Module *library), give_module(module, library))
DRIVER_CALL(cuLibraryGetGlobal, NEEDS_CONTEXT, (uint64_t *address, size_t *size, Module *library, const char *name),
            give_variable(address, size, library, name))
DRIVER_CALL(cuLibraryGetManaged, NEEDS_INIT, (uint64_t *address, size_t *size, Module *library, const char *name),
            give_variable(address, size, library, name))

DRIVER_CALL(cuLinkCreate_v2, NEEDS_CONTEXT, (unsigned count, const int *names, void **values, Link **link),
            create_link(OPTIONS, link))
DRIVER_CALL(cuLinkAddData_v2, NEEDS_INIT, (Link *link, int type, const void *image, size_t size),
            add_input(link, type, image, size, NULL))
DRIVER_CALL(cuLinkAddFile_v2, NEEDS_INIT, (Link *link, int type, const char *path), add_input(link, type, NULL, 0, path))
DRIVER_CALL(cuLinkComplete, NEEDS_INIT, (Link *link, const void **image, size_t *size), complete_link(link, image, size))
DRIVER_CALL(cuLinkDestroy, NEEDS_INIT, (Link *link), destroy_link(link))
// clang-format on
