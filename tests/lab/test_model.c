// Holds counters and estimates to what real GPUs gave, in tests/fixtures/recorded. CUDALAB_TEST_MODEL=all takes every
// table, which is a matter of minutes, and prints the figures of docs/internals/time-model.md. Set to the name of
// one table, it takes only that. A table that is not listed here yet is held to the target.
#include "base/json.h"
#include "tests/support/shell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ROWS = 512, COUNTERS = 6, FIRST_COUNTER = 4, OCCUPANCY = 11, MOST_COLUMNS = 12 };
static const double CLOSE = 1.2, FAIR = 1.5, CLEARLY = 1.3, TARGET_SHARE = 0.9;

typedef struct {
    const char *cells[MOST_ROWS][MOST_COLUMNS]; // the first row names the columns
    int rows;
} Table;

typedef struct {
    const char *table, *program, *profile;
    bool always;
    const char *unequal; // kernels whose counters differ, for the reasons in docs/internals/time-model.md; NULL for any
    int far, close;      // the most estimates that are further off than FAIR, and the fewest within CLOSE
} Recorded;

static const Recorded recorded[] = {
    {"patterns", "tests/fixtures/programs/patterns.cu", "h100", true, "", 0, 24},
    {"banks", "bench/model/banks.cu", "h100", true, "", 0, 63},
    {"textbook_kernels", "bench/model/textbook_kernels.cu", "h100", false, "", 0, 35},
    {"images_and_solvers", "bench/model/images_and_solvers.cu", "h100", false, "keep_small", 0, 34},
    {"tables_and_sorts", "bench/model/tables_and_sorts.cu", "h100", false, "", 1, 31},
    {"tiles_and_graphs", "bench/model/tiles_and_graphs.cu", "h100", false, "", 2, 24},
    {"shapes_and_sizes", "bench/model/shapes_and_sizes.cu", "h100", false, "tally_shared<float>", 0, 51},
    {"records_and_arithmetic", "bench/model/records_and_arithmetic.cu", "h100", false, "", 0, 24},
    {"unit_probes", "bench/model/unit_probes.cu", "h100", false, "add_shared<float>", 2, 119},
    {"occupancy_probes", "bench/model/occupancy_probes.cu", "h100", true, "add_in_block add_in_warp<double>", 0, 35},
    {"unrolled_loops", "bench/model/unrolled_loops.cu", "h100", true, "product<5, 32, 0>", 0, 8},
    {"ragged_loops", "bench/model/ragged_loops.cu", "h100", true, "", 0, 7},
    {"held_out", "bench/model/held_out.cu", "h100", false, "", 1, 57},
    {"tensor_kernels", "bench/model/tensor_kernels.cu", "h100", false, "pipelined<1> pipelined<3>", 0, 13},
    {"tensor_held_out", "bench/model/tensor_held_out.cu", "h100", false, "two_buffers<8>", 0, 8},
    {"applied_exercises", "bench/model/applied_exercises.cu", "h100", false, NULL, 1, 103},
    {"latency_probes_h200", "bench/model/latency_probes.cu", "h200", true, "", 0, 55},
    {"applied_rows_h200", "bench/model/applied_rows.cu", "h200", false, "", 1, 64},
    {"applied_numerics_h200", "bench/model/applied_numerics.cu", "h200", false, "", 0, 74},
    {"applied_more_h200", "bench/model/applied_more.cu", "h200", false,
     "standardise<float> standardise<double> vortices<double>", 0, 95},
    {"applied_held_out_h200", "bench/model/applied_held_out.cu", "h200", false, "screened_energy<float> causal_softmax",
     1, 86},
    {"patterns_h200", "tests/fixtures/programs/patterns.cu", "h200", false, "", 0, 24},
    {"textbook_kernels_h200", "bench/model/textbook_kernels.cu", "h200", false, "", 0, 36},
};

static const char *chosen_name(void) {
    const char *name = getenv("CUDALAB_TEST_MODEL");
    return name ? name : "";
}

static bool takes_all(void) {
    return text_is(chosen_name(), "all");
}

