// The shipped translations, and how a language is chosen.
#include "base/json.h"
#include "tests/support/tmux.h"

#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *code, *track;
} languages[] = {{"tr", "turkish"}, {"it", "italian"}, {"sk", "slovak"}, {"sl", "slovenian"}, {"ru", "russian"}};

static int compare_words(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Its code, the targets of its links and its numbers, sorted.
static const char *fixed_parts(const char *text) {
    const char **parts = NULL, *all = "";
    int count = 0;
    for (size_t length = 0; *text; text += length ? length : 1) {
        length = *text == '`' && strchr(text + 1, '`') ? strcspn(text + 1, "`") + 2
                 : text_starts(text, "](")             ? strcspn(text, ")")
                                                       : strspn(text, "0123456789");
        if (length)
            *ARENA_PUSH(shell_arena(), parts, count) = arena_copy(shell_arena(), text, length);
    }
    if (count)
        qsort((void *)parts, (size_t)count, sizeof *parts, compare_words);
    for (int i = 0; i < count; i++)
        all = arena_format(shell_arena(), "%s %s", all, parts[i]);
    return all;
}

// Each entry as a line for its English and a line for its translation.
static char *pairs_of(const char *catalogue) {
    return arena_string(shell_arena(),
                        shell("msgattrib --translated --no-fuzzy --no-wrap \"$ROOT/po/%s.po\" | sed '1,/^$/d' | "
                              "awk '/^msg/ { sub(/^[a-z]* /, \"\"); printf \"%%s%%s\", n++ ? \"\\n\" : \"\", $0 } "
                              "/^\"/ { printf \"%%s\", $0 }'",
                              catalogue)
                            .out);
}

static void lessons_keep_their_code_and_numbers(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        int count = 0;
        for (char *rest = pairs_of(arena_format(shell_arena(), "course/%s", languages[i].code)); rest; count++) {
            const char *original = strsep(&rest, "\n"), *own = strsep(&rest, "\n");
            if (!own || !text_is(fixed_parts(original), fixed_parts(own)))
                fail_msg("%s: %s\nhas other code or numbers than %s", languages[i].code, own ? own : "", original);
        }
        assert_true(count > 100);
    }
}

static void blocks_of_code_stay_as_they_are(void **state) {
    (void)state;
    const char *original = shell("cudalab show slovak/01").out, *own = shell("cudalab show slovak/01 --lang sk").out;
    assert_has(original, "A histogram counts");
    assert_null(strstr(own, "A histogram counts"));
    assert_has(own, "counts[values[i]] += 1;");
    assert_has(own, "vlákno A    vlákno B");
}

static void formats_keep_their_arguments_and_hints_their_keys(void **state) {
    (void)state;
    assert_int_equal(shell("xgettext --from-code=UTF-8 -k -kHINT -o hints.pot $(find \"$ROOT/tui\" -name '*.c')").code,
                     0);
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        const char *code = languages[i].code;
        Ran ran = shell("msgfmt --check -o /dev/null \"$ROOT/po/%s.po\"", code);
        assert_string_equal(ran.err, "");
        assert_int_equal(ran.code, 0);
        ran = shell(
            "msgmerge -qN --no-wrap \"$ROOT/po/%s.po\" hints.pot | msgattrib --translated --no-obsolete --no-wrap | "
            "awk '/^msgid / { key = $2 } /^msgstr / && key != \"\\\"\\\"\" { print $2 == key ? \"same\" : $0 }' | uniq",
            code);
        assert_string_equal(ran.out, "same\n");
    }
}

// A few paragraphs may wait for their translation, since English changes first.
static void the_interface_and_each_track_are_translated(void **state) {
    (void)state;
    assert_int_equal(shell("\"$ROOT/scripts/pot.sh\" all.pot").code, 0);
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        const char *code = languages[i].code;
        Ran ran = shell(
            "cudalab template %s >own.pot; count() { msgmerge -qN \"$ROOT/po/$1.po\" $2 | msgattrib --no-obsolete $3 | "
            "grep -c '^msgid '; }; echo [$(count %s all.pot --translated), $(count %s all.pot), "
            "$(count course/%s own.pot --translated), $(count course/%s own.pot)]",
            languages[i].track, code, code, code, code);
        for (size_t k = 0; k < 4; k += 2)
            if (json_number_value(json_array_get(ran.json, k)) <
                    0.9 * json_number_value(json_array_get(ran.json, k + 1)) ||
                !ran.json)
                fail_msg("%s: run `make po`, and translate what is new: %s%s", code, ran.out, ran.err);
    }
}

