// A teacher's own lessons: making a pack, keeping it apart and inside its folder, and trusting it.
#include "base/json.h"
#include "tests/support/tmux.h"

#define PROGRAMS "cp -r \"$ROOT/tests/fixtures/program_lessons\" "
#define RIGHT "run moods --variant right --backend sim --lessons "

static int clear(void **state) {
    (void)state;
    close_terminal();
    return shell("rm -rf ./*").code;
}

static void a_new_pack_verifies_wherever_it_lies(void **state) {
    (void)state;
    Ran made = shell("umask 022; cudalab new \"güz/Ada's pack\"");
    assert_int_equal(made.code, 0);
    assert_string_equal(shell("stat -c %%a güz/* güz/*/README.md").out, "755\n644\n");
    assert_has(shell("cd güz/*; head -1 *.yaml; test -s lesson.schema.json && echo there").out,
               "$schema=lesson.schema.json\nthere");
    const char *advice = strstr(made.out, "cudalab verify");
    Ran verified = shell("%.*s --backend %s", (int)strcspn(advice, "#"), advice, shell_backend());
    assert_has(verified.out, "1 passed, 0 failed");
    assert_has(shell("cudalab show saxpy --lessons güz/*").out, "run 01-saxpy --lessons 'güz/Ada'\\''s pack' --set");
}

static void new_overwrites_nothing(void **state) {
    (void)state;
    shell("mkdir -p full empty/.git; echo mine >full/01-saxpy.cu; echo mine >file");
    Ran ran = shell("cudalab new full");
    assert_int_equal(ran.code, 2);
    assert_has(ran.err, "already holds 01-saxpy.cu");
    assert_int_equal(shell("cudalab new file").code, 2);
    assert_int_equal(shell("cudalab new ''").code, 2);
    assert_int_equal(shell("cudalab new").code, 2);
    assert_string_equal(shell("cat full/* file").out, "mine\nmine\n");
    assert_int_equal(shell("cd empty && cudalab new .").code, 0);
}

static void the_guide_and_its_example_verify(void **state) {
    (void)state;
    assert_has(
        shell("cudalab new p && cd p && \"$ROOT/tests/follow_guide.sh\" && cudalab verify --lessons . --backend %s",
              shell_backend())
            .out,
        "2 passed, 0 failed");
    assert_has(shell("cudalab verify --lessons \"$ROOT/examples/convolution\" --backend %s", shell_backend()).out,
               "1 passed, 0 failed");
}

static bool is_done(const char *options) {
    return json_is_true(json_object_get(json_array_get(shell("cudalab list --json %s", options).json, 0), "done"));
}

static void equal_ids_never_meet(void **state) {
    (void)state;
    shell("for p in a b; do mkdir -p $p/pack/lessons/italian; "
          "cp \"$ROOT/lessons/italian/01-vector-sum.yaml\" $p/pack/lessons/italian; done; ln -s a/pack link");
    shell("VISUAL=\"cp $ROOT/kernels/italian/01-vector-sum.solution.cu\" cudalab edit vector --lessons a/pack");
    assert_int_equal(shell("cudalab check vector --lessons link/lessons/ --backend sim").code, 0);
    assert_true(is_done("--lessons a/pack"));
    assert_false(is_done("--lessons b/pack"));
    assert_null(strstr(shell("cudalab list").out, "✓"));
    assert_int_equal(shell("cudalab check vector --lessons b/pack --backend sim").code, 1);
    assert_int_equal(shell("cudalab check italian/01 --backend sim").code, 1);
    assert_string_equal(shell("find cudalab/work -name '*.cu' | wc -l").out, "3\n");
}

static void paths_stay_inside(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"sed -i 's|^source: .*|source: ../other/01-saxpy.cu|' 01-saxpy.yaml", "no \"..\""},
        {"sed -i \"s|^source: .*|source: $PWD/01-saxpy.cu|\" 01-saxpy.yaml", "no / in front"},
        {"ln -sf ../other/01-saxpy.cu .", "leads out"},
        {"ln -sf ../other/01-saxpy.reference.cu .", "leads out"},
        {"ln -sf ../other/01-saxpy.solution.cu .", "leads out"},
        {"ln -sf ../other/01-saxpy.yaml .", "leads out"},
        {"ln -s ../other/01-saxpy.yaml track.yaml", "leads out"},
        {"ln -s ../other track", "leads out"},
        {"ln -s ../other lessons", "leads out"},
        {"rm 01-saxpy.cu; ln -s ../other kernels", "leads out"},
        {"sed -i '2i #include \"../other/01-saxpy.cu\"' 01-saxpy.cu", "01-saxpy.cu:2: a lesson's source stands alone"},
        {"echo '#include </etc/hostname>' >>01-saxpy.reference.cu", "stands alone"},
        {"printf '#define IT <stdio.h>\\n#include IT' >>01-saxpy.starter.cu", "stands alone"},
        {"mkdir ../kernels; mv 01-saxpy.cu ../kernels", "neither beside"},
        {"cp 01-saxpy.yaml 01-saxpy.yml", "another file has the id"},
    };
    shell("cudalab new other");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell("rm -rf p; cp -r other p; cd p; %s; cudalab list --lessons .", cases[i][0]);
        assert_int_equal(ran.code, 2);
        assert_has(ran.err, cases[i][1]);
    }
    assert_int_equal(
        shell("cd other; mkdir .src; mv 01-saxpy.cu .src; ln -s .src/01-saxpy.cu .; cudalab list --lessons .").code, 0);
}

