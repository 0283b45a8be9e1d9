// Which parts of global memory a grid touches, and how often. Each core keeps its own, and they are merged at the end.
#pragma once
#include "observe/lanes.h"

// What queues at one sector.
typedef enum {
    QUEUE_ATOMICS,
    QUEUE_REAL_ATOMICS, // of those, the floating-point ones
    QUEUE_STORES,       // from requests that scatter
    QUEUE_SAME_STORES,  // from requests with one address
    QUEUE_LOCKS,
    QUEUE_RETRIES,
    QUEUE_KINDS
} QueueKind;

typedef struct Page Page;
enum { FOOTPRINT_PAGE = 4096, KIB_SECTORS = 1024 / SECTOR_BYTES };

// Zeroed, it is empty.
typedef struct {
    Arena arena;
    Arena *merged; // those of other footprints, whose pages it has taken over
    int merged_count;
    Page **table;
    size_t count, room;
    uint64_t weight; // of the block that runs, if it is of a sample
} Footprint;

typedef struct {
    uint64_t block, cycles; // the second since its warp began
} Fetcher;

// `sectors` has a bit for each of the line's.
void footprint_fetch(Footprint *footprint, uint64_t line, unsigned sectors, Fetcher fetcher); // they missed L1
// A warp loads these again, after `age` other sectors.
void footprint_revisit(Footprint *footprint, uint64_t line, unsigned sectors, uint32_t age);
void footprint_write(Footprint *footprint, uint64_t line, unsigned sectors, uint32_t bytes);
void footprint_queue(Footprint *footprint, QueueKind kind, uint64_t sector, uint32_t count);
// An atomic queues at each of these different sectors, and fetches them unless `fetcher` is NULL.
void footprint_update(Footprint *footprint, const uint64_t *sectors, const uint32_t *counts, int count,
                      const Fetcher *fetcher);
// The same, with a count for every sector of one KiB of the address space.
void footprint_update_kib(Footprint *footprint, uint64_t kib, const uint32_t *counts, const Fetcher *fetcher);
void footprint_take_turn(Footprint *footprint, QueueKind kind, uint64_t address); // these queue for a word

void footprint_merge(Footprint *into, Footprint *from);        // which is then only good for footprint_free
void footprint_scale(Footprint *footprint, SimMemory *memory); // from a sample to its grid, after the last merge
void footprint_free(Footprint *footprint);

typedef struct {
    double blocks, most_resident; // the second: how many the GPU holds at once
    double wait_cycles;           // of a warp's own work, from one wait for memory to the next
    double warps_per_block;
} Pace;

// The requests for the pieces of memory that each lie in one slice of L2: for all of them, and for the busiest.
typedef struct {
    double all, most;
} SliceLoad;

// In sectors. Memory moves them in pairs, and L2 makes room for whole lines.
typedef struct {
    double read, read_in_pairs; // each once
    double written, written_in_lines, partly_written;
    double read_again;     // by blocks so far apart that L2 has lost them
    double revisits_lost;  // read again by the same warp, after L2 has lost them
    double shared, spared; // that all SMs read, and how many fetches an L1 large enough would spare on those
    double longest[QUEUE_KINDS];
    double fresh; // fetches that wait for memory, and not just for L2
    SliceLoad atomics, stores;
    double stored_sectors; // that those stores go to
    double hurried_slice;  // the most atomics for one, if it went on at its rate for the whole grid
    // Blocks all over the grid read and write these with no atomics: how many, all their stores, and the most for one.
    double contested, updates, longest_updates;
} FootprintSummary;

FootprintSummary footprint_summarise(const Footprint *footprint, const DeviceFacts *facts, const Pace *pace);
