// Where a set of lessons lies, what keeps it apart from other sets, and whether its programs may run.
// docs/reference/packs.md says what that protects.
#pragma once
#include "base/arena.h"

#define PACKS_FOLDER "packs"

enum { PACK_MARK_DIGITS = 12 };

typedef struct {
    const char *root, *lessons; // folders, with no link in their paths
    const char *top;            // the root, or the folder above if that has the kernels
    // Where a source is looked for that is not beside its lesson, the pack's kernels first; then the user's files that
    // it may link to; then NULL.
    const char **sources;
    const char *name;
    const char *scope; // "packs/NAME-MARK/", which goes before whatever is kept of it; "" for the course
    bool is_course, is_trusted;
} Pack;

// `folder` holds tracks or lesson files, or has them under lessons/. NULL stands for the course.
bool pack_open(Arena *arena, const char *folder, Pack *pack, Error *error);

// Lets its host programs run from now on. False if that cannot be remembered beyond this process.
bool pack_trust(Pack *pack, Error *error);

const char *pack_option(Arena *arena, const char *folder); // "--lessons FOLDER", as a shell takes it

// Whether `path` exists and, with every link followed, lies in `folder`, which has no link in it.
bool path_is_inside(const char *path, const char *folder);

// Lets the pack link to this file outside it from now on. The user's state holds that, so no pack can bring it along.
bool pack_allow_link(const Pack *pack, const char *real_path, Error *error);

// new_pack.c. The first makes the folder, which must hold nothing yet. The second writes a new file below it.
bool pack_begin(Arena *arena, const char *folder, Error *error);
bool pack_write(Arena *arena, const char *folder, const char *name, const char *contents, size_t size, Error *error);

// Copies the template into a folder that is empty or new, and trusts it.
bool pack_create(const char *folder, Error *error);

// The same, with a link to a file of kernels and a subject for it in place of the template. Yields the subject's id, or
// NULL. The file itself is only read, and one that is refused leaves no folder behind.
const char *pack_create_subject(Arena *arena, const char *folder, const char *kernels, Error *error);
