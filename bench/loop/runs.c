// What is measured on a session with a real worker, as the screen drives it.
#include "base/file.h"
#include "bench/loop/bench.h"
#include "subject/own_program.h"

#include <ftw.h>

enum { PROGRAM_REPEATS = 3, RERUNS = 1000, BLOCK_CHANGES = 20 };

static void open_lab(const Bench *bench, Lab *lab) {
    lab_open(lab, &bench->options);
    lab->options.samples = true;
    while (!lab->has_device && !lab->runner.failed)
        lab_wait(lab);
}

// The lesson at its defaults, and the row that the screen would select. -1 if it is not of that kind.
static int choose(Lab *lab, const Lesson *lesson, SubjectKind kind) {
    if (!lesson || lesson->subject.kind != kind)
        return -1;
    lab->settings = (Settings){.subject = &lesson->subject, .target = lab->settings.target};
    int row = 0;
    while (lesson->subject.variants[row].block.count)
        row++;
    return lesson->subject.variant >= 0 && !lesson->subject.variants[lesson->subject.variant].block.count
               ? lesson->subject.variant
               : row;
}

// Yields the milliseconds until the row has its verdict, and returns when all that was asked for have theirs.
static double run(Lab *lab, int only, int row) {
    double started = clock_seconds();
    lab_run(lab, only, row);
    while (lab->results[row].state != RESULT_DONE && lab_is_running(lab))
        lab_wait(lab);
    double milliseconds = milliseconds_since(started);
    while (lab_is_running(lab))
        lab_wait(lab);
    return milliseconds;
}

static void set_block(Lab *lab, int direction) {
    Settings *settings = &lab->settings;
    settings->has_block = false;
    settings->block = settings_block(settings);
    settings->block.axis[0] = step_by_powers(settings->block.axis[0], direction, 1, MOST_BLOCK_THREADS);
    settings->has_block = true;
}

// A launch that is refused has its answer at once, and would flatter the median.
static bool was_checked(const Result *result) {
    return result->state == RESULT_DONE && result->verdict != VERDICT_ERROR;
}

void bench_block(Bench *bench) {
    Lab lab;
    Samples first = {0}, all = {0};
    open_lab(bench, &lab);
    for (int i = 0, row; i < bench->catalog.count; i++) {
        if ((row = choose(&lab, bench->catalog.entries[i].lesson, SUBJECT_KERNEL)) < 0)
            continue;
        run(&lab, ALL_VARIANTS, row);
        for (int direction = -1; direction <= 1; direction += 2) {
            set_block(&lab, direction);
            double started = clock_seconds(), milliseconds = run(&lab, ALL_VARIANTS, row);
            if (!was_checked(&lab.results[row]))
                continue;
            samples_add(bench, &first, lab.settings.subject->id, milliseconds);
            samples_add(bench, &all, "  all rows", milliseconds_since(started));
        }
    }
    lab_close(&lab);
    const char *name = peer_nvcc_name(bench);
    double peer = peer_nvcc_and_run(bench);
    figure_print((Figure){"changed block to result, median", "ms", samples_quantile(&first, 0.5), name, peer, 100,
                          arena_format(&bench->arena, "of %d", first.count)});
    figure_print((Figure){"  the worst", "ms", first.worst, name, peer, 500, first.worst_at});
    figure_print((Figure){"  to all rows and findings, median", "ms", samples_quantile(&all, 0.5), name, peer, 0,
                          arena_format(&bench->arena, "worst %.0f", all.worst)});
}

static double median_of_block_changes(Bench *bench, Lab *lab, int row) {
    Samples samples = {0};
    for (int i = 0; i < BLOCK_CHANGES; i++) {
        set_block(lab, i % 2 ? 1 : -1);
        double milliseconds = run(lab, row, row);
        if (lab->results[row].verdict != VERDICT_CORRECT)
            bench_fail(bench, lab->settings.subject->id, text_string(&lab->results[row].message));
        samples_add(bench, &samples, lab->settings.subject->id, milliseconds);
    }
    return samples_quantile(&samples, 0.5);
}

