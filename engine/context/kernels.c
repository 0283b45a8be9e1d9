#include "context/context.h"
#include "device/occupancy.h"

#include <math.h>

// A kernel's later launches are reported in less detail, which would be most of a long report.
enum { GRIDS_IN_FULL = 4, GRIDS_WITH_ALL_COUNTERS = 1000 };

// So many warps keep an SM's arithmetic busy, though it holds more.
enum { WARPS_THAT_FILL = 16, SECTOR_BYTES = 32 };

typedef struct {
    Context *context;
    const SimProgram *program;
    const Stream *stream;
} Running;

static int registers_of(void *state, const char *symbol) {
    const Running *running = state;
    return kernel_beside(running->context, running->program, symbol)->registers;
}

static bool undisturbed(void *state) {
    return queue_runs_only(((const Running *)state)->stream);
}

bool context_run(Context *context, const DeviceLaunch *launch, const Stream *stream, AnalysisOptions options,
                 Control *control, Analysed *analysed, Error *error) {
    options.registers = registers_of;
    options.undisturbed = stream ? undisturbed : NULL;
    options.context = &(Running){context, launch->kernel.handle, stream};
    Error failure;
    if (launch->cooperative && !sim_allocate_workspace(&context->sim, &options.grid_workspace, &failure))
        context_fail(context, &failure, false);
    bool ok = options.reach && !context->options.analyses_repeats
                  ? repeats_launch(&context->repeats, launch, &options, control, analysed, error)
                  : analysis_launch(launch, &options, control, analysed, error);
    if (options.grid_workspace)
        memory_release(&context->sim.memory, options.grid_workspace);
    return ok;
}

// How much of the GPU a launch keeps from others: of its room for resident blocks, of its arithmetic, or of its
// bandwidth.
static double share_of(const DeviceFacts *facts, const DeviceLaunch *launch, const LaunchRecord *grid) {
    const KernelNeeds *needs = &launch->kernel.needs;
    int threads = (int)shape_volume(launch->block), warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
    double blocks = (double)shape_volume(launch->grid) / facts->multiprocessors,
           most_resident = occupancy_of(facts, threads, needs->registers, needs->static_shared + launch->shared).blocks,
           sectors = (double)(grid->counters->global_load_sectors + grid->counters->global_store_sectors);
    return fmax(fmax(blocks / most_resident, blocks * warps / WARPS_THAT_FILL),
                sectors * SECTOR_BYTES / (facts->speeds.l2_gbs * 1e3 * grid->activity.time_us));
}

static void shorten(LaunchRecord *grid, uint64_t earlier, Pool *pool) {
    if (earlier >= GRIDS_IN_FULL) {
        grid->lines = (CountedLines){0};
        grid->instructions = grid->bounds_us = (Amounts){0};
    }
    if (earlier >= GRIDS_WITH_ALL_COUNTERS) {
        Counters fewer = counters_main(grid->counters);
        grid->counters = pool_share(pool, &fewer, sizeof fewer);
    }
}

static void fill_step(const Stream *stream, const DeviceLaunch *launch, Launches *grids, Step *step) {
    bool timed = grids->count > 0;
    for (size_t i = 0; i < grids->count; i++) {
        LaunchRecord *grid = &grids->items[i];
        Kernel *kernel = kernel_beside(stream->context, launch->kernel.handle, grid->kernel);
        shorten(grid, kernel->grid_count++, &grids->pool);
        grid->activity.stream = stream->number;
        timed &= grid->activity.time_us > 0;
    }
    step->launches = launches_copy(grids); // without what was cut, since many steps may wait for an earlier one
    step->microseconds = timed ? launches_time(grids) : -1;
    step->share = timed && grids->count == 1 ? share_of(&stream->context->sim.facts, launch, grids->items) : 1;
}

static void note_refused_children(Context *context) {
    uint64_t count = atomic_exchange(&context->sim.refused_children, 0);
    if (count)
        context_record(context, "note",
                       json_format(M_("%s launches from a kernel were refused, because %s were pending already. Raise "
                                      "cudaLimitDevRuntimePendingLaunchCount"),
                                   label_count(count).text, label_count((uint64_t)context->sim.most_pending).text));
}

static void leave_library(Finding *finding, const void *site) {
    finding_leave_library(finding, *(const int *)site, *(const int *)site);
}

void kernel_run(Work *work, Stream *stream) {
    const QueuedLaunch *queued = work->details;
    Context *context = stream->context;
    if (context->options.skips_kernels)
        return;
    bool is_followed = work->may_overlap || work->may_meet_host;
    Touches touches = {.drops_values = !work->may_overlap};
    Reach reach = {0};
    AnalysisOptions options = {.checks = context->options.analyses,
                               .counts = queued->counts,
                               .threads = context->options.graded,
                               .lock_step = context->options.lock_step,
                               .touches = is_followed ? &touches : NULL,
                               .reach = context->options.analyses || queued->counts ? &reach : NULL,
                               .garbage = &context->garbage};
    Analysed analysed = {0};
    Error error;
    if (queued->captured_as)
        context_capture(queued->kernel, &queued->launch, queued->captured_as);
    stream->control.kernels_since = clock_seconds();
    bool ok = context_run(context, &queued->launch, stream, options, &stream->control, &analysed, &error), told = false;
    stream->control.kernels_since = 0;
    stream->control.launches++;
    note_refused_children(context);
    fill_step(stream, &queued->launch, &analysed.grids, work->step);
    for (int i = 0; i < findings_total(&analysed.findings); i++) {
        pointer_explain_freed(context, &analysed.findings.items[i]);
        finding_leave_library(&analysed.findings.items[i], queued->site, queued->site);
        overlaps_record(context, &analysed.findings.items[i]);
        told |= !ok && error.finding && text_is(error.finding, analysed.findings.items[i].kind);
    }
    analysed_free(&analysed);
    if (queued->site)
        garbage_revise(&context->garbage, queued->launch.kernel.handle, leave_library, &queued->site);
    if (context->options.analyses)
        buffer_log_kernel(context, work, &reach);
    arena_free(&reach.arena);
    if (is_followed)
        overlaps_check(work, stream, (WorkDone){.what = M_("a kernel"), .site = queued->site}, &touches);
    if (ok)
        return;
    // The fault may end the program, whose report is to list this launch all the same.
    pthread_mutex_lock(&context->lock);
    timeline_done(context, work->step);
    work->step = NULL;
    pthread_mutex_unlock(&context->lock);
    context_fail(context, &error, told);
}
