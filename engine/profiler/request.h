// One warp's access to memory, with all that counting it needs.
#pragma once
#include "profiler/counters.h"

enum { LEAST_LINK_BYTES = 72 }; // what a request for one sector costs on the link

typedef struct {
    CountingCore *core;
    const AccessEvent *event;
    const SiteSketch *site;
    AccessCounts *counts;
    Traffic *traffic;
    WarpTally *warp;
    bool begins;        // the first part of its request
    bool pinned, polls; // as the window and the site have them; here the compiler can know them
} Request;

ALWAYS_INLINE void pass_through_l1(const Request *request, int wavefronts) {
    request->traffic->l1_cycles += (uint64_t)wavefronts;
    request->warp->time.cycles += (uint64_t)wavefronts - 1;
}

// Loads of one round wait together, and as long as the slowest.
ALWAYS_INLINE void wait_for_memory(const Request *request, bool is_paired) {
    WarpTally *warp = request->warp;
    SoloTime *time = request->site->deferred ? &warp->pending : &warp->time;
    uint64_t *misses = request->pinned ? &time->link_misses : &time->misses;
    if (!is_paired && request->site->round > warp->unpaired_round && !request->pinned) {
        time->unpaired = request->site->deferred ? warp->flights : time->unpaired + warp->flights;
        warp->unpaired_round = request->site->round;
    }
    if (request->site->round <= warp->missed_round)
        return;
    *misses = request->site->deferred ? warp->flights : *misses + warp->flights;
    warp->missed_round = request->site->round;
    request->traffic->waits += warp->flights;
}

ALWAYS_INLINE Fetcher fetcher_of(const Request *request) {
    return (Fetcher){request->event->warp->block->index, request->warp->time.cycles};
}

// counters_atomics.c
void count_atomic(const Request *request);
