// Grading all of a student's answers.
#include "base/json.h"
#include "tests/support/shell.h"

#define SOLUTION "p/01-saxpy.solution.cu"
#define CHECK "cudalab check --all --backend sim --lessons p "

// Two tracks, with one name in both and one that begins another.
static int make_pack(void **state) {
    return shell_open(state) || shell("cp -r \"$ROOT/assets/pack\" p; cd p; mkdir a b; for id in a/01-sum "
                                      "a/01-sum-twice a/02-scale b/02-scale; "
                                      "do cp 01-saxpy.yaml $id.yaml; done; rm 01-saxpy.yaml")
                                    .code;
}

static const json_t *mark(Ran ran, size_t index) {
    return json_array_get(json_object_get(ran.json, "results"), index);
}

static const char *statuses(Ran ran) {
    const char *all = "";
    for (size_t i = 0; mark(ran, i); i++)
        all = arena_format(shell_arena(), "%s%s%s", all, i ? " " : "", json_text_at(mark(ran, i), "status"));
    return all;
}

// `commands` fill the folder "in", with `put NAME` for the solution.
static Ran handed_in(const char *commands) {
    return shell("rm -rf in; mkdir in; put() { install -D " SOLUTION " \"in/$1\"; }; %s; " CHECK
                 "in --json --timeout 2",
                 commands);
}

static void answers_are_found_as_students_name_them(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"put a/01-sum.cu; put b/02-scale.cu", "passed missing missing passed"},
        {"put 01-sum-twice.cu; put a_02_Scale.CU", "missing passed passed missing"},
        {"put 'Ada L/hw 1/.local/share/cudalab/work/a/01-sum.cu'", "passed missing missing missing"},
        {"put lovelace_123_01-sum-twice-final.cu; put sum.cu.txt", "passed passed missing missing"},
        {"put work/packs/p-0123456789ab/a/01-sum.cu; mkdir in/work/a; echo x >in/work/a/01-sum.cu",
         "passed missing missing missing"},
        {"put 01-sum.cu; put x/01-sum.cu; sed -i '1s/^/\xef\xbb\xbf/; s/$/\\r/' in/01-sum.cu",
         "passed missing missing missing"},
        {"put 01-sum.cu; mkdir in/__MACOSX; for f in 01-sum.cu.backup-1 01-sum-old.cu ._01-sum.cu __MACOSX/01-sum.cu; "
         "do echo x >in/$f; done",
         "passed missing missing missing"},
        {"put 01-sum.cu; mkdir -p in/packs/other-0123456789ab; echo x >in/packs/other-0123456789ab/01-sum.cu",
         "ambiguous missing missing missing"},
        {"put 01-sum.cu; echo x >'in/01-sum (1).cu'; put 02-scale.cu", "ambiguous missing ambiguous ambiguous"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(statuses(handed_in(cases[i][0])), cases[i][1]);
}

static void a_copy_of_the_pack_is_no_answer_and_a_misnamed_file_is_listed(void **state) {
    (void)state;
    const char *check = "cudalab check --all in --backend sim --lessons \"$ROOT/assets/pack\"";
    Ran ran = shell("rm -rf in; mkdir in; cp -r \"$ROOT/assets/pack\" in; echo x >in/01-Saxpy.cpp; %s", check);
    assert_has(ran.out, "01-saxpy  missing");
    assert_has(ran.out, "Not taken as an answer: 01-Saxpy.cpp");
    assert_int_equal(shell("cp " SOLUTION " in/01-saxpy.cu; %s", check).code, 0);
    assert_int_equal(shell("mv in/01-saxpy.cu in/pack/01-saxpy.starter.cu; %s", check).code, 0);
}

static void the_table_gives_the_cause(void **state) {
    (void)state;
    handed_in("put 01-sum.cu; sed -i '1i int x' in/01-sum.cu; put 01-sum-twice.cu; "
              "sed -i 's/out\\[i\\] =/out[0] =/' in/01-sum-twice.cu");
    const char *table = shell(CHECK "in").out;
    assert_has(table, "): error: ");
    assert_has(table, "writes out[0]");
    assert_has(shell(CHECK "in --csv").out, "writes out[0]");
}

