// The lab itself, driven in tmux on the back end under test.
#include "base/control.h"
#include "tests/support/tmux.h"

#include <unistd.h>

#define TROUBLE "--lessons \"$ROOT/tests/fixtures/lessons\""

static void an_arrow_key_runs_the_kernel_again(void **state) {
    (void)state;
    start(100, 30, "vector-sum --set n=4096");
    show_picture("Details");
    assert_has(see("vector_sum: grid 16, block 256"), "your-block ✓ correct");
    press("Right");
    assert_has(see("vector_sum: grid 8, block 512"), "512 threads = 16 warps");
    press("Right Right");
    see("block 2048 is refused");
    press("Enter 100 Enter");
    see("vector_sum: grid 41, block 100");
    press("+");
    see("block 101");
    press("Down Enter 2 Enter");
    see("block 101x2");
    press("q");
    assert_terminal_restored("restored-0");
}

static void the_grid_and_the_parameters_can_be_set(void **state) {
    (void)state;
    start(140, 40, "vector-sum --set n=4096");
    show_picture("Details");
    see("grid 16, block 256");
    press("Down Down Down Left");
    assert_has(see("cover only 2,048 of the 4,096"), "✗ wrong");
    press("Right");
    see("◀ auto ▶");
    press("Down Enter 2^10 Enter");
    see("All 1,024 elements match");
    press("Enter abc Enter");
    see("n takes a whole number");
    press("Right");
    see("All 2,048 elements match");
}

static void all_is_within_reach_at_80_by_24(void **state) {
    (void)state;
    start(80, 24, "shared-transpose --set n=64");
    assert_has(see("padded ✓ correct"), "Theory");
    press("Right");
    see("block ◀ 32 ▶ x 16");
    press("G");
    see("Press 4 for");
    press("a");
    see("→ No.");
    press("c G");
    see("tile[k][x][y]);");
    press("Tab Tab");
    see("Launch");
    show_picture("Details");
    assert_has(see("transpose_tile<32, 16, 0>"), "Launch");
    press("'?'");
    see("halve or double");
    press("q");
    see("Results");
}

static void lessons_are_listed_searched_and_remembered(void **state) {
    (void)state;
    start(80, 24, "vector-sum --set n=100");
    see("italian/01");
    press("l");
    assert_has(see("First kernels"), "(optional)");
    press("/ PRIVATIZ");
    const char *shown = see("search: PRIVATIZ");
    assert_has(shown, "Histogram");
    assert_null(strstr(shown, "First kernels"));
    press("Escape");
    see("Tab tracks");
    press("Tab");
    see("06-warp-reduction");
    press("/ HISTOGRAM");
    shown = see("search: HISTOGRAM");
    assert_has(shown, "01-histogram");
    assert_null(strstr(shown, "06-warp-reduction"));
    press("Enter");
    see("slovak/01 · Histogram");
    press("n");
    see("slovak/02");
    press("q");
    assert_terminal_restored("restored-0");
    command("lab");
    see("slovak/02");
}

static void a_newcomer_sees_output_and_follows_the_core(void **state) {
    (void)state;
    start(80, 24, "");
    assert_has(see("printed 10 lines"), "t exercise");
    press("Right");
    see("printed 18 lines");
    press("t");
    see("e edit ");
    press("n");
    see("turkish/04");
    press("q");
    assert_terminal_restored("restored-0");
    shell("rm cudalab/order"); // as before there was a path
    command("lab");
    see("turkish/04");
    press("n");
    see("turkish/05");
}

static void r_reads_the_files_again(void **state) {
    (void)state;
    shell("mkdir -p own; cp \"$ROOT\"/lessons/italian/01*.yaml own; cp -r \"$ROOT/kernels/italian\" own");
    start(80, 24, "--lessons own --set n=1000 --set grid=1");
    see("These threads cover only 256 of the 1,000");
    shell("sed -i 's/a.i. + b.i./nothing/' own/italian/01*.cu");
    press("r");
    see("identifier \"nothing\" is undefined");
    shell("echo 'colour: red' >>own/01-vector-sum.yaml");
    press("r");
    see("unknown key");
}

static void resizing_is_survived(void **state) {
    (void)state;
    start(120, 40, "vector-sum --set n=100");
    shell(TMUX "resize-window -x 30 -y 8");
    see("The window is 30x8");
    shell(TMUX "resize-window -x 2 -y 2");
    press("Right");
    shell(TMUX "resize-window -x 80 -y 24");
    assert_null(strstr(see("◀ 512 ▶"), "Theory"));
    shell(TMUX "resize-window -x 140 -y 40");
    assert_has(see("Theory"), "Launch");
}

