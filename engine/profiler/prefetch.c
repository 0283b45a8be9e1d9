#include "profiler/prefetch.h"

#include "sim/mbarrier.h"
#include "sim/opcodes.h"

#include <stdlib.h>

static const double SHARE_LEFT_OUT = 0.1;

typedef struct {
    uint64_t bytes;
    const uint64_t *barrier; // that tracks it, or NULL
    uint32_t lane, group;
    uint8_t kind;
    bool phase;   // of the barrier
    bool is_over; // some warp has waited for it
} Copy;

// Copies start or end.
typedef struct {
    double progress;
    int64_t bytes;
} Change;

struct WarpCopies {
    Copy *copies;
    Change *changes; // with the progress in bytes
    int copy_count, room, change_count;
    uint32_t commits[WARP_SIZE];
    uint64_t read;
    uint64_t reading; // by wgmma, which goes on while later copies start
};

// A part of the block's progress in which no copy starts or ends.
typedef struct {
    double length;
    int64_t bytes;
} Span;

void prefetch_begin(Prefetch *prefetch, int warp_count) {
    prefetch->warps = ARENA_NEW(&prefetch->arena, WarpCopies, warp_count);
    prefetch->warp_count = warp_count;
}

static void note_change(Prefetch *prefetch, WarpCopies *own, int64_t bytes) {
    Change *last = own->change_count ? &own->changes[own->change_count - 1] : NULL;
    if (last && last->progress == (double)own->read && (last->bytes < 0) == (bytes < 0))
        last->bytes += bytes;
    else
        *ARENA_PUSH(&prefetch->arena, own->changes, own->change_count) = (Change){(double)own->read, bytes};
}

static bool goes_with(const Copy *earlier, const Copy *copy) {
    return !earlier->barrier && earlier->lane == copy->lane && earlier->group == copy->group &&
           earlier->kind == copy->kind;
}

static void start_copy(Prefetch *prefetch, WarpCopies *own, const AccessEvent *event, uint32_t lane) {
    const Copy copy = {.bytes = event->size, .lane = lane, .group = own->commits[lane], .kind = event->insn->async};
    note_change(prefetch, own, event->size);
    if (own->copy_count && goes_with(&own->copies[own->copy_count - 1], &copy)) {
        own->copies[own->copy_count - 1].bytes += copy.bytes;
        return;
    }
    if (own->copy_count == own->room) {
        own->room = 2 * own->room + WARP_SIZE;
        own->copies = must(reallocarray(own->copies, (size_t)own->room, sizeof *own->copies));
    }
    own->copies[own->copy_count++] = copy;
}

static void finish_reading(WarpCopies *own) {
    own->read += own->reading;
    own->reading = 0;
}

static void end_copy(Prefetch *prefetch, WarpCopies *own, int index) {
    finish_reading(own);
    note_change(prefetch, own, -(int64_t)own->copies[index].bytes);
    own->copies[index] = own->copies[--own->copy_count];
}

void prefetch_access(Prefetch *prefetch, const AccessEvent *event) {
    WarpCopies *own = &prefetch->warps[event->warp->index];
    const AsyncKind kind = event->insn->async;
    const uint64_t bytes = (uint64_t)event->size * (uint64_t)__builtin_popcount(event->mask);
    if (event->space != PTX_SHARED || event->access == ACCESS_ATOMIC)
        return;
    EACH_LANE_IN(lane, kind && event->access == ACCESS_WRITE ? event->mask : 0)
        start_copy(prefetch, own, event, event->issuer ? event->issuer - 1 : lane);
    if (kind == ASYNC_PRODUCT)
        own->reading += bytes;
    else if (!kind && event->access == ACCESS_READ && !opcode_has(event->insn->source, OPCODE_MBARRIER))
        own->read += bytes;
}

void prefetch_commit(Prefetch *prefetch, const Warp *warp, const Insn *insn, uint32_t mask) {
    EACH_LANE_IN(lane, insn->async == ASYNC_COPY ? mask : 0)
        prefetch->warps[warp->index].commits[lane]++;
}

static bool is_meant(const Copy *copy, const Insn *insn, uint32_t mask) {
    return copy->kind == insn->async && mask >> copy->lane & 1;
}

