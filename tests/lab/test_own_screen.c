// The user's own program in the lab, driven in tmux on the back end under test.
#include "tests/support/tmux.h"

#include <stdlib.h>

// It adds a line to the file `notes` each time that it runs.
#define MATMUL "own/matmul.cu -- notes"

// In the launch pane, from the block's x.
#define TO_GRID "Down Down Down "
#define TO_SHARED TO_GRID "Down "
#define TO_TILE TO_SHARED "Down "

static int copy_programs(void **state) {
    (void)state;
    return shell("rm -rf own notes; cp -r \"$ROOT/tests/fixtures/own\" own").code;
}

static const char *fingerprint(void) {
    return shell("ls -liA --full-time own; cat own/* | cksum").out;
}

static int runs(void) {
    return (int)strtol(shell("wc -l <notes").out, NULL, 10);
}

static void open_matmul(int columns, int rows) {
    start(columns, rows, MATMUL);
    see("matmul  ✓ correct");
    see("scale   ✓ correct");
    see_idle();
}

static void assert_lacks(const char *shown, const char *words) {
    if (strstr(shown, words))
        fail_msg("\"%s\" is in:\n%s", words, shown);
}

static void each_kernel_has_a_row_and_its_source(void **state) {
    (void)state;
    open_matmul(140, 40);
    const char *shown = see("% time");
    assert_has(shown, "Source of matmul");
    assert_has(shown, "program ? unchecked");
    assert_has(shown, "4 launches, 3 copies");
    assert_has(shown, "GFLOP/s");
    assert_has(shown, "ld 4 sect   │ 14 ");
    assert_has(shown, "st 4 sect   │ 21 ");
    assert_has(shown, "theoretical");
    assert_has(shown, "idle SMs");
    assert_has(shown, "block     ◀ 8 ▶ x 8 x 1");
    assert_has(shown, "TILE      8                  matmul.cu:7");
    assert_has(shown, "N         64                 sizes.h:2");
    assert_has(shown, "tolerance 1e-4               relative");
    press("Tab Down");
    assert_has(see("Launch of scale"), "block     ◀ 256 ▶ x 1 x 1");
    see("ld 4 sect   │ 27 ");
    press("Up Up");
    see("first: 3032");
    press("q");
    assert_terminal_restored("restored-0");
    assert_int_equal(runs(), 1);
}

static void a_finding_is_in_the_row_and_the_margin(void **state) {
    (void)state;
    start(80, 24, "own/sums.cu");
    see("histogram ✗ race: line 21");
    see("sum       ✓ correct");
    press("Tab Tab Down Tab");
    assert_has(see("✗ race      │ 21 "), "Source of histogram");
}

static void the_help_has_no_keys_of_lessons(void **state) {
    (void)state;
    open_matmul(120, 80);
    press("'?'");
    const char *shown = see("Your own program");
    assert_has(shown, "run the whole program again");
    assert_has(shown, "the line's share of the estimated time");
    const char *const of_lessons[] = {"lesson's", "theory", "exercise", "hint", "reference"};
    for (size_t i = 0; i < COUNT_OF(of_lessons); i++)
        assert_lacks(shown, of_lessons[i]);
    press("q n");
    see("That key is for lessons");
}

static void the_launch_changes_without_the_program(void **state) {
    (void)state;
    const char *before = fingerprint();
    open_matmul(140, 40);
    press("Tab Down BTab Right");
    assert_has(see("scale: grid 8, block 512"), "scale   ✓ correct");
    press("Enter 100 Enter");
    assert_has(see("scale: grid 41, block 100"), "auto               41 blocks");
    press(TO_GRID "Left");
    assert_has(see("scale   ✗ wrong"), "896 of the 4,096 elements of d_c differ");
    press("Right");
    assert_has(see("scale   ✓ correct"), "◀ auto ▶");
    press("Tab Up");
    assert_has(see("Launch of matmul"), "8 x 8 x 1");
    press("Down");
    assert_has(see("Launch of scale"), "100 x 1 x 1");
    see_idle();
    assert_int_equal(runs(), 1);
    assert_string_equal(fingerprint(), before);
}