static void one_bad_answer_hinders_no_other(void **state) {
    (void)state;
    Ran ran = handed_in(
        "put a/01-sum.cu; put a/01-sum-twice.cu; put a/02-scale.cu; put b/02-scale.cu; put notes.cu; "
        "sed -i 's/i += .*)/i += 0) *(volatile float *)out = 1,/' in/a/01-sum.cu; echo 'int x' >in/a/01-sum-twice.cu; "
        "sed 's/i < n/n > i/' p/*.starter.cu >in/a/02-scale.cu");
    assert_int_equal(ran.code, 1);
    assert_string_equal(statuses(ran), "failed failed failed passed");
    assert_string_equal(json_text_at(mark(ran, 0), "reason"), "hang");
    assert_string_equal(json_text_at(mark(ran, 1), "reason"), "compile");
    assert_int_equal(json_number_at(mark(ran, 2), "failed_case"), 3);
    assert_int_equal(json_number_at(ran.json, "passed"), 1);
    assert_string_equal(json_string_value(json_array_get(json_object_get(ran.json, "unused_files"), 0)), "notes.cu");
    assert_int_not_equal(shell("ls cudalab/progress.json cudalab/work").code, 0);
}

static void what_cannot_be_graded_says_why(void **state) {
    (void)state;
    Ran ran = handed_in("ln -s ../" SOLUTION " in/01-sum.cu; mkfifo in/01-sum-twice.cu; ln -s . in/loop; "
                        "put ada/a/02-scale.cu; put bob/a/02-scale.cu; echo // >>in/bob/a/02-scale.cu");
    assert_int_equal(ran.code, 2);
    assert_string_equal(statuses(ran), "unreadable unreadable ambiguous missing");
    assert_has(json_text_at(mark(ran, 2), "message"), "ada/a/02-scale.cu, bob/a/02-scale.cu");
    assert_has(shell("touch in.zip; " CHECK "in.zip").err, "Unpack it first");
    assert_int_equal(shell(CHECK "nowhere").code, 2);
    assert_int_equal(shell(CHECK "--json --csv").code, 2);
}

static void text_stays_text(void **state) {
    (void)state;
    shell("install -D " SOLUTION " \"=1+1/$(printf '\\033')[2J/01-sum.cu\"");
    Ran csv = shell(CHECK "=1+1 --csv"), table = shell(CHECK "=1+1");
    assert_has(csv.out, "folder,lesson,status,passed,reason,failed_case,cases,file,message\r\n");
    assert_has(csv.out, "'=1+1,a/01-sum,passed,1,,,3,'=1+1/");
    assert_has(table.out, "1 of 4 passed");
    assert_true(!strchr(csv.out, '\033') && !strchr(table.out, '\033'));
}

static void the_own_workspace_is_graded_in_place(void **state) {
    (void)state;
    assert_string_equal(statuses(shell(CHECK "--json")), "missing missing missing missing");
    shell("for id in a/01-sum a/01-sum-twice a/02-scale b/02-scale; do "
          "VISUAL='cp " SOLUTION "' cudalab edit $id --lessons p; done");
    assert_int_equal(shell(CHECK "--json").code, 0);
    assert_int_equal(shell(CHECK "cudalab").code, 0);
    assert_null(strstr(shell("cudalab list --lessons p").out, "✓"));
    shell("install -D \"$ROOT/kernels/italian/03-transpose.solution.cu\" cudalab/work/italian/03-transpose.cu");
    assert_has(shell("cudalab check --all cudalab --backend sim").out, "\n1 of ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_found_as_students_name_them),
        cmocka_unit_test(a_copy_of_the_pack_is_no_answer_and_a_misnamed_file_is_listed),
        cmocka_unit_test(the_table_gives_the_cause),
        cmocka_unit_test(one_bad_answer_hinders_no_other),
        cmocka_unit_test(what_cannot_be_graded_says_why),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(the_own_workspace_is_graded_in_place),
    };
    return cmocka_run_group_tests(tests, make_pack, shell_close);
}
