// The constants here are fitted to the probes and fitted programs of bench/model on an H100 and an H200, and hold
// for every profile.
#include "profiler/model.h"
#include "device/occupancy.h"

#include <math.h>

static const double OVERLAP = 4.1;          // bounds add up as powers of this
static const double WARP_START_CYCLES = 11; // for each warp of a block, until it has taken the place of the last block
static const double REQUEST_CYCLES = 2;     // between two of an SM's requests to L2
static const double COLD_CYCLES = 1040;     // for the first instructions, parameters and page tables, all from memory
static const double FETCH_CYCLES = 1.23;    // more for each instruction, the first time that it runs
static const double L2_KEEPS_WRITES = 0.35; // the share of L2 that may still be unwritten to memory when a grid ends

static const double SLOW_DIVISION_ISSUE = 100;
static const double UNLUCKY_SM = 3; // standard deviations by which the busiest SM's blocks are longer than the mean

static const double BULK_SPARED = 0.45; // of the sectors of bulk copies: L2 delivers those faster than loads

// A wait ends with its slowest line: it is longer than that of a lone thread, and more for each doubling of the lines.
static const double USUAL_WAIT = 1.01, SLOWEST_LINE = 0.115;
static const double TOGETHER = 0.82; // of a fetch from memory, for a block that asks for a sector together with others

// Where a warp's lines each lie in another row of memory: what a read costs more, and for how many stores a slice of L2
// stands still while it fetches the rest of a partly written sector.
static const double FAR_READ = 0.4, FAR_PARTIAL = 3.5;
static const double L2_KEEPS_PARTS = 0.08; // the share of L2 that partly written lines may keep
static const double LEAST_WRITE = 2.5;     // sectors that memory could have written in the time of a line's lone one

// How unevenly a few pieces of memory fall on L2's slices, and from how many on the addresses' hash evens them out.
static const double UNEVEN = 16, EVEN_PIECES = 220;
static const double UNEVEN_ATOMICS = 0.15; // atomics feel this much of it, and stores all
static const double L1_MERGES = 400;       // stores, the more the further their sectors stay below this many

// The blocks of an SM begin together, so they tend to work together and to wait together. These shares of the time of
// a unit then add to their latency, and more of the SM's own units where barriers keep warps in step, the
// more so the fewer blocks an SM has to take turns.
static const double IN_STEP_ARITHMETIC = 0.06, IN_STEP_L1 = 0.31, IN_STEP_L2 = 0.16, IN_STEP_DRAM = 0.43;
static const double IN_STEP_BARRIERS = 1.52, IN_STEP_LONE_BLOCK = 1.05;
static const double LATE_ATOMICS = 0.3; // likewise, of atomics with which blocks hand in what they worked out together

// What one member of a queue at a sector costs, in integer atomics.
static const double REAL_ATOMIC_FACTOR = 2.4, SAME_STORE_FACTOR = 0.25;
static const double UPDATE_FACTOR = 3.8, LONG_UPDATE_FACTOR = 9.5, LONG_QUEUE = 16384;
static const double SPREAD_UPDATE_FACTOR = 0.25, MERGED_SECTORS = 128;

static const double LOCK_TRIPS = 4, FENCE_TRIPS = 4, RETRY_TRIPS = 2; // to L2 and back, for each thread's turn
static const double LOOK_TRIPS = 1.55;                                // and for each step of a look-back

static double blocks_on_sm(const Model *model) {
    return ceil(fmin(model->blocks, model->most_resident) / model->facts->multiprocessors);
}

// Work that spreads with the blocks takes as long as the SM that gets the most of them: with the longest among them, or
// with several long ones.
static double on_busiest_sm(const Model *model, double cycles) {
    const Tally *tally = &model->grid->tally;
    double mean = fmax((double)tally->all_blocks.cycles / model->blocks, 1);
    double squares = (double)tally->traffic.squared_lengths * LENGTH_CYCLES * LENGTH_CYCLES / model->blocks;
    double variance = fmax(0, squares / (mean * mean) - 1);
    double more =
        fmax((double)tally->longest_block.cycles / mean - 1, UNLUCKY_SM * sqrt(variance * (blocks_on_sm(model) - 1)));
    double blocks = ceil(model->blocks / model->facts->multiprocessors) + more;
    return cycles * fmin(1, blocks / model->blocks) / model->facts->clock_mhz;
}

