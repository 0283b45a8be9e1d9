#include "sanitizer/touches.h"

#include "observe/observers.h"

#include <stdlib.h>

static TouchPage *page_at(Touches *touches, uint64_t address) {
    TouchPage *page = table_get(&touches->table, address / TOUCH_PAGE, sizeof *page);
    if (!page->address) {
        page->address = address - address % TOUCH_PAGE;
        *ARENA_PUSH(&touches->table.arena, touches->pages, touches->page_count) = page;
    }
    return page;
}

// The file's name is copied, since a reset of the device frees the module that holds it.
static void keep_place(Touches *touches, TouchPlace *kept, TouchPlace place) {
    if (kept->element_size || !place.element_size)
        return;
    *kept = place;
    if (place.file) {
        const char **copy = (const char **)table_get(&touches->table, (uintptr_t)place.file | 1ULL << 63, sizeof *copy);
        kept->file = *copy = *copy ? *copy : arena_string(&touches->table.arena, place.file);
    }
}

void touches_add(Touches *touches, Access access, uint64_t address, uint64_t size, TouchPlace place) {
    TouchPage *page = NULL;
    for (uint64_t end = address + size, length = 0; address < end; address += length) {
        if (!page || address % TOUCH_PAGE == 0) {
            page = page_at(touches, address);
            keep_place(touches, &page->places[access], place);
        }
        length = 64 - address % 64 < end - address ? 64 - address % 64 : end - address;
        page->bits[access][address % TOUCH_PAGE / 64] |= UINT64_MAX >> (64 - length) << address % 64;
    }
}

void touches_free(Touches *touches) {
    table_free(&touches->table);
    *touches = (Touches){0};
}

static void add_overlap(Overlap *overlap, const TouchPage *a, Access first, const TouchPage *b, Access second) {
    for (uint64_t word = 0; word < TOUCH_PAGE / 64; word++) {
        uint64_t both = a->bits[first][word] & b->bits[second][word];
        uint64_t address = a->address + 64 * word + (both ? (uint64_t)__builtin_ctzll(both) : 0);
        if (both && (!overlap->bytes || address < overlap->address))
            *overlap = (Overlap){overlap->bytes, address, {first, second}, {a->places[first], b->places[second]}};
        overlap->bytes += (uint64_t)__builtin_popcountll(both);
    }
}

// Two writes are left alone: programs that show off streams often run the same kernel on the same data in each.
Overlap touches_overlap(const Touches *first, const Touches *second) {
    Overlap overlap = {0};
    const Touches *fewer = first->page_count < second->page_count ? first : second;
    for (int i = 0; i < fewer->page_count; i++) {
        uint64_t key = fewer->pages[i]->address / TOUCH_PAGE;
        const TouchPage *a = table_find(&first->table, key), *b = table_find(&second->table, key);
        for (int pair = 0; a && b && pair < TOUCH_KINDS * TOUCH_KINDS; pair++)
            if (pair / TOUCH_KINDS != pair % TOUCH_KINDS)
                add_overlap(&overlap, a, (Access)(pair / TOUCH_KINDS), b, (Access)(pair % TOUCH_KINDS));
    }
    return overlap;
}

typedef struct {
    const Analysis *analysis;
    Touches touches;
} ToucherCore;

// A kernel that fences or polls may be handing data over while it runs, and is not followed.
static void *begin_grid(void *context, const Launch *launch) {
    Analysis *analysis = context;
    bool signals = analysis->has_fences;
    for (const Site *site = analysis->sites; site < analysis->sites + launch->program->site_count; site++)
        signals |= site->use == USE_POLL || (site->use == USE_ATOMIC && site->steers);
    return signals ? NULL : analysis;
}

static void *begin_core(void *grid) {
    ToucherCore *core = must(calloc(1, sizeof *core));
    core->analysis = grid;
    return core;
}

static void end_core(void *state) {
    ToucherCore *core = state;
    for (int i = 0; i < core->touches.page_count; i++) {
        const TouchPage *own = core->touches.pages[i];
        TouchPage *page = page_at(core->analysis->options->touches, own->address);
        for (int kind = 0; kind < TOUCH_KINDS; kind++) {
            keep_place(core->analysis->options->touches, &page->places[kind], own->places[kind]);
            for (int word = 0; word < TOUCH_PAGE / 64; word++)
                page->bits[kind][word] |= own->bits[kind][word];
        }
    }
    touches_free(&core->touches);
    free(core);
}

static void on_access(void *state, const AccessEvent *event) {
    ToucherCore *core = state;
    const PtxStatement *source = event->insn->source;
    if ((event->space != PTX_GLOBAL && event->space != PTX_CONST) || heap_claims(event->window.address) ||
        core->analysis->sites[event->insn->site].use == USE_FLAG)
        return;
    TouchPlace place = {source->file ? source->file : "", source->line, event->insn->width};
    EACH_LANE_IN(lane, event->contiguous ? 1 : event->mask)
        touches_add(&core->touches, event->access, event_address(event, lane),
                    (uint64_t)event->size * (event->contiguous ? WARP_SIZE : 1), place);
}

const SimObserver touches_observer = {.grid_begin = begin_grid,

                                      .core_begin = begin_core,
                                      .core_end = end_core,
                                      .access = on_access};
