// `run` and `sweep` on the user's own program.
#include "base/json.h"
#include "tests/support/shell.h"

#define OWN "\"$ROOT/tests/fixtures/own/"
#define MATMUL OWN "matmul.cu\" "
#define CASES OWN "cases.cu\" "

static Ran cudalab(const char *command, const char *arguments) {
    return shell("cudalab %s --backend %s %s", command, shell_backend(), arguments);
}

static const char *verdict_of(Ran ran, const char *kernel) {
    return json_text_at(result_of(ran, kernel), "verdict");
}

static size_t row_count(Ran ran) {
    return json_array_size(json_object_get(ran.json, "results"));
}

static const json_t *launch_of(Ran ran, const char *kernel) {
    return json_array_get(json_object_get(result_of(ran, kernel), "launches"), 0);
}

static json_int_t x_of(const json_t *launch, const char *shape) {
    return json_integer_value(json_array_get(json_object_get(launch, shape), 0));
}

static void each_kernel_and_shape_has_a_row(void **state) {
    (void)state;
    Ran ran = shell_run(MATMUL);
    assert_int_equal(ran.code, 0);
    assert_int_equal(row_count(ran), 2);
    assert_string_equal(verdict_of(ran, "matmul"), "correct");
    assert_string_equal(verdict_of(ran, "scale"), "correct");
    assert_int_equal(json_number_at(launch_of(ran, "matmul"), "flops"), 2 * 64 * 64 * 64);
    assert_true(json_number_at(result_of(ran, "matmul"), "gflop_per_s") > 0);
    assert_null(json_object_get(json_object_get(json_object_get(ran.json, "program"), "params"), "block"));
    assert_null(strstr(cudalab("run", MATMUL).out, "speed-up"));
}

static void a_cooperative_launch_is_replayed_as_one(void **state) {
    (void)state;
    assert_string_equal(verdict_of(cudalab("run --json --set block=128", OWN "cooperative.cu\""), "reverse"),
                        "correct");
    assert_has(cudalab("run --set grid=100000", OWN "cooperative.cu\"").out, "the cooperative launch is refused");
}

static void a_warm_up_on_unwritten_memory_is_no_fault(void **state) {
    (void)state;
    Ran ran = cudalab("run --json", OWN "warm_up.cu\"");
    assert_int_equal(ran.code, 0);
    assert_string_equal(verdict_of(ran, "twice"), "correct");
    shell("sed '/cudaMemcpyHostToDevice/d' " OWN "warm_up.cu\" >used.cu");
    assert_string_equal(verdict_of(shell("cudalab run --json --backend sim used.cu"), "twice"), "wrong");
}

static void one_launch_can_be_chosen(void **state) {
    (void)state;
    Ran ran = shell_run(MATMUL "--launch 3");
    assert_int_equal(row_count(ran), 1);
    assert_string_equal(verdict_of(ran, "scale"), "correct");
    ran = cudalab("run", MATMUL "--launch 5");
    assert_int_equal(ran.code, 2);
    assert_has(ran.err, "the program makes 4 launches");
}

static void a_changed_launch_is_checked_against_the_programs(void **state) {
    (void)state;
    Ran ran = shell_run(MATMUL "--variant scale --set block=96");
    assert_string_equal(verdict_of(ran, "scale"), "correct");
    assert_int_equal(x_of(launch_of(ran, "scale"), "grid"), 43); // 4,096 threads
    ran = shell_run(MATMUL "--variant scale --set grid=15");
    assert_int_equal(ran.code, 1);
    assert_string_equal(verdict_of(ran, "scale"), "wrong");
    assert_has(json_text_at(result_of(ran, "scale"), "message"), "[3840]");
    assert_string_not_equal(verdict_of(shell_run(MATMUL "--variant matmul --set block=4x4"), "matmul"), "correct");
}

