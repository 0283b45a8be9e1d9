#include "context/resource.h"

#include <string.h>

static void drop(Resource *r, int first, int count) {
    r->count -= count;
    memmove(&r->periods[first], &r->periods[first + count], (size_t)(r->count - first) * sizeof *r->periods);
}

// Makes a period end at `time`, and yields the index after it.
static int split(Resource *r, Nanoseconds time) {
    int i = r->count;
    while (i > 0 && r->periods[i - 1].end > time)
        i--;
    if (i > 0 && r->periods[i - 1].end == time)
        return i;
    memmove(&r->periods[i + 1], &r->periods[i], (size_t)(r->count - i) * sizeof *r->periods);
    r->periods[i].end = time;
    r->periods[i].used = i < r->count ? r->periods[i + 1].used : 0;
    r->count++;
    return i + 1;
}

static void book(Resource *r, Span span, int share) {
    int first = split(r, span.start), after = split(r, span.end);
    for (int i = first; i < after; i++)
        r->periods[i].used = r->periods[i].used + share < WHOLE_SHARE ? r->periods[i].used + share : WHOLE_SHARE;
    for (int i = after - 1; i >= first && i > 0; i--)
        if (r->periods[i - 1].used == r->periods[i].used)
            drop(r, i - 1, 1);
    // A host that runs far ahead loses the oldest gaps.
    if (r->count > MOST_PERIODS - 2) {
        drop(r, 0, MOST_PERIODS / 2);
        r->periods[0].used = WHOLE_SHARE;
    }
}

Span resource_take(Resource *resource, Nanoseconds ready, Nanoseconds length) {
    Nanoseconds start = ready, begins = 0;
    for (int i = 0; i < resource->count && begins < start + length; begins = resource->periods[i++].end)
        if (resource->periods[i].used && resource->periods[i].end > start)
            start = resource->periods[i].end;
    Span span = {start, start + length};
    book(resource, span, WHOLE_SHARE);
    return span;
}

Span resource_share(Resource *resource, Nanoseconds ready, Nanoseconds length, int share) {
    Span span = {ready, ready};
    int64_t work = length * share, left = work;
    for (int i = 0; left > 0; i++) {
        if (i < resource->count && resource->periods[i].end <= span.end)
            continue;
        int available = WHOLE_SHARE - (i < resource->count ? resource->periods[i].used : 0),
            rate = available < share ? available : share;
        if (i == resource->count || (resource->periods[i].end - span.end) * rate >= left) {
            span.end += (left + rate - 1) / rate;
            break;
        }
        left -= (resource->periods[i].end - span.end) * rate;
        span.end = resource->periods[i].end;
        span.start = left == work ? span.end : span.start;
    }
    book(resource, span, share);
    return span;
}

void resource_forget(Resource *resource, Nanoseconds now) {
    int past = 0;
    while (past < resource->count && resource->periods[past].end <= now)
        past++;
    if (past)
        drop(resource, 0, past);
}
