#include "sanitizer/children.h"

#include "base/vector_clock.h"
#include "sanitizer/races.h"
#include "sanitizer/touch_finding.h"
#include "sim/builtin.h"
#include "sim/fault.h"

#include <stdlib.h>

enum { MOST_SIBLINGS_COMPARED = 2048 }; // with each child of a parent that uses events

// What the children in one stream have touched, with their descendants. Where events order streams, it is one child.
typedef struct {
    Touches touches;
    GridOrigin origin;
    VectorClock after; // by stream, the number of the last child that it follows
} Sibling;

// Grids run depth first, so the running one and its ancestors are all that is kept.
typedef struct OpenGrid {
    struct OpenGrid *parent;
    Analysis *analysis;
    Launch launch; // a copy, since the grid ends before its children begin
    GridOrigin origin;
    int depth;
    Touches touches; // its own, and those of its tail launches
    Races *races;    // NULL if it has no children
    Table by_stream;
    Sibling **siblings;
    int sibling_count;
    EventCall *event_calls;
    int event_call_count, calls_done;
    Table by_handle; // of clocks, for streams and events
    VectorClock **clocks;
    int clock_count;
} OpenGrid;

static void report_siblings(const OpenGrid *parent, Overlap overlap) {
    Finding finding;
    if (overlap.accesses[1] == ACCESS_READ)
        overlap = (Overlap){overlap.bytes,
                            overlap.address,
                            {ACCESS_READ, overlap.accesses[0]},
                            {overlap.places[1], overlap.places[0]},
                            .same_bytes = 0};
    if (!touch_finding(&parent->launch, MESSAGE_CHILD_GRID_RACE, overlap, &finding))
        return;
    text_print(finding.summary, sizeof finding.summary, M_("line %d races with another child grid"), finding.line);
    text_print(finding.message, sizeof finding.message,
               BY_ACCESS(overlap.accesses[0],
                         M_("a child grid reads %s, which another one writes on line %d, and nothing orders the two."),
                         M_("a child grid writes %s, which another one uses on line %d, and nothing orders the two."),
                         M_("a child grid updates %s, which another one uses on line %d, and nothing orders the two.")),
               finding.message, finding.other_line);
    FINDING_SAY(&finding, "%s " M_("Child grids may run in any order, or at once, unless they are in one stream. Each "
                                   "block has a default stream of its own, and cudaStreamFireAndForget is no common "
                                   "stream. Give each child its own elements, use an atomic, or launch the later one "
                                   "into cudaStreamTailLaunch."));
    findings_add(parent->launch.run->findings, &finding);
}

static bool precedes_launch(Races *races, const LaunchPoint *point, Earlier earlier) {
    const Accessor who = earlier.who;
    SignalScope scope = who.thread == point->thread                           ? SIGNAL_THREAD
                        : who.thread / WARP_SIZE == point->thread / WARP_SIZE ? SIGNAL_WARP
                                                                              : SIGNAL_BLOCK;
    return (who.block == point->block && earlier.time < point->before[scope]) ||
           handover_orders(&races->rules.handovers, &point->seen, who.block, who.thread, earlier.time,
                           who.block == point->block ? FENCE_BLOCK : FENCE_DEVICE);
}

static void report_parent(const OpenGrid *parent, Earlier earlier, const LaunchPoint *point, Element element,
                          TouchPlace child, int kind) {
    const Site *site = earlier.who.site;
    Finding finding = launch_finding(&parent->launch, MESSAGE_CHILD_GRID_RACE, site->insn->source, earlier.who.block,
                                     earlier.who.thread);
    finding.other_line = child.line;
    message_store(finding.other_file, sizeof finding.other_file, child.file);
    text_print(finding.summary, sizeof finding.summary, M_("line %d races with a child grid"), finding.line);
    element.width = site->insn->width;
    finding_say_access(&finding,
                       site_loads(site)          ? ACCESS_READ
                       : site->use == USE_ATOMIC ? ACCESS_ATOMIC
                                                 : ACCESS_WRITE,
                       element_name(&parent->launch, element, &finding).text);
    FINDING_SAY(
        &finding,
        kind == ACCESS_READ ? M_("%s, which a child grid reads on line %d, and nothing orders the two.") " %s"
                            : M_("%s, which a child grid writes on line %d, and nothing orders the two.") " %s",
        child.line,
        site_loads(site) && earlier.who.block == point->block
            ? M_("A child may start at any time after its launch, and its parent cannot wait for it. Read before "
                 "the launch, or use the child's results in a kernel that is launched into cudaStreamTailLaunch.")
        : earlier.who.block != point->block
            ? M_("A child is not ordered with the other blocks of its parent. Launch it into cudaStreamTailLaunch, "
                 "which starts when the whole parent has ended.")
        : earlier.who.thread == point->thread
            ? M_("A child may start at any time after its launch. Write before the launch, or in a kernel that is "
                 "launched into cudaStreamTailLaunch.")
            : M_("A child sees only what its launching thread has seen. Let the other threads write first and "
                 "pass a __syncthreads(), and launch after that."));
    findings_add(parent->launch.run->findings, &finding);
}

