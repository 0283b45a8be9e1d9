// Asynchronous work on shared memory. Until a wait has shown it to be over, what it writes may not be touched, and what
// it reads may not be written. From then on its writes count as made at that wait.
#pragma once
#include "sanitizer/race_check.h"
#include "sanitizer/violations.h"

// One core's. A zeroed one with its checker is ready for use.
typedef struct {
    RaceChecker *checker;
    struct BlockFlights *slots;
    int slot_count;
    Violations violations;
    Arena arena;
} InFlight;

void in_flight_begin_block(InFlight *flights, const Block *block, BlockOrder *order, ShadowPage *shared);
void in_flight_close(InFlight *flights); // hands the findings in

// As the events of a SimObserver. The access is one to shared memory.
void in_flight_access(InFlight *flights, const AccessEvent *event);
void in_flight_commit(InFlight *flights, const Warp *warp, const Insn *insn, uint32_t mask);
void in_flight_await(InFlight *flights, const Warp *warp, const Insn *insn, uint32_t mask);
void in_flight_track(InFlight *flights, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier);
void in_flight_release(InFlight *flights, const Warp *warp, const Mbarrier *barrier);
void in_flight_acquire(InFlight *flights, const Warp *warp, const Mbarrier *barrier);
