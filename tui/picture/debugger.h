// The debugger's answers on a page: see "debug" in docs/worker.md.
#pragma once
#include "tui/picture/picture.h"

void debug_focus_render(Page *page, const json_t *answer, const json_t *reply); // adds to the open line
void debug_reply_render(Page *page, const json_t *reply);                       // its value, its calls and its message

// The source, the calls, the variables and an array, in the scene's height.
void debug_view_render(Page *page, const Scene *scene, const json_t *answer);
