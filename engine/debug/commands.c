// Reads a command, and carries it out.
#include "debug/session.h"

#include "base/json.h"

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

static bool take_number(Session *session, const char **text, int *taken, const char *advice) {
    char *end = NULL;
    long number = strtol(*text, &end, 10);
    if (end == *text || number < 1 || number >= INT32_MAX)
        return FAIL(&session->error, ERROR_INPUT, "%s", advice);
    *taken = (int)number;
    *text = end + strspn(end, " \t");
    return true;
}

static bool take_line(Session *session, const char **text, int *line) {
    return take_number(session, text, line,
                       M_("A line's number is needed, as in \"break 12\" or \"break 12 if i == 3\".")) &&
           code_check_line(&session->timeline.code, *line, &session->error);
}

// `text` is the whole command.
static bool choose_thread(Session *session, const char *text) {
    const Timeline *timeline = &session->timeline;
    uint64_t thread = timeline->focus.thread, block = timeline->focus.block;
    int line = 0, round = 1;
    while (*text) {
        const char *word = text;
        text = after_word(text);
        if (!(text_starts(word, "line") ? take_line(session, &text, &line)
              : text_starts(word, "round") && line
                  ? take_number(session, &text, &round, M_("A round is a number from 1, as in \"line 12 round 3\"."))
              : word[0] == 't' ? take_place(session, &text, timeline->launch.block, &thread)
              : word[0] == 'b' ? take_place(session, &text, timeline->launch.grid, &block)
                               : take_place(session, &(const char *){""}, timeline->launch.grid, &block)))
            return false;
    }
    return session_go_to_thread(session, (Focus){block, (uint32_t)thread}, line, (uint64_t)round);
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

static bool show_race(Session *session, const char *text, json_t *reply) {
    const int count = (int)json_array_size(session->races);
    int number = 1;
    if (!count)
        return FAIL(&session->error, ERROR_INPUT, "The analysis has found no race in this row.");
    if (*text && (!take_number(session, &text, &number, "") || *text || number > count))
        return FAIL(&session->error, ERROR_INPUT, "Write \"race\", or its number from 1 to %d after it.", count);
    return session_show_race(session, json_array_get(session->races, (size_t)number - 1), reply);
}

// In the order of Move.
#define MOVES                                                                                                          \
    "step next finish continue barrier reverse-step reverse-next reverse-finish reverse-continue reverse-barrier"
#define COMMANDS MOVES " thread block line break watch delete print lanes display nan inf origin race where"

bool session_obey(Session *session, const char *text, json_t *reply) {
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
    if (*rest && (move >= 0 || text_word_index("nan inf where", word) >= 0))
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
    if (text_is(word, "race"))
        return show_race(session, rest, reply);
    return text_is(word, "origin") ? session_find_origin(session, rest)
                                   : session_find_nan(session, text_is(word, "inf"));
}
