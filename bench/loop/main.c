// bench-loop sim|gpu [-v] [PART...]
#include "base/file.h"
#include "bench/loop/bench.h"
#include "tui/command/say.h"

#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *name;
    void (*measure)(Bench *bench);
    bool by_default, keeps_cache;
} parts[] = {
    {"screen", bench_screen, true, false},    {"block", bench_block, true, false},   {"save", bench_save, true, false},
    {"programs", bench_programs, true, true}, {"growth", bench_growth, true, false}, {"own", bench_own, true, false},
    {"debugger", bench_debugger, true, true}, {"sizes", bench_sizes, false, true},
};

static bool greet(Bench *bench, Error *error) {
    Lab lab;
    lab_open(&lab, &bench->options);
    while (!lab.has_device && !lab.runner.failed)
        lab_wait(&lab);
    bool ok = lab.has_device, on_gpu = lab.settings.target == ON_GPU;
    *error = lab.runner.failure;
    bench->architecture = on_gpu ? (int)json_number_at(lab.runner.hello, "architecture") : 0;
    if (ok)
        printf("The loop, on %s %s\n", on_gpu ? "the" : "a simulated", lab.device);
    lab_close(&lab);
    return ok;
}

// The learner's files are left alone. Each part begins with an empty cache, unless it is about what has been built.
static void measure(Bench *bench, const bool *chosen) {
    Arena *arena = &bench->arena;
    const char *usual_cache = file_parent(arena, file_parent(arena, path_cache(arena, "programs")));
    setenv("TERM", "xterm-256color", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    figures_print_heading();
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *home = arena_format(arena, "%s/%s", bench->scratch, parts[i].name);
        setenv("XDG_STATE_HOME", home, 1);
        setenv("XDG_DATA_HOME", home, 1);
        setenv("XDG_CONFIG_HOME", home, 1);
        setenv("XDG_CACHE_HOME", parts[i].keeps_cache ? usual_cache : home, 1);
        if (chosen[i])
            parts[i].measure(bench);
    }
}

static bool parse(int count, char **arguments, Bench *bench, bool *chosen, Error *error) {
    bench->backend = count > 1 ? arguments[1] : "";
    bench->options.worker =
        (WorkerOptions){.backend = text_is(bench->backend, "gpu") ? BACKEND_GPU : BACKEND_SIM, .profile = "h100"};
    bool ok = text_word_index("sim gpu", bench->backend) >= 0, any = false;
    for (int i = 2; ok && i < count; i++) {
        size_t part = 0;
        while (part < COUNT_OF(parts) && !text_is(parts[part].name, arguments[i]))
            part++;
        if (part < COUNT_OF(parts))
            any = chosen[part] = true;
        else
            ok = bench->verbose = text_is(arguments[i], "-v");
    }
    for (size_t i = 0; !any && i < COUNT_OF(parts); i++)
        chosen[i] = parts[i].by_default;
    return ok || FAIL(error, ERROR_INPUT,
                      "usage: bench-loop sim|gpu [-v] [screen|block|save|programs|growth|own|debugger|sizes]...");
}

int main(int count, char **arguments) {
    Bench bench = {0};
    Error error;
    bool chosen[COUNT_OF(parts)] = {false};
    bench.cudalab = arena_format(&bench.arena, "%s/cudalab", file_parent(&bench.arena, path_self()));
    // A session starts its own program as the worker, and it is cudalab's that is to be measured.
    if (count > 1 && text_is(arguments[1], "worker"))
        return execv(bench.cudalab, arguments) ? ERROR_UNAVAILABLE : 0;
    text_use_utf8();
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!parse(count, arguments, &bench, chosen, &error) || !catalog_load(NULL, &bench.catalog, &error) ||
        !greet(&bench, &error) || !(bench.scratch = file_make_temporary(&bench.arena, NULL, &error))) {
        say(stderr, "bench-loop: %s\n", error_line(&error).text);
        return (int)error.kind;
    }
    measure(&bench, chosen);
    file_remove_tree(bench.scratch);
    catalog_free(&bench.catalog);
    arena_free(&bench.arena);
    return bench.broken;
}
