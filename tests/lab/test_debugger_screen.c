// The debugger in the lab, and the ways into it.
#include "tests/support/tmux.h"

#define PRODUCT "--backend sim --lessons \"$ROOT/bench/sampling\" matmul --set n=64"

static void the_debugger_opens_on_the_selected_row(void **state) {
    (void)state;
    start(80, 24, PRODUCT);
    press("X");
    see("naive:5");
    press("n n n N");
    see("naive:8");
    press("Right");
    see("thread 1,0 of block 0,0");
    press(":");
    command("print column + 41");
    see("42");
    press("]");
    see("thread 1,0 of block 1,0");
    press("'?'");
    see("The debugger's keys");
    press("q");
    see("naive:8");
    press("q");
    wait_until("Debugger", false);
}

static void keys_typed_ahead_keep_their_order(void **state) {
    (void)state;
    start(80, 24, PRODUCT);
    press("X Right Right ] Right ] n ':print 1000 * column + threadIdx.x' Enter");
    assert_has(see("35003"), "thread 3,0 of block 2,0");
}

static void a_large_array_is_shown_where_the_thread_is(void **state) {
    (void)state;
    start(80, 24, PRODUCT);
    press("X ':thread 3,2 block 1,3 line 11' Enter ':display c' Enter n");
    const char *row = strstr(see("naive:12"), "3216 "); // it writes c[50 * 64 + 19]
    assert_non_null(row);
    assert_has(arena_copy(shell_arena(), row, strcspn(row, "\n")), "*");
}

static void it_opens_at_the_writer_of_an_element(void **state) {
    (void)state;
    start(140, 40, PRODUCT);
    see("correct");
    show_picture("Output");
    see("written by thread (0, 0)");
    press("L");
    const char *writer = strstr(wait_until("written by thread (0, 0)", false), "written by thread (");
    assert_non_null(writer);
    const char *thread = arena_format(shell_arena(), "thread %c,0 of block 0,0", writer[strlen("written by thread (")]);
    press("X");
    assert_has(see(thread), "naive:11");
    see("&c[0]");
}

static void it_steps_the_warp_picture(void **state) {
    (void)state;
    start(80, 24, PRODUCT " --present");
    press("X");
    see("naive:5");
    press("': thread 0,2 block 1,0 line 10 round 5' Enter v");
    assert_has(see("warp 1 of block (1, 0)"), "0-7 at       132");
    press("i");
    see("0-7 at       133");
    assert_has(see("round 6"), "thread 0,2 of block 1,0");
    press("': break 10 if k == 8' Enter c");
    assert_has(see("0-7 at       136"), "Breakpoint 1.");
    press("J X");
    assert_has(wait_until("warp 2 of block", false), "of block 1,0");
    see("thread 0,4 of block 1,0");
    see("round 9");
}

static void a_cooperative_launch_has_a_warp_picture(void **state) {
    (void)state;
    start(80, 24, "--backend sim patterns/11 --set n=256 --set rounds=1");
    press("Down Down X ':thread 32 line 29' Enter v");
    assert_has(see("global store, out: 4 sectors"), "warp 1 of block 0");
}

static void it_opens_at_a_race(void **state) {
    (void)state;
    start(80, 24, "--backend sim \"$ROOT/tests/fixtures/own/debugged_orders.cu\" -- no_barrier");
    see("no_barrier ✗");
    press("Down X");
    assert_has(see("the read gives 132"), "thread 32 of block 0 (write), line 18");
    press("r");
    see("thread 32 of block 0  no_barrier:18");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_debugger_opens_on_the_selected_row, stop),
        cmocka_unit_test_teardown(keys_typed_ahead_keep_their_order, stop),
        cmocka_unit_test_teardown(a_large_array_is_shown_where_the_thread_is, stop),
        cmocka_unit_test_teardown(it_opens_at_the_writer_of_an_element, stop),
        cmocka_unit_test_teardown(it_steps_the_warp_picture, stop),
        cmocka_unit_test_teardown(a_cooperative_launch_has_a_warp_picture, stop),
        cmocka_unit_test_teardown(it_opens_at_a_race, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
