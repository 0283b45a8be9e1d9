#include "sanitizer/handover.h"

#include "device/limits.h"

enum { KEPT_SIGNALS = 4, ANY_WORD = 0 };

// The last signals that vouched for one thread, warp or block, the oldest first.
typedef struct {
    struct Vouching {
        Signal signal;
        uint32_t before[REACH_COUNT];
        uint32_t sent; // the writer's accesses before this time came before the signal, with or without a fence
    } last[KEPT_SIGNALS];
    int count;
} Writer;

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static void learn(Knowledge *knowledge, Signal signal) {
    Signal *oldest = knowledge->words;
    for (Signal *known = knowledge->words; known < knowledge->words + knowledge->count; known++) {
        if (known->word == signal.word) {
            known->serial = larger(known->serial, signal.serial);
            return;
        }
        oldest = known->serial < oldest->serial ? known : oldest;
    }
    if (knowledge->count < KNOWN_WORDS) {
        knowledge->words[knowledge->count++] = signal;
    } else if (signal.serial < oldest->serial) {
        knowledge->any_word = larger(knowledge->any_word, signal.serial);
    } else {
        knowledge->any_word = larger(knowledge->any_word, oldest->serial);
        *oldest = signal;
    }
}

void knowledge_join(Knowledge *knowledge, const Knowledge *other) {
    knowledge->any_word = larger(knowledge->any_word, other->any_word);
    for (int i = 0; i < other->count; i++)
        learn(knowledge, other->words[i]);
}

static bool knows(const Knowledge *knowledge, Signal signal) {
    for (const Signal *known = knowledge->words; known < knowledge->words + knowledge->count; known++)
        if (known->serial >= signal.serial && (signal.word == ANY_WORD || known->word == signal.word))
            return true;
    return knowledge->any_word >= signal.serial;
}

bool knowledge_has_word(const Knowledge *knowledge, uint64_t word) {
    return knows(knowledge, (Signal){word, 1});
}

static uint64_t writer_key(uint64_t block, uint32_t thread, Circle circle) {
    uint32_t member = circle == CIRCLE_THREAD ? thread : circle == CIRCLE_WARP ? thread / WARP_SIZE : 0;
    return (block * CIRCLE_COUNT + circle) * MOST_BLOCK_THREADS + member;
}

static void vouch(Writer *writer, Signal signal, uint32_t sent, const uint32_t before[REACH_COUNT]) {
    for (struct Vouching *kept = writer->last; kept < writer->last + writer->count; kept++)
        if ((kept->signal.word == signal.word || kept->signal.word == ANY_WORD) &&
            kept->before[REACH_BLOCK] >= before[REACH_BLOCK] && kept->before[REACH_DEVICE] >= before[REACH_DEVICE]) {
            kept->sent = sent;
            return;
        }
    if (writer->count == KEPT_SIGNALS) {
        struct Vouching *first = &writer->last[0], *second = &writer->last[1];
        second->signal =
            (Signal){first->signal.word == second->signal.word ? first->signal.word : ANY_WORD, first->signal.serial};
        for (int reach = 0; reach < REACH_COUNT; reach++)
            second->before[reach] = (uint32_t)larger(first->before[reach], second->before[reach]);
        second->sent = (uint32_t)larger(first->sent, second->sent);
        memmove(first, second, (size_t)--writer->count * sizeof *first);
    }
    writer->last[writer->count++] = (struct Vouching){signal, {before[REACH_BLOCK], before[REACH_DEVICE]}, sent};
}

void handover_signal(Handovers *handovers, uint64_t word, uint64_t block, uint32_t thread, uint32_t time,
                     const Fenced *fenced, const Knowledge *knowledge) {
    pthread_mutex_lock(&handovers->lock);
    Signal signal = {word, ++handovers->serial};
    WriterShelf *shelf = &handovers->shelves[block % WRITER_SHELVES];
    pthread_mutex_lock(&shelf->lock);
    for (Circle circle = 0; circle < CIRCLE_COUNT; circle++)
        if (circle == CIRCLE_THREAD || fenced->before[circle][REACH_BLOCK])
            vouch(table_get(&shelf->writers, writer_key(block, thread, circle), sizeof(Writer)), signal, time,
                  fenced->before[circle]);
    pthread_mutex_unlock(&shelf->lock);
    Knowledge *carried = table_get(&handovers->words, word, sizeof *carried);
    learn(carried, signal);
    knowledge_join(carried, knowledge);
    pthread_mutex_unlock(&handovers->lock);
}

void handover_receive(Handovers *handovers, uint64_t word, Knowledge *knowledge) {
    pthread_mutex_lock(&handovers->lock);
    const Knowledge *carried = table_find(&handovers->words, word);
    if (carried)
        knowledge_join(knowledge, carried);
    pthread_mutex_unlock(&handovers->lock);
}

bool handover_orders(Handovers *handovers, const Knowledge *knowledge, uint64_t block, uint32_t thread, uint32_t time,
                     Reach needed) {
    WriterShelf *shelf = &handovers->shelves[block % WRITER_SHELVES];
    bool ordered = false;
    pthread_mutex_lock(&shelf->lock);
    for (Circle circle = 0; circle < CIRCLE_COUNT && !ordered; circle++) {
        const Writer *writer = table_find(&shelf->writers, writer_key(block, thread, circle));
        for (int i = 0; writer && i < writer->count; i++)
            ordered |= time < writer->last[i].before[needed] && knows(knowledge, writer->last[i].signal);
    }
    pthread_mutex_unlock(&shelf->lock);
    return ordered;
}

bool handover_follows_load(Handovers *handovers, const Knowledge *knowledge, uint64_t block, uint32_t thread,
                           uint32_t time, uint64_t word) {
    WriterShelf *shelf = &handovers->shelves[block % WRITER_SHELVES];
    bool follows = false;
    pthread_mutex_lock(&shelf->lock);
    const Writer *writer = table_find(&shelf->writers, writer_key(block, thread, CIRCLE_THREAD));
    for (int i = 0; writer && i < writer->count; i++) {
        Signal signal = writer->last[i].signal;
        follows |=
            time < writer->last[i].sent && (signal.word == word || signal.word == ANY_WORD) && knows(knowledge, signal);
    }
    pthread_mutex_unlock(&shelf->lock);
    return follows;
}

void handovers_open(Handovers *handovers) {
    *handovers = (Handovers){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < WRITER_SHELVES; i++)
        pthread_mutex_init(&handovers->shelves[i].lock, NULL);
}

void handovers_free(Handovers *handovers) {
    table_free(&handovers->words);
    for (int i = 0; i < WRITER_SHELVES; i++)
        table_free(&handovers->shelves[i].writers);
}
