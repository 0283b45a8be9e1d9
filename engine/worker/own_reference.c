#include "worker/own_reference.h"

#include "worker/execute.h"

#include <stdlib.h>

// The store keeps an answer for the first, and none for a reference that judges, whose `judge` is here never called.
static bool judge_nothing(const Problem *problem, Text *words) {
    (void)problem, (void)words;
    return false;
}

static const Reference computed = {.name = "own"}, unchecked = {.name = "none", .judge = judge_nothing};

json_t *own_reference_request(const Job *job) {
    json_t *request = json_object_get(json_object_get(job->message, "check"), "own");
    return json_is_object(request) ? request : NULL;
}

bool own_reference_is_job(const Job *job) {
    return json_is_true(json_object_get(json_object_get(job->message, "check"), "is_reference"));
}

// The store tells a reference's answers apart by its numbers, so those stand for all that this one depends on.
bool own_reference_adopt(Job *job) {
    const json_t *request = own_reference_request(job);
    if (job->unchecked ? request || own_reference_is_job(job) : !request && !own_reference_is_job(job))
        return false;
    job->reference = request && !job->bare ? &computed : &unchecked;
    Hash key = request ? hash_json(HASH_START, request) : 0;
    memcpy(job->numbers, &key, sizeof key);
    return true;
}

bool own_reference_take(const Device *device, const Job *job, const Array *output, Error *error) {
    if (!job->answer)
        return MALFORMED(error, "a reference runs only within a check");
    for (uint64_t i = 0; i < array_count(output); i++)
        job->answer[i] = array_nth(output, i);
    for (const JobBuffer *buffer = job->buffers; buffer < job->buffers + job->buffer_count; buffer++)
        if ((!buffer->is_input || buffer == &job->buffers[job->output]) &&
            !device->ops->fill(device->state, &buffer->on_device, element_poison(buffer->array.type), error))
            return false;
    return device->ops->finish(device->state, error);
}

bool own_reference_ran(Outcome *outcome, Text *log, Error *error) {
    const Finding *finding = outcome->findings.items;
    bool ok = !outcome->failed && !finding;
    if (outcome->failed) {
        *error = outcome->error;
        text_add(log, text_string(&outcome->message));
    } else if (finding) {
        error_fill(error, ERROR_RUN, NULL, finding->file, finding->line, "%s: %s", finding->kind, finding->message);
    }
    outcome_free(outcome);
    return ok;
}

typedef struct {
    const Device *device;
    Store *store;
    const Job *job; // that is to be judged
    Control *control;
    Text *log;
    Error *error;
    Array output;  // the reference's, without its contents
    bool in_place; // that is an input too, so any of it may rightly stay as it is
} Computation;

static bool run(Computation *c, json_t *request, double *answer) {
    const Array *judged = &c->job->buffers[c->job->output].array;
    Job own;
    bool ok = job_read(request, &own, c->error) && ((own_reference_is_job(&own) && !own_reference_request(&own)) ||
                                                    MALFORMED(c->error, "a reference has no check of its own"));
    if (ok) {
        c->output = own.buffers[own.output].array;
        c->in_place = own.buffers[own.output].is_input;
    }
    ok = ok && (array_has_shape(&c->output, judged->rows, judged->columns) ||
                FAIL(c->error, ERROR_INPUT, "its output %s must have the shape of %s", c->output.name, judged->name));
    if (ok) {
        Outcome outcome;
        own.answer = answer;
        own.no_analysis = c->job->no_analysis;
        execute(c->device, c->store, &own, c->control, &outcome);
        ok = own_reference_ran(&outcome, c->log, c->error);
    }
    job_free(&own);
    return ok;
}

// Poison is a NaN where the elements are real. In an integer it is a value like any other.
static bool may_be_unwritten(const Array *output, uint64_t number, double value) {
    static const uint32_t words[] = {POISON, POISON};
    uint64_t index = number / output->columns * output->pitch + number % output->columns;
    const Array poison = {.type = output->type, .data = (void *)words};
    return isnan(value) || value == array_get(&poison, element_size(output->type) == 1 ? index % 4 : 0);
}

static bool run_on_zeros(Computation *c, const json_t *request, double *answer) {
    json_t *again = json_deep_copy(request);
    json_array_insert_new(json_object_get(again, "steps"), 0, json_pack("{ss}", "zero", c->output.name));
    Array output = c->output;
    bool ok = run(c, again, answer);
    c->output = output; // whose name lies in the request that lasts
    json_decref(again);
    return ok;
}

// What looks unwritten is so if it is something else in a second run, which starts from zeros.
static bool check_whole(Computation *c, const json_t *request, const double *answer) {
    uint64_t count = array_count(&c->output), first = 0, unwritten = 0;
    while (first < count && !may_be_unwritten(&c->output, first, answer[first]))
        first++;
    if (first == count || c->in_place)
        return true;
    double *second = malloc(count * sizeof(double));
    bool ok = second ? run_on_zeros(c, request, second) : FAIL(c->error, ERROR_UNAVAILABLE, "out of memory");
    for (uint64_t i = count; ok && i-- > 0;) {
        if (may_be_unwritten(&c->output, i, answer[i]) && second[i] != answer[i] && !isnan(second[i])) {
            unwritten++;
            first = i;
        }
    }
    free(second);
    if (ok && unwritten && count == 1)
        return FAIL(c->error, ERROR_RUN, "it never writes %s", c->output.name);
    if (ok && unwritten)
        return FAIL(c->error, ERROR_RUN, "it never writes %s of the %s elements of %s, first number %s",
                    label_count(unwritten).text, label_count(count).text, c->output.name, label_count(first).text);
    return ok && (!isnan(answer[first]) || FAIL(c->error, ERROR_RUN, "element %s of %s is NaN, which nothing can match",
                                                label_count(first).text, c->output.name));
}

bool own_reference_compute(const Device *device, Store *store, Job *job, Control *control, Text *log, Error *error) {
    uint64_t size = store->data[job->buffer_count].size;
    if (job->reference != &computed || store->data[job->buffer_count].complete)
        return true;
    double *answer = malloc(size);
    if (!answer)
        return FAIL(error, ERROR_RUN, "out of memory: the host cannot spare %s", label_bytes((double)size).text);
    json_t *request = own_reference_request(job);
    Computation c = {device, store, job, control, log, error, {0}, false};
    job->in_reference = true;
    if (!run(&c, request, answer) || !check_whole(&c, request, answer)) {
        free(answer);
        return false;
    }
    job->in_reference = false;
    store_make_room(store, device, job);
    Kept *kept = &store->data[job->buffer_count];
    kept->data = answer;
    kept->complete = true;
    return true;
}

void own_reference_blame(const Job *job, Outcome *outcome) {
    const json_t *request = own_reference_request(job);
    Error *error = &outcome->error;
    int line = json_int_at(json_object_get(request, "check"), "line");
    if (error->kind == ERROR_STOPPED || (error->kind == ERROR_UNAVAILABLE && !error->line)) // no job could run
        return;
    const char *lesson = json_text_at(request, "lesson");
    Error cause = *error;
    if (text_is(cause.file, lesson)) {
        line = cause.line ? cause.line : line;
        cause.file[0] = '\0';
        cause.line = 0;
    }
    error_fill(error, cause.kind == ERROR_UNAVAILABLE ? ERROR_UNAVAILABLE : ERROR_INPUT, NULL, lesson, line,
               "the lesson's reference fails, so nothing can be checked: %s", error_line(&cause).text);
    outcome->reference_failed = true;
}
