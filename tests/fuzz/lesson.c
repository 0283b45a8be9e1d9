// A lesson file is refused with its place, or it loads, shows, and plans requests that a worker can read.
#include "base/file.h"
#include "tests/fuzz/fuzz.h"
#include "tui/text/pages.h"
#include "worker/program_job.h"

#include <stdlib.h>

#define INPUT_FILE "fuzzed.yaml"

// Without most of its prose, more changes meet the lesson's structure.
static void shorten(json_t *json) {
    const char *text = json_string_value(json);
    if (text && strlen(text) > 60 && text_ends(text, "."))
        json_string_set(json, "Text.");
    for (size_t i = 0; i < json_array_size(json); i++)
        shorten(json_array_get(json, i));
    for (void *place = json_object_iter(json); place; place = json_object_iter_next(json, place))
        shorten(json_object_iter_value(place));
}

static void seed(Seeds *seeds) {
    Samples samples = samples_find(&seeds->arena, "lessons tests/fixtures/schema_lessons");
    for (int i = 0; i < samples.count; i++) {
        char *text = NULL;
        MUST_HOLD(file_read(&seeds->arena, samples.paths[i], YAML_LARGEST_FILE, &text, NULL, &(Error){0}));
        seeds_add(seeds, text);
        json_t *json = sample_json(samples.paths[i]);
        shorten(json);
        json_object_set_new(json, "theory", json_string("Text."));
        json_object_set_new(json_object_get(json, "exercise"), "task", json_string("Text."));
        seeds_add_json(seeds, json);
        json_decref(json);
    }
}

static void plan(const Lesson *lesson, const Variant *variant, Target target) {
    Plan planned;
    Error error;
    if (plan_make(&(Settings){.subject = &lesson->subject, .target = target}, variant, &planned, &error)) {
        Job job;
        MUST_HOLD(planned.request);
        bool read =
            (lesson->subject.kind == SUBJECT_PROGRAM ? program_job_read : job_read)(planned.request, &job, &error);
        MUST_HOLD(read || !strstr(error.message, "the worker cannot use"));
        job_free(&job);
    }
    json_decref(planned.request);
}

static bool feed(const char *input, size_t size) {
    Lesson lesson;
    Error error;
    MUST_HOLD(file_write(INPUT_FILE, input, size, &error));
    if (!sample_load(INPUT_FILE, INPUT_FILE, &lesson, &error)) {
        MUST_HOLD(error.kind == ERROR_INPUT && text_is(error.file, INPUT_FILE) && error.message[0]);
        MUST_HOLD(error.line > 0 || size > YAML_LARGEST_FILE);
        return false;
    }
    Page page = {.width = 44};
    theory_render(&page, &lesson, ANSWER_LAST);
    page_free(&page);
    for (int i = 0; i < lesson.subject.variant_count; i++)
        plan(&lesson, &lesson.subject.variants[i], (Target)(i % 2));
    for (int i = 0; i < lesson.exercise_count; i++)
        plan(&lesson, &lesson.exercises[i].variant, ON_SIM);
    lesson_free(&lesson);
    return true;
}

const FuzzTarget lesson_target = {"lesson", false, seed, feed};
