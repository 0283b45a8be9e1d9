// NVRTC in a process of its own, which a sandbox can hold. The two sides talk through files in its working folder.
#include "base/file.h"
#include "base/process.h"
#include "compile/compile.h"
#include "sandbox/scratch.h"
#include "toolkit/toolkit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define REQUEST "request"
#define RESULT "./result"

enum { LONGEST_LOG = 1 << 20, COMPILER_STACK_BYTES = 64 << 20, FAILED_WITH_KIND = 100 };

static bool write_request(Scratch *scratch, const Source *source, const Toolkit *toolkit, Error *error) {
    Text words = {0};
    text_format(&words, "%d %d %d", source->architecture, source->simulated, source->is_debug);
    const char *const strings[] = {toolkit->root, source->name, source->text};
    for (int i = 0; i < (int)COUNT_OF(strings) + source->kernel_count; i++) {
        text_append(&words, "", 1);
        text_add(&words, i < (int)COUNT_OF(strings) ? strings[i] : source->kernels[i - (int)COUNT_OF(strings)]);
    }
    bool ok = file_write(scratch_path(scratch, REQUEST), words.data, words.length, error);
    text_free(&words);
    return ok;
}

// The request is its strings with a NUL between them.
static bool read_request(Arena *arena, Source *source, Error *error) {
    char *at = NULL;
    size_t size = 0;
    if (!file_read(arena, REQUEST, SIZE_MAX, &at, &size, error))
        return false;
    const char *end = at + size, **strings = NULL;
    int count = 0;
    source->architecture = (int)strtol(at, &at, 10);
    source->simulated = (int)strtol(at, &at, 10);
    source->is_debug = strtol(at, &at, 10);
    for (; at < end; at += strlen(at))
        *ARENA_PUSH(arena, strings, count) = ++at;
    if (count < 3)
        return FAIL(error, ERROR_UNAVAILABLE, "NVRTC's request is damaged");
    setenv("CUDALAB_TOOLKIT", strings[0], 1);
    source->name = strings[1];
    source->text = strings[2];
    source->kernels = strings + 3;
    source->kernel_count = count - 3;
    return true;
}

// It prints the error's message, a NUL, and the compiler's words.
static void *serve(void *code) {
    Compiled compiled = {0};
    Source source = {0};
    Text log = {0};
    Error error;
    if (!read_request(&compiled.arena, &source, &error) || !compile_with_nvrtc(&source, &compiled, &log, &error) ||
        !compiled_write(RESULT, &source, &compiled, &error)) {
        printf("%s%c%s", error_line(&error).text, '\0', text_string(&log));
        *(int *)code = FAILED_WITH_KIND + (int)error.kind;
    }
    text_free(&log);
    arena_free(&compiled.arena);
    return NULL;
}

int nvrtc_child_main(void) {
    int code = 0;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, COMPILER_STACK_BYTES);
    return pthread_create(&thread, &attributes, serve, &code) == 0 && pthread_join(thread, NULL) == 0
               ? code
               : ERROR_UNAVAILABLE;
}

static bool take_failure(Scratch *scratch, const Text *said, int status, Text *log, Error *error) {
    const char *message = text_string(said);
    int kind = WIFEXITED(status) ? WEXITSTATUS(status) - FAILED_WITH_KIND : 0;
    if (kind < ERROR_RUN || kind > ERROR_UNAVAILABLE || strlen(message) == said->length)
        return scratch_has_room(scratch, error) && FAIL(error, ERROR_UNAVAILABLE, M_("the compiler ended (%s)") "%s%s",
                                                        process_ending(status).text, message[0] ? ": " : "", message);
    text_add(log, message + strlen(message) + 1);
    return FAIL_AS(error, kind == ERROR_RUN ? MESSAGE_COMPILE_ERROR : MESSAGE_NONE, (ErrorKind)kind, "%s", message);
}

bool compile_with_nvrtc_child(const Source *source, Control *control, Compiled *compiled, Text *log, Error *error) {
    const Toolkit *toolkit = NULL;
    Scratch scratch;
    if (!toolkit_find(&toolkit, error) || !scratch_open(&scratch, source->sandbox, ROLE_COMPILER, error))
        return false;
    scratch.sandbox.readable = (const char *[]){path_self(), NULL};
    Text said = {0};
    int status = 0;
    bool ok = write_request(&scratch, source, toolkit, error) &&
              scratch_run(&scratch, (const char *[]){path_self(), NVRTC_OPTION, NULL}, LONGEST_LOG, control, &said,
                          &status, error) &&
              (status == 0 || take_failure(&scratch, &said, status, log, error)) &&
              (compiled_read(scratch_path(&scratch, RESULT), source, compiled) ||
               FAIL(error, ERROR_UNAVAILABLE, "the compiler's output is lost"));
    text_free(&said);
    scratch_close(&scratch);
    return ok;
}
