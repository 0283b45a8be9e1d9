#include "trace/trace.h"

#include "observe/element.h"
#include "observe/lanes.h"
#include "observe/observers.h"
#include "sim/barrier.h"
#include "sim/exchange.h"
#include "sim/fault.h"
#include "sim/number.h"
#include "sim/product.h"

enum { MOST_STEPS = 2000, MOST_ROUNDS = 40, MOST_COLUMNS = 64 };

struct TraceStep {
    WarpStepKind kind;
    const char *array, *fault, *holders;
    int columns;
    bool shared;
    int launch, line;
    uint32_t lanes, chosen; // those that take a branch, or vote yes
    PtxType type;
    int size, cost, ideal;
    LaneBits addresses, elements, values, sources;
    const TracedValue *value; // of a load, a store or a shuffle
};

static void *begin_grid(void *context, const Launch *launch) {
    Trace *trace = ((const Analysis *)context)->options->spectator_context;
    if (launch->tree->depth)
        return NULL;
    trace->launch_count++;
    if (trace->block < launch->block_count && trace->step_count < MOST_STEPS)
        trace->rounds = ARENA_NEW(&trace->arena, int, launch->program->insn_count);
    else
        trace->rounds = NULL;
    trace->run_start = trace->step_count;
    trace->last = NULL;
    return trace;
}

static void end_grid(void *grid, bool completed) {
    (void)completed;
    follower_free(&((Trace *)grid)->follower);
}

static bool follows(void *state, const Warp *warp) {
    const Trace *trace = state;
    return warp->block->index == trace->block && warp->index == trace->warp && trace->rounds;
}

// A plain step of this line with these lanes in the present round; or with `any`, a step of any kind. -1 for none.
static int find_visit(const Trace *trace, int line, uint32_t lanes, bool any) {
    for (int i = trace->step_count - 1; i >= trace->run_start; i--)
        if (trace->steps[i].line == line && trace->steps[i].lanes == lanes &&
            (any || trace->steps[i].kind == WARP_LINE))
            return i;
    return -1;
}

// Any other step takes the place of the plain visit that led up to it. NULL if it is left out.
static TraceStep *add_step(Trace *trace, const Insn *insn, uint32_t lanes, WarpStepKind kind) {
    if (!trace->records || trace->step_count == MOST_STEPS) {
        trace->left_out += kind != WARP_LINE;
        return NULL;
    }
    trace->steps = trace->steps ? trace->steps : ARENA_NEW(&trace->arena, TraceStep, MOST_STEPS);
    int visit = kind != WARP_LINE ? find_visit(trace, insn->source->line, lanes, false) : -1;
    if (visit >= 0)
        memmove(&trace->steps[visit], &trace->steps[visit + 1],
                (size_t)(--trace->step_count - visit) * sizeof(TraceStep));
    trace->steps[trace->step_count] = (TraceStep){.kind = kind,
                                                  .launch = trace->launch_count - 1,
                                                  .line = insn->source->line,
                                                  .lanes = lanes,
                                                  .type = insn->type};
    return &trace->steps[trace->step_count++];
}

static void note_fragment(Trace *trace, const Insn *insn, const char *name, const Fragment *fragment) {
    TraceStep *step = fragment->rows ? add_step(trace, insn, ALL_LANES, WARP_FRAGMENT) : NULL;
    if (!step)
        return;
    int rows = fragment->of_columns ? fragment->length : fragment->lines,
        all = fragment->lines * fragment->length / rows;
    step->array = name;
    step->columns = all < MOST_COLUMNS ? all : MOST_COLUMNS;
    char *holders = arena_alloc(&trace->arena, 2 * (size_t)(rows * step->columns) + 1);
    for (int element = 0; element < fragment_elements(fragment); element++) {
        FragmentPlace place = fragment_place(fragment, element);
        EACH_LANE(lane) {
            int line = place.line + lane / LANES_IN_LINE, along = place.along + lane % LANES_IN_LINE * fragment->run;
            int row = fragment->of_columns ? along : line, column = fragment->of_columns ? line : along;
            if (column < step->columns)
                memcpy(holders + (ptrdiff_t)2 * (row * step->columns + column),
                       (char[]){(char)(HOLDER_ZERO + lane), (char)(HOLDER_ZERO + element)}, 2);
        }
    }
    step->holders = holders;
}

