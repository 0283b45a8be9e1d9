// assets/lesson.schema.json accepts every lesson, and has the loader's keys and choices.
#include "base/file.h"
#include "base/json.h"
#include "tests/support/samples.h"
#include "tests/support/shell.h"

#include <stdlib.h>

#define FOLDERS "lessons examples assets tests"
#define SCHEMA "assets/lesson.schema.json"
#define NONSENSE "qqqqqqqq"

static Ran validate(const char *names) {
    return shell("PATH=/usr/bin:$PATH PYTHONWARNINGS=ignore "
                 "jsonschema --error-format '{file_name}: {error.message}\n' $(printf -- '-i %%s ' %s) \"$ROOT/" SCHEMA
                 "\"",
                 names);
}

static void every_lesson_is_valid(void **state) {
    (void)state;
    Samples samples = samples_find(shell_arena(), FOLDERS);
    assert_true(samples.count > 1);
    for (int i = 0; i < samples.count; i++) {
        json_t *json = sample_json(samples.paths[i]);
        json_dump_file(json, arena_format(shell_arena(), "valid-%d.json", i), 0);
        json_decref(json);
    }
    Ran ran = validate("valid-*.json");
    assert_string_equal(ran.err, "");
    assert_int_equal(ran.code, 0);
}

// Asks the loader about one place in a lesson at a time. It answers nonsense with a list of what it would take there.
typedef struct {
    json_t *schema, *lesson;
    const char *sample;
    json_t *taken; // by a rule's address: the words that the loader takes anywhere that it applies
    json_t *asked; // the kinds of place that are done
    int files;     // of lessons that the validator must refuse
} Survey;

static const char *address_of(const json_t *rule) {
    return arena_format(shell_arena(), "%p", (const void *)rule);
}

static char *loaders_choices(Survey *survey, const char *what) {
    Lesson lesson;
    Error error = {0};
    json_dump_file(survey->lesson, "probe.yaml", 0);
    if (sample_load(survey->sample, "probe.yaml", &lesson, &error))
        lesson_free(&lesson);
    const char *words = english(error.message), *list = strstr(words, "\"" NONSENSE "\"; the choices are ");
    return list && strstr(words, what) ? arena_string(shell_arena(), strstr(list, "are ") + 4) : NULL;
}

static void note(Survey *survey, const json_t *rule, char *choices) {
    json_t *words = json_object();
    while (choices)
        json_object_set_new(words, strsep(&choices, ", "), json_true());
    json_object_del(words, "");
    json_object_update_recursive(survey->taken, words = json_pack("{so}", address_of(rule), words));
    json_decref(words);
}

static bool is_new_place(Survey *survey, const json_t *rule, json_t *value) {
    const char *place = arena_format(shell_arena(), "%s %s %s", address_of(rule), json_text_at(survey->lesson, "kind"),
                                     json_object_size(value) ? json_object_iter_key(json_object_iter(value)) : "");
    return !json_object_get(survey->asked, place) && json_object_set_new(survey->asked, place, json_true()) == 0;
}

static bool is_closed(const json_t *rule) {
    return json_is_false(json_object_get(rule, "additionalProperties"));
}

static void ask_keys(Survey *survey, const json_t *rule, json_t *map) {
    json_object_set_new(map, NONSENSE, json_integer(1));
    char *choices = loaders_choices(survey, "unknown key");
    if (is_closed(rule) != (choices != NULL))
        fail_msg("only one of loader and schema takes any key in %s", json_dumps(map, 0));
    if (choices) {
        note(survey, rule, choices);
        json_dump_file(survey->lesson, arena_format(shell_arena(), "unknown-%d.json", survey->files++), 0);
    }
    json_object_del(map, NONSENSE);
}

static void ask_choices(Survey *survey, const json_t *rule, json_t *word) {
    const char *kept = arena_string(shell_arena(), json_string_value(word));
    json_string_set(word, NONSENSE);
    note(survey, rule, loaders_choices(survey, "unknown"));
    json_string_set(word, kept);
}

