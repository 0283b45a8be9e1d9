// What cudalab exec says of a program's host code: refused calls, the names of allocations, and the modelled clock.
#include "base/json.h"
#include "tests/support/shell.h"

static const json_t *report_list(const char *key) {
    return json_object_get(shell("cat r.json").json, key);
}

static double end_of(const json_t *item) {
    return json_number_at(item, "start_us") + json_number_at(item, "time_us");
}

static void refused_calls_are_reported_on_their_lines(void **state) {
    (void)state;
    Ran ran = shell(
        "cudalab exec --backend %s \"$ROOT/tests/fixtures/programs/host_errors.cu\" --report r.json >/dev/null 2>err;"
        "sed -n 's/.*host_errors.cu:\\([0-9]*\\): \\([a-z-]*\\):.*/\\1 \\2/p' err | sort -n",
        shell_backend());
    assert_has(ran.out, "invalid-launch");
    assert_string_equal(
        ran.out,
        shell("grep -n '// invalid' \"$ROOT/tests/fixtures/programs/host_errors.cu\" | sed 's|:.*// | |'").out);
    const json_t *first = json_array_get(report_list("findings"), 0);
    assert_int_equal(json_number_at(first, "count"), 3);
    assert_has(json_text_at(first, "message"), "block 2048");
}

static void findings_name_the_programs_variables_and_outlive_a_crash(void **state) {
    (void)state;
    shell_write("names.cu", "#include <cstdlib>\n"
                            "struct { int *cells; } board;\n"
                            "static int *make() { int *p; cudaMalloc(&p, 8); return p; }\n"
                            "static void fill(int **p) { cudaMalloc(p, 8); }\n"
                            "__global__ void copy(int *x) { x[0] = x[1]; }\n"
                            "int main() { int *left, *right, *filled, *two[2], **to = two;\n"
                            "cudaMalloc(&left, 8); cudaMalloc((void **)&right, 8);\n"
                            "cudaMalloc(reinterpret_cast<void **>(&board.cells),\n8);\n"
                            "int *made = make();\n"
                            "fill(&filled);\n"
                            "cudaMalloc(to, 8);\n"
                            "int *all[] = {left, right, board.cells, made, filled, two[0]};\n"
                            "for (int *p : all) cudaMemset(p, 0, 9);\n"
                            "cudaStream_t s; cudaStreamCreate(&s);\n"
                            "cudaStreamDestroy(s);\n"
                            "copy<<<1, 1, 0, s>>>(left);\n"
                            "cudaMemcpy(left, (void *)4096, 8, cudaMemcpyHostToDevice);\n"
                            "for (int i = 0; i < 5; i++) copy<<<1, 1>>>(right);\n"
                            "int got; cudaMemcpy(&got, right, 4, cudaMemcpyDeviceToHost); abort(); }\n");
    Ran ran = shell("cudalab exec names.cu --backend sim --report r.json");
    static const char *const names[] = {"left", "right", "board.cells", "made", "filled", "two[0]"};
    const json_t *findings = report_list("findings"), *last = json_array_get(findings, COUNT_OF(names) + 2);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(json_text_at(json_array_get(findings, i), "buffer"), names[i]);
    assert_has(ran.err, "names.cu:17: invalid-launch");
    assert_has(ran.err, "destroyed on line 16");
    assert_has(ran.err, "names.cu:18: invalid-api-call");
    assert_has(json_text_at(last, "message"), "right[1]");
    assert_int_equal(json_number_at(last, "count"), 5);
    assert_int_equal(ran.code, 1);
}

static void a_refusal_that_is_no_finding_explains_a_failure(void **state) {
    (void)state;
    shell_write("early.cu", "__global__ void spin(volatile int *go) { while (!*go) {} }\n"
                            "int main(int argc, char **) { int *go, own[4]; float ms; cudaEvent_t a, b;\n"
                            "cudaMallocHost(&go, 4); *go = 0; cudaEventCreate(&a); cudaEventCreate(&b);\n"
                            "cudaEventRecord(a); spin<<<1, 1>>>(go); cudaEventRecord(b);\n"
                            "cudaEventElapsedTime(&ms, a, b);\n"
                            "*(volatile int *)go = 1; cudaDeviceSynchronize();\n"
                            "return cudaHostUnregister(own) != cudaSuccess && argc > 1; }\n");
    Ran ran = shell("cudalab exec early.cu --backend sim");
    assert_int_equal(ran.code, 0);
    assert_has(ran.err, "cudaEventElapsedTime on line 5 of early.cu fails with cudaErrorNotReady: it is called before");
    assert_null(strstr(ran.err, "cudaHostUnregister"));
    assert_has(shell("cudalab exec early.cu --backend sim -- fail").err,
               "cudaHostUnregister on line 7 of early.cu fails with cudaErrorHostMemoryNotRegistered");
}

static void the_source_tells_a_shared_last_store_from_an_early_return(void **state) {
    (void)state;
    shell_write("tails.cu",
                "__global__ void returns(int *out, int n) { __shared__ int s[64]; int i = threadIdx.x;\n"
                "if (i >= n) { out[i] = 0;\nreturn; }\n"
                "s[i] = i; __syncthreads();\n"
                "out[i] = s[i ^ 1]; }\n"
                "__global__ void skips(int *out, int n) { __shared__ int s[64]; int i = threadIdx.x, v = 0;\n"
                "if (i < n) { s[i] = i; __syncthreads(); v = s[i ^ 1]; }\n"
                "out[i] = v; }\n"
                "__global__ void votes(int *out, int n) { int i = threadIdx.x, v = 0;\n"
                "if (i < n) v = __ballot_sync(~0u, i & 1);\n"
                "out[i] = v; }\n"
                "int main() { int *d; cudaMalloc(&d, 256);\n"
                "returns<<<1, 64>>>(d, 40); skips<<<1, 64>>>(d, 40); votes<<<1, 64>>>(d, 40);\n"
                "return cudaDeviceSynchronize(); }\n");
    Ran ran = shell("cudalab exec tails.cu --backend sim --report r.json");
    assert_has(ran.err, "tails.cu:7: barrier-divergence");
    assert_has(ran.err, "tails.cu:10: warp-mask");
    assert_int_equal(json_array_size(report_list("findings")), 2);
}

