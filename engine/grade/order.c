// Proves that the learning path needs nothing before it is taught, and that links between lessons lead somewhere.
#include "base/file.h"
#include "compile/outline.h"
#include "grade/verify.h"
#include "lesson/links.h"

static bool teaches(const CatalogEntry *entry, const char *need) {
    for (int i = 0; entry->lesson && i < entry->lesson->topics.count; i++)
        if (strcasecmp(entry->lesson->topics.items[i], need) == 0)
            return true;
    return text_is(entry->id, need);
}

// What is wrong with the place of a lesson that needs a topic, or NULL. A learner may skip what is optional.
static const char *fault_of(Arena *arena, const Catalog *catalog, const CatalogEntry *entry, const char *need) {
    const CatalogEntry *first = NULL;
    for (int position = 0; position < catalog->count; position++) {
        const CatalogEntry *teacher = &catalog->entries[catalog->along_path[position]];
        bool is_earlier = position < entry->place.position;
        if (is_earlier && !teacher->lesson) // there is no telling what a broken lesson teaches
            return NULL;
        if (teacher == entry || !teaches(teacher, need))
            continue;
        if (is_earlier && (teacher->place.is_core || !entry->place.is_core))
            return NULL;
        first = first ? first : teacher;
    }
    if (!first)
        return M_("no other lesson has that as a topic or as its id. `cudalab list --path` shows the topics");
    return arena_format(arena,
                        first->place.position > entry->place.position
                            ? M_("%s, which teaches that, comes later on the path")
                            : M_("%s, which teaches that, is optional, while this lesson is in the core"),
                        first->id);
}

// What a learner has to write shows what the lesson needs, whatever it declares.
static void check_words(Arena *arena, const Catalog *catalog, const CatalogEntry *entry, const Exercise *exercise,
                        Verified *verified) {
    Outline solution = outline_of(arena, exercise->solution.text),
            starter = outline_of(arena, exercise->variant.source.text);
    for (int i = 0; i < catalog->path.vocabulary_count; i++) {
        const TopicWords *known = &catalog->path.vocabulary[i];
        const char *fault = teaches(entry, known->topic) ? NULL : fault_of(arena, catalog, entry, known->topic);
        for (char *rest = arena_string(arena, known->words), *word; fault && (word = strsep(&rest, " "));) {
            int added = 0;
            for (int at = 0; at < solution.token_count || at < starter.token_count; at++)
                added += token_is(&solution, at, word) - token_is(&starter, at, word);
            if (added > 0)
                verified_complain(verified, ERROR_RUN, entry->path, exercise->line,
                                  arena_format(arena, M_("the solution uses %s, of the topic \"%s\", and %s"), word,
                                               known->topic, fault));
        }
    }
}

void verify_place(const Catalog *catalog, const CatalogEntry *entry, Verified *verified) {
    const Lesson *lesson = entry->lesson;
    Arena arena = {0};
    if (!entry->place.chapter)
        verified_complain(verified, ERROR_RUN, entry->path, 0,
                          M_("this lesson has no place on the learning path: name it, or its track, in path.yaml"));
    for (int i = 0; i < lesson->needs.count; i++) {
        const char *need = lesson->needs.items[i], *fault = fault_of(&arena, catalog, entry, need);
        if (fault)
            verified_complain(verified, ERROR_RUN, entry->path, lesson->needs.line,
                              arena_format(&arena, M_("this lesson requires \"%s\", and %s"), need, fault));
    }
    for (int i = 0; i < lesson->exercise_count; i++)
        check_words(&arena, catalog, entry, &lesson->exercises[i], verified);
    Names links = lesson_links(&arena, lesson);
    for (int i = 0; i < links.count; i++)
        if (catalog_index(catalog, links.items[i]) < 0)
            verified_complain(
                verified, ERROR_RUN, entry->path, 0,
                arena_format(&arena, M_("a link leads to \"%s\", and no lesson has that id"), links.items[i]));
    arena_free(&arena);
}

void verify_path(const Catalog *catalog, Verified *verified) {
    Arena arena = {0};
    for (int i = 0; i < catalog->path.item_count; i++) {
        const PathItem *item = &catalog->path.items[i];
        if (catalog_index(catalog, item->name) < 0 &&
            !file_is_folder(arena_format(&arena, "%s/%s", catalog->pack.lessons, item->name)))
            verified_complain(verified, ERROR_RUN, catalog->path.file, item->line,
                              arena_format(&arena, M_("no lesson and no track has the id \"%s\""), item->name));
    }
    arena_free(&arena);
}
