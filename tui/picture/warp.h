// The parts of the Warp picture. A step is one of an answer's "steps" in docs/worker.md.
#pragma once
#include "base/json.h"
#include "tui/picture/picture.h"

static inline bool step_is(const json_t *step, const char *kind) {
    return text_is(json_text_at(step, "kind"), kind);
}

static inline uint32_t step_lanes(const json_t *step) {
    return (uint32_t)json_number_at(step, "lanes");
}

static inline bool step_is_wasteful(const json_t *step) {
    return json_number_at(step, "cost") > json_number_at(step, "ideal");
}

// The same operation of the same line, at another time.
bool step_repeats(const json_t *step, const json_t *other);
void step_sentence_render(Page *page, const json_t *step); // adds to the open line

// warp_steps.c. Each takes `lines` at most.
void path_render(Page *page, const Scene *scene, const json_t *steps, int current, int lines);
void rounds_render(Page *page, const json_t *steps, int current, int lines);

// warp_lanes.c. These draw nothing for a step that has no such thing.
void addresses_render(Page *page, const json_t *step, int lines);
void values_render(Page *page, const json_t *step);
void lane_value_render(Page *page, Style style, const json_t *value, int width);
