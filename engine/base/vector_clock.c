#include "base/vector_clock.h"

#include "base/arena.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 4, FAN_OUT = 1 << DIGIT_BITS };

// NULL stands for a node of any level with nothing but zeros.
typedef struct ClockNode {
    atomic_int holders;
    int level; // 0 in a leaf
    union {
        uint64_t serials[FAN_OUT];
        struct ClockNode *children[FAN_OUT];
    };
} ClockNode;

static ClockNode *share(ClockNode *node) {
    if (node)
        node->holders++;
    return node;
}

static void release(ClockNode *node) {
    if (!node || --node->holders)
        return;
    for (int i = 0; node->level && i < FAN_OUT; i++)
        release(node->children[i]);
    free(node);
}

static ClockNode *new_node(int level) {
    ClockNode *node = must(malloc(sizeof *node));
    *node = (ClockNode){.holders = 1, .level = level};
    return node;
}

static int level_of(const ClockNode *node) {
    return node ? node->level : 0;
}

static int higher(int a, int b) {
    return a > b ? a : b;
}

// A node that is lower than `level` holds only the first lanes, so it counts as its own first child.
static ClockNode *child_of(ClockNode *node, int level, int index) {
    return node && node->level == level ? node->children[index] : index ? NULL : node;
}

static uint64_t serial_in(const ClockNode *leaf, int index) {
    return leaf ? leaf->serials[index] : 0;
}

static int digit_of(uint64_t lane, int level) {
    return (int)((lane >> DIGIT_BITS * level) % FAN_OUT);
}

static int level_for(uint64_t lane) {
    int level = 0;
    while (lane >>= DIGIT_BITS)
        level++;
    return level;
}

VectorClock vector_clock_share(VectorClock clock) {
    return (VectorClock){share(clock.root)};
}

static void replace(VectorClock *clock, ClockNode *root) {
    release(clock->root);
    clock->root = root;
}

void vector_clock_free(VectorClock *clock) {
    replace(clock, NULL);
}

void vector_clock_assign(VectorClock *clock, VectorClock other) {
    replace(clock, share(other.root));
}

uint64_t vector_clock_get(VectorClock clock, uint64_t lane) {
    ClockNode *node = clock.root;
    for (int level = higher(level_of(node), level_for(lane)); level; level--)
        node = child_of(node, level, digit_of(lane, level));
    return serial_in(node, digit_of(lane, 0));
}

static ClockNode *with_serial(ClockNode *old, int level, uint64_t lane, uint64_t serial) {
    ClockNode *node = new_node(level);
    int digit = digit_of(lane, level);
    for (int i = 0; i < FAN_OUT; i++) {
        if (!level)
            node->serials[i] = i == digit ? serial : serial_in(old, i);
        else if (i == digit)
            node->children[i] = with_serial(child_of(old, level, i), level - 1, lane, serial);
        else
            node->children[i] = share(child_of(old, level, i));
    }
    return node;
}

void vector_clock_set(VectorClock *clock, uint64_t lane, uint64_t serial) {
    replace(clock, with_serial(clock->root, higher(level_of(clock->root), level_for(lane)), lane, serial));
}

static bool covers(ClockNode *a, ClockNode *b) {
    int level = higher(level_of(a), level_of(b));
    for (int i = 0; b && a != b && i < FAN_OUT; i++)
        if (level ? !covers(child_of(a, level, i), child_of(b, level, i)) : serial_in(a, i) < serial_in(b, i))
            return false;
    return true;
}

bool vector_clock_covers(VectorClock clock, VectorClock other) {
    return covers(clock.root, other.root);
}

static bool is_same(const ClockNode *a, const ClockNode *b) {
    return a->level == b->level && !memcmp(a->serials, b->serials, sizeof a->serials);
}

// Of two equal nodes it takes `b`, so that the next join of these clocks need not look into them.
static ClockNode *joined(ClockNode *a, ClockNode *b) {
    if (!a || !b || a == b)
        return share(b ? b : a);
    ClockNode *node = new_node(higher(a->level, b->level));
    for (int i = 0; i < FAN_OUT; i++) {
        if (node->level)
            node->children[i] = joined(child_of(a, node->level, i), child_of(b, node->level, i));
        else
            node->serials[i] = a->serials[i] > b->serials[i] ? a->serials[i] : b->serials[i];
    }
    ClockNode *same = is_same(node, b) ? b : is_same(node, a) ? a : NULL;
    if (!same)
        return node;
    release(node);
    return share(same);
}

void vector_clock_join(VectorClock *clock, VectorClock other) {
    replace(clock, joined(clock->root, other.root));
}
