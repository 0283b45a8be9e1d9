// The simulated context with no front on it: two of them in one process, each with its own owner.
#include "context/context.h"
#include "device/attributes.h"
#include "tests/support/rig.h"

#include <stdlib.h>

enum { THREADS = 64, MULTIPROCESSOR_COUNT = 16, SHARED_OPT_IN = 97, ECC = 32, COPY_ENGINES = 40, UNKNOWN = 1000 };

// Each thread adds `step` to its element.
static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".global .align 4 .u32 step = 3;\n"
                          ".visible .entry add(.param .u64 data) {\n"
                          ".reg .b32 %r<4>;\n.reg .b64 %rd<4>;\n"
                          "ld.param.u64 %rd1, [data];\nmov.u32 %r1, %tid.x;\nmul.wide.u32 %rd2, %r1, 4;\n"
                          "add.s64 %rd3, %rd1, %rd2;\nld.global.u32 %r2, [%rd3];\nld.global.u32 %r3, [step];\n"
                          "add.s32 %r2, %r2, %r3;\nst.global.u32 [%rd3], %r2;\nret;\n}\n";

typedef struct {
    Context *context;
    Module *module;
    Stream *stream;
    void *data;
    atomic_int launches, findings, refusals;
} Program;

static void record(void *data, const char *kind, json_t *details) {
    Program *program = data;
    program->launches += text_is(kind, "launch");
    program->findings += text_is(kind, "finding");
    json_decref(details);
}

static void refused(void *data, Status status, json_t *details) {
    ((Program *)data)->refusals += status != SUCCESS;
    json_decref(details);
}

static int call_site(void *data, void *const *pointer) {
    (void)data, (void)pointer;
    return 0;
}

static void begin(Program *program, const char *profile) {
    DeviceFacts facts;
    assert_true(profile_load(profile, &facts, &(Error){0}));
    ContextOwner owner = {.record = record, .refused = refused, .call_site = call_site, .data = program};
    Context *context = program->context = context_open(&facts, (ContextOptions){.analyses = true}, owner);
    program->module = module_new(context, NULL);
    module_add_ptx(program->module, ptx, strlen(ptx));
    assert_int_equal(stream_create(context, &program->stream, 0, 0), SUCCESS);
    assert_int_equal(context_allocate(context, &program->data, THREADS * sizeof(int), FROM_MALLOC, 0), SUCCESS);
    size_t size = THREADS * sizeof(int);
    assert_int_equal(stream_set(program->stream, program->data, size, 0, size, 1, true), SUCCESS);
}

static Status launch(Program *program, int threads) {
    Kernel *kernel = NULL;
    assert_true(module_kernel(program->module, "add", &kernel, &(Error){0}));
    return stream_launch(program->stream, kernel, (Shape){{1, 1, 1}}, (Shape){{threads, 1, 1}}, 0,
                         (void *[]){(void *)&program->data});
}

static int last_element(Program *program) {
    int values[THREADS];
    Move move = move_of_rows(values, sizeof values, program->data, sizeof values, sizeof values, 1);
    assert_int_equal(stream_copy(program->stream, move, DEVICE_TO_HOST, false), SUCCESS);
    return values[THREADS - 1];
}

static void a_fault_stays_in_its_context(void **state) {
    (void)state;
    Program good = {0}, bad = {0};
    begin(&good, "h100");
    begin(&bad, "h100");
    assert_int_equal(launch(&bad, THREADS + 1), SUCCESS);
    assert_int_equal(launch(&good, THREADS), SUCCESS);
    assert_int_equal(stream_wait(bad.stream), ILLEGAL_ADDRESS);
    assert_int_equal(launch(&good, THREADS), SUCCESS);
    assert_int_equal(last_element(&good), 6);
    assert_int_equal(bad.context->sticky, ILLEGAL_ADDRESS);
    assert_int_equal(good.context->sticky, SUCCESS);
    context_close(good.context);
    context_close(bad.context);
    assert_int_equal(good.launches, 2);
    assert_int_equal(good.findings, 0);
    assert_int_equal(bad.launches, 1);
    assert_int_equal(bad.findings, 1);
}

static void handles_of_another_context_are_refused(void **state) {
    (void)state;
    Program own = {0}, other = {0};
    begin(&own, "h100");
    begin(&other, "h100");
    Event *event = NULL;
    Stream *stream = NULL;
    assert_int_equal(event_create(other.context, &event, 0), SUCCESS);
    assert_int_equal(event_record(event, own.stream, false), INVALID_HANDLE);
    assert_int_equal(stream_find(own.context, other.stream, &stream), INVALID_HANDLE);
    assert_int_equal(launch(&own, MOST_BLOCK_THREADS + 1), INVALID_VALUE);
    assert_int_equal(own.refusals, 3);
    assert_int_equal(other.refusals, 0);
    context_close(own.context);
    context_close(other.context);
}

