// What is measured on the lab itself, through a terminal.
#include "base/file.h"
#include "bench/loop/bench.h"
#include "learner/workspace.h"

#include <unistd.h>

typedef struct {
    const char *name, *bytes;
} Key;

// clang-format off
#define KEY(letter) {letter, letter}
#define TAB {"Tab", "\t"}
#define BACK_TAB {"Shift-Tab", "\033[Z"}
#define RIGHT {"right", "\033OC"}
#define LEFT {"left", "\033OD"}
// clang-format on

// The first frame has all of the lesson's panes, and a correct row has this mark.
#define FIRST_SCREEN "Results"
#define CORRECT "✓"

enum { BETWEEN_KEYS_MICROSECONDS = 15000, SAVES = 2 };

static Pty open_lab(const Bench *bench, const char *lesson) {
    return pty_start((const char *[]){bench->cudalab, lesson, "--backend", bench->backend, NULL});
}

// Each key is one that changes the screen.
static void press(Bench *bench, Pty pty, const Key *keys, Samples *samples, const char *lesson) {
    for (; keys->name; keys++) {
        double started = clock_seconds();
        pty_type(pty, keys->bytes);
        double drawn = pty_frame(pty, "");
        if (drawn)
            samples_add(bench, samples, arena_format(&bench->arena, "%s, key %s", lesson, keys->name),
                        1000 * (drawn - started));
        else
            bench_fail(bench, lesson, "a key drew nothing");
        usleep(BETWEEN_KEYS_MICROSECONDS);
    }
}

static void print_keys(const char *name, Samples *samples, double echo, Arena *arena) {
    figure_print((Figure){name, "ms", samples_quantile(samples, 0.99), "an echo by cat", echo, 16,
                          arena_format(arena, "median %.1f of %d, worst %.1f in %s", samples_quantile(samples, 0.5),
                                       samples->count, samples->worst, samples->worst_at)});
}

// One lab goes through all lessons, as in a class.
static double peak_memory(const Bench *bench) {
    Pty pty = open_lab(bench, bench->catalog.entries[0].id);
    pty_frame(pty, FIRST_SCREEN);
    for (int i = 1; i < bench->catalog.count; i++) {
        pty_type(pty, "n");
        pty_frame(pty, "");
        if (bench->catalog.entries[i].lesson && bench->catalog.entries[i].lesson->subject.kind == SUBJECT_KERNEL)
            pty_settle(pty);
    }
    double megabytes = process_megabytes(pty.process, "VmHWM:");
    pty_end(pty);
    return megabytes;
}

void bench_screen(Bench *bench) {
    static const Key at_rest[] = {TAB,      BACK_TAB, KEY("c"), KEY("c"), KEY("?"), KEY("?"),
                                  KEY("z"), KEY("z"), KEY("v"), KEY("V"), {0}};
    static const Key in_a_run[] = {RIGHT, TAB,      BACK_TAB, LEFT, KEY("c"), KEY("c"),
                                   RIGHT, KEY("?"), KEY("?"), LEFT, {0}};
    Samples starts = {0}, resting = {0}, running = {0};
    for (const CatalogEntry *entry = bench->catalog.entries; entry < bench->catalog.entries + bench->catalog.count;
         entry++) {
        if (!entry->lesson || entry->lesson->subject.kind != SUBJECT_KERNEL)
            continue;
        double started = clock_seconds();
        Pty pty = open_lab(bench, entry->id);
        double drawn = pty_frame(pty, FIRST_SCREEN);
        if (drawn) {
            samples_add(bench, &starts, entry->id, 1000 * (drawn - started));
            pty_settle(pty);
            press(bench, pty, at_rest, &resting, entry->id);
            press(bench, pty, in_a_run, &running, entry->id);
        } else {
            bench_fail(bench, entry->id, "the lab did not open");
        }
        pty_end(pty);
    }
    double echo = peer_echo();
    print_keys("key to screen, 99th percentile", &resting, echo, &bench->arena);
    print_keys("  the same during a run", &running, echo, &bench->arena);
    figure_print((Figure){"start to first screen, median", "ms", samples_quantile(&starts, 0.5), "tput clear",
                          peer_start(), 50, arena_format(&bench->arena, "worst %.1f", starts.worst)});
    figure_print((Figure){"the lab's memory, peak", "MB", peak_memory(bench), .target = 30});
}

// No code is saved twice, so that no cache has it, the driver's included.
static bool save(Bench *bench, const Lesson *lesson) {
    Error error;
    const char *text = arena_format(&bench->arena, "%s\n__device__ int saved_%ld;\n", lesson->exercise->solution.text,
                                    (long)(clock_seconds() * 1e6));
    bool ok = file_write(workspace_path(&bench->arena, lesson->exercise), text, strlen(text), &error);
    if (!ok)
        bench_fail(bench, lesson->subject.id, error.message);
    return ok;
}

static void time_saves(Bench *bench, const Lesson *lesson, Samples *samples) {
    if (!save(bench, lesson))
        return;
    Pty pty = open_lab(bench, lesson->subject.id);
    pty_frame(pty, "Passed");
    for (int i = 0; i < SAVES; i++) {
        pty_settle(pty);
        double started = clock_seconds();
        double drawn = save(bench, lesson) && pty_frame(pty, "") ? pty_frame(pty, CORRECT) : 0;
        if (drawn)
            samples_add(bench, samples, lesson->subject.id, 1000 * (drawn - started));
        else
            bench_fail(bench, lesson->subject.id, "its solution got no verdict");
    }
    pty_end(pty);
}

void bench_save(Bench *bench) {
    Samples samples = {0};
    for (int i = 0; i < bench->catalog.count; i++) {
        const Lesson *lesson = bench->catalog.entries[i].lesson;
        if (lesson && lesson->subject.kind == SUBJECT_KERNEL && lesson->exercise)
            time_saves(bench, lesson, &samples);
    }
    figure_print((Figure){"saved file to verdict, median", "ms", samples_quantile(&samples, 0.5), peer_nvcc_name(bench),
                          peer_nvcc_and_run(bench), 500,
                          arena_format(&bench->arena, "worst %.0f in %s", samples.worst, samples.worst_at)});
}
