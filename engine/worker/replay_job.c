#include "worker/replay_job.h"

#include "capture/describe.h"
#include "worker/debug_job.h"
#include "worker/debug_pass.h"
#include "worker/recordings.h"

typedef struct {
    const Device *device;
    Store *store;
    ProgramHost *host;
    Job *job;
    Control *control;
    Outcome *outcome;
    const json_t *asked;
    Recording recording;
    int index;
} Replaying;

bool replay_job_is_asked(const json_t *request) {
    return json_is_object(json_object_get(request, "replay"));
}

// Beside a GPU the simulator replays what the GPU has recorded.
static bool is_own_recording(const Replaying *r) {
    return text_is(json_text_at(json_object_get(r->job->message, "capture"), "backend"), r->device->ops->backend);
}

// -1 if there is none. With other macros, a launch's number may be that of another kernel.
static int index_in(const Recording *recording, const json_t *asked) {
    uint64_t number = (uint64_t)json_integer_value(json_object_get(asked, "number"));
    const char *kernel = json_text_at(asked, "kernel");
    for (int i = 0, earlier = json_int_at(asked, "occurrence"); i < recording->count; i++)
        if ((!kernel[0] || recording->captures[i].kernel == capture_kernel_key(kernel)) &&
            (number ? recording->captures[i].number == number : !earlier--))
            return i;
    return -1;
}

// A run that has failed may still have got as far as the launch.
static bool find_capture(Replaying *r) {
    RecordingPlace place = recordings_place(r->job, json_object_get(r->job->message, "macros"));
    Outcome *outcome = r->outcome, run = {0};
    Text printed = {0};
    bool is_recorded = recording_read(place, &r->recording);
    if (!is_recorded && is_own_recording(r) && !json_is_true(json_object_get(r->asked, "recorded"))) {
        r->job->printed = &printed;
        program_job_execute(r->device, r->host, r->job, r->control, &run);
        r->job->printed = NULL;
        is_recorded = recording_read(place, &r->recording);
    }
    r->index = is_recorded ? index_in(&r->recording, r->asked) : -1;
    if (r->index >= 0)
        r->job->replay = recordings_open(&r->job->arena, place, &r->recording, r->index);
    if (is_recorded && r->index < 0 && r->recording.trouble[0]) {
        (void)FAIL(&outcome->error, ERROR_RUN, "%s", r->recording.trouble);
    } else if (!r->job->replay && run.failed) {
        outcome->error = run.error;
        text_add(&outcome->message, text_string(&run.message));
    } else if (is_recorded && r->index < 0) {
        (void)FAIL(&outcome->error, ERROR_RUN, "At these settings the program does not make this launch.");
    } else if (!r->job->replay) {
        (void)FAIL_AS_GONE(&outcome->error);
    }
    outcome_free(&run);
    text_free(&printed);
    return r->job->replay && capture_can_be_replayed(&r->job->replay->capture, &outcome->error);
}

static bool choose_launch(const Replaying *r, DeviceLaunch *launch, Error *error) {
    const json_t *shared = json_object_get(r->asked, "shared");
    const Capture *capture = &r->job->replay->capture;
    *launch = (DeviceLaunch){.block = capture->block,
                             .shared = shared ? (uint64_t)json_integer_value(shared) : capture->shared,
                             .cooperative = capture->is_cooperative};
    json_to_shape(json_object_get(r->asked, "block"), &launch->block);
    if (!limits_check_block(launch->block, error))
        return false;
    launch->grid = shape_covering(capture->grid, capture->block, launch->block);
    json_to_shape(json_object_get(r->asked, "grid"), &launch->grid);
    return launch->shared <= INT32_MAX || MALFORMED(error, "its shared memory");
}

// As the program has launched it, with no analysis and no timing.
static void run_own_shape(const Replaying *r, Outcome *ran) {
    Job own = {.message = json_object(),
               .replay = r->job->replay,
               .no_analysis = true,
               .lock_step = r->job->lock_step,
               .is_untimed = true};
    replay_fill_job(r->device, &own);
    execute(r->device, r->store, &own, r->control, ran);
    job_free(&own);
}

// A fault that ends a GPU's process is told as this job's, and the next job knows that there is no result.
static bool make_result(Replaying *r) {
    Replay *replay = r->job->replay;
    Outcome ran;
    replay->is_own_launch = true;
    run_own_shape(r, &ran);
    bool faults = ran.failed && ran.error.kind == ERROR_RUN && !replay->has_other_inputs,
         ok = !ran.failed || (faults && !r->device->ops->fault_is_fatal);
    if (faults)
        replay->has_result = replay->result.faults = true;
    if (faults)
        capture_result_write(replay->place, replay->capture.number, &replay->result, &(Error){0});
    if (!ok)
        r->outcome->error = ran.error;
    outcome_free(&ran);
    return ok;
}

