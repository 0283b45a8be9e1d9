// What a presentation hides of a theory until the class has predicted, and what an open exercise hides of a source.
#include "lesson/hidden.h"
#include "tests/support/shell.h"
#include "tui/text/markdown.h"
#include "tui/text/spoilers.h"

enum { WIDTH = 200 };

static const char *text_of(Page page) {
    Text text = {0};
    page_text(&page, &text);
    const char *kept = arena_copy(shell_arena(), text_string(&text), text.length ? text.length - 1 : 0);
    text_free(&text);
    page_free(&page);
    return kept;
}

static const char *shown(const char *theory) {
    Page page = {.width = WIDTH};
    markdown_render(&page, theory);
    return text_of(page);
}

static const char *hidden(const char *theory) {
    return text_of(spoilers_page(theory, WIDTH));
}

static void a_theory_with_marks_hides_just_those(void **state) {
    (void)state;
    const char *theory = "[`padded`](?) è [**tre** volte\npiù veloce](?) in 5 ms: see [this](x).\n\n- [17](?) µs";
    assert_string_equal(hidden(theory), "? è ? in 5 ms: see this (x).\n\n• ? µs");
    assert_string_equal(shown(theory), "padded è tre volte più veloce in 5 ms: see this (x).\n\n• 17 µs");
    assert_string_equal(hidden("`[a](?)` is code, and takes 5 ms"), "[a](?) is code, and takes ? ms");
}

static void times_rates_and_speed_ups_are_hidden(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"takes 12.5 µs.", "takes ? µs."},
        {"40ms, 3 s, 150 ns, 7 us, 8 \u03bcs", "?ms, ? s, ? ns, ? us, ? \u03bcs"},
        {"0,5\u00a0ms or **279** µs or 31\nµs", "?\u00a0ms or **?** µs or ?\nµs"},
        {"5\u202fms or 6\u2009ms", "?\u202fms or ?\u2009ms"},
        {"about 2 seconds", "about ? seconds"},
        {"here 2,800 GB/s, and 60 TFLOP/s", "here ? GB/s, and ? TFLOP/s"},
        {"differs 140-fold", "differs ?-fold"},
        {"3.2x faster, 4× slower, 5 times as\nlong", "?x faster, ?× slower, ? times as\nlong"},
        {"30% faster, at 92% of the peak", "?% faster, at ?% of the peak"},
        {"2 to 3 µs, 4-5 ms, 6–7 ms", "? to ? µs, ?-? ms, ?–? ms"},
        {"at 8000, they take 280 and 318 µs", "at 8000, they take ? and ? µs"},
        {"take 1, 2 and 3 ms", "take ?, ? and ? ms"},
        {"with 32, 5 µs", "with 32, ? µs"},
        {"on an H100 and 20 µs later", "on an H100 and ? µs later"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(hidden(cases[i][0]), shown(cases[i][1]));
}

static void other_numbers_stay(void **state) {
    (void)state;
    static const char *const cases[] = {
        "",
        "blocks of 16x16, or 32 x 8",
        "32 sectors, 4 steps and 2 users",
        "reads a table 32 times, at 50% occupancy",
        "printf(\"%8s\", name); float4 s = a[1];",
        "n = 8192. ms is the time",
        "from 1 to 32",
        "i = 2 * s * tid; j = 2*s; k = 4 * ms;",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(hidden(cases[i]), shown(cases[i]));
}

static void every_definition_of_a_function_is_hidden(void **state) {
    (void)state;
    const char *source = "template <int N> int sum(int *p);\n"
                         "template <> int sum<1>(int *p) { return *p; }\n"
                         "auto sum(float *p) -> float * { return p; }\n"
                         "void user(int *p) { if (sum<1>(p) > 0) { *p = sum<1>(p); } }\n"
                         "struct S { int sum() const { return 0; } };\n";
    const Exercise exercise = {.hidden = (const char *[]){"sum"}, .hidden_count = 1};
    for (int line = 1; line <= 5; line++)
        assert_int_equal(source_hides_line(source, &exercise, line), line != 1 && line != 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_theory_with_marks_hides_just_those),
        cmocka_unit_test(times_rates_and_speed_ups_are_hidden),
        cmocka_unit_test(other_numbers_stay),
        cmocka_unit_test(every_definition_of_a_function_is_hidden),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
