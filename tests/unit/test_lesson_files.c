// Lesson files, sound and broken. Each case is one change to a small lesson.
#include "base/language.h"
#include "lesson/lesson.h"
#include "subject/plan.h"
#include "tests/support/shell.h"

#include <stdlib.h>

static const char sound[] = "format: 1\n"
                            "title: Copy\n"
                            "theory: Text.\n"
                            "source: copy.cu\n"
                            "parameters:\n"
                            "  n: {min: 1, max: 2^20, default: {gpu: 4096, sim: 1000}}\n"
                            "block: 256\n"
                            "grid: {cover: n}\n"
                            "buffers:\n"
                            "  in: {type: f32, count: n, fill: uniform}\n"
                            "  out: {type: f32, count: n}\n"
                            "variants:\n"
                            "  - name: plain\n"
                            "    steps:\n"
                            "      - {kernel: copy, args: [in, out, n]}\n"
                            "check: {reference: copy, inputs: [in], output: out}\n";

static bool load_changed(const char *from, const char *to, Lesson *lesson, Error *error) {
    Text text = {0};
    assert_non_null(strstr(sound, from));
    const char *rest = sound;
    for (const char *at; (at = strstr(rest, from)); rest = at + strlen(from))
        text_format(&text, "%.*s%s", (int)(at - rest), rest, to);
    text_add(&text, rest);
    shell_write("copy.yaml", text.data);
    shell_write("copy.cu", "// a kernel\n");
    text_free(&text);
    return lesson_load("copy.yaml", "copy", (const char *[]){NULL}, lesson, error);
}

static json_t *request_of(const char *from, const char *to) {
    Lesson lesson;
    Plan plan = {0};
    Error error;
    if (!load_changed(from, to, &lesson, &error) ||
        !plan_make(&(Settings){.subject = &lesson.subject, .target = ON_SIM}, lesson.subject.variants, &plan, &error))
        fail_msg("with \"%s\": %s", to, error_line(&error).text);
    lesson_free(&lesson);
    return plan.request;
}

static void files_as_people_save_them_give_the_same_plan(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\n", "\r\n"},
        {"\n", "  \n"},
        {"format", "\xef\xbb\xbf"
                   "format"},
        {"format", "---\n# a comment\nformat"},
        {"256", "\"256\""},
        {"256", "[256, 1]"},
        {"256", "256x1x1"},
        {"256", "256X1"},
        {"256", "256 × 1"},
        {"256", "0256"},
        {"256", "!!int 256"},
        {"\n", "\r"},
        {"\n", "\t\n"},
        {": ", ":\t"},
        {"format", "%YAML 1.1\n---\nformat"},
        {"format", "---\n---\nformat"},
        {"out}\n", "out}\n...\n"},
        {"block", "let: null\ntry: ~\nblock"},
        {"plain", "düz-16×16"},
        {"Text.", "It’s “fine”\u00a0here."},
        {"[in]", "in"},
        {"out}\n", "out}"},
        {"out}\n", "out}\n---\n"},
        {"cover: n", "cover: [n]"},
        {"in: {type: f32, count: n, fill: uniform}\n  out: {type: f32, count: n}",
         "out: &plain {type: f32, count: n}\n  unused: *plain\n  in: {<<: *plain, fill: uniform}"},
    };
    json_t *clean = request_of("Copy", "Copy");
    assert_int_equal(json_integer_value(json_array_get(
                         json_object_get(json_array_get(json_object_get(clean, "steps"), 0), "grid"), 0)),
                     4);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *request = request_of(cases[i][0], cases[i][1]);
        const json_t *step = json_array_get(json_object_get(request, "steps"), 0);
        for (const char *const *key = (const char *[]){"kernel", "grid", "block", "args", NULL}; *key; key++)
            assert_true(json_equal(json_object_get(step, *key),
                                   json_object_get(json_array_get(json_object_get(clean, "steps"), 0), *key)));
        assert_int_equal(json_array_size(json_object_get(request, "buffers")), 2);
        json_decref(request);
    }
    json_decref(clean);
}