static void a_header_is_not_looked_for_in_the_current_folder(void **state) {
    (void)state;
    Ran ran = shell("cudalab new reader; echo private_words >notes; sed -i '1i #include \"notes\"' reader/01-saxpy.cu; "
                    "cudalab run saxpy --lessons reader --backend sim");
    assert_has(ran.out, "01-saxpy.cu:1:10: fatal error: notes: No such file");
    assert_null(strstr(ran.out, "/dev/null"));
}

static void programs_wait_for_trust(void **state) {
    (void)state;
    static const char *const commands[] = {"run moods", "sweep moods --over n=1,2", "verify", "prepare",
                                           "run moods --picture ptx"};
    shell(PROGRAMS "p; " PROGRAMS "q");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Ran ran = shell("echo y | XDG_CACHE_HOME=$PWD/cache cudalab %s --backend sim --lessons p", commands[i]);
        assert_int_equal(ran.code, 2);
        assert_has(ran.err, "--trust");
    }
    assert_int_not_equal(shell("ls cache/cudalab/sources").code, 0);
    assert_int_equal(shell("cudalab show moods --lessons p").code, 0);
    assert_int_equal(shell("cudalab " RIGHT "p --trust").code, 0);
    assert_int_equal(shell("cudalab " RIGHT "./p/").code, 0);
    assert_int_equal(shell("cudalab " RIGHT "q").code, 2);
    assert_int_equal(shell("cudalab new own; cp p/* own; cudalab " RIGHT "own").code, 0);
}

static void a_terminal_is_asked_once(void **state) {
    (void)state;
    shell("cp -r \"$ROOT/assets/pack\" p; cp \"$ROOT\"/tests/fixtures/program_lessons/* p; cp -r p q");
    start(140, 40, "--lessons p");
    see("✓ correct");
    press("n");
    see("Trust it from now on?");
    press("n");
    wait_until("Trust it from now on?", false);
    see("Not run");
    assert_int_equal(shell("cudalab " RIGHT "p").code, 2);
    press("r");
    see("Trust it from now on?");
    press("y");
    wait_until("Not run", false);
    quit_lab();
    assert_int_equal(shell("cudalab " RIGHT "p").code, 0);
    command("clear; cudalab " RIGHT "q; echo ended-$?");
    see("[y/N]");
    command("y");
    see("ended-0");
    assert_int_equal(shell("cudalab " RIGHT "q").code, 0);
}

static void the_open_lab_follows_the_files(void **state) {
    (void)state;
    shell("cudalab new p; cp p/01-saxpy.yaml sound");
    start(140, 40, "--lessons p --set n=777 --set block=64");
    see("All 777 elements match");
    shell("sed -i 's/^title: .*/title: Retitled/; s/^parameters:/&\\n  first: {min: 1, max: 9, default: 5}/' p/*.yaml");
    see("Retitled");
    assert_has(see("All 777 elements match"), "block 64");
    shell("sed -i 's/+ y/- y/' p/01-saxpy.cu");
    see("✗ wrong");
    shell("sed -i 's/+ y/- y/' p/01-saxpy.reference.cu; sed -i 's/relative/absolute/' p/*.yaml");
    wait_until("✗ wrong", false);
    see("✓ correct");
    shell("sed -i 's/^summary/sumary/' p/*.yaml");
    assert_has(see("01-saxpy.yaml:4: "), "broken");
    shell("cat sound >p/01-saxpy.yaml");
    assert_null(strstr(see("Scale and add"), "broken"));
    shell("mv p/01-saxpy.cu away");
    see("neither beside");
    shell("mkdir p/kernels && mv away p/kernels/01-saxpy.cu");
    wait_until("broken", false);
}

static void lessons_come_and_go_in_the_open_lab(void **state) {
    (void)state;
    shell("cudalab new p; sed 's/^title: .*/title: Newcomer/' p/01-saxpy.yaml >newcomer");
    start(140, 40, "--lessons p --set n=777");
    see("All 777 elements match");
    shell("mkdir p/a && cp newcomer p/a/new.yaml");
    assert_has(see("0 of 2 done"), "Scale and add");
    press("l");
    see("Newcomer");
    shell("rm -r p/a");
    wait_until("Newcomer", false);
    press("Enter");
    see("All 777 elements match");
    shell("mv p/01-saxpy.yaml away");
    see("is gone");
    shell("mv away p/01-saxpy.yaml");
    assert_has(wait_until("broken", false), "777");
    press("q");
    assert_terminal_restored("restored-0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_new_pack_verifies_wherever_it_lies, clear),
        cmocka_unit_test_teardown(new_overwrites_nothing, clear),
        cmocka_unit_test_teardown(the_guide_and_its_example_verify, clear),
        cmocka_unit_test_teardown(equal_ids_never_meet, clear),
        cmocka_unit_test_teardown(paths_stay_inside, clear),
        cmocka_unit_test_teardown(a_header_is_not_looked_for_in_the_current_folder, clear),
        cmocka_unit_test_teardown(programs_wait_for_trust, clear),
        cmocka_unit_test_teardown(a_terminal_is_asked_once, clear),
        cmocka_unit_test_teardown(the_open_lab_follows_the_files, clear),
        cmocka_unit_test_teardown(lessons_come_and_go_in_the_open_lab, clear),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
