// What a block has done so far, as far as the debugger shows it: the way of the warp in focus, and the last accesses.
#pragma once
#include "debug/code.h"
#include "sim/observer.h"

enum { MOST_FRAMES = 32, MOST_MARKS = 4096, OWN_ACCESSES = 64 };

typedef struct {
    const Insn *last;               // that it has run of the user's lines
    const Insn *earlier;            // `last` as it was before the lane's present step
    const Insn *calls[MOST_FRAMES]; // that it is in
    int depth;
} LaneHistory;

typedef struct {
    uint32_t ran_at[WARP_SIZE]; // when each lane last ran it, or 0
    uint32_t arrivals;          // how often the thread in focus has begun a line with it
} InsnHistory;

typedef struct {
    uint64_t address; // a generic one
    uint32_t size;
    bool writes;
} Mark;

// It has no pointers into itself, so it is copied as bytes. All zeros is the start of a block.
typedef struct {
    int level;                        // how many of the user's functions the thread in focus is in
    int lines[MOST_FRAMES];           // that it is on in each
    uint32_t arrived_at[MOST_FRAMES]; // and since when
    LaneHistory lanes[WARP_SIZE];
    uint64_t own_addresses[OWN_ACCESSES]; // of the last accesses by the thread in focus, in a ring
    size_t own_count, mark_count;
    bool are_marks_old;
    Mark marks[MOST_MARKS]; // any thread's accesses since the last line of the thread in focus that had any, in a ring
    InsnHistory insns[];
} History;

size_t history_size(const DebugCode *code);
void history_clear(History *history, const DebugCode *code);

// Of the warp in focus, whose lane `own` is the thread in focus. The first is true if that begins a line.
bool history_note_step(History *history, const DebugCode *code, const Warp *warp, const Insn *insn, uint32_t own,
                       uint32_t time);
void history_note_call(History *history, const DebugCode *code, const CallEvent *call, uint32_t own);
void history_note_access(History *history, const AccessEvent *event, uint32_t own_mask); // of any warp

// The thread's last access in that range, or else any thread's last mark there, or else the range's start.
uint64_t history_last_address(const History *history, uint64_t start, uint64_t size);

uint64_t history_rounds(const History *history, const DebugCode *code, int line); // how often the thread has begun it
