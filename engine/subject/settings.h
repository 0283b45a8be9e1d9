// What the user has chosen for a subject. All else takes the subject's default for the back end.
#pragma once
#include "subject/subject.h"

#include <jansson.h>

typedef struct {
    const Subject *subject;
    Target target;
    bool is_small; // on the simulator it takes that one's defaults, even where the subject opens at a GPU's size
    bool has_block, has_grid; // with no grid, it is auto
    Shape block, grid;
    bool has_value[MOST_PARAMETERS];
    int64_t values[MOST_PARAMETERS];
    int64_t seed; // of the random inputs
} Settings;

#define SEED_NAME "seed" // a parameter of this name goes first

Shape settings_block(const Settings *settings);
int64_t settings_value(const Settings *settings, int parameter);

// "block=16x16", "grid=auto", "n=2^20". A failure changes nothing.
bool settings_assign(Settings *settings, const char *assignment, Error *error);
bool settings_assign_all(Settings *settings, const char **assignments, int count, Error *error);
bool settings_set(Settings *settings, const char *name, const char *value, Error *error);

// "block=256 grid=auto n=2^20", as it would be typed.
void settings_describe(const Settings *settings, Text *words);

// `params` of docs/reference/json.md.
json_t *settings_json(const Settings *settings);

bool settings_equal(const Settings *a, const Settings *b); // in all that the user has chosen

// The same values for another back end, whatever its defaults are.
Settings settings_pinned(const Settings *settings, Target target);

// After the subject has been read again: forgets the values that it no longer allows.
void settings_revise(Settings *settings);

void shape_unify_signs(char *text); // 16X16 and 16×16 are 16x16

bool parameter_parse(const Parameter *parameter, const char *text, int64_t *value, Error *error);
Label parameter_label(const Parameter *parameter, int64_t value); // as it would be typed

// The next power of two above or below, held within the range.
int64_t step_by_powers(int64_t value, int direction, int64_t min, int64_t max);
int64_t step_by(int64_t value, int64_t distance, int64_t min, int64_t max);
