// Where the workers keep the recordings that requests ask for, and what they tell the lab of them.
#pragma once
#include "report/capture.h"
#include "worker/replay.h"

bool recordings_are_asked(const Job *job);

// Of the job's program, with these macros changed. NULL changes none.
RecordingPlace recordings_place(Job *job, const json_t *macros);

// For the recordings of the lab with this name, where only the user can read them.
bool recordings_make_folder(Arena *arena, const char *lab, const char **folder, Error *error);

// For a run that is about to be recorded. It removes the recordings that the lab has no more use for.
CaptureOrder recordings_order(Job *job);

// A replay of the recording's capture at that index, with all that is known of its result. NULL if it is gone.
Replay *recordings_open(Arena *arena, RecordingPlace place, const Recording *recording, int index);

void recordings_summarise(Job *job, const Recording *recording, int index, Replay *replay, Captures *captures);
