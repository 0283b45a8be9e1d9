#include "debug/timeline.h"

#include <stdlib.h>

enum { BLOCKS_AT_ONCE = 1024 };

static bool is_visited(const Timeline *timeline, const Warp *warp) {
    return timeline->visitor && !timeline->stops && !warp->executor->launch->tree->depth;
}

static void *begin_grid(void *timeline, const Launch *launch) {
    (void)launch;
    return timeline;
}

static bool follows(void *timeline, const Warp *warp) {
    return ((Timeline *)timeline)->visitor && !warp->executor->launch->tree->depth;
}

static void begin_block(void *state, const Block *block) {
    Timeline *timeline = state;
    if (!is_visited(timeline, block->warps))
        return;
    timeline->block = block;
    timeline->now = (Moment){block->index, 0};
    if (block->index != timeline->focus.block)
        return;
    timeline->level = 0;
    memset(timeline->lanes, 0, sizeof timeline->lanes);
    memset(timeline->ran_at, 0, (size_t)timeline->code.program->insn_count * sizeof *timeline->ran_at);
}

static void tell(Timeline *timeline, const Warp *warp, const Insn *insn) {
    timeline->warp = warp;
    timeline->insn = insn;
    timeline->now.time += 2;
    if (timeline->now.time % (1 << 16) == 0) // a visit has a bound of its own, so it counts as progress
        timeline->run.control->launches++;
    if (timeline->visitor->step)
        timeline->visitor->step(timeline, timeline->context);
    if (timeline->stops)
        observers_end_launch(warp);
}

static void end_block(void *state, const Block *block) {
    Timeline *timeline = state;
    timeline->focus_runs = timeline->focus_arrives = false;
    if (is_visited(timeline, block->warps))
        tell(timeline, block->warps, NULL);
}

static void unset_variables(const Warp *warp, const SimFunction *function) {
    for (const Register *own = function->registers; own < function->registers + function->register_count; own++)
        EACH_LANE_IN(lane, own->lane_bytes ? warp->active : 0)
            memcpy(warp->rows + own->row + (size_t)lane * own->lane_bytes, &(uint64_t){UNSET_BITS}, own->lane_bytes);
    for (int i = 0; i < function->ptx->variable_count; i++)
        EACH_LANE_IN(lane, function->ptx->variables[i]->space == PTX_LOCAL ? warp->active : 0)
            memset(lane_stack(warp, lane) + row64(warp, ROW_FRAME)[lane] + function->slots[i].offset,
                   (uint8_t)UNSET_BITS, function->slots[i].size);
}

// It does so in a new function, on a new line, and in a new round of a loop on one line.
static bool arrives(Timeline *timeline, uint32_t own, const Insn *insn) {
    const LaneHistory *lane = &timeline->lanes[own];
    const CodePlace *place = code_place(&timeline->code, insn);
    int level = 1 + lane->depth + place->inlinings, was = timeline->level;
    int *line = &timeline->lines[level % MOST_FRAMES];
    bool is_new =
        level > was || *line != place->line ||
        timeline->ran_at[insn - timeline->code.program->code][own] >= timeline->arrived_at[level % MOST_FRAMES];
    if (is_new)
        timeline->arrived_at[level % MOST_FRAMES] = (uint32_t)timeline->now.time + 1;
    timeline->level = level;
    *line = place->line;
    return is_new;
}

static void follow_focus(Timeline *timeline, const Warp *warp, const Insn *insn) {
    const uint32_t own = timeline_focus_lane(timeline);
    const bool has_line = code_place(&timeline->code, insn)->line;
    timeline->focus_runs = warp->active >> own & 1;
    timeline->focus_arrives = timeline->focus_runs && has_line && arrives(timeline, own, insn);
    EACH_LANE_IN(lane, warp->active) {
        timeline->ran_at[insn - timeline->code.program->code][lane] = (uint32_t)timeline->now.time + 1;
        timeline->lanes[lane].last = has_line ? insn : timeline->lanes[lane].last;
    }
}

static void cut(Timeline *timeline, int thread) {
    timeline->is_cut = timeline->stops = true;
    timeline->cut_at = timeline->now;
    timeline->cut_thread = thread;
}