static void sweeping_the_block_repeats_no_side_effect(void **state) {
    (void)state;
    open_matmul(80, 24);
    press("Tab Tab Down s");
    const char *shown = see("12 of 12 done");
    assert_has(shown, "Sweep of scale");
    assert_has(shown, "! illegal");
    assert_lacks(shown, "✗ wrong");
    see("* Best: block=");
    see_idle();
    press("y");
    see("dim3 block(");
    press("Escape");
    see("Launch of scale");
    // A second row of threads would scale each element again.
    press("BTab Down s");
    see("49 of 49 done");
    shown = see("* Best: block=");
    assert_has(shown, "block.x →");
    assert_has(shown, "x1, ");
    assert_has(shown, "✗   ");
    assert_int_equal(runs(), 1);
}

static void shared_memory_changes_and_is_swept(void **state) {
    (void)state;
    start(140, 40, "own/sums.cu");
    assert_has(see("sum       ✓ correct"), "shared    1024");
    press("Right");
    if (text_is(shell_backend(), "sim")) // a GPU may let the access pass
        see("The dynamic shared memory is still 1,024 bytes");
    see("out-of-bounds");
    press(TO_SHARED "Right");
    see("sum: grid 4, block 256, 2048 bytes shared");
    see("sum       ✓ correct");
    press("s");
    const char *shown = see("8 of 8 done");
    assert_has(shown, " 512 ┤");
    assert_has(shown, "49152 ┤");
    see_idle();
    press("Escape");
    see("Launch of sum");
    press("d Up Up Up Up s");
    see("Each block has 1,024 bytes of dynamic shared memory");
    press("x");
    see("shared →");
}

static void a_macro_is_tuned_and_its_file_is_not_written(void **state) {
    (void)state;
    const char *before = fingerprint();
    open_matmul(140, 40);
    shell(TMUX "set -g set-clipboard on");
    press(TO_TILE "Right");
    const char *shown = see("matmul: grid 4x4, block 16x16");
    assert_has(shown, "It leaves the same values as with the file's own macros");
    assert_has(shown, "16 x 16 x 1");
    see_idle();
    press("g");
    see("now 16      │  7 #define TILE 8");
    assert_int_equal(runs(), 2);

    // The block follows the macro, so the one of the present value is not named with another.
    press("T");
    shown = see("Settings tried");
    assert_has(shown, "TILE=8 N=64");
    assert_lacks(shown, "block=");
    press("Escape");
    see("Launch of matmul");
    press("u");
    see("Back to TILE=8 N=64.");
    see("matmul: grid 8x8, block 8x8");
    see("scale   ✓ correct");

    int runs_before = runs();
    press("s");
    shown = see("5 of 5 done");
    assert_has(shown, " 2 ┤");
    assert_has(shown, " 32 ┤");
    assert_lacks(shown, " 1 ┤");
    assert_lacks(shown, "block=");
    long best = strtol(strstr(see("* Best: TILE="), "Best: TILE=") + strlen("Best: TILE="), NULL, 10);
    assert_int_equal(runs(), runs_before + 3); // 8 and 16 are captured already
    press("y");
    see(arena_format(shell_arena(), "#define TILE %ld ", best));
    shell_await(arena_format(shell_arena(), TMUX "show-buffer | grep -qx '#define TILE %ld'", best));
    press("Enter");
    see(arena_format(shell_arena(), "Applied the best: TILE=%ld N=64.", best));
    see(arena_format(shell_arena(), "block %ldx%ld", best, best));

    press("s x");
    assert_has(see("N →"), "of 25");
    press("q");
    assert_terminal_restored("restored-0");
    assert_string_equal(fingerprint(), before);
}

