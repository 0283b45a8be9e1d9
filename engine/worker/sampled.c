#include "worker/sampled.h"

#include "worker/replay.h"
#include "worker/sampled_check.h"
#include "worker/sampled_replay.h"

#include <math.h>

enum { FEWEST_BLOCKS = 16, MOST_SAMPLED = 1024, CORES = 2 };

// The work is counted and not timed, so that the same job is sampled in the same way on every machine. These are
// nanoseconds on one usual core: for a byte of the buffers, to make and to check it; for a full run that is quick
// enough; for a sample; and for a full run that is worth waiting for where the sample leaves a doubt.
static const double BYTE_COST = 2, QUICK = CORES * 0.6e9, SAMPLE = CORES * 0.1e9, BEARABLE = CORES * 20e9;
static const double SLOW_REFERENCE = CORES * 3e9; // it runs only once for all variants

bool sampled_is_asked(const Execution *e) {
    const Job *job = e->job;
    return json_is_true(json_object_get(job->message, "may_sample")) && e->device->ops->analyser && !job->no_analysis &&
           !job->graded && !job->bare &&
           (job->replay ? !picture_job_is_asked(job)
                        : !picture_job_needs_all_blocks(job) && sampled_check_is_possible(job)) &&
           job->steps[job->step_count - 1].kind == STEP_LAUNCH &&
           shape_volume(sparse_launch(job)->grid) >= FEWEST_BLOCKS && room_check_device(e->device, job, 0, &(Error){0});
}

// Of a block in the middle of the grid. One that faults counts as far as it has got.
static double block_cost(Execution *e, bool *is_in_place) {
    const Shape grid = sparse_launch(e->job)->grid;
    SampledBlock middle = {shape_index(grid, (Shape){{grid.axis[0] / 2, grid.axis[1] / 2, grid.axis[2] / 2}}), 1};
    Sparse sparse;
    control_begin(e->control, PHASE_RUNNING, 0);
    e->control->kernels_since = clock_seconds();
    if (sparse_open(&sparse, e->device, e->job, &(Error){0}))
        sparse_run(&sparse, (BlockSample){&middle, 1, NULL, NULL}, &(Error){0});
    e->control->kernels_since = 0;
    double cost = sparse.nanoseconds;
    *is_in_place = sparse.is_in_place;
    sparse_close(&sparse);
    return cost;
}

static void describe(const Sparse *sparse, const SampledComparison *comparison, Text *words) {
    const Array got = sparse_output(sparse);
    Arena arena = {0};
    if (!comparison->wrong)
        text_format(words, M_("Of the %s elements, %s were checked, and they match the reference."),
                    label_count(array_count(&got)).text, label_count(comparison->checked).text);
    else if (comparison->first_wrong % got.pitch >= got.columns)
        text_format(words, M_("The padding between rows was written, first at %s."),
                    comparison_element(&arena, &got, comparison->first_wrong));
    else
        text_format(words, M_("Of the %s elements, %s were checked, and %s of those differ: first %s."),
                    label_count(array_count(&got)).text, label_count(comparison->checked).text,
                    label_count(comparison->wrong).text,
                    comparison_values(&arena, &got, comparison->expected, comparison->first_wrong));
    arena_free(&arena);
}

// By the whole grid, if its blocks are like those of the sample. What two of those both write counts once.
static uint64_t written_bytes(const Sparse *sparse) {
    uint64_t sum = 0, distinct = touches_runs(&sparse->written, ACCESS_WRITE).bytes;
    for (int i = 0; i < sparse->write_count; i++)
        sum += sparse->writes[i].bytes;
    return distinct < sum ? (uint64_t)((double)sparse->scaled_bytes * (double)distinct / (double)sum)
                          : sparse->scaled_bytes;
}

// No sample shows an element that no block writes. But the blocks must together write just as many as there are.
// False if a full run should decide.
static bool judge(Execution *e, const Sparse *sparse, double full_cost) {
    Outcome *outcome = e->outcome;
    if (e->job->unchecked)
        return outcome_leave_unchecked(outcome);
    const Array got = sparse_output(sparse);
    const uint64_t written = written_bytes(sparse) / element_size(got.type);
    SampledComparison comparison;
    control_begin(e->control, PHASE_CHECKING, 0);
    if (!sampled_check(sparse, e->store, e->control, &comparison))
        return false;
    outcome->is_doubted = !comparison.wrong && written != array_count(&got);
    if (outcome->is_doubted && full_cost < BEARABLE &&
        full_cost + sampled_check_reference_cost(e->device, e->store, e->job, e->control) < BEARABLE) {
        outcome->is_doubted = false;
        return false;
    }
    outcome->correct = !comparison.wrong;
    outcome->unchecked = outcome->is_doubted;
    describe(sparse, &comparison, &outcome->message);
    if (outcome->is_doubted)
        text_format(&outcome->message, " " M_("But if the other blocks are like these, the grid writes %s elements."),
                    label_count(written).text);
    return true;
}