static void a_result_that_is_already_there_does_not_count(void **state) {
    (void)state;
    Ran ran = shell_run(OWN "again.cu\" --set grid=1");
    assert_string_equal(verdict_of(ran, "thirds_fast"), "wrong");
    assert_has(json_text_at(result_of(ran, "thirds_fast"), "message"), "out held the result before the launch");
    assert_has(json_text_at(result_of(ran, "idle"), "message"), "changes no memory");
    assert_has(json_text_at(result_of(ran, "halves"), "message"), "The first is small[64]");
    assert_has(json_text_at(result_of(ran, "halves"), "message"), "expected 64.");
    assert_string_equal(verdict_of(shell_run(OWN "again.cu\" --launch 2 --set grid=1"), "thirds"), "wrong");
    assert_string_equal(verdict_of(shell_run(OWN "again.cu\" --launch 2 --set block=32"), "thirds"), "correct");
    ran = shell_run(OWN "again.cu\" --set block=32");
    assert_has(json_text_at(result_of(ran, "halves"), "message"), "set grid=2 too");
}

static void a_sweep_leaves_out_the_launches_of_a_library(void **state) {
    (void)state;
    shell_write("library.cu",
                "namespace cub { __global__ void fill(int *p) { p[blockIdx.x * 64 + threadIdx.x] = 1; } }\n"
                "__global__ void own(int *p) { p[blockIdx.x * blockDim.x + threadIdx.x] += 1; }\n"
                "int main() { int *p; cudaMalloc(&p, 512); own<<<1, 64>>>((cudaMemset(p, 0, 512), p));\n"
                "  cub::fill<<<2, 64>>>(p); own<<<2, 64>>>(p); return cudaDeviceSynchronize(); }\n");
    Ran ran = cudalab("sweep", "library.cu --over block=8,16,32,64 --budget 6");
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "Best found for own #3");
    assert_null(strstr(ran.out, "fill"));
}

static void the_parts_of_a_reduction_are_compared_by_their_sum(void **state) {
    (void)state;
    Ran ran = cudalab("sweep --json", OWN "parts.cu\" --over THREADS=128,96");
    const json_t *results = json_object_get(ran.json, "results");
    for (size_t kernel = 0; kernel < 2; kernel++) {
        assert_has(json_text_at(json_array_get(results, kernel), "message"), "the same values as with the file's own");
        assert_has(json_text_at(json_array_get(results, 3 + kernel), "message"), "leaves other values");
    }
}

static void a_step_that_is_left_out_is_not_best_however_small(void **state) {
    (void)state;
    Ran ran = cudalab("sweep", OWN "parts.cu\" --variant advance --over grid=1,16");
    assert_has(ran.out, "in doubt But it leaves elements of in as they were");
    assert_has(ran.out, "Best for advance: grid=16");
}

static void a_header_of_the_command_line_is_a_source_too(void **state) {
    (void)state;
    shell_write("first.h", "#pragma once\n#define ROWS 6\nstruct Image { int *cells; size_t pitch; int width, height; "
                           "char name[NAME]; };\n");
    shell_write("pitched.cu",
                "#include \"first.h\"\n"
                "__global__ void paint(Image a) { a.cells[threadIdx.y * a.pitch / 4 + threadIdx.x] = 1; }\n"
                "int main() { Image a = {0, 0, 7, ROWS}; cudaMallocPitch(&a.cells, &a.pitch, 7 * 4, ROWS);\n"
                "  paint<<<1, dim3(7, ROWS)>>>(a); return cudaDeviceSynchronize(); }\n");
    Ran ran = cudalab("run", "pitched.cu -include first.h -D NAME=8 --set ROWS=10 --picture launch");
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "[10][128]"); // rows of 512 bytes
}

static void a_single_value_is_not_counted(void **state) {
    (void)state;
    Ran ran = shell_run(OWN "sums.cu\" --variant sum --set grid=4");
    assert_has(json_text_at(result_of(ran, "sum"), "message"),
               "d_total differs from what the program's own launch leaves. Got 640, expected 1250.");
}

static void floats_may_differ_by_the_tolerance(void **state) {
    (void)state;
    assert_string_equal(verdict_of(shell_run(CASES "--set block=32 -- near"), "near"), "correct");
    assert_string_equal(verdict_of(shell_run(CASES "--set block=32 --tolerance 1e-7 -- near"), "near"), "wrong");
}

