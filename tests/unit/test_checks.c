// References against answers worked out by hand, the comparison, and the random inputs.
#include "checks/compare.h"
#include "checks/reference.h"

#include "tests/support/shell.h"

#include <math.h>

static Control control;

static Array matrix(void *data, uint64_t rows, uint64_t columns, uint64_t pitch) {
    return (Array){"m", ELEMENT_i32, rows, columns, pitch, rows > 1, data, NULL};
}

static void assert_reference(const char *name, const Array *inputs, Array output, const double *wanted) {
    double expected[6];
    Problem problem = {.inputs = inputs, .output = &output, .expected = expected, .numbers = (int64_t[]){3}};
    assert_true(reference_fits(reference_named(name), &problem, &(Error){0}));
    assert_true(reference_compute(reference_named(name), &problem, &control));
    assert_memory_equal(expected, wanted, array_count(&output) * sizeof(double));
}

static void references_give_the_known_answers(void **state) {
    (void)state;
    Array padded = matrix((int32_t[]){1, 2, 3, 99, 0, 2, -6, 99}, 2, 3, 4),
          vector = matrix((int32_t[]){1, 10, 100}, 1, 3, 3);
    assert_reference("copy", &padded, matrix(NULL, 1, 6, 6), (double[]){1, 2, 3, 0, 2, -6});
    assert_reference("add", (Array[]){padded, padded}, padded, (double[]){2, 4, 6, 0, 4, -12});
    assert_reference("transpose", &padded, matrix(NULL, 3, 2, 2), (double[]){1, 0, 2, 2, 3, -6});
    assert_reference("sum", &padded, matrix(NULL, 1, 1, 1), (double[]){2});
    assert_reference("histogram", &padded, vector, (double[]){1, 1, 2});
    assert_reference("matrix-vector", (Array[]){padded, vector}, matrix(NULL, 1, 2, 2), (double[]){321, -580});
    assert_reference("convolution", (Array[]){padded, vector}, padded, (double[]){211, 321, 332, 200, -580, -658});
    Array mixed = matrix((int32_t[]){5, 1, 4, 3, 7, 0}, 2, 3, 3);
    assert_reference("sorted", &mixed, mixed, (double[]){1, 4, 5, 0, 3, 7});
    assert_reference("partition", &mixed, mixed, (double[]){1, 0, 5, 4, 3, 7});
    assert_reference("grid-levels", &mixed, mixed, (double[]){3, 0, 0, 2, 1, 0});
    assert_reference("row-products", (Array[]){padded, vector}, matrix(NULL, 2, 1, 1), (double[]){321, -580});
    assert_false(reference_fits(reference_named("add"),
                                &(Problem){.inputs = (Array[]){padded, vector}, .output = &padded}, &(Error){0}));
}

static void a_selection_may_have_any_order_but_no_other_values(void **state) {
    (void)state;
    static struct {
        int32_t output[5];
        bool passes;
        const char *words;
    } cases[] = {{{2, 0, 1, 9, 3}, true, "in their order"},
                 {{0, 1, 2, 9, 3}, true, "order has changed"},
                 {{1, 1, 1, 9, 3}, false, "not those"},
                 {{2, 0, 1, 9, 2}, false, "is 2, expected 3"}};
    Array input = matrix((int32_t[]){2, 3, 0, 1}, 1, 4, 4);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Array output = matrix(cases[i].output, 1, 5, 5);
        Problem problem = {.inputs = &input, .output = &output, .numbers = (int64_t[]){3}};
        Text words = {0};
        assert_int_equal(reference_named("selection")->judge(&problem, &words), cases[i].passes);
        assert_has(english(words.data), cases[i].words);
        text_free(&words);
    }
}

static void assert_comparison(Array got, const double *expected, Tolerance tolerance, bool passes, const char *words) {
    Comparison comparison;
    Text text = {0};
    assert_true(compare(&got, expected, tolerance, &control, &comparison));
    comparison_describe(&comparison, &got, expected, &text);
    assert_string_equal(english(text.data), words);
    assert_int_equal(comparison_passes(&comparison), passes);
    text_free(&text);
}

static void wrong_unwritten_and_padding_are_told_apart(void **state) {
    (void)state;
    const double expected[] = {1, 2, 3, 4};
    assert_comparison(matrix((int32_t[]){1, 2, POISON, 3, 4, POISON}, 2, 2, 3), expected, (Tolerance){0}, true,
                      "All 4 elements match the reference.");
    assert_comparison(matrix((int32_t[]){1, POISON, POISON, 7, 8, POISON}, 2, 2, 3), expected, (Tolerance){0}, false,
                      "3 of 4 elements differ: 2 wrong, first m[1][0]: got 7, expected 3; 1 never written, first "
                      "m[0][1]: got nothing, expected 2.");
    assert_comparison(
        matrix((int32_t[]){1, 2, 0, 3, 4, POISON}, 2, 2, 3), expected, (Tolerance){0}, false,
        "All 4 elements match the reference. The padding between rows was written in 1 place, first at m[0][2].");
}

