// The observers see addresses and branches. Those are the same as in an earlier launch if the code and the shape are,
// and the parameters and the memory that decide them (observe/deciders.h). All parameters and all memory that is read
// count where a check has judged values, and where the launch writes to memory that decides.
//
// The earlier launch has marked what it wrote. So as long as nothing has become unwritten since it began, this one
// reads nothing unwritten that the other did not, and has nothing to mark.
#include "analysis/repeats.h"

#include "base/hash.h"
#include "observe/deciders.h"
#include "sanitizer/reach.h"
#include "sanitizer/touches.h"

#include <stdlib.h>

// Hashing more than this would take longer than the analysis that it can save.
enum { FREELY_HASHED_BYTES = 64 << 10, HASHED_BYTES_PER_INSTRUCTION = 64 };
enum { MOST_TOUCHED_PAGES = 1 << 19 };

typedef struct Precedent {
    Hash key;
    Hash inputs; // as it began; 0 if that is not known
    uint64_t unwritings;
    Reach reach;
    Launches grids;
    bool all_counts; // every parameter does, and every allocation that it reads
    Touches touches; // without values, once a repeat has asked for them
} Precedent;

static Hash hash_parameters(Hash hash, const DeviceLaunch *launch, const uint8_t *mask) {
    const SimProgram *program = launch->kernel.handle;
    uint8_t *bytes = must(calloc(1, program->parameter_bytes + 1));
    for (int i = 0; i < program->kernel->ptx->parameter_count; i++)
        memcpy(bytes + program->kernel->slots[i].offset, launch->arguments[i], program->kernel->slots[i].size);
    for (uint32_t i = 0; mask && i < program->parameter_bytes; i++)
        bytes[i] &= mask[i];
    hash = hash_bytes(hash, bytes, program->parameter_bytes);
    free(bytes);
    return hash;
}

static Hash key_of(const DeviceLaunch *launch, const AnalysisOptions *options) {
    const SimProgram *program = launch->kernel.handle;
    const Shape shapes[] = {launch->grid, launch->block, launch->cluster};
    const uint64_t numbers[] = {function_address(program->module, program->kernel->ptx), launch->shared,
                                options->checks, options->counts, options->lock_step};
    return hash_parameters(hash_bytes(hash_bytes(HASH_START, shapes, sizeof shapes), numbers, sizeof numbers), launch,
                           deciders_of(program)->parameters);
}

static bool counts_by_contents(const Precedent *precedent, const Reached *reached) {
    return reached->loads & (precedent->all_counts ? LOADS_ANY : LOADS_DECIDING);
}

// 0 if an allocation is gone, if there is more than `most_bytes` to hash, or if others may write it during the launch.
static Hash hash_inputs(const Precedent *precedent, const DeviceLaunch *launch, const Touches *touches,
                        uint64_t most_bytes) {
    SimMemory *memory = &((const SimProgram *)launch->kernel.handle)->module->sim->memory;
    Hash hash = precedent->all_counts ? hash_parameters(precedent->key, launch, NULL) : precedent->key;
    pthread_rwlock_rdlock(&memory->lock); // so that nothing is freed meanwhile
    for (int i = 0; hash && i < precedent->reach.count; i++) {
        const Reached *reached = &precedent->reach.items[i];
        SimRegion region = {0};
        memory_nearest(memory, reached->address, &region);
        uint64_t bytes = counts_by_contents(precedent, reached) ? region.size : 0;
        bool may_change = bytes && touches && (!touches->drops_values || region.shared_with_host);
        const uint64_t facts[] = {region.address, region.size, region.pinned};
        hash = region.address != reached->address || may_change || bytes > most_bytes
                   ? 0
                   : hash_bytes(hash_bytes(hash, facts, sizeof facts), region.host, bytes);
        most_bytes -= bytes;
    }
    pthread_rwlock_unlock(&memory->lock);
    return hash;
}

static void precedent_free(Precedent *precedent) {
    if (!precedent)
        return;
    arena_free(&precedent->reach.arena);
    launches_free(&precedent->grids);
    touches_free(&precedent->touches);
    free(precedent);
}

// With the lock held.
static Precedent *take_out(Repeats *repeats, int place) {
    Precedent *precedent = repeats->kept[place];
    memmove((void *)&repeats->kept[place], (void *)&repeats->kept[place + 1],
            (size_t)(--repeats->count - place) * sizeof(Precedent *));
    repeats->touched_pages -= precedent->touches.page_count;
    return precedent;
}

static Precedent *take(Repeats *repeats, Hash key) {
    pthread_mutex_lock(&repeats->lock);
    int place = repeats->count - 1;
    while (place >= 0 && repeats->kept[place]->key != key)
        place--;
    Precedent *precedent = place < 0 ? NULL : take_out(repeats, place);
    pthread_mutex_unlock(&repeats->lock);
    return precedent;
}

