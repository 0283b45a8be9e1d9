// cudalab exec. The program has stdout to itself, and all of our words go to stderr.
#include "base/file.h"
#include "base/typed.h"
#include "tui/cli/commands.h"
#include "tui/cli/exec_report.h"
#include "tui/cli/exec_words.h"
#include "tui/command/say.h"
#include "worker/worker.h"

#include <signal.h>
#include <unistd.h>

enum { SIGNALLED = 128 };

static Control control;
static volatile sig_atomic_t stop_signal;

static void stop(int number) {
    stop_signal = number;
    control.stop = true;
}

static bool build(ProgramSources sources, Arena *arena, const char **executable, Error *error) {
    Text log = {0};
    if (isatty(STDERR_FILENO))
        say(stderr, "building…");
    bool ok = program_build(&sources, &control, arena, executable, &log, error);
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    Text hints = {0};
    for (int i = 0; !ok && i < sources.file_count; i++) {
        char *text = NULL;
        if (typed_read(arena, sources.files[i], LARGEST_PROGRAM_SOURCE, &text, &(Error){0}))
            typed_explain_lookalike(sources.files[i], text, text_string(&log), &hints);
    }
    say(stderr, "%s%s", text_string(&hints), text_string(&log));
    text_free(&hints);
    text_free(&log);
    return ok;
}

static int run(const Options *options, ProgramRun program, const char *why_simulated) {
    ProgramReport report;
    Error error;
    bool ran = program_run(&program, &control, &report, &error);
    if (ran && !options->report && !report.lacking[0])
        exec_say_work(&program, &report, why_simulated);
    if (ran)
        exec_say_troubles(&program, &report);
    int code = report.lacking[0] ? ERROR_UNAVAILABLE : report.findings.count ? ERROR_RUN : report.exit_status;
    if (!ran || (options->report && !exec_report_write(options->report, &program, &report, &error)))
        code = say_error(&error);
    program_report_free(&report);
    return code;
}

int command_exec(const Options *options) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = stop}, NULL);
    Arena arena = {0};
    Text note = {0};
    Error error;
    DeviceFacts facts;
    bool on_gpu = false;
    ProgramSources sources = options->sources;
    ProgramRun program = {.device = options->lab.worker.device,
                          .timeout = options->lab.timeout,
                          .no_analysis = options->lab.worker.no_analysis,
                          .lock_step = options->lab.worker.lock_step};
    program.arguments = ARENA_NEW(&arena, const char *, options->passed_count + 2);
    program.arguments[0] = arena_copy(&arena, sources.files[0],
                                      (size_t)(file_name(sources.files[0]) - sources.files[0]) +
                                          strcspn(file_name(sources.files[0]), "."));
    for (int i = 0; i < options->passed_count; i++)
        program.arguments[i + 1] = options->passed[i];
    bool ok = !options->report || exec_report_prepare(options->report, &sources, &error);
    ok = ok && backend_choose(&options->lab.worker, &on_gpu, &facts, &note, &error);
    sources.architecture = ok ? 10 * facts.major + facts.minor : 0;
    sources.simulated = !on_gpu;
    program.simulated = on_gpu ? NULL : &facts;
    program.gpu = on_gpu ? &facts : NULL;
    int code = ok && build(sources, &arena, &program.executable, &error) ? run(options, program, text_string(&note))
                                                                         : say_error(&error);
    text_free(&note);
    arena_free(&arena);
    return stop_signal ? SIGNALLED + stop_signal : code;
}
