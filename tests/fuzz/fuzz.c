#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <unistd.h>

void fuzz_fail(const char *property, const char *file, int line) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, property);
    abort();
}

void seeds_add(Seeds *seeds, const char *text) {
    for (int i = 0; i < seeds->count; i++)
        if (text_is(seeds->texts[i], text))
            return;
    *ARENA_PUSH(&seeds->arena, seeds->texts, seeds->count) = arena_string(&seeds->arena, text);
}

void seeds_add_json(Seeds *seeds, const json_t *json) {
    char *line = must(json_dumps(json, JSON_COMPACT));
    seeds_add(seeds, arena_format(&seeds->arena, "%s\n", line));
    free(line);
}

void seeds_from_requests(Seeds *seeds, void (*visit)(Seeds *seeds, json_t *request)) {
    Samples samples = samples_find(&seeds->arena, "lessons examples assets");
    for (int i = 0; i < samples.count; i++) {
        Lesson lesson;
        Error error;
        MUST_HOLD(sample_load(samples.paths[i], samples.paths[i], &lesson, &error));
        Settings settings = sample_settings(&lesson.subject);
        for (int v = 0; v < lesson.subject.variant_count; v++) {
            Plan plan;
            if (plan_make(&settings, &lesson.subject.variants[v], &plan, &error)) {
                json_object_set_new(plan.request, "lesson", json_string("sample.yaml"));
                visit(seeds, plan.request);
            }
            json_decref(plan.request);
        }
        lesson_free(&lesson);
    }
}

void fuzz_pass_on_worker(char **arguments) {
    if (arguments[1] && text_is(arguments[1], "worker")) {
        execvp("cudalab", arguments);
        _exit(ERROR_UNAVAILABLE);
    }
}
