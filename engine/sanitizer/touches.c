#include "sanitizer/touches.h"

#include "observe/lanes.h"
#include "observe/observers.h"

#include <stdlib.h>

// Volatile stores to more bytes of a page than LARGEST_FLAGS are data.
enum { PAGE_WORDS = TOUCH_PAGE / 64, LARGEST_FLAGS = 64, LARGEST_STORE = 32, GROUP = 8 };

static TouchPage *page_at(Touches *touches, uint64_t address) {
    if (touches->last && address - touches->last->address < TOUCH_PAGE)
        return touches->last;
    TouchPage *page = table_get(&touches->table, address / TOUCH_PAGE, sizeof *page);
    if (!page->address) {
        page->address = address - address % TOUCH_PAGE;
        *ARENA_PUSH(&touches->table.arena, touches->pages, touches->page_count) = page;
    }
    return touches->last = page;
}

// The file's name is copied, since a reset of the device frees the module that holds it.
static void keep_place(Touches *touches, TouchPlace *kept, TouchPlace place) {
    *kept = place;
    if (place.file) {
        const char **copy = (const char **)table_get(&touches->table, (uintptr_t)place.file | 1ULL << 63, sizeof *copy);
        kept->file = *copy = *copy ? *copy : arena_string(&touches->table.arena, place.file);
    }
}

ALWAYS_INLINE uint64_t *bits_of(Touches *touches, TouchPage *page, int kind, TouchPlace place) {
    bool is_new = !page->kinds[kind];
    if (is_new)
        page->kinds[kind] = ARENA_NEW(&touches->table.arena, TouchedBytes, 1);
    if (is_new || place.line < page->kinds[kind]->place.line)
        keep_place(touches, &page->kinds[kind]->place, place);
    return page->kinds[kind]->bits;
}

static uint8_t *stored_in(Touches *touches, TouchPage *page) {
    return page->stored = page->stored ? page->stored : arena_alloc(&touches->table.arena, TOUCH_PAGE);
}

// Of the 64 bytes around `address`, those from there to `end`.
ALWAYS_INLINE uint64_t bits_up_to(uint64_t address, uint64_t end) {
    return (end - address < 64 ? (1ULL << (end - address)) - 1 : UINT64_MAX) << address % 64;
}

ALWAYS_INLINE void add(Touches *touches, int kind, uint64_t address, uint64_t size, const uint8_t *values,
                       TouchPlace place) {
    for (uint64_t done = 0, length = 0; done < size; done += length) {
        TouchPage *page = page_at(touches, address + done);
        uint64_t *bits = bits_of(touches, page, kind, place), start = (address + done) % TOUCH_PAGE;
        length = size - done < TOUCH_PAGE - start ? size - done : TOUCH_PAGE - start;
        for (uint64_t at = start; at < start + length; at = (at | 63) + 1)
            bits[at / 64] |= bits_up_to(at, start + length);
        if (values)
            memcpy(stored_in(touches, page) + start, values + done, length);
        else if (kind == ACCESS_WRITE)
            page->has_unknown_stores = true;
    }
}

void touches_add(Touches *touches, int kind, uint64_t address, uint64_t size, TouchPlace place) {
    add(touches, kind, address, size, NULL, place);
}

void touches_add_store(Touches *touches, uint64_t address, uint64_t size, const uint8_t *values, TouchPlace place) {
    add(touches, ACCESS_WRITE, address, size, touches->drops_values ? NULL : values, place);
}

Touches touches_share(Touches *touches) {
    if (!touches->holders) {
        touches->holders = ARENA_NEW(&touches->table.arena, atomic_int, 1);
        *touches->holders = 1;
    }
    ++*touches->holders;
    return *touches;
}

void touches_free(Touches *touches) {
    if (!touches->holders || --*touches->holders == 0)
        table_free(&touches->table);
    *touches = (Touches){0};
}

static uint64_t word_of(const TouchPage *page, int kind, int word) {
    return page->kinds[kind] ? page->kinds[kind]->bits[word] : 0;
}

bool touches_hold(const Touches *touches, int kind, uint64_t address) {
    const TouchPage *page = table_find(&touches->table, address / TOUCH_PAGE);
    return page && word_of(page, kind, (int)(address % TOUCH_PAGE / 64)) >> address % 64 & 1;
}

TouchedRuns touches_runs(const Touches *touches, int kind) {
    TouchedRuns runs = {0, UINT64_MAX, UINT64_MAX};
    for (int i = 0; i < touches->page_count; i++) {
        for (int word = 0; word < PAGE_WORDS; word++) {
            uint64_t bits = word_of(touches->pages[i], kind, word),
                     address = touches->pages[i]->address + 64 * (uint64_t)word;
            runs.bytes += (uint64_t)__builtin_popcountll(bits);
            for (uint64_t starts = bits & ~(bits << 1 | (bits & 1 && touches_hold(touches, kind, address - 1))); starts;
                 starts &= starts - 1) {
                uint64_t start = address + (uint64_t)__builtin_ctzll(starts);
                runs.second = start < runs.first ? runs.first : start < runs.second ? start : runs.second;
                runs.first = start < runs.first ? start : runs.first;
            }
        }
    }
    return (TouchedRuns){runs.bytes, runs.bytes ? runs.first : 0, runs.second == UINT64_MAX ? 0 : runs.second};
}

