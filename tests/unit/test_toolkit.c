#include "device/limits.h"
#include "tests/support/shell.h"
#include "toolkit/toolkit.h"

static void our_declarations_match_the_headers(void **state) {
    (void)state;
    const Toolkit *toolkit = NULL;
    assert_true(toolkit_find(&toolkit, &(Error){0}));
    Ran ran = shell("cc -fsyntax-only -DWITH_TOOLKIT -I\"$ROOT/engine\" -I'%s' \"$ROOT/tests/api_check.c\"",
                    toolkit->include);
    assert_string_equal(ran.err, "");
    assert_int_equal(ran.code, 0);
}

static void occupancy_is_the_toolkits_for_every_profile(void **state) {
    (void)state;
    const Toolkit *toolkit = NULL;
    assert_true(toolkit_find(&toolkit, &(Error){0}));
    Ran ran = shell("cd \"$ROOT\" && cc -O1 -D_GNU_SOURCE -DWITH_TOOLKIT -I. -Iengine -I'%s' -o \"$OLDPWD/check\" "
                    "tests/occupancy_check.c engine/device/occupancy.c engine/base/text.c engine/base/error.c "
                    "engine/base/arena.c engine/base/message.c engine/base/shape.c engine/device/limits.c -lm "
                    "-ffunction-sections -Wl,--gc-sections && ls assets/profiles",
                    toolkit->include);
    assert_string_equal(ran.err, "");
    int profiles = 0;
    for (const char *name = ran.out; *name; name = strchr(name, '\n') + 1, profiles++) {
        DeviceFacts facts;
        assert_true(profile_load(arena_copy(shell_arena(), name, strcspn(name, ".")), &facts, &(Error){0}));
        assert_has(shell("./check %d %d %d %d %d", facts.major, facts.minor, facts.threads_per_multiprocessor,
                         facts.blocks_per_multiprocessor, (int)facts.shared_per_multiprocessor)
                       .out,
                   " agree\n");
    }
    assert_in_range(profiles, 4, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(our_declarations_match_the_headers),
                                       cmocka_unit_test(occupancy_is_the_toolkits_for_every_profile)};
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
