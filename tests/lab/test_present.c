// The lab on a projector.
#include "tests/support/tmux.h"

#define TALK "--lessons \"$ROOT/tests/fixtures/talk_lessons\" "

static const int sizes[][2] = {{80, 24}, {140, 40}};

static void assert_nothing_given_away(const char *shown) {
    static const char *const signs[] = {"✓",       "✗",       "correct", "wrong",         "out-of",       "GB/s",
                                        "~",       "12.5",    " sect",   "with no guard", "Whole blocks", "no GPU",
                                        "refused", "Esc stop"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(shown, signs[i]))
            fail_msg("\"%s\" gives the result away:\n%s", signs[i], shown);
}

static void a_clicker_goes_through_the_whole_lesson(void **state) {
    static const struct {
        const char *words;
        bool hidden;
    } slides[] = {{"Mind the last block", true},
                  {"Which one overruns?", true},
                  {"Hidden: predict", true},
                  {"hasty   ! out-of-bounds", false},
                  {"every element matches", false},
                  {"→ The one with no guard.", false},
                  {"1. What happens with n=1024?", false},
                  {"Experiment 1", true},
                  {"Hidden: predict", true},
                  {"hasty   ✓ correct", false},
                  {"out[1024]", false},
                  {"→ Whole blocks need no guard.", false},
                  {"Try it", false},
                  {"last slide", false}};
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start(sizes[size][0], sizes[size][1], TALK "--present");
        assert_null(strstr(see("A copy takes ? to ? µs"), "Closing"));
        for (size_t i = 0; i < COUNT_OF(slides); i++) {
            press("NPage");
            const char *shown = see(slides[i].words);
            if (slides[i].hidden)
                assert_nothing_given_away(shown);
        }
        press("PPage PPage PPage PPage PPage");
        see("Closing");
        press("PPage");
        see("A copy takes 12.5 to 14 µs");
    }
}

// The results are there before the presentation starts, so that it has something to hide.
static void no_pane_gives_a_result_away(void **state) {
    static const char *const steps[][2] = {
        {"P", "P leave"},    {"Tab", "Predict"},       {"Tab", "▸ careful"},
        {"Down", "▸ hasty"}, {"c", "Source of hasty"}, {"Escape", "Results"},
        {"v", "Picture"},    {"v v", "Picture"},       {"B", "are hidden"},
        {"T", "Tuning"},     {"Escape", "Results"},    {"Up s", "Which block is best for careful?"},
    };
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start(sizes[size][0], sizes[size][1], TALK);
        see("hasty   ! out-of-bounds");
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            press(steps[i][0]);
            assert_nothing_given_away(see(steps[i][1]));
        }
        press("NPage");
        see("Sweep of careful");
        see(" done ");
        press("NPage");
        assert_nothing_given_away(see("Applied the best"));
    }
}

static void an_answer_about_other_settings_leads_to_them(void **state) {
    (void)state;
    start(80, 24, "--present slovak/03 --set rows=8");
    press("G a a");
    assert_null(strstr(see("Press 1 to see it: block=64"), "correct"));
    press("1 a");
    see("warp-per-row ✗");
    press("p p 4");
    assert_null(strstr(see("what happens with n=1?"), "◀ 256 ▶"));
}

static void a_new_launch_or_lesson_is_hidden_again(void **state) {
    (void)state;
    start(80, 24, TALK "--present");
    see("A copy takes ? to ? µs");
    press("a");
    see("A copy takes 12.5 to 14 µs");
    press("Tab Tab");
    assert_nothing_given_away(see("▸ careful"));
    press("a");
    see("careful ✓ correct");
    press("Right Right Right");
    assert_nothing_given_away(see("◀ 2048 ▶"));
    press("BTab");
    assert_nothing_given_away(see("2048 threads"));
    press("a");
    see("refused");
    press("n Tab Tab");
    assert_nothing_given_away(see("▸ copy"));
    press("P");
    see("copy ✓ correct");
}

static void times_are_large_and_the_theme_has_its_own_background(void **state) {
    (void)state;
    start(80, 24, TALK);
    press("q");
    assert_terminal_restored("restored-0");
    command("TERM=screen-256color lab --present " TALK);
    see("Opening");
    press("a a");
    see("careful ✓ correct");
    see("██  ██    ████"); // the second line of "µs"
    assert_has(shell(TMUX "capture-pane -p -e").out, "\033[48;5;231m");
    press("P");
    see("Launch");
    assert_null(strstr(shell(TMUX "capture-pane -p -e").out, "48;5;231"));
}

static void the_lessons_ahead_are_compiled_during_the_talk(void **state) {
    (void)state;
    const char *pack = "--lessons \"$ROOT/tests/fixtures/analysed_lessons\"";
    shell("mkdir pack; cp \"$ROOT\"/tests/fixtures/talk_lessons/* \"$ROOT\"/tests/fixtures/analysed_lessons/* pack");
    assert_int_equal(shell("XDG_CACHE_HOME=$PWD/all cudalab --backend %s prepare %s", shell_backend(), pack).code, 0);
    assert_string_not_equal(shell("find all -type f").out, "");
    start(80, 24, TALK);
    press("q");
    assert_terminal_restored("restored-0");
    command("XDG_CACHE_HOME=$PWD/ahead lab --present --lessons pack 1-talk");
    see("Opening");
    assert_int_equal(shell("for f in $(cd all; find . -type f); do "
                           "timeout 120 sh -c \"until test -e ahead/$f; do sleep 0.1; done\" || exit; done")
                         .code,
                     0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_clicker_goes_through_the_whole_lesson, stop),
        cmocka_unit_test_teardown(an_answer_about_other_settings_leads_to_them, stop),
        cmocka_unit_test_teardown(a_new_launch_or_lesson_is_hidden_again, stop),
        cmocka_unit_test_teardown(times_are_large_and_the_theme_has_its_own_background, stop),
        cmocka_unit_test_teardown(the_lessons_ahead_are_compiled_during_the_talk, stop),
        cmocka_unit_test_teardown(no_pane_gives_a_result_away, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