static void sweeping_the_block_runs_the_program_once(void **state) {
    (void)state;
    shell("cp " MATMUL OWN "sizes.h\" . && chmod a-w matmul.cu sizes.h && cksum matmul.cu sizes.h >before");
    Ran ran = cudalab("sweep", "matmul.cu --variant scale --over block=32,64,128,256 -- notes");
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "Best for scale");
    assert_string_equal(shell("cat notes").out, "ran\n");
    assert_int_equal(shell("cksum matmul.cu sizes.h | cmp - before").code, 0);
}

static void a_macro_with_a_value_in_each_branch_is_set(void **state) {
    (void)state;
    shell_write("branches.cu", "#include <stdio.h>\n#ifdef BIG\n#define H 4096\n#else\n#define H 50\n#endif\n"
                               "#if H > 100\n#define W 1\n#else\n#define W 2\n#endif\n"
                               "#ifdef BIG\n#define D 8\n#else\n#define D 9\n#endif\n"
                               "int main() { printf(\"%d %d %d\", H, W, D); }\n");
    Ran ran = shell_run("branches.cu --set H=7 --set W=1");
    assert_int_equal(json_int_at(json_object_get(ran.json, "params"), "D"), 9);
    assert_string_equal(json_text_at(json_object_get(ran.json, "program"), "output"), "7 1 9");
}

static void a_macro_is_swept_to_a_line_of_source(void **state) {
    (void)state;
    Ran ran = cudalab("sweep", MATMUL "--variant matmul --over TILE=1,16,64");
    assert_has(ran.out, "#define TILE 16");
    assert_has(ran.out, "block 64x64 is refused");
    ran = shell_run(MATMUL "--variant matmul --set TILE=16");
    assert_int_equal(x_of(launch_of(ran, "matmul"), "block"), 16);
    assert_int_equal(x_of(launch_of(ran, "matmul"), "grid"), 4);
}

static void every_picture_is_drawn(void **state) {
    (void)state;
    static const char *const pictures[][2] = {{"output", "d_c"},    {"output", "type f32"}, {"launch", "8x8"},
                                              {"warp", "lane"},     {"ptx", "ld.global"},   {"roofline", "matmul"},
                                              {"timeline", "scale"}};
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        Ran ran = cudalab("run", arena_format(shell_arena(), MATMUL "--picture %s", pictures[i][0]));
        const char *after_rows = strstr(ran.out, ":\n");
        assert_int_equal(ran.code, 0);
        assert_non_null(after_rows);
        assert_has(after_rows, pictures[i][1]);
    }
}

static void a_write_past_the_end_names_its_buffer(void **state) {
    (void)state;
    Ran ran = cudalab("run", OWN "past_end.cu\" -- short");
    assert_int_equal(ran.code, 1);
    assert_has(ran.out, "past_end.cu:14: out-of-bounds: thread 255 of block 3 writes doubled[1023]");
}

// A GPU gives the place of a freed allocation to the next one.
static void a_freed_allocation_does_not_bound_the_next(void **state) {
    (void)state;
    Ran ran = shell_run(CASES "-- reuse");
    assert_int_equal(ran.code, 0);
    assert_string_equal(verdict_of(ran, "mark"), "correct");
    assert_int_equal(cudalab("exec", CASES "-- reuse").code, 0);
}

static void a_launch_that_cannot_be_captured_is_not_replayed(void **state) {
    (void)state;
    Ran ran = shell_run("\"$ROOT/tests/fixtures/programs/async_copies.cu\"");
    assert_int_equal(ran.code, 0);
    assert_string_equal(verdict_of(ran, "neighbours"), "correct");
    assert_has(json_text_at(result_of(ran, "sizes"), "message"), "clusters come from an attribute");
    assert_has(json_text_at(result_of(ran, "boxes"), "message"), "tensor maps");
}

static void a_replay_has_the_constants_and_follows_pointers(void **state) {
    (void)state;
    assert_string_equal(verdict_of(shell_run(CASES "--set block=32 -- table"), "through_table"), "correct");
    Ran ran = shell_run(CASES "--set grid=1 --set block=32 -- table");
    assert_string_equal(verdict_of(ran, "through_table"), "wrong");
    assert_has(json_text_at(result_of(ran, "through_table"), "message"), "96"); // 32 times the constant
}