static double cycles_of(const Model *model, SoloTime time) {
    return (double)time.cycles + (double)time.misses * model->miss_cycles +
           (double)time.link_misses * model->facts->speeds.link_latency_cycles;
}

// Where blocks share lines, the one that has waited for memory falls behind, and finds the next ones in L2.
static void bound_latency(Model *model) {
    const Tally *tally = &model->grid->tally;
    const DeviceSpeeds *speeds = &model->facts->speeds;
    double fetched = (double)(tally->traffic.fetched_sectors + tally->traffic.atomic_sectors);
    const FootprintSummary *footprint = &model->footprint;
    double together = TOGETHER * fmax(footprint->fresh - footprint->read, 0);
    double fresh = fmin(1, (footprint->read + together + footprint->read_again) / fmax(fetched, 1));
    double lines = fmax(1, (double)tally->traffic.fetched_lines / fmax((double)tally->traffic.waits, 1));
    double unpaired = fmin(1, (double)tally->all_blocks.unpaired / fmax((double)tally->all_blocks.misses, 1));
    double one_line = speeds->l2_latency_cycles - speeds->l1_latency_cycles +
                      fresh * fresh * unpaired * (speeds->dram_latency_cycles - speeds->l2_latency_cycles);
    model->miss_cycles = USUAL_WAIT * one_line * (1 + SLOWEST_LINE * log2(lines));
    double start = WARP_START_CYCLES * model->grid->launch->warps_per_block;
    double mean = cycles_of(model, tally->all_blocks) / model->blocks, waves = model->blocks / model->most_resident;
    double in_turn = (mean + start) * (waves < 4 ? ceil(waves) : waves);
    model->bounds[BOUND_latency] =
        fmax(cycles_of(model, tally->longest_block) + start, in_turn) / model->facts->clock_mhz;
}

// Barriers are listed with L1, but do not hold up its other work.
static void bound_units(Model *model) {
    const CountedGrid *grid = model->grid;
    const Traffic *traffic = &grid->tally.traffic;
    const DeviceSpeeds *speeds = &model->facts->speeds;
    UnitLoad all = {.issue = SLOW_DIVISION_ISSUE * (double)traffic->slow_divisions};
    for (int i = 0; i < grid->launch->program->basic_block_count; i++) {
        const BasicBlockSketch *sketch = &grid->sketch.basic_blocks[i];
        double runs = (double)grid->tally.basic_blocks[i].runs;
        load_add(&all, &sketch->load, runs);
        model->barrier_cycles += runs * sketch->barrier_cycles;
        model->instructions += runs ? sketch->load.issue : 0;
    }
    double quarters =
        fmin(QUARTERS, grid->launch->warps_per_block * ceil(model->blocks / model->facts->multiprocessors));
    double share = QUARTERS / quarters * WARP_SIZE;
    model->bounds[BOUND_issue] =
        on_busiest_sm(model, fmax(fmax(all.issue, all.logic) / quarters, all.fp32 * share / speeds->fp32_lanes));
    model->bounds[BOUND_fp64] = on_busiest_sm(model, all.fp64 * share / speeds->fp64_lanes);
    model->bounds[BOUND_tensor] =
        on_busiest_sm(model, all.tensor * QUARTERS / quarters / tensor_flops_per_cycle(model->facts));
    model->bounds[BOUND_special] = on_busiest_sm(model, all.special / quarters);
    double wavefronts = all.l1 - model->barrier_cycles + (double)(traffic->l1_cycles + traffic->shared_atomic_cycles);
    model->bounds[BOUND_l1] = on_busiest_sm(model, fmax(wavefronts, model->barrier_cycles));
    model->bounds[BOUND_constant] = on_busiest_sm(model, (double)traffic->constant_cycles);
}

static double slices_of(const Model *model) {
    return model->facts->speeds.l2_stores_per_ns * model->facts->speeds.same_address_ns;
}

// For how many pieces of memory as busy as the busiest the worst slice of L2 has to answer.
static double pieces_at_worst_slice(const Model *model, SliceLoad load) {
    double pieces = fmax(1, load.all / fmax(load.most, 1)), slices = slices_of(model);
    return fmax(1, pieces / slices + sqrt(UNEVEN * (pieces - 1) / slices) / (1 + pieces / EVEN_PIECES));
}

// The share of the written lines that go out to memory, if they may keep this share of L2.
static double evicted(const Model *model, double kept) {
    double written = fmax(model->footprint.written_in_lines * SECTOR_BYTES, 1);
    return fmax(0, 1 - kept * (double)model->facts->l2_cache / written);
}

