#include "tui/text/groups.h"

// Equal sentences of one list have one address.
static bool alike(const Group *a, const Group *b) {
    return a->launch ? launch_is_like(a->launch, b->launch) && a->launch->limit == b->launch->limit
                     : a->copy->kind == b->copy->kind && a->copy->bytes == b->copy->bytes;
}

static void add(Groups *groups, Group one, double time) {
    int place = 0;
    while (place < groups->count && !alike(&one, &groups->items[place]))
        place++;
    if (place == MOST_GROUPS) {
        groups->others++;
        return;
    }
    if (place == groups->count)
        groups->items[groups->count++] = one;
    groups->items[place].count++;
    groups->items[place].time += time;
}

Groups groups_of_launches(const Launches *launches) {
    Groups groups = {0};
    for (size_t i = 0; i < launches->count; i++)
        add(&groups, (Group){.launch = &launches->items[i]}, launches->items[i].activity.time_us);
    return groups;
}

Groups groups_of_copies(const Copies *copies) {
    Groups groups = {0};
    for (size_t i = 0; i < copies->count; i++)
        add(&groups, (Group){.copy = &copies->items[i]}, copies->items[i].activity.time_us);
    return groups;
}
