#include "worker/analysed_run.h"

#include "base/demangle.h"
#include "base/file.h"
#include "compile/outline.h"
#include "context/device.h"
#include "worker/debug_pass.h"
#include "worker/recordings.h"

#include <math.h>

enum { MOST_CAPTURE_BYTES = 512 << 20, MOST_BYTES_FOR_VARIABLES = 64 << 20, POLL_MICROSECONDS = 2000 };

// The first is for all replays, unless the user has given a time-out. A replay that is far from fitting into its share
// ends after the second.
static const double USUAL_SECONDS = 10, TRIAL_SECONDS = 1, HOPELESS = 2;

typedef struct {
    Device device;
    Store store;
    Control *control;
    ProgramReport *report;
    Launches twins; // of the launches that were replayed to their end
    Arena arena;
} Analysis;

typedef struct {
    Analysis *analysis;
    Job job;
    Control control;
    Outcome outcome;
    double share_done; // of its blocks, when it was stopped
    atomic_bool ended;
} Attempt;

static void *replay(void *context) {
    Attempt *attempt = context;
    replay_execute(&attempt->analysis->device, &attempt->analysis->store, &attempt->job, &attempt->control,
                   &attempt->outcome);
    attempt->ended = true;
    return NULL;
}

static void replay_within(Attempt *attempt, double seconds) {
    Control *control = &attempt->control;
    double started = clock_seconds();
    pthread_t thread;
    if (!job_start_thread(&thread, replay, attempt, &attempt->outcome.error))
        return;
    for (; !attempt->ended && !control->stop; usleep(POLL_MICROSECONDS)) {
        double now = clock_seconds(), since = control->kernels_since, running = since > 0 ? now - since : 0;
        attempt->share_done = since > 0 && control->total ? (double)control->done / (double)control->total : 0;
        control->stop =
            control_stopped(attempt->analysis->control) || now - started > seconds ||
            (running > TRIAL_SECONDS && attempt->share_done > 0 && running / attempt->share_done > HOPELESS * seconds);
    }
    pthread_join(thread, NULL);
}

// A kernel may wait for the host or for another kernel, follow a pointer that the capture has not seen, or need more
// than the simulated card has. None of these is a fault of the program's.
static bool comes_from_replaying(const Finding *finding) {
    return text_word_index("hang invalid-launch", finding->kind) >= 0 || finding->id == MESSAGE_INVALID_ADDRESS ||
           finding->id == MESSAGE_HOST_POINTER;
}

// Yields whether one of the findings has ended the launch.
static bool take_findings(Analysis *analysis, Outcome *outcome) {
    bool is_fault = outcome->failed && outcome->error.kind == ERROR_RUN && outcome->error.finding;
    outcome_put_fault_first(outcome);
    for (int i = 0; i < findings_total(&outcome->findings); i++) {
        Finding finding = outcome->findings.items[i];
        finding.backend = "sim";
        if (!comes_from_replaying(&finding) || (analysis->report->exit_status && !text_is(finding.kind, "hang")))
            findings_add(&analysis->report->findings, &finding);
        else if (!i)
            is_fault = false;
    }
    return is_fault;
}

static void leave_out(Analysis *analysis, const Capture *capture, const char *reason) {
    analysis->report->analysed = false;
    text_format(&analysis->report->not_analysed, M_("launch %s, of %s: %s") "\n", label_count(capture->number).text,
                demangle(&analysis->arena, capture->symbol), reason);
}

static void analyse_capture(Analysis *analysis, Replay *replay, double seconds) {
    Attempt attempt = {
        .analysis = analysis, .job = {.message = json_object(), .replay = replay}, .outcome.failed = true};
    Outcome *outcome = &attempt.outcome;
    replay->is_own_launch = true;
    if (capture_can_be_replayed(&replay->capture, &outcome->error)) {
        replay_fill_job(&analysis->device, &attempt.job);
        replay_within(&attempt, seconds);
    }
    bool is_fault = take_findings(analysis, outcome);
    if (!outcome->failed)
        launches_add(&analysis->twins, outcome->launches.items);
    else if (outcome->error.kind == ERROR_STOPPED)
        leave_out(analysis, &replay->capture,
                  arena_format(&analysis->arena,
                               M_("the simulator had time for only %.0f%% of its blocks. Run a smaller size, or give "
                                  "it more time with --timeout"),
                               floor(100 * attempt.share_done)));
    else if (!is_fault)
        leave_out(analysis, &replay->capture,
                  arena_format(&analysis->arena,
                               outcome->error.kind == ERROR_RUN
                                   ? M_("the simulator cannot run it without its program: %s")
                                   : "%s",
                               outcome->error.message));
    outcome_free(outcome);
    job_free(&attempt.job);
}

static int by_threads(const void *a, const void *b) {
    const Capture *first = &(*(Replay *const *)a)->capture, *second = &(*(Replay *const *)b)->capture;
    double difference = (double)shape_volume(first->grid) * (double)shape_volume(first->block) -
                        (double)shape_volume(second->grid) * (double)shape_volume(second->block);
    return difference ? (difference > 0) - (difference < 0) : (first->number > second->number) * 2 - 1;
}

