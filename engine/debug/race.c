// Finds two accesses of a race that the analysis has reported by its lines, and works out what each order gives.
#include "debug/session.h"

#include "base/json.h"
#include "debug/names.h"
#include "debug/words.h"
#include "sim/atomic.h"
#include "sim/exchange.h"
#include "sim/operands.h"
#include "sim/window.h"

// How many barriers a warp has passed: its own, its block's, and those of its cluster or grid.
typedef struct {
    uint32_t of_warp, of_block, of_group;
} Barriers;

typedef struct {
    int lines[WARP_SIZE];
    Barriers barriers;
} WarpProgress;

// One thread's access to one element.
typedef struct {
    Moment moment; // its time is 0 for none
    Focus focus;
    int line;
    Barriers barriers;
    uint64_t address; // generic, as this thread has it
    Access access;
    uint64_t before, after; // the element's bits
    bool knows_after;
} Touch;

typedef struct {
    Touch write, reads[3]; // the last ones. The first read is by the thread in focus, and the others by two others
} Element;

typedef struct {
    int lines[2];
    Table elements;      // by the host's address
    WarpProgress *warps; // of the group
    // The best pair so far.
    int rank;
    Touch pair[2];
    Value element; // as the instruction has it
} RaceSearch;

enum { RANK_FOUND = 1, RANK_HAS_FOCUS = 2, RANK_MATTERS = 4, BEST_RANK = 7 };

static bool is_focus(const Timeline *timeline, const Touch *touch) {
    return focus_is(touch->focus, timeline->focus);
}

static bool are_ordered(const Touch *a, const Touch *b, PtxSpace space) {
    if (a->moment.group != b->moment.group)
        return space == PTX_SHARED;
    if (a->focus.block != b->focus.block)
        return a->barriers.of_group != b->barriers.of_group;
    return a->focus.thread == b->focus.thread || a->barriers.of_block != b->barriers.of_block ||
           (a->focus.thread / WARP_SIZE == b->focus.thread / WARP_SIZE && a->barriers.of_warp != b->barriers.of_warp);
}

static int rank_of(const Timeline *timeline, const RaceSearch *search, const Touch *a, const Touch *b, PtxSpace space) {
    const int *lines = search->lines;
    if (!a->moment.time || are_ordered(a, b, space) || (a->access == b->access && a->access != ACCESS_WRITE) ||
        !((a->line == lines[0] && b->line == lines[1]) || (a->line == lines[1] && b->line == lines[0])))
        return 0;
    const Touch *write = a->access == ACCESS_READ ? b : a;
    bool both_write = a->access != ACCESS_READ && b->access != ACCESS_READ,
         matters = !write->knows_after || (both_write ? a->after != b->after : write->before != write->after);
    return RANK_FOUND + (is_focus(timeline, a) || is_focus(timeline, b) ? RANK_HAS_FOCUS : 0) +
           (matters ? RANK_MATTERS : 0);
}

static void note_touch(Timeline *timeline, RaceSearch *search, const AccessEvent *event, const uint8_t *host,
                       uint32_t size, const Touch *touch) {
    Element *element = table_get(&search->elements, (uintptr_t)host, sizeof *element);
    for (size_t i = 0; i <= COUNT_OF(element->reads); i++) {
        const Touch *other = i ? &element->reads[i - 1] : &element->write;
        int rank = rank_of(timeline, search, other, touch, event->space);
        if (rank <= search->rank)
            continue;
        bool is_real = event->insn->type == PTX_f32 || event->insn->type == PTX_f64;
        search->rank = rank;
        search->pair[0] = *other;
        search->pair[1] = *touch;
        search->element = (Value){is_real ? VALUE_FLOAT : VALUE_SIGNED, size, .address = touch->address};
    }
    if (touch->access != ACCESS_READ) {
        element->write = *touch;
    } else if (is_focus(timeline, touch)) {
        element->reads[0] = *touch;
    } else {
        if (!focus_is(element->reads[1].focus, touch->focus))
            element->reads[2] = element->reads[1];
        element->reads[1] = *touch;
    }
}

static void on_barrier(Timeline *timeline, void *context, const Block *block, bool of_group) {
    (void)timeline;
    for (int i = 0; i < block->warps->executor->launch->warps_per_block; i++) {
        Barriers *barriers = &((RaceSearch *)context)->warps[warp_in_group(&block->warps[i])].barriers;
        barriers->of_block++;
        barriers->of_group += of_group;
    }
}

