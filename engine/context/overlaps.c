#include "context/context.h"

#include <stdlib.h>

// Beyond MOST_WORK_KEPT and these, the oldest is forgotten. The pages may add up to a few times the device memory in
// use.
enum { SPARE_PAGES = 1 << 14, TIMES_THE_MEMORY = 2, MOST_HOST_USES = 4096, MOST_ALIKE = 64 };

static uint64_t serial_of(const Party *work) {
    return work->after.serial[work->stream % STREAM_SLOTS];
}

static bool precedes(const Party *work, const VectorClock *later) {
    return serial_of(work) <= later->serial[work->stream % STREAM_SLOTS];
}

static void note_acquire(Signals *signals, const Party *work) {
    uint64_t *first = &signals->acquired[work->stream % STREAM_SLOTS];
    *first = *first && *first < serial_of(work) ? *first : serial_of(work);
}

static bool has_released(const Signals *signals, const Party *party) {
    return party->is_host ? signals->host_released : precedes(party, &signals->released);
}

static bool has_acquired(const Signals *signals, const Party *party) {
    bool any = signals->host_acquired && (party->is_host || serial_of(party) > signals->host_acquired);
    for (int i = 0; !party->is_host && i < STREAM_SLOTS; i++)
        any |= signals->acquired[i] && signals->acquired[i] <= party->after.serial[i];
    return any;
}

// Which signal was whose, and when it came, is not asked: a race can be missed, and none is invented.
static bool may_be_handed_over(const Signals *signals, const Party parties[2]) {
    return (has_released(signals, &parties[0]) && has_acquired(signals, &parties[1])) ||
           (has_released(signals, &parties[1]) && has_acquired(signals, &parties[0]));
}

static void add_suspect(WorkHistory *history, const Suspect *found) {
    history->suspects = must(reallocarray(history->suspects, (size_t)history->suspect_count + 1, sizeof *found));
    history->suspects[history->suspect_count++] = *found;
}

static void suspect(Context *context, const Party *earlier, const Party *later, Overlap overlap) {
    WorkHistory *history = &context->history;
    Suspect found = {.parties = {*earlier, *later}, .issued = context->work_count};
    if (!(overlap.bytes || overlap.same_bytes) || !overlap_finding(context, found.parties, overlap, &found.finding))
        return;
    int alike = 0;
    for (int i = 0; i < history->suspect_count; i++) {
        Finding *other = &history->suspects[i].finding;
        alike += other->id == found.finding.id && other->line == found.finding.line &&
                 text_is(other->file, found.finding.file) && text_is(other->buffer, found.finding.buffer);
        if (alike == MOST_ALIKE) {
            other->cut_short = true;
            return;
        }
    }
    add_suspect(history, &found);
}

static void compare_work(Context *context, const DoneWork *a, const DoneWork *b) {
    const DoneWork *pair[] = {a, b};
    if (serial_of(&a->party) > serial_of(&b->party)) {
        pair[0] = b;
        pair[1] = a;
    }
    if (precedes(&pair[0]->party, &pair[1]->party.after))
        return;
    Overlap overlap = touches_overlap(&pair[0]->touches, &pair[1]->touches);
    for (int i = 0; i < 2; i++) {
        if (!overlap.signals[i])
            continue;
        vector_clock_join(&context->history.signals.released, &pair[i]->party.after);
        note_acquire(&context->history.signals, &pair[!i]->party);
    }
    suspect(context, &pair[0]->party, &pair[1]->party, overlap);
}

static void compare_host(Context *context, const DoneWork *work, const HostUse *use) {
    Signals *signals = &context->history.signals;
    if (serial_of(&work->party) > use->issued || precedes(&work->party, &use->knew))
        return;
    Overlap overlap = touches_overlap(&work->touches, &use->touches);
    if (overlap.signals[0]) {
        vector_clock_join(&signals->released, &work->party.after);
        if (!signals->host_acquired || use->issued < signals->host_acquired)
            signals->host_acquired = use->issued;
    }
    if (overlap.signals[1]) {
        signals->host_released = true;
        note_acquire(signals, &work->party);
    }
    suspect(context, &work->party, &(Party){.done.site = use->site, .is_host = true}, overlap);
}

static void compare_free(Context *context, const DoneWork *work, const PendingFree *freed) {
    if (precedes(&work->party, &freed->party.after))
        return;
    Overlap overlap = touches_within(&work->touches, freed->region.address, freed->region.size);
    if (!overlap.bytes)
        return;
    Finding finding = overlap_with_free(&work->party, freed, overlap);
    context_record_finding(context, &finding);
}

