// The observer that finds reads of shared, global and local memory that nothing has written.
#include "observe/element.h"
#include "observe/observers.h"
#include "observe/sites.h"
#include "sanitizer/memory_taint.h"
#include "sim/atomic.h"
#include "sim/builtin.h"
#include "sim/fault.h"
#include "sim/window.h"
#include "sim/written.h"

#include <stdio.h>
#include <stdlib.h>

// One instruction's reads, with the first as the example.
typedef struct {
    uint64_t count, block;
    uint32_t thread;
    Element element;
    bool is_local;
    bool certain; // it counts whether or not the value is used
} Tally;

typedef struct {
    const Launch *launch;
    const Site *sites;
    Findings findings;
    size_t stack_map_size; // a thread's; 0 if local memory is not followed
} Unwritten;

typedef struct {
    Unwritten *grid;
    Arena arena;
    Tally *tallies; // by site
    uint8_t **maps; // for each block's slot: that of its shared memory, then those of its threads' stacks
    int slot_count;
    MemoryTaint memory;
} UnwrittenCore;

// The device's runtime writes its answers unseen.
static bool can_follow_local_arrays(const SimProgram *program) {
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++)
        if (insn->role == ROLE_CALL && insn->call->builtin == builtin_runtime)
            return false;
    return program->local_array_count > 0;
}

static void *begin_grid(void *context, const Launch *launch) {
    Unwritten *grid = must(calloc(1, sizeof *grid));
    grid->launch = launch;
    grid->sites = ((const Analysis *)context)->sites;
    grid->stack_map_size = can_follow_local_arrays(launch->program) ? written_map_size(launch->stack_bytes) : 0;
    return grid;
}

// Threads that a fault has ended have left their part unwritten.
static void end_grid(void *state, bool completed) {
    Unwritten *grid = state;
    for (int i = 0; completed && i < grid->findings.count; i++)
        findings_add(grid->launch->run->findings, &grid->findings.items[i]);
    findings_free(&grid->findings);

    free(grid);
}

static void *begin_core(void *grid) {
    UnwrittenCore *core = must(calloc(1, sizeof *core));
    core->grid = grid;
    core->memory.launch = core->grid->launch;
    core->tallies = ARENA_NEW(&core->arena, Tally, core->grid->launch->program->site_count);
    return core;
}

static Finding describe(const Launch *launch, const Tally *tally) {
    static const char in_shared[] =
        M_("Shared memory starts each block with garbage. Write every element that will be read, also in a block that "
           "has too few threads or too little data to fill it, and then call __syncthreads().");
    static const char in_global[] = M_(
        "New device memory holds garbage, even if it often looks like zeros. Clear it with cudaMemset or copy data to "
        "it first, and check that the copy or the kernel that fills it covers every element.");
    static const char in_local[] = M_("An array that a thread declares starts with garbage. Declare it with = {0}, or "
                                      "write every element before it is read.");
    const Insn *insn = tally->element.insn;
    MessageId id = tally->element.in_shared ? MESSAGE_UNINITIALIZED_SHARED
                   : tally->is_local        ? MESSAGE_UNINITIALIZED_LOCAL
                                            : MESSAGE_UNINITIALIZED_GLOBAL;
    Finding finding = launch_finding(launch, id, insn->source, tally->block, tally->thread);
    char object[256] = M_("an element of its local array");
    if (!tally->is_local)
        text_print(object, sizeof object, tally->element.in_shared ? M_("%s in shared memory") : "%s",
                   element_name(launch, tally->element, &finding).text);
    finding.count = tally->count;
    finding.rank = finding.rank << 20 | (uint64_t)finding.index % (1 << 20);
    finding_say_access(&finding, insn->run == op_atomic ? ACCESS_ATOMIC : ACCESS_READ, object);
    FINDING_SAY(&finding, M_("%s, which nothing has written.") " %s",
                tally->element.in_shared ? in_shared
                : tally->is_local        ? in_local
                                         : in_global);
    return finding;
}

static void end_core(void *state) {
    UnwrittenCore *core = state;
    const Launch *launch = core->grid->launch;
    for (const Tally *tally = core->tallies; tally < core->tallies + launch->program->site_count; tally++) {
        if (tally->count && (tally->certain || core->memory.used[tally - core->tallies])) {
            Finding finding = describe(launch, tally);
            findings_add(&core->grid->findings, &finding);
        }
    }
    memory_taint_free(&core->memory);
    arena_free(&core->arena);
    free(core);
}