static void note_step(void *state, const Warp *warp, const Insn *insn) {
    Trace *trace = state;
    if (!follows(trace, warp))
        return;
    if (trace->last && insn <= trace->last)
        trace->run_start = trace->step_count;
    trace->last = insn;
    int *rounds = &trace->rounds[insn - warp->executor->launch->program->code];
    trace->records = *rounds < MOST_ROUNDS;
    *rounds += trace->records;
    uint32_t lanes = warp->active & (*row32(warp, insn->guard) ^ insn->guard_flip);
    follower_step(&trace->follower, warp, insn, lanes);
    if (!lanes || !insn->source)
        return;
    const Product *product = insn_product(insn);
    if (product) {
        note_fragment(trace, insn, "A", &product->a);
        note_fragment(trace, insn, "B", &product->b);
        note_fragment(trace, insn, "D", &product->d);
    } else if (insn->role == ROLE_BARRIER && insn->run != op_warpgroup_barrier)
        add_step(trace, insn, lanes, WARP_BARRIER);
    else if (insn->role == ROLE_VALUE && insn->source->line > 0 &&
             find_visit(trace, insn->source->line, warp->active, true) < 0)
        add_step(trace, insn, warp->active, WARP_LINE);
}

static void note_branch(void *state, const Warp *warp, const Insn *branch, uint32_t taken) {
    TraceStep *step = follows(state, warp) ? add_step(state, branch, warp->active, WARP_BRANCH) : NULL;
    if (step)
        step->chosen = taken;
}