static void the_language_follows_the_option_the_file_and_the_locale(void **state) {
    (void)state;
    const char *original = shell("cudalab --help").out, *turkish = shell("cudalab --help --lang tr").out;
    assert_string_not_equal(turkish, original);
    assert_string_equal(shell("LC_ALL=tr_TR.UTF-8 cudalab --help").out, turkish);
    assert_string_equal(shell("LC_ALL=tr_TR.UTF-8 cudalab --help --lang en").out, original);
    assert_string_equal(shell("LANGUAGE=it cudalab --help --lang tr_TR").out, turkish);
    assert_string_equal(
        shell("mkdir -p cudalab; echo 'lang: tr' >cudalab/settings.yaml; LANGUAGE=it cudalab --help").out, turkish);
    assert_string_equal(shell("cudalab --help --lang en").out, original);
    assert_has(shell("echo 'lang: Klingon' >cudalab/settings.yaml; cudalab list; rm cudalab/settings.yaml").err,
               "settings.yaml:1: ");
    assert_has(shell("cudalab list --lang xx").err, "The languages are: en it ru sk sl tr");
    assert_string_equal(shell("cudalab list --json --lang tr").out, shell("cudalab list --json").out);
}

static void a_far_workers_findings_are_in_the_readers_language(void **state) {
    (void)state;
    const char *run =
        "cudalab run luck --lessons \"$ROOT/tests/fixtures/analysed_lessons\" --backend sim --variant past";
    const char *own = shell("%s --lang ru --remote 'env -u LANGUAGE cudalab worker'", run).out;
    assert_has(shell("%s", run).out, "past its end");
    assert_has(own, "in[4096]");
    assert_null(strstr(own, "past its end"));
}

static void a_changed_paragraph_is_english_and_verify_says_so(void **state) {
    (void)state;
    const char *own = shell("mkdir -p own; sed 's/A histogram counts how often/A histogram tells how often/' "
                            "\"$ROOT\"/lessons/slovak/01*.yaml >own/01.yaml; cudalab show 01 --lessons own --lang sk")
                          .out;
    assert_has(own, "A histogram tells how often");
    assert_null(strstr(own, "Merging costs"));
    Ran ran =
        shell("mkdir -p locale/xx/LC_MESSAGES; cp -r \"$ROOT/assets/pack\" p; cudalab template --lessons p | msgen - | "
              "msgfmt -o locale/xx/LC_MESSAGES/course.mo -; cp locale/xx/LC_MESSAGES/course.mo "
              "locale/xx/LC_MESSAGES/cudalab.mo; "
              "sed -i 's/Turn the `if`/Change the `if`/' p/01-saxpy.yaml; "
              "CUDALAB_LOCALE_DIR=$PWD/locale cudalab verify --lessons p --backend sim");
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "\"Change the `if` into");
    assert_null(strstr(strstr(ran.out, "stays English") + 1, "stays English"));
}

// The bottom line has its last key, and no word of the interface is cut off.
static bool fits(const char *shown) {
    const char *footer = shown + strlen(shown) - 1;
    while (footer > shown && footer[-1] != '\n')
        footer--;
    return strstr(footer, " q ") && !strstr(shown, "… ┃") && !strstr(shown, "… │") && !strstr(shown, "…┓") &&
           !strstr(shown, "…┐");
}

// Words about a run that is under way may end in dots too, and then pass.
static void press_and_look(const char *code, const char *keys) {
    enum { TRIES = 300, PAUSE_MICROSECONDS = 100000 };
    const char *before = screen();
    press(keys);
    wait_until(before, false);
    for (int tries = 0; !fits(screen()); usleep(PAUSE_MICROSECONDS))
        if (++tries == TRIES) {
            fputs(screen(), stderr);
            fail_msg("this does not fit in the language %s", code);
        }
}

static void each_languages_screens_fit(void **state) {
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        const char *code = languages[i].code;
        start_until(80, 24, arena_format(shell_arena(), "italian/01 --set n=1000 --lang %s", code), "✓");
        wait_until(" Esc ", false); // or a result that comes would pass for what a key has done
        for (const char *const *keys =
                 (const char *[]){"Tab", "t", "'?'", "Space", "Space", "q", "P", "Tab", "Tab", "Space", NULL};
             *keys; keys++)
            press_and_look(code, *keys);
        stop(state);
    }
}

static void a_key_changes_the_language_and_search_ignores_accents(void **state) {
    (void)state;
    start(80, 24, "italian/01 --set n=1000");
    see("Theory");
    press("A");
    see("Somma di vettori");
    press("A A A A");
    press("/");
    press("-l 'SINIR DISI eris'");
    assert_has(see("DISI eris"), "Sınır dışı erişimler");
    assert_null(strstr(strchr(screen(), '\n'), "italian/"));
    press("Escape");
    see("italian/");
    press("/");
    press("-l 'onek top'");
    assert_has(see("onek top"), "patterns/04");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lessons_keep_their_code_and_numbers),
        cmocka_unit_test(blocks_of_code_stay_as_they_are),
        cmocka_unit_test(formats_keep_their_arguments_and_hints_their_keys),
        cmocka_unit_test(the_interface_and_each_track_are_translated),
        cmocka_unit_test(the_language_follows_the_option_the_file_and_the_locale),
        cmocka_unit_test(a_far_workers_findings_are_in_the_readers_language),
        cmocka_unit_test(a_changed_paragraph_is_english_and_verify_says_so),
        cmocka_unit_test_teardown(each_languages_screens_fit, stop),
        cmocka_unit_test_teardown(a_key_changes_the_language_and_search_ignores_accents, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
