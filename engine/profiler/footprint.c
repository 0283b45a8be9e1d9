#include "profiler/footprint.h"

#include "base/table.h"

#include <math.h>
#include <stdlib.h>

enum {
    PAGE_SECTORS = FOOTPRINT_PAGE / SECTOR_BYTES,
    PAGE_LINES = PAGE_SECTORS / SECTORS_PER_LINE,
    WORDS = PAGE_SECTORS / 64
};

enum { PAGE_KIB = PAGE_SECTORS / KIB_SECTORS };

enum { FEW_BLOCKS = 8, CROWD = 256 }; // fewer blocks, or stores to a sector, do not get in each other's way

// The share of L2 that random reads find their data in, and how often one sector is taken to be lost at most.
static const double L2_USABLE = 0.4, MOST_LOSSES = 16;

// A sample that, once scaled, has touched so much of an allocation stands for a grid that touches all of it.
static const double WHOLE = 0.9;

// Most sectors are met once, so a count for each is made only when one is met again.
typedef struct {
    uint64_t once[WORDS];
    uint32_t *more;
} Queue;

// The least and the greatest of some numbers. Zeroed, it has none.
typedef struct {
    uint64_t first, end;
} Span;

// Who fetched from one KiB of a page. When its lowest sector was fetched stands for the others.
typedef struct {
    Span blocks, cycles;
    uint32_t height;  // of the KiB's end above that sector, or 0
    uint32_t fetches; // modulo 2^32: they only weigh the parts of a page
} Part;

struct Page {
    uint64_t number;
    uint64_t written[WORDS], bytes_written, scaled_bytes; // the scaled counts have the weights of a sample's blocks
    uint64_t read[WORDS], fetches, scaled_fetches;
    Part parts[PAGE_KIB];
    uint64_t revisits, revisit_ages; // sectors, and the sum of their ages
    Queue *queues;                   // by kind; NULL while it has none
    double others, other_queues;     // of a sample: how many more pages are taken to be like it
};

ALWAYS_INLINE Page **slot_of(const Footprint *footprint, uint64_t number) {
    size_t at = (number * 0x9e3779b97f4a7c15U >> 32) * footprint->room >> 32;
    while (footprint->table[at] && footprint->table[at]->number != number)
        at = (at + 1) & (footprint->room - 1);
    return &footprint->table[at];
}

static void grow(Footprint *footprint) {
    Page **old = footprint->table;
    size_t room = footprint->room;
    footprint->room = room ? 2 * room : 64;
    footprint->table = (Page **)must(calloc(footprint->room, sizeof(Page *)));
    for (size_t i = 0; i < room; i++)
        if (old[i])
            *slot_of(footprint, old[i]->number) = old[i];
    free((void *)old);
}

static Page *add_page(Footprint *footprint, Page *page) {
    if (2 * footprint->count++ >= footprint->room)
        grow(footprint);
    return *slot_of(footprint, page->number) = page;
}

__attribute__((noinline)) static Page *new_page(Footprint *footprint, uint64_t number) {
    Page *page = ARENA_NEW(&footprint->arena, Page, 1);
    page->number = number;
    return add_page(footprint, page);
}

ALWAYS_INLINE Page *find_page(const Footprint *footprint, uint64_t number) {
    return footprint->room ? *slot_of(footprint, number) : NULL;
}

ALWAYS_INLINE Page *page_at(Footprint *footprint, uint64_t number) {
    Page *page = find_page(footprint, number);
    return page ? page : new_page(footprint, number);
}

ALWAYS_INLINE Queue *queue_of(Footprint *footprint, Page *page, QueueKind kind) {
    if (!page->queues)
        page->queues = ARENA_NEW(&footprint->arena, Queue, QUEUE_KINDS);
    return &page->queues[kind];
}

ALWAYS_INLINE void mark(uint64_t *bits, uint64_t line, unsigned sectors) {
    uint64_t first = line % PAGE_LINES * SECTORS_PER_LINE;
    bits[first / 64] |= (uint64_t)sectors << first % 64;
}

ALWAYS_INLINE void widen(Span *span, Span other) {
    if (other.end && (!span->end || other.first < span->first))
        span->first = other.first;
    span->end = other.end > span->end ? other.end : span->end;
}

