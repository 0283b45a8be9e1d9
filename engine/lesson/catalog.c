#include "lesson/catalog.h"

#include "base/file.h"
#include "base/language.h"
#include "base/parallel.h"
#include "lesson/includes.h"
#include "lesson/loader.h"

#include <dirent.h>
#include <stdlib.h>

enum { UNORDERED = 1000, MOST_READERS = 4 };

static const Error *kept(Catalog *catalog, const Error *error) {
    return memcpy(ARENA_NEW(&catalog->arena, Error, 1), error, sizeof *error);
}

static bool is_confined(const Pack *pack, const char *path, Error *error) {
    return pack->is_course || !file_exists(path) || path_is_inside(path, pack->root) ||
           FAIL_AT(error, ERROR_INPUT, path, 0, "this link leads out of the pack's folder");
}

static Hash stamp_of(const CatalogEntry *entry) {
    Hash stamp = hash_number(
        hash_string(hash_string(hash_string(HASH_START, language_now()), entry->track.title), entry->track.about),
        (double)entry->track.order);
    if (entry->error)
        return hash_string(stamp, error_line(entry->error).text);
    const SourceFile *sources[MOST_SOURCES + 1];
    lesson_sources(entry->lesson, sources);
    for (int i = 0; sources[i]; i++)
        if (!i || sources[i]->text != sources[i - 1]->text)
            stamp = hash_string(stamp, sources[i]->joined ? sources[i]->joined : sources[i]->text);
    for (int i = 0; i < entry->lesson->subject.data_count; i++)
        stamp = hash_bytes(stamp, entry->lesson->subject.data[i].bytes, entry->lesson->subject.data[i].size);
    return stamp;
}

static void mark_broken(Catalog *catalog, CatalogEntry *entry, const Error *error) {
    entry->error = kept(catalog, error);
    entry->stamp = stamp_of(entry);
}

// Before the file is loaded, so that a save in between is taken for news and not overlooked.
static Hash stamp_of_file(const char *path) {
    Arena arena = {0};
    char *text = NULL;
    size_t size = 0;
    Hash stamp =
        file_read(&arena, path, YAML_LARGEST_FILE, &text, &size, &(Error){0}) ? hash_bytes(HASH_START, text, size) : 0;
    arena_free(&arena);
    return stamp;
}

static bool load_confined(const Pack *pack, const CatalogEntry *entry, Lesson *lesson, Error *error) {
    if (!lesson_load(entry->path, entry->id, pack->sources, lesson, error))
        return false;
    if (pack->is_course || includes_check_sources(lesson, error))
        return true;
    lesson_free(lesson);
    return false;
}

static bool read_entry(const Catalog *catalog, CatalogEntry *entry, Error *error) {
    Lesson lesson;
    if (!is_confined(&catalog->pack, entry->path, error))
        return false;
    Hash of_file = stamp_of_file(entry->path);
    if (!load_confined(&catalog->pack, entry, &lesson, error))
        return false;
    lesson_name(&lesson, entry->key, catalog->pack.is_course ? NULL : pack_option(&lesson.arena, catalog->folder));
    lesson.subject.is_untrusted = !catalog->pack.is_trusted;
    if (entry->lesson)
        lesson_free(entry->lesson);
    else
        entry->lesson = must(malloc(sizeof lesson));
    *entry->lesson = lesson;
    entry->error = NULL;
    entry->stamp = stamp_of(entry) ^ of_file;
    return true;
}

bool catalog_read(Catalog *catalog, CatalogEntry *entry, Error *error) {
    if (!entry->path && entry->error) {
        *error = *entry->error;
        return false;
    }
    bool ok = read_entry(catalog, entry, error);
    if (!ok)
        mark_broken(catalog, entry, error);
    return ok;
}

typedef struct {
    Catalog *catalog;
    Error *errors; // one for each entry
    atomic_int next;
} Reading;

static void read_some(void *context) {
    Reading *reading = context;
    for (int i; (i = reading->next++) < reading->catalog->count;)
        if (!reading->catalog->entries[i].error)
            read_entry(reading->catalog, &reading->catalog->entries[i], &reading->errors[i]);
}