// A sector that is only partly written must be read before it goes out.
static double partial_sectors(const Model *model) {
    return evicted(model, L2_KEEPS_PARTS) * model->footprint.partly_written;
}

// The time slots that stores take at L2, as if all slices were as busy as the worst.
static double store_slots(const Model *model) {
    const Traffic *traffic = &model->grid->tally.traffic;
    SliceLoad crowded = model->footprint.stores;
    double slots = (double)traffic->store_slots;
    double crowding = pieces_at_worst_slice(model, crowded) * slices_of(model) * crowded.most / fmax(crowded.all, 1) *
                      fmin(1, model->footprint.stored_sectors / L1_MERGES);
    double far = (double)traffic->far_stores / fmax((double)traffic->stored_lines, 1);
    return slots + fmin(crowded.all, slots) * (crowding - 1) + FAR_PARTIAL * far * partial_sectors(model);
}

// An SM sends L2 one request for each line, and L2 takes twice as long over a store's as over a load's.
static void bound_l2(Model *model) {
    const Traffic *traffic = &model->grid->tally.traffic;
    const DeviceFacts *facts = model->facts;
    const FootprintSummary *footprint = &model->footprint;
    const Launch *launch = model->grid->launch;
    double frames = fmin(model->blocks, model->most_resident) / facts->multiprocessors * launch->warps_per_block *
                    WARP_SIZE * launch->program->kernel->frame_size;
    model->local_overflow = fmin(1, fmax(0, 2 * frames / (double)facts->shared_per_multiprocessor - 1));
    double fits = fmin(1, (double)facts->shared_per_multiprocessor / fmax(footprint->shared * SECTOR_BYTES, 1));
    double sectors = fmax((double)traffic->fetched_sectors -
                              fmax(fits * footprint->spared, BULK_SPARED * (double)traffic->bulk_sectors),
                          0);
    double lines = (double)traffic->fetched_lines * sectors / fmax((double)traffic->fetched_sectors, 1);
    double loads = fmax(lines / 2 / facts->speeds.l2_stores_per_ns, sectors * SECTOR_BYTES / facts->speeds.l2_gbs);
    double local = model->local_overflow * (double)traffic->local_lines, atomics = (double)traffic->atomic_sectors;
    double others =
        (store_slots(model) + local) / facts->speeds.l2_stores_per_ns + atomics / facts->speeds.l2_atomics_per_ns;
    double requests = fmax(lines, sectors / SECTORS_PER_LINE);
    double sent = requests + (double)traffic->store_cycles + REQUEST_CYCLES * (local + atomics);
    model->bounds[BOUND_l2] = fmax((loads + others) / 1e3, on_busiest_sm(model, fmax(sent, REQUEST_CYCLES * requests)));
    model->store_port_us = on_busiest_sm(model, (double)traffic->store_cycles);
}

static double sectors_read(const FootprintSummary *footprint) {
    return footprint->read_in_pairs + 2 * footprint->read_again + footprint->revisits_lost;
}

static void bound_memory(Model *model) {
    const FootprintSummary *footprint = &model->footprint;
    const Traffic *traffic = &model->grid->tally.traffic;
    const DeviceFacts *facts = model->facts;
    double far_reads = (double)traffic->far_sectors / fmax((double)traffic->fetched_sectors, 1);
    double reads = sectors_read(footprint) * (1 + FAR_READ * far_reads);
    double writes = fmax(footprint->written, LEAST_WRITE * footprint->written_in_lines / SECTORS_PER_LINE);
    double sectors = reads + partial_sectors(model) + evicted(model, L2_KEEPS_WRITES) * writes;
    model->bounds[BOUND_dram] = sectors * SECTOR_BYTES / facts->speeds.dram_gbs / 1e3;
    model->bounds[BOUND_link] =
        fmax((double)traffic->link_bytes_in, (double)traffic->link_bytes_out) / facts->speeds.mapped_gbs / 1e3;
}

// Blocks that start together all look back at once, while the prefixes spread forwards. After s steps of one tile, they
// have reached tile s * s / 2.
static double look_back_steps(const Model *model) {
    const Traffic *traffic = &model->grid->tally.traffic;
    if (!traffic->look_backs)
        return 0;
    double together = fmin(model->blocks, model->most_resident);
    double tiles_at_once = fmax(1, (double)traffic->looking_lanes / (double)traffic->look_backs);
    return model->blocks / together * sqrt(2 * together / tiles_at_once);
}

