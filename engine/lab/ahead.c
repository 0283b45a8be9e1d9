#include "lab/ahead.h"

#include "base/hash.h"
#include "subject/scale.h"

#include <stdlib.h>

void ahead_open(Ahead *ahead, const Catalog *catalog, const LabOptions *options) {
    *ahead = (Ahead){.catalog = catalog,
                     .runner = {.options = options->worker, .quiet = options->quiet, .in_flight = -1},
                     .settled = must(calloc((size_t)catalog->count + 1, sizeof(bool)))};
    // It compiles for a GPU without opening one, which would cost that GPU's memory or be refused.
    ahead->runner.options.backend = BACKEND_SIM;
}

void ahead_close(Ahead *ahead) {
    runner_close(&ahead->runner);
    result_clear(&ahead->job);
    table_free(&ahead->compiled);
    free(ahead->settled);
    *ahead = (Ahead){0};
}

int ahead_descriptor(const Ahead *ahead) {
    return runner_descriptor(&ahead->runner);
}

// All that the compiler gets to see of a request.
static uint64_t key_of(const json_t *request, int architecture) {
    const json_t *source = json_object_get(request, "source"), *steps = json_object_get(request, "steps");
    Hash key = hash_string(hash_number(HASH_START, architecture), json_text_at(source, "name"));
    key = hash_string(key, json_text_at(source, "text"));
    for (size_t i = 0; i < json_array_size(steps); i++)
        key = hash_string(key, json_text_at(json_array_get(steps, i), "kernel"));
    return (uint64_t)(key ^ key >> 64);
}

// Makes it the job, unless it has been compiled or cannot be planned.
static bool take(Ahead *ahead, const Settings *settings, const Variant *variant, int architecture) {
    Plan plan;
    if (!plan_make(settings, variant, &plan, &(Error){0}))
        return false;
    architecture = plan.lock_step ? 0 : architecture;
    ahead->key = key_of(plan.request, architecture) + (plan.expected == VERDICT_WRONG);
    if (table_find(&ahead->compiled, ahead->key)) {
        json_decref(plan.request);
        return false;
    }
    json_object_set_new(plan.request, "prepare",
                        json_pack("{si sb sb}", "architecture", architecture, "spare", ahead->spare, "has_findings",
                                  plan.expected == VERDICT_WRONG));
    ahead->job = (Result){.state = RESULT_WAITING, .plan.request = plan.request};
    return true;
}

// The defaults first, and then each "Try it", which may call for other instances of a template.
static bool take_from(Ahead *ahead, const Lab *lab, const Lesson *lesson) {
    bool on_gpu = lab->settings.target == ON_GPU;
    int architecture = on_gpu ? (int)json_number_at(lab->runner.hello, "architecture") : 0;
    for (int i = -1; i < lesson->experiment_count; i++) {
        Settings settings = {.subject = &lesson->subject, .target = lab->settings.target};
        if (i >= 0)
            settings_assign_all(&settings, lesson->experiments[i].assignments, lesson->experiments[i].assignment_count,
                                &(Error){0});
        for (const Variant *variant = lesson->subject.variants;
             variant < lesson->subject.variants + lesson->subject.variant_count; variant++) {
            if (!lab_meets(lab, variant->needs) || !architecture_meets(lab->asked_architecture, variant->needs))
                continue;
            if (take(ahead, &settings, variant, architecture))
                return true;
            if (!on_gpu || lab->options.worker.no_analysis)
                continue;
            Settings small = settings_for_simulator(&settings, variant);
            if (take(ahead, &small, variant, 0))
                return true;
        }
    }
    return false;
}

static bool take_next(Ahead *ahead, const Lab *lab, int open) {
    const Catalog *catalog = ahead->catalog;
    int start = open < 0 ? 0 : ahead->by_path ? catalog->entries[open].place.position : open;
    for (int distance = 0; distance < 2 * catalog->count; distance++) {
        ahead->lesson = catalog_nth(catalog, (start + distance) % catalog->count, ahead->by_path);
        const Lesson *lesson = catalog->entries[ahead->lesson].lesson;
        if (ahead->by_path && distance && distance < catalog->count && !catalog->entries[ahead->lesson].place.is_core)
            continue;
        if (lesson && !ahead->settled[ahead->lesson] && take_from(ahead, lab, lesson))
            return true;
        ahead->settled[ahead->lesson] = true;
    }
    return false;
}

// A source that does not compile is not tried again: its lesson will say so when it is opened.
static void close_job(Ahead *ahead) {
    Result *job = &ahead->job;
    table_get(&ahead->compiled, ahead->key, 1);
    if (job->verdict != VERDICT_CORRECT) {
        ahead->failures++;
        error_fill(&ahead->failure, job->exit_code ? (ErrorKind)job->exit_code : ERROR_RUN, NULL, NULL, 0, "%s: %s",
                   ahead->catalog->entries[ahead->lesson].id, text_string(&job->message));
    }
    result_clear(job);
}

static void hold(Ahead *ahead, bool held) {
    if (held != ahead->held && ahead->runner.greeted)
        client_send(&ahead->runner.client, json_pack("{ss}", "op", held ? "hold" : "resume"));
    ahead->held = held;
}

void ahead_advance(Ahead *ahead, const Lab *lab, int open, bool busy) {
    Runner *runner = &ahead->runner;
    if (!ahead->catalog || ahead->finished)
        return;
    runner_listen(runner);
    if (ahead->job.state == RESULT_DONE || ahead->job.state == RESULT_STOPPED)
        close_job(ahead);
    const Link *link = runner->options.link;
    hold(ahead, busy || lab_is_running(lab) || !lab->has_device || (ahead->spare && link && link->state != LINK_UP));
    if (ahead->held)
        return;
    if (runner->failed || (ahead->job.state == RESULT_NOT_ASKED && !take_next(ahead, lab, open))) {
        ahead->failures += runner->failed;
        ahead->failure = runner->failed ? runner->failure : ahead->failure;
        ahead->finished = true;
        runner_close(runner);
        return;
    }
    runner->jobs[0] = &ahead->job;
    runner_start(runner);
    runner_dispatch(runner);
}