static void begin_block(void *state, const Block *block) {
    UnwrittenCore *core = state;
    const Launch *launch = core->grid->launch;
    size_t size =
        written_map_size(launch->shared_bytes) + core->grid->stack_map_size * (size_t)shape_volume(launch->block);
    if (block->slot == core->slot_count)
        *ARENA_PUSH(&core->arena, core->maps, core->slot_count) = arena_alloc(&core->arena, size);
    memset(core->maps[block->slot], 0, size);
    written_mark(core->maps[block->slot], launch->program->reserved_shared.offset,
                 launch->program->reserved_shared.size);
    memory_taint_begin_block(&core->memory, block);
}

// A vector may take a struct's padding along, or elements that are then dropped. So a part of one counts only if it is
// computed with, and so does anything in local memory, where structs are copied piece by piece. A bit for each element.
static unsigned unwritten_elements(const Site *site, const uint8_t *map, uint64_t at, bool is_local) {
    const Insn *insn = site->insn;
    unsigned lacking = 0;
    for (unsigned i = 0; i < insn->count; i++)
        lacking |= (unsigned)!written_any(map, at + (uint64_t)i * insn->width, insn->width) << i;
    return is_local || lacking != (1U << insn->count) - 1 ? lacking & site->computed_with : lacking;
}

static void check_lane(UnwrittenCore *core, const AccessEvent *event, uint32_t lane, const uint8_t *map,
                       uint64_t start) {
    const Insn *insn = event->insn;
    uint64_t offset = event_offset(event, lane);
    bool is_local = event->space == PTX_LOCAL;
    unsigned elements = unwritten_elements(&core->grid->sites[insn->site], map, start + offset, is_local);
    if (!elements)
        return;
    Tally *tally = &core->tallies[insn->site];
    if (!tally->count++)
        *tally = (Tally){.count = 1,
                         .block = event->warp->block->index,
                         .thread = (uint32_t)warp_thread(event->warp, lane),
                         .element = element_of(event, offset + (uint64_t)__builtin_ctz(elements) * insn->width),
                         .is_local = is_local};
    tally->certain |= event->space == PTX_GLOBAL || event->access == ACCESS_ATOMIC;
    if (!tally->certain)
        memory_taint_read(&core->memory, event, lane, elements);
}

ALWAYS_INLINE uint64_t map_bytes(const uint8_t *map, size_t count) {
    uint64_t bytes = UINT64_MAX;
    memcpy(&bytes, map, count);
    return bytes;
}

// Are all the words that it touches wholly written? `map` begins at the word of the event's start, `lead` bytes before
// it.
ALWAYS_INLINE bool all_written(const AccessEvent *event, const uint8_t *map, uint32_t lead) {
    const uint64_t whole = UINT64_MAX / UINT8_MAX * WRITTEN_WHOLE;
    const uint32_t *offset = event->offset, words = event->size / WRITTEN_WORD;
    uint64_t all = whole;
    if (event->layout == LANES_IN_EIGHTS && words) {
        for (uint32_t word = 0; word < EIGHT * words; word += sizeof all)
            EACH_EIGHT(lane)
                all &= map_bytes(map + offset[lane] / WRITTEN_WORD + word, sizeof all);
    } else if (event->layout == LANES_SAME_IN_EIGHTS && words <= 1) {
        EACH_EIGHT(lane)
            all &= map[(offset[lane] + lead) / WRITTEN_WORD] | ~(uint64_t)UINT8_MAX;
    } else {
        uint8_t bits = WRITTEN_WHOLE;
        for (uint32_t word = 0; word < words || !word; word++)
            EACH_LANE_IN(lane, event->mask)
                bits &= map[(offset[lane] + lead) / WRITTEN_WORD + word];
        return bits == WRITTEN_WHOLE;
    }
    return all == whole;
}

__attribute__((noinline)) static void check_reads(UnwrittenCore *core, const AccessEvent *event, const uint8_t *map,
                                                  uint64_t start) {
    EACH_LANE_IN(lane, event->mask)
        if (event->size > WRITTEN_WORD || map[(start + event_offset(event, lane)) / WRITTEN_WORD] != WRITTEN_WHOLE)
            check_lane(core, event, lane, map, start);
}

