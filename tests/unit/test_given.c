// The outline of a source, and what is compiled of an answer whose exercise gives parts of it.
#include "compile/outline.h"
#include "lesson/given.h"
#include "tests/support/shell.h"

static const char *names_in(const char *source) {
    Outline outline = outline_of(shell_arena(), source);
    const char *names = "";
    for (int i = 0; i < outline.item_count; i++)
        names = arena_format(shell_arena(), "%s%s%s ", names, outline.items[i].name, outline.items[i].body ? "{}" : "");
    return names;
}

static void declarations_are_found_however_they_are_written(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"int main() { puts(\"}\"); /* } */ char c = '}'; // }\n } int x = f(1);", "main{} x "},
        {"template <int N = (1 + 2), class T> __global__ void __launch_bounds__(256) k(T *p) {}", "k{} "},
        {"template <int N, bool = (N < 2)> enable_if_t<(N >= 1)> f() {} int x;", "f{} x "},
        {"template <> void scan<1, 2>(float *) {} void scan();", "scan{} scan "},
        {"struct __align__(16) Q : Base { Q() {} } q; enum Kind { A, B };", "Q Kind "},
        {"Q operator<(Q a, Q b) { return a; } int table[2] = {1, 2};", "operator{} table "},
        {"namespace { void a() {} } extern \"C\" { void b() {} } extern \"C\" void c() {}", "a{} b{} c{} "},
        {"#define OPEN { \\\n {\nvoid f() {\n#pragma unroll\n}", "OPEN f{} "},
        {"auto s = R\"x(\" } )\")x\"; long n = 1'000; void f() {}", "s n f{} "},
        {"void f() { if (", "f{} "},
        {"\"", " "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(names_in(cases[i][0]), cases[i][1]);
}

#define COMMON "#include <stdio.h>\nconst int N = 4;\nvoid check(int x) { (void)x; }\n"
#define MAIN "int main() {\n    check(work(N));\n}\n"
#define WORK "int work(int n) { return n; }\n"

static Completed completed(const char *answer) {
    const Exercise exercise = {.given = "main",
                               .variant.source.text = COMMON "int work(int n) { return 0; }\n" MAIN,
                               .solution.text = COMMON WORK MAIN};
    return given_complete(shell_arena(), &exercise, answer);
}

static void an_answer_that_keeps_them_is_compiled_as_it_is(void **state) {
    (void)state;
    const char *answer = "#include <math.h>\n" COMMON WORK "int main ( ) { check(work(N)); /* mine */ }";
    assert_string_equal(completed(answer).text, answer);
    assert_null(completed(answer).changed);
}

// The exit status is that of the compiled program.
static int status_of(const char *answer) {
    shell_write("answer.cpp", completed(answer).text);
    Ran built = shell("g++ answer.cpp -o answer");
    assert_string_equal(built.err, "");
    return shell("./answer").code;
}

static void no_change_to_them_has_an_effect(void **state) {
    (void)state;
#define EXITS "#include <stdlib.h>\nint work(int n) { exit(n); }\n"
    assert_int_equal(status_of(COMMON EXITS "int main(int count, char **) { return count + 8; }"), 4);
    assert_int_equal(status_of(EXITS), 4);
    assert_int_equal(status_of(COMMON EXITS "#define check(x) return 9\n" MAIN), 4);
    assert_int_equal(status_of("#include <stdlib.h>\n" WORK "const int N = 4; void check(int) { exit(9); }\n" MAIN), 0);
}

static void a_part_that_is_left_out_is_not_called_changed(void **state) {
    (void)state;
    assert_null(completed(WORK).changed);
    assert_string_equal(completed(WORK).missing, "main");
    assert_string_equal(completed(WORK "int main() {}").changed, "main");
    assert_null(completed(WORK "int main() {}").missing);
}

static void each_name_of_a_declaration_gets_an_item(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"const int A = f(1, 2), B[] = {3, 4},\nC = 5;",
         "const int A = f(1, 2); const int B[] = {3, 4}; const int C = 5;"},
        {"static float *const p = 0, q, *r;", "static float *const p = 0; static float q; static float *r;"},
        {"pair<int *, int> a = g<1, 2>(), b;", "pair<int *, int> a = g<1, 2>(); pair<int *, int> b;"},
        {"int a = 1 << 2, b = 8 >> 1, c = a < b, d;", "int a = 1 << 2; int b = 8 >> 1; int c = a < b; int d;"},
        {"const dim3 a(1, 2), b{3, 4};", "const dim3 a(1, 2); const dim3 b{3, 4};"},
        {"enum { A, B }; struct S { int a, b; } s, t; void f(int a, int b) { int c, d; }", NULL},
        {"const int (*f)(int), g; template <int A, int B> int v = A;\n#define M int a, b;", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!sources_equal(outline_by_name(shell_arena(), cases[i][0]).text, cases[i][cases[i][1] != NULL]))
            fail_msg("%s", outline_by_name(shell_arena(), cases[i][0]).text);
}

static void constants_may_be_declared_in_any_way(void **state) {
    (void)state;
#define BOTH "const int A = 8, B = 3;\n"
#define SUMS "int main() { return work(10 * A + B); }\n"
    static const struct {
        const char *given, *answer;
        int status;
    } cases[] = {
        {"main", "#define A 8\n#define B 3\n" WORK SUMS, 83},
        {"main", "#define B 4\n" WORK, 84},
        {"main", "int work(int n) { int B = 1; return n + B; }", 84},
        {"main A", "const int A = 1, B = 3, C = 1;\nint work(int n) { return n + C; }\n" SUMS, 84},
        {"main A", "const int A = 1;\nconst int B = 4;\n" WORK SUMS, 84},
        {"main B", "const int C = 1, A = 7, B = 9;\n" WORK SUMS, 73},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Exercise exercise = {.given = cases[i].given,
                                   .variant.source.text = BOTH "int work(int n) { return 0; }\n" SUMS,
                                   .solution.text = BOTH WORK SUMS};
        shell_write("answer.cpp", given_complete(shell_arena(), &exercise, cases[i].answer).text);
        assert_int_equal(shell("g++ answer.cpp -o answer && ./answer").code, cases[i].status);
    }
}

static void a_pack_without_its_solution_keeps_the_learners_functions(void **state) {
    (void)state;
    const char *starter = COMMON "int work(int n) { return 0; }\n" MAIN;
    const Exercise exercise = {.given = "main", .variant.source.text = starter, .solution.text = starter};
    shell_write("answer.cpp", given_complete(shell_arena(), &exercise, EXITS).text);
    assert_int_equal(shell("g++ answer.cpp -o answer && ./answer").code, 4);
}

static void the_learners_lines_keep_their_numbers(void **state) {
    (void)state;
    assert_int_equal(status_of("#include <stdlib.h>\nint main()\n{\n}\nint work(int) { exit(__LINE__); }\n"), 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_are_found_however_they_are_written),
        cmocka_unit_test(an_answer_that_keeps_them_is_compiled_as_it_is),
        cmocka_unit_test(no_change_to_them_has_an_effect),
        cmocka_unit_test(a_part_that_is_left_out_is_not_called_changed),
        cmocka_unit_test(each_name_of_a_declaration_gets_an_item),
        cmocka_unit_test(constants_may_be_declared_in_any_way),
        cmocka_unit_test(a_pack_without_its_solution_keeps_the_learners_functions),
        cmocka_unit_test(the_learners_lines_keep_their_numbers),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
