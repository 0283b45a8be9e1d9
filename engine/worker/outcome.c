#include "worker/outcome.h"

#include "base/arena.h"
#include "base/json_lines.h"
#include "device/device.h"

#include <stdlib.h>

// A result is one line of the protocol, which a program's thousands of launches would overflow with all their details.
enum { MOST_LINES = 20000, MOST_WITH_COUNTERS = 4096 };
enum { ROOM_FOR_RECORDS = LONGEST_MESSAGE - (2 << 20), ROOM_FOR_LAUNCHES = ROOM_FOR_RECORDS - (2 << 20) };

static const char *own_name(Job *job, const char *file) {
    const char *name = job->source.name;
    if (job->files.rename_count)
        return program_files_rename(&job->arena, &job->files, file);
    size_t length = strlen(file), own = name ? strlen(name) : length;
    return length > own && file[length - own - 1] == '/' && text_ends(file, name) ? name : file;
}

static void rename_in(Job *job, char *words, size_t size, bool is_file) {
    const char *renamed = is_file ? own_name(job, words) : program_files_rename(&job->arena, &job->files, words);
    if (renamed != words)
        message_store(words, size, renamed);
}

static void rename_lines(Job *job, CountedLines *lines, Pool *pool) {
    if (!lines->count)
        return;
    size_t size = lines->count * sizeof(CountedLine);
    CountedLine *renamed = memcpy(must(malloc(size)), lines->items, size);
    for (size_t i = 0; i < lines->count; i++)
        renamed[i].file = i && lines->items[i].file == lines->items[i - 1].file
                              ? renamed[i - 1].file
                              : pool_text(pool, own_name(job, renamed[i].file));
    lines->items = pool_share(pool, renamed, size);
    free(renamed);
}

void outcome_rename(Outcome *outcome, Job *job) {
    if (outcome->failed) {
        rename_in(job, outcome->error.file, sizeof outcome->error.file, true);
        rename_in(job, outcome->error.message, sizeof outcome->error.message, false);
    }
    for (int i = 0; i < findings_total(&outcome->findings); i++) {
        Finding *finding = &outcome->findings.items[i];
        rename_in(job, finding->file, sizeof finding->file, true);
        rename_in(job, finding->other_file, sizeof finding->other_file, true);
        rename_in(job, finding->message, sizeof finding->message, false);
    }
    for (size_t i = 0; i < outcome->launches.count; i++)
        rename_lines(job, &outcome->launches.items[i].lines, &outcome->launches.pool);
    const json_t *replies = json_object_get(outcome->picture, "replies");
    for (size_t i = 0; i < json_array_size(replies); i++)
        if (json_object_get(json_array_get(replies, i), "file"))
            json_object_set_new(json_array_get(replies, i), "file",
                                json_of_text(own_name(job, json_text_at(json_array_get(replies, i), "file"))));
}

static void thin_out(Launches *launches) {
    static const Counters unknown;
    for (size_t i = 0, lines = 0; i < launches->count; i++) {
        LaunchRecord *launch = &launches->items[i];
        lines += launch->lines.count;
        if (lines > MOST_LINES || i >= MOST_WITH_COUNTERS) {
            launch->lines = (CountedLines){0};
            launch->instructions = (Amounts){0};
        }
        if (i >= MOST_WITH_COUNTERS) {
            launch->occupancy_limit = NULL;
            launch->counters = &unknown;
        }
    }
}

// Frees the record. If it fits into `room` with those before it, its bytes are added to theirs.
static bool record_fits(json_t *record, size_t *used, size_t room) {
    size_t size = json_dumpb(record, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII) + 1;
    json_decref(record);
    if (*used + size > room)
        return false;
    *used += size;
    return true;
}

static void leave_out_the_rest(ProgramReport *report) {
    size_t used = 0, launches = 0, copies = 0;
    thin_out(&report->launches);
    while (launches < report->launches.count &&
           record_fits(launch_json(&report->launches.items[launches]), &used, ROOM_FOR_LAUNCHES))
        launches++;
    while (copies < report->copies.count &&
           record_fits(copy_json(&report->copies.items[copies]), &used, ROOM_FOR_RECORDS))
        copies++;
    report->left_out += report->launches.count - launches + report->copies.count - copies;
    report->launches.count = launches;
    report->copies.count = copies;
}

void outcome_take_records(Outcome *outcome, ProgramReport *report) {
    leave_out_the_rest(report);
    outcome->left_out = report->left_out;
    outcome->launches = report->launches;
    outcome->copies = report->copies;
    outcome->findings = findings_copy(&report->findings);
    report->launches = (Launches){0};
    report->copies = (Copies){0};
}

