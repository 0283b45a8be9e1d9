// Runs a row once under compute-sanitizer: a program as it is, and kernels in a fresh worker that is fed their request.
#include "base/file.h"
#include "base/process.h"
#include "exec/program.h"
#include "toolkit/toolkit.h"
#include "worker/code_job.h"
#include "worker/replay_job.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_OUTPUT = 1 << 20 };

typedef struct {
    Job *job;
    Control *control;
    const char **words;
    int count;
    int input; // -1 for none
} Wrapping;

static void add(Wrapping *w, const char *word) {
    *ARENA_PUSH(&w->job->arena, w->words, w->count) = word;
}

static bool add_program(Wrapping *w, const Device *device, ProgramHost *host, Error *error) {
    const char *executable = NULL;
    Text log = {0};
    w->job->source.architecture = 10 * device->facts.major + device->facts.minor;
    bool ok = build_thread_await(&host->builder, device, w->job, w->control, &executable, &log, error);
    text_free(&log);
    add(w, executable);
    for (const char **word = w->job->command_line + 1; *word; word++)
        add(w, *word);
    return ok;
}

// After a fault every call of the worker's fails, and those are not the kernel's mistakes.
static bool add_worker(Wrapping *w, const ProgramHost *host, const char *folder, Error *error) {
    Arena *arena = &w->job->arena;
    const char *words[] = {"--report-api-errors=no", path_self(), "worker", "--backend=gpu",
                           arena_format(arena, "--device=%d", host->device)};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add(w, words[i]);
    json_t *request = json_copy(w->job->message);
    json_object_del(request, "picture");
    json_object_update_new(request, json_pack("{sb sf}", "bare", true, "timeout", w->job->timeout));
    w->input = open(arena_format(arena, "%s/request", folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return (message_send(w->input, request) && lseek(w->input, 0, SEEK_SET) == 0) ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot write in %s: %s", folder, strerror(errno));
}

// A report of no errors says nothing about kernels that never ran, so the worker's last word goes with it.
static json_t *worker_failure(Arena *arena, const char *output) {
    json_t *failure = json_string(M_("The worker ended without a result."));
    for (char *rest = arena_string(arena, output); rest;) {
        json_t *event = json_loads(strsep(&rest, "\n"), 0, NULL);
        bool is_result = text_is(json_text_at(event, "event"), "result");
        if (is_result || json_object_get(event, "error")) {
            json_decref(failure);
            failure = is_result && text_is(json_text_at(event, "verdict"), "correct")
                          ? json_null()
                          : json_of_text(json_text_at(event, is_result ? "message" : "error"));
        }
        json_decref(event);
    }
    return failure;
}

static bool run(Wrapping *w, const char *log_path, json_t *answer, Error *error) {
    Text output = {0};
    char *log = NULL;
    int status = 0;
    add(w, NULL);
    control_begin(w->control, PHASE_SANITIZER, 0);
    w->control->kernels_since = clock_seconds();
    bool ok = process_filter(w->words, w->input, LONGEST_OUTPUT, w->control, &output, &status, error);
    w->control->kernels_since = 0;
    if (ok && (!file_read(&w->job->arena, log_path, LONGEST_OUTPUT, &log, NULL, error) || !log[0]))
        ok = FAIL(error, ERROR_UNAVAILABLE, "compute-sanitizer wrote no report: %s", text_string(&output));
    if (ok)
        json_object_update_new(
            answer, json_pack("{so so}", "report", json_of_text(log), "failure",
                              w->input < 0 ? json_null() : worker_failure(&w->job->arena, text_string(&output))));
    text_free(&output);
    return ok;
}

bool sanitizer_run(const Device *device, ProgramHost *host, Job *job, Control *control, json_t *answer, Error *error) {
    Arena *arena = &job->arena;
    const char *tool = json_text_at(json_object_get(job->message, "picture"), "tool"),
               *sanitizer = toolkit_program(arena, "compute-sanitizer");
    if (text_word_index(SANITIZER_TOOLS, tool) < 0)
        return FAIL_UNKNOWN(error, M_("unknown tool"), tool, SANITIZER_TOOLS);
    if (!device->ops->clock)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "compute-sanitizer needs a real GPU, and this row runs on the simulator.");
    if (!sanitizer)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "compute-sanitizer is not installed: put it on the PATH, from the full CUDA Toolkit or from "
                    "conda-forge's package cuda-sanitizer-api.");
    const char *folder = file_make_temporary(arena, NULL, error);
    if (!folder)
        return false;
    Wrapping w = {.job = job, .control = control, .input = -1};
    const char *log_path = arena_format(arena, "%s/report", folder),
               *words[] = {
                   sanitizer, "--tool", tool, "--log-file", log_path, "--print-limit=8", "--show-backtrace=device"};
    bool is_program = job->command_line && !replay_job_is_asked(job->message);
    if (is_program && host->device > 0) {
        add(&w, "env");
        add(&w, program_device_variable(arena, host->device));
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add(&w, words[i]);
    json_object_set_new(answer, "tool", json_string(tool));
    store_vacate(host->store, device);
    bool ok = (is_program ? add_program(&w, device, host, error) : add_worker(&w, host, folder, error)) &&
              run(&w, log_path, answer, error);
    if (w.input >= 0)
        close(w.input);
    file_remove_tree(folder);
    return ok;
}
