#include "sim/launch.h"
#include "base/parallel.h"
#include "device/occupancy.h"
#include "sim/atomic.h"
#include "sim/block.h"
#include "sim/child.h"
#include "sim/cluster.h"
#include "sim/fault.h"
#include "sim/hang.h"
#include "sim/route.h"
#include "sim/saved_block.h"

#include <sched.h>
#include <stdlib.h>

enum { WARPS_PER_CLAIM = 512, CLAIMS_PER_THREAD = 16, BLOCKS_PER_REPORT = 32 };

// How long spinning blocks keep a core to themselves: while nothing that they look at changes, and at most.
static const double QUIET_SECONDS = 100e-6, PATIENT_SECONDS = 50e-3;

// After a fault: how long the other threads are counted, and how long survivors may spin, perhaps for the dead.
static const double COUNTING_SECONDS = 2, MOURNING_SECONDS = 0.25;

typedef struct {
    Executor executor;
    HangWatch watch;
    Block *running, *spare;
    int running_count;
    bool full;          // it could not take on another block when it last tried
    uint64_t next, end; // claimed and not yet started
    uint64_t finished;  // and not yet reported
    double spinning_since, quiet_since;
    double counting_since; // when it learnt of a fault
} Core;

static bool starts_all_at_once(const Launch *launch) {
    return launch->run->all_at_once && !launch->tree->depth;
}

static bool start_cluster(Core *core) {
    Launch *launch = core->executor.launch;
    if (core->next == core->end) {
        launch->control->done += core->finished;
        core->finished = 0;
        if (launch->next_block >= launch->blocks_to_run)
            return false;
        uint64_t first = atomic_fetch_add(&launch->next_block, launch->blocks_per_claim);
        if (first >= launch->blocks_to_run)
            return false;
        core->next = first;
        core->end = first + launch->blocks_per_claim < launch->blocks_to_run ? first + launch->blocks_per_claim
                                                                             : launch->blocks_to_run;
    }
    // The cluster that starts last runs first.
    const uint64_t place =
        starts_all_at_once(launch) ? launch->blocks_to_run - launch->cluster_size - core->next : core->next;
    for (uint32_t rank = (uint32_t)launch->cluster_size; rank-- > 0;) {
        Block *block = core->spare ? core->spare : block_create(&core->executor);
        core->spare = block->next;
        block->next = core->running;
        block->rank = rank;
        core->running = block;
        SampledBlock chosen = launch->sample
                                  ? launch->sample->blocks[place + rank]
                                  : (SampledBlock){cluster_block_index(launch->grid, launch->cluster, place + rank), 1};
        block->weight = chosen.weight;
        block_start(block, launch, chosen.index);
        observers_begin_block(&core->executor, block);
    }
    Block *member = core->running;
    for (uint64_t i = 0; i < launch->cluster_size; i++, member = member->next)
        member->leader = core->running;
    if (launch->run->resumed && !launch->tree->depth)
        saved_block_restore(launch->run->resumed, core->running);
    core->next += launch->cluster_size;
    core->running_count++;
    core->full = false;
    hang_note_start(&core->watch);
    core->spinning_since = 0;
    return true;
}

static bool has_blocks_left(const Core *core) {
    return core->next < core->end || core->executor.launch->next_block < core->executor.launch->blocks_to_run;
}

// `resident` counts one cluster for each core that has work, and every one that a core has taken on besides.
static void make_room_for_spinners(Core *core) {
    Launch *launch = core->executor.launch;
    double now = clock_seconds();
    if (core->spinning_since == 0)
        core->spinning_since = core->quiet_since = now;
    if (core->executor.saw_change)
        core->quiet_since = now;
    core->executor.saw_change = false;
    if (now - core->quiet_since < QUIET_SECONDS && now - core->spinning_since < PATIENT_SECONDS)
        return;
    // Batches grow, or the thousands of blocks of a grid that waits for all of them would take a round each.
    int batch = now - core->watch.stalled_since > PATIENT_SECONDS ? 1 + core->running_count / 2 : 1;
    for (; batch > 0; batch--) {
        if (launch->resident++ >= launch->most_resident / (int)launch->cluster_size || !start_cluster(core)) {
            launch->resident--;
            core->full = true;
            sched_yield();
            return;
        }
    }
}

// Gives each running block a turn.
static Turn run_round(Core *core) {
    Launch *launch = core->executor.launch;
    Turn outcome = TURN_BLOCKED;
    for (Block **link = &core->running; *link && outcome != TURN_FAULTED;) {
        Turn turn = block_run(*link, launch);
        outcome = turn > outcome ? turn : outcome;
        for (uint64_t i = 0; turn != TURN_BLOCKED && i < launch->cluster_size; i++)
            link = &(*link)->next;
        if (turn != TURN_BLOCKED)
            continue;
        for (uint64_t i = 0; i < launch->cluster_size; i++) {
            Block *block = *link;
            OBSERVE(&core->executor, block_end, block);
            *link = block->next;
            block->next = core->spare;
            core->spare = block;
            core->finished++;
        }
        core->running_count--;
        core->full = false;
        hang_note_finish(&core->watch);
        core->spinning_since = 0;
        if (core->running)
            launch->resident--;
    }
    // Slow blocks are reported one by one. Even of those that take one turn, a whole claim can outlast a time-out.
    if (core->finished >= (outcome == TURN_BLOCKED ? BLOCKS_PER_REPORT : 1)) {
        launch->control->done += core->finished;
        core->finished = 0;
    }
    return outcome;
}

