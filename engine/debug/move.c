// Moves forwards and backwards. Both run the launch forwards: the first takes the first stop after the present moment,
// and the second the last one before it.
#include "debug/session.h"

#include "sim/window.h"

// What a watchpoint is on: memory, or else a variable of one thread, which is compared after each of its steps.
typedef struct {
    PtxSpace space;
    uint64_t address, size;
    uint64_t block; // whose shared or local memory that is
    const SimFunction *function;
    json_t *value;
} Watched;

typedef struct {
    Session *session;
    Move move;
    bool backwards;
    const Stop *stops;
    int stop_count;
    Watched watched[MOST_STOPS];
    int level;        // the deepest at which a new line stops it, unless it steps
    Moment last_step; // of the thread
    bool is_found;
    Moment moment;
    Focus focus;
    const Stop *stop; // or NULL
    Error trouble;    // with a breakpoint's condition
} Search;

static void offer(Search *search, Moment moment, Focus focus, const Stop *stop) {
    Session *session = search->session;
    bool is_here = session->is_newcomer && search->move == MOVE_CONTINUE && !moment_is_before(moment, session->moment);
    if (search->backwards ? !moment_is_before(moment, session->moment)
                          : !moment_is_before(session->moment, moment) && !is_here)
        return;
    if (search->is_found && !search->backwards)
        return;
    search->is_found = true;
    search->moment = moment;
    search->focus = focus;
    search->stop = stop;
    session->timeline.stops = !search->backwards;
}

static void compare_variable(Search *search, int index) {
    Timeline *timeline = &search->session->timeline;
    Watched *watched = &search->watched[index];
    Error error;
    Viewer viewer = focus_viewer(timeline, &error);
    json_t *value = code_place(&timeline->code, timeline->insn)->function == watched->function
                        ? expression_json(&viewer, search->stops[index].text)
                        : NULL;
    if (!value)
        return;
    // After a checkpoint, the first value is only there to compare with.
    if (!json_equal(value, watched->value) && search->last_step.time && (watched->value || !timeline->began))
        offer(search, (Moment){timeline->now.group, search->last_step.time + 1}, timeline->focus,
              &search->stops[index]);
    json_decref(watched->value);
    watched->value = value;
}

// A condition that cannot be worked out stops too, as it would otherwise hide the line.
static void try_breakpoint(Search *search, const Stop *stop) {
    Timeline *timeline = &search->session->timeline;
    Error trouble = {0};
    Viewer viewer = focus_viewer(timeline, &trouble);
    bool holds = true;
    if (!code_begins_line(&timeline->code, timeline->insn, stop->line))
        return;
    if (!stop->text[0] || expression_holds(&viewer, stop->text, &holds))
        trouble.message[0] = '\0';
    if (holds || trouble.message[0])
        offer(search, timeline->now, timeline->focus, stop);
    if (search->stop == stop && search->moment.time == timeline->now.time)
        search->trouble = trouble;
}

static void on_step(Timeline *timeline, void *context) {
    Search *search = context;
    const Session *session = search->session;
    for (int i = 0; timeline->focus_runs && i < search->stop_count; i++)
        if (search->watched[i].function && focus_is(search->stops[i].focus, timeline->focus))
            compare_variable(search, i);
    for (int i = 0; timeline->focus_runs && i < search->stop_count; i++)
        if (search->stops[i].line)
            try_breakpoint(search, &search->stops[i]);
    if (timeline->focus_arrives && !(search->stop && search->moment.time == timeline->now.time) &&
        (search->move == MOVE_STEP || timeline->history->level <= search->level))
        offer(search, timeline->now, timeline->focus, NULL);
    search->last_step = timeline->focus_runs ? timeline->now : search->last_step;
    timeline->stops |= search->backwards && moment_is_before(session->moment, timeline->now);
}

static void on_access(Timeline *timeline, void *context, const AccessEvent *event) {
    Search *search = context;
    const bool is_shared = event->space == PTX_SHARED;
    const uint64_t rank_bits = is_shared ? rank_bits_of(event->warp->executor->launch, event->window.address) : 0;
    for (int i = 0; event->access != ACCESS_READ && i < search->stop_count; i++) {
        const Watched *watched = &search->watched[i];
        const Stop *stop = &search->stops[i];
        if (!watched->size || event->space != watched->space ||
            (event->space != PTX_GLOBAL &&
             (is_shared ? event_owner(event) : event->warp->block)->index != watched->block))
            continue;
        EACH_LANE_IN(lane, event->mask) {
            uint64_t address = event_address(event, lane) - rank_bits;
            Focus writer = focus_of_lane(event->warp, event->issuer ? event->issuer - 1 : lane);
            if (address < watched->address + watched->size && watched->address < address + event->size &&
                (event->space != PTX_LOCAL || writer.thread == stop->focus.thread))
                offer(search, (Moment){timeline->now.group, timeline->now.time + 1}, writer, stop);
        }
    }
}

