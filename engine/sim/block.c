#include "sim/block.h"
#include "sim/barrier.h"
#include "sim/cluster.h"
#include "sim/warp.h"

#include <stdlib.h>

enum { MOST_WARPS_PER_MULTIPROCESSOR = 64 };

static uint64_t parameter_value(const Launch *launch, const Preset *preset) {
    uint64_t bits = 0;
    unsigned size = ptx_type_size(preset->type), unused = 64 - 8 * size;
    memcpy(&bits, launch->parameters + preset->value, size);
    return ptx_type_kind(preset->type) == 's' ? (uint64_t)((int64_t)(bits << unused) >> unused) : bits;
}

static uint64_t preset_value(const Launch *launch, const Warp *warp, const Preset *preset, int lane) {
    uint64_t multiprocessors = (uint64_t)launch->sim->facts.multiprocessors, own_bit = 1ULL << lane;
    switch (preset->kind) {
    case PRESET_CONSTANT: return preset->value;
    case PRESET_PARAMETER: return parameter_value(launch, preset);
    case PRESET_WORKSPACE: return launch->tree->depth ? 0 : (uint32_t)(launch->run->grid_workspace >> preset->value);
    case PRESET_tid:
        return (uint64_t)shape_coordinates(launch->block, (uint64_t)warp->index * WARP_SIZE + (uint64_t)lane)
            .axis[preset->value];
    case PRESET_ntid: return (uint64_t)launch->block.axis[preset->value];
    case PRESET_nctaid: return (uint64_t)launch->grid.axis[preset->value];
    case PRESET_laneid: return (uint64_t)lane;
    case PRESET_nwarpid: return MOST_WARPS_PER_MULTIPROCESSOR;
    case PRESET_nsmid: return multiprocessors;
    case PRESET_gridid: return launch->id;
    case PRESET_lanemask_eq: return own_bit;
    case PRESET_lanemask_lt: return own_bit - 1;
    case PRESET_lanemask_le: return 2 * own_bit - 1;
    case PRESET_lanemask_gt: return ~(2 * own_bit - 1);
    case PRESET_lanemask_ge: return ~(own_bit - 1);
    case PRESET_dynamic_smem_size: return launch->dynamic_shared;
    case PRESET_total_smem_size: return launch->shared_bytes;
    case PRESET_cluster_nctaid: return (uint64_t)launch->cluster.axis[preset->value];
    case PRESET_nclusterid: return (uint64_t)(launch->grid.axis[preset->value] / launch->cluster.axis[preset->value]);
    case PRESET_cluster_nctarank: return launch->cluster_size;
    case PRESET_is_explicit_cluster: return launch->names_cluster;
    case PRESET_cluster_ctaid: return warp->block->id[preset->value] % (uint64_t)launch->cluster.axis[preset->value];
    case PRESET_clusterid: return warp->block->id[preset->value] / (uint64_t)launch->cluster.axis[preset->value];
    case PRESET_cluster_ctarank: return warp->block->rank;
    case PRESET_ctaid: return warp->block->id[preset->value];
    case PRESET_smid: return warp->block->index % multiprocessors;
    case PRESET_warpid: {
        uint64_t slot = warp->block->index / multiprocessors % (uint64_t)launch->blocks_per_multiprocessor;
        return slot * (uint64_t)launch->warps_per_block + (uint64_t)warp->index;
    }
    }
    return 0;
}

static void fill_preset(const Launch *launch, Warp *warp, const Preset *preset) {
    EACH_LANE(lane) {
        uint64_t value = preset_value(launch, warp, preset, lane);
        if (preset->type == PTX_pred)
            *row32(warp, preset->row) = value ? ALL_LANES : 0;
        else if (ptx_type_size(preset->type) == 8)
            row64(warp, preset->row)[lane] = value;
        else
            row32(warp, preset->row)[lane] = (uint32_t)value;
    }
}

static void reset_stacks(Warp *warp, const SimProgram *program) {
    EACH_LANE(lane) {
        warp->stack_top[lane] = program->kernel->frame_size;
        row64(warp, ROW_FRAME)[lane] = 0;
        if (warp->calls)
            warp->calls[lane].length = 0;
    }
}

