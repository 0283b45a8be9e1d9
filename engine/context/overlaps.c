#include "context/context.h"

#include <stdlib.h>

// Beyond these, the oldest is forgotten. The pages may add up to a few times the device memory in
// use.
enum { SPARE_PAGES = 1 << 14, TIMES_THE_MEMORY = 2, MOST_HOST_USES = 4096, MOST_ALIKE = 64 };

typedef struct Acquire {
    uint64_t lane, serial;
    struct Acquire *next;
} Acquire;

static void note_acquire(Signals *signals, const Party *work) {
    Acquire *first = table_get(&signals->by_lane, work->lane, sizeof *first);
    if (!first->serial) {
        *first = (Acquire){work->lane, work->serial, signals->acquires};
        signals->acquires = first;
    }
    first->serial = first->serial < work->serial ? first->serial : work->serial;
}

static void forget_signals(Signals *signals) {
    vector_clock_free(&signals->released);
    table_free(&signals->by_lane);
    *signals = (Signals){0};
}

static bool has_released(const Signals *signals, const Party *party) {
    return party->is_host ? signals->host_released : party_precedes(party, signals->released);
}

static bool has_acquired(const Signals *signals, const Party *party) {
    bool any = signals->host_acquired && (party->is_host || party->serial > signals->host_acquired);
    for (const Acquire *first = signals->acquires; first && !any; first = first->next)
        any = first->serial <= vector_clock_get(party->after, first->lane);
    return any;
}

// Which signal was whose, and when it came, is not asked: a race can be missed, and none is invented.
static bool may_be_handed_over(const Signals *signals, const Party parties[2]) {
    return (has_released(signals, &parties[0]) && has_acquired(signals, &parties[1])) ||
           (has_released(signals, &parties[1]) && has_acquired(signals, &parties[0]));
}

static void add_suspect(WorkHistory *history, const Suspect *found) {
    history->suspects = must(reallocarray(history->suspects, (size_t)history->suspect_count + 1, sizeof *found));
    Suspect *added = &history->suspects[history->suspect_count++];
    *added = *found;
    for (int i = 0; i < 2; i++)
        added->parties[i].after = vector_clock_share(found->parties[i].after);
}

static void free_suspect(Suspect *suspect) {
    for (int i = 0; i < 2; i++)
        vector_clock_free(&suspect->parties[i].after);
}

static void add_unless_common(WorkHistory *history, const Suspect *found) {
    int alike = 0;
    for (int i = 0; i < history->suspect_count; i++) {
        Finding *other = &history->suspects[i].finding;
        alike += other->id == found->finding.id && other->line == found->finding.line &&
                 text_is(other->file, found->finding.file) && text_is(other->buffer, found->finding.buffer);
        if (alike == MOST_ALIKE) {
            other->cut_short = true;
            return;
        }
    }
    add_suspect(history, found);
}

static void suspect(Context *context, const Party *earlier, const Party *later, Overlap overlap) {
    if (!overlap.bytes && !overlap.same_bytes)
        return;
    Suspect found = {.parties = {*earlier, *later}, .issued = context->work_count};
    if (overlap_finding(context, found.parties, overlap, &found.finding))
        add_unless_common(&context->history, &found);
}

static void note_release(Signals *signals, const Party *work) {
    if (!party_precedes(work, signals->released))
        vector_clock_join(&signals->released, work->after);
}

static void compare_work(Context *context, const DoneWork *a, const DoneWork *b) {
    const DoneWork *pair[] = {a, b};
    if (a->party.serial > b->party.serial) {
        pair[0] = b;
        pair[1] = a;
    }
    if (party_precedes(&pair[0]->party, pair[1]->party.after))
        return;
    Overlap overlap = touches_overlap(&pair[0]->touches, &pair[1]->touches);
    for (int i = 0; i < 2; i++) {
        if (!overlap.signals[i])
            continue;
        note_release(&context->history.signals, &pair[i]->party);
        note_acquire(&context->history.signals, &pair[!i]->party);
    }
    suspect(context, &pair[0]->party, &pair[1]->party, overlap);
}

static void compare_host(Context *context, const DoneWork *work, const HostUse *use) {
    Signals *signals = &context->history.signals;
    if (work->party.serial > use->issued || party_precedes(&work->party, use->knew))
        return;
    Overlap overlap = touches_overlap(&work->touches, &use->touches);
    if (overlap.signals[0]) {
        note_release(signals, &work->party);
        if (!signals->host_acquired || use->issued < signals->host_acquired)
            signals->host_acquired = use->issued;
    }
    if (overlap.signals[1]) {
        signals->host_released = true;
        note_acquire(signals, &work->party);
    }
    suspect(context, &work->party, &(Party){.done.site = use->site, .is_host = true}, overlap);
}