static const struct {
    const char *from, *to;
    int line;
    const char *cause;
} breaks[] = {
    {"format: 1", "format: 2", 1, "reads format 1"},
    {"title: Copy\n", "", 1, "\"title\" is missing"},
    {"title", "titel", 2, "did you mean \"title\""},
    {"Copy", "Copy: all", 2, "in quotes"},
    {"Text.", "**Load** each", 3, "needs quotes"},
    {"Text.", "`n` is small", 3, "needs quotes"},
    {"Text.", "*Load each", 3, "needs quotes"},
    {"2^20", "1,000,000", 6, "a comma ends a number"},
    {"Copy", "Caf\xe9", 2, "UTF-8"},
    {"Text.", "Text.\ntheory: More.", 4, "given twice"},
    {"copy.cu", "none.cu", 4, "neither beside"},
    {"copy.cu", "../copy.cu", 4, "no \"..\""},
    {"  n:", "\tn:", 6, "with a tab"},
    {"sim: 1000", "sim: 0", 6, "from 1 to 2^20"},
    {", sim: 1000", "", 6, "\"sim\" is missing"},
    {"256", "2048", 7, "limit is 1024"},
    {"cover: n", "cover: m", 8, "unknown name \"m\""},
    {"cover: n", "cover: grid.x", 8, "unknown name"},
    {"uniform", "unifrom", 10, "did you mean \"uniform\""},
    {"out: {type: f32", "out: {type: float", 11, "the choices are f32"},
    {"  out:", "  n:", 11, "is taken"},
    {"plain\n", "plain\n    block: 32\n", 13, "follows the user"},
    {"[in, out, n]", "[in, out, n +]", 15, "expected a number"},
    {"[in, out, n]", "*nothing", 15, "no anchor"},
    {"reference: copy", "reference: add", 16, "takes 2 inputs"},
    {"inputs: [in]", "inputs: [out]", 16, "no input"},
    {"output: out", "output: out, relative: much", 16, "tolerance"},
    {"Text.", "Text.\nkind: progam", 4, "did you mean \"program\""},
    {"Text.", "Text.\nkind: program", 10, "unknown key \"buffers\""},
    {"Text.", "Text.\ntry: [{text: Go, set: {n: 0}}]", 4, "from 1 to"},
    {"{cover: n}", "auto", 8, "keys among: cover"},
    {"cover: n", "cover: min(n, 5)", 8, "needs quotes"},
    {"cover: n", "cover:n", 8, "space after its colon"},
    {"title: ", "title:\xc2\xa0", 2, "no-break space"},
    {"format", "```yaml\nformat", 1, "Markdown fence"},
    {"  out:", "\u00a0\u00a0out:", 11, "no-break space"},
    {"  - name", "\u00a0\u00a0- name", 13, "no-break space"},
    {"- name", "-\u00a0name", 13, "no-break space"},
    {"- name", "– name", 13, "typographic dash"},
    {"- name", "-\tname", 13, "with a tab"},
    {"Text.", "|\n  Text.\n\u00a0\u00a0More.", 5, "no-break space"},
    {"Text.", "|\n\tText.", 4, "with a tab"},
    {"f32, count", "f32,\u00a0count", 10, "no-break space"},
    {"256", "256\u200b", 7, "zero-width space"},
    {"256", "“256”", 7, "typographic quote"},
    {"Copy", "“Copy: all”", 2, "typographic quote"},
    {"copy.cu", "‘copy.cu’", 4, "typographic quote"},
    {"plain", "“plain”", 13, "typographic quote"},
    {"kernel: copy", "kernel: “copy”", 15, "typographic quote"},
    {"kernel: copy", "kernel: “copy<{block.x}>”", 15, "typographic quote"},
    {"cover: n", "cover: “min(n, 5)”", 8, "typographic quote"},
    {"out, n]", "out, n – 1]", 15, "typographic dash"},
    {"block: ", "block：", 7, "full-width colon"},
    {"Text.", "Text.\nexpect: {prints: “done”}", 4, "typographic quote"},
    {"Text.", "Text.\npredict: It’s fast", 4, ":4: expected \"key: value\""},
    {"Text.", "Kopyala \xfe\xf0", 3, "legacy code page"},
    {"Copy", "{en: Copy, and more}", 2, "needs quotes"},
    {"{min", "{about: rows, all told, min", 6, "needs quotes"},
    {"count: n}", "count: n, count: 2}", 11, "twice: in line 11"},
    {"out: {", "out: {<<: {}, <<: {}, ", 11, "<<: [*a, *b]"},
    {"title", "TITLE", 2, "did you mean \"title\""},
    {"parameters", "params", 5, "did you mean \"parameters\""},
    {"args", "arguments", 15, "did you mean \"args\""},
    {"out}\n", "out}\n---\nformat: 1\n", 18, "second document"},
    {"in, out, n", "in, ouy, n", 15, "did you mean \"out\""},
    {"output: out", "output: in", 16, "pass any kernel"},
    {sound, "", 1, "empty"},
    {sound, "- a list", 1, "key: value"},
    {"Text.", "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", 3, "limit of 32"},
    {"Text.",
     "[&a [x,x,x,x,x,x,x,x,x,x], &b [*a,*a,*a,*a,*a,*a,*a,*a,*a,*a], &c [*b,*b,*b,*b,*b,*b,*b,*b,*b,*b], &d "
     "[*c,*c,*c,*c,*c,*c,*c,*c,*c,*c], [*d,*d,*d,*d,*d]]",
     3, "limit of 50000"},
};

