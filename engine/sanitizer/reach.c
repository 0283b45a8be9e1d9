#include "sanitizer/reach.h"

#include "base/table.h"
#include "observe/deciders.h"
#include "observe/observers.h"

#include <stdlib.h>

typedef struct {
    Reach *all;
    Table table;             // of Reached, by address
    Reached **found, **last; // the second by site
    int count;
    const Site *sites;
    const Deciders *deciders;
    bool has_heap, has_traced;
} ReachCore;

static void *begin_grid(void *context, const Launch *launch) {
    Analysis *analysis = context;
    const Site *sites = sites_of(launch->program);
    for (uint32_t i = 0; i < launch->program->site_count; i++) {
        const Insn *insn = sites[i].insn;
        analysis->options->reach->has_atomics |= insn && insn->role == ROLE_ATOMIC;
    }
    ReachCore *model = ARENA_NEW(&analysis->options->reach->arena, ReachCore, 1);
    *model = (ReachCore){.all = analysis->options->reach,
                         .count = (int)launch->program->site_count,
                         .sites = sites,
                         .deciders = deciders_of(launch->program)};
    return model;
}

static void *begin_core(void *grid) {
    const ReachCore *model = grid;
    ReachCore *core = must(calloc(1, sizeof *core));
    *core = (ReachCore){.all = model->all, .sites = model->sites, .deciders = model->deciders};
    core->last = ARENA_NEW(&core->table.arena, Reached *, model->count + 1);
    return core;
}

static void note_writer(Reached *reached, const PtxStatement *writer, uint64_t end) {
    if (writer && (!reached->writer || writer->line < reached->writer->line))
        reached->writer = writer;
    reached->written_to = end > reached->written_to ? end : reached->written_to;
}

static void end_core(void *state) {
    ReachCore *core = state;
    Reach *all = core->all;
    for (int i = 0; i < core->count; i++) {
        const Reached *own = core->found[i];
        int place = 0;
        while (place < all->count && all->items[place].address != own->address)
            place++;
        if (place == all->count)
            ARENA_PUSH(&all->arena, all->items, all->count)->address = own->address;
        all->items[place].read_widths |= own->read_widths;
        all->items[place].write_widths |= own->write_widths;
        all->items[place].loads |= own->loads;
        note_writer(&all->items[place], own->writer, own->written_to);
    }
    all->has_heap |= core->has_heap;
    all->has_judged_values |= core->has_traced;
    table_free(&core->table);
    free(core);
}

// A warp is traced so that some value can be followed through it.
static void end_block(void *state, const Block *block) {
    ReachCore *core = state;
    for (int i = 0; i < block->warps->executor->launch->warps_per_block; i++)
        core->has_traced |= block->warps[i].traced;
}

static unsigned kinds_of_load(const ReachCore *core, uint32_t number) {
    const Site *site = &core->sites[number];
    unsigned kinds = LOADS_ANY | (site->is_strong || site->use != USE_READ ? LOADS_UNSTEADY : 0);
    return core->deciders->sites[number] ? kinds | kinds * LOADS_DECIDING : kinds;
}

// An instruction has come to another allocation than before.
static Reached *reach_anew(ReachCore *core, const AccessEvent *event) {
    Reached *reached = core->last[event->insn->site] = table_get(&core->table, event->window.address, sizeof *reached);
    if (!reached->address)
        *ARENA_PUSH(&core->table.arena, core->found, core->count) = reached;
    reached->address = event->window.address;
    unsigned width = event->space == PTX_CONST ? 0 : event->insn->width ? event->insn->width : 1;
    reached->read_widths |= event->access != ACCESS_WRITE ? width : 0;
    reached->write_widths |= event->access != ACCESS_READ ? width : 0;
    reached->loads |= event->access != ACCESS_WRITE ? kinds_of_load(core, event->insn->site) : 0;
    return reached;
}

static void on_access(void *state, const AccessEvent *event) {
    ReachCore *core = state;
    if (event->space != PTX_GLOBAL && event->space != PTX_CONST)
        return;
    Reached *reached = core->last[event->insn->site];
    if (!reached || reached->address != event->window.address) {
        if (heap_claims(event->window.address)) {
            core->has_heap = true;
            return;
        }
        reached = reach_anew(core, event);
    }
    if (event->access == ACCESS_READ || !event->mask)
        return;
    uint64_t first = event_offset(event, (uint32_t)__builtin_ctz(event->mask)),
             last = event_offset(event, WARP_SIZE - 1 - (uint32_t)__builtin_clz(event->mask));
    note_writer(reached, event->insn->source, (first > last ? first : last) + event->size);
}

// A load's first event in an allocation tells all.
static AccessHandler *access_for(void *state, const AccessEvent *event) {
    if (event->access != ACCESS_READ && event->space != PTX_SHARED)
        return on_access;
    on_access(state, event);
    return NULL;
}

const SimObserver reach_observer = {.grid_begin = begin_grid,
                                    .core_begin = begin_core,
                                    .core_end = end_core,
                                    .block_end = end_block,
                                    .access = on_access,
                                    .access_for = access_for};