static bool conflicts(const Site *site, int kind) {
    if (site->use == USE_POLL || site->use == USE_FLAG)
        return false;
    return site->use == USE_WRITE || kind == ACCESS_WRITE || (site->use == USE_READ) != (kind == ACCESS_READ);
}

// One finding is enough for a page.
static void check_page(const OpenGrid *parent, const LaunchPoint *point, const TouchPage *touched, int kind) {
    SimRegion region;
    ShadowPage **pages = memory_nearest(&parent->launch.sim->memory, touched->address + TOUCH_PAGE / 2, &region)
                             ? (ShadowPage **)table_find(&parent->races->shadows, region.address)
                             : NULL;
    for (uint64_t at = 0; pages && at < TOUCH_PAGE; at++) {
        uint64_t offset = touched->address + at - region.address;
        if (offset >= region.size || !(touched->kinds[kind]->bits[at / 64] >> at % 64 & 1))
            continue;
        const ShadowPage *page = &(*pages)[offset / SHADOW_PAGE];
        EACH_LANE_IN(plane, offset % (1U << page->cell_shift) ? 0 : page->plane_set) {
            Stamp stamp = page->planes[plane][offset % SHADOW_PAGE >> page->cell_shift];
            Earlier earlier = race_read_stamp(&parent->races->rules, stamp);
            bool is_same = plane == PLANE_STORE && kind == ACCESS_WRITE && touched->stored &&
                           at + (1U << page->cell_shift) <= TOUCH_PAGE &&
                           !memcmp(page->stored + offset % SHADOW_PAGE, touched->stored + at, 1U << page->cell_shift);
            if (!stamp || is_same || !conflicts(earlier.who.site, kind) ||
                precedes_launch(parent->races, point, earlier))
                continue;
            report_parent(parent, earlier, point, (Element){.window = region.address, .offset = offset},
                          touched->kinds[kind]->place, kind);
            return;
        }
    }
}

static VectorClock *clock_of(OpenGrid *grid, uint64_t handle, bool is_event) {
    uint64_t key = handle << 1 | is_event;
    VectorClock *clock = table_find(&grid->by_handle, key);
    if (!clock) {
        clock = table_get(&grid->by_handle, key, sizeof *clock);
        *ARENA_PUSH(&grid->by_handle.arena, grid->clocks, grid->clock_count) = clock;
    }
    return clock;
}

// Children end in the order of their launches, so the parent's calls are played again up to this one's.
static VectorClock order_by_events(OpenGrid *parent, GridOrigin child) {
    for (; parent->calls_done < parent->event_call_count; parent->calls_done++) {
        const EventCall *call = &parent->event_calls[parent->calls_done];
        if (call->last_child >= child.number)
            break;
        VectorClock *stream = clock_of(parent, call->stream, false), *event = clock_of(parent, call->event, true);
        if (call->waits)
            vector_clock_join(stream, *event);
        else
            vector_clock_assign(event, *stream);
    }
    VectorClock *own = clock_of(parent, child.stream, false);
    vector_clock_set(own, child.stream, child.number);
    return vector_clock_share(*own);
}

static void hand_to_parent(OpenGrid *child, OpenGrid *parent) {
    if (child->origin.is_tail || !parent->races) {
        touches_merge(&parent->touches, &child->touches);
        return;
    }
    const LaunchPoint *point = table_find(&parent->races->launch_points, child->origin.number);
    for (int i = 0; point && i < child->touches.page_count; i++)
        for (int kind = 0; kind <= ACCESS_ATOMIC; kind++)
            if (child->touches.pages[i]->kinds[kind])
                check_page(parent, point, child->touches.pages[i], kind);
    Sibling *own = table_get(&parent->by_stream, parent->event_call_count ? child->origin.number : child->origin.stream,
                             sizeof *own);
    if (!own->origin.number)
        *ARENA_PUSH(&parent->by_stream.arena, parent->siblings, parent->sibling_count) = own;
    own->origin = child->origin;
    if (parent->event_call_count)
        own->after = order_by_events(parent, child->origin);
    touches_merge(&own->touches, &child->touches);
}

static bool check_pair(const OpenGrid *grid, const Touches *later, const Touches *earlier) {
    Overlap overlap = touches_overlap(later, earlier);
    bool races = overlap.bytes && !overlap.signals[0] && !overlap.signals[1];
    if (races)
        report_siblings(grid, overlap);
    return races;
}

