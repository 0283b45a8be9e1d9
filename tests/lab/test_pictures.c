// The Output, Launch and Warp pictures, in tmux at a small and at a large size.
#include "tests/support/tmux.h"

#define PACK "--lessons \"$ROOT/tests/fixtures/picture_lessons\" "
#define EACH_SIZE(size) for (size_t size = 0; (size) < COUNT_OF(sizes); stop(state), (size)++)

static const int sizes[][2] = {{80, 24}, {140, 40}};

// With the focus on the results, and the picture in its usual place under them.
static void open_at(size_t size, const char *arguments, const char *title) {
    start(sizes[size][0], sizes[size][1], arguments);
    press(size ? "Tab" : "Tab Tab");
    see("z enlarge");
    show_picture(title);
    see_idle();
}

static void the_cursor_finds_wrong_and_unwritten_elements(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "strip --set n=5000", "Output");
        see("✓ every element matches");
        see("out[0] = 1000, expected 1000");
        press("Down");
        see("× 1 wrong  · 3 never written");
        press("w");
        see("out[77] = 5, expected 1077");
        see("out[5000]");
        see("written by thread 13 of block 1, line 10");
        press("i i i i i i i i L");
        see("out[78] = 1078");
        see(" 5×");
        press("Down");
        see("As the fault left it.  · 1 never written");
        press("w");
        see("out[4999] was never written, expected 5999");
    }
}

// The worker starts only once the file `open` is there. The second w must not use the answer about the row before.
static void keys_that_are_typed_ahead_wait_for_the_picture(void **state) {
    (void)state;
    shell_write("gate", "until [ -e open ]; do sleep 0.1; done; exec cudalab worker\n");
    start_until(140, 40, PACK "strip --backend sim --set n=5000 --remote 'sh gate'", "[Output]");
    press("Tab Down w");
    see("▸ damaged");
    shell_write("open", "");
    see("out[77] = 5, expected 1077");
    press("Down w");
    see("out[4999] was never written");
}

static void a_matrix_is_beside_its_input_and_takes_the_whole_screen(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "tiles", "Output");
        see("out[128][128]");
        see("in[128][128]");
        press("z i i i i i i i i J L L");
        assert_null(strstr(see("out[1][2] = 257, expected 257"), "Launch ─"));
        see("written by thread (2, 1) of block (0, 0)");
        press("]");
        see("in[1][2] = 130");
        see("read by thread (2, 1)");
        press("z");
        see("Launch ─");
    }
}

static void bars_and_bits_show_what_is_missing(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "strip --set n=100", "Output");
        press("z Down m m");
        see("1099┤");
        see("░ missing");
        press("m");
        see("31    24 23    16 15     8 7      0");
        see("× 1 wrong");
        press("w");
        see("00000000 00000000 00000░00 00░░0101 0x00000005  2 set");
    }
}

static void a_bar_that_is_short_by_little_shows_it(void **state) {
    (void)state;
    shell("cp -r \"$ROOT/tests/fixtures/picture_lessons\" short; sed -i 's/? 5 :/? in[i] - 1 :/; s/n - 3/n/' "
          "short/shapes.cu;"
          "echo 'draw: bars' >>short/strip.yaml");
    const char *run = "cudalab run --backend sim --lessons short strip --set n=100 --picture output --variant";
    const char *damaged = shell("%s damaged", run).out, *right = shell("%s right", run).out;
    assert_has(damaged, "1099┤");
    assert_has(right, "1099┤");
    assert_has(strstr(damaged, "1099┤"), "░");
    assert_null(strstr(strstr(right, "1099┤"), "░"));
}

static void the_launch_shows_blocks_idle_threads_and_uncovered_elements(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "strip --set n=5000", "Launch");
        see("79 blocks of 64: ░ 56 idle threads");
        press("Right");
        see("40 blocks of 128: ░ 120 idle threads");
        press("Down");
        see("· 3 uncovered");
        press("w");
        see("out[4997] written by no thread");
        press("m");
        see("by the warp that writes it");
    }
}

static void blocks_are_dealt_to_multiprocessors_in_waves(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "strip --set n=5000 --set block=1", "Launch");
        press("z m m");
        see("5,000 blocks on 132 SMs that hold 32 each: 2 waves");
        see(" 18%");
        see("SM 1       1  133  265");
        press("m");
        see("▲ 50% theoretical at 1 thread, limited by small blocks");
        press("Enter 256 Enter");
        see("▲ 100% theoretical at 256 threads");
    }
}

static void bank_conflicts_and_scattered_sectors_open_first(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "tiles", "Warp");
        see("shared load, tile: 32 wavefronts, where 1 would do");
        see("the conflict goes on: 32 deep");
        press("L");
        see("global store, out: 4 sectors");
        press("[ K");
        see("warp 31 of block (3, 3)");
        press("Down");
        see("32 sectors, where 4 would do");
        see("·······▪/");
    }
}