// Plain updates of one sector from many SMs cost more the longer their queue grows, and the fewer warps a block has
// whose stores L1 can merge.
static void bound_queues(Model *model) {
    const FootprintSummary *footprint = &model->footprint;
    const DeviceSpeeds *speeds = &model->facts->speeds;
    double turn = speeds->same_address_ns / 1e3, trip = speeds->l2_latency_cycles / model->facts->clock_mhz;
    double pieces = 1 + UNEVEN_ATOMICS * (pieces_at_worst_slice(model, footprint->atomics) - 1);
    double slice = fmax(footprint->hurried_slice, pieces * footprint->atomics.most);
    model->bounds[BOUND_atomics] = turn * fmax(slice, REAL_ATOMIC_FACTOR * footprint->longest[QUEUE_REAL_ATOMICS]);
    double updates = UPDATE_FACTOR * fmin(footprint->longest_updates, LONG_QUEUE) +
                     LONG_UPDATE_FACTOR * fmax(footprint->longest_updates - LONG_QUEUE, 0);
    double stores = fmax(footprint->longest[QUEUE_STORES], SAME_STORE_FACTOR * footprint->longest[QUEUE_SAME_STORES]);
    double merging =
        fmax(1.1, 0.7 + 2.3 / model->grid->launch->warps_per_block) * sqrt(fmin(1, footprint->contested / WARP_SIZE));
    double spread = SPREAD_UPDATE_FACTOR * footprint->updates * fmin(1, footprint->contested / MERGED_SECTORS);
    model->bounds[BOUND_same_address_stores] = turn * fmax(stores, fmax(updates * merging, spread));
    double turn_trips = LOCK_TRIPS + (model->grid->sketch.fences ? FENCE_TRIPS : 0);
    model->bounds[BOUND_locks] =
        trip * fmax(turn_trips * footprint->longest[QUEUE_LOCKS], RETRY_TRIPS * footprint->longest[QUEUE_RETRIES]);
    double chain = (double)relays_longest_chain(&model->grid->tally.relays);
    model->bounds[BOUND_chain] = trip * fmax(turn_trips * chain, LOOK_TRIPS * look_back_steps(model));
}

static Model model_of(const CountedGrid *grid) {
    const Launch *launch = grid->launch;
    const DeviceFacts *facts = &launch->sim->facts;
    int registers = grid->sketch.registers;
    int resident = occupancy_of(facts, launch->warps_per_block * WARP_SIZE, registers, launch->shared_bytes).blocks;
    Model model = {.grid = grid,
                   .facts = facts,
                   .blocks = (double)launch->block_count,
                   .most_resident = fmax(resident, 1) * facts->multiprocessors};
    const SoloTime *all = &grid->tally.all_blocks;
    Pace pace = {model.blocks, model.most_resident, fmax((double)all->cycles, 1) / fmax((double)all->misses, 1),
                 launch->warps_per_block};
    model.footprint = footprint_summarise(&grid->tally.footprint, facts, &pace);
#define X(name) model.counts.name += grid->tally.sites[i].name;
    for (uint32_t i = 0; i < launch->program->site_count; i++) {
        ACCESS_COUNTERS(X)
    }
#undef X
    model.bounds[BOUND_block_start] = model.blocks * facts->speeds.block_start_ns / 1e3;
    bound_latency(&model);
    bound_units(&model);
    bound_l2(&model);
    bound_memory(&model);
    bound_queues(&model);
    return model;
}

// The units for arithmetic share one port for issue. A warp that has its quarter of the SM to itself queues behind no
// other, and its latency has all its use of them.
static double arithmetic_of(const Model *model) {
    const double *bounds = model->bounds;
    double warps = ceil(blocks_on_sm(model) * model->grid->launch->warps_per_block / QUARTERS);
    double all = hypot(bounds[BOUND_issue], hypot(bounds[BOUND_fp64], bounds[BOUND_special]));
    return all * pow(1 - pow(warps, -OVERLAP), 1 / OVERLAP);
}