static void a_broken_file_gets_its_line_and_cause(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(breaks); i++) {
        Lesson lesson;
        Error error;
        assert_false(load_changed(breaks[i].from, breaks[i].to, &lesson, &error));
        assert_has(error_line(&error).text, breaks[i].cause);
        assert_has(error_line(&error).text, arena_format(shell_arena(), "copy.yaml:%d:", breaks[i].line));
        assert_int_equal(error.kind, ERROR_INPUT);
    }
}

static void assert_refused(const char *from, const char *to, const char *cause) {
    Error error;
    assert_false(load_changed(from, to, &(Lesson){0}, &error));
    assert_has(error_line(&error).text, cause);
}

// `piece` may have a %d for its number.
static const char *repeated(const char *before, const char *piece, int count, const char *after) {
    Text text = {0};
    text_add(&text, before);
    for (int i = 0; i < count; i++)
        text_format(&text, piece, i);
    text_add(&text, after);
    const char *kept = arena_string(shell_arena(), text.data);
    text_free(&text);
    return kept;
}

static void each_limit_is_named_when_it_is_passed(void **state) {
    (void)state;
    assert_refused("Text.", repeated("", "0123456789", 104858, ""), "limit of 1.0 MiB");
    assert_refused("Text.", repeated("", "{a: ", 200000, ""), "limit of 32 levels");
    assert_refused("Text.", repeated("{", "k%d: 1, ", 257, "}"), "more keys than the limit of 256");
    assert_refused("Text.", repeated("[", "&a%d x, ", 1025, "]"), "more anchors than the limit of 1024");
    assert_refused("Text.", repeated(repeated("[&a ", "0123456789", 1000, ""), ", *a", 420, "]"), "limit of 4.0 MiB");
    assert_refused("Text.", "&a [*a]", "no anchor that is complete");
    assert_refused("cover: n", repeated("cover: ", "1+", 2048, "n"), "limit of 4096 bytes");
    assert_refused("cover: n", repeated("cover: ", "-", 64, "n"), "limit of 64 levels");
    assert_refused("parameters:\n", repeated("parameters:\n", "  p%d: {choices: a, default: a}\n", 16, ""), "is 16");
    assert_refused("buffers:\n", repeated("buffers:\n", "  b%d: {type: u8, count: 1}\n", 63, ""), "limit is 64");
    assert_refused("variants:\n", repeated("variants:\n", "  - {name: v%d}\n", 16, ""), "limit is 16");
    assert_refused("steps:\n", repeated("steps:\n", "      - zero: out\n", 32, ""), "limit is 32");
    assert_refused("n]", repeated("n", ", 1", 62, "]"), "limit is 64");
    shell_write("large.cu", repeated("", "0123456789", 104858, ""));
    assert_refused("copy.cu", "large.cu", "copy.yaml:4: ./large.cu: the file is larger than the limit of 1.0 MiB");
}

static void a_formula_that_fails_at_these_settings_gets_its_line(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"count: n}", "count: n - 1000}", "copy.yaml:11: \"n - 1000\" is 0"},
        {"out, n]}", "out, n], repeat: {with: i, from: 0, while: 1, then: i}}",
         "copy.yaml:15: this repeats past the limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Lesson lesson;
        Error error;
        assert_true(load_changed(cases[i][0], cases[i][1], &lesson, &error));
        assert_false(plan_make(&(Settings){.subject = &lesson.subject, .target = ON_SIM}, lesson.subject.variants,
                               &(Plan){0}, &error));
        assert_has(error_line(&error).text, cases[i][2]);
        lesson_free(&lesson);
    }
}

static void texts_come_in_the_users_language(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"tr_TR", "Kopyala"}, {"sk", "Copy"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Lesson lesson;
        setenv("LANGUAGE", cases[i][0], 1);
        language_use(NULL);
        assert_true(load_changed("Copy", "{en: Copy, tr: Kopyala}", &lesson, &(Error){0}));
        assert_string_equal(lesson.subject.title, cases[i][1]);
        lesson_free(&lesson);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_give_the_same_plan),
        cmocka_unit_test(a_broken_file_gets_its_line_and_cause),
        cmocka_unit_test(each_limit_is_named_when_it_is_passed),
        cmocka_unit_test(a_formula_that_fails_at_these_settings_gets_its_line),
        cmocka_unit_test(texts_come_in_the_users_language),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
