#include "tests/support/samples.h"

#include "base/file.h"

#include <dirent.h>
#include <stdlib.h>

enum { SMALL_SIZE = 40 };

static bool is_lesson(const char *path) {
    json_t *json = text_ends(path, ".yaml") || text_ends(path, ".yml") ? sample_json(path) : NULL;
    bool has_theory = json_object_get(json, "theory");
    json_decref(json);
    return has_theory;
}

static void find_under(Arena *arena, const char *folder, Samples *samples) {
    struct dirent **entries = NULL;
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; free(entries[i++])) {
        const char *path = arena_format(arena, "%s/%s", folder, entries[i]->d_name);
        if (entries[i]->d_name[0] != '.' && file_is_folder(path))
            find_under(arena, path, samples);
        else if (is_lesson(path))
            *ARENA_PUSH(arena, samples->paths, samples->count) = path;
    }
    free(entries);
}

Samples samples_find(Arena *arena, const char *folders) {
    Samples samples = {0};
    for (char *rest = arena_string(arena, folders); rest;)
        find_under(arena, arena_format(arena, "%s/%s", path_home(), strsep(&rest, " ")), &samples);
    return samples;
}

bool sample_load(const char *sample, const char *path, Lesson *lesson, Error *error) {
    Arena arena = {0};
    const char *beside = file_parent(&arena, sample), *above = file_parent(&arena, beside);
    const char *const folders[] = {beside, arena_format(&arena, "%s/kernels", above),
                                   arena_format(&arena, "%s/kernels", file_parent(&arena, above)),
                                   arena_format(&arena, "%s/kernels", path_home()), NULL};
    bool ok = lesson_load(path, "sample", folders, lesson, error);
    arena_free(&arena);
    return ok;
}

// A plain value that reads as a number, a truth or null in JSON does so in YAML too.
static json_t *json_of_node(const YamlNode *node) {
    if (node->kind == YAML_TEXT) {
        json_t *typed = node->quoted ? NULL : json_loads(node->text[0] ? node->text : "null", JSON_DECODE_ANY, NULL);
        return typed ? typed : json_string(node->text);
    }
    json_t *json = node->kind == YAML_MAP ? json_object() : json_array();
    for (int i = 0; i < node->count; i++) {
        if (node->kind == YAML_MAP)
            json_object_set_new(json, node->keys[i]->text, json_of_node(node->items[i]));
        else
            json_array_append_new(json, json_of_node(node->items[i]));
    }
    return json;
}

json_t *sample_json(const char *path) {
    Arena arena = {0};
    json_t *json = json_of_node(yaml_load(&(YamlReader){.arena = &arena, .path = path, .error = &(Error){0}}));
    arena_free(&arena);
    return json;
}

Settings sample_settings(const Subject *subject) {
    Settings settings = {.subject = subject, .target = ON_SIM};
    for (int i = 0; i < subject->parameter_count; i++) {
        const Parameter *parameter = &subject->parameters[i];
        settings.has_value[i] = parameter->defaults[ON_SIM] > SMALL_SIZE && parameter->min <= SMALL_SIZE;
        settings.values[i] = SMALL_SIZE;
    }
    return settings;
}

// SplitMix64.
uint64_t dice_roll(Dice *dice, uint64_t sides) {
    uint64_t bits = dice->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits ^ bits >> 31) % sides;
}