static double folder_bytes;

static int add_size(const char *path, const struct stat *status, int kind) {
    (void)path;
    folder_bytes += kind == FTW_F ? (double)status->st_size : 0;
    return 0;
}

static double capture_megabytes(Bench *bench, const Lab *lab) {
    folder_bytes = 0;
    ftw(captures_folder(&bench->arena, NULL, lab->token.text), add_size, BLOCK_CHANGES);
    return folder_bytes / 1e6;
}

// Runs the program and all its rows in a new lab. If that works, the caller closes both.
static bool open_own(Bench *bench, const char *file, char **arguments, int count, Lab *lab, OwnProgram *program) {
    const char **files = ARENA_NEW(&bench->arena, const char *, 1);
    files[0] = arena_format(&bench->arena, "%s/%s", path_home(), file);
    Error error;
    if (!own_program_load(&(OwnTarget){{.files = files, .file_count = 1}, arguments, count, .tolerance = -1}, program,
                          &error)) {
        bench_fail(bench, file, error.message);
        own_program_free(program);
        return false;
    }
    open_lab(bench, lab);
    lab->settings = (Settings){.subject = &program->subject, .target = lab->settings.target};
    run(lab, ALL_VARIANTS, 0);
    if (lab_row_count(lab) > 1)
        return true;
    bench_fail(bench, file, text_string(&lab->results[0].message));
    lab_close(lab);
    own_program_free(program);
    return false;
}

static void measure_own(Bench *bench, int64_t n, double in_lesson) {
    char *arguments[] = {arena_format(&bench->arena, "%lld", (long long)n)};
    Lab lab;
    OwnProgram program;
    if (!open_own(bench, "bench/loop/own.cu", arguments, 1, &lab, &program))
        return;
    figure_print((Figure){"changed block in an own program", "ms", median_of_block_changes(bench, &lab, 1),
                          "in a lesson", in_lesson, 1.5 * in_lesson, ""});
    figure_print((Figure){"  its captures and their results", "MB", capture_megabytes(bench, &lab), "its device memory",
                          3.0 * sizeof(float) * (double)n / 1e6, 0, ""});
    lab_close(&lab);
    own_program_free(&program);
}

// Each kernel rewrites all of the memory in place.
static void measure_chains(Bench *bench) {
    static const double MEGABYTES = 64 * 1.048576, CONSTANT_MEGABYTES = 16;
    static char *const counts[] = {"1", "4", "12"};
    double with_one = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        char *arguments[] = {"in-place", counts[i], "64"};
        Lab lab;
        OwnProgram program;
        if (!open_own(bench, "tests/fixtures/own/chain.cu", arguments, COUNT_OF(arguments), &lab, &program))
            return;
        double peak = process_megabytes(lab.runner.client.process, "VmHWM:");
        figure_print((Figure){arena_format(&bench->arena, "captures, kernels in place: %s", counts[i]), "MB",
                              capture_megabytes(bench, &lab), "its device memory", MEGABYTES,
                              MEGABYTES + CONSTANT_MEGABYTES, ""});
        if (i)
            figure_print((Figure){"  the worker's peak memory", "MB", peak, "with one kernel", with_one, 0, ""});
        with_one = i ? with_one : peak;
        lab_close(&lab);
        own_program_free(&program);
    }
}

void bench_own(Bench *bench) {
    Lab lab;
    int index = 0;
    open_lab(bench, &lab);
    catalog_find(&bench->catalog, "italian/01", &index, &(Error){0});
    int row = choose(&lab, bench->catalog.entries[index].lesson, SUBJECT_KERNEL);
    run(&lab, row, row);
    double in_lesson = median_of_block_changes(bench, &lab, row);
    int64_t n = settings_value(&lab.settings, 0);
    lab_close(&lab);
    measure_own(bench, n, in_lesson);
    measure_chains(bench);
}

