// Finding a source's integer macros, and giving them other values.
#include "compile/outline.h"
#include "tests/support/shell.h"

static void assert_becomes(const char *text, int64_t value, const char *expected) {
    Arena arena = {0};
    assert_string_equal(source_with_defines(&arena, text, (const char *[]){"N"}, &value, 1), expected);
    arena_free(&arena);
}

static void a_definition_is_replaced_where_it_stands(void **state) {
    (void)state;
    assert_becomes("#define N 16 // side\n#define NN 2\n", 8, "#define N 8 // side\n#define NN 2\n");
    assert_becomes("void f() {\n  # define N (16u)\n}", 8, "void f() {\n  # define N 8u\n}");
    assert_becomes("#define N (1 + \\\n 2)\nint a;", -1, "#define N \\\n (-1)\nint a;");
    assert_becomes("#define N (1ull << 20)\n", 8, "#define N 8ull\n");
    assert_becomes("#define N\n", 1, "#define N 1\n");
    assert_becomes("#ifndef N\n#define N 4\n#endif\n", 8, "#ifndef N\n#define N 8\n#endif\n");
}

static void a_macro_that_may_be_missing_goes_in_front(void **state) {
    (void)state;
    assert_becomes("// #define N 4\n", 8, "#define N 8\n#line 1\n// #define N 4\n");
    assert_becomes("#if 0\n#define N 4\n#endif\n", 8, "#define N 8\n#line 1\n#if 0\n#define N 8\n#endif\n");
    assert_becomes("", 8, "#define N 8\n#line 1\n");
}

static void only_integer_constants_are_listed(void **state) {
    (void)state;
    Arena arena = {0};
    IntegerMacro *macros = NULL;
    int count = source_integer_macros(
        &arena,
        "\xEF\xBB\xBF#define A 16\r\n#define B ((0x20UL)) // c\n#define C 1'024\n#define D 0b101\n"
        "#define A 16\n#define REAL 1.5f\n#define EXP 1e3\n#define SUM (1) + (2)\n"
        "#define F(x) 1\n#define EMPTY\n#define HUGE 99999999999999999999\n"
        "#if X\n#define TWO 1\n#else\n#define TWO 2\n#endif\n/* #define GONE 1 */\n"
        "#ifndef ON\n#define ON 1\n#endif\n#ifndef A_H\n#define A_H 1\n#define E (-3)\n#endif\n"
        "#define G (1u << 2 * 5 + 1)\n#define H 33 * (1024 - 24) / 2\n#define BARE 1 << 4\n#define NAMED (2 * A)\n"
        "#define ZERO (1 / 0)\n#define OVER (4 << 62)\n#define LESS (1 < 2)\n#define OPEN (1 +\n#define",
        &macros);
    const char *listed = "";
    for (int i = 0; i < count; i++)
        listed = arena_format(&arena, "%s%s=%d@%d ", listed, macros[i].name, (int)macros[i].value, macros[i].line);
    assert_string_equal(listed, "A=16@1 B=32@2 C=1024@3 D=5@4 ON=1@19 E=-3@23 G=2048@25 H=16500@26 ");
    arena_free(&arena);
}

static void the_branch_that_holds_gives_the_value(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"#ifdef BIG", "", "", "2"},
        {"#ifdef BIG", "#define BIG\n", "", "1"},
        {"#ifndef BIG", "", "", "1"},
        {"#define BIG\n#if !defined(BIG)", "", "", "2"},
        {"#if 0\n#define BIG\n#endif\n#if defined BIG", "", "", "2"},
        {"#if 0\n#define H 3\n#elif 1", "", "", "1"},
        {"#ifndef A_H\n#define A_H\n#ifdef BIG", "", "", "2"},
        {"#ifdef BIG", "", "#define BIG\n", "1?"},
        {"#ifdef __CUDA_ARCH__", "", "", "1?"},
        {"#if SIZE > 2", "", "", "1?"},
        {"#if defined(A) || 1", "", "", "1?"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        IntegerMacro *macros = NULL;
        const char *text = arena_format(&arena, "%s\n#define H 1\n#else\n#define H 2\n#endif\n", cases[i][0]);
        assert_int_equal(source_branch_macros(&arena, text, cases[i][1], cases[i][2], &macros), 1);
        assert_string_equal(arena_format(&arena, "%d%s", (int)macros->value, macros->is_guess ? "?" : ""), cases[i][3]);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_definition_is_replaced_where_it_stands),
        cmocka_unit_test(a_macro_that_may_be_missing_goes_in_front),
        cmocka_unit_test(only_integer_constants_are_listed),
        cmocka_unit_test(the_branch_that_holds_gives_the_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
