// Sweeps, the baseline and the history on the screen. The figures that these expect are the simulator's.
#include "tests/support/tmux.h"

#define LESSONS "--backend sim --lessons \"$ROOT/tests/fixtures/sweep_lessons\" "

static const int sizes[][2] = {{80, 24}, {140, 40}};

// Leaves the focus on the launch.
static void open_at(const int *size, const char *arguments) {
    start(size[0], size[1], arguments);
    see("✓ correct");
    if (size[0] == 80)
        press("Tab");
    see("↑↓ value");
    see_idle();
}

static void type_value(const char *value) {
    press("Enter");
    command(value);
    see(arena_format(shell_arena(), "◀ %s ▶", value));
}

static void bars_mark_what_fails_and_enter_applies_the_best(void **state) {
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        open_at(sizes[i], LESSONS "knobs --set block=16");
        press("Tab Down s");
        const char *text = see("Sweep of masked · 12 of 12 done");
        assert_has(text, "time in µs, estimated");
        assert_has(text, "96 ┤ ✗ wrong");
        assert_has(text, "2048 ┤ ! illegal");
        assert_has(text, "* Best: block=256, ~");
        assert_has(text, "No clear difference: 128, 512");
        assert_has(text, "└──");
        press("G");
        see("▸ block=2048  ! illegal: block 2048 is refused");
        press("w");
        see("▸ block=96  ✗ wrong: ");
        press("Enter");
        assert_has(see("Applied the best: block=256"), "◀ 256 ▶");
        press("u");
        see("◀ 16 ▶");
        press("Down s");
        see("fixed keeps its own launch");
        stop(state);
    }
}

static void a_full_run_takes_the_place_of_a_sampled_one(void **state) {
    (void)state;
    start(120, 40, "--backend sim --lessons \"$ROOT/bench/sampling\" matmul --set n=800");
    see("✓ sampled");
    see("All 640,000 elements match");
    press("Down Down");
    wait_until("sampled", false);
}

static void a_full_run_finds_what_the_sample_of_a_replay_has_missed(void **state) {
    (void)state;
    start(120, 40, "\"$ROOT/tests/fixtures/sampled.cu\" --launch 8 --set block=512");
    see("1 of the 1,048,576 elements");
}

static void a_block_that_the_steps_override_is_not_swept(void **state) {
    (void)state;
    open_at(sizes[0], LESSONS "overridden");
    press("s");
    assert_null(strstr(see("block is unused: own_launch runs the same at each value"), "Sweep of"));
}

static void a_block_of_two_axes_makes_a_heat_map(void **state) {
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        open_at(sizes[i], "--backend sim italian/04 --set n=64");
        press("s");
        const char *text = see("49 of 49 done");
        assert_has(text, "block.x →");
        assert_has(text, "block.y");
        assert_has(text, "*]");
        press("G");
        see("▸ block=256x64  ! illegal");
        press("g Right Down");
        see("▸ block=8x2  ✓ correct, ~");
        press("Space");
        see("◀ 8 ▶ x 2 x 1");
        press("s Tab");
        see("512x2 ┤");
        stop(state);
    }
}

static void any_two_values_make_a_heat_map_and_the_best_is_copied(void **state) {
    (void)state;
    shell_write("pair.cu", "#define ROUNDS_OF_WORK 2\n__global__ void pair(float *x, int n) {\n"
                           "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                           "    for (int k = 0; k < ROUNDS_OF_WORK && i < n; k++) x[i] = sinf(x[i]);\n}\n");
    assert_int_equal(shell("cudalab new pair --from pair.cu").code, 0);
    start_until(80, 24, "--backend sim --lessons pair pair --set n=512", "? unchecked");
    shell(TMUX "set -g set-clipboard on");
    press("Tab s x");
    const char *text = see("48 of 48 done");
    assert_has(text, "ROUNDS_OF_WORK →");
    assert_has(text, "*]");
    press("y");
    text = see("Sent to the clipboard");
    assert_has(text, "#define ROUNDS_OF_WORK 1");
    assert_has(text, "dim3 block(");
    shell_await(TMUX "show-buffer | grep -q 'grid(.*);'");
    assert_has(shell(TMUX "show-buffer").out,
               "best by estimate, at ROUNDS_OF_WORK=1 n=512\n#define ROUNDS_OF_WORK 1\ndim3 block(");
    press("x");
    see("n →");
    see("* Best");
    see(" n=512, ~"); // of the sizes, each of which has its best, the present one
}

