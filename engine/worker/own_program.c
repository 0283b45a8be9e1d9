// A program lesson's own reference: the lines "label: number" that it prints are those that a variant must print.
#include "worker/own_reference.h"
#include "worker/program_job.h"

#include <stdlib.h>

enum { KEPT_ANSWERS = 64, MOST_OWN_LINES = MOST_EXPECTED_LINES - MOST_DECLARED_LINES };

static bool is_number(const char *text) {
    char *end = NULL;
    long double value = strtold(text, &end);
    return end != text && !end[strspn(end, " \t\r")] && isfinite(value);
}

// A time differs from run to run, and is no part of an answer.
static bool read_answer(Arena *arena, const Text *printed, json_t *lines, Error *error) {
    if (printed->length > DEVICE_OUTPUT_LIMIT)
        return FAIL(error, ERROR_RUN, "it prints more than the limit of %s", label_bytes(DEVICE_OUTPUT_LIMIT).text);
    for (char *rest = arena_string(arena, text_string(printed)), *line; (line = strsep(&rest, "\n"));) {
        char *colon = strrchr(line, ':');
        if (!colon || colon == line || !is_number(colon + 1) || text_starts(line, "time:"))
            continue;
        *colon = '\0';
        const json_t *earlier = json_object_get(lines, line);
        if (earlier && strtold(json_string_value(earlier), NULL) != strtold(colon + 1, NULL))
            return FAIL(error, ERROR_RUN, "it prints the line \"%.80s:\" twice, with different numbers", line);
        json_object_set_new_nocheck(lines, line, json_string(colon + 1));
    }
    size_t count = json_object_size(lines);
    return (count >= 1 && count <= MOST_OWN_LINES) ||
           FAIL(error, ERROR_RUN, "it must print 1 to %d lines such as \"sum: 42\", and prints %zu", MOST_OWN_LINES,
                count);
}

static bool run(const Device *device, ProgramHost *host, Job *job, Control *control, json_t *lines, Outcome *outcome) {
    Job own;
    Text printed = {0};
    bool ok = program_job_read(own_reference_request(job), &own, &outcome->error) &&
              (!own_reference_request(&own) || MALFORMED(&outcome->error, "a reference has no check of its own"));
    if (ok) {
        Outcome ran;
        own.printed = &printed;
        own.timeout = job->timeout;
        own.timeout_kind = job->timeout_kind;
        own.no_analysis = job->no_analysis;
        program_job_execute(device, host, &own, control, &ran);
        ok = own_reference_ran(&ran, &outcome->message, &outcome->error) &&
             read_answer(&job->arena, &printed, lines, &outcome->error);
    }
    text_free(&printed);
    job_free(&own);
    return ok;
}

bool own_program_expect(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome) {
    if (!own_reference_request(job))
        return true;
    if (!host->answers || json_object_size(host->answers) > KEPT_ANSWERS) {
        json_decref(host->answers);
        host->answers = json_object();
    }
    Label key = hash_label(hash_json(HASH_START, own_reference_request(job)));
    if (!json_object_get(host->answers, key.text)) {
        json_t *lines = json_object();
        job->in_reference = true;
        if (run(device, host, job, control, lines, outcome)) {
            json_object_set(host->answers, key.text, lines);
            job->in_reference = false;
        }
        json_decref(lines);
    }
    const char *label = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(host->answers, key.text), label, value) {
        lines_expect(&job->lines, label, strtold(json_string_value(value), NULL));
    }
    return !job->in_reference;
}