// Follows all alternatives: a rule for another type of value has nothing to say.
static void walk(Survey *survey, const json_t *rule, json_t *value) {
    if (!json_is_object(rule))
        return;
    if (json_object_get(rule, "$ref"))
        walk(survey,
             json_object_get(json_object_get(survey->schema, "definitions"), file_name(json_text_at(rule, "$ref"))),
             value);
    for (const char *const *key = (const char *[]){"allOf", "anyOf", NULL}; *key; key++)
        for (size_t i = 0; i < json_array_size(json_object_get(rule, *key)); i++)
            walk(survey, json_array_get(json_object_get(rule, *key), i), value);
    walk(survey, json_object_get(rule, "then"), value);
    walk(survey, json_object_get(rule, "else"), value);
    const json_t *others = json_object_get(rule, "additionalProperties");
    if (json_is_object(value) && others && is_new_place(survey, rule, value))
        ask_keys(survey, rule, value);
    if (json_is_string(value) && json_object_get(rule, "enum") && is_new_place(survey, rule, value))
        ask_choices(survey, rule, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        walk(survey, json_object_get(rule, "items"), json_array_get(value, i));
    for (void *place = json_object_iter(value); place; place = json_object_iter_next(value, place)) {
        const json_t *own = json_object_get(json_object_get(rule, "properties"), json_object_iter_key(place));
        walk(survey, own ? own : others, json_object_iter_value(place));
    }
}

static bool is_described(const Survey *survey, const json_t *rule) {
    const json_t *defined =
        json_object_get(json_object_get(survey->schema, "definitions"), file_name(json_text_at(rule, "$ref")));
    return json_text_at(rule, "description")[0] || json_text_at(defined, "description")[0];
}

static void assert_rules_match(const Survey *survey, json_t *rule) {
    json_t *keys = is_closed(rule) ? json_object_get(rule, "properties") : NULL,
           *choices = json_object_get(rule, "enum");
    json_t *words = json_object(), *taken = json_object_get(survey->taken, address_of(rule));
    for (void *place = json_object_iter(keys); place; place = json_object_iter_next(keys, place)) {
        json_object_set_new(words, json_object_iter_key(place), json_true());
        if (!is_described(survey, json_object_iter_value(place)))
            fail_msg("\"%s\" has no description", json_object_iter_key(place));
    }
    for (size_t i = 0; i < json_array_size(choices); i++)
        json_object_set_new(words, json_string_value(json_array_get(choices, i)), json_true());
    if ((keys || choices) && !json_equal(words, taken))
        fail_msg(SCHEMA " has\n%s\nwhere the loader takes\n%s", json_dumps(words, JSON_SORT_KEYS),
                 taken ? json_dumps(taken, JSON_SORT_KEYS) : "what no lesson shows");
    json_decref(words);
    for (size_t i = 0; i < json_array_size(rule); i++)
        assert_rules_match(survey, json_array_get(rule, i));
    for (void *place = json_object_iter(rule); place; place = json_object_iter_next(rule, place))
        assert_rules_match(survey, json_object_iter_value(place));
}

static void keys_and_choices_are_the_loaders_and_others_are_refused(void **state) {
    (void)state;
    Survey survey = {
        .schema = json_load_file(arena_format(shell_arena(), "%s/" SCHEMA, path_home()), JSON_REJECT_DUPLICATES, NULL),
        .taken = json_object(),
        .asked = json_object()};
    assert_non_null(survey.schema);
    Samples samples = samples_find(shell_arena(), FOLDERS);
    for (int i = 0; i < samples.count; i++) {
        survey.sample = samples.paths[i];
        survey.lesson = sample_json(survey.sample);
        walk(&survey, survey.schema, survey.lesson);
        json_decref(survey.lesson);
    }
    assert_rules_match(&survey, survey.schema);
    assert_true(survey.files > 20);
    Ran ran = validate("unknown-*.json");
    for (int i = 0; i < survey.files; i++)
        assert_has(ran.err, arena_format(shell_arena(), "unknown-%d.json: Additional properties are not allowed", i));
    json_decref(survey.schema);
    json_decref(survey.taken);
    json_decref(survey.asked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_lesson_is_valid),
        cmocka_unit_test(keys_and_choices_are_the_loaders_and_others_are_refused),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
