// The debugger's answers on a page: see "debug" in docs/internals/worker.md.
#pragma once
#include "tui/picture/picture.h"

json_t *debug_question(const Result *row, int launch); // with no commands yet

void debug_place_render(Page *page, const Scene *scene, const json_t *answer, const json_t *reply); // a whole line
// Its value, its calls, the accesses of a race, and its message.
void debug_reply_render(Page *page, const Scene *scene, const json_t *answer, const json_t *reply);

// The source, the calls, the variables and an array, in the scene's height; or else the Warp picture.
void debug_view_render(Page *page, const Scene *scene, const json_t *answer, bool shows_warp);