static void a_reset_destroys_what_the_program_has_made(void **state) {
    (void)state;
    Program program = {0};
    begin(&program, "h100");
    Context *context = program.context;
    uint64_t address = 0, size = 0;
    assert_true(module_load(program.module, &(Error){0}) && module_variable(program.module, "step", &address, &size));
    assert_int_equal(stream_set(program.stream, as_pointer(address), size, 1, 1, 1, true), SUCCESS);
    assert_int_equal(launch(&program, THREADS), SUCCESS);
    assert_int_equal(last_element(&program), 1);
    Event *event = NULL;
    Graph *graph = graph_new(context);
    assert_int_equal(event_create(context, &event, 0), SUCCESS);
    context_reset(context);
    assert_int_equal(event_query(context, event), INVALID_HANDLE);
    assert_int_equal(handle_check(context, graph, HANDLE_GRAPH), INVALID_VALUE);
    assert_int_equal(stream_find(context, program.stream, &program.stream), INVALID_HANDLE);
    assert_int_equal(stream_create(context, &program.stream, 0, 0), SUCCESS);
    assert_int_equal(context_free_bytes(context), context->sim.facts.memory);
    assert_int_equal(context_free(context, program.data, FROM_MALLOC), INVALID_VALUE);
    assert_int_equal(context_allocate(context, &program.data, THREADS * sizeof(int), FROM_MANAGED, 1), SUCCESS);
    assert_int_equal(launch(&program, THREADS), SUCCESS);
    assert_int_equal(last_element(&program), 3);
    context_close(context);
}

static Node *add_launch(Program *program, Graph *graph, Node *before) {
    Stream *stream = program->stream;
    program->stream = task_begin(program->context);
    assert_int_equal(launch(program, THREADS), SUCCESS);
    program->stream = stream;
    return graph_add(graph, &before, before != NULL, (NodeAction){.type = NODE_KERNEL, .task = task_end()});
}

// In milliseconds.
static float time_graph(Program *program, const Graph *graph) {
    Executable *executable = NULL;
    Event *start = NULL, *end = NULL;
    float time = 0;
    assert_int_equal(event_create(program->context, &start, 0) | event_create(program->context, &end, 0), SUCCESS);
    assert_int_equal(executable_new(graph, 0, &executable), SUCCESS);
    assert_int_equal(event_record(start, program->stream, false), SUCCESS);
    assert_int_equal(executable_launch(executable, program->stream), SUCCESS);
    assert_int_equal(event_record(end, program->stream, false), SUCCESS);
    executable_free(executable);
    assert_int_equal(event_wait(program->context, end), SUCCESS);
    assert_int_equal(event_elapsed(program->context, start, end, &time), SUCCESS);
    return time;
}

static void nodes_without_a_dependency_overlap_and_race(void **state) {
    (void)state;
    enum { NODES = 20 };
    Program program = {0};
    begin(&program, "h100");
    Graph *chain = graph_new(program.context), *wide = graph_new(program.context);
    Node *last = NULL;
    for (int i = 0; i < NODES; i++) {
        last = add_launch(&program, chain, last);
        add_launch(&program, wide, NULL);
    }
    float in_order = time_graph(&program, chain);
    assert_int_equal(last_element(&program), 3 * NODES);
    assert_int_equal(program.findings, 0);
    assert_true(in_order * 1e3 < NODES * program.context->sim.facts.speeds.host_launch_us);
    assert_true(time_graph(&program, wide) < in_order / 2);
    assert_true(program.findings > 0);
    context_close(program.context);
    assert_int_equal(program.launches, 2 * NODES);
}

static void a_graph_refuses_to_use_freed_memory(void **state) {
    (void)state;
    Program program = {0};
    Graph *graph = NULL;
    Executable *executable = NULL;
    begin(&program, "h100");
    assert_int_equal(capture_begin(program.stream, CAPTURE_GLOBAL, NULL, NULL, 0), SUCCESS);
    assert_int_equal(stream_set(program.stream, program.data, 4, 1, 4, 1, true), SUCCESS);
    assert_int_equal(capture_end(program.stream, &graph), SUCCESS);
    assert_int_equal(executable_new(graph, 0, &executable), SUCCESS);
    assert_int_equal(executable_launch(executable, program.stream), SUCCESS);
    assert_int_equal(context_free(program.context, program.data, FROM_MALLOC), SUCCESS);
    assert_int_equal(executable_launch(executable, program.stream), INVALID_VALUE);
    context_close(program.context);
}