__attribute__((noinline)) static void mark_writes(const AccessEvent *event, uint8_t *map, uint64_t start) {
    if (event->layout == LANES_IN_EIGHTS && event->size == WRITTEN_WORD) {
        EACH_EIGHT(lane)
            memset(map + (start + event_offset(event, (uint32_t)lane)) / WRITTEN_WORD, WRITTEN_WHOLE, EIGHT);
    } else if (event->contiguous) {
        written_mark(map, start + event_offset(event, 0), (uint64_t)WARP_SIZE * event->size);
    } else if (event->size == WRITTEN_WORD) {
        const uint32_t *offset = event->offset;
        map += (start + event->start) / WRITTEN_WORD;
        EACH_LANE_IN(lane, event->mask)
            map[offset[lane] / WRITTEN_WORD] = WRITTEN_WHOLE;
    } else {
        EACH_LANE_IN(lane, event->mask)
            written_mark(map, start + event_offset(event, lane), event->size);
    }
}

// Only loads from a known array are checked: the rest of a stack holds what calls put there.
__attribute__((noinline)) static void access_local(UnwrittenCore *core, const AccessEvent *event) {
    const Unwritten *grid = core->grid;
    uint8_t *stacks = core->maps[event->warp->block->slot] + written_map_size(grid->launch->shared_bytes);
    EACH_LANE_IN(lane, event->mask) {
        uint8_t *map = stacks + warp_thread(event->warp, lane) * grid->stack_map_size;
        if (event->access != ACCESS_READ)
            written_mark(map, event_offset(event, lane), event->size);
        else if (event->insn->op[ARRAY_OPERAND] && !event->insn->source->in_library &&
                 (event->size > WRITTEN_WORD || map[event_offset(event, lane) / WRITTEN_WORD] != WRITTEN_WHOLE))
            check_lane(core, event, lane, map, 0);
    }
}

VECTORISED static void on_access(void *state, const AccessEvent *event) {
    UnwrittenCore *core = state;
    const Insn *insn = event->insn;
    bool in_shared = event->space == PTX_SHARED;
    const Block *block = in_shared ? event_owner(event) : event->warp->block;
    uint8_t *map = in_shared ? core->maps[block->slot] : event->window.written;
    uint64_t start = in_shared ? (uint64_t)(event->window.host - block->shared) : 0;
    if (event->space == PTX_LOCAL && core->grid->stack_map_size)
        access_local(core, event);
    if (!map)
        return;
    if (event->issuer && event->access == ACCESS_READ) // whole tiles, of which some parts may never count
        return;
    if (in_shared && core->memory.has_any && block == event->warp->block && !event->issuer)
        memory_taint_access_shared(&core->memory, event, start);
    // Thrust and CUB move whole tiles through shared memory, and drop the part beyond the data.
    bool reads = event->access == ACCESS_READ || (event->access == ACCESS_ATOMIC && insn->mode != ATOMIC_EXCH);
    uint64_t first = start + event->start;
    if (reads && all_written(event, map + first / WRITTEN_WORD, first % WRITTEN_WORD))
        return;
    if (reads && !(in_shared && insn->source->in_library))
        check_reads(core, event, map, start);
    if (event->access != ACCESS_READ)
        mark_writes(event, map, start);
}

static void on_exchange(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    memory_taint_exchange(&((UnwrittenCore *)state)->memory, warp, insn, mask);
}

static void on_shuffled(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources,
                        uint32_t absent) {
    (void)absent;
    memory_taint_shuffled(&((UnwrittenCore *)state)->memory, warp, insn, mask, sources);
}

static void on_step(void *state, const Warp *warp, const Insn *insn) {
    memory_taint_step(&((UnwrittenCore *)state)->memory, warp, insn);
}

const SimObserver unwritten_observer = {.grid_begin = begin_grid,
                                        .grid_end = end_grid,
                                        .core_begin = begin_core,
                                        .core_end = end_core,
                                        .block_begin = begin_block,
                                        .access = on_access,
                                        .exchange = on_exchange,
                                        .shuffled = on_shuffled,
                                        .step = on_step};
