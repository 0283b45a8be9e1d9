// The observer that finds reads through the read-only cache of what the same launch writes. The compiler makes such a
// read for __ldg, and where __restrict__ has promised it that nothing writes the memory.
#include "observe/observers.h"
#include "sanitizer/targets.h"
#include "sanitizer/touch_finding.h"
#include "sim/fault.h"

#include <stdlib.h>

typedef struct Aliasing {
    const Launch *launch;
    const Site *sites;
    Arena arena;
    Targets read, written;
    Touches reads, writes;
    struct Aliasing *grid; // of a core's
} Aliasing;

static bool is_watched_read(const Site *site) {
    return site->is_read_only && !site->insn->source->in_library;
}

static void *begin_grid(void *context, const Launch *launch) {
    (void)context;
    Aliasing grid = {.launch = launch, .sites = sites_of(launch->program)};
    bool has_reads = false, may_meet = false;
    for (const Site *site = grid.sites; site < grid.sites + launch->program->site_count; site++)
        has_reads |= is_watched_read(site);
    if (!has_reads)
        return NULL;
    grid.read = targets_find(&grid.arena, launch, TARGETS_OF_READ_ONLY_LOADS);
    grid.written = targets_find(&grid.arena, launch, TARGETS_OF_WRITES);
    for (int i = 0; i < grid.read.count; i++)
        may_meet |= targets_hold(&grid.written, grid.read.allocations[i]);
    if (may_meet || grid.read.any)
        return memcpy(must(malloc(sizeof grid)), &grid, sizeof grid);
    arena_free(&grid.arena);
    return NULL;
}

static void release(Aliasing *aliasing) {
    touches_free(&aliasing->reads);
    touches_free(&aliasing->writes);
    arena_free(&aliasing->arena);
    free(aliasing);
}

static void end_grid(void *state, bool completed) {
    Aliasing *grid = state;
    Overlap overlap = touches_overlap(&grid->reads, &grid->writes);
    Finding finding;
    if (completed && overlap.bytes && touch_finding(grid->launch, MESSAGE_RESTRICT_ALIASING, overlap, &finding)) {
        text_print(finding.summary, sizeof finding.summary, M_("line %d reads as constant what line %d writes"),
                   finding.line, finding.other_line);
        text_print(
            finding.message, sizeof finding.message,
            M_("the kernel reads %s through a __restrict__ pointer or __ldg, and writes it through another pointer "
               "on line %d. Those promise the compiler that the memory does not change, so it may load early or "
               "keep an old value. Pass arrays that do not overlap, or remove __restrict__ and __ldg."),
            finding.message, finding.other_line);
        findings_add(grid->launch->run->findings, &finding);
    }
    release(grid);
}

static void *begin_core(void *grid) {
    Aliasing *core = must(calloc(1, sizeof *core));
    core->grid = grid;
    core->writes.drops_values = true;
    return core;
}

static void end_core(void *state) {
    Aliasing *core = state;
    touches_merge(&core->grid->reads, &core->reads);
    touches_merge(&core->grid->writes, &core->writes);
    release(core);
}

static void on_access(void *state, const AccessEvent *event) {
    Aliasing *core = state;
    const Aliasing *grid = core->grid;
    const Site *site = &grid->sites[event->insn->site];
    if (event->space != PTX_GLOBAL)
        return;
    if (event->access != ACCESS_READ && targets_hold(&grid->read, event->window.address))
        touches_add_lanes(&core->writes, event, ACCESS_WRITE);
    else if (is_watched_read(site) && targets_hold(&grid->written, event->window.address))
        touches_add_lanes(&core->reads, event, ACCESS_READ);
}

const SimObserver aliasing_observer = {.grid_begin = begin_grid,
                                       .grid_end = end_grid,
                                       .core_begin = begin_core,
                                       .core_end = end_core,
                                       .access = on_access};