static void event_times_are_the_same_in_every_run_and_without_the_analysis(void **state) {
    (void)state;
    const char *command = "cudalab exec \"$ROOT/tests/fixtures/programs/overlap.cu\" --backend sim";
    Ran ran = shell("%s -- times", command);
    assert_has(ran.out, "pinned, 4 streams: ");
    assert_has(ran.err, "are estimates for the NVIDIA H100");
    assert_string_equal(shell("%s --no-analysis -- times", command).out, ran.out);
}

static void copies_queue_by_direction_and_the_default_stream_orders(void **state) {
    (void)state;
    shell_write("lanes.cu",
                "__global__ void idle() {}\n"
                "int main() { char *h, *d; const int n = 8 << 20; cudaStream_t s[3];\n"
                "cudaMallocHost(&h, 3 * n); cudaMalloc(&d, 3 * n); for (auto &t : s) cudaStreamCreate(&t);\n"
                "cudaMemcpyAsync(d, h, n, cudaMemcpyDefault, s[0]);\n"
                "cudaMemcpyAsync(d + n, h + n, n, cudaMemcpyDefault, s[1]);\n"
                "cudaMemcpyAsync(h + 2 * n, d + 2 * n, n, cudaMemcpyDefault, s[2]);\n"
                "idle<<<1, 1>>>(); cudaDeviceSynchronize(); }\n");
    assert_has(shell("cudalab exec lanes.cu --backend sim --profile t4").err, "not calibrated");
    assert_int_equal(shell("cudalab exec lanes.cu --backend sim --report r.json").code, 0);
    const json_t *report = shell("cat r.json").json, *copies = json_object_get(report, "copies"),
                 *kernel = json_array_get(json_object_get(report, "launches"), 0), *first = json_array_get(copies, 0),
                 *second = json_array_get(copies, 1), *back = json_array_get(copies, 2);
    assert_string_equal(json_text_at(report, "time_kind"), "estimated");
    assert_float_equal(json_number_at(second, "start_us"), end_of(first), 0.01);
    assert_true(json_number_at(back, "start_us") < end_of(first) / 2);
    assert_true(json_number_at(kernel, "start_us") > end_of(second) - 0.01);
    assert_float_equal(json_number_at(report, "span_us"), end_of(kernel), 0.01);
}

static void a_time_is_given_while_an_earlier_kernel_waits_for_the_host(void **state) {
    (void)state;
    shell_write("held.cu",
                "__global__ void hold(volatile int *go) { while (!*go) {} }\n"
                "int main() { int *go; cudaMallocHost(&go, 4); *go = 0; cudaStream_t s, t; cudaEvent_t a, b;\n"
                "cudaStreamCreate(&s); cudaStreamCreate(&t); cudaEventCreate(&a); cudaEventCreate(&b);\n"
                "hold<<<1, 1, 0, s>>>(go); cudaEventRecord(a, t); cudaEventRecord(b, t);\n"
                "float ms = 0; cudaEventSynchronize(b); cudaEventElapsedTime(&ms, a, b);\n"
                "*(volatile int *)go = 1; return cudaDeviceSynchronize() || ms <= 0; }\n");
    assert_int_equal(shell("cudalab exec held.cu --backend sim --report r.json").code, 0);
    assert_int_equal(json_array_size(report_list("launches")), 1);
}

static void streams_race_unless_something_orders_them(void **state) {
    (void)state;
    static const char *const ordered[] = {"event", "host-event", "host", "copy-between", "default", "apart"},
                             *const racing[] = {"nothing", "early-event", "memset", "non-blocking"};
#define TWO_STREAMS "cudalab exec \"$ROOT/tests/fixtures/programs/two_streams.cu\" --backend sim --report r.json -- %s"
    for (size_t i = 0; i < COUNT_OF(ordered); i++)
        assert_int_equal(shell(TWO_STREAMS, ordered[i]).code, 0);
    for (size_t i = 0; i < COUNT_OF(racing); i++) {
        assert_int_equal(shell(TWO_STREAMS, racing[i]).code, 1);
        const json_t *finding = json_array_get(report_list("findings"), 0);
        assert_string_equal(json_text_at(finding, "kind"), "race");
        assert_int_equal(json_number_at(finding, "line"), 6);
        assert_int_equal(json_number_at(finding, "count"), 99);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_race_unless_something_orders_them),
        cmocka_unit_test(refused_calls_are_reported_on_their_lines),
        cmocka_unit_test(findings_name_the_programs_variables_and_outlive_a_crash),
        cmocka_unit_test(a_refusal_that_is_no_finding_explains_a_failure),
        cmocka_unit_test(the_source_tells_a_shared_last_store_from_an_early_return),
        cmocka_unit_test(event_times_are_the_same_in_every_run_and_without_the_analysis),
        cmocka_unit_test(copies_queue_by_direction_and_the_default_stream_orders),
        cmocka_unit_test(a_time_is_given_while_an_earlier_kernel_waits_for_the_host),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
