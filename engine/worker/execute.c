#include "worker/execute.h"

#include "base/demangle.h"
#include "worker/debug_job.h"
#include "worker/own_reference.h"
#include "worker/replay.h"
#include "worker/sampled.h"

#include <stdlib.h>

static bool prepare_launches(Execution *e) {
    return launches_prepare(e->device, e->store, e->job, e->control, &e->module, &e->outcome->message, e->error);
}

static bool make_room(Execution *e) {
    uint64_t lacking = store_make_room(e->store, e->device, e->job);
    uint64_t resident = store_resident_bytes(e->store);
    if (room_check(e->device, e->job, lacking, resident, e->error))
        return true;
    store_drop_spare(e->store, e->device);
    return room_check(e->device, e->job, lacking, resident, e->error);
}

static bool allocate_on_host(Array *array, Error *error) {
    array->data = malloc(array_bytes(array));
    return array->data ||
           FAIL(error, ERROR_UNAVAILABLE, "out of memory: the host cannot hold a copy of %s", array->name);
}

// The launches that make inputs run once and leave the job, so that nothing later times, counts or lists them. A
// finding in them would make the inputs unreliable, and ends the job.
static bool run_setup(Execution *e) {
    Job *job = e->job;
    int all = job->step_count, count = 0;
    while (job->steps[count].is_setup)
        count++;
    if (!count)
        return true;
    job->step_count = count;
    bool ok = execution_run(e);
    if (ok && e->analysis.findings.count)
        ok = FAIL(e->error, ERROR_RUN, "a launch that makes the inputs has a finding");
    if (!ok)
        return false;
    launches_free(&e->analysis.launches);
    findings_free(&e->analysis.findings);
    e->analysis = (DeviceAnalysis){0};
    job->step_count = all - count;
    memmove(job->steps, job->steps + count, (size_t)job->step_count * sizeof *job->steps);
    return true;
}

