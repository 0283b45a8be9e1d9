#include "analysis/analysis.h"
#include "sanitizer/children.h"
#include "sim/warp.h"

static void study_program(Analysis *analysis, const SimProgram *program) {
    analysis->sites = sites_of(program);
    analysis->has_fences = false;
    for (int i = 0; i < program->insn_count; i++)
        analysis->has_fences |= program->code[i].run == op_fence;
    for (uint32_t i = 0; i < program->site_count; i++)
        analysis->has_fences |= analysis->sites[i].releases;
}

// The first observer of every grid. It makes the entry that the others fill in, and finds what several of them need.
static void *list_grid(void *context, const Launch *launch) {
    Analysis *analysis = context;
    const AnalysisOptions *options = analysis->options;
    const char *symbol = launch->program->kernel->ptx->name;
    LaunchRecord grid = {.kernel = symbol,
                         .grid = launch->grid,
                         .block = launch->block,
                         .shared_bytes = (uint64_t)launch->program->static_shared + launch->dynamic_shared,
                         .depth = launch->tree->depth,
                         .registers =
                             options->counts && options->registers ? options->registers(options->context, symbol) : 0};
    analysis->grid = launches_add(&analysis->analysed->grids, &grid);
    if (options->checks || options->touches)
        study_program(analysis, launch->program);
    return NULL;
}

static bool undisturbed(void *context) {
    const AnalysisOptions *options = ((const Analysis *)context)->options;
    return options->undisturbed(options->context);
}

// A read that races with a write may come first in this run. Then the race is the cause.
static bool follows_from_race(const Findings *findings, const Finding *finding) {
    for (int i = 0; text_is(finding->kind, "uninitialized") && i < findings->count; i++) {
        const Finding *race = &findings->items[i];
        if (text_is(race->kind, "race") && text_is(race->buffer, finding->buffer) && race->line != race->other_line &&
            (race->line == finding->line || race->other_line == finding->line))
            return true;
    }
    return false;
}

bool analysis_launch(const DeviceLaunch *launch, const AnalysisOptions *options, Control *control, Analysed *analysed,
                     Error *error) {
    static const SimObserver lister = {.grid_begin = list_grid};
    Analysis analysis = {.options = options, .analysed = analysed};
    Findings findings = {0};
    SimRun run = {.control = control,
                  .findings = &findings,
                  .one_core = options->variables != NULL,
                  .lock_step = options->lock_step,
                  .grid_workspace = options->grid_workspace,
                  .undisturbed = options->undisturbed ? undisturbed : NULL,
                  .context = &analysis};
    run.observers[run.observer_count++] = &lister;
    if (launch->sample)
        run.observers[run.observer_count++] = launch->sample->observer;
    if (options->counts)
        run.observers[run.observer_count++] = &counters_observer;
    if (options->checks) {
        run.observers[run.observer_count++] = &races_observer;
        run.observers[run.observer_count++] = &unwritten_observer;
        run.observers[run.observer_count++] = &divergence_observer;
        run.observers[run.observer_count++] = &masks_observer;
        run.observers[run.observer_count++] = &accumulators_observer;
        run.observers[run.observer_count++] = &aliasing_observer;
        run.observers[run.observer_count++] = &children_observer;
        run.observers[run.observer_count++] = &dynamic_shared_observer;
    }
    if (options->checks && options->threads)
        run.observers[run.observer_count++] = &threads_observer;
    if (options->variables)
        run.observers[run.observer_count++] = &variables_observer;
    if (options->touches)
        run.observers[run.observer_count++] = &touches_observer;
    if (options->reach)
        run.observers[run.observer_count++] = &reach_observer;
    if (options->spectator)
        run.observers[run.observer_count++] = options->spectator;

    bool ok = sim_launch(launch, &run, error);
    children_finish(&analysis, ok);
    // The example of a fault that several launches commit comes from the first.
    for (int i = 0; i < findings_total(&findings); i++) {
        findings.items[i].rank = 0;
        if (!follows_from_race(&findings, &findings.items[i]))
            findings_add(&analysed->findings, &findings.items[i]);
    }
    findings_free(&findings);
    if (options->variables && options->variables->steps < 0)
        return FAIL(error, ERROR_STOPPED, "stopped");
    return ok;
}

void analysed_free(Analysed *analysed) {
    launches_free(&analysed->grids);
    findings_free(&analysed->findings);
    *analysed = (Analysed){0};
}
