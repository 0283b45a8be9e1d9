#include "exec/report.h"

#include "base/demangle.h"
#include "base/json.h"
#include "device/occupancy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAUNCHES_COMPARED = 16 };

void report_start(Reporter *reporter, const ProgramRun *run, ProgramReport *report) {
    *report = (ProgramReport){.launches = json_array(), .copies = json_array()};
    *reporter = (Reporter){.run = run, .report = report, .sites.executable = run->executable, .first_start = INFINITY};
}

void program_report_free(ProgramReport *report) {
    json_decref(report->launches);
    json_decref(report->copies);
    findings_free(&report->findings);
    json_decref(report->usage);
    *report = (ProgramReport){0};
}

json_t *kernel_name_of(const char *symbol) {
    Arena arena = {0};
    json_t *name = json_of_text(demangle(&arena, symbol));
    arena_free(&arena);
    return name;
}

// A GPU's records count nanoseconds, and have 0 for what is not known.
static void take_times(Reporter *reporter, json_t *record) {
    if (json_object_get(record, "time_ns")) {
        double start = json_number_at(record, "start_ns") / 1000, time = json_number_at(record, "time_ns") / 1000;
        json_object_set_new(record, "start_us", start > 0 ? json_real(start) : json_null());
        json_object_set_new(record, "time_us", time > 0 ? json_real(time) : json_null());
        json_object_del(record, "start_ns");
        json_object_del(record, "time_ns");
    }
    double start = json_number_at(record, "start_us"), time = json_number_at(record, "time_us");
    reporter->has_untimed |= start <= 0 || time <= 0;
    reporter->first_start = start > 0 ? fmin(reporter->first_start, start) : reporter->first_start;
    reporter->last_end = fmax(reporter->last_end, start + time);
}

// False for a block that fits no SM: CUPTI lists even a launch that was refused for that.
static bool add_occupancy(const DeviceFacts *gpu, json_t *launch) {
    Shape block;
    int registers = (int)json_number_at(launch, "registers");
    uint64_t shared = (uint64_t)json_number_at(launch, "shared_bytes");
    if (!registers || !json_to_shape(json_object_get(launch, "block"), &block) ||
        !limits_check_block(block, &(Error){0}))
        return true;
    Occupancy occupancy = occupancy_of(gpu, (int)shape_volume(block), registers, shared);
    if (!occupancy.blocks)
        return json_number_at(launch, "time_ns") > 0;
    Text words = {0};
    occupancy_explain(gpu, (int)shape_volume(block), registers, shared, &words);
    json_object_set_new(launch, "occupancy_percent", json_real(occupancy.percent));
    json_object_set_new(launch, "occupancy_limit", json_of_text(text_string(&words)));
    text_free(&words);
    return true;
}

// A loop's launches differ in little, so one takes over whatever is equal in the last of the same kernel.
static void share_with_earlier(const json_t *launches, json_t *launch) {
    size_t count = json_array_size(launches);
    for (size_t back = 1; back <= count && back <= LAUNCHES_COMPARED; back++) {
        const json_t *earlier = json_array_get(launches, count - back);
        if (!json_equal(json_object_get(earlier, "kernel"), json_object_get(launch, "kernel")))
            continue;
        for (void *at = json_object_iter(launch); at; at = json_object_iter_next(launch, at)) {
            json_t *same = json_object_get(earlier, json_object_iter_key(at));
            if (!text_is(json_object_iter_key(at), "start_us") && json_equal(same, json_object_iter_value(at)))
                json_object_iter_set(launch, at, same);
        }
        return;
    }
}

static void take_launch(Reporter *reporter, json_t *record) {
    json_t *launch = json_pack("{so sn sn sn sn sn sn sn sn sn sn sn so sn}", "kernel",
                               kernel_name_of(json_text_at(record, "symbol")), "grid", "block", "shared_bytes",
                               "stream", "depth", "start_us", "time_us", "limit", "registers", "occupancy_percent",
                               "occupancy_limit", "counters", json_unknown_counters(), "lines");
    json_object_update(launch, record);
    json_object_del(launch, "symbol");
    share_with_earlier(reporter->report->launches, launch);
    json_array_append_new(reporter->report->launches, launch);
}

// Puts names and lines in the place of the sites' numbers.
static void fill_in(Sites *sites, char *words, size_t size) {
    if (!strchr(words, '#'))
        return;
    json_t *filled = sites_fill_in(sites, words);
    snprintf(words, size, "%s", json_string_value(filled));
    json_decref(filled);
}

static void take_finding(ProgramReport *report, Sites *sites, Finding *finding) {
    fill_in(sites, finding->message, sizeof finding->message);
    fill_in(sites, finding->buffer, sizeof finding->buffer);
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
    if (launch && reporter->run->gpu && !add_occupancy(reporter->run->gpu, launch))
        return;
    if (launch || copy)
        take_times(reporter, launch ? launch : copy);
    if ((launch || copy) && json_array_size(launch ? report->launches : report->copies) == MOST_REPORTED)
        report->left_out++;
    else if (launch)
        take_launch(reporter, launch);
    else if (copy)
        json_array_append(report->copies, copy);
    else if (found && finding_read(found, &finding, &(Error){0}))
        take_finding(report, sites, &finding);
    else if (json_object_get(record, "refusal"))
        take_refusal(reporter, json_object_get(record, "refusal"));
    else if (json_object_get(record, "crash"))
        take_crash(report, sites, json_object_get(record, "crash"));
    else if (json_object_get(record, "site"))
        sites_add(sites, json_object_get(record, "site"));
    else if (json_object_get(record, "lacking"))
        snprintf(report->lacking, sizeof report->lacking, "%s", json_text_at(record, "lacking"));
    else if (json_object_get(record, "note"))
        take_note(report, sites, json_text_at(record, "note"));
    else if (!report->usage)
        report->usage = json_incref(json_object_get(record, "usage"));
    report->timed_events |= json_object_get(record, "timed_events") != NULL;
}

static void count_from(const json_t *list, double origin) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *start = json_object_get(json_array_get(list, i), "start_us");
        json_real_set(start, json_real_value(start) - origin);
    }
}

void report_finish(Reporter *reporter, bool program_failed) {
    ProgramReport *report = reporter->report;
    if (program_failed && reporter->last_refusal[0])
        take_note(report, &reporter->sites, reporter->last_refusal);
    count_from(report->launches, reporter->first_start);
    count_from(report->copies, reporter->first_start);
    report->span_us = reporter->has_untimed ? 0 : fmax(reporter->last_end - reporter->first_start, 0);
    sites_free(&reporter->sites);
}
