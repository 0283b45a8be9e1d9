// Whole files, and where this program's own folders are.
#pragma once
#include "base/arena.h"

// The contents, with a NUL after them. `size` may be NULL.
bool file_read(Arena *arena, const char *path, size_t limit, char **contents, size_t *size, Error *error);

// Replaces the file in one step, and makes the folders above it.
bool file_write(const char *path, const void *contents, size_t size, Error *error);

// The same for what a user would miss: it is on the disk before it replaces anything.
bool file_keep(const char *path, const void *contents, size_t size, Error *error);
char *file_free_name(Arena *arena, const char *stem); // the first of STEM-1, STEM-2… that is not taken

bool file_make_folders(const char *path, Error *error);
// A new folder whose path begins with `prefix`, or one under $TMPDIR if that is NULL. NULL if it cannot be made.
char *file_make_temporary(Arena *arena, const char *prefix, Error *error);
void file_remove_tree(const char *path);
bool file_is_folder(const char *path);
bool file_exists(const char *path);
const char *file_name(const char *path);
char *file_parent(Arena *arena, const char *path);

// The first path that fits the wildcard `pattern` under `folder`, or NULL.
char *file_match(Arena *arena, const char *folder, const char *pattern);
char *file_pattern(Arena *arena, const char *folder, const char *pattern); // for glob, whatever the folder's name holds

// Names the folder in which a worker builds what a request marks as private.
#define PRIVATE_FOLDER_VARIABLE "CUDALAB_PRIVATE_FOLDER"

const char *path_self(void);
const char *path_home(void); // the folder that holds lessons/, kernels/ and assets/
char *path_cache(Arena *arena, const char *name);
char *path_cache_or(Arena *arena, const char *folder, const char *name); // in the folder, unless that is NULL
char *path_config(Arena *arena, const char *name);
char *path_state(Arena *arena, const char *name);
char *path_data(Arena *arena, const char *name);

bool file_is_of_cub_or_thrust(const char *path);