// Other integers in an input could make the launch fault, which a GPU does not survive.
static bool may_be_output(const Replaying *r, const CapturedBuffer *buffer) {
    return !buffer->is_const && !buffer->holds_pointers &&
           (!r->device->ops->fault_is_fatal || element_is_real(buffer->type));
}

// The search begins with the last buffer, where the output usually is.
static bool find_effect(Replaying *r) {
    enum { MOST_TRIES = 8 };
    Replay *replay = r->job->replay;
    CaptureResult *result = &replay->result;
    bool ok = true;
    replay_guess_types(replay);
    result->effect = replay_has_effect(replay) ? EFFECT_SHOWS : EFFECT_NONE;
    replay->clears_output = true;
    for (int i = replay->capture.buffer_count - 1, tries = 0;
         ok && i >= 0 && tries < MOST_TRIES && result->effect == EFFECT_NONE; i--) {
        if (!may_be_output(r, &replay->capture.buffers[i]))
            continue;
        Outcome ran;
        tries++;
        result->output = i;
        run_own_shape(r, &ran);
        if (!ran.failed && ran.correct && !ran.unchecked)
            result->effect = EFFECT_SHOWS_IF_CLEARED;
        ok = !ran.failed || (ran.error.kind == ERROR_RUN && !r->device->ops->fault_is_fatal);
        if (!ok)
            r->outcome->error = ran.error;
        outcome_free(&ran);
    }
    if (ok || r->outcome->error.kind == ERROR_RUN)
        capture_result_write(replay->place, replay->capture.number, result, &(Error){0});
    return ok;
}

static bool prepare(Replaying *r) {
    Job *job = r->job;
    DeviceLaunch launch;
    if (!program_files_write(&job->arena, job->message, &job->source, &job->files, &r->outcome->error) ||
        !find_capture(r) || !choose_launch(r, &launch, &r->outcome->error))
        return false;
    Replay *replay = job->replay;
    bool is_own_launch = shape_is(launch.grid, replay->capture.grid) && shape_is(launch.block, replay->capture.block) &&
                         launch.shared == replay->capture.shared;
    replay->tolerance = json_number_at(r->asked, "tolerance");
    replay->is_checked = is_own_recording(r) && !job->bare && !debug_job_is_asked(job); // the last may never end
    if (replay->is_checked && !replay->has_result && (!is_own_launch || picture_job_is_asked(job)) && !make_result(r))
        return false;
    replay->is_own_launch = is_own_launch;
    bool is_compared = replay->is_checked && !is_own_launch && replay->has_result && !replay->result.faults;
    if (is_compared && replay->result.effect == EFFECT_UNKNOWN && !find_effect(r))
        return false;
    replay->clears_output = is_compared && replay->result.effect == EFFECT_SHOWS_IF_CLEARED;
    job->command_line = NULL;
    job->unchecked = false;
    replay_fill_job(r->device, job);
    launch.arguments = job->steps->launch.arguments;
    job->steps->launch = launch;
    return true;
}

// With those macros changed. NULL if the program has not run so.
static Replay *other_run(const Replaying *r, const json_t *macros, Recording *recording) {
    RecordingPlace place = recordings_place(r->job, macros);
    int index = recording_read(place, recording) ? index_in(recording, r->asked) : -1;
    return index < 0 ? NULL : recordings_open(&r->job->arena, place, recording, index);
}

// Each value of a macro has a launch of its own to be checked against, so a value that breaks the kernel would pass.
static void doubt_macros(Replaying *r) {
    const json_t *macros = json_object_get(r->job->message, "macros"), *held = json_object_get(r->asked, "held");
    Text *message = &r->outcome->message;
    Recording usual;
    const char *buffer = NULL;
    if (!json_object_size(macros))
        return;
    Replay *other = held && !json_equal(held, macros) ? other_run(r, held, &usual) : NULL;
    other = other ? other : other_run(r, NULL, &usual);
    bool is_compared = other && replay_compare(r->job->replay, other, &buffer);
    bool goes_wrong = other && r->recording.trouble[0] && !usual.trouble[0];
    r->outcome->is_doubted |= buffer || goes_wrong;
    if (buffer)
        text_format(message,
                    M_("But from the same inputs it leaves other values in %s than with the file's own macros.") "\n",
                    buffer);
    else if (goes_wrong)
        text_format(message, M_("But with these macros the program goes wrong: %s") "\n", r->recording.trouble);
    else
        text_format(message, "%s\n",
                    is_compared ? M_("It leaves the same values as with the file's own macros.")
                    : other     ? M_("With the file's own macros it has other buffers, so the two are not compared.")
                                : M_("It is not compared with the file's own macros. A sweep of the macro does that."));
}

