// cudalab grade and cudalab handout.
#include "base/json.h"
#include "tests/support/shell.h"

#define GRADE "cudalab grade --backend sim --lessons p "
#define BOM "\xef\xbb\xbf"

// Beside the solution: the same with other names, another right answer, one thread that does all, and a wrong one.
static int make_pack(void **state) {
    return shell_open(state) ||
           shell(
               "cp -r \"$ROOT/assets/pack\" p; cp p/01-saxpy.yaml p/02-again.yaml; cp p/01-saxpy.solution.cu right.cu; "
               "sed 's/\\bi\\b/k/g; s/\\bout\\b/sums/g; 1i // mine' right.cu | tr -s ' ' >renamed.cu; "
               "sed 's/a \\* x.i. + y.i./y[i] + a * x[i]/' right.cu >other.cu; "
               "sed 's/for (.*/if (!blockIdx.x \\&\\& !threadIdx.x) for (int i = 0; i < n; i++)/' right.cu >serial.cu; "
               "sed 's/+ y.i./- y[i]/' right.cu >wrong.cu")
               .code;
}

// `commands` fill the folder "c", with `put SOURCE NAME`, and `pack ARCHIVE SOURCE NAME`.
static Ran graded(const char *commands, const char *arguments) {
    return shell("rm -rf c c-feedback; mkdir c; put() { install -D \"$1\" \"c/$2\"; }; "
                 "pack() { rm -rf t; install -D \"$2\" \"t/$3\"; mkdir -p \"$(dirname \"c/$1\")\"; case $1 in "
                 "*.zip) (cd t; zip -qr \"../c/$1\" .);; *) tar -C t -caf \"c/$1\" .;; esac; }; %s; " GRADE "%s",
                 commands, arguments);
}

static void each_student_gets_a_row_and_feedback(void **state) {
    (void)state;
    Ran ran =
        graded("put right.cu 'Ayşe Işık/01-saxpy.cu'; put serial.cu 'Ayşe Işık/hw/02-again.cu'; "
               "pack Ľubica.zip renamed.cu 01-saxpy.cu; pack Дмитрий.tar.gz wrong.cu x/01-saxpy.cu; "
               "put p/01-saxpy.starter.cu '=1+1/01-saxpy.cu'; put other.cu b/02-again.cu; put other.cu a/02-again.cu",
               "c --csv");
    assert_int_equal(ran.code, 0);
    assert_string_equal(ran.out, BOM "student,01-saxpy,02-again,total\r\n'=1+1,0,0,0\r\nAyşe Işık,1,0.5,1.5\r\n"
                                     "a,0,1,1\r\nb,0,1,1\r\nĽubica,1,0,1\r\nДмитрий,0,0,0\r\n");
    assert_has(ran.err, "01-saxpy, the same as the solution apart from names and layout: Ayşe Işık and Ľubica");
    assert_has(ran.err, "02-again, the same as each other apart from names and layout: a and b");
    const char *feedback = shell("cat 'c-feedback/Ayşe Işık.txt'").out;
    assert_has(feedback, "Total: 1.5 of 2");
    assert_has(feedback, "Spread the work over the threads");
    assert_has(feedback, "(hw/02-again.cu)");
    assert_null(strstr(feedback, "Ľubica"));
    assert_has(shell(GRADE "c --only 02-again --partial 0.25").out, "Ayşe Işık 0.25   0.25");
}

static void exports_of_moodle_and_canvas_are_read(void **state) {
    (void)state;
    const char *expected = BOM "student,01-saxpy,total\r\nAna Novak (11),1,1\r\nAna Novak (12),0,0\r\nZoë,1,1\r\n"
                               "doejane,1,1\r\nroejohn,0.5,0.5\r\n";
    Ran ran =
        graded("put right.cu 'Ana Novak_11_assignsubmission_file/01-saxpy.cu'; "
               "pack 'Ana Novak_12_assignsubmission_file_/work.zip' wrong.cu 01-saxpy.cu; "
               "put right.cu 'Zoe\xcc\x88_13_assignsubmission_file_01-saxpy.cu'; "
               "put right.cu doejane_LATE_71_901_01-saxpy-1.cu; pack roejohn_72_902_hw.zip serial.cu 01-saxpy.cu; "
               "put right.cu 01-saxpy.cu",
               "c --csv --only 01-saxpy");
    assert_string_equal(ran.out, expected);
    assert_has(ran.err, "Not taken as a student: 01-saxpy.cu");
    assert_string_equal(shell("cd c; zip -qr ../export.zip .; cd ..; " GRADE "export.zip --csv --only 01-saxpy").out,
                        expected);
    assert_string_equal(shell("mkdir -p z; tar -czf z/c.tgz c; " GRADE "z/c.tgz --csv --only 01-saxpy").out, expected);
    assert_int_equal(shell("test -s export-feedback/doejane.txt").code, 0);
}

