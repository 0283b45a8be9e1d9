#include "worker/debug_job.h"

#include "capture/describe.h"
#include "debug/debugger.h"
#include "sim/program.h"
#include "trace/trace.h"
#include "worker/debug_pass.h"
#include "worker/replay.h"

#include <stdlib.h>

// What a job has left to the debugger.
typedef struct Debugged {
    json_t *request;
    Arena arena;
    void *module;
    SimModule *optimised;
    JobBuffer *buffers; // those that are not resident are to be released
    int buffer_count;
    int launch, launch_count; // the first from 1
    Debugger *debugger;
} Debugged;

static const json_t *question_of(const Job *job) {
    return json_object_get(job->message, "picture");
}

bool debug_job_is_asked(const Job *job) {
    return text_is(json_text_at(question_of(job), "name"), "debug");
}

bool debug_job_build(const Device *device, Store *store, Job *job, Control *control, Error *error) {
    Image *image = ARENA_NEW(&job->arena, Image, 1);
    if (!device->ops->analyser)
        return FAIL(error, ERROR_UNAVAILABLE, "only the simulator has a debugger");
    if (!job->replay && !job->source.kernel_count)
        return FAIL(error, ERROR_INPUT, "this variant launches no kernel");
    job->source.simulated = 10 * device->facts.major + device->facts.minor;
    job->source.is_debug = !job->replay;
    job->source.compiler = COMPILER_NVCC; // NVRTC leaves shared arrays out of its debug information
    job->debug_image = image;
    return debug_build_for_job(device, store, job, control, &job->arena, image, error);
}

void debug_job_forget(const Device *device, Store *store) {
    Debugged *debugged = store->debugged;
    if (!debugged)
        return;
    debugger_free(debugged->debugger);
    for (int i = 0; device && i < debugged->buffer_count; i++)
        if (debugged->buffers[i].on_device.address && !debugged->buffers[i].is_resident)
            device->ops->release(device->state, &debugged->buffers[i].on_device);
    if (debugged->optimised)
        sim_unload(debugged->optimised);
    if (device && debugged->module)
        device->ops->unload(device->state, debugged->module);
    json_decref(debugged->request);
    arena_free(&debugged->arena);
    free(debugged);
    store->debugged = NULL;
}

static json_t *request_of(const Job *job) {
    json_t *request = job_without_question(job);
    json_object_set_new(
        request, "picture",
        json_pack("[ii]", json_int_at(question_of(job), "launch"), json_int_at(question_of(job), "line")));
    return request;
}

static PtxType element_type_at(const void *context, uint64_t address) {
    const Debugged *debugged = context;
    return job_element_type_at(debugged->buffers, debugged->buffer_count, address);
}

// The steps of the warp in focus, for the Warp picture. They are many, so they are left out if the lab has them
// already.
static void add_trace(const Debugged *debugged, const json_t *question, json_t *answer) {
    Trace trace = {.element_type = element_type_at, .context = debugged};
    if (!json_is_true(json_object_get(question, "trace")) ||
        !debugger_warp(debugged->debugger, &trace.block, &trace.warp))
        return;
    json_object_set_new(answer, "traced", json_pack("[Ii]", (json_int_t)trace.block, trace.warp));
    if (json_equal(json_object_get(answer, "traced"), json_object_get(question, "traced")))
        return;
    const bool has_ended = debugger_show_optimised(debugged->debugger, &trace_observer, &trace);
    WarpTrace finished = trace_finish(&trace);
    finished.faulted = !has_ended;
    json_object_set_new(answer, "trace", warp_trace_json(&finished));
    arena_free(&trace.arena);
}

static bool answer(const Debugged *debugged, const Job *job, Control *control, Outcome *outcome) {
    control_begin(control, PHASE_RUNNING, 0);
    control->kernels_since = clock_seconds();
    outcome->picture = debugger_answer(debugged->debugger, question_of(job), &outcome->error);
    if (outcome->picture)
        add_trace(debugged, question_of(job), outcome->picture);
    control->kernels_since = 0;
    json_object_update_new(outcome->picture,
                           json_pack("{si si}", "launch", debugged->launch, "launches", debugged->launch_count));
    return outcome->correct =
               outcome->picture && (!control_stopped(control) || FAIL(&outcome->error, ERROR_STOPPED, "stopped"));
}

bool debug_job_resume(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome) {
    json_t *request = store->debugged && debug_job_is_asked(job) ? request_of(job) : NULL;
    bool resumes = request && json_equal(request, store->debugged->request);
    json_decref(request);
    outcome->failed = resumes && !answer(store->debugged, job, control, outcome);
    if (resumes)
        outcome_rename(outcome, job);
    if (!resumes || outcome->failed)
        debug_job_forget(device, store);
    return resumes;
}

