#include "worker/program_job.h"

#include "base/file.h"
#include "exec/program.h"
#include "worker/analysed_run.h"
#include "worker/own_reference.h"
#include "worker/recordings.h"

typedef struct {
    const Device *device;
    ProgramHost *host;
    Job *job;
    Control *control;
    Outcome *outcome;
} ProgramExecution;

static bool read_lines(Job *job, const json_t *json, Error *error) {
    const json_t *lines = json_object_get(json, "lines");
    if (json_array_size(lines) > MOST_DECLARED_LINES)
        return MALFORMED(error, "a check has at most %d lines", MOST_DECLARED_LINES);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i), *count = json_object_get(line, "count");
        if (count)
            lines_expect_count(&job->lines, json_text_at(line, "label"), json_integer_value(count));
        else
            lines_expect(&job->lines, json_text_at(line, "label"), json_integer_value(json_object_get(line, "value")));
    }
    job->lines.in_order = json_is_true(json_object_get(json, "in_order"));
    job->lines.tolerance = (Tolerance){json_number_at(json, "absolute"), json_number_at(json, "relative")};
    return true;
}

static bool read_check(Job *job, const json_t *json, Error *error) {
    if (!read_lines(job, json, error))
        return false;
    if ((job->unchecked || job->lines.count || own_reference_request(job) || own_reference_is_job(job)) &&
        !json_object_get(json, "reference"))
        return true;
    const ProgramReference *reference = program_reference_named(json_text_at(json, "reference"));
    const json_t *list = json_object_get(json, "inputs");
    if (own_reference_request(job))
        return MALFORMED(error, "a check has one reference");
    int64_t inputs[MOST_REFERENCE_INPUTS];
    if (!reference || json_array_size(list) != (size_t)reference->input_count)
        return MALFORMED(error, "the check needs a known reference and its inputs");
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_integer(json_array_get(list, i)))
            return MALFORMED(error, "the check's inputs are integers");
        inputs[i] = json_integer_value(json_array_get(list, i));
    }
    return program_reference_expect(reference, inputs, &job->lines, error);
}

bool program_job_read(json_t *message, Job *job, Error *error) {
    job_begin(message, job);
    const json_t *words = json_object_get(message, "args"), *check = json_object_get(message, "check");
    if (!json_object_get(message, "program") &&
        (!text_ends(job->source.name, ".cu") || json_array_size(words) > MOST_ARGUMENTS))
        return MALFORMED(error, "a program needs a .cu source, and at most %d args", MOST_ARGUMENTS);
    int time =
        json_object_get(message, "time") ? text_word_index(PROGRAM_TIME_NAMES, json_text_at(message, "time")) : 0;
    if (time < 0)
        return MALFORMED(error, "a program's time is one of: %s", PROGRAM_TIME_NAMES);
    job->time = (ProgramTime)time;
    job->modelled_clock = json_is_true(json_object_get(message, "modelled_clock"));
    job->lazy = json_is_true(json_object_get(message, "lazy"));
    job->skips_kernels = json_is_true(json_object_get(message, "skips_kernels"));
    job->command_line = ARENA_NEW(&job->arena, const char *, json_array_size(words) + 2);
    // Some programs find their data beside argv[0], so the user's own keeps its folder.
    const char *name = json_object_get(message, "program") ? job->source.name : file_name(job->source.name),
               *dot = strrchr(name, '.');
    job->command_line[0] = arena_copy(&job->arena, name, dot ? (size_t)(dot - name) : strlen(name));
    for (size_t i = 0; i < json_array_size(words); i++)
        if (!(job->command_line[i + 1] = json_string_value(json_array_get(words, i))))
            return MALFORMED(error, "a program's args are strings");
    return read_check(job, check, error) || job_blame(job, json_int_at(check, "line"), error);
}