static void tolerances_hold_and_nan_never_passes(void **state) {
    (void)state;
    static const struct {
        float got;
        Tolerance tolerance;
        bool passes;
    } cases[] = {{100.1F, {0, 0}, true},      {100.2F, {0, 0}, false},    {100.2F, {0.2, 0}, true},
                 {100.2F, {0, 2e-3}, true},   {100.2F, {0, 5e-4}, false}, {NAN, {1e30, 1e30}, false},
                 {INFINITY, {1e30, 1}, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Comparison comparison;
        compare(&(Array){"x", ELEMENT_f32, 1, 1, 1, false, &(float){cases[i].got}, NULL}, &(double){100.1},
                cases[i].tolerance, &control, &comparison);
        assert_int_equal(comparison_passes(&comparison), cases[i].passes);
    }
}

static void a_product_is_right_in_any_range_of_its_elements(void **state) {
    (void)state;
    enum { M = 19, N = 131, K = 7, FIRST = 5, END = M * N - 3 };
    static int32_t a[M * K], b[K * N];
    static double expected[M * N];
    Array inputs[] = {matrix(a, M, K, K), matrix(b, K, N, N)}, output = matrix(NULL, M, N, N);
    for (int i = 0; i < 2; i++)
        assert_true(array_fill(&inputs[i], (Fill){DISTRIBUTION_UNIFORM, -50, 50, .seed = i}, &control));
    reference_named("matrix-product")->compute(&(Problem){inputs, &output, .expected = expected}, FIRST, END);
    for (int i = 0; i < M * N; i++) {
        int sum = 0;
        for (int k = 0; i >= FIRST && i < END && k < K; k++)
            sum += a[i / N * K + k] * b[k * N + i % N];
        assert_true(expected[i] == sum);
    }
}

static void the_16_bit_types_round_and_tell_what_is_unwritten(void **state) {
    (void)state;
    static const struct {
        ElementType type;
        uint16_t third;
    } cases[] = {{ELEMENT_f16, 0x3555}, {ELEMENT_bf16, 0x3eab}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t words[] = {element_poison(cases[i].type), element_poison(cases[i].type)};
        Array array = {"x", cases[i].type, 1, 3, 3, false, words, NULL};
        array_set(&array, 1, 1.0 / 3);
        assert_int_equal(words[0] >> 16, cases[i].third);
        Comparison comparison;
        compare(&array, (double[]){0, 1.0 / 3, -0.0225}, (Tolerance){0}, &control, &comparison);
        assert_true(comparison.unwritten == 2 && !comparison.wrong);
        compare(&array, (double[]){0, 5, -0.0225}, (Tolerance){1, 0}, &control, &comparison);
        assert_true(comparison.unwritten == 2 && comparison.wrong == 1);
    }
}

static void fills_have_their_distributions(void **state) {
    (void)state;
    enum { COUNT = 200000 };
    static double values[COUNT];
    static const struct {
        Distribution distribution;
        double mean, deviation;
    } cases[] = {{DISTRIBUTION_UNIFORM, 3, 0.577}, {DISTRIBUTION_NORMAL, 2, 2}, {DISTRIBUTION_SKEWED, 2.1, 0.351}};
    Array array = {"x", ELEMENT_f64, 1, COUNT, COUNT, false, values, NULL};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(array_fill(&array, (Fill){cases[i].distribution, 2, 4, .seed = 0}, &control));
        double mean = array_sum(&array, COUNT) / COUNT, squares = 0;
        for (int k = 0; k < COUNT; k++)
            squares += (values[k] - mean) * (values[k] - mean);
        assert_true(fabs(mean - cases[i].mean) < 0.02 && fabs(sqrt(squares / COUNT) - cases[i].deviation) < 0.02);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_give_the_known_answers),
        cmocka_unit_test(a_selection_may_have_any_order_but_no_other_values),
        cmocka_unit_test(wrong_unwritten_and_padding_are_told_apart),
        cmocka_unit_test(tolerances_hold_and_nan_never_passes),
        cmocka_unit_test(a_product_is_right_in_any_range_of_its_elements),
        cmocka_unit_test(the_16_bit_types_round_and_tell_what_is_unwritten),
        cmocka_unit_test(fills_have_their_distributions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