static bool concerns(const MemoryStep *step, const Party *work) {
    return work->serial > step->since && work->serial <= step->until;
}

static void compare_free(Context *context, const DoneWork *work, const MemoryStep *freed) {
    if (!concerns(freed, &work->party) || party_precedes(&work->party, freed->party.after))
        return;
    Overlap overlap = touches_within(&work->touches, freed->region.address, freed->region.size);
    if (!overlap.bytes)
        return;
    Finding finding = overlap_with_free(&work->party, freed, overlap);
    context_record_finding(context, &finding);
}

// One wait cures all of a lane's work, so only the first is told of.
static bool comes_too_early(const Party *work, const MemoryStep *allocated) {
    return concerns(allocated, work) && !party_precedes(&allocated->party, work->after) &&
           !vector_clock_get(allocated->told, work->lane);
}

static void suspect_early(Context *context, const Party *work, MemoryStep *allocated, Finding finding) {
    vector_clock_set(&allocated->told, work->lane, work->serial);
    add_unless_common(&context->history, &(Suspect){finding, {allocated->party, *work}, .issued = context->work_count});
}

static void compare_allocation(Context *context, const DoneWork *work, MemoryStep *allocated) {
    if (!comes_too_early(&work->party, allocated))
        return;
    Overlap overlap = touches_within(&work->touches, allocated->region.address, allocated->region.size);
    if (overlap.bytes)
        suspect_early(context, &work->party, allocated, overlap_with_allocation(&work->party, allocated, overlap));
}

static void take_host_uses(Context *context) {
    WorkHistory *history = &context->history;
    for (HostUse *use = host_log_take(context), *next = NULL; use; use = next) {
        next = use->next;
        for (int i = 0, count = kept_find_rivals(&history->kept, &use->touches, use->knew); i < count; i++)
            compare_host(context, history->kept.found[i], use);
        use->next = history->host_uses;
        history->host_uses = use;
    }
}

// Its clock is to be freed.
static Party party_of(const Work *work, const Stream *stream, WorkDone done) {
    return (Party){done,
                   work->lane,
                   work->serial,
                   vector_clock_share(work->happened),
                   stream->number,
                   (stream->trunk ? stream->trunk : stream)->number,
                   .in_graph = work->task != NULL};
}

void overlaps_check(const Work *work, const Stream *stream, WorkDone done, Touches *touches) {
    Context *context = stream->context;
    WorkHistory *history = &context->history;
    DoneWork own = {.party = party_of(work, stream, done), .touches = *touches};
    pthread_mutex_lock(&history->lock);
    take_host_uses(context);
    if (done.waits_for_host) {
        history->signals.host_released = true;
        note_acquire(&history->signals, &own.party);
    }
    for (int i = 0, count = kept_find_rivals(&history->kept, touches, own.party.after); i < count; i++)
        compare_work(context, history->kept.found[i], &own);
    for (const HostUse *use = history->host_uses; use; use = use->next)
        compare_host(context, &own, use);
    for (int i = 0; i < history->allocations.count; i++)
        compare_allocation(context, &own, &history->allocations.items[i]);
    for (int i = 0; i < history->frees.count; i++)
        compare_free(context, &own, &history->frees.items[i]);
    if (own.touches.page_count)
        kept_add(&history->kept, own, SPARE_PAGES + TIMES_THE_MEMORY * context->sim.memory.used / TOUCH_PAGE);
    else
        vector_clock_free(&own.party.after);
    pthread_mutex_unlock(&history->lock);
}

static void add_step(MemorySteps *steps, const MemoryStep *step) {
    steps->items = must(reallocarray(steps->items, (size_t)steps->count + 1, sizeof *step));
    steps->items[steps->count++] = *step;
}

// No work after the serial number `last` has to do with these steps.
static void end_steps(MemorySteps *steps, const void *pointer, uint64_t last) {
    for (MemoryStep *step = steps->items; step && step < steps->items + steps->count; step++)
        if (step->region.address == (uintptr_t)pointer && step->issued == UINT64_MAX)
            step->until = step->issued = last;
}

static int find_users(WorkHistory *history, const MemoryStep *step) {
    return kept_find_users(&history->kept, step->region.address, step->region.size, step->party.after);
}