ALWAYS_INLINE void add_part(Part *part, const Part *other) {
    widen(&part->blocks, other->blocks);
    part->fetches += other->fetches;
    if (other->height > part->height) {
        part->height = other->height;
        part->cycles = other->cycles;
    } else if (other->height == part->height) {
        widen(&part->cycles, other->cycles);
    }
}

// `sectors` has a bit for each of the KiB's.
ALWAYS_INLINE void note_fetcher(Part *part, uint32_t sectors, Fetcher fetcher) {
    add_part(part, &(Part){{fetcher.block, fetcher.block + 1},
                           {fetcher.cycles, fetcher.cycles + 1},
                           KIB_SECTORS - (uint32_t)__builtin_ctz(sectors),
                           1});
}

void footprint_fetch(Footprint *footprint, uint64_t line, unsigned sectors, Fetcher fetcher) {
    Page *page = page_at(footprint, line / PAGE_LINES);
    mark(page->read, line, sectors);
    page->fetches += sectors_in(sectors);
    page->scaled_fetches += sectors_in(sectors) * footprint->weight;
    unsigned first = (unsigned)(line % PAGE_LINES) * SECTORS_PER_LINE;
    note_fetcher(&page->parts[first / KIB_SECTORS], sectors << first % KIB_SECTORS, fetcher);
}

void footprint_revisit(Footprint *footprint, uint64_t line, unsigned sectors, uint32_t age) {
    Page *page = page_at(footprint, line / PAGE_LINES);
    page->revisits += sectors_in(sectors);
    page->revisit_ages += (uint64_t)sectors_in(sectors) * age;
}

void footprint_write(Footprint *footprint, uint64_t line, unsigned sectors, uint32_t bytes) {
    Page *page = page_at(footprint, line / PAGE_LINES);
    mark(page->written, line, sectors);
    page->bytes_written += bytes;
    page->scaled_bytes += bytes * footprint->weight;
}

ALWAYS_INLINE void join_queue(Footprint *footprint, Queue *queue, unsigned sector, uint32_t count) {
    uint64_t bit = (uint64_t)1 << sector % 64;
    if (!(queue->once[sector / 64] & bit)) {
        queue->once[sector / 64] |= bit;
        if (!--count)
            return;
    }
    if (!queue->more)
        queue->more = ARENA_NEW(&footprint->arena, uint32_t, PAGE_SECTORS);
    if (__builtin_add_overflow(queue->more[sector], count, &queue->more[sector]))
        queue->more[sector] = UINT32_MAX - 1;
}

static uint32_t queue_length(const Queue *queue, unsigned sector) {
    return (uint32_t)(queue->once[sector / 64] >> sector % 64 & 1) + (queue->more ? queue->more[sector] : 0);
}

void footprint_queue(Footprint *footprint, QueueKind kind, uint64_t sector, uint32_t count) {
    join_queue(footprint, queue_of(footprint, page_at(footprint, sector / PAGE_SECTORS), kind), sector % PAGE_SECTORS,
               count);
}

ALWAYS_INLINE void fetch_in_kib(Page *page, unsigned kib, uint32_t sectors, const Fetcher *fetcher) {
    if (!fetcher || !sectors)
        return;
    page->read[kib * KIB_SECTORS / 64] |= (uint64_t)sectors << kib * KIB_SECTORS % 64;
    page->fetches += (uint64_t)__builtin_popcount(sectors);
    note_fetcher(&page->parts[kib], sectors, *fetcher);
}

VECTORISED void footprint_update(Footprint *footprint, const uint64_t *sectors, const uint32_t *counts, int count,
                                 const Fetcher *fetcher) {
    for (int i = 0; i < count;) {
        const uint64_t number = sectors[i] / PAGE_SECTORS;
        Page *page = page_at(footprint, number);
        Queue *queue = queue_of(footprint, page, QUEUE_ATOMICS);
        unsigned __int128 met = 0;
        for (; i < count && sectors[i] / PAGE_SECTORS == number; i++) {
            join_queue(footprint, queue, sectors[i] % PAGE_SECTORS, counts[i]);
            met |= (unsigned __int128)1 << sectors[i] % PAGE_SECTORS;
        }
        for (unsigned kib = 0; kib < PAGE_KIB; kib++)
            fetch_in_kib(page, kib, (uint32_t)(met >> kib * KIB_SECTORS), fetcher);
    }
}