static void count_cost(TraceStep *step, const AccessEvent *event) {
    Spread spread;
    if (event->space == PTX_SHARED) {
        Wavefronts wavefronts = lanes_banks(event, event->size, 0);
        step->cost = wavefronts.count;
        step->ideal = wavefronts.ideal;
        return;
    }
    lanes_spread(event, &spread);
    step->cost = spread.sector_count;
    step->ideal = (spread.bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

static void note_access(void *state, const AccessEvent *event) {
    static const WarpStepKind kinds[] = {WARP_LOAD, WARP_STORE, WARP_ATOMIC};
    Trace *trace = state;
    const Warp *warp = event->warp;
    const Insn *insn = event->insn;
    if (!follows(trace, warp) || (event->space != PTX_GLOBAL && event->space != PTX_SHARED) || event->issuer)
        return;
    TraceStep *step = add_step(trace, insn, event->mask, kinds[event->access]);
    if (!step)
        return;
    Finding named = {0};
    element_name(warp->executor->launch, element_of(event, 0), &named);
    step->array = arena_string(&trace->arena, named.buffer);
    step->shared = event->space == PTX_SHARED;
    step->size = (int)event->size;
    step->addresses.known = step->elements.known = step->values.known = true;
    count_cost(step, event);
    if (event->access != ACCESS_ATOMIC)
        step->value = follower_access(&trace->follower, &trace->arena, insn,
                                      event->space == PTX_GLOBAL && trace->element_type
                                          ? trace->element_type(trace->context, event->window.address)
                                          : PTX_none);
    const uint8_t *row = warp->rows + insn->op[event->access == ACCESS_ATOMIC];
    EACH_LANE_IN(lane, event->mask) {
        uint64_t offset = event_offset(event, lane);
        step->addresses.bits[lane] = event_address(event, lane);
        step->elements.bits[lane] = offset / insn->width;
        memcpy(&step->values.bits[lane],
               event->access == ACCESS_READ ? event->window.host + offset
                                            : row + (size_t)lane * (insn->width == 8 ? 8 : 4),
               insn->width);
    }
}

static void note_exchange(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    Trace *trace = state;
    if (!follows(trace, warp) || !statement_is(insn->source, "shfl vote match bar"))
        return;
    bool shuffles = insn->inner == finish_shuffle, votes = insn->inner == finish_vote,
         syncs = insn->inner == finish_sync;
    TraceStep *step = add_step(trace, insn, mask,
                               shuffles ? WARP_SHUFFLE
                               : votes  ? WARP_VOTE
                               : syncs  ? WARP_SYNCWARP
                                        : WARP_MATCH);
    trace->shuffle = shuffles ? step : NULL;
    if (!step || syncs)
        return;
    step->type = insn->width == 8 ? PTX_s64 : PTX_s32;
    step->values.known = true;
    EACH_LANE_IN(lane, mask) {
        step->values.bits[lane] = warp->posted[lane];
        step->chosen |= (uint32_t)(votes && warp->posted[lane]) << lane;
    }
    if (shuffles)
        step->value = follower_shuffle(&trace->follower, &trace->arena, insn, mask);
}

static void note_sources(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources,
                         uint32_t absent) {
    (void)insn;
    Trace *trace = state;
    if (!follows(trace, warp) || !trace->shuffle)
        return;
    TraceStep *step = trace->shuffle;
    step->sources.known = true;
    step->chosen = absent;
    EACH_LANE_IN(lane, mask)
        step->sources.bits[lane] = sources[lane];
}

// Any core may tell of one, for any warp.
static void note_fault(void *state, const Warp *warp, const Insn *insn, uint32_t lane, const char *kind) {
    Trace *trace = state;
    uint64_t place = warp->block->index * MOST_BLOCK_THREADS + (uint64_t)warp->index + 1, first = trace->first_fault;
    while ((!first || place < first) && !atomic_compare_exchange_weak(&trace->first_fault, &first, place))
        continue;
    if (!follows(trace, warp))
        return;
    trace->records = true;
    TraceStep *step = trace->step_count ? &trace->steps[trace->step_count - 1] : NULL;
    if (!step || step->fault != kind || step->line != insn->source->line)
        step = add_step(trace, insn, 0, WARP_FAULT);
    if (step) {
        step->fault = kind;
        step->chosen = step->lanes |= 1U << lane;
    }
}

const SimObserver trace_observer = {.grid_begin = begin_grid,
                                    .grid_end = end_grid,
                                    .follows = follows,
                                    .step = note_step,
                                    .diverged = note_branch,
                                    .access = note_access,
                                    .exchange = note_exchange,
                                    .shuffled = note_sources,
                                    .outlasts_faults = true,
                                    .faulted = note_fault};

static double real_of(uint64_t bits, PtxType type) {
    return type == PTX_f32                        ? float_of_bits((uint32_t)bits)
           : type == PTX_f64                      ? double_of_bits(bits)
           : type == PTX_f16 || type == PTX_f16x2 ? half_to_real((uint16_t)bits)
                                                  : bfloat_to_real((uint16_t)bits);
}

// PTX calls most integers unsigned whatever the source says, and small negative ones are the likelier.
static const LaneValues *values_of(Arena *arena, const TraceStep *step, const LaneBits *lanes, PtxType type) {
    if (!lanes->known)
        return NULL;
    LaneValues *values = ARENA_NEW(arena, LaneValues, 1);
    bool is_real = type == PTX_f32 || type == PTX_f64 || type_is_half(type);
    *(is_real ? &values->reals : &values->integers) = step->lanes;
    EACH_LANE_IN(lane, step->lanes) {
        uint64_t bits = lanes->bits[lane];
        if (is_real)
            values->items[lane].real = real_of(bits, type);
        else
            values->items[lane].integer = ptx_type_size(type) == 4 ? (int32_t)bits : (int64_t)bits;
    }
    return values;
}

static PtxType shown_type(const TraceStep *step) {
    if (!step->value)
        return step->type;
    PtxType type = traced_type(step->value);
    if ((type == PTX_f32 || type == PTX_f64) && ptx_type_size(type) == step->value->size)
        return type;
    if (type_is_half(type) && step->value->size <= 4)
        return type;
    return step->value->high ? PTX_s64 : step->type;
}

// The two shuffles of a 64-bit value's halves are shown as one.
static LaneBits whole_values(const Trace *trace, const TraceStep *step) {
    LaneBits values = step->values;
    for (int i = 0; step->value && step->value->high && i < trace->step_count; i++)
        for (int lane = 0; trace->steps[i].value == step->value->high && lane < WARP_SIZE; lane++)
            values.bits[lane] = (uint32_t)values.bits[lane] | trace->steps[i].values.bits[lane] << 32;
    return values;
}

static WarpStep shown_step(Trace *trace, const TraceStep *step) {
    Arena *arena = &trace->arena;
    LaneBits values = whole_values(trace, step);
    PtxType type = shown_type(step);
    return (WarpStep){.kind = step->kind,
                      .launch = step->launch,
                      .line = step->line,
                      .lanes = step->lanes,
                      .chosen = step->chosen,
                      .fault = step->fault ? step->fault : "",
                      .array = step->array ? step->array : "",
                      .holders = step->holders ? step->holders : "",
                      .columns = step->columns,
                      .shared = step->shared,
                      .size = step->size,
                      .cost = step->cost,
                      .ideal = step->ideal,
                      .addresses = values_of(arena, step, &step->addresses, PTX_u64),
                      .elements = values_of(arena, step, &step->elements, PTX_u64),
                      .values = values_of(arena, step, &values, type),
                      .sources = values_of(arena, step, &step->sources, PTX_u64),
                      .results = step->value ? values_of(arena, step, &step->value->results, type) : NULL};
}

WarpTrace trace_finish(Trace *trace) {
    WarpStep *steps = ARENA_NEW(&trace->arena, WarpStep, trace->step_count);
    WarpTrace finished = {.place = {trace->block, trace->warp}, .steps.items = steps, .left_out = trace->left_out};
    for (int i = 0; i < trace->step_count; i++)
        if (!trace->steps[i].value || !trace->steps[i].value->is_high)
            steps[finished.steps.count++] = shown_step(trace, &trace->steps[i]);
    if (trace->first_fault) {
        uint64_t place = trace->first_fault - 1;
        WarpPlace *first = ARENA_NEW(&trace->arena, WarpPlace, 1);
        *first = (WarpPlace){place / MOST_BLOCK_THREADS, (int)(place % MOST_BLOCK_THREADS)};
        finished.first_fault = first;
    }
    return finished;
}