static void add_free(Context *context, const MemoryStep *freed) {
    WorkHistory *history = &context->history;
    pthread_mutex_lock(&history->lock);
    for (int i = 0, count = find_users(history, freed); i < count; i++)
        compare_free(context, history->kept.found[i], freed);
    for (int i = 0; i < history->allocations.count; i++) {
        MemoryStep *allocated = &history->allocations.items[i];
        if (allocated->region.address == freed->region.address && comes_too_early(&freed->party, allocated))
            suspect_early(context, &freed->party, allocated, overlap_of_free(freed, allocated));
    }
    end_steps(&history->allocations, as_pointer(freed->region.address), context->work_count);
    add_step(&history->frees, freed);
    pthread_mutex_unlock(&history->lock);
}

void overlaps_free(const Work *work, const Stream *stream, uint64_t address, int site) {
    Context *context = stream->context;
    MemoryStep freed = {.until = UINT64_MAX, .issued = context->work_count, .releases = true};
    if (work->may_overlap && region_holding(context, as_pointer(address), &freed.region)) {
        freed.party = party_of(work, stream, (WorkDone){.site = site});
        add_free(context, &freed);
        return;
    }
    pthread_mutex_lock(&context->history.lock);
    end_steps(&context->history.allocations, as_pointer(address), 0);
    pthread_mutex_unlock(&context->history.lock);
    memory_release(&context->sim.memory, address);
}

// The step is empty work, which takes no time.
static bool issue_step(Stream *stream, const void *pointer, int site, MemoryStep *step) {
    *step = (MemoryStep){.until = UINT64_MAX, .issued = UINT64_MAX};
    if (!stream->context->options.analyses || !region_holding(stream->context, pointer, &step->region))
        return false;
    Mark end = stream_enqueue_marked(stream, work_new(NULL, 0), NULL);
    uint64_t lane = queue_lane_in(stream);
    step->party = (Party){.done.site = site,
                          .lane = lane,
                          .serial = vector_clock_get(end.happened, lane),
                          .after = end.happened,
                          .stream = stream->number};
    return true;
}

void overlaps_allocate(Stream *stream, const void *pointer, int site, uint64_t since) {
    Context *context = stream->context;
    WorkHistory *history = &context->history;
    MemoryStep allocated;
    if (!issue_step(stream, pointer, site, &allocated))
        return;
    allocated.since = since;
    allocated.party.in_graph = since > 0;
    pthread_mutex_lock(&history->lock);
    if (allocated.party.in_graph) {
        end_steps(&history->allocations, pointer, since);
        end_steps(&history->frees, pointer, since);
        for (int i = 0, count = find_users(history, &allocated); i < count; i++)
            compare_allocation(context, history->kept.found[i], &allocated);
    }
    add_step(&history->allocations, &allocated);
    pthread_mutex_unlock(&history->lock);
}

void overlaps_free_for_graph(Stream *stream, const void *pointer, int site, bool is_node) {
    MemoryStep freed;
    if (!issue_step(stream, pointer, site, &freed))
        return;
    freed.party.in_graph = is_node;
    add_free(stream->context, &freed);
}

void overlaps_forget_free(Context *context, const void *pointer) {
    pthread_mutex_lock(&context->history.lock);
    end_steps(&context->history.frees, pointer, 0);
    pthread_mutex_unlock(&context->history.lock);
}

static uint64_t key_of(const char *buffer) {
    return (uint64_t)hash_bytes(HASH_START, buffer, strlen(buffer));
}

static bool is_stream_race(const WorkHistory *history, const Suspect *suspect) {
    return suspect->finding.id == MESSAGE_STREAM_RACE && !may_be_handed_over(&history->signals, suspect->parties);
}

static bool has_race(WorkHistory *history, const char *buffer) {
    for (const Suspect *at = history->suspects; at && at < history->suspects + history->suspect_count; at++)
        if (is_stream_race(history, at) && text_is(at->finding.buffer, buffer))
            return true;
    return table_find(&history->raced, key_of(buffer)) != NULL;
}

bool overlaps_has_race(Context *context, const char *buffer) {
    pthread_mutex_lock(&context->history.lock);
    bool has = has_race(&context->history, buffer);
    pthread_mutex_unlock(&context->history.lock);
    return has;
}

static bool has_streams(Context *context) {
    pthread_mutex_lock(&context->lock);
    bool has = context->newest_stream != &context->default_stream;
    pthread_mutex_unlock(&context->lock);
    return has;
}

