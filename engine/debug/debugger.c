#include "debug/debugger.h"

#include "base/json.h"
#include "debug/session.h"

#include <stdlib.h>

enum { LONGEST_COMMAND = 1000 };

typedef struct {
    Session *session;
    const char *text;
    bool of_lanes;
    json_t *value;
} Printing;

static void evaluate(Timeline *timeline, void *context) {
    Printing *printing = context;
    Error *error = &printing->session->error;
    printing->value = printing->of_lanes
                          ? session_lanes(timeline, printing->text, error)
                          : expression_json(&(Viewer){timeline, timeline_focus_lane(timeline), error}, printing->text);
}

static bool print(Session *session, const char *text, bool of_lanes, json_t *reply) {
    Printing printing = {session, text, of_lanes, NULL};
    return session_look(session, evaluate, &printing) &&
           json_object_set_new(reply, of_lanes ? "values" : "value", printing.value) == 0;
}

static const char *after_word(const char *text) {
    text += strcspn(text, " \t");
    return text + strspn(text, " \t");
}

static bool take_place(Session *session, const char **text, Shape extents, uint64_t *index) {
    Shape place = {{0}};
    char *end = (char *)*text;
    for (int axis = 0; axis < 3 && (!axis || *end == ','); axis++) {
        const char *start = end + (axis > 0);
        place.axis[axis] = strtoll(start, &end, 10);
        if (end == start)
            return FAIL(&session->error, ERROR_INPUT, "Write it as in \"thread 5\" or \"thread 3,1 block 2,0\".");
        if (place.axis[axis] < 0 || place.axis[axis] >= extents.axis[axis])
            return FAIL(&session->error, ERROR_INPUT,
                        "%.*s is out of range: the launch has a grid of %s and a block of %s.",
                        (int)strcspn(*text, " \t"), *text, shape_label(session->timeline.launch.grid).text,
                        shape_label(session->timeline.launch.block).text);
    }
    *index = shape_index(extents, place);
    *text = end + strspn(end, " \t");
    return true;
}

static bool take_line(Session *session, const char **text, int *line) {
    char *end = NULL;
    long number = strtol(*text, &end, 10);
    if (end == *text || number < 1 || number >= INT32_MAX)
        return FAIL(&session->error, ERROR_INPUT,
                    "A line's number is needed, as in \"break 12\" or \"break 12 if i == 3\".");
    *line = (int)number;
    *text = end + strspn(end, " \t");
    return code_check_line(&session->timeline.code, *line, &session->error);
}

// `text` is the whole command.
static bool choose_thread(Session *session, const char *text) {
    const Timeline *timeline = &session->timeline;
    uint64_t thread = timeline->focus.thread, block = timeline->focus.block;
    int line = 0;
    while (*text) {
        const char *word = text;
        text = after_word(text);
        if (!(text_starts(word, "line") ? take_line(session, &text, &line)
              : word[0] == 't'          ? take_place(session, &text, timeline->launch.block, &thread)
              : word[0] == 'b'          ? take_place(session, &text, timeline->launch.grid, &block)
                                        : take_place(session, &(const char *){""}, timeline->launch.grid, &block)))
            return false;
    }
    return session_go_to_thread(session, (Focus){block, (uint32_t)thread}, line);
}

typedef struct {
    Session *session;
    const char *text;
    bool ok;
} Checking;

static void check_names(Timeline *timeline, void *context) {
    Checking *checking = context;
    Value value;
    checking->ok = expression_evaluate(&(Viewer){timeline, timeline_focus_lane(timeline), &checking->session->error},
                                       checking->text, &value) ||
                   checking->session->error.kind == NO_VALUE_YET;
}

static bool has_known_names(Session *session, const char *text) {
    Checking checking = {session, text, false};
    return session_look(session, check_names, &checking) && checking.ok;
}

static bool add_stop(Session *session, const char *text, bool watches) {
    Stop stop = {0, text, session->moment, session->timeline.focus};
    if (session->stop_count == MOST_STOPS)
        return FAIL(&session->error, ERROR_INPUT,
                    "There can be %d breakpoints and watchpoints. \"delete\" removes them.", MOST_STOPS);
    if (!watches && !take_line(session, &text, &stop.line))
        return false;
    if (!watches && *text && !text_starts(text, "if"))
        return take_line(session, &(const char *){""}, &stop.line);
    stop.text = watches || !*text ? text : text + strlen("if");
    if (watches ? !has_known_names(session, text)
                : *text && !expression_evaluate(&(Viewer){.error = &session->error}, stop.text, &(Value){0}))
        return false;
    session->stops[session->stop_count++] = stop;
    if (watches)
        text_format(&session->message, M_("Watchpoint %d is on %s."), session->stop_count, text);
    else
        text_format(&session->message, M_("Breakpoint %d is at line %d."), session->stop_count, stop.line);
    return true;
}

// The later ones move up.
static bool delete_stops(Session *session, const char *text) {
    long number = strtol(text, NULL, 10);
    if (*text && (number < 1 || number > session->stop_count))
        return FAIL(&session->error, ERROR_INPUT, "No breakpoint or watchpoint has the number %.20s.", text);
    session->stop_count = *text ? session->stop_count - 1 : 0;
    for (long i = number; *text && i <= session->stop_count; i++)
        session->stops[i - 1] = session->stops[i];
    return true;
}

// In the order of Move.
#define MOVES "step next continue barrier reverse-step reverse-next reverse-continue reverse-barrier"
#define COMMANDS MOVES " thread block line break watch delete print lanes display nan origin where"

