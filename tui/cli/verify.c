// cudalab verify.
#include "grade/verify.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"

typedef struct {
    int sound, unsound, exit_code;
} Totals;

static void report(Totals *totals, Verified *verified) {
    say(stdout, "%s", text_string(&verified->problems));
    fflush(stdout);
    totals->exit_code = verified->exit_code > totals->exit_code ? verified->exit_code : totals->exit_code;
    text_free(&verified->problems);
}

// False if the link to the worker is gone, which says nothing of the lesson.
static bool verify_entry(Verifier *verifier, const CatalogEntry *entry, Totals *totals, Error *error) {
    Verified verified = {.exit_code = ERROR_INPUT, .problem_count = 1};
    if (entry->lesson)
        verified = verify_lesson(verifier, entry->lesson);
    else
        text_format(&verified.problems, "%s\n", error_line(entry->error).text);
    const Link *link = verifier->lab.options.worker.link;
    if (link && link->refused) {
        text_free(&verified.problems);
        *error = link->trouble;
        return false;
    }
    ++*(verified.problem_count ? &totals->unsound : &totals->sound);
    say(stdout, "%-7s%s: %d run%s, %d claim%s%s%s\n", verified.problem_count ? "FAILED" : "ok", entry->id,
        verified.run_count, plural((uint64_t)verified.run_count), verified.claim_count,
        plural((uint64_t)verified.claim_count), verified.capped[0] ? ", up to " : "", verified.capped);
    report(totals, &verified);
    return true;
}

bool options_choose(const Options *options, Catalog *catalog, bool **chosen, Error *error) {
    *chosen = ARENA_NEW(&catalog->arena, bool, catalog->count);
    for (int i = 0; i < catalog->count; i++)
        (*chosen)[i] = !options->lesson_count;
    for (int i = 0, index = 0; i < options->lesson_count; i++) {
        bool is_track = false;
        for (int k = 0; k < catalog->count; k++)
            if (text_is(catalog->entries[k].track.id, options->lessons[i]))
                (*chosen)[k] = is_track = true;
        if (!is_track && !catalog_find(catalog, options->lessons[i], &index, error))
            return false;
        (*chosen)[index] |= !is_track;
    }
    return ask_for_trust_in(catalog, *chosen, error);
}

int command_verify(const Options *options) {
    Catalog catalog;
    Error error;
    bool *chosen = NULL;
    if (!options_load_catalog(options, &catalog, &error))
        return say_error(&error);
    Totals totals = {0};
    Verifier verifier;
    bool opened = options_choose(options, &catalog, &chosen, &error);
    bool ok = opened && verifier_open(&verifier, &options->lab, options->full, &error);
    for (int i = 0; ok && i < catalog.count; i++)
        if (chosen[i])
            ok = verify_entry(&verifier, &catalog.entries[i], &totals, &error);
    if (ok && !options->lesson_count) {
        Verified orphans = verify_no_orphans(&catalog);
        totals.unsound += orphans.problem_count;
        report(&totals, &orphans);
    }
    if (ok)
        say(stdout, "%d passed, %d failed, on %s %s\n", totals.sound, totals.unsound,
            verifier.lab.settings.target == ON_GPU ? "the" : "a simulated", verifier.lab.device);
    if (opened)
        verifier_close(&verifier);
    catalog_free(&catalog);
    return ok ? totals.exit_code : say_error(&error);
}
