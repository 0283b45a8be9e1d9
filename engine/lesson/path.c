#include "lesson/path.h"

#include "base/language.h"
#include "base/text.h"
#include "lesson/loader.h"

enum { MOST_CHAPTERS = 100, MOST_CHAPTER_ITEMS = 1000 };

const char *topic_words(const char *topic) {
    return language_translate(COURSE_DOMAIN, topic, NULL, 0);
}

static int item_named(const Path *path, const char *name) {
    for (int i = 0; i < path->item_count; i++)
        if (text_is(path->items[i].name, name))
            return i;
    return -1;
}

int path_item_for(const Path *path, const char *id, const char *track) {
    int item = item_named(path, id);
    return item >= 0 ? item : item_named(path, track);
}

static void load_item(YamlReader *yaml, const YamlNode *node, const char *chapter, Path *path) {
    if (node->kind != YAML_MAP || node->count != 1) {
        yaml_complain(yaml, node, "expected \"core: LESSON\" or \"optional: LESSON\" here");
        return;
    }
    yaml_map(yaml, node, "core optional");
    PathItem item = {yaml_exact(yaml, node->items[0]), chapter, yaml_get(node, "core") != NULL, node->line};
    if (item_named(path, item.name) >= 0)
        yaml_complain(yaml, node, "\"%.80s\" is on the path already", item.name);
    *ARENA_PUSH(yaml->arena, path->items, path->item_count) = item;
}

bool path_load(Arena *arena, const char *file, Path *path, Error *error) {
    Loader loader = {.yaml = {.arena = arena, .path = file, .error = error}, .arena = arena};
    YamlReader *yaml = &loader.yaml;
    const YamlNode *whole = yaml_load(yaml);
    if (yaml_get(whole, "format"))
        return true;
    const YamlNode *root = yaml_map(yaml, whole, "chapters words"),
                   *chapters = yaml_list(yaml, yaml_require(yaml, root, "chapters"), MOST_CHAPTERS),
                   *words = yaml_map(yaml, yaml_get(root, "words"), NULL);
    Path read = {.file = file};
    for (int i = 0; i < chapters->count; i++) {
        const YamlNode *chapter = yaml_map(yaml, chapters->items[i], "title lessons"),
                       *items = yaml_list(yaml, yaml_require(yaml, chapter, "lessons"), MOST_CHAPTER_ITEMS);
        const char *title = load_words(yaml, yaml_require(yaml, chapter, "title"));
        for (int k = 0; k < items->count && !yaml->failed; k++)
            load_item(yaml, items->items[k], title, &read);
    }
    for (int i = 0; i < words->count; i++) {
        const char *names = load_names(&loader, words->items[i]);
        *ARENA_PUSH(arena, read.vocabulary, read.vocabulary_count) =
            (TopicWords){words->keys[i]->text, names ? names : ""};
    }
    if (!yaml->failed)
        *path = read;
    return !yaml->failed;
}
