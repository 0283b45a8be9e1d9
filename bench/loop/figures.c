// Samples, and the table that is made of them.
#include "base/file.h"
#include "bench/loop/bench.h"
#include "tui/command/say.h"

#include <stdlib.h>

void samples_add(const Bench *bench, Samples *samples, const char *where, double value) {
    if (bench->verbose)
        printf("    %-40s %8.1f\n", where, value);
    if (samples->count < MOST_SAMPLES)
        samples->values[samples->count++] = value;
    if (value > samples->worst) {
        samples->worst = value;
        samples->worst_at = where;
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double samples_quantile(Samples *samples, double share) {
    qsort(samples->values, (size_t)samples->count, sizeof(double), ascending);
    return samples->count ? samples->values[(int)(share * samples->count)] : 0;
}

double milliseconds_since(double seconds) {
    return 1000 * (clock_seconds() - seconds);
}

double process_megabytes(pid_t process, const char *label) {
    Arena arena = {0};
    char *status = NULL;
    file_read(&arena, arena_format(&arena, "/proc/%d/status", process), 1 << 16, &status, NULL, &(Error){0});
    const char *line = status ? strstr(status, label) : NULL;
    double kibibytes = line ? strtod(line + strlen(label), NULL) : 0;
    arena_free(&arena);
    return kibibytes * 1024 / 1e6;
}

void bench_fail(Bench *bench, const char *where, const char *what) {
    say(stderr, "%s: not measured: %s\n", where, what);
    bench->broken = true;
}

void figures_print_heading(void) {
    printf("%-34s %11s %11s  %-20s %7s %8s\n", "", "figure", "peer", "", "ratio", "target");
}

void figure_print(Figure f) {
    if (f.figure <= 0) {
        printf("%-34s not measured\n", f.name);
        return;
    }
    printf("%-34s %8.1f %-2s ", f.name, f.figure, f.unit);
    if (f.peer > 0)
        printf("%8.*f %-2s  %-20s %7.3g", f.peer < 1 ? 2 : 1, f.peer, f.unit, f.peer_name, f.figure / f.peer);
    else
        printf("%11s  %-20s %7s", "-", "", "-");
    if (f.target > 0)
        printf(" %5.0f %-2s %-6s", f.target, f.unit, f.figure <= f.target ? "met" : "MISSED");
    else
        printf(" %8s %-6s", "-", "");
    printf(" %s\n", f.remark ? f.remark : "");
}
