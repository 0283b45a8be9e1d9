// The work of a launch, its lines' shares of the time, and what shows them. The figures are the simulator's.
#include "base/json.h"
#include "tests/support/tmux.h"

#define KERNELS                                                                                                        \
    "__global__ void axpy(const float *x, float *y) {\n"                                                               \
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"                                                             \
    "    y[i] = 3 * x[i] + 1;\n"                                                                                       \
    "}\n"                                                                                                              \
    "__global__ void chain(const float *x, float *y) {\n"                                                              \
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"                                                             \
    "    double value = x[i];\n"                                                                                       \
    "    for (int k = 0; k < 500; k++) value = value * value + 0.25;\n"                                                \
    "    y[i] = value;\n"                                                                                              \
    "}\n"                                                                                                              \
    "__global__ void move(const float *x, float *y) { y[blockIdx.x * 256 + threadIdx.x] = x[0]; }\n"
#define WORK "work --lessons mine --backend sim "

static void write_work(void) {
    shell("mkdir -p mine");
    shell_write("mine/work.cu", KERNELS);
    shell_write("mine/work.yaml",
                "format: 1\ntitle: Work\nsource: work.cu\nparameters: {n: {min: 256, max: 2^20, default: 2^16}}\n"
                "block: 256\ngrid: {cover: n}\nbuffers:\n  x: {type: f32, count: n, fill: uniform}\n"
                "  y: {type: f32, count: n}\nvariants:\n  - {name: axpy, steps: {kernel: axpy, args: [x, y]}}\n"
                "  - {name: chain, steps: {kernel: chain, args: [x, y]}}\n"
                "  - {name: move, steps: {kernel: move, args: [x, y]}}\n");
}

static const json_t *launch_of(Ran ran, const char *variant) {
    return json_array_get(json_object_get(result_of(ran, variant), "launches"), 0);
}

static void operations_and_bytes_are_counted(void **state) {
    (void)state;
    write_work();
    Ran ran = shell("cudalab run " WORK "--json");
    const json_t *axpy = launch_of(ran, "axpy"), *chain = launch_of(ran, "chain"),
                 *lines = json_object_get(chain, "lines");
    assert_int_equal(json_int_at(axpy, "flops"), 2 << 16);
    assert_int_equal(json_int_at(axpy, "dram_bytes"), 8 << 16);
    assert_float_equal(json_number_at(result_of(ran, "axpy"), "gflop_per_s") *
                           json_number_at(result_of(ran, "axpy"), "time_us"),
                       (2 << 16) / 1000.0, 0.01);
    assert_int_equal(json_int_at(chain, "fp64_flops"), 1000 << 16);
    assert_true(json_is_integer(json_object_get(launch_of(ran, "move"), "flops")));
    assert_true(json_is_null(json_object_get(result_of(ran, "move"), "gflop_per_s")));
    double all = json_total_at(lines, "time_us"), loop = 0;
    for (size_t i = 0; i < json_array_size(lines); i++)
        loop += json_int_at(json_array_get(lines, i), "line") == 8 ? json_number_at(json_array_get(lines, i), "time_us")
                                                                   : 0;
    assert_true(loop > 0.9 * all && all < json_number_at(chain, "time_us"));
    assert_true(
        json_is_null(json_object_get(launch_of(shell("cudalab run " WORK "--json --no-analysis"), "axpy"), "flops")));
}

static double rows_moved(const char *variant, int rows) {
    Ran ran = shell("cudalab run ml/02 --backend sim --profile t4 --variant %s --set rows=%d --set columns=4096 --json",
                    variant, rows);
    return json_number_at(launch_of(ran, variant), "dram_bytes") / (4 * 4096.0 * rows);
}

// 256 rows fill the T4's L2. With a block for each row, only some of them are in work at once.
static void a_second_pass_comes_from_memory_if_the_resident_rows_overflow_l2(void **state) {
    (void)state;
    assert_float_equal(rows_moved("warp", 32), 2, 0.01);
    assert_true(rows_moved("warp", 256) > 3);
    assert_true(rows_moved("online", 256) < 2.5);
}

static void a_small_grid_says_that_it_leaves_sms_idle(void **state) {
    (void)state;
    write_work();
    const char *text = shell("cudalab run " WORK "--set n=1024").out;
    assert_has(text, "128 of 132 get no block");
    assert_has(text, "100% theoretical");
    assert_null(strstr(shell("cudalab run " WORK).out, "get no block"));
}

static void the_roofline_has_every_row_once(void **state) {
    (void)state;
    write_work();
    const char *text = shell("cudalab run " WORK "--picture roofline").out;
    assert_has(text, "GFLOP/s at ~0.25 FLOP/B");
    assert_has(text, "of the memory roof");
    assert_has(text, "GFLOP/s at ~125 FLOP/B");
    assert_has(text, "of the FP64 roof");
    assert_has(text, "C move  no floating-point operations");
    assert_null(strstr(strstr(text, "Roofs of") + 1, "Roofs of"));
    const char *plot = strstr(text, "DRAM →") + strlen("DRAM →"), *end = strstr(plot, "└");
    assert_true(strchr(plot, 'B') < strchr(plot, 'A') && strchr(plot, 'A') < end); // the faster is higher
}

static void the_tensor_cores_have_a_roof_and_their_fragments_a_picture(void **state) {
    (void)state;
    shell_write("mma.cu",
                "__global__ void k(float *d) { asm volatile(\"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
                "{%0,%1,%2,%3},{%4,%4},{%4},{%0,%1,%2,%3};\" : \"+f\"(d[threadIdx.x]), \"+f\"(d[32 + threadIdx.x]), "
                "\"+f\"(d[64 + threadIdx.x]), \"+f\"(d[96 + threadIdx.x]) : \"r\"(0)); }\n"
                "int main() { float *d; cudaMalloc(&d, 512); cudaMemset(d, 0, 512); k<<<1, 32>>>(d); "
                "return cudaDeviceSynchronize(); }\n");
    const json_t *launch = json_array_get(json_object_get(result_of(shell_run("mma.cu"), "k"), "launches"), 0);
    assert_int_equal(json_number_at(launch, "tensor_flops"), 2 * 16 * 8 * 8);
    assert_int_equal(json_number_at(json_object_get(launch, "counters"), "matrix_instructions"), 1);
    assert_has(shell("cudalab run mma.cu --picture roofline").out, "1070531 on the");
    assert_has(shell("cudalab run mma.cu --picture warp").out, " 9   4.2   4.3   5.2   5.3");
}

static void the_lab_shows_rates_and_shares_as_estimates(void **state) {
    (void)state;
    write_work();
    start_until(140, 40, WORK, "move  ? unchecked");
    assert_has(see("% time"), " GFLOP/s");
    show_picture("Roofline");
    see("A axpy  ~");
}

static void exec_names_the_worst_line(void **state) {
    (void)state;
    shell_write("bad.cu",
                "__global__ void strided(float *x) {\n"
                "    x[threadIdx.x] = 1;\n"
                "    x[1024 + 32 * threadIdx.x] = 2;\n"
                "}\n"
                "__global__ void banks(float *x) {\n"
                "    __shared__ float tile[32][32];\n"
                "    tile[threadIdx.x][0] = threadIdx.x;\n"
                "    __syncthreads();\n"
                "    x[threadIdx.x] = tile[3][0];\n"
                "}\n"
                "int main() { float *x; cudaMalloc(&x, 8192); strided<<<1, 32>>>(x); banks<<<1, 32>>>(x); }\n");
    const char *table = shell("cudalab exec bad.cu --backend sim").err;
    assert_has(table, "worst line     bad.cu:3, ~");
    assert_has(table, "32 sectors a request, where 4 would do");
    assert_has(table, "worst line     bad.cu:7, ~");
    assert_has(table, "32-way bank conflicts");
    assert_has(table, "131 of 132 get no block");
    assert_has(table, "theoretical");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_and_bytes_are_counted),
        cmocka_unit_test(a_second_pass_comes_from_memory_if_the_resident_rows_overflow_l2),
        cmocka_unit_test(a_small_grid_says_that_it_leaves_sms_idle),
        cmocka_unit_test(the_roofline_has_every_row_once),
        cmocka_unit_test(the_tensor_cores_have_a_roof_and_their_fragments_a_picture),
        cmocka_unit_test_teardown(the_lab_shows_rates_and_shares_as_estimates, stop),
        cmocka_unit_test(exec_names_the_worst_line),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
