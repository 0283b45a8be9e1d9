#include "profiler/relays.h"

#include <stdlib.h>
#include <string.h>

void relays_add(Relays *relays, uint64_t awaited, uint64_t signalled) {
    *ARENA_PUSH(&relays->arena, relays->items, relays->count) = (Relay){awaited, signalled, 0};
}

void relays_merge(Relays *all, const Relays *part) {
    for (size_t i = 0; i < part->count; i++)
        relays_add(all, part->items[i].awaited, part->items[i].signalled);
}

static int by_signal(const void *a, const void *b) {
    const Relay *x = a, *y = b;
    return (x->signalled > y->signalled) - (x->signalled < y->signalled);
}

// The cores' parts come in any order, and the result must not depend on it.
static int by_both(const void *a, const void *b) {
    const Relay *x = a, *y = b;
    return x->signalled != y->signalled ? by_signal(a, b) : (x->awaited > y->awaited) - (x->awaited < y->awaited);
}

uint64_t relays_longest_chain(const Relays *relays) {
    if (!relays->count)
        return 0;
    Arena arena = {0};
    Relay *all = memcpy(ARENA_NEW(&arena, Relay, relays->count), relays->items, relays->count * sizeof *all);
    size_t *path = ARENA_NEW(&arena, size_t, relays->count);
    uint64_t longest = 0;
    qsort(all, relays->count, sizeof *all, by_both);
    for (size_t i = 0; i < relays->count; i++) {
        size_t steps = 0;
        Relay *at = &all[i];
        for (; at && !at->length;
             at = bsearch(&(Relay){.signalled = at->awaited}, all, relays->count, sizeof *all, by_signal)) {
            at->length = 1; // which ends a cycle
            path[steps++] = (size_t)(at - all);
        }
        for (uint64_t length = at ? at->length : 0; steps > 0;)
            all[path[--steps]].length = ++length;
        longest = all[i].length > longest ? all[i].length : longest;
    }
    arena_free(&arena);
    return longest;
}
