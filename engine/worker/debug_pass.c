#include "worker/debug_pass.h"

#include "compile/outline.h"
#include "context/device.h"
#include "worker/execute.h"
#include "worker/recordings.h"
#include "worker/spelling.h"

// Instructions of warps. The first is for a result that someone waits for after each key.
enum { STEPS_FOR_JOB = 300 * 1000, STEPS_FOR_CAPTURE = 2000 * 1000 };

// The optimised build has seen the same, where an array lies in memory there too.
static void add_variable(Findings *findings, const Finding *variable) {
    for (int i = 0; i < findings->count; i++) {
        Finding *known = &findings->items[i];
        if (known->id == MESSAGE_UNINITIALIZED_LOCAL && known->line == variable->line) {
            uint64_t count = known->count;
            *known = *variable;
            known->count = count;
            return;
        }
    }
    findings_add(findings, variable);
}

// Whatever else becomes of this run, the optimised build has had its say.
static void look_for_variables(const Device *device, Store *store, Job *job, Control *control, Findings *findings) {
    Outcome outcome;
    execute(device, store, job, control, &outcome);
    for (int i = 0; i < outcome.findings.count; i++)
        if (outcome.findings.items[i].id == MESSAGE_UNINITIALIZED_VARIABLE)
            add_variable(findings, &outcome.findings.items[i]);
    outcome_free(&outcome);
    job_free(job);
}

static Job job_for_replay(const Device *device, const Replay *replay, const Image *image, VariableSearch search) {
    Job job = {.message = json_object(), .debug_image = image, .variables = search};
    job.replay = memcpy(ARENA_NEW(&job.arena, Replay, 1), replay, sizeof *replay);
    job.replay->is_checked = job.replay->is_own_launch = false;
    replay_fill_job(device, &job);
    return job;
}

static bool build_program(const ProgramSources *sources, const DeviceFacts *facts, Control *control, Arena *arena,
                          Image *image, Error *error) {
    ProgramSources own = *sources;
    own.architecture = 10 * facts->major + facts->minor;
    return program_debug_build(&own, control, arena, &image->linked, &image->linked_count, error);
}

Compiler debug_compiler_for_spelling(const Source *source) {
    bool has_shapes =
        strstr(source->text, "__shared__") && (strstr(source->text, "][") || strstr(source->text, "struct"));
    return has_shapes ? COMPILER_NVCC : source->compiler;
}

static bool is_hindrance(const Error *error) {
    return error->kind == ERROR_STOPPED || error->kind == ERROR_UNAVAILABLE;
}

bool debug_build_for_job(const Device *device, Store *store, const Job *job, Control *control, Arena *arena,
                         Image *image, Error *error) {
    if (job->replay)
        return build_program(&job->files.sources, &device->facts, control, arena, image, error);
    Source source = job->source;
    const Program *program = NULL;
    Text log = {0};
    source.is_debug = true;
    bool ok = store_program(store, &source, control, &program, &log, error);
    text_free(&log);
    if (ok)
        *image =
            (Image){.linked = memcpy(ARENA_NEW(arena, const char *, 1), &program->compiled.image.ptx, sizeof(char *)),
                    .linked_count = 1};
    return ok;
}

static bool job_again(const Device *device, const Job *job, const Image *image, const char *text, Job *again) {
    VariableSearch search = {job->graded ? STEPS_FOR_CAPTURE : STEPS_FOR_JOB, source_may_make_nans(text)};
    if (job->replay) {
        *again = job_for_replay(device, job->replay, image, search);
        DeviceLaunch *launch = &again->steps->launch;
        launch->grid = job->steps->launch.grid;
        launch->block = job->steps->launch.block;
        launch->shared = job->steps->launch.shared;
        return true;
    }
    if (!job_read(job->message, again, &(Error){0})) {
        job_free(again);
        return false;
    }
    again->source.is_debug = true;
    again->source.compiler = job->source.compiler;
    again->variables = search;
    return true;
}

void debug_pass_after_job(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome) {
    bool has_run = device->ops->analyser && !job->no_analysis && !picture_job_is_asked(job) &&
                   outcome->launches.count &&
                   !(outcome->failed && (outcome->error.kind != ERROR_RUN || outcome->reference_failed));
    Arena arena = {0};
    const char *text = !has_run ? "" : job->replay ? program_own_text(&arena, &job->files.sources) : job->source.text;
    bool looks = source_may_leave_unset(text);
    Image image = {0};
    Error error;
    Job again;
    if (has_run && !job->replay && spelling_is_wanted(&outcome->findings))
        job->source.compiler = debug_compiler_for_spelling(&job->source);
    if (has_run && (looks || spelling_is_wanted(&outcome->findings)) &&
        !debug_build_for_job(device, store, job, control, &arena, &image, &error) && is_hindrance(&error) && looks &&
        !outcome->failed) {
        outcome->failed = true;
        outcome->error = error;
    }
    if (looks && image.linked_count && job_again(device, job, &image, text, &again))
        look_for_variables(device, store, &again, control, &outcome->findings);
    spelling_apply(&outcome->findings, image.linked, image.linked_count);
    outcome_rename(outcome, job);
    arena_free(&arena);
}

static void look_in_captures(const DeviceFacts *profile, RecordingPlace place, const Image *image,
                             VariableSearch search, Control *control, ProgramReport *report) {
    Device device;
    Store *store = must(calloc(1, sizeof *store));
    sim_device_open(profile, &device);
    for (int i = 0; i < report->recording.count && !control_stopped(control); i++) {
        Arena arena = {0};
        const Replay *replay = recordings_open(&arena, place, &report->recording, i);
        if (replay && capture_can_be_replayed(&replay->capture, &(Error){0})) {
            Job job = job_for_replay(&device, replay, image, search);
            look_for_variables(&device, store, &job, control, &report->findings);
        }
        arena_free(&arena);
    }
    store_free(store);
    free(store);
    device.ops->close(device.state);
}

bool debug_pass_after_program(const ProgramRun *run, const DeviceFacts *profile, const RecordingPlace *place,
                              Control *control, ProgramReport *report, Error *error) {
    bool looks = place && report->recording.count, ok = true;
    Arena arena = {0};
    Image image = {0};
    Error hindrance;
    if (profile && run->sources && !run->no_analysis && (looks || spelling_is_wanted(&report->findings)) &&
        !build_program(run->sources, profile, control, &arena, &image, &hindrance) && is_hindrance(&hindrance) &&
        looks && run->graded) {
        *error = hindrance;
        ok = false;
    }
    int known = report->findings.count;
    if (looks && image.linked_count)
        look_in_captures(
            profile, *place, &image,
            (VariableSearch){STEPS_FOR_CAPTURE, source_may_make_nans(program_own_text(&arena, run->sources))}, control,
            report);
    for (int i = known; !run->simulated && i < report->findings.count; i++)
        report->findings.items[i].backend = "sim";
    spelling_apply(&report->findings, image.linked, image.linked_count);
    arena_free(&arena);
    return ok;
}