// `all_before` has the touches of all earlier siblings. With no events, none of them is ordered with this one.
static void check_sibling(const OpenGrid *grid, int index, const Touches *all_before) {
    const Sibling *own = grid->siblings[index];
    if (!grid->event_call_count) {
        check_pair(grid, &own->touches, all_before);
        return;
    }
    Overlap overlap = touches_overlap(&own->touches, all_before);
    if (!overlap.bytes || overlap.signals[0] || overlap.signals[1])
        return;
    for (int i = index - 1; i >= 0 && i >= index - MOST_SIBLINGS_COMPARED; i--) {
        const Sibling *other = grid->siblings[i];
        if (vector_clock_get(own->after, other->origin.stream) < other->origin.number &&
            check_pair(grid, &own->touches, &other->touches))
            return;
    }
}

static void close_grid(Analysis *analysis, bool checks) {
    OpenGrid *grid = analysis->open_grid;
    Touches children = {0};
    for (int i = 0; i < grid->sibling_count; i++) {
        if (checks)
            check_sibling(grid, i, &children);
        touches_merge(&children, &grid->siblings[i]->touches);
    }
    for (int i = 0; i < grid->sibling_count; i++) {
        touches_free(&grid->siblings[i]->touches);
        vector_clock_free(&grid->siblings[i]->after);
    }
    for (int i = 0; i < grid->clock_count; i++)
        vector_clock_free(grid->clocks[i]);
    touches_merge(&grid->touches, &children);
    if (grid->parent && checks)
        hand_to_parent(grid, grid->parent);
    analysis->open_grid = grid->parent;
    if (grid->races)
        races_free(grid->races);
    touches_free(&children);
    touches_free(&grid->touches);
    table_free(&grid->by_stream);
    table_free(&grid->by_handle);
    free(grid);
}

void children_finish(Analysis *analysis, bool completed) {
    while (analysis->open_grid)
        close_grid(analysis, completed);
}

static OpenGrid *open_grid(Analysis *analysis, GridOrigin origin, int depth) {
    while (analysis->open_grid && analysis->open_grid->depth >= depth)
        close_grid(analysis, true);
    OpenGrid *grid = must(malloc(sizeof *grid));
    *grid = (OpenGrid){analysis->open_grid, analysis, .origin = origin, .depth = depth};
    return analysis->open_grid = grid;
}

static void *begin_grid(void *context, const Launch *launch) {
    if (!launch->tree->depth && !program_calls_runtime(launch->program))
        return NULL;
    OpenGrid *grid = open_grid(context, launch->tree->origin, launch->tree->depth);
    grid->launch = *launch;
    grid->launch.parameters = memcpy(arena_alloc(&grid->by_stream.arena, launch->program->parameter_bytes + 1),
                                     launch->parameters, launch->program->parameter_bytes);
    return grid;
}

// A kernel's copy or memset counts as a child grid. It has no launch, and no children.
static void on_transfer(void *context, const TransferEvent *event) {
    Analysis *analysis = context;
    OpenGrid *grid = event->row ? analysis->open_grid : open_grid(analysis, event->origin, event->depth);
    touches_add_transfer(&grid->touches, event);
}

// The race observer has ended before this one.
static void end_grid(void *state, bool completed) {
    (void)completed;
    OpenGrid *grid = state;
    grid->races = grid->analysis->parents_races;
    grid->analysis->parents_races = NULL;
    const GridTree *tree = grid->launch.tree;
    for (int i = 0; i < tree->event_call_count; i++)
        *ARENA_PUSH(&grid->by_stream.arena, grid->event_calls, grid->event_call_count) = tree->event_calls[i];
}

typedef struct {
    OpenGrid *grid;
    const Site *sites;
    Touches touches;
} ChildCore;

static void *begin_core(void *grid) {
    ChildCore *core = must(calloc(1, sizeof *core));
    core->grid = grid;
    core->sites = core->grid->analysis->sites;
    return core;
}

static void end_core(void *state) {
    ChildCore *core = state;
    touches_merge(&core->grid->touches, &core->touches);
    touches_free(&core->touches);
    free(core);
}

static void on_access(void *state, const AccessEvent *event) {
    ChildCore *core = state;
    if (core->grid->depth)
        touches_add_access(&core->touches, &core->sites[event->insn->site], event);
}

const SimObserver children_observer = {.grid_begin = begin_grid,
                                       .grid_end = end_grid,
                                       .transferred = on_transfer,
                                       .core_begin = begin_core,
                                       .core_end = end_core,
                                       .access = on_access};