void prefetch_await(Prefetch *prefetch, const Warp *warp, const Insn *insn, uint32_t mask) {
    WarpCopies *own = &prefetch->warps[warp->index];
    if (insn->async == ASYNC_PRODUCT && insn->mode == 0)
        finish_reading(own);
    for (int i = own->copy_count - 1; i >= 0; i--) {
        const Copy *copy = &own->copies[i];
        if (is_meant(copy, insn, mask) && copy->group + insn->mode < own->commits[copy->lane])
            end_copy(prefetch, own, i);
    }
}

void prefetch_track(Prefetch *prefetch, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    WarpCopies *own = &prefetch->warps[warp->index];
    for (int i = 0; i < own->copy_count; i++) {
        Copy *copy = &own->copies[i];
        if (copy->barrier || !is_meant(copy, insn, mask))
            continue;
        copy->barrier = barrier->state;
        copy->phase = mbarrier_phase(*barrier->state);
    }
}

void prefetch_acquire(Prefetch *prefetch, const Warp *warp, const Mbarrier *barrier) {
    for (int index = 0; barrier->state && index < prefetch->warp_count; index++) {
        WarpCopies *starter = &prefetch->warps[index];
        for (int i = starter->copy_count - 1; i >= 0; i--) {
            Copy *copy = &starter->copies[i];
            if (copy->barrier != barrier->state)
                continue;
            copy->is_over |= copy->phase != mbarrier_phase(*barrier->state);
            if (copy->is_over && index == warp->index)
                end_copy(prefetch, starter, i);
        }
    }
}

void prefetch_barrier(Prefetch *prefetch, uint32_t warps) {
    EACH_LANE_IN(index, warps)
        for (int i = (int)index < prefetch->warp_count ? prefetch->warps[index].copy_count - 1 : -1; i >= 0; i--)
            if (prefetch->warps[index].copies[i].is_over)
                end_copy(prefetch, &prefetch->warps[index], i);
}

static int compare_changes(const void *first, const void *second) {
    const Change *a = first, *b = second;
    return (a->progress > b->progress) - (a->progress < b->progress);
}

static int compare_spans(const void *first, const void *second) {
    const Span *a = first, *b = second;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

// The changes are in order. After the last start every pipeline runs empty, so that part says nothing.
static uint64_t bytes_under_way(Arena *arena, const Change *changes, int count) {
    while (count && changes[count - 1].bytes < 0)
        count--;
    if (!count || changes[count - 1].progress == 0)
        return 0;
    Span *spans = ARENA_NEW(arena, Span, count);
    spans[0].length = changes[0].progress;
    for (int i = 1; i < count; i++)
        spans[i] = (Span){changes[i].progress - changes[i - 1].progress, spans[i - 1].bytes + changes[i - 1].bytes};
    qsort(spans, (size_t)count, sizeof *spans, compare_spans);
    for (double left = SHARE_LEFT_OUT * changes[count - 1].progress; spans->length <= left; spans++)
        left -= spans->length;
    return (uint64_t)spans->bytes;
}

Prefetched prefetch_end(Prefetch *prefetch) {
    Prefetched prefetched = {0};
    Change *changes = NULL;
    int count = 0;
    for (WarpCopies *own = prefetch->warps; own < prefetch->warps + prefetch->warp_count; own++) {
        finish_reading(own);
        free(own->copies);
        for (int i = 0; own->read && i < own->change_count; i++)
            *ARENA_PUSH(&prefetch->arena, changes, count) =
                (Change){own->changes[i].progress / (double)own->read, own->changes[i].bytes};
    }
    if (count)
        qsort(changes, (size_t)count, sizeof *changes, compare_changes);
    for (int i = 0, last = -1; i < count; i++) {
        if (changes[i].bytes > 0)
            continue;
        prefetched.batches += last < 0 || changes[i].progress > changes[last].progress;
        last = i;
    }
    prefetched.bytes = bytes_under_way(&prefetch->arena, changes, count);
    arena_free(&prefetch->arena);
    *prefetch = (Prefetch){0};
    return prefetched;
}