static bool has_counted_enough(Core *core, Turn turn) {
    double now = clock_seconds();
    observers_mute(&core->executor);
    if (core->counting_since == 0)
        core->counting_since = now;
    return now - core->counting_since > COUNTING_SECONDS || (turn == TURN_SPINNING && core->watch.stalled_since > 0 &&
                                                             now - core->watch.stalled_since > MOURNING_SECONDS);
}

// Blocks before a faulting one still get their first turn, so that the fault reported is the same from run to run.
static bool must_stop(Core *core, Turn turn) {
    Launch *launch = core->executor.launch;
    if (atomic_load_explicit(&launch->faulted, memory_order_relaxed) && has_counted_enough(core, turn))
        launch->ending = true;
    if (atomic_load_explicit(&launch->ending, memory_order_relaxed) &&
        (turn != TURN_BLOCKED || core->next == core->end))
        return true;
    return control_stopped(launch->control);
}

static void report_stop(Core *core) {
    Launch *launch = core->executor.launch;
    for (Warp *warp = core->running->warps; warp < core->running->warps + launch->warps_per_block; warp++) {
        const Path *looping = NULL;
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            if (path->state <= PATH_YIELDED && (!looping || path->at < looping->at))
                looping = path;
        if (looping) {
            Finding finding =
                warp_finding(warp, MESSAGE_TIME_OUT, looping->at, (uint32_t)__builtin_ctz(looping->lanes));
            FINDING_SAY(&finding, M_("%s was still running here"));
            launch_fail(launch, &finding, warp->block->index, 0);
            return;
        }
    }
}

static void destroy_all(Block *block, const Launch *launch) {
    for (Block *next = NULL; block; block = next) {
        next = block->next;
        block_destroy(block, launch);
    }
}

static void run_core(void *context) {
    Launch *launch = context;
    Core core = {.executor = {.launch = launch}};
    routes_open(&core.executor);
    observers_begin_core(&core.executor);
    hang_begin(&core.watch, &core.executor);
    launch->resident++;
    while (starts_all_at_once(launch) && start_cluster(&core))
        launch->resident += core.running_count > 1;
    while (core.running || start_cluster(&core)) {
        Turn turn = run_round(&core);
        if (turn != TURN_BLOCKED)
            pending_adds_flush(&core.executor.pending_adds);
        if (must_stop(&core, turn))
            break;
        if (turn != TURN_BLOCKED && hang_look(&core.watch, core.running, core.full)) {
            launch->hang_vote.blocks_wait =
                launch->control->done + (uint64_t)launch->most_resident < launch->blocks_to_run;
            launch->hang_vote.hangs = launch->ending = true;
            break;
        }
        if (turn == TURN_SPINNING && !hang_verdict_is_near(&core.watch))
            make_room_for_spinners(&core);
    }
    pending_adds_flush(&core.executor.pending_adds);
    free(core.executor.pending_adds.sums);
    if (!core.running) // blocks that hang stay resident, or another core would start more in their place
        launch->resident--;
    if (core.running || has_blocks_left(&core))
        launch->cut_short = true;
    if (launch->hang_vote.hangs && hang_is_stuck(&core.watch) && !launch->faulted)
        hang_report(&core.watch, core.running);
    else if (core.running && control_stopped(launch->control) && !launch->faulted && !launch->hang_vote.hangs)
        report_stop(&core);
    hang_end(&core.watch);
    faults_hand_in(&core.executor);
    observers_end_core(&core.executor);
    destroy_all(core.running, launch);
    destroy_all(core.spare, launch);
    routes_close(&core.executor);
}

static int64_t clamp(int64_t value, int64_t lowest, int64_t highest) {
    return value < lowest ? lowest : value > highest ? highest : value;
}

// The fault that the launch fails with comes first, and the rest by their threads, however the cores fell.
static int compare_faults(const void *a, const void *b, void *first) {
    const Finding *x = a, *y = b;
    const char *message = ((const Error *)first)->message;
    int order = text_is(y->message, message) - text_is(x->message, message);
    return order ? order : (x->rank > y->rank) - (x->rank < y->rank);
}

static bool conclude(Launch *launch) {
    bool stopped = control_stopped(launch->control) && !launch->faulted && !launch->hang_vote.hangs;
    observers_end_grid(launch, !launch->failed && !stopped);
    if (stopped) {
        if (!launch->failed)
            *launch->error = (Error){0};
        launch->error->kind = ERROR_STOPPED;
    }
    if (launch->faults.count)
        qsort_r(launch->faults.items, (size_t)launch->faults.count, sizeof(Finding), compare_faults, launch->error);
    for (int i = 0; !stopped && launch->run->findings && i < launch->faults.count; i++) {
        launch->faults.items[i].cut_short = launch->faulted && launch->cut_short;
        findings_add(launch->run->findings, &launch->faults.items[i]);
    }
    findings_free(&launch->faults);
    return !launch->failed && !stopped;
}