void overlaps_record(Context *context, const Finding *finding) {
    WorkHistory *history = &context->history;
    if ((finding->id != MESSAGE_UNINITIALIZED_GLOBAL && finding->id != MESSAGE_UNUSED_GARBAGE) ||
        !has_streams(context)) {
        context_record_finding(context, finding);
        return;
    }
    pthread_mutex_lock(&history->lock);
    add_suspect(history, &(Suspect){*finding, .issued = context->work_count, .is_unwritten = true});
    pthread_mutex_unlock(&history->lock);
}

static void judge(Context *context, const Suspect *suspect) {
    WorkHistory *history = &context->history;
    if (is_stream_race(history, suspect))
        table_get(&history->raced, key_of(suspect->finding.buffer), 1);
    if (suspect->is_unwritten ? !has_race(history, suspect->finding.buffer)
                              : !may_be_handed_over(&history->signals, suspect->parties))
        context_record_finding(context, &suspect->finding);
}

static void judge_suspects(Context *context, uint64_t oldest) {
    WorkHistory *history = &context->history;
    int judged = 0;
    for (; judged < history->suspect_count && history->suspects[judged].issued < oldest; judged++) {
        judge(context, &history->suspects[judged]);
        free_suspect(&history->suspects[judged]);
    }
    history->suspect_count -= judged;
    if (judged)
        memmove(history->suspects, history->suspects + judged, (size_t)history->suspect_count * sizeof(Suspect));
}

static void free_step(MemoryStep *step) {
    vector_clock_free(&step->party.after);
    vector_clock_free(&step->told);
}

// Drops those whose work has run, and those that precede `known`.
static void forget_steps(Context *context, MemorySteps *steps, uint64_t oldest, VectorClock known) {
    int left = 0;
    for (int i = 0; i < steps->count; i++) {
        MemoryStep *step = &steps->items[i];
        if (step->issued >= oldest && !party_precedes(&step->party, known)) {
            if (left++ < i)
                steps->items[left - 1] = *step;
            continue;
        }
        if (step->releases)
            memory_release(&context->sim.memory, step->region.address);
        free_step(step);
    }
    steps->count = left;
}

static void free_steps(MemorySteps *steps) {
    for (int i = 0; i < steps->count; i++)
        free_step(&steps->items[i]);
    free(steps->items);
}

// One that is dropped for want of room may have been a signal.
static void forget_host_uses(WorkHistory *history, uint64_t oldest) {
    HostUse **link = &history->host_uses;
    for (int count = 0; *link && (*link)->issued >= oldest && count < MOST_HOST_USES; count++)
        link = &(*link)->next;
    history->signals.host_released |= *link && (*link)->issued >= oldest;
    while (*link) {
        HostUse *use = *link;
        *link = use->next;
        host_use_free(use);
    }
}

static void settle_up_to(Context *context, const QueueState *state) {
    WorkHistory *history = &context->history;
    pthread_mutex_lock(&history->lock);
    take_host_uses(context);
    judge_suspects(context, state->oldest);
    forget_steps(context, &history->allocations, state->oldest, state->all_know);
    forget_steps(context, &history->frees, state->oldest, (VectorClock){0});
    forget_host_uses(history, state->oldest);
    kept_forget(&history->kept, state->all_know);
    if (state->is_idle && state->oldest > context->work_count)
        forget_signals(&history->signals);
    pthread_mutex_unlock(&history->lock);
}

void overlaps_settle(Context *context) {
    if (!context->options.analyses)
        return;
    QueueState state = queue_state(context);
    settle_up_to(context, &state);
    vector_clock_free(&state.all_know);
}

void overlaps_finish(Context *context) {
    pthread_mutex_lock(&context->history.lock);
    take_host_uses(context);
    judge_suspects(context, UINT64_MAX);
    pthread_mutex_unlock(&context->history.lock);
}

bool overlaps_await_work(Context *context) {
    pthread_mutex_lock(&context->history.lock);
    take_host_uses(context);
    bool awaits = context->history.host_uses != NULL;
    pthread_mutex_unlock(&context->history.lock);
    return awaits;
}

void overlaps_forget_all(Context *context) {
    WorkHistory *history = &context->history;
    kept_free(&history->kept);
    forget_signals(&history->signals);
    forget_host_uses(history, UINT64_MAX);
    for (int i = 0; i < history->suspect_count; i++)
        free_suspect(&history->suspects[i]);
    free(history->suspects);
    free_steps(&history->allocations);
    free_steps(&history->frees);
    table_free(&history->raced);
}
