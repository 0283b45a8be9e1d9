// What `cudalab run` and `cudalab sweep` have in common.
#pragma once
#include "lesson/catalog.h"
#include "tui/cli/commands.h"
#include "tui/text/page.h"

typedef struct {
    const Lesson *lesson;     // NULL for the user's own program
    const Exercise *exercise; // of the lesson, that the row "yours" answers; NULL if it has none
    OwnProgram program;
    int row;        // or ALL_VARIANTS
    SourceFile own; // the learner's answer, if that is the row
} RunChoice;

// The target, --set and --variant. The caller frees the catalog and the program, whatever the outcome.
bool run_choose(const Options *options, Catalog *catalog, Settings *settings, RunChoice *choice, Error *error);

void run_open_lab(Lab *lab, const Options *options, const Settings *settings, const RunChoice *choice);
void run_show_progress(const Lab *lab);

void run_heading_render(Page *page, const Lab *lab, const json_t *params);
json_t *run_json(const Lab *lab, json_t *results); // takes them over
