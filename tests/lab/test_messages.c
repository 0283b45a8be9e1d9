// The template for translators, and the lab in a language that has a catalogue.
#include "base/json.h"
#include "tests/support/shell.h"

#define LUCK "run luck --lessons \"$ROOT/tests/fixtures/analysed_lessons\" --backend sim"

static Ran translated(const char *arguments) {
    return shell("LC_ALL= LC_CTYPE=C.UTF-8 LC_MESSAGES=xx_XX.UTF-8 CUDALAB_LOCALE_DIR=$PWD/catalogues cudalab %s",
                 arguments);
}

static void assert_silent(Ran ran) {
    assert_string_equal(ran.err, "");
    assert_string_equal(ran.out, "");
    assert_int_equal(ran.code, 0);
}

static int install_language(void **state) {
    return shell_open(state) ||
           shell("mkdir -p catalogues/xx/LC_MESSAGES && "
                 "msgfmt -c -o catalogues/xx/LC_MESSAGES/cudalab.mo \"$ROOT/tests/fixtures/catalog/xx.po\"")
               .code;
}

static void the_template_is_clean(void **state) {
    (void)state;
    assert_silent(shell("\"$ROOT/scripts/pot.sh\" all.pot"));
    assert_int_equal(shell("msginit --no-translator --locale en.UTF-8 -i all.pot -o en.po").code, 0);
    assert_silent(shell("msgfmt -c -o en.mo en.po"));
    // Such a space is left where a sentence is glued together, or where xgettext stops at a macro.
    assert_silent(shell("msggrep --msgid -E -e '^ | $' all.pot"));
}

static void a_finding_is_translated_but_not_in_json(void **state) {
    (void)state;
    const char *shown = translated(LUCK " --variant past").out;
    assert_has(shown, "in[4096] IS RËAD BY thread 0 of block 0");
    assert_has(shown, "4,096 (MANY)");
    assert_has(shown, "guard the access");
    Ran ran = translated(LUCK " --variant past --json");
    const json_t *finding = json_array_get(json_object_get(result_of(ran, "past"), "findings"), 0);
    assert_non_null(strstr(json_text_at(finding, "message"), "thread 0 of block 0 reads in[4096], past its end"));
    assert_string_equal(ran.out, shell("cudalab " LUCK " --variant past --json").out);
}

static void an_error_is_translated_but_not_in_json(void **state) {
    (void)state;
    assert_has(translated(LUCK " --variant plain --set block=2048").out,
               "1024 ALONG x IS THE MOST, AND BLOCK 2048 HAS 2048 ALONG x");
    Ran ran = translated(LUCK " --variant plain --set block=2048 --json");
    assert_string_equal(json_text_at(result_of(ran, "plain"), "message"),
                        "block 2048 is refused: x is 2048, and the limit is 1024 threads along x");
    assert_string_equal(translated(LUCK " --variant plian").err, "cudalab: plain, NOT plian: STRANGE VARIANT\n");
}

static void a_programs_finding_is_translated_but_not_in_its_report(void **state) {
    (void)state;
    shell_write("twice.cu", "int main() { int *data; cudaMalloc(&data, 8);\ncudaFree(data);\ncudaFree(data); }\n");
    assert_has(translated("exec twice.cu --backend sim --report r.json").err,
               "data, which was freed on line 2 of twice.cu. ONCE IS ENOUGH.");
    const json_t *finding = json_array_get(json_object_get(shell("cat r.json").json, "findings"), 0);
    assert_non_null(strstr(json_text_at(finding, "message"), "line 2 of twice.cu. Free it only once"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_template_is_clean),
        cmocka_unit_test(a_finding_is_translated_but_not_in_json),
        cmocka_unit_test(an_error_is_translated_but_not_in_json),
        cmocka_unit_test(a_programs_finding_is_translated_but_not_in_its_report),
    };
    return cmocka_run_group_tests(tests, install_language, shell_close);
}
