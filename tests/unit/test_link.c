// Separately compiled files, launches from kernels, and misuse of the heap. Always on the simulator.
#include "base/file.h"
#include "base/process.h"
#include "sim/observer.h"
#include "tests/support/rig.h"
#include "toolkit/toolkit.h"

#include <stdio.h>
#include <stdlib.h>

enum { OUT_COUNT = 8 };

static Sim sim;
static SimModule *module;
static Text printed;
static int child_count, deepest;

static void collect(void *context, const char *text, size_t length, const PtxStatement *source) {
    (void)source;
    text_append(context, text, length);
}

static void *count_child(void *context, const Launch *grid) {
    (void)context;
    child_count += grid->tree->depth > 0;
    deepest = grid->tree->depth > deepest ? grid->tree->depth : deepest;
    return NULL;
}

static const SimObserver child_counter = {.grid_begin = count_child};

static bool launch(const char *kernel, int blocks, int threads, int *out, Error *error) {
    SimRegion region = {.size = OUT_COUNT * sizeof *out, .name = "out", .element_size = sizeof *out};
    SimProgram *program = NULL;
    Control control = {0};
    text_free(&printed);
    child_count = deepest = 0;
    assert_true(sim_kernel(module, kernel, &program, error));
    assert_true(memory_allocate(&sim.memory, &region, error));
    DeviceLaunch request = {
        {.handle = program}, {{blocks, 1, 1}}, {{threads, 1, 1}}, .arguments = (void *[]){&region.address}};
    bool ok =
        sim_launch(&request, &(SimRun){.control = &control, .observers = {&child_counter}, .observer_count = 1}, error);
    memcpy(out, region.host, region.size);
    memory_release(&sim.memory, region.address);
    return ok;
}

typedef struct {
    const char *kernel;
    int blocks, threads, children, depth;
    int out[OUT_COUNT];
    const char *printed;
} Run;

static const Run runs[] = {
    {"linked", 1, 1, 1, 1, {21, 10, 2, 8, 77}, "main\nother 1\n"},
    {"order", 1, 1, 6, 2, {6, 1, 2, 3, 4, 5, 6, 0}, ""},
    {"shapes", 1, 1, 1, 1, {240, 321, 35}, ""},
    {"deep", 1, 1, 50000, 50000, {50000}, ""},
    {"wide", 10, 50, 500, 1, {3000}, ""},
    {"by_hand", 1, 1, 1, 1, {15}, ""},
    {"refused", 100, 1, 0, 0, {0, 9, 9, 0}, "cudaErrorInvalidConfiguration: invalid configuration argument\n"},
    {"transfers", 1, 1, 1, 1, {0, 2, 12, 0x101, 7, 0, 7}, ""},
    {"questions", 1, 1, 0, 0, {1, 0, 32, 132, 90, 8}, ""},
    {"jump_table", 1, 4, 0, 0, {10, 20, 30, 40}, ""},
    {"heap_runs_out", 1, 1, 0, 0, {7}, ""},
};

static void gives_its_answer(void **state) {
    const Run *run = *state;
    int out[OUT_COUNT];
    Error error;
    if (!launch(run->kernel, run->blocks, run->threads, out, &error))
        fail_msg("%s", error_line(&error).text);
    for (int i = 0; i < OUT_COUNT; i++)
        if (out[i] != run->out[i])
            fail_msg("out[%d] is %d, not %d", i, out[i], run->out[i]);
    assert_string_equal(text_string(&printed), run->printed);
    assert_int_equal(child_count, run->children);
    assert_int_equal(deepest, run->depth);
}

static void launches_beyond_the_pending_limit_are_refused(void **state) {
    (void)state;
    int out[OUT_COUNT];
    sim.most_pending = 100;
    bool ok = launch("wide", 10, 50, out, &(Error){0});
    sim.most_pending = SIM_MOST_PENDING;
    assert_true(ok);
    assert_int_equal(child_count, 100);
    assert_int_equal(sim.refused_children, 400);
}

typedef struct {
    const char *kernel, *file, *words;
    ErrorKind kind;
} Fault;

static const Fault faults[] = {
    {"past_block", "link_main.cu", "block[3], past its end: block has 3 elements", ERROR_RUN},
    {"after_free", "link_main.cu", "reads memory that a kernel has freed", ERROR_RUN},
    {"freed_twice", "link_main.cu", "frees memory that was freed before", ERROR_RUN},
    {"freed_inside", "link_main.cu", "8 bytes from the start of its allocation", ERROR_RUN},
    {"freed_foreign", "link_main.cu", "which no kernel got from malloc or new", ERROR_RUN},
    {"far_fault", "link_other.cu", "writes out[8], past its end", ERROR_RUN},
    {"fill_out_of_bounds", NULL, "memset of 100 bytes", ERROR_RUN},
    {"unknown_call", NULL, "lacks the device function __cudaCDP2RuntimeGetVersion", ERROR_UNAVAILABLE},
};

static int marked_line(const Fault *fault) {
    Arena arena = {0};
    const char *source = rig_source(&arena, fault->file);
    const char *mark = strstr(source, arena_format(&arena, "// %s\n", fault->kernel));
    int line = 1;
    for (const char *at = source; mark && at < mark; at++)
        line += *at == '\n';
    arena_free(&arena);
    return line;
}

