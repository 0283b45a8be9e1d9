#include "lab/own_run.h"

static const LaunchRecord *first_launch(const Launches *launches, const CaptureSummary *capture) {
    const LaunchRecord wanted = {.kernel = capture->kernel, .grid = capture->grid, .block = capture->block};
    for (size_t i = 0; i < launches->count; i++)
        if (!launches->items[i].depth && launch_is_like(&launches->items[i], &wanted))
            return &launches->items[i];
    return NULL;
}

static bool runs_line(const LaunchRecord *launch, const Finding *finding) {
    for (size_t i = 0; i < launch->lines.count; i++)
        if (launch->lines.items[i].line == finding->line && text_is(launch->lines.items[i].file, finding->file))
            return true;
    return false;
}

// A finding names a line and no launch. So it is this launch's only if no other kind of launch may have run that line.
static bool is_found_in(const Launches *launches, const LaunchRecord *launch, const Finding *finding) {
    bool is_its_own = runs_line(launch, finding);
    for (size_t i = 0; is_its_own && i < launches->count; i++) {
        const LaunchRecord *other = &launches->items[i];
        is_its_own =
            launch_is_like(other, launch) || !(text_is(other->kernel, launch->kernel) || runs_line(other, finding));
    }
    return is_its_own;
}

// On the simulator a launch that faults has no lines, and is the only one with no time. NULL if it is not that one.
static const Finding *fault_of(const Result *program, const LaunchRecord *launch) {
    const Launches *launches = &program->launches;
    for (const LaunchRecord *other = launches->items; other < launches->items + launches->count; other++)
        if (!other->depth && (other->activity.time_us > 0) == (other == launch))
            return NULL;
    return program->simulated ? findings_of_kind(&program->findings, "out-of-bounds misaligned assert bad-call hang")
                              : NULL;
}

void own_run_lend(const Result *program, const CaptureSummary *capture, Result *row) {
    bool lacks_figures = row->state == RESULT_DONE && row->verdict == VERDICT_CORRECT && !row->launches.count;
    const LaunchRecord *launch = lacks_figures ? first_launch(&program->launches, capture) : NULL;
    if (!launch)
        return;
    launches_add(&row->launches, launch);
    row->time = row->time_low = row->time_high = launch->activity.time_us;
    row->repeats = !row->simulated;
    const Finding *fault = fault_of(program, launch);
    if (fault)
        findings_append(&row->findings, fault);
    for (int i = 0; i < findings_total(&program->findings); i++)
        if (is_found_in(&program->launches, launch, &program->findings.items[i]))
            findings_append(&row->findings, &program->findings.items[i]);
    if (!row->simulated)
        text_add(&row->message, "\n" M_("The simulator has not looked for mistakes in it."));
    if (!row->findings.count)
        return;
    row->verdict = fault ? VERDICT_ERROR : VERDICT_WRONG;
    row->exit_code = ERROR_RUN;
}
