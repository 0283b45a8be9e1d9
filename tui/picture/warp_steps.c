// A warp's steps as lines of lanes: those around the present one, or the rounds of its operation.
#include "sim/fault.h"
#include "tui/picture/warp.h"

enum { MARGIN = 6, VALUE_WIDTH = 7, LEAST_VALUES = 3, SOURCE_COLUMN = 68, LEAST_SOURCE_WIDTH = 24 };

bool step_repeats(const WarpStep *step, const WarpStep *other) {
    return step->line == other->line && step->launch == other->launch && step->kind == other->kind &&
           text_is(step->array, other->array);
}

static int most_at_one_address(const WarpStep *step) {
    const LaneValues *addresses = step->addresses;
    int most = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        int count = 0;
        for (int other = 0; lane_has_integer(addresses, lane) && other < WARP_SIZE; other++)
            count +=
                lane_has_integer(addresses, other) && addresses->items[lane].integer == addresses->items[other].integer;
        most = count > most ? count : most;
    }
    return most;
}

// Lanes that load one word share it, but atomics on one word take turns, whatever the banks and sectors allow.
static bool collides(const WarpStep *step) {
    return step->kind == WARP_ATOMIC && most_at_one_address(step) > 1;
}

static void cost_render(Page *page, const WarpStep *step) {
    if (collides(step)) {
        page_add(page, STYLE_WARNING, M_("%d at one address"), most_at_one_address(step));
        return;
    }
    int cost = step->cost;
    bool shared = step->shared;
    page_add(page, step_is_wasteful(step) ? STYLE_BAD : STYLE_GOOD,
             shared ? MP_("%d wavefront", "%d wavefronts", cost) : MP_("%d sector", "%d sectors", cost), cost);
}

static void access_sentence_render(Page *page, const WarpStep *step, int lanes) {
    page_add(page, STYLE_PLAIN, MP_("%d lane", "%d lanes", lanes), lanes);
    page_add(page, STYLE_PLAIN, ", %s, ",
             step->kind == WARP_LOAD    ? (step->shared ? M_("shared load") : M_("global load"))
             : step->kind == WARP_STORE ? (step->shared ? M_("shared store") : M_("global store"))
                                        : (step->shared ? M_("shared atomic") : M_("global atomic")));
    page_add(page, STYLE_CODE, "%s", step->array);
    page_add(page, STYLE_PLAIN, ": ");
    cost_render(page, step);
    if (step_is_wasteful(step) && !collides(step))
        page_add(page, STYLE_BAD, ", " M_("where %d would do"), step->ideal);
}

void step_sentence_render(Page *page, const WarpStep *step) {
    int lanes = __builtin_popcount((uint32_t)step->lanes), chosen = __builtin_popcount((uint32_t)step->chosen);
    if (step->addresses) {
        access_sentence_render(page, step, lanes);
    } else if (step->kind == WARP_BRANCH) {
        page_add(page, STYLE_WARNING, MP_("%d lane diverges:", "%d lanes diverge:", lanes), lanes);
        page_add(page, STYLE_PLAIN, " ");
        page_add(page, STYLE_ACCENT, MP_("%d goes one way █", "%d go one way █", lanes - chosen), lanes - chosen);
        page_add(page, STYLE_WARNING, ", " M_("and %d the other ▒"), chosen);
    } else if (step->kind == WARP_FAULT) {
        page_add(page, STYLE_BAD, MP_("%d lane ends here: × %s", "%d lanes end here: × %s", lanes), lanes, step->fault);
    } else if (step->kind == WARP_FRAGMENT) {
        page_add(page, STYLE_PLAIN, M_("The warp computes D = A B + C on the tensor cores. This is the fragment %s"),
                 step->array);
    } else if (step->kind == WARP_VOTE) {
        page_add(page, STYLE_PLAIN,
                 MP_("%d lane votes: %d say yes, which is the ballot 0x%08x",
                     "%d lanes vote: %d say yes, which is the ballot 0x%08x", lanes),
                 lanes, chosen, (uint32_t)step->chosen);
    } else if (step->kind == WARP_SHUFFLE) {
        page_add(page, STYLE_PLAIN, MP_("%d lane shuffles", "%d lanes shuffle", lanes), lanes);
        if (chosen)
            page_add(
                page, STYLE_BAD, ": × %s",
                arena_format(&page->arena,
                             MP_("%d reads a lane that takes no part", "%d read a lane that takes no part", chosen),
                             chosen));
    } else {
        page_add(page, STYLE_PLAIN,
                 step->kind == WARP_BARRIER
                     ? MP_("%d lane at the block's barrier", "%d lanes at the block's barrier", lanes)
                 : step->kind == WARP_SYNCWARP ? MP_("%d lane at __syncwarp", "%d lanes at __syncwarp", lanes)
                 : step->kind == WARP_MATCH    ? MP_("%d lane matches its value", "%d lanes match their values", lanes)
                                               : MP_("%d lane active", "%d lanes active", lanes),
                 lanes);
    }
}

