// The lab on all kinds of terminal: the mouse, backgrounds, ASCII, other alphabets, and its sleep.
#include "base/control.h"
#include "base/file.h"
#include "tests/support/tmux.h"

#include <sys/inotify.h>
#include <unistd.h>

#define TALK "--lessons \"$ROOT/tests/fixtures/talk_lessons\" "
#define PICTURES "--lessons \"$ROOT/tests/fixtures/picture_lessons\" "
#define EXERCISE "--lessons \"$ROOT/tests/fixtures/exercise_lessons\" "

static void restart(const char *line) {
    quit_lab();
    command(line);
    see("q quit");
}

static void clicks_choose_values_rows_pictures_and_elements(void **state) {
    (void)state;
    start(140, 40, PICTURES "strip --set n=5000");
    mouse(LEFT_BUTTON, "▶", 0);
    mouse(LEFT_BUTTON, "◀ 128 ▶", 0);
    see("◀ 64 ▶");
    mouse(LEFT_BUTTON, "n       5000", 9);
    mouse(LEFT_BUTTON, "◀ 5000 ▶", 3);
    see("n =");
    press("100 Enter");
    see("◀ 100 ▶");
    mouse(LEFT_BUTTON, "damaged", 0);
    assert_has(see("▸ damaged"), "┏ Results");
    see("× 1 wrong");
    press("i i i i");
    see(" 5×");
    see_idle(); // the columns widen with the next answer
    mouse(LEFT_BUTTON, " 5×", 1);
    see("out[77] = 5, expected 1077");
    mouse(LEFT_BUTTON, "Details", 0);
    see("[Details]");
    mouse(LEFT_BUTTON, "Theory", 0);
    see("┏ Theory");
    mouse(LEFT_BUTTON, "l list", 3);
    mouse(LEFT_BUTTON, "Guided", 0);
    mouse(LEFT_BUTTON, "▸   guided", 5);
    see("It chooses rows");
    press("q");
    assert_terminal_restored("restored-0");
}

static void clicks_choose_and_apply_a_point_of_a_sweep(void **state) {
    (void)state;
    start(80, 24, TALK);
    see("careful ✓ correct");
    press("s");
    see("Esc back");
    mouse(LEFT_BUTTON, "2048 ┤", 0);
    mouse(LEFT_BUTTON, "▸  2048", 0);
    see("Applied block=2048");
    press("T");
    mouse(LEFT_BUTTON, "block=256", 0);
    mouse(LEFT_BUTTON, "▸  1", 0);
    see("◀ 256 ▶");
}

static void the_wheel_scrolls_the_pane_under_it(void **state) {
    (void)state;
    start(240, 24, "shared-transpose --set n=64");
    see("A tile in shared memory");
    mouse(WHEEL_TOWARDS, "Theory", 0);
    assert_has(wait_until("A tile in shared memory", false), "┏ Launch");
    mouse(WHEEL_TOWARDS, "Results", 130);
    assert_null(strstr(see("▸ padded"), "A tile in shared memory"));
    press("-H 1b 5b 4d 60 25 25"); // away, at 5, 5, from a terminal that has only the older encoding
    see("A tile in shared memory");
    assert_string_equal(shell(TMUX "display -p '#{mouse_any_flag}'").out, "1\n");
    restart("lab --no-mouse");
    assert_string_equal(shell(TMUX "display -p '#{mouse_any_flag}'").out, "0\n");
}

static void see_colour(const char *code) {
    for (double start = clock_seconds(); !strstr(shell(TMUX "capture-pane -p -e").out, code);)
        assert_true(clock_seconds() - start < AWAIT_SECONDS);
}

static void the_colours_follow_the_terminals_background(void **state) {
    (void)state;
    start(80, 24, TALK);
    shell(TMUX "set -g window-style bg=#ffffdd");
    restart("TERM=screen-256color lab " TALK);
    see_colour("38;5;25m");
    restart("TERM=screen-256color lab --theme dark " TALK);
    see_colour("38;5;74m");
    shell(TMUX "set -g window-style bg=#202030");
    restart("TERM=screen-256color lab " TALK);
    see_colour("38;5;74m");
    restart("NO_COLOR=1 TERM=screen-256color lab --present " TALK);
    assert_int_equal(shell(TMUX "capture-pane -p -e | grep '\033\\[[0-9;]*[34][0-8][;m]'").code, 1);
}

static void assert_ascii(const char *text) {
    for (const char *at = text; *at; at++)
        if (*at & 0x80)
            fail_msg("not ASCII:\n%s", text);
}

