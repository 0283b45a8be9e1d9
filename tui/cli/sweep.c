// cudalab sweep.
#include "tui/cli/run_program.h"
#include "tui/cli/sweep_report.h"
#include "tui/command/say.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, USUAL_COLUMNS = 80, SIGNALLED = 128 };

static volatile sig_atomic_t interruption;

static void note_signal(int number) {
    interruption = number;
}

static void catch_interruptions(void) {
    static const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
}

static void show_progress(const Sweep *sweep, const Lab *lab) {
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    Page page = {.width = (size.ws_col > 1 ? size.ws_col : USUAL_COLUMNS) - 1};
    SweepTally tally = sweep_tally(sweep);
    bool checks = tally.done == sweep->trial_count;
    int done = checks ? tally.done - tally.unchecked : tally.done, all = checks ? tally.done : sweep_run_count(sweep);
    page_add(&page, STYLE_PLAIN, "[");
    bar_render(&page, STYLE_PLAIN, (double)done / all, BAR_WIDTH);
    page_add(&page, STYLE_PLAIN, checks ? "] " M_("%d of %d searched for races") "  " : "] " M_("%d of %d") "  ", done,
             all);
    if (sweep->current) {
        Page point = {.width = INT16_MAX};
        point_render(&point, STYLE_PLAIN, sweep, sweep->current->point);
        page_add(&page, STYLE_PLAIN, M_("%s at %s"), row_name(&page.arena, lab, sweep->current->row),
                 page_take_words(&point, &page.arena));
    }
    page_end(&page);
    Text line = {0};
    page_text(&page, &line);
    fputs("\r", stderr);
    say(stderr, "%.*s", (int)line.length - 1, line.data);
    fputs("\033[K", stderr);
    text_free(&line);
    page_free(&page);
}

// The signal may have reached the worker too, so what came with it is not taken in.
static void run_points(Sweep *sweep, Lab *lab) {
    bool shows_progress = isatty(STDERR_FILENO);
    sweep_start(sweep, lab);
    while (!interruption && (sweep_advance(sweep, lab), sweep->running)) {
        if (shows_progress)
            show_progress(sweep, lab);
        lab_wait(lab);
    }
    sweep_stop(sweep, lab);
    if (shows_progress)
        fputs("\r\033[K", stderr);
}

static int conclude(const Sweep *sweep, const Link *link) {
    SweepTally tally = sweep_tally(sweep);
    const Result *gravest = &sweep->trials[0].result;
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++)
        gravest = trial->result.exit_code > gravest->exit_code ? &trial->result : gravest;
    fflush(stdout);
    if (gravest->exit_code > ERROR_RUN)
        say(stderr, "cudalab: %s\n", text_string(&gravest->message));
    if (sweep_is_complete(sweep))
        return gravest->exit_code;
    say(stderr,
        tally.unchecked ? "cudalab: " M_("stopped after %d of %d runs, %d of them not yet searched for races") "\n"
                        : "cudalab: " M_("stopped after %d of %d runs") "\n",
        tally.done, sweep_run_count(sweep), tally.unchecked);
    return link && !interruption ? say_error(&link->trouble) : SIGNALLED + interruption;
}

// Yields 0 if there are launches to sweep, and else the exit code.
static int record_program(const Options *options, Sweep *sweep, Lab *lab, int *row) {
    Error error;
    if (!run_program_record(lab, options, &interruption, row, &error))
        return say_error(&error);
    if (interruption)
        return SIGNALLED + interruption;
    if (lab_row_count(lab) == 1) {
        say(stderr, "cudalab: %s\n",
            lab->results->exit_code ? text_string(&lab->results->message)
                                    : M_("the program launches no kernel to sweep"));
        return lab->results->exit_code ? lab->results->exit_code : ERROR_INPUT;
    }
    // What the program's own launches leave is what other values of its macros are compared with.
    lab_run(lab, *row, 0);
    while (lab_is_running(lab) && !interruption)
        lab_wait(lab);
    sweep->base = lab_row_settings(lab, *row == ALL_VARIANTS ? 1 : *row);
    return 0;
}

static int sweep_and_report(const Options *options, Sweep *sweep, const RunChoice *choice) {
    Lab lab;
    catch_interruptions();
    run_open_lab(&lab, options, &sweep->base, choice);
    while (!lab.has_device && !lab.runner.failed && !interruption)
        lab_wait(&lab);
    int code = SIGNALLED + interruption;
    int row = choice->row;
    if (lab.has_device && !choice->lesson && (code = record_program(options, sweep, &lab, &row))) {
        lab_close(&lab);
        return code;
    }
    if (lab.has_device)
        sweep_prepare(sweep, &lab, row);
    if (sweep->budget && sweep->budget < sweep->row_count) {
        Error error;
        error_fill(&error, ERROR_INPUT, NULL, NULL, 0,
                   "--budget %d is less than a run for each of the %d variants: raise it, or choose one with --variant",
                   sweep->budget, sweep->row_count);
        code = say_error(&error);
    } else if (lab.has_device) {
        run_points(sweep, &lab);
        (options->json ? sweep_print_json : options->csv ? sweep_print_csv : sweep_print_table)(sweep, &lab);
        code = conclude(sweep, options->lab.worker.link);
    } else if (!interruption) {
        code = say_error(&lab.runner.failure);
    }
    sweep_stop(sweep, &lab);
    lab_close(&lab);
    return code;
}

static bool read_ranges(const Options *options, Sweep *sweep, Error *error) {
    if (options->json && options->csv)
        return FAIL(error, ERROR_INPUT, "--csv does not go with --json: choose one");
    if (!options->range_count)
        return FAIL(error, ERROR_INPUT, "over what? Give a range, as in --over block=64,128,256");
    sweep->budget = options->budget;
    for (int i = 0; i < options->range_count; i++)
        if (!sweep_add_axis(sweep, options->ranges[i], error))
            return false;
    for (int i = 0; i < options->assignment_count; i++)
        if (sweep_is_over(sweep, options->assignments[i]))
            return FAIL(error, ERROR_INPUT, "--set %.80s fixes what --over sweeps: leave out one of them",
                        options->assignments[i]);
    return true;
}

int command_sweep(const Options *options) {
    Catalog catalog;
    Sweep sweep = {0};
    Error error;
    RunChoice choice = {0};
    bool ok = run_choose(options, &catalog, &sweep.base, &choice, &error) && read_ranges(options, &sweep, &error);
    int code = ok ? sweep_and_report(options, &sweep, &choice) : say_error(&error);
    sweep_free(&sweep);
    own_program_free(&choice.program);
    catalog_free(&catalog);
    return code;
}