static void an_export_loses_no_student(void **state) {
    (void)state;
    const char *expected =
        BOM "student,01-saxpy,total\r\n%84%A0,1,1\r\n%85%A2,0,0\r\nAna,0,0\r\ndoejane,0,0\r\nidle,0,0\r\n";
    Ran ran = graded("put right.cu '\x84\xa0/01-saxpy.cu'; put wrong.cu '\x85\xa2/01-saxpy.cu'; mkdir c/idle; "
                     "put right.cu Ana_1_assignsubmission_onlinetext/a/text.html; put right.cu doejane_7_9_report.pdf",
                     "c --csv --only 01-saxpy");
    assert_string_equal(ran.out, expected);
    assert_has(ran.err, "Some names are not UTF-8");
    assert_string_equal(shell("tar -C c -cf all.tar .; " GRADE "all.tar --csv --only 01-saxpy").out, expected);
    assert_string_equal(shell("mkdir -p z; tar -cf z/c.tar c; " GRADE "z/c.tar --csv --only 01-saxpy").out, expected);
}

static void a_bad_submission_gets_no_mark_and_stops_nobody(void **state) {
    (void)state;
    Ran ran = graded("put right.cu good/01-saxpy.cu; echo garbage >c/broken.zip; "
                     "tar -Pcf c/escapes.tar --transform 's|^|../../../../../../..'\"$PWD\"'/escaped/|' right.cu; "
                     "mkdir c/link; ln -s \"$PWD/right.cu\" c/link/01-saxpy.cu; tar -C c/link -cf c/linked.tar .; "
                     "truncate -s 300M huge; echo x >>huge; tar -Sczf c/huge.tgz huge; rm huge; "
                     "put right.cu two/01-saxpy.cu; put wrong.cu two/x/01-saxpy.cu; put /bin/true binary/01-saxpy.cu",
                     "c --csv --only 01-saxpy");
    assert_int_equal(ran.code, 2);
    assert_string_equal(ran.out, BOM "student,01-saxpy,total\r\nbinary,0,0\r\nbroken,,\r\nescapes,,\r\ngood,1,1\r\n"
                                     "huge,,\r\nlink,,\r\nlinked,,\r\ntwo,,\r\n");
    for (const char *const *cause =
             (const char *[]){"archive cannot be read", "leads out of the archive", "beyond the limits", "is a link",
                              "2 files may be the answer", NULL};
         *cause; cause++)
        assert_has(ran.err, *cause);
    assert_int_equal(shell("test -e escaped").code, 1);
}

// A failure names its seed, which is fresh in each run that is made.
static void marks_are_kept_for_the_next_run_and_so_are_edits(void **state) {
    (void)state;
    const char *first = graded("put wrong.cu ada/01-saxpy.cu", "c --json --only 01-saxpy --anew").out;
    assert_has(first, "--seed");
    assert_string_equal(shell("echo 'See me.' >>c-feedback/ada.txt; " GRADE "c --json --only 01-saxpy").out, first);
    assert_has(shell("cat c-feedback/ada.txt.backup-1").out, "See me.");
    assert_has(shell("cp right.cu c/ada/01-saxpy.cu; " GRADE "c --csv --only 01-saxpy").out, "ada,1,1");
    assert_string_equal(shell("ls c-feedback").out, "ada.txt\nada.txt.backup-1\nresults.json\n");
}

static void a_workbook_keeps_names_as_text_and_scores_as_numbers(void **state) {
    (void)state;
    Ran ran = graded("put right.cu 007/01-saxpy.cu; put serial.cu '=Ş&<Д/01-saxpy.cu'; echo x >c/1e5.zip",
                     "c --csv --only 01-saxpy");
    assert_string_equal(ran.out, BOM "student,01-saxpy,total\r\n'007,1,1\r\n'1e5,,\r\n'=Ş&<Д,0.5,0.5\r\n");
    shell(GRADE "c --only 01-saxpy --xlsx m.xlsx");
    shell_write("cells.py", "import xml.etree.ElementTree as tree, zipfile\n"
                            "book = zipfile.ZipFile('m.xlsx')\n"
                            "parts = {name: tree.parse(book.open(name)) for name in book.namelist()}\n"
                            "for row in parts['xl/worksheets/sheet1.xml'].iterfind('.//{*}row'):\n"
                            "    print(*(cell.get('t', 'n')[0] + ':' + ''.join(cell.itertext()) for cell in row))\n");
    assert_string_equal(shell("python3 cells.py").out,
                        "i:student i:01-saxpy i:total\ni:007 n:1 n:1\ni:1e5 n: n:\ni:=Ş&<Д n:0.5 n:0.5\n");
    assert_string_equal(shell(GRADE "c --xlsx m.xlsx >out.txt; ls m.*").out, "m.xlsx\n");
    assert_string_equal(shell("echo >>m.xlsx; " GRADE "c --xlsx m.xlsx >out.txt; ls m.*").out,
                        "m.xlsx\nm.xlsx.backup-1\n");
}

