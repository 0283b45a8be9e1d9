// A warp's steps as lines of lanes: those around the present one, or the rounds of its operation.
#include "tui/picture/warp.h"

enum { MARGIN = 6, VALUE_WIDTH = 7, LEAST_VALUES = 3, SOURCE_COLUMN = 68, LEAST_SOURCE_WIDTH = 24 };

bool step_repeats(const json_t *step, const json_t *other) {
    static const char *const keys[] = {"line", "launch", "kind"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_equal(json_object_get(step, keys[i]), json_object_get(other, keys[i])))
            return false;
    return text_is(json_text_at(step, "array"), json_text_at(other, "array"));
}

static uint32_t chosen_of(const json_t *step) {
    return (uint32_t)json_number_at(step, "chosen");
}

static int most_at_one_address(const json_t *step) {
    const json_t *addresses = json_object_get(step, "addresses");
    int most = 0;
    for (size_t lane = 0; lane < WARP_SIZE; lane++) {
        const json_t *own = json_array_get(addresses, lane);
        int count = 0;
        for (size_t other = 0; json_is_integer(own) && other < WARP_SIZE; other++)
            count += json_equal(own, json_array_get(addresses, other));
        most = count > most ? count : most;
    }
    return most;
}

// Lanes that load one word share it, but atomics on one word take turns, whatever the banks and sectors allow.
static bool collides(const json_t *step) {
    return step_is(step, "atomic") && most_at_one_address(step) > 1;
}

static void cost_render(Page *page, const json_t *step) {
    if (collides(step)) {
        page_add(page, STYLE_WARNING, "%d at one address", most_at_one_address(step));
        return;
    }
    int cost = (int)json_number_at(step, "cost");
    bool shared = text_is(json_text_at(step, "space"), "shared");
    page_add(page, step_is_wasteful(step) ? STYLE_BAD : STYLE_GOOD, "%d %s%s", cost, shared ? "wavefront" : "sector",
             plural((uint64_t)cost));
}

void step_sentence_render(Page *page, const json_t *step) {
    int lanes = __builtin_popcount(step_lanes(step)), chosen = __builtin_popcount(chosen_of(step));
    page_add(page, STYLE_PLAIN, "%d lane%s", lanes, plural((uint64_t)lanes));
    if (json_object_get(step, "addresses")) {
        page_add(page, STYLE_PLAIN, ", %s %s, ", json_text_at(step, "space"), json_text_at(step, "kind"));
        page_add(page, STYLE_CODE, "%s", json_text_at(step, "array"));
        page_add(page, STYLE_PLAIN, ": ");
        cost_render(page, step);
        if (step_is_wasteful(step) && !collides(step))
            page_add(page, STYLE_BAD, ", where %.0f would do", json_number_at(step, "ideal"));
    } else if (step_is(step, "branch")) {
        page_add(page, STYLE_WARNING, " diverge: ");
        page_add(page, STYLE_ACCENT, "%d go%s one way █", lanes - chosen, lanes - chosen == 1 ? "es" : "");
        page_add(page, STYLE_WARNING, ", and %d the other ▒", chosen);
    } else if (step_is(step, "fault")) {
        page_add(page, STYLE_BAD, " end%s here: × %s", lanes == 1 ? "s" : "", json_text_at(step, "fault"));
    } else if (step_is(step, "vote")) {
        page_add(page, STYLE_PLAIN, " vote: %d say yes, which is the ballot 0x%08x", chosen, chosen_of(step));
    } else if (step_is(step, "shuffle")) {
        page_add(page, STYLE_PLAIN, " shuffle");
        if (chosen)
            page_add(page, STYLE_BAD, ": × %d read a lane that takes no part", chosen);
    } else {
        page_add(page, STYLE_PLAIN, "%s",
                 step_is(step, "barrier")    ? " at the block's barrier"
                 : step_is(step, "syncwarp") ? " at __syncwarp"
                 : step_is(step, "match")    ? " match their values"
                                             : " active");
    }
}

