#include "worker/exec_job.h"

#include "worker/analysed_run.h"

bool exec_job_is_asked(const json_t *request) {
    return json_is_true(json_object_get(request, "attached")) && json_object_get(request, "program");
}

static bool run(const Device *device, ProgramHost *host, const char *profile, Job *job, Control *control,
                Outcome *outcome, const char *executable) {
    ProgramRun how = program_job_run_of(device, host, job, executable);
    ProgramReport report = {0};
    how.streams = host->attachment.programs;
    how.attended = json_is_true(json_object_get(job->message, "attended"));
    store_vacate(host->store, device);
    bool ok = analysed_run(&how, how.gpu && !job->no_analysis ? profile : NULL, control, &report, &outcome->error);
    outcome_take_records(outcome, &report);
    outcome->ending = program_ending_json(&report);
    json_object_set_new(outcome->ending, "facts", json_of_facts(&device->facts));
    program_report_free(&report);
    return ok;
}

void exec_job_execute(const Device *device, ProgramHost *host, const char *profile, Job *job, Control *control,
                      Outcome *outcome) {
    const char *executable = NULL;
    *outcome = (Outcome){0};
    outcome->failed = !program_job_build(device, host, job, control, outcome, &executable) ||
                      !run(device, host, profile, job, control, outcome, executable);
    outcome_rename(outcome, job);
}
