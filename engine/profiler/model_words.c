// A grid's main limit, for a beginner: the likely cause, then what is too busy.
#include "profiler/model.h"

static bool wasteful(uint64_t actual, uint64_t ideal) {
    return 2 * actual > 3 * ideal;
}

static const char *explain_latency(const Model *model) {
    const Tally *tally = &model->grid->tally;
    bool memory = (double)tally->all_blocks.misses * model->miss_cycles > (double)tally->all_blocks.cycles;
    int warps = model->grid->launch->warps_per_block;
    if (model->grid->sketch.follows_clock)
        return M_("the kernel waits for the clock");
    if (tally->all_blocks.link_misses > tally->all_blocks.misses)
        return M_("the data is in the host's memory: threads wait for each read to cross the link");
    if (model->blocks < model->facts->multiprocessors)
        return M_("too few blocks: most of the GPU is idle while a few threads do their work step by step");
    double room = (double)model->facts->threads_per_multiprocessor / WARP_SIZE * model->facts->multiprocessors;
    if (2 * model->blocks * warps <= room && model->blocks <= model->most_resident)
        return memory ? M_("too few threads: there is no other work to do while they wait for memory")
                      : M_("too few threads: each instruction waits for the one before it");
    if (2 * model->most_resident * warps <= room)
        return M_("low occupancy: an SM holds too few warps to keep busy while some of them wait");
    return memory ? M_("few loads under way at a time: threads spend their time waiting for memory")
                  : M_("long chains of steps and barriers: a block's threads spend their time waiting for each other");
}

static const char *explain_l1(const Model *model) {
    const AccessCounts *counts = &model->counts;
    const Traffic *traffic = &model->grid->tally.traffic;
    if (traffic->shared_atomic_cycles > traffic->l1_cycles)
        return M_("atomics in shared memory: lanes at one bank are served one after another");
    if (2 * counts->shared_wavefronts > traffic->l1_cycles && counts->shared_requests)
        return wasteful(counts->shared_wavefronts, counts->shared_ideal_wavefronts)
                   ? M_("bank conflicts: lanes use the same banks of shared memory")
                   : M_("many shared accesses and barriers: the speed of shared memory is the limit");
    if (wasteful(counts->global_load_sectors + counts->global_store_sectors,
                 counts->global_load_ideal_sectors + counts->global_store_ideal_sectors))
        return M_("scattered accesses: each takes many wavefronts in the L1 cache");
    return M_("many loads or shuffles for each result: the speed of the L1 cache is the limit");
}

static const char *explain_l2(const Model *model) {
    const Traffic *traffic = &model->grid->tally.traffic;
    const AccessCounts *counts = &model->counts;
    uint64_t stores = 2 * traffic->store_slots,
             local = (uint64_t)(2 * model->local_overflow * (double)traffic->local_lines),
             loads = traffic->fetched_lines;
    if (traffic->atomic_sectors > stores + loads + local)
        return M_("many global atomics: each is a request of its own to the L2 cache");
    if (local > stores + loads)
        return M_("an array in local memory: its stores go out to the L2 cache");
    if (stores > loads && wasteful(counts->global_store_sectors, counts->global_store_ideal_sectors))
        return M_("scattered stores: a warp's store becomes many small requests to the L2 cache");
    if (wasteful(counts->global_load_sectors, counts->global_load_ideal_sectors))
        return M_("scattered loads: a warp's load becomes many small requests to the L2 cache");
    if (model->blocks < model->facts->multiprocessors)
        return M_("too few blocks: all the data goes through a few SMs");
    return M_("much traffic between the SMs and the L2 cache: its speed is the limit");
}

static const char *explain_issue(const Model *model) {
    uint64_t runs = 0, lanes = 0;
    for (int i = 0; i < model->grid->launch->program->basic_block_count; i++) {
        runs += model->grid->tally.basic_blocks[i].runs;
        lanes += model->grid->tally.basic_blocks[i].lanes;
    }
    if (model->blocks < model->facts->multiprocessors)
        return M_("too few blocks: a few SMs do all the arithmetic");
    return wasteful(runs * WARP_SIZE, lanes) ? M_("idle lanes: warps run many instructions for few of their threads")
                                             : M_("many instructions: arithmetic is the limit, not memory");
}

static const char *explain(const Model *model, Bound bound) {
    const AccessCounts *counts = &model->counts;
    uint64_t needed = counts->global_load_ideal_sectors + counts->global_store_ideal_sectors;
    switch (bound) {
    case BOUND_block_start:
        return model->grid->launch->warps_per_block < 8 ? M_("too few threads a block: starting blocks is the limit")
                                                        : M_("too little work a block: starting blocks is the limit");
    case BOUND_latency: return explain_latency(model);
    case BOUND_dram:
        return wasteful((uint64_t)(model->footprint.read_in_pairs + model->footprint.written), needed)
                   ? M_("scattered accesses: memory moves whole sectors, and little of each is used")
                   : M_("memory bandwidth: the data moves about as fast as this GPU can move it");
    case BOUND_l2: return explain_l2(model);
    case BOUND_l1: return explain_l1(model);
    case BOUND_constant: return M_("lanes read different constants: constant memory serves one address at a time");
    case BOUND_issue: return explain_issue(model);
    case BOUND_fp64: return M_("arithmetic in double: this GPU has fewer units for it than for float");
    case BOUND_tensor: return M_("matrix products: the tensor cores are the limit");
    case BOUND_special: return M_("divisions, roots, sines or conversions: the few units for those are the limit");
    case BOUND_atomics: return M_("many atomics on few addresses: they run one after another");
    case BOUND_same_address_stores:
        return M_("many threads write the same few addresses: their stores wait for each other");
    case BOUND_locks: return M_("a lock or a compare-and-swap loop: threads get through one at a time");
    case BOUND_chain: return M_("a chain of waits: each block must wait for another before the next can go on");
    case BOUND_link: return M_("the data is in the host's memory: the link to the host is the limit");
    case BOUND_COUNT: break;
    }
    return "";
}

void model_limit(const Model *model, Bound bound, double launch_share, Text *words) {
    if (launch_share > 0.5)
        text_add(words, M_("too little work: the launch itself takes most of the time"));
    else if (launch_share < 0.2)
        text_add(words, explain(model, bound));
    else
        text_format(words, M_("%s; and the launch itself takes %.0f%% of the time"), explain(model, bound),
                    100 * launch_share);
}