static void on_access(Timeline *timeline, void *context, const AccessEvent *event) {
    RaceSearch *search = context;
    const Warp *warp = event->warp;
    const Operands operands = insn_operands(event->insn);
    const bool is_plain = insn_accesses(event->insn) && !event->issuer && !event->insn->async &&
                          event->size == (uint32_t)event->insn->width * event->insn->count;
    const uint32_t size = is_plain && event->insn->width <= 8 ? event->insn->width : event->size % 4 ? 1 : 4;
    const WarpProgress *progress = &search->warps[warp_in_group(warp)];
    pending_adds_flush(&warp->executor->pending_adds);
    if (event->access == ACCESS_ATOMIC && event->space == PTX_GLOBAL &&
        event->window.address == timeline->run.grid_workspace) {
        on_barrier(timeline, search, warp->block, true); // one thread arrives for its block at the grid's barrier
        return;
    }
    EACH_LANE_IN(lane, event->space == PTX_SHARED || event->space == PTX_GLOBAL ? event->mask : 0) {
        const Focus focus = focus_of_lane(warp, event->issuer ? event->issuer - 1 : lane);
        const int line = progress->lines[focus.thread % WARP_SIZE];
        for (uint32_t i = 0; (line == search->lines[0] || line == search->lines[1]) && i < event->size / size; i++) {
            const uint8_t *host = event->window.host + event_offset(event, lane) + (size_t)i * size;
            const uint64_t address =
                event_address(event, lane) + (uint64_t)i * size + (event->space == PTX_SHARED ? SIM_SHARED_WINDOW : 0);
            Touch touch = {timeline->now, focus, line, progress->barriers, address, .access = event->access};
            memcpy(&touch.before, host, size);
            touch.knows_after = is_plain && size == event->insn->width && event->access == ACCESS_WRITE &&
                                (int)i < operands.source_count;
            if (touch.knows_after)
                memcpy(&touch.after, warp->rows + operands.sources[i] + (size_t)lane * (size == 8 ? 8 : 4), size);
            note_touch(timeline, search, event, host, size, &touch);
        }
    }
}

static void on_step(Timeline *timeline, void *context) {
    RaceSearch *search = context;
    const Insn *insn = timeline->insn;
    timeline->stops =
        search->rank == BEST_RANK || (search->rank && timeline->now.group > timeline_focus_group(timeline) + 1);
    if (!insn)
        return;
    const int line = code_place(&timeline->code, insn)->line;
    WarpProgress *progress = &search->warps[warp_in_group(timeline->warp)];
    EACH_LANE_IN(lane, line ? timeline->warp->active : 0)
        progress->lines[lane] = line;
    progress->barriers.of_warp += insn->role == ROLE_EXCHANGE && insn->inner == finish_sync;
}

typedef struct {
    Session *session;
    RaceSearch *search;
    const char *buffer; // as the finding calls it
    const char *name;
    uint64_t bits[2];
    json_t *values[2];
} Naming;

// Through the first variable in scope that leads to the element, or else through the one that the finding names.
static void name_element(Timeline *timeline, void *context) {
    Naming *naming = context;
    Arena *arena = &naming->session->arena;
    const Viewer viewer = focus_viewer(timeline, &(Error){0});
    Value element = naming->search->element;
    const char *names = arena_format(arena, "%s%s ", names_in_scope(&viewer, arena), naming->buffer);
    for (; *names && !naming->name; names = strchr(names, ' ') + 1) {
        const char *name = arena_copy(arena, names, strcspn(names, " "));
        Value value;
        if (expression_evaluate(&viewer, name, &value) &&
            value_find_part(&viewer, &value, naming->search->element.address, element.size, arena, &name)) {
            naming->name = name;
            element = value;
        }
    }
    for (int i = 0; i < 2; i++) {
        element.host = (const uint8_t *)&naming->bits[i];
        naming->values[i] = value_json(&viewer, element, "");
    }
}

static void read_element(Timeline *timeline, void *context) {
    RaceSearch *search = context;
    for (Touch *touch = search->pair; touch < search->pair + 2; touch++) {
        const uint8_t *host = value_memory(&(Viewer){timeline, 0, &(Error){0}}, touch->address, search->element.size);
        if (host && !touch->knows_after &&
            moment_is((Moment){touch->moment.group, touch->moment.time + 2}, timeline->now))
            memcpy(&touch->after, host, search->element.size);
    }
}

static void go_to(Session *session, const Touch *touch) {
    session->moment = touch->moment;
    session->timeline.focus = touch->focus;
}

