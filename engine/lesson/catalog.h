// All lessons under a folder, by track. A broken file is kept with its error, and hinders no other.
#pragma once
#include "base/hash.h"
#include "lesson/lesson.h"
#include "lesson/pack.h"
#include "lesson/path.h"

typedef struct {
    const char *id, *title, *about;
    int64_t order;
    const char *times_of; // space-separated: the GPUs that its claims about times are for; NULL for any
} Track;

typedef struct {
    const char *id, *key; // the lesson's progress and its learner's file are kept under the key
    const char *path;     // NULL for the entry that reports a broken track.yaml or path.yaml
    Track track;
    PathPlace place;
    Lesson *lesson;     // NULL if the file is broken, unless the lesson was loaded before
    const Error *error; // NULL if it is sound
    Hash stamp;         // of all that was read for it
} CatalogEntry;

typedef struct {
    Arena arena;
    CatalogEntry *entries;
    int count;
    const char *folder; // as it was given
    Pack pack;
    Path path;
    int *along_path; // the indices of all entries, in its order
} Catalog;

// `folder` is as for pack_open.
bool catalog_load(const char *folder, Catalog *catalog, Error *error);
void catalog_free(Catalog *catalog);

// Reads an entry's files again. If they are broken now, a lesson that was loaded before stays as it was.
bool catalog_read(Catalog *catalog, CatalogEntry *entry, Error *error);

// The files as they are now. The entry `open`, unless that is -1, stays even if its file is gone, and says so.
bool catalog_load_again(const Catalog *catalog, int open, Catalog *fresh, Error *error);

// Takes `fresh` over. The lesson of the entry `open` keeps its address and its contents, until catalog_read.
void catalog_replace(Catalog *catalog, Catalog *fresh, int open);

bool catalog_trust(Catalog *catalog, Error *error); // as pack_trust

int catalog_index(const Catalog *catalog, const char *id); // -1 if there is none

// The lessons are listed in groups: by track, or by the chapters of the path. `before` is NULL at the first.
int catalog_nth(const Catalog *catalog, int position, bool by_path); // the entry's index
bool catalog_begins_group(const CatalogEntry *before, const CatalogEntry *entry, bool by_path);
const char *catalog_group_title(const CatalogEntry *entry, bool by_path);

// The next sound entry in that direction, or -1. Along the path, one of the core leads only to others of the core.
int catalog_neighbour(const Catalog *catalog, int index, int direction, bool by_path);

// By its id, or by a part that fits only one. A broken lesson fails with its own error.
bool catalog_find(const Catalog *catalog, const char *query, int *index, Error *error);

// The same, where a dot and the name of an exercise may follow. Without them it is the main one, or NULL if there is
// none.
bool catalog_find_exercise(const Catalog *catalog, const char *query, int *index, const Exercise **exercise,
                           Error *error);
