// The parts of the Warp picture.
#pragma once
#include "report/warp.h"
#include "tui/picture/picture.h"

static inline bool step_is_wasteful(const WarpStep *step) {
    return step->cost > step->ideal;
}

// One thread at one round of a line, from 1.
typedef struct {
    int launch; // from 0
    uint64_t block;
    int thread, line, round;
} ThreadPlace;

// These are about the simulator's last answer, which may be the picture's own or the debugger's.
void warp_render(Page *page, const Scene *scene);
bool warp_shown_place(const Scene *scene,
                      ThreadPlace *place);                // keeps the lane if it is active. False if it shows no step
void warp_go_to(const Scene *scene, int line, int round); // to the last step, for a line of 0

// The same operation of the same line, at another time.
bool step_repeats(const WarpStep *step, const WarpStep *other);
void step_sentence_render(Page *page, const WarpStep *step); // adds to the open line

// warp_steps.c. Each takes `lines` at most.
void path_render(Page *page, const Scene *scene, WarpSteps steps, int current, int lines);
void rounds_render(Page *page, WarpSteps steps, int current, int lines);

// warp_lanes.c. These draw nothing for a step that has no such thing.
void addresses_render(Page *page, const WarpStep *step, int lines);
void values_render(Page *page, const WarpStep *step);
void lane_value_render(Page *page, Style style, const LaneValues *values, int lane, int width);

// warp_fragment.c
void fragment_render(Page *page, const WarpStep *step, int lines);
