#include "debug/timeline.h"

#include "sim/builtin.h"
#include "sim/cluster.h"
#include "sim/window.h"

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
    if (block->index == timeline->focus.block)
        timeline->block = block;
    if (!timeline->running++ && !timeline->run.resumed) {
        timeline->now = (Moment){timeline_group_of(timeline, (Focus){.block = block->index}), 0};
        history_clear(timeline->history, &timeline->code);
    }
    timeline->next_checkpoint = timeline->has_checkpoints && block->index == timeline->focus.block
                                    ? checkpoints_next_time(&timeline->checkpoints, timeline->now, timeline->focus)
                                    : UINT64_MAX;
}

static void add_checkpoint(Timeline *timeline, const Warp *warp, const Insn *insn) {
    Checkpoint checkpoint = {.moment = {timeline->now.group, timeline->now.time + 2}, .focus = timeline->focus};
    const size_t size = history_size(&timeline->code);
    if (!saved_block_make(warp, insn, &checkpoint.block))
        return;
    checkpoint.history = memcpy(must(malloc(size)), timeline->history, size);
    checkpoint.bytes =
        size + checkpoint.block.bytes.length + undo_log_note_same(&checkpoint.written, &timeline->of_visit);
    checkpoints_add(&timeline->checkpoints, checkpoint);
    timeline->next_checkpoint = checkpoints_next_time(&timeline->checkpoints, checkpoint.moment, timeline->focus);
}

static void resume(Timeline *timeline, const Checkpoint *checkpoint) {
    timeline->run.resumed = &checkpoint->block;
    timeline->began = checkpoint->moment.time;
    timeline->now = (Moment){checkpoint->moment.group, checkpoint->moment.time - 2};
    memcpy(timeline->history, checkpoint->history, history_size(&timeline->code));
    undo_log_note_same(&timeline->of_visit, &checkpoint->written);
    undo_log_put_back(&checkpoint->written);
}

static void tell(Timeline *timeline, const Warp *warp, const Insn *insn) {
    timeline->warp = warp;
    timeline->insn = insn;
    timeline->now.time += 2;
    if (timeline->now.time % (1 << 16) == 0) // a visit has a bound of its own, so it counts as progress
        timeline->run.control->launches++;
    if (timeline->visitor->step)
        timeline->visitor->step(timeline, timeline->context);
}