static void sizes_are_ranked_by_bandwidth_and_values_can_be_typed(void **state) {
    (void)state;
    open_at(sizes[0], LESSONS "knobs");
    press("Down Down Down Down s");
    const char *text = see("12 of 12 done");
    assert_has(text, "bandwidth in GB/s, estimated");
    assert_has(text, "* Best: n=2^18");
    press("m");
    see("time in µs");
    press("t");
    command("100, 2^40");
    see("is refused");
    press("t");
    command("100, 3000");
    assert_has(see("2 of 2 done"), "3000 ┤█");
    press("Escape");
    see("↑↓ value");
    press("Up s");
    assert_has(see(" done · block=128"), "auto ┤█");
}

static void escape_stops_a_sweep_and_keeps_its_points(void **state) {
    (void)state;
    open_at(sizes[0], LESSONS "stuck --timeout 600");
    press("s");
    assert_has(see("256 ┤ running"), "Best so far: block=");
    press("Escape");
    assert_has(see("stopped at 6 of 12"), "192 ┤█");
    press("Escape");
    see("↑↓ value");
    press("s");
    assert_has(see("Sweep of"), "6 of 12");
    press("Enter");
    see("Applied the best");
}

static void the_learners_row_is_swept_and_an_edit_voids_that(void **state) {
    (void)state;
    const char *folder = "\"$XDG_DATA_HOME/cudalab/work\"/packs/*";
    assert_int_equal(
        shell("EDITOR=true VISUAL=true cudalab edit --lessons \"$ROOT/tests/fixtures/exercise_lessons\" doubling").code,
        0);
    start(140, 40, "--backend sim --lessons \"$ROOT/tests/fixtures/exercise_lessons\" doubling");
    see("yours");
    press("Tab Down Down Down Down s");
    see("Sweep of yours");
    assert_has(see(" done · "), "✗ wrong");
    assert_int_equal(shell("echo '// changed' >>$(echo %s/doubling.cu)", folder).code, 0);
    wait_until("Sweep of", false);
}

// The worker starts only once the file `open` is there.
static void sweep_before_the_device_is_ready(void) {
    shell("rm -f open");
    shell_write("gate", "until [ -e open ]; do sleep 0.1; done; exec cudalab worker\n");
    start_until(140, 40, LESSONS "knobs --set block=16 --remote 'sh gate'", "Theory");
    press("s");
    see("The sweep starts when the device is ready");
}

static void an_early_sweep_waits_for_the_device_until_the_next_key(void **state) {
    sweep_before_the_device_is_ready();
    shell_write("open", "");
    assert_null(strstr(see("12 of 12 done"), "device is ready"));
    press("Escape");
    see("Results");
    see("✓ correct");
    stop(state);
    sweep_before_the_device_is_ready();
    press("Tab");
    wait_until("device is ready", false);
    shell_write("open", "");
    assert_null(strstr(see("✓ correct"), "Sweep of"));
}

static void later_results_are_set_against_the_baseline(void **state) {
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        open_at(sizes[i], LESSONS "knobs --set block=16");
        assert_has(screen(), "GB/s   ~");
        press("B");
        see("baseline: copy ~");
        type_value("8");
        assert_has(see_idle(), "x slower.");
        type_value("128");
        assert_has(see_idle(), "x faster.");
        press("B Right");
        see("◀ 256 ▶");
        see("baseline: no clear difference. The model");
        press("Down Down Down Down Left Left Left");
        see("other work");
        press("n");
        wait_until("baseline", false);
        stop(state);
    }
}

