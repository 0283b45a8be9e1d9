// The observer that finds reads of shared, global and local memory that nothing has written.
#include "sanitizer/unwritten_report.h"
#include "sim/atomic.h"
#include "sim/builtin.h"
#include "sim/window.h"
#include "sim/written.h"

#include <stdlib.h>

// Following garbage is slow. An instruction that has read so much of it on one core is taken to have used it.
enum { MOST_FOLLOWED = 1 << 18 };
enum { LOADS_BETWEEN_LOOKS = 16 }; // at whether a block has filled its shared memory; more where that is large

typedef struct {
    UnwrittenReport report;
    const Site *sites;
    size_t stack_map_size; // a thread's; 0 if local memory is not followed
} Unwritten;

typedef struct {
    Unwritten *grid;
    Arena arena;
    uint8_t **maps; // for each block's slot: that of its shared memory, then those of its threads' stacks
    int slot_count;
    const Block *filled;    // one whose shared memory is known to be all written
    uint32_t loads_to_look; // until that is asked again
    MemoryTaint memory;
} UnwrittenCore;

// The device's runtime writes its answers unseen.
static bool can_follow_local_arrays(const SimProgram *program) {
    return program->local_array_count > 0 && !program_calls_runtime(program);
}

static void *begin_grid(void *context, const Launch *launch) {
    Unwritten *grid = must(calloc(1, sizeof *grid));
    grid->report.launch = launch;
    grid->report.garbage = ((const Analysis *)context)->options->garbage;
    grid->sites = sites_of(launch->program);
    grid->stack_map_size = can_follow_local_arrays(launch->program) ? written_map_size(launch->stack_bytes) : 0;
    return grid;
}

// Threads that a fault has ended have left their part unwritten.
static void end_grid(void *state, bool completed) {
    Unwritten *grid = state;
    unwritten_finish(&grid->report, completed);
    free(grid);
}

static void *begin_core(void *grid) {
    UnwrittenCore *core = must(calloc(1, sizeof *core));
    core->grid = grid;
    core->memory.launch = core->grid->report.launch;
    return core;
}

static void end_core(void *state) {
    UnwrittenCore *core = state;
    unwritten_take(&core->grid->report, &core->memory);
    memory_taint_free(&core->memory);
    arena_free(&core->arena);
    free(core);
}

static void begin_block(void *state, const Block *block) {
    UnwrittenCore *core = state;
    const Launch *launch = core->grid->report.launch;
    size_t size =
        written_map_size(launch->shared_bytes) + core->grid->stack_map_size * (size_t)shape_volume(launch->block);
    if (block->slot == core->slot_count)
        *ARENA_PUSH(&core->arena, core->maps, core->slot_count) = arena_alloc(&core->arena, size);
    memset(core->maps[block->slot], 0, size);
    core->filled = NULL;
    core->loads_to_look = LOADS_BETWEEN_LOOKS;
    written_mark(core->maps[block->slot], launch->program->reserved_shared.offset,
                 launch->program->reserved_shared.size);
    memory_taint_begin_block(&core->memory, block);
}

static bool has_value_in(const AccessEvent *event, const uint8_t *map, uint64_t start, uint32_t lane, LoadSpan span) {
    int64_t first = (int64_t)event_offset(event, lane) + span.start;
    for (int64_t at = first < 0 ? 0 : first; at < first + span.size && at < (int64_t)event->window.size; at++)
        if (written_any(map, start + (uint64_t)at, 1))
            return true;
    return false;
}

// A struct is copied with its padding, and with members that are then dropped. So a part of one counts only if it is
// computed with, and so does anything in local memory, where structs are copied piece by piece.
static uint32_t unwritten_lanes(const Site *site, const AccessEvent *event, unsigned element, const uint8_t *map,
                                uint64_t start) {
    const unsigned width = site->insn->width;
    bool may_be_part = !(site->computed_with >> element & 1) && event->access == ACCESS_READ;
    uint32_t lanes = 0;
    EACH_LANE_IN(lane, may_be_part && event->space == PTX_LOCAL ? 0 : event->mask)
        if (!written_any(map, start + event_offset(event, lane) + (uint64_t)element * width, width) &&
            !(may_be_part && has_value_in(event, map, start, lane, site->span)))
            lanes |= 1U << lane;
    return lanes;
}

