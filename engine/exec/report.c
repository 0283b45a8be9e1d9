#include "exec/report.h"

#include "base/library.h"
#include "worker/protocol.h"

#include <stdio.h>
#include <stdlib.h>

void report_start(ProgramReport *report) {
    *report = (ProgramReport){.launches = json_array(), .copies = json_array(), .findings = json_array()};
}

void program_report_free(ProgramReport *report) {
    json_decref(report->launches);
    json_decref(report->copies);
    json_decref(report->findings);
    *report = (ProgramReport){0};
}

// "void tile<16, 0>(float const*, float*)" becomes "tile<16, 0>". C++'s own library is there wherever nvcc works.
static json_t *kernel_name_of(const char *symbol) {
    static char *(*demangle)(const char *, char *, size_t *, int *);
    if (!demangle)
        library_load("libstdc++.so.6", &(LibrarySymbol){"__cxa_demangle", 0}, 1, (void *)&demangle, &(Error){0});
    char *whole = demangle && text_starts(symbol, "_Z") ? demangle(symbol, NULL, NULL, &(int){0}) : NULL;
    if (!whole)
        return json_of_text(symbol);
    size_t end = strlen(whole), start = text_starts(whole, "void ") ? strlen("void ") : 0;
    for (int depth = 0; end > start && (depth > 0 || whole[end] != '(');) {
        end--;
        depth += (whole[end] == ')') - (whole[end] == '(');
    }
    json_t *name = json_clean(whole + start, end - start);
    free(whole);
    return name;
}

static json_t *field(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return value ? value : json_null();
}

static json_t *microseconds(const json_t *object) {
    return json_number_at(object, "time_ns") > 0 ? json_real(json_number_at(object, "time_ns") / 1000) : json_null();
}

static bool holds(const json_t *list, const json_t *item) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item))
            return true;
    return false;
}

void report_take(ProgramReport *report, const json_t *record) {
    const json_t *launch = json_object_get(record, "launch"), *copy = json_object_get(record, "copy");
    json_t *finding = json_object_get(record, "finding");
    if ((launch || copy) && json_array_size(launch ? report->launches : report->copies) == MOST_REPORTED)
        report->left_out++;
    else if (launch)
        json_array_append_new(report->launches,
                              json_pack("{so sO sO sO sO sO so sO sn so}", "kernel",
                                        kernel_name_of(json_text_at(launch, "symbol")), "grid", field(launch, "grid"),
                                        "block", field(launch, "block"), "shared_bytes", field(launch, "shared_bytes"),
                                        "stream", field(launch, "stream"), "depth", field(launch, "depth"), "time_us",
                                        microseconds(launch), "registers", field(launch, "registers"),
                                        "occupancy_percent", "counters", json_unknown_counters()));
    else if (copy)
        json_array_append_new(report->copies,
                              json_pack("{sO sO sO so}", "kind", field(copy, "kind"), "bytes", field(copy, "bytes"),
                                        "stream", field(copy, "stream"), "time_us", microseconds(copy)));
    else if (finding && json_array_size(report->findings) < MOST_FINDINGS && !holds(report->findings, finding))
        json_array_append(report->findings, finding);
    else if (json_object_get(record, "lacking"))
        snprintf(report->lacking, sizeof report->lacking, "%s", json_text_at(record, "lacking"));
    else if (json_object_get(record, "note"))
        snprintf(report->note, sizeof report->note, "%s", json_text_at(record, "note"));
    report->timed_events |= json_object_get(record, "timed_events") != NULL;
}
