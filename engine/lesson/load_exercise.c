// A lesson's exercise: one more variant, whose source the learner writes, and the cases that it is graded on.
#include "base/file.h"
#include "base/json.h"
#include "compile/outline.h"
#include "lesson/loader.h"

#include <stdlib.h>

enum { MOST_HINTS = 9, MOST_CASES = 32, MOST_HIDDEN = 32, LARGEST_MEASURES = 16 << 20 };

static bool same_reference(const Subject *a, const Subject *b) {
    return a->own_reference && b->own_reference ? a->own_reference->line == b->own_reference->line
                                                : a->reference == b->reference;
}

// The exercise's variant runs in a copy of the subject, in which it may have other buffers and another check.
static void load_work(Loader *loader, const YamlNode *root, const YamlNode *node, Exercise *exercise) {
    Subject *subject = loader->subject, *copy = ARENA_NEW(loader->arena, Subject, 1);
    *copy = *subject;
    loader->subject = copy;
    if (yaml_get(node, "buffers")) {
        copy->buffers = NULL;
        copy->buffer_count = 0;
        load_buffers(loader, node);
    }
    load_check(loader, yaml_get(node, "check") ? yaml_get(node, "check") : yaml_get(root, "check"));
    if (copy->unchecked)
        yaml_complain(&loader->yaml, node, "an exercise needs a \"check\", its own or the lesson's");
    load_variant_launch(loader, root, node, &exercise->variant);
    exercise->variant.subject = copy;
    loader->subject = subject;
    bool same_work = subject->kind == SUBJECT_KERNEL ? same_reference(copy, subject) : !yaml_get(node, "check");
    exercise->variant.does_other_work = !same_work;
    if (same_work && !copy->bytes.text)
        copy->bytes = subject->bytes;
    if (same_work && !copy->flops.text)
        copy->flops = subject->flops;
}

static const char **load_texts(Loader *loader, const YamlNode *node, int most, int *count, bool are_names) {
    const YamlNode *list = yaml_list(&loader->yaml, node, most);
    const char **texts = ARENA_NEW(loader->arena, const char *, list->count);
    for (; *count < list->count; ++*count)
        texts[*count] = (are_names ? yaml_text : load_words)(&loader->yaml, list->items[*count]);
    return texts;
}

static void load_given(Loader *loader, const YamlNode *node, Exercise *exercise) {
    exercise->given = load_names(loader, node);
    if (!exercise->given || loader->yaml.failed)
        return;
    Arena arena = {0};
    Outline starter = outline_by_name(&arena, exercise->variant.source.text);
    for (char *rest = arena_string(&arena, exercise->given), *name; (name = strsep(&rest, " "));)
        if (!name[0] || !outline_find(&starter, name))
            yaml_complain(&loader->yaml, node, "the starter declares no \"%s\" outside its functions and classes",
                          name);
    arena_free(&arena);
}

const char *withheld_path(Arena *arena, const char *lesson_path) {
    return arena_format(arena, "%.*s.withheld.json", (int)(strrchr(lesson_path, '.') - lesson_path), lesson_path);
}

static void load_solution(Loader *loader, const YamlNode *node, Exercise *exercise) {
    const char *path = withheld_path(loader->arena, loader->yaml.path);
    char *text = NULL;
    if (!file_exists(path)) {
        load_source(loader, node, &exercise->solution);
        return;
    }
    json_t *all =
        file_read(loader->arena, path, LARGEST_MEASURES, &text, NULL, &(Error){0}) ? json_loads(text, 0, NULL) : NULL;
    const json_t *own = json_object_get(all, exercise->name ? exercise->name : "");
    char *measures = json_dumps(json_object_get(own, "measures"), JSON_COMPACT);
    if (!measures)
        yaml_complain(&loader->yaml, node, "%s is damaged, or is for another exercise. Ask for a new handout",
                      file_name(path));
    exercise->measures = arena_string(loader->arena, measures ? measures : "");
    exercise->solution = (SourceFile){.name = yaml_text(&loader->yaml, node),
                                      .text = arena_string(loader->arena, json_text_at(own, "kept")),
                                      .path = path};
    free(measures);
    json_decref(all);
}

