// A repeated launch that goes without the analysis is reported as if it had been analysed.
#include "base/json.h"
#include "tests/support/shell.h"

#define EXEC "cudalab exec --backend sim --report /dev/stdout \"$ROOT/tests/fixtures/own/repeats.cu\""

static json_t *report_of(const char *environment, size_t number) {
    Ran ran = shell("%s " EXEC " -- %zu | sed '/^-*[0-9]*$/d'", environment, number);
    assert_non_null(ran.json);
    return ran.json;
}

static void the_report_is_that_of_a_full_analysis(void **state) {
    (void)state;
    const char *const race = "global-write-write-race", *const unwritten = "uninitialized-global";
    const char *const found[] = {"",
                                 race,
                                 race,
                                 race,
                                 race,
                                 race,
                                 race,
                                 race,
                                 race,
                                 race,
                                 race,
                                 race,
                                 "undefined-shuffle",
                                 "uninitialized-shared",
                                 race,
                                 unwritten,
                                 unwritten,
                                 "",
                                 "",
                                 "use-after-free",
                                 "stream-race",
                                 "host-race"};
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        json_t *quick = report_of("", i), *full = report_of("CUDALAB_ANALYSE_REPEATS=1", i);
        const char *id = json_text_at(json_array_get(json_object_get(quick, "findings"), 0), "id");
        if (!text_is(id, found[i]))
            fail_msg("case %zu draws \"%s\", and not \"%s\"", i, id, found[i]);
        if (!json_equal(quick, full))
            fail_msg("case %zu is reported otherwise than with a full analysis", i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_report_is_that_of_a_full_analysis)};
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