static void the_printf_buffer_keeps_the_newest_lines(void **state) {
    (void)state;
    enum { BUFFER_BYTES = 8650752 };
    static const int cases[][2] = {{20000, 20000}, {65536, 8448}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Printed printed = {0};
        uint64_t lost = 0;
        for (int line = 1; line <= cases[i][0]; line++)
            printed_add(&printed, line == cases[i][0] ? "z\n" : "a\n", 2, BUFFER_BYTES);
        Text text = printed_take(&printed, BUFFER_BYTES, &lost);
        assert_int_equal(text.length, 2 * cases[i][1]);
        assert_int_equal(lost, cases[i][0] - cases[i][1]);
        assert_true(text_ends(text.data, "a\nz\n"));
        text_free(&text);
    }
}

static void the_heap_holds_about_as_many_blocks_as_an_h100s(void **state) {
    (void)state;
    static const int measured[][2] = {{1024, 3778}, {65536, 78}, {7 << 20, 1}, {8 << 20, 0}};
    for (size_t i = 0; i < COUNT_OF(measured); i++) {
        SimHeap heap;
        int count = 0;
        heap_open(&heap);
        while (heap_allocate(&heap, (HeapRequest){.size = (uint64_t)measured[i][0], .limit = 8 << 20}, &(HeapBlock){0}))
            count++;
        assert_in_range(count, measured[i][1], measured[i][1] * 11 / 10);
        heap_close(&heap);
    }
}

static void attributes_follow_the_profile(void **state) {
    (void)state;
    DeviceFacts facts;
    int value = 0;
    assert_true(profile_load("h100", &facts, &(Error){0}));
    assert_true(device_attribute(&facts, MULTIPROCESSOR_COUNT, &value));
    assert_int_equal(value, 132);
    assert_true(device_attribute(&facts, SHARED_OPT_IN, &value));
    assert_int_equal(value, 227 * 1024);
    assert_true(device_attribute(&facts, ECC, &value) && value);
    assert_false(device_attribute(&facts, UNKNOWN, &value));
    assert_true(profile_load("rtx4060-laptop", &facts, &(Error){0}));
    assert_true(device_attribute(&facts, ECC, &value) && !value);
    assert_true(device_attribute(&facts, COPY_ENGINES, &value));
    assert_int_equal(value, 2);
}

// Clocks of different sizes, which share nodes, against plain arrays.
static void vector_clocks_are_exact_for_any_lanes(void **state) {
    (void)state;
    enum { CLOCKS = 5, ROUNDS = 5000 };
    static const uint64_t lanes[] = {0, 1, 15, 16, 33, 255, 256, 4097, 100000, UINT64_MAX};
    VectorClock clocks[CLOCKS] = {0};
    uint64_t plain[CLOCKS][COUNT_OF(lanes)] = {0};
    unsigned seed = 1;
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        int a = rand_r(&seed) % CLOCKS, b = rand_r(&seed) % CLOCKS, action = rand_r(&seed) % 4;
        size_t lane = (size_t)rand_r(&seed) % COUNT_OF(lanes);
        if (action == 0) {
            vector_clock_free(&clocks[a]);
            memset(plain[a], 0, sizeof plain[a]);
        } else if (action == 1) {
            vector_clock_set(&clocks[a], lanes[lane], plain[a][lane] = round);
        } else {
            vector_clock_join(&clocks[a], clocks[b]);
            for (size_t i = 0; i < COUNT_OF(lanes); i++)
                plain[a][i] = plain[a][i] > plain[b][i] ? plain[a][i] : plain[b][i];
        }
        bool covers = true;
        for (size_t i = 0; i < COUNT_OF(lanes); i++) {
            assert_int_equal(vector_clock_get(clocks[a], lanes[i]), plain[a][i]);
            covers &= plain[b][i] >= plain[a][i];
        }
        assert_int_equal(vector_clock_covers(clocks[b], clocks[a]), covers);
    }
    for (int i = 0; i < CLOCKS; i++)
        vector_clock_free(&clocks[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_stays_in_its_context),
        cmocka_unit_test(handles_of_another_context_are_refused),
        cmocka_unit_test(a_reset_destroys_what_the_program_has_made),
        cmocka_unit_test(nodes_without_a_dependency_overlap_and_race),
        cmocka_unit_test(a_graph_refuses_to_use_freed_memory),
        cmocka_unit_test(vector_clocks_are_exact_for_any_lanes),
        cmocka_unit_test(the_printf_buffer_keeps_the_newest_lines),
        cmocka_unit_test(the_heap_holds_about_as_many_blocks_as_an_h100s),
        cmocka_unit_test(attributes_follow_the_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
