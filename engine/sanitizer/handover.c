#include "sanitizer/handover.h"

#include "device/limits.h"

enum { KEPT_SIGNALS = 4, ANY_WORD = 0 };

// The last signals that vouched for one thread, warp or block, the oldest first.
typedef struct {
    struct Vouching {
        Signal signal;
        uint32_t before[FENCE_COUNT];
        uint32_t sent; // the writer's accesses before this time came before the signal, with or without a fence
    } last[KEPT_SIGNALS];
    int count;
} Writer;

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static void learn(SeenSignals *seen, Signal signal) {
    Signal *oldest = seen->words;
    for (Signal *known = seen->words; known < seen->words + seen->count; known++) {
        if (known->word == signal.word) {
            known->serial = larger(known->serial, signal.serial);
            return;
        }
        oldest = known->serial < oldest->serial ? known : oldest;
    }
    if (seen->count < KNOWN_WORDS) {
        seen->words[seen->count++] = signal;
    } else if (signal.serial < oldest->serial) {
        seen->any_word = larger(seen->any_word, signal.serial);
    } else {
        seen->any_word = larger(seen->any_word, oldest->serial);
        *oldest = signal;
    }
}

void seen_signals_join(SeenSignals *seen, const SeenSignals *other) {
    seen->any_word = larger(seen->any_word, other->any_word);
    seen->awaited |= other->awaited;
    for (int i = 0; i < other->count; i++)
        learn(seen, other->words[i]);
}

static bool knows(const SeenSignals *seen, Signal signal) {
    for (const Signal *known = seen->words; known < seen->words + seen->count; known++)
        if (known->serial >= signal.serial && (signal.word == ANY_WORD || known->word == signal.word))
            return true;
    return seen->any_word >= signal.serial;
}

bool seen_signals_has_word(const SeenSignals *seen, uint64_t word) {
    return knows(seen, (Signal){word, 1});
}

static uint64_t writer_key(uint64_t block, uint32_t thread, SignalScope group) {
    uint32_t member = group == SIGNAL_THREAD ? thread : group == SIGNAL_WARP ? thread / WARP_SIZE : 0;
    return (block * SIGNAL_COUNT + group) * MOST_BLOCK_THREADS + member;
}

static void vouch(Writer *writer, Signal signal, uint32_t sent, const uint32_t before[FENCE_COUNT]) {
    for (struct Vouching *kept = writer->last; kept < writer->last + writer->count; kept++)
        if ((kept->signal.word == signal.word || kept->signal.word == ANY_WORD) &&
            kept->before[FENCE_BLOCK] >= before[FENCE_BLOCK] && kept->before[FENCE_DEVICE] >= before[FENCE_DEVICE]) {
            kept->sent = sent;
            return;
        }
    if (writer->count == KEPT_SIGNALS) {
        struct Vouching *first = &writer->last[0], *second = &writer->last[1];
        second->signal =
            (Signal){first->signal.word == second->signal.word ? first->signal.word : ANY_WORD, first->signal.serial};
        for (int reach = 0; reach < FENCE_COUNT; reach++)
            second->before[reach] = (uint32_t)larger(first->before[reach], second->before[reach]);
        second->sent = (uint32_t)larger(first->sent, second->sent);
        memmove(first, second, (size_t)--writer->count * sizeof *first);
    }
    writer->last[writer->count++] = (struct Vouching){signal, {before[FENCE_BLOCK], before[FENCE_DEVICE]}, sent};
}

void handover_signal(Handovers *handovers, uint64_t word, uint64_t block, uint32_t thread, uint32_t time,
                     const Fenced *fenced, const SeenSignals *seen) {
    pthread_mutex_lock(&handovers->lock);
    Signal signal = {word, ++handovers->serial};
    WriterShard *shard = &handovers->shards[block % WRITER_SHARDS];
    pthread_mutex_lock(&shard->lock);
    for (SignalScope group = 0; group < SIGNAL_COUNT; group++)
        if (group == SIGNAL_THREAD || fenced->before[group][FENCE_BLOCK])
            vouch(table_get(&shard->writers, writer_key(block, thread, group), sizeof(Writer)), signal, time,
                  fenced->before[group]);
    pthread_mutex_unlock(&shard->lock);
    SeenSignals *carried = table_get(&handovers->words, word, sizeof *carried);
    learn(carried, signal);
    seen_signals_join(carried, seen);
    pthread_mutex_unlock(&handovers->lock);
}

void handover_receive(Handovers *handovers, uint64_t word, bool awaited, SeenSignals *seen) {
    pthread_mutex_lock(&handovers->lock);
    const SeenSignals *carried = table_find(&handovers->words, word);
    if (carried)
        seen_signals_join(seen, carried);
    seen->awaited |= carried && awaited;
    pthread_mutex_unlock(&handovers->lock);
}

bool handover_orders(Handovers *handovers, const SeenSignals *seen, uint64_t block, uint32_t thread, uint32_t time,
                     FenceScope needed) {
    WriterShard *shard = &handovers->shards[block % WRITER_SHARDS];
    bool ordered = false;
    pthread_mutex_lock(&shard->lock);
    for (SignalScope group = 0; group < SIGNAL_COUNT && !ordered; group++) {
        const Writer *writer = table_find(&shard->writers, writer_key(block, thread, group));
        for (int i = 0; writer && i < writer->count; i++)
            ordered |= time < writer->last[i].before[needed] && knows(seen, writer->last[i].signal);
    }
    pthread_mutex_unlock(&shard->lock);
    return ordered;
}

bool handover_follows_load(Handovers *handovers, const SeenSignals *seen, uint64_t block, uint32_t thread,
                           uint32_t time, uint64_t word) {
    WriterShard *shard = &handovers->shards[block % WRITER_SHARDS];
    bool follows = false;
    pthread_mutex_lock(&shard->lock);
    const Writer *writer = table_find(&shard->writers, writer_key(block, thread, SIGNAL_THREAD));
    for (int i = 0; writer && i < writer->count; i++) {
        Signal signal = writer->last[i].signal;
        follows |=
            time < writer->last[i].sent && (signal.word == word || signal.word == ANY_WORD) && knows(seen, signal);
    }
    pthread_mutex_unlock(&shard->lock);
    return follows;
}

void handovers_open(Handovers *handovers) {
    *handovers = (Handovers){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < WRITER_SHARDS; i++)
        pthread_mutex_init(&handovers->shards[i].lock, NULL);
}

void handovers_free(Handovers *handovers) {
    table_free(&handovers->words);
    for (int i = 0; i < WRITER_SHARDS; i++)
        table_free(&handovers->shards[i].writers);
}
