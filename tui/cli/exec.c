// cudalab exec. The program has stdout to itself, and all of our words go to stderr.
#include "base/file.h"
#include "base/typed.h"
#include "tui/cli/commands.h"
#include "tui/cli/exec_progress.h"
#include "tui/cli/exec_remote.h"
#include "tui/cli/exec_report.h"
#include "tui/cli/exec_words.h"
#include "tui/command/say.h"
#include "worker/analysed_run.h"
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
        say(stderr, M_("building…"));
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

static bool exec_here(const Options *options, Arena *arena, ExecOutcome *outcome, Error *error) {
    const WorkerOptions *worker = &options->lab.worker;
    const DeviceFacts *facts = &outcome->facts;
    if (!backend_choose(worker, &outcome->on_gpu, &outcome->facts, &outcome->why_simulated, error))
        return false;
    ProgramSources sources = options->sources;
    sources.architecture = 10 * facts->major + facts->minor;
    sources.simulated = !outcome->on_gpu;
    ProgramRun run = {.sources = &sources,
                      .arguments = ARENA_NEW(arena, const char *, options->passed_count + 2),
                      .simulated = outcome->on_gpu ? NULL : facts,
                      .gpu = outcome->on_gpu ? facts : NULL,
                      .device = worker->device,
                      .timeout = options->lab.timeout,
                      .attended = isatty(STDERR_FILENO),
                      .no_analysis = worker->no_analysis,
                      .lock_step = worker->lock_step};
    const char *name = file_name(sources.files[0]);
    run.arguments[0] = arena_copy(arena, sources.files[0], (size_t)(name - sources.files[0]) + strcspn(name, "."));
    for (int i = 0; i < options->passed_count; i++)
        run.arguments[i + 1] = options->passed[i];
    if (!build(sources, arena, &run.executable, error))
        return false;
    ProgressRelay relay;
    run.streams = progress_relay_open(&relay, &control) ? relay.streams : NULL;
    bool ok =
        analysed_run(&run, run.gpu && !run.no_analysis ? worker->profile : NULL, &control, &outcome->report, error);
    if (run.streams)
        progress_relay_close(&relay);
    return ok;
}

static int conclude(const Options *options, const ExecOutcome *outcome) {
    const ProgramReport *report = &outcome->report;
    Error error;
    if (!options->report && !report->lacking[0])
        exec_say_work(outcome);
    exec_say_troubles(outcome);
    if (options->report && !exec_report_write(options->report, outcome, &error))
        return say_error(&error);
    return report->lacking[0] ? ERROR_UNAVAILABLE : report->findings.count ? ERROR_RUN : report->exit_status;
}

int command_exec(const Options *options) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = stop}, NULL);
    Arena arena = {0};
    Error error;
    ExecOutcome outcome = {0};
    bool ok = (!options->report || exec_report_prepare(options->report, &options->sources, &error)) &&
              (options->lab.worker.link ? exec_remotely(options, &control, &outcome, &error)
                                        : exec_here(options, &arena, &outcome, &error));
    int code = ok ? conclude(options, &outcome) : say_error(&error);
    program_report_free(&outcome.report);
    text_free(&outcome.why_simulated);
    arena_free(&arena);
    return stop_signal ? SIGNALLED + stop_signal : code;
}