static bool obey(Session *session, const char *text, json_t *reply) {
    static const char *const wholes[] = {
        "step",   "next",  "continue", "reverse-step", "reverse-next", "reverse-continue",
        "thread", "break", "print",    "where"};
    const char *word = arena_copy(&session->arena, text, strcspn(text, " \t")), *rest = after_word(text);
    int brief = text_word_index("s n c rs rn rc t b p bt", word);
    word = brief < 0 ? word : wholes[brief];
    int move = text_word_index(MOVES, word);
    if (strlen(text) > LONGEST_COMMAND)
        return FAIL(&session->error, ERROR_INPUT, "A command can have %d characters at most.", LONGEST_COMMAND);
    if (text_word_index(COMMANDS, word) < 0)
        return FAIL_UNKNOWN(&session->error, M_("unknown command"), word, COMMANDS);
    if (*rest && (move >= 0 || text_word_index("nan where", word) >= 0))
        return FAIL(&session->error, ERROR_INPUT, "%s takes nothing after it.", word);
    if (move >= 0)
        return session_move(session, (Move)(move % (MOVE_BARRIER + 1)), move > MOVE_BARRIER);
    if (text_word_index("thread block line", word) >= 0)
        return choose_thread(session, text);
    if (text_word_index("break watch", word) >= 0)
        return add_stop(session, rest, word[0] == 'w');
    if (text_word_index("print lanes", word) >= 0)
        return print(session, rest, word[0] == 'l', reply);
    if (text_is(word, "delete"))
        return delete_stops(session, rest);
    if (text_is(word, "display"))
        return has_known_names(session, rest) && (session->displayed = rest);
    if (text_is(word, "where")) {
        json_t *view = session_view(session);
        json_object_set(reply, "frames", json_object_get(view, "frames"));
        json_decref(view);
        return true;
    }
    session->is_newcomer = false;
    return text_is(word, "nan") ? session_find_nan(session) : session_find_origin(session, rest);
}

static json_t *reply_to(Session *session, const char *command) {
    const Timeline *timeline = &session->timeline;
    json_t *reply = json_pack("{sn}", "line"), *extra = json_object();
    char *text = arena_string(&session->arena, command + strspn(command, " \t"));
    for (size_t length = strlen(text); length && strchr(" \t\r\n", text[length - 1]);)
        text[--length] = '\0';
    session->error = (Error){0};
    bool ok = !text[0] || obey(session, text, extra);
    int line = session_line(session);
    json_object_update_new(
        reply, json_pack("{so so so}", "line", line ? json_integer(line) : json_null(), "thread",
                         json_of_shape(shape_coordinates(timeline->launch.block, timeline->focus.thread)), "block",
                         json_of_shape(shape_coordinates(timeline->launch.grid, timeline->focus.block))));
    json_object_update_new(reply, extra);
    if (!ok || session->message.length)
        json_object_set_new(reply, "message", json_of_text(ok ? session->message.data : session->error.message));
    if (!ok)
        json_object_set_new(reply, "failed", json_true());
    text_free(&session->message);
    return reply;
}

static json_t *place_json(Moment moment, Focus focus) {
    return json_pack("[IIIi]", (json_int_t)moment.block, (json_int_t)moment.time, (json_int_t)focus.block,
                     (int)focus.thread);
}

static bool read_place(const Timeline *timeline, const json_t *json, Moment *moment, Focus *focus) {
    json_int_t numbers[4];
    if (json_unpack((json_t *)json, "[IIII]", &numbers[0], &numbers[1], &numbers[2], &numbers[3]) != 0 ||
        (uint64_t)numbers[0] > timeline_blocks(timeline) || (uint64_t)numbers[2] >= timeline_blocks(timeline) ||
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
    session->displayed = json_text_at(state, "displayed");
    session->is_newcomer = json_is_true(json_object_get(state, "newcomer"));
    if (!read_place(timeline, json_object_get(state, "place"), &session->moment, &timeline->focus)) {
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

json_t *debugger_answer(const DeviceLaunch *launch, SimRun run, const char *const *texts, int count,
                        const json_t *question, Error *error) {
    const SimProgram *program = launch->kernel.handle;
    const json_t *commands = json_object_get(question, "commands");
    if (program->kernel->ptx->cluster[0] || shape_volume(launch->cluster) > 1)
        return (void)FAIL(error, ERROR_UNAVAILABLE,
                          "the debugger runs one block at a time, so it cannot follow a cluster"),
               NULL;
    Session *session = must(calloc(1, sizeof *session));
    Sim *sim = program->module->sim;
    void (*const print_text)(void *, const char *, size_t, const PtxStatement *) = sim->print;
    sim->print = print_nothing;
    timeline_open(&session->timeline, launch, run, texts, count);
    restore(session, json_object_get(question, "state"));
    json_t *replies = json_array();
    for (size_t i = 0; i < json_array_size(commands) && !control_stopped(run.control); i++)
        json_array_append_new(replies, reply_to(session, json_is_string(json_array_get(commands, i))
                                                             ? json_string_value(json_array_get(commands, i))
                                                             : ""));
    json_t *answer = json_pack("{so so so* so so}", "replies", replies, "state", state_json(session), "view",
                               json_is_true(json_object_get(question, "view")) ? session_view(session) : NULL, "grid",
                               json_of_shape(launch->grid), "block", json_of_shape(launch->block));
    timeline_close(&session->timeline);
    sim->print = print_text;
    text_free(&session->message);
    arena_free(&session->arena);
    free(session);
    if (!control_stopped(run.control))
        return answer;
    json_decref(answer);
    return (void)FAIL(error, ERROR_STOPPED, "stopped"), NULL;
}