// This is most of the time until the first screen.
static void read_all(Catalog *catalog) {
    Arena arena = {0};
    Reading reading = {.catalog = catalog, .errors = ARENA_NEW(&arena, Error, catalog->count)};
    parallel_run(parallel_width() < MOST_READERS ? parallel_width() : MOST_READERS, read_some, &reading);
    for (int i = 0; i < catalog->count; i++)
        if (!catalog->entries[i].error && !catalog->entries[i].lesson)
            mark_broken(catalog, &catalog->entries[i], &reading.errors[i]);
    arena_free(&arena);
}

static CatalogEntry *add_entry(Catalog *catalog, const char *id, const char *path, Track track) {
    const char *key = arena_format(&catalog->arena, "%s%s", catalog->pack.scope, id);
    CatalogEntry *entry = ARENA_PUSH(&catalog->arena, catalog->entries, catalog->count);
    *entry = (CatalogEntry){.id = id, .key = key, .path = path, .track = track};
    return entry;
}

static Track load_track(Catalog *catalog, const char *folder, const char *id) {
    Track plain = {id, id, "", UNORDERED, NULL};
    Error error;
    Loader loader = {.yaml = {.arena = &catalog->arena,
                              .path = arena_format(&catalog->arena, "%s/track.yaml", folder),
                              .error = &error},
                     .arena = &catalog->arena};
    YamlReader *yaml = &loader.yaml;
    if (!file_exists(yaml->path))
        return plain;
    yaml->failed = !is_confined(&catalog->pack, yaml->path, &error);
    const YamlNode *root = yaml_map(yaml, yaml->failed ? NULL : yaml_load(yaml), "title about order times_of");
    Track track = {id, load_words(yaml, yaml_require(yaml, root, "title")), load_words(yaml, yaml_get(root, "about")),
                   yaml_get(root, "order") ? load_constant(&loader, yaml_get(root, "order")) : UNORDERED,
                   load_names(&loader, yaml_get(root, "times_of"))};
    if (yaml->failed)
        mark_broken(catalog, add_entry(catalog, arena_format(&catalog->arena, "%s/track.yaml", id), NULL, plain),
                    &error);
    return yaml->failed ? plain : track;
}

static const char *clean_name(Arena *arena, const char *name, size_t length) {
    Text clean = {0};
    text_add_clean(&clean, name, length);
    char *copy = arena_string(arena, text_string(&clean));
    for (char *at = copy; (at = strpbrk(at, "\t\n"));)
        *at = ' ';
    text_free(&clean);
    return copy;
}

static void forget_lesson(CatalogEntry *entry) {
    if (entry->lesson)
        lesson_free(entry->lesson);
    free(entry->lesson);
    entry->lesson = NULL;
}

static void add_lesson(Catalog *catalog, const char *path, Track track, bool at_top) {
    Arena *arena = &catalog->arena;
    const char *name = file_name(path), *stem = clean_name(arena, name, (size_t)(strrchr(name, '.') - name));
    const char *id = at_top ? stem : arena_format(arena, "%s/%s", track.id, stem);
    int twin = catalog_index(catalog, id);
    Error error;
    if (twin < 0) {
        add_entry(catalog, id, path, track);
        return;
    }
    error_fill(&error, ERROR_INPUT, NULL, path, 0, "another file has the id \"%s\" too: rename one of them", id);
    catalog->entries[twin].path = NULL;
    mark_broken(catalog, &catalog->entries[twin], &error);
}

// False if the file is a lesson after all.
static bool take_path(Catalog *catalog, const char *file, Track track) {
    Error error;
    if (!is_confined(&catalog->pack, file, &error))
        return false;
    if (path_load(&catalog->arena, file, &catalog->path, &error))
        return catalog->path.file != NULL;
    mark_broken(catalog, add_entry(catalog, PATH_FILE, NULL, track), &error);
    return true;
}

static void scan_folder(Catalog *catalog, const char *folder, const char *name, bool at_top) {
    Arena *arena = &catalog->arena;
    const char *id = clean_name(arena, name, strlen(name));
    Error error;
    if (!is_confined(&catalog->pack, folder, &error)) {
        mark_broken(catalog,
                    add_entry(catalog, arena_format(arena, "%s/", id), NULL, (Track){id, id, "", UNORDERED, NULL}),
                    &error);
        return;
    }
    Track track = load_track(catalog, folder, id);
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *path = arena_format(arena, "%s/%s", folder, entry->d_name);
        if (entry->d_name[0] == '.' || text_is(entry->d_name, "track.yaml") ||
            (at_top && text_is(entry->d_name, PATH_FILE) && take_path(catalog, path, track)))
            continue;
        if (text_ends(path, ".yaml") || text_ends(path, ".yml"))
            add_lesson(catalog, path, track, at_top);
        else if (at_top && file_is_folder(path))
            scan_folder(catalog, path, entry->d_name, false);
    }
    if (listing)
        closedir(listing);
}

