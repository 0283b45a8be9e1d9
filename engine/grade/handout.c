#include "grade/handout.h"

#include "base/file.h"
#include "base/json.h"
#include "compile/outline.h"
#include "grade/measures.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>

enum { LARGEST_FILE = 256 << 20 };

typedef struct {
    const char *name, *contents; // the first from the pack's top
    size_t size;
} HandedFile;

typedef struct {
    Arena arena;
    const Catalog *catalog;
    HandedFile *files;
    int count;
    Error *error;
} Handout;

// From the pack's top. NULL for a file of the course that another pack names.
static const char *name_in_pack(Handout *handout, const char *path) {
    const char *top = handout->catalog->pack.top;
    char folder[PATH_MAX];
    if (!realpath(file_parent(&handout->arena, path), folder) || !path_is_inside(folder, top))
        return NULL;
    return arena_format(&handout->arena, ".%s/%s", folder + strlen(top), file_name(path));
}

static void add(Handout *handout, HandedFile file) {
    for (int i = 0; i < handout->count; i++)
        if (text_is(handout->files[i].name, file.name))
            return;
    *ARENA_PUSH(&handout->arena, handout->files, handout->count) = file;
}

static bool copy(Handout *handout, const char *path) {
    HandedFile file = {name_in_pack(handout, path), NULL, 0};
    if (!file.name)
        return true;
    bool ok = file_read(&handout->arena, path, LARGEST_FILE, (char **)&file.contents, &file.size, handout->error);
    if (ok)
        add(handout, file);
    return ok;
}

static bool copy_all_like(Handout *handout, const char *folder, const char *pattern) {
    glob_t found;
    bool ok = true;
    if (glob(file_pattern(&handout->arena, folder, pattern), 0, NULL, &found) != 0)
        return true;
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = file_is_folder(found.gl_pathv[i]) || !path_is_inside(found.gl_pathv[i], handout->catalog->pack.top) ||
             copy(handout, found.gl_pathv[i]);
    globfree(&found);
    return ok;
}

// A lesson names each file once for each use, so a solution that is also a variant's source is copied, and then found.
static bool copy_lesson(Handout *handout, const Lesson *lesson) {
    bool ok = copy(handout, lesson->subject.path) &&
              copy_all_like(handout, file_parent(&handout->arena, lesson->subject.path), "track.yaml");
    for (int i = 0; ok && i < lesson->file_count; i++) {
        bool is_solution = false;
        for (int k = 0; k < lesson->exercise_count; k++)
            is_solution |= lesson->files[i] == lesson->exercises[k].solution.path;
        ok = is_solution || copy(handout, lesson->files[i]);
    }
    return ok;
}

static bool is_secret(const Exercise *exercise) {
    return !exercise->measures && !sources_equal(exercise->solution.text, exercise->variant.source.text);
}

static bool check_no_solution(Handout *handout, const Lesson *lesson, const Exercise *exercise) {
    for (int i = 0; is_secret(exercise) && i < handout->count; i++)
        if (text_ends(handout->files[i].name, ".cu") &&
            sources_equal(handout->files[i].contents, exercise->solution.text))
            return FAIL_AT(handout->error, ERROR_INPUT, lesson->subject.path, exercise->line,
                           "%s would give this exercise's solution away, and a lesson needs that file. Give the "
                           "exercise a solution of its own",
                           handout->files[i].name + strlen("./"));
    return true;
}

// The parts of the starter that the solution keeps, which given.c must know.
static json_t *kept_parts(Arena *arena, const Exercise *exercise) {
    const Outline starter = outline_by_name(arena, exercise->variant.source.text),
                  solution = outline_by_name(arena, exercise->solution.text);
    Text kept = {0};
    for (const Item *item = starter.items; item < starter.items + starter.item_count; item++) {
        const char *start = starter.tokens[item->first].start;
        if (outline_same_item(&solution, &starter, item))
            text_format(&kept, "%.*s\n", (int)(token_end(&starter, item->end - 1) - start), start);
    }
    json_t *text = json_string(text_string(&kept));
    text_free(&kept);
    return text;
}

static bool withhold(Handout *handout, const Lesson *lesson, Grader *grader, void (*tell)(const char *id)) {
    json_t *all = json_object();
    bool ok = true;
    for (const Exercise *exercise = lesson->exercises; ok && exercise < lesson->exercises + lesson->exercise_count;
         exercise++) {
        tell(exercise->id);
        json_t *measures = exercise->measures    ? json_loads(exercise->measures, 0, NULL)
                           : is_secret(exercise) ? measures_make(grader, lesson, exercise, handout->error)
                                                 : json_object();
        ok = measures != NULL;
        json_object_set_new(all, exercise->name ? exercise->name : "",
                            json_pack("{so so}", "kept", kept_parts(&handout->arena, exercise), "measures", measures));
    }
    char *text = json_dumps(all, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (ok && lesson->exercise_count)
        add(handout, (HandedFile){withheld_path(&handout->arena, name_in_pack(handout, lesson->subject.path)),
                                  arena_string(&handout->arena, text), strlen(text)});
    free(text);
    json_decref(all);
    return ok;
}

static bool collect(Handout *handout) {
    const Catalog *catalog = handout->catalog;
    const CatalogEntry *end = catalog->entries + catalog->count;
    bool ok = !catalog->path.file || copy(handout, catalog->path.file);
    for (const char *const *pattern = (const char *[]){"README*", "LICENSE*", "lesson.schema.json", NULL}; *pattern;
         pattern++)
        ok = ok && copy_all_like(handout, catalog->pack.top, *pattern);
    for (const CatalogEntry *entry = catalog->entries; ok && entry < end; entry++) {
        if (!entry->lesson)
            *handout->error = *entry->error;
        ok = entry->lesson && copy_lesson(handout, entry->lesson);
    }
    for (const CatalogEntry *entry = catalog->entries; ok && entry < end; entry++)
        for (int i = 0; ok && i < entry->lesson->exercise_count; i++)
            ok = check_no_solution(handout, entry->lesson, &entry->lesson->exercises[i]);
    return ok;
}

bool handout_make(const Catalog *catalog, const char *folder, const LabOptions *options, void (*tell)(const char *id),
                  Error *error) {
    Handout handout = {.catalog = catalog, .error = error};
    LabOptions simulated = *options;
    Grader *grader = must(malloc(sizeof *grader));
    simulated.worker.backend = BACKEND_SIM;
    simulated.has_seed = true;
    grader_open(grader, &simulated);
    bool ok = collect(&handout) && pack_begin(&handout.arena, folder, error) && grader_await_device(grader, error);
    for (int i = 0; ok && i < catalog->count; i++)
        ok = withhold(&handout, catalog->entries[i].lesson, grader, tell);
    for (const HandedFile *file = handout.files; ok && file < handout.files + handout.count; file++)
        ok = pack_write(&handout.arena, folder, file->name, file->contents, file->size, error);
    grader_close(grader);
    free(grader);
    arena_free(&handout.arena);
    return ok;
}