Block *block_create(Executor *executor) {
    const Launch *launch = executor->launch;
    const SimProgram *program = launch->program;
    Block *block = must(calloc(1, sizeof *block));
    block->slot = executor->slot_count++;
    block->warps = must(calloc((size_t)launch->warps_per_block, sizeof(Warp)));
    block->shared = must(aligned_alloc(64, ROUND_UP((size_t)launch->shared_bytes + 1, 64)));
    for (int i = 0; i < launch->warps_per_block; i++) {
        Warp *warp = &block->warps[i];
        *warp = (Warp){
            .block = block, .executor = executor, .index = i, .place = block->slot * launch->warps_per_block + i};
        warp->rows = memset(must(aligned_alloc(128, program->row_bytes)), 0, program->row_bytes);
        warp->stacks = must(calloc(WARP_SIZE, launch->stack_bytes + 1U));
        *row32(warp, ROW_TRUE) = ALL_LANES;
        for (int preset = 0; preset < program->preset_count; preset++)
            fill_preset(launch, warp, &program->presets[preset]);
        for (const Insn *const *insn = program->hoisted; insn < program->hoisted + program->hoisted_count; insn++)
            (*insn)->run(warp, *insn, ALL_LANES);
        reset_stacks(warp, program);
    }
    return block;
}

void block_destroy(Block *block, const Launch *launch) {
    for (Warp *warp = block->warps; warp < block->warps + launch->warps_per_block; warp++) {
        for (int lane = 0; warp->calls && lane < WARP_SIZE; lane++)
            text_free(&warp->calls[lane]);
        free(warp->calls);
        free(warp->stacks);
        free(warp->rows);
    }
    free(block->shared);
    free(block->warps);
    free(block);
}

VECTORISED void block_start(Block *block, const Launch *launch, uint64_t index) {
    const SimProgram *program = launch->program;
    block->index = index;
    Shape id = shape_coordinates(launch->grid, index);
    for (int axis = 0; axis < 3; axis++)
        block->id[axis] = (uint32_t)id.axis[axis];
    block->live_warps = launch->warps_per_block;
    block->deaths = 0;
    block->corrupted = block->awaits_cluster = false;
    // What the last block left must not make a kernel look right that reads shared memory too early.
    memset(block->shared, SHARED_POISON, launch->shared_bytes);
    memset(block->shared + program->reserved_shared.offset, 0, program->reserved_shared.size);
    int64_t threads = shape_volume(launch->block);
    const Insn *entry = launch->watcher_count ? program->code : insn_after_leap(program->code);
    Warp *const warps = block->warps, *const end = warps + launch->warps_per_block;
    const int fuel = warps->executor->fuel;
    for (Warp *warp = warps; warp < end; warp++, threads -= WARP_SIZE) {
        warp->live = threads >= WARP_SIZE ? ALL_LANES : (1U << threads) - 1;
        warp->paths[0] = (Path){.at = entry, .lanes = warp->live};
        warp->path_count = 1;
        warp->exchanging = warp->dying = 0;
        warp->fuel = fuel;
        warp->clock_read = 0;
        warp->traced = warp->trace_asked = warp->polled = warp->polled_on_this_fuel = warp->polled_since_clock = false;
        if (block->barriers_in_use)
            memset(warp->arrived, 0, sizeof warp->arrived);
        warp->arrived[CLUSTER_BARRIER] = 0;
        if (warp->calls)
            reset_stacks(warp, program);
    }
    for (int i = 0; i < program->block_preset_count; i++) {
        const Preset preset = program->block_presets[i];
        uint32_t value = (uint32_t)preset_value(launch, block->warps, &preset, 0);
        for (Warp *warp = warps; warp < end; warp++) {
            uint32_t *row = row32(warp, preset.row);
            ALL_AT_ONCE(lane)
                row[lane] = value;
            value += preset.kind == PRESET_warpid;
        }
    }
    block->barriers_in_use = 0;
}

Turn block_run(Block *leader, const Launch *launch) {
    for (;;) {
        Turn outcome = TURN_BLOCKED;
        bool released = false, is_live = false;
        for (Block *block = leader; block && block->leader == leader; block = block->next) {
            Turn turn = warps_run(block->warps + block->first_warp, launch->warps_per_block - block->first_warp);
            if (block->first_warp && turn == TURN_BLOCKED) // the warps before may be able to go on
                turn = TURN_PAUSED;
            block->first_warp = 0;
            if (turn == TURN_FAULTED)
                return turn;
            if (!block->live_warps)
                continue;
            is_live = true;
            outcome = turn > outcome ? turn : outcome;
            released |= block->barriers_in_use && barrier_release(block, launch->warps_per_block);
        }
        if (!is_live)
            return TURN_BLOCKED;
        released |= leader->awaits_cluster && cluster_release(leader, launch);
        if (outcome != TURN_BLOCKED)
            return outcome;
        if (released)
            continue;
        for (Block *block = leader; block && block->leader == leader; block = block->next)
            barrier_report_deadlock(block, launch->warps_per_block);
        return TURN_BLOCKED;
    }
}