static int compare_entries(const void *first, const void *second) {
    const CatalogEntry *a = first, *b = second;
    if (a->track.order != b->track.order)
        return a->track.order < b->track.order ? -1 : 1;
    int by_track = strcmp(a->track.id, b->track.id);
    return by_track ? by_track : strverscmp(a->id, b->id);
}

static void scan(Catalog *catalog, const char *folder) {
    const char *below = arena_format(&catalog->arena, "%s/lessons", folder);
    catalog->folder = arena_string(&catalog->arena, folder);
    scan_folder(catalog, file_is_folder(below) ? below : folder, file_name(catalog->pack.lessons), true);
    read_all(catalog);
}

static void place_on_path(Catalog *catalog) {
    const Path *path = &catalog->path;
    int *items = ARENA_NEW(&catalog->arena, int, catalog->count), position = 0;
    catalog->along_path = ARENA_NEW(&catalog->arena, int, catalog->count);
    for (int i = 0; i < catalog->count; i++) {
        int item = path_item_for(path, catalog->entries[i].id, catalog->entries[i].track.id);
        items[i] = item < 0 ? path->item_count : item;
    }
    for (int item = 0; item <= path->item_count; item++) {
        for (int i = 0; i < catalog->count; i++) {
            CatalogEntry *entry = &catalog->entries[i];
            if (items[i] != item)
                continue;
            entry->place = item < path->item_count
                               ? (PathPlace){path->items[item].chapter, path->items[item].is_core, position}
                               : (PathPlace){path->file ? NULL : entry->track.title, !path->file, position};
            catalog->along_path[position++] = i;
        }
    }
}

static bool finish(Catalog *catalog, Error *error) {
    if (!catalog->count)
        return FAIL_AT(error, ERROR_INPUT, catalog->folder, 0, "this folder holds no lesson (a .yaml file)");
    qsort(catalog->entries, (size_t)catalog->count, sizeof(CatalogEntry), compare_entries);
    place_on_path(catalog);
    return true;
}

bool catalog_load(const char *folder, Catalog *catalog, Error *error) {
    *catalog = (Catalog){0};
    bool ok = pack_open(&catalog->arena, folder, &catalog->pack, error);
    if (ok)
        scan(catalog, folder ? folder : path_home());
    ok = ok && finish(catalog, error);
    if (!ok)
        catalog_free(catalog);
    return ok;
}

// Many editors take a file away for a moment when they save it.
static void add_lost(Catalog *catalog, const CatalogEntry *lost, const Lesson *lesson) {
    Arena *arena = &catalog->arena;
    const Track *track = &lost->track;
    CatalogEntry *entry = add_entry(catalog, arena_string(arena, lost->id), arena_string(arena, lesson->subject.path),
                                    (Track){arena_string(arena, track->id), arena_string(arena, track->title),
                                            arena_string(arena, track->about), track->order, NULL});
    Error error;
    error_fill(&error, ERROR_INPUT, NULL, entry->path, 0,
               "this file is gone, and its lesson stays only while it is open");
    mark_broken(catalog, entry, &error);
}

bool catalog_load_again(const Catalog *catalog, int open, Catalog *fresh, Error *error) {
    *fresh = (Catalog){0};
    bool ok = pack_open(&fresh->arena, catalog->folder, &fresh->pack, error);
    if (ok) {
        fresh->pack.is_trusted |= catalog->pack.is_trusted && text_is(fresh->pack.lessons, catalog->pack.lessons);
        scan(fresh, catalog->folder);
    }
    if (ok && open >= 0 && catalog_index(fresh, catalog->entries[open].id) < 0)
        add_lost(fresh, &catalog->entries[open], catalog->entries[open].lesson);
    ok = ok && finish(fresh, error);
    if (!ok)
        catalog_free(fresh);
    return ok;
}