bool program_job_build(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome,
                       const char **executable) {
    Text log = {0};
    job->source.architecture = device->ops->clock ? 10 * device->facts.major + device->facts.minor : 0;
    bool ok = build_thread_await(&host->builder, device, job, control, executable, &log, &outcome->error);
    if (!ok || host->attachment.is_open)
        text_add(&outcome->message, program_files_rename(&job->arena, &job->files, text_string(&log)));
    text_free(&log);
    return ok;
}

ProgramRun program_job_run_of(const Device *device, const ProgramHost *host, const Job *job, const char *executable) {
    return (ProgramRun){.executable = executable,
                        .sources = &job->files.sources,
                        .sandbox = job->source.sandbox,
                        .arguments = job->command_line,
                        .data = job->files.data,
                        .data_count = job->files.data_count,
                        .simulated = device->ops->clock ? NULL : &device->facts,
                        .gpu = device->ops->clock ? &device->facts : NULL,
                        .device = host->device,
                        .timeout = job->timeout,
                        .timeout_kind = job->timeout_kind,
                        .no_analysis = job->no_analysis,
                        .lock_step = job->lock_step,
                        .modelled_clock = job->modelled_clock,
                        .graded = job->graded,
                        .lazy = job->lazy,
                        .skips_kernels = job->skips_kernels};
}

static void take_output(void *context, const char *bytes, size_t length) {
    ProgramExecution *e = context;
    lines_feed(&e->job->lines, bytes, length);
    if (!e->job->printed)
        stream_add(&e->host->output, bytes, length);
    else if (e->job->printed->length <= DEVICE_OUTPUT_LIMIT)
        text_append(e->job->printed, bytes, length);
}

// Of several causes the earliest is named: a program that checks its calls exits because of a finding.
static bool ended_well(const ProgramExecution *e, const ProgramReport *report, Error *error) {
    const Findings *findings = &e->outcome->findings;
    const Finding *cause = findings_of_kind(findings, "out-of-bounds misaligned assert bad-call hang");
    if (!cause && report->exit_status != 0)
        cause = findings->items;
    if (report->lacking[0])
        return FAIL(error, ERROR_UNAVAILABLE, "%s", report->lacking);
    if (cause)
        return FAIL_AT(error, ERROR_RUN, cause->file, cause->line, "%s", cause->message);
    if (report->ending[0])
        return FAIL(error, ERROR_RUN, "%s", report->ending);
    return report->exit_status == 0 ||
           FAIL(error, ERROR_RUN, "The program exited with status %d.", report->exit_status);
}

static json_t *right_lines(const LineCheck *check) {
    json_t *lines = json_object();
    for (const ExpectedLine *line = check->lines; line < check->lines + check->count; line++)
        json_object_set_new(lines, line->label, json_boolean(line_is_right(line)));
    return lines;
}

static void judge(const ProgramExecution *e, const ProgramReport *report) {
    Text *message = &e->outcome->message, verdict = {0};
    if (json_object_get(e->job->message, "program")) {
        e->outcome->correct = e->outcome->unchecked = true;
        text_format(message, "%s\n",
                    e->outcome->launches.count
                        ? M_("The program ran to its end. Its kernels are checked in their own rows.")
                        : M_("The program ran to its end, and launched no kernel."));
    } else
        e->outcome->correct =
            e->job->unchecked ? outcome_leave_unchecked(e->outcome) : lines_verdict(&e->job->lines, &verdict);
    if (!e->outcome->correct || !e->outcome->findings.count) // beside a finding, which lines are right says little
        text_add(message, text_string(&verdict));
    text_free(&verdict);
    if (e->job->graded)
        e->outcome->usage = json_pack("{sO? so}", "runtime", report->usage, "right_lines", right_lines(&e->job->lines));
    if (report->left_out)
        text_format(message, M_("%s more launches and copies are not listed.") "\n",
                    label_count(report->left_out).text);
}

