// The debugger: a step on the screen, and the way to a late thread of a large launch.
#include "base/file.h"
#include "bench/loop/bench.h"

enum { STEPS = 80 };

typedef struct {
    const char *name, *lessons, *lesson, *variant, *size, *late_thread;
} Case;

// Each has 2^20 threads.
static const Case cases[] = {
    {"vector sum", "lessons", "italian/01", "your-block", "n=1048576", "thread 255 block 4095"},
    {"tiled transpose", "lessons", "italian/04", "tile", "n=1024", "thread 15,15 block 63,63"},
};

static const Case long_threads = {"naive product", "bench/sampling", "matmul",
                                  "naive",         "n=1024",         "thread 15,15 block 63,63"};

// Near the end of a long block.
static const Case product = {"tiled product", "bench/sampling", "matmul",
                             "tiled",         "n=1024",         "thread 31,31 block 0,1 line 27 round 1000"};

#define ARGUMENTS(bench, own)                                                                                          \
    (own)->lesson, "--lessons", arena_format(&(bench)->arena, "%s/%s", path_home(), (own)->lessons), "--variant",      \
        (own)->variant, "--set", (own)->size, "--backend", (bench)->backend

static void measure_steps(Bench *bench, const Case *own, double echo) {
    Samples samples = {0};
    Pty pty = pty_start((const char *[]){bench->cudalab, "debug", ARGUMENTS(bench, own), NULL});
    bool ok = pty_frame(pty, "no value yet") > 0;
    pty_type(pty, arena_format(&bench->arena, ":%s\n", own->late_thread));
    for (int i = 0; i < 2; i++)
        pty_settle(pty);
    for (int i = 0; ok && i < STEPS; i++) {
        double started = clock_seconds();
        pty_type(pty, i % 2 ? "N" : "n");
        double drawn = pty_frame(pty, "▸");
        samples_add(bench, &samples, own->name, 1000 * (drawn - started));
        ok = drawn > 0;
    }
    pty_end(pty);
    if (!ok)
        bench_fail(bench, own->name, "the debugger drew no step");
    figure_print(
        (Figure){arena_format(&bench->arena, "debugger's step, %s", own->name), "ms", samples_quantile(&samples, 0.99),
                 "an echo by cat", echo, 50,
                 arena_format(&bench->arena, "99th percentile; median %.1f", samples_quantile(&samples, 0.5))});
}

static void measure_reach(Bench *bench, const Case *own) {
    const char *run[] = {bench->cudalab, "run", ARGUMENTS(bench, own), "--full", NULL},
               *debug[] = {bench->cudalab, "debug", ARGUMENTS(bench, own), "-x", own->late_thread, NULL};
    double plain = time_commands(bench, run, NULL);
    figure_print((Figure){arena_format(&bench->arena, "last of 2^20 threads, %s", own->name), "ms",
                          time_commands(bench, debug, NULL), "cudalab run", plain, 2 * plain, ""});
}

void bench_debugger(Bench *bench) {
    const double echo = peer_echo();
    for (const Case *own = cases; own < cases + COUNT_OF(cases); own++) {
        measure_steps(bench, own, echo);
        measure_reach(bench, own);
    }
    measure_steps(bench, &product, echo);
    measure_reach(bench, &long_threads);
}
