#include "grade/measures.h"

#include "base/json.h"
#include "grade/verdict.h"

#include <stdio.h>

static Label key_of(int number, GradeRun run) {
    Label key;
    snprintf(key.text, sizeof key.text, "%d%s", number + 1, run == RUN_IDLE_SOLUTION ? " idle" : "");
    return key;
}

// In the form of a worker's result. The counters of single lines would tell of the solution's text.
void measures_keep(json_t *measures, int number, GradeRun run, const Result *result, const char *device) {
    if (!result->simulated || fault_is_machines(result) || (run == RUN_SOLUTION && result->verdict != VERDICT_CORRECT))
        return;
    json_t *launches = launches_json(&result->launches);
    for (size_t i = 0; i < json_array_size(launches); i++)
        json_object_del(json_array_get(launches, i), "lines");
    json_object_set_new(measures, key_of(number, run).text,
                        json_pack("{ss ss so so* sO* s{sf sf}}", "device", device, "verdict",
                                  result->verdict == VERDICT_CORRECT ? "correct" : "wrong", "launches", launches,
                                  "copies", result->is_program ? copies_json(&result->copies) : NULL, "usage",
                                  result->usage, "estimate", "total", result->time, "host", result->host_time));
}

// Another GPU's times say nothing here.
bool measures_recall(const json_t *measures, int number, GradeRun run, const char *device, Result *planned) {
    const json_t *kept = json_object_get(measures, key_of(number, run).text);
    if (!kept)
        return false;
    result_from_reply(planned, kept);
    planned->simulated = true;
    planned->has_foreign_times = !text_is(json_text_at(kept, "device"), device);
    return true;
}

json_t *measures_make(Grader *grader, const Lesson *lesson, const Exercise *exercise, Error *error) {
    json_t *measures = json_object();
    grader_take_exercise(grader, lesson, exercise);
    for (grader->at = 0; grader->at < exercise->case_count; grader->at++) {
        const Settings settings = grader_case(grader, grader->at, ON_SIM);
        for (GradeRun run = RUN_SOLUTION; run < (lesson->subject.kind == SUBJECT_PROGRAM ? RUNS : RUN_IDLE_ANSWER);
             run += 2) {
            const Result *result = &grader->results[run];
            grader_submit(grader, run, &settings);
            while (lab_is_running(&grader->lab))
                lab_wait(&grader->lab);
            measures_keep(measures, grader->at, run, result, grader->lab.device);
            if (json_object_get(measures, key_of(grader->at, run).text))
                continue;
            json_decref(measures);
            error_fill(error, fault_is_machines(result) ? ERROR_UNAVAILABLE : ERROR_INPUT, NULL, lesson->subject.path,
                       exercise->line, "the solution does not pass case %d: %s", grader->at + 1,
                       text_string(&result->message));
            return NULL;
        }
    }
    return measures;
}
