// Follows a value back through copies, calls and shuffles, to the thread that has computed it or put it into memory.
// The group runs once, and each place that holds a value keeps the moment and the thread that it comes from.
#include "debug/session.h"

#include "debug/words.h"
#include "sim/operands.h"
#include "sim/window.h"

typedef struct {
    uint64_t time; // 0 if it is not known
    Focus focus;
} Source;

typedef struct {
    Session *session;
    const char *text;
    Table sources;                  // by the host's address of a lane's register, or of memory
    Source posted[WARP_SIZE];       // of what the lanes bring to a shuffle
    uint64_t line_times[WARP_SIZE]; // when each lane was last on a line of the user's
    bool ok, is_in_memory;
    Source found;
    json_t *value;
} Tracing;

static Source *source_at(Tracing *tracing, const void *host) {
    return table_get(&tracing->sources, (uintptr_t)host, sizeof(Source));
}

static Source known_source(const Tracing *tracing, const void *host, Source otherwise) {
    const Source *source = table_find(&tracing->sources, (uintptr_t)host);
    return source && source->time ? *source : otherwise;
}

// A row's lanes are told apart, whatever their width is.
static const void *lane_of(const Warp *warp, uint32_t row, uint32_t lane) {
    return warp->rows + row + lane;
}

static Source made_now(const Tracing *tracing, const Timeline *timeline, const Warp *warp, uint32_t lane) {
    return (Source){warp == timeline_focus_warp(timeline) ? tracing->line_times[lane] : timeline->now.time,
                    focus_of_lane(warp, lane)};
}

static void look_up(Timeline *timeline, Tracing *tracing) {
    const Viewer viewer = focus_viewer(timeline, &tracing->session->error);
    const Warp *warp = timeline_focus_warp(timeline);
    Value value, loaded;
    tracing->ok = expression_evaluate(&viewer, tracing->text, &value) &&
                  (loaded = value, value_load(&viewer, &loaded, tracing->text)) &&
                  (value.host || FAIL(viewer.error, ERROR_INPUT,
                                      "origin needs a variable or an element, and %s is neither.", tracing->text));
    timeline->stops = true;
    if (!tracing->ok)
        return;
    tracing->value = value_json(&viewer, value, tracing->text);
    tracing->is_in_memory = value.address && space_of_generic(&value.address) != PTX_LOCAL;
    if (!tracing->is_in_memory && warp && value.host >= warp->rows &&
        value.host < warp->rows + timeline->code.program->row_bytes)
        value.host =
            lane_of(warp, (uint32_t)(value.host - warp->rows) - viewer.lane * (value.size == 8 ? 8 : 4), viewer.lane);
    tracing->found = known_source(tracing, value.host, (Source){value.made_at, timeline->focus});
}

static void on_step(Timeline *timeline, void *context) {
    Tracing *tracing = context;
    const Warp *warp = timeline->warp;
    const Insn *insn = timeline->insn;
    if (!insn || !moment_is_before(timeline->now, tracing->session->moment))
        look_up(timeline, tracing);
    if (!insn || timeline->stops || warp != timeline_focus_warp(timeline))
        return;
    Operands operands = insn_operands(insn);
    bool copies = statement_is(insn->source, "mov") && operands.source_count;
    EACH_LANE_IN(lane, warp->active & (*row32(warp, insn->guard) ^ insn->guard_flip)) {
        if (code_place(&timeline->code, insn)->line)
            tracing->line_times[lane] = timeline->now.time;
        Source source = made_now(tracing, timeline, warp, lane);
        if (insn->role == ROLE_EXCHANGE)
            tracing->posted[lane] = known_source(tracing, lane_of(warp, insn->op[1], lane), source);
        source = copies ? known_source(tracing, lane_of(warp, operands.sources[0], lane), source) : source;
        for (int i = 0; i < operands.result_count; i++)
            *source_at(tracing, lane_of(warp, operands.results[i], lane)) = source;
    }
}

static void on_access(Timeline *timeline, void *context, const AccessEvent *event) {
    Tracing *tracing = context;
    const Warp *warp = event->warp;
    const Insn *insn = event->insn;
    const bool is_own = event->space != PTX_GLOBAL && event->space != PTX_SHARED,
               in_focus = warp == timeline_focus_warp(timeline);
    Operands operands = insn_operands(insn);
    EACH_LANE_IN(lane, in_focus || (!is_own && event->access != ACCESS_READ) ? event->mask : 0) {
        const uint8_t *host =
            (event->space == PTX_LOCAL ? lane_stack(warp, lane) : event->window.host) + event_offset(event, lane);
        const Source own = made_now(tracing, timeline, warp, lane);
        for (int i = 0; i < insn->count; i++, host += insn->width) {
            if (event->access != ACCESS_WRITE && i < operands.result_count)
                *source_at(tracing, lane_of(warp, operands.results[i], lane)) = known_source(tracing, host, own);
            if (event->access != ACCESS_READ)
                *source_at(tracing, host) = is_own && i < operands.source_count
                                                ? known_source(tracing, lane_of(warp, operands.sources[i], lane), own)
                                                : own;
        }
    }
}

static void on_called(Timeline *timeline, void *context, const CallEvent *call) {
    (void)timeline;
    const SimCall *slots = call->site->call;
    const uint8_t *caller = lane_stack(call->warp, call->lane) + call->caller_frame,
                  *callee = lane_stack(call->warp, call->lane) + call->callee_frame;
    for (int i = call->returns ? 0 : slots->result_count;
         i < slots->result_count + (call->returns ? 0 : slots->argument_count); i++)
        for (uint32_t at = 0; at < slots->slots[i].size; at += sizeof(uint32_t)) {
            const uint8_t *outer = caller + slots->slots[i].offset + at,
                          *inner = callee + call->callee->slots[i].offset + at;
            Source source = known_source(context, call->returns ? inner : outer, (Source){0});
            *source_at(context, call->returns ? outer : inner) = source;
        }
}

static void on_shuffled(Timeline *timeline, void *context, const Insn *insn, uint32_t mask, const uint8_t *sources) {
    Tracing *tracing = context;
    EACH_LANE_IN(lane, mask)
        *source_at(tracing, lane_of(timeline_focus_warp(timeline), insn->op[0], lane)) = tracing->posted[sources[lane]];
}

bool session_find_origin(Session *session, const char *text) {
    Timeline *timeline = &session->timeline;
    Tracing tracing = {session, .text = text};
    bool ok = timeline_visit_moment(timeline, session->moment, true,
                                    &(Visitor){on_step, on_access, NULL, on_called, on_shuffled}, &tracing) ||
              FAIL_AS_STOPPED(session);
    const char *words = debug_scalar_words(&session->arena, tracing.value),
               *value = arena_string(&session->arena, words ? words : "{…}");
    json_decref(tracing.value);
    table_free(&tracing.sources);
    if (!ok || !tracing.ok)
        return false;
    if (tracing.found.time) {
        session->moment = (Moment){timeline->now.group, tracing.found.time};
        timeline->focus = tracing.found.focus;
    } else if (!tracing.is_in_memory) {
        return FAIL(&session->error, ERROR_INPUT, "%s comes from the launch's arguments.", text);
    } else if (session_find_last_write(session, text)) {
        session->moment.time--;
    } else {
        return false;
    }
    text_format(&session->message, M_("%s gets its value, %s, from this thread and line, which is about to run."), text,
                value);
    return true;
}