static void a_map_takes_another_macro_before_the_size(void **state) {
    (void)state;
    shell("echo '#define ROUNDS 3' >>own/sizes.h; sed -i 's/round < 3/round < ROUNDS/' own/matmul.cu");
    open_matmul(140, 40);
    press(TO_TILE "s x");
    see("ROUNDS →");
}

static void many_rows_scroll_and_leave_room_for_the_picture(void **state) {
    (void)state;
    shell_write("own/many.cu", "__global__ void nothing() {}\n"
                               "int main() { for (int i = 1; i <= 25; i++) nothing<<<i, 32>>>(); }\n");
    start(140, 40, "own/many.cu");
    see("✓ correct");
    assert_lacks(see_idle(), "nothing #12");
    press("Tab Down Down Down Down Down Down Down Down Down Down Down");
    assert_lacks(see("Launch of nothing #12"), "? unchecked");
}

static void saving_a_source_or_a_header_runs_it_again(void **state) {
    (void)state;
    shell_write("editor", "#!/bin/sh\nsed -i 's/c.i. .= factor/c[i] *= missing/' \"$1\"\n");
    shell("chmod +x editor");
    setenv("VISUAL", "./editor", 1);
    open_matmul(140, 40);
    press("Tab Down BTab Right");
    see("scale: grid 8, block 512");
    press("e");
    assert_has(see("identifier \"missing\" is undefined"), "the program does not compile");
    see("✗ error     │ 27 ");
    shell("cp \"$ROOT/tests/fixtures/own/matmul.cu\" own");
    see("scale: grid 8, block 512");
    shell("sed -i s/64/32/ own/sizes.h");
    assert_has(see("scale: grid 2, block 512"), "N         32");
    see_idle();
    assert_int_equal(runs(), 3);
}

static void every_picture_shows_a_launch(void **state) {
    (void)state;
    open_matmul(140, 40);
    show_picture("Output");
    assert_has(see("d_c[0][0] = "), "d_a[64][64]");
    see("line 21: c[row");
    press("M");
    wait_until("d_c[64][64]", false);
    const char *const pictures[][2] = {{"Launch", "8x8 blocks of 8x8"},
                                       {"Warp", "warp 0 of block"},
                                       {"Timeline", "matmul<<<"},
                                       {"PTX", "ld.shared"},
                                       {"SASS", "[SASS]"}, // the rest depends on the toolkit
                                       {"Compiler", "spills"},
                                       {"Sanitizer", "sanitizer"},
                                       {"Roofline", "FLOP/B"}};
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        show_picture(pictures[i][0]);
        see(pictures[i][1]);
    }
    assert_has(see("C scale"), "B matmul");
    assert_int_equal(runs(), 1);

    show_picture("Output");
    press("Tab Up");
    see("launch 1 of 4  matmul");
    press("'>'");
    see("d_c[0] = 758");
    assert_int_equal(runs(), 1);
    press("'>'");
    see("Launch 3 is captured in another run of the program");
    see("d_c[0] = 1516");
    assert_int_equal(runs(), 2);
}

static void buffers_have_their_names_and_types(void **state) {
    (void)state;
    start(80, 24, "own/sums.cu");
    see("sum       ✓ correct");
    press("z");
    see("z back");
    show_picture("Output");
    assert_has(see("d_total[0] = 1250"), "d_values[1000]");
    press("M");
    wait_until("d_values[1000]", false);
    assert_has(see("d_values["), "][");
}

static void a_program_lesson_has_pictures_of_its_launches(void **state) {
    (void)state;
    start(140, 40, "turkish/14 --set n=256 --set steps=100");
    see("events         ✓ correct");
    show_picture("Output");
    assert_has(see("places[0] = "), "launch 1 of 2  walk");
    press("'>'");
    see("launch 2 of 2  walk");
    show_picture("Launch");
    see("1 block of 256");
    show_picture("Warp");
    see("warp 0 of block 0");
}

static void a_refused_launch_has_no_picture_and_says_so(void **state) {
    (void)state;
    start(140, 40, "turkish/08 --set n=4096");
    see("silent  ✗ invalid-launch");
    show_picture("Output");
    see("its launch is refused");
}

