// What a learner has done, by lesson id. Each change is merged into the file as it is at that moment, so several labs
// can share it. docs/reference/commands.md describes the file.
#pragma once
#include "lesson/lesson.h"
#include "subject/settings.h"

enum { PROGRESS_FORMAT = 1 };

// A zeroed Progress is empty.
typedef struct {
    json_t *lessons;
    json_t *unsaved;               // changes that could not be written yet; they go with the next
    struct ProgressWriter *writer; // of settings, in the background; NULL if there is none
    char trouble[MESSAGE_SIZE];    // for the learner to be told; the caller clears it
} Progress;

typedef struct {
    bool done, solution_seen;
    int hints;
} LessonProgress;

void progress_load(Progress *progress); // also to see what other labs have done
void progress_free(Progress *progress);

LessonProgress progress_of(const Progress *progress, const char *id);

// A bit for each of the lesson's exercises whose answer the code view hides. None does once the lesson is done.
unsigned progress_open_exercises(const Progress *progress, const Lesson *lesson);

// These are false if the change is only in memory.
bool progress_raise(Progress *progress, const char *id, LessonProgress standing); // takes back nothing
bool progress_reset(Progress *progress, const char *id);
bool progress_move(Progress *progress, const char *from, const char *to);  // adds to what `to` has
bool progress_keep_settings(Progress *progress, const Settings *settings); // for their back end; waits for no disk
bool progress_flush(Progress *progress);

// Those that the lesson still allows. False if there are none.
bool progress_restore_settings(const Progress *progress, Settings *settings);