void catalog_replace(Catalog *catalog, Catalog *fresh, int open) {
    if (open >= 0) {
        CatalogEntry *before = &catalog->entries[open], *now = &fresh->entries[catalog_index(fresh, before->id)];
        forget_lesson(now);
        now->lesson = before->lesson;
        before->lesson = NULL;
    }
    catalog_free(catalog);
    *catalog = *fresh;
}

void catalog_free(Catalog *catalog) {
    for (int i = 0; i < catalog->count; i++)
        forget_lesson(&catalog->entries[i]);
    arena_free(&catalog->arena);
    *catalog = (Catalog){0};
}

bool catalog_trust(Catalog *catalog, Error *error) {
    for (int i = 0; i < catalog->count; i++)
        if (catalog->entries[i].lesson)
            catalog->entries[i].lesson->subject.is_untrusted = false;
    return pack_trust(&catalog->pack, error);
}

int catalog_index(const Catalog *catalog, const char *id) {
    for (int i = 0; i < catalog->count; i++)
        if (text_is(catalog->entries[i].id, id))
            return i;
    return -1;
}

int catalog_nth(const Catalog *catalog, int position, bool by_path) {
    return by_path ? catalog->along_path[position] : position;
}

int catalog_neighbour(const Catalog *catalog, int index, int direction, bool by_path) {
    PathPlace place = catalog->entries[index].place;
    for (int at = (by_path ? place.position : index) + direction; at >= 0 && at < catalog->count; at += direction) {
        const CatalogEntry *entry = &catalog->entries[catalog_nth(catalog, at, by_path)];
        if (entry->lesson && (!by_path || !place.is_core || entry->place.is_core))
            return catalog_nth(catalog, at, by_path);
    }
    return -1;
}

const char *catalog_group_title(const CatalogEntry *entry, bool by_path) {
    return !by_path ? entry->track.title : entry->place.chapter ? entry->place.chapter : M_("More lessons");
}

bool catalog_begins_group(const CatalogEntry *before, const CatalogEntry *entry, bool by_path) {
    return !before || (by_path ? !text_is(catalog_group_title(before, true), catalog_group_title(entry, true))
                               : !text_is(before->track.id, entry->track.id));
}

bool catalog_find(const Catalog *catalog, const char *query, int *index, Error *error) {
    Text matches = {0};
    int count = 0;
    for (int i = 0; i < catalog->count; i++) {
        const char *id = catalog->entries[i].id;
        if (!strcasestr(id, query))
            continue;
        text_format(&matches, "%s%s", count++ ? ", " : "", id);
        *index = i;
        if (text_is(id, query)) {
            count = 1;
            break;
        }
    }
    if (count == 0)
        error_fill(error, ERROR_INPUT, NULL, NULL, 0,
                   "no lesson is called \"%.80s\": `cudalab list` shows their ids, and `cudalab --help` the commands",
                   query);
    else if (count > 1)
        error_fill(error, ERROR_INPUT, NULL, NULL, 0, "\"%.80s\" fits %d lessons: %s", query, count, matches.data);
    else if (catalog->entries[*index].error)
        *error = *catalog->entries[*index].error;
    text_free(&matches);
    return count == 1 && catalog->entries[*index].lesson;
}

bool catalog_find_exercise(const Catalog *catalog, const char *query, int *index, const Exercise **exercise,
                           Error *error) {
    const char *dot = strrchr(query, '.');
    bool found = catalog_find(catalog, query, index, error);
    *exercise = found ? catalog->entries[*index].lesson->exercise : NULL;
    if (found || !dot || dot == query)
        return found;
    Arena arena = {0};
    const char *names = "";
    const Lesson *lesson = catalog_find(catalog, arena_copy(&arena, query, (size_t)(dot - query)), index, &(Error){0})
                               ? catalog->entries[*index].lesson
                               : NULL;
    for (int i = 0; lesson && i < lesson->exercise_count; i++) {
        const char *name = lesson->exercises[i].name;
        names = name ? arena_format(&arena, "%s%s ", names, name) : names;
        *exercise = name && text_is(name, dot + 1) ? &lesson->exercises[i] : *exercise;
    }
    found = *exercise || (names[0] && FAIL_UNKNOWN(error, M_("unknown exercise"), dot + 1, names));
    arena_free(&arena);
    return found;
}