static void lanes_render(Page *page, const WarpStep *step) {
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        bool chosen = step->chosen >> lane & 1;
        if (!(step->lanes >> lane & 1))
            page_put(page, STYLE_FAINT, L'·');
        else if (step->kind == WARP_VOTE)
            page_put(page, chosen ? STYLE_GOOD : STYLE_PLAIN, chosen ? L'1' : L'0');
        else if (chosen)
            page_put(page, step->kind == WARP_BRANCH ? STYLE_WARNING : STYLE_BAD,
                     step->kind == WARP_BRANCH ? L'▒' : L'×');
        else
            page_put(page, STYLE_ACCENT, step->kind == WARP_BRANCH ? L'█' : L'▇');
    }
}

static void ruler_render(Page *page, const char *label) {
    page_add_padded(page, STYLE_FAINT, -MARGIN, label);
    page_add(page, STYLE_FAINT, "0       8       16      24    31 " M_("lanes"));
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

static const char *kind_words(WarpStepKind kind) {
    static const char *const words[] = {
        // TRANSLATORS: nouns of a few letters, for one step of a warp.
        [WARP_LOAD] = M_("load"),        [WARP_STORE] = M_("store"),     [WARP_ATOMIC] = M_("atomic"),
        [WARP_BARRIER] = M_("barrier"),  [WARP_SHUFFLE] = M_("shuffle"), [WARP_VOTE] = M_("vote"),
        [WARP_FRAGMENT] = M_("fragment")};
    return words[kind] ? words[kind] : warp_step_name(kind);
}

// With a scene, `number` is a line of its source, whose text follows where there is room.
static void step_render(Page *page, const Scene *scene, const WarpStep *step, int number, bool current) {
    page_add(page, current ? STYLE_STRONG : STYLE_FAINT, "%s%*d ", current ? "▸" : " ", MARGIN - 2, number);
    lanes_render(page, step);
    page_add(page, STYLE_PLAIN, " %2d ", __builtin_popcount((uint32_t)step->lanes));
    if (step->kind == WARP_BRANCH)
        page_add(page, STYLE_WARNING, M_("diverge"));
    else if (step->kind == WARP_FAULT)
        page_add(page, STYLE_BAD, "%s", step->fault);
    else if (step->kind != WARP_LINE)
        page_add(page, current ? STYLE_STRONG : STYLE_PLAIN, "%s ", kind_words(step->kind));
    if (step->addresses) {
        page_add(page, STYLE_CODE, "%s ", step->array);
        cost_render(page, step);
    }
    if (scene && (step->kind == WARP_LINE || page->width >= SOURCE_COLUMN + LEAST_SOURCE_WIDTH)) {
        page_pad(page, page->width >= SOURCE_COLUMN + LEAST_SOURCE_WIDTH ? SOURCE_COLUMN : 0);
        page_add(page, current ? STYLE_PLAIN : STYLE_FAINT, "%s", line_of(page, scene, number));
    }
    page_end(page);
}

static int first_shown(int current, int count, int room) {
    return (int)picture_clamp(current - room / 3, 0, count > room ? count - room : 0);
}

void path_render(Page *page, const Scene *scene, WarpSteps steps, int current, int lines) {
    int count = (int)steps.count, first = first_shown(current, count, lines - 1);
    ruler_render(page, " " M_("line"));
    for (int i = first; i < count && i < first + lines - 1; i++) {
        const WarpStep *step = &steps.items[i];
        step_render(page, scene, step, step->line, i == current);
    }
}

static bool has_room_for_lanes(const Page *page) {
    return page->width > MARGIN + LEAST_VALUES * VALUE_WIDTH + WARP_SIZE;
}

static int lanes_that_fit(const Page *page) {
    int room = page->width - MARGIN - 1 - (has_room_for_lanes(page) ? WARP_SIZE : 0);
    return (int)picture_clamp(room / VALUE_WIDTH, 1, WARP_SIZE);
}

static void shuffled_render(Page *page, const LaneValues *values, const char *label, bool current, uint32_t needed) {
    page_add(page, current ? STYLE_STRONG : STYLE_FAINT, "%s%*s%s", current ? "▸" : " ", MARGIN - 1 - text_width(label),
             "", label);
    for (int lane = 0; lane < lanes_that_fit(page); lane++)
        lane_value_render(page, needed >> lane & 1 ? STYLE_STRONG : STYLE_FAINT, values, lane, VALUE_WIDTH);
    page_put(page, STYLE_PLAIN, L' ');
    for (int lane = 0; lane < WARP_SIZE && has_room_for_lanes(page); lane++)
        page_put(page, needed >> lane & 1 ? STYLE_ACCENT : STYLE_FAINT, needed >> lane & 1 ? L'▇' : L'·');
    page_end(page);
}

static int source_of(const WarpStep *step, int lane) {
    return lane_has_integer(step->sources, lane) ? (int)picture_wrap(step->sources->items[lane].integer, WARP_SIZE) : 0;
}

// Before each round and after the last, the lanes whose values go into what the first lane has in the end.
static const uint32_t *needed_lanes(Arena *arena, WarpSteps steps, const int *rounds, int count) {
    uint32_t *needed = ARENA_NEW(arena, uint32_t, count + 1);
    for (int i = count - 1; i >= 0; i--) {
        const WarpStep *step = &steps.items[rounds[i]];
        if (i == count - 1)
            needed[count] = (uint32_t)step->lanes & -(uint32_t)step->lanes;
        needed[i] = needed[i + 1];
        for (int lane = 0; lane < WARP_SIZE; lane++)
            if (needed[i + 1] >> lane & 1 && lane_has_integer(step->sources, lane))
                needed[i] |= 1U << source_of(step, lane);
    }
    return needed;
}

// What the lanes hold after each round; or what they get, where nothing is computed from that.
static void shuffle_round_render(Page *page, const WarpStep *step, bool current, uint32_t needed) {
    LaneValues got = {0};
    for (int lane = 0; step->values && lane < WARP_SIZE; lane++) {
        int source = source_of(step, lane);
        if (!lane_has_integer(step->sources, lane))
            continue;
        got.integers |= (step->values->integers >> source & 1) << lane;
        got.reals |= (step->values->reals >> source & 1) << lane;
        got.items[lane] = step->values->items[source];
    }
    int lowest = step->lanes ? __builtin_ctzll(step->lanes) : 0;
    shuffled_render(page, step->results ? step->results : &got,
                    arena_format(&page->arena, "%d←%d", lowest, source_of(step, lowest)), current, needed);
}

// A line that loads one array twice has two steps a round, so these count the times that the operation ran.
void rounds_render(Page *page, WarpSteps steps, int current, int lines) {
    const WarpStep *own = &steps.items[current];
    bool shuffles = own->kind == WARP_SHUFFLE;
    int *rounds = ARENA_NEW(&page->arena, int, steps.count), count = 0, at = 0, room = lines - 1 - shuffles;
    for (int i = 0; i < (int)steps.count; i++) {
        at = i == current ? count : at;
        if (step_repeats(own, &steps.items[i]))
            rounds[count++] = i;
    }
    int first = first_shown(at, count, room);
    const uint32_t *needed = needed_lanes(&page->arena, steps, rounds, count);
    if (shuffles) {
        page_add_padded(page, STYLE_FAINT, MARGIN, M_("lane"));
        for (int lane = 0; lane < lanes_that_fit(page); lane++)
            page_add(page, STYLE_FAINT, "%*d", VALUE_WIDTH, lane);
        if (has_room_for_lanes(page))
            page_add(page, STYLE_FAINT, " " M_("lanes that the first one needs"));
        page_end(page);
        shuffled_render(page, steps.items[rounds[first]].values, M_("had"), false, needed[first]);
    } else {
        ruler_render(page, M_("round"));
    }
    for (int i = first; i < count && i < first + room; i++)
        if (shuffles)
            shuffle_round_render(page, &steps.items[rounds[i]], i == at, needed[i + 1]);
        else
            step_render(page, NULL, &steps.items[rounds[i]], i + 1, i == at);
}
