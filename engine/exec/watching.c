// Builds a simulated program so that its runtime sees the host's loads and stores: see shim/host_accesses.c. That slows
// host code down, so it is done only for a program that shares memory with the device.
#include "base/typed.h"
#include "exec/builder.h"
#include "exec/symbols.h"

static const char *const wrapped[] = {"memcpy",  "memmove", "memset", "memcmp", "fread",
                                      "fwrite",  "read",    "write",  "puts",   "pthread_mutex_lock",
                                      "sem_wait"};

static const char *const sharing[] = {"cudaMallocHost",   "cudaHostAlloc", "cudaMallocManaged",
                                      "cudaHostRegister", "__managed__",   "__cudaRegisterManagedVar"};

bool watching_is_likely(const Builder *builder) {
    bool any = false;
    for (int i = 0; builder->sources->simulated && !any && i < builder->sources->file_count; i++) {
        Arena arena = {0};
        char *text = NULL;
        bool is_read = typed_read(&arena, builder->sources->files[i], LARGEST_PROGRAM_SOURCE, &text, &(Error){0});
        for (size_t k = 0; is_read && k < COUNT_OF(sharing); k++)
            any |= strstr(text, sharing[k]) != NULL;
        arena_free(&arena);
    }
    return any;
}

static bool shares_memory(const ElfSymbols *symbols) {
    for (int i = 0; i < symbols->count; i++)
        for (size_t k = 0; k < COUNT_OF(sharing); k++)
            if (text_is(symbols->items[i].name, sharing[k]))
                return true;
    return false;
}

// The runtime has no atomics of 16 bytes.
static bool has_wide_atomics(const ElfSymbols *symbols) {
    for (int i = 0; i < symbols->count; i++)
        if (text_starts(symbols->items[i].name, "__tsan_atomic128"))
            return true;
    return false;
}

bool watching_is_wrong(Builder *builder, bool compiled) {
    const char *log = text_string(builder->log);
    if (!compiled) // an old compiler, another one, or a sanitizer of the user's own
        return builder->watches_host && (strstr(log, "tsan") || strstr(log, "-fsanitize=thread"));
    ElfSymbols symbols = {0};
    for (int i = 0; builder->sources->simulated && i < builder->objects.count; i++)
        symbols_read(builder->arena, builder->objects.words[i], &symbols, &(Error){0});
    return builder->watches_host ? has_wide_atomics(&symbols) : shares_memory(&symbols);
}

// A memcpy that the compiler writes out in place would not be seen.
void watching_add_options(Builder *builder, Words *command) {
    if (!builder->watches_host)
        return;
#ifdef __x86_64__
    words_add(builder, command, "-Xcompiler=-mstringop-strategy=libcall");
#endif
    words_add(builder, command, "%s",
              "-Xcompiler=-fsanitize=thread,-U__SANITIZE_THREAD__,-U_FORTIFY_SOURCE,-Wno-tsan,-fno-plt,"
              "--param=tsan-distinguish-volatile=1,--param=tsan-instrument-func-entry-exit=0,"
              "-fno-builtin-memcpy,-fno-builtin-memmove,-fno-builtin-memset,-fno-builtin-memcmp");
}

void watching_add_link_options(Builder *builder, Words *command) {
    for (size_t i = 0; builder->watches_host && i < COUNT_OF(wrapped); i++)
        words_add(builder, command, "-Xlinker=--wrap=%s", wrapped[i]);
}
