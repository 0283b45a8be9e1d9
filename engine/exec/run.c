// Runs a built program and collects its records. It stays in this process group, so that it can read the terminal.
#include "base/file.h"
#include "base/json_lines.h"
#include "exec/builder.h"
#include "exec/recording.h"
#include "exec/report.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 20, CANNOT_START = 127, SIGNALLED = 128 };

// The runtime is given a moment past the time-out, in which it can say where a kernel was.
static const double DEFAULT_SECONDS = 120, GRACE_SECONDS = 0.5, INSPECTION_SECONDS = 0.05;

typedef struct {
    const ProgramRun *run;
    Control *control;
    Timeout timeout;
    double stall;  // how long the simulator lets kernels go with no block finishing
    Error stopped; // of no kind unless the simulator has stopped a kernel
    int ended;     // the exit code, if the simulator has ended another of the program's processes
    Reporter reporter;
    Scratch scratch;  // its working folder, in a sandbox
    double inspected; // when it was last held to the sandbox's limits
    Error excess;     // of no kind while it has kept them
    pid_t child;
    Inbox records;
    int output; // -1 if it is not collected, or has ended
    int input;  // a file in memory, or -1
    Receiver receiver;
} Running;

const char *program_device_variable(Arena *arena, int device) {
    char *visible = getenv("CUDA_VISIBLE_DEVICES") ? arena_string(arena, getenv("CUDA_VISIBLE_DEVICES")) : NULL;
    for (int i = 0; visible && i < device; i++)
        strsep(&visible, ",");
    return arena_format(arena, "CUDA_VISIBLE_DEVICES=%s",
                        visible ? strsep(&visible, ",") : arena_format(arena, "%d", device));
}

// NAME=VALUE for a list of folders, with this one in front.
static const char *search_first(Arena *arena, const char *name, const char *folder) {
    const char *others = getenv(name);
    return others && others[0] ? arena_format(arena, "%s=%s:%s", name, folder, others)
                               : arena_format(arena, "%s=%s", name, folder);
}

static bool is_among(const char **variables, int count, const char *variable) {
    for (int i = 0; i < count; i++)
        if (strncmp(variables[i], variable, strcspn(variable, "=") + 1) == 0)
            return true;
    return false;
}

static const char **environment_for(const ProgramRun *run, const int records[2], const char *captures, Arena *arena) {
    const char **variables = NULL;
    int count = 0;
    const Toolkit *toolkit = NULL;
    *ARENA_PUSH(arena, variables, count) = arena_format(arena, "CUDALAB_RECORD_FD=%d", records[1]);
    if (run->simulated && toolkit_find(&toolkit, &(Error){0})) {
        const char *cudart = file_match(arena, file_parent(arena, toolkit->nvrtc), "libcudart.so*");
        json_t *settings = json_pack("{so ss? ss? sf sb sb sb sb sb}", "facts", json_of_facts(run->simulated), "cudart",
                                     cudart, "assembler", toolkit_program(arena, "ptxas"), "deadline",
                                     run->timeout > 0 ? clock_seconds() + run->timeout : 0, "no_analysis",
                                     run->no_analysis, "lock_step", run->lock_step, "graded", run->graded, "lazy",
                                     run->lazy, "skips_kernels", run->skips_kernels);
        struct stat pipe = {0};
        fstat(records[1], &pipe);
        json_object_set_new(settings, "pipe", json_integer((json_int_t)pipe.st_ino));
        json_object_set_new(settings, "pipe_path", json_sprintf("/proc/%d/fd/%d", getpid(), records[0]));
        char *text = json_dumps(settings, JSON_COMPACT);
        *ARENA_PUSH(arena, variables, count) = arena_format(arena, "CUDALAB_RUNTIME=%s", text ? text : "");
        free(text);
        json_decref(settings);
    }
    if (captures)
        *ARENA_PUSH(arena, variables, count) = captures;
    if (run->simulated && run->modelled_clock)
        *ARENA_PUSH(arena, variables, count) = "CUDALAB_MODELLED_CLOCK=1";
    if (!run->simulated && run->device > 0)
        *ARENA_PUSH(arena, variables, count) = program_device_variable(arena, run->device);
    if (run->simulated)
        *ARENA_PUSH(arena, variables, count) = search_first(
            arena, "LD_LIBRARY_PATH", arena_format(arena, "%s/driver", file_parent(arena, runtime_library(arena))));
    int own_count = count;
    for (char **variable = environ; *variable; variable++)
        if (!is_among(variables, own_count, *variable))
            *ARENA_PUSH(arena, variables, count) = *variable;
    *ARENA_PUSH(arena, variables, count) = NULL;
    return variables;
}

