// Starting up, errors, and what the runtime tells `cudalab exec`.
#include "base/json_lines.h"
#include "cudart/runtime.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PRINTF_BUFFER_BYTES = 64 << 20 };

Runtime runtime = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .streams = &runtime.default_stream};

static _Thread_local Status last_error;
static int record_descriptor = -1;
static json_t *settings;
static locale_t utf8; // the locale is the program's own, so a thread takes ours only while it makes JSON of text

void record(const char *kind, json_t *details) {
    static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&writing);
    message_send(record_descriptor, json_pack("{so}", kind, details));
    pthread_mutex_unlock(&writing);
}

static void record_in_utf8(const char *kind, const Finding *finding, const char *words) {
    locale_t before = uselocale(utf8);
    record(kind, finding ? finding_json(finding) : json_of_text(words));
    uselocale(before);
}

void record_launch(const LaunchRecord *launch) {
    locale_t before = uselocale(utf8);
    record("launch", launch_json(launch));
    uselocale(before);
}

void record_finding(const Finding *finding) {
    record_in_utf8("finding", finding, NULL);
}

void record_error(const Error *error) {
    Finding finding = finding_of_error(error);
    if (error->kind == ERROR_UNAVAILABLE)
        record_in_utf8("lacking", NULL, error_line(error).text);
    else
        record_in_utf8(error->kind == ERROR_STOPPED ? "stopped" : "finding", &finding, NULL);
}

// Another thread may be holding stdout, and waiting for this one.
static _Noreturn void end_program(int status) {
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    _exit(status);
}

void runtime_lacks(const char *what) {
    Error error;
    runtime_enter(); // a program without device code may not have yet
    error_fill(&error, ERROR_UNAVAILABLE, NULL, NULL, 0, "the simulator lacks %s", what);
    record_error(&error);
    end_program(ERROR_UNAVAILABLE);
}

void runtime_fail(const Error *cause, bool told) {
    Error error = *cause;
    if (error.kind == ERROR_STOPPED) // a time-out, which `cudalab exec` puts into words
        error.finding = "hang";
    if (!error.finding)
        error.kind = ERROR_UNAVAILABLE;
    if (!told || error.kind == ERROR_STOPPED)
        record_error(&error);
    // On a GPU these would never end.
    if (!error.finding || text_word_index("hang warp-mask barrier-divergence", error.finding) >= 0) {
        pthread_mutex_lock(&runtime.lock);
        timeline_force(UINT64_MAX);
        pthread_mutex_unlock(&runtime.lock);
        end_program(error.finding ? ERROR_RUN : ERROR_UNAVAILABLE);
    }
    static const Status statuses[] = {LAUNCH_FAILURE, ILLEGAL_ADDRESS, MISALIGNED_ADDRESS, ASSERTED, INVALID_PC};
    pthread_mutex_lock(&runtime.lock);
    runtime.fault = error.id == MESSAGE_TRAP
                        ? LAUNCH_FAILURE
                        : statuses[text_word_index("out-of-bounds misaligned assert bad-call", error.finding) + 1];
    pthread_mutex_unlock(&runtime.lock);
}

static void keep_printed(void *context, const char *text, size_t length) {
    (void)context;
    pthread_mutex_lock(&runtime.lock);
    if (runtime.printed.length < PRINTF_BUFFER_BYTES)
        text_append(&runtime.printed, text, length);
    pthread_mutex_unlock(&runtime.lock);
}

static void start(void) {
    const char *text = getenv("CUDALAB_RUNTIME"), *descriptor = getenv("CUDALAB_RECORD_FD");
    settings = json_loads(text ? text : "", 0, NULL);
    DeviceFacts facts;
    if (!descriptor || !facts_from_json(json_object_get(settings, "facts"), &facts)) {
        fputs("This program was built for cudalab's simulator: run it with `cudalab exec`.\n", stderr);
        _exit(ERROR_INPUT);
    }
    record_descriptor = (int)strtol(descriptor, NULL, 10);
    fcntl(record_descriptor, F_SETFD, FD_CLOEXEC);
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    sim_open(&runtime.sim, &facts);
    runtime.sim.print = keep_printed;
    runtime.analyses = !json_is_true(json_object_get(settings, "no_analysis"));
    runtime.times = runtime.analyses || host_clock_is_modelled();
    runtime.lock_step = json_is_true(json_object_get(settings, "lock_step"));
    runtime.graded = json_is_true(json_object_get(settings, "graded"));
    runtime.lazy = json_is_true(json_object_get(settings, "lazy"));
    runtime.skips_kernels = json_is_true(json_object_get(settings, "skips_kernels"));
    runtime.deadline = json_number_at(settings, "deadline");
    crash_watch();
    atexit(queue_finish_at_exit);
}

Status runtime_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return runtime.sticky;
}

Status answer(Status status) {
    if (status != SUCCESS && status != NOT_READY)
        last_error = status;
    return status;
}

int cudalab_answer(int status) {
    return (int)answer((Status)status);
}

Status cudaPeekAtLastError(void) {
    return last_error;
}

Status cudaGetLastError(void) {
    Status status = last_error;
    last_error = SUCCESS;
    return status;
}

// The words are those of the toolkit's own runtime, which needs no driver to give them.
static const char *ask_nvidia(const char *function, Status status) {
    runtime_enter();
    void *library = dlopen(json_text_at(settings, "cudart"), RTLD_LAZY | RTLD_LOCAL),
         *address = library ? dlsym(library, function) : NULL;
    if (!address)
        runtime_lacks("the names of errors, which it takes from the toolkit's libcudart");
    const char *(*ask)(Status) = NULL;
    memcpy((void *)&ask, (const void *)&address, sizeof ask);
    return ask(status);
}

const char *cudaGetErrorName(Status status) {
    return ask_nvidia("cudaGetErrorName", status);
}

const char *cudaGetErrorString(Status status) {
    return ask_nvidia("cudaGetErrorString", status);
}
