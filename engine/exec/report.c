#include "exec/report.h"

#include "base/demangle.h"
#include "base/json.h"
#include "device/occupancy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void report_start(Reporter *reporter, const ProgramRun *run, ProgramReport *report) {
    *report = (ProgramReport){.analysed = run->simulated && !run->no_analysis};
    *reporter = (Reporter){.run = run, .report = report, .sites.executable = run->executable, .first_start = INFINITY};
}

void program_report_free(ProgramReport *report) {
    launches_free(&report->launches);
    copies_free(&report->copies);
    findings_free(&report->findings);
    json_decref(report->usage);
    text_free(&report->not_analysed);
    *report = (ProgramReport){0};
}

json_t *program_ending_json(const ProgramReport *report) {
    return json_pack("{si so so so so sI sf sb sb}", "exit_status", report->exit_status, "ending",
                     json_of_text(report->ending), "lacking", json_of_text(report->lacking), "note",
                     json_of_text(report->note), "not_analysed", json_of_text(text_string(&report->not_analysed)),
                     "left_out", (json_int_t)report->left_out, "span_us", report->span_us, "timed_events",
                     report->timed_events, "analysed", report->analysed);
}

void program_ending_read(const json_t *json, ProgramReport *report) {
    report->exit_status = json_int_at(json, "exit_status");
    message_store(report->ending, sizeof report->ending, json_text_at(json, "ending"));
    message_store(report->lacking, sizeof report->lacking, json_text_at(json, "lacking"));
    message_store(report->note, sizeof report->note, json_text_at(json, "note"));
    message_add_clean(&report->not_analysed, json_text_at(json, "not_analysed"));
    report->left_out = (uint64_t)json_integer_value(json_object_get(json, "left_out"));
    report->span_us = json_number_at(json, "span_us");
    report->timed_events = json_is_true(json_object_get(json, "timed_events"));
    report->analysed = json_is_true(json_object_get(json, "analysed"));
}

json_t *kernel_name_of(const char *symbol) {
    Arena arena = {0};
    json_t *name = json_of_text(demangle(&arena, symbol));
    arena_free(&arena);
    return name;
}

// A GPU's records count nanoseconds, and have 0 for what is not known.
static void read_nanoseconds(const json_t *record, Activity *activity) {
    if (!json_object_get(record, "time_ns"))
        return;
    activity->start_us = json_number_at(record, "start_ns") / 1000;
    activity->time_us = json_number_at(record, "time_ns") / 1000;
    activity->has_start = activity->start_us > 0;
}

// False if the report is full, with `count` of its kind.
static bool take_activity(Reporter *reporter, Activity activity, size_t count) {
    double start = activity.start_us, time = activity.time_us;
    reporter->has_untimed |= start <= 0 || time <= 0;
    reporter->first_start = start > 0 ? fmin(reporter->first_start, start) : reporter->first_start;
    reporter->last_end = fmax(reporter->last_end, start + time);
    reporter->report->left_out += count == MOST_REPORTED;
    return count < MOST_REPORTED;
}

// False for a block that fits no SM: CUPTI lists even a launch that was refused for that.
static bool add_occupancy(const DeviceFacts *gpu, LaunchRecord *launch, Pool *pool) {
    int threads = (int)shape_volume(launch->block);
    if (!launch->registers)
        return true;
    Occupancy occupancy = occupancy_of(gpu, threads, launch->registers, launch->shared_bytes);
    if (!occupancy.blocks)
        return launch->activity.time_us > 0;
    Text words = {0};
    occupancy_explain(gpu, threads, launch->registers, launch->shared_bytes, &words);
    launch->occupancy_percent = occupancy.percent;
    launch->occupancy_limit = pool_text(pool, text_string(&words));
    text_free(&words);
    return true;
}

static const char *name_of(Reporter *reporter, const char *symbol) {
    Pool *pool = &reporter->report->launches.pool;
    const char **name = (const char **)table_get(&reporter->names, (uintptr_t)pool_text(pool, symbol), sizeof *name);
    if (!*name) {
        json_t *demangled = kernel_name_of(symbol);
        *name = pool_text(pool, json_string_value(demangled));
        json_decref(demangled);
    }
    return *name;
}

// It has a pool of its own, so that a launch that is left out leaves nothing behind.
static void take_launch(Reporter *reporter, const json_t *record) {
    Launches *launches = &reporter->report->launches;
    const DeviceFacts *gpu = reporter->run->gpu;
    LaunchRecord launch;
    Pool pool = {0};
    bool ok = launch_read(record, &launch, &pool, &(Error){0});
    read_nanoseconds(record, &launch.activity);
    if (ok && (!gpu || add_occupancy(gpu, &launch, &pool)) &&
        take_activity(reporter, launch.activity, launches->count)) {
        launch.kernel = name_of(reporter, launch.kernel);
        launches_add(launches, &launch);
    }
    pool_free(&pool);
}