static void lanes_render(Page *page, const json_t *step) {
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        bool chosen = chosen_of(step) >> lane & 1;
        if (!(step_lanes(step) >> lane & 1))
            page_put(page, STYLE_FAINT, L'·');
        else if (step_is(step, "vote"))
            page_put(page, chosen ? STYLE_GOOD : STYLE_PLAIN, chosen ? L'1' : L'0');
        else if (chosen)
            page_put(page, step_is(step, "branch") ? STYLE_WARNING : STYLE_BAD, step_is(step, "branch") ? L'▒' : L'×');
        else
            page_put(page, STYLE_ACCENT, step_is(step, "branch") ? L'█' : L'▇');
    }
}

static void ruler_render(Page *page, const char *label) {
    page_add(page, STYLE_FAINT, "%-*s0       8       16      24    31 lanes", MARGIN, label);
    page_end(page);
}

static const char *line_of(Page *page, const Scene *scene, int line) {
    const char *text =
        lab_hides_line(scene->lab, scene->row, line) ? "" : lab_variant(scene->lab, scene->row)->source.text;
    for (int i = 1; i < line && *text; i++)
        text += strcspn(text, "\n") + (strchr(text, '\n') != NULL);
    text += strspn(text, " \t");
    return arena_copy(&page->arena, text, line > 0 ? strcspn(text, "\r\n") : 0);
}

// With a scene, `number` is a line of its source, whose text follows where there is room.
static void step_render(Page *page, const Scene *scene, const json_t *step, int number, bool current) {
    page_add(page, current ? STYLE_STRONG : STYLE_FAINT, "%s%*d ", current ? "▸" : " ", MARGIN - 2, number);
    lanes_render(page, step);
    page_add(page, STYLE_PLAIN, " %2d ", __builtin_popcount(step_lanes(step)));
    if (step_is(step, "branch"))
        page_add(page, STYLE_WARNING, "diverge");
    else if (step_is(step, "fault"))
        page_add(page, STYLE_BAD, "%s", json_text_at(step, "fault"));
    else if (!step_is(step, "line"))
        page_add(page, current ? STYLE_STRONG : STYLE_PLAIN, "%s ", json_text_at(step, "kind"));
    if (json_object_get(step, "addresses")) {
        page_add(page, STYLE_CODE, "%s ", json_text_at(step, "array"));
        cost_render(page, step);
    }
    if (scene && (step_is(step, "line") || page->width >= SOURCE_COLUMN + LEAST_SOURCE_WIDTH)) {
        page_pad(page, page->width >= SOURCE_COLUMN + LEAST_SOURCE_WIDTH ? SOURCE_COLUMN : 0);
        page_add(page, current ? STYLE_PLAIN : STYLE_FAINT, "%s", line_of(page, scene, number));
    }
    page_end(page);
}

static int first_shown(int current, int count, int room) {
    return (int)picture_clamp(current - room / 3, 0, count > room ? count - room : 0);
}

void path_render(Page *page, const Scene *scene, const json_t *steps, int current, int lines) {
    int count = (int)json_array_size(steps), first = first_shown(current, count, lines - 1);
    ruler_render(page, " line");
    for (int i = first; i < count && i < first + lines - 1; i++) {
        const json_t *step = json_array_get(steps, (size_t)i);
        step_render(page, scene, step, (int)json_number_at(step, "line"), i == current);
    }
}

static bool has_room_for_lanes(const Page *page) {
    return page->width > MARGIN + LEAST_VALUES * VALUE_WIDTH + WARP_SIZE;
}

static int lanes_that_fit(const Page *page) {
    int room = page->width - MARGIN - 1 - (has_room_for_lanes(page) ? WARP_SIZE : 0);
    return (int)picture_clamp(room / VALUE_WIDTH, 1, WARP_SIZE);
}

