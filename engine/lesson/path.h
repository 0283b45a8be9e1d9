// The learning path: all of a pack's lessons in an order to learn them in, across its tracks.
// docs/reference/lesson-format.md describes the file that it is read from.
#pragma once
#include "base/yaml.h"

#define PATH_FILE "path.yaml"

typedef struct {
    const char *name; // of a lesson, or of a track
    const char *chapter;
    bool is_core;
    int line;
} PathItem;

// Words of CUDA that a learner cannot know before a topic is taught.
typedef struct {
    const char *topic, *words;
} TopicWords;

typedef struct {
    const char *file; // NULL if the pack has none, and then the path follows the tracks
    PathItem *items;
    TopicWords *vocabulary;
    int item_count, vocabulary_count;
} Path;

// Where the path has a lesson.
typedef struct {
    const char *chapter; // NULL if the file gives it no place, and then it comes last
    bool is_core;
    int position; // from 0, among all lessons
} PathPlace;

// A lesson may have the same name. That is no failure, and leaves `path` as it is.
bool path_load(Arena *arena, const char *file, Path *path, Error *error);

const char *topic_words(const char *topic); // in the reader's language; `requires` and JSON name it in English

// The item that names the lesson, or else its track; or -1.
int path_item_for(const Path *path, const char *id, const char *track);
