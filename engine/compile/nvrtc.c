// Compiles inside this process, in some tens of milliseconds.
#include "base/file.h"
#include "base/library.h"
#include "compile/c_headers.h"
#include "compile/compile.h"
#include "compile/nvrtc_api.h"
#include "toolkit/toolkit.h"

#define X(name, ...) unsigned (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
typedef struct {
    NVRTC_FUNCTIONS(X)
} Nvrtc;
#undef X

static Nvrtc api;

static bool load(const Toolkit **toolkit, Error *error) {
#define X(name, ...) {#name, offsetof(Nvrtc, name)},
    static const LibrarySymbol symbols[] = {NVRTC_FUNCTIONS(X)};
#undef X
    static bool loaded;
    if (!toolkit_find(toolkit, error))
        return false;
    if (loaded)
        return true;
    // NVRTC opens its built-ins by name alone, and finds them outside the loader's path only if they are open already.
    Arena arena = {0};
    const char *builtins = file_match(&arena, file_parent(&arena, (*toolkit)->nvrtc), "libnvrtc-builtins.so.*");
    loaded = (!builtins || library_load(builtins, NULL, 0, NULL, error)) &&
             library_load((*toolkit)->nvrtc, symbols, COUNT_OF(symbols), &api, error);
    arena_free(&arena);
    return loaded;
}

bool nvrtc_version(int *major, int *minor, Error *error) {
    const Toolkit *toolkit = NULL;
    return load(&toolkit, error) &&
           (api.nvrtcVersion(major, minor) == 0 || FAIL(error, ERROR_UNAVAILABLE, "NVRTC does not answer"));
}

bool nvrtc_supports(int architecture) {
    int count = 0, supported[256];
    if (api.nvrtcGetNumSupportedArchs(&count) != 0 || count > (int)COUNT_OF(supported) ||
        api.nvrtcGetSupportedArchs(supported) != 0)
        return false;
    while (count > 0 && supported[count - 1] != architecture)
        count--;
    return count > 0;
}

static char *fetch(Arena *arena, NvrtcProgram program, unsigned (*measure)(NvrtcProgram, size_t *),
                   unsigned (*get)(NvrtcProgram, char *), size_t *size) {
    *size = 0;
    measure(program, size);
    char *bytes = arena_alloc(arena, *size + 1);
    if (*size)
        get(program, bytes);
    return bytes;
}

static void collect(NvrtcProgram program, const Source *source, Compiled *compiled) {
    size_t size = 0;
    compiled->image.ptx = fetch(&compiled->arena, program, api.nvrtcGetPTXSize, api.nvrtcGetPTX, &size);
    if (source->architecture)
        compiled->image.cubin =
            fetch(&compiled->arena, program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN, &compiled->image.cubin_size);
    compiled->symbols = ARENA_NEW(&compiled->arena, const char *, source->kernel_count);
    for (int i = 0; i < source->kernel_count; i++) {
        const char *symbol = source->kernels[i];
        api.nvrtcGetLoweredName(program, source->kernels[i], &symbol);
        compiled->symbols[i] = arena_string(&compiled->arena, symbol);
    }
}

#define X(name, text) #name ".h", "c" #name,
static const char *const header_names[] = {C_HEADERS(X)};
#undef X
#define X(name, text) (text), (text),
static const char *const header_texts[] = {C_HEADERS(X)};
#undef X

// NVRTC looks the kernels' names up in a file of its own, after the source.
static bool blames_a_name(const char *log) {
    const char *error = strstr(log, ": error"), *own_file = strstr(log, "__nv_name_map");
    return own_file && own_file < error;
}

// A path that no file can lie beside. With a bare name, #include "…" would read the current folder.
#define NOWHERE "/dev/null/kernel.cu"

