// The repository's own lesson files, as samples for tests that change them.
#pragma once
#include "base/yaml.h"
#include "lesson/lesson.h"
#include "subject/plan.h"

typedef struct {
    const char **paths;
    int count;
} Samples;

// Every lesson under these space-separated folders of the repository, in order.
Samples samples_find(Arena *arena, const char *folders);

// Loads `path`, which is the `sample` or a changed copy of it elsewhere, with the sample's sources.
bool sample_load(const char *sample, const char *path, Lesson *lesson, Error *error);

// The file's values with the types that YAML 1.2 gives them, as an editor sees them.
json_t *sample_json(const char *path);

// The lesson's settings on the simulator, with sizes that take no time.
Settings sample_settings(const Subject *subject);

// The same numbers on every machine.
typedef struct {
    uint64_t state;
} Dice;

uint64_t dice_roll(Dice *dice, uint64_t sides); // from 0 to sides - 1
#define DICE_PICK(dice, array) (array)[dice_roll(dice, COUNT_OF(array))]