// The one with the question's number, or else the first whose kernel has its line, or else the first. Only those
// before the first test by the host count.
static bool choose_launch(Job *job, Debugged *debugged, JobStep **chosen, Error *error) {
    const int number = job->replay ? 1 : json_int_at(question_of(job), "launch"),
              line = json_int_at(question_of(job), "line");
    bool has_line = false;
    for (JobStep *step = job->steps; step < job->steps + job->step_count && step->kind != STEP_HOST_TEST; step++) {
        if (step->kind != STEP_LAUNCH)
            continue;
        bool is_first_with_line =
            !number && !has_line && line && debugger_kernel_has_line(step->launch.kernel.handle, line);
        if (++debugged->launch_count == (number ? number : 1) || is_first_with_line) {
            *chosen = step;
            debugged->launch = debugged->launch_count;
        }
        has_line |= is_first_with_line;
    }
    return debugged->launch || FAIL(error, ERROR_INPUT, "there is no launch %d to debug: this variant has %d",
                                    number ? number : 1, debugged->launch_count);
}

// NULL if it cannot be had, as where only the debug build is right in its syntax.
static SimProgram *load_optimised(const Execution *e, const SimProgram *debug, Debugged *debugged) {
    Image image = {0};
    Job plain = {0};
    const Program *program = NULL;
    SimProgram *kernel = NULL;
    Text log = {0};
    Error error;
    if (e->job->replay) {
        capture_load_ptx(&plain.arena, e->job->replay->place.folder, &e->job->replay->capture, &image.linked,
                         &image.linked_count, &error);
    } else if (job_read(e->job->message, &plain, &error)) {
        plain.source.simulated = e->job->source.simulated;
        if (store_program(e->store, &plain.source, e->control, &program, &log, &error))
            image = (Image){.linked = (const char **)&program->compiled.image.ptx, .linked_count = 1};
    }
    bool ok = image.linked_count &&
              sim_load_linked(debug->module->sim, image.linked, image.linked_count, &debugged->optimised, &error) &&
              sim_share_variables(debugged->optimised, debug->module) &&
              sim_kernel(debugged->optimised, debug->kernel->ptx->name, &kernel, &error);
    text_free(&log);
    job_free(&plain);
    return ok ? kernel : NULL;
}

// The debugger outlives the job, so it takes over the job's module, buffers and arena, and has texts of its own.
static DebugTarget take_over(Execution *e, const JobStep *step, Debugged *debugged) {
    Job *job = e->job;
    Arena *arena = &debugged->arena;
    const Image *image = job->debug_image;
    *arena = job->arena;
    job->arena = (Arena){0};
    const char **texts = ARENA_NEW(arena, const char *, image->linked_count);
    DebugBuffer *buffers = ARENA_NEW(arena, DebugBuffer, job->buffer_count);
    for (int i = 0; i < image->linked_count; i++)
        texts[i] = arena_string(arena, image->linked[i]);
    debugged->buffers = ARENA_NEW(arena, JobBuffer, job->buffer_count);
    debugged->buffer_count = job->buffer_count;
    for (int i = 0; i < job->buffer_count; i++) {
        debugged->buffers[i] = job->buffers[i];
        buffers[i] = (DebugBuffer){job->buffers[i].array, job->buffers[i].on_device.address};
        buffers[i].array.name = arena_string(arena, buffers[i].array.name);
        job->buffers[i].is_resident = true;
    }
    debugged->module = e->module;
    e->module = NULL;
    return (DebugTarget){
        step->launch,     texts, image->linked_count, load_optimised(e, step->launch.kernel.handle, debugged), buffers,
        job->buffer_count};
}

bool debug_job_run(Execution *e) {
    Job *job = e->job;
    Debugged chosen = {0};
    JobStep *step = job->steps;
    const int all = job->step_count;
    if (!choose_launch(job, &chosen, &step, e->error))
        return false;
    job->step_count = (int)(step - job->steps);
    bool ok = steps_watch(e->device, job, NULL, NULL, e->control, e->error);
    job->step_count = all;
    if (!ok)
        return false;
    Debugged *debugged = e->store->debugged = memcpy(must(malloc(sizeof chosen)), &chosen, sizeof chosen);
    const DebugTarget target = take_over(e, step, debugged);
    ok = debugger_new(&target, (SimRun){e->control, .lock_step = job->lock_step}, &debugged->debugger, e->error) &&
         answer(debugged, job, e->control, e->outcome);
    debugged->request = ok ? request_of(job) : NULL; // with none, the next job ends it
    return ok;
}
