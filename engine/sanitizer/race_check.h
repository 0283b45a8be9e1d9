// Holds one warp's access against the earlier ones to the same memory, and then records it.
#pragma once
#include "sanitizer/order.h"
#include "sanitizer/race_report.h"
#include "sanitizer/shadow.h"

enum { STAMP_THREAD_BITS = 10 };

typedef struct {
    const Launch *launch;
    const Site *sites;
    unsigned time_shift, block_shift;  // of a Stamp
    bool has_narrow_accesses;          // of less than a word
    bool groups_shared, groups_global; // their pages may be kept in groups: see sanitizer/shadow.h
    Handovers handovers;
} RaceRules;

// What one core has found.
typedef struct {
    RaceRules *rules;
    Arena arena;
    Table race_numbers;
    Race *races;
    int race_count;
    ShadowPool pool;
    uint32_t *races_at; // by the site of the later access
} RaceChecker;

// The access that has left a stamp.
typedef struct {
    Accessor who;
    uint32_t time;
} Earlier;

Earlier race_read_stamp(const RaceRules *rules, Stamp stamp);

// The name under which a lane's address takes part in handovers.
static inline uint64_t race_word(const AccessEvent *event, uint32_t lane) {
    uint64_t address = event_address(event, lane);
    return event->space == PTX_SHARED ? 1ULL << 63 | event->warp->block->index << 32 | address : address;
}

// `pages` shadow the event's window, which begins `start` bytes into them.
void race_check(RaceChecker *checker, const BlockOrder *order, uint32_t time, const AccessEvent *event,
                ShadowPage *pages, uint64_t start);

// A store to shared memory that has been checked counts as made only now.
void race_restamp(RaceChecker *checker, BlockOrder *order, const AccessEvent *event, ShadowPage *pages, uint64_t start);
