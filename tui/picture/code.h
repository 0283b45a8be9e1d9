// The pictures that show what NVIDIA's tools make of a row's source, and what they share.
#pragma once
#include "tui/picture/picture.h"

extern const Painter ptx_painter, sass_painter, compiler_painter, sanitizer_painter;

// As picture_ask, for "ptx", "sass" or "compiler" at the chosen architecture. A `problem` is put on the page.
const json_t *code_ask(Page *page, const Scene *scene, const char *name);

// Adds the answer's architecture to the open line, and why it is that one.
void code_target_render(Page *page, const Scene *scene, const char *subject, const json_t *answer);

// Takes [ and ] through the architectures that the toolkit knows, with the row's own before the first.
bool code_steer_architecture(Page *page, const Scene *scene, Steer steer);

const char *code_function_name(Arena *arena, const json_t *function);