bool outcome_leave_unchecked(Outcome *outcome) {
    text_add(&outcome->message, M_("There is no check, so the output may be right or wrong.") "\n");
    return outcome->correct = outcome->unchecked = true;
}

void findings_overrule(const Findings *findings, Text *message) {
    Text rest = *message;
    *message = (Text){0};
    text_format(message, MP_("The output happens to be right, but that cannot be relied on: see the finding.",
                             "The output happens to be right, but that cannot be relied on: see the findings.",
                             findings->count));
    text_format(message, "%s%s", rest.length ? "\n" : "", text_string(&rest));
    text_free(&rest);
}

void outcome_put_fault_first(Outcome *outcome) {
    const Error *error = &outcome->error;
    Findings *findings = &outcome->findings;
    if (!outcome->failed || !error->finding || error->kind != ERROR_RUN)
        return;
    Finding fault = finding_of_error(error);
    int place = 0;
    while (place < findings->count &&
           !(text_is(findings->items[place].kind, fault.kind) && findings->items[place].line == fault.line))
        place++;
    if (place == findings->count)
        findings_append(findings, &fault);
    fault = findings->items[place];
    memmove(findings->items + 1, findings->items, (size_t)place * sizeof fault);
    findings->items[0] = fault;
}

static json_t *message_json(const Outcome *outcome) {
    Text message = {0};
    if (outcome->failed)
        text_format(&message, "%s%s", error_line(&outcome->error).text, outcome->message.length ? "\n" : "");
    text_format(&message, "%.*s", (int)DEVICE_OUTPUT_LIMIT, text_string(&outcome->message));
    if (!outcome->failed && outcome->correct && !outcome->unchecked && outcome->findings.count)
        findings_overrule(&outcome->findings, &message);
    while (message.length && message.data[message.length - 1] == '\n')
        message.data[--message.length] = '\0';
    json_t *json = json_of_text(text_string(&message));
    text_free(&message);
    return json;
}

json_t *outcome_json(Outcome *outcome) {
    const Error *error = &outcome->error;
    const Timing *timing = &outcome->timing;
    outcome_put_fault_first(outcome);
    thin_out(&outcome->launches);
    if (outcome->printed.length > DEVICE_OUTPUT_LIMIT) {
        outcome->printed.length = DEVICE_OUTPUT_LIMIT;
        text_add(&outcome->printed, "\n[the output is cut here, at 64 KiB]\n");
    }
    const char *good = outcome->unchecked ? "unchecked" : "correct";
    const char *verdict = !outcome->failed ? (outcome->correct && !outcome->findings.count ? good : "wrong")
                          : error->kind == ERROR_STOPPED ? "stopped"
                                                         : "error";
    json_t *result = json_pack("{ss so so so so so}", "verdict", verdict, "message", message_json(outcome), "output",
                               json_clean(text_string(&outcome->printed), outcome->printed.length), "findings",
                               findings_json(&outcome->findings), "remarks", remarks_json(&outcome->findings),
                               "launches", launches_json(&outcome->launches));
    if (outcome->reference_failed)
        json_object_set_new(result, "reference_failed", json_true());
    if (outcome->failed && error->id)
        json_object_set_new(result, "message_id", json_string(message_id_name(error->id)));
    if (outcome->captures.count)
        json_object_set_new(result, "captures", captures_json(&outcome->captures));
    if (outcome->left_out)
        json_object_set_new(result, "left_out", json_integer((json_int_t)outcome->left_out));
    if (outcome->is_doubted)
        json_object_set_new(result, "doubted", json_true());
    if (outcome->ending)
        json_object_set(result, "ending", outcome->ending);
    if (outcome->usage)
        json_object_set(result, "usage", outcome->usage);
    if (outcome->picture)
        json_object_set(result, "picture", outcome->picture);
    if (outcome->failed && error->kind != ERROR_STOPPED)
        json_object_set_new(result, "code", json_integer(error->kind));
    if (!outcome->failed && timing->repeats)
        json_object_set_new(result, "time",
                            json_pack("{sf sf sf si}", "median", timing->median, "low", timing->low, "high",
                                      timing->high, "repeats", timing->repeats));
    if (!outcome->failed && outcome->estimate > 0)
        json_object_set_new(result, "estimate",
                            json_pack("{sf sf}", "total", outcome->estimate, "host", outcome->host_estimate));
    return result;
}

void outcome_free(Outcome *outcome) {
    text_free(&outcome->message);
    text_free(&outcome->printed);
    launches_free(&outcome->launches);
    copies_free(&outcome->copies);
    captures_free(&outcome->captures);
    json_decref(outcome->usage);
    json_decref(outcome->ending);
    json_decref(outcome->picture);
    findings_free(&outcome->findings);
    *outcome = (Outcome){0};
}