static Access access_of(int kind) {
    return kind == TOUCH_POLL ? ACCESS_READ : kind == TOUCH_FLAG ? ACCESS_WRITE : (Access)kind;
}

// `b` may be NULL.
static void note_overlap(Overlap *overlap, const TouchPage *a, int first, const TouchPage *b, int second, int word,
                         uint64_t both) {
    uint64_t address = a->address + 64 * (uint64_t)word + (both ? (uint64_t)__builtin_ctzll(both) : 0);
    if (both && (!overlap->bytes || address < overlap->address)) {
        overlap->address = address;
        overlap->accesses[0] = access_of(first);
        overlap->accesses[1] = access_of(second);
        overlap->places[0] = a->kinds[first]->place;
        overlap->places[1] = b ? b->kinds[second]->place : (TouchPlace){0};
    }
    overlap->bytes += (uint64_t)__builtin_popcountll(both);
}

static bool stores_the_same(const TouchPage *a, const TouchPage *b, int word, uint64_t both) {
    size_t start = 64 * (size_t)word;
    if (a->has_unknown_stores || b->has_unknown_stores)
        return false;
    if (both == UINT64_MAX)
        return !memcmp(a->stored + start, b->stored + start, 64);
    while (both && a->stored[start + (size_t)__builtin_ctzll(both)] == b->stored[start + (size_t)__builtin_ctzll(both)])
        both &= both - 1;
    return !both;
}

static bool has_few_flags(const TouchPage *page) {
    int count = 0;
    for (int word = 0; page->kinds[TOUCH_FLAG] && word < PAGE_WORDS; word++)
        count += __builtin_popcountll(word_of(page, TOUCH_FLAG, word));
    return count <= LARGEST_FLAGS;
}

// A plain store signals too, but not to a counter that its reader updates: that is a reset which comes too late.
static bool signals_to(const TouchPage *writer, const TouchPage *reader, bool reader_is_host) {
    uint64_t seen = 0;
    for (int word = 0; reader->kinds[TOUCH_POLL] && word < PAGE_WORDS; word++)
        seen |= word_of(reader, TOUCH_POLL, word) &
                (word_of(writer, TOUCH_FLAG, word) | word_of(writer, ACCESS_ATOMIC, word) |
                 (word_of(writer, ACCESS_WRITE, word) & ~word_of(reader, ACCESS_ATOMIC, word)));
    bool reads_flags = reader_is_host && writer->kinds[TOUCH_FLAG] && has_few_flags(writer);
    for (int word = 0; reads_flags && word < PAGE_WORDS; word++)
        seen |= word_of(reader, ACCESS_READ, word) & word_of(writer, TOUCH_FLAG, word);
    return seen;
}

static void compare_pages(const TouchPage *a, const TouchPage *b, Overlap *overlap, Overlap *same) {
    static const bool conflicts[TOUCH_KINDS][TOUCH_KINDS] = {
        [ACCESS_READ] = {[ACCESS_WRITE] = true, [ACCESS_ATOMIC] = true, [TOUCH_FLAG] = true},
        [ACCESS_WRITE] = {[ACCESS_WRITE] = true, [ACCESS_ATOMIC] = true, [TOUCH_FLAG] = true}};
    for (int pair = 0; pair < TOUCH_KINDS * TOUCH_KINDS; pair++) {
        int first = pair / TOUCH_KINDS, second = pair % TOUCH_KINDS;
        if (!a->kinds[first] || !b->kinds[second] || !(conflicts[first][second] || conflicts[second][first]))
            continue;
        for (int word = 0; word < PAGE_WORDS; word++) {
            uint64_t both = word_of(a, first, word) & word_of(b, second, word);
            if (both)
                note_overlap(first == second && stores_the_same(a, b, word, both) ? same : overlap, a, first, b, second,
                             word, both);
        }
    }
}

Overlap touches_overlap(const Touches *first, const Touches *second) {
    Overlap overlap = {0}, same = {0};
    bool signals[2] = {false, false};
    const Touches *fewer = first->page_count < second->page_count ? first : second;
    for (int i = 0; i < fewer->page_count; i++) {
        uint64_t key = fewer->pages[i]->address / TOUCH_PAGE;
        const TouchPage *a = table_find(&first->table, key), *b = table_find(&second->table, key);
        if (!a || !b)
            continue;
        compare_pages(a, b, &overlap, &same);
        signals[0] |= signals_to(a, b, second->is_hosts);
        signals[1] |= signals_to(b, a, first->is_hosts);
    }
    Overlap found = overlap.bytes ? overlap : same;
    found.bytes = overlap.bytes;
    found.same_bytes = same.bytes;
    memcpy(found.signals, signals, sizeof signals);
    return found;
}

