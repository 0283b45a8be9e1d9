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
    assert_string_equal(completed(EXITS).changed, "main");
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
        cmocka_unit_test(a_pack_without_its_solution_keeps_the_learners_functions),
        cmocka_unit_test(the_learners_lines_keep_their_numbers),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
