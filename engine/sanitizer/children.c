#include "sanitizer/children.h"

#include "sanitizer/races.h"
#include "sanitizer/touch_finding.h"
#include "sim/builtin.h"
#include "sim/fault.h"

#include <stdlib.h>

// Grids run depth first, so the running one and its ancestors are all that is kept.
typedef struct OpenGrid {
    struct OpenGrid *parent;
    Analysis *analysis;
    Launch launch; // a copy, since the grid ends before its children begin
    GridOrigin origin;
    int depth;
    bool orders_streams; // with events, which are not followed
    Touches touches;     // its own, and those of its tail launches
    Races *races;        // NULL if it has no children
    Table by_stream;
    Touches **streams;
    int stream_count;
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
    uint64_t stream = parent->orders_streams ? 0 : child->origin.stream;
    Touches *own = table_get(&parent->by_stream, stream, sizeof *own);
    if (!own->page_count && child->touches.page_count)
        *ARENA_PUSH(&parent->by_stream.arena, parent->streams, parent->stream_count) = own;
    touches_merge(own, &child->touches);
}

static void close_grid(Analysis *analysis, bool checks) {
    OpenGrid *grid = analysis->open_grid;
    Touches children = {0};
    for (int i = 0; i < grid->stream_count; i++) {
        Touches *own = grid->streams[i];
        Overlap overlap = checks ? touches_overlap(own, &children) : (Overlap){0};
        if (overlap.bytes && !overlap.signals[0] && !overlap.signals[1])
            report_siblings(grid, overlap);
        touches_merge(&children, own);
        touches_free(own);
    }
    touches_merge(&grid->touches, &children);
    if (grid->parent && checks)
        hand_to_parent(grid, grid->parent);
    analysis->open_grid = grid->parent;
    if (grid->races)
        races_free(grid->races);
    touches_free(&children);
    touches_free(&grid->touches);
    table_free(&grid->by_stream);
    free(grid);
}

void children_finish(Analysis *analysis, bool completed) {
    while (analysis->open_grid)
        close_grid(analysis, completed);
}

static void *begin_grid(void *context, const Launch *launch) {
    Analysis *analysis = context;
    if (!launch->tree->depth && !program_calls_runtime(launch->program))
        return NULL;
    while (analysis->open_grid && analysis->open_grid->depth >= launch->tree->depth)
        close_grid(analysis, true);
    OpenGrid *grid = must(malloc(sizeof *grid));
    *grid =
        (OpenGrid){analysis->open_grid, analysis, *launch, launch->tree->origin, launch->tree->depth, .races = NULL};
    grid->launch.parameters = memcpy(arena_alloc(&grid->by_stream.arena, launch->program->parameter_bytes + 1),
                                     launch->parameters, launch->program->parameter_bytes);
    return analysis->open_grid = grid;
}

// The race observer has ended before this one.
static void end_grid(void *state, bool completed) {
    (void)completed;
    OpenGrid *grid = state;
    grid->races = grid->analysis->parents_races;
    grid->analysis->parents_races = NULL;
    grid->orders_streams = grid->launch.tree->waits_for_events;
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
                                       .core_begin = begin_core,
                                       .core_end = end_core,
                                       .access = on_access};