Overlap touches_within(const Touches *touches, uint64_t address, uint64_t size) {
    Overlap overlap = {0};
    for (int i = 0; i < touches->page_count; i++) {
        const TouchPage *page = touches->pages[i];
        uint64_t start = address > page->address ? address : page->address, end = address + size;
        for (uint64_t at = start; at < end && at < page->address + TOUCH_PAGE; at = (at | 63) + 1)
            for (int kind = 0, word = (int)(at % TOUCH_PAGE / 64); kind < TOUCH_KINDS; kind++)
                note_overlap(&overlap, page, kind, NULL, ACCESS_WRITE, word,
                             word_of(page, kind, word) & bits_up_to(at, end));
    }
    return overlap;
}

typedef struct {
    const Analysis *analysis;
    Touches touches;
} ToucherCore;

static void *begin_grid(void *context, const Launch *launch) {
    (void)launch;
    return context;
}

static void *begin_core(void *grid) {
    ToucherCore *core = must(calloc(1, sizeof *core));
    core->analysis = grid;
    core->touches.drops_values = core->analysis->options->touches->drops_values;
    return core;
}

static void merge_page(Touches *into, const TouchPage *own) {
    TouchPage *page = page_at(into, own->address);
    for (int kind = 0; kind < TOUCH_KINDS; kind++) {
        uint64_t *bits = own->kinds[kind] ? bits_of(into, page, kind, own->kinds[kind]->place) : NULL;
        for (int word = 0; bits && word < PAGE_WORDS; word++)
            bits[word] |= own->kinds[kind]->bits[word];
    }
    page->has_unknown_stores |= own->has_unknown_stores;
    if (own->stored && !page->stored) {
        memcpy(stored_in(into, page), own->stored, TOUCH_PAGE);
        return;
    }
    for (int word = 0; own->stored && word < PAGE_WORDS; word++)
        for (uint64_t left = word_of(own, ACCESS_WRITE, word); left; left &= left - 1)
            page->stored[64 * word + __builtin_ctzll(left)] = own->stored[64 * word + __builtin_ctzll(left)];
}

void touches_merge(Touches *into, const Touches *from) {
    for (int i = 0; i < from->page_count; i++)
        merge_page(into, from->pages[i]);
}

static void end_core(void *state) {
    ToucherCore *core = state;
    touches_merge(core->analysis->options->touches, &core->touches);
    touches_free(&core->touches);
    free(core);
}

// Lanes that lie one after another, or at one address, are added together.
void touches_add_lanes(Touches *touches, const AccessEvent *event, int kind) {
    const PtxStatement *source = event->insn->source;
    const TouchPlace place = {source->file ? source->file : "", source->line, event->insn->width};
    bool with_values = kind == ACCESS_WRITE && !touches->drops_values && event->insn->role == ROLE_STORE &&
                       !event->issuer && !event->insn->async && event->size == event->insn->width * event->insn->count;
    bool in_groups = event->layout == LANES_IN_EIGHTS || event->layout == LANES_SAME_IN_EIGHTS;
    uint32_t run = event->contiguous ? WARP_SIZE : event->layout == LANES_IN_EIGHTS ? GROUP : 1;
    uint8_t values[WARP_SIZE * LARGEST_STORE];
    EACH_LANE_IN(lane, event->contiguous ? 1 : in_groups ? 0x01010101U : event->mask) {
        for (uint32_t i = 0; with_values && i < run; i++)
            lanes_gather_stored(event, lane + i, values + (size_t)i * event->size);
        add(touches, kind, event_address(event, lane), (uint64_t)event->size * run, with_values ? values : NULL, place);
    }
}

void touches_add_access(Touches *touches, const Site *site, const AccessEvent *event) {
    if ((event->space != PTX_GLOBAL && event->space != PTX_CONST) || heap_claims(event->window.address))
        return;
    int kind = site->use == USE_POLL || site->keeps_value ? TOUCH_POLL
               : site->use == USE_FLAG                    ? TOUCH_FLAG
               : site->use == USE_ATOMIC                  ? ACCESS_ATOMIC
                                                          : (int)event->access;
    touches_add_lanes(touches, event, kind);
    if (kind == ACCESS_ATOMIC && site->steers)
        touches_add_lanes(touches, event, TOUCH_POLL);
}

static void on_access(void *state, const AccessEvent *event) {
    ToucherCore *core = state;
    touches_add_access(&core->touches, &core->analysis->sites[event->insn->site], event);
}

void touches_add_transfer(Touches *touches, const TransferEvent *event) {
    const TouchPlace place = {event->source->file ? event->source->file : "", event->source->line, 0};
    if (event->from && !heap_claims(event->from))
        touches_add(touches, ACCESS_READ, event->from, event->size, place);
    if (!heap_claims(event->to))
        touches_add_store(touches, event->to, event->size, event->stored, place);
}

static void on_transfer(void *context, const TransferEvent *event) {
    touches_add_transfer(((const Analysis *)context)->options->touches, event);
}

const SimObserver touches_observer = {.transferred = on_transfer,
                                      .grid_begin = begin_grid,
                                      .core_begin = begin_core,
                                      .core_end = end_core,
                                      .access = on_access};