static void control_c_control_z_and_signals_restore_the_terminal(void **state) {
    (void)state;
    start(100, 30, "vector-sum --set n=100");
    press("C-z");
    assert_terminal_restored("restored-148");
    command("fg");
    see("q quit");
    press("Right");
    see("◀ 512 ▶");
    press("C-c");
    assert_terminal_restored("restored-130");
    command("sh -c 'echo $$ >pid; exec cudalab --backend sim'");
    see("q quit");
    shell("kill -TERM $(cat pid)");
    assert_terminal_restored("restored-143");
}

static void escape_stops_a_run_and_a_change_cancels_one(void **state) {
    (void)state;
    start(140, 40, TROUBLE " --timeout 100");
    const char *shown = see("endless      running");
    assert_has(shown, "uncompilable ! error");
    assert_has(shown, "between      ✓ correct");
    press("Escape");
    see("endless      stopped");
    press("r");
    see("endless      running");
    press("Right");
    see("copy: grid 2, block 512");
    press("Tab Down");
    see("identifier \"undeclared\" is undefined");
    press("q");
    assert_terminal_restored("restored-0");
}

static void foreign_text_cannot_steer_the_terminal(void **state) {
    (void)state;
    start(140, 40, TROUBLE " --timeout 1");
    assert_has(see("time-out"), "Text ␛]0;title␇ and an entity: ␛[2J �2J. Türkçe, русский, 漢字.");
    press("Tab Down Down Down Down Down Down z");
    assert_has(see("thread 1 ␛]0;title␇␛[2J"), "Trouble ␛[31m");
    assert_string_not_equal(shell(TMUX "display -p '#{pane_title}'").out, "title\n");
}

static void findings_and_counters_show_in_rows_details_and_margin(void **state) {
    (void)state;
    start(140, 40, "--lessons \"$ROOT/tests/fixtures/analysed_lessons\"");
    see("racy      ✗ race: line 10 reads what line 9 writes");
    see("4 sectors a request");
    press("Tab Down c");
    assert_has(see("luck.cu:10: race: thread"), "happens to be right");
    see("✗ race      │  9 ");
    press("Down Down Down Down");
    see("sh 32 wf    │ 20 ");
}

static void the_analysis_fits_80_by_24(void **state) {
    (void)state;
    start(80, 24, "--lessons \"$ROOT/tests/fixtures/analysed_lessons\"");
    see("racy      ✗ race: line 10 reads what line 9 writes");
    press("c");
    see("ld 4 sect   │  4 ");
    press("Tab Tab G");
    see("busiest lines");
}

static void a_program_is_seen_while_it_runs(void **state) {
    (void)state;
    start(140, 40, "moods --lessons \"$ROOT/tests/fixtures/program_lessons\" --trust --timeout 100");
    assert_has(see("started with 256 ␛[2J Türkçe"), "endless      running");
    press("Right");
    assert_has(see("started with 512"), "$ ./moods 5 512");
    press("q");
    assert_terminal_restored("restored-0");
}

static void a_program_takes_its_arguments_from_the_launch_pane(void **state) {
    (void)state;
    start(100, 30, "device-memory --set n=4096");
    see("[Timeline]");
    show_picture("Details");
    assert_has(see("count_up: grid 16, block 256, 8 times"), "18 copies");
    press("Right");
    assert_has(see("count_up: grid 8, block 512, 8 times"), "found: 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_arrow_key_runs_the_kernel_again, stop),
        cmocka_unit_test_teardown(the_grid_and_the_parameters_can_be_set, stop),
        cmocka_unit_test_teardown(all_is_within_reach_at_80_by_24, stop),
        cmocka_unit_test_teardown(lessons_are_listed_searched_and_remembered, stop),
        cmocka_unit_test_teardown(a_newcomer_sees_output_and_follows_the_core, stop),
        cmocka_unit_test_teardown(r_reads_the_files_again, stop),
        cmocka_unit_test_teardown(resizing_is_survived, stop),
        cmocka_unit_test_teardown(control_c_control_z_and_signals_restore_the_terminal, stop),
        cmocka_unit_test_teardown(escape_stops_a_run_and_a_change_cancels_one, stop),
        cmocka_unit_test_teardown(foreign_text_cannot_steer_the_terminal, stop),
        cmocka_unit_test_teardown(findings_and_counters_show_in_rows_details_and_margin, stop),
        cmocka_unit_test_teardown(the_analysis_fits_80_by_24, stop),
        cmocka_unit_test_teardown(a_program_is_seen_while_it_runs, stop),
        cmocka_unit_test_teardown(a_program_takes_its_arguments_from_the_launch_pane, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
