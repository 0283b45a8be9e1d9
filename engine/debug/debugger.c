#include "debug/debugger.h"

#include "base/json.h"
#include "debug/builds.h"
#include "debug/session.h"
#include "device/limits.h"
#include "sim/builtin.h"

#include <stdlib.h>

// Few enough for the whole launch to be compared at the start, and for one block on the way. Warps run the basic
// blocks.
enum { FEW_THREADS = 1 << 18, FEW_BASIC_BLOCKS = 100 * 1000, BASIC_BLOCKS_IN_ONE = 1000 * 1000 };

struct Debugger {
    DebugTarget target;
    Session session;
    // Of the comparison with the optimised build.
    bool has_begun, has_compared_all;
    uint64_t compared_group;
    BuildsVerdict verdict, told;
    Text difference;
};

static void compare(Debugger *debugger, uint64_t first, uint64_t end, uint64_t most) {
    Timeline *timeline = &debugger->session.timeline;
    Text words = {0};
    if (!debugger->target.optimised || debugger->has_compared_all || debugger->verdict == BUILDS_DIFFER)
        return;
    BuildsVerdict verdict = builds_compare(timeline, &debugger->target, first, end, most, &words);
    debugger->has_compared_all = verdict != BUILDS_NOT_COMPARED && end - first == timeline_groups(timeline);
    if (verdict != BUILDS_NOT_COMPARED && verdict > debugger->verdict) {
        debugger->verdict = verdict;
        text_free(&debugger->difference);
        text_add(&debugger->difference, words.data);
    }
    if (verdict == BUILDS_DIFFER)
        timeline_drop_quicker(timeline);
    text_free(&words);
}

// A large launch is compared where the user goes: in each group that they enter, and whole once they are at its end.
static void compare_here(Debugger *debugger, json_t *reply) {
    Session *session = &debugger->session;
    const uint64_t group = session->moment.group, groups = timeline_groups(&session->timeline);
    if (group == groups)
        compare(debugger, 0, groups, INT64_MAX / 4);
    else if (group != debugger->compared_group)
        compare(debugger, group, group + 1, BASIC_BLOCKS_IN_ONE);
    debugger->compared_group = group;
    const char *key = debugger->verdict == BUILDS_DIFFER ? "message" : "note", *before = json_text_at(reply, key);
    if (debugger->verdict > debugger->told)
        json_object_set_new(reply, key, json_format("%s%s%s", before, before[0] ? " " : "", debugger->difference.data));
    debugger->told = debugger->verdict;
}

// With `view`, that is made first, since it learns the line too.
static json_t *reply_to(Debugger *debugger, const char *command, json_t **view) {
    Session *session = &debugger->session;
    json_t *extra = json_object();
    char *text = arena_string(&session->arena, command + strspn(command, " \t"));
    for (size_t length = strlen(text); length && strchr(" \t\r\n", text[length - 1]);)
        text[--length] = '\0';
    session->error = (Error){0};
    const bool ok = !text[0] || session_obey(session, text, extra);
    if (!ok || session->message.length)
        json_object_set_new(extra, "message", json_of_text(ok ? session->message.data : session->error.message));
    if (!ok)
        json_object_set_new(extra, "failed", json_true());
    text_free(&session->message);
    if (view)
        *view = session_view(session);
    const CodePlace *place = session_sighting(session)->place;
    json_t *reply = session_place_json(session, place ? place->line : 0);
    if (place && session->timeline.code.file && !text_is(place->file, session->timeline.code.file))
        json_object_set_new(reply, "file", json_of_text(place->file));
    json_object_update_new(reply, extra);
    compare_here(debugger, reply);
    return reply;
}

static json_t *place_json(Moment moment, Focus focus) {
    return json_pack("[IIIi]", (json_int_t)moment.group, (json_int_t)moment.time, (json_int_t)focus.block,
                     (int)focus.thread);
}

static bool read_place(const Timeline *timeline, const json_t *json, Moment *moment, Focus *focus) {
    json_int_t numbers[4];
    if (json_unpack((json_t *)json, "[IIII]", &numbers[0], &numbers[1], &numbers[2], &numbers[3]) != 0 ||
        (uint64_t)numbers[0] > timeline_groups(timeline) ||
        (uint64_t)numbers[2] >= (uint64_t)shape_volume(timeline->launch.grid) ||
        (uint64_t)numbers[3] >= (uint64_t)shape_volume(timeline->launch.block))
        return false;
    *moment = (Moment){(uint64_t)numbers[0], (uint64_t)numbers[1]};
    *focus = (Focus){(uint64_t)numbers[2], (uint32_t)numbers[3]};
    return true;
}

static json_t *state_json(const Session *session) {
    json_t *stops = json_array();
    for (const Stop *stop = session->stops; stop < session->stops + session->stop_count; stop++)
        json_array_append_new(stops, json_pack("{si ss so}", "line", stop->line, "text", stop->text, "place",
                                               place_json(stop->moment, stop->focus)));
    return json_pack("{so sb so ss}", "place", place_json(session->moment, session->timeline.focus), "newcomer",
                     session->is_newcomer, "stops", stops, "displayed", session->displayed);
}