static void on_barrier(Timeline *timeline, void *context, const Block *block, bool of_cluster) {
    (void)of_cluster;
    if (((Search *)context)->move == MOVE_BARRIER && block == timeline->block)
        offer(context, (Moment){timeline->now.group, timeline->now.time + 1}, timeline->focus, NULL);
}

typedef struct {
    const char *text;
    Watched *watched;
} Resolving;

static void resolve(Timeline *timeline, void *context) {
    const Resolving *resolving = context;
    Watched *watched = resolving->watched;
    Error error;
    Viewer viewer = focus_viewer(timeline, &error);
    const Insn *at = timeline_lane_shown(timeline, viewer.lane);
    Value value;
    if (expression_evaluate(&viewer, resolving->text, &value) && value.address && value.size) {
        *watched = (Watched){.address = value.address, .size = value.size, .block = timeline->focus.block};
        watched->space = space_of_generic(&watched->address);
        const Warp *warp = timeline_focus_warp(timeline);
        const Block *owner = warp && watched->space == PTX_SHARED ? shared_owner(warp, watched->address) : NULL;
        if (owner) {
            watched->block = owner->index;
            watched->address -= rank_bits_of(warp->executor->launch, watched->address);
        }
    } else if (at) {
        watched->function = code_place(&timeline->code, at)->function;
    }
}

static bool visit(Search *search, Moment from, uint64_t end) {
    search->last_step = (Moment){0};
    bool ok = timeline_visit(&search->session->timeline, from, end,
                             &(Visitor){on_step, on_access, .barrier = on_barrier}, search);
    for (Watched *watched = search->watched; watched < search->watched + search->stop_count; watched++) {
        json_decref(watched->value);
        watched->value = NULL;
    }
    return ok;
}

// Each try begins three times as far back as the one before, and the last takes all the groups.
static bool visit_backwards(Search *search, uint64_t first, uint64_t end) {
    const Timeline *timeline = &search->session->timeline;
    const Moment now = search->session->moment;
    Moment from = {end - 1, now.group == end - 1 ? now.time : UINT64_MAX};
    bool ok = true;
    while ((ok = visit(search, from, end)) && !search->is_found && timeline->began) {
        const uint64_t further = 2 * (timeline->now.time - timeline->began + 1);
        from.time = timeline->began > further ? timeline->began - further : 0;
    }
    return ok && (search->is_found || first == from.group || visit(search, (Moment){first, 0}, end));
}

// Only a watchpoint on global memory can stop in another group than the thread's.
static bool search_for(Search *search) {
    Session *session = search->session;
    Timeline *timeline = &session->timeline;
    const Focus focus = timeline->focus;
    bool is_wide = false;
    for (int i = 0; i < search->stop_count; i++) {
        timeline->focus = search->stops[i].focus;
        if (!search->stops[i].line)
            timeline_look(timeline, search->stops[i].moment, resolve,
                          &(Resolving){search->stops[i].text, &search->watched[i]});
        is_wide |= search->watched[i].size && search->watched[i].space == PTX_GLOBAL && search->move == MOVE_CONTINUE;
    }
    timeline->focus = focus;
    if (search->move == MOVE_NEXT || search->move == MOVE_FINISH)
        search->level = session_sighting(session)->level - (search->move == MOVE_FINISH);
    const uint64_t groups = timeline_groups(timeline), own = timeline_focus_group(timeline),
                   now = session->moment.group;
    uint64_t first = !search->backwards ? now : is_wide ? 0 : own;
    uint64_t end = !search->backwards && search->move == MOVE_CONTINUE ? groups
                   : !is_wide                                          ? own + 1
                   : now < groups                                      ? now + 1
                                                                       : groups;
    bool ok =
        first >= end || (search->backwards ? visit_backwards(search, first, end) : visit(search, session->moment, end));
    timeline->is_cut &= first < end;
    if (ok && search->is_found) {
        session->moment = search->moment;
        timeline->focus = search->focus;
    }
    session->is_newcomer = false;
    return ok || FAIL_AS_STOPPED(session);
}

void session_go_to_cut(Session *session) {
    Timeline *timeline = &session->timeline;
    session->moment = timeline->cut_at;
    timeline->focus = timeline->cut_focus;
    text_add(&session->message, timeline->failure.message);
}

