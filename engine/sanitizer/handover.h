// The order that threads make with fences and atomics: a writer fences and then signals through some word, and a reader
// that sees the signal knows of all that came before the fence.
//
// A vector clock for each of a million threads is out of reach. So each signal gets a serial number, a thread knows
// "word W up to signal N" for a few words, and a writer remembers its last few signals. What does not fit is merged
// so that it claims more order and never less: a race may be missed, and none is invented.
#pragma once
#include "base/table.h"

#include <pthread.h>
#include <stdatomic.h>

enum { KNOWN_WORDS = 6 };

typedef enum { FENCE_BLOCK, FENCE_DEVICE, FENCE_COUNT } FenceScope; // of a fence

typedef struct {
    uint64_t word, serial;
} Signal;

typedef struct {
    Signal words[KNOWN_WORDS];
    int count;
    uint64_t any_word; // all signals up to this serial number
    bool awaited;      // some that no fence has followed came from a lock or a flag, and not from a mere counter
} SeenSignals;

// Whose accesses a signal orders.
typedef enum { SIGNAL_THREAD, SIGNAL_WARP, SIGNAL_BLOCK, SIGNAL_COUNT } SignalScope;

// The accesses before these times, on their block's clock, have been fenced.
typedef struct {
    uint32_t before[SIGNAL_COUNT][FENCE_COUNT];
} Fenced;

// Cores ask about writers far more often than they signal, so those are sharded by block, each shard with a lock.
enum { WRITER_SHARDS = 32 };

typedef struct {
    pthread_mutex_t lock;
    Table writers;
} WriterShard;

typedef struct {
    pthread_mutex_t lock;
    Table words;
    WriterShard shards[WRITER_SHARDS];
    _Atomic uint64_t serial; // 0 until the first signal
} Handovers;

static inline bool seen_signals_is_empty(const SeenSignals *seen) {
    return !seen->count;
}
void seen_signals_join(SeenSignals *seen, const SeenSignals *other);
bool seen_signals_has_word(const SeenSignals *seen, uint64_t word);

void handover_signal(Handovers *handovers, uint64_t word, uint64_t block, uint32_t thread, uint32_t time,
                     const Fenced *fenced, const SeenSignals *seen);
void handover_receive(Handovers *handovers, uint64_t word, bool awaited, SeenSignals *seen);

// Has a thread that knows this much been handed what another did at `time`?
bool handover_orders(Handovers *handovers, const SeenSignals *seen, uint64_t block, uint32_t thread, uint32_t time,
                     FenceScope needed);

// Has it seen a signal that another wrote to `word` after `time`? Then it cannot change what the other had read there,
// fenced or not, since a thread's accesses to one word stay in order. A ticket lock's `serving++` relies on that.
bool handover_follows_load(Handovers *handovers, const SeenSignals *seen, uint64_t block, uint32_t thread,
                           uint32_t time, uint64_t word);

void handovers_open(Handovers *handovers);
void handovers_free(Handovers *handovers);