VECTORISED void footprint_update_kib(Footprint *footprint, uint64_t kib, const uint32_t *counts,
                                     const Fetcher *fetcher) {
    Page *page = page_at(footprint, kib / PAGE_KIB);
    Queue *queue = queue_of(footprint, page, QUEUE_ATOMICS);
    const unsigned first = kib % PAGE_KIB * KIB_SECTORS;
    uint32_t met = 0;
    ALL_AT_ONCE(sector)
        met |= lane_bits_32[sector] & (0 - (uint32_t)(counts[sector] != 0));
    fetch_in_kib(page, kib % PAGE_KIB, met, fetcher);
    if (!queue->more || met & ~(queue->once[first / 64] >> first % 64)) {
        EACH_LANE_IN(sector, met)
            join_queue(footprint, queue, first + sector, counts[sector]);
        return;
    }
    uint32_t *more = queue->more + first;
    ALL_AT_ONCE(sector)
        more[sector] = more[sector] + counts[sector] < counts[sector] ? UINT32_MAX - 1 : more[sector] + counts[sector];
}

// Words are counted as if they were sectors, in a range that no address reaches.
void footprint_take_turn(Footprint *footprint, QueueKind kind, uint64_t address) {
    footprint_queue(footprint, kind, address / 4 | (uint64_t)1 << 63, 1);
}

void footprint_merge(Footprint *into, Footprint *from) {
    *ARENA_PUSH(&into->arena, into->merged, into->merged_count) = from->arena;
    from->arena = (Arena){0};
    for (size_t i = 0; i < from->room; i++) {
        Page *other = from->table[i];
        if (!other)
            continue;
        Page *page = find_page(into, other->number);
        if (!page) {
            add_page(into, other);
            continue;
        }
        page->fetches += other->fetches;
        page->bytes_written += other->bytes_written;
        page->revisits += other->revisits;
        page->revisit_ages += other->revisit_ages;
        page->scaled_fetches += other->scaled_fetches;
        page->scaled_bytes += other->scaled_bytes;
        for (int kib = 0; kib < PAGE_KIB; kib++)
            add_part(&page->parts[kib], &other->parts[kib]);
        for (unsigned word = 0; word < WORDS; word++) {
            page->read[word] |= other->read[word];
            page->written[word] |= other->written[word];
            for (QueueKind kind = 0; other->queues && kind < QUEUE_KINDS; kind++)
                for (uint64_t left = other->queues[kind].once[word]; left; left &= left - 1) {
                    unsigned sector = word * 64 + (unsigned)__builtin_ctzll(left);
                    join_queue(into, queue_of(into, page, kind), sector, queue_length(&other->queues[kind], sector));
                }
        }
    }
}

void footprint_free(Footprint *footprint) {
    for (int i = 0; i < footprint->merged_count; i++)
        arena_free(&footprint->merged[i]);
    arena_free(&footprint->arena);
    free((void *)footprint->table);
    *footprint = (Footprint){0};
}

// How many groups of 1, 2 or 4 neighbouring sectors have any bit set.
ALWAYS_INLINE double groups(const uint64_t *bits, int size) {
    int count = 0;
    for (int word = 0; word < WORDS; word++) {
        uint64_t pairs = (bits[word] | bits[word] >> 1) & 0x5555555555555555U;
        count += __builtin_popcountll(size == 1   ? bits[word]
                                      : size == 2 ? pairs
                                                  : (pairs | pairs >> 2) & 0x1111111111111111U);
    }
    return count;
}

// What a sample has touched of one allocation. The sectors are scaled as if no two blocks shared one.
typedef struct {
    double pages, read, written, fetches, bytes_written;
} Coverage;

static double weight_of(uint64_t scaled, uint64_t count) {
    return count ? (double)scaled / (double)count : 0;
}

