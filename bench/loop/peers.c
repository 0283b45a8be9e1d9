// What the lab's figures are set against.
#include "base/file.h"
#include "base/process.h"
#include "bench/loop/bench.h"
#include "exec/program.h"
#include "toolkit/toolkit.h"
#include "worker/program_job.h"

enum { QUICK_REPEATS = 21, SLOW_REPEATS = 3 };

double peer_start(void) {
    Samples samples = {0};
    for (; samples.count < QUICK_REPEATS; samples.count++) {
        double started = clock_seconds();
        Pty pty = pty_start((const char *[]){"tput", "clear", NULL});
        samples.values[samples.count] = 1000 * (pty_frame(pty, "") - started);
        pty_end(pty);
    }
    return samples_quantile(&samples, 0.5);
}

double peer_echo(void) {
    Samples samples = {0};
    Pty pty = pty_start((const char *[]){"sh", "-c", "stty raw -echo; echo ready; exec cat", NULL});
    pty_frame(pty, "ready");
    for (; samples.count < QUICK_REPEATS; samples.count++) {
        double started = clock_seconds();
        pty_type(pty, "x");
        samples.values[samples.count] = 1000 * (pty_frame(pty, "x") - started);
    }
    pty_end(pty);
    return samples_quantile(&samples, 0.5);
}

double time_commands(Bench *bench, const char *const *first, const char *const *second) {
    Samples samples = {0};
    for (; samples.count < SLOW_REPEATS; samples.count++) {
        Control control = {0};
        Text output = {0};
        Error error = {0};
        int status = 0;
        double started = clock_seconds();
        bool ok = process_filter(first, -1, 1 << 20, &control, &output, &status, &error) &&
                  (status || !second || process_filter(second, -1, 1 << 20, &control, &output, &status, &error)) &&
                  !status;
        samples.values[samples.count] = milliseconds_since(started);
        if (!ok)
            bench_fail(bench, first[0], output.length ? output.data : error.message);
        text_free(&output);
        if (!ok)
            return 0;
    }
    return samples_quantile(&samples, 0.5);
}

const char *peer_nvcc_name(const Bench *bench) {
    return bench->architecture ? "nvcc and a run" : "nvcc, with no run";
}

double peer_nvcc_and_run(Bench *bench) {
    Arena *arena = &bench->arena;
    const Toolkit *toolkit = NULL;
    if (bench->nvcc_and_run > 0 || !toolkit_find(&toolkit, &(Error){0}) || !toolkit->nvcc)
        return bench->nvcc_and_run;
    const char *program = arena_format(arena, "%s/peer", bench->scratch);
    const char *build[] = {toolkit->nvcc,
                           arena_format(arena, "%s/bench/loop/peer.cu", path_home()),
                           arena_format(arena, "-L%s", file_parent(arena, toolkit->nvrtc)),
                           "-o",
                           program,
                           bench->architecture ? arena_format(arena, "-arch=sm_%d", bench->architecture) : NULL,
                           NULL};
    bench->nvcc_and_run = time_commands(bench, build, bench->architecture ? (const char *[]){program, NULL} : NULL);
    return bench->nvcc_and_run;
}

static void discard(void *context, const char *bytes, size_t length) {
    (void)context, (void)bytes, (void)length;
}

// The simulator's runtime has to be told which GPU it stands for, and has to be listened to.
static double time_simulated(Bench *bench, const Job *job, const DeviceFacts *profile) {
    ProgramRun run = {.executable = job->command_line[0],
                      .arguments = job->command_line,
                      .simulated = profile,
                      .modelled_clock = job->modelled_clock,
                      .output = discard};
    Samples samples = {0};
    for (; samples.count < SLOW_REPEATS; samples.count++) {
        ProgramReport report = {0};
        Error error;
        double started = clock_seconds();
        if (!program_run(&run, &(Control){0}, &report, &error))
            bench_fail(bench, job->source.name, error.message);
        samples.values[samples.count] = milliseconds_since(started);
        program_report_free(&report);
    }
    return samples_quantile(&samples, 0.5);
}

// The very executable that the worker runs, with the same arguments.
double peer_bare_program(Bench *bench, json_t *request, const DeviceFacts *profile) {
    Job job;
    BuildThread builder = {0};
    Text log = {0};
    Error error;
    Device device = {.facts = *profile};
    bool ok = program_job_read(request, &job, &error);
    job.source.architecture = bench->architecture;
    ok = ok && build_thread_await(&builder, &device, &job, &(Control){0}, &job.command_line[0], &log, &error);
    if (!ok)
        bench_fail(bench, job.source.name, error.message);
    double milliseconds = !ok                   ? 0
                          : bench->architecture ? time_commands(bench, job.command_line, NULL)
                                                : time_simulated(bench, &job, profile);
    text_free(&log);
    job_free(&job);
    return milliseconds;
}