static void keep(Repeats *repeats, Precedent *precedent) {
    pthread_mutex_lock(&repeats->lock);
    while (repeats->count == MOST_PRECEDENTS ||
           (repeats->count && repeats->touched_pages + precedent->touches.page_count > MOST_TOUCHED_PAGES))
        precedent_free(take_out(repeats, 0));
    repeats->kept[repeats->count++] = precedent;
    repeats->touched_pages += precedent->touches.page_count;
    pthread_mutex_unlock(&repeats->lock);
}

static void copy_reach(Reach *to, const Reach *from) {
    *to = (Reach){.has_atomics = from->has_atomics};
    for (int i = 0; i < from->count; i++)
        *ARENA_PUSH(&to->arena, to->items, to->count) = from->items[i];
}

static int by_address(const void *a, const void *b) {
    const Reached *x = a, *y = b;
    return (x->address > y->address) - (x->address < y->address);
}

// NULL if another run could go otherwise with the same inputs.
static Precedent *precedent_of(const Reach *reach, const Deciders *deciders) {
    bool all_counts = reach->has_judged_values;
    unsigned loads = 0;
    for (const Reached *reached = reach->items; reached < reach->items + reach->count; reached++) {
        all_counts |= reached->writer && reached->loads & LOADS_DECIDING;
        loads |= reached->loads;
    }
    if (reach->has_heap || loads & (all_counts ? LOADS_UNSTEADY : LOADS_UNSTEADY_DECIDING) ||
        (all_counts && deciders->has_unseen_loads))
        return NULL;
    Precedent *precedent = must(calloc(1, sizeof *precedent));
    precedent->all_counts = all_counts;
    copy_reach(&precedent->reach, reach);
    if (precedent->reach.items)
        qsort(precedent->reach.items, (size_t)reach->count, sizeof(Reached), by_address);
    return precedent;
}

static bool have_same_inputs(const Precedent *a, const Precedent *b) {
    bool same = a->all_counts == b->all_counts && a->reach.count == b->reach.count;
    for (int i = 0; same && i < a->reach.count; i++)
        same = a->reach.items[i].address == b->reach.items[i].address &&
               counts_by_contents(a, &a->reach.items[i]) == counts_by_contents(b, &b->reach.items[i]);
    return same;
}

// The values that it stores are new, so touches that are to have those are taken again.
static bool repeat(Precedent *precedent, const DeviceLaunch *launch, const AnalysisOptions *options, Control *control,
                   Analysed *analysed, Error *error) {
    AnalysisOptions fewer = *options;
    bool shares_touches = options->touches && options->touches->drops_values;
    fewer.checks = fewer.counts = false;
    fewer.reach = NULL;
    fewer.touches = shares_touches && precedent->touches.holders ? NULL : options->touches;
    if (!analysis_launch(launch, &fewer, control, analysed, error))
        return false;
    launches_free(&analysed->grids);
    analysed->grids = launches_copy(&precedent->grids);
    copy_reach(options->reach, &precedent->reach);
    if (shares_touches && fewer.touches)
        precedent->touches = touches_share(options->touches);
    else if (shares_touches)
        *options->touches = touches_share(&precedent->touches);
    return true;
}

bool repeats_launch(Repeats *repeats, const DeviceLaunch *launch, const AnalysisOptions *options, Control *control,
                    Analysed *analysed, Error *error) {
    const SimProgram *program = launch->kernel.handle;
    const Deciders *deciders = deciders_of(program);
    if (deciders->are_unknown || options->threads || options->grid_workspace)
        return analysis_launch(launch, options, control, analysed, error);
    const Hash key = key_of(launch, options);
    const uint64_t unwritings = program->module->sim->memory.unwritings;
    Precedent *earlier = take(repeats, key);
    Hash inputs = 0;
    if (earlier) {
        uint64_t instructions = earlier->grids.items->counters->warp_instructions;
        inputs = hash_inputs(earlier, launch, options->touches,
                             FREELY_HASHED_BYTES + instructions * HASHED_BYTES_PER_INSTRUCTION);
    }
    if (inputs && inputs == earlier->inputs && unwritings == earlier->unwritings) {
        bool ok = repeat(earlier, launch, options, control, analysed, error);
        keep(repeats, earlier);
        return ok;
    }
    bool ok = analysis_launch(launch, options, control, analysed, error);
    Precedent *own = ok && !findings_total(&analysed->findings) ? precedent_of(options->reach, deciders) : NULL;
    if (own) {
        own->key = key;
        own->unwritings = unwritings;
        own->grids = launches_copy(&analysed->grids);
        // Contents are hashed only before a launch that has come before, so most launches never pay for that.
        own->inputs = earlier && have_same_inputs(own, earlier) ? inputs : hash_inputs(own, launch, NULL, 0);
        keep(repeats, own);
    }
    precedent_free(earlier);
    return ok;
}

void repeats_free(Repeats *repeats) {
    while (repeats->count)
        precedent_free(take_out(repeats, repeats->count - 1));
}
