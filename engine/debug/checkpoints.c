#include "debug/checkpoints.h"

#include <stdlib.h>

// The spacing is about a millisecond of steps, or more where making a checkpoint would slow the block down.
enum { MOST_BYTES = 64 << 20, MOST_CHECKPOINTS = 256, LEAST_SPACING = 40 * 1000, BYTES_PER_TIME = 32 };

static bool is_of(const Checkpoint *checkpoint, uint64_t group, Focus focus) {
    return checkpoint->moment.group == group && focus_is(checkpoint->focus, focus);
}

const Checkpoint *checkpoints_find(Checkpoints *all, Moment moment, Focus focus) {
    Checkpoint **best = NULL;
    for (Checkpoint **link = &all->first; *link; link = &(*link)->next)
        if (is_of(*link, moment.group, focus) && (*link)->moment.time <= moment.time &&
            (!best || (*best)->moment.time < (*link)->moment.time))
            best = link;
    if (!best)
        return NULL;
    Checkpoint *found = *best;
    *best = found->next;
    found->next = all->first;
    return all->first = found;
}

uint64_t checkpoints_next_time(const Checkpoints *all, Moment moment, Focus focus) {
    const uint64_t cost = all->first ? all->first->bytes / BYTES_PER_TIME : 0,
                   spacing = cost > LEAST_SPACING ? cost : LEAST_SPACING;
    uint64_t time = moment.time + spacing;
    for (const Checkpoint *other = all->first; other;) {
        const bool is_near = is_of(other, moment.group, focus) && other->moment.time > moment.time &&
                             other->moment.time <= time && time < other->moment.time + spacing;
        time = is_near ? other->moment.time + spacing : time;
        other = is_near ? all->first : other->next;
    }
    return time;
}

static void free_from(Checkpoint **link) {
    for (Checkpoint *next = NULL; *link; *link = next) {
        next = (*link)->next;
        text_free(&(*link)->block.bytes);
        undo_log_free(&(*link)->written);
        free((*link)->history);
        free(*link);
    }
}

// Two are kept whatever their size is, since a step backwards may need the one before.
void checkpoints_add(Checkpoints *all, Checkpoint checkpoint) {
    checkpoint.next = all->first;
    all->first = memcpy(must(malloc(sizeof checkpoint)), &checkpoint, sizeof checkpoint);
    Checkpoint **link = &all->first;
    for (size_t count = 0, bytes = 0; *link && count < MOST_CHECKPOINTS; link = &(*link)->next, count++)
        if ((bytes += (*link)->bytes) > MOST_BYTES && count >= 2)
            break;
    free_from(link);
}

void checkpoints_free(Checkpoints *all) {
    free_from(&all->first);
}
