// The learner's own copies of the starters. Only a reset ever replaces one.
#pragma once
#include "lesson/lesson.h"

enum { LARGEST_ANSWER = 1 << 20 };

const char *workspace_path(Arena *arena, const Exercise *exercise);
bool workspace_ensure(const Exercise *exercise, Error *error);              // makes the copy if there is none
const char *workspace_task_comment(Arena *arena, const Exercise *exercise); // with which a fresh copy begins

// The learner's copy of the lesson's Numba version, which is made if there is none. NULL if that fails.
const char *workspace_numba(Arena *arena, const Lesson *lesson, Error *error);

// Moves the copy to `backup`, which is NULL if there was none, and makes a fresh one.
bool workspace_reset(Arena *arena, const Exercise *exercise, const char **backup, Error *error);

// Each runs $VISUAL or $EDITOR on this terminal, and waits for it.
bool editor_run(const char *path, Error *error);
bool workspace_edit(const Exercise *exercise, Error *error);

// Reads an answer from anywhere. `source` gets its text, and a name for messages that any compiler takes.
bool workspace_read(Arena *arena, const char *path, SourceFile *source, Error *error);
