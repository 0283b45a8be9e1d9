#include "debug/history.h"

#include "sim/window.h"

size_t history_size(const DebugCode *code) {
    return sizeof(History) + (size_t)code->program->insn_count * sizeof(InsnHistory);
}

void history_clear(History *history, const DebugCode *code) {
    memset(history, 0, offsetof(History, marks));
    memset(history->insns, 0, history_size(code) - sizeof(History));
}

// It does so in a new function, on a new line, and in a new round of a loop on one line.
static bool arrives(History *history, const CodePlace *place, uint32_t own, uint32_t ran_at, uint32_t time) {
    const int level = 1 + history->lanes[own].depth + place->inlinings, frame = level % MOST_FRAMES;
    bool is_new =
        level > history->level || history->lines[frame] != place->line || ran_at >= history->arrived_at[frame];
    if (is_new)
        history->arrived_at[frame] = time;
    history->level = level;
    history->lines[frame] = place->line;
    return is_new;
}

bool history_note_step(History *history, const DebugCode *code, const Warp *warp, const Insn *insn, uint32_t own,
                       uint32_t time) {
    const CodePlace *place = code_place(code, insn);
    InsnHistory *past = &history->insns[insn - code->program->code];
    const bool is_new = warp->active >> own & 1 && place->line && arrives(history, place, own, past->ran_at[own], time);
    past->arrivals += is_new;
    history->are_marks_old |= is_new;
    EACH_LANE_IN(lane, warp->active) {
        past->ran_at[lane] = time;
        history->lanes[lane].earlier = history->lanes[lane].last;
        history->lanes[lane].last = place->line ? insn : history->lanes[lane].last;
    }
    return is_new;
}

void history_note_call(History *history, const DebugCode *code, const CallEvent *call, uint32_t own) {
    const CodePlace *place = code_place(code, call->site);
    LaneHistory *lane = &history->lanes[call->lane];
    if (call->returns && --lane->depth < MOST_FRAMES && place->line)
        lane->last = call->site;
    if (!call->returns && lane->depth++ < MOST_FRAMES)
        lane->calls[lane->depth - 1] = call->site;
    if (call->lane == own && call->returns && place->line)
        history->level = 1 + lane->depth + place->inlinings;
}

void history_note_access(History *history, const AccessEvent *event, uint32_t own_mask) {
    const uint64_t window = event->space == PTX_SHARED
                                ? SIM_SHARED_WINDOW - rank_bits_of(event->warp->executor->launch, event->window.address)
                                : 0;
    size_t count = history->are_marks_old ? 0 : history->mark_count;
    if (event->space != PTX_SHARED && event->space != PTX_GLOBAL)
        return;
    EACH_LANE_IN(lane, event->mask)
        history->marks[count++ % MOST_MARKS] =
            (Mark){window + event_address(event, lane), event->size, event->access != ACCESS_READ};
    history->mark_count = count;
    history->are_marks_old = false;
    EACH_LANE_IN(lane, event->mask & own_mask)
        history->own_addresses[history->own_count++ % OWN_ACCESSES] = window + event_address(event, lane);
}

uint64_t history_last_address(const History *history, uint64_t start, uint64_t size) {
    for (size_t age = 1; age <= history->own_count && age <= OWN_ACCESSES; age++)
        if (history->own_addresses[(history->own_count - age) % OWN_ACCESSES] - start < size)
            return history->own_addresses[(history->own_count - age) % OWN_ACCESSES];
    for (size_t age = 1; age <= history->mark_count && age <= MOST_MARKS; age++)
        if (history->marks[(history->mark_count - age) % MOST_MARKS].address - start < size)
            return history->marks[(history->mark_count - age) % MOST_MARKS].address;
    return start;
}

uint64_t history_rounds(const History *history, const DebugCode *code, int line) {
    uint64_t rounds = 0;
    for (int i = 0; i < code->program->insn_count; i++)
        rounds += code_place(code, &code->program->code[i])->line == line ? history->insns[i].arrivals : 0;
    return rounds;
}
