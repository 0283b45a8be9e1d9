#include "shim/shim.h"

#include "base/json.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PRINTF_BUFFER_BYTES = 64 << 20 };

static Context *_Atomic context;
static _Thread_local bool opening;
static bool is_barred; // in a child that was forked after CUDA had started, which has none of its threads
static json_t *settings;

static void record(void *unused, const char *kind, json_t *details) {
    (void)unused;
    shim_record(kind, details);
}

static void print(void *unused, const char *text, size_t length) {
    (void)unused;
    fwrite(text, 1, length, stdout);
    if (caller_is_script()) // which does not print through this buffer
        fflush(stdout);
}

// Another thread may be holding stdout, and waiting for this one. Another process may be waiting for this one.
static void end_program(void *unused, ErrorKind kind) {
    (void)unused;
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    if (!shim_is_first_process())
        shim_record("ended", json_integer(kind));
    _exit((int)kind);
}

static void finish(void) {
    if (is_barred)
        return;
    queue_finish_at_exit(context);
    context_finish(context);
}

static bool is_set(const char *name) {
    return json_is_true(json_object_get(settings, name));
}

// The first object is the program itself. The loader may or may not have relocated the address of its strings.
static int search_imports(struct dl_phdr_info *object, size_t size, void *start) {
    (void)size;
    uintptr_t strings = 0, length = 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Dyn) *entry = as_pointer(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        for (; object->dlpi_phdr[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
            length = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : length;
        }
    }
    strings += strings < object->dlpi_addr ? object->dlpi_addr : 0;
    return length && memmem(as_pointer(strings), length, start, strlen(start)) ? 1 : -1;
}

// Does it call a function whose name begins so?
static bool program_imports(const char *start) {
    return dl_iterate_phdr(search_imports, (void *)start) > 0;
}

static void open_context(void) {
    opening = true;
    const char *text = getenv("CUDALAB_RUNTIME"), *descriptor = getenv("CUDALAB_RECORD_FD");
    settings = json_loads(text ? text : "", 0, NULL);
    DeviceFacts facts;
    if (!descriptor || !facts_from_json(json_object_get(settings, "facts"), &facts)) {
        fputs("This program was built for cudalab's simulator: run it with `cudalab exec`.\n", stderr);
        _exit(ERROR_INPUT);
    }
    if (!records_open((int)strtol(descriptor, NULL, 10), settings)) {
        fputs("cudalab: this process cannot use the simulated GPU, since it has lost its pipe to cudalab.\n", stderr);
        _exit(ERROR_UNAVAILABLE);
    }
    ContextOptions options = {.analyses = !is_set("no_analysis"),
                              .lock_step = is_set("lock_step"),
                              .analyses_repeats = getenv("CUDALAB_ANALYSE_REPEATS") != NULL,
                              .graded = is_set("graded"),
                              .lazy = is_set("lazy"),
                              .skips_kernels = is_set("skips_kernels"),
                              .times = host_clock_is_modelled(),
                              .deadline = json_number_at(settings, "deadline"),
                              .most_printed = PRINTF_BUFFER_BYTES};
    options.expects_non_blocking = program_imports("cudaStreamCreateWith");
    options.host_filter = options.analyses ? host_accesses_filter() : NULL;
    context = context_open(
        &facts, options, (ContextOwner){record, caller_refused, caller_site, print, end_program, NULL, host_array_at});
    if (shim_is_first_process())
        context_open_recorder(context);
    crash_watch();
    atexit(finish);
    opening = false;
}

Context *shim_context(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_context);
    return context;
}

// It is called at each free and at many loads of the host, which shim/usage.c need not hear of.
__attribute__((no_instrument_function)) Context *shim_context_if_open(void) {
    return is_barred ? NULL : context;
}

void shim_after_fork(bool has_started) {
    records_after_fork();
    is_barred |= has_started && context;
    if (is_barred)
        context->sticky = NOT_INITIALIZED;
}

bool shim_is_opening(void) {
    return opening;
}

const char *shim_setting(const char *name) {
    shim_context();
    return json_text_at(settings, name);
}
