// What the screen shows of a moment: where the lanes are, the calls, the variables, and an array.
#include "debug/session.h"

#include "base/json.h"
#include "debug/names.h"
#include "sim/window.h"

enum { MOST_CELLS = 1024 };

typedef struct {
    Session *session;
    json_t *view; // NULL if only the line is wanted
    const Insn *shown;
    int level;
    uint64_t round;
} Looking;

bool session_look(Session *session, void (*look)(Timeline *timeline, void *context), void *context) {
    return timeline_look(&session->timeline, session->moment, look, context) ||
           (control_stopped(session->timeline.run.control)
                ? FAIL_AS_STOPPED(session)
                : FAIL(&session->error, ERROR_RUN, "%s", session->timeline.failure.message));
}

static void add_frames(const DebugCode *code, const Insn *at, json_t *frames) {
    Dwarf_Die scopes[MOST_SCOPES];
    int line = code_place(code, at)->line;
    for (int i = line ? code_scopes(code, at, scopes) : 0; i-- > 0;) {
        const char *name = dwarf_diename(&scopes[i]);
        if (dwarf_tag(&scopes[i]) == DW_TAG_lexical_block)
            continue;
        json_array_append_new(frames, json_pack("{ss? si}", "function", name, "line", line));
        line = (int)die_number(&scopes[i], DW_AT_call_line);
    }
}

static json_t *frames_json(const Timeline *timeline, uint32_t lane) {
    const LaneHistory *history = &timeline->history->lanes[lane];
    const Insn *at = timeline_lane_shown(timeline, lane);
    json_t *frames = json_array();
    if (at)
        add_frames(&timeline->code, at, frames);
    for (int i = !at ? 0 : history->depth < MOST_FRAMES ? history->depth : MOST_FRAMES; i-- > 0;)
        if (history->calls[i] != at || timeline_lane_at(timeline, lane) == at)
            add_frames(&timeline->code, history->calls[i], frames);
    return frames;
}

json_t *session_lanes(Timeline *timeline, const char *text, Error *error) {
    json_t *values = json_array();
    const uint32_t first = timeline->focus.thread / WARP_SIZE * WARP_SIZE;
    bool has_any = false;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        Error other;
        Viewer viewer = {timeline, lane, first + lane == timeline->focus.thread ? error : &other};
        json_t *value = first + lane < shape_volume(timeline->launch.block) ? expression_json(&viewer, text) : NULL;
        has_any |= value != NULL;
        json_array_append_new(values, value ? value : json_null());
    }
    if (has_any)
        return values;
    json_decref(values);
    return NULL;
}

static const char *mark_of(const History *history, const Value *cell) {
    const char *mark = " ";
    for (size_t i = 0; i < history->mark_count && i < MOST_MARKS; i++)
        if (cell->address - history->marks[i].address < history->marks[i].size && mark[0] != 'w')
            mark = history->marks[i].writes ? "w" : "r";
    return mark;
}

static bool is_last_marked(const History *history, const Value *array) {
    return history->mark_count &&
           history->marks[(history->mark_count - 1) % MOST_MARKS].address - array->address < array->size;
}

// Of a large array it has the part around the last access, which is the cell `at`.
static json_t *grid_json(const History *history, const Viewer *viewer, const char *name) {
    Value array, row, cell;
    if (!expression_evaluate(viewer, name, &array) || (row = array, !value_index(viewer, &row, 0, name)) || !row.size)
        return NULL;
    const int64_t columns = (int64_t)value_extent(&row),
                  unit = columns && columns <= MOST_CELLS / 4 ? columns : WARP_SIZE;
    const uint64_t size = value_extent(&array) ? array.size : value_bytes_from(viewer, row.address),
                   cell_size = row.size / (uint64_t)(columns ? columns : 1);
    const int64_t at = (int64_t)((history_last_address(history, row.address, size) - row.address) / cell_size),
                  first =
                      at > MOST_CELLS / 2 && size / cell_size > MOST_CELLS ? (at - MOST_CELLS / 2) / unit * unit : 0;
    json_t *cells = json_array();
    Text marks = {0};
    for (int64_t i = first; i < first + MOST_CELLS; i++) {
        cell = array;
        if (!value_index(viewer, &cell, columns ? i / columns : i, name) ||
            (columns && !value_index(viewer, &cell, i % columns, name)))
            break;
        json_array_append_new(
            cells, json_pack("o?", cell.kind < VALUE_ARRAY ? value_json(viewer, cell, name) : json_string("…")));
        text_add(&marks, mark_of(history, &cell));
    }
    json_t *grid = json_pack("{so sI sI sI so ss}", "name", json_of_text(name), "columns",
                             (json_int_t)(unit == columns ? columns : 0), "first", (json_int_t)first, "at",
                             (json_int_t)(at - first), "cells", cells, "marks", text_string(&marks));
    text_free(&marks);
    return grid;
}