// The program has run this launch, and the program's result has what was found then. So it is no error.
static void excuse_own_launch(const Replaying *r) {
    const Capture *capture = &r->job->replay->capture;
    Outcome *outcome = r->outcome;
    if (!outcome->failed || outcome->error.kind != ERROR_UNAVAILABLE || picture_job_is_asked(r->job) || r->job->bare ||
        !is_own_recording(r) || !(capture->obstacle || capture->uses_hidden_state) ||
        json_object_get(r->asked, "block") || json_object_get(r->asked, "grid") || json_object_get(r->asked, "shared"))
        return;
    text_format(&outcome->message,
                capture->obstacle == OBSTACLE_BUDGET ? M_("This row is from the program's own run: %s") "\n"
                                                     : M_("Only the program's row shows this launch: %s") "\n",
                outcome->error.message);
    outcome->failed = false;
    outcome->correct = outcome->unchecked = true;
}

// Only the whole program shows whether anything uses what comes of unwritten memory, and there nothing has.
static void excuse_unused_garbage(const Replaying *r) {
    Findings *findings = &r->outcome->findings, kept = {0};
    if (r->outcome->failed || !r->outcome->correct || r->recording.trouble[0] || !is_own_recording(r))
        return;
    for (int i = 0; i < findings_total(findings); i++)
        if (findings->items[i].id != MESSAGE_UNINITIALIZED_GLOBAL)
            findings_append(&kept, &findings->items[i]);
    findings_free(findings);
    *findings = kept;
}

static void add_caveats(Replaying *r) {
    const Replay *replay = r->job->replay;
    const Capture *capture = &replay->capture;
    const DeviceLaunch *launch = &r->job->steps->launch;
    Text *message = &r->outcome->message;
    bool is_wrong = r->outcome->failed || !r->outcome->correct || r->outcome->findings.count;
    if (is_wrong && capture->shared && launch->shared == capture->shared &&
        shape_volume(launch->block) > shape_volume(capture->block))
        text_format(message,
                    M_("The dynamic shared memory is still %s bytes. If it depends on the block, set shared too.") "\n",
                    label_count(capture->shared).text);
    if (is_wrong && !json_object_get(r->asked, "grid") && !shape_is(launch->grid, capture->grid))
        text_format(message,
                    M_("The grid has followed the block. If each block has its own part of the work, such as a row, "
                       "set grid=%s too.") "\n",
                    shape_label(capture->grid).text);
    if (is_wrong && replay->clears_output)
        text_format(message, M_("%s held the result before the launch, so it was overwritten for this check.") "\n",
                    capture->buffers[replay->result.output].name);
    if (!is_wrong && !r->outcome->unchecked && !r->outcome->is_doubted && !replay->is_own_launch &&
        replay->result.effect == EFFECT_NONE)
        text_add(
            message,
            M_("But the program's own launch changes no memory, so a launch that does nothing would pass too.") "\n");
    if (replay->has_other_inputs)
        text_add(message,
                 M_("Its inputs were made again by replaying earlier launches, and differ from the program's.") "\n");
    for (int i = 0; !is_wrong && i < capture->buffer_count; i++)
        if (capture->buffers[i].on_host)
            text_format(message,
                        M_("The program has %s in host memory. Here it is in device memory, which is faster.") "\n",
                        capture->buffers[i].name);
}

void replay_job_execute(const Device *device, Store *store, ProgramHost *host, Job *job, Control *control,
                        Outcome *outcome) {
    *outcome = (Outcome){.failed = true};
    Replaying r = {device, store, host, job, control, outcome, json_object_get(job->message, "replay"), {0}, -1};
    if (prepare(&r)) {
        replay_execute(device, store, job, control, outcome);
        excuse_unused_garbage(&r);
        debug_pass_after_job(device, store, job, control, outcome);
        if (!outcome->failed && outcome->correct && job->replay->is_checked && !job->replay->has_other_inputs &&
            !picture_job_is_asked(job))
            doubt_macros(&r);
        add_caveats(&r);
        outcome->unchecked |= job->replay->is_own_launch && outcome->findings.count; // nothing shows its output right
    }
    if (!job->replay)
        return;
    excuse_own_launch(&r);
    recordings_summarise(job, &r.recording, r.index, job->replay, &outcome->captures);
}
