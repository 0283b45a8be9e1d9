// One warp, step by step. The viewpoint's x is the step, y the warp and item the block.
#include "tui/picture/warp.h"

#include "sim/fault.h"
#include "tui/picture/captured.h"
#include "tui/text/pages.h"

typedef enum { PART_PATH, PART_ROUNDS, PART_ADDRESSES, PART_VALUES, PARTS } Part;
enum { LEAST_LIST_LINES = 4 };

typedef struct {
    int step;
    Part part;
} Opening;

// How many different sets of lanes do this step's operation, counted at its first round.
static int shrinkings(WarpSteps steps, size_t first) {
    const WarpStep *step = &steps.items[first];
    uint32_t lanes = (uint32_t)step->lanes;
    int count = 0;
    for (size_t i = first + 1; i < steps.count; i++) {
        const WarpStep *other = &steps.items[i];
        if ((uint32_t)other->lanes != lanes && step_repeats(step, other)) {
            lanes = (uint32_t)other->lanes;
            count++;
        }
    }
    return count;
}

// The picture opens at what has most to tell: a fault, a fragment, shuffles, lanes that drop out round by round, the
// worst access, a vote, a branch that parts the lanes, or else the first access.
static Opening opening_of(WarpSteps steps) {
    Opening opening = {0, PART_PATH};
    double best = 0;
    for (size_t i = 0; i < steps.count; i++) {
        const WarpStep *step = &steps.items[i];
        double waste = step_is_wasteful(step) ? (double)step->cost / step->ideal : 0;
        bool shuffles = step->kind == WARP_SHUFFLE,
             halves = step->kind == WARP_STORE && best < 50 && shrinkings(steps, i) > 2;
        double interest = step->kind == WARP_FAULT      ? 70
                          : step->kind == WARP_FRAGMENT ? 65
                          : shuffles                    ? 60
                          : halves                      ? 50
                          : waste >= 2                  ? 10 + waste
                          : step->kind == WARP_VOTE     ? 3
                          : step->kind == WARP_BRANCH   ? 2
                          : step->addresses             ? 1
                                                        : 0;
        if (interest > best) {
            best = interest;
            opening = (Opening){(int)i, shuffles || halves            ? PART_ROUNDS
                                        : waste >= 2 || step->columns ? PART_ADDRESSES
                                                                      : PART_PATH};
        }
    }
    return opening;
}

static int count_rounds(WarpSteps steps, const WarpStep *step) {
    int count = 0;
    for (size_t i = 0; i < steps.count; i++)
        count += step_repeats(step, &steps.items[i]);
    return count;
}

// A line has as many rounds as its rarest operation, since the others may stand in it twice.
static int rounds_of_line(WarpSteps steps, int launch, int line) {
    int rounds = INT32_MAX;
    for (const WarpStep *step = steps.items; step < steps.items + steps.count; step++)
        if (step->line == line && step->launch == launch && step->kind != WARP_LINE && step->kind != WARP_BRANCH)
            rounds = (int)picture_clamp(count_rounds(steps, step), 0, rounds);
    return rounds;
}

static int round_of(WarpSteps steps, const WarpStep *step, int rounds) { // of that many, which its line has
    const int earlier = count_rounds((WarpSteps){steps.items, (size_t)(step - steps.items)}, step),
              all = count_rounds(steps, step);
    return 1 + (rounds < all ? earlier * rounds / all : earlier);
}