static void take_example(GarbageRead *read, const AccessEvent *event, uint32_t lane, uint64_t offset) {
    SimRegion region = {0};
    read->block = event->warp->block->index;
    read->thread = (uint32_t)warp_thread(event->warp, lane);
    read->element = element_of(event, offset);
    if (event->space != PTX_GLOBAL)
        return;
    memory_nearest(&event->warp->executor->launch->sim->memory, event->window.address, &region);
    read->is_partly_written = event->window.written[0] & WRITTEN_WHOLE;
    read->indexing = region.pitch ? indexing_of(event->warp, event->insn, lane, &region) : (Indexing){0};
    read->is_shown |= indexing_mistakes_pitch(read->indexing); // a fault even if the result stays in the padding
}

__attribute__((noinline)) static void check_reads(UnwrittenCore *core, const AccessEvent *event, const uint8_t *map,
                                                  uint64_t start) {
    const Insn *insn = event->insn;
    const Site *site = &core->grid->sites[insn->site];
    const uint32_t origin = (uint32_t)(insn - core->memory.launch->program->code);
    for (unsigned element = 0; element < insn->count && !site->keeps_other_bits; element++) {
        uint32_t lanes = unwritten_lanes(site, event, element, map, start);
        if (!lanes)
            continue;
        GarbageRead *read = memory_taint_read_of(&core->memory, origin);
        read->space = event->space;
        EACH_LANE_IN(lane, lanes) {
            uint64_t offset = event_offset(event, lane) + (uint64_t)element * insn->width;
            int mark = map[(start + offset) / WRITTEN_WORD] >> WRITTEN_MARK_SHIFT;
            read->inherited |= (uint16_t)(mark ? 1 << mark : 0);
            if (!mark && !read->count++)
                take_example(read, event, lane, offset);
        }
        read->followed += (uint64_t)__builtin_popcount(lanes);
        read->is_used |= event->space == PTX_GLOBAL && (read->followed > MOST_FOLLOWED || read->is_shown);
        memory_taint_load(&core->memory, event, element, (Taint){lanes, origin, .kind = TAINT_VALUE});
    }
}

