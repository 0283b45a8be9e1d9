// cudalab list and cudalab show.
#include "learner/progress.h"
#include "lesson/catalog.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"
#include "tui/text/pages.h"

static json_t *json_of_names(Names names) {
    json_t *list = json_array();
    for (int i = 0; i < names.count; i++)
        json_array_append_new(list, json_string(names.items[i]));
    return list;
}

static void list_as_json(const Catalog *catalog, const Progress *progress, bool by_path) {
    json_t *lessons = json_array();
    for (int i = 0; i < catalog->count; i++) {
        const CatalogEntry *entry = &catalog->entries[catalog_nth(catalog, i, by_path)];
        const Lesson *lesson = entry->lesson;
        if (!lesson)
            continue;
        json_t *json =
            json_pack("{ss ss ss ss sb sb}", "id", entry->id, "title", lesson->subject.title, "track", entry->track.id,
                      "kind", lesson->subject.kind == SUBJECT_PROGRAM ? "program" : "kernel", "has_exercise",
                      lesson->exercise != NULL, "done", progress_of(progress, entry->key).done);
        if (by_path)
            json_object_update_new(json, json_pack("{ss? sb so so}", "chapter", entry->place.chapter, "core",
                                                   entry->place.is_core, "topics", json_of_names(lesson->topics),
                                                   "requires", json_of_names(lesson->needs)));
        json_array_append_new(lessons, json);
    }
    say_json(lessons);
}

static void list_as_text(const Catalog *catalog, const Progress *progress, bool by_path) {
    int id_width = 0;
    for (int i = 0; i < catalog->count; i++)
        id_width = text_width(catalog->entries[i].id) > id_width ? text_width(catalog->entries[i].id) : id_width;
    const CatalogEntry *before = NULL;
    for (int i = 0; i < catalog->count; i++) {
        const CatalogEntry *entry = &catalog->entries[catalog_nth(catalog, i, by_path)];
        if (!entry->lesson)
            continue;
        if (catalog_begins_group(before, entry, by_path))
            say(stdout, "%s%s\n", before ? "\n" : "", catalog_group_title(entry, by_path));
        before = entry;
        say(stdout, "%s %s%*s  %s%s\n", progress_of(progress, entry->key).done ? "✓" : " ", entry->id,
            id_width - text_width(entry->id), "", entry->lesson->subject.title,
            by_path && !entry->place.is_core ? " " M_("(optional)") : "");
        for (int k = 0; by_path && k < entry->lesson->topics.count; k++)
            say(stdout, "%s%s%s", k ? ", " : "      ", topic_words(entry->lesson->topics.items[k]),
                k + 1 < entry->lesson->topics.count ? "" : "\n");
    }
}

int command_list(const Options *options) {
    Catalog catalog;
    Error error;
    if (!options_load_catalog(options, &catalog, &error))
        return say_error(&error);
    Progress progress = {0};
    progress_load(&progress);
    (options->json ? list_as_json : list_as_text)(&catalog, &progress, options->path);
    fflush(stdout);
    if (progress.trouble[0])
        say(stderr, "cudalab: %s\n", progress.trouble);
    progress_free(&progress);
    int code = 0;
    for (int i = 0; i < catalog.count; i++)
        if (catalog.entries[i].error)
            code = say_error(catalog.entries[i].error);
    catalog_free(&catalog);
    return code;
}

int command_show(const Options *options) {
    Catalog catalog;
    Error error;
    int index = 0;
    bool ok =
        options_load_catalog(options, &catalog, &error) && catalog_find(&catalog, options->lesson, &index, &error);
    if (ok) {
        const Lesson *lesson = catalog.entries[index].lesson;
        Page page = {.width = say_width()};
        page_add(&page, STYLE_HEADING, "%s (%s)", lesson->subject.title, lesson->subject.id);
        page_wrap(&page, 0);
        if (!lesson->theory[0])
            plain_sources_render(&page, lesson);
        theory_render(&page, lesson, ANSWER_LAST);
        say_page(&page);
    }
    catalog_free(&catalog);
    return ok ? 0 : say_error(&error);
}