static void lanes_halve_diverge_and_shuffle(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "total", "Warp");
        press("z");
        see("▇·······························  1 store");
        see("▇▇▇▇▇▇▇▇························  8 store");
        see("part[threadIdx.x] += part[threadIdx.x + half];");
        press("w");
        see("diverge: 8 go one way");
        see("████████▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒");
    }
    EACH_SIZE(size) {
        open_at(size, PACK "total", "Warp");
        press("z Down");
        see("  0←1    496");
        see("▸ 0←16     16     18");
        see(" ▇▇▇▇····························");
    }
}

static void lanes_queue_at_their_banks_with_room_between_them(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "total", "Warp");
        press("z m");
        see("‹memory›");
        see("bank  0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15");
        see("lane  0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15");
        assert_null(strstr(screen(), "wait"));
    }
    EACH_SIZE(size) {
        open_at(size, "italian/04 --set n=64", "Warp");
        see("wait  4 20");
        see("bank  0  1 ");
    }
}

static void a_fault_is_found_in_its_warp_and_hides_no_other_writer(void **state) {
    EACH_SIZE(size) {
        open_at(size, "turkish/09 --set n=1000", "Warp");
        see("The run failed in another warp");
        press("w");
        see("warp 7 of block 3");
        see("1 lane ends here: × out-of-bounds");
        press("Down");
        see("········×××××××××××××××××××××××× 24 out-of-bounds");
    }
    shell(
        "cp -r \"$ROOT/tests/fixtures/picture_lessons\" early; echo '__global__ void early(const int *in, int *out, "
        "int n) {"
        " int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[n - 1 - i] = in[i - !i]; }' >>early/shapes.cu;"
        "sed -i 's/kernel: overrun/kernel: early/' early/strip.yaml");
    assert_has(shell("cudalab run --backend sim --lessons early strip --variant overrun --picture output").out,
               "written by thread 7 of block 78");
}

static void the_warp_has_values_and_a_path_through_the_source(void **state) {
    EACH_SIZE(size) {
        open_at(size, PACK "strip --set n=116", "Warp");
        press("[ K");
        see("diverge: 20 go one way █, and 12 the other ▒");
        see("‹path›");
        see("line 0       8       16      24    31 lanes");
        see("████████████████████▒▒▒▒▒▒▒▒▒▒▒▒ 32 diverge");
        press("L L L L L L m m m");
        see("‹values›");
        see("puts");
        see("1115");
    }
}

static void a_narrow_matrix_goes_on_beside_itself(void **state) {
    EACH_SIZE(size) {
        open_at(size, "turkish/05", "Launch");
        press(size ? "" : "z");
        assert_null(strstr(see("  23 "), "] rows 0-"));
        press("m");
        see("by the warp that writes it");
        press("i");
        see("by the thread that writes it");
    }
}

static void a_part_of_a_buffer_and_a_grid_that_strides_are_named(void **state) {
    EACH_SIZE(size) {
        open_at(size, "slovenian/02 --set n=2^17 --set grid=4", "Launch");
        see("128 elements a thread");
        see("c[131072] elements 0-");
    }
}

static void numbers_and_bars_have_their_indices(void **state) {
    EACH_SIZE(size) {
        open_at(size, "russian/06 --set signals=4", "Output");
        see("power[16][4] column 0");
        see(size ? "12 13 14 15" : "12  13  14  15");
        press("m m");
        see("0       1       2       3");
    }
}

static void colours_are_used_where_there_are_any_and_never_needed(void **state) {
    (void)state;
    start(80, 24, PACK "tiles");
    press("q");
    assert_terminal_restored("restored-0");
    static const char *const terminals[][3] = {{"TERM=screen-256color", "▀", "\033[48;5;117m"},
                                               {"TERM=screen", "▒", "\033[46m"},
                                               {"TERM=screen-256color NO_COLOR=1", "▒", "▏1"}};
    for (size_t i = 0; i < COUNT_OF(terminals); i++) {
        command(arena_format(shell_arena(), "%s lab " PACK "tiles", terminals[i][0]));
        see("q quit");
        press("z V V");
        see("every element matches");
        see(terminals[i][1]);
        press("v");
        see("no idle thread");
        assert_has(shell(TMUX "capture-pane -p -e").out, terminals[i][2]);
        quit_lab();
    }
}