void bench_programs(Bench *bench) {
    Lab lab;
    Samples in_lab = {0}, bare = {0}, added = {0};
    open_lab(bench, &lab);
    for (int i = 0, row; i < bench->catalog.count; i++) {
        if ((row = choose(&lab, bench->catalog.entries[i].lesson, SUBJECT_PROGRAM)) < 0)
            continue;
        run(&lab, row, row);
        if (!was_checked(&lab.results[row]))
            continue; // such a lesson shows a program that fails
        Samples repeats = {0};
        for (; repeats.count < PROGRAM_REPEATS; repeats.count++)
            repeats.values[repeats.count] = run(&lab, row, row);
        double own = samples_quantile(&repeats, 0.5),
               peer = peer_bare_program(bench, lab.results[row].plan.request, &lab.profile);
        samples_add(bench, &in_lab, lab.settings.subject->id, own);
        samples_add(bench, &bare, "  alone", peer);
        samples_add(bench, &added, "  added", own - peer);
    }
    lab_close(&lab);
    figure_print((Figure){
        "built program to verdict, median", "ms", samples_quantile(&in_lab, 0.5), "the program alone",
        samples_quantile(&bare, 0.5), 0,
        arena_format(&bench->arena, "the lab adds %.1f, at most %.0f", samples_quantile(&added, 0.5), added.worst)});
}

// Round after round through the kernel lessons, so that both readings are taken at the same place in one.
void bench_growth(Bench *bench) {
    Lab lab;
    open_lab(bench, &lab);
    pid_t worker = lab.runner.client.process;
    double warm = 0;
    int reruns = 0;
    for (int round = 0; reruns < RERUNS; round++) {
        for (int i = 0, row; i < bench->catalog.count; i++) {
            if ((row = choose(&lab, bench->catalog.entries[i].lesson, SUBJECT_KERNEL)) < 0)
                continue;
            for (int direction = -1; direction <= 1; direction++) {
                lab.settings.has_block = false;
                if (direction < 0)
                    set_block(&lab, direction);
                lab_run(&lab, row, row);
                while (runner_is_running(&lab.runner))
                    lab_wait(&lab);
                reruns += warm > 0;
            }
        }
        if (bench->verbose)
            printf("    after round %d: %.1f MB\n", round + 1, process_megabytes(worker, "VmRSS:"));
        warm = round == 1 ? process_megabytes(worker, "VmRSS:") : warm;
        if (worker != lab.runner.client.process) {
            bench_fail(bench, "growth", "the worker was replaced");
            break;
        }
    }
    figure_print((Figure){"the worker's memory after reruns", "MB", process_megabytes(worker, "VmRSS:"), "before them",
                          warm, 0, arena_format(&bench->arena, "%d reruns", reruns)});
    lab_close(&lab);
}

// Every row of every lesson, at a GPU's defaults.
void bench_sizes(Bench *bench) {
    Lab lab;
    Samples samples = {0};
    open_lab(bench, &lab);
    lab.options.samples = false;
    for (int i = 0; i < bench->catalog.count; i++) {
        const Lesson *lesson = bench->catalog.entries[i].lesson;
        if (!lesson)
            continue;
        lab.settings = settings_pinned(&(Settings){.subject = &lesson->subject, .target = ON_GPU}, lab.settings.target);
        for (int row = 0; row < lesson->subject.variant_count; row++) {
            const char *where =
                arena_format(&bench->arena, "%s %s", lesson->subject.id, lesson->subject.variants[row].name);
            samples_add(bench, &samples, where, run(&lab, row, row) / 1000);
            if (lab.results[row].exit_code)
                bench_fail(bench, where, text_string(&lab.results[row].message));
        }
    }
    lab_close(&lab);
    figure_print((Figure){"a row at full size, median", "s", samples_quantile(&samples, 0.5),
                          .remark = arena_format(&bench->arena, "of %d", samples.count)});
    figure_print((Figure){"  the worst", "s", samples.worst, .remark = samples.worst_at});
}