static void on_step(void *state, const Warp *warp, const Insn *insn) {
    Timeline *timeline = state;
    const SimFunction *function = code_place(&timeline->code, insn)->function;
    if (!is_visited(timeline, warp))
        return;
    if (insn - timeline->code.program->code == function->entry)
        unset_variables(warp, function);
    if (insn->run == op_basic_block)
        return;
    timeline->focus_runs = timeline->focus_arrives = false;
    if (warp == timeline_focus_warp(timeline))
        follow_focus(timeline, warp, insn);
    tell(timeline, warp, insn);
    if (timeline->stops || timeline->now.time < 2 * (uint64_t)MOST_BLOCK_STEPS)
        return;
    cut(timeline, (int)warp_thread(warp, (uint32_t)__builtin_ctz(warp->active)));
    (void)FAIL(&timeline->failure, ERROR_RUN,
               "The block has not ended after %s instructions, and the debugger follows it no further.",
               label_count(MOST_BLOCK_STEPS).text);
    observers_end_launch(warp);
}

static void on_access(void *state, const AccessEvent *event) {
    Timeline *timeline = state;
    undo_log_note(timeline->visitor ? &timeline->of_visit : &timeline->of_done, event);
    if (is_visited(timeline, event->warp) && timeline->visitor->access)
        timeline->visitor->access(timeline, timeline->context, event);
}

static void on_barrier(void *state, const Block *block, uint32_t warps, uint32_t number) {
    (void)warps, (void)number;
    Timeline *timeline = state;
    if (is_visited(timeline, block->warps) && timeline->visitor->barrier)
        timeline->visitor->barrier(timeline, timeline->context);
}

static void on_called(void *state, const CallEvent *call) {
    Timeline *timeline = state;
    LaneHistory *lane = &timeline->lanes[call->lane];
    if (!is_visited(timeline, call->warp) || call->warp != timeline_focus_warp(timeline))
        return;
    if (call->returns && --lane->depth < MOST_FRAMES && code_place(&timeline->code, call->site)->line)
        lane->last = call->site;
    if (!call->returns && lane->depth++ < MOST_FRAMES)
        lane->calls[lane->depth - 1] = call->site;
    if (call->lane == timeline_focus_lane(timeline) && call->returns && code_place(&timeline->code, call->site)->line)
        timeline->level = 1 + lane->depth + code_place(&timeline->code, call->site)->inlinings;
    if (timeline->visitor->called)
        timeline->visitor->called(timeline, timeline->context, call);
}

static void on_shuffled(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources,
                        uint32_t absent) {
    Timeline *timeline = state;
    if (is_visited(timeline, warp) && warp == timeline_focus_warp(timeline) && timeline->visitor->shuffled)
        timeline->visitor->shuffled(timeline, timeline->context, insn, mask & ~absent, sources);
}

static void on_fault(void *state, const Warp *warp, const Insn *insn, uint32_t lane, const char *kind) {
    (void)insn, (void)kind;
    if (is_visited(state, warp))
        cut(state, (int)warp_thread(warp, lane));
    if (((Timeline *)state)->visitor)
        observers_end_launch(warp);
}

static const SimObserver observer = {.grid_begin = begin_grid,
                                     .block_begin = begin_block,
                                     .block_end = end_block,
                                     .access = on_access,
                                     .barrier = on_barrier,
                                     .follows = follows,
                                     .shuffled = on_shuffled,
                                     .called = on_called,
                                     .step = on_step,
                                     .outlasts_faults = true,
                                     .faulted = on_fault};

void timeline_open(Timeline *timeline, const DeviceLaunch *launch, SimRun run, const char *const *texts, int count) {
    *timeline = (Timeline){.launch = *launch, .run = run};
    debug_code_open(&timeline->code, launch->kernel.handle, texts, count);
    timeline->ran_at = must(calloc((size_t)timeline->code.program->insn_count, sizeof *timeline->ran_at));
    timeline->run.one_core = true;
    timeline->run.observers[0] = &observer;
    timeline->run.observer_count = 1;
    timeline->run.context = timeline;
}

