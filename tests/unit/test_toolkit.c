#include "compile/toolkit.h"
#include "tests/support/shell.h"

static void our_declarations_match_the_headers(void **state) {
    (void)state;
    const Toolkit *toolkit = NULL;
    assert_true(toolkit_find(&toolkit, &(Error){0}));
    Ran ran = shell("cc -fsyntax-only -DWITH_TOOLKIT -I\"$ROOT/engine\" -I'%s' \"$ROOT/tests/api_check.c\"",
                    toolkit->include);
    assert_string_equal(ran.err, "");
    assert_int_equal(ran.code, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(our_declarations_match_the_headers)};
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