static void restore(Session *session, const json_t *state) {
    Timeline *timeline = &session->timeline;
    const json_t *stops = json_object_get(state, "stops");
    session->stop_count = 0;
    session->displayed = json_text_at(state, "displayed");
    session->is_newcomer = json_is_true(json_object_get(state, "newcomer"));
    if (!read_place(timeline, json_object_get(state, "place"), &session->moment, &timeline->focus)) {
        session->moment = (Moment){0};
        timeline->focus = (Focus){0};
        session_move(session, MOVE_STEP, false);
        session->is_newcomer = true;
    }
    for (size_t i = 0; i < json_array_size(stops) && i < MOST_STOPS; i++) {
        const json_t *own = json_array_get(stops, i);
        Stop *stop = &session->stops[session->stop_count];
        *stop = (Stop){json_int_at(own, "line"), .text = json_text_at(own, "text")};
        session->stop_count += read_place(timeline, json_object_get(own, "place"), &stop->moment, &stop->focus);
    }
}

static void print_nothing(void *context, const char *text, size_t length, const PtxStatement *source) {
    (void)context, (void)text, (void)length, (void)source;
}

// What it reaches through a pointer to a function is the debug build's, and what malloc yields differs from run to run.
static bool can_be_compared(const SimProgram *program) {
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++)
        if (insn->role == ROLE_CALL && !insn->call->callee &&
            (!insn->call->builtin || insn->call->builtin == builtin_named("malloc", &(uint8_t){0})))
            return false;
    return true;
}

bool debugger_new(const DebugTarget *target, SimRun run, Debugger **made, Error *error) {
    const SimProgram *program = target->launch.kernel.handle;
    if (!limits_check_cluster(target->launch.grid, timeline_cluster(program), MOST_CLUSTER_BLOCKS, error) ||
        (target->launch.cooperative && !sim_allocate_workspace(program->module->sim, &run.grid_workspace, error)))
        return false;
    Debugger *debugger = *made = must(calloc(1, sizeof *debugger));
    debugger->target = *target;
    debugger->target.optimised = can_be_compared(program) ? target->optimised : NULL;
    debugger->compared_group = UINT64_MAX;
    timeline_open(&debugger->session.timeline, &target->launch, run, target->texts, target->text_count);
    return true;
}

void debugger_free(Debugger *debugger) {
    if (!debugger)
        return;
    const Timeline *timeline = &debugger->session.timeline;
    if (timeline->run.grid_workspace)
        memory_release(&timeline->code.program->module->sim->memory, timeline->run.grid_workspace);
    timeline_close(&debugger->session.timeline);
    text_free(&debugger->difference);
    free(debugger);
}

json_t *debugger_answer(Debugger *debugger, const json_t *question, Error *error) {
    Session *session = &debugger->session;
    const DeviceLaunch *launch = &debugger->target.launch;
    const Control *control = session->timeline.run.control;
    const json_t *commands = json_object_get(question, "commands");
    const size_t count = json_array_size(commands);
    json_t *replies = json_array(), *view = NULL;
    Sim *sim = session->timeline.code.program->module->sim;
    void (*const print_text)(void *, const char *, size_t, const PtxStatement *) = sim->print;
    sim->print = print_nothing;
    if (!debugger->has_begun && shape_volume(launch->grid) <= FEW_THREADS / shape_volume(launch->block))
        compare(debugger, 0, timeline_groups(&session->timeline), FEW_BASIC_BLOCKS);
    if (!debugger->has_begun && !debugger->has_compared_all)
        session->timeline.quicker = debugger->target.optimised;
    debugger->has_begun = true;
    session->races = json_object_get(question, "races");
    restore(session, json_object_get(question, "state"));
    for (size_t i = 0; i < count && !control_stopped(control); i++) {
        const char *command = json_string_value(json_array_get(commands, i));
        bool wants_view = i + 1 == count && json_is_true(json_object_get(question, "view"));
        json_array_append_new(replies, reply_to(debugger, command ? command : "", wants_view ? &view : NULL));
    }
    json_t *answer = json_pack("{so so so* so so so*}", "replies", replies, "state", state_json(session), "view", view,
                               "grid", json_of_shape(launch->grid), "block", json_of_shape(launch->block), "difference",
                               debugger->verdict == BUILDS_DIFFER ? json_of_text(debugger->difference.data) : NULL);
    sim->print = print_text;
    text_free(&session->message);
    arena_free(&session->arena);
    if (!control_stopped(control))
        return answer;
    json_decref(answer);
    return (void)FAIL(error, ERROR_STOPPED, "stopped"), NULL;
}

bool debugger_warp(const Debugger *debugger, uint64_t *block, int *warp) {
    *block = debugger->session.timeline.focus.block;
    *warp = (int)(debugger->session.timeline.focus.thread / WARP_SIZE);
    return debugger->target.optimised;
}

bool debugger_show_optimised(Debugger *debugger, const SimObserver *spectator, void *context) {
    Sim *sim = debugger->session.timeline.code.program->module->sim;
    void (*const print_text)(void *, const char *, size_t, const PtxStatement *) = sim->print;
    sim->print = print_nothing;
    const bool ok = builds_show_optimised(&debugger->session.timeline, &debugger->target, spectator, context);
    sim->print = print_text;
    return ok;
}

bool debugger_kernel_has_line(const SimProgram *program, int line) {
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++)
        if (insn->source && insn->source->line == line)
            return true;
    return false;
}