static void end_block(void *state, const Block *block) {
    Timeline *timeline = state;
    timeline->focus_runs = timeline->focus_arrives = false;
    if (is_visited(timeline, block->warps) && !--timeline->running)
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

static void cut(Timeline *timeline, Focus focus) {
    timeline->is_cut = timeline->stops = true;
    timeline->cut_at = timeline->now;
    timeline->cut_focus = focus;
}

static void take_step(Timeline *timeline, const Warp *warp, const Insn *insn) {
    const SimFunction *function = code_place(&timeline->code, insn)->function;
    if (timeline->now.time >= timeline->next_checkpoint)
        add_checkpoint(timeline, warp, insn);
    if (insn - timeline->code.program->code == function->entry)
        unset_variables(warp, function);
    if (insn->run == op_basic_block)
        return;
    const uint32_t own = timeline_focus_lane(timeline);
    const bool in_focus = warp == timeline_focus_warp(timeline);
    timeline->focus_runs = in_focus && warp->active >> own & 1;
    timeline->focus_arrives = in_focus && history_note_step(timeline->history, &timeline->code, warp, insn, own,
                                                            (uint32_t)timeline->now.time + 1);
    tell(timeline, warp, insn);
    if (timeline->stops || timeline->now.time < 2 * (uint64_t)MOST_BLOCK_STEPS)
        return;
    cut(timeline, focus_of_lane(warp, (uint32_t)__builtin_ctz(warp->active)));
    (void)FAIL(&timeline->failure, ERROR_RUN,
               "The block has not ended after %s instructions, and the debugger follows it no further.",
               label_count(MOST_BLOCK_STEPS).text);
}

static void on_step(void *state, const Warp *warp, const Insn *insn) {
    Timeline *timeline = state;
    if (is_visited(timeline, warp))
        take_step(timeline, warp, insn);
    if (timeline->stops)
        observers_halt(warp);
}

static void on_access(void *state, const AccessEvent *event) {
    Timeline *timeline = state;
    undo_log_note(timeline->visitor ? &timeline->of_visit : &timeline->of_done, event);
    if (!is_visited(timeline, event->warp))
        return;
    if (event->space == PTX_SHARED ? event_owner(event) == timeline->block
        : timeline->block          ? event->warp->block == timeline->block
                                   : timeline->now.group + 1 == timeline_groups(timeline))
        history_note_access(timeline->history, event,
                            (uint32_t)(event->warp == timeline_focus_warp(timeline)) << timeline_focus_lane(timeline));
    if (timeline->visitor->access)
        timeline->visitor->access(timeline, timeline->context, event);
}

static void on_barrier(void *state, const Block *block, uint32_t warps, uint32_t number) {
    (void)warps;
    Timeline *timeline = state;
    if (is_visited(timeline, block->warps) && timeline->visitor->barrier && number < NAMED_BARRIERS)
        timeline->visitor->barrier(timeline, timeline->context, block, false);
}

static void on_released(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    (void)insn;
    Timeline *timeline = state;
    if (!is_visited(timeline, warp) || !timeline->visitor->barrier || barrier->state || !cluster_lacks_only(warp, mask))
        return;
    for (const Block *block = barrier->owner; block && block->leader == barrier->owner; block = block->next)
        timeline->visitor->barrier(timeline, timeline->context, block, true);
}

static void on_called(void *state, const CallEvent *call) {
    Timeline *timeline = state;
    if (!is_visited(timeline, call->warp) || call->warp != timeline_focus_warp(timeline))
        return;
    history_note_call(timeline->history, &timeline->code, call, timeline_focus_lane(timeline));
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
        cut(state, focus_of_lane(warp, lane));
    if (((Timeline *)state)->visitor)
        observers_end_launch(warp);
}

static const SimObserver observer = {.grid_begin = begin_grid,
                                     .block_begin = begin_block,
                                     .block_end = end_block,
                                     .access = on_access,
                                     .barrier = on_barrier,
                                     .released = on_released,
                                     .follows = follows,
                                     .shuffled = on_shuffled,
                                     .called = on_called,
                                     .step = on_step,
                                     .outlasts_faults = true,
                                     .faulted = on_fault};

// The heap and the launches of child grids are in no checkpoint.
static bool fits_checkpoints(const SimProgram *program) {
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++)
        if (insn->role == ROLE_CALL && insn->call->builtin &&
            insn->call->builtin != builtin_named("vprintf", &(uint8_t){0}) &&
            insn->call->builtin != builtin_named("__assertfail", &(uint8_t){0}))
            return false;
    return true;
}

Shape timeline_cluster(const SimProgram *program) {
    return program->kernel->ptx->cluster[0] ? sim_needs(program).cluster : (Shape){{1, 1, 1}};
}

void timeline_open(Timeline *timeline, const DeviceLaunch *launch, SimRun run, const char *const *texts, int count) {
    *timeline = (Timeline){.launch = *launch, .run = run};
    debug_code_open(&timeline->code, launch->kernel.handle, texts, count);
    timeline->history = must(calloc(1, history_size(&timeline->code)));
    timeline->group = launch->cooperative ? launch->grid : timeline_cluster(timeline->code.program);
    timeline->has_checkpoints = shape_volume(timeline->group) == 1 && fits_checkpoints(timeline->code.program);
    timeline->run.all_at_once = launch->cooperative;
    timeline->run.one_core = true;
    timeline->run.observers[0] = &observer;
    timeline->run.observer_count = 1;
    timeline->run.context = timeline;
}

void timeline_close(Timeline *timeline) {
    undo_log_free(&timeline->of_done);
    checkpoints_free(&timeline->checkpoints);
    free(timeline->history);
    debug_code_close(&timeline->code);
}

uint64_t timeline_group_of(const Timeline *timeline, Focus focus) {
    return cluster_of_block(timeline->launch.grid, timeline->group, focus.block);
}

