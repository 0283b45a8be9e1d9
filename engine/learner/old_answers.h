// A pack's answers were once kept at work/ID.cu, as the course's are. This moves them into the pack's own folder.
#pragma once
#include "lesson/catalog.h"

// Moves each such answer to an exercise of the catalog, with its backups and its progress, and adds a line about it to
// `news`. Nothing is overwritten. After a failure the answer is still in its old place, and the next call goes on.
bool old_answers_move(const Catalog *catalog, Text *news, Error *error);