static void label(Execution *e, const BlockSample *sample) {
    for (size_t i = 0; i < e->analysis.launches.count; i++)
        e->analysis.launches.items[i].sampled = true;
    for (int i = 0; i < findings_total(&e->analysis.findings); i++)
        e->analysis.findings.items[i].cut_short = true;
    Text *message = &e->outcome->message;
    text_format(message,
                "%s" M_("Sampled: %s of the %s blocks ran, and the counters and the time are scaled from those."),
                message->length && message->data[message->length - 1] != '\n' ? "\n" : "",
                label_count(sample->count).text, label_count((uint64_t)shape_volume(sparse_launch(e->job)->grid)).text);
}

static bool conclude(Execution *e, Sparse *sparse, const BlockSample *sample, bool stands) {
    if (stands) {
        label(e, sample);
    } else {
        launches_free(&e->analysis.launches);
        findings_free(&e->analysis.findings);
    }
    sparse_close(sparse);
    return stands;
}

bool sampled_run(Execution *e, bool *ok) {
    Job *job = e->job;
    if (!sparse_fits(job))
        return false;
    const Shape grid = sparse_launch(job)->grid;
    double each = block_cost(e, &(bool){0}), full_cost = each * (double)shape_volume(grid);
    for (int i = 0; i < job->buffer_count; i++)
        full_cost += BYTE_COST * (double)job->buffers[i].on_device.size;
    BlockSample sample = sample_choose(&job->arena, grid, (uint64_t)fmin(MOST_SAMPLED, SAMPLE / fmax(each, 1)));
    if (full_cost < QUICK || 2 * sample.count > (uint64_t)shape_volume(grid)) {
        // A plain reference can take a hundred times as long as the kernel that it judges.
        if (sampled_check_reference_cost(e->device, e->store, job, e->control) < SLOW_REFERENCE)
            return false;
        sample = sample_choose(&job->arena, grid, (uint64_t)fmin((double)sample.count, (double)shape_volume(grid) / 2));
    }
    picture_job_add_block(job, &sample);
    Sparse sparse;
    bool stands = sparse_open(&sparse, e->device, job, e->error);
    sparse_attach(&sparse, &sample);
    if (stands && picture_job_is_asked(job)) {
        *ok = picture_job_run(e->device, e->store, job, NULL, e->control, e->outcome);
    } else if (stands) {
        *ok = execution_run(e);
        stands = !*ok || job->variables.steps || (judge(e, &sparse, full_cost) && execution_measure(e));
    }
    return conclude(e, &sparse, &sample, stands);
}

static bool restore(Execution *e, bool is_in_place) {
    for (int i = 0; i < e->job->buffer_count; i++)
        e->job->buffers[i].is_changed = is_in_place;
    return replay_restore(e->device, e->job, e->error);
}

// The program has run this work whole, so a full run is always worth waiting for where the sample leaves a doubt. With
// FEWEST_BLOCKS the sample has neighbours, which show blocks that overlap.
static bool sample_replay(Execution *e, bool *ok) {
    const Shape grid = sparse_launch(e->job)->grid;
    bool is_in_place = false;
    const double each = fmax(block_cost(e, &is_in_place), 1);
    BlockSample sample =
        sample_choose(&e->job->arena, grid, (uint64_t)fmax(FEWEST_BLOCKS, fmin(MOST_SAMPLED, SAMPLE / each)));
    Sparse sparse;
    if (!(*ok = restore(e, is_in_place)) || is_in_place || each * (double)shape_volume(grid) < QUICK ||
        2 * sample.count > (uint64_t)shape_volume(grid) || !sparse_open(&sparse, e->device, e->job, e->error))
        return false;
    sparse_attach(&sparse, &sample);
    *ok = execution_run(e);
    is_in_place = sparse.is_in_place;
    control_begin(e->control, PHASE_CHECKING, 0);
    if (conclude(e, &sparse, &sample,
                 !is_in_place && (!*ok || (sampled_replay_judge(&sparse, e->outcome) && execution_measure(e)))))
        return true;
    *ok = restore(e, is_in_place);
    return false;
}

bool sampled_run_replay(Execution *e, bool *ok) {
    e->job->output = sparse_fits(e->job) ? sampled_replay_output(e->job) : -1;
    bool stands = e->job->output >= 0 && sample_replay(e, ok);
    e->job->output = -1;
    if (stands)
        text_add(&e->outcome->message, "\n"); // remarks follow it
    return stands;
}
