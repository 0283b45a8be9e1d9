// Chains of warps in which each waits for a word in global memory, and only then writes the word that the next waits
// for. Only a warp's first such write counts: one that publishes something before it waits holds nobody up.
#pragma once
#include "base/arena.h"

#include <stdint.h>

typedef struct {
    uint64_t awaited, signalled; // addresses
    uint64_t length;             // of the chain that ends here, once it is known
} Relay;

// A zeroed one is ready for use.
typedef struct {
    Arena arena;
    Relay *items;
    size_t count;
} Relays;

void relays_add(Relays *relays, uint64_t awaited, uint64_t signalled);
void relays_merge(Relays *all, const Relays *part);
uint64_t relays_longest_chain(const Relays *relays);
