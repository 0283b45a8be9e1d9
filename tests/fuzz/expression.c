// An expression, and the same text as a setting. What has a value passes the check, and has it in brackets too.
#include "tests/fuzz/fuzz.h"

static const Scope scope = {
    .names = {"n", "block.x", "block.y", "grid.x", "threads", "blocks", "zero", "least", "most"},
    .values = {1000, 16, 16, 63, 256, 63, 0, INT64_MIN, INT64_MAX},
    .count = 9};

static void collect(Seeds *seeds, json_t *json) {
    const char *text = json_string_value(json);
    if (text && expression_value(text, &scope, &(int64_t){0}, &(Error){0}))
        seeds_add(seeds, text);
    for (size_t i = 0; i < json_array_size(json); i++)
        collect(seeds, json_array_get(json, i));
    for (void *place = json_object_iter(json); place; place = json_object_iter_next(json, place))
        collect(seeds, json_object_iter_value(place));
}

static void seed(Seeds *seeds) {
    Samples samples = samples_find(&seeds->arena, "lessons");
    for (int i = 0; i < samples.count; i++) {
        json_t *json = sample_json(samples.paths[i]);
        collect(seeds, json);
        json_decref(json);
    }
    seeds_add(seeds, "if(zero, round_up(least, -1), most % 7) && !min(most, 3) ^ 2");
}

// What a setting is described as can be typed again.
static void feed_setting(const char *name, const char *value) {
    static Parameter parameter = {.name = "n", .min = INT64_MIN + 1, .max = INT64_MAX};
    static const Subject subject = {.parameters = &parameter, .parameter_count = 1};
    Settings settings = {.subject = &subject}, again = settings;
    Error error;
    if (!settings_set(&settings, name, value, &error))
        return;
    Text words = {0}, words_again = {0};
    settings_describe(&settings, &words);
    Arena arena = {0};
    for (char *rest = arena_string(&arena, words.data); rest;)
        MUST_HOLD(settings_assign(&again, strsep(&rest, " "), &error));
    settings_describe(&again, &words_again);
    MUST_HOLD(text_is(words.data, words_again.data));
    arena_free(&arena);
    text_free(&words);
    text_free(&words_again);
}

static bool feed(const char *input, size_t size) {
    (void)size;
    feed_setting("n", input);
    feed_setting("grid", input);
    int64_t value = 0, again = 0;
    Error error;
    if (!expression_value(input, &scope, &value, &error)) {
        MUST_HOLD(error.kind == ERROR_INPUT && error.message[0]);
        return false;
    }
    MUST_HOLD(expression_check(input, &scope, &error));
    Text bracketed = {0};
    text_format(&bracketed, "(%s)", input);
    MUST_HOLD(expression_value(bracketed.data, &scope, &again, &error) ? again == value
                                                                       : strstr(error.message, "limit") != NULL);
    text_free(&bracketed);
    return true;
}

const FuzzTarget expression_target = {"expression", false, seed, feed};