static void shuffled_render(Page *page, const json_t *values, const char *label, bool current, uint32_t needed) {
    page_add(page, current ? STYLE_STRONG : STYLE_FAINT, "%s%*s%s", current ? "▸" : " ", MARGIN - 1 - text_width(label),
             "", label);
    for (int lane = 0; lane < lanes_that_fit(page); lane++)
        lane_value_render(page, needed >> lane & 1 ? STYLE_STRONG : STYLE_FAINT, json_array_get(values, (size_t)lane),
                          VALUE_WIDTH);
    page_put(page, STYLE_PLAIN, L' ');
    for (int lane = 0; lane < WARP_SIZE && has_room_for_lanes(page); lane++)
        page_put(page, needed >> lane & 1 ? STYLE_ACCENT : STYLE_FAINT, needed >> lane & 1 ? L'▇' : L'·');
    page_end(page);
}

// Before each round and after the last, the lanes whose values go into what the first lane has in the end.
static const uint32_t *needed_lanes(Arena *arena, const json_t *steps, const int *rounds, int count) {
    uint32_t *needed = ARENA_NEW(arena, uint32_t, count + 1);
    for (int i = count - 1; i >= 0; i--) {
        const json_t *step = json_array_get(steps, (size_t)rounds[i]);
        if (i == count - 1)
            needed[count] = step_lanes(step) & -step_lanes(step);
        needed[i] = needed[i + 1];
        for (size_t lane = 0; lane < WARP_SIZE; lane++) {
            const json_t *source = json_array_get(json_object_get(step, "sources"), lane);
            if (needed[i + 1] >> lane & 1 && json_is_integer(source))
                needed[i] |= 1U << picture_wrap(json_integer_value(source), WARP_SIZE);
        }
    }
    return needed;
}

// What the lanes hold after each round; or what they get, where nothing is computed from that.
static void shuffle_round_render(Page *page, const json_t *step, bool current, uint32_t needed) {
    const json_t *sources = json_object_get(step, "sources"), *values = json_object_get(step, "values");
    json_t *after = json_incref(json_object_get(step, "results"));
    if (!after) {
        after = json_array();
        for (size_t lane = 0; lane < WARP_SIZE; lane++) {
            const json_t *source = json_array_get(sources, lane);
            json_t *value = json_is_integer(source) ? json_array_get(values, (size_t)json_integer_value(source)) : NULL;
            json_array_append(after, value ? value : json_null());
        }
    }
    int lowest = __builtin_ctz(step_lanes(step));
    shuffled_render(
        page, after,
        arena_format(&page->arena, "%d←%d", lowest, (int)json_integer_value(json_array_get(sources, (size_t)lowest))),
        current, needed);
    json_decref(after);
}

// A line that loads one array twice has two steps a round, so these count the times that the operation ran.
void rounds_render(Page *page, const json_t *steps, int current, int lines) {
    const json_t *own = json_array_get(steps, (size_t)current);
    bool shuffles = step_is(own, "shuffle");
    int *rounds = ARENA_NEW(&page->arena, int, json_array_size(steps)), count = 0, at = 0, room = lines - 1 - shuffles;
    for (int i = 0; i < (int)json_array_size(steps); i++) {
        at = i == current ? count : at;
        if (step_repeats(own, json_array_get(steps, (size_t)i)))
            rounds[count++] = i;
    }
    int first = first_shown(at, count, room);
    const uint32_t *needed = needed_lanes(&page->arena, steps, rounds, count);
    if (shuffles) {
        page_add(page, STYLE_FAINT, "%*s", MARGIN, "lane");
        for (int lane = 0; lane < lanes_that_fit(page); lane++)
            page_add(page, STYLE_FAINT, "%*d", VALUE_WIDTH, lane);
        if (has_room_for_lanes(page))
            page_add(page, STYLE_FAINT, " lanes that the first one needs");
        page_end(page);
        shuffled_render(page, json_object_get(json_array_get(steps, (size_t)rounds[first]), "values"), "had", false,
                        needed[first]);
    } else {
        ruler_render(page, "round");
    }
    for (int i = first; i < count && i < first + room; i++)
        if (shuffles)
            shuffle_round_render(page, json_array_get(steps, (size_t)rounds[i]), i == at, needed[i + 1]);
        else
            step_render(page, NULL, json_array_get(steps, (size_t)rounds[i]), i + 1, i == at);
}