static const char *words_for(Arena *arena, const json_t *value) {
    return value ? debug_scalar_words(arena, value) : M_("garbage");
}

static void describe(Session *session, const Touch pair[2], const Naming *naming) {
    const char *name = naming->name ? naming->name : naming->buffer,
               *one = words_for(&session->arena, naming->values[0]),
               *other = words_for(&session->arena, naming->values[1]);
    const bool reads_first = pair[0].access == ACCESS_READ;
    if (naming->bits[0] == naming->bits[1])
        text_format(&session->message, M_("Nothing orders these two accesses to %s. Here both orders give %s."), name,
                    one);
    else if (reads_first || pair[1].access == ACCESS_READ)
        text_format(&session->message,
                    M_("Nothing orders these two accesses to %s. If the write comes first, the read gives %s. If the "
                       "read comes first, it gives %s."),
                    name, reads_first ? other : one, reads_first ? one : other);
    else if (pair[0].access == ACCESS_ATOMIC)
        text_format(&session->message,
                    M_("Nothing orders these two writes to %s. In this order it becomes %s, and the atomic's %s is "
                       "lost. In the other, the atomic acts on the stored value."),
                    name, one, other);
    else
        text_format(&session->message,
                    M_("Nothing orders these two writes to %s. In this order it becomes %s, and in the other %s."),
                    name, one, other);
}

// The first value is what this order gives, and the second what the other gives.
static void explain(Session *session, RaceSearch *search, const char *buffer, json_t *reply) {
    Timeline *timeline = &session->timeline;
    const Touch *first = search->pair, *second = first + 1;
    json_t *accesses = json_array();
    for (const Touch *touch = first; touch <= second; touch++) {
        go_to(session, touch);
        if (touch->access != ACCESS_READ && !touch->knows_after)
            timeline_look(timeline, (Moment){touch->moment.group, touch->moment.time + 1}, read_element, search);
        json_t *access = session_place_json(session, touch->line);
        json_object_set_new(access, "writes", json_boolean(touch->access != ACCESS_READ));
        json_array_append_new(accesses, access);
    }
    Naming naming = {session, search, buffer, .bits = {second->after, first->after}};
    if (first->access == ACCESS_READ || second->access == ACCESS_READ) {
        naming.bits[0] = first->access == ACCESS_READ ? first->before : second->before;
        naming.bits[1] = first->access == ACCESS_READ ? second->after : first->before;
    }
    session_look(session, name_element, &naming);
    describe(session, search->pair, &naming);
    json_object_update_new(
        reply, json_pack("{so s[o?o?]}", "accesses", accesses, "orders", naming.values[0], naming.values[1]));
}

// The finding's thread, or the first if the launch has no such thread.
static Focus focus_of(const Timeline *timeline, const json_t *race) {
    Finding finding;
    if (!finding_read(race, &finding, &(Error){0}) || !finding.has_thread)
        return (Focus){0};
    Focus focus = {shape_index(timeline->launch.grid, finding.block),
                   (uint32_t)shape_index(timeline->launch.block, finding.thread)};
    return timeline_has_thread(timeline, focus) ? focus : (Focus){0};
}

bool session_show_race(Session *session, const json_t *race, json_t *reply) {
    Timeline *timeline = &session->timeline;
    RaceSearch *search = ARENA_NEW(&session->arena, RaceSearch, 1);
    const Moment moment = session->moment;
    const Focus focus = timeline->focus;
    search->warps = ARENA_NEW(&session->arena, WarpProgress, timeline_group_warps(timeline));
    search->lines[0] = json_int_at(race, "line");
    search->lines[1] = json_int_at(race, "other_line") ? json_int_at(race, "other_line") : search->lines[0];
    timeline->focus = focus_of(timeline, race);
    bool ok = timeline_visit(timeline, (Moment){0}, timeline_groups(timeline),
                             &(Visitor){on_step, on_access, .barrier = on_barrier}, search) ||
              FAIL_AS_STOPPED(session);
    table_free(&search->elements);
    const Touch *wanted = &search->pair[!is_focus(timeline, search->pair)];
    timeline->focus = focus;
    if (!ok || !search->rank)
        return ok && FAIL(&session->error, ERROR_INPUT,
                          "In this launch of the debug build, no two threads race at lines %d and %d.",
                          search->lines[0], search->lines[1]);
    bool is_there = is_focus(timeline, wanted) && moment_is(moment, wanted->moment);
    explain(session, search, json_text_at(race, "buffer"), reply);
    go_to(session, is_there ? &search->pair[wanted == search->pair] : wanted);
    return true;
}