static void gradescope_gets_its_results(void **state) {
    (void)state;
    assert_int_equal(graded("put right.cu 01-saxpy.cu; put serial.cu 02-again.cu", "c --gradescope r.json").code, 0);
    const json_t *results = shell("cat r.json").json, *second = json_array_get(json_object_get(results, "tests"), 1);
    assert_true(json_number_at(results, "score") == 1.5 && json_number_at(second, "score") == 0.5);
    assert_string_equal(json_text_at(second, "name"), "02-again");
    assert_has(json_text_at(second, "output"), "Spread the work");
}

static void what_is_no_class_is_refused(void **state) {
    (void)state;
    assert_has(graded("put right.cu 01-saxpy.cu", "c").err, "holds no student's folder");
    assert_has(graded("true", "nowhere").err, "no such folder or archive");
    assert_has(graded("true", "c --only 03").err, "no lesson is called");
    assert_int_equal(graded("true", "c --partial 2").code, 2);
}

static void a_handout_has_no_solution_and_grades_the_same(void **state) {
    (void)state;
    assert_int_equal(shell("cp right.cu p/old.cu; cudalab handout p out --backend sim; rm p/old.cu").code, 0);
    assert_string_equal(shell("grep -rl 'i += gridDim' out; find out -name '*solution*'").out, "");
    assert_int_equal(shell("cudalab check 01-saxpy --lessons out --backend sim --file other.cu").code, 0);
    assert_has(shell("cudalab check 01-saxpy --lessons out --backend sim --file serial.cu").out, "Spread the work");
    assert_has(shell("cudalab hint 01-saxpy --lessons out --solution").out, "The solution is withheld");
    assert_int_equal(shell("cudalab verify 01-saxpy --lessons out --backend sim").code, 0);
    assert_has(shell("cudalab handout p out").err, "already holds");
    assert_has(shell("cp -r p q; cp right.cu q/01-saxpy.cu; cudalab handout q leaks").err,
               "would give this exercise's solution away");
    assert_int_equal(shell("test -e leaks").code, 1);
}

static void a_bound_on_the_solutions_time_is_not_judged_on_another_gpu(void **state) {
    (void)state;
    assert_int_equal(shell("cp -r \"$ROOT/assets/pack\" timed; "
                           "echo '  require: [{on: sim, holds: time_ns <= 2 * solution.time_ns, because: Slow.}]' "
                           ">>timed/01-saxpy.yaml; cudalab handout timed timed-out --backend sim --profile h100")
                         .code,
                     0);
    const char *check = "cudalab check 01-saxpy --lessons timed-out --backend sim --file right.cu --profile";
    assert_int_equal(shell("%s h100", check).code, 0);
    Ran ran = shell("%s t4 2>&1", check);
    assert_int_equal(ran.code, ERROR_UNAVAILABLE);
    assert_has(ran.out, "the solution's time for another GPU");
}

// Its exercise has given parts, and output that must come from the device.
static void a_handout_of_a_program_grades_the_same(void **state) {
    (void)state;
    assert_int_equal(shell("mkdir -p own/turkish; cp \"$ROOT\"/lessons/turkish/06*.yaml own/06.yaml; "
                           "cp \"$ROOT\"/kernels/turkish/06* own/turkish; cudalab handout own given --trust")
                         .code,
                     0);
    Ran ran = shell(
        "for answer in \"$ROOT\"/tests/fixtures/answers/turkish/06*/*.cu; do "
        "reason=$(cudalab check 06 --lessons given --trust --backend sim --file \"$answer\" --json | "
        "sed -n 's/^  \"reason\": \"\\(.*\\)\",/fails as \\1/p'); "
        "[ \"// ${reason:-passes}\" = \"$(head -n 1 \"$answer\")\" ] && echo same || echo \"$answer\"; done | uniq");
    assert_string_equal(ran.out, "same\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_student_gets_a_row_and_feedback),
        cmocka_unit_test(exports_of_moodle_and_canvas_are_read),
        cmocka_unit_test(an_export_loses_no_student),
        cmocka_unit_test(a_bad_submission_gets_no_mark_and_stops_nobody),
        cmocka_unit_test(marks_are_kept_for_the_next_run_and_so_are_edits),
        cmocka_unit_test(a_workbook_keeps_names_as_text_and_scores_as_numbers),
        cmocka_unit_test(gradescope_gets_its_results),
        cmocka_unit_test(what_is_no_class_is_refused),
        cmocka_unit_test(a_handout_has_no_solution_and_grades_the_same),
        cmocka_unit_test(a_bound_on_the_solutions_time_is_not_judged_on_another_gpu),
        cmocka_unit_test(a_handout_of_a_program_grades_the_same),
    };
    return cmocka_run_group_tests(tests, make_pack, shell_close);
}
