// The benchmark of the learner's loop. docs/performance.md gives its method.
#pragma once
#include "lab/lab.h"
#include "lesson/catalog.h"

typedef struct {
    Arena arena;
    Catalog catalog;
    LabOptions options;
    const char *backend, *cudalab, *scratch;
    int architecture;     // of the GPU, or 0
    double nvcc_and_run;  // milliseconds; 0 until it is measured
    bool verbose, broken; // every sample is printed; something could not be measured
} Bench;

// figures.c
enum { MOST_SAMPLES = 4096 };

typedef struct {
    double values[MOST_SAMPLES];
    int count;
    double worst;
    const char *worst_at;
} Samples;

void samples_add(const Bench *bench, Samples *samples, const char *where, double value);
double samples_quantile(Samples *samples, double share);
double milliseconds_since(double seconds);
double process_megabytes(pid_t process, const char *label); // a line of its status, such as "VmRSS:"
void bench_fail(Bench *bench, const char *where, const char *what);

typedef struct {
    const char *name, *unit;
    double figure;
    const char *peer_name;
    double peer;
    double target; // the most that the figure may be; 0 if there is none
    const char *remark;
} Figure;

void figures_print_heading(void);
void figure_print(Figure figure);

// pty.c. A program on a terminal of its own.
typedef struct {
    pid_t process;
    int descriptor;
} Pty;

Pty pty_start(const char *const *arguments);
void pty_end(Pty pty);
void pty_type(Pty pty, const char *keys);
double pty_frame(Pty pty, const char *sign); // when the first burst of output with that in it ended; 0 if none came
void pty_settle(Pty pty);                    // waits until the output has ceased

// peers.c, in milliseconds
// The median for both commands together; the second may be NULL. 0 if one fails.
double time_commands(Bench *bench, const char *const *first, const char *const *second);
double peer_start(void);
double peer_echo(void);
double peer_nvcc_and_run(Bench *bench);
double peer_bare_program(Bench *bench, json_t *request, const DeviceFacts *profile);
const char *peer_nvcc_name(const Bench *bench);

// screen.c, runs.c and debugger.c
void bench_debugger(Bench *bench);
void bench_screen(Bench *bench);
void bench_save(Bench *bench);
void bench_block(Bench *bench);
void bench_own(Bench *bench);
void bench_programs(Bench *bench);
void bench_growth(Bench *bench);
void bench_sizes(Bench *bench);