// A sum over a part of the work would pass for the time of all of it.
static double time_of(const Job *job, const ProgramReport *report) {
    if (report->left_out)
        return 0;
    if (job->time == TIME_BUSY)
        return timing_busy(&report->launches, &report->copies);
    return launches_time(&report->launches) + (job->time == TIME_SUM ? copies_time(&report->copies) : 0);
}

// A later job that finds its launch missing says why.
static void note_trouble(const Outcome *outcome, bool ok, RecordingPlace place, Recording *recording) {
    if (ok && !outcome->findings.count)
        return;
    snprintf(recording->trouble, sizeof recording->trouble, "%s",
             outcome->findings.count ? outcome->findings.items->message : outcome->error.message);
    recording_write(place, recording, &(Error){0});
}

static void list_captures(const ProgramExecution *e, RecordingPlace place, const ProgramReport *report) {
    const Recording *recording = &report->recording;
    Text *message = &e->outcome->message;
    for (int i = 0; i < recording->count; i++) {
        Arena arena = {0};
        Replay *replay = recordings_open(&arena, place, recording, i);
        if (replay)
            recordings_summarise(e->job, recording, i, replay, &e->outcome->captures);
        arena_free(&arena);
    }
    if (recording->count == MOST_CAPTURES)
        text_format(message, M_("Only the first %d kinds of launch are captured. --launch N takes any other.") "\n",
                    MOST_CAPTURES);
    if (report->read_input && !json_object_get(e->job->message, "input"))
        text_add(message,
                 M_("The program reads its standard input, which is empty here. --input FILE gives it one.") "\n");
}

static bool run(ProgramExecution *e, const char *executable) {
    Outcome *outcome = e->outcome;
    CaptureOrder order = recordings_are_asked(e->job) ? recordings_order(e->job) : (CaptureOrder){0};
    // With none given, one empty line shows whether the user's program reads any.
    const json_t *given = json_object_get(e->job->message, "input");
    Text input = {0};
    json_add_bytes(given, &input);
    text_add(&input, given ? "" : "\n");
    ProgramRun how = program_job_run_of(e->device, e->host, e->job, executable);
    how.captures = order.place.folder ? &order : NULL;
    how.input = json_object_get(e->job->message, "program") ? &input : NULL;
    how.output = take_output;
    how.context = e;
    ProgramReport report = {0};
    store_vacate(e->host->store, e->device);
    Remake *remake = &e->host->store->remake;
    remake_release(remake);
    if (how.captures && !e->device->is_exclusive) {
        remake_open(remake, e->device, order.place, e->control, e->job->lock_step);
        order.read_left = remake_read_while_recording;
        order.context = remake;
    }
    bool ok = analysed_run(&how, NULL, e->control, &report, &outcome->error);
    if (ok) {
        double time = time_of(e->job, &report);
        outcome_take_records(outcome, &report);
        ok = ended_well(e, &report, &outcome->error);
        if (report.exit_status == 0 && !report.lacking[0])
            judge(e, &report);
        if (how.captures) {
            note_trouble(outcome, ok, order.place, &report.recording);
            list_captures(e, order.place, &report);
        }
        text_add(&outcome->message, report.note);
        time =
            e->job->time == TIME_PRINTED ? 1000 * e->job->lines.milliseconds : time; // the verdict reads the last line
        if (!how.simulated)
            outcome->timing = (Timing){time, time, time, time > 0};
        else if (!how.no_analysis)
            outcome->estimate = time;
    }
    program_report_free(&report);
    text_free(&input);
    return ok;
}

void program_job_execute(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome) {
    *outcome = (Outcome){0};
    ProgramExecution e = {device, host, job, control, outcome};
    const char *executable = NULL;
    outcome->failed = !(own_program_expect(device, host, job, control, outcome) &&
                        program_job_build(device, host, job, control, outcome, &executable) && run(&e, executable));
    outcome_rename(outcome, job);
}
