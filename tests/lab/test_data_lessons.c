// Lessons whose input is a file of their pack.
#include "base/json.h"
#include "tests/support/tmux.h"

#define COPY "rm -rf p; cp -r \"$ROOT/tests/fixtures/data_lessons\" p; "

static void the_file_reaches_kernels_programs_and_the_sandbox(void **state) {
    (void)state;
    shell(COPY);
    assert_int_equal(shell_run("negative --lessons p --remote 'cd / && cudalab worker'").code, 0);
    assert_int_equal(shell_run("total --lessons p --trust --remote 'cd / && cudalab worker'").code, 0);
    assert_has(shell("cd /; cudalab check total --lessons \"$OLDPWD/p\" --file \"$OLDPWD/p/total.cu\" --backend %s",
                     shell_backend())
                   .out,
               "Passed 1 case");
}

static void a_parameter_chooses_the_file(void **state) {
    (void)state;
    static const char edit[] =
        COPY "sed -i -e 's/^data: {/&dots: corners.ppm, /; s/data: photo/data: which/' "
             "-e 's/^parameters:/&\\n  which: {choices: [photo, %s], default: photo}/' p/negative.yaml";
    shell(edit, "dots");
    assert_has(shell("cudalab run negative --lessons p --backend sim --picture output").out,
               "out[0][0] = 1, expected 1");
    assert_has(shell("cudalab run negative --lessons p --backend sim --picture output --set which=dots").out,
               "out[0][0] = 0, expected 0");
    shell(edit, "spots");
    assert_has(shell("cudalab run negative --lessons p --backend sim").err, "unknown data file");
}

static void bad_files_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"rm bands.pgm", "negative.yaml:6: the file \"bands.pgm\" is neither beside"},
        {"mv bands.pgm ..; ln -s ../bands.pgm .", "leads out of the pack's folder"},
        {"sed -i 's|bands.pgm|../p/bands.pgm|' negative.yaml", "with no \"..\""},
        {"truncate -s 3M bands.pgm", "larger than the limit of 2"},
        {"truncate -s 70 bands.pgm", "bands.pgm: this file is cut short"},
        {"sed -i 's/data: photo/data: foto/' negative.yaml", "unknown data file"},
        {"sed -i 's/, fit: scale//' negative.yaml", "in is 32 by 64, and its data is 2 by 4"},
        {"printf \"\\223NUMPY\\1\\0\\33\\0{'descr':'|i1','shape':(1)}\\377\" >bands.pgm; sed -i 's/f32/u8/' "
         "negative.yaml",
         "holds the number -1, which the type u8 cannot"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell(COPY "(cd p; %s); cudalab run negative --lessons p --backend sim 2>&1 | tr -s ' \\n' ' '",
                        cases[i][0]);
        assert_has(ran.out, cases[i][1]);
    }
}

static void images_are_drawn_and_follow_their_file(void **state) {
    (void)state;
    shell(COPY);
    start(140, 40, "negative --lessons p");
    see("out[0][0] = 1, expected 1");
    assert_has(see("black 0, white 1"), "in[32][64]");
    shell("cp p/corners.ppm p/bands.pgm");
    see("out[0][0] = 0, expected 0");
    const char *colours = shell(TMUX "capture-pane -p -e").out;
    assert_has(colours, "48;5;196m"); // red in the input
    assert_has(colours, "48;5;51m");  // and cyan in the output
    mouse(LEFT_BUTTON, "A program", 3);
    see("counts the bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_reaches_kernels_programs_and_the_sandbox),
        cmocka_unit_test(a_parameter_chooses_the_file),
        cmocka_unit_test(bad_files_are_refused),
        cmocka_unit_test_teardown(images_are_drawn_and_follow_their_file, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