static void is_caught(void **state) {
    const Fault *fault = *state;
    int out[OUT_COUNT];
    Error error;
    assert_false(launch(fault->kernel, 1, 1, out, &error));
    if (!strstr(english(error.message), fault->words))
        fail_msg("\"%s\" lacks \"%s\"", english(error.message), fault->words);
    assert_int_equal(error.kind, fault->kind);
    assert_int_equal(out[0], 0);
    if (fault->file) {
        assert_string_equal(file_name(error.file), fault->file);
        assert_int_equal(error.line, marked_line(fault));
    }
}

static int value_of(SimModule *within, const char *symbol) {
    uint64_t address = 0, size = 0;
    int value = 0;
    assert_true(sim_variable(within, symbol, &address, &size));
    assert_int_equal(size, sizeof value);
    memcpy(&value, memory_host(&sim.memory, address, size), size);
    return value;
}

static void a_managed_variable_has_the_hosts_address(void **state) {
    (void)state;
    uint64_t address = 0, size = 0;
    assert_false(sim_variable(module, "missing", &address, &size));
    assert_true(sim_variable(module, "managed", &address, &size));
    assert_int_equal((uintptr_t)memory_host(&sim.memory, address, size), address);
    assert_int_equal(value_of(module, "managed"), 41);
}

static void a_strong_definition_beats_a_weak_and_a_private_one(void **state) {
    (void)state;
    const char *texts[] = {".weak .global .u32 x = 1;", ".global .u32 x = 2; .global .u32 only = 5;",
                           ".visible .global .u32 x = 3;", ".weak .global .u32 x = 4;"};
    SimModule *linked = NULL;
    Error error;
    assert_true(sim_load_linked(&sim, texts, COUNT_OF(texts), &linked, &error));
    assert_int_equal(value_of(linked, "x"), 3);
    assert_int_equal(value_of(linked, "only"), 5);
    sim_unload(linked);
}

static void what_cannot_be_linked_is_named(void **state) {
    (void)state;
    static const char *const rows[][3] = {
        {".visible .global .u32 x;", ".visible .global .u32 x;", "x is defined in more than one file"},
        {".visible .func f() { ret; }", ".visible .func f() { ret; }", "f is defined in more than one file"},
        {".extern .global .u32 x;", ".global .u32 x;", "x is declared, but no file defines it"},
        {".visible .global .u32 x;", "nonsense", "cannot read line 1"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SimModule *linked = NULL;
        Error error;
        assert_false(sim_load_linked(&sim, rows[i], 2, &linked, &error));
        assert_non_null(strstr(english(error.message), rows[i][2]));
    }
}

static bool compile(const char *name, Text *ptx, Error *error) {
    const Toolkit *toolkit = NULL;
    if (!toolkit_find(&toolkit, error))
        return false;
    if (!toolkit->nvcc)
        return FAIL(error, ERROR_UNAVAILABLE, "this test needs nvcc");
    Arena arena = {0};
    const char *path = arena_format(&arena, "%s/tests/fixtures/kernels/%s", path_home(), name);
    const char *command[] = {toolkit->nvcc, "-arch", "compute_90", "-rdc=true", "-lineinfo", "-w",
                             "-ptx",        path,    "-o",         "-",         NULL};
    int status = 0;
    bool ran = process_filter(command, -1, 1 << 20, &(Control){0}, ptx, &status, error);
    arena_free(&arena);
    return ran && (status == 0 || FAIL(error, ERROR_RUN, "%s", text_string(ptx)));
}

int main(void) {
    DeviceFacts facts;
    Text ptx[2] = {{0}};
    Error error;
    bool ok = profile_load("h100", &facts, &error) && compile("link_main.cu", &ptx[0], &error) &&
              compile("link_other.cu", &ptx[1], &error);
    if (ok)
        sim_open(&sim, &facts);
    ok = ok && sim_load_linked(&sim, (const char *[]){ptx[0].data, ptx[1].data}, 2, &module, &error);
    text_free(&ptx[0]);
    text_free(&ptx[1]);
    if (!ok) {
        fprintf(stderr, "%s\n", error_line(&error).text);
        return EXIT_FAILURE;
    }
    sim.print = collect;
    sim.print_context = &printed;
    struct CMUnitTest tests[4 + COUNT_OF(runs) + COUNT_OF(faults)] = {
        cmocka_unit_test(a_managed_variable_has_the_hosts_address),
        cmocka_unit_test(a_strong_definition_beats_a_weak_and_a_private_one),
        cmocka_unit_test(launches_beyond_the_pending_limit_are_refused),
        cmocka_unit_test(what_cannot_be_linked_is_named),
    };
    struct CMUnitTest *next = tests + 4;
    for (const Run *run = runs; run < runs + COUNT_OF(runs); run++)
        *next++ = (struct CMUnitTest){run->kernel, gives_its_answer, .initial_state = (void *)run};
    for (const Fault *fault = faults; fault < faults + COUNT_OF(faults); fault++)
        *next++ = (struct CMUnitTest){fault->kernel, is_caught, .initial_state = (void *)fault};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sim_unload(module);
    sim_close(&sim);
    text_free(&printed);
    return failed;
}