// The step that has most to tell in that round of the line, or else the first on a later line. -1 if there is none.
static int step_at(WarpSteps steps, int line, int round) {
    const int rounds = rounds_of_line(steps, 0, line);
    int best = -1, best_rank = 0;
    for (int i = 0; i < (int)steps.count && best_rank < 5; i++) {
        const WarpStep *step = &steps.items[i];
        int rank = step->line < line                        ? 0
                   : step->line > line                      ? 1
                   : round_of(steps, step, rounds) != round ? 2
                   : step_is_wasteful(step)                 ? 5
                                                            : 3 + (step->kind != WARP_LINE);
        if (rank > best_rank || (rank == 1 && best_rank == 1 && step->line < steps.items[best].line)) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

static Opening place_of(WarpSteps steps, const Viewpoint *viewpoint) {
    Opening opening = opening_of(steps);
    if (viewpoint->moved)
        opening.step = (int)picture_clamp(viewpoint->x, 0, (int64_t)steps.count - 1);
    opening.part = (Part)picture_wrap((int)opening.part + viewpoint->mode, PARTS);
    return opening;
}

static void part_render(Page *page, const Scene *scene, WarpSteps steps, int current, Part part, int lines) {
    const WarpStep *step = &steps.items[current];
    if (part == PART_PATH)
        path_render(page, scene, steps, current, lines);
    else if (part == PART_ROUNDS)
        rounds_render(page, steps, current, lines);
    else if (part == PART_ADDRESSES && step->kind == WARP_FRAGMENT)
        fragment_render(page, step, lines);
    else if (part == PART_ADDRESSES)
        addresses_render(page, step, lines);
    else
        values_render(page, step);
}

// The chosen part comes first, and the others follow while they fit. The path fills whatever room is left.
static void parts_render(Page *page, const Scene *scene, WarpSteps steps, Opening place, int end) {
    static const Part order[] = {PART_ADDRESSES, PART_VALUES, PART_PATH};
    int room = end - page->count, start = page->count;
    int own = room < LEAST_LIST_LINES ? LEAST_LIST_LINES : room;
    for (size_t i = 0; place.part == PART_PATH && order[i] != PART_PATH; i++) {
        Page part = {.width = page->width};
        part_render(&part, scene, steps, place.step, order[i], room);
        own -= part.count && own - part.count - 1 >= 2 * LEAST_LIST_LINES ? part.count + 1 : 0;
        page_free(&part);
    }
    part_render(page, scene, steps, place.step, place.part, own);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        Page part = {.width = page->width}, none = {0};
        room = end - page->count - (page->count > start);
        if (order[i] != place.part && room >= LEAST_LIST_LINES - 1)
            part_render(&part, scene, steps, place.step, order[i], room);
        if (part.count && part.count <= room) {
            if (page->count > start)
                page_gap(page);
            page_join(page, &part, &none, 0);
        }
        page_free(&part);
    }
}

// Where the barriers go is often what an exercise asks, so those on its hidden lines are left out.
static WarpSteps shown_steps(Arena *arena, const Scene *scene, const WarpTrace *trace) {
    WarpStep *shown = ARENA_NEW(arena, WarpStep, trace->steps.count);
    size_t count = 0;
    for (size_t i = 0; i < trace->steps.count; i++) {
        const WarpStep *step = &trace->steps.items[i];
        bool waits = step->kind == WARP_BARRIER || step->kind == WARP_SYNCWARP;
        if (!waits || !lab_hides_line(scene->lab, scene->row, step->line))
            shown[count++] = *step;
    }
    return (WarpSteps){shown, count};
}

static void heading_render(Page *page, const Inquiry *inquiry, WarpSteps steps, Opening place) {
    const json_t *launches = json_object_get(inquiry->answer, "launches");
    const WarpStep *step = &steps.items[place.step];
    int nth = step->launch;
    Shape grid = {{1, 1, 1}};
    json_to_shape(
        json_object_get(json_is_array(launches) ? json_array_get(launches, (size_t)nth) : inquiry->answer, "grid"),
        &grid);
    page_add(page, STYLE_STRONG, M_("warp %d of block %s"), inquiry->trace.place.warp,
             shape_place(grid, inquiry->trace.place.block).text);
    if (json_array_size(launches) > 1)
        page_add(page, STYLE_PLAIN, ", " M_("launch %d"), nth + 1);
    page_add(page, STYLE_PLAIN, ", " M_("step %d/%zu") "  ", place.step + 1, steps.count);
    static const char *const names[PARTS] = {M_("path"), M_("rounds"), M_("memory"), M_("values")};
    int width = 1;
    for (int i = 0; i < PARTS; i++)
        width += text_width(names[i]) + 1;
    bool fits = page_column(page) + width <= page->width;
    picture_modes_render(page, fits ? names : &names[place.part], fits ? PARTS : 1, fits ? (int)place.part : 0);
    page_end(page);
}

// The first warp with a fault, unless the one shown has one itself.
static const WarpPlace *fault_elsewhere(const WarpTrace *trace) {
    for (size_t i = 0; i < trace->steps.count; i++)
        if (trace->steps.items[i].kind == WARP_FAULT)
            return NULL;
    const WarpPlace *first = trace->first_fault;
    return first && first->block == trace->place.block && first->warp == trace->place.warp ? NULL : first;
}

static const char *failure_words(const WarpTrace *trace) {
    return fault_elsewhere(trace) ? M_("The run failed in another warp: w goes there.")
           : trace->first_fault   ? M_("The run failed in this warp.")
                                  : M_("The run failed, and the steps end where it did.");
}

void warp_render(Page *page, const Scene *scene) {
    const Inquiry *inquiry = &scene->lab->inquiries[ASK_SIMULATOR];
    const WarpTrace *trace = &inquiry->trace;
    WarpSteps steps = shown_steps(&page->arena, scene, trace);
    bool faulted = trace->faulted, cut = trace->left_out > 0;
    if (!steps.count) {
        page_paragraph(page, STYLE_FAINT, 0,
                       faulted ? M_("The run ended before this warp began.") : M_("This warp runs nothing."));
        return;
    }
    Opening place = place_of(steps, scene->viewpoint);
    const WarpStep *step = &steps.items[place.step];
    heading_render(page, inquiry, steps, place);
    picture_source_render(page, scene, step->line);
    page_end(page);
    step_sentence_render(page, step);
    if (place.part == PART_ROUNDS && count_rounds(steps, step) == 1)
        page_add(page, STYLE_FAINT, "; " M_("only once"));
    page_wrap(page, 2);
    parts_render(page, scene, steps, place, scene->height - (faulted || cut) - (scene->lab->settings.target == ON_GPU));
    if (faulted || cut)
        page_paragraph(page, STYLE_WARNING, 0,
                       faulted ? failure_words(trace) : M_("The later rounds of long loops are left out."));
    picture_origin_render(page, scene, M_("Simulated at %s"));
}

// The most blocks, and the most warps in a block, that any launch of the row has.
static void extent_of(const Scene *scene, int64_t *blocks, int64_t *warps) {
    Result planned = {0};
    *blocks = *warps = 1;
    if (scene->lab->results[scene->row].state == RESULT_DONE)
        lab_plan_for(scene->lab, &planned, scene->row, ASK_SIMULATOR);
    const json_t *steps = scene_is_captured(scene)
                              ? json_object_get(scene->lab->inquiries[ASK_SIMULATOR].answer, "launches")
                              : json_object_get(planned.plan.request, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        Shape grid, block;
        if (!json_to_shape(json_object_get(json_array_get(steps, i), "grid"), &grid) ||
            !json_to_shape(json_object_get(json_array_get(steps, i), "block"), &block))
            continue;
        *blocks = picture_clamp(shape_volume(grid), *blocks, INT64_MAX);
        *warps = picture_clamp((shape_volume(block) - 1) / WARP_SIZE + 1, *warps, MOST_BLOCK_THREADS / WARP_SIZE);
    }
    result_clear(&planned);
}

static void draw(Page *page, const Scene *scene) {
    int64_t blocks = 0, warps = 0;
    extent_of(scene, &blocks, &warps);
    const json_t *answer = picture_ask(page, scene, ASK_SIMULATOR,
                                       json_pack("{ss sI sI}", "name", "warp", "block",
                                                 (json_int_t)picture_wrap(scene->viewpoint->item, blocks), "warp",
                                                 (json_int_t)picture_wrap(scene->viewpoint->y, warps)));
    if (answer)
        warp_render(page, scene);
}

bool warp_shown_place(const Scene *scene, ThreadPlace *place) {
    const WarpTrace *trace = &scene->lab->inquiries[ASK_SIMULATOR].trace;
    Arena arena = {0};
    WarpSteps steps = shown_steps(&arena, scene, trace);
    const WarpStep *step = steps.count ? &steps.items[place_of(steps, scene->viewpoint).step] : NULL;
    bool is_shown = step && step->line && step->lanes;
    const int lane = (int)picture_wrap(place->thread, WARP_SIZE);
    if (is_shown)
        *place = (ThreadPlace){step->launch, trace->place.block,
                               trace->place.warp * WARP_SIZE +
                                   (step->lanes >> lane & 1 ? lane : __builtin_ctzll(step->lanes)),
                               step->line, round_of(steps, step, rounds_of_line(steps, step->launch, step->line))};
    arena_free(&arena);
    return is_shown;
}

void warp_go_to(const Scene *scene, int line, int round) {
    Arena arena = {0};
    const int step = step_at(shown_steps(&arena, scene, &scene->lab->inquiries[ASK_SIMULATOR].trace), line, round);
    scene->viewpoint->x = line && step >= 0 ? step : INT32_MAX;
    scene->viewpoint->moved = true;
    arena_free(&arena);
}

static int next_trouble(WarpSteps steps, int current) {
    int count = (int)steps.count;
    for (int i = 1; i <= count; i++) {
        const WarpStep *step = &steps.items[(current + i) % count];
        if (step_is_wasteful(step) || step->kind == WARP_BRANCH || step->kind == WARP_FAULT)
            return (current + i) % count;
    }
    return current;
}

static int next_round(WarpSteps steps, int current, int direction) {
    for (int i = current + direction; i >= 0 && i < (int)steps.count; i += direction)
        if (step_repeats(&steps.items[current], &steps.items[i]))
            return i;
    return current;
}

static bool steer(Page *page, const Scene *scene, Steer steer) {
    Viewpoint *viewpoint = scene->viewpoint;
    const WarpTrace *trace = &scene->lab->inquiries[ASK_SIMULATOR].trace;
    const WarpPlace *fault = fault_elsewhere(trace);
    if (steer == STEER_SEEK && fault) {
        *viewpoint = (Viewpoint){.item = (int64_t)fault->block, .y = fault->warp};
        return true;
    }
    WarpSteps steps = shown_steps(&page->arena, scene, trace);
    viewpoint->y += (steer == STEER_DOWN) - (steer == STEER_UP);
    viewpoint->item += (steer == STEER_NEXT) - (steer == STEER_PREVIOUS);
    viewpoint->mode += steer == STEER_MODE;
    int current = steps.count ? place_of(steps, viewpoint).step : -1;
    int wanted = current < 0            ? current
                 : steer == STEER_LEFT  ? current - (current > 0)
                 : steer == STEER_RIGHT ? current + 1
                 : steer == STEER_IN    ? next_round(steps, current, 1)
                 : steer == STEER_OUT   ? next_round(steps, current, -1)
                 : steer == STEER_SEEK  ? next_trouble(steps, current)
                                        : current;
    if (wanted != current) {
        viewpoint->x = wanted;
        viewpoint->moved = true;
    }
    return true;
}

const Painter warp_painter = {.title = M_("Warp"),
                              .is_of_a_launch = true,
                              .draw = draw,
                              .steer = steer,
                              .keys = HINT("H/L step") HINT("K/J warp") HINT("m view") HINT("[] block")
                                  HINT("i/o round") HINT("X debug")};