static void the_history_has_each_setting_once_with_undo_and_redo(void **state) {
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        open_at(sizes[i], LESSONS "knobs");
        press("u");
        see("nothing to undo");
        press("Right Right Left u u");
        see("Back to block=256");
        press("U");
        see("Forward to block=512");
        press("T");
        const char *text = see("3 now ✓");
        assert_has(text, "1     ✓ ~");
        assert_null(strstr(text, "  4 "));
        press("Up Up Enter");
        see("◀ 128 ▶");
        press("U");
        see("nothing to redo");
        stop(state);
    }
}

static void the_history_has_one_baseline_among_equal_times(void **state) {
    (void)state;
    open_at(sizes[1], LESSONS "knobs");
    press("B Down Down Down Down Down Down Down Down Right");
    see("◀ 1 ▶");
    press("T");
    const char *text = see("2 now ✓");
    assert_has(strstr(text, "2 now ✓"), "no clear difference");
    assert_has(text, "µs  baseline ");
}

static void with_no_gpu_the_switch_says_why(void **state) {
    (void)state;
    open_at(sizes[1], LESSONS "knobs --device 999");
    press("D");
    const char *text = see("Staying on the simulator: ");
    assert_has(text, "✓ correct");
    assert_null(strstr(text, "--backend"));
}

static void the_share_of_the_peak_needs_a_measured_one(void **state) {
    (void)state;
    assert_has(shell("cudalab run " LESSONS "knobs").out, "of the peak, the 3043 GB/s");
    const char *text = shell("cudalab run " LESSONS "knobs --profile t4").out;
    assert_has(text, "The profile of the T4 has no measured peak");
    assert_null(strstr(text, "of peak"));
    assert_has(shell("cudalab run italian/04 --backend sim --variant tuned --set n=2048").out, "stays in the L2 cache");
}

static void a_map_that_is_cut_off_says_where_it_goes_on(void **state) {
    (void)state;
    open_at(sizes[0], LESSONS "knobs --set n=1000");
    press("Down Down Down Down Down s x");
    see("n →");
    press("g");
    see("more →");
    press("G");
    see("more ←");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_map_that_is_cut_off_says_where_it_goes_on, stop),
        cmocka_unit_test_teardown(bars_mark_what_fails_and_enter_applies_the_best, stop),
        cmocka_unit_test_teardown(a_full_run_takes_the_place_of_a_sampled_one, stop),
        cmocka_unit_test_teardown(a_full_run_finds_what_the_sample_of_a_replay_has_missed, stop),
        cmocka_unit_test_teardown(a_block_that_the_steps_override_is_not_swept, stop),
        cmocka_unit_test_teardown(a_block_of_two_axes_makes_a_heat_map, stop),
        cmocka_unit_test_teardown(any_two_values_make_a_heat_map_and_the_best_is_copied, stop),
        cmocka_unit_test_teardown(sizes_are_ranked_by_bandwidth_and_values_can_be_typed, stop),
        cmocka_unit_test_teardown(escape_stops_a_sweep_and_keeps_its_points, stop),
        cmocka_unit_test_teardown(the_learners_row_is_swept_and_an_edit_voids_that, stop),
        cmocka_unit_test_teardown(an_early_sweep_waits_for_the_device_until_the_next_key, stop),
        cmocka_unit_test_teardown(later_results_are_set_against_the_baseline, stop),
        cmocka_unit_test_teardown(the_history_has_each_setting_once_with_undo_and_redo, stop),
        cmocka_unit_test_teardown(the_history_has_one_baseline_among_equal_times, stop),
        cmocka_unit_test_teardown(with_no_gpu_the_switch_says_why, stop),
        cmocka_unit_test(the_share_of_the_peak_needs_a_measured_one),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