static void load_exercise(Loader *loader, const YamlNode *root, const YamlNode *item, Exercise *exercise) {
    YamlReader *yaml = &loader->yaml;
    Lesson *lesson = loader->lesson;
    const YamlNode *node = yaml_map(
        yaml, item,
        arena_format(loader->arena,
                     "name task starter solution hints hides given spread fails cases require grid unusable check %s",
                     lesson->subject.kind == SUBJECT_PROGRAM ? "args" : "steps compiler needs buffers bytes flops"));
    for (int i = 0; i < lesson->subject.variant_count; i++)
        if (text_is(lesson->subject.variants[i].name, OWN_VARIANT) || i == MOST_VARIANTS - 1)
            yaml_complain(yaml, node, "an exercise is the variant \"%s\", and one of at most %d", OWN_VARIANT,
                          MOST_VARIANTS);
    exercise->line = node->line;
    exercise->name = yaml_get(node, "name") ? load_name(loader, yaml_get(node, "name")) : NULL;
    exercise->variant = (Variant){.name = OWN_VARIANT, .about = M_("Your answer to the exercise.")};
    exercise->task = load_words(yaml, yaml_require(yaml, node, "task"));
    exercise->hints = load_texts(loader, yaml_get(node, "hints"), MOST_HINTS, &exercise->hint_count, false);
    exercise->hidden = load_texts(loader, yaml_get(node, "hides"), MOST_HIDDEN, &exercise->hidden_count, true);
    yaml_choice(yaml, yaml_require(yaml, node, "fails"), M_("unknown reason"), FAILURE_NAMES);
    exercise->starter_fails = yaml_require(yaml, node, "fails")->text;
    load_source(loader, yaml_require(yaml, node, "starter"), &exercise->variant.source);
    load_solution(loader, yaml_require(yaml, node, "solution"), exercise);
    load_given(loader, yaml_get(node, "given"), exercise);
    exercise->spreads = !yaml_get(node, "spread") || yaml_flag(yaml, yaml_get(node, "spread"));
    load_work(loader, root, node, exercise);
    const YamlNode *cases = yaml_list(yaml, yaml_require(yaml, node, "cases"), MOST_CASES);
    for (int i = 0; i < cases->count; i++)
        load_assignments(loader, cases->items[i], ARENA_PUSH(loader->arena, exercise->cases, exercise->case_count));
    if (!cases->count)
        yaml_complain(yaml, node, "an exercise needs a case to be graded on");
    exercise->requirements = load_claims(loader, yaml_get(node, "require"), true);
}

void load_exercises(Loader *loader, const YamlNode *root) {
    YamlReader *yaml = &loader->yaml;
    Lesson *lesson = loader->lesson;
    const YamlNode *node = yaml_get(root, "exercise"), *list = yaml_list(yaml, node, MOST_EXERCISES);
    lesson->exercises = ARENA_NEW(loader->arena, Exercise, list->count);
    for (int i = 0; i < list->count && !yaml->failed; i++) {
        Exercise *exercise = &lesson->exercises[lesson->exercise_count++];
        load_exercise(loader, root, list->items[i], exercise);
        for (const Exercise *earlier = lesson->exercises; earlier < exercise; earlier++)
            if (strcasecmp(earlier->name ? earlier->name : "", exercise->name ? exercise->name : "") == 0)
                yaml_complain(yaml, list->items[i], "this exercise needs a \"name\" that no other of the lesson has");
        lesson->exercise = exercise->name ? lesson->exercise : exercise;
    }
    if (!lesson->exercise)
        yaml_complain(yaml, node, "a lesson's main exercise has no \"name\", and there is no such exercise here");
}
