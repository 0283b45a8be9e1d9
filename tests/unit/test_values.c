// Expressions, the settings that a user types and steps through, and the hashes that outlast a version.
#include "base/hash.h"
#include "subject/expression.h"
#include "subject/settings.h"
#include "tests/support/shell.h"

static const Scope scope = {.names = {"n", "block.x", "zero"}, .values = {1000, 256, 0}, .count = 3};

static void expressions_have_their_values(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {
        {"1 + 2 * 3", 7},
        {"(1 + 2) * 3", 9},
        {"10 - 3 - 2", 5},
        {"2^3^2", 512},
        {"-2^2", -4},
        {"2^62", 1LL << 62},
        {"1^9999999999", 1},
        {"7 / 2 + 7 % 2", 4},
        {"ceil_div(n, block.x)", 4},
        {"ceil_div(-3, 2)", -1},
        {"round_up(n, 128)", 1024},
        {"min(n, 5) + max(1, 2)", 7},
        {"n > 1 && n <= 1000", 1},
        {"!n || n != 1000", 0},
        {"1 < 2 == 1", 1},
        {"if(zero, n / zero, 3)", 3},
        {"zero && n / zero", 0},
        {"1 || n / zero", 1},
        {" 010 ", 10},
        {"if(true, 2, 3) + false", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t value = 0;
        Error error;
        if (!expression_value(cases[i].text, &scope, &value, &error) || value != cases[i].value)
            fail_msg("%s gave %lld", cases[i].text, (long long)value);
    }
}

static void bad_expressions_name_the_cause(void **state) {
    (void)state;
    static char deep[200], endless[LONGEST_EXPRESSION + 2];
    memset(endless, '0', sizeof endless - 1);
    memset(deep, '(', sizeof deep - 1);
    const char *const cases[][2] = {
        {"n / zero", "division by zero"},
        {"2^63", "64 bits"},
        {"99999999999999999999", "64 bits"},
        {"(-2)^63 / -1", "64 bits"},
        {"2^-1", "negative power"},
        {"blokc.x", "did you mean \"block.x\""},
        {"ceil(n, 2)", "unknown function"},
        {"min(n", "in quotes"},
        {"", "expected a number"},
        {"n n", "expected an operator"},
        {"1.5", "whole"},
        {"1,000", "no point or comma"},
        {"1e6", "as 1000000 or 10^6"},
        {"1_000", "as 1000000 or 10^6"},
        {deep, "limit of 64"},
        {endless, "limit of 4096"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_false(expression_value(cases[i][0], &scope, &(int64_t){0}, &error));
        assert_has(error.message, cases[i][1]);
    }
    assert_true(expression_check("n / zero", &scope, &(Error){0}));
}

static Parameter parameters[] = {{.name = "n", .min = 1, .max = 1 << 30, .defaults = {64, 8}},
                                 {.name = "data", .choices = "flat steep ", .max = 1}};
static const Subject subject = {.parameters = parameters, .parameter_count = 2, .block = {{{256, 1, 1}}, {{32, 1, 1}}}};

static void settings_are_read_as_people_type_them(void **state) {
    (void)state;
    static const char *const shapes[] = {"block=16x8", "block = 16 X 8 ", "block=16×8", "block=2^4x8x1"};
    Settings settings = {.subject = &subject, .target = ON_SIM};
    Error error;
    assert_int_equal(settings_value(&settings, 0), 8);
    assert_int_equal(settings_block(&settings).axis[0], 32);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        assert_true(settings_assign(&settings, shapes[i], &error));
        assert_string_equal(shape_label(settings_block(&settings)).text, "16x8");
    }
    assert_true(settings_assign(&settings, "grid=4", &error) && settings.has_grid);
    assert_true(settings_assign(&settings, "grid=Auto", &error) && !settings.has_grid);
    assert_true(settings_assign(&settings, "n=2^20", &error) && settings_assign(&settings, "data=steep", &error));
    assert_string_equal(parameter_label(&parameters[0], settings_value(&settings, 0)).text, "2^20");
    assert_string_equal(parameter_label(&parameters[1], settings_value(&settings, 1)).text, "steep");
}

static void a_bad_setting_changes_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"block=", "takes a shape"},
        {"block=1x2x3x4", "takes a shape"},
        {"block=-1", "takes a shape"},
        {"block=auto", "takes a shape"},
        {"n=0", "from 1 to 2^30"},
        {"n=1e6", "whole number"},
        {"data=step", "did you mean \"steep\""},
        {"blok=1", "did you mean \"block\""},
        {"256", "NAME=VALUE"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Settings settings = {.subject = &subject};
        Error error;
        assert_false(settings_assign(&settings, cases[i][0], &error));
        assert_has(error.message, cases[i][1]);
        assert_int_equal(settings_block(&settings).axis[0], 256);
        assert_int_equal(settings_value(&settings, 0), 64);
    }
}

static void arrows_step_through_powers_of_two(void **state) {
    (void)state;
    static const int64_t cases[][3] = {{256, 1, 512}, {256, -1, 128}, {100, 1, 128},  {100, -1, 64},
                                       {1, -1, 1},    {0, 1, 1},      {600, 1, 1000}, {5000, 1, 5000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(step_by_powers(cases[i][0], (int)cases[i][1], 1, 1000), cases[i][2]);
    assert_int_equal(step_by_powers(1LL << 62, 1, 1, INT64_MAX), INT64_MAX);
}

// The mark is in the name of the folders that hold a pack's trust and its answers.
static void lasting_hashes_keep_their_values(void **state) {
    (void)state;
    assert_string_equal(hash_lasting_mark("/home/ada/kurs/lessons").text, "e9086c8c259f60f2192ae3d9425f41f2");
    assert_true(hash_lasting_seed("in") == 0x836dbc7969d91412U);
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_values),         cmocka_unit_test(bad_expressions_name_the_cause),
        cmocka_unit_test(settings_are_read_as_people_type_them), cmocka_unit_test(a_bad_setting_changes_nothing),
        cmocka_unit_test(arrows_step_through_powers_of_two),     cmocka_unit_test(lasting_hashes_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