static void ascii_is_an_option_and_follows_the_locale(void **state) {
    (void)state;
    start(140, 40, PICTURES "strip --ascii --set n=5000");
    press("Tab Down");
    assert_ascii(see("x 1 wrong  . 3 never written"));
    restart("LC_ALL=C lab " TALK "tongues");
    assert_has(see("copy + correct"), "Isik, lad, ez, ???? e");
    assert_ascii(screen());
    press("P a");
    assert_ascii(see("####    ####        ########"));
    assert_ascii(shell("LC_ALL=C cudalab " TALK "show tongues; cudalab --ascii --help; cudalab --ascii doctor").out);
    assert_ascii(shell("LC_ALL=POSIX cudalab " TALK "ğ 2>&1").out);
    Ran ran = shell("cudalab --ascii --backend %s " TALK "run talk --picture timeline", shell_backend());
    assert_has(ran.out, " us");
    assert_ascii(ran.out);
    assert_has(shell("LC_ALL= LC_CTYPE= LANG=sk_SK.utf8 cudalab " TALK "list").out, "ľad");
}

// Between the title and the keys every line ends in a frame, at the last column.
static void assert_straight(const char *shown, int columns, int rows) {
    char *rest = arena_string(shell_arena(), shown);
    strsep(&rest, "\n");
    for (int row = 1; row < rows - 1; row++) {
        const char *line = strsep(&rest, "\n");
        if (text_width(line) != columns || !strstr("│┃┐┓┘┛┤┫", line + strlen(line) - strlen("│")))
            fail_msg("line %d is crooked:\n%s", row, shown);
    }
}

static void other_alphabets_keep_the_columns_straight(void **state) {
    static const int sizes[][2] = {{80, 24}, {101, 30}, {140, 40}};
    for (size_t i = 0; i < COUNT_OF(sizes); stop(state), i++) {
        start(sizes[i][0], sizes[i][1], TALK "tongues");
        see("copy ✓ correct");
        assert_has(screen(), "Cafe\u0301");
        assert_has(screen(), "漢\u0301.");
        static const char *const steps[][2] = {{"g", "Tab pane"}, {"Tab Tab", "要素"}, {"l / IŞIK", "search: IŞIK"}};
        for (size_t step = 0; step < COUNT_OF(steps); step++) {
            press(steps[step][0]);
            see(steps[step][1]);
            wait_until("Esc stop", false);
            assert_straight(screen(), sizes[i][0], sizes[i][1]);
        }
        assert_has(screen(), "задача");
    }
}

// Of every thread of the lab and its workers: the context switches, and the ticks of CPU time.
static const char *activity(void) {
    return shell("lab=$(pgrep -P $(" TMUX "display -p '#{pane_pid}')); for p in $lab $(pgrep -P $lab); do "
                 "grep ctxt /proc/$p/task/*/status; cut -d ' ' -f 14,15 /proc/$p/stat; done")
        .out;
}

// A lab that polls never has a quiet spell, however long one waits for it.
static void an_idle_lab_and_its_workers_sleep(void **state) {
    (void)state;
    start(140, 40, EXERCISE);
    shell("VISUAL=true cudalab " EXERCISE "edit doubling");
    see("Not started");
    int reads = inotify_init1(IN_NONBLOCK);
    assert_true(inotify_add_watch(reads, file_match(shell_arena(), "cudalab/work/packs", "*"), IN_OPEN) >= 0);
    char events[4096];
    for (double start = clock_seconds();;) {
        const char *before = activity();
        assert_has(before, "voluntary_ctxt_switches");
        sleep(2);
        if (read(reads, events, sizeof events) < 0 && text_is(before, activity()))
            break;
        if (clock_seconds() - start > AWAIT_SECONDS)
            fail_msg("it never sleeps:\n%s\nand then\n%s", before, activity());
    }
    close(reads);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(clicks_choose_values_rows_pictures_and_elements, stop),
        cmocka_unit_test_teardown(clicks_choose_and_apply_a_point_of_a_sweep, stop),
        cmocka_unit_test_teardown(the_wheel_scrolls_the_pane_under_it, stop),
        cmocka_unit_test_teardown(the_colours_follow_the_terminals_background, stop),
        cmocka_unit_test_teardown(ascii_is_an_option_and_follows_the_locale, stop),
        cmocka_unit_test_teardown(other_alphabets_keep_the_columns_straight, stop),
        cmocka_unit_test_teardown(an_idle_lab_and_its_workers_sleep, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
