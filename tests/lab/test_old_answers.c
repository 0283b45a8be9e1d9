// A pack's answers at work/ID.cu are moved into the pack's own folder.
#include "tests/support/tmux.h"

#define OLD "cudalab/work/01-saxpy.cu"
#define NEW "cudalab/work/packs/p-*/01-saxpy.cu"

static int store_old_work(void **state) {
    (void)state;
    shell_write("cudalab/progress.json",
                "{\"format\": 1, \"lessons\": {\"italian/01-vector-sum\": {\"hints\": 1}, "
                "\"01-saxpy\": {\"done\": true, \"hints\": 2, \"sim_settings\": {\"n\": \"777\"}}}}");
    return shell("cudalab new p && mkdir cudalab/work && cp p/*.solution.cu " OLD " && echo one >" OLD
                 ".backup-1 && echo ten >" OLD ".backup-10")
        .code;
}

static int clear(void **state) {
    (void)state;
    close_terminal();
    return shell("chmod -R u+w .; rm -rf ./*").code;
}

// With the packs' marks left out.
static const char *files(void) {
    return shell("cd cudalab/work; find * ! -type d | sed -E 's/-[0-9a-f]{12}//' | sort | xargs").out;
}

static const char *progress(void) {
    return shell("tr -d ' \\n\"' <cudalab/progress.json | sed -E 's/-[0-9a-f]{12}//g'").out;
}

static void assert_nothing_moved(void) {
    assert_string_equal(files(), "01-saxpy.cu 01-saxpy.cu.backup-1 01-saxpy.cu.backup-10\n");
    assert_has(progress(), ",01-saxpy:{done:true,hints:2,");
}

static void the_answer_moves_once_with_its_backups_and_progress(void **state) {
    (void)state;
    assert_has(shell("cudalab list --lessons p").err, "Your answer to 01-saxpy has moved to /");
    assert_string_equal(files(), "packs/p/01-saxpy.cu packs/p/01-saxpy.cu.backup-1 packs/p/01-saxpy.cu.backup-10\n");
    assert_string_equal(shell("cmp p/*.solution.cu " NEW " && cat " NEW ".backup-1 " NEW ".backup-10").out,
                        "one\nten\n");
    assert_string_equal(progress(), "{format:1,lessons:{italian/01-vector-sum:{hints:1},"
                                    "packs/p/01-saxpy:{done:true,hints:2,sim_settings:{n:777}}}}");
    Ran ran = shell("cudalab check saxpy --lessons p --backend sim");
    assert_int_equal(ran.code, 0);
    assert_null(strstr(ran.err, "moved"));
    assert_null(strstr(shell("cudalab new q >&2; cudalab list --lessons q").out, "✓"));
}

static void nothing_is_overwritten(void **state) {
    (void)state;
    shell("mv " OLD
          " away; VISUAL=true cudalab edit saxpy --lessons p; cudalab hint saxpy --lessons p --solution --yes; "
          "cudalab hint saxpy --lessons p; echo newer >$(echo " NEW "); mv away " OLD);
    assert_string_equal(shell("cudalab list --lessons p >&2; cat " NEW "; cmp p/*.solution.cu " OLD " 2>&1").out,
                        "newer\n");
    assert_has(progress(), "{01-saxpy:{done:true,hints:2,");
    shell("mv " NEW " $(echo " NEW ").backup-1; cudalab list --lessons p");
    assert_string_equal(shell("cat " NEW ".backup-1 " NEW ".backup-2 " NEW ".backup-10").out, "newer\none\nten\n");
    assert_has(progress(), "packs/p/01-saxpy:{done:true,hints:2,sim_settings:{n:777},solution_seen:true}");
}

static void no_other_lesson_takes_it(void **state) {
    (void)state;
    shell("cp -r p other; sed -i 's/saxpy_any/scale/' other/*.*; cp -r p bare; sed -i '/^exercise:/,$d' bare/*.yaml");
    assert_int_equal(shell("cudalab list --lessons other && cudalab list --lessons bare && cudalab list").code, 0);
    assert_int_equal(shell("cudalab show saxpy --lessons p").code, 0);
    assert_has(shell("mkdir in; cudalab check --all in --lessons p --backend sim --csv").out, "missing");
    assert_nothing_moved();
    shell("mkdir -p copy/italian cudalab/work/italian; cp \"$ROOT/lessons/italian/01-vector-sum.yaml\" copy/italian; "
          "echo mine >cudalab/work/italian/01-vector-sum.cu");
    assert_string_equal(shell("cudalab list --lessons copy >&2 && cat cudalab/work/italian/*").out, "mine\n");
}

static void an_answer_with_renamed_kernels_is_known_by_its_task(void **state) {
    (void)state;
    shell("sed -i 's/`saxpy_any`/the kernel/' p/*.yaml; rm " OLD "; VISUAL=true cudalab edit saxpy --lessons p; "
          "sed s/saxpy_any/mine/ " NEW " >" OLD "; rm " NEW);
    assert_has(shell("cudalab list --lessons p; cat " NEW).out, "void mine(");
}

static void a_relative_link_still_leads_to_its_file(void **state) {
    (void)state;
    shell("mv " OLD " kept.cu; ln -s ../../kept.cu " OLD "; cudalab list --lessons p");
    assert_int_equal(shell("test kept.cu -ef " NEW " && test ! -L " OLD).code, 0);
}

static void a_move_that_fails_is_finished_later(void **state) {
    (void)state;
    shell("chmod a-w cudalab");
    Ran ran = shell("VISUAL=true %scudalab edit saxpy --lessons p", shell_unprivileged());
    assert_int_equal(ran.code, 3);
    assert_has(ran.err, "Permission denied");
    assert_nothing_moved();
    shell("chmod u+w cudalab; chmod a-w cudalab/work");
    ran = shell("VISUAL=true %scudalab edit saxpy --lessons p", shell_unprivileged());
    assert_int_equal(ran.code, 3);
    assert_has(ran.err, "cannot be moved to");
    assert_has(shell("chmod u+w cudalab/work; cudalab list --lessons p").out, "✓");
    assert_string_equal(files(), "packs/p/01-saxpy.cu packs/p/01-saxpy.cu.backup-1 packs/p/01-saxpy.cu.backup-10\n");
}

static void a_lesson_that_comes_while_the_lab_is_open_gets_its_answer(void **state) {
    (void)state;
    shell("mv p/01-saxpy.yaml p/00-first.yaml");
    start(80, 24, "first --lessons p --backend sim");
    see("✓ correct");
    shell("cp p/00-first.yaml p/01-saxpy.yaml");
    shell_await("cmp p/*.solution.cu " NEW);
    assert_has(progress(), "packs/p/01-saxpy:{done:true,hints:2,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_answer_moves_once_with_its_backups_and_progress, store_old_work, clear),
        cmocka_unit_test_setup_teardown(nothing_is_overwritten, store_old_work, clear),
        cmocka_unit_test_setup_teardown(no_other_lesson_takes_it, store_old_work, clear),
        cmocka_unit_test_setup_teardown(an_answer_with_renamed_kernels_is_known_by_its_task, store_old_work, clear),
        cmocka_unit_test_setup_teardown(a_relative_link_still_leads_to_its_file, store_old_work, clear),
        cmocka_unit_test_setup_teardown(a_move_that_fails_is_finished_later, store_old_work, clear),
        cmocka_unit_test_setup_teardown(a_lesson_that_comes_while_the_lab_is_open_gets_its_answer, store_old_work,
                                        clear),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