static bool prepare_buffers(Execution *e) {
    Job *job = e->job;
    const Device *device = e->device;
    if (!store_data(e->store, job, e->control, &e->expected, e->error))
        return false;
    control_begin(e->control, PHASE_COPYING, (uint64_t)job->buffer_count);
    if (job->replay)
        return replay_place(device, e->store, job, e->control, e->error);
    for (JobBuffer *buffer = job->buffers; buffer < job->buffers + job->buffer_count; buffer++, e->control->done++) {
        DeviceBuffer *there = &buffer->on_device;
        there->unguarded = job->bare;
        if (control_stopped(e->control))
            return FAIL(e->error, ERROR_STOPPED, "stopped");
        if (buffer->is_input ? !resident_place_input(device, e->store, job, (int)(buffer - job->buffers), e->error)
                             : !device->ops->allocate(device->state, there, e->error) ||
                                   !(job->bare || device->ops->poison(device->state, there,
                                                                      element_poison(buffer->array.type), e->error)))
            return false;
    }
    for (const JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        if (step->kind == STEP_HOST_SUM && !job->buffers[step->from].array.data &&
            !allocate_on_host(&job->buffers[step->from].array, e->error))
            return false;
    return arguments_bind_buffers(device, job, 0, e->error) && run_setup(e) &&
           variables_copy_ahead(device, job, e->error);
}

bool execution_run(Execution *e) {
    const DeviceAnalyser *analyser = e->device->ops->analyser;
    if (analyser)
        analyser->begin(e->device->state,
                        (AnalysisWish){!e->job->no_analysis, e->job->graded, e->job->lock_step, e->job->variables});
    bool ok = steps_run(e->device, e->job, e->control, e->error);
    if (analyser)
        analyser->end(e->device->state, &e->analysis);
    e->device->ops->take_output(e->device->state, &e->outcome->printed);
    for (int i = 0; ok && i < e->job->buffer_count; i++)
        ok = e->device->ops->check_bounds(e->device->state, &e->job->buffers[i].on_device, e->error);
    return ok;
}

static bool read_output(Execution *e) {
    const JobBuffer *output = &e->job->buffers[e->job->output];
    e->got = output->array;
    e->got.data = e->device->ops->view ? e->device->ops->view(e->device->state, &output->on_device) : NULL;
    if (e->got.data)
        return true;
    e->got.data = store_output(e->store);
    return (e->got.data ||
            FAIL(e->error, ERROR_UNAVAILABLE, "out of memory: the host cannot hold a copy of %s", e->got.name)) &&
           e->device->ops->read(e->device->state, e->got.data, output->on_device.address, output->on_device.size,
                                e->error);
}

static bool judge(Execution *e) {
    if (e->job->output >= 0 && !read_output(e))
        return false;
    Array inputs[MOST_REFERENCE_INPUTS];
    Problem problem = job_problem(e->job, inputs);
    problem.output = problem.output ? &e->got : NULL;
    problem.printed = text_string(&e->outcome->printed);
    e->outcome->correct = e->job->reference->judge(&problem, &e->outcome->message);
    return true;
}

static bool check(Execution *e) {
    control_begin(e->control, PHASE_CHECKING, 0);
    if (e->job->replay)
        return replay_check(e->device, e->store, e->job, e->control, e->outcome);
    if (e->job->unchecked)
        return outcome_leave_unchecked(e->outcome);
    if (e->job->reference->judge)
        return judge(e);
    Comparison comparison = {0};
    Hash key = resident_key(e->device, e->job, e->job->output), *passed = &e->store->data[e->job->buffer_count].passed;
    e->got = e->job->buffers[e->job->output].array;
    if (!key || key != *passed) {
        if (!read_output(e))
            return false;
        if (!compare(&e->got, e->expected, e->job->tolerance, e->control, &comparison))
            return FAIL(e->error, ERROR_STOPPED, "stopped");
    }
    e->outcome->correct = comparison_passes(&comparison);
    *passed = e->outcome->correct ? key : *passed;
    comparison_describe(&comparison, &e->got, e->expected, &e->outcome->message);
    return true;
}

bool execution_measure(Execution *e) {
    if (e->analysis.microseconds > 0) {
        e->outcome->host_estimate = steps_estimate_host(e->job);
        e->outcome->estimate = e->analysis.microseconds + e->outcome->host_estimate;
    }
    if (!e->device->ops->clock || e->job->is_untimed)
        return true;
    bool ok = steps_time(e->device, e->job, e->control, &e->outcome->timing, e->error);
    Text repeated = {0};
    e->device->ops->take_output(e->device->state, &repeated);
    text_free(&repeated);
    return ok;
}

static bool carry_out(Execution *e) {
    if (debug_job_is_asked(e->job))
        return debug_job_run(e);
    if (picture_job_is_asked(e->job))
        return picture_job_run(e->device, e->store, e->job, e->expected, e->control, e->outcome);
    if (own_reference_is_job(e->job))
        return execution_run(e) && read_output(e) && own_reference_take(e->device, e->job, &e->got, e->error);
    return execution_run(e) && (e->job->bare || e->job->variables.steps || (check(e) && execution_measure(e)));
}

// A lesson's kernels launch no others, so the grids that the simulator has started are the first of these, in order.
// Those of a replay's children follow its one.
static Launches describe_launches(const Execution *e, bool prepared) {
    const DeviceClock *clock = e->outcome->failed ? NULL : e->device->ops->clock;
    const Launches *grids = &e->analysis.launches;
    Launches launches = {0};
    for (const JobStep *step = e->job->steps; prepared && step < e->job->steps + e->job->step_count; step++) {
        const DeviceLaunch *launch = &step->launch;
        const KernelNeeds *needs = &launch->kernel.needs;
        if (step->kind != STEP_LAUNCH)
            continue;
        LaunchRecord record = {.grid = launch->grid,
                               .block = launch->block,
                               .shared_bytes = needs->static_shared + launch->shared,
                               .activity.time_us = clock ? step->microseconds : 0,
                               .occupancy_percent = clock ? clock->occupancy(e->device->state, launch) : 0};
        if (launches.count < grids->count)
            record = grids->items[launches.count];
        record.kernel = e->job->source.kernels[step->kernel];
        record.registers = needs->registers;
        launches_add(&launches, &record);
    }
    for (size_t i = 1; e->job->replay && i < grids->count; i++) {
        LaunchRecord child = grids->items[i];
        child.kernel = demangle(&e->job->arena, child.kernel);
        launches_add(&launches, &child);
    }
    launches_note_idle(&launches, e->device->facts.multiprocessors);
    return launches;
}

static void clean_up(Execution *e) {
    for (JobBuffer *buffer = e->job->buffers; buffer < e->job->buffers + e->job->buffer_count; buffer++) {
        if (buffer->on_device.address && !buffer->is_resident)
            e->device->ops->release(e->device->state, &buffer->on_device);
        if (!buffer->is_input)
            free(buffer->array.data);
    }
    if (e->module)
        e->device->ops->unload(e->device->state, e->module);

    launches_free(&e->analysis.launches);
}

void execute(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome) {
    *outcome = (Outcome){0};
    if (debug_job_resume(device, store, job, control, outcome) || picture_job_recall(store, job, control, outcome))
        return;
    Execution e = {
        .device = device, .store = store, .job = job, .control = control, .outcome = outcome, .error = &outcome->error};
    bool prepared = false, ok = device->ops->attach(device->state, control, e.error);
    bool may_sample = ok && sampled_is_asked(&e), is_sparse = may_sample && !job->replay;
    if (is_sparse)
        ok = prepared = prepare_launches(&e);
    if (ok && !(is_sparse && sampled_run(&e, &ok))) {
        prepared = make_room(&e) && own_reference_compute(device, store, job, control, &outcome->message, e.error) &&
                   (prepared || prepare_launches(&e));
        ok = prepared && prepare_buffers(&e);
        if (ok && !(may_sample && job->replay && sampled_run_replay(&e, &ok)))
            ok = ok && carry_out(&e);
    }
    outcome->failed = !ok;
    outcome->correct |= job->bare;
    outcome->launches = describe_launches(&e, prepared);
    outcome->findings = e.analysis.findings;
    outcome_rename(outcome, job);
    clean_up(&e);
}
