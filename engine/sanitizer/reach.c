#include "sanitizer/reach.h"

#include "base/table.h"
#include "observe/observers.h"

#include <stdlib.h>

typedef struct {
    Reach *all;
    Table table;             // of Reached, by address
    Reached **found, **last; // the second by site
    int count;
} ReachCore;

static void *begin_grid(void *context, const Launch *launch) {
    Analysis *analysis = context;
    for (uint32_t i = 0; i < launch->program->site_count; i++) {
        const Insn *insn = analysis->sites[i].insn;
        analysis->options->reach->has_atomics |= insn && insn->role == ROLE_ATOMIC;
    }
    ReachCore *model = ARENA_NEW(&analysis->options->reach->arena, ReachCore, 1);
    *model = (ReachCore){.all = analysis->options->reach, .count = (int)launch->program->site_count};
    return model;
}

static void *begin_core(void *grid) {
    const ReachCore *model = grid;
    ReachCore *core = must(calloc(1, sizeof *core));
    core->all = model->all;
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
        note_writer(&all->items[place], own->writer, own->written_to);
    }
    table_free(&core->table);
    free(core);
}

static void on_access(void *state, const AccessEvent *event) {
    ReachCore *core = state;
    if (event->space != PTX_GLOBAL)
        return;
    Reached *reached = core->last[event->insn->site];
    if (reached && reached->address == event->window.address && event->access == ACCESS_READ &&
        reached->read_widths & event->insn->width)
        return;
    if (!reached || reached->address != event->window.address) {
        if (heap_claims(event->window.address))
            return;
        reached = core->last[event->insn->site] = table_get(&core->table, event->window.address, sizeof *reached);
        if (!reached->address)
            *ARENA_PUSH(&core->table.arena, core->found, core->count) = reached;
        reached->address = event->window.address;
    }
    unsigned width = event->insn->width ? event->insn->width : 1;
    reached->read_widths |= event->access != ACCESS_WRITE ? width : 0;
    if (event->access == ACCESS_READ || !event->mask)
        return;
    uint64_t first = event_offset(event, (uint32_t)__builtin_ctz(event->mask)),
             last = event_offset(event, WARP_SIZE - 1 - (uint32_t)__builtin_clz(event->mask));
    reached->write_widths |= width;
    note_writer(reached, event->insn->source, (first > last ? first : last) + event->size);
}

const SimObserver reach_observer = {
    .grid_begin = begin_grid, .core_begin = begin_core, .core_end = end_core, .access = on_access};