static void scale_page(Page *page, const Coverage *all, double sectors) {
    double reads = weight_of(page->scaled_fetches, page->fetches),
           writes = weight_of(page->scaled_bytes, page->bytes_written);
    double pages = fmax(all->pages, floor(sectors / PAGE_SECTORS));
    page->others = page->other_queues = fmax(1, fmax(reads, writes)) - 1;
    if (fmax(all->read, all->written) < WHOLE * sectors)
        return;
    for (int word = 0; sectors >= PAGE_SECTORS && word < WORDS; word++) {
        page->read[word] |= all->read >= WHOLE * sectors ? UINT64_MAX : 0;
        page->written[word] |= all->written >= WHOLE * sectors ? UINT64_MAX : 0;
    }
    page->others = pages / all->pages - 1;
    page->fetches = (uint64_t)(all->fetches / pages);
    page->bytes_written = (uint64_t)(all->bytes_written / pages);
}

static void cover(Coverage *all, const Page *page) {
    all->pages++;
    all->read += round(groups(page->read, 1) * weight_of(page->scaled_fetches, page->fetches));
    all->written += round(groups(page->written, 1) * weight_of(page->scaled_bytes, page->bytes_written));
    all->fetches += (double)page->scaled_fetches;
    all->bytes_written += (double)page->scaled_bytes;
}

void footprint_scale(Footprint *footprint, SimMemory *memory) {
    Table coverages = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < footprint->room; i++) {
            SimRegion region;
            Page *page = footprint->table[i];
            if (!page || !memory_nearest(memory, page->number * PAGE_SECTORS * SECTOR_BYTES, &region))
                continue;
            Coverage *all = table_get(&coverages, region.address, sizeof *all);
            if (pass)
                scale_page(page, all, (double)region.size / SECTOR_BYTES);
            else
                cover(all, page);
        }
    }
    table_free(&coverages);
}

ALWAYS_INLINE double with_others(double count, double others) {
    return others == 0 ? count : count + round(count * others);
}

static double length_of(Span span) {
    return (double)(span.end - span.first);
}

static double blocks_fetching(const Page *page) {
    Span all = {0};
    for (int kib = 0; kib < PAGE_KIB; kib++)
        widen(&all, page->parts[kib].blocks);
    return length_of(all);
}

// A slice of L2 serves one sector at a time, and each KiB of addresses lies in two slices, by turns of 256 bytes. A
// queue that only some blocks join must be served while those are resident.
static void summarise_slices(const Page *page, const Pace *pace, FootprintSummary *summary) {
    const Queue *atomics = &page->queues[QUEUE_ATOMICS], *stores = &page->queues[QUEUE_STORES];
    for (unsigned slice = 0; (atomics->more || stores->more) && slice < 2 * PAGE_KIB; slice++) {
        double updates = 0, writes = 0;
        for (unsigned i = 0; i < KIB_SECTORS / 2; i++) {
            unsigned sector = slice / 2 * KIB_SECTORS + i / 8 * 16 + slice % 2 * 8 + i % 8;
            updates += queue_length(atomics, sector);
            writes += queue_length(stores, sector);
            summary->stored_sectors += with_others(queue_length(stores, sector) > 0, page->other_queues);
        }
        double blocks = length_of(page->parts[slice / 2].blocks);
        double share = fmin(1, fmax(blocks, pace->most_resident + blocks / 2) / pace->blocks);
        summary->hurried_slice = fmax(summary->hurried_slice, updates / share);
        summary->atomics = (SliceLoad){summary->atomics.all + updates, fmax(summary->atomics.most, updates)};
        summary->stores = (SliceLoad){summary->stores.all + with_others(writes, page->other_queues),
                                      fmax(summary->stores.most, writes)};
    }
}

static void summarise_queues(const Page *page, bool contested, FootprintSummary *summary) {
    for (QueueKind kind = 0; kind < QUEUE_KINDS; kind++) {
        const Queue *queue = &page->queues[kind];
        for (unsigned sector = 0; queue->more && sector < PAGE_SECTORS; sector++) {
            double length = queue_length(queue, sector);
            summary->longest[kind] = fmax(summary->longest[kind], length);
            if (kind == QUEUE_STORES && contested && length >= CROWD && page->read[sector / 64] >> sector % 64 & 1) {
                summary->contested++;
                summary->updates += length;
                summary->longest_updates = fmax(summary->longest_updates, length);
            }
        }
    }
}

