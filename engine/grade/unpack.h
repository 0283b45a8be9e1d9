// Copies what a student has handed in, with the archives in it unpacked. Only plain files are made, and none outside
// the folder that is given.
#pragma once
#include "base/text.h"
#include "lesson/catalog.h"

// The limits hold for all that one of these unpacks.
typedef struct {
    const Catalog *catalog; // only what may be an answer to it is kept
    int64_t most_entries, most_bytes;
    bool keeps_archives; // as they are, for an export that holds a whole class
    int64_t entries, bytes;
} Unpacking;

bool is_archive(const char *name);
size_t archive_stem_length(const char *name);

// `from` is a folder, an archive or a single file. A folder's or an archive's files go into `to`, and a file becomes
// it. After a failure, what came before it is there.
bool unpack(Unpacking *unpacking, const char *from, const char *to, Error *error);