static void an_open_exercise_keeps_its_lines_out_of_the_pictures(void **state) {
    (void)state;
    static const char *const names[] = {"output", "launch", "warp"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text =
            shell("cudalab run --backend sim doubling --lessons \"$ROOT/tests/fixtures/exercise_lessons\" "
                  "--picture %s | tr -s ' \\n' ' '",
                  names[i])
                .out;
        assert_has(text, "hidden, as this is the exercise");
        assert_null(strstr(text, "secret"));
    }
}

static void atomics_on_one_address_are_told_apart(void **state) {
    (void)state;
    assert_has(shell("cudalab run --backend sim " PACK "total --variant atomics --picture warp").out,
               "atomic sum 32 at one address");
}

static void an_open_exercise_keeps_its_barriers_out_of_the_warp(void **state) {
    (void)state;
    const char *text = shell("cudalab run --backend sim italian/07 --variant atomic-or --set n=32 --picture warp").out;
    assert_has(text, "atomic words");
    assert_null(strstr(text, "syncwarp"));
}

static void columns_widen_for_the_longest_number(void **state) {
    (void)state;
    assert_has(shell("cudalab run --backend sim turkish/05 --variant rows --picture output").out, " 10000 10001 10002");
}

static void a_lesson_names_the_last_columns(void **state) {
    EACH_SIZE(size) {
        open_at(size, "italian/08 --set n=512", "Output");
        see("6     7 block");
    }
}

static void a_lesson_chooses_the_launch_view(void **state) {
    (void)state;
    assert_has(shell("cudalab run --backend sim " PACK "total --picture launch").out, "1 wave, 131 SMs idle");
}

static void a_lesson_and_its_experiments_choose_the_row_and_the_picture(void **state) {
    (void)state;
    start(140, 40, PACK "guided");
    see("[Launch]");
    see("▸ shuffles");
    press("2");
    see("a warp runs");
    see("▸ tree");
    see("[PTX]");
}

static void a_refused_launch_leaves_the_launch_view_alone(void **state) {
    (void)state;
    start(140, 40, PACK "guided");
    see("‹blocks›");
    press("1");
    see("x is 1025, and the limit is");
    press("d");
    see("‹blocks›");
}

static void a_warps_work_counts_each_round_of_a_loop(void **state) {
    (void)state;
    const char *text = shell("cudalab run --backend sim " PACK "guided --variant tree").out;
    assert_has(text, "a warp runs");
    assert_has(text, "5 barriers");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_cursor_finds_wrong_and_unwritten_elements, stop),
        cmocka_unit_test_teardown(keys_that_are_typed_ahead_wait_for_the_picture, stop),
        cmocka_unit_test_teardown(a_matrix_is_beside_its_input_and_takes_the_whole_screen, stop),
        cmocka_unit_test_teardown(bars_and_bits_show_what_is_missing, stop),
        cmocka_unit_test_teardown(the_launch_shows_blocks_idle_threads_and_uncovered_elements, stop),
        cmocka_unit_test_teardown(blocks_are_dealt_to_multiprocessors_in_waves, stop),
        cmocka_unit_test_teardown(bank_conflicts_and_scattered_sectors_open_first, stop),
        cmocka_unit_test(a_bar_that_is_short_by_little_shows_it),
        cmocka_unit_test_teardown(lanes_halve_diverge_and_shuffle, stop),
        cmocka_unit_test_teardown(lanes_queue_at_their_banks_with_room_between_them, stop),
        cmocka_unit_test_teardown(a_fault_is_found_in_its_warp_and_hides_no_other_writer, stop),
        cmocka_unit_test_teardown(the_warp_has_values_and_a_path_through_the_source, stop),
        cmocka_unit_test_teardown(a_narrow_matrix_goes_on_beside_itself, stop),
        cmocka_unit_test_teardown(a_part_of_a_buffer_and_a_grid_that_strides_are_named, stop),
        cmocka_unit_test_teardown(numbers_and_bars_have_their_indices, stop),
        cmocka_unit_test_teardown(colours_are_used_where_there_are_any_and_never_needed, stop),
        cmocka_unit_test_teardown(an_open_exercise_keeps_its_lines_out_of_the_pictures, stop),
        cmocka_unit_test(atomics_on_one_address_are_told_apart),
        cmocka_unit_test(an_open_exercise_keeps_its_barriers_out_of_the_warp),
        cmocka_unit_test(columns_widen_for_the_longest_number),
        cmocka_unit_test_teardown(a_lesson_names_the_last_columns, stop),
        cmocka_unit_test(a_lesson_chooses_the_launch_view),
        cmocka_unit_test_teardown(a_lesson_and_its_experiments_choose_the_row_and_the_picture, stop),
        cmocka_unit_test_teardown(a_refused_launch_leaves_the_launch_view_alone, stop),
        cmocka_unit_test(a_warps_work_counts_each_round_of_a_loop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