static void take_host_uses(Context *context) {
    WorkHistory *history = &context->history;
    for (HostUse *use = host_log_take(context), *next = NULL; use; use = next) {
        next = use->next;
        for (int i = 0; i < history->count; i++)
            compare_host(context, &history->kept[i], use);
        use->next = history->host_uses;
        history->host_uses = use;
    }
}

static void forget(WorkHistory *history, int index) {
    DoneWork *done = &history->kept[index];
    history->pages -= (uint64_t)done->touches.page_count;
    touches_free(&done->touches);
    memmove(done, done + 1, (size_t)(--history->count - index) * sizeof *done);
}

static Party party_of(const Work *work, const Stream *stream, WorkDone done) {
    return (Party){
        done, work->happened, stream->number, (stream->trunk ? stream->trunk : stream)->number, work->task != NULL,
        false};
}

static void keep(Context *context, const DoneWork *done) {
    WorkHistory *history = &context->history;
    uint64_t most_pages = SPARE_PAGES + TIMES_THE_MEMORY * context->sim.memory.used / TOUCH_PAGE;
    while (history->count == MOST_WORK_KEPT || history->pages > most_pages)
        forget(history, 0);
    history->pages += (uint64_t)done->touches.page_count;
    history->kept[history->count++] = *done;
}

void overlaps_check(const Work *work, const Stream *stream, WorkDone done, Touches *touches) {
    Context *context = stream->context;
    WorkHistory *history = &context->history;
    DoneWork own = {party_of(work, stream, done), *touches};
    pthread_mutex_lock(&history->lock);
    take_host_uses(context);
    if (done.waits_for_host) {
        history->signals.host_released = true;
        note_acquire(&history->signals, &own.party);
    }
    for (int i = 0; i < history->count; i++)
        compare_work(context, &history->kept[i], &own);
    for (const HostUse *use = history->host_uses; use; use = use->next)
        compare_host(context, &own, use);
    for (int i = 0; i < history->free_count; i++)
        compare_free(context, &own, &history->frees[i]);
    if (own.touches.page_count)
        keep(context, &own);
    pthread_mutex_unlock(&history->lock);
}

void overlaps_free(const Work *work, const Stream *stream, uint64_t address, int site) {
    Context *context = stream->context;
    WorkHistory *history = &context->history;
    PendingFree freed = {party_of(work, stream, (WorkDone){.site = site}), .issued = context->work_count};
    if (!work->may_overlap || !region_holding(context, as_pointer(address), &freed.region)) {
        memory_release(&context->sim.memory, address);
        return;
    }
    pthread_mutex_lock(&history->lock);
    for (int i = 0; i < history->count; i++)
        compare_free(context, &history->kept[i], &freed);
    history->frees = must(reallocarray(history->frees, (size_t)history->free_count + 1, sizeof freed));
    history->frees[history->free_count++] = freed;
    pthread_mutex_unlock(&history->lock);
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
    bool has = context->streams != &context->default_stream;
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
    for (; judged < history->suspect_count && history->suspects[judged].issued < oldest; judged++)
        judge(context, &history->suspects[judged]);
    history->suspect_count -= judged;
    if (judged)
        memmove(history->suspects, history->suspects + judged, (size_t)history->suspect_count * sizeof(Suspect));
}

static void release_frees(Context *context, uint64_t oldest) {
    WorkHistory *history = &context->history;
    int left = 0;
    for (int i = 0; i < history->free_count; i++)
        if (history->frees[i].issued < oldest)
            memory_release(&context->sim.memory, history->frees[i].region.address);
        else
            history->frees[left++] = history->frees[i];
    history->free_count = left;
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
    release_frees(context, state->oldest);
    forget_host_uses(history, state->oldest);
    for (int i = history->count - 1; i >= 0; i--)
        if (precedes(&history->kept[i].party, &state->all_know))
            forget(history, i);
    if (state->is_idle && state->oldest > context->work_count)
        history->signals = (Signals){0};
    pthread_mutex_unlock(&history->lock);
}

void overlaps_settle(Context *context) {
    if (!context->options.analyses)
        return;
    QueueState state = queue_state(context);
    settle_up_to(context, &state);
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
    while (history->count)
        forget(history, history->count - 1);
    forget_host_uses(history, UINT64_MAX);
    free(history->suspects);
    free(history->frees);
    table_free(&history->raced);
}