// After the store has been marked as a write. In a program, what comes from global memory is followed further.
__attribute__((noinline)) static void store_garbage(UnwrittenCore *core, const AccessEvent *event) {
    const unsigned width = event->insn->width;
    for (unsigned element = 0; element < event->insn->count; element++) {
        Taint stored = memory_taint_stored(&core->memory, event, element);
        GarbageRead *read = stored.lanes ? memory_taint_read_of(&core->memory, stored.origin) : NULL;
        bool is_followed = read && core->grid->report.garbage && read->space == PTX_GLOBAL && event->window.written;
        if (read)
            *(is_followed ? &read->is_stored : &read->is_shown) = true;
        EACH_LANE_IN(lane, is_followed ? stored.lanes : 0)
            written_mark_garbage(event->window.written, event_offset(event, lane) + (uint64_t)element * width, width,
                                 unwritten_mark(&core->grid->report));
    }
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
    if (event->layout == LANES_IN_EIGHTS && words == 1) {
        EACH_EIGHT(lane)
            all &= map_bytes(map + offset[lane] / WRITTEN_WORD, sizeof all);
    } else if (event->layout == LANES_ALL && words == 1) {
        uint8_t bits = WRITTEN_WHOLE;
        ALL_AT_ONCE(lane)
            bits &= map[offset[lane] / WRITTEN_WORD];
        return bits == WRITTEN_WHOLE;
    } else if (event->layout == LANES_IN_EIGHTS && words) {
        for (uint32_t word = 0; word < EIGHT * words; word += sizeof all)
            EACH_EIGHT(lane)
                all &= map_bytes(map + offset[lane] / WRITTEN_WORD + word, sizeof all);
    } else if (event->contiguous) {
        for (uint32_t word = 0; word < EIGHT * event->size; word += sizeof all)
            all &= map_bytes(map + word, sizeof all);
        all &= lead ? map[(size_t)EIGHT * event->size] | ~(uint64_t)UINT8_MAX : whole;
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
    uint8_t *stacks = core->maps[event->warp->block->slot] + written_map_size(grid->report.launch->shared_bytes);
    EACH_LANE_IN(lane, event->mask) {
        uint8_t *map = stacks + warp_thread(event->warp, lane) * grid->stack_map_size;
        if (event->access != ACCESS_READ)
            written_mark(map, event_offset(event, lane), event->size);
        else if (event->insn->op[ARRAY_OPERAND] && !event->insn->source->in_library &&
                 (event->size > WRITTEN_WORD || map[event_offset(event, lane) / WRITTEN_WORD] != WRITTEN_WHOLE)) {
            AccessEvent own = *event;
            own.mask = 1U << lane;
            check_reads(core, &own, map, 0);
        }
    }
}

ALWAYS_INLINE void access_mapped(UnwrittenCore *core, const AccessEvent *event, uint8_t *map, uint64_t start) {
    const Insn *insn = event->insn;
    // Thrust and CUB move whole tiles through shared memory, and drop the part beyond the data.
    bool reads = event->access == ACCESS_READ || (event->access == ACCESS_ATOMIC && insn->mode != ATOMIC_EXCH);
    uint64_t first = start + event->start;
    if (reads && all_written(event, map + first / WRITTEN_WORD, first % WRITTEN_WORD))
        return;
    if (reads && !(event->space == PTX_SHARED && insn->source->in_library))
        check_reads(core, event, map, start);
    if (event->access != ACCESS_READ)
        mark_writes(event, map, start);
}

VECTORISED static void on_access(void *state, const AccessEvent *event) {
    UnwrittenCore *core = state;
    bool in_shared = event->space == PTX_SHARED;
    const Block *block = in_shared ? event_owner(event) : event->warp->block;
    uint8_t *map = in_shared ? core->maps[block->slot] : event->window.written;
    uint64_t start = in_shared ? (uint64_t)(event->window.host - block->shared) : 0;
    if (event->space == PTX_LOCAL && core->grid->stack_map_size)
        access_local(core, event);
    if (map && !(event->issuer && event->access == ACCESS_READ)) // whole tiles, of which some parts may never count
        access_mapped(core, event, map, start);
    if (!core->memory.has_any || event->issuer)
        return;
    if (event->space == PTX_LOCAL || (in_shared && block == event->warp->block))
        memory_taint_access(&core->memory, event, start);
    else if (event->access == ACCESS_WRITE)
        store_garbage(core, event);
}

// The usual loads: of whole words that are written.
VECTORISED static void check_shared_load(UnwrittenCore *core, const AccessEvent *event) {
    const Block *block = event->warp->block;
    const uint8_t *map = core->maps[block->slot];
    uint64_t first = (uint64_t)(event->window.host - block->shared) + event->start;
    if (core->memory.has_any || !all_written(event, map + first / WRITTEN_WORD, 0))
        on_access(core, event);
    if (--core->loads_to_look)
        return;
    uint32_t words = core->memory.launch->shared_bytes / WRITTEN_WORD;
    core->filled = written_all(map, words) ? block : NULL;
    core->loads_to_look = LOADS_BETWEEN_LOOKS + words / LOADS_BETWEEN_LOOKS;
}

static void on_shared_load(void *state, const AccessEvent *event) {
    UnwrittenCore *core = state;
    if (core->filled != event->warp->block || core->memory.has_any)
        check_shared_load(core, event);
}

VECTORISED static void on_global_load(void *state, const AccessEvent *event) {
    if (event->window.written && !all_written(event, event->window.written + event->start / WRITTEN_WORD, 0))
        on_access(state, event);
}

static AccessHandler *access_for(void *state, const AccessEvent *event) {
    const Insn *insn = event->insn;
    const UnwrittenCore *core = state;
    if (insn->role != ROLE_LOAD || insn->width < WRITTEN_WORD || core->memory.launch->cluster_size > 1)
        return on_access;
    return insn->space == PTX_SHARED ? on_shared_load : insn->space == PTX_GLOBAL ? on_global_load : on_access;
}

static void on_exchange(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    memory_taint_exchange(&((UnwrittenCore *)state)->memory, warp, insn, mask);
}

static void on_shuffled(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources,
                        uint32_t absent) {
    (void)absent;
    memory_taint_shuffled(&((UnwrittenCore *)state)->memory, warp, insn, mask, sources);
}

static void on_called(void *state, const CallEvent *call) {
    memory_taint_call(&((UnwrittenCore *)state)->memory, call);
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
                                        .access_for = access_for,
                                        .exchange = on_exchange,
                                        .shuffled = on_shuffled,
                                        .called = on_called,
                                        .step = on_step};