static _Noreturn void become_program(const Running *running, const char *const *command, const char **environment,
                                     int records, int output) {
    const ProgramRun *run = running->run;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    fcntl(records, F_SETFD, 0);
    if (run->captures)
        fcntl(running->receiver.pipe[1], F_SETFD, 0);
    if (run->output) {
        dup2(run->input ? running->input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
    }
    for (int stream = 0; run->streams && stream <= STDERR_FILENO; stream++)
        dup2(run->streams[stream], stream);
    execve(run->sandbox ? command[0] : run->executable, (char *const *)command, (char *const *)environment);
    _exit(CANNOT_START);
}

static const char *const *command_for(Running *running, Arena *arena) {
    const ProgramRun *run = running->run;
    if (!run->sandbox)
        return run->arguments;
    const char **words = NULL;
    int count = 0;
    *ARENA_PUSH(arena, words, count) = run->executable;
    while (words[count - 1]) {
        const char *word = run->arguments[count];
        *ARENA_PUSH(arena, words, count) = word;
    }
    Sandbox sandbox = running->scratch.sandbox;
    sandbox.readable = ARENA_NEW(arena, const char *, run->data_count + 3);
    sandbox.readable[0] = run->executable;
    sandbox.readable[1] = runtime_library(arena);
    for (int i = 0; i < run->data_count; i++)
        sandbox.readable[2 + i] = run->data[i];
    return sandbox_command(arena, &sandbox, words);
}

// A file, so that its offset tells afterwards whether the program has read it.
static bool open_input(Running *running, Error *error) {
    const Text *input = running->run->input;
    return !input ||
           ((running->input = memfd_create("input", MFD_CLOEXEC)) >= 0 &&
            pwrite(running->input, input->data, input->length, 0) == (ssize_t)input->length) ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot start the program: %s", strerror(errno));
}

static bool start(Running *running, Error *error) {
    int records[2], output[2];
    const char *captures = NULL;
    if (!open_input(running, error) ||
        (running->run->captures &&
         !receiver_open(&running->receiver, running->run->captures, &running->reporter.sites.arena, &captures, error)))
        return false;
    if (running->run->sandbox && !scratch_open(&running->scratch, running->run->sandbox, ROLE_PROGRAM, error))
        return false;
    if (pipe2(records, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        return FAIL(error, ERROR_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
    Arena arena = {0};
    const char **environment = environment_for(running->run, records, captures, &arena);
    const char *const *command = command_for(running, &arena);
    prctl(PR_SET_CHILD_SUBREAPER, 1); // what the program leaves behind becomes ours to end
    running->child = fork();
    if (running->child == 0)
        become_program(running, command, environment, records[1], output[1]);
    bool ok = running->child > 0 || FAIL(error, ERROR_UNAVAILABLE, "cannot start the program: %s", strerror(errno));
    arena_free(&arena);
    close(records[1]);
    close(output[1]);
    running->records.descriptor = records[0];
    running->output = output[0];
    return ok;
}

// The simulator's time grows with the data, and so do the default limits.
static void take_progress(Running *running, const json_t *record) {
    KernelProgress progress = {(uint64_t)json_number_at(record, "launches"), json_number_at(record, "seconds"),
                               (uint64_t)json_number_at(record, "done"), (uint64_t)json_number_at(record, "total")};
    Timeout *timeout = &running->timeout;
    timeout->seen = running->run->simulated ? SEEN_BLOCKS : SEEN_CALLS;
    timeout_note(timeout, progress);
    running->stall = stall_seconds((uint64_t)json_number_at(record, "bytes"));
    running->control->launches = progress.launches;
    if (!progress.total) {
        running->control->done = running->control->total;
        return;
    }
    running->control->total = progress.total;
    running->control->done = progress.done;
    if (running->run->timeout <= 0)
        timeout->limit = fmax(timeout->limit, DEFAULT_SECONDS * running->stall / STALL_SECONDS);
}

static void take_record(Running *running, const json_t *record) {
    const json_t *progress = json_object_get(record, "progress"), *stopped = json_object_get(record, "stopped");
    const char *where = json_text_at(stopped, "message");
    if (progress)
        take_progress(running, progress);
    else if (stopped)
        error_fill(&running->stopped, ERROR_STOPPED, where[0] ? "hang" : NULL, json_text_at(stopped, "file"),
                   json_int_at(stopped, "line"), "%s", where);
    else if (json_object_get(record, "ended"))
        running->ended = json_int_at(record, "ended");
    else
        report_take(&running->reporter, record);
}

// False if there was nothing to read.
static bool collect(Running *running, int milliseconds) {
    struct pollfd watched[] = {{running->records.closed ? -1 : running->records.descriptor, POLLIN, 0},
                               {running->output, POLLIN, 0}};
    if (poll(watched, COUNT_OF(watched), running->records.closed && milliseconds ? 1 : milliseconds) <= 0)
        return false;
    if (watched[0].revents)
        inbox_fill(&running->records);
    for (json_t *record = NULL; inbox_take(&running->records, &record); json_decref(record))
        take_record(running, record);
    char chunk[4096];
    ssize_t got = watched[1].revents ? read(running->output, chunk, sizeof chunk) : -1;
    if (got > 0 && running->run->output)
        running->run->output(running->run->context, chunk, (size_t)got);
    if (got == 0) {
        close(running->output);
        running->output = -1;
    }
    return true;
}

// Each round's victims hand their own children up for the next.
static void end_descendants(void) {
    for (bool any = true; any && waitpid(-1, NULL, WNOHANG) >= 0;) {
        any = false;
        Arena arena = {0};
        const char *own = arena_format(&arena, "\nPPid:\t%d\n", getpid());
        DIR *processes = opendir("/proc");
        for (const struct dirent *entry; processes && (entry = readdir(processes));) {
            pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
            char *status = NULL;
            if (process > 0 &&
                file_read(&arena, arena_format(&arena, "/proc/%d/status", process), 1 << 16, &status, NULL,
                          &(Error){0}) &&
                strstr(status, own))
                any |= kill(process, SIGKILL) == 0 && waitpid(process, NULL, 0) > 0;
        }
        if (processes)
            closedir(processes);
        arena_free(&arena);
    }
}

// Without a time-out from the caller, the simulator stops a kernel only for a stall.
static void report_timeout(Running *running, ProgramReport *report) {
    if (running->stopped.kind && running->run->timeout <= 0) {
        running->timeout.kind = LIMIT_OF_STALL;
        running->timeout.limit = running->stall;
    }
    timeout_explain(&running->timeout, &running->stopped);
    Finding finding = finding_of_error(&running->stopped);
    findings_append(&report->findings, &finding);
}

static void describe_ending(Running *running, ProgramReport *report, int status, bool late) {
    int number = WIFSIGNALED(status) && !running->ended ? WTERMSIG(status) : 0;
    report->exit_status = running->ended ? running->ended : number ? SIGNALLED + number : WEXITSTATUS(status);
    if (late || running->stopped.kind)
        report_timeout(running, report);
    else if (number)
        text_print(report->ending, sizeof report->ending,
                   number == SIGSEGV ? M_("the program's host code was ended by a signal: %s. Does the host use a "
                                          "device pointer, or run past an array?")
                                     : M_("the program's host code was ended by a signal: %s"),
                   strsignal(number));
}

static bool exceeds_limits(Running *running) {
    if (!running->run->sandbox || running->excess.kind || clock_seconds() - running->inspected < INSPECTION_SECONDS)
        return running->excess.kind;
    running->inspected = clock_seconds();
    return !sandbox_program_is_within_limits(running->child, running->scratch.sandbox.folder, &running->excess);
}

// In a sandbox a program cannot send itself SIGKILL, so that signal tells of the machine.
static bool machine_let_it_run(const Running *running, int status, bool killed_here, Error *error) {
    if (!running->run->sandbox || killed_here || !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
        return true;
    return FAIL(error, ERROR_UNAVAILABLE, "the program was killed from outside, as happens when memory runs out");
}

static bool finish_captures(Running *running, ProgramReport *report, bool ok, Error *error) {
    report->read_input = running->input >= 0 && lseek(running->input, 0, SEEK_CUR) > 0;
    if (running->input >= 0)
        close(running->input);
    receiver_finish(&running->receiver);
    ok = ok && (!running->run->captures || recording_keep(&running->receiver, &running->reporter.sites, report, error));
    receiver_free(&running->receiver);
    return ok;
}

bool program_run(const ProgramRun *run, Control *control, ProgramReport *report, Error *error) {
    Running running = {.run = run,
                       .control = control,
                       .timeout = {.limit = run->timeout > 0 ? run->timeout : DEFAULT_SECONDS,
                                   .kind = run->timeout > 0 ? run->timeout_kind
                                           : run->attended  ? LIMIT_OF_STANDSTILL
                                                            : LIMIT_BY_DEFAULT,
                                   .seen = run->simulated ? SEEN_BLOCKS : SEEN_NOTHING},
                       .records.descriptor = -1,
                       .output = -1,
                       .input = -1};
    report_start(&running.reporter, run, report);
    double started = clock_seconds();
    bool ok = start(&running, error), late = false;
    int status = 0;
    control->launches = 0;
    control_begin(control, PHASE_RUNNING, 0);
    while (ok && waitpid(running.child, &status, WNOHANG) == 0) {
        collect(&running, POLL_MS);
        late = timeout_has_passed(&running.timeout, started, clock_seconds() - GRACE_SECONDS);
        if (late || running.ended || control_stopped(control) || exceeds_limits(&running))
            kill(running.child, SIGKILL);
    }
    running.inspected = 0; // a last look, or a quick program would pass where a slow one fails
    if (ok)
        exceeds_limits(&running);
    scratch_close(&running.scratch);
    end_descendants();
    while (ok && collect(&running, 0)) {
    }
    close(running.records.descriptor);
    if (running.output >= 0)
        close(running.output);
    text_free(&running.records.pending);
    ok = ok && (!control_stopped(control) || FAIL(error, ERROR_STOPPED, "stopped"));
    describe_ending(&running, report, status, late);
    ok = finish_captures(&running, report, ok, error);
    report_finish(&running.reporter, status != 0);
    const DeviceFacts *facts = run->simulated ? run->simulated : run->gpu;
    launches_note_idle(&report->launches, facts ? facts->multiprocessors : 0);
    if (running.excess.kind)
        text_print(report->ending, sizeof report->ending, M_("the sandbox ended the program: %s"),
                   running.excess.message);
    return ok && machine_let_it_run(&running, status, late || running.excess.kind, error);
}
