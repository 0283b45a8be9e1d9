// The driver's functions by their names: cuGetProcAddress, and the Runtime API's way to it.
#include "cuda/driver.h"

#include <ctype.h>
#include <dlfcn.h>

enum { FOR_PER_THREAD_STREAM = 2, FOUND = 0, SYMBOL_NOT_FOUND = 1 };

// From these versions of CUDA on, the name means that function. Any other with a _v2 has had it since before CUDA 12.
static const struct {
    const char *name;
    int version;
    const char *suffix;
} revisions[] = {
    {"cuCtxCreate", 12050, "_v4"},      {"cuCtxCreate", 11040, "_v3"},      {"cuCtxCreate", 0, "_v2"},
    {"cuCtxGetDevice", 13000, "_v2"},   {"cuCtxSynchronize", 13000, "_v2"}, {"cuStreamGetCtx", 12050, "_v2"},
    {"cuGetProcAddress", 12000, "_v2"},
};

static void *own_function(const char *name, int version) {
    Dl_info place;
    Arena arena = {0};
    void *library = dladdr((void *)own_function, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const char *suffix = "_v2";
    for (int i = (int)COUNT_OF(revisions) - 1, is_first = true; i >= 0; i--) {
        if (!text_is(revisions[i].name, name))
            continue;
        suffix = version >= revisions[i].version ? revisions[i].suffix : is_first ? "" : suffix;
        is_first = false;
    }
    void *function = library ? dlsym(library, arena_format(&arena, "%s%s", name, suffix)) : NULL;
    arena_free(&arena);
    return function || !library ? function : dlsym(library, name);
}

// Libraries ask for all of the driver's functions when they start. So one that is lacking gets a stub, which ends the
// program only if it is called. They also ask for both forms of each, and the form for the per-thread default stream is
// a stub that calls the usual one. Each stub needs an address of its own, to know its name.
enum { STUB_COUNT = 1024 };

// No function of the driver's has more arguments, and none takes a float.
#define PARAMETERS                                                                                                     \
    uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h, uint64_t i,        \
        uint64_t j, uint64_t k, uint64_t l, uint64_t m, uint64_t n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n
typedef Status AnyCall(PARAMETERS);

static struct {
    pthread_mutex_t lock;
    Arena arena;
    const char *names[STUB_COUNT];
    AnyCall *usual[STUB_COUNT]; // NULL for one that is lacking
} stubbed = {.lock = PTHREAD_MUTEX_INITIALIZER};

__attribute__((no_instrument_function, noinline)) static Status stub_called(PARAMETERS, int index) {
    if (!stubbed.usual[index])
        context_lacks(shim_context(), arena_format(&(Arena){0}, M_("%s, and the program calls %s"),
                                                   M_("this part of the driver API"), stubbed.names[index]));
    streams_call_is_per_thread = true;
    const Status status = stubbed.usual[index](ARGUMENTS);
    streams_call_is_per_thread = false;
    return status;
}

// X gets each number below STUB_COUNT, in octal.
#define TIMES_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define TIMES_64(X, n)                                                                                                 \
    TIMES_8(X, n##0)                                                                                                   \
    TIMES_8(X, n##1)                                                                                                   \
    TIMES_8(X, n##2) TIMES_8(X, n##3) TIMES_8(X, n##4) TIMES_8(X, n##5) TIMES_8(X, n##6) TIMES_8(X, n##7)
#define TIMES_256(X, n, a, b, c, d) TIMES_64(X, n##a) TIMES_64(X, n##b) TIMES_64(X, n##c) TIMES_64(X, n##d)
#define TIMES_512(X, n) TIMES_256(X, n, 0, 1, 2, 3) TIMES_256(X, n, 4, 5, 6, 7)
#define EACH_STUB(X) TIMES_512(X, 00) TIMES_512(X, 01)

#define X(index)                                                                                                       \
    __attribute__((no_instrument_function)) static Status stub_##index(PARAMETERS) {                                   \
        return stub_called(ARGUMENTS, index);                                                                          \
    }
EACH_STUB(X)
#undef X

#define X(index) stub_##index,
static AnyCall *const stubs[STUB_COUNT] = {EACH_STUB(X)};
#undef X

static void *stub_for(const char *name, void *usual) {
    int index = 0;
    pthread_mutex_lock(&stubbed.lock);
    while (index < STUB_COUNT && stubbed.names[index] &&
           !(text_is(stubbed.names[index], name) && (void *)stubbed.usual[index] == usual))
        index++;
    if (index < STUB_COUNT && !stubbed.names[index]) {
        stubbed.names[index] = arena_string(&stubbed.arena, name);
        stubbed.usual[index] = (AnyCall *)usual;
    }
    pthread_mutex_unlock(&stubbed.lock);
    return index < STUB_COUNT ? (void *)stubs[index] : NULL;
}

Status cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *result) {
    if (!name || !function || flags > FOR_PER_THREAD_STREAM)
        return INVALID_VALUE;
    bool is_drivers = text_starts(name, "cu") && isupper((unsigned char)name[2]);
    *function = is_drivers ? own_function(name, version) : NULL;
    *function = is_drivers && (!*function || flags == FOR_PER_THREAD_STREAM) ? stub_for(name, *function) : *function;
    if (result)
        *result = *function ? FOUND : SYMBOL_NOT_FOUND;
    return SUCCESS;
}

Status cuGetProcAddress(const char *name, void **function, int version, uint64_t flags) {
    Status status = cuGetProcAddress_v2(name, function, version, flags, NULL);
    return status || *function ? status : NOT_FOUND;
}

// NVIDIA's own libraries ask for its private functions, and report that they cannot work here.
Status cuGetExportTable(const void **table, const void *id) {
    (void)table, (void)id;
    return NOT_SUPPORTED;
}

Status cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version, uint64_t flags,
                                        int *result) {
    return cuGetProcAddress_v2(name, function, (int)version, flags, result) ? refuse_plainly(INVALID_VALUE) : SUCCESS;
}

// CUDA 13 has only the other.
Status cudaGetDriverEntryPoint(const char *name, void **function, uint64_t flags, int *result) {
    return cudaGetDriverEntryPointByVersion(name, function, 12000, flags, result);
}