// The work that does not hide behind the waiting of other warps.
static double in_step(const Model *model, double arithmetic) {
    const double *bounds = model->bounds;
    bool meets = model->barrier_cycles > 0;
    double units = IN_STEP_ARITHMETIC * fmax(arithmetic, bounds[BOUND_tensor]) +
                   IN_STEP_L1 * fmax(fmax(bounds[BOUND_l1], bounds[BOUND_constant]), meets ? model->store_port_us : 0);
    double work = (meets ? IN_STEP_BARRIERS + IN_STEP_LONE_BLOCK / blocks_on_sm(model) : 1) * units +
                  IN_STEP_L2 * bounds[BOUND_l2] + IN_STEP_DRAM * bounds[BOUND_dram];
    double late = meets ? LATE_ATOMICS * bounds[BOUND_atomics] * fmin(1, model->most_resident / model->blocks) : 0;
    return work * (1 - 1.0 / model->grid->launch->warps_per_block) + late;
}

// Nothing hides the first wait for memory, nor the fetching of the code.
static double combine(const Model *model) {
    const double *bounds = model->bounds, clock = model->facts->clock_mhz;
    double first = fmin(1, (double)model->grid->tally.all_blocks.misses / model->blocks) * model->miss_cycles / clock;
    double arithmetic = arithmetic_of(model);
    double latency = fmax(0, bounds[BOUND_latency] - first) + in_step(model, arithmetic);
    double powers = pow(latency, OVERLAP) + pow(arithmetic, OVERLAP);
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        if (bound != BOUND_latency && bound != BOUND_issue && bound != BOUND_fp64 && bound != BOUND_special)
            powers += pow(bounds[bound], OVERLAP);
    double cold = FETCH_CYCLES * model->instructions + (bounds[BOUND_l2] > 0 ? COLD_CYCLES : 0);
    return pow(powers, 1 / OVERLAP) + first + cold / clock;
}

static double rounded(double microseconds) {
    return round(microseconds * 1e3) / 1e3;
}

// The bounds share the time as they add up to it, so the largest gets most.
static TimeParts divide(const Model *model, double work) {
    static const Demand demands[BOUND_COUNT] = {
        [BOUND_latency] = DEMAND_WAITING, [BOUND_dram] = DEMAND_MEMORY,
        [BOUND_l2] = DEMAND_MEMORY,       [BOUND_link] = DEMAND_MEMORY,
        [BOUND_l1] = DEMAND_L1,           [BOUND_constant] = DEMAND_CONSTANT,
        [BOUND_issue] = DEMAND_ISSUE,     [BOUND_fp64] = DEMAND_FP64,
        [BOUND_special] = DEMAND_SPECIAL, [BOUND_tensor] = DEMAND_TENSOR,
        [BOUND_atomics] = DEMAND_ATOMICS, [BOUND_locks] = DEMAND_ATOMICS,
        [BOUND_chain] = DEMAND_WAITING,   [BOUND_same_address_stores] = DEMAND_STORES};
    TimeParts parts = {.miss_cycles = model->miss_cycles};
    double powers = 0;
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        powers += pow(model->bounds[bound], OVERLAP);
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        parts.microseconds[demands[bound]] += work * pow(model->bounds[bound], OVERLAP) / powers;
    return parts;
}

TimeParts model_report(const CountedGrid *grid) {
#define X(name) #name,
    static const char *const names[] = {BOUNDS(X)};
#undef X
    Model model = model_of(grid);
    double launch = model.facts->speeds.empty_kernel_us, work = combine(&model);
    LaunchRecord *entry = grid->analysis->grid;
    Pool *pool = &grid->analysis->analysed->grids.pool;
    Amount bounds[1 + BOUND_COUNT] = {{"launch", rounded(launch)}};
    size_t count = 1;
    Bound main = 0;
    for (Bound bound = 0; bound < BOUND_COUNT; bound++) {
        main = model.bounds[bound] > model.bounds[main] ? bound : main;
        if (model.bounds[bound] > 0)
            bounds[count++] = (Amount){names[bound], rounded(model.bounds[bound])};
    }
    Text limit = {0};
    model_limit(&model, main, launch / (launch + work), &limit);
    entry->activity.time_us = rounded(launch + work);
    entry->bounds_us = (Amounts){pool_share(pool, bounds, count * sizeof *bounds), count};
    entry->limit = pool_text(pool, text_string(&limit));
    text_free(&limit);
    const FootprintSummary *footprint = &model.footprint;
    entry->work.dram_bytes = (uint64_t)(sectors_read(footprint) + footprint->written) * SECTOR_BYTES;
    return divide(&model, work);
}