static bool create(const Source *source, NvrtcProgram *program) {
    Arena arena = {0};
    bool ok = api.nvrtcCreateProgram(program, source_named_text(&arena, source), NOWHERE, (int)COUNT_OF(header_names),
                                     header_texts, header_names) == 0;
    arena_free(&arena);
    for (int i = 0; ok && i < source->kernel_count; i++)
        api.nvrtcAddNameExpression(*program, source->kernels[i]);
    return ok;
}

typedef struct {
    const char *words[7];
    int count;
} Options;

static Options options_for(const Toolkit *toolkit, const Source *source, Arena *arena) {
    int major = 0, minor = 0;
    const char *include = toolkit->include ? toolkit->include : toolkit->root;
    Options options = {.words = {arena_format(arena, "-arch=sm_%s", source_target(arena, source)), "-std=c++17",
                                 "-lineinfo", arena_format(arena, "-I%s", include),
                                 arena_format(arena, "-I%s/cccl", include), "--ptxas-options=-v", "--no-cache"}};
    // From CUDA 12.9 on, NVRTC may answer from the driver's cache, and then the assembler has nothing to say.
    api.nvrtcVersion(&major, &minor);
    options.count =
        (int)COUNT_OF(options.words) - (!source->simulated || source->is_debug ? 2 : 100 * major + minor < 1209);
    if (source->is_debug) {
        options.words[0] = arena_format(arena, "-arch=compute_%s", source_target(arena, source));
        options.words[2] = "-G";
    }
    return options;
}

void nvrtc_commands(const Source *source, Text *lines) {
    const Toolkit *toolkit = NULL;
    if (!load(&toolkit, &(Error){0}))
        return;
    Arena arena = {0};
    Options options = options_for(toolkit, source, &arena);
    for (int i = 0; i < options.count; i++)
        text_format(lines, "%s%c", options.words[i], i + 1 < options.count ? ' ' : '\n');
    arena_free(&arena);
}

static void add_errors(Text *log, const char *words, const Source *source) {
    // Names that the source's own errors have kept from being found add nothing.
    const char *names = strstr(words, "__nv_name_map"), *path = strstr(words, NOWHERE);
    if (names || !path)
        text_append(log, words, names ? (size_t)(names - words) : strlen(words));
    else
        text_format(log, "%.*s%s%s", (int)(path - words), words, source->name, path + strlen(NOWHERE));
}

bool compile_with_nvrtc(const Source *source, Compiled *compiled, Text *log, Error *error) {
    const Toolkit *toolkit = NULL;
    NvrtcProgram program = NULL;
    if (!load(&toolkit, error))
        return false;
    if (!create(source, &program))
        return FAIL(error, ERROR_UNAVAILABLE, "NVRTC cannot take %s", source->name);
    Arena arena = {0};
    Options options = options_for(toolkit, source, &arena);
    unsigned status = api.nvrtcCompileProgram(program, options.count, options.words);
    size_t size = 0;
    const char *words = fetch(&arena, program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog, &size);
    if (status == 0) {
        compiled->image.assembler_report =
            source->simulated && !source->is_debug ? arena_string(&compiled->arena, words) : NULL;
        collect(program, source, compiled);
    } else if (status == NVRTC_DID_NOT_COMPILE && blames_a_name(words)) {
        const char *cause = strstr(words, ": error") + strlen(": error: ");
        error_fill(error, ERROR_INPUT, NULL, NULL, 0, "%s has no such __global__ function: %.*s", source->name,
                   (int)strcspn(cause, "\n"), cause);
    } else if (status == NVRTC_DID_NOT_COMPILE) {
        add_errors(log, words, source);
        error_fill(error, ERROR_RUN, NULL, NULL, 0, "The kernel does not compile:");
        error->id = MESSAGE_COMPILE_ERROR;
    } else {
        error_fill(error, ERROR_UNAVAILABLE, NULL, NULL, 0, "NVRTC failed with error %u: %s", status, words);
    }
    api.nvrtcDestroyProgram(&program);
    arena_free(&arena);
    return status == 0;
}