static const Table *table_read(const char *name) {
    Table *table = ARENA_NEW(shell_arena(), Table, 1);
    char *rest = arena_string(shell_arena(), shell("cat \"$ROOT/tests/fixtures/recorded/%s.tsv\"", name).out);
    for (; rest && *rest && table->rows < MOST_ROWS; table->rows++) {
        char *line = strsep(&rest, "\n");
        for (int column = 0; column < MOST_COLUMNS; column++)
            table->cells[table->rows][column] = line ? strsep(&line, "\t") : "";
    }
    assert_in_range(table->rows, 2, MOST_ROWS - 1);
    return table;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check_counters(const Table *table, int row, const json_t *launch) {
    for (int column = FIRST_COUNTER; column < FIRST_COUNTER + COUNTERS; column++) {
        double counted = json_number_at(json_object_get(launch, "counters"), table->cells[0][column]);
        if (counted != strtod(table->cells[row][column], NULL))
            fail_msg("row %d, %s: %s is %.0f, not %s", row, table->cells[row][0], table->cells[0][column], counted,
                     table->cells[row][column]);
    }
}

static void check_program(const Recorded *set) {
    const Table *table = table_read(set->table);
    Ran ran =
        shell("cudalab exec \"$ROOT/%s\" --backend sim --profile %s --timeout 600 --report r.json >&2; cat r.json",
              set->program, set->profile);
    const json_t *launches = json_object_get(ran.json, "launches");
    int count = table->rows - 1, far = 0, close = 0;
    assert_int_equal(json_array_size(launches), count);
    double errors[MOST_ROWS];
    for (int row = 1; row <= count; row++) {
        const json_t *launch = json_array_get(launches, (size_t)row - 1);
        if (set->unequal && text_word_index(set->unequal, table->cells[row][0]) < 0 &&
            !text_is(set->unequal, table->cells[row][0]))
            check_counters(table, row, launch);
        double occupancy = strtod(table->cells[row][OCCUPANCY], NULL); // Nsight Compute gave none for one launch
        assert_true(!occupancy || fabs(json_number_at(launch, "occupancy_percent") - occupancy) < 0.01);
        double ratio = json_number_at(launch, "time_us") / strtod(table->cells[row][3], NULL);
        errors[row - 1] = fmax(ratio, 1 / ratio);
        far += errors[row - 1] > FAIR;
        close += errors[row - 1] <= CLOSE;
        if (errors[row - 1] > FAIR)
            printf("  %s: %.2f times the GPU's time\n", table->cells[row][0], ratio);
    }
    qsort(errors, (size_t)count, sizeof *errors, compare_numbers);
    printf("%s: of %d, %d within %.1fx and %d within %.1fx, median %.2fx, worst %.2fx\n", set->table, count, close,
           CLOSE, count - far, FAIR, errors[count / 2], errors[count - 1]);
    assert_in_range(far, 0, set->far);
    assert_in_range(close, set->close, count);
}

static void programs_agree_with_the_gpu(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(recorded); i++)
        if (recorded[i].always || takes_all())
            check_program(&recorded[i]);
}

// A table has its program's name, with _h200 if it is from that card.
static void the_chosen_program_agrees_with_the_gpu(void **state) {
    (void)state;
    const char *name = chosen_name();
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        if (text_is(recorded[i].table, name)) {
            check_program(&recorded[i]);
            return;
        }
    }
    bool is_h200 = text_ends(name, "_h200");
    int count = table_read(name)->rows - 1, length = (int)(strlen(name) - (is_h200 ? strlen("_h200") : 0));
    check_program(&(Recorded){.table = name,
                              .program = arena_format(shell_arena(), "bench/model/%.*s.cu", length, name),
                              .profile = is_h200 ? "h200" : "h100",
                              .far = count,
                              .close = (int)ceil(TARGET_SHARE * count)});
}

// Yields how many pairs of variants differ clearly on the GPU.
static int check_order(const Table *table, int first, int end) {
    Text settings = {0};
    for (char *rest = arena_string(shell_arena(), table->cells[first][1]); rest;)
        text_format(&settings, " --set %s", strsep(&rest, " "));
    Ran ran =
        shell("cudalab run %s%s --backend sim --timeout 600 --json", table->cells[first][0], text_string(&settings));
    text_free(&settings);
    int pairs = 0;
    for (int slow = first; slow < end; slow++) {
        for (int fast = first; fast < end; fast++) {
            if (strtod(table->cells[slow][3], NULL) < CLEARLY * strtod(table->cells[fast][3], NULL))
                continue;
            pairs++;
            if (json_number_at(result_of(ran, table->cells[slow][2]), "time_us") <=
                json_number_at(result_of(ran, table->cells[fast][2]), "time_us"))
                fail_msg("%s %s: %s is not slower than %s", table->cells[first][0], table->cells[first][1],
                         table->cells[slow][2], table->cells[fast][2]);
        }
    }
    return pairs;
}

// Of each lesson the first point is taken, or all of them. Those at a GPU's sizes are in lessons_large.tsv, for
// bench/lesson-estimates.sh.
static void variants_are_ordered_as_on_the_gpu(void **state) {
    (void)state;
    const Table *table = table_read("lessons");
    int pairs = 0;
    for (int first = 1, end = 1; first < table->rows; first = end) {
        while (end < table->rows && text_is(table->cells[end][0], table->cells[first][0]) &&
               text_is(table->cells[end][1], table->cells[first][1]))
            end++;
        if (takes_all() || !text_is(table->cells[first][0], table->cells[first - 1][0]))
            pairs += check_order(table, first, end);
    }
    printf("lessons: %d pairs of variants in the GPU's order\n", pairs);
    assert_in_range(pairs, 10, 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_agree_with_the_gpu),
        cmocka_unit_test(variants_are_ordered_as_on_the_gpu),
    };
    const struct CMUnitTest chosen[] = {cmocka_unit_test(the_chosen_program_agrees_with_the_gpu)};
    if (*chosen_name() && !takes_all())
        return cmocka_run_group_tests(chosen, shell_open, shell_close);
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
