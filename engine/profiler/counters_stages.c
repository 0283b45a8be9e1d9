// Counts the global accesses of a loop with Stages as the lanes meet on a GPU. The time model keeps the PTX's rounds.
#include "profiler/counters.h"

#include <stdlib.h>

enum { FULL_STAGE = 4, LAST_PLACE = 2 };

static void count(CountingCore *core, const AccessEvent *event) {
    Spread spread;
    lanes_spread(event, &spread);
    count_global(&core->tally.sites[event->insn->site], event->access == ACCESS_READ, !event->continues, &spread);
}

void stages_finish(CountingCore *core) {
    for (; core->late_count; core->late_count--)
        count(core, &core->late[core->late_count - 1].event);
}

static int32_t distance_left(const Warp *warp, const Stages *stages, uint32_t lane) {
    uint32_t counter = row32(warp, stages->counter)[lane], bound = row32(warp, stages->bound)[lane];
    return (int32_t)(stages->step > 0 ? bound - counter : counter - bound);
}

void stages_enter(CountingCore *core, const Warp *warp, uint32_t number, uint32_t mask) {
    const Stages *stages = &core->sketch.basic_blocks[number].stages;
    WarpTally *own = warp_tally(core, warp);
    bool begins = own->basic_block != number;
    StagePlace place = {.round = begins ? 0 : own->stage.round + 1, .is_ragged = !begins && own->stage.is_ragged};
    if (begins || !stages->step)
        stages_finish(core);
    const int32_t step = abs(stages->step), phase = (int32_t)(place.round % FULL_STAGE);
    const uint32_t first = (uint32_t)__builtin_ctz(mask);
    EACH_LANE_IN(lane, step && begins ? mask : 0)
        place.is_ragged |= distance_left(warp, stages, lane) != distance_left(warp, stages, first);
    EACH_LANE_IN(lane, !step ? 0 : place.is_ragged ? mask : 1U << first) {
        int32_t left = distance_left(warp, stages, lane);
        bool is_in_two = phase == 1 || (phase == 0 && left > step);
        if (left <= (FULL_STAGE - 1 - phase) * step)
            *(is_in_two ? &place.two : &place.one) |= place.is_ragged ? 1U << lane : mask;
    }
    own->stage = place;
}

static void hold(CountingCore *core, const AccessEvent *event, uint32_t lanes, int place) {
    if (core->late_count == MOST_LATE_REQUESTS)
        stages_finish(core);
    LateRequest *late = core->late;
    while (late < core->late + core->late_count &&
           (late->place != place || late->event.insn != event->insn || late->event.warp != event->warp ||
            late->event.window.address != event->window.address))
        late++;
    if (late == core->late + core->late_count) {
        core->late_count++;
        late->place = place;
        late->event = (AccessEvent){.warp = event->warp,
                                    .insn = event->insn,
                                    .access = event->access,
                                    .size = event->size,
                                    .window = event->window,
                                    .offset = late->offset};
    }
    late->event.mask |= lanes;
    EACH_LANE_IN(lane, lanes)
        late->offset[lane] = (uint32_t)event_offset(event, lane);
}

void stages_count(CountingCore *core, const AccessEvent *event) {
    const StagePlace *stage = &warp_tally(core, event->warp)->stage;
    AccessEvent early = *event;
    early.mask &= ~(stage->two | stage->one);
    early.contiguous &= early.mask == event->mask;
    if (early.mask)
        count(core, &early);
    if (event->mask & stage->two)
        hold(core, event, event->mask & stage->two, (int)(stage->round % 2));
    if (event->mask & stage->one)
        hold(core, event, event->mask & stage->one, LAST_PLACE);
}