void timeline_close(Timeline *timeline) {
    undo_log_free(&timeline->of_done);
    free((void *)timeline->ran_at);
    debug_code_close(&timeline->code);
}

bool timeline_run_some(DeviceLaunch launch, const SimRun *run, uint64_t *first, uint64_t end, Error *error) {
    SampledBlock blocks[BLOCKS_AT_ONCE];
    BlockSample sample = {.blocks = blocks};
    while (sample.count < BLOCKS_AT_ONCE && *first < end)
        blocks[sample.count++] = (SampledBlock){(*first)++, 1};
    launch.sample = &sample;
    bool ok = sim_launch(&launch, run, error);
    run->control->launches++;
    return ok;
}

// A visit has its blocks one by one, so that none begins while another spins.
static void run_blocks(Timeline *timeline, uint64_t first, uint64_t end) {
    DeviceLaunch launch = timeline->launch;
    launch.kernel.handle = timeline->quicker && !timeline->visitor ? timeline->quicker : launch.kernel.handle;
    while (first < end && !timeline->stops && !control_stopped(timeline->run.control)) {
        Error error;
        bool ok = timeline_run_some(launch, &timeline->run, &first, timeline->visitor ? first + 1 : end, &error);
        if (!ok && timeline->visitor && !timeline->stops)
            cut(timeline, -1);
        if (!ok && timeline->is_cut && !timeline->failure.message[0])
            timeline->failure = error;
    }
}

void timeline_run_up_to(Timeline *timeline, uint64_t block) {
    timeline->stops = timeline->is_cut = false;
    timeline->failure = (Error){0};
    if (timeline->done > block) {
        undo_log_undo(&timeline->of_done);
        timeline->done = 0;
    }
    run_blocks(timeline, timeline->done, block);
    timeline->done = block;
}

bool timeline_visit(Timeline *timeline, uint64_t first, uint64_t end, const Visitor *visitor, void *context) {
    timeline_run_up_to(timeline, first);
    timeline->visitor = visitor;
    timeline->context = context;
    run_blocks(timeline, first, end);
    timeline->visitor = NULL;
    undo_log_undo(&timeline->of_visit);
    return !control_stopped(timeline->run.control);
}

bool timeline_visit_moment(Timeline *timeline, Moment moment, const Visitor *visitor, void *context) {
    uint64_t block = moment.block < timeline_blocks(timeline) ? moment.block : timeline_blocks(timeline) - 1;
    return timeline_visit(timeline, block, block + 1, visitor, context);
}

typedef struct {
    Moment moment;
    void (*look)(Timeline *timeline, void *context);
    void *context;
    bool has_come;
} Appointment;

static void keep_appointment(Timeline *timeline, void *context) {
    Appointment *appointment = context;
    if (timeline->insn && moment_is_before(timeline->now, appointment->moment))
        return;
    appointment->look(timeline, appointment->context);
    appointment->has_come = timeline->stops = true;
}

bool timeline_look(Timeline *timeline, Moment moment, void (*look)(Timeline *timeline, void *context), void *context) {
    Appointment appointment = {moment, look, context, false};
    return timeline_visit_moment(timeline, moment, &(Visitor){.step = keep_appointment}, &appointment) &&
           appointment.has_come;
}

const Warp *timeline_focus_warp(const Timeline *timeline) {
    return timeline->now.block == timeline->focus.block ? &timeline->block->warps[timeline->focus.thread / WARP_SIZE]
                                                        : NULL;
}

const Insn *timeline_lane_at(const Timeline *timeline, uint32_t lane) {
    const Warp *warp = timeline_focus_warp(timeline);
    const Insn *at = warp && warp == timeline->warp && warp->active >> lane & 1 ? timeline->insn : NULL;
    for (int i = 0; warp && !at && i < warp->path_count; i++)
        at = warp->paths[i].lanes >> lane & 1 ? warp->paths[i].at : NULL;
    return at && warp->live >> lane & 1 ? at + (at->run == op_basic_block) : NULL;
}

const Insn *timeline_lane_shown(const Timeline *timeline, uint32_t lane) {
    const Insn *at = timeline_lane_at(timeline, lane);
    return !at || code_place(&timeline->code, at)->line ? at : timeline->lanes[lane].last;
}