static void take_copy(Reporter *reporter, const json_t *record) {
    CopyRecord copy;
    if (!copy_read(record, &copy, &(Error){0}))
        return;
    read_nanoseconds(record, &copy.activity);
    if (take_activity(reporter, copy.activity, reporter->report->copies.count))
        copies_add(&reporter->report->copies, &copy);
}

static void take_finding(ProgramReport *report, Sites *sites, Finding *finding) {
    if (host_finding_complete(sites, finding))
        findings_add(&report->findings, finding);
}

static void take_refusal(Reporter *reporter, const json_t *refusal) {
    Finding finding;
    if (refusal_finding(reporter, refusal, &finding))
        take_finding(reporter->report, &reporter->sites, &finding);
}

static void take_note(ProgramReport *report, Sites *sites, const char *words) {
    json_t *note = sites_fill_in(sites, words);
    size_t used = strlen(report->note);
    snprintf(report->note + used, sizeof report->note - used, "%s%s", used ? "\n" : "", json_string_value(note));
    json_decref(note);
}

static void take_crash(ProgramReport *report, Sites *sites, const json_t *crash) {
    SourceLine place = sites_caller(sites, json_object_get(crash, "stack")).places[0];
    Finding finding = {.kind = "out-of-bounds", .id = MESSAGE_HOST_ACCESS, .line = place.line, .count = 1};
    snprintf(finding.file, sizeof finding.file, "%s", place.file ? place.file : "");
    snprintf(finding.message, sizeof finding.message, "%s", json_text_at(crash, "message"));
    take_finding(report, sites, &finding);
}

void report_take(Reporter *reporter, const json_t *record) {
    ProgramReport *report = reporter->report;
    Sites *sites = &reporter->sites;
    json_t *launch = json_object_get(record, "launch"), *copy = json_object_get(record, "copy"),
           *found = json_object_get(record, "finding");
    Finding finding;
    if (launch)
        take_launch(reporter, launch);
    else if (copy)
        take_copy(reporter, copy);
    else if (found && finding_read(found, &finding, &(Error){0}))
        take_finding(report, sites, &finding);
    else if (json_object_get(record, "refusal"))
        take_refusal(reporter, json_object_get(record, "refusal"));
    else if (json_object_get(record, "crash"))
        take_crash(report, sites, json_object_get(record, "crash"));
    else if (json_object_get(record, "site"))
        sites_add(sites, json_object_get(record, "site"));
    else if (json_object_get(record, "pointer"))
        sites_add_pointer(sites, json_object_get(record, "pointer"));
    else if (json_object_get(record, "lacking"))
        snprintf(report->lacking, sizeof report->lacking, "%s", json_text_at(record, "lacking"));
    else if (json_object_get(record, "note"))
        take_note(report, sites, json_text_at(record, "note"));
    else if (json_object_get(record, "asked"))
        reporter->asked_bytes += json_number_at(record, "asked");
    else if (!report->usage)
        report->usage = json_incref(json_object_get(record, "usage"));
    report->timed_events |= json_object_get(record, "timed_events") != NULL;
    reporter->has_launch_elsewhere |= json_object_get(record, "launch_elsewhere") != NULL;
}

static void count_from(Activity *activity, double origin) {
    activity->start_us -= activity->start_us > 0 ? origin : 0;
}

void report_finish(Reporter *reporter, bool program_failed) {
    ProgramReport *report = reporter->report;
    if (program_failed && reporter->last_refusal[0])
        take_note(report, &reporter->sites, reporter->last_refusal);
    if (reporter->has_launch_elsewhere)
        take_note(report, &reporter->sites,
                  M_("Processes that the program started have launched kernels too. Those are not listed, and only "
                     "mistakes inside a kernel are found there."));
    if (report->usage)
        json_object_set_new(report->usage, "asked_bytes",
                            json_integer((json_int_t)fmin(reporter->asked_bytes, 0x1p62)));
    for (size_t i = 0; i < report->launches.count; i++)
        count_from(&report->launches.items[i].activity, reporter->first_start);
    for (size_t i = 0; i < report->copies.count; i++)
        count_from(&report->copies.items[i].activity, reporter->first_start);
    report->span_us = reporter->has_untimed ? 0 : fmax(reporter->last_end - reporter->first_start, 0);
    sites_free(&reporter->sites);
    table_free(&reporter->names);
}