// The first launch of each kernel and shape gets the counters of its twin.
static void lend_counters(Analysis *analysis) {
    Launches *measured = &analysis->report->launches, lent = {0};
    bool is_taken[MOST_CAPTURES] = {0};
    for (size_t i = 0; i < measured->count; i++) {
        LaunchRecord launch = measured->items[i];
        CountersOrigin origin = {"sim", NULL, launch.grid, launch.block, true};
        for (size_t k = 0; k < analysis->twins.count && !launch.counters_from; k++) {
            const LaunchRecord *twin = &analysis->twins.items[k];
            if (!is_taken[k] &&
                (is_taken[k] = shape_is(twin->grid, launch.grid) && shape_is(twin->block, launch.block) &&
                               text_is(twin->kernel, launch.kernel)))
                launch_borrow_counters(&launch, twin, &origin);
        }
        launches_add(&lent, &launch);
    }
    launches_free(measured);
    *measured = lent;
}

static void tell_of_the_rest(ProgramReport *report, Replay *const *replays, int count) {
    Arena arena = {0};
    const char *names[MOST_CAPTURES];
    uint64_t repeats = 0, others = 0;
    bool is_seen[MOST_CAPTURES] = {0};
    for (int k = 0; k < count; k++)
        names[k] = demangle(&arena, replays[k]->capture.symbol);
    for (const LaunchRecord *launch = report->launches.items; launch < report->launches.items + report->launches.count;
         launch++) {
        int k = 0;
        while (k < count && !(shape_is(launch->grid, replays[k]->capture.grid) &&
                              shape_is(launch->block, replays[k]->capture.block) && text_is(launch->kernel, names[k])))
            k++;
        others += k == count;
        repeats += k < count && is_seen[k];
        is_seen[k < count ? k : 0] |= k < count;
    }
    report->analysed &= !others;
    if (others)
        text_format(&report->not_analysed,
                    MP_("%s launch that was not captured: it is a library's, in a graph, or after the first %d kinds",
                        "%s launches that were not captured: they are a library's, in a graph, or after the first %d "
                        "kinds",
                        others),
                    label_count(others).text, MOST_CAPTURES);
    text_add(&report->not_analysed, others ? "\n" : "");
    if (repeats)
        text_format(&report->not_analysed,
                    MP_("%s later launch of a kernel with the same grid and block",
                        "%s later launches of a kernel with the same grid and block", repeats),
                    label_count(repeats).text);
    arena_free(&arena);
}

// The small ones go first, and leave to the others the time that they do not need.
static void analyse(RecordingPlace place, const DeviceFacts *profile, double seconds, Control *control,
                    ProgramReport *report) {
    Analysis analysis = {.control = control, .report = report};
    Replay *replays[MOST_CAPTURES];
    int count = 0;
    for (int i = 0; i < report->recording.count; i++)
        count += (replays[count] = recordings_open(&analysis.arena, place, &report->recording, i)) != NULL;
    qsort((void *)replays, (size_t)count, sizeof(Replay *), by_threads);
    sim_device_open(profile, &analysis.device);
    report->analysed = true;
    double deadline = clock_seconds() + seconds;
    for (int i = 0; i < count && !control_stopped(control); i++) {
        control_begin(control, PHASE_CHECKING, 0);
        analyse_capture(&analysis, replays[i], fmax((deadline - clock_seconds()) / (count - i), TRIAL_SECONDS / 2));
    }
    tell_of_the_rest(report, replays, count);
    lend_counters(&analysis);
    launches_free(&analysis.twins);
    store_free(&analysis.store);
    analysis.device.ops->close(analysis.device.state);
    arena_free(&analysis.arena);
}

bool analysed_run(const ProgramRun *run, const char *profile, Control *control, ProgramReport *report, Error *error) {
    Arena arena = {0};
    DeviceFacts facts = run->simulated ? *run->simulated : (DeviceFacts){0};
    Error hindrance = {0};
    CaptureOrder order = {.place.name = "exec", .most_bytes = profile ? MOST_CAPTURE_BYTES : MOST_BYTES_FOR_VARIABLES};
    ProgramRun captured = *run;
    bool has_facts = profile ? profile_load(profile, &facts, &hindrance) : run->simulated != NULL;
    bool may_leave_unset = has_facts && run->sources && !run->no_analysis && !run->skips_kernels && !run->captures &&
                           source_may_leave_unset(program_own_text(&arena, run->sources));
    bool captures = has_facts && (profile || may_leave_unset) &&
                    recordings_make_folder(&arena, arena_format(&arena, "%d %f", getpid(), clock_seconds()),
                                           &order.place.folder, &hindrance);
    captured.captures = captures ? &order : run->captures;
    bool ok = program_run(&captured, control, report, error);
    if (ok && profile && captures)
        analyse(order.place, &facts, run->timeout > 0 ? run->timeout : USUAL_SECONDS, control, report);
    else if (profile)
        text_format(&report->not_analysed, M_("all launches: %s"), error_line(&hindrance).text);
    ok = ok && debug_pass_after_program(run, has_facts ? &facts : NULL,
                                        captures && may_leave_unset ? &order.place : NULL, control, report, error);
    if (captures)
        file_remove_tree(order.place.folder);
    arena_free(&arena);
    return ok && (!control_stopped(control) || FAIL(error, ERROR_STOPPED, "stopped"));
}