static void a_program_that_goes_wrong_says_how(void **state) {
    (void)state;
    Ran ran = cudalab("run", CASES "-- crash");
    assert_int_equal(ran.code, 1);
    assert_has(ran.out, "Segmentation fault");
    assert_string_equal(verdict_of(shell_run(CASES "-- crash"), "mark"), "correct");
    ran = cudalab("run", CASES "-- nothing");
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "launched no kernel");
    assert_has(cudalab("sweep", CASES "--over block=32,64 -- nothing").err, "no kernel to sweep");
    shell_write("broken.cu", "__global__ void k() { nowhere = 1; }\nint main() {}\n");
    ran = cudalab("run", "broken.cu");
    assert_int_not_equal(ran.code, 0);
    assert_has(ran.out, "broken.cu(1): error");
}

static void input_comes_from_a_file(void **state) {
    (void)state;
    assert_has(cudalab("run", CASES "-- read").out, "--input");
    shell_write("count", "48\n");
    assert_int_equal(x_of(launch_of(shell_run(CASES "--input count -- read"), "mark"), "block"), 48);
}

static void many_launches_are_one_row(void **state) {
    (void)state;
    Ran ran = cudalab("run", CASES "-- many");
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "20,000 launches");
    assert_null(strstr(ran.out, "mark #"));
}

static void flags_from_a_makefile_are_taken(void **state) {
    (void)state;
    Ran ran = shell_run(OWN "echo.cu\" -O3 -std=c++17 -arch=sm_80 -lm -rdc=true -Xcompiler -Wall --use_fast_math");
    assert_int_equal(ran.code, 0);
    assert_string_equal(verdict_of(ran, "mark"), "correct");
}

static void options_for_programs_are_refused_with_a_kernel_lesson(void **state) {
    (void)state;
    static const char *const options[] = {"--launch 2", "--input count", "--tolerance 0.1"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        Ran ran = shell("cudalab run italian/01 %s", options[i]);
        assert_int_equal(ran.code, 2);
        assert_has(ran.err, "goes with a program");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_and_shape_has_a_row),
        cmocka_unit_test(a_cooperative_launch_is_replayed_as_one),
        cmocka_unit_test(a_warm_up_on_unwritten_memory_is_no_fault),
        cmocka_unit_test(one_launch_can_be_chosen),
        cmocka_unit_test(a_changed_launch_is_checked_against_the_programs),
        cmocka_unit_test(a_result_that_is_already_there_does_not_count),
        cmocka_unit_test(a_sweep_leaves_out_the_launches_of_a_library),
        cmocka_unit_test(the_parts_of_a_reduction_are_compared_by_their_sum),
        cmocka_unit_test(a_step_that_is_left_out_is_not_best_however_small),
        cmocka_unit_test(a_header_of_the_command_line_is_a_source_too),
        cmocka_unit_test(a_single_value_is_not_counted),
        cmocka_unit_test(floats_may_differ_by_the_tolerance),
        cmocka_unit_test(sweeping_the_block_runs_the_program_once),
        cmocka_unit_test(a_macro_is_swept_to_a_line_of_source),
        cmocka_unit_test(a_macro_with_a_value_in_each_branch_is_set),
        cmocka_unit_test(every_picture_is_drawn),
        cmocka_unit_test(a_write_past_the_end_names_its_buffer),
        cmocka_unit_test(a_freed_allocation_does_not_bound_the_next),
        cmocka_unit_test(a_launch_that_cannot_be_captured_is_not_replayed),
        cmocka_unit_test(a_replay_has_the_constants_and_follows_pointers),
        cmocka_unit_test(a_program_that_goes_wrong_says_how),
        cmocka_unit_test(input_comes_from_a_file),
        cmocka_unit_test(many_launches_are_one_row),
        cmocka_unit_test(flags_from_a_makefile_are_taken),
        cmocka_unit_test(options_for_programs_are_refused_with_a_kernel_lesson),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