static void a_file_with_no_main_gets_a_subject(void **state) {
    (void)state;
    shell_write("own/twice.cu", "__global__ void twice(const float *x, float *y, int n) {\n"
                                "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                "    if (i < n)\n"
                                "        y[i] = 2 * x[i];\n"
                                "}\n");
    const char *before = fingerprint();
    start_until(80, 24, "own/twice.cu", "twice.cu has no main. Write a subject");
    assert_int_not_equal(shell("test -e twice-lab").code, 0);
    press("y");
    see("twice ? unchecked");
    see("ld 4 sect   │  4 ");
    assert_int_equal(shell("ls twice-lab/*.yaml").code, 0);
    assert_string_equal(fingerprint(), before);
}

static void a_crash_keeps_the_launches_before_it(void **state) {
    (void)state;
    start(80, 24, "own/cases.cu -- crash");
    see("mark    ✓ correct");
    assert_has(see("Segmentation fault"), "program ! error");
}

static void a_program_that_reads_does_not_get_the_keys(void **state) {
    (void)state;
    start(140, 40, "own/cases.cu -- read");
    see("mark: grid 1, block 1");
    press("Tab Up");
    see("The program reads its standard input");
    press("q");
    assert_terminal_restored("restored-0");
    shell_write("input", "7\n");
    command("lab own/cases.cu --input input -- read");
    see("mark: grid 1, block 7");
    shell_write("input", "9\n");
    see("mark: grid 1, block 9");
}

static void a_program_may_launch_nothing(void **state) {
    (void)state;
    start(80, 24, "own/cases.cu -- nothing");
    see("program ? unchecked 0 launches");
    press("Right");
    see("There is no launch to change yet");
    press("s");
    see("There is no launch to sweep yet");
    press("Tab");
    assert_has(see("launched no kernel"), "no launch is captured");
    show_picture("Output");
    see("The program launches no kernel");
}

// More than a report holds, and more than fit into a result, as with a million.
static void very_many_launches_are_counted_and_have_one_row(void **state) {
    (void)state;
    start(140, 40, "own/sums.cu --timeout 300 -- 100500");
    assert_has(see("nothing ✓ correct"), "100,501 launches and copies");
    press("Tab Up");
    see("more launches and copies are not listed");
    show_picture("Timeline");
    see("Later launches and copies that are not drawn");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, copy_programs, stop)

static void a_key_keeps_the_launches_beyond_the_budget(void **state) {
    (void)state;
    start(140, 40, "own/stages.cu -- notes");
    see("small   ✓ correct");
    see("second  ? unchecked");
    see_idle();
    assert_int_equal(runs(), 1);
    press("C");
    see("second  ✓ correct");
    see_idle();
    assert_int_equal(runs(), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_kernel_has_a_row_and_its_source),
        TEST(a_finding_is_in_the_row_and_the_margin),
        TEST(the_help_has_no_keys_of_lessons),
        TEST(the_launch_changes_without_the_program),
        TEST(sweeping_the_block_repeats_no_side_effect),
        TEST(shared_memory_changes_and_is_swept),
        TEST(a_macro_is_tuned_and_its_file_is_not_written),
        TEST(a_map_takes_another_macro_before_the_size),
        TEST(many_rows_scroll_and_leave_room_for_the_picture),
        TEST(saving_a_source_or_a_header_runs_it_again),
        TEST(every_picture_shows_a_launch),
        TEST(buffers_have_their_names_and_types),
        TEST(a_program_lesson_has_pictures_of_its_launches),
        TEST(a_refused_launch_has_no_picture_and_says_so),
        TEST(a_file_with_no_main_gets_a_subject),
        TEST(a_crash_keeps_the_launches_before_it),
        TEST(a_program_that_reads_does_not_get_the_keys),
        TEST(a_program_may_launch_nothing),
        TEST(a_key_keeps_the_launches_beyond_the_budget),
        TEST(very_many_launches_are_counted_and_have_one_row),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