// Blocks that are resident together and equally far on ask for a sector at once, and all of them wait for memory.
static double share_waiting(const Page *page, const Pace *pace) {
    double waiting = 0, all = 0;
    for (const Part *part = page->parts; part < page->parts + PAGE_KIB; part++) {
        double occasions = fmax(1, length_of(part->blocks) / pace->most_resident) *
                           fmax(1, length_of(part->cycles) / pace->wait_cycles);
        waiting += part->fetches / occasions;
        all += part->fetches;
    }
    return waiting / fmax(all, 1);
}

// Of what is read again after so many other sectors.
static double share_lost(double between, const DeviceFacts *facts) {
    return fmax(0, 1 - L2_USABLE * (double)facts->l2_cache / (between * SECTOR_BYTES));
}

// Between a warp's two visits, every resident warp loads as much as it does. What several blocks read stays.
static double revisits_lost(const Page *page, double all_read, const DeviceFacts *facts, const Pace *pace) {
    if (!page->revisits || (double)page->fetches >= 2 * groups(page->read, 1))
        return 0;
    double warps = fmin(pace->blocks, pace->most_resident) * pace->warps_per_block;
    double between = fmin(all_read, warps * (double)page->revisit_ages / (double)page->revisits);
    return floor(share_lost(between, facts) * (double)page->revisits);
}

// All sums are of whole numbers, so the order of the pages does not matter.
VECTORISED FootprintSummary footprint_summarise(const Footprint *footprint, const DeviceFacts *facts,
                                                const Pace *pace) {
    FootprintSummary summary = {0};
    for (size_t i = 0; i < footprint->room; i++) {
        const Page *page = footprint->table[i];
        if (!page)
            continue;
        double read = groups(page->read, 1), written = groups(page->written, 1);
        summary.read += with_others(read, page->others);
        summary.read_in_pairs += with_others(2 * groups(page->read, 2), page->others);
        summary.written += with_others(written, page->others);
        summary.written_in_lines +=
            with_others(SECTORS_PER_LINE * groups(page->written, SECTORS_PER_LINE), page->others);
        if ((double)page->bytes_written < 0.9 * written * SECTOR_BYTES)
            summary.partly_written += with_others(
                groups((uint64_t[]){page->written[0] & ~page->read[0], page->written[1] & ~page->read[1]}, 1),
                page->others);
        if ((double)page->fetches > read * facts->multiprocessors) {
            summary.shared += with_others(read, page->others);
            summary.spared += with_others((double)page->fetches - read * facts->multiprocessors, page->others);
        }
        summary.fresh += with_others(
            (double)page->fetches > read ? fmax(read, floor((double)page->fetches * share_waiting(page, pace))) : read,
            page->others);
        if (!page->queues)
            continue;
        summarise_slices(page, pace, &summary);
        summarise_queues(page, 2 * (blocks_fetching(page) - 1) > pace->blocks + FEW_BLOCKS, &summary);
    }
    // Between the first and the last block that read a page, their share of all the data goes through L2.
    for (size_t i = 0; i < footprint->room; i++) {
        const Page *page = footprint->table[i];
        if (!page || !page->fetches || (!page->revisits && (double)page->fetches <= groups(page->read, 1)))
            continue;
        double share = blocks_fetching(page) / pace->blocks;
        double lost = share_lost(share * fmax(summary.read_in_pairs, summary.written), facts);
        // What many blocks read over and over stays, whatever streams past it.
        double read = groups(page->read, 1), again = (double)page->fetches - read;
        // Blocks that are resident together read it together, so it is lost only from one wave to the next.
        double losses = fmin(MOST_LOSSES, ceil(blocks_fetching(page) / pace->most_resident) - 1);
        summary.read_again += with_others(floor(lost * fmax(0, fmin(again, losses * read))), page->others);
        summary.revisits_lost += with_others(revisits_lost(page, summary.read, facts, pace), page->others);
    }
    return summary;
}
