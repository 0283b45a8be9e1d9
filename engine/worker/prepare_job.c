#include "worker/prepare_job.h"

#include "compile/outline.h"
#include "worker/debug_pass.h"
#include "worker/own_reference.h"

#include <sys/resource.h>

enum { NICENESS = 10 };

bool prepare_job_is_asked(const json_t *request) {
    return json_is_object(json_object_get(request, "prepare"));
}

static bool prepare_program(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome) {
    const char *executable = NULL;
    bool ok = program_job_build(device, host, job, control, outcome, &executable);
    build_thread_clear(&host->builder);
    return ok;
}

static bool prepare_kernels(const Device *device, Job *job, Control *control, Outcome *outcome) {
    Compiled compiled = {0};
    job->source.simulated = job->source.architecture ? 0 : 10 * device->facts.major + device->facts.minor;
    bool ok = !job->source.kernel_count ||
              compile_cached(&job->source, control, &compiled, &outcome->message, &outcome->error);
    arena_free(&compiled.arena);
    bool has_findings = json_is_true(json_object_get(json_object_get(job->message, "prepare"), "has_findings"));
    if (ok && job->source.kernel_count && job->source.simulated &&
        (has_findings || source_may_leave_unset(job->source.text))) {
        Source debug = job->source;
        debug.compiler = has_findings ? debug_compiler_for_spelling(&debug) : debug.compiler;
        debug.is_debug = true;
        compiled = (Compiled){0};
        ok = compile_cached(&debug, control, &compiled, &outcome->message, &outcome->error) ||
             outcome->error.kind != ERROR_STOPPED;
        arena_free(&compiled.arena);
    }
    return ok;
}

static bool prepare(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome) {
    return job->command_line ? prepare_program(device, host, job, control, outcome)
                             : prepare_kernels(device, job, control, outcome);
}

static bool prepare_reference(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome) {
    json_t *request = own_reference_request(job);
    if (!request)
        return true;
    Job own;
    bool ok = (job->command_line ? program_job_read : job_read)(request, &own, &outcome->error);
    own.source.architecture = job->source.architecture;
    ok = ok && prepare(device, host, &own, control, outcome);
    job->in_reference = !ok;
    job_free(&own);
    return ok;
}

void prepare_job_execute(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome) {
    *outcome = (Outcome){.correct = true};
    // On Linux this lowers the job's thread and what it starts. The main thread stays quick to hold or end them.
    setpriority(PRIO_PROCESS, 0, NICENESS);
    job->source.architecture = json_int_at(json_object_get(job->message, "prepare"), "architecture");
    outcome->failed =
        !prepare_reference(device, host, job, control, outcome) || !prepare(device, host, job, control, outcome);
}
