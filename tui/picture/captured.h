// The buffers of a captured launch, which only a worker knows, and the shapes that they may be drawn in.
#pragma once
#include "tui/picture/map.h"

// Whether the row's pictures are of a captured launch.
static inline bool scene_is_captured(const Scene *scene) {
    return scene->lab->captured || lab_is_whole_program(scene->lab, scene->row);
}

// For sheets_open. Until a first answer has told what there is, the sheets are `pending`.
void sheets_of_capture(Sheets *sheets, const Scene *scene, AnswerSource source);
