// cudalab list and cudalab show.
#include "learner/progress.h"
#include "lesson/catalog.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"
#include "tui/text/pages.h"

static void list_as_json(const Catalog *catalog, const Progress *progress) {
    json_t *lessons = json_array();
    for (const CatalogEntry *entry = catalog->entries; entry < catalog->entries + catalog->count; entry++)
        if (entry->lesson)
            json_array_append_new(lessons,
                                  json_pack("{ss ss ss ss sb sb}", "id", entry->id, "title",
                                            entry->lesson->subject.title, "track", entry->track.id, "kind",
                                            entry->lesson->subject.kind == SUBJECT_PROGRAM ? "program" : "kernel",
                                            "has_exercise", entry->lesson->exercise != NULL, "done",
                                            progress_of(progress, entry->key).done));
    say_json(lessons);
}

static void list_as_text(const Catalog *catalog, const Progress *progress) {
    int id_width = 0;
    for (int i = 0; i < catalog->count; i++)
        id_width = text_width(catalog->entries[i].id) > id_width ? text_width(catalog->entries[i].id) : id_width;
    const char *track = NULL;
    for (const CatalogEntry *entry = catalog->entries; entry < catalog->entries + catalog->count; entry++) {
        if (!entry->lesson)
            continue;
        if (!track || !text_is(track, entry->track.id))
            say(stdout, "%s%s\n", track ? "\n" : "", entry->track.title);
        track = entry->track.id;
        say(stdout, "%s %s%*s  %s\n", progress_of(progress, entry->key).done ? "✓" : " ", entry->id,
            id_width - text_width(entry->id), "", entry->lesson->subject.title);
    }
}

int command_list(const Options *options) {
    Catalog catalog;
    Error error;
    if (!options_load_catalog(options, &catalog, &error))
        return say_error(&error);
    Progress progress = {0};
    progress_load(&progress);
    (options->json ? list_as_json : list_as_text)(&catalog, &progress);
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
