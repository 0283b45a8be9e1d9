#include "tui/text/groups.h"

#include "base/arena.h"
#include "base/json.h"

static bool alike(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"kernel", "grid", "block", "limit", "kind", "bytes"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(a, keys[i]) && !json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return true;
}

Groups groups_of(const json_t *list) {
    Groups groups = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        int place = 0;
        while (place < groups.count && !alike(groups.items[place].first, item))
            place++;
        if (place == MOST_GROUPS) {
            groups.others++;
            continue;
        }
        if (place == groups.count)
            groups.items[groups.count++].first = item;
        groups.items[place].count++;
        groups.items[place].time += json_number_at(item, "time_us");
    }
    return groups;
}