bool timeline_run_some(const Timeline *timeline, SimProgram *program, const SimRun *run, uint64_t *first, uint64_t end,
                       Error *error) {
    SampledBlock blocks[BLOCKS_AT_ONCE];
    BlockSample sample = {.blocks = blocks};
    DeviceLaunch launch = timeline->launch;
    const uint64_t size = launch.cooperative ? 0 : (uint64_t)shape_volume(timeline->group);
    for (; sample.count + size <= BLOCKS_AT_ONCE && *first < end; ++*first)
        for (uint64_t place = *first * size; place < (*first + 1) * size; place++)
            blocks[sample.count++] = (SampledBlock){cluster_block_index(launch.grid, timeline->group, place), 1};
    launch.kernel.handle = program;
    launch.sample = launch.cooperative ? NULL : &sample;
    bool ok = sim_launch(&launch, run, error);
    run->control->launches++;
    return ok;
}

// For a failure that is of no thread in particular.
static Focus nearest_focus(const Timeline *timeline) {
    const uint64_t first = cluster_block_index(timeline->launch.grid, timeline->group,
                                               timeline->now.group * (uint64_t)shape_volume(timeline->group));
    return (Focus){timeline->now.group == timeline_focus_group(timeline) ? timeline->focus.block : first,
                   timeline->focus.thread};
}

// A visit has its groups one by one, so that none begins while another spins.
static void run_groups(Timeline *timeline, uint64_t first, uint64_t end) {
    SimProgram *program = timeline->quicker && !timeline->visitor ? timeline->quicker : timeline->launch.kernel.handle;
    while (first < end && !timeline->stops && !control_stopped(timeline->run.control)) {
        Error error;
        timeline->block = NULL;
        timeline->running = 0;
        bool ok =
            timeline_run_some(timeline, program, &timeline->run, &first, timeline->visitor ? first + 1 : end, &error);
        timeline->run.resumed = NULL;
        if (!ok && timeline->visitor && !timeline->stops)
            cut(timeline, nearest_focus(timeline));
        if (!ok && timeline->is_cut && !timeline->failure.message[0])
            timeline->failure = error;
    }
}

void timeline_run_up_to(Timeline *timeline, uint64_t group) {
    timeline->stops = timeline->is_cut = false;
    timeline->failure = (Error){0};
    if (timeline->done > group) {
        undo_log_undo(&timeline->of_done);
        timeline->done = 0;
    }
    run_groups(timeline, timeline->done, group);
    timeline->done = group;
}

void timeline_drop_quicker(Timeline *timeline) {
    timeline_run_up_to(timeline, 0);
    checkpoints_free(&timeline->checkpoints);
    timeline->quicker = NULL;
}

bool timeline_visit(Timeline *timeline, Moment from, uint64_t end, const Visitor *visitor, void *context) {
    const Checkpoint *checkpoint = checkpoints_find(&timeline->checkpoints, from, timeline->focus);
    timeline_run_up_to(timeline, from.group);
    timeline->began = 0;
    if (checkpoint)
        resume(timeline, checkpoint);
    timeline->visitor = visitor;
    timeline->context = context;
    run_groups(timeline, from.group, end);
    timeline->run.resumed = NULL;
    timeline->visitor = NULL;
    undo_log_undo(&timeline->of_visit);
    return !control_stopped(timeline->run.control);
}

bool timeline_visit_moment(Timeline *timeline, Moment moment, bool from_start, const Visitor *visitor, void *context) {
    Moment from =
        moment.group < timeline_groups(timeline) ? moment : (Moment){timeline_groups(timeline) - 1, UINT64_MAX};
    from.time = from_start ? 0 : from.time;
    timeline->is_after_step = moment.time % 2;
    const bool ok = timeline_visit(timeline, from, from.group + 1, visitor, context);
    timeline->is_after_step = false;
    return ok;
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
    return timeline_visit_moment(timeline, moment, false, &(Visitor){.step = keep_appointment}, &appointment) &&
           appointment.has_come;
}

const Warp *timeline_focus_warp(const Timeline *timeline) {
    return timeline->block ? &timeline->block->warps[timeline->focus.thread / WARP_SIZE] : NULL;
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
    const LaneHistory *history = &timeline->history->lanes[lane];
    const Warp *warp = timeline_focus_warp(timeline);
    if (at && warp && timeline->is_after_step)
        return warp == timeline->warp && warp->active >> lane & 1 ? history->earlier : history->last;
    return !at || code_place(&timeline->code, at)->line ? at : history->last;
}