// A pointer into a buffer is shown as "&in[4096]".
static json_t *shown_value(const Viewer *viewer, Value value, const char *name) {
    Value pointer = value;
    SimRegion region;
    if (value.kind != VALUE_POINTER || !value_load(viewer, &pointer, name) || !value_stride(&pointer) ||
        !memory_nearest(&viewer->timeline->code.program->module->sim->memory, pointer.bits, &region))
        return value_start_json(viewer, value, name);
    return json_format("&%s[%lld]", region.name,
                       (long long)(pointer.bits - region.address) / (long long)value_stride(&pointer));
}

static void fill_view(Timeline *timeline, const Looking *looking) {
    Session *session = looking->session;
    Error error;
    const Viewer viewer = focus_viewer(timeline, &error);
    json_t *lines = json_array(), *variables = json_array();
    const char *displayed = session->displayed;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        const Insn *at = timeline_lane_shown(timeline, lane);
        json_array_append_new(lines, json_integer(at ? code_place(&timeline->code, at)->line : 0));
    }
    for (const char *names = names_in_scope(&viewer, &session->arena); *names; names = strchr(names, ' ') + 1) {
        const char *name = arena_copy(&session->arena, names, strcspn(names, " "));
        Value value = {0};
        bool is_known = expression_evaluate(&viewer, name, &value),
             is_shared = is_known && value.kind == VALUE_ARRAY && value.address >> 32 << 32 == SIM_SHARED_WINDOW;
        if (is_shared && !session->displayed[0] && (!displayed[0] || is_last_marked(timeline->history, &value)))
            displayed = name;
        json_array_append_new(variables,
                              json_pack("{ss so? so?}", "name", name, "value",
                                        is_known ? shown_value(&viewer, value, name) : NULL, "lanes",
                                        value.kind < VALUE_POINTER ? session_lanes(timeline, name, &error) : NULL));
    }
    for (size_t i = json_array_size(variables); i-- > 0;)
        if (json_is_array(json_object_get(json_array_get(variables, i), "value")) &&
            text_is(json_text_at(json_array_get(variables, i), "name"), displayed))
            json_array_remove(variables, i);
    json_object_update_new(looking->view,
                           json_pack("{so so so so?}", "lanes", lines, "variables", variables, "frames",
                                     frames_json(timeline, viewer.lane), "array",
                                     displayed[0] ? grid_json(timeline->history, &viewer, displayed) : NULL));
}

// The step that is told may come after the moment.
static uint64_t round_at(const Timeline *timeline, Moment moment, int line) {
    return history_rounds(timeline->history, &timeline->code, line) -
           (timeline->focus_arrives && moment_is_before(moment, timeline->now) &&
            code_place(&timeline->code, timeline->insn)->line == line);
}

// Just after a step, the thread is still shown on the line that it has run last.
static void on_step(Timeline *timeline, void *context) {
    Looking *looking = context;
    const Moment moment = looking->session->moment;
    const uint32_t lane = timeline_focus_lane(timeline);
    const bool is_early = timeline->insn && moment_is_before(timeline->now, moment);
    if (is_early) {
        looking->shown = moment.time % 2 ? timeline->history->lanes[lane].last : NULL;
        return;
    }
    looking->shown = looking->shown ? looking->shown : timeline_lane_shown(timeline, lane);
    looking->level = timeline->history->level > 1 && timeline_lane_at(timeline, lane) ? timeline->history->level : 1;
    looking->round = looking->shown ? round_at(timeline, moment, code_place(&timeline->code, looking->shown)->line) : 0;
    if (looking->view)
        fill_view(timeline, looking);
    if (looking->view && looking->shown)
        json_object_set_new(looking->view, "round", json_integer((json_int_t)looking->round));
    timeline->stops = true;
}

static void look(Looking *looking) {
    Session *session = looking->session;
    timeline_visit_moment(&session->timeline, session->moment, false, &(Visitor){.step = on_step}, looking);
    session->seen = (Sighting){session->moment, session->timeline.focus,
                               looking->shown ? code_place(&session->timeline.code, looking->shown) : NULL,
                               looking->level ? looking->level : 1, looking->round};
}

const Sighting *session_sighting(Session *session) {
    static const Sighting ended = {.level = 1};
    const Sighting *seen = &session->seen;
    if (session->moment.group >= timeline_groups(&session->timeline))
        return &ended;
    if (!seen->level || !moment_is(seen->moment, session->moment) || !focus_is(seen->focus, session->timeline.focus))
        look(&(Looking){.session = session});
    return seen;
}

int session_line(Session *session) {
    const CodePlace *place = session_sighting(session)->place;
    return place ? place->line : 0;
}

json_t *session_place_json(const Session *session, int line) {
    const Timeline *timeline = &session->timeline;
    return json_pack("{so so so}", "line", line ? json_integer(line) : json_null(), "thread",
                     json_of_shape(shape_coordinates(timeline->launch.block, timeline->focus.thread)), "block",
                     json_of_shape(shape_coordinates(timeline->launch.grid, timeline->focus.block)));
}

json_t *session_view(Session *session) {
    Looking looking = {.session = session, .view = json_object()};
    look(&looking);
    return looking.view;
}