static bool say_why_not(Session *session, Move move, bool backwards) {
    if (session->timeline.is_cut && !backwards) {
        session_go_to_cut(session);
    } else if (move == MOVE_BARRIER) {
        text_add(&session->message, backwards ? M_("The block has passed no barrier before this.")
                                              : M_("The block passes no more barriers."));
    } else if (backwards) {
        session->moment = (Moment){timeline_focus_group(&session->timeline), 0};
        bool ok = search_for(&(Search){session, MOVE_STEP, .backwards = false});
        text_add(&session->message, M_("The thread begins here."));
        return ok;
    } else if (move == MOVE_CONTINUE || session->moment.group == timeline_groups(&session->timeline)) {
        session->moment = (Moment){timeline_groups(&session->timeline), 0};
        text_add(&session->message, M_("The launch has ended."));
    } else {
        text_add(&session->message, M_("The thread ends here."));
    }
    return true;
}

bool session_move(Session *session, Move move, bool backwards) {
    Search search = {session, move, backwards, session->stops,
                     .stop_count = move == MOVE_BARRIER ? 0 : session->stop_count};
    if (move == MOVE_FINISH && session_sighting(session)->level == 1)
        return FAIL(&session->error, ERROR_INPUT, "The thread is in the kernel itself, and in no call.");
    if (!search_for(&search))
        return false;
    int number = search.stop ? (int)(search.stop - session->stops) + 1 : 0;
    if (!search.is_found)
        return say_why_not(session, move, backwards);
    if (search.stop && !search.stop->line)
        text_format(&session->message, M_("Watchpoint %d: this thread has written %s."), number, search.stop->text);
    else if (search.stop && search.trouble.message[0])
        text_format(&session->message, M_("Breakpoint %d, whose condition fails: %s"), number, search.trouble.message);
    else if (search.stop)
        text_format(&session->message, M_("Breakpoint %d."), number);
    else if (move == MOVE_BARRIER)
        text_add(&session->message, M_("All threads of the block have come to the barrier."));
    return true;
}

bool session_find_last_write(Session *session, const char *text) {
    Stop stop = {0, text, session->moment, session->timeline.focus};
    Search search = {session, MOVE_CONTINUE, true, &stop, .stop_count = 1};
    return search_for(&search) && (search.is_found || FAIL(&session->error, ERROR_INPUT,
                                                           "No thread of this launch has written %s so far.", text));
}

// The nth time that the thread in focus comes to a line, or the last.
typedef struct {
    int line;
    uint64_t count, most;
    Moment moment;
} Arrival;

static void count_arrivals(Timeline *timeline, void *context) {
    Arrival *arrival = context;
    if (timeline->focus_arrives && code_place(&timeline->code, timeline->insn)->line == arrival->line) {
        arrival->moment = timeline->now;
        timeline->stops = ++arrival->count == arrival->most;
    }
}

// Warps take turns here, and run together on a GPU. So the new thread is shown where the old one is, if it comes there.
bool session_go_to_thread(Session *session, Focus focus, int line, uint64_t round) {
    Timeline *timeline = &session->timeline;
    const Focus old = timeline->focus;
    const uint64_t group = timeline_group_of(timeline, focus);
    if (!line && session->moment.group == group && focus.block == old.block &&
        focus.thread / WARP_SIZE == old.thread / WARP_SIZE) {
        timeline->focus = focus;
        return true;
    }
    const uint64_t present = line ? 0 : session_sighting(session)->round;
    Arrival other = {line ? line : session_line(session), .most = present ? present : round};
    timeline->focus = focus;
    // At a barrier it is there already, and going back to its arrival would undo what the others have done since.
    if (!line && session->moment.time % 2 && session->moment.group == group && other.line &&
        session_line(session) == other.line && session_sighting(session)->round == present)
        return true;
    if (!timeline_visit(timeline, (Moment){group, 0}, group + 1, &(Visitor){.step = count_arrivals}, &other))
        return FAIL_AS_STOPPED(session);
    session->moment = other.count ? other.moment : (Moment){group, 0};
    bool ok = other.count || search_for(&(Search){session, MOVE_STEP, .backwards = false});
    if (!other.count && other.line)
        text_format(&session->message, M_("This thread never runs line %d, so it is shown at its beginning."),
                    other.line);
    else if (other.count && other.count < other.most)
        text_format(&session->message, M_("This thread's last round of line %d is round %s, so that one is shown."),
                    other.line, label_count(other.count).text);
    session->is_newcomer = !line;
    return ok;
}