// Frames of PTX hold arguments that a GPU keeps in registers, so they get more room than the limit says.
static uint32_t room_for_calls(const Sim *sim) {
    enum { LEAST_BYTES = 16 * 1024, TIMES_THE_LIMIT = 4, ALIGN = 64 };
    return (uint32_t)clamp(ROUND_UP((int64_t)TIMES_THE_LIMIT * sim->stack_limit, ALIGN), LEAST_BYTES, INT32_MAX) +
           ALIGN;
}

bool grid_run(const Grid *grid, GridTree *tree, const SimRun *run, Error *error) {
    Control *control = run->control;
    const SimProgram *program = grid->program;
    Sim *sim = program->module->sim;
    Launch launch = {
        .program = program,
        .sim = sim,
        .tree = tree,
        .grid = grid->grid,
        .block = grid->block,
        .block_count = (uint64_t)shape_volume(grid->grid),
        .sample = grid->sample,
        .blocks_to_run = grid->sample ? grid->sample->count : (uint64_t)shape_volume(grid->grid),
        .id = ++sim->launch_count,
        .dynamic_shared = grid->shared,
        .shared_bytes = program->dynamic_shared_offset + grid->shared,
        .stack_bytes = program->kernel->frame_size +
                       (program->callee_frame_bytes ? program->callee_frame_bytes + room_for_calls(sim) : 0),
        .warps_per_block = (int)((shape_volume(grid->block) + WARP_SIZE - 1) / WARP_SIZE),
        .parameters = grid->parameters,
        .run = run,
        .control = control,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .error = error,
    };
    launch.names_cluster = grid->cluster.axis[0] || program->kernel->ptx->cluster[0];
    launch.cluster = shape_volume(grid->cluster) ? grid->cluster : sim_needs(program).cluster;
    launch.cluster = launch.names_cluster ? launch.cluster : (Shape){{1, 1, 1}};
    launch.cluster_size = (uint64_t)shape_volume(launch.cluster);
    if (!limits_check_cluster(launch.grid, launch.cluster, MOST_CLUSTER_BLOCKS, error))
        return false;
    if (launch.cluster_size > 1 && program->shared_count > MOST_CLUSTER_VARIABLES)
        return FAIL(error, ERROR_UNAVAILABLE, "the simulator lacks room for more than %d shared variables in a cluster",
                    MOST_CLUSTER_VARIABLES);
    Occupancy occupancy =
        occupancy_of(&sim->facts, (int)shape_volume(grid->block), grid->registers, launch.shared_bytes);
    launch.blocks_per_multiprocessor = occupancy.blocks > 0 ? occupancy.blocks : 1;
    launch.most_resident = launch.blocks_per_multiprocessor * sim->facts.multiprocessors;
    int64_t threads =
        clamp((int64_t)(launch.blocks_to_run / launch.cluster_size), 1, run->one_core ? 1 : parallel_width());
    launch.blocks_per_claim = (uint64_t)clamp((int64_t)launch.blocks_to_run / (threads * CLAIMS_PER_THREAD), 1,
                                              run->one_core ? 1 : WARPS_PER_CLAIM / launch.warps_per_block);
    launch.blocks_per_claim = ROUND_UP(launch.blocks_per_claim, launch.cluster_size);

    control_begin(control, control->phase, launch.blocks_to_run);
    observers_begin_grid(&launch);
    parallel_run((int)threads, run_core, &launch);
    return conclude(&launch);
}

static bool is_listed(const Findings *findings, const Error *error) {
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].line == error->line && text_is(findings->items[i].kind, error->finding))
            return true;
    return false;
}

// Its layout is cooperative_groups'.
bool sim_allocate_workspace(Sim *sim, uint64_t *address, Error *error) {
    SimRegion region = {.size = 2 * sizeof(uint32_t), .element_size = sizeof(uint32_t), .name = "grid_barrier"};
    const bool ok = memory_allocate(&sim->memory, &region, error);
    *address = region.address;
    return ok;
}

bool sim_launch(const DeviceLaunch *launch, const SimRun *run, Error *error) {
    const SimProgram *program = launch->kernel.handle;
    uint8_t *parameters = must(calloc(1, program->parameter_bytes + sizeof(uint64_t)));
    for (int i = 0; i < program->kernel->ptx->parameter_count; i++)
        memcpy(parameters + program->kernel->slots[i].offset, launch->arguments[i], program->kernel->slots[i].size);
    Grid grid = {program,         launch->grid,
                 launch->block,   (uint32_t)launch->shared,
                 parameters,      launch->kernel.needs.registers,
                 launch->cluster, launch->sample};
    bool ok = grid_tree_run(&grid, run, error);
    if (!ok && error->kind == ERROR_RUN && error->finding && run->findings && !is_listed(run->findings, error)) {
        Finding fault = finding_of_error(error);
        findings_add(run->findings, &fault);
    }
    free(parameters);
    return ok;
}
